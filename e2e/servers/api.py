"""Asking a server that answers in JSON."""

import json
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from support.waiting import PATIENCE


def ask(url: str, method: str = "GET", body: object = None) -> Any:
    """Any answer but a success fails an assertion, and so does none."""
    data = None if body is None else json.dumps(body).encode()
    request = Request(url, data, {"Content-Type": "application/json"}, method=method)
    try:
        with build_opener(ProxyHandler({})).open(request, timeout=PATIENCE) as answer:
            return json.load(answer)
    except HTTPError as error:
        raise AssertionError(f"{url}: {error.read().decode()}") from error
    except OSError as error:
        raise AssertionError(f"{url} does not answer: {error}") from error
