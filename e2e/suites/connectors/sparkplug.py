"""Sparkplug B payloads, made by Google's protobuf from the field numbers of the specification."""

from typing import Any

from google.protobuf import descriptor_pb2, message_factory

INT8, INT16, INT32, INT64, FLOAT, BOOLEAN = 1, 2, 3, 4, 9, 11

FIELDS = {
    "Metric": {
        "name": (1, "string"),
        "alias": (2, "uint64"),
        "timestamp": (3, "uint64"),
        "datatype": (4, "uint32"),
        "is_historical": (5, "bool"),
        "is_null": (7, "bool"),
        "int_value": (10, "uint32"),
        "long_value": (11, "uint64"),
        "float_value": (12, "float"),
        "boolean_value": (14, "bool"),
    },
    "Payload": {"timestamp": (1, "uint64"), "metrics": (2, "message"), "seq": (3, "uint64")},
}


def _payload_class() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="sparkplug_b.proto")
    for message, fields in FIELDS.items():
        described = file.message_type.add(name=message)
        for name, (number, kind) in fields.items():
            more = {"label": "LABEL_REPEATED", "type_name": ".Metric"} if kind == "message" else {}
            described.field.add(name=name, number=number, type=f"TYPE_{kind.upper()}", **more)
    return message_factory.GetMessages([file])["Payload"]


Payload = _payload_class()


def payload(millis: int, *metrics: dict[str, object]) -> bytes:
    return bytes(Payload(timestamp=millis, metrics=metrics).SerializeToString())
