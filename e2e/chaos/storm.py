"""Faults in waves: those of one wave overlap, and each lands only once its victim is seen at work."""

import random
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat

from chaos.workload import Feed
from support.deployed import Deployed
from support.faults import NO_REPLIES, NO_REQUESTS, cut_off, frozen
from support.namespace import SYSTEM
from support.pods import Pod
from support.waiting import wait_for

WAVE = 4
# Seconds. The longest outlasts a consumer's session, so that the victim's tasks move while it still holds them.
DURATIONS = (1, 2, 4, 14)
COMPONENTS = {"restart operator": "operator", "restart broker": "kafka"}


@dataclass(frozen=True)
class Fault:
    kind: str
    victim: Pod
    seconds: int
    toss: bool
    """Picks between the two forms of a kind: a crash or a deletion; lost requests or lost replies."""

    def land(self, cue: Callable[[], object]) -> None:
        """A crash waits for `cue` to return."""
        if self.kind in ("freeze", "cut"):
            rule = NO_REQUESTS if self.toss else NO_REPLIES
            with frozen(self.victim) if self.kind == "freeze" else cut_off(self.victim, rule):
                time.sleep(self.seconds)
        elif self.toss or self.kind == "kill":
            self.victim.crash(cue)
        else:
            SYSTEM.kubectl("delete", "pod", self.victim.name)


class Storm:
    def __init__(self, deployed: Deployed, feed: Feed, seed: int) -> None:
        self._deployed, self._feed = deployed, feed
        self._dice = random.Random(seed)
        self.landed = 0

    def run(self, counts: Mapping[str, int], step: str | None = None, cue: Callable[[], object] = lambda: None) -> None:
        """Lands so many faults of each kind, on any of the pipeline's pods or only on those of one step."""
        kinds = [kind for kind, count in counts.items() for _ in range(count)]
        self._dice.shuffle(kinds)
        total = len(kinds)
        with ThreadPoolExecutor(16) as self._threads:
            while kinds:
                self._feed.share = min(self.landed + WAVE, total) / (total + WAVE)
                working = wait_for("events to reach every stage", lambda: self._working(step), every=0.2)
                faults = self._choose(kinds, working)
                assert self._feed.sent < self._feed.readings, "the events ran out before the faults did"
                for number, fault in enumerate(faults, self.landed + 1):
                    print(f"fault {number}/{total} at event {self._feed.sent:,}: {fault.kind} {fault.victim.name}")
                list(self._threads.map(Fault.land, faults, repeat(cue)))
                self.landed += len(faults)

    def _choose(self, kinds: list[str], working: Sequence[Pod]) -> list[Fault]:
        """Takes the next wave out of `kinds`. No pod is hit twice in it."""
        spare = self._dice.sample(working, len(working))
        faults: list[Fault] = []
        for kind in kinds[:WAVE]:
            component = COMPONENTS.get(kind)
            pods = SYSTEM.pods(f"app.kubernetes.io/component={component}") if component else spare
            if victim := next((pod for pod in pods if all(fault.victim != pod for fault in faults)), None):
                faults.append(Fault(kind, victim, self._dice.choice(DURATIONS), self._dice.random() < 0.5))
                kinds.remove(kind)
        return faults

    def _working(self, step: str | None) -> list[Pod]:
        """The pods that took events just now, provided that every stage has one."""
        stages = [stage for stage, steps in self._deployed.stages().items() if step is None or step in steps]
        pods = list(self._threads.map(self._deployed.stage_pods, stages))
        everyone = [pod for each in pods for pod in each]
        before = list(self._threads.map(_events_taken, everyone))
        time.sleep(0.6)
        after = self._threads.map(_events_taken, everyone)
        working = [pod for pod, old, new in zip(everyone, before, after, strict=True) if new > old]
        assert all(set(each) & set(working) for each in pods), f"only {working} took events"
        return working


def _events_taken(pod: Pod) -> float:
    """Not a number if the pod does not answer."""
    with suppress(AssertionError):
        metrics = pod.metrics()
        # Records between stages also carry the mere passing of time, so they count only where a stage has no steps.
        has_steps = "penstock_step_events_in_total" in metrics.text
        return metrics.total("penstock_step_events_in_total" if has_steps else "penstock_input_records_total")
    return float("nan")
