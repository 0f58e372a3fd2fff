package dev.penstock.flink;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.penstock.core.Durations;
import dev.penstock.core.Field;
import dev.penstock.core.Invocation;
import dev.penstock.core.Json;
import dev.penstock.core.Slot;
import dev.penstock.core.Unusable;
import dev.penstock.flink.job.Blueprint;
import dev.penstock.flink.job.Ends.Incoming;
import dev.penstock.flink.job.Ends.Outgoing;
import dev.penstock.flink.job.Entry;
import dev.penstock.flink.job.Exit;
import dev.penstock.flink.job.Rows;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.types.Row;

/** A step's job while it is built. It is not serializable, so functions must capture only what it hands out. */
public final class Job {
    private final Invocation invocation;
    private final Entry entry;
    private final SingleOutputStreamOperator<Outgoing> entered;
    private final Map<String, DataStream<Result>> results = new HashMap<>();

    Job(Invocation invocation, KeyedStream<Incoming, String> records) {
        this.invocation = invocation;
        this.entry = new Entry(invocation);
        this.entered = records.transform("events", Outgoing.TYPE, entry);
    }

    /** All that the plan says of the step, such as its inputs' fields with their units. */
    public Invocation.Step step() {
        return invocation.step();
    }

    /** The step's resolved parameters as a record, which needs only the components that it uses. */
    public <T> T parameters(Class<T> type) {
        try {
            return Json.MAPPER.treeToValue(step().parameters(), type);
        } catch (JsonProcessingException why) {
            throw new Unusable("its parameters do not fit " + type.getSimpleName() + ": " + why.getOriginalMessage());
        }
    }

    /** The value of a parameter of the type {@code duration}; null for null. */
    public static Duration duration(String text) {
        return text == null ? null : Duration.ofNanos(Durations.nanos(text));
    }

    /** An input's events, with timestamps and watermarks. */
    public DataStream<Row> input(String name) {
        return entered.getSideOutput(entry.tags.get(step().inputs().indexOf(port(name))));
    }

    /** The same, keyed by the fields that the description's {@code state.groupBy} names. */
    public KeyedStream<Row, Row> byGroup(String input) {
        Invocation.StepInput port = port(input);
        List<Column<Object>> key = port.groupBy().stream()
                .map(name -> new Column<>(Slot.find(port.fields(), name), Object.class))
                .toList();
        List<Field> fields = IntStream.range(0, key.size())
                .mapToObj(at -> {
                    Field it = key.get(at).slot().field();
                    return new Field(
                            port.groupBy().get(at),
                            it.type(),
                            it.unit(),
                            it.optional(),
                            it.encoding(),
                            it.fields(),
                            it.items());
                })
                .toList();
        TypeInformation<Row> type = Rows.typeOf(fields);
        return input(input)
                .keyBy(
                        event -> Row.of(
                                key.stream().map(column -> column.apply(event)).toArray()),
                        type);
    }

    /** The field that is bound to a requirement of this input; null if an optional one is not. */
    public <T> Column<T> column(String input, String requirement, Class<T> type) {
        return columns(input, requirement, type).stream().findFirst().orElse(null);
    }

    /** The fields that are bound to a requirement with {@code many}. */
    public <T> List<Column<T>> columns(String input, String requirement, Class<T> type) {
        JsonNode bound = step().parameters().path(requirement);
        Stream<JsonNode> names = bound.isTextual() ? Stream.of(bound) : bound.valueStream();
        return names.map(name -> new Column<>(Slot.find(port(input).fields(), name.asText()), type))
                .toList();
    }

    /** Sends results to a port. Each has the time of its timestamp. */
    public void emit(String port, DataStream<Result> more) {
        if (step().outputs().stream().noneMatch(output -> output.name().equals(port))) {
            throw new Unusable("the element emits on `" + port + "`, which is none of its description's outputs");
        }
        results.merge(port, more, DataStream::union);
    }

    private Invocation.StepInput port(String name) {
        return step().inputs().stream()
                .filter(input -> input.name().equals(name))
                .findFirst()
                .orElseThrow(() ->
                        new Unusable("the element reads `" + name + "`, which is none of its description's inputs"));
    }

    DataStream<Outgoing> finish() {
        entry.isKeyed = Blueprint.operatorsBehind(entered).stream()
                .flatMap(operator -> operator.getInputs().stream())
                .anyMatch(PartitionTransformation.class::isInstance);
        DataStream<Outgoing> all = entered;
        for (int at = 0; at < step().outputs().size(); at++) {
            String port = step().outputs().get(at).name();
            // Time must pass on a port that has no results too.
            DataStream<Result> emitted = results.containsKey(port)
                    ? results.get(port)
                    : input(step().inputs().get(0).name())
                            .filter(event -> false)
                            .map(Result::of);
            all = Stream.of(all, emitted.transform(port, Outgoing.TYPE, new Exit(invocation, at)))
                    .reduce(DataStream::union)
                    .orElseThrow();
        }
        return all;
    }
}
