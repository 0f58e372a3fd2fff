"""Fixtures for the suites that run on the local cluster."""

import os
from collections.abc import Callable, Generator, Iterator
from pathlib import Path

import pytest

from support.installation import Installation
from support.kafka import Kafka
from support.namespace import SYSTEM, Namespace

NAMESPACES = pytest.StashKey[list[Namespace]]()


@pytest.fixture(scope="session")
def kafka() -> Kafka:
    if "KAFKA_BOOTSTRAP" not in os.environ:
        pytest.exit("this suite needs the local cluster: use `make e2e`, or run pytest under e2e/cluster/exec")
    return Kafka(os.environ["KAFKA_BOOTSTRAP"])


@pytest.fixture
def new_namespace(request: pytest.FixtureRequest, kafka: Kafka) -> Iterator[Callable[[], Namespace]]:
    """Makes namespaces that go after the test, with the topics of their `topic()`, unless $PENSTOCK_KEEP is set."""
    made = request.node.stash.setdefault(NAMESPACES, [])

    def create() -> Namespace:
        namespace = Namespace.create()
        made.append(namespace)
        return namespace

    yield create
    if not os.environ.get("PENSTOCK_KEEP"):
        for namespace in made:
            namespace.delete()
            kafka.delete_topics(kafka.topics(namespace.topic("")))


@pytest.fixture
def namespace(new_namespace: Callable[[], Namespace]) -> Namespace:
    return new_namespace()


@pytest.fixture
def installation(new_namespace: Callable[[], Namespace], tmp_path: Path) -> Iterator[Installation]:
    """For tests that are marked `alone`."""
    with Installation.prepared(new_namespace(), tmp_path) as prepared:
        yield prepared


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Adds the state of a failed test's namespaces, and of the operator, to its report."""
    report = yield
    if report.failed and report.when == "call" and NAMESPACES in item.stash:
        for namespace in [*item.stash[NAMESPACES], SYSTEM]:
            report.sections.append((f"namespace {namespace.name}", namespace.report()))
    return report
