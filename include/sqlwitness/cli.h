/* The command line. bot/cli/NAME_command.c defines `const Command NAME_command`, and the build
 * finds it. One table of options drives parsing, --help and the man page. */
#ifndef SQLWITNESS_CLI_H
#define SQLWITNESS_CLI_H

#include "sqlwitness/report.h"

typedef enum {
    EXIT_HELD = 0, /* or plain success */
    EXIT_BROKEN = 1,
    EXIT_USAGE = 2, /* bad usage or input */
    EXIT_INCOMPLETE = 3,
} ExitCode;

/* A table of options ends with {0}. */
typedef struct {
    const char *name; /* without the dashes */
    /* What it takes, or NULL for a flag. "N" and choices such as "on|off" are validated. */
    const char *value;
    const char *help;
    char letter; /* the short form, or 0 */
    bool repeatable;
} Option;

extern const Option REPOSITORY_OPTIONS[]; /* -C, --repository */
extern const Option OUTPUT_OPTIONS[];     /* --format, --out */
/* --runner, --transaction, --foreign-keys, --sqlite, --seed, --budget, --jobs */
extern const Option SEARCH_OPTIONS[];

/* Those of SEARCH_OPTIONS that commands take singly. */
#define JOBS_OPTION                                                                                \
    .name = "jobs", .value = "N", .help = "How many processes to use; the result is the same"
#define TRANSACTION_OPTION                                                                         \
    .name = "transaction", .value = "none|per-file|all",                                           \
    .help = "What the runner wraps in a transaction"
#define FOREIGN_KEYS_OPTION                                                                        \
    .name = "foreign-keys", .value = "on|off",                                                     \
    .help = "Whether the runner's connection enforces foreign keys"

typedef struct {
    const Option *option;
    const char *value;
} Argument;

typedef struct {
    LIST(Argument) options;
    StringList operands;
} Arguments;

bool argument_given(const Arguments *arguments, const char *name);
/* NULL where it was not given. */
const char *argument_text(const Arguments *arguments, const char *name);
uint64_t argument_number(const Arguments *arguments, const char *name, uint64_t otherwise);
StringList argument_list(Arena *arena, const Arguments *arguments, const char *name);

enum { OPTION_TABLES = 8 };

typedef struct {
    const char *name;
    const char *summary;     /* one line, for the list of commands */
    const char *operands;    /* as usage shows them: "MIGRATION KIND:SUBJECT"; or NULL */
    const char *description; /* paragraphs, wrapped when printed; or NULL */
    const char *example;     /* whole command lines, one a line */
    size_t min_operands, max_operands;
    const Option *options[OPTION_TABLES];
    /* Whatever it leaves in `error` is printed, if it returns EXIT_USAGE. */
    ExitCode (*run)(Arena *arena, const Arguments *arguments, Error *error);
} Command;

/* Sorted by name, and ended by NULL. */
extern const Command *const COMMANDS[];

/* `words` follow the command's name. `arguments` borrows them. */
bool arguments_parse(Arena *arena, const Command *command, const StringList *words,
                     Arguments *arguments, Error *error);

/* Runs a whole command line, without the program's name. */
ExitCode cli_run(Arena *arena, const StringList *words);

ExitCode cli_exit_code(const Report *report);
/* Prints the report as --format asks, saves its evidence if --out does, and gives its exit code. */
ExitCode cli_deliver(Arena *arena, const Arguments *arguments, Report *report, Error *error);
/* `format` is a value of --format, and `folder` where the evidence is; either may be NULL. */
void cli_print_report(Arena *arena, const Report *report, const char *format, const char *folder);
/* What standard output can show. */
TextOptions cli_terminal(void);
/* Prints untrusted text, with terminal escapes and workflow commands made harmless. */
void cli_print(const char *format, ...) PRINTF_LIKE(1, 2);
/* The same on standard error, after "sqlwitness: " and with a newline. */
void cli_warn(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
