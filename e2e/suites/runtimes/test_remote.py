"""Elements and producers that run at a host outside the cluster."""

import json
import os
import signal
from pathlib import Path

import pytest
import yaml
from hosts import PROGRAMS, Host

from support.commands import ROOT, run
from support.deployed import Deployed, assert_same
from support.manifests import TWO_DAYS, pipeline, publish, read, reading, step, stream
from support.python import install_sdk, program
from support.waiting import wait_for

RIVER = ROOT / "element-images/rust/examples/river"
SPIKE = [PROGRAMS / "examples/spike"]
# Kafka puts them on both of two partitions.
DEVICES = "abcdef"


def spiking(manifests, limit=10, element="spike", replicas=1, **spec):
    spike = step("spike", element, field="value", limit=limit, weight=0.5) | {"replicas": replicas}
    return [*manifests, stream(key=["device"]), pipeline(read(), spike, publish(), **spec)]


def readings(start, end):
    return [reading(at, at * at * (3 + n) % 101, it) for at in range(start, end) for n, it in enumerate(DEVICES)]


def spikes(events, limit=10):
    """What the element makes of them. Each result depends on all the device's earlier events."""
    means, found = {}, []
    for event in events:
        mean = means.get(event["device"], float(event["value"]))
        if abs(event["value"] - mean) > limit:
            found.append(event | {"usual": mean})
        means[event["device"]] = mean + 0.5 * (event["value"] - mean)
    return found


def finish(deployed, expected):
    deployed.send(reading(TWO_DAYS, 0, device) for device in DEVICES)
    assert_same(deployed.results(len(expected)), expected)


def wait_unhealthy(namespace, words, name="main"):
    def probe():
        conditions = {it["type"]: it for it in namespace.get("pipeline", name).get("status", {}).get("conditions", [])}
        healthy = conditions.get("Healthy", {})
        assert healthy.get("status") == "False" and words in healthy["message"], healthy
        assert conditions["Ready"]["status"] == "False", conditions["Ready"]
        return healthy["message"]

    return wait_for(f"`Healthy` to say: {words}", probe)


def test_a_remote_producer_feeds_a_remote_element_until_they_are_deleted(namespace, kafka, tmp_path):
    river = Host([PROGRAMS / "examples/river"], tmp_path / "river", "--manifests", RIVER / "stream.yaml")
    # The lease outlasts the test, so only a DELETE can detach.
    with river.start(), Host(SPIKE, tmp_path / "spike", "--lease=3600", tls=True).start() as spike:
        waves = namespace.manifests((RIVER / "pipeline.yaml").read_text())
        namespace.apply(*river.imported(""), *spike.imported("spike"), *waves)
        namespace.wait_ready("waves")
        found = kafka.events(namespace.topic("waves"), at_least=1)
        assert all(abs(event["level"] - event["usual"]) > 0.6 for event in found)
        assert [(it["pipeline"], it["state"]) for it in spike.invocations("spike")] == [("waves", "running")]
        (proxy,) = namespace.pods("penstock.dev/pipeline=waves,penstock.dev/stage=wave")
        wait_for("the host's metrics", lambda: proxy.metrics().total("penstock_step_events_out_total", step="wave"))

        namespace.kubectl("delete", "pipeline/waves", "eventstream/river")
        assert not spike.invocations("spike") and not spike.children()
        wait_for("the producer to be detached", lambda: not river.invocations("river-gauge"))


@pytest.mark.full
def test_nothing_is_lost_or_doubled_when_the_host_is_down_at_first_and_dies_midway(namespace, kafka, tmp_path):
    with Host(SPIKE, tmp_path / "host").start() as host:
        deployed = Deployed(namespace, kafka, spiking(host.imported("spike")))
        host.stop()
        deployed.send(readings(0, 500))
        deployed.apply()
        assert "spike" in wait_unhealthy(namespace, f"{host.address} cannot be reached")

        host.start()
        deployed.results(1)
        deployed.send(readings(500, 3000))
        (child,) = host.children()
        host.crash()
        # It is a zombie until somebody reaps it.
        wait_for("the invocation to end with its host", lambda: not has_program(child))
        deployed.send(readings(3000, 3500))

        host.start()
        deployed.results(len(spikes(readings(0, 3400))))
        deployed.send(readings(3500, 6000))
        os.kill(host.children()[0], signal.SIGKILL)
        finish(deployed, spikes(readings(0, 6000)))
        namespace.wait_condition("pipeline", "main", "Healthy")


def has_program(pid):
    return Path(f"/proc/{pid}/exe").exists()


@pytest.mark.full
def test_a_wrong_token_is_named_and_a_lost_proxy_detaches(namespace, kafka, tmp_path):
    with Host(SPIKE, tmp_path / "host", "--lease=8").start() as host:
        _, element = host.imported("spike")
        deployed = Deployed(namespace, kafka, spiking([host.secret("not-the-right-token"), element]))
        deployed.apply()
        assert "not-the-right-token" not in wait_unhealthy(namespace, "401: the token is wrong")
        assert not host.children()

        namespace.apply(host.secret(host.token))
        (proxy,) = deployed.pods("spike")
        wait_for("the new token to arrive", lambda: proxy.hurry() or host.invocations("spike"), every=2)
        namespace.wait_ready("main")

        proxy.signal(signal.SIGSTOP)
        wait_for("the lease to end", lambda: not host.invocations("spike"))
        assert not host.children()
        proxy.signal(signal.SIGCONT)
        deployed.send(readings(0, 100))
        finish(deployed, spikes(readings(0, 100)))


@pytest.mark.full
def test_one_host_runs_several_invocations_and_takes_edits(new_namespace, kafka, tmp_path):
    with Host(SPIKE, tmp_path / "host", "--max-invocations=3").start() as host:
        renamed = spiking(host.imported("", "--prefix=their-"), 30, "their-spike")
        wide = Deployed(new_namespace(), kafka, spiking(host.imported("spike"), replicas=2, tasks=2), partitions=2)
        narrow, late = (Deployed(new_namespace(), kafka, renamed) for _ in range(2))
        for deployed in (wide, narrow):
            deployed.send(readings(0, 200))
            deployed.apply()
        wait_for("three invocations", lambda: [it["state"] for it in host.invocations("spike")] == ["running"] * 3)
        late.apply()
        finish(wide, spikes(readings(0, 200)))
        finish(narrow, spikes(readings(0, 200), 30))
        wait_unhealthy(late.namespace, "it is full")

        wide.namespace.kubectl("delete", "pipeline", "main")
        late.namespace.wait_ready("main")
        late.step("spike")["with"]["limit"] = 45
        late.apply(onStateChange="reset")
        late.namespace.wait_ready("main")
        late.send(readings(0, 200))
        finish(late, spikes(readings(0, 200), 45))
        assert len(host.invocations("spike")) == 2


@pytest.mark.full
def test_a_python_program_is_a_host_too(namespace, kafka, tmp_path):
    with Host(program(install_sdk(tmp_path / "sdk"), "above"), tmp_path / "host").start() as host:
        steps = read(), step("high", "above", field="value", limit=50), publish()
        deployed = Deployed(namespace, kafka, [*host.imported("above"), stream(), pipeline(*steps)])
        deployed.send(readings(0, 100))
        deployed.start()
        expected = [event for event in readings(0, 100) if event["value"] > 50]
        assert_same(deployed.results(len(expected)), expected)
        namespace.kubectl("delete", "pipeline", "main")
        assert not host.children()


@pytest.mark.full
def test_a_host_refuses_what_it_cannot_trust_and_reports_what_cannot_start(kafka, tmp_path):
    with Host(SPIKE, tmp_path / "host").start() as host:
        (tmp_path / "all.yaml").write_text(yaml.safe_dump_all(spiking(host.imported("spike")[1:])))
        graphs = json.loads(run(PROGRAMS / "penstock", "plan", tmp_path / "all.yaml", "-o", "jsonld"))["@graph"]
        graph = next(it for it in graphs if it.pop("remote", None))
        graph["steps"][0]["with"]["field"] = "absent"

        def put(body, id="one"):
            return host.ask(
                "PUT", f"spike/invocations/{id}", body if isinstance(body, bytes) else json.dumps(body).encode()
            )

        assert host.ask("GET", "healthz", authorization="")[0] == 200
        assert host.ask("GET", "spike", authorization="")[0] == 401
        assert host.ask("GET", "other")[0] == 404
        assert host.ask("GET", "spike", filler="x" * 20_000)[0] == 431
        assert "a epa:SemanticEventProcessingAgent" in host.ask("GET", "spike", accept="text/turtle")[1]
        assert put(b" " * 2_000_000)[0] == 413
        assert put(b"[" * 100_000)[0] == 422
        assert put(graph | {"tasks": 1000})[0] == 422
        assert put(graph, "..")[0] == 400
        assert not host.children()

        assert [put(graph)[0], put(graph)[0], put(graph | {"run": 9}, "two")[0]] == [201, 200, 409]
        wait_for("the cause", lambda: "`absent`" in json.loads(host.ask("GET", "spike/invocations/one")[1])["reason"])
        assert [host.ask(method, "spike/invocations/one")[0] for method in ("DELETE", "GET")] == [200, 404]
