/* Turns each view into jobs: which deploys to search, and the database that each starts from. */
#include "private.h"

#include "sqlwitness/nearest.h"

#include <stdlib.h>

/* A deploy of the head's history that is to be searched. */
typedef struct {
    Release release;
    DeployRole role;
} Wanted;

typedef LIST(Wanted) WantedList;

/* One view on one library. */
typedef struct {
    Check *check;
    const View *view;
    const Library *library;
    size_t shipped; /* how many of its migrations `since` covers */
    size_t first_job;
} Planner;

static bool is_superseded(const Planner *planner) {
    return planner->view->superseded || planner->library->superseded;
}

static Deploy whole(const MigrationList *migrations) {
    return (Deploy){migrations->items, migrations->count};
}

static Deploy deploy_of(const View *view, Release release) {
    return (Deploy){view->head.migrations.items + release.first, release.count};
}

static GateDeploy gate_deploy(Arena *arena, Deploy deploy, DeployRole role) {
    GateDeploy gate = {.role = role};
    EACH (const Migration, migration, &deploy)
        PUSH(arena, &gate.files, migration->path);
    return gate;
}

static SetupList setups_of(const Planner *planner, Switch foreign_keys) {
    SetupList setups = {0};
    const Library *library = planner->library;
    const char *version = library->sqlite ? sqlite_version(library->sqlite) : library->name;
    if (foreign_keys != SWITCH_OFF)
        PUSH(planner->check->arena, &setups, (Setup){version, true});
    if (foreign_keys != SWITCH_ON)
        PUSH(planner->check->arena, &setups, (Setup){version, false});
    return setups;
}

static void add_gap(const Planner *planner, Deploy deploy, DeployRole role, const Gap *gap,
                    bool shipped) {
    Check *check = planner->check;
    if (is_superseded(planner))
        return;
    GateDeploy gate = gate_deploy(check->arena, deploy, role);
    ReportGap entry = check_gap(check, &gate, gap);
    entry.setups = setups_of(planner, planner->view->head.settings.foreign_keys);
    entry.shipped = shipped;
    PUSH(check->arena, &check->report->gaps, entry);
    EACH (const Migration, migration, &deploy)
        if (role != DEPLOY_REGRESSION)
            report_migration(check->arena, check->report, planner->view, migration->path,
                             entry.setups, true);
}

static bool find_refusal(const Planner *planner, Gap *gap) {
    Arena *arena = planner->check->arena;
    const Runner *runner = planner->view->head.runner;
    switch (planner->view->refusal) {
    case REFUSAL_UNTRUSTED_COMMAND:
        gap->message =
            "These migrations are code, and only the base's settings may allow it to run.";
        gap->remedy = string_format(arena, "Merge into " SETTINGS_FILE ", on its own: `%s`.",
                                    runner->defaults.command
                                        ? string_format(arena, "runner: %s", runner->name)
                                        : "command: ...");
        return true;
    case REFUSAL_NO_COMMANDS:
        gap->message = "These migrations are code, which must not run in this kind of job.";
        gap->remedy = "Check them under `pull_request`, in a job with no write token.";
        return true;
    case REFUSAL_CHANGED_EXTENSION:
        gap->message = "An extension differs from the base's, so it was not loaded.";
        gap->remedy = "Merge the new extension on its own, or install it outside the repository.";
        return true;
    case REFUSAL_NONE:
        break;
    }
    gap->message = string_format(arena,
                                 "The settings name SQLite `%s`, which is not installed or "
                                 "differs from the base's.",
                                 planner->library->name);
    gap->remedy = "Install it as docs/nightly.md says, or give `--sqlite LIBRARY`.";
    return !planner->library->sqlite;
}

static void add_job(const Planner *planner, Deploy deploy, DeployRole role, Job job) {
    Check *check = planner->check;
    Gap gap;
    EACH (const Migration, migration, &deploy)
        if (!job.executor &&
            migration_obstacle(check->arena, migration, planner->library->sqlite, &gap)) {
            add_gap(planner, deploy, role, &gap, job.shipped);
            return;
        }
    job.view = planner->view;
    job.deploy = deploy;
    job.gate = gate_deploy(check->arena, deploy, role);
    job.sqlite = planner->library->sqlite;
    job.superseded = is_superseded(planner);
    job.unit = check->units++;
    PUSH(check->arena, &check->jobs, job);
}

static bool is_shipped(const Planner *planner, Release release) {
    return release.first + release.count <= planner->shipped;
}

static void plan_merged(const Planner *planner, const WantedList *wanted, Replay *replay) {
    const View *view = planner->view;
    size_t merged = view->head.migrations.count - view->diff.pending.count;
    EACH (const Wanted, next, wanted) {
        Release release = next->release;
        size_t end = release.first + release.count;
        Job job = {.taken = end < merged, .shipped = is_shipped(planner, release)};
        /* Regressions may overlap, and a replay only goes forward. */
        if (release.first < replay->position && !replay->gap.message) {
            replay_close(replay);
            *replay = replay_open(replay->arena, replay->history, replay->line, replay->sqlite);
        }
        /* What fails with no rows, though later releases followed, must have run some other way. */
        if (replay_reach(replay, release.first, &job.base) &&
            (!job.taken || next->role == DEPLOY_REGRESSION || replay_reach(replay, end, NULL)))
            add_job(planner, deploy_of(view, release), next->role, job);
        else
            add_gap(planner, deploy_of(view, release), next->role, &replay->gap, job.shipped);
    }
}

static void add_notice(const Planner *planner, Notice notice) {
    PUSH(planner->check->arena, &planner->check->report->notices, notice);
}

static void judge_amendments(const Planner *planner, const char *difference) {
    Check *check = planner->check;
    const View *view = planner->view;
    EACH (const Amendment, amendment, &view->diff.amendments) {
        Finding finding;
        report_migration(check->arena, check->report, view, amendment->migration->path,
                         (SetupList){0}, false);
        if (!amendment_finding(check->arena, &view->head, amendment, difference, &finding))
            add_notice(planner, amendment_notice(check->arena, amendment));
        else if (check->gate)
            PUSH(check->arena, &check->report->findings,
                 gate_finding(check->gate, check->arena, NULL, NULL, &finding));
    }
}

/* The order in which a database that ran the base's migrations comes to run the head's. */
static MigrationList upgrade_line(Arena *arena, const View *view) {
    MigrationList line = {0};
    EACH (const Migration, migration, &view->base.migrations)
        PUSH(arena, &line, *migration);
    EACH (const size_t, position, &view->diff.pending)
        PUSH(arena, &line, view->head.migrations.items[*position]);
    return line;
}

static const char *compare_ends(const Planner *planner, Replay *fresh, Replay *upgrade) {
    Arena *arena = planner->check->arena;
    Image new;
    Image old;
    /* Where the upgrade fails, its own search says so; or else the head mends the base. */
    if (!replay_reach(upgrade, upgrade->line.count, &old))
        return NULL;
    if (!replay_reach(fresh, fresh->line.count, &new))
        return string_format(arena, "A new database can't get past `%s`. %s",
                             fresh->gap.migration ? path_name(fresh->gap.migration) : "its start",
                             fresh->gap.message);
    return databases_differ(arena, db_driver(fresh->db), new, old);
}

static void plan_pending(const Planner *planner, Replay *fresh) {
    Arena *arena = planner->check->arena;
    const View *view = planner->view;
    size_t count = view->diff.pending.count;
    MigrationList line = upgrade_line(arena, view);
    Deploy pending = {count ? line.items + line.count - count : NULL, count};
    Replay upgrade = {0};
    Replay *replay = fresh;
    if (view->diff.amendments.count) {
        upgrade = replay_open(arena, &view->head, whole(&line), planner->library->sqlite);
        replay = &upgrade;
    }
    Job job = {0};
    bool reached = count && replay_reach(replay, line.count - count, &job.base);
    bool appends = count && view->diff.pending.items[0] == view->head.migrations.count - count;
    if (!reached && appends && replay != fresh && fresh->position <= view->diff.pending.items[0])
        reached = replay_reach(fresh, view->diff.pending.items[0], &job.base);
    if (reached)
        add_job(planner, pending, DEPLOY_NEW, job);
    else if (count)
        add_gap(planner, pending, DEPLOY_NEW, &replay->gap, false);
    if (replay != fresh) {
        judge_amendments(planner, compare_ends(planner, fresh, &upgrade));
        if (fresh->needs_keys_off == NONE)
            fresh->needs_keys_off = upgrade.needs_keys_off;
    }
    replay_close(&upgrade);
}

/* Statements that create or drop an index, a view or a trigger, or create a table or a column with
 * no reference, do the same whether or not foreign keys are enforced. */
static bool ignores_foreign_keys(Arena *arena, Deploy deploy) {
    EACH (const Migration, migration, &deploy)
        EACH (const Step, step, &migration->steps) {
            Span tokens = sql_tokens(arena, step->sql);
            bool adds = token_is(tokens.begin, "ALTER") && span_has(tokens, "ADD") &&
                        !span_has(tokens, "REFERENCES");
            if (!adds && !token_is(tokens.begin, "CREATE") &&
                !(token_is(tokens.begin, "DROP") && !token_is(tokens.begin + 1, "TABLE")))
                return false;
        }
    return true;
}

/* Gives each new job its setups, and a twin where foreign keys are unsettled and could matter. */
static void settle_foreign_keys(const Planner *planner, size_t needs_keys_off) {
    Check *check = planner->check;
    const View *view = planner->view;
    Switch foreign_keys = view->head.settings.foreign_keys;
    if (!foreign_keys && needs_keys_off != NONE &&
        needs_keys_off + 1 < view->base.migrations.count) {
        foreign_keys = SWITCH_OFF;
        add_notice(planner, (Notice){"foreign-keys-off", view->head.dir,
                                     view->base.migrations.items[needs_keys_off].path, 0,
                                     "Foreign keys are taken to be off, because this merged "
                                     "migration fails on a new database with them on."});
    }
    size_t end = check->jobs.count;
    for (size_t i = planner->first_job; i < end; i++) {
        Job job = check->jobs.items[i];
        if (job.executor)
            foreign_keys = foreign_keys ? foreign_keys : SWITCH_ON;
        bool twins = !foreign_keys && !ignores_foreign_keys(check->arena, job.deploy);
        check->jobs.items[i].setups = setups_of(planner, twins ? SWITCH_ON : foreign_keys);
        job.setups = setups_of(planner, SWITCH_OFF);
        if (twins)
            PUSH(check->arena, &check->jobs, job);
    }
}

static bool schema_is_usable(const Check *check, const Replay *replay, Error *error) {
    return check->repo || !replay->cause ||
           fail_at(error, check->options->schema, replay->gap.line, "%s", replay->cause);
}

static bool plan_library(const Planner *planner, const WantedList *wanted, Error *error) {
    Check *check = planner->check;
    const View *view = planner->view;
    Gap refusal = {0};
    if (find_refusal(planner, &refusal)) {
        EACH (const Wanted, next, wanted)
            add_gap(planner, deploy_of(view, next->release), next->role, &refusal,
                    is_shipped(planner, next->release));
        EACH (const size_t, position, &view->diff.pending)
            add_gap(planner, deploy_of(view, (Release){*position, 1, NULL}), DEPLOY_NEW, &refusal,
                    false);
        judge_amendments(planner, NULL);
        return true;
    }
    Replay replay = replay_open(check->arena, &view->head, whole(&view->head.migrations),
                                planner->library->sqlite);
    bool ok = schema_is_usable(check, &replay, error);
    plan_merged(planner, wanted, &replay);
    plan_pending(planner, &replay);
    PlannedDatabase database = {.dir = view->head.dir};
    if (check->describes && !view->superseded && planner->library == check->libraries.items &&
        replay_reach(&replay, replay.line.count, &database.image)) {
        database.driver = history_driver(check->arena, &view->head, replay.sqlite,
                                         view->head.settings.foreign_keys != SWITCH_OFF);
        PUSH(check->arena, &check->databases, database);
    }
    settle_foreign_keys(planner, replay.needs_keys_off);
    replay_close(&replay);
    return ok;
}

static bool is_edited(const View *view, size_t position) {
    EACH (const Amendment, amendment, &view->diff.amendments)
        if (amendment->kind == AMENDMENT_EDITED &&
            amendment->migration == &view->head.migrations.items[position])
            return true;
    return false;
}

/* Adds the runs of merged files in a release: all of them under --all, else the edited ones. */
static void want_release(Check *check, const View *view, Release release, WantedList *wanted) {
    size_t end = release.first + release.count;
    for (size_t first = release.first, next = first; first < end; first = ++next) {
        bool edited = false;
        for (; next < end && !indexes_contain(&view->diff.pending, next); next++)
            edited = edited || is_edited(view, next);
        if (next > first && (edited || check->options->all))
            PUSH(check->arena, wanted,
                 (Wanted){{first, next - first, release.commit}, DEPLOY_MERGED});
    }
}

static int by_position(const void *left, const void *right) {
    const Release *one = &((const Wanted *)left)->release;
    const Release *other = &((const Wanted *)right)->release;
    if (one->first != other->first)
        return one->first < other->first ? -1 : 1;
    return (one->count > other->count) - (one->count < other->count);
}

static void want_regressions(Check *check, const View *view, WantedList *wanted) {
    StringList searched = {0};
    const Migration *migrations = view->head.migrations.items;
    EACH (const Wanted, next, wanted)
        for (size_t i = 0; i < next->release.count; i++)
            PUSH(check->arena, &searched, migrations[next->release.first + i].path);
    EACH (const size_t, position, &view->diff.pending)
        PUSH(check->arena, &searched, migrations[*position].path);
    GateDeployList deploys = gate_regression_deploys(check->gate, check->arena, &searched);
    EACH (const GateDeploy, deploy, &deploys) {
        size_t first = history_find(&view->head, deploy->files.items[0]);
        size_t last = history_find(&view->head, deploy->files.items[deploy->files.count - 1]);
        if (first != NONE && last != NONE && first <= last)
            PUSH(check->arena, wanted,
                 (Wanted){{first, last - first + 1, NULL}, DEPLOY_REGRESSION});
    }
    if (wanted->count)
        qsort(wanted->items, wanted->count, sizeof(Wanted), by_position);
}

static bool find_wanted(Check *check, const View *view, WantedList *wanted, Error *error) {
    ReleaseList releases = {0};
    bool edits = false;
    EACH (const Amendment, amendment, &view->diff.amendments)
        edits = edits || amendment->kind == AMENDMENT_EDITED;
    if (check->repo && (check->options->all || edits) &&
        !history_releases(check->arena, check->repo, check->options->head, &view->head, &releases,
                          error))
        return false;
    EACH (const Release, release, &releases)
        want_release(check, view, *release, wanted);
    if (check->gate)
        want_regressions(check, view, wanted);
    return true;
}

static bool count_shipped(const Check *check, const View *view, size_t *shipped, Error *error) {
    const char *since = view->head.settings.since;
    size_t position = since ? history_find(&view->head, since) : NONE;
    *shipped = position == NONE ? 0 : position + 1;
    if (!since || position != NONE || view->superseded || !check->repo ||
        string_equal(since, check->proposed.shared.since) != (check->views.count == 1))
        return true;
    StringList names = {0};
    EACH (const Migration, migration, &view->head.migrations)
        PUSH(check->arena, &names, migration->name);
    return fail_at(error, SETTINGS_FILE, view->head.settings.line,
                   "`since` names `%s`, which is no migration in `%s`%s", since, view->head.dir,
                   nearest_hint(check->arena, since, &names));
}

static void describe_database(Check *check, const View *view) {
    const History *history = &view->head;
    DatabaseSettings shown = history->settings;
    if (!check->repo)
        shown.baseline = NULL;
    shown.extensions = (StringList){0};
    ReportDatabase database = {.directory = history->dir, .runner = history->runner->label};
    PairList settings = database_settings_list(check->arena, &shown);
    EACH (const Pair, setting, &settings)
        PUSH(check->arena, &database.settings, (ReportSetting){setting->name, setting->value});
    if (!shown.foreign_keys && !shown.command)
        PUSH(check->arena, &database.settings, (ReportSetting){"foreign_keys", "on and off"});
    PUSH(check->arena, &check->report->databases, database);
}

/* A file that looks like a migration and never runs must not pass as checked. */
static void report_strays(Check *check, const View *view) {
    EACH (const String, path, &view->head.strays) {
        const char *message =
            string_format(check->arena, "This file was not checked, because %s never runs it.",
                          view->head.runner->title);
        const char *name = path_within(view->head.dir, *path);
        if (string_equal(*path, view->head.settings.baseline))
            continue;
        bool added = !strings_contain(&view->base.strays, *path) && check->compares;
        if (added && name[name[0] == 'V' || name[0] == 'v'] >= '0' &&
            name[name[0] == 'V' || name[0] == 'v'] <= '9') {
            Gap gap = {
                *path, 0, message,
                "Name or list it as the runner requires, or add it to `ignore` in " SETTINGS_FILE
                "."};
            PUSH(check->arena, &check->report->gaps, check_gap(check, NULL, &gap));
        } else if (added || check->options->all) {
            PUSH(check->arena, &check->report->notices,
                 (Notice){"never-runs", name, *path, 0, message});
        }
    }
}

static bool plan_view(Check *check, const View *view, Error *error) {
    WantedList wanted = {0};
    Planner planner = {.check = check, .view = view};
    if (!find_wanted(check, view, &wanted, error) ||
        !count_shipped(check, view, &planner.shipped, error))
        return false;
    if (!view->superseded)
        report_strays(check, view);
    if (!wanted.count && !view->diff.pending.count && !view->diff.amendments.count &&
        !check->describes)
        return true;
    if (!view->superseded || view == check->views.items ||
        !string_equal(view[-1].head.dir, view->head.dir))
        describe_database(check, view);
    EACH (const Library, library, &check->libraries) {
        planner.library = library;
        planner.first_job = check->jobs.count;
        if (!plan_library(&planner, &wanted, error))
            return false;
    }
    return true;
}

bool jobs_plan(Check *check, Error *error) {
    EACH (const View, view, &check->views)
        if (!plan_view(check, view, error))
            return false;
    EACH (Job, job, &check->jobs)
        if (job->superseded)
            EACH (const Job, other, &check->jobs)
                job->mended =
                    job->mended || (!other->superseded && string_equal(other->deploy.items[0].path,
                                                                       job->deploy.items[0].path));
    return true;
}
