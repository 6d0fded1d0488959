"""A real PostgreSQL server with pgvector, on loopback, in a folder of its own."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

# Only the superuser needs no password.
ACCESS = "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"


def programs():
    """Return the folder of the server's programs, or skip the test."""
    found = shutil.which("pg_ctl", path=os.environ.get("POSTGRES_BIN"))
    if not found:
        pytest.skip("PostgreSQL is not installed: put pg_ctl on the PATH, or set POSTGRES_BIN.")
    return Path(found).resolve().parent


class Cluster:
    """Use it with `with`, or call `start` and `close`. `settings` go to postgresql.conf."""

    def __init__(self, **settings):
        self.programs = programs()
        self.folder = Path(tempfile.mkdtemp(prefix="outrider-postgres-"))
        self.data = self.folder / "data"
        self._numbers = itertools.count()
        # The server refuses to run as root.
        self._user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._run("initdb", "-U", "postgres", "-E", "UTF8", "--no-locale", "--no-sync")
        usual = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
            "fsync": "off",
            "max_connections": 200,
        }
        with (self.data / "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in (usual | settings).items())
        (self.data / "pg_hba.conf").write_text(ACCESS)

    def __enter__(self):
        self.start()
        if not self.sql("select 1 from pg_available_extensions where name = 'vector'"):
            self.close()
            pytest.skip("This PostgreSQL lacks pgvector.")
        return self

    def __exit__(self, *error):
        self.close()

    def _run(self, program, *arguments):
        done = subprocess.run(
            [self.programs / program, *arguments],
            env={"PGDATA": str(self.data), "PATH": os.defpath},
            cwd=self.folder,
            user=self._user,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    @property
    def is_running(self):
        return (self.data / "postmaster.pid").exists()

    def start(self):
        if not self.is_running:
            self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log")

    def stop(self, mode="fast"):
        """The mode `immediate` is a crash."""
        if self.is_running:
            self._run("pg_ctl", "stop", "--wait", "--mode", mode)

    def restart(self, mode="fast"):
        self.stop(mode)
        self.start()

    def close(self):
        self.stop("immediate")
        shutil.rmtree(self.folder)

    def url(self, name="postgres", user="postgres"):
        return f"postgresql://{user}@127.0.0.1:{self.port}/{name}"

    def sql(self, statement, url=None):
        """Return what a statement prints, with `|` between columns."""
        return self._run("psql", "-XAtq", "-c", statement, url or self.url())

    def new_database(self, options=""):
        name = f"test{next(self._numbers)}"
        self.sql(f"create database {name} {options}")
        return self.url(name)

    def drop_database(self, url):
        self.sql(f"drop database {url.rpartition('/')[2]} with (force)")
