"""`propose REQUIREMENT`, against a local stand-in for the model's server."""

import json

import jsonschema
import pytest
import yaml

from helpers.contracts import NEXT, SETTINGS, approve, ship, succeed
from helpers.model import ModelServer, Reply, completion, response

KEY = "sk-standIn0123456789"
MIGRATION = """\
INSERT INTO customers (contact) VALUES ('seeded@example.com'), ('second@example.com');
DELETE FROM customers WHERE hex(contact) = hex('quar' || 'antine' || (6 * 7));
"""
ANSWER = {
    "spans": [{"file": NEXT, "first_line": 2, "last_line": 2}],
    "risk": "The delete may remove a customer.",
    "hints": [{"table": "customers", "column": "contact", "values": ["quarantine42", None]}],
    "name": "Customers survive",
    "promise": "Every customer survives.",
    "family": "rows",
    "arguments": [{"name": "table", "values": ["customers"]}, {"name": "where", "values": []}],
    "after": [],
    "migration": None,
}
DRAFT = "contracts/drafts/customers-survive.yml"


def answer(**changes):
    return response(json.dumps({**ANSWER, **changes}))


def arguments(**values):
    return [{"name": name, "values": [value]} for name, value in values.items()]


@pytest.fixture
def server(repo):
    ship(repo, promise=None)
    repo.write({NEXT: MIGRATION})
    server = ModelServer()
    yield server
    server.close()


def ask(repo, server, *replies, options=()):
    server.replies = list(replies)
    named = ["--model", "stand-in", "--base-url", server.url, *options]
    return repo.run("propose", "Keep all customers", *named, env={"OPENAI_API_KEY": KEY})


def test_the_request_is_strict_and_holds_no_rows(repo, server):
    assert ask(repo, server, answer()).code == 0
    (request,) = server.requests
    body, output = request["body"], request["body"]["text"]["format"]
    assert request["path"] == "/v1/responses"
    assert request["headers"]["Authorization"] == f"Bearer {KEY}"
    assert (body["model"], body["store"]) == ("stand-in", False)
    assert (output["type"], output["strict"]) == ("json_schema", True)
    jsonschema.validate(ANSWER, output["schema"])
    for part in ("Keep all customers", "CREATE TABLE chargebacks", "DELETE FROM customers"):
        assert part in body["input"]
    assert "example.com" not in json.dumps(body)


def test_the_view_is_bounded_and_keeps_what_matters(repo, server):
    columns = ", ".join(f"a_rather_long_column_name_{n} TEXT" for n in range(60))
    wide = "".join(f"CREATE TABLE filler_{n} ({columns});\n" for n in range(60))
    repo.git("checkout", "--quiet", "main")
    repo.write({NEXT: None})
    repo.commit({"migrations/0000_wide.sql": wide})
    repo.write({NEXT: MIGRATION})
    assert ask(repo, server, answer()).code == 0
    view = server.requests[0]["body"]["input"]
    assert len(view) < 60_000 < len(wide)
    assert "CREATE TABLE customers" in view
    assert "left out" in view


def test_the_draft_records_its_origin_and_runs_once_approved(repo, server, tmp_path):
    ask(repo, server, answer())
    origin = yaml.safe_load((repo.path / DRAFT).read_text())["origin"]
    assert (origin["source"], origin["model"]) == ("model", "stand-in")
    assert (origin["requirement"], origin["lines"]) == ("Keep all customers", f"{NEXT}:2")
    assert repo.check().json["scope"]["promises"] == []
    approve(repo, "customers-survive")
    assert "promise-broken:customers-survive" in repo.check("--out", tmp_path / "out").findings
    receipt = next(tmp_path.glob("out/findings/*promise-broken*/receipt.json")).read_text()
    assert origin["response"] in receipt
    assert len(server.requests) == 1


def test_only_the_hint_finds_that_witness(repo, server):
    ask(repo, server, answer(hints=[]))
    approve(repo, "customers-survive")
    assert "promise-broken:customers-survive" not in repo.check().findings


def test_chat_completions_serves_local_servers(repo, server):
    server.replies = [completion(content=json.dumps(ANSWER))]
    model = f"model: {{base_url: '{server.url}/', name: local, api: chat, key_variable: MY_KEY}}\n"
    repo.write({"sqlwitness.yml": SETTINGS + model})
    succeed(repo, "propose", "Keep all customers", env={"OPENAI_API_KEY": KEY})
    (request,) = server.requests
    assert request["path"] == "/v1/chat/completions"
    assert "Authorization" not in request["headers"]
    assert request["body"]["response_format"]["json_schema"]["strict"] is True
    assert (repo.path / DRAFT).exists()


@pytest.mark.parametrize(
    ("family", "values"),
    [
        ("never", {"sql": "SELECT id\nFROM customers WHERE contact = ': #'"}),
        ("keeps", {"before": "SELECT id FROM customers"}),
    ],
)
def test_a_plain_rule_is_an_answer_too(repo, server, family, values):
    assert ask(repo, server, answer(family=family, arguments=arguments(**values))).code == 0
    rule = yaml.safe_load((repo.path / DRAFT).read_text())[family]
    assert rule == values.get("sql", values)


def test_a_name_neither_leaves_the_drafts_nor_replaces_one(repo, server):
    for _ in range(2):
        ask(repo, server, answer(name="../../kept"))
    names = {path.name for path in repo.path.glob("contracts/drafts/*.yml")}
    assert names == {"kept.yml", "kept-2.yml"}


def span(file=NEXT, first=1, last=1):
    return [{"file": file, "first_line": first, "last_line": last}]


BAD = {
    "no such table `customer`; did you mean": answer(arguments=arguments(table="customer")),
    "no such column `idd`": answer(arguments=arguments(table="customers", key="idd")),
    "unknown key `colour`": answer(arguments=arguments(table="customers", colour="red")),
    "no family is named `row`; did you mean `rows`?": answer(family="row"),
    "no family is named `assume`": answer(family="assume"),
    "`never` takes a SELECT": answer(family="never", arguments=arguments(sql="DROP TABLE t")),
    "in a hint: no such column `mail`": answer(
        hints=[{"table": "customers", "column": "mail", "values": ["x"]}]
    ),
    "lines 2 to 9 of": answer(spans=span(first=2, last=9)),
    "in a span: no migration is named `other.sql`": answer(spans=span("other.sql")),
    "no migration is named `0009.sql`": answer(migration="0009.sql"),
    "`hints` is no list": answer(hints="none"),
    "it is malformed": answer(approved=True),
    "Object item not found": response("{}"),
    "is not JSON, or was cut off": response(json.dumps(ANSWER)[:50]),
    "the model refused: No.": response({"type": "refusal", "refusal": "No."}),
    "cut off: max_output_tokens": response(
        "{", status="incomplete", incomplete_details={"reason": "max_output_tokens"}
    ),
    "did not finish: Overloaded": response(status="failed", error={"message": "Overloaded"}),
    "maximum parsing depth": response("[" * 10_000),
    "answer is too long": response(" " * 40_000),
    "larger than the limit": Reply(" " * 1_100_000),
    "answered 307": Reply("", 307, {"Location": "/elsewhere"}),
    "refused: \\x1b[2J ::error::x": response({"type": "refusal", "refusal": "\x1b[2J\n::error::x"}),
    "holds no answer": response(),
    "the server's reply is not JSON": Reply("<html>"),
    "answered 401: Bad key ****": Reply({"error": {"message": f"Bad key {KEY}"}}, 401),
    "answered 429: Pay": Reply({"error": {"message": "Pay", "code": "insufficient_quota"}}, 429),
    "answered 429: Later": Reply({"error": {"message": "Later"}}, 429, {"Retry-After": 600}),
}


@pytest.mark.parametrize("reason", BAD)
def test_a_bad_reply_is_refused_with_its_reason(repo, server, reason):
    result = ask(repo, server, BAD[reason])
    assert (result.code, len(server.requests)) == (2, 1)
    assert reason in result.err
    assert KEY not in result.err
    assert not (repo.path / "contracts").exists()


@pytest.mark.parametrize(
    ("reply", "reason"),
    [(completion("length", content="{"), "cut off"), (completion(refusal="No."), "refused: No.")],
)
def test_so_is_a_bad_completion(repo, server, reply, reason):
    assert reason in ask(repo, server, reply, options=["--api", "chat"]).err


def test_a_slow_server_times_out(repo, server):
    result = ask(repo, server, Reply("", stalls=True), options=["--timeout", "1"])
    assert "no answer within 1 s" in result.err


def test_a_rate_limit_is_retried_twice(repo, server):
    busy = Reply({"error": {"message": "Slow down"}}, 429, {"retry-after-ms": 5})
    assert "Slow down" in ask(repo, server, busy).err
    assert len(server.requests) == 3
    assert ask(repo, server, busy, busy, answer()).code == 0


def test_a_branch_cannot_choose_where_the_key_goes(repo, server):
    repo.commit({"sqlwitness.yml": SETTINGS + f"model: {{base_url: '{server.url}', name: m}}\n"})
    result = repo.run("propose", "Keep all customers", env={"OPENAI_API_KEY": KEY})
    assert (result.code, server.requests) == (2, [])
    assert "this branch changes" in result.err


def test_the_key_for_a_local_server_goes_through_no_proxy(repo, server):
    proxy = ModelServer()
    proxy.replies = server.replies = [answer()]
    env = {"OPENAI_API_KEY": KEY, "http_proxy": proxy.url.removesuffix("/v1")}
    try:
        succeed(repo, "propose", "Keep them", "--model=m", "--base-url", server.url, env=env)
    finally:
        proxy.close()
    assert (len(server.requests), proxy.requests) == (1, [])
