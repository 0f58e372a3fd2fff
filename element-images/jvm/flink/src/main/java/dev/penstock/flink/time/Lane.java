package dev.penstock.flink.time;

import dev.penstock.core.Event;
import dev.penstock.core.Mark;
import dev.penstock.core.Stamp;
import dev.penstock.core.Wire;
import dev.penstock.flink.time.Origins.Limit;
import dev.penstock.flink.time.Origins.Origin;
import dev.penstock.flink.time.Origins.Reach;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;

/** What waits on one clock: a member's, or the partitions' for a step that mixes members. */
public final class Lane {
    record Turn(int input, Event event, long arrival) {
        long time() {
            return event.stamp().time();
        }

        /** For its partition; being in its lane, it is not for its member. */
        boolean isLate() {
            return (event.stamp().marks() & Stamp.LATE_FOR_PARTITION) != 0;
        }
    }

    private static final Comparator<Turn> ORDER = Comparator.comparingLong(Turn::time)
            .thenComparingInt(Turn::input)
            .thenComparing(turn -> turn.event.stamp().rank(), Long::compareUnsigned)
            .thenComparingLong(Turn::arrival);

    public final Key member;
    /** An alarm goes off once, even if the stream falls silent. */
    public final Agenda alarms = new Agenda();
    /** A group expires only once events show that its time has passed, so silence forgets nothing. */
    public final Agenda expiries = new Agenda();

    final Map<Origin, Mark> marks = new HashMap<>(2);
    final TreeSet<Turn> turns = new TreeSet<>(ORDER);
    /** How far the member's clock was behind its partition's when it last moved. */
    long lag;

    private long lastAlarm = Long.MIN_VALUE;
    private boolean isLagging;

    Lane(Key member) {
        this.member = member;
    }

    /** Only an event that follows a silence can be at or before it. */
    public long lastAlarm() {
        return lastAlarm;
    }

    /** The last event to have its turn was late for its partition. Then so is what the alarms emit. */
    public boolean isLagging() {
        return isLagging;
    }

    boolean isIdle() {
        return turns.isEmpty() && alarms.isEmpty();
    }

    /** The earliest time at which it may still emit something that is not late for its partition. */
    long owed() {
        long event = turns.stream()
                .filter(turn -> !(isLagging && turn.isLate()))
                .mapToLong(Turn::time)
                .findFirst()
                .orElse(Long.MAX_VALUE);
        return isLagging ? event : Math.min(event, alarms.first());
    }

    /** Its member is behind its partition by an amount that is not known yet. */
    boolean awaitsFirstMark() {
        return marks.isEmpty() && turns.stream().anyMatch(Turn::isLate);
    }

    /** Hands over all that is due. An alarm comes after the events of its time, and none at or after {@code until}. */
    void release(Reach reach, long until, Order.Due due) throws Exception {
        while (true) {
            Turn first = turns.isEmpty() ? null : turns.first();
            if (alarms.first() < reach.limit().time() && (first == null || alarms.first() < first.time())) {
                Agenda.Entry alarm = alarms.pop();
                if (alarm.time() < until) {
                    lastAlarm = Math.max(lastAlarm, alarm.time());
                    due.onAlarm(this, alarm.group(), alarm.time());
                }
            } else if (first != null && !reach.limit().isBefore(new Limit(first.time(), first.input))) {
                isLagging = turns.pollFirst().isLate();
                due.onEvent(this, first.input, first.event);
            } else if (expiries.first() < reach.proven()) {
                due.onExpiry(expiries.pop().group());
            } else {
                return;
            }
        }
    }

    void save(Wire.Out out) {
        out.signed(lag).signed(lastAlarm).value(isLagging).unsigned(marks.size());
        marks.forEach((origin, mark) ->
                out.unsigned(origin.input()).unsigned(origin.number()).mark(mark));
        out.unsigned(turns.size());
        turns.forEach(turn -> out.unsigned(turn.input).event(turn.event).unsigned(turn.arrival));
        alarms.save(out);
        expiries.save(out);
    }

    /** An input may have gained fields since, so events are filled up to these {@code widths}. */
    void restore(Wire.In in, int[] widths) {
        lag = in.signed();
        lastAlarm = in.signed();
        isLagging = (Boolean) in.value();
        for (int left = in.count(); left > 0; left--) {
            marks.put(new Origin((int) in.unsigned(), (int) in.unsigned()), in.mark());
        }
        for (int left = in.count(); left > 0; left--) {
            int input = (int) in.unsigned();
            Event event = in.event();
            turns.add(new Turn(
                    input, new Event(event.stamp(), Arrays.copyOf(event.values(), widths[input])), in.unsigned()));
        }
        alarms.restore(in);
        expiries.restore(in);
    }
}
