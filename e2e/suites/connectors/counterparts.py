"""Other people's implementations of each format, each set up from the schema that `penstock schema` prints.

An event is a dict by the declared names, in their order, with a `datetime` for each timestamp.
"""

import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

import cbor2
import fastavro
import msgpack
import rdflib
import thriftpy2
import xmlschema
from google.protobuf import descriptor_pb2, message_factory
from grpc_tools import protoc
from pyld import jsonld
from rdflib.collection import Collection
from thriftpy2.protocol import TBinaryProtocolFactory, TCompactProtocolFactory
from thriftpy2.thrift import TType
from thriftpy2.utils import deserialize, serialize

from support.commands import Document

EPOCH, MILLISECOND = datetime.fromtimestamp(0, UTC), timedelta(milliseconds=1)


@dataclass(frozen=True)
class Counterpart:
    encode: Callable[[Document], bytes]
    decode: Callable[[bytes], Document]


@dataclass(frozen=True)
class Spelling:
    """Turns events into a library's plain values and back. A timestamp is in text or in `epochMillis`."""

    fields: list[Document]
    times_as_text: bool = False

    def down(self, event: Document) -> Any:
        def scalar(field: Document, value: Any) -> Any:
            if "encoding" in field:
                return (value - EPOCH) // MILLISECOND
            return value.isoformat() if field["type"] == "timestamp" and self.times_as_text else value

        return _walk({"fields": self.fields}, event, scalar)

    def up(self, values: Any) -> Any:
        def scalar(field: Document, value: Any) -> Any:
            if field["type"] != "timestamp" or isinstance(value, datetime):
                return value
            return EPOCH + int(value) * MILLISECOND if "encoding" in field else datetime.fromisoformat(value)

        return _walk({"fields": self.fields}, values, scalar)


def _walk(field: Document, value: Any, scalar: Callable[[Document, Any], Any]) -> Any:
    """An object's values go by their order, since a format may have other names for them."""
    if value is None:
        return None
    if "fields" in field:
        members = zip(field["fields"], value.values() if isinstance(value, dict) else value, strict=True)
        return {member["name"]: _walk(member, each, scalar) for member, each in members}
    return [_walk(field["items"], item, scalar) for item in value] if "items" in field else scalar(field, value)


def plain(
    fields: list[Document], dumps: Callable[[Any], bytes], loads: Callable[[bytes], Any], text: bool
) -> Counterpart:
    spelling = Spelling(fields, text)

    def decode(message: bytes) -> Any:
        assert list(values := loads(message)) == [field["name"] for field in fields]
        return spelling.up(values)

    return Counterpart(lambda event: dumps(spelling.down(event)), decode)


def avro(text: str, fields: list[Document], _: Path) -> Counterpart:
    schema = json.loads(text)

    def named(of: Any, value: Any) -> Any:
        of = of[-1] if isinstance(of, list) else of
        if isinstance(value, dict):
            return {it["name"]: named(it["type"], each) for it, each in zip(of["fields"], value.values(), strict=True)}
        return [named(of["items"], item) for item in value] if isinstance(value, list) else value

    def encode(event: Document) -> bytes:
        fastavro.schemaless_writer(out := io.BytesIO(), schema, named(schema, event), strict=True)
        return out.getvalue()

    return Counterpart(
        encode, lambda message: Spelling(fields).up(fastavro.schemaless_reader(io.BytesIO(message), schema))
    )


def protobuf(text: str, fields: list[Document], folder: Path) -> Counterpart:
    (folder / "event.proto").write_text(text)
    options = [f"-I{folder}", f"-I{files('grpc_tools') / '_proto'}", "--include_imports", f"-o{folder}/set"]
    assert protoc.main(["protoc", *options, "event.proto"]) == 0, text
    compiled = descriptor_pb2.FileDescriptorSet.FromString((folder / "set").read_bytes())
    event_type, spelling = message_factory.GetMessages(compiled.file)["penstock.Event"], Spelling(fields)

    def fill(message: Any, value: Any) -> Any:
        if isinstance(value, datetime):
            message.seconds, rest = divmod(value - EPOCH, timedelta(seconds=1))
            message.nanos = rest.microseconds * 1000
            return message
        message.SetInParent()
        for field, each in zip(
            message.DESCRIPTOR.fields, value.values() if isinstance(value, dict) else [value], strict=True
        ):
            if field.is_repeated and field.message_type:
                for item in each:
                    fill(getattr(message, field.name).add(), item)
            elif field.is_repeated:
                getattr(message, field.name).extend(each)
            elif each is not None and field.message_type:
                fill(getattr(message, field.name), each)
            elif each is not None:
                setattr(
                    message,
                    field.name,
                    field.enum_type.values_by_name[f"{field.enum_type.name}_{each}"].number
                    if field.enum_type
                    else each,
                )
        return message

    def values(message: Any) -> Any:
        if not hasattr(message, "DESCRIPTOR"):
            return message
        if message.DESCRIPTOR.name == "Timestamp":
            return EPOCH + timedelta(seconds=message.seconds, microseconds=message.nanos // 1000)
        found: list[Any] = []
        for field in message.DESCRIPTOR.fields:
            each = getattr(message, field.name)
            is_missing = field.has_presence and not message.HasField(field.name)
            found.append(None if is_missing else list(map(values, each)) if field.is_repeated else values(each))
        return found[0] if list(message.DESCRIPTOR.fields_by_name) == ["items"] else found

    return Counterpart(
        lambda event: bytes(fill(event_type(), spelling.down(event)).SerializeToString()),
        lambda message: spelling.up(values(event_type.FromString(message))),
    )


def thrift(text: str, fields: list[Document], protocol: Any) -> Counterpart:
    event_type = thriftpy2.load_fp(io.StringIO(text), f"events{abs(hash(text))}_thrift").Event
    spelling = Spelling(fields, times_as_text=True)

    def build(kind: Any, inner: Any, value: Any) -> Any:
        if kind == TType.STRUCT and value is not None:
            specs = zip(inner.thrift_spec.values(), value.values(), strict=True)
            return inner(**{spec[1]: build(spec[0], spec[2], each) for spec, each in specs})
        if kind == TType.LIST and value is not None:
            return [build(inner[0], inner[1], item) if isinstance(inner, tuple) else item for item in value]
        return inner._NAMES_TO_VALUES[f"{inner.__name__}_{value}"] if hasattr(inner, "_NAMES_TO_VALUES") else value

    def values(value: Any) -> Any:
        if hasattr(value, "thrift_spec"):
            return [values(getattr(value, spec[1])) for spec in value.thrift_spec.values()]
        return list(map(values, value)) if isinstance(value, list) else value

    return Counterpart(
        lambda event: bytes(serialize(build(TType.STRUCT, event_type, spelling.down(event)), protocol())),
        lambda message: spelling.up(values(deserialize(event_type(), message, protocol()))),
    )


def xml(text: str, fields: list[Document], _: Path) -> Counterpart:
    schema, spelling = xmlschema.XMLSchema(text), Spelling(fields, times_as_text=True)

    def build(declared: Any, value: Any) -> ElementTree.Element:
        element = ElementTree.Element(declared.name)
        if isinstance(value, dict):
            members = zip(declared, value.values(), strict=True)
            element.extend(build(member, each) for member, each in members if each is not None)
        elif isinstance(value, list):
            element.extend([build(declared[0], item) for item in value])
        else:
            element.text = value if isinstance(value, str) else json.dumps(value)
        return element

    def values(declared: Any, element: ElementTree.Element | None) -> Any:
        if element is None:
            return None
        if declared.type.is_simple():
            return declared.type.decode(element.text or "") if "dateTime" not in declared.type.name else element.text
        if declared[0].max_occurs is None:
            return [values(declared[0], item) for item in element]
        return [values(member, element.find(member.name)) for member in declared]

    def encode(event: Document) -> bytes:
        schema.validate(root := build(schema.elements["event"], spelling.down(event)))
        return bytes(ElementTree.tostring(root, "utf-16", xml_declaration=True))

    def decode(message: bytes) -> Any:
        schema.validate(root := ElementTree.fromstring(message))
        return spelling.up(values(schema.elements["event"], root))

    return Counterpart(encode, decode)


def _predicate(field: Document) -> rdflib.URIRef:
    return rdflib.URIRef(field.get("means", f"https://penstock.dev/ns/field#{quote(field['name'], safe='')}"))


def _graph(fields: list[Document], event: Document) -> rdflib.Graph:
    graph = rdflib.Graph()

    def term(field: Document, value: Any) -> Any:
        if "items" in field:
            items = [term(field["items"], item) for item in value]
            return Collection(graph, rdflib.BNode(), items).uri if items else rdflib.RDF.nil
        if "fields" not in field:
            return rdflib.Literal(value)
        node = rdflib.BNode()
        for member in field["fields"]:
            if (each := value[member["name"]]) is not None:
                graph.add((node, _predicate(member), term(member, each)))
        return node

    term({"fields": fields}, event)
    return graph


def _event(fields: list[Document], graph: rdflib.Graph) -> Any:
    def value(field: Document, term: Any) -> Any:
        if term is None:
            return None
        if "items" in field:
            return [value(field["items"], item) for item in Collection(graph, term)]
        if "fields" in field:
            return {it["name"]: value(it, graph.value(term, _predicate(it), any=False)) for it in field["fields"]}
        return term.toPython()

    [root] = graph.subjects(rdflib.RDF.type, rdflib.URIRef("https://penstock.dev/ns/epa#Event"))
    return value({"fields": fields}, root)


def turtle(_: str, fields: list[Document], __: Path) -> Counterpart:
    """rdflib keeps seven digits of a double in Turtle, and all in N-Triples, which is Turtle too."""

    def encode(event: Document) -> bytes:
        is_exact = all(float(f"{it:e}") == it for it in event.values() if isinstance(it, float))
        return _graph(fields, event).serialize(format="turtle" if is_exact else "nt", encoding="utf-8")

    return Counterpart(encode, lambda message: _event(fields, rdflib.Graph().parse(data=message, format="turtle")))


def json_ld(text: str, fields: list[Document], _: Path) -> Counterpart:
    def encode(event: Document) -> bytes:
        expanded = jsonld.from_rdf(_graph(fields, event).serialize(format="nt"), {"format": "application/n-quads"})
        return json.dumps(jsonld.compact(expanded, json.loads(text))).encode()

    def decode(message: bytes) -> Any:
        expanded = json.dumps(jsonld.expand(json.loads(message)))
        return _event(fields, rdflib.Graph().parse(data=expanded, format="json-ld"))

    return Counterpart(encode, decode)


# Each is given the schema, the fields and a folder.
COUNTERPARTS: dict[str, Callable[[str, list[Document], Path], Counterpart]] = {
    "json": lambda _, fields, __: plain(fields, lambda it: json.dumps(it).encode(), json.loads, text=True),
    "xml": xml,
    "avro": avro,
    "protobuf": protobuf,
    "thrift": lambda text, fields, _: thrift(text, fields, TBinaryProtocolFactory),
    "thrift-compact": lambda text, fields, _: thrift(text, fields, TCompactProtocolFactory),
    "cbor": lambda _, fields, __: plain(fields, cbor2.dumps, cbor2.loads, text=False),
    "msgpack": lambda _, fields, __: plain(
        fields, lambda it: msgpack.packb(it, datetime=True), lambda it: msgpack.unpackb(it, timestamp=3), text=False
    ),
    "jsonld": json_ld,
    "turtle": turtle,
}
