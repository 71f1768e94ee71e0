/* Runs each job in a process of its own, so that one that dies takes no other result with it. */
#include "private.h"
#include "sqlwitness/give_up.h"
#include "sqlwitness/judge.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_WORKERS = 64, CHUNK_SIZE = 65536, REFUSED = 2, SEARCH_SECONDS = 60 };

typedef struct {
    const Job *job;
    Report report;
    const char *refusal; /* the error with which it failed, or NULL */
} Part;

typedef struct {
    Part *part;
    pid_t process;
    Text output;
} Worker;

typedef struct {
    Check *check;
    LIST(Part) parts;
    size_t done;
    Worker workers[MAX_WORKERS];
    struct pollfd pipes[MAX_WORKERS];
    size_t running;
} Pool;

static void count_done(Pool *pool, const Part *part) {
    pool->done++;
    if (pool->check->options->progress)
        pool->check->options->progress(pool->done, pool->parts.count,
                                       part->job->deploy.items[0].path);
}

/* The part as JSON, or NULL. Every part takes this form, so no byte depends on who made it. */
static const char *run_job(const Check *check, Arena *arena, const Job *job, Error *error) {
    Report report = {0};
    if (!job_run(check, arena, job, &report, error))
        return NULL;
    report_finish(arena, &report);
    return report_json(arena, &report);
}

static void take(Pool *pool, Part *part, const char *json) {
    Arena *arena = pool->check->arena;
    Error error;
    if (!report_parse(arena, "a worker's report", json, &part->report, &error)) {
        part->report = (Report){0};
        job_abandon(pool->check, arena, part->job, string_format(arena, "%s.", error.message),
                    &part->report);
    }
}

static void run_here(Pool *pool, Part *part) {
    Arena *scratch = arena_new();
    Error error;
    const char *json = run_job(pool->check, scratch, part->job, &error);
    if (json)
        take(pool, part, json);
    else
        part->refusal = string_copy(pool->check->arena, error.message);
    arena_free(scratch);
    count_done(pool, part);
}

static void end_overtime(int signal_number) {
    (void)signal_number;
    give_up("it takes more time than the limit allows");
}

/* The user's own tool and the user's own data take as long as they take. */
static bool is_timed(const Check *check, const Job *job) {
    return !job->view->head.settings.command && !check->options->real.path;
}

/* A search bounds its own work. This is for what that count misses. */
static void limit_time(const Check *check) {
    const rlim_t seconds = SEARCH_SECONDS * (1 + (check->settings.budget - 1) / DEFAULT_BUDGET);
    sigaction(SIGXCPU, &(struct sigaction){.sa_handler = end_overtime}, NULL);
    setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds + 1});
}

static _Noreturn void work(const Check *check, const Job *job, int output) {
    Error error;
    give_up_tell(output);
    if (is_timed(check, job))
        limit_time(check);
    const char *json = run_job(check, check->arena, job, &error);
    FILE *stream = fdopen(output, "w");
    if (!stream || fputs(json ? json : error.message, stream) == EOF || fclose(stream) != 0)
        _exit(1);
    _exit(json ? 0 : REFUSED);
}

static void start(Pool *pool, Part *part) {
    int ends[2];
    if (pipe(ends) != 0) {
        run_here(pool, part);
        return;
    }
    pid_t process = fork();
    if (process == 0) {
        close(ends[0]);
        fcntl(ends[1], F_SETFD, FD_CLOEXEC);
        work(pool->check, part->job, ends[1]);
    }
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        run_here(pool, part);
        return;
    }
    pool->workers[pool->running] = (Worker){part, process, {.arena = arena_new()}};
    pool->pipes[pool->running++] = (struct pollfd){.fd = ends[0], .events = POLLIN};
}

static void finish(Pool *pool, size_t slot) {
    Worker *worker = &pool->workers[slot];
    Arena *arena = pool->check->arena;
    int status = 0;
    close(pool->pipes[slot].fd);
    while (waitpid(worker->process, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(status))
        job_abandon(pool->check, arena, worker->part->job,
                    string_format(arena, "Its search was ended by signal %d.", WTERMSIG(status)),
                    &worker->part->report);
    else if (WEXITSTATUS(status) == REFUSED)
        worker->part->refusal = string_copy(arena, text_string(&worker->output));
    else if (WEXITSTATUS(status) == GAVE_UP)
        job_abandon(pool->check, arena, worker->part->job,
                    string_format(
                        arena, "Its search was stopped: %s.",
                        as_code(arena, string_slice(arena, text_string(&worker->output),
                                                    strcspn(text_string(&worker->output), "\n")))),
                    &worker->part->report);
    else if (WEXITSTATUS(status) != 0)
        job_abandon(pool->check, arena, worker->part->job, "Its search ended with no result.",
                    &worker->part->report);
    else
        take(pool, worker->part, text_string(&worker->output));
    arena_free(worker->output.arena);
    count_done(pool, worker->part);
    pool->running--;
    *worker = pool->workers[pool->running];
    pool->pipes[slot] = pool->pipes[pool->running];
}

static void listen_once(Pool *pool) {
    if (poll(pool->pipes, (nfds_t)pool->running, -1) < 0)
        return;
    for (size_t slot = pool->running; slot-- > 0;) {
        char chunk[CHUNK_SIZE];
        if (!pool->pipes[slot].revents)
            continue;
        ssize_t size = read(pool->pipes[slot].fd, chunk, sizeof chunk);
        if (size > 0)
            text_add_bytes(&pool->workers[slot].output, chunk, (size_t)size);
        else if (size == 0 || errno != EINTR)
            finish(pool, slot);
    }
}

static size_t count_workers(const CheckOptions *options) {
    long processors = sysconf(_SC_NPROCESSORS_ONLN);
    size_t count = options->jobs ? options->jobs : (size_t)(processors > 0 ? processors : 1);
    return count < MAX_WORKERS ? count : MAX_WORKERS;
}

bool jobs_run(Check *check, Error *error) {
    const CheckOptions *options = check->options;
    Pool pool = {.check = check};
    EACH (const Job, job, &check->jobs)
        if (!options->shard_count || job->unit % options->shard_count == options->shard - 1)
            PUSH(check->arena, &pool.parts, (Part){.job = job});
    /* The workers' folders go under one that this process removes, even if they die. */
    EACH (const Part, part, &pool.parts)
        if (part->job->view->head.settings.command && !command_scratch(error))
            return false;
    size_t workers = count_workers(options);
    EACH (Part, part, &pool.parts) {
        while (pool.running == workers)
            listen_once(&pool);
        if (pool.parts.count == 1 && !is_timed(check, part->job))
            run_here(&pool, part);
        else
            start(&pool, part);
    }
    while (pool.running)
        listen_once(&pool);
    EACH (const Part, part, &pool.parts) {
        if (part->refusal)
            return fail(error, "%s", part->refusal);
        report_merge(check->arena, check->report, &part->report);
    }
    return true;
}
