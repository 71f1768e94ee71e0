"""Operations in an old and a new form, and the rules that relax their comparison."""

import pytest

from helpers.drills import broken, gaps, notices, promise, shell_error

DOCUMENTS = (
    "CREATE TABLE documents (id INTEGER PRIMARY KEY, tenant INTEGER NOT NULL, label TEXT NOT NULL);"
)
RENAME = "ALTER TABLE documents RENAME COLUMN tenant TO owner;"
ID_RULE = {
    "field": "correlation_id",
    "scope": "result",
    "by": "octocat",
    "why": "Each request draws its own.",
    "still": "a non-empty string",
}
UPDATE = "BEGIN; UPDATE documents SET label = :label WHERE id = :id; COMMIT"
READ_BACK = "SELECT id, label FROM documents WHERE id = :id"


def authorise(column, correlation="lower(hex(randomblob(8)))"):
    return {
        "reject": f"SELECT 'forbidden' AS error, {correlation} AS correlation_id WHERE NOT EXISTS "
        f"(SELECT 1 FROM documents WHERE id = :id AND {column} = :tenant)"
    }


def relabel(after, ignore=(ID_RULE,), **more):
    before = [authorise("tenant"), UPDATE, READ_BACK]
    return promise(operation={"before": before, "after": after, "ignore": list(ignore), **more})


GOOD = [authorise("owner"), UPDATE, READ_BACK]


def test_update_before_authorising_shows_in_the_stored_label(check_sql, run):
    late = [UPDATE, authorise("owner"), READ_BACK]
    result = check_sql(DOCUMENTS, RENAME, "--out", "evidence", promises=relabel(late))
    finding = broken(result)
    assert finding["witness"]["rows"] == 1
    assert "rejects the call both before and after" in finding["cause"]
    assert "`documents.label` is" in finding["cause"]
    (rule,) = notices(result, "comparison-rule")
    assert all(word in rule for word in ("correlation_id", "octocat", "draws its own"))
    assert "CHECK constraint failed: sqlwitness" in shell_error(finding["replay"])
    assert run("replay", "evidence").code == 0


def test_authorising_first_holds(check_sql):
    result = check_sql(DOCUMENTS, RENAME, promises=relabel(GOOD))
    assert (result.code, len(notices(result, "comparison-rule"))) == (0, 1)


def test_generated_id_differs_without_a_rule(check_sql):
    result = check_sql(DOCUMENTS, RENAME, promises=relabel(GOOD, ignore=()))
    assert "`correlation_id` is" in broken(result)["cause"]


def test_ignored_field_still_meets_its_condition(check_sql):
    result = check_sql(DOCUMENTS, RENAME, promises=relabel([authorise("owner", "''"), *GOOD[1:]]))
    assert "against its rule `a non-empty string`" in broken(result)["cause"]


def test_write_that_is_never_committed_is_not_stored(check_sql):
    forgetful = [GOOD[0], UPDATE.replace("; COMMIT", ""), READ_BACK]
    result = check_sql(DOCUMENTS, RENAME, promises=relabel(forgetful))
    assert "succeeds both before and after" in broken(result)["cause"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"by": None}, "`by` is missing"),
        ({"still": None}, "`still` is missing"),
        ({"why": " "}, "`why` is empty"),
        ({"still": "true"}, "condition on `value`"),
        ({"field": "*"}, "always compared"),
        ({"scope": "error"}, "always compared"),
    ],
)
def test_rule_without_owner_or_limit_is_refused(check_sql, change, message):
    rule = {key: value for key, value in {**ID_RULE, **change}.items() if value}
    result = check_sql(DOCUMENTS, RENAME, promises=relabel(GOOD, [rule]))
    assert result.code == 2
    assert "rule.yml:" in result.err
    assert message in result.err


def test_condition_that_cannot_fail_is_incomplete(check_sql):
    rule = {**ID_RULE, "still": "value IS value"}
    assert "true of any value" in gaps(check_sql(DOCUMENTS, RENAME, promises=relabel(GOOD, [rule])))


def test_rules_cannot_add_up_to_all_stored_state(check_sql):
    rules = [
        {**ID_RULE, "field": field, "scope": "documents", "still": "not null"}
        for field in ("id", "tenant", "label")
    ]
    result = check_sql(DOCUMENTS, RENAME, promises=relabel(GOOD, [ID_RULE, *rules]))
    assert "ignore every field of `documents`" in gaps(result)


def test_rule_covers_a_stored_field(check_sql):
    schema = "CREATE TABLE keys (id INTEGER PRIMARY KEY, token TEXT NOT NULL);"
    operation = {"sql": "UPDATE keys SET token = hex(randomblob(8)) WHERE id = :id"}
    index = "CREATE INDEX by_token ON keys (token);"
    strict = check_sql(schema, index, promises=promise(operation=operation))
    assert "`keys.token` is" in broken(strict)["cause"]
    operation["ignore"] = [{**ID_RULE, "field": "token", "scope": "keys"}]
    assert check_sql(schema, index, promises=promise(operation=operation)).code == 0


def test_expectation_finds_a_defect_that_both_forms_share(check_sql):
    expect = """:outcome = 'rejected'
        OR EXISTS (SELECT 1 FROM documents WHERE id = :id AND owner = :tenant)"""
    careless = {"sql": UPDATE, "expect": expect, "parameters": {"tenant": "documents.tenant"}}
    finding = broken(check_sql(DOCUMENTS, RENAME, promises=promise(operation=careless)))
    assert "is not met" in finding["cause"]
    assert "CHECK constraint failed: sqlwitness" in shell_error(finding["replay"])
    assert check_sql(DOCUMENTS, RENAME, promises=relabel(GOOD, expect=expect)).code == 0


@pytest.mark.parametrize(
    ("after", "cause"),
    [
        ("SELECT id, label FROM documents ORDER BY label, id", None),
        ("SELECT label, id, owner FROM documents ORDER BY 1, 2", None),
        ("SELECT id, label FROM documents ORDER BY id", "another order"),
        ("SELECT id FROM documents ORDER BY label, id", "the field `label`"),
        ("SELECT id, label FROM documents WHERE owner > 0 ORDER BY label, id", "is missing"),
        ("SELECT id, label FROM documents WHERE tenant", "no such column: tenant"),
    ],
)
def test_results_are_compared(check_sql, after, cause):
    operation = {"before": "SELECT id, label FROM documents ORDER BY label, id", "after": after}
    result = check_sql(DOCUMENTS, RENAME, promises=promise(operation=operation))
    assert cause in broken(result)["cause"] if cause else result.code == 0


def test_class_of_error_is_compared(check_sql):
    schema = "CREATE TABLE tags (name TEXT NOT NULL); CREATE UNIQUE INDEX one ON tags (name);"
    add = promise(operation="INSERT INTO tags (name) VALUES (:name)")
    finding = broken(check_sql(schema, "DROP INDEX one;", promises=add))
    assert "breaks a UNIQUE constraint before the migration, and succeeds" in finding["cause"]
    assert finding["witness"]["rows"] == 1


TEAMS = """
CREATE TABLE teams (id TEXT PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE members (team TEXT NOT NULL REFERENCES teams ON DELETE CASCADE, user INT NOT NULL);
CREATE TABLE notes (id INTEGER PRIMARY KEY, team TEXT NOT NULL REFERENCES teams, body TEXT);
CREATE TABLE unrelated (id INTEGER PRIMARY KEY);"""


@pytest.mark.parametrize("keys", ["on", "off"])
def test_foreign_key_actions_are_part_of_the_stored_state(check_sql, keys):
    remove = promise(version={"remove": "DELETE FROM teams WHERE id = :id"})
    options = ("--foreign-keys", keys)
    assert check_sql(TEAMS, "ALTER TABLE teams ADD x;", *options, promises=remove).code == 0
    rebuild = """CREATE TABLE m (team TEXT NOT NULL, user INT NOT NULL);
INSERT INTO m SELECT * FROM members; DROP TABLE members; ALTER TABLE m RENAME TO members;"""
    finding = broken(check_sql(TEAMS, rebuild, *options, promises=remove))
    assert ("of `members`" in finding["cause"], finding["witness"]["rows"]) == (True, 2)


def test_arguments_come_from_several_tables(check_sql):
    def edit(join):
        guard = f"""SELECT 403 AS status WHERE NOT EXISTS
        (SELECT 1 FROM notes n JOIN members m ON {join} WHERE n.id = :note AND m.user = :user)"""
        return [{"reject": guard}, "UPDATE notes SET body = :body WHERE id = :note"]

    def check(join):
        operation = {"before": edit("m.team = n.team"), "after": edit(join)}
        return check_sql(TEAMS, "ALTER TABLE notes ADD x;", promises=promise(operation=operation))

    assert check("n.team = m.team").code == 0
    finding = broken(check("m.team = m.team"))
    assert "rejects the call before the migration, and succeeds" in finding["cause"]
    assert finding["witness"]["rows"] == 4


def test_listed_values_are_all_tried(check_sql):
    schema = "CREATE TABLE jobs (id INTEGER PRIMARY KEY, state TEXT NOT NULL);"
    trigger = (
        "CREATE TRIGGER t BEFORE INSERT ON jobs WHEN new.state = 'f' "
        "BEGIN SELECT RAISE(ABORT, 'no'); END;"
    )
    operation = {
        "sql": "INSERT INTO jobs (state) VALUES ($s)",
        "parameters": {"s": list("abcdefg")},
    }
    finding = broken(check_sql(schema, trigger, promises=promise(operation=operation)))
    assert "`:s = 'f'`" in finding["cause"]


def test_converted_column_takes_a_stored_query(check_sql):
    schema = "CREATE TABLE prices (id INTEGER PRIMARY KEY, amount INTEGER NOT NULL);"
    assume = [{"table": "prices", "where": "amount BETWEEN 0 AND 999"}]
    cents = "UPDATE prices SET amount = amount * 100;"
    write = "UPDATE prices SET amount = :amount{} WHERE id = :id"

    def check(factor, **more):
        operation = {"before": write.format(""), "after": write.format(factor), **more}
        return check_sql(schema, cents, promises=promise(operation=operation, assume=assume))

    stored = {
        "before": "SELECT id, amount * 100 AS cents FROM prices",
        "after": "SELECT id, amount FROM prices",
    }
    assert "needs a `stored` query" in gaps(check(" * 100"))
    assert check(" * 100", stored=stored).code == 0
    assert "`cents` is" in broken(check(" * 10", stored=stored))["cause"]


@pytest.mark.parametrize(
    ("operation", "why"),
    [
        ("UPDATE documents SET label = :label WHERE 0", "no call ever succeeded"),
        ([{"reject": "SELECT 'no' AS error"}, READ_BACK], "no call ever succeeded"),
        ("SELECT lable FROM documents", "no such column: lable"),
        ("SELECT label FROM documents LIMIT :most", "its parameter `:most`"),
    ],
)
def test_operation_that_was_never_exercised_is_incomplete(check_sql, operation, why):
    assert why in gaps(check_sql(DOCUMENTS, RENAME, promises=promise(operation=operation)))


@pytest.mark.parametrize(
    ("operation", "message"),
    [
        ("SELECT label FROM documents WHERE id = ?", "give each parameter a name"),
        ("DROP TABLE documents", "not `DROP TABLE documents`"),
        ({"after": "SELECT 1"}, "takes `sql`, or else `before`"),
        ({"sql": READ_BACK, "parameters": {"ID": "documents.id"}}, "no statement uses `:ID`"),
    ],
)
def test_bad_operation_names_its_line(check_sql, operation, message):
    result = check_sql(DOCUMENTS, RENAME, promises=promise(operation=operation))
    assert result.code == 2
    assert "rule.yml:" in result.err
    assert message in result.err
