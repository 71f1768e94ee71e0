/* Fetches what the job lacks. git gets the objects that actions/checkout left out, since libgit2
 * fetches neither shallowly nor by blob. The action's script gets versions of SQLite. */
#include "private.h"

#include "sqlwitness/display.h"

#include <limits.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { IDS_A_FETCH = 1000, OUTPUT_LIMIT = 400 };

static void configure(Arena *arena, int *count, const char *key, const char *value) {
    setenv(string_format(arena, "GIT_CONFIG_KEY_%d", *count), key, 1);
    setenv(string_format(arena, "GIT_CONFIG_VALUE_%d", *count), value, 1);
    setenv("GIT_CONFIG_COUNT", string_format(arena, "%d", ++*count), 1);
}

/* Through the environment, which no process list shows, and for the forge's own address alone. */
static void configure_git(const GitHub *github) {
    Arena *arena = github->arena;
    const char *given = getenv("GIT_CONFIG_COUNT");
    int count = given ? (int)strtol(given, NULL, 10) : 0;
    setenv("GIT_TERMINAL_PROMPT", "0", 1);
    configure(arena, &count, "safe.directory", "*");
    configure(arena, &count, "fetch.negotiationAlgorithm", "noop");
    configure(arena, &count, "http.lowSpeedLimit", "1");
    configure(arena, &count, "http.lowSpeedTime", "60");
    if (!github->token || !github->server_url)
        return;
    const char *pair = string_format(arena, "x-access-token:%s", github->token);
    unsigned char *encoded = NEW_ARRAY(arena, unsigned char, strlen(pair) * 2 + 4);
    EVP_EncodeBlock(encoded, (const unsigned char *)pair, (int)strlen(pair));
    const char *key = string_format(arena, "http.%s/.extraheader", github->server_url);
    configure(arena, &count, key, ""); /* replaces the one that checkout may have kept */
    configure(arena, &count, key, string_format(arena, "Authorization: Basic %s", encoded));
}

/* Only git is given `github`, and with it the token. */
static bool run_program(const GitHub *github, const StringList *words, Text *output) {
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        if (github)
            configure_git(github);
        StringList terminated = *words;
        PUSH(output->arena, &terminated, NULL);
        execvp(words->items[0], (char *const *)terminated.items);
        perror(words->items[0]);
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    char block[PIPE_BUF];
    for (ssize_t got; (got = read(ends[0], block, sizeof block)) > 0;)
        text_add_bytes(output, block, (size_t)got);
    close(ends[0]);
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static StringList git_command(const GitHub *github, const char *const *words, size_t count) {
    StringList command = {0};
    PUSH(github->arena, &command, "git");
    PUSH(github->arena, &command, "-C");
    PUSH(github->arena, &command, github->clone);
    for (size_t i = 0; i < count; i++)
        PUSH(github->arena, &command, words[i]);
    return command;
}

/* A fetch with a depth would make a complete clone shallow. */
static bool is_shallow(const GitHub *github) {
    static const char *const WORDS[] = {"rev-parse", "--is-shallow-repository"};
    StringList command = git_command(github, WORDS, COUNT_OF(WORDS));
    Text answer = {.arena = github->arena};
    return run_program(github, &command, &answer) && string_starts(text_string(&answer), "true");
}

bool fetch_objects(const Fetcher *self, const StringList *ids, bool commit, Error *error) {
    static const char *const WORDS[] = {"fetch",        "--quiet",
                                        "--no-tags",    "--no-recurse-submodules",
                                        "--no-auto-gc", "--no-write-fetch-head"};
    const GitHub *github = (const GitHub *)self;
    Arena *arena = github->arena;
    for (size_t next = 0; next < ids->count;) {
        StringList command = git_command(github, WORDS, COUNT_OF(WORDS));
        if (!commit)
            PUSH(arena, &command, "--filter=blob:none");
        else if (is_shallow(github))
            PUSH(arena, &command, "--depth=1");
        PUSH(arena, &command, "origin");
        for (size_t end = next + IDS_A_FETCH; next < end && next < ids->count; next++)
            PUSH(arena, &command, ids->items[next]);
        Text output = {.arena = arena};
        if (!run_program(github, &command, &output))
            return fail(error,
                        "the checkout lacks %s, and fetching it failed (%s); give "
                        "actions/checkout `fetch-depth: 0` and no `filter`",
                        ids->items[0], display_line(arena, text_string(&output), OUTPUT_LIMIT));
    }
    return true;
}

const char *fetch_sqlite(Arena *arena, const char *version, Error *error) {
    String words[] = {"bash", getenv(SQLITE_INSTALLER), version};
    Text output = {.arena = arena};
    bool installed = run_program(NULL, &(StringList){words, COUNT_OF(words), 0}, &output);
    /* Its last line is the library's path, or the reason. */
    const char *lines =
        string_slice(arena, text_string(&output), output.size ? output.size - 1 : 0);
    const char *last = strrchr(lines, '\n') ? strrchr(lines, '\n') + 1 : lines;
    if (!installed)
        fail(error, "SQLite %s could not be installed: %s", version, last);
    return installed ? last : NULL;
}
