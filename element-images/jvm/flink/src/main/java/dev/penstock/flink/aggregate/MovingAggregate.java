package dev.penstock.flink.aggregate;

import dev.penstock.core.Durations;
import dev.penstock.core.Event;
import dev.penstock.core.Invocation;
import dev.penstock.core.Times;
import dev.penstock.flink.time.Key;
import dev.penstock.flink.time.Lane;
import java.io.IOException;
import java.util.ArrayList;

/** Adds to each event the aggregates of a window that slides with it. Each event is a pane. */
public final class MovingAggregate extends Aggregate {
    private static final long serialVersionUID = 1;

    private final boolean countsEvents;
    /** In events, or else in nanoseconds. */
    private final long length;

    public MovingAggregate(Invocation invocation) {
        super(invocation);
        String[] window = invocation.step().parameters().path("window").asText().split(" ");
        countsEvents = window.length > 1;
        length = countsEvents ? Long.parseLong(window[0]) : Durations.nanos(window[0]);
    }

    @Override
    public void onEvent(Lane lane, int input, Event event) throws IOException {
        Key group = groupOf(event);
        Tally tally = tally(group);
        // Time may have stepped back after a silence.
        long now = Math.max(tally.newest, event.stamp().time());
        tally.push(event, now);
        tally.seal();
        while (countsEvents
                ? tally.panes.size() > length
                : Times.plus(tally.panes.getFirst().since(), length) <= now) {
            tally.drop(false);
        }
        if (!countsEvents) {
            lane.expiries.set(group, Times.plus(now, length));
        }
        emitFor(event, group, () -> tally.finish(now, now, new ArrayList<>()));
    }

    @Override
    public void onExpiry(Key group) {
        forget(group);
    }
}
