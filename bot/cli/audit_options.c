#include "audit_options.h"

const Option AUDIT_OPTIONS[] = {
    {.name = "intended-change",
     .value = "SELECTOR",
     .repeatable = true,
     .help = "A difference that is meant, such as changed:users.email or added:*"},
    {.name = "dry-run", .help = "Write no regression or draft into contracts/"},
    {.name = "driver", .value = "NAME", .help = "The runner's driver (default: detected)"},
    {0},
};

bool audit_options_read(Arena *arena, const Arguments *arguments, AuditOptions *options,
                        Error *error) {
    *options = (AuditOptions){.intended = argument_list(arena, arguments, "intended-change")};
    return check_options_read(arena, arguments, &options->check, error);
}

static bool is_free(const Desk *desk, const char *path) {
    return !path_exists(path_join(desk->arena, repo_workdir(desk->repo), path));
}

static bool save(const Desk *desk, Report *report, const char *path, const char *text) {
    PUSH(desk->arena, &report->notices,
         (Notice){"saved", path, NULL, 0, string_format(desk->arena, "Saved `%s`.", path)});
    return desk_write(desk, path, text);
}

/* No later run would replay a regression of any other file. */
static bool is_migration(const Report *report, const char *path) {
    EACH (const ReportDatabase, database, &report->databases)
        if (path_within(database->directory, path))
            return true;
    return false;
}

/* It replaces no file: a person may have corrected one. */
static bool save_all(const Desk *desk, Report *report) {
    EACH (const ReportFinding, entry, &report->findings) {
        const ReportFile *file = &entry->regression;
        if (entry->finding.kind == KIND_RESULTS_DIFFER && report_gates(report, entry) &&
            file->path && is_migration(report, entry->finding.migration) &&
            is_free(desk, file->path) && !save(desk, report, file->path, file->text))
            return false;
    }
    if (!report->audit)
        return true;
    EACH (const Hypothesis, draft, &report->audit->hypotheses) {
        const Proposal record = {draft->text, draft->source, desk_stamp(desk).at};
        if (draft->wanted && is_free(desk, draft->path) &&
            !(desk_write(desk, proposal_path(desk->arena, draft->name),
                         proposal_text(desk->arena, &record)) &&
              save(desk, report, draft->path, draft->text)))
            return false;
    }
    return true;
}

ExitCode audit_deliver(Arena *arena, const Arguments *arguments, bool working_tree, Report *report,
                       Error *error) {
    Desk desk = {.arena = arena, .error = error, .arguments = arguments};
    bool saved = true;
    if (working_tree && !argument_given(arguments, "schema") &&
        !argument_given(arguments, "dry-run")) {
        desk.repo = repo_open(argument_text(arguments, "repository"), false, error);
        saved = desk.repo && (!repo_workdir(desk.repo) || save_all(&desk, report));
        repo_close(desk.repo);
    }
    return saved ? cli_deliver(arena, arguments, report, error) : EXIT_USAGE;
}
