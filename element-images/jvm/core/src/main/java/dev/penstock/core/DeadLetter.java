package dev.penstock.core;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;

/** An event that could not be processed, and why. {@code json} is its record on the dead-letter topic. */
public record DeadLetter(Reason reason, String step, byte[] json) implements Serializable {
    private static final int VERSION = 1;
    /** Escaped for JSON, this much still fits in a record of Kafka's default size. */
    private static final int LONGEST_ORIGINAL = 128 * 1024;

    private static final int LONGEST_MESSAGE = 4096;
    private static final long IS_PART = 1L << 62;
    private static final int INDEX_BITS = 14;

    public enum Reason {
        UNDECODABLE,
        LATE,
        FUTURE,
        FAILED,
        REFUSED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public record Cause(Reason reason, String message) implements Serializable {}

    public static DeadLetter undecodable(
            String why, Invocation.Input input, byte[] record, int partition, long offset) {
        return ofRecord(new Cause(Reason.UNDECODABLE, why), input, record, partition, offset);
    }

    /** For a record that could not enter. */
    public static DeadLetter ofRecord(Cause cause, Invocation.Input input, byte[] record, int partition, long offset) {
        return ofRecord(cause, input.step(), input, record, partition, offset);
    }

    /** The same, in the name of a step that reads the input. */
    public static DeadLetter ofRecord(
            Cause cause, String step, Invocation.Input input, byte[] record, int partition, long offset) {
        ObjectNode letter = begin(cause, step, record, input.stream() == null ? List.of() : List.of(input.stream()));
        letter.withObjectProperty("source")
                .put("topic", input.grounding().topic())
                .put("partition", partition)
                .put("offset", offset);
        return end(cause, step, letter);
    }

    /** For an event with these fields, which derives from these streams, as a step got it or gave it. */
    public static DeadLetter ofEvent(Cause cause, String step, List<String> streams, List<Field> fields, Event event) {
        ObjectNode original = Json.encode(fields, event.values());
        // A null may only mean that the pipeline does not use the field.
        original.properties().removeIf(property -> property.getValue().isNull());
        ObjectNode letter = begin(cause, step, original.toString().getBytes(StandardCharsets.UTF_8), streams);
        if (!letter.has("truncated")) {
            letter.set("original", original);
        }
        Stamp stamp = event.stamp();
        letter.put("eventTime", Times.instant(stamp.time()).toString());
        if ((stamp.marks() & Stamp.FROM_ALARM) == 0) {
            place(letter.withObjectProperty("source"), stamp);
        }
        return end(cause, step, letter);
    }

    /** For one of a message's several events, a stamp's offset also says which. */
    private static void place(ObjectNode source, Stamp stamp) {
        source.put("partition", stamp.partition()).put("offset", stamp.offset());
        if (stamp.offset() >= IS_PART) {
            source.put("offset", (stamp.offset() ^ IS_PART) >> INDEX_BITS)
                    .put("event", stamp.offset() % (1 << INDEX_BITS));
        }
    }

    private static ObjectNode begin(Cause cause, String step, byte[] original, List<String> streams) {
        ObjectNode letter = Json.MAPPER.createObjectNode().put("version", VERSION);
        letter.put("reason", cause.reason.toString()).put("step", step);
        letter.put("message", cause.message.substring(0, Math.min(cause.message.length(), LONGEST_MESSAGE)));
        byte[] kept = Arrays.copyOf(original, Math.min(original.length, LONGEST_ORIGINAL));
        String text = new String(kept, StandardCharsets.UTF_8);
        letter.put("original", text);
        if (!Arrays.equals(text.getBytes(StandardCharsets.UTF_8), kept)) {
            letter.put("originalBase64", Base64.getEncoder().encodeToString(kept));
        }
        if (kept.length < original.length) {
            letter.put("truncated", true);
        }
        ObjectNode source = letter.putObject("source");
        streams.forEach(stream -> source.withArrayProperty("streams").add(stream));
        return letter;
    }

    private static DeadLetter end(Cause cause, String step, ObjectNode letter) {
        return new DeadLetter(cause.reason, step, letter.toString().getBytes(StandardCharsets.UTF_8));
    }
}
