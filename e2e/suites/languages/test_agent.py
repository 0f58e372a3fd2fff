"""The operator's own events are a stream, in which a SPARQL agent finds the service that aborts too often."""

from pathlib import Path

import pytest

from support.faults import frozen
from support.namespace import SYSTEM, Namespace
from support.waiting import wait_for

EXAMPLE = Path(__file__).parents[3] / "deploy/examples/aborting-services/aborting-services.yaml"
STREAM = """
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: operator-events}
spec: {lifecycle: v1}
"""
SERVICE = """
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: invoices}
spec:
  fields: [{name: amount, type: float}]
  grounding: {topic: invoices}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: billing}
spec:
  steps: [{name: invoices, stream: invoices}, {name: seen, element: log}]
"""


def topic_of(namespace):
    return f"penstock.{namespace.name}.operator-events.stream"


def test_a_service_that_aborts_too_often_is_reported(namespace, kafka):
    namespace.apply(*namespace.manifests(EXAMPLE.read_text()), *namespace.manifests(SERVICE))
    namespace.wait_ready("aborting-services")
    namespace.wait_ready("billing")
    (service,) = namespace.pods("penstock.dev/pipeline=billing")
    (agent,) = namespace.pods("penstock.dev/pipeline=aborting-services")

    service.crash()
    agent.crash()
    service.crash()

    (alert,) = kafka.events(namespace.topic("operations.unstable-services"), at_least=1)
    assert (alert["kind"], alert["name"], alert["aborts"], alert["owner"]) == ("Pipeline", "billing", 2, "Accounts")
    events = [event for event in kafka.events(topic_of(namespace), at_least=1) if event["name"] == "billing"]
    aborts = [(event["pod"], event["exitCode"]) for event in events if event["type"] == "epa:RunAborted"]
    assert aborts == [(service.name, 137)] * 2
    told = {(event["type"], event["condition"], event["reason"]) for event in events}
    assert {
        ("epa:LifecycleEvent", None, "Applied"),
        ("epa:ConditionChanged", "Ready", "Running"),
        ("epa:RunStarted", None, "Restarted"),
    } <= told


@pytest.mark.full
def test_a_namespace_hears_only_of_itself_and_the_topic_goes_with_the_stream(namespace, kafka):
    neighbour = Namespace.create()
    try:
        namespace.apply(STREAM)
        namespace.wait_condition("eventstream", "operator-events")
        neighbour.apply(*neighbour.manifests(SERVICE))
        neighbour.wait_ready("billing")
        assert not kafka.topics(f"penstock.{neighbour.name}.operator-events")
        assert {event["name"] for event in kafka.events(topic_of(namespace), at_least=1)} == {"operator-events"}
    finally:
        neighbour.delete()
    namespace.kubectl("delete", "eventstream", "operator-events")
    assert not kafka.topics(topic_of(namespace))


@pytest.mark.full
@pytest.mark.alone
def test_events_wait_out_an_outage_and_reconciling_does_not(namespace, kafka):
    namespace.apply(STREAM)
    namespace.wait_condition("eventstream", "operator-events")
    (broker,) = SYSTEM.pods("app.kubernetes.io/component=kafka")
    with frozen(broker):
        _, without_its_stream = namespace.manifests(SERVICE)
        namespace.apply(without_its_stream)
        namespace.wait_condition("pipeline", "billing", status="False", reason="Waiting")

    def is_told():
        return ("billing", "Waiting") in {(it["name"], it["reason"]) for it in kafka.events(topic_of(namespace))}

    wait_for("the event to be written", is_told)
