// Usage: node node.cjs knex|kysely|typeorm
// Applies the migrations in $SQLWITNESS_DIR to the file $SQLWITNESS_DATABASE, with the project's
// own packages. It reads none of the project's configuration, which names real databases.
const fs = require("node:fs/promises");
const path = require("node:path");
const { createRequire } = require("node:module");
const { pathToFileURL } = require("node:url");

const database = process.env.SQLWITNESS_DATABASE;
const folder = path.resolve(process.env.SQLWITNESS_DIR);
const transaction = process.env.SQLWITNESS_TRANSACTION;
const foreignKeys = `PRAGMA foreign_keys = ${process.env.SQLWITNESS_FOREIGN_KEYS ?? "on"}`;
const load = createRequire(path.join(folder, "index.js"));
const isMigration = (name) => /\.[cm]?[jt]s$/.test(name) && !/\.(d|test|spec)\./.test(name);

function isInstalled(name) {
  try {
    return Boolean(load.resolve(name));
  } catch {
    return false;
  }
}

async function knex() {
  const better = isInstalled("better-sqlite3");
  const afterCreate = (connection, done) => {
    if (!better) return connection.run(foreignKeys, done);
    connection.exec(foreignKeys);
    done();
  };
  const client = load("knex")({
    client: better ? "better-sqlite3" : "sqlite3",
    connection: { filename: database },
    useNullAsDefault: true,
    pool: { afterCreate },
  });
  await client.migrate.latest({ directory: folder, disableTransactions: transaction === "none" });
  await client.destroy();
}

async function kysely() {
  const { Kysely, SqliteDialect } = load("kysely");
  const { Migrator } = load(isInstalled("kysely/migration") ? "kysely/migration" : "kysely");
  const connection = load("better-sqlite3")(database);
  connection.exec(foreignKeys);
  const migrations = {};
  for (const name of (await fs.readdir(folder)).filter(isMigration)) {
    const exported = await import(pathToFileURL(path.join(folder, name)));
    const migration = exported.up ? exported : exported.default;
    if (migration?.up) migrations[path.parse(name).name] = migration;
  }
  const db = new Kysely({ dialect: new SqliteDialect({ database: connection }) });
  const provider = { getMigrations: async () => migrations };
  const { error } = await new Migrator({ db, provider }).migrateToLatest();
  await db.destroy();
  if (error) throw error;
}

async function typeorm() {
  const source = new (load("typeorm").DataSource)({
    type: isInstalled("better-sqlite3") ? "better-sqlite3" : "sqlite",
    database,
    migrations: (await fs.readdir(folder)).filter(isMigration).map((name) => path.join(folder, name)),
  });
  await source.initialize();
  await source.runMigrations({ transaction: transaction?.replace("per-file", "each") });
  await source.destroy();
}

// Node strips types by itself, but a project that has tsx may need more than that.
if (isInstalled("tsx/cjs")) {
  load("tsx/cjs");
  load("tsx/esm/api").register();
}

({ knex, kysely, typeorm })[process.argv[2]]().catch((error) => {
  console.error(`Error: ${error.message}`);
  process.exit(1);
});
