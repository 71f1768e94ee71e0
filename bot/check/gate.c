#include "gate_private.h"

const MigrationFile *gate_migration(const Gate *gate, const char *path) {
    EACH (const MigrationFile, migration, &gate->sources->migrations)
        if (string_equal(migration->path, path))
            return migration;
    return NULL;
}

static bool pledge_file(Gate *gate, Arena *arena, const char *path, Error *error) {
    TreeFile file = {.path = path};
    Promise *promise = NEW(arena, Promise);
    if (!(file.bytes = file_read(arena, path, YAML_MAX_BYTES, &file.size, error)) ||
        (!gate->head.families.count && !families_builtin(arena, &gate->head.families, error)) ||
        !promise_parse(arena, &gate->head.families, &file, promise, error))
        return false;
    PUSH(arena, &gate->pledges, (Pledge){.promise = promise});
    return true;
}

Gate *gate_open(Arena *arena, const GateSources *sources, Error *error) {
    Gate *gate = NEW(arena, Gate);
    gate->sources = sources;
    if (sources->head && !contracts_load(arena, sources->head, false, &gate->head, error))
        return NULL;
    EACH (const Promise, promise, &gate->head.promises) {
        const PromiseApproval *approval = contracts_approval(&gate->head, promise->name);
        if (!approval_fault(arena, approval, promise, &sources->migrations))
            PUSH(arena, &gate->pledges, (Pledge){promise, approval, false});
    }
    EACH (const String, path, &sources->promise_files)
        if (!pledge_file(gate, arena, *path, error))
            return NULL;
    return gate;
}

bool gate_plan(const Gate *gate, Arena *arena, const GateDeploy *deploy, SearchTask *task,
               Report *report, Error *error) {
    (void)error;
    EACH (const Pledge, pledge, &gate->pledges) {
        const Promise *promise = pledge->promise;
        EACH (const Assumption, assumption, &promise->rule.assumptions)
            PUSH(arena, &task->assumptions, *assumption);
        EACH (const ValueHint, hint, &promise->hints)
            PUSH(arena, &task->hints, *hint);
        if (!promise->rule.after)
            continue;
        PUSH(arena, &task->rules, promise->rule);
        PUSH(arena, &report->scope.promises, promise->name);
    }
    regressions_plan(gate, arena, deploy, task, report);
    return true;
}

ReportFinding gate_finding(const Gate *gate, Arena *arena, const GateDeploy *deploy,
                           const SearchTask *task, const Finding *finding) {
    ReportFinding entry = {.finding = *finding};
    const MigrationFile *migration = gate_migration(gate, finding->migration);
    if (!task || !migration)
        return entry;
    const Regression regression =
        regression_make(arena, finding, migration_name(migration), &deploy->files);
    entry.regression = (ReportFile){regression.path, regression.text};
    entry.receipt = receipt_make(arena, task, finding, NULL);
    return entry;
}

ReportGap gate_gap(const Gate *gate, const GateDeploy *deploy, const Gap *gap) {
    (void)gate;
    (void)deploy;
    return (ReportGap){.gap = *gap};
}

bool gate_close(const Gate *gate, Arena *arena, Report *report, Error *error) {
    (void)error;
    EACH (const Promise, promise, &gate->head.promises) {
        const char *fault = approval_fault(arena, contracts_approval(&gate->head, promise->name),
                                           promise, &gate->sources->migrations);
        if (fault)
            PUSH(arena, &report->gaps,
                 (ReportGap){
                     .gap = {promise->path, 0,
                             string_format(arena, "The promise `%s` %s.", promise->name, fault),
                             "Run `sqlwitness approve`."}});
    }
    return true;
}
