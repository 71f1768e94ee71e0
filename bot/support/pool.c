#include "sqlwitness/pool.h"

#include "sqlwitness/give_up.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORKERS = 64, CHUNK_SIZE = 65536, REFUSED = 2 };

typedef struct {
    size_t task;
    pid_t process;
    Text output;
} Worker;

typedef struct {
    Pool *pool;
    Worker workers[MOST_WORKERS];
    struct pollfd pipes[MOST_WORKERS];
    size_t running;
} Crew;

static void run_here(Pool *pool, size_t task) {
    Arena *scratch = arena_new();
    Error error;
    const char *result = pool->run(pool, scratch, task, &error);
    pool->take(pool, task, result ? TASK_DONE : TASK_REFUSED, result ? result : error.message);
    arena_free(scratch);
}

static void end_overtime(int signal_number) {
    (void)signal_number;
    give_up("it takes more time than the limit allows");
}

static _Noreturn void work(const Pool *pool, size_t task, int output) {
    give_up_tell(output);
    if (pool->seconds) {
        sigaction(SIGXCPU, &(struct sigaction){.sa_handler = end_overtime}, NULL);
        setrlimit(RLIMIT_CPU, &(struct rlimit){pool->seconds, pool->seconds + 1});
    }
    Error error;
    const char *result = pool->run(pool, arena_new(), task, &error);
    FILE *stream = fdopen(output, "w");
    if (!stream || fputs(result ? result : error.message, stream) == EOF || fclose(stream) != 0)
        _exit(1);
    _exit(result ? 0 : REFUSED);
}

static void start(Crew *crew, size_t task) {
    int ends[2];
    if (pipe(ends) != 0) {
        run_here(crew->pool, task);
        return;
    }
    const pid_t process = fork();
    if (process == 0) {
        close(ends[0]);
        fcntl(ends[1], F_SETFD, FD_CLOEXEC);
        work(crew->pool, task, ends[1]);
    }
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        run_here(crew->pool, task);
        return;
    }
    crew->workers[crew->running] = (Worker){task, process, {.arena = arena_new()}};
    crew->pipes[crew->running++] = (struct pollfd){.fd = ends[0], .events = POLLIN};
}

static const char *describe_loss(Arena *arena, int status, const char *output) {
    if (WIFSIGNALED(status))
        return string_format(arena, "was ended by signal %d", WTERMSIG(status));
    if (WEXITSTATUS(status) == GAVE_UP)
        return string_format(arena, "was stopped: `%.*s`", (int)strcspn(output, "`\n"), output);
    return "ended with no result";
}

static void finish(Crew *crew, size_t slot) {
    Worker *worker = &crew->workers[slot];
    const char *output = text_string(&worker->output);
    int status = 0;
    close(crew->pipes[slot].fd);
    while (waitpid(worker->process, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFEXITED(status) && (WEXITSTATUS(status) == 0 || WEXITSTATUS(status) == REFUSED))
        crew->pool->take(crew->pool, worker->task, WEXITSTATUS(status) ? TASK_REFUSED : TASK_DONE,
                         output);
    else
        crew->pool->take(crew->pool, worker->task, TASK_LOST,
                         describe_loss(worker->output.arena, status, output));
    arena_free(worker->output.arena);
    crew->running--;
    *worker = crew->workers[crew->running];
    crew->pipes[slot] = crew->pipes[crew->running];
}

static void listen_once(Crew *crew) {
    if (poll(crew->pipes, (nfds_t)crew->running, -1) < 0)
        return;
    for (size_t slot = crew->running; slot-- > 0;) {
        char chunk[CHUNK_SIZE];
        if (!crew->pipes[slot].revents)
            continue;
        const ssize_t size = read(crew->pipes[slot].fd, chunk, sizeof chunk);
        if (size > 0)
            text_add_bytes(&crew->workers[slot].output, chunk, (size_t)size);
        else if (size == 0 || errno != EINTR)
            finish(crew, slot);
    }
}

static size_t count_workers(const Pool *pool) {
    const long processors = sysconf(_SC_NPROCESSORS_ONLN);
    const size_t count =
        pool->processes ? pool->processes : (size_t)(processors > 0 ? processors : 1);
    return count < MOST_WORKERS ? count : MOST_WORKERS;
}

void pool_run(Pool *pool) {
    Crew crew = {.pool = pool};
    const size_t workers = count_workers(pool);
    for (size_t task = 0; task < pool->tasks; task++) {
        while (crew.running == workers)
            listen_once(&crew);
        if (pool->tasks == 1 && !pool->seconds)
            run_here(pool, task);
        else
            start(&crew, task);
    }
    while (crew.running)
        listen_once(&crew);
}
