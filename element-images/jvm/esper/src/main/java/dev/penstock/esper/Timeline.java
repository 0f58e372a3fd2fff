package dev.penstock.esper;

import dev.penstock.core.Event;
import dev.penstock.core.Stamp;
import dev.penstock.core.Times;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.BiConsumer;

/** Gives Esper its events and timers in the order of their times. As EPL has it, a timer precedes the events of its time. */
final class Timeline implements AutoCloseable {
    /** A gap in the events can hold any number of periodic timers, and the task must commit in between. */
    private static final int TIMERS_AT_ONCE = 10_000;

    private record Waiting(Event event, long arrival) {
        long time() {
            return event.stamp().time();
        }
    }

    private final Statement statement;
    private final PriorityQueue<Waiting> waiting = new PriorityQueue<>(Comparator.comparingLong(Waiting::time)
            .thenComparing(each -> each.event.stamp().rank(), Long::compareUnsigned)
            .thenComparingLong(Waiting::arrival));
    /** It starts at the time of the first event, from which periods count. */
    private Engine engine;

    private long arrivals;
    private long newest = Long.MIN_VALUE;
    private long clock = Long.MIN_VALUE;

    Timeline(Statement statement) {
        this.statement = statement;
    }

    /** The time of the last event or timer that has had its turn. */
    long clock() {
        return clock;
    }

    /** For a replay, which may lack the timers that brought the clock there. */
    void raiseClock(long time) {
        clock = Math.max(clock, time);
    }

    void add(Event event) {
        waiting.add(new Waiting(event, arrivals++));
        newest = Math.max(newest, event.stamp().time());
    }

    boolean hasWaiting() {
        return !waiting.isEmpty();
    }

    /** The time of the latest event that has come, or else of the latest timer that is set. */
    long furthest() {
        Long timer = engine == null || hasWaiting() ? null : engine.lastTimer();
        return timer == null ? newest : Math.min(timer, Long.MAX_VALUE / Times.MILLISECOND) * Times.MILLISECOND;
    }

    /** Whether an event or a timer is due up to this time. */
    boolean hasDue(long limit) {
        return isEventDue(limit) || timerDue(limit) != null;
    }

    /**
     * Lets happen what is due, and tells of each event, and of each timer as an event without values.
     *
     * @return how far it came, which is less than {@code limit} if there were too many timers
     */
    long advance(long limit, BiConsumer<Event, Engine.Outcome> listener) {
        for (int timers = 0; ; ) {
            Long timer = timerDue(isEventDue(limit) ? waiting.element().time() : limit);
            if (timer != null) {
                long time = timer * Times.MILLISECOND;
                if (++timers > TIMERS_AT_ONCE && time > clock) {
                    return time - 1;
                }
                // Just before it, as a window's result is, so that it counts for the period that it ends.
                Stamp stamp = Stamp.ofAlarm(Math.max(time - 1, clock));
                raiseClock(time);
                listener.accept(new Event(stamp, new Object[0]), engine.ring(timer));
            } else if (isEventDue(limit)) {
                Event event = waiting.remove().event;
                long millis = Math.floorDiv(event.stamp().time(), Times.MILLISECOND);
                engine = engine == null ? new Engine(statement, millis) : engine;
                raiseClock(event.stamp().time());
                listener.accept(event, engine.send(millis, event.values()));
            } else {
                return limit;
            }
        }
    }

    private boolean isEventDue(long limit) {
        return hasWaiting() && waiting.element().time() <= limit;
    }

    private Long timerDue(long limit) {
        Long timer = engine == null ? null : engine.nextTimer();
        return timer != null && timer <= Math.floorDiv(limit, Times.MILLISECOND) ? timer : null;
    }

    @Override
    public void close() {
        if (engine != null) {
            engine.close();
        }
    }
}
