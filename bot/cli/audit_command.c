#include "audit_options.h"
#include "audit_output.h"

static const Option OPTIONS[] = {
    {.name = "head",
     .value = "REF",
     .help = "What to audit (default: the working tree, uncommitted files too)"},
    {COMMAND_OPTION},
    {ORPHANS_OPTION},
    {0},
};

static ExitCode run(Arena *arena, const Arguments *arguments, Error *error) {
    AuditOptions options;
    Report report;
    if (!audit_options_read(arena, arguments, &options, error) ||
        !audit_run(arena, &options, &report, error))
        return EXIT_USAGE;
    return audit_deliver(arena, arguments, !options.check.head, &report, error);
}

const Command audit_command = {
    .name = "audit",
    .summary = "Measure whether the promises would catch a mistake in the new migrations",
    .description =
        "Lists what the migrations change, makes small mistakes in them, and counts those that a "
        "promise or regression catches. For each that survives it drafts a promise. It exits 0 "
        "only with the result `protective`.",
    .example = "sqlwitness audit\n"
               "sqlwitness audit --intended-change changed:orders.total",
    .options = {OPTIONS, AUDIT_OPTIONS, DESK_OPTIONS, FILE_OPTIONS, REPOSITORY_OPTIONS,
                OUTPUT_OPTIONS, SEARCH_OPTIONS},
    .run = run,
};
