#include "audit_output.h"

#include "drafts.h"

static bool is_free(const Desk *desk, const char *path) {
    return !path_exists(path_join(desk->arena, repo_workdir(desk->repo), path));
}

static void note_saved(Arena *arena, Report *report, const char *path) {
    PUSH(arena, &report->notices,
         (Notice){"saved", path, NULL, 0, string_format(arena, "Saved `%s`.", path)});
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
        if (entry->finding.kind != KIND_RESULTS_DIFFER || !report_gates(report, entry) ||
            !file->path || !is_migration(report, entry->finding.migration) ||
            !is_free(desk, file->path))
            continue;
        if (!desk_write(desk, file->path, file->text))
            return false;
        note_saved(desk->arena, report, file->path);
    }
    if (!report->audit)
        return true;
    EACH (const Hypothesis, draft, &report->audit->hypotheses) {
        if (!draft->wanted || !is_free(desk, draft->path))
            continue;
        if (!draft_write(desk, draft->name, draft->text, draft->source))
            return false;
        note_saved(desk->arena, report, draft->path);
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
