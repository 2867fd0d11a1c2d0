"""A PostgreSQL and a Redis on loopback that nobody else uses, so that they can be crashed and started again."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

PATIENCE = 120


def postgresql_programs():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


def installed():
    return bool(postgresql_programs() and shutil.which("redis-server"))


def require_installed():
    if not installed():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("PostgreSQL and Redis are not installed; .ci/servers installs them")


class OwnServer:
    user = None
    process = None

    def __enter__(self):
        self.folder, self.password = Path(tempfile.mkdtemp(prefix="pagelog-server-")), secrets.token_hex(12)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        if self.process:
            self.crash()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(self.command(), cwd=self.folder, user=self.user, **quiet)
        deadline = time.monotonic() + PATIENCE
        while subprocess.run(self.probe(), check=False, **quiet).returncode:
            assert self.process.poll() is None and time.monotonic() < deadline, f"{self.command()[0]} did not start"
            time.sleep(0.05)

    def crash(self):
        self.process.send_signal(self.deadly)
        self.process.wait()


class Redis(OwnServer):
    """It keeps nothing on disk, so a crash loses every message."""

    deadly = signal.SIGKILL

    @property
    def url(self):
        return f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def command(self):
        address = ["--bind", "127.0.0.1", "--port", str(self.port)]
        return ["redis-server", *address, "--requirepass", self.password, "--save", ""]

    def probe(self):
        return ["redis-cli", "-p", str(self.port), "ping"]


class PostgreSQL(OwnServer):
    deadly = signal.SIGQUIT  # no checkpoint is written, so the next start has to recover
    user = "postgres" if os.getuid() == 0 else None  # it refuses to run as root

    @property
    def url(self):
        return f"postgresql://pagelog:{self.password}@127.0.0.1:{self.port}/postgres"

    def prepare(self):
        (self.folder / "password").write_text(self.password)
        for path in (self.folder, self.folder / "password") if self.user else ():
            shutil.chown(path, self.user)
        options = ["-D", "data", "-U", "pagelog", "-A", "scram-sha-256", "-E", "UTF8", "--locale=C", "--no-sync"]
        command = [postgresql_programs() / "initdb", *options, "--pwfile=password"]
        subprocess.run(command, cwd=self.folder, user=self.user, stdout=subprocess.DEVNULL, check=True)

    def command(self):
        return [postgresql_programs() / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]

    def probe(self):
        return [postgresql_programs() / "pg_isready", "-h", "127.0.0.1", "-p", str(self.port)]
