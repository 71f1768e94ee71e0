#include "sqlwitness/real_data.h"

#include "sqlwitness/files.h"
#include "sqlwitness/report.h"
#include "sqlwitness/tally.h"

#include <sys/stat.h>

enum { BAR_STEPS = 100, COPY_STEPS = 10 };

typedef struct {
    TallyMeter base;
    const RealData *real;
    uint64_t size, moved; /* of the database, and in this stage */
    size_t from, to;      /* the part of the bar that this stage covers */
    size_t shown;
    const char *label;
} Meter;

/* Nobody knows how much a stage will read, so the bar nears its end without reaching it. */
static void on_bytes(DiskMeter *base, size_t bytes) {
    Meter *meter = (Meter *)base;
    meter->moved += bytes;
    const size_t done = meter->from + (size_t)((meter->to - meter->from) * meter->moved /
                                               (meter->moved + meter->size / 4 + 1));
    if (meter->real->progress && (done != meter->shown || !bytes))
        meter->real->progress(meter->shown = done, BAR_STEPS, meter->label);
}

static void on_stage(TallyMeter *base, size_t index, size_t count, const char *label) {
    Meter *meter = (Meter *)base;
    meter->from = COPY_STEPS + (BAR_STEPS - COPY_STEPS) * index / count;
    meter->to = COPY_STEPS + (BAR_STEPS - COPY_STEPS) * (index + 1) / count;
    meter->moved = 0;
    meter->label = label;
    on_bytes(&base->disk, 0);
}

typedef struct {
    Arena *arena;
    const RealData *real;
    const SearchTask *task;
    SearchResult *result;
    const char *name; /* of the file, as code */
    Meter meter;
    DiskCopy copy;
    Arm arm;                /* the task's, on the real schema without its rows */
    Study expected, actual; /* of the task's arm, and of that one */
    FindingList suspects;
} Visit;

static void add_gap(const Visit *visit, const char *why, const char *remedy) {
    Finding place = {0};
    finding_place(&visit->expected, &place, NONE);
    PUSH(visit->arena, &visit->result->gaps,
         (Gap){place.migration, 0,
               string_format(visit->arena, "It was not run on %s: %s.", visit->name, why), remedy});
}

/* Sets the arm's base to no bytes where the schema can't be made anew. */
static bool read_schema(Visit *visit, Schema *schema, Error *error) {
    const Driver lenient = driver_lenient(visit->task->arm.driver);
    Db *db = db_open_disk(&lenient, &visit->copy, error);
    Error cause;
    const bool read = db && (schema_read(db, visit->arena, schema, &cause) ||
                             fail_at(error, visit->real->path, 0, "%s", cause.message));
    db_close(db);
    db = read ? db_open(&lenient, NULL, &cause) : NULL;
    bool built = db != NULL;
    for (size_t i = 0; built && i < schema->objects.count; i++)
        built = db_run(db, schema->objects.items[i].sql) == DB_OK;
    const Image image = built ? db_image(db) : (Image){0};
    visit->arm = visit->task->arm;
    visit->arm.advises = false;
    visit->arm.base = image_copy(visit->arena, image);
    db_close(db);
    return read;
}

/* The first thing that the deploy counts on and the real schema lacks, or NULL. What it has
 * beyond the migrations' own schema is data that no search could know of. */
static const char *compare_schemas(Visit *visit, const Schema *schema) {
    Arena *arena = visit->arena;
    const Study *study = &visit->expected;
    for (size_t t = 0; t < study->before.tables.count; t++) {
        const Table *expected = &study->before.tables.items[t];
        const Table *table = schema_table(schema, expected->name);
        if (!study->reach[t])
            continue;
        if (!table)
            return expected->name;
        EACH (const Column, column, &expected->columns)
            if (table_column(table, column->name) == NONE)
                return string_format(arena, "%s.%s", table->name, column->name);
        EACH (const Column, column, &table->columns)
            if (table_column(expected, column->name) == NONE)
                PUSH(
                    arena, &visit->suspects,
                    (Finding){.kind = KIND_DATA_DROPPED,
                              .subject = string_format(arena, "%s.%s", table->name, column->name)});
    }
    return NULL;
}

static bool concerns(const RowTally *tally, const Finding *finding) {
    return tally->kind == finding->kind && name_equal(tally->subject, finding->subject);
}

/* What its tallies say, as sentences; NULL where none hits. Sets `counted` where it has any. */
static const char *hit_words(const Visit *visit, const TallyResult *counts, const Finding *finding,
                             bool *counted) {
    StringList words = {0};
    EACH (const RowTally, tally, &counts->tallies) {
        *counted |= concerns(tally, finding);
        if (concerns(tally, finding) && tally->hits)
            names_add(visit->arena, &words, tally->words);
    }
    return words.count ? string_format(visit->arena, "On %s %s.", visit->name,
                                       strings_join(visit->arena, &words, ", and "))
                       : NULL;
}

static FindingList sift_findings(const Visit *visit, const TallyResult *counts) {
    Arena *arena = visit->arena;
    FindingList kept = {0};
    EACH (const Finding, found, &visit->result->findings) {
        Finding finding = *found;
        bool counted = false;
        const char *words = hit_words(visit, counts, &finding, &counted);
        if (counted && !words) {
            PUSH(arena, &visit->result->notices,
                 (Notice){"does-not-hit", finding.subject, finding.migration, finding.line,
                          string_format(arena, "On other data it %s, but not on %s.",
                                        finding.headline, visit->name)});
            continue;
        }
        if (!words)
            words = string_format(arena,
                                  *finding.witness.sql
                                      ? "Whether it hits %s could not be counted."
                                      : "It takes no particular row, so it holds for %s too.",
                                  visit->name);
        finding.cause = string_format(arena, "%s %s", finding.cause, words);
        PUSH(arena, &kept, finding);
    }
    return kept;
}

static void add_unforeseen(const Visit *visit, const Study *study, const TallyResult *counts,
                           FindingList *findings) {
    Arena *arena = visit->arena;
    EACH (const RowTally, tally, &counts->tallies) {
        bool known = false;
        EACH (const Finding, finding, findings)
            known |= concerns(tally, finding);
        if (known || !tally->hits)
            continue;
        Finding finding = {
            .kind = tally->kind,
            .subject = tally->subject,
            .headline =
                string_format(arena, "hits %s with %s", visit->name,
                              as_code(arena, string_format(arena, "%s:%s", kind_name(tally->kind),
                                                           tally->subject))),
            .hint = "Mend the rows or the migration. `--show-values` names the first rows.",
            .promise = tally->promise};
        finding.cause = hit_words(visit, counts, &finding, &known);
        finding_place(study, &finding, tally->step);
        PUSH(arena, findings, finding);
    }
}

static bool count(Visit *visit, const Study *study, Error *error) {
    Arena *arena = visit->arena;
    const SearchTask *task = visit->task;
    const TallyTask counting = {
        {.study = study, .built_in = true, .rules = task->rules, .assumptions = task->assumptions},
        &visit->copy,
        &visit->suspects,
        visit->real->show != NULL,
        &visit->meter.base};
    TallyResult counts;
    if (!tally_run(arena, &counting, &counts, error))
        return false;
    if (visit->real->progress)
        visit->real->progress(BAR_STEPS, BAR_STEPS, "");
    FindingList findings = sift_findings(visit, &counts);
    add_unforeseen(visit, study, &counts, &findings);
    visit->result->findings = findings;
    EACH (const Gap, gap, &counts.gaps)
        PUSH(arena, &visit->result->gaps, *gap);
    PUSH(arena, &visit->result->notices,
         (Notice){
             REAL_DATA_NOTICE, path_name(visit->real->path), NULL, 0,
             string_format(arena, "The verdict is for a copy of %s as it is today.", visit->name)});
    EACH (const RowTally, tally, &counts.tallies)
        for (size_t i = 0; visit->real->show && tally->hits && i < tally->examples.count; i++)
            visit->real->show(string_format(arena, "%s:%s %s", kind_name(tally->kind),
                                            tally->subject, tally->examples.items[i]));
    return true;
}

static bool conduct(Visit *visit, Error *error) {
    static const char OTHER_STATE[] =
        "Give a database that stands just before the first new migration, or choose those with "
        "`--base` and `--dir`.";
    Schema schema;
    if (!study_open(visit->arena, &visit->task->arm, &visit->expected, error) ||
        !read_schema(visit, &schema, error))
        return false;
    if (visit->expected.failed || visit->expected.uncommitted) {
        add_gap(visit, "it does not run to its end even without rows", "Mend that first.");
        return true;
    }
    const char *lacked = compare_schemas(visit, &schema);
    if (lacked) {
        add_gap(visit, string_format(visit->arena, "that has no %s", as_code(visit->arena, lacked)),
                OTHER_STATE);
        return true;
    }
    const Study *actual = &visit->actual;
    if (visit->arm.base.size && !study_open(visit->arena, &visit->arm, &visit->actual, error))
        return false;
    if (actual->failed && actual->failure.status == DB_FAILED) {
        add_gap(visit,
                string_format(visit->arena, "it does not fit its schema (%s)",
                              as_code(visit->arena, actual->failure.message)),
                OTHER_STATE);
        return true;
    }
    /* A deploy that counts on seeded rows fails on a schema alone. */
    return count(visit, visit->arm.base.size && !actual->failed ? actual : &visit->expected, error);
}

bool real_data_check(Arena *arena, const RealData *real, const SearchTask *task,
                     SearchResult *result, Error *error) {
    struct stat status;
    Visit *visit = NEW(arena, Visit);
    *visit = (Visit){arena,
                     real,
                     task,
                     result,
                     as_code(arena, path_name(real->path)),
                     .meter = {{{on_bytes}, on_stage}, real, .to = COPY_STEPS, .label = "copying"}};
    if (task->arm.executor) {
        visit->expected.arm = &task->arm;
        add_gap(visit, "real data is never handed to a `command`",
                "Run your tool on a copy yourself.");
        return true;
    }
    EACH (const Finding, finding, &result->findings)
        PUSH(arena, &visit->suspects, *finding);
    visit->meter.size = stat(real->path, &status) ? 0 : (uint64_t)status.st_size;
    bool checked =
        disk_copy_open(task->arm.driver, real->path, &visit->meter.base.disk, &visit->copy, error);
    if (checked) {
        checked = conduct(visit, error);
        disk_copy_close(&visit->copy);
    }
    study_close(&visit->expected);
    study_close(&visit->actual);
    if (real->progress)
        real->progress(BAR_STEPS, BAR_STEPS, "");
    return checked;
}
