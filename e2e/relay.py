"""Brings a NodePort of the local cluster to this machine's loopback, until the cluster is removed.

    relay.py NODE_PORT      prints the port that it listens on, and goes on in the background

A socket stays in the network namespace where it was made. So it is made here, and served from beside the cluster.
"""

import asyncio
import contextlib
import os
import socket
import subprocess
import sys
from pathlib import Path

USUAL_PORT = 8080
STATE = Path(os.environ["PENSTOCK_CLUSTER"])


async def pour(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.closing(writer), contextlib.suppress(OSError):
        while data := await reader.read(1 << 16):
            writer.write(data)
            await writer.drain()


async def serve(listener: socket.socket, node_port: int) -> None:
    node = os.environ["KAFKA_BOOTSTRAP"].rpartition(":")[0]

    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError):
            far_reader, far_writer = await asyncio.open_connection(node, node_port)
            await asyncio.gather(pour(reader, far_writer), pour(far_reader, writer))

    await asyncio.start_server(relay, sock=listener)
    while note_of(node_port).exists():
        await asyncio.sleep(1)


def note_of(node_port: int) -> Path:
    """Holds the relay's port, and goes with the cluster."""
    return STATE / f"relay-{node_port}"


def listen(port: int) -> socket.socket | None:
    with contextlib.suppress(OSError):
        return socket.create_server(("127.0.0.1", port))
    return None


def start(node_port: int) -> int:
    note = note_of(node_port)
    former = int(note.read_text()) if note.exists() else None
    listener = listen(former or USUAL_PORT)
    if former and not listener:
        return former
    listener = listener or socket.create_server(("127.0.0.1", 0))
    port: int = listener.getsockname()[1]
    note.write_text(str(port))
    with (STATE / "relay.log").open("a") as log:
        subprocess.Popen(
            [Path(__file__).parent / "cluster/exec", sys.executable, __file__, str(node_port), str(listener.fileno())],
            pass_fds=[listener.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    return port


if __name__ == "__main__":
    match [int(argument) for argument in sys.argv[1:]]:
        case [node_port]:
            print(start(node_port))
        case [node_port, descriptor]:
            asyncio.run(serve(socket.socket(fileno=descriptor), node_port))
        case _:
            sys.exit(__doc__)
