format: 1
owners: [ada]
budget: 100
seed: 2
orphans: true
report_only: 2030-01-01
sqlite: [3.40.1, latest]
model: {name: m, base_url: "https://example.invalid", key_variable: KEY, api: chat}
transaction: all
databases:
  - &first
    dir: ./server/migrations/
    runner: drizzle
    foreign_keys: on
    since: 0042.sql
    ignore: ["*.tmp"]
    functions: {normalize: lower(?1)}
    collations: {latin: nocase}
    placeholders: {name: value}
    replace: {SELECT: select}
  - {dir: other, runner: none, dates: iso, baseline: base.sql, runner_tables: log}
