"""Queries give what SQLite gives on the same rows, nulls included. It needs no cluster."""

import json
import random
import sqlite3

import pytest
import yaml

from suites.languages.replay import PENSTOCK
from support.commands import attempt

FIELDS = [
    {"name": "t", "type": "timestamp", "encoding": "epochSeconds"},
    {"name": "id", "type": "integer"},
    *({"name": name, "type": kind, "optional": True} for name, kind in [("i", "integer"), ("j", "integer")]),
    *({"name": name, "type": kind, "optional": True} for name, kind in [("x", "float"), ("w", "string")]),
    {"name": "k", "type": "string", "optional": True},
]
STREAMS = ["a", "b", "c"]
WORDS = ["", "pump", "Pump 2", " fan ", "a_b", "100%", "it's", "höhe", 'say "a"\\']

# Each kind of value, with the ways to make one. I, F, T and B stand for an integer, a float, a text and a truth.
LEAVES = {"I": ["i", "j", "id", "2", "0", "-3"], "F": ["x", "1.5", "-0.25"], "T": ["w", "k", "'pump'", "'it''s'"]}
LEAVES["B"] = ["i > 0", "x < 1", "k = 'p'", "w IS NULL"]
CHOICES = ["CASE WHEN {B} THEN {0} END", "CASE WHEN {B} THEN {0} WHEN {B} THEN {0} ELSE {0} END", "COALESCE({0}, {0})"]
CHOICES += ["CASE {I} WHEN 1 THEN {0} WHEN {I} THEN {0} ELSE {0} END", "NULLIF({0}, {0})", "IIF({B}, {0}, {0})"]
FORMS = {
    "I": ["{I} + {I}", "{I} - ({I})", "({I}) * {I}", "({I}) / 2", "({I}) % 3", "- ({I})", "ABS({I})", "LENGTH({T})"],
    "F": ["{F} + {I}", "({F}) * ({F})", "{I} - {F} - {F}", "({F}) / 4", "CAST({I} AS REAL)", "ABS({F})"],
    "T": ["{T} || {T}", "{T} || ({I})", "TRIM({T})", "LTRIM({T})", "RTRIM({T})", "REPLACE({T}, 'p', 'qq')"],
    "B": [
        "{B} AND {B}",
        "{B} OR {B}",
        "NOT {B}",
        "NOT ({B})",
        "({B}) AND ({B})",
        "({B}) IS NOT TRUE",
        "({B}) IS FALSE",
    ],
}
FORMS["I"] += ["CAST({F} AS INTEGER)", "INSTR({T}, 'p')", "SIGN({I})"]
FORMS["T"] += ["SUBSTR({T}, 2)", "SUBSTR({T}, 1 + ABS({I}), 3)", "SUBSTR({T}, 0, 2)", "CAST({I} AS TEXT)"]
FORMS["B"] += ["{I} <> {I}", "{F} <= {I}", "{T} < {T}", "{T} = {T}", "{F} IS NOT NULL", "({B}) IS NULL"]
FORMS["B"] += ["{I} IN (1, 2, 3)", "{I} NOT IN (1, {I})", "{I} NOT IN (2, NULL)", "{T} IN ('pump', {T})"]
FORMS["B"] += ["{I} BETWEEN {I} AND {I}", "{F} NOT BETWEEN 0 AND {I}", "{I} IS DISTINCT FROM {I}"]
FORMS["B"] += ["{T} LIKE 'p%'", "{T} NOT LIKE '%_m_'", "{T} LIKE '%!%' ESCAPE '!'", "{T} LIKE 'h_he'", "{T} LIKE '.*'"]
for kind in "IFT":
    FORMS[kind] += [choice.replace("{0}", f"{{{kind}}}") for choice in CHOICES]
AGGREGATES = ["COUNT(*)", "COUNT({T})", "SUM({I})", "SUM({F})", "AVG({I})", "MIN({F})", "MAX({I})", "MAX(t)", "MIN(x)"]
AGGREGATES += ["SUM(i)", "AVG(x)", "COUNT(*) FILTER (WHERE {B})", "AVG(x) FILTER (WHERE {B})", "COUNT(x)"]


def fill(chance, form, depth=2):
    """Replaces each {KIND} by an expression of its own."""

    def expression(kind):
        is_leaf = depth == 0 or chance.random() < 0.25
        return fill(chance, chance.choice(LEAVES[kind] if is_leaf else FORMS[kind]), depth - 1)

    first, *rest = form.split("{")
    return first + "".join(expression(part[0]) + part[2:] for part in rest)


def scalars(chance):
    return [fill(chance, "SELECT id, {I} AS p, {F} AS x, {T} AS i, {B} AS q FROM a WHERE {B} OR id % 2 = 0", 3)] * 2


def groups(chance):
    key = fill(chance, chance.choice(["k", "i", "{I} + id % 2", "({B}) AND id > 3"]), 1)
    sums = [*chance.sample(AGGREGATES, 4), "COUNT(DISTINCT {T})", "MAX(i) - MIN(j)"]
    columns = f"{key} AS g, " + fill(chance, ", ".join(f"{it} AS v{at}" for at, it in enumerate(sums)), 1)
    where, having = fill(chance, "WHERE {B} OR id % 2 = 0"), chance.choice(["", "HAVING COUNT(x) > 1 OR SUM(j) < 0"])
    hops = "a JOIN (SELECT 0 AS back UNION ALL SELECT 10 UNION ALL SELECT 20)"
    gaps = "SELECT *, COALESCE(t - LAG(t) OVER (PARTITION BY {0} ORDER BY t) > 4, 1) AS opens FROM a {1}"
    sessions = f"(SELECT *, SUM(opens) OVER (PARTITION BY {key} ORDER BY t) AS n FROM ({gaps.format(key, where)}))"
    numbered = f"(SELECT *, ROW_NUMBER() OVER (PARTITION BY {key} ORDER BY t) - 1 AS n FROM a {where})"
    tumbling, hopping = ("t / 20 * 20", "a", "s"), ("t / 10 * 10 - back", hops, "s")
    ours, by, (start, rows, theirs) = chance.choice(
        [
            ("a", ", TUMBLE(20s)", tumbling),
            ("a", ", TUMBLE(t, INTERVAL '20' SECOND)", tumbling),
            ("TABLE(TUMBLE(TABLE a, DESCRIPTOR(t), INTERVAL '20' SECONDS))", ", window_start, window_end", tumbling),
            ("a WINDOW HOPPING (SIZE 30 SECONDS, ADVANCE BY 10 SECONDS)", "", hopping),
            ("HOP(TABLE a, DESCRIPTOR(t), 10s, 30s)", ", window_start, window_end", hopping),
            ("a WINDOW SESSION (4 SECONDS)", "", ("MIN(t)", sessions, "n")),
            ("a", ", TUMBLE(3 ROWS)", ("MIN(t)", numbered, "n / 3")),
        ]
    )
    kept = f"{'COUNT(*) = 3' if rows == numbered else 1} AND ({having.removeprefix('HAVING') or 1})"
    return (
        f"SELECT window_start AS s, {columns} FROM {ours} {where} GROUP BY {key}{by} {having}",
        f"SELECT {start} AS s, {columns} FROM {rows} {where} GROUP BY g, {theirs} HAVING {kept}",
    )


def slides(chance):
    def over():
        frame = chance.choice(["ROWS BETWEEN 3 PRECEDING AND CURRENT ROW", "RANGE 6<s> PRECEDING", "ROWS 0 PRECEDING"])
        return f"OVER ({chance.choice(['', 'PARTITION BY k', 'PARTITION BY k, i > 0'])} ORDER BY t {frame})"

    sums = ", ".join(f"{it} {over()} AS v{at}" for at, it in enumerate(chance.sample(AGGREGATES, 3)))
    lags = "x - LAG(x) OVER (PARTITION BY k ORDER BY t) AS rise, LAG({T}, 2, 'none') OVER (ORDER BY t) AS earlier"
    query = fill(chance, f"SELECT id, {sums}, {lags} FROM a WHERE {{B}} OR id % 2 = 0", 1)
    return query.replace("<s>", "s"), query.replace("<s>", "")


def joins(chance):
    def on(left, right):
        keys = ["L.k = R.k", "R.i = L.j AND L.k = R.k", "L.i + 1 = ABS(R.j)", "L.i = R.x", "L.i < R.i OR L.k = R.k"]
        times = ["R.t BETWEEN L.t - 3<s> AND L.t + 5<s>", "R.t > L.t AND R.t - L.t <= 9<s>"]
        times += ["L.t >= R.t + 2<s> AND L.t < R.t + 12<s>"]
        return f"({chance.choice(keys)}) AND {chance.choice(times)}".replace("L.", f"{left}.").replace(
            "R.", f"{right}."
        )

    columns = "a.id AS l, b.id AS r, a.t AS t, COALESCE(a.x, b.x) AS x"
    query = chance.choice(
        [
            f"SELECT {columns} FROM a JOIN b ON {on('a', 'b')} WHERE a.w IS NOT NULL",
            f"SELECT {columns} FROM a, c AS b WHERE {on('a', 'b')}",
            f"SELECT {columns}, c.id FROM a JOIN b ON {on('a', 'b')} JOIN c ON {on(chance.choice('ab'), 'c')}",
            f"SELECT {columns} FROM a JOIN (SELECT * FROM a WHERE j <> 0) b ON {on('a', 'b')}",
            f"SELECT {columns}, k FROM a JOIN b <within> USING (k) WHERE <near>",
        ]
    )
    ours = query.replace("<s>", "s").replace("<within>", "WITHIN 4 SECONDS").replace("<near>", "TRUE")
    return ours, query.replace("<s>", "").replace("<within>", "").replace("<near>", "ABS(a.t - b.t) <= 4")


def unions(chance):
    query = """WITH kept AS (SELECT id AS n, {I} AS v, w AS k, k AS w FROM a WHERE {B} OR id % 2 = 0)
        SELECT n, v * 2.0 AS v, k FROM (
          SELECT * FROM kept UNION ALL SELECT id, {F}, k, {T} FROM b UNION ALL SELECT -n, n, w, k FROM kept WHERE v > 0
        ) AS everything WHERE w IS NULL OR v <> 1"""
    return [fill(chance, query)] * 2


def events(chance):
    def maybe(values):
        return None if chance.random() < 0.25 else chance.choice(values)

    time = 1_700_000_000
    for number in range(60):
        time += chance.choice([1, 1, 2, 3, 7])
        numbers = {"i": maybe(range(-2, 4)), "j": maybe(range(-2, 4)), "x": maybe([-1.5, 0.0, 0.25, 1.0, 2.0, 7.75])}
        yield {"t": time, "id": number, **numbers, "w": maybe(WORDS), "k": maybe("pq")}


def comparable(rows):
    """SQLite has no booleans, and its unions leave integers among floats."""
    plain = [[round(float(it), 9) + 0 if isinstance(it, int | float) else it for it in row] for row in rows]
    return sorted(plain, key=repr)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.full) for seed in range(1, 8))])
@pytest.mark.parametrize("kind", [scalars, groups, slides, joins, unions])
def test_results_are_those_of_sqlite(kind, seed, tmp_path):
    chance, database = random.Random(seed), sqlite3.connect(":memory:")
    database.execute("PRAGMA case_sensitive_like = true")
    queries = [kind(chance) for _ in range(16)]
    statements = [f"INSERT INTO q{at} SELECT {at} AS number, * FROM ({ours})" for at, (ours, _) in enumerate(queries)]
    specs = [("Pipeline", "queries", {"query": ";\n".join(statements)})]
    inputs = []
    for name in STREAMS if kind in (joins, unions) else STREAMS[:1]:
        rows = list(events(chance))
        database.execute(f"CREATE TABLE {name} ({', '.join(rows[0])})")
        database.executemany(f"INSERT INTO {name} VALUES (?, ?, ?, ?, ?, ?, ?)", [list(it.values()) for it in rows])
        (tmp_path / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        specs.append(("EventStream", name, {"fields": FIELDS, "grounding": {"topic": name}}))
        inputs += [f"--input={name}={tmp_path / name}.jsonl"] * (name != "c" or kind is joins)
    head = {"apiVersion": "penstock.dev/v1alpha1"}
    manifests = [head | {"kind": kind, "metadata": {"name": name}, "spec": spec} for kind, name, spec in specs]
    (tmp_path / "all.yaml").write_text(yaml.safe_dump_all(manifests))

    done = attempt(PENSTOCK, "run", tmp_path / "all.yaml", *inputs, f"--dead-letters={tmp_path / 'dead'}")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "dead").read_text() == ""
    results = [list(json.loads(line).values()) for line in done.stdout.splitlines()]
    assert len(results) > 10 * len(queries)
    for at, (ours, theirs) in enumerate(queries):
        assert comparable(row[1:] for row in results if row[0] == at) == comparable(database.execute(theirs)), ours
