"""Where a query's errors point; and on the cluster, its export and its state across an edit."""

import json

import pytest
import yaml

from suites.languages.replay import PENSTOCK
from support.commands import attempt, run
from support.deployed import Deployed
from support.manifests import START, publish, reading, resource, stream

TOTALS = """INSERT INTO totals
SELECT device, window_end, SUM(value) AS total, MAX(time) AS latest
FROM readings
GROUP BY device, TUMBLE(10s)
HAVING total > {}
"""


@pytest.mark.parametrize(
    "scalar",
    [
        "|  # a note\n    SELECT 'ö' AS a,\n\n      wrong\n    FROM readings",
        ">-\n    SELECT 'it''s' AS a,\n    wrong FROM readings",
        "SELECT 'ö' AS a,\n    wrong FROM readings",
        "'SELECT ''ö'' AS a,\n    wrong FROM readings'",
        '"SELECT \\"device\\",\\n \'\\u00f6\\\\\' AS a, \\\n    \\ wrong\\tFROM readings"',
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_error_points_into_the_file(scalar, newline, tmp_path):
    head = yaml.safe_dump(stream()) + "---\napiVersion: penstock.dev/v1alpha1\nkind: Pipeline\nmetadata: {name: p}\n"
    text = f"{head}spec:\n  query: {scalar}\n"
    (tmp_path / "p.yaml").write_text(text, newline=newline)
    [found] = json.loads(attempt(PENSTOCK, "check", tmp_path, "--output=json").stdout)["diagnostics"]
    assert found["code"] == "unknown-field"
    assert text.split("\n")[found["line"] - 1][found["column"] - 1 :].startswith("wrong")


def test_the_webhook_names_the_place_in_the_query(namespace):
    namespace.apply(*namespace.manifests(yaml.safe_dump(stream())))
    wrong = yaml.safe_dump(resource("Pipeline", "wrong", query="SELECT device\nFROM readings ORDER BY value"))
    done = attempt("kubectl", "apply", "-n", namespace.name, "-f", "-", stdin=wrong)
    assert done.returncode != 0
    assert "query line 2, column 15: ORDER BY is not supported" in done.stderr


@pytest.mark.full
def test_a_window_outlasts_a_new_threshold_and_feeds_another_query(namespace, kafka):
    reader = resource("Pipeline", "reader", query="SELECT total, latest FROM totals", steps=[publish()])
    main = resource("Pipeline", "main", query=TOTALS.format(5), tasks=2)
    deployed = Deployed(namespace, kafka, [stream(key=["device"]), reader, main])
    deployed.send([reading(1, 7), reading(12, 1), reading(15, 2)])
    deployed.start()
    assert deployed.results(1) == [{"total": 7, "latest": START + 1}]
    status = run(PENSTOCK, "status", "main", "-n", namespace.name)
    assert any(line.split()[:2] == ["totals-window", "window-aggregate"] for line in status.splitlines())

    deployed.apply(query=TOTALS.format(3))
    namespace.wait_ready("main")
    deployed.send([reading(17, 1), reading(30)])
    assert deployed.results(2)[1:] == [{"total": 4, "latest": START + 17}]
