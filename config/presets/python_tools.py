"""Usage: python3 python_tools.py django|alembic

Applies the migrations in $SQLWITNESS_DIR to the file $SQLWITNESS_DATABASE, and to no other
database, whatever the project's configuration names.
"""

import os
import re
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

DATABASE = Path(os.environ["SQLWITNESS_DATABASE"])
FOLDER = Path(os.environ["SQLWITNESS_DIR"]).resolve()


def enter_project(marker: str) -> Path:
    """Moves to the nearest folder above the migrations that holds this file."""
    for folder in FOLDER.parents:
        if (folder / marker).exists():
            os.chdir(folder)
            sys.path.insert(0, str(folder))
            return folder / marker
    sys.exit(f"Error: no {marker} stands above the migrations")


def django() -> None:
    manage = enter_project("manage.py").read_text(encoding="utf-8")
    named = re.search(r"""DJANGO_SETTINGS_MODULE["'],\s*["']([\w.]+)""", manage)
    if named:
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", named[1])
    default = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(DATABASE)}
    import_module("django.conf").settings.DATABASES = {"default": default}
    import_module("django").setup()
    apps = import_module("django.apps").apps.get_app_configs()
    # A new database gets every app, so that other apps' rows can depend on this one's. After
    # that only this app moves, so that each finding names a migration of its own app.
    own = [app.label for app in apps if Path(app.path).resolve() == FOLDER.parent]
    labels = own if DATABASE.stat().st_size else []
    run = import_module("django.core.management").call_command
    run("migrate", *labels, interactive=False, verbosity=0, skip_checks=True)


def redirect(dialect: Any, _record: Any, arguments: list[str], _options: Any) -> None:
    if dialect.name != "sqlite":
        sys.exit(f"Error: env.py connects to {dialect.name}, not to SQLite")
    arguments[0] = str(DATABASE)


def alembic() -> None:
    configuration = import_module("alembic.config").Config(str(enter_project("alembic.ini")))
    configuration.set_main_option("sqlalchemy.url", f"sqlite:///{DATABASE}".replace("%", "%%"))
    sqlalchemy = import_module("sqlalchemy")
    sqlalchemy.event.listen(sqlalchemy.engine.Engine, "do_connect", redirect)
    import_module("alembic.command").upgrade(configuration, "heads")


if __name__ == "__main__":
    {"django": django, "alembic": alembic}[sys.argv[1]]()
