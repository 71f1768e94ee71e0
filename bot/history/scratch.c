/* The one temporary folder for commands, which is removed however the process ends. */
#include "private.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
    char path[PATH_MAX];
    pid_t owner;
} scratch;

static void remove_scratch(void) {
    if (scratch.owner == getpid())
        directory_remove(scratch.path);
}

/* A process that outlives a Ctrl-C or a kill, and clears up once no other holds the pipe. */
static void start_janitor(void) {
    int ends[2];
    if (pipe(ends) != 0)
        return;
    if (fork() == 0) {
        char byte;
        setsid();
        close(ends[1]);
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        if (read(ends[0], &byte, 1) == 0)
            directory_remove(scratch.path);
        _exit(0);
    }
    close(ends[0]);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
}

const char *command_scratch(Error *error) {
    if (scratch.owner)
        return scratch.path;
    Arena *arena = arena_new();
    const char *made = directory_temporary(arena, error);
    if (made && realpath(made, scratch.path) && atexit(remove_scratch) == 0) {
        scratch.owner = getpid();
        start_janitor();
    } else if (made) {
        fail_at(error, made, 0, "%s", strerror(errno));
    }
    arena_free(arena);
    return scratch.owner ? scratch.path : NULL;
}
