/* An audit's part of the JSON report. */
#include "audit.h"

static void code_tally(const Codec *codec, Tally *tally) {
    codec_text(codec, "name", &tally->name);
    codec_size(codec, "count", &tally->count);
}

static void code_stages(const Codec *outer, AuditRecord *audit) {
    const size_t count = codec_array(outer, "stages", AUDIT_STAGES);
    for (size_t i = 0; i < count && i < AUDIT_STAGES; i++) {
        const Codec codec = codec_item(outer, "stages", i);
        StageRecord *stage = &audit->stages[i];
        codec_choice(&codec, "name", (unsigned)i, STAGE_NAMES, AUDIT_STAGES);
        stage->status =
            codec_choice(&codec, "status", stage->status, STATUS_NAMES, COUNT_OF(STATUS_NAMES));
        CODEC_LIST(&codec, "counts", &stage->tallies, Tally, code_tally);
        codec_optional(&codec, "why", &stage->why);
    }
}

static void code_hypothesis(const Codec *codec, Hypothesis *hypothesis) {
    codec_text(codec, "name", &hypothesis->name);
    codec_text(codec, "promise", &hypothesis->sentence);
    codec_text(codec, "source", &hypothesis->source);
    codec_flag(codec, "holds", &hypothesis->holds);
    codec_flag(codec, "wanted", &hypothesis->wanted);
    codec_text(codec, "path", &hypothesis->path);
    codec_text(codec, "text", &hypothesis->text);
}

static void code_mutant(const Codec *codec, MutantRecord *mutant) {
    static const char *const FATES[] = {[MUTANT_KILLED] = "killed",
                                        [MUTANT_SURVIVED] = "survived",
                                        [MUTANT_EQUIVALENT] = "equivalent"};
    mutant->fate = codec_choice(codec, "fate", mutant->fate, FATES, COUNT_OF(FATES));
    codec_text(codec, "mutation", &mutant->mutation);
    codec_text(codec, "change", &mutant->change);
    codec_text(codec, "migration", &mutant->migration);
    codec_int(codec, "line", &mutant->line);
    codec_text(codec, "statement", &mutant->statement);
    codec_text(codec, "mutated", &mutant->mutated);
    codec_optional(codec, "killer", &mutant->killer);
    codec_optional(codec, "difference", &mutant->difference);
    codec_optional(codec, "witness", &mutant->witness);
    codec_optional(codec, "draft", &mutant->draft);
}

void code_audit(const Codec *outer, Report *report) {
    if (outer->path && json_object_get(outer->object, "audit"))
        report->audit = NEW(outer->arena, AuditRecord);
    AuditRecord *audit = report->audit;
    if (!audit)
        return;
    const Codec codec = codec_object(outer, "audit");
    if (!outer->path)
        codec_text(
            &codec, "result",
            &(String){report_verdict(report) == VERDICT_HELD ? "protective" : "not protective"});
    code_stages(&codec, audit);
    codec_texts(&codec, "missing", &audit->missing);
    CODEC_LIST(&codec, "hypotheses", &audit->hypotheses, Hypothesis, code_hypothesis);
    CODEC_LIST(&codec, "mutants", &audit->mutants, MutantRecord, code_mutant);
}
