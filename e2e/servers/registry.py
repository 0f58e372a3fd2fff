"""A stand-in for a schema registry: the part of Confluent's documented API that serializers use."""

import json
from base64 import b64encode
from typing import Any
from urllib.parse import unquote, urlsplit

from servers.certificates import Certificates
from servers.web import Reply, Request, Web


class Registry(Web):
    def __init__(self, username: str, password: str, tls: Certificates) -> None:
        super().__init__(self._answer, tls)
        self._authorization = f"Basic {b64encode(f'{username}:{password}'.encode()).decode()}"
        self._stored: list[dict[str, Any]] = []
        self.subjects: dict[str, list[int]] = {}
        # The subjects that take no new version.
        self.closed: set[str] = set()

    def _answer(self, request: Request) -> Reply:
        if request.headers.get("authorization") != self._authorization:
            return _error(401, 401, "Unauthorized")
        match request.method, [unquote(part) for part in urlsplit(request.path).path.split("/")[1:]]:
            case "GET", ["schemas", "ids", number] if 0 < int(number) <= len(self._stored):
                return Reply(200, self._stored[int(number) - 1])
            case "GET", ["schemas", "ids", _]:
                return _error(404, 40403, "Schema not found")
            case "GET", ["subjects", subject, "versions", version] if subject in self.subjects:
                return self._version(subject, self.subjects[subject][int(version) - 1])
            case "POST", ["subjects", subject]:
                return self._version(subject, self._id_of(request.json()))
            case "POST", ["subjects", subject, "versions"] if subject in self.closed:
                return _error(409, 409, "Schema being registered is incompatible with an earlier schema")
            case "POST", ["subjects", subject, "versions"]:
                found, versions = self._id_of(request.json()), self.subjects.setdefault(subject, [])
                if found not in versions:
                    versions.append(found)
                return Reply(200, {"id": found})
        return _error(404, 404, "HTTP 404 Not Found")

    def _id_of(self, body: dict[str, Any]) -> int:
        stored = {"schema": json.dumps(json.loads(body["schema"])), "references": body.get("references") or []}
        if stored not in self._stored:
            self._stored.append(stored)
        return self._stored.index(stored) + 1

    def _version(self, subject: str, number: int) -> Reply:
        if number not in (versions := self.subjects.get(subject, [])):
            return _error(404, 40403, "Schema not found") if versions else _error(404, 40401, "Subject not found")
        found = {"subject": subject, "id": number, "version": versions.index(number) + 1}
        return Reply(200, found | self._stored[number - 1])


def _error(status: int, code: int, message: str) -> Reply:
    return Reply(status, {"error_code": code, "message": message})
