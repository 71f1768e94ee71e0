title: Django
rank: "52"
detect:
  - content: 'migrations\.Migration'
    source: {under: '^manage\.py$', file: 'settings[^.]*\.py$', contains: 'sqlite'}
dialect: sqlite
runs_code: true
files: '^[0-9]{4}_[^/]*\.py$'
any_order: .
script: presets/python_tools.py
command: python3 "$SQLWITNESS_SCRIPT" django
table: django_migrations
# Django refills these after every run.
other_tables: [django_content_type, auth_permission]
