/* Which deploy each saved witness is replayed in. */
#include "gate_private.h"

void regressions_plan(const Gate *gate, Arena *arena, const GateDeploy *deploy, SearchTask *task,
                      Report *report) {
    EACH (const Regression, regression, &gate->head.regressions) {
        const MigrationFile *migration =
            migration_find(&gate->sources->migrations, regression->migration, NULL);
        if (!migration || !strings_contain(&deploy->files, migration->path))
            continue;
        PUSH(arena, &task->saved, regression->input);
        PUSH(arena, &report->scope.regressions, regression->input.name);
    }
}

GateDeployList gate_regression_deploys(const Gate *gate, Arena *arena, const StringList *searched) {
    GateDeployList deploys = {0};
    EACH (const Regression, regression, &gate->head.regressions) {
        const MigrationFile *migration =
            migration_find(&gate->sources->migrations, regression->migration, NULL);
        if (!migration || strings_contain(searched, migration->path))
            continue;
        GateDeploy deploy = {.role = DEPLOY_REGRESSION};
        PUSH(arena, &deploy.files, migration->path);
        PUSH(arena, &deploys, deploy);
    }
    return deploys;
}
