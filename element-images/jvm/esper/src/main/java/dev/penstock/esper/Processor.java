package dev.penstock.esper;

import dev.penstock.core.DeadLetter;
import dev.penstock.core.DeadLetter.Cause;
import dev.penstock.core.DeadLetter.Reason;
import dev.penstock.core.Event;
import dev.penstock.core.Field;
import dev.penstock.core.Frontier;
import dev.penstock.core.Invocation;
import dev.penstock.core.Metrics;
import dev.penstock.core.NativeReader;
import dev.penstock.core.NativeWriter;
import dev.penstock.core.Progress;
import dev.penstock.core.Stamp;
import dev.penstock.core.Times;
import dev.penstock.core.Unfit;
import dev.penstock.core.Wire;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The step, from records to records, with no idea of where they come from or go. */
final class Processor implements AutoCloseable {
    private static final Cause OVERTAKEN = new Cause(
            Reason.LATE,
            "the statement's clock had run past it while its stream was silent; raise the stream's `time.idleAfter`");

    interface Outlet {
        void record(int output, int partition, byte[] record);

        void deadLetter(DeadLetter letter);

        void remember(Turn turn);
    }

    private final Invocation.Step step;
    private final long until;
    private final Statement statement;
    private final Outlet outlet;
    private final Metrics metrics;
    private final NativeReader reader;
    private final List<NativeWriter> writers = new ArrayList<>();
    private final Frontier frontier = new Frontier(1, 1);
    private final Timeline timeline;

    /** Where time stops once the input has ended, or null. */
    private Long end;

    private List<Event> arrivals = new ArrayList<>();
    private long digest;
    private boolean isMidway;
    private boolean hasNews;
    private long eventsIn;
    private long eventsOut;

    Processor(Invocation invocation, Statement statement, Outlet outlet, Metrics metrics) {
        this.step = invocation.step();
        this.until = invocation.untilTime();
        this.statement = statement;
        this.outlet = outlet;
        this.metrics = metrics;
        this.reader =
                new NativeReader(invocation, invocation.inputOf(step.inputs().get(0)));
        this.timeline = new Timeline(statement);
        for (Invocation.Output output : invocation.outputs()) {
            int index = writers.size();
            writers.add(new NativeWriter(
                    invocation, output, 0, (partition, record) -> outlet.record(index, partition, record)));
        }
    }

    void take(byte[] record, int partition, long offset) {
        reader.read(record, partition, offset, new NativeReader.Listener() {
            @Override
            public void event(Event event) {
                admit(event);
            }

            @Override
            public void progress(Progress progress) {
                frontier.note(0, progress);
                hasNews = true;
            }

            @Override
            public void deadLetter(DeadLetter letter) {
                outlet.deadLetter(letter);
            }
        });
        advance();
    }

    private void admit(Event event) {
        eventsIn++;
        Cause cause = event.stamp().untimely(false).orElse(event.stamp().time() < timeline.clock() ? OVERTAKEN : null);
        if (cause == null) {
            arrivals.add(event);
            timeline.add(event);
        } else {
            setAside(cause, statement.input, event);
        }
    }

    /** Whether {@link #advance} has more to do without another record. */
    boolean isMidway() {
        return isMidway;
    }

    boolean hasEnded() {
        return frontier.hasEnded() && !isMidway;
    }

    /** How far its time is behind the wall clock, in seconds. */
    double delay() {
        boolean isRunning = frontier.limit() != Long.MIN_VALUE && !frontier.isSilent();
        return isRunning ? Math.max(System.currentTimeMillis() / 1e3 - frontier.limit() / 1e9, 0) : 0;
    }

    void advance() {
        long limit = Math.min(frontier.limit(), until);
        boolean isLast = true;
        if (limit == Long.MAX_VALUE) {
            // Periodic timers never run out. So first come the events, and then the timers that are set by then.
            isLast = !timeline.hasWaiting();
            end = isLast && end == null ? Long.valueOf(timeline.furthest()) : end;
            limit = isLast ? end : timeline.furthest();
        }
        long reached = limit;
        if (!arrivals.isEmpty() || timeline.hasDue(limit)) {
            digest = 0;
            reached = timeline.advance(limit, this::emit);
            outlet.remember(new Turn(arrivals, reached, timeline.clock(), digest));
            arrivals = new ArrayList<>();
        }
        isMidway = reached < limit || !isLast;
    }

    /** Takes a turn again, and emits nothing. Returns whether it came to the same results. */
    boolean replay(Turn turn) {
        turn.arrivals().forEach(timeline::add);
        digest = 0;
        for (boolean more = true; more; ) {
            more = timeline.advance(turn.limit(), this::note) < turn.limit();
        }
        timeline.raiseClock(turn.clock());
        return digest == turn.digest();
    }

    /** Without floats, since a sliding sum rounds differently if it starts later. */
    private void note(Event cause, Engine.Outcome outcome) {
        for (Object[] row : outcome.rows()) {
            Object[] exact = Arrays.stream(row)
                    .filter(value -> !(value instanceof Double))
                    .map(String::valueOf)
                    .toArray();
            digest += Wire.stableHash(exact) ^ Math.floorDiv(cause.stamp().time(), Times.MILLISECOND);
        }
    }

    private void emit(Event cause, Engine.Outcome outcome) {
        note(cause, outcome);
        if (outcome.failure() != null) {
            setAside(new Cause(Reason.FAILED, "the statement failed: " + outcome.failure()), statement.input, cause);
        }
        Stamp its = cause.stamp();
        Stamp stamp = new Stamp(its.time(), its.rank(), its.marks() & Stamp.FROM_ALARM, its.partition(), its.offset());
        for (Object[] row : outcome.rows()) {
            Reason ifUnfit = Reason.FAILED;
            try {
                Event result = new Event(stamp, statement.assembly.build(null, null, row));
                ifUnfit = Reason.REFUSED;
                writers.forEach(writer -> writer.event(result));
                eventsOut++;
            } catch (Unfit why) {
                if (outcome.failure() != null) {
                    // Esper has put a null in the place of what failed, and the event has its dead letter.
                    continue;
                }
                boolean byTimer = (stamp.marks() & Stamp.FROM_ALARM) != 0;
                setAside(
                        new Cause(ifUnfit, why.getMessage()),
                        byTimer ? statement.columns : statement.input,
                        byTimer ? new Event(stamp, row) : cause);
            }
        }
    }

    private void setAside(Cause cause, List<Field> fields, Event event) {
        outlet.deadLetter(
                DeadLetter.ofEvent(cause, step.name(), step.inputs().get(0).streams(), fields, event));
    }

    /** Hands over all results so far, and tells the next step how far time has come. */
    void flush() {
        if (hasNews && !isMidway) {
            writers.forEach(writer -> writer.progress(frontier.progress(0, 1)));
            hasNews = false;
        }
        writers.forEach(NativeWriter::flush);
        metrics.add("step_events_in_total", eventsIn, "step", step.name());
        metrics.add(
                "step_events_out_total",
                eventsOut,
                "port",
                step.outputs().get(0).name(),
                "step",
                step.name());
        eventsIn = eventsOut = 0;
    }

    /** What it knows besides its turns. */
    byte[] save() {
        Wire.Out out = new Wire.Out().value(end);
        frontier.save(out);
        return out.toBytes();
    }

    void restore(byte[] saved) {
        Wire.In in = new Wire.In(saved);
        end = (Long) in.value();
        frontier.restore(in);
        isMidway = hasNews = true;
    }

    @Override
    public void close() {
        timeline.close();
    }
}
