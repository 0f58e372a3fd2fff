"""Taxi trips in the columns of the DEBS 2015 Grand Challenge, about as many and as crowded as New York's."""

import math
import random
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from .feeds import Second, as_text

Route = tuple[int, int]

WINDOW = 1800
PERIOD = 3 * 3600
# A weight, then longitude, latitude and their spread in degrees.
DISTRICTS = [
    (34, -73.981, 40.756, 0.008),  # Midtown
    (17, -73.958, 40.773, 0.007),  # Upper East Side
    (10, -73.976, 40.785, 0.007),  # Upper West Side
    (22, -73.995, 40.732, 0.009),  # the Village
    (6, -74.008, 40.711, 0.005),  # Downtown
    (2, -73.872, 40.773, 0.003),  # LaGuardia
    (2, -73.783, 40.645, 0.003),  # JFK
    (6, -73.940, 40.720, 0.040),  # the other boroughs
    (1, 0, 0, 0),  # no position
]


def position(dice: random.Random) -> tuple[bytes, int]:
    """As text, and the number of its cell, which is 0 outside the grid."""
    [(_, longitude, latitude, spread)] = dice.choices(DISTRICTS, [each[0] for each in DISTRICTS])
    longitude, latitude = round(dice.gauss(longitude, spread), 6), round(dice.gauss(latitude, spread), 6)
    east = math.floor((longitude + 74.913585) / 0.005986 + 1.5)
    south = math.floor((41.474937 - latitude) / 0.004491556 + 1.5)
    inside = 1 <= east <= 300 and 1 <= south <= 300
    return b"%.6f,%.6f" % (longitude, latitude), east * 1000 + south if inside else 0


class Board:
    """The ten leading routes. It tells the benchmark how many results to wait for."""

    def __init__(self) -> None:
        self._trips: deque[tuple[int, Route]] = deque()
        self._counts: defaultdict[Route, int] = defaultdict(int)
        # For each count, its routes, with the number of their last trip.
        self._levels: defaultdict[int, dict[Route, int]] = defaultdict(dict)
        self._numbers = count()
        self._leaders: list[Route] = []
        self._needed = 0

    def changes(self, second: int, route: Route) -> bool:
        trips, counts, levels = self._trips, self._counts, self._levels
        trips.append((second, route))
        levels[counts[route]].pop(route, None)
        counts[route] += 1
        levels[counts[route]][route] = next(self._numbers)
        touched = counts[route] >= self._needed
        while trips[0][0] <= second - WINDOW:
            _, old = trips.popleft()
            had = counts[old]
            counts[old] = had - 1
            levels[had - 1][old] = levels[had].pop(old)
            touched |= had >= self._needed
        return touched and self._rank()

    def _rank(self) -> bool:
        leaders: list[Route] = []
        for level in range(max(self._levels), 0, -1):
            routes = self._levels[level]
            leaders += sorted(routes, key=routes.__getitem__, reverse=True)
            self._needed = level
            if len(leaders) >= 10:
                break
        before, self._leaders = self._leaders, leaders[:10]
        return before != self._leaders


class Trip(NamedTuple):
    """A row without its two times."""

    duration: int
    head: bytes
    tail: bytes
    route: Route


def timetable() -> list[list[Trip]]:
    """The trips that end in each second of a period: five and a half a second, as in the challenge's year."""
    dice = random.Random(5)
    taxis = [b"%032X,%032X" % (dice.getrandbits(128), dice.getrandbits(128)) for _ in range(13_000)]
    places = [position(dice) for _ in range(20_000)]

    def trip() -> Trip:
        (start, pickup), (end, dropoff) = dice.choices(places, k=2)
        duration, tip = dice.randrange(60, 1500), dice.random() * 5
        miles = duration / dice.uniform(150, 400)
        fare = 2.5 + round(miles * 6) / 2
        tail = b"%d,%.2f,%s,%s,CRD,%.2f,0.50,0.50,%.2f,0.00,%.2f"
        tail %= duration, miles, start, end, fare, tip, fare + tip + 1
        return Trip(duration, dice.choice(taxis), tail, (pickup, dropoff))

    return [[trip() for _ in range(dice.randint(1, 10))] for _ in range(PERIOD)]


def trips() -> Iterator[Second]:
    """The same trips come again in each period. So from the second on, each has the results of the one before."""
    table, board, results = timetable(), Board(), [0] * PERIOD
    clock = deque((as_text(second).replace(b"T", b" ") for second in range(-WINDOW, 0)), WINDOW)
    for second in count():
        at, now = second % PERIOD, as_text(second).replace(b"T", b" ")
        if second < 2 * PERIOD:
            results[at] = sum(board.changes(second, trip.route) for trip in table[at] if all(trip.route))
        rows = [(None, b",".join((head, clock[-duration], now, tail))) for duration, head, tail, _ in table[at]]
        clock.append(now)
        yield Second([list(rows)], results[at])
