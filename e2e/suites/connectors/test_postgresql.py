"""The `postgresql` sink and `sql-enrich`, on a real PostgreSQL."""

from datetime import UTC, datetime

import psycopg
import pytest

from servers.broker import PASSWORD, USERNAME
from servers.certificates import Certificates
from servers.postgresql import Postgresql
from suites.connectors.calling import secret
from suites.connectors.storing import ODD_EVENT, ODD_FIELDS, ODD_NAME, ODD_TEXT, Storing, run_step
from support.faults import frozen
from support.manifests import READING_FIELDS, START, reading, step
from support.waiting import wait_for


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Postgresql(tmp_path_factory.mktemp("postgresql")) as server:
        yield server.start()


def login(server, **more):
    return {"url": server.url, "username": USERNAME, "password": secret("password"), **more}


def wait_values(server, table, expected):
    """Waits for the last, and then allows no gap and no double."""

    def values():
        return [value for (value,) in server.sql(f"SELECT value FROM {table} ORDER BY value")]

    wait_for("the rows", lambda: set(values()) >= set(expected))
    assert values() == sorted(expected)


def test_it_makes_its_table_for_any_names_and_sets_refused_rows_aside(server, tmp_path):
    names = ["xmin", "penstock_id", "é" * 40 + "1", "é" * 40 + "2"]
    fields = ODD_FIELDS + [{"name": name, "type": "integer", "optional": True} for name in names]
    parameters = login(server, table="public.odd; table")
    assert run_step(tmp_path, "postgresql", parameters, [reading(0)], READING_FIELDS).succeeded
    server.sql('DELETE FROM "odd; table"; ALTER TABLE "odd; table" ALTER device TYPE varchar(3), ADD CHECK (value > 0)')

    refused = [reading(1, 0), reading(2, 2, "too long"), reading(3, 3, "\0")]
    events = [ODD_EVENT | dict(zip(names, range(4), strict=True)), *refused, reading(4, 4)]
    outcome = run_step(tmp_path, "postgresql", parameters, events, fields)
    assert [letter["original"]["value"] for letter in outcome.letters] == [0, 2, 3], outcome.errors
    assert "check constraint" in outcome.letters[0]["message"]
    first, second = server.sql('SELECT * FROM "odd; table" ORDER BY time')
    time, odd = datetime.fromtimestamp(START, UTC), ODD_EVENT
    assert first[1:] == (
        time,
        "one",
        time,
        2**63 - 1,
        0.1,
        True,
        ODD_TEXT,
        -1e-7,
        odd["tags"],
        odd["parts"],
        0,
        1,
        2,
        3,
    )
    assert first[0] != second[0] and second[4:] == (4, *[None] * 10)
    described = "SELECT attname, col_description(attrelid, attnum) FROM pg_attribute"
    comments = dict(server.sql(f"""{described} WHERE attrelid = '"odd; table"'::regclass"""))
    assert ODD_NAME in comments and comments["heat"].startswith("It's \\ hot.\nUnit: Cel\nMeans: ")


@pytest.mark.parametrize(
    ("table", "columns", "complaint"),
    [
        ("types", "(heat integer)", "is integer, but its field needs double precision"),
        ("units", "(heat real); COMMENT ON COLUMN units.heat IS 'Unit: °F'", "holds °F"),
        ("needs", "(id serial, site text NOT NULL)", '`site` of table "needs" is NOT NULL'),
    ],
)
def test_a_table_that_does_not_fit_is_left_alone(server, tmp_path, table, columns, complaint):
    server.sql(f"CREATE TABLE {table} {columns}")
    outcome = run_step(tmp_path, "postgresql", login(server, table=table), [ODD_EVENT])
    assert not outcome.succeeded and complaint in outcome.errors and not outcome.letters, outcome.errors
    assert not server.sql(f"SELECT FROM pg_attribute WHERE attrelid = '{table}'::regclass AND attname = 'device'")


def test_a_user_who_may_only_insert_fills_a_table_that_is_there(server, tmp_path):
    assert run_step(
        tmp_path, "postgresql", login(server, table="theirs", username="postgres"), [reading(0, 1)]
    ).succeeded
    with psycopg.connect(server.url, user="postgres") as owner:
        owner.execute(
            "GRANT SELECT, INSERT ON theirs TO plant; GRANT SELECT, INSERT, UPDATE ON penstock_positions TO plant"
        )
    outcome = run_step(tmp_path, "postgresql", login(server, table="theirs"), [reading(0, 2)])
    assert server.sql("SELECT value FROM theirs ORDER BY value") == [(1,), (2,)], outcome.errors


def test_a_commit_whose_reply_is_lost_is_not_made_again(server, tmp_path):
    server.sql("""
        CREATE TABLE slow (value bigint);
        CREATE SEQUENCE commits;
        CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN IF nextval(''commits'') = 1 THEN PERFORM pg_sleep(3); END IF; RETURN NULL; END';
        CREATE CONSTRAINT TRIGGER linger AFTER INSERT ON slow INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION linger()
    """)
    outcome = run_step(tmp_path, "postgresql", login(server, table="slow", timeout="2s"), [reading(0, 7)])
    assert outcome.succeeded, outcome.errors
    # One insert in all, so the retry found that the commit which it had given up was through.
    assert server.sql("SELECT value, last_value FROM slow, commits") == [(7, 1)]


def test_a_query_adds_typed_fields_and_changes_nothing(server, tmp_path):
    server.sql("""
        CREATE TABLE pumps (tag text, top numeric, since timestamptz, spare boolean, serial bigint);
        INSERT INTO pumps VALUES ('a', 176.5, '2020-01-01 00:00Z', NULL, 9007199254740993), ('two', 1, now(), true, 1),
            ('two', 2, now(), true, 2), ('blank', NULL, now(), true, 3), ('zero', 0, now(), true, 4);
        CREATE SEQUENCE asked
    """)
    add = [
        {"name": "limit", "column": "top", "type": "float", "unit": "°F"},
        {"name": "since", "type": "timestamp"},
        {"name": "spare", "type": "boolean", "optional": True},
        {"name": "serial", "type": "integer"},
        {"name": "chance", "type": "float"},
    ]

    def enrich(query, devices):
        events = [reading(0, 0, device) for device in devices]
        return run_step(tmp_path, "sql-enrich", login(server, query=query, add=add), events, READING_FIELDS)

    query = "SELECT *, random() / top AS chance FROM pumps WHERE tag = $1 -- by tag"
    outcome = enrich(query, ["a", "x' OR tag = 'a", "two", "blank", "zero", "\0", "a"])
    assert len(outcome.events) == 2, outcome.errors
    first, cached = outcome.events
    assert first == cached
    assert [first[name] for name in ("limit", "since", "spare", "serial")] == [176.5, 1577836800, None, 2**53 + 1]
    assert [letter["original"]["device"] for letter in outcome.letters] == ["two", "zero", "\0"]
    assert "read-only" in enrich("SELECT *, nextval('asked') AS chance FROM pumps WHERE tag = $1;", ["a"]).errors
    assert "must give one column `chance`" in enrich("SELECT * FROM pumps WHERE tag = $1", ["a"]).errors


def test_rows_are_looked_up_and_stored_once_over_tls_while_the_server_comes_and_goes(namespace, kafka, tmp_path):
    tls = Certificates(tmp_path / "tls")
    with Postgresql(tmp_path, tls) as server:
        access = {"urlFrom": secret("url"), "tls": {"ca": secret("ca")}}
        add = [{"name": "twice", "type": "integer"}]
        run = Storing(
            namespace,
            kafka,
            step("doubled", "sql-enrich", query="SELECT 2 * $1::bigint AS twice", fields=["value"], add=add, **access),
            step("stored", "postgresql", table="readings", **access),
            url=server.url.replace("//", f"//{USERNAME}:{PASSWORD}@"),
            ca=tls.ca.read_text(),
        )
        run.feed(range(200))
        run.apply()
        run.wait_outage(f"PostgreSQL at {server.address}")
        server.start()
        wait_values(server, "readings", range(200))
        run.feed(range(200, 600))
        server.stop()
        run.feed(range(600, 700))
        server.start()
        wait_values(server, "readings", range(700))
        assert server.sql("SELECT count(DISTINCT penstock_id) FROM readings WHERE twice = 2 * value") == [(700,)]
        assert not run.dead_letters()
        unverified = login(server, table="readings", url=f"{server.url}?sslmode=verify-full")
        assert "UnknownIssuer" in run_step(tmp_path, "postgresql", unverified, [reading(0)]).errors
        run.assert_no_secret_shows()


@pytest.mark.full
def test_a_kill_a_freeze_and_a_new_topic_double_nothing_and_lose_nothing(namespace, kafka, server):
    server.sql("CREATE TABLE once (value bigint CHECK (value <> 13))")
    run = Storing(namespace, kafka, step("stored", "postgresql", **login(server, table="once")))
    expected = [value for value in range(3000) if value != 13]

    # The pod dies after PostgreSQL's commit and before Kafka's, which is far off.
    run.apply(commitInterval="30s")
    namespace.wait_ready(run.name)
    run.feed(range(1000))
    wait_values(server, "once", expected[:999])
    (pod,) = run.pods("stored")
    pod.crash()
    run.step("stored")["replicas"] = 2
    run.apply(commitInterval="100ms")
    assert [letter["original"]["value"] for letter in run.dead_letters(1)] == [13]

    # It freezes in a transaction, with the position locked, and thaws after another pod has gone on.
    namespace.wait_ready(run.name)
    wait_for("two pods to share the tasks", lambda: run.metric("stored", "penstock_tasks_running") == [1, 1])
    starts = pod.logs().count("restored")
    waiting = "SELECT 1 FROM pg_locks WHERE relation = 'once'::regclass AND NOT granted"
    with server.connect() as blocker:
        blocker.execute("BEGIN; LOCK once")
        run.feed(range(1000, 2000))
        wait_for("both inserts to wait", lambda: len(server.sql(waiting)) >= 2, every=0.05)
        with frozen(pod):
            blocker.execute("ROLLBACK")
            wait_values(server, "once", expected[:1999])
    wait_for("the thawed pod to start over", lambda: pod.logs().count("restored") > starts)
    run.feed(range(2000, 3000))
    wait_values(server, "once", expected)

    # The offsets of a new topic lie behind the stored positions.
    kafka.delete_topics([namespace.topic("readings")])
    wait_for("the topic to go", lambda: namespace.topic("readings") not in kafka.topics())
    kafka.create_topic(namespace.topic("readings"), 2)
    run.feed(range(3000, 3100))
    wait_values(server, "once", [*expected, *range(3000, 3100)])
    assert [letter["original"]["value"] for letter in run.dead_letters() if letter["step"] == "stored"] == [13]
