package dev.penstock.flink.job;

import dev.penstock.core.Assembly;
import dev.penstock.core.DeadLetter;
import dev.penstock.core.Event;
import dev.penstock.core.Field;
import dev.penstock.core.Invocation;
import dev.penstock.core.Mark;
import dev.penstock.core.Progress;
import dev.penstock.core.Slot;
import dev.penstock.core.Stamp;
import dev.penstock.core.Times;
import dev.penstock.core.Unfit;
import dev.penstock.core.Wire;
import dev.penstock.flink.Result;
import dev.penstock.flink.job.Ends.Outgoing;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/** Where results leave a transformation: they are held to the description, and watermarks become progress again. */
public final class Exit extends AbstractStreamOperator<Outgoing> implements OneInputStreamOperator<Result, Outgoing> {
    private static final long serialVersionUID = 1;
    private static final long REPORT_MILLIS = 250;
    /** Silence is reported every second or so for as long as it lasts. */
    private static final long SILENCE_LAPSES = 3 * Times.SECOND;

    private final String graph;
    private final int index;
    private final long lastWatermark;

    private transient Outbox outbox;
    private transient Port port;
    private transient Assembly assembly;
    private transient List<Field> promised;
    private transient List<Slot> groupBy;
    private transient int task, tasks;
    /** No result that is not late is before {@code reached}. */
    private long reached = Long.MIN_VALUE, newest = Long.MIN_VALUE;

    private Mark.Silent silence;
    private long listened;

    /** For the step's port of this index. */
    public Exit(Invocation invocation, int index) {
        this.graph = invocation.text();
        this.index = index;
        this.lastWatermark = Entry.lastWatermark(invocation);
    }

    @Override
    public void open() {
        Invocation invocation = Invocation.parse(graph);
        Invocation.StepOutput described = invocation.step().outputs().get(index);
        task = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
        tasks = invocation.tasks();
        outbox = new Outbox(invocation.step(), output, getRuntimeContext());
        port = new Port(invocation, described, task, outbox);
        assembly = new Assembly(invocation.step(), described);
        promised = assembly.computed();
        groupBy = Slot.findAll(
                invocation.step().inputs().get(0).fields(),
                invocation.step().inputs().get(0).groupBy());
        getProcessingTimeService().scheduleWithFixedDelay(now -> report(), REPORT_MILLIS, REPORT_MILLIS);
    }

    @Override
    public void processElement(StreamRecord<Result> record) {
        long time = record.hasTimestamp()
                ? nanos(record.getTimestamp())
                : Math.max(Math.min(reached, Long.MAX_VALUE - 1), Long.MIN_VALUE + 1);
        int late = time < reached ? Stamp.LATE_FOR_MEMBER | Stamp.LATE_FOR_PARTITION : 0;
        Stamp stamp = new Stamp(time, 0, Stamp.FROM_ALARM | late, 0, 0);
        newest = Math.max(newest, time);
        silence = null;

        Wire.In in = new Wire.In(record.getValue().encoded);
        Object[][] events = Arrays.stream(in.values()).toArray(Object[][]::new);
        Object[] group = in.values(), computed = in.values();
        boolean hasEvent = events.length > 0 && events[0] != null;
        try {
            if (in.hasMore()) {
                throw new Unfit(in.text());
            }
            for (int at = 0; at < Math.min(computed.length, promised.size()); at++) {
                if (computed[at] instanceof Long number && promised.get(at).type() == Field.Type.FLOAT) {
                    computed[at] = number.doubleValue();
                }
            }
            port.event(new Event(
                    stamp, assembly.build(events, hasEvent ? Slot.pick(groupBy, events[0]) : group, computed)));
        } catch (Unfit why) {
            var cause = new DeadLetter.Cause(DeadLetter.Reason.FAILED, why.getMessage());
            outbox.setAside(
                    cause,
                    hasEvent ? outbox.step().inputs().get(0).fields() : promised,
                    new Event(stamp, hasEvent ? events[0] : computed));
        }
    }

    private static long nanos(long millis) {
        return Times.nanos(Instant.ofEpochMilli(millis));
    }

    @Override
    public void processWatermark(Watermark watermark) {
        boolean isLast = watermark.getTimestamp() >= lastWatermark;
        reached = isLast ? Long.MAX_VALUE : nanos(watermark.getTimestamp() + 1);
        silence = null;
    }

    @Override
    public void processWatermarkStatus(WatermarkStatus status) {
        if (status.isIdle()) {
            listened = Times.nanos(Instant.now());
            silence = silence == null ? new Mark.Silent(Math.max(newest, reached), listened) : silence;
        }
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) {
        report();
    }

    @Override
    public void finish() {
        report();
    }

    private void report() {
        long now = Times.nanos(Instant.now());
        silence = now - listened > SILENCE_LAPSES ? null : silence;
        Mark mark = silence == null ? new Mark.Active(reached) : silence;
        if (!mark.equals(Mark.notBegun())) {
            port.progress(new Progress(task, tasks, 1, mark, silence == null ? now : listened, now, List.of()));
        }
        port.flush();
    }
}
