"""`penstock console` on a machine that it shares with others."""

import os
import socket
import subprocess
from urllib.parse import urlsplit

import pytest

from suites.console.consoles import listening


def status_for(user, console):
    request = r"GET /api/session HTTP/1.0\r\nHost: localhost\r\n\r\n"
    script = f"exec 3<>/dev/tcp/127.0.0.1/{urlsplit(console.origin).port}; printf '{request}' >&3; cat <&3"
    return int(subprocess.check_output(["bash", "-c", script], user=user, cwd="/").split()[1])


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_another_user_of_the_machine_gets_in_only_if_invited(folder_console):
    private, shared = folder_console({}), folder_console({}, "--any-user")

    assert [status_for(0, private), status_for(65534, private), status_for(65534, shared)] == [200, 403, 200]


def test_a_second_console_finds_a_free_port_and_both_stay_on_loopback(tmp_path):
    command = [os.environ["PENSTOCK"], "console", tmp_path]
    with listening(*command) as first, listening(*command) as second:
        port = urlsplit(first).port
        insisting = subprocess.run([*command, f"--port={port}"], capture_output=True, text=True, check=False)

        assert first != second
        assert insisting.returncode == 1 and "choose another with --port" in insisting.stderr
        with socket.socket() as probe:
            assert probe.connect_ex(("127.0.0.2", port)) != 0
