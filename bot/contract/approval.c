/* Approvals: who approved which exact content, and the proposal that it began as. */
#include "private.h"

#include "sqlwitness/digest.h"

/* A line that accepts a finding can be added from a browser, so it voids nothing. */
static const char *migration_digest(Arena *arena, const MigrationFile *migration) {
    return digest_text(arena, sql_without_decisions(arena, migration->text));
}

/* The schema that a migration starts from is what its earlier ones make. */
static const char *schema_digest(Arena *arena, const MigrationFiles *migrations,
                                 const MigrationFile *migration) {
    Text digests = {.arena = arena};
    for (const MigrationFile *earlier = migrations->items; earlier < migration; earlier++)
        if (string_equal(earlier->database, migration->database))
            text_format(&digests, "%s\n", digest_sql(arena, earlier->text));
    return digest_text(arena, text_string(&digests));
}

bool approval_make(Arena *arena, const Promise *promise, const MigrationFiles *migrations,
                   PromiseApproval *approval, Error *error) {
    *approval = (PromiseApproval){.name = promise->name,
                                  .path = string_format(arena, APPROVALS "/%s.json", promise->name),
                                  .digest = promise->digest};
    if (promise->migration) {
        const MigrationFile *migration = migration_find(migrations, promise->migration, error);
        if (!migration)
            return fail_at(error, promise->path, promise->migration_line, "%s", error->message);
        approval->migration_digest = migration_digest(arena, migration);
        approval->schema_digest = schema_digest(arena, migrations, migration);
        return true;
    }
    const char *database = NULL;
    EACH (const MigrationFile, migration, migrations) {
        if (!migration->merged)
            continue;
        if (approval->follows.count && string_equal(database, migration->database))
            approval->follows.count--;
        PUSH(arena, &approval->follows, migration->path);
        database = migration->database;
    }
    return true;
}

const char *approval_fault(Arena *arena, const PromiseApproval *approval, const Promise *promise,
                           const MigrationFiles *migrations) {
    if (!approval)
        return "is not approved";
    if (!string_equal(approval->digest, promise->digest))
        return "has changed since it was approved";
    const MigrationFile *migration =
        promise->migration ? migration_find(migrations, promise->migration, NULL) : NULL;
    if (!migration)
        return NULL;
    if (!string_equal(approval->migration_digest, migration_digest(arena, migration)))
        return string_format(arena, "was approved for another version of `%s`", migration->path);
    /* Once it has shipped, its history may be squashed or mended. */
    if (!migration->merged &&
        !string_equal(approval->schema_digest, schema_digest(arena, migrations, migration)))
        return string_format(arena, "was approved when `%s` started from another schema",
                             migration->path);
    return NULL;
}

static json_t *set_proposal(Arena *arena, json_t *record, const Proposal *proposal) {
    record_set(arena, record, "source", proposal->source);
    record_set(arena, record, "at", proposal->at);
    record_set(arena, record, "text", proposal->text);
    return record;
}

static bool read_proposal(const Yaml *node, Proposal *proposal, Error *error) {
    return !node || (yaml_check_keys(node, "format source at text", error) &&
                     yaml_require(node, "source at text", error) &&
                     yaml_text(node, "source", &proposal->source, error) &&
                     yaml_text(node, "at", &proposal->at, error) &&
                     yaml_text(node, "text", &proposal->text, error));
}

const char *proposal_path(Arena *arena, const char *name) {
    return string_format(arena, DRAFTS "/%s.json", name);
}

const char *proposal_text(Arena *arena, const Proposal *proposal) {
    return record_text(arena, set_proposal(arena, record_new(), proposal));
}

bool proposal_parse(Arena *arena, const TreeFile *file, Proposal *proposal, Error *error) {
    const Yaml *root = record_parse(arena, file, "format source at text", "format", error);
    return root && read_proposal(root, proposal, error);
}

const char *approval_text(Arena *arena, const PromiseApproval *approval) {
    json_t *record = record_new();
    record_set(arena, record, "promise", approval->name);
    record_set(arena, record, "digest", approval->digest);
    record_set(arena, record, "migration_digest", approval->migration_digest);
    record_set(arena, record, "schema_digest", approval->schema_digest);
    if (approval->follows.count)
        record_set_list(arena, record, "follows", &approval->follows);
    record_set(arena, record, "by", approval->stamp.by);
    record_set(arena, record, "at", approval->stamp.at);
    if (approval->proposal.text)
        json_object_set_new(record, "proposal",
                            set_proposal(arena, json_object(), &approval->proposal));
    record_set(arena, record, "approved", approval->approved);
    return record_text(arena, record);
}

bool approval_parse(Arena *arena, const TreeFile *file, PromiseApproval *approval, Error *error) {
    const Yaml *root = record_parse(
        arena, file,
        "format promise digest migration_digest schema_digest follows by at proposal approved",
        "format digest by at", error);
    *approval = (PromiseApproval){
        .name = path_stem(arena, file->path), .path = file->path, .text = file->bytes};
    return root && yaml_text(root, "digest", &approval->digest, error) &&
           yaml_text(root, "migration_digest", &approval->migration_digest, error) &&
           yaml_text(root, "schema_digest", &approval->schema_digest, error) &&
           yaml_texts(arena, root, "follows", &approval->follows, error) &&
           yaml_text(root, "by", &approval->stamp.by, error) &&
           yaml_text(root, "at", &approval->stamp.at, error) &&
           yaml_text(root, "approved", &approval->approved, error) &&
           read_proposal(yaml_get(root, "proposal"), &approval->proposal, error);
}
