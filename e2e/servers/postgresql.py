"""PostgreSQL. Its user `plant` logs in with a password, and owns the database `plant`."""

import signal
from pathlib import Path
from typing import Any

import psycopg

from servers.broker import PASSWORD, USERNAME
from servers.certificates import Certificates
from servers.process import HOST, NOT_AS_ROOT, TOOLS, Server, free_port
from support.commands import run

PROGRAMS = TOOLS / "servers/bin"


class Postgresql(Server):
    def __init__(self, folder: Path, tls: Certificates | None = None) -> None:
        """With `tls`, that user gets in over nothing else."""
        port, data = free_port(), folder / "data"
        settings = ["unix_socket_directories=", "shared_buffers=16MB", "fsync=off", "timezone=Asia/Tokyo"]
        if tls:
            settings += ["ssl=on", f"ssl_cert_file={tls.certificate}", f"ssl_key_file={tls.key}"]
        command = [*NOT_AS_ROOT, str(PROGRAMS / "postgres"), "-D", str(data), "-h", HOST, "-p", str(port)]
        super().__init__(command + [f"--{setting}" for setting in settings], folder, port, is_ready=self._answers)
        run(*NOT_AS_ROOT, PROGRAMS / "initdb", "--no-sync", "--username=postgres", "--no-locale", "-EUTF8", data)
        rules = f"host all postgres all trust\n{'hostssl' if tls else 'host'} all all all scram-sha-256\n"
        (data / "pg_hba.conf").write_text(rules)
        setup = f"CREATE USER {USERNAME} PASSWORD '{PASSWORD}'\nCREATE DATABASE plant OWNER {USERNAME}\n"
        run(*NOT_AS_ROOT, PROGRAMS / "postgres", "--single", "-F", "-D", data, "postgres", stdin=setup)
        self.url = f"postgresql://{self.address}/plant"

    def _answers(self) -> bool:
        try:
            return bool(self.sql("SELECT 1"))
        except psycopg.OperationalError:
            return False

    def connect(self) -> psycopg.Connection[tuple[Any, ...]]:
        return psycopg.connect(self.url, user=USERNAME, password=PASSWORD, autocommit=True)

    def sql(self, statements: str) -> list[tuple[Any, ...]]:
        """A table that is not there yet fails an assertion."""
        with self.connect() as connection:
            try:
                cursor = connection.execute(statements.encode())
            except psycopg.errors.UndefinedTable as error:
                raise AssertionError(error) from error
            return cursor.fetchall() if cursor.description else []

    def stop(self, how: signal.Signals = signal.SIGQUIT) -> None:
        """Always at once, as in a crash. SIGKILL would leave its children and its shared memory behind."""
        super().stop(signal.SIGQUIT)
