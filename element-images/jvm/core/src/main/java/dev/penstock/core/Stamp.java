package dev.penstock.core;

import java.io.Serializable;
import java.util.Optional;

/**
 * What travels beside an event's fields.
 *
 * @param rank unsigned; orders events of equal time on one input
 * @param partition with {@code offset}, the stream's record that caused the event
 */
public record Stamp(long time, long rank, int marks, int partition, long offset) implements Serializable {
    public static final int LATE_FOR_MEMBER = 1;
    public static final int LATE_FOR_PARTITION = 2;
    public static final int FUTURE = 4;
    /** The passing of time caused it, so it has no partition or offset. */
    public static final int FROM_ALARM = 8;

    private static final DeadLetter.Cause AHEAD = new DeadLetter.Cause(
            DeadLetter.Reason.FUTURE,
            "its time is more than `maxAhead` ahead of the clock; check the sender's clock and the field's `encoding`");
    private static final DeadLetter.Cause LATE = new DeadLetter.Cause(
            DeadLetter.Reason.LATE,
            "it is more than `maxDelay` older than an event before it; raise the stream's `time.maxDelay` to wait longer");
    private static final DeadLetter.Cause SKEWED = new DeadLetter.Cause(
            DeadLetter.Reason.LATE,
            "it is too far behind other members' events for a step that mixes members; raise the stream's"
                    + " `time.maxSkew`, or group by the stream's key");

    /** For what the passing of time causes. It comes after the events of that time. */
    public static Stamp ofAlarm(long time) {
        return new Stamp(time, Long.MIN_VALUE, FROM_ALARM, 0, 0);
    }

    /** Why a step with state cannot put the event in order, if it cannot. */
    public Optional<DeadLetter.Cause> untimely(boolean byMember) {
        if ((marks & FUTURE) != 0) {
            return Optional.of(AHEAD);
        } else if ((marks & (byMember ? LATE_FOR_MEMBER : LATE_FOR_PARTITION)) == 0) {
            return Optional.empty();
        }
        return Optional.of((marks & LATE_FOR_MEMBER) == 0 ? SKEWED : LATE);
    }
}
