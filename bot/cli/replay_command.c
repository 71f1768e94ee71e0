#include "sqlwitness/check.h"
#include "sqlwitness/cli.h"
#include "sqlwitness/display.h"
#include "sqlwitness/files.h"
#include "sqlwitness/rerun.h"

#include <string.h>

static const Option OPTIONS[] = {
    {.name = "sqlite",
     .value = "LIBRARY",
     .help =
         "Replay on this SQLite (default: the recorded one if installed, else the built-in one)"},
    {0},
};

/* A receipt may pick among the installed versions, and never name a library to load. */
static const Sqlite *installed_version(Arena *arena, const char *version, Error *error) {
    if (string_starts(version, "3.") && !version[strspn(version, "0123456789.")] &&
        !strstr(version, ".."))
        return check_sqlite(arena, version, error);
    fail(error, "`%s` is no version of SQLite", version);
    return NULL;
}

/* One version can stand in for another. A difference between two versions takes both. */
static bool choose_libraries(Arena *arena, Receipt *receipt, const Sqlite *given, Error *error) {
    const bool both =
        receipt->other_sqlite && !string_equal(receipt->other_sqlite, receipt->sqlite);
    const Sqlite *first = given ? given : installed_version(arena, receipt->sqlite, error);
    receipt->driver.sqlite = first || both ? first : sqlite_builtin();
    receipt->other_driver.sqlite =
        both ? installed_version(arena, receipt->other_sqlite, error) : receipt->driver.sqlite;
    return receipt->driver.sqlite && receipt->other_driver.sqlite;
}

static ExitCode conclude(Arena *arena, const char *path, const Receipt *receipt,
                         const SearchResult *result) {
    const char *version = sqlite_version(receipt->driver.sqlite);
    const char *recorded = string_equal(version, receipt->sqlite)
                               ? ""
                               : string_format(arena, " (it was made on %s)", receipt->sqlite);
    EACH (const Finding, finding, &result->findings)
        if (receipt_matches(arena, receipt, finding)) {
            cli_print("%s: verified on SQLite %s%s.\n  With a witness of %s, %s %s.\n", path,
                      version, recorded, display_count(arena, finding->witness.rows, "row"),
                      finding->migration, finding->headline);
            return EXIT_HELD;
        }
    cli_print("%s: does not hold. On SQLite %s%s, its witness does not give the recorded result.\n",
              path, version, recorded);
    return EXIT_BROKEN;
}

static ExitCode verify(Arena *arena, const ReportFile *file, const Sqlite *sqlite, Error *error) {
    const char *path = file->path;
    Receipt receipt;
    if (!receipt_parse(arena, path, file->text, &receipt, error))
        return EXIT_USAGE;
    if (receipt.altered.count) {
        cli_print("%s: does not hold. Altered since it was made: %s.\n", path,
                  strings_join(arena, &receipt.altered, ", "));
        return EXIT_BROKEN;
    }
    SearchResult result = {0};
    Error cause;
    if (receipt.command || receipt.extensions.count)
        fail(&cause, "it needs %s, and a receipt may run no code",
             receipt.command ? "the project's own command" : "a native extension");
    else if (choose_libraries(arena, &receipt, sqlite, &cause) &&
             receipt_rerun(arena, &receipt, &result, &cause))
        return conclude(arena, path, &receipt, &result);
    cli_print("%s: its digests match, but it was not rerun: %s.\n", path, cause.message);
    return EXIT_INCOMPLETE;
}

typedef LIST(ReportFile) ReceiptList;

static bool read_receipts(Arena *arena, const char *path, ReceiptList *receipts, Error *error) {
    if (string_ends(path, ".sql"))
        return fail_at(error, path, 0,
                       "not a receipt: `sqlite3` runs a replay script, and `sqlwitness check` the "
                       "regressions in contracts/");
    const char *json = file_read(arena, path, REPORT_LIMIT, NULL, error);
    Report report;
    if (!json)
        return false;
    if (!report_parse(arena, path, json, &report, error)) {
        PUSH(arena, receipts, (ReportFile){path, json});
        /* No receipt has this key, so the error is that of a damaged report. */
        return !strstr(json, "\"findings\":");
    }
    EACH (const ReportFinding, entry, &report.findings)
        if (entry->receipt)
            PUSH(arena, receipts,
                 (ReportFile){string_format(arena, "%s (%s:%s)", path,
                                            kind_name(entry->finding.kind), entry->finding.subject),
                              entry->receipt});
    return true;
}

static bool find_receipts(Arena *arena, const char *path, ReceiptList *receipts, Error *error) {
    if (!path_is_directory(path))
        return read_receipts(arena, path, receipts, error);
    const char *findings = path_join(arena, path, "findings");
    StringList folders = {0};
    if (path_is_directory(findings) && !directory_list(arena, findings, &folders, error))
        return false;
    for (size_t i = 0; i <= folders.count; i++) {
        const char *folder =
            i < folders.count ? path_join(arena, findings, folders.items[i]) : path;
        const char *file = path_join(arena, folder, "receipt.json");
        if (path_exists(file) && !read_receipts(arena, file, receipts, error))
            return false;
    }
    return true;
}

static ExitCode run(Arena *arena, const Arguments *arguments, Error *error) {
    const char *library = argument_text(arguments, "sqlite");
    const Sqlite *sqlite = library ? check_sqlite(arena, library, error) : NULL;
    if (library && !sqlite)
        return EXIT_USAGE;
    ReceiptList files = {0};
    EACH (const String, path, &arguments->operands) {
        size_t before = files.count;
        if (!find_receipts(arena, *path, &files, error) ||
            (files.count == before && !fail_at(error, *path, 0, "it holds no receipt")))
            return EXIT_USAGE;
    }
    ExitCode worst = EXIT_HELD;
    EACH (const ReportFile, file, &files) {
        Arena *scratch = arena_new();
        ExitCode code = verify(scratch, file, sqlite, error);
        arena_free(scratch);
        if (code == EXIT_USAGE)
            return code;
        if (code != EXIT_HELD && worst != EXIT_BROKEN)
            worst = code;
    }
    return worst;
}

const Command replay_command = {
    .name = "replay",
    .summary = "Verify a finding's receipt, and run its witness again",
    .operands = "RECEIPT...",
    .description =
        "Each RECEIPT is a receipt.json, a JSON report, or a folder that --out wrote. It needs no "
        "repository. The exit status is 0 where every digest matches and the witness "
        "gives the recorded result, 1 where not, and 3 where it cannot be run again.",
    .example = "sqlwitness check --out evidence\nsqlwitness replay evidence",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = {OPTIONS},
    .run = run,
};
