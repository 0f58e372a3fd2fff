"""A broker of the test's own that demands TLS, and lets each principal do only what its ACLs say."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from confluent_kafka.admin import (
    AclBinding,
    AclBindingFilter,
    AclOperation,
    AclPermissionType,
    ResourcePatternType,
    ResourceType,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)

from support.commands import Document, run
from support.installation import render
from support.kafka import Kafka
from support.namespace import Namespace
from support.waiting import PATIENCE

# The test itself is the superuser, in plain text.
LISTENERS = {"admin": ("PLAINTEXT", 9092), "scram": ("SASL_SSL", 9095), "mutual": ("SSL", 9096)}

Rights = list[tuple[ResourceType, str, list[AclOperation]]]


def operator_rights(*prefixes: str) -> Rights:
    """As docs/security.md lists them."""
    own = [AclOperation.CREATE, AclOperation.DELETE, AclOperation.READ, AclOperation.ALTER_CONFIGS]
    return [
        (ResourceType.TOPIC, "penstock.", own),
        (ResourceType.GROUP, "penstock.", [AclOperation.READ, AclOperation.DELETE]),
        *((ResourceType.TOPIC, prefix, [AclOperation.CREATE, AclOperation.DESCRIBE]) for prefix in prefixes),
    ]


def tenant_rights(namespace: Namespace) -> Rights:
    """As docs/security.md lists them."""
    own = f"penstock.{namespace.name}."
    return [
        *((ResourceType.TOPIC, it, [AclOperation.READ, AclOperation.WRITE]) for it in (own, namespace.topic(""))),
        (ResourceType.GROUP, own, [AclOperation.READ]),
        (ResourceType.TRANSACTIONAL_ID, own, [AclOperation.WRITE]),
    ]


class SecuredKafka:
    def __init__(self, namespace: Namespace, node: str, folder: Path) -> None:
        """Runs the chart's broker as a bare pod, reached by node ports."""
        self.folder = folder
        self._certificate("ca")
        self._certificate("broker", "-addext", f"subjectAltName=IP:{node}")

        ports = [{"name": name, "port": port} for name, (_, port) in LISTENERS.items()]
        namespace.apply(_core("Service", spec={"type": "NodePort", "selector": {"app": "kafka"}, "ports": ports}))
        ports = namespace.get("service", "kafka")["spec"]["ports"]
        self.addresses = {port["name"]: f"{node}:{port['nodePort']}" for port in ports}

        values = {"kafka": {"config": self._settings(), "javaOptions": "-Xmx384m -XX:TieredStopAtLevel=1"}}
        config, _, brokers = sorted(render(values, "--show-only=templates/kafka.yaml"), key=lambda it: it["kind"])
        pod = brokers["spec"]["template"]["spec"]
        pod["volumes"].append({"name": "data", "emptyDir": {}})
        for container in pod["initContainers"] + pod["containers"]:
            del container["resources"]
        del config["metadata"]["namespace"]
        namespace.apply(config, _core("Pod", spec=pod))
        namespace.kubectl("wait", "pod/kafka", "--for=condition=Ready", f"--timeout={PATIENCE}s")
        self.superuser = Kafka(self.addresses["admin"])

    def admit(self, user: str, rights: Rights) -> dict[str, str]:
        """Makes a principal, known by password and by certificate, and returns the files of its Secret."""
        admin, password = self.superuser.admin, f"{user}, only for this test"
        scram = ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096)
        made = admin.alter_user_scram_credentials([UserScramCredentialUpsertion(user, scram, password.encode())])
        allowed = admin.create_acls(
            [
                AclBinding(kind, prefix, ResourcePatternType.PREFIXED, f"User:{user}", "*", it, AclPermissionType.ALLOW)
                for kind, prefix, operations in rights
                for it in operations
            ]
        )
        for answer in [*made.values(), *allowed.values()]:
            answer.result(PATIENCE)
        self._certificate(user)
        files = {"ca.crt": "ca.crt", "tls.crt": f"{user}.crt", "tls.key": f"{user}.key"}
        return {key: self._read(file) for key, file in files.items()} | {"username": user, "password": password}

    def expel(self, user: str) -> None:
        """Takes effect on open connections too, as a new password would not."""
        anything = (ResourceType.ANY, None, ResourcePatternType.ANY)
        acls = AclBindingFilter(*anything, f"User:{user}", None, AclOperation.ANY, AclPermissionType.ANY)  # type: ignore[arg-type]
        assert self.superuser.admin.delete_acls([acls])[acls].result(PATIENCE)

    @contextmanager
    def closed(self, topic: str) -> Iterator[None]:
        """Nobody may write the topic meanwhile."""
        resource = (ResourceType.TOPIC, topic, ResourcePatternType.LITERAL)
        rule = (*resource, "User:*", "*", AclOperation.WRITE, AclPermissionType.DENY)
        ban, same = AclBinding(*rule), AclBindingFilter(*rule)
        self.superuser.admin.create_acls([ban])[ban].result(PATIENCE)
        yield
        assert self.superuser.admin.delete_acls([same])[same].result(PATIENCE)

    def _read(self, file: str) -> str:
        return (self.folder / file).read_text()

    def _certificate(self, name: str, *flags: str) -> None:
        signed = [] if name == "ca" else ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"]
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
        request = ["openssl", "req", "-x509", "-subj", f"/CN={name}", "-out", f"{name}.crt"]
        run("env", "--chdir", self.folder, *request, *key, *signed, *flags)

    def _settings(self) -> dict[str, str]:
        inner = "CONTROLLER://127.0.0.1:9093,LOCAL://127.0.0.1:9091"
        protocols = [f"{name}:{protocol}" for name, (protocol, _) in LISTENERS.items()]
        advertised = [f"{name}://{address}" for name, address in self.addresses.items()]
        pem = {"keystore.key": "broker.key", "keystore.certificate.chain": "broker.crt"}
        pem["truststore.certificates"] = "ca.crt"
        return {f"ssl.{key}": self._read(file).replace("\n", " ") for key, file in pem.items()} | {
            "listeners": ",".join([inner, *(f"{name}://:{port}" for name, (_, port) in LISTENERS.items())]),
            "advertised.listeners": ",".join(["LOCAL://127.0.0.1:9091", *advertised]),
            "listener.security.protocol.map": ",".join(["CONTROLLER:PLAINTEXT,LOCAL:PLAINTEXT", *protocols]),
            "listener.name.mutual.ssl.client.auth": "required",
            "listener.name.scram.scram-sha-512.sasl.jaas.config": (
                "org.apache.kafka.common.security.scram.ScramLoginModule required;"
            ),
            "sasl.enabled.mechanisms": "SCRAM-SHA-512",
            "ssl.keystore.type": "PEM",
            "ssl.truststore.type": "PEM",
            "ssl.principal.mapping.rules": "RULE:^CN=(.*)$/$1/",
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS",
            "auto.create.topics.enable": "false",
        }


def secret(files: dict[str, str], name: str = "penstock-kafka") -> Document:
    data = {key: base64.b64encode(text.encode()).decode() for key, text in files.items()}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "data": data}


def _core(kind: str, spec: Document) -> Document:
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": "kafka", "labels": {"app": "kafka"}}, "spec": spec}
