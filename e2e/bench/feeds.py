"""The jobs' input, from fixed seeds. Records are joined from ready parts, since millions are needed."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count, repeat
from typing import TypeVar

Record = tuple[bytes | None, bytes]
T = TypeVar("T")

START = 1_704_067_200  # 2024-01-01, in seconds
MEMBERS = 10_000
# Far more parts than compression can see at once.
VARIETY = 100_000
MILLISECONDS = [b"%03d" % each for each in range(1000)]


@dataclass(frozen=True)
class Second:
    """One second of event time: the records of each input, and how many results are complete once it has passed."""

    inputs: Sequence[list[Record]]
    results: int


def as_millis(second: int) -> bytes:
    return b"%d000" % (START + second)


def as_text(second: int) -> bytes:
    return datetime.fromtimestamp(START + second, UTC).isoformat()[:19].encode()


class Fleet:
    """Devices that each send one event a second."""

    def __init__(self, members: int, seed: int) -> None:
        self.dice = random.Random(seed)
        self._devices = [b"device-%05d" % number for number in range(members)]
        self._heads = [b'{"device":"%s","time":' % device for device in self._devices]
        self._millis = [MILLISECONDS[number * 1000 // members] for number in range(members)]

    def values(self) -> list[bytes]:
        return [b',"value":%.3f}' % (self.dice.random() * 100) for _ in range(VARIETY + len(self._devices))]

    def some(self, pool: list[T]) -> list[T]:
        """One for each device."""
        start = self.dice.randrange(VARIETY)
        return pool[start : start + len(self._devices)]

    def send(self, second: int, tails: Iterable[bytes], millis: Sequence[bytes] = ()) -> list[Record]:
        """Unless `millis` says when, the devices take turns through the second."""
        parts = zip(self._heads, repeat(b"%d" % (START + second)), millis or self._millis, tails)
        return list(zip(self._devices, map(b"".join, parts), strict=True))


def sensors() -> Iterator[Second]:
    """Ten fields. Half of the temperatures are above 176 °F, and none is on it."""
    fleet = Fleet(MEMBERS, seed=3)
    dice = fleet.dice
    form = b',"vibration":%.6f,"current":%.5f,"pressure":%.6f,"temperature":%.2f,"voltage":%.3f,"flow":%.3f,"speed":%d'

    def reading() -> tuple[bytes, bool]:
        heat = dice.randrange(15_601, 19_600, 2) / 100
        others = [level * (0.9 + dice.random() / 5) for level in (0.2, 2.5, 0.4, 230, 126, 1450)]
        return form % (*others[:3], heat, *others[3:]) + b',"running":true}', heat > 176

    pool = [reading() for _ in range(VARIETY + MEMBERS)]
    for second in count():
        tails, hot = zip(*fleet.some(pool), strict=True)
        yield Second([fleet.send(second, tails)], sum(hot))


def readings(members: int = MEMBERS, results_every: int = 1) -> Iterator[Second]:
    fleet = Fleet(members, seed=2)
    values = fleet.values()
    for second in count():
        yield Second([fleet.send(second, fleet.some(values))], 0 if (second + 1) % results_every else members)


def exchanges() -> Iterator[Second]:
    """Each device has a command and a reply in every second, both at random. Half the commands are answered in time."""
    fleet = Fleet(MEMBERS, seed=4)
    values = fleet.values()
    moments = fleet.dice.choices(range(1000), k=VARIETY + MEMBERS)

    def in_order(second: int, at: list[int]) -> list[Record]:
        records = fleet.send(second, fleet.some(values), [MILLISECONDS[each] for each in at])
        return [records[number] for number in sorted(range(MEMBERS), key=at.__getitem__)]

    # For each device, when its command of the second before was, if no reply followed it there.
    waiting = [-1000] * MEMBERS
    for second in count():
        commands, replies = fleet.some(moments), fleet.some(moments)
        times = list(zip(waiting, commands, replies, strict=True))
        answered = sum((reply - earlier <= 500) + (0 < reply - command <= 500) for earlier, command, reply in times)
        waiting = [command - 1000 if reply <= command else -1000 for _, command, reply in times]
        yield Second([in_order(second, commands), in_order(second, replies)], answered)


def pump() -> Iterator[Second]:
    """One reading a second. The water runs hot for a third of each quarter of an hour."""
    dice = random.Random(1)
    others = [
        b'"vibrationX":%.6f,"vibrationY":%.6f,"current":%.5f,"pressure":%.6f,"casing":%.4f,"voltage":%.3f,"flow":%.3f'
        % tuple(dice.gauss(level, level / 20) for level in (0.2, 0.27, 2.5, 0.4, 88, 230, 126))
        for _ in range(50_000)
    ]
    window: list[int] = []
    for second in count():
        hundredths = (3300 if second % 900 >= 600 else 2900) + int(dice.random() * 100)
        window = [*window[-29:], hundredths]
        reading = b'{"datetime":"%sZ","temperature":%.2f,%s,"running":true}'
        hot = sum(window) / len(window) / 100 > (88 - 32) / 1.8
        yield Second([[(None, reading % (as_text(second), hundredths / 100, dice.choice(others)))]], int(hot))
