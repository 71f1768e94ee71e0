"""The real migration tools. Each applies what is pending in a project to its database file."""

import os
import subprocess
import sys
from dataclasses import dataclass, field

from helpers import tools
from helpers.program import write_files
from helpers.runners import LAYOUTS, drizzle

NODE_PACKAGES = (
    "drizzle-orm@0.45",
    "better-sqlite3@13",
    "@libsql/client@0.18",
    "knex@3",
    "kysely@0.29",
    "typeorm@1",
)
DRIZZLE_V1 = ("drizzle-orm@1.0.0-rc.4",)
PRISMA = ("prisma@6.19", "@prisma/adapter-libsql@6.19")

DRIZZLE_SCRIPT = """\
import {{ drizzle }} from "drizzle-orm/{0}";
import {{ migrate }} from "drizzle-orm/{0}/migrator";
await migrate(drizzle("{1}"), {{ migrationsFolder: "drizzle" }});
"""
PRISMA_FILES = {
    "prisma/schema.prisma": 'datasource db {\n  provider = "sqlite"\n  url = "file:app.db"\n}\n'
    'generator client {\n  provider = "prisma-client-js"\n  engineType = "client"\n}\n',
    "prisma.config.mjs": """\
import { PrismaLibSQL } from "@prisma/adapter-libsql";
export default {
  experimental: { adapter: true },
  engine: "js",
  adapter: async () => new PrismaLibSQL({ url: "file:app.db" }),
};
""",
    # Its Wasm engine is in use, so nothing says which driver that is.
    "sqlwitness.yml": "driver: libsql\n",
}
# Nothing may call home, or look for a newer version.
OFFLINE = {
    "CI": "1",
    "CHECKPOINT_DISABLE": "1",
    "PRISMA_SCHEMA_ENGINE_BINARY": "/bin/false",
    "PRISMA_QUERY_ENGINE_LIBRARY": "/bin/false",
    "WRANGLER_SEND_METRICS": "false",
    "WRANGLER_HIDE_BANNER": "true",
    "CLOUDFLARE_CF_FETCH_ENABLED": "false",
}


@dataclass
class RealRunner:
    layout: object
    command: str
    packages: tuple = ()
    files: dict = field(default_factory=dict)
    database: str = "app.db"

    def install(self, project):
        write_files(project, {**self.files, ".gitignore": "node_modules\n*.db*\n.*/\n"})
        if self.packages:
            (project / "node_modules").symlink_to(tools.npm(*self.packages) / "node_modules")

    def migrate(self, project):
        path = tools.node_path() if self.packages else os.environ["PATH"]
        return subprocess.run(
            self.command,
            shell=True,
            cwd=project,
            env={"PATH": f"node_modules/.bin:{path}", "HOME": project / ".home", **OFFLINE},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
            check=False,
        )

    def database_in(self, project):
        [path] = project.glob(self.database)
        return path


def drizzle_on(driver, url, layout, packages=NODE_PACKAGES):
    files = {"migrate.mjs": DRIZZLE_SCRIPT.format(driver, url)}
    return RealRunner(layout, "node migrate.mjs", packages, files)


def dbmate(foreign_keys):
    return RealRunner(
        LAYOUTS["dbmate"],
        f"dbmate --no-dump-schema --url 'sqlite:app.db?_foreign_keys={foreign_keys}' up",
        ("dbmate@2",),
        {"sqlwitness.yml": f"foreign_keys: {foreign_keys}\n"},
    )


def sql_migrate(foreign_keys):
    configuration = (
        "development:\n  dialect: sqlite3\n  dir: migrations\n"
        f"  datasource: app.db?_foreign_keys={foreign_keys}\n"
    )
    files = {"dbconfig.yml": configuration, "sqlwitness.yml": f"foreign_keys: {foreign_keys}\n"}
    return RealRunner(LAYOUTS["sql-migrate"], "sql-migrate up", files=files)


REAL_RUNNERS = {
    "drizzle-better-sqlite3": drizzle_on("better-sqlite3", "app.db", drizzle()),
    "drizzle-libsql": drizzle_on("libsql", "file:app.db", drizzle()),
    "drizzle-v1-node-sqlite": drizzle_on(
        "node-sqlite", "app.db", LAYOUTS["drizzle-v1"], DRIZZLE_V1
    ),
    "wrangler": RealRunner(
        LAYOUTS["d1"],
        "wrangler d1 migrations apply app --local",
        ("wrangler@4",),
        database=".wrangler/state/v3/d1/*/????????????????*.sqlite",
    ),
    "prisma": RealRunner(LAYOUTS["prisma"], "prisma migrate deploy", PRISMA, PRISMA_FILES),
    "dbmate-on": dbmate("on"),
    "dbmate-off": dbmate("off"),
    "sql-migrate-on": sql_migrate("on"),
    "sql-migrate-off": sql_migrate("off"),
    "yoyo": RealRunner(
        LAYOUTS["yoyo"],
        f"{sys.executable} -c 'from yoyo.scripts.main import main; main()' "
        "apply --batch --no-config-file --database sqlite:///app.db migrations",
    ),
}
