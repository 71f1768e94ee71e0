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
    StringList seen = {0};
    EACH (const Regression, regression, &gate->head.regressions) {
        const MigrationFile *migration = gate_migration(gate, regression->migration);
        if (!migration || strings_contain(searched, migration->path))
            continue;
        const GateDeploy deploy = regression_deploy(gate, arena, regression, migration);
        if (names_add(arena, &seen, strings_join(arena, &deploy.files, "\n")))
            PUSH(arena, &list, deploy);
    }
    return list;
}

void gate_review_regressions(const Gate *gate, Arena *arena, const ChangeList *changes,
                             Report *report) {
    EACH (const Regression, regression, &gate->head.regressions) {
        bool at_issue = report->whole_history;
        EACH (const Change, change, changes)
            at_issue |= string_equal(change->path, regression->path);
        EACH (const ReportMigration, migration, &report->migrations)
            at_issue |= string_equal(migration->path, regression->migration);
        Error missing;
        if (at_issue && !migration_find(&gate->sources.migrations, regression->migration, &missing))
            PUSH(arena, &report->notices,
                 (Notice){"regression-unused", regression->input.name, regression->path, 0,
                          string_format(arena, "This regression never runs: %s",
                                        sentence_ended(arena, missing.message))});
    }
}
