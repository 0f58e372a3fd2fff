package dev.penstock.storm;

import dev.penstock.core.DeadLetter;
import dev.penstock.core.Invocation;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.storm.tuple.Tuple;

/** One record on its way to one input of the step. It is the last value of its tuple, and its id for Storm. */
final class Delivery {
    static final String FIELD = "penstock:delivery";

    final int port;
    final Invocation.Input input;
    final ConsumerRecord<byte[], byte[]> record;
    /** Null, if {@link #undecodable} says why. */
    Object[] values;

    String undecodable;
    /** How often the bolt has failed it. */
    volatile int failures;

    Delivery(int port, Invocation.Input input, ConsumerRecord<byte[], byte[]> record) {
        this.port = port;
        this.input = input;
        this.record = record;
    }

    /** Null for a tuple of Storm's own, such as a tick. */
    static Delivery of(Tuple tuple) {
        return tuple.contains(FIELD) ? (Delivery) tuple.getValueByField(FIELD) : null;
    }

    byte[] bytes() {
        return record.value() == null ? new byte[0] : record.value();
    }

    DeadLetter deadLetter(DeadLetter.Reason reason, String step, String why) {
        return DeadLetter.ofRecord(
                new DeadLetter.Cause(reason, why), step, input, bytes(), record.partition(), record.offset());
    }
}
