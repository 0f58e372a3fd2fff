package dev.penstock.core;

import java.nio.charset.StandardCharsets;
import java.util.List;

/** Reads the records of one input in Penstock's own format: a header, then events and progress. */
public final class NativeReader {
    static final int VERSION = 1;
    static final int EVENT = 0;
    static final int PROGRESS = 1;

    public interface Listener {
        void event(Event event);

        void progress(Progress progress);

        void deadLetter(DeadLetter letter);
    }

    private final Invocation.Input input;
    private final long run;
    private final String layout;

    public NativeReader(Invocation invocation, Invocation.Input input) {
        input.grounding().require("native");
        this.input = input;
        this.run = invocation.run();
        this.layout = Layout.of(input.fields());
    }

    /** Passes over a record that another run wrote between two stages. What is damaged becomes a dead letter. */
    public void read(byte[] record, int partition, long offset, Listener listener) {
        byte[] bytes = record == null ? new byte[0] : record;
        Wire.In in = new Wire.In(bytes);
        try {
            if (!in.hasMore() || in.octet() != VERSION) {
                throw new Unfit("it is not a record of Penstock's own format, version " + VERSION);
            }
            if (in.unsigned() != run && input.stream() == null) {
                return;
            }
            in.unsigned(); // The sender.
            String theirs = in.text();
            List<Field> written = theirs.equals(layout) ? null : Layout.parse(theirs);
            while (in.hasMore()) {
                switch (in.octet()) {
                    case EVENT -> take(in.event(), written, partition, offset, listener);
                    case PROGRESS -> listener.progress(in.progress());
                    default -> throw Wire.In.damaged("an entry is of an unknown kind");
                }
            }
        } catch (Unfit why) {
            listener.deadLetter(DeadLetter.undecodable(why.getMessage(), input, bytes, partition, offset));
        }
    }

    private void take(Event event, List<Field> written, int partition, long offset, Listener listener) {
        Object[] values = event.values();
        try {
            values = written == null ? values : Layout.adapt(values, written, input.fields());
            if (values.length != input.fields().size()) {
                throw new Unfit("it has %d values for %d fields"
                        .formatted(values.length, input.fields().size()));
            }
        } catch (Unfit why) {
            String json = Json.encode(written == null ? input.fields() : written, values)
                    .toString();
            byte[] original = json.getBytes(StandardCharsets.UTF_8);
            listener.deadLetter(DeadLetter.undecodable(why.getMessage(), input, original, partition, offset));
            return;
        }
        listener.event(written == null ? event : new Event(event.stamp(), values));
    }
}
