"""An asyncua server with a pump on it. Arguments: host, port, and `open`, `sign` or `encrypt`.

It carries out the orders that come to the socket `orders` in its folder, a JSON list to a connection.
It notes each node that is subscribed to in the file `asked`, before it answers.
"""

import asyncio
import json
import os
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from asyncua import ua
from asyncua.common.callback import CallbackType
from asyncua.common.node import Node
from asyncua.crypto.permission_rules import User, UserRole
from asyncua.server.server import Server
from asyncua.server.user_managers import UserManager
from asyncua.ua.status_codes import StatusCodes

START = 1_600_002_000
POLICIES = {
    "open": [ua.SecurityPolicyType.NoSecurity],
    "sign": [ua.SecurityPolicyType.Basic256Sha256_Sign],
    "encrypt": [ua.SecurityPolicyType.Aes256Sha256RsaPss_SignAndEncrypt],
}
# Each with its type, its first value and its UN/CEFACT unit.
VARIABLES: dict[str, tuple[str, Any, str]] = {
    "Heat": ("Float", 98.6, "FAH"),
    "Flow rate": ("Double", 1.5, "MQH"),
    "Starts": ("Int64", 2**53 + 1, ""),
    "Running": ("Boolean", True, ""),
    "time": ("DateTime", datetime.fromtimestamp(0, UTC), ""),
    "State": ("String", 'a"\\\n', ""),
    "Spectrum": ("Float", [0.1, 2.0], "MMT"),
    "Image": ("ByteString", b"\0", ""),
}


class Users(UserManager):
    def get_user(
        self, iserver: Any, username: str | None = None, password: str | None = None, certificate: Any = None
    ) -> User | None:
        return User(role=UserRole.User) if (username, password) == ("operator", os.environ["PASSWORD"]) else None


class Plant:
    def __init__(self, server: Server, pump: Node) -> None:
        self.server, self.pump = server, pump

    def node(self, name: str) -> Any:
        return ua.NodeId.from_string(f"ns={self.pump.nodeid.NamespaceIndex};s=Pump.{name}")

    async def add(self, name: str, kind: str, value: Any, unit: str = "") -> None:
        title = f"{self.pump.nodeid.NamespaceIndex}:{name}"
        node = await self.pump.add_variable(self.node(name), title, ua.Variant(value, ua.VariantType[kind]))
        await self.write(name, value, 0)
        structures: dict[str, Any] = {"EURange": ua.Range(ua.Double(32), ua.Double(212))} if name == "Heat" else {}
        if unit:
            stated: Any = ua.EUInformation()
            stated.NamespaceUri = "http://www.opcfoundation.org/UA/units/un/cefact"
            stated.UnitId = int.from_bytes(unit.encode())
            structures["EngineeringUnits"] = stated
        for key, structure in structures.items():
            await node.add_property(self.node(f"{name}.{key}"), f"0:{key}", structure)

    async def write(self, name: str, value: Any, second: int, status: str = "Good") -> None:
        kind = await self.server.get_node(self.node(name)).read_data_type_as_variant_type()
        time: Any = datetime.fromtimestamp(START + second, UTC)
        written = ua.DataValue(ua.Variant(value, kind), ua.StatusCode(getattr(StatusCodes, status)), time)
        await self.server.write_attribute_value(self.node(name), written)

    async def cut(self) -> None:
        """Breaks every connection, and keeps the sessions."""
        listener: Any = self.server.bserver
        for client in list(listener.clients):
            client.transport.abort()

    async def obey(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            for order, *arguments in json.loads(await reader.readline()):
                await getattr(self, order)(*arguments)
            writer.write(b"done")
        finally:
            writer.close()


def note(subscribed: Any, _: object) -> None:
    with open("asked", "a") as asked:
        for item in subscribed.request_params.ItemsToCreate:
            interval = item.RequestedParameters.SamplingInterval
            print(json.dumps([item.ItemToMonitor.NodeId.Identifier, interval]), file=asked)


async def main(host: str, port: str, security: str) -> None:
    server = Server(user_manager=None if security == "open" else Users())
    await server.init()
    server.subscribe_server_callback(CallbackType.ItemSubscriptionCreated, note)
    await server.set_application_uri("urn:test:server")
    # It advertises a name that only its own network would know.
    server.set_endpoint("opc.tcp://plc.invalid:4840/line")
    server.socket_address = (host, int(port))
    server.set_match_discovery_endpoint_url(False)
    server.set_match_discovery_client_ip(False)
    server.set_security_policy(POLICIES[security])
    if security != "open":
        await server.load_certificate("server.der")
        await server.load_private_key("server.key", format="pem")
        server.set_identity_tokens([ua.UserNameIdentityToken])
    # Each start numbers the namespaces differently.
    if Path("orders").exists():
        await server.register_namespace("urn:test:newcomer")
    namespace = await server.register_namespace("urn:test:plant")
    plant = Plant(server, await server.nodes.objects.add_object(f"ns={namespace};s=Pump", f"{namespace}:Pump"))
    for name, variable in VARIABLES.items():
        await plant.add(name, *variable)
    orders = await asyncio.start_unix_server(plant.obey, "orders", limit=1 << 24)
    async with server:
        await orders.serve_forever()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
