"""Each format over Kafka, against another implementation in both directions; a schema registry; files."""

import json
import os
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import fastavro
import pytest
import yaml
from calling import TOKEN, all_that_shows, secret, secrets, wait_outage
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from counterparts import COUNTERPARTS

from servers.certificates import Certificates
from servers.registry import Registry
from support.commands import attempt, run
from support.deployed import Deployed
from support.manifests import START, pipeline, publish, read, reading, step, stream
from support.waiting import wait_for

PENSTOCK = Path(os.environ["PENSTOCK_BIN"], "penstock")
LAT = "http://www.w3.org/2003/01/geo/wgs84_pos#lat"
PART = [{"name": "end", "type": "boolean"}, {"name": "sizes", "type": "list", "items": {"type": "float"}}]
FIELDS = [
    {"name": "device", "type": "string", "description": "Who <sent>\nit */"},
    {"name": "time", "type": "timestamp", "encoding": "epochMillis"},
    {"name": "since", "type": "timestamp"},
    {"name": "1st °C", "type": "float", "unit": "Cel", "means": "urn:plant:heat"},
    {"name": "a b", "type": "integer"},
    {"name": "a_b", "type": "integer", "optional": True},
    {"name": "aB", "type": "string"},
    {"name": "state", "type": "string", "oneOf": ["OFF", "ON"]},
    {"name": "at", "type": "object", "optional": True, "fields": [{"name": "lat", "type": "float", "means": LAT}]},
    {"name": "list", "type": "list", "items": {"type": "object", "fields": PART}},
    {"name": "grid", "type": "list", "items": {"type": "list", "items": {"type": "integer"}}},
]
# What a producer with a schema of its own would state.
STATED = {
    "since": {"number": 20},
    "a b": {"wireType": "sint64"},
    "a_b": {"wireType": "sfixed32"},
    "state": {"wireType": "enum"},
}


def events(device):
    time = datetime.fromtimestamp(START, UTC)
    parts = [{"end": True, "sizes": [1.5, -2.0]}, {"end": False, "sizes": []}]
    since, early = datetime(2024, 3, 5, 10, 0, 0, 123456, UTC), datetime(1969, 12, 31, 23, 59, 59, 500000, UTC)
    rows = [
        [time, since, 0.1 + 0.2, 2**63 - 1, -7, ' <é> & "😀" ]]>\n', "ON", {"lat": 53.5}, parts, [[1, -2], [], [3]]],
        [time, early, 21.0, -(2**53) - 1, None, "x", "ON", None, [], []],
        [time, since, 0.0, 0, 0, "", "OFF", {"lat": 0.0}, parts[1:], [[0]]],
    ]
    return [dict(zip((field["name"] for field in FIELDS), [device, *row], strict=True)) for row in rows]


@pytest.mark.filterwarnings("ignore:ConjunctiveGraph")
def test_every_format_is_read_from_and_written_for_another_implementation(namespace, kafka, tmp_path):
    def counterpart(format, *whose):
        return COUNTERPARTS[format](run(PENSTOCK, "schema", tmp_path / "main.yaml", *whose), FIELDS, tmp_path)

    stated = [field | STATED.get(field["name"], {}) for field in FIELDS]
    time = {"field": "time", "idleAfter": "1s"}
    streams = [stream(it, fields=stated, time=time, grounding={"topic": it, "format": it}) for it in COUNTERPARTS]
    sinks = [step(f"to-{it}", "kafka-publisher", "all", topic=f"to-{it}", format=it) for it in COUNTERPARTS]
    steps = [*map(read, COUNTERPARTS), step("all", "union", *COUNTERPARTS), *sinks]
    main = Deployed(namespace, kafka, [*streams, pipeline(*steps)])
    (tmp_path / "main.yaml").write_text(yaml.safe_dump_all(main.documents, sort_keys=False))
    main.apply()
    # This one makes the JSON-LD parser panic.
    main.send([{"@context": {"a": {"@id": "urn:a", "@container": "@graph"}}, "a": {"@list": [1]}}], "jsonld")

    bell, expected = events("bell")[1] | {"aB": "\a"}, []
    for format in COUNTERPARTS:
        messages = list(map(counterpart(format, f"--stream={format}").encode, events(format)))
        main.send([messages[0], messages[0][:-8], *messages[1:]], format)
        expected += events(format)
    main.send([counterpart("json", "--stream=json").encode(bell)], "json")

    for format in COUNTERPARTS:
        due, decode = (
            expected if format == "xml" else [*expected, bell],
            counterpart(format, f"--step=to-{format}").decode,
        )
        found = [decode(record.value()) for record in kafka.records(namespace.topic(f"to-{format}"), len(due))]
        assert sorted(found, key=lambda it: it["device"]) == sorted(due, key=lambda it: it["device"]), format
    letters = {(letter["step"], letter["reason"]) for letter in main.dead_letters(len(COUNTERPARTS) + 2)}
    assert letters == {("to-xml", "refused"), *((format, "undecodable") for format in COUNTERPARTS)}


@pytest.mark.full
def test_a_registry_gives_writers_schemas_and_takes_ours_while_it_comes_and_goes(namespace, kafka, tmp_path):
    def context(topic):
        return SerializationContext(namespace.topic(topic), MessageField.VALUE)

    def serializer(value_type, *references):
        fields = {"extra": ["null", "string"], "value": value_type, "device": "string"}
        fields["time"] = {"type": "long", "logicalType": "timestamp-micros"}
        schema = {"type": "record", "name": "Reading", "fields": [{"name": k, "type": v} for k, v in fields.items()]}
        serialize = AvroSerializer(client, Schema(json.dumps(schema), "AVRO", list(references)))
        time = datetime.fromtimestamp(START, UTC)
        return lambda value: serialize(reading(0, value) | {"time": time, "extra": None}, context("readings"))

    def values(count):
        decode = AvroDeserializer(client)
        return [
            decode(it.value(), context("results"))["value"] for it in kafka.records(namespace.topic("results"), count)
        ]

    certificates = Certificates(tmp_path)
    namespace.apply(secrets(password=TOKEN, ca=certificates.ca.read_text()))
    with Registry("penstock", TOKEN, certificates) as server:
        access = {
            "url": server.url,
            "username": "penstock",
            "password": secret("password"),
            "tls": {"ca": secret("ca")},
        }
        source = stream(grounding={"topic": "readings", "format": "avro", "registry": access})
        sink = step("results", "kafka-publisher", topic="results", format="avro", registry=access)
        main = Deployed(namespace, kafka, [source, pipeline(read(), sink)])
        login = {"basic.auth.user.info": f"penstock:{TOKEN}", "ssl.ca.location": str(certificates.ca)}
        client = SchemaRegistryClient({"url": server.start().url, **login})
        money = {"type": "fixed", "name": "Money", "size": 8, "logicalType": "decimal", "precision": 9, "scale": 2}
        client.register_schema("shared types", Schema(json.dumps(money), "AVRO"))
        older = list(map(serializer(["string", "int"]), [1, 2]))
        newer = serializer("Money", SchemaReference("Money", "shared types", 1))(Decimal("3.00"))
        server.stop()

        main.send(older)
        main.apply()
        assert "schema registry" in wait_outage(main)
        server.closed.add(subject := namespace.topic("results-value"))
        server.start()
        wait_for("the refusal to show", lambda: "not compatible" in wait_outage(main))
        server.closed.clear()
        assert values(2) == [1, 2] and len(server.subjects[subject]) == 1

        # A schema that it has seen needs no registry.
        server.stop()
        main.send(older[:1])
        assert len(kafka.records(namespace.topic("results"), 3)) == 3
        main.send([b"\0\xff\0\0\0foreign"])
        assert "no schema" in main.dead_letters(1)[0]["message"]
        main.send([b"\0\0\0\0\x63unknown", b"{}", newer])
        wait_for("the reader's outage", lambda: "`readings`: the schema registry" in wait_outage(main))
        server.start()
        assert values(4) == [1, 2, 1, 3]
        _, unknown, bare = (letter["message"] for letter in main.dead_letters(3))
        assert "no schema with the id 99" in unknown and "does not start with" in bare
        assert [request.path for request in server.requests].count(f"/schemas/ids/{older[0][4]}") == 1
        wait_for("the outage to end", lambda: "ServerUnavailable" not in str(main.status()["conditions"]))
        assert TOKEN not in all_that_shows(main)


@pytest.mark.parametrize("codec", ["null", "deflate", "bzip2"])
def test_run_reads_avro_containers(codec, tmp_path):
    types = {"value": "int", "device": {"type": "enum", "name": "Device", "symbols": ["one"]}, "time": "long"}
    schema = {"type": "record", "name": "Reading", "fields": [{"name": k, "type": v} for k, v in types.items()]}
    readings = [reading(second, second) for second in range(500)]
    with (tmp_path / "in.avro").open("wb") as file:
        fastavro.writer(file, schema, readings, codec, sync_interval=1000)
    (tmp_path / "main.yaml").write_text(yaml.safe_dump_all([stream(), pipeline(read(), publish())]))
    done = attempt(PENSTOCK, "run", tmp_path / "main.yaml", f"--input=readings={tmp_path / 'in.avro'}")
    if codec == "bzip2":
        assert done.returncode == 1 and "deflate, snappy or none" in done.stderr
    else:
        assert list(map(json.loads, done.stdout.splitlines())) == readings, done.stderr
