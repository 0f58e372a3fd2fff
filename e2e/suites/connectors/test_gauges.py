"""The `prometheus` sink, scraped by a real Prometheus."""

import pytest

from servers.prometheus import Prometheus
from suites.connectors.storing import ODD_EVENT, ODD_NAME, ODD_TEXT, Storing
from support.manifests import START, reading, step
from support.waiting import wait_for


@pytest.mark.full
def test_prometheus_reads_the_latest_values_of_a_bounded_number_of_series(namespace, kafka, tmp_path):
    gauges = step("gauges", "prometheus", prefix="pump", labels=["device", ODD_NAME], maxSeries=10, expireAfter="1h")
    run = Storing(namespace, kafka, gauges)
    run.send(
        [ODD_EVENT | {"value": 5}, reading(9, 2, "two"), reading(8, 1, "two"), reading(9, 3, "three")], partition=0
    )
    run.start()
    (letter,) = run.dead_letters(1)
    assert letter["original"]["device"] == "three" and "maxSeries" in letter["message"]

    (service,) = run.status()["services"]
    with Prometheus(
        tmp_path, f"{namespace.get('service', service['name'])['spec']['clusterIP']}:{service['port']}"
    ) as server:
        server.start()
        series = wait_for("a scrape", lambda: server.query('{__name__=~"pump_.*"}'))
    assert {(it["metric"]["__name__"], it["metric"]["device"]): float(it["value"][1]) for it in series} == {
        ("pump_event_timestamp_seconds", "one"): START,
        ("pump_value", "one"): 5,
        ("pump_heat_celsius", "one"): 0.1,
        ("pump_on", "one"): 1,
        ("pump_at_lat", "one"): -1e-7,
        ("pump_event_timestamp_seconds", "two"): START + 9,
        ("pump_value", "two"): 2,
    }
    assert {it["metric"].get("a_b_drop_x") for it in series} == {ODD_TEXT, None}

    run.step("gauges")["with"]["expireAfter"] = "1ms"
    run.apply()
    (pod,) = run.pods("gauges")
    wait_for("the series to expire", lambda: "device=" not in pod.fetch("/metrics", service["port"]))
