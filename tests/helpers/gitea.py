"""A real Gitea on loopback, with one user and one repository."""

import json
import os
import re
import shutil
import socket
import subprocess
import time
import urllib.request

from helpers import tools
from helpers.program import environment

OWNER, NAME = "acme", "shop"
NOBODY = 65534
SETTINGS = """\
RUN_MODE = prod
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[service]
REQUIRE_SIGNIN_VIEW = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if condition():
                return
        except OSError:
            pass
        time.sleep(0.1)
    raise TimeoutError


class Gitea:
    def __init__(self, folder):
        """`folder` must be one that other users can reach, since Gitea refuses to run as root."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.server_url = f"http://127.0.0.1:{port}"
        self.url = f"{self.server_url}/api/v1"
        shutil.copy(tools.conda("gitea=1.25.5") / "bin" / "gitea", folder)
        (folder / "app.ini").write_text(SETTINGS.format(folder=folder, port=port))
        self.options = {"cwd": folder, "env": environment({"HOME": folder, "USER": "nobody"})}
        if os.geteuid() == 0:
            self.options |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            for path in folder, folder / "app.ini":
                os.chown(path, NOBODY, NOBODY)
        self.command = [folder / "gitea", "--config", folder / "app.ini"]
        self.admin("migrate")
        account = ["--username", OWNER, "--email", "acme@example.com", "--random-password"]
        self.admin("admin", "user", "create", *account, "--must-change-password=false")
        made = self.admin("admin", "user", "generate-access-token", "-u", OWNER, "--scopes", "all")
        self.token = re.search("[0-9a-f]{40}", made)[0]
        self.process = subprocess.Popen(
            [*self.command, "web"], stdout=subprocess.DEVNULL, **self.options
        )

    def admin(self, *arguments):
        return subprocess.check_output([*self.command, *arguments], text=True, **self.options)

    def create_repository(self):
        """A private one. Returns an address to push to."""
        wait_until(lambda: self.api("/version"))
        self.api("/user/repos", {"name": NAME, "private": True, "default_branch": "main"})
        return self.clone_url.replace("//", f"//{OWNER}:{self.token}@")

    @property
    def clone_url(self):
        return f"{self.server_url}/{OWNER}/{NAME}.git"

    def api(self, path, body=None):
        """A path that does not start with a slash is below the repository."""
        request = urllib.request.Request(
            self.url + (path if path.startswith("/") else f"/repos/{OWNER}/{NAME}/{path}"),
            data=body and json.dumps(body).encode(),
            headers={"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"},
        )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(request, timeout=30) as reply:
            return json.load(reply)

    def close(self):
        self.process.kill()
        self.process.wait()
