package dev.penstock.storm;

import dev.penstock.core.Assembly;
import dev.penstock.core.DeadLetter;
import dev.penstock.core.DeadLetter.Reason;
import dev.penstock.core.Invocation;
import dev.penstock.core.Json;
import dev.penstock.core.Pod;
import dev.penstock.core.Slot;
import dev.penstock.core.Stage;
import dev.penstock.core.Unfit;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.Utils;

/** Stands around the element's bolt: what that emits becomes a record, and what it cannot take a dead letter. */
final class Host implements IRichBolt {
    private static final long serialVersionUID = 1;
    private static final int ATTEMPTS = 3;
    private static final int LARGEST_RECORD = 1_000_000;

    private final IRichBolt bolt;
    private transient Stage stage;
    private transient Invocation.Step step;
    private transient List<Assembly> assemblies;
    private transient OutputCollector next;

    Host(IRichBolt bolt) {
        this.bolt = bolt;
    }

    @Override
    public void prepare(Map<String, Object> settings, TopologyContext context, OutputCollector collector) {
        stage = StormElement.shift.stage;
        step = stage.invocation().step();
        assemblies =
                step.outputs().stream().map(port -> new Assembly(step, port)).toList();
        next = collector;
        bolt.prepare(settings, context, new OutputCollector(collector) {
            @Override
            public List<Integer> emit(String stream, Collection<Tuple> anchors, List<Object> computed) {
                emitted(stream, anchors, computed);
                return List.of();
            }

            @Override
            public void fail(Tuple tuple) {
                Delivery delivery = Delivery.of(tuple);
                if (delivery == null || ++delivery.failures < ATTEMPTS) {
                    super.fail(tuple);
                } else {
                    giveUp(
                            tuple,
                            delivery.deadLetter(
                                    Reason.FAILED, step.name(), "the bolt failed it " + ATTEMPTS + " times"));
                }
            }
        });
    }

    @Override
    public void execute(Tuple tuple) {
        Delivery delivery = Delivery.of(tuple);
        if (delivery == null) {
            bolt.execute(tuple);
        } else if (delivery.values == null) {
            giveUp(tuple, delivery.deadLetter(Reason.UNDECODABLE, delivery.input.step(), delivery.undecodable));
        } else {
            stage.metrics().add("step_events_in_total", 1, "step", step.name());
            try {
                bolt.execute(tuple);
            } catch (RuntimeException why) {
                giveUp(tuple, delivery.deadLetter(Reason.FAILED, step.name(), Pod.explain(why)));
            }
        }
    }

    private void emitted(String stream, Collection<Tuple> anchors, List<Object> computed) {
        List<String> ports =
                step.outputs().stream().map(Invocation.StepOutput::name).toList();
        int port = stream.equals(Utils.DEFAULT_STREAM_ID) && !ports.isEmpty() ? 0 : ports.indexOf(stream);
        List<Delivery> causes = anchors == null
                ? List.of()
                : anchors.stream().map(Delivery::of).filter(Objects::nonNull).toList();
        if (port < 0) {
            throw new IllegalArgumentException(
                    "the bolt emitted on `" + stream + "`, but the element's outputs are " + ports);
        } else if (causes.isEmpty()) {
            throw new IllegalArgumentException(
                    "the bolt emitted without an anchor, so its result could be lost; pass the event's tuple to `emit`");
        }
        Delivery last = causes.get(causes.size() - 1);
        Object[][] events = new Object[step.inputs().size()][];
        causes.forEach(cause -> events[cause.port] = cause.values);
        Invocation.StepInput input = step.inputs().get(last.port);
        Object[] group = Slot.pick(Slot.findAll(input.fields(), input.groupBy()), last.values);
        try {
            Object[] values = assemblies
                    .get(port)
                    .build(events, group, computed.stream().map(Host::widened).toArray());
            for (Invocation.Output output :
                    stage.invocation().outputsOf(step.outputs().get(port))) {
                ProducerRecord<byte[], byte[]> record = record(output, values);
                if (record.value().length + (record.key() == null ? 0 : record.key().length) > LARGEST_RECORD) {
                    setAside(
                            anchors,
                            last.deadLetter(Reason.REFUSED, step.name(), "its result is too large for a Kafka record"));
                    return;
                }
                next.emit(anchors, List.of(record));
            }
            stage.metrics().add("step_events_out_total", 1, "port", ports.get(port), "step", step.name());
        } catch (Unfit why) {
            setAside(anchors, last.deadLetter(Reason.FAILED, step.name(), why.getMessage()));
        }
    }

    private static Object widened(Object value) {
        if (value instanceof Integer number) {
            return number.longValue();
        }
        return value instanceof Float number ? (Object) number.doubleValue() : value;
    }

    /** Its key is the bare value of one field, or a JSON array of several. */
    private static ProducerRecord<byte[], byte[]> record(Invocation.Output output, Object[] values) {
        var parts = Slot.findAll(output.fields(), output.key()).stream()
                .map(slot -> Json.encode(slot.field(), slot.of(values)))
                .toList();
        String key = parts.size() != 1
                ? parts.stream().map(Object::toString).collect(Collectors.joining(",", "[", "]"))
                : parts.get(0).isTextual()
                        ? parts.get(0).asText()
                        : parts.get(0).toString();
        return new ProducerRecord<>(
                output.grounding().topic(),
                parts.isEmpty() ? null : key.getBytes(StandardCharsets.UTF_8),
                Json.encode(output.fields(), values).toString().getBytes(StandardCharsets.UTF_8));
    }

    private void giveUp(Tuple tuple, DeadLetter letter) {
        setAside(List.of(tuple), letter);
        next.ack(tuple);
    }

    private void setAside(Collection<Tuple> anchors, DeadLetter letter) {
        next.emit(
                anchors,
                List.of(new ProducerRecord<byte[], byte[]>(stage.invocation().deadLetterTopic(), letter.json())));
        stage.metrics().count(letter);
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        declarer.declare(new Fields("record"));
    }

    @Override
    public Map<String, Object> getComponentConfiguration() {
        return bolt.getComponentConfiguration();
    }

    @Override
    public void cleanup() {
        bolt.cleanup();
    }
}
