"""Faults that last for a `with` block."""

from collections.abc import Iterator
from contextlib import contextmanager
from signal import SIGCONT, SIGSTOP

from support.commands import on_node
from support.pods import Pod

# Firewall rules for a pod that talks to Kafka. Without replies, the broker acts on requests and the pod never learns.
NO_REQUESTS = "OUTPUT --protocol tcp --dport 9092 --jump DROP"
NO_REPLIES = "INPUT --protocol tcp --sport 9092 --jump DROP"


@contextmanager
def frozen(pod: Pod) -> Iterator[None]:
    pod.signal(SIGSTOP)
    try:
        yield
    finally:
        pod.signal(SIGCONT)


@contextmanager
def cut_off(pod: Pod, rule: str = NO_REQUESTS) -> Iterator[None]:
    """The rule is set in the pod's own network namespace, so it touches nothing else and goes when the pod does."""
    iptables = ["ip", "netns", "exec", network_of(pod), "iptables", "--wait"]
    on_node(*iptables, "--append", *rule.split())
    try:
        yield
    finally:
        on_node(*iptables, "--delete", *rule.split())


def network_of(pod: Pod) -> str:
    """The name of its network namespace on the node."""
    container = pod.container()["containerID"].removeprefix("containerd://")
    tasks = (line.split() for line in on_node("ctr", "--namespace=k8s.io", "tasks", "list").splitlines())
    processes = [task[1] for task in tasks if task[0] == container]
    assert processes, f"{pod.name} is not running"
    network = on_node("ip", "netns", "identify", processes[0]).strip()
    assert network, f"{pod.name} has no network namespace of its own"
    return network
