package dev.penstock.flink.job;

import dev.penstock.core.DeadLetter;
import dev.penstock.core.Event;
import dev.penstock.core.Field;
import dev.penstock.core.Invocation;
import dev.penstock.flink.job.Ends.Outgoing;
import java.util.List;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** What leaves an operator: records, dead letters and counts. */
public record Outbox(Invocation.Step step, Output<StreamRecord<Outgoing>> output, RuntimeContext context) {
    /** An accumulator that the stage's pod serves as a metric is named by this, the metric, and its labels. */
    public static final String METRIC = "penstock ";

    /** {@code labels} are names and values in turn, none with a space. */
    LongCounter counter(String metric, String... labels) {
        return context.getLongCounter(METRIC + metric + " " + String.join(" ", labels));
    }

    void send(int to, int partition, byte[] record) {
        output.collect(new StreamRecord<>(Outgoing.of(to, partition, record)));
    }

    void setAside(DeadLetter letter) {
        counter("dead_letters_total", "reason", letter.reason().toString(), "step", letter.step())
                .add(1);
        send(Outgoing.DEAD_LETTER, 0, letter.json());
    }

    public void setAside(DeadLetter.Cause cause, List<Field> fields, Event event) {
        List<String> streams = step.inputs().stream()
                .flatMap(input -> input.streams().stream())
                .distinct()
                .toList();
        setAside(DeadLetter.ofEvent(cause, step.name(), streams, fields, event));
    }
}
