package dev.penstock.flink.job;

import dev.penstock.core.DeadLetter;
import dev.penstock.core.Event;
import dev.penstock.core.Invocation;
import dev.penstock.core.Mark;
import dev.penstock.core.Progress;
import dev.penstock.core.Stamp;
import dev.penstock.core.Times;
import dev.penstock.core.Wire;
import dev.penstock.flink.time.Lane;
import java.util.ArrayList;
import org.apache.flink.runtime.execution.CancelTaskException;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.ExceptionInChainedOperatorException;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.types.Row;
import org.apache.flink.util.OutputTag;

/** Where events enter an author's transformation, as rows with timestamps. Progress becomes watermarks. */
public final class Entry extends InOrder {
    private static final long serialVersionUID = 1;

    /** One for each of the step's inputs. */
    public final ArrayList<OutputTag<Row>> tags = new ArrayList<>();
    /** The transformation has keyed state, and so perhaps windows and timers. Known only once it is built. */
    public boolean isKeyed;

    private final long lastWatermark;
    private long watermark = Long.MIN_VALUE;
    /** Flink forgets watermarks when it restores a job. */
    private long emitted = Long.MIN_VALUE;

    public Entry(Invocation invocation) {
        super(invocation, false);
        invocation
                .step()
                .inputs()
                .forEach(input -> tags.add(new OutputTag<>(input.name(), Rows.typeOf(input.fields()))));
        lastWatermark = lastWatermark(invocation);
    }

    /** The one that stands for the end of the run. It closes no window that {@code until} cuts through. */
    static long lastWatermark(Invocation invocation) {
        return invocation.until() == null ? Long.MAX_VALUE : millis(invocation.untilTime()) - 1;
    }

    private static long millis(long time) {
        return Math.floorDiv(time, Times.MILLISECOND);
    }

    @Override
    protected boolean takesAtOnce(int input, Event event) {
        boolean ignoresTime =
                outbox.step().state() == null && !isKeyed && (event.stamp().marks() & Stamp.FUTURE) == 0;
        if (ignoresTime) {
            moveTo(watermark);
            handOver(input, event);
        }
        return ignoresTime;
    }

    @Override
    public void onEvent(Lane lane, int input, Event event) {
        long time = millis(event.stamp().time());
        if (isKeyed && time <= watermark) {
            // Flink's windows would drop it without a word.
            String why =
                    "time ran on past it during a silence, and Flink's time cannot step back; raise the stream's `time.idleAfter`";
            setAside(DeadLetter.Reason.LATE, why, input, event);
            return;
        }
        // A result without a timestamp has the watermark's time. With several tasks, each would go to all of them.
        moveTo(invocation.tasks() == 1 || !isKeyed ? Math.min(time - 1, lastWatermark - 1) : watermark);
        handOver(input, event);
    }

    private void handOver(int input, Event event) {
        Row row = Rows.of(outbox.step().inputs().get(input).fields(), event.values());
        try {
            output.collect(
                    tags.get(input),
                    new StreamRecord<>(row, millis(event.stamp().time())));
        } catch (ExceptionInChainedOperatorException failure) {
            Throwable cause = failure;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            // These are how Flink's own channels fail.
            if (!(cause instanceof RuntimeException)
                    || cause instanceof CancelTaskException
                    || cause instanceof IllegalStateException) {
                throw failure;
            }
            setAside(DeadLetter.Reason.FAILED, cause.toString(), input, event);
        }
    }

    @Override
    protected void onProgress(Progress progress) {
        boolean isSilent = progress.mark() instanceof Mark.Silent;
        boolean hasHadEvents = !(progress.mark() instanceof Mark.Silent silent && silent.newest() == Long.MIN_VALUE);
        if (isSilent && !(isKeyed && hasHadEvents)) {
            // With no window to close, time need not run on here. Each report of silence reaches the exit as a status.
            output.emitWatermarkStatus(WatermarkStatus.ACTIVE);
            output.emitWatermarkStatus(WatermarkStatus.IDLE);
        } else if (progress.mark().equals(Mark.ended())) {
            moveTo(lastWatermark);
        } else {
            moveTo(order.limit() == Long.MIN_VALUE ? watermark : Math.min(millis(order.limit()), lastWatermark) - 1);
        }
    }

    private void moveTo(long time) {
        output.emitWatermarkStatus(WatermarkStatus.ACTIVE);
        // After a restore, the exit must hear where time stood before it gets the results of a later time.
        emitWatermark();
        watermark = Math.max(watermark, time);
        emitWatermark();
    }

    private void emitWatermark() {
        if (watermark > emitted) {
            emitted = watermark;
            output.emitWatermark(new Watermark(watermark));
        }
    }

    @Override
    protected void save(Wire.Out out) {
        super.save(out.signed(watermark));
    }

    @Override
    protected void restore(Wire.In in) {
        watermark = in.signed();
        super.restore(in);
    }
}
