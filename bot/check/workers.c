/* Runs each job in a process of its own, and joins their reports. */
#include "private.h"

#include "sqlwitness/pool.h"

typedef struct {
    const Job *job;
    Report report;
    const char *refusal; /* the error with which it failed, or NULL */
} Part;

typedef struct {
    Pool pool;
    Check *check;
    LIST(Part) parts;
    size_t done;
} Jobs;

/* Every part takes the form of JSON, so no byte depends on who made it. */
static const char *run_job(const Pool *self, Arena *arena, size_t task, Error *error) {
    const Jobs *jobs = (const Jobs *)self;
    Report report = {0};
    if (!job_run(jobs->check, arena, jobs->parts.items[task].job, &report, error))
        return NULL;
    report_finish(arena, &report);
    return report_json(arena, &report);
}

static void take_part(Pool *self, size_t task, TaskEnd end, const char *text) {
    Jobs *jobs = (Jobs *)self;
    Check *check = jobs->check;
    Part *part = &jobs->parts.items[task];
    Error error;
    if (end == TASK_REFUSED) {
        part->refusal = string_copy(check->arena, text);
    } else if (end == TASK_LOST ||
               !report_parse(check->arena, "a worker's report", text, &part->report, &error)) {
        part->report = (Report){0};
        job_abandon(check, check->arena, part->job,
                    end == TASK_LOST ? string_format(check->arena, "Its search %s.", text)
                                     : string_format(check->arena, "%s.", error.message),
                    &part->report);
    }
    if (check->options->progress)
        check->options->progress(++jobs->done, jobs->parts.count, part->job->deploy.items[0].path);
}

bool jobs_run(Check *check, Error *error) {
    const CheckOptions *options = check->options;
    Jobs jobs = {.check = check};
    EACH (const Job, job, &check->jobs)
        if (!options->shard_count || job->unit % options->shard_count == options->shard - 1)
            PUSH(check->arena, &jobs.parts, (Part){.job = job});
    bool commands = false;
    EACH (const Part, part, &jobs.parts)
        commands |= part->job->view->head.settings.command != NULL;
    /* The workers' folders go under one that this process removes, even if they die. */
    if (commands && !command_scratch(error))
        return false;
    jobs.pool = (Pool){jobs.parts.count, options->jobs, 0, run_job, take_part};
    /* The user's own tool and the user's own data take as long as they take. */
    if (!commands && !options->real.path)
        jobs.pool.seconds = SEARCH_SECONDS * (1 + (check->settings.budget - 1) / DEFAULT_BUDGET);
    pool_run(&jobs.pool);
    EACH (const Part, part, &jobs.parts) {
        if (part->refusal)
            return fail(error, "%s", part->refusal);
        report_merge(check->arena, check->report, &part->report);
    }
    return true;
}
