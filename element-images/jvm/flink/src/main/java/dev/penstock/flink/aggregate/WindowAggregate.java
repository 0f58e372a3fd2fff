package dev.penstock.flink.aggregate;

import com.fasterxml.jackson.databind.JsonNode;
import dev.penstock.core.DeadLetter;
import dev.penstock.core.Durations;
import dev.penstock.core.Event;
import dev.penstock.core.Invocation;
import dev.penstock.core.Times;
import dev.penstock.flink.time.Key;
import dev.penstock.flink.time.Lane;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Emits windows of one length that start at each multiple of {@code every} since the epoch. */
public final class WindowAggregate extends Aggregate {
    private static final long serialVersionUID = 1;

    private record Span(long start, long end) {}

    private final long length, every, emptyWindows;

    public WindowAggregate(Invocation invocation) {
        super(invocation);
        JsonNode parameters = invocation.step().parameters();
        length = Durations.nanos(parameters.path("window").asText());
        every = parameters.hasNonNull("every")
                ? Durations.nanos(parameters.get("every").asText())
                : length;
        emptyWindows = parameters.path("emptyWindows").asBoolean()
                ? parameters.path("maxEmptyWindows").asLong()
                : 0;
    }

    @Override
    public void onEvent(Lane lane, int input, Event event) throws IOException {
        long time = event.stamp().time();
        Key group = groupOf(event);
        Tally tally = tally(group);
        Span window = windowAt(time);
        if (tally.open != null && tally.paneStart <= time && time < tally.paneEnd) {
            push(tally, event);
        } else if (time < window.start) {
            // An event between two windows counts only as the last value before the next.
            if (tally.open == null) {
                push(tally, event);
                tally.seal();
                tally.drop(true);
            }
            if (!hasBegun(tally) && !tally.remembers()) {
                forget(group);
            }
        } else if (window.end - 1 <= lane.lastAlarm() || time < tally.paneStart) {
            if (!hasBegun(tally)) {
                forget(group);
            }
            String why = "its window, from %s to %s, was closed during a silence";
            setAside(
                    DeadLetter.Reason.LATE,
                    why.formatted(Times.instant(window.start), Times.instant(window.end)),
                    0,
                    event);
        } else {
            Span pane = every < length ? paneAt(time) : window;
            tally.seal();
            tally.paneStart = pane.start;
            tally.paneEnd = pane.end;
            tally.emptyWindows = emptyWindows;
            lane.alarms.set(group, window.end - 1);
            push(tally, event);
        }
    }

    @Override
    public void onAlarm(Lane lane, Key group, long time) throws IOException {
        Tally tally = tally(group);
        Span window = windowAt(time), next = windowAt(window.end);
        List<Object> bounds = List.of(Times.instant(window.start), Times.instant(window.end));
        tally.seal();
        emitAt(time, lane, group, () -> tally.finish(window.start, window.end, new ArrayList<>(bounds)));
        while (!tally.panes.isEmpty()
                && (every >= length || tally.panes.getFirst().since() < next.start)) {
            tally.drop(true);
        }
        if (window.end < Long.MAX_VALUE && (!tally.panes.isEmpty() || tally.emptyWindows > 0)) {
            tally.emptyWindows -= tally.panes.isEmpty() ? 1 : 0;
            lane.alarms.set(group, next.end - 1);
        } else if (!tally.remembers()) {
            forget(group);
        }
    }

    private static boolean hasBegun(Tally tally) {
        return tally.paneEnd != Long.MIN_VALUE;
    }

    /** If time has stepped back, the event counts as of the newest one that bears on it. */
    private static void push(Tally tally, Event event) {
        long time = event.stamp().time();
        tally.push(event, tally.open != null || tally.remembers() ? Math.max(tally.newest, time) : time);
    }

    /** The first window that ends after this time. */
    private Span windowAt(long time) {
        long toEnd = every - sinceEnd(time);
        return new Span(Times.plus(time, toEnd - length), Times.plus(time, toEnd));
    }

    /** From the latest start or end of a window up to this time, to the first one after it. */
    private Span paneAt(long time) {
        long sinceStart = Math.floorMod(time, every), sinceEnd = sinceEnd(time);
        return new Span(
                Times.minus(time, Math.min(sinceStart, sinceEnd)),
                Times.plus(time, every - Math.max(sinceStart, sinceEnd)));
    }

    private long sinceEnd(long time) {
        return Math.floorMod(Math.floorMod(time, every) - length, every);
    }
}
