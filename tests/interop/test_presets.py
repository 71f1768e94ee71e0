"""The five presets, each through its real tool, on a faulty and a correct migration."""

import json
import os
import sys
from pathlib import Path

import pytest

from helpers import tools
from helpers.real_runners import NODE_PACKAGES
from helpers.runners import ADD_COLUMN, CREATE, REBUILD, package

LOST = ["rows-lost:children"]
# The pragma would work under Kysely, and TypeORM sends it anyway; a filter loses rows everywhere.
FILTERED = [
    "CREATE TABLE new_children (id INTEGER PRIMARY KEY, parent_id INTEGER NOT NULL"
    " REFERENCES parents (id) ON DELETE CASCADE)",
    "INSERT INTO new_children SELECT * FROM children WHERE id > 1",
    "DROP TABLE children",
    "ALTER TABLE new_children RENAME TO children",
]
NODE_FORMS = {
    "knex": "exports.up = async (knex) => {{ for (const each of {sql}) await knex.raw(each); }};\n"
    "exports.down = async () => {{}};\n",
    "kysely": 'const {{ sql }} = require("kysely");\n'
    "exports.up = async (db) => {{ for (const one of {sql}) await sql.raw(one).execute(db); }};\n",
    "typeorm": "exports.Step = class Step170000000000{n} {{\n"
    "  async up(queryRunner) {{ for (const each of {sql}) await queryRunner.query(each); }}\n}};\n",
}
KNEX_ALTER = """\
exports.up = (knex) => knex.schema.alterTable("parents", (t) => t.text("name").nullable().alter());
exports.down = async () => {};
"""

DJANGO = {
    "manage.py": 'import os\nos.environ.setdefault("DJANGO_SETTINGS_MODULE", "site_settings")\n',
    "site_settings.py": 'SECRET_KEY = "x"\nINSTALLED_APPS = ["shop"]\n'
    'DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "/no/real.db"}}\n',
    "shop/__init__.py": "",
    "shop/migrations/__init__.py": "",
}
DJANGO_FORM = """\
from django.db import migrations, models
class Migration(migrations.Migration):
    dependencies = {}
    operations = [migrations.{}]
"""
DJANGO_CREATE = """CreateModel("Customer", [
    ("id", models.AutoField(primary_key=True)), ("email", models.CharField(max_length=80))])"""

ALEMBIC = {
    "alembic.ini": "[alembic]\nscript_location = db\nsqlalchemy.url = sqlite:///app.db\n",
    # It ignores the configured URL, as many do.
    "db/env.py": """\
import sqlalchemy
from alembic import context
with sqlalchemy.create_engine("sqlite:////no/real.db").connect() as connection:
    connection.exec_driver_sql("PRAGMA foreign_keys = ON")
    context.configure(connection=connection)
    with context.begin_transaction():
        context.run_migrations()
""",
}
ALEMBIC_FORM = """\
import sqlalchemy as sa
from alembic import op
revision = {!r}
down_revision = {!r}
def upgrade():
    {}
"""


def adopt(repo, files, runner):
    repo.commit(files)
    assert repo.run("init").code == 0
    assert f"runner: {runner}\n" in (repo.path / "sqlwitness.yml").read_text()
    repo.commit()
    repo.branch()


def node_step(runner, number, statements):
    text = NODE_FORMS[runner].format(n=number, sql=json.dumps(statements))
    return {f"migrations/170000000000{number}-step.js": text}


def adopt_node(repo, runner):
    (repo.path / "node_modules").symlink_to(tools.npm(*NODE_PACKAGES) / "node_modules")
    files = {"package.json": package(runner, "better-sqlite3"), ".gitignore": "node_modules\n"}
    adopt(repo, {**files, **node_step(runner, 1, CREATE)}, runner)
    return {"PATH": tools.node_path()}


@pytest.mark.parametrize("runner", NODE_FORMS)
def test_node_tools(repo, runner):
    env = adopt_node(repo, runner)
    repo.write(node_step(runner, 2, ADD_COLUMN))
    assert repo.check(env=env).code == 0
    repo.write(node_step(runner, 2, FILTERED))
    assert repo.check(env=env).findings == LOST
    repo.write(node_step(runner, 2, REBUILD))
    assert repo.check(env=env).findings == (LOST if runner == "knex" else [])


def test_knexs_own_alter_cascades(repo):
    env = adopt_node(repo, "knex")
    repo.write({"migrations/1700000000002-alter.js": KNEX_ALTER})
    result = repo.check(env=env)
    assert result.findings == LOST
    assert result.json["findings"][0]["witness"]["rows"] == 2


@pytest.fixture
def python_env():
    return {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def test_django(repo, python_env):
    first = {"shop/migrations/0001_initial.py": DJANGO_FORM.format([], DJANGO_CREATE)}
    adopt(repo, {**DJANGO, **first}, "django")

    def check(operation):
        text = DJANGO_FORM.format([("shop", "0001_initial")], operation)
        repo.write({"shop/migrations/0002_step.py": text})
        return repo.check(env=python_env)

    assert check('AddField("Customer", "age", models.IntegerField(default=0))').code == 0
    assert check('RenameField("Customer", "email", "contact")').code == 0
    assert check('RemoveField("Customer", "email")').findings == [
        "data-dropped:shop_customer.email"
    ]
    unique = check('AlterField("Customer", "email", models.CharField(max_length=80, unique=True))')
    [finding] = unique.json["findings"]
    assert (finding["kind"], finding["witness"]["rows"]) == ("migration-fails", 2)


def test_alembic(repo, python_env):
    create = "; ".join(f"op.execute({statement!r})" for statement in CREATE)
    first = {"db/versions/f00d_start.py": ALEMBIC_FORM.format("f00d", None, create)}
    adopt(repo, {**ALEMBIC, **first}, "alembic")

    def check(body):
        repo.write({"db/versions/0ace_step.py": ALEMBIC_FORM.format("0ace", "f00d", body)})
        return repo.check(env=python_env)

    assert check('op.add_column("parents", sa.Column("note", sa.Text))').code == 0
    batch = 'with op.batch_alter_table("parents") as t: t.alter_column("name", nullable=True)'
    assert check(batch).findings == LOST
