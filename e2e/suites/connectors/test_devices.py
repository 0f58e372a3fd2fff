"""The adapters for OPC UA and Modbus, against asyncua and pymodbus."""

import base64
import json
from signal import SIGKILL

import pytest
import yaml
from adapting import PENSTOCK, TIME, Fed, fed, optional
from calling import secret, secrets

from servers.devices import PASSWORD, Chiller, Plc
from servers.process import HOST
from support.commands import attempt, run
from support.manifests import START


def nodes(**names):
    return [{"field": field, "node": f"nsu=urn:test:plant;s=Pump.{name}"} for field, name in names.items()]


def test_opc_ua_gives_every_change_in_the_declared_unit_and_outlasts_its_server(namespace, kafka, tmp_path):
    motor = {"name": "motor", "type": "object", "fields": [optional('st"arts', "integer")]}
    fields = [TIME, optional("heat", "float", unit="Cel"), motor, optional("level", "float")]
    mapped = nodes(heat="Heat", level="Level", **{'motor.st"arts': "Starts"})

    def event(second, heat, starts, level=None):
        return {"time": START + second, "heat": heat, "motor": {'st"arts': starts}, "level": level}

    def changes(seconds):
        return [["write", name, value, at] for at in seconds for name, value in (("Starts", at), ("Heat", 32 + 9 * at))]

    with Plc(tmp_path) as plc:
        stream = Fed(namespace, kafka, fed("opc-ua", fields, {"url": plc.url, "nodes": mapped}))
        stream.wait_outage(plc.address, "cannot be reached")
        plc.start()
        expected = [event(0, 37.0, 2**53 + 1)]
        assert stream.landed(1) == expected

        # Far more changes than publishes, and more while the connection is broken.
        plc.order(*changes(range(1, 300)))
        stream.landed(300)
        plc.order(["cut"], *changes(range(300, 400)))
        expected += [event(second, 5.0 * second, second) for second in range(1, 400)]
        assert stream.landed(400) == expected

        plc.order(
            ["write", "Heat", 50, 400, "BadSensorFailure"],
            ["write", "Heat", 41, 401],
            ["write", "Heat", 41, 402, "UncertainLastUsableValue"],
        )
        assert stream.landed(403)[400:] == [event(400, None, 399), event(401, 5.0, 399), event(402, None, 399)]
        stream.wait_outage("`nsu=urn:test:plant;s=Pump.Level` for `level` does not exist")

        plc.stop(SIGKILL)
        plc.start()
        plc.order(["add", "Level", "Double", 0.5], *changes([500]))
        stream.wait_latest("the restarted server's values", lambda latest: latest == event(500, 2500.0, 500, 0.5))


@pytest.mark.full
def test_opc_ua_trusts_only_the_named_server_and_takes_rotated_secrets(namespace, kafka, tmp_path):
    def access(password, server):
        files = {"certificate": "client.pem", "privateKey": "client.key", "serverCertificate": server}
        data = {key: base64.b64encode((tmp_path / name).read_bytes()).decode() for key, name in files.items()}
        namespace.apply(secrets(password=password) | {"data": data})
        for pod in namespace.pods():
            pod.hurry()

    with Plc(tmp_path, "encrypt").start() as plc:
        plc.order(["write", "Flow rate.EngineeringUnits", None, 0, "BadWaitingForInitialData"])
        access("not the password", "other.der")
        login = {key: secret(key) for key in ("password", "certificate", "privateKey", "serverCertificate")}
        fields = [TIME, optional("heat", "float", unit="bar"), optional("on", "boolean"), optional("text", "float")]
        fields.append(optional("flow", "float", unit="L/min"))
        mapped = nodes(heat="Heat", on="Running", text="State", flow="Flow rate")
        parameters = {"url": plc.url, "nodes": mapped, "username": "operator", **login}
        stream = Fed(namespace, kafka, fed("opc-ua", fields, parameters))
        stream.wait_outage("shows another certificate")
        access("not the password", "server.der")
        stream.wait_outage("BadUserAccessDenied", "password")
        access(PASSWORD, "server.der")
        assert stream.landed(1) == [{"time": START, "heat": None, "on": True, "text": None, "flow": None}]
        stream.wait_outage(
            "does not convert to the declared bar",
            "`text` is not of the type float",
            "`flow` has a unit that cannot be read",
        )
        assert PASSWORD not in stream.all_that_shows()


@pytest.mark.full
def test_infer_writes_a_stream_that_runs(namespace, kafka, tmp_path, monkeypatch):
    with Plc(tmp_path, "sign").start() as plc:
        assert "only Sign by Basic256Sha256" in attempt(PENSTOCK, "infer", plc.url).stderr
        monkeypatch.setenv("PENSTOCK_OPC_UA_PASSWORD", PASSWORD)
        files = {"certificate": "client.der", "private-key": "client.key", "server-certificate": "server.pem"}
        flags = [f"--{flag}={tmp_path / name}" for flag, name in files.items()]
        infer = [PENSTOCK, "infer", plc.url, "--username=operator", "--sign-only", *flags]
        assert "`ns=2;s=Nope` does not exist" in attempt(*infer, "--node=ns=2;s=Nope").stderr
        few = attempt(*infer, "--node=nsu=urn:test:plant;s=Pump", "--variables=2")
        assert len(yaml.safe_load(few.stdout)["spec"]["fields"]) == 3 and "has more" in few.stderr

        text = run(*infer, "--name=readings")
        run(PENSTOCK, "check", "--strict", "-", stdin=text)
        inferred = yaml.safe_load(text)
        assert inferred["spec"]["fields"] == [
            {"name": "time", "type": "timestamp"},
            optional("Heat", "float", unit="[degF]", range={"min": 32, "max": 212}),
            optional("Flow_rate", "float", unit="m3/h"),
            optional("Starts", "integer"),
            optional("Running", "boolean"),
            optional("time_2", "timestamp"),
            optional("State", "string"),
            optional("Spectrum", "list", items={"type": "float", "unit": "mm"}),
        ]
        files = {"certificate": "client.der", "privateKey": "client.key", "serverCertificate": "server.pem"}
        entries = [f"--from-file={key}={tmp_path / name}" for key, name in files.items()]
        namespace.kubectl("create", "secret", "generic", "readings", f"--from-literal=password={PASSWORD}", *entries)
        (event,) = Fed(namespace, kafka, inferred).landed(1)
        times = ["2020-09-13T13:00:00Z", "1970-01-01T00:00:00Z"]
        assert [*event.values()] == [times[0], 98.6, 1.5, 2**53 + 1, True, times[1], 'a"\\\n', [0.1, 2.0]]


@pytest.mark.full
def test_modbus_reads_every_kind_and_names_what_the_device_refuses(namespace, kafka, tmp_path):
    wanted = {
        "supply": (-14.5, {"inputRegister": 0, "type": "int16", "scale": 0.1, "offset": -10}),
        "power": (0.1, {"inputRegister": 1, "type": "float32", "wordOrder": "lowFirst"}),
        "energy": (-(2**53) - 1, {"holdingRegister": 0, "type": "int64"}),
        "hours": (2**32 - 1, {"holdingRegister": 4, "type": "uint32"}),
        "huge": (1e100, {"holdingRegister": 6, "type": "float64"}),
        "alarm": (True, {"holdingRegister": 10, "bit": 3}),
        "idle": (False, {"coil": 0}),
        "running": (True, {"coil": 1}),
        "open": (False, {"discreteInput": 1}),
        # More than one request can fetch.
        **{f"t{index}": (index / 2, {"holdingRegister": 100 + 2 * index, "type": "float32"}) for index in range(70)},
    }
    kinds = {bool: "boolean", int: "integer", float: "float"}
    fields = [{"name": name, "type": kinds[type(value)]} for name, (value, _) in wanted.items()]
    registers = [{"field": name, **register} for name, (_, register) in wanted.items()]
    registers.append({"field": "spare", "holdingRegister": 11, "type": "int16"})
    values = {name: value for name, (value, _) in wanted.items()} | {"spare": None}

    with Chiller(tmp_path) as chiller:
        parameters = {"host": HOST, "port": chiller.port, "unitId": 7, "interval": "200ms", "registers": registers}
        stream = Fed(namespace, kafka, fed("modbus", [*fields, optional("spare", "integer")], parameters))
        stream.wait_outage(chiller.address, "cannot be reached")
        chiller.start()
        assert stream.landed(2)[:2] == [values, values]
        stream.wait_outage("holding register 11 for `spare` gives exception 2, illegal data address")
        chiller.stop(SIGKILL)
        chiller.start_with(supply=333)
        stream.wait_latest("the restarted device's values", lambda latest: latest == values | {"supply": 23.3})


MISTAKES = [
    ("modbus", {"field": "heat", "holdingRegister": 0, "type": "int16"}, None),
    ("modbus", {"field": "haet", "holdingRegister": 0, "type": "int16"}, "unknown-field"),
    ("modbus", {"field": "count", "holdingRegister": 0, "type": "int16"}, "missing-field"),
    ("modbus", {"field": "heat", "coil": 0}, "type-mismatch"),
    ("modbus", {"field": "heat", "inputRegister": 0, "bit": 0}, "type-mismatch"),
    ("modbus", {"field": "heat", "inputRegister": 0}, "missing-parameter"),
    ("modbus", {"field": "heat", "inputRegister": 0, "holdingRegister": 0, "type": "int16"}, "invalid-parameter"),
    ("modbus", {"field": "count", "inputRegister": 0, "type": "float32"}, "missing-field type-mismatch"),
    ("modbus", {"field": "count", "inputRegister": 0, "type": "int16", "scale": 0.1}, "missing-field type-mismatch"),
    ("opc-ua", {"field": "heat", "node": "ns=2;i=7"}, None),
    ("opc-ua", {"field": "heat", "node": "Pump.Heat"}, "invalid-parameter"),
    ("opc-ua", {"field": "place.x", "node": "i=7"}, "missing-field"),
]


def test_check_refuses_a_mapping_that_does_not_fit_its_stream():
    place = optional("place", "object", fields=[{"name": name, "type": "float"} for name in "xz"])
    fields = [TIME, {"name": "heat", "type": "float"}, optional("count", "integer"), place]
    for element, entry, codes in MISTAKES:
        stated = {"modbus": {"host": "plc", "registers": entry}, "opc-ua": {"url": "opc.tcp://plc", "nodes": entry}}
        checked = attempt(PENSTOCK, "check", "-o", "json", "-", stdin=json.dumps(fed(element, fields, stated[element])))
        found = json.loads(checked.stdout)["diagnostics"]
        assert sorted(problem["code"] for problem in found) == (codes or "").split(), (entry, found)
    assert "names `heat` or `place.z`" in found[0]["message"]
