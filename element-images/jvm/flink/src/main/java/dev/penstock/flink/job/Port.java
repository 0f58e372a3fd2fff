package dev.penstock.flink.job;

import dev.penstock.core.DeadLetter;
import dev.penstock.core.Event;
import dev.penstock.core.Field;
import dev.penstock.core.Invocation;
import dev.penstock.core.NativeWriter;
import dev.penstock.core.Progress;
import dev.penstock.core.Unfit;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.accumulators.LongCounter;

/** Writes one of the step's ports to each topic that carries it. It must be flushed before every checkpoint. */
public final class Port {
    private final List<Field> fields;
    private final Outbox outbox;
    private final LongCounter emitted;
    private final List<NativeWriter> writers = new ArrayList<>();

    public Port(Invocation invocation, Invocation.StepOutput port, int task, Outbox outbox) {
        this.fields = port.fields();
        this.outbox = outbox;
        this.emitted = outbox.counter(
                "step_events_out_total",
                "port",
                port.name(),
                "step",
                invocation.step().name());
        for (Invocation.Output output : invocation.outputsOf(port)) {
            int index = invocation.outputs().indexOf(output);
            writers.add(new NativeWriter(
                    invocation, output, task, (partition, record) -> outbox.send(index, partition, record)));
        }
    }

    public void event(Event event) {
        emitted.add(1);
        for (NativeWriter writer : writers) {
            try {
                writer.event(event);
            } catch (Unfit why) {
                outbox.setAside(new DeadLetter.Cause(DeadLetter.Reason.REFUSED, why.getMessage()), fields, event);
            }
        }
    }

    public void progress(Progress progress) {
        writers.forEach(writer -> writer.progress(progress));
    }

    public void flush() {
        writers.forEach(NativeWriter::flush);
    }
}
