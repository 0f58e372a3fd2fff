package dev.penstock.core;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;

/**
 * The invocation graph: all that a stage's pod needs to know.
 *
 * @param text the file as it was mounted, from which {@link #parse} makes the same again
 * @param raw the same as a tree, for keys that have no place here
 * @param until null for a run without an end
 */
public record Invocation(
        String text,
        JsonNode raw,
        String namespace,
        String pipeline,
        String stage,
        long run,
        String kafka,
        KafkaSecurity kafkaSecurity,
        String group,
        int tasks,
        String delivery,
        String commitInterval,
        String until,
        boolean rebuild,
        List<Input> inputs,
        List<Step> steps,
        List<Output> outputs,
        String deadLetterTopic) {

    public static final int VERSION = 1;

    /** {@code sasl} is null, or the name of a SCRAM mechanism. */
    public record KafkaSecurity(boolean tls, boolean clientCertificate, String sasl) implements Serializable {}

    public record Transport(String protocol, String format, String topic) implements Serializable {
        /** Refuses any other format, and any protocol but Kafka's. */
        public void require(String spoken) {
            if (!"kafka".equals(protocol) || !spoken.equals(format)) {
                throw new Unusable(
                        "this image does not speak %s over %s; its description needs `groundings: {formats: [%s]}`"
                                .formatted(format, protocol, spoken));
            }
        }
    }

    /** A topic that the stage reads. {@code stream} is null for one between two stages. */
    public record Input(
            String name,
            String step,
            String stream,
            Transport grounding,
            List<Field> fields,
            List<String> unused,
            JsonNode startFrom,
            String positionTopic) {
        public Input {
            unused = orNone(unused);
        }

        /** The records' timestamp at which an input without a position begins; null for the earliest. */
        public Instant startTime() {
            return startFrom != null && startFrom.has("time")
                    ? Instant.parse(startFrom.get("time").asText())
                    : null;
        }
    }

    /** {@code state} is null for an element that keeps none. */
    public record Step(
            String name,
            String element,
            @JsonProperty("with") ObjectNode parameters,
            List<StepInput> inputs,
            List<StepOutput> outputs,
            boolean sink,
            State state) {}

    public record StepInput(
            String name,
            String from,
            List<Field> fields,
            List<String> streams,
            JsonNode condition,
            List<String> groupBy,
            List<String> member) {
        public StepInput {
            streams = orNone(streams);
            groupBy = orNone(groupBy);
            member = orNone(member);
        }
    }

    /** {@link Assembly} follows the {@code origins}. */
    public record StepOutput(String name, List<Field> fields, List<JsonNode> origins) {}

    public record State(String topic, String shape, long limitBytes) implements Serializable {}

    /** A topic that the stage writes. */
    public record Output(
            String from,
            Transport grounding,
            List<Field> fields,
            List<String> key,
            int partitions,
            boolean transactional)
            implements Serializable {
        public Output {
            key = orNone(key);
        }
    }

    public Invocation {
        kafkaSecurity = Objects.requireNonNullElse(kafkaSecurity, new KafkaSecurity(false, false, null));
        inputs = orNone(inputs);
        steps = orNone(steps);
        outputs = orNone(outputs);
    }

    private static <T> List<T> orNone(List<T> list) {
        return list == null ? List.of() : List.copyOf(list);
    }

    /** Passes over keys that it does not know, and refuses a higher version. */
    public static Invocation parse(String text) {
        try {
            if (!(Json.MAPPER.readTree(text) instanceof ObjectNode raw)) {
                throw new Unusable("the invocation graph is not a JSON object");
            }
            int version = raw.path("version").asInt();
            if (version > VERSION) {
                throw new Unusable("the invocation graph is of version %d, and this image reads up to %d"
                        .formatted(version, VERSION));
            }
            return Json.MAPPER.treeToValue(raw.deepCopy().put("text", text).set("raw", raw), Invocation.class);
        } catch (JsonProcessingException why) {
            throw new Unusable("the invocation graph cannot be read: " + why.getOriginalMessage());
        }
    }

    /** The first twelve hexadecimal digits of the text's SHA-256. */
    public String revision() {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8));
            return HexFormat.of().formatHex(digest, 0, 6);
        } catch (NoSuchAlgorithmException never) {
            throw new IllegalStateException(never);
        }
    }

    /** The stage's only step, which has no {@code where}, since only Rust evaluates CEL. */
    public Step step() {
        if (steps.size() != 1) {
            throw new Unusable("this image runs one step in a stage, not " + steps.size());
        }
        if (steps.get(0).inputs.stream().anyMatch(input -> input.condition != null && !input.condition.isNull())) {
            throw new Unusable("this image cannot evaluate a step's `where`; put a `filter` step before it");
        }
        return steps.get(0);
    }

    public Input inputOf(StepInput port) {
        return inputs.stream()
                .filter(input -> input.name.equals(port.from))
                .findFirst()
                .orElseThrow(() -> new Unusable("nothing emits `" + port.from + "`"));
    }

    /** The topics that carry a port of the step: none if nothing reads it, and one for each reader. */
    public List<Output> outputsOf(StepOutput port) {
        String flow = step().name + "." + port.name;
        return outputs.stream().filter(output -> output.from.equals(flow)).toList();
    }

    /** The event time at which the run completes, or the end of time. */
    public long untilTime() {
        return until == null ? Long.MAX_VALUE : Times.nanos(Instant.parse(until));
    }

    /** The consumer group to which a stage copies its offsets, for tools that watch lag. */
    public String lagGroup() {
        return group + ".lag";
    }
}
