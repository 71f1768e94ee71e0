/* Finds what two sides share, and searches the rest of each as one arm. */
#include "differences.h"
#include "operand.h"

#include "sqlwitness/judge.h"

/* Two versions often differ on one boundary only, and no promise says where to look. */
enum { BUDGET_FACTOR = 4 };

typedef struct {
    const char *name;
    const History *history;
    Batch own; /* what it runs after the shared migrations */
} Side;

typedef struct {
    Arena *arena;
    Error *error;
    const AuditOptions *options;
    CheckPlan plan; /* of the second side */
    Ledger ledger;
} Comparison;

static void add_gap(const Comparison *comparison, Gap gap) {
    PUSH(comparison->arena, &comparison->ledger.report->gaps, (ReportGap){.gap = gap});
}

/* Two sides that the settings or the base let neither run would pass for equal. */
static bool can_run(const Comparison *comparison, const Side sides[2], const Arm arms[2]) {
    Arena *arena = comparison->arena;
    const Sqlite *sqlite = comparison->plan.sqlite;
    Gap gap = {0};
    size_t failures = 0;
    for (size_t i = 0; i < 2; i++) {
        EACH (const Migration, migration, &sides[i].own)
            if (migration_obstacle(arena, migration, sqlite, &gap)) {
                add_gap(comparison, gap);
                return false;
            }
        Error error;
        StepFailure failure;
        Db *db = db_open(arms[i].driver, &arms[i].base, &error);
        const bool fails = db && !steps_run(db, arena, &arms[i].steps, &failure);
        db_close(db);
        if (!fails)
            continue;
        const Step *step = &arms[i].steps.items[failure.step];
        gap =
            (Gap){step->file, step->line,
                  string_format(arena, "Both sides fail before any row is added; this one with %s.",
                                as_code(arena, failure.message)),
                  "Give the schema that they start from, with `--schema`."};
        if (obstacle_from_error(arena, sides[i].history, sqlite, step->sql, failure.message,
                                &gap) ||
            ++failures == 2) {
            add_gap(comparison, gap);
            return false;
        }
    }
    return true;
}

/* Without a base, each side sets its own database up. */
static Arm arm_of(const Comparison *comparison, const Side *side, const Image *base,
                  bool foreign_keys) {
    Arena *arena = comparison->arena;
    Arm arm = {.driver =
                   history_driver(arena, side->history, comparison->plan.sqlite, foreign_keys),
               .base = base ? *base : (Image){0},
               .steps = base ? (StepList){0} : history_setup(arena, side->history, side->own)};
    const StepList steps = history_steps(arena, side->history, side->own, foreign_keys, false);
    EACH (const Step, step, &steps)
        PUSH(arena, &arm.steps, *step);
    return arm;
}

static bool search_sides(const Comparison *comparison, const Side sides[2], const Image *base,
                         const GateDeploy *deploy, bool foreign_keys) {
    Arena *arena = comparison->arena;
    const CheckPlan *plan = &comparison->plan;
    Report *report = comparison->ledger.report;
    const Arm arms[2] = {arm_of(comparison, &sides[0], base, foreign_keys),
                         arm_of(comparison, &sides[1], base, foreign_keys)};
    const bool runs = can_run(comparison, sides, arms);
    for (size_t i = 0; i < deploy->files.count; i++)
        PUSH(arena, &report->migrations,
             (ReportMigration){deploy->files.items[i], sides[1].history->dir, i,
                               setups_of_arm(arena, &arms[1]), !runs});
    if (!runs)
        return true;
    SearchTask task = {.arm = arms[1],
                       .arm_name = as_code(arena, sides[0].name),
                       .other_name = as_code(arena, sides[1].name),
                       .seed = plan->settings.seed,
                       .budget = plan->settings.budget};
    Report planned = {0};
    history_describe(arena, sides[1].history, &task);
    if (plan->gate && !gate_plan(plan->gate, arena, deploy, &task, &planned, comparison->error))
        return false;
    EACH (const String, assumption, &planned.scope.assumptions)
        PUSH(arena, &report->scope.assumptions, *assumption);
    task.arm = arms[0];
    task.other = &arms[1];
    return differences_record(&comparison->ledger, deploy, &task, comparison->error);
}

/* `shared` counts the migrations of `line` that both sides start from. */
static bool compare_sides(const Comparison *comparison, const Side sides[2], const History *line,
                          size_t shared) {
    Arena *arena = comparison->arena;
    const bool same_start = string_equal(sides[0].history->baseline, sides[1].history->baseline);
    GateDeploy deploy = {.role = DEPLOY_MERGED};
    const Batch *named = sides[1].own.count ? &sides[1].own : &sides[0].own;
    EACH (const Migration, migration, named)
        PUSH(arena, &deploy.files, migration->path);
    if (!deploy.files.count && same_start)
        return true;
    if (!deploy.files.count)
        PUSH(arena, &deploy.files, line->dir);
    Image base = {0};
    Gap gap;
    if (same_start && !check_replay(arena, line, shared, comparison->plan.sqlite, &base, &gap)) {
        add_gap(comparison, gap);
        return true;
    }
    const Switch keys = line->settings.foreign_keys;
    const Image *start = same_start ? &base : NULL;
    return (keys == SWITCH_OFF || search_sides(comparison, sides, start, &deploy, true)) &&
           (keys == SWITCH_ON || search_sides(comparison, sides, start, &deploy, false));
}

static bool make_plan(const Comparison *comparison, CheckOptions options, CheckPlan *plan) {
    options.refuse_commands = true;
    if (!check_plan(comparison->arena, &options, plan, comparison->error))
        return false;
    if (!options.budget)
        plan->settings.budget *= BUDGET_FACTOR;
    if (plan->histories.count && plan->sqlite)
        return true;
    return fail(comparison->error, "%s",
                plan->gaps.count
                    ? plan->gaps.items[0].message
                    : "found no SQL migrations; name their folder with --dir, or give --schema");
}

/* Revisions */

static const History *counterpart(const CheckPlan *plan, const CheckPlan *other,
                                  const History *history) {
    EACH (const History, own, &plan->histories)
        if (string_equal(own->dir, history->dir) ||
            (plan->histories.count == 1 && other->histories.count == 1))
            return own;
    return NULL;
}

static size_t shared_prefix(Arena *arena, const History *one, const History *other) {
    size_t shared = 0;
    while (string_equal(one->baseline, other->baseline) && shared < one->migrations.count &&
           shared < other->migrations.count &&
           migrations_equivalent(arena, &one->migrations.items[shared],
                                 &other->migrations.items[shared]))
        shared++;
    return shared;
}

static Side rest_of(const Operand *operand, const History *history, size_t shared) {
    const MigrationList *all = &history->migrations;
    return (Side){
        operand->name, history, {all->count ? all->items + shared : NULL, all->count - shared}};
}

static void note_unpaired(const Comparison *comparison, const CheckPlan *plan,
                          const CheckPlan *other, const Operand *operand) {
    Arena *arena = comparison->arena;
    EACH (const History, history, &plan->histories)
        if (!counterpart(other, plan, history))
            add_gap(comparison, (Gap){history->dir, 0,
                                      string_format(arena, "Only %s has these migrations.",
                                                    as_code(arena, operand->name)),
                                      "Choose the folders to compare with `--dir`."});
}

/* The first revision's settings are the trusted ones. */
static bool compare_revisions(Comparison *comparison, const Operand operands[2]) {
    CheckOptions options = comparison->options->check;
    CheckPlan first;
    CheckPlan *const plans[2] = {&first, &comparison->plan};
    for (size_t i = 0; i < 2; i++) {
        options.head =
            string_equal(operands[i].revision, WORKING_TREE) ? NULL : operands[i].revision;
        options.base = i ? options.base : options.head ? options.head : "HEAD";
        if (!make_plan(comparison, options, plans[i]))
            return false;
    }
    comparison->ledger.gate = comparison->plan.gate;
    for (size_t i = 0; i < 2; i++)
        note_unpaired(comparison, plans[i], plans[1 - i], &operands[i]);
    EACH (const History, history, &comparison->plan.histories) {
        const History *other = counterpart(&first, &comparison->plan, history);
        if (!other)
            continue;
        const size_t shared = shared_prefix(comparison->arena, other, history);
        const Side sides[2] = {rest_of(&operands[0], other, shared),
                               rest_of(&operands[1], history, shared)};
        if (!compare_sides(comparison, sides, history, shared))
            return false;
    }
    return true;
}

/* Files */

/* The history that holds the first file of either side, and what precedes that file. Files from
 * elsewhere follow the merged migrations of the only history. */
static const History *find_line(const Comparison *comparison, const Operand operands[2],
                                size_t *shared) {
    const CheckPlan *plan = &comparison->plan;
    for (size_t side = 2; side-- > 0;)
        EACH (const History, history, &plan->histories)
            for (*shared = 0; operands[side].files.count && *shared < history->migrations.count;
                 ++*shared)
                if (string_equal(history->migrations.items[*shared].path,
                                 operands[side].files.items[0].path))
                    return history;
    *shared = 0;
    while (!comparison->options->check.schema && *shared < plan->migrations.count &&
           plan->migrations.items[*shared].merged)
        ++*shared;
    if (plan->histories.count > 1)
        fail(comparison->error, "there are several databases; choose one with --dir");
    return plan->histories.count > 1 ? NULL : plan->histories.items;
}

static bool read_side(const Comparison *comparison, const History *line, const Operand *operand,
                      Side *side) {
    History read = *line;
    read.dir = "";
    read.migrations = (MigrationList){0};
    read.bad_input = NULL;
    EACH (const TreeFile, file, &operand->files) {
        history_append(comparison->arena, &read, file);
        EACH (const Migration, known, &line->migrations)
            if (string_equal(known->path, file->path) && string_equal(known->text, file->bytes))
                read.migrations.items[read.migrations.count - 1] = *known;
    }
    *side = (Side){operand->name, line, {read.migrations.items, read.migrations.count}};
    return !read.bad_input || fail(comparison->error, "%s", read.bad_input);
}

static bool compare_files(Comparison *comparison, CheckOptions options, const Operand operands[2]) {
    EACH (const TreeFile, file, &operands[1].files)
        if (options.schema)
            PUSH(comparison->arena, &options.migrations, file->path);
    if (!make_plan(comparison, options, &comparison->plan))
        return false;
    comparison->ledger.gate = comparison->plan.gate;
    size_t shared = 0;
    const History *line = find_line(comparison, operands, &shared);
    Side sides[2];
    return line && read_side(comparison, line, &operands[0], &sides[0]) &&
           read_side(comparison, line, &operands[1], &sides[1]) &&
           compare_sides(comparison, sides, line, shared);
}

/* Sets the base that files are compared on, where the options leave it open. */
static bool read_operands(Arena *arena, CheckOptions *options, const char *const names[2],
                          Operand operands[2], Error *error) {
    Error cause;
    Repo *repo = options->schema ? NULL : repo_open(options->repo, options->any_owner, &cause);
    if (!repo && !options->schema) {
        fail(error, "%s; without git, give the base with --schema", cause.message);
        return false;
    }
    bool read = operand_read(arena, repo, names[0], &operands[0], error) &&
                operand_read(arena, repo, names[1], &operands[1], error);
    for (size_t i = 0; read && i < 2; i++)
        if (operands[i].revision && !operands[1 - i].revision)
            read = operand_narrow(arena, repo, &operands[1 - i], &operands[i], error);
    const char *base = NULL;
    if (repo && !options->base && !repo_default_base(repo, NULL, &base, &cause))
        options->base = "HEAD";
    repo_close(repo);
    return read;
}

bool compare_run(Arena *arena, const AuditOptions *options, const char *first, const char *second,
                 Report *report, Error *error) {
    Comparison comparison = {.arena = arena,
                             .error = error,
                             .options = options,
                             .ledger = {arena, &options->intended, NULL, report}};
    CheckOptions check = options->check;
    Operand operands[2] = {0};
    *report = (Report){.compared = string_format(arena, "%s and %s", as_code(arena, first),
                                                 as_code(arena, second))};
    if (!selectors_validate(&options->intended, error) ||
        !read_operands(arena, &check, (const char *const[]){first, second}, operands, error) ||
        !(operands[0].revision ? compare_revisions(&comparison, operands)
                               : compare_files(&comparison, check, operands)))
        return false;
    report->databases = comparison.plan.outline.databases;
    report->seed = comparison.plan.settings.seed;
    report->budget = comparison.plan.settings.budget;
    differences_close(&comparison.ledger);
    return true;
}
