"""The `files` sink, read back by pyarrow and Python, on a volume and on SeaweedFS."""

import csv
import json
import signal
from datetime import UTC, datetime

import pyarrow.dataset
import pyarrow.parquet
import pytest

from servers.process import HOST
from servers.seaweedfs import ACCESS_KEY, SeaweedFs
from suites.connectors.calling import secret
from suites.connectors.storing import ODD_EVENT, ODD_FIELDS, ODD_NAME, ODD_TEXT, Storing, run_step
from support.commands import kubectl, on_node
from support.manifests import TWO_DAYS, reading, step
from support.waiting import wait_for

NOTHING = dict.fromkeys(field["name"] for field in ODD_FIELDS)
EVENTS = [ODD_EVENT, NOTHING | reading(1, -1, "-x"), NOTHING | reading(TWO_DAYS) | {"tags": [], "parts": []}]


def write(folder, events=EVENTS, **parameters):
    (folder / "claims/archive").mkdir(parents=True)
    outcome = run_step(folder, "files", {"claim": "archive", "folder": "plant/pumps", **parameters}, events)
    assert outcome.succeeded and not outcome.letters, outcome.errors
    return sorted(path for path in (folder / "claims").rglob("*") if path.is_file())


def test_parquet_keeps_types_nesting_and_units_in_folders_by_date(tmp_path):
    first, _ = write(tmp_path)
    rows = pyarrow.dataset.dataset(first.parents[1], partitioning="hive").to_table().to_pylist()
    assert first.stem == rows[0]["penstock_id"] and len({row.pop("penstock_id") for row in rows}) == 3
    for row, event in zip(rows, EVENTS, strict=True):
        time = datetime.fromtimestamp(event["time"], UTC)
        assert row == event | {"time": time, "penstock_time": time, "penstock_date": str(time.date())}
    fields = json.loads(pyarrow.parquet.read_metadata(first).metadata[b"penstock.fields"])
    assert {field["name"]: field.get("unit") for field in fields}["heat"] == "Cel"


def test_csv_has_a_header_and_no_formula(tmp_path):
    first, _ = write(tmp_path, format="csv")
    with first.open(newline="") as file:
        odd, plain = csv.DictReader(file)
    assert (odd[ODD_NAME], odd["at.lat"], json.loads(odd["tags"])) == ("'" + ODD_TEXT, "-1e-7", ODD_EVENT["tags"])
    assert (plain["device"], plain["value"], plain["heat"], plain["time"]) == ("'-x", "-1", "", "2020-09-13T13:00:01Z")


def test_json_lines_are_rolled_by_size(tmp_path):
    events = [ODD_EVENT | {"value": value} for value in range(300)]
    files = write(tmp_path, events, format="jsonl", maxSize="0.02 MB")
    rows = sorted((json.loads(line) for file in files for line in file.open()), key=lambda row: row["value"])
    assert len(files) > 3 and all(file.stat().st_size < 40_000 for file in files)
    assert [{name: row[name] for name in ODD_EVENT} for row in rows] == events


@pytest.mark.full
def test_s3_gets_each_event_once_while_it_comes_and_goes_and_the_pod_is_killed(namespace, kafka, tmp_path):
    domain = f"{namespace.name}.svc.cluster.local"
    with SeaweedFs(tmp_path, domain) as server:
        # A Service gives the bucket its host name.
        metadata = {"name": "plant", "labels": {"kubernetes.io/service-name": "plant"}}
        endpoints = {"addressType": "IPv4", "endpoints": [{"addresses": [HOST]}]}
        namespace.apply(
            {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"clusterIP": "None"}},
            {"apiVersion": "discovery.k8s.io/v1", "kind": "EndpointSlice", "metadata": metadata, **endpoints},
        )
        bucket = {"bucket": "plant", "accessKey": secret("id"), "secretKey": secret("password"), "every": "1s"}
        by_host = {"url": f"http://{domain}:{server.port}", "addressing": "virtualHost"}
        run = Storing(
            namespace,
            kafka,
            step("by-path", "files", "readings", folder="by path", url=server.url, maxSize=0.05, **bucket),
            step("by-host", "files", "readings", folder="by host", **by_host, **bucket),
            id=ACCESS_KEY,
        )

        def values(folder):
            try:
                files = pyarrow.dataset.dataset(f"plant/{folder}", filesystem=server.client())
                return sorted(files.to_table().to_pydict().get("value", []))
            except OSError as error:
                raise AssertionError(error) from error

        def wait_values(count):
            for folder in ("by path", "by host"):
                wait_for(f"the files {folder}", lambda folder=folder: len(set(values(folder))) == count)
                assert values(folder) == [*range(count)]

        run.feed(range(500))
        run.apply()
        run.wait_outage("cannot be reached")
        server.start()
        run.wait_outage("NoSuchBucket")
        server.client().create_dir("plant")
        wait_values(500)

        # With the commit far off, the pod dies after it has written files that Kafka knows nothing of.
        run.apply(commitInterval="30s")
        namespace.wait_ready(run.name)
        run.feed(range(500, 2500))
        wait_for("files before the commit", lambda: len(values("by path")) > 500)
        run.pods("by-path")[0].crash()
        server.stop(signal.SIGKILL)
        run.feed(range(2500, 3000))
        run.apply(commitInterval="100ms")
        server.start()
        wait_values(3000)
        run.assert_no_secret_shows()


@pytest.mark.full
def test_a_pod_writes_to_its_claim(namespace, kafka):
    name, folder = namespace.name, f"/var/lib/volumes/{namespace.name}"
    size, common = {"storage": "1Gi"}, {"accessModes": ["ReadWriteOnce"], "storageClassName": name}
    volume, claim = {"capacity": size, "hostPath": {"path": folder}}, {"resources": {"requests": size}}
    on_node("install", "-d", "-m", "777", folder)
    try:
        for kind, spec in (("PersistentVolume", volume), ("PersistentVolumeClaim", claim)):
            namespace.apply({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, "spec": common | spec})
        run = Storing(namespace, kafka, step("stored", "files", claim=name, folder="out", format="jsonl", every="1s"))
        run.feed(range(100))
        run.apply()

        def values():
            lines = on_node("find", folder, "-name", "*.jsonl", "-exec", "cat", "{}", "+").splitlines()
            return sorted(json.loads(line)["value"] for line in lines)

        wait_for("the files", lambda: values() == [*range(100)])
    finally:
        kubectl("delete", "persistentvolume", name, "--wait=false", "--ignore-not-found")
        on_node("rm", "-rf", folder)
