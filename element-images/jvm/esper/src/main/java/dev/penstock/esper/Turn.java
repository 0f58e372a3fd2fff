package dev.penstock.esper;

import dev.penstock.core.Event;
import dev.penstock.core.Wire;
import java.util.ArrayList;
import java.util.List;

/**
 * One move of the step: these events arrived, and then time went on to {@code limit}. The same turns in the same order
 * bring Esper to the same state.
 *
 * @param clock the time of the last event or timer that has had its turn
 * @param digest of what was emitted, to tell whether a replay comes to the same
 */
record Turn(List<Event> arrivals, long limit, long clock, long digest) {
    /** The latest time that it bears on. */
    long newest() {
        return arrivals.stream().mapToLong(event -> event.stamp().time()).reduce(clock, Math::max);
    }

    byte[] toBytes() {
        Wire.Out out = new Wire.Out().signed(limit).signed(clock).signed(digest);
        arrivals.forEach(out::event);
        return out.toBytes();
    }

    static Turn of(byte[] bytes) {
        Wire.In in = new Wire.In(bytes);
        long limit = in.signed(), clock = in.signed(), digest = in.signed();
        List<Event> arrivals = new ArrayList<>();
        while (in.hasMore()) {
            arrivals.add(in.event());
        }
        return new Turn(arrivals, limit, clock, digest);
    }
}
