/* Saved reports, read back as one. */
#include "sqlwitness/files.h"
#include "sqlwitness/lookup.h"
#include "sqlwitness/report.h"

#include <sys/stat.h>

enum { FOLDER_DEPTH = 2 };

/* An artifact can hold links and devices, so only plain files and folders count. */
static bool find_reports(Arena *arena, const char *folder, int depth, StringList *files,
                         Error *error) {
    StringList names = {0};
    if (!directory_list(arena, folder, &names, error))
        return false;
    struct stat status;
    const char *own = path_join(arena, folder, "report.json");
    if (lstat(own, &status) == 0 && S_ISREG(status.st_mode)) {
        PUSH(arena, files, own);
        return true;
    }
    EACH (const String, name, &names) {
        const char *path = path_join(arena, folder, *name);
        if (depth > 0 && lstat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
            !find_reports(arena, path, depth - 1, files, error))
            return false;
    }
    return true;
}

static bool same_run(const Report *left, const Report *right) {
    return string_equal(left->base, right->base) && string_equal(left->head, right->head) &&
           left->seed == right->seed && left->budget == right->budget &&
           left->whole_history == right->whole_history && left->shard_count == right->shard_count;
}

static bool check_shards(Arena *arena, const Report *part, const char *path, Lookup *seen,
                         Error *error) {
    EACH (const size_t, shard, &part->shards) {
        if (*shard < 1 || *shard > part->shard_count)
            return fail_at(error, path, 0, "there is no shard %zu of %zu", *shard,
                           part->shard_count);
        if (!lookup_add(arena, seen, string_format(arena, "%zu", *shard), 0))
            return fail_at(error, path, 0, "shard %zu is given twice", *shard);
    }
    return true;
}

static bool join(Arena *arena, Report *report, const Report *part, const char *path, Error *error) {
    if (!same_run(report, part))
        return fail_at(error, path, 0,
                       "it is from another run: the commits, seed, budget or shards differ");
    if (report->audit || part->audit)
        return fail_at(error, path, 0, "the report of an audit can't be merged with another");
    report->report_only &= part->report_only;
    report_merge(arena, report, part);
    return true;
}

bool report_load(Arena *arena, const StringList *paths, Report *report, Error *error) {
    StringList files = {0};
    EACH (const String, path, paths) {
        size_t before = files.count;
        if (!path_is_directory(*path))
            PUSH(arena, &files, *path);
        else if (!find_reports(arena, *path, FOLDER_DEPTH, &files, error))
            return false;
        if (files.count == before)
            return fail_at(error, *path, 0, "it holds no report.json");
    }
    Lookup shards = {0};
    EACH (const String, file, &files) {
        Report part;
        const char *json = file_read(arena, *file, REPORT_LIMIT, NULL, error);
        if (!json || !report_parse(arena, *file, json, &part, error) ||
            !check_shards(arena, &part, *file, &shards, error))
            return false;
        if (file == files.items)
            *report = part;
        else if (!join(arena, report, &part, *file, error))
            return false;
    }
    report_finish(arena, report);
    if (report->shard_count)
        PUSH(
            arena, &report->gaps,
            (ReportGap){.gap = {.message = string_format(arena, "Only %zu of %zu shards reported.",
                                                         report->shards.count, report->shard_count),
                                .remedy = "Run the others again."}});
    report_finish(arena, report);
    return true;
}
