/* Which deploy each saved witness is replayed in. */
#include "gate_private.h"

void gate_add_regressions(const Gate *gate, Arena *arena, const GateDeploy *deploy,
                          SearchTask *task, Report *report) {
    EACH (const Regression, regression, &gate->head.regressions)
        if (gate_deploys(gate, deploy, regression->migration)) {
            PUSH(arena, &task->saved, regression->input);
            names_add(arena, &report->scope.regressions, regression->input.name);
        }
}

/* From the first to the last of its files that still stand in its history. */
static GateDeploy regression_deploy(const Gate *gate, Arena *arena, const Regression *regression,
                                    const MigrationFile *migration) {
    const MigrationFile *first = migration;
    const MigrationFile *last = migration;
    EACH (const String, name, &regression->deploy) {
        const MigrationFile *file = gate_migration(gate, *name);
        if (file && string_equal(file->database, migration->database)) {
            first = file < first ? file : first;
            last = file > last ? file : last;
        }
    }
    GateDeploy deploy = {.role = DEPLOY_REGRESSION};
    for (; first <= last; first++)
        PUSH(arena, &deploy.files, first->path);
    return deploy;
}

GateDeployList gate_regression_deploys(const Gate *gate, Arena *arena, const StringList *searched) {
    GateDeployList list = {0};
    Lookup seen = {0};
    const Lookup covered = lookup_of(arena, searched);
    EACH (const Regression, regression, &gate->head.regressions) {
        const MigrationFile *migration = gate_migration(gate, regression->migration);
        if (!migration || lookup_has(&covered, migration->path))
            continue;
        const GateDeploy deploy = regression_deploy(gate, arena, regression, migration);
        if (lookup_add(arena, &seen, strings_join(arena, &deploy.files, "\n"), 0))
            PUSH(arena, &list, deploy);
    }
    return list;
}

void gate_review_regressions(const Gate *gate, Arena *arena, Report *report) {
    Lookup at_issue = {0};
    EACH (const Change, change, &gate->sources.changes)
        lookup_add(arena, &at_issue, change->path, 0);
    EACH (const ReportMigration, migration, &report->migrations)
        lookup_add(arena, &at_issue, migration->path, 0);
    EACH (const Regression, regression, &gate->head.regressions) {
        Error missing;
        if ((report->whole_history || lookup_has(&at_issue, regression->path) ||
             lookup_has(&at_issue, regression->migration)) &&
            !gate_migration(gate, regression->migration) &&
            !migration_find(&gate->sources.migrations, regression->migration, &missing))
            PUSH(arena, &report->notices,
                 (Notice){"regression-unused", regression->input.name, regression->path, 0,
                          string_format(arena, "This regression never runs: %s",
                                        sentence_ended(arena, missing.message))});
    }
}
