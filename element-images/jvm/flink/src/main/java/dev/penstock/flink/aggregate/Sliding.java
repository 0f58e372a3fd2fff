package dev.penstock.flink.aggregate;

import dev.penstock.flink.aggregate.Aggregation.Needs;
import dev.penstock.flink.time.Key;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;

/** What a window holds of one field, kept up as runs of values enter, and leave in the same order. It is not stored. */
final class Sliding {
    Summary total = new Summary();
    final Ranks ranks = new Ranks();
    /** How often it has each value. */
    final Map<Key, Integer> distinct = new HashMap<>();

    private final ArrayDeque<Summary> runs = new ArrayDeque<>(1);
    /** The runs that may yet have the least value, and the greatest. */
    private final ArrayDeque<Summary> lows = new ArrayDeque<>(1), highs = new ArrayDeque<>(1);

    long low() {
        return lows.getFirst().low;
    }

    long high() {
        return highs.getFirst().high;
    }

    void enter(Summary run, Needs needs) {
        if (run.count == 0) {
            return;
        }
        runs.add(run);
        total.append(run, needs);
        while (!lows.isEmpty() && lows.getLast().low >= run.low) {
            lows.removeLast();
        }
        while (!highs.isEmpty() && highs.getLast().high <= run.high) {
            highs.removeLast();
        }
        lows.add(run);
        highs.add(run);
        if (needs.ranks()) {
            ranks.addAll(run.values);
        }
        count(run, 1, needs);
    }

    void leave(Summary run, Needs needs) {
        if (run.count == 0) {
            return;
        }
        runs.removeFirst();
        if (runs.isEmpty()) {
            total = new Summary();
        } else {
            total.drop(run, runs.getFirst().first, needs);
        }
        if (lows.getFirst() == run) {
            lows.removeFirst();
        }
        if (highs.getFirst() == run) {
            highs.removeFirst();
        }
        if (needs.ranks()) {
            ranks.removeAll(run.values);
        }
        count(run, -1, needs);
    }

    private void count(Summary run, int change, Needs needs) {
        if (needs.distinct()) {
            run.values.forEach(value -> distinct.merge(
                    Key.of(new Object[] {value}), change, (had, more) -> had + more == 0 ? null : had + more));
        }
    }
}
