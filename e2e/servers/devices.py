"""What adapters read: an OPC UA server by asyncua, and a Modbus TCP server by pymodbus."""

import json
import socket
import sys
from pathlib import Path
from typing import Any

from servers.process import HOST, Server, free_port
from support.commands import run

PROGRAMS = Path(__file__).parent / "programs"
PASSWORD = "pass word for-the-plc"


class Device(Server):
    def asked(self) -> list[tuple[Any, ...]]:
        """What its clients have asked for so far, in order."""
        notes = self.folder / "asked"
        return [tuple(json.loads(line)) for line in notes.read_text().split("\n")[:-1]] if notes.exists() else []


class Plc(Device):
    """It is asked for a node, with the milliseconds between two looks at it.

    With `security`, its folder has the certificates `server`, `client` and `other`, each as .pem, .der and .key.
    """

    def __init__(self, folder: Path, security: str = "open") -> None:
        port = free_port()
        command = [sys.executable, str(PROGRAMS / "plc.py"), HOST, str(port), security]
        super().__init__(command, folder, port, {"PASSWORD": PASSWORD})
        self.url = f"opc.tcp://{self.address}/line"
        for name in () if security == "open" else ("server", "client", "other"):
            pem, der, key = (folder / f"{name}.{ending}" for ending in ("pem", "der", "key"))
            names = ["-subj", f"/CN={name}", "-addext", f"subjectAltName=DNS:plc.invalid,URI:urn:test:{name}"]
            run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", pem, *names)
            run("openssl", "x509", "-in", pem, "-outform", "DER", "-out", der)

    def order(self, *orders: list[Any]) -> None:
        """Each is the name of a method of the program's `Plant`, and its arguments."""
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(self.folder / "orders"))
            connection.sendall(f"{json.dumps(orders)}\n".encode())
            assert connection.recv(4) == b"done", self.log.read_text()[-2000:]


class Chiller(Device):
    """It is asked with a function code, the first address and a count."""

    def __init__(self, folder: Path) -> None:
        port = free_port()
        super().__init__([sys.executable, str(PROGRAMS / "chiller.py"), HOST, str(port), "-45"], folder, port)

    def start_with(self, supply: int) -> None:
        self.command = [*self.command[:-1], str(supply)]
        self.start()
