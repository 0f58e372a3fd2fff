package dev.penstock.storm;

import dev.penstock.core.Field;
import dev.penstock.core.Invocation;
import dev.penstock.core.Json;
import dev.penstock.core.Kafka;
import dev.penstock.core.Pod;
import dev.penstock.core.Slot;
import dev.penstock.core.Stage;
import dev.penstock.core.Unfit;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.utils.Utils;
import org.slf4j.LoggerFactory;

/**
 * Reads the stage's topics in its consumer group, and commits a record once all that came of it is written. Storm's own
 * Kafka spout joins no group, so replicas could not share the work.
 */
final class ReaderSpout extends BaseRichSpout implements ConsumerRebalanceListener {
    private static final long serialVersionUID = 1;
    private static final int MOST_OPEN = 2000;
    private static final long COMMIT_EVERY_MILLIS = 500;
    private static final long RETRY_AFTER_MILLIS = 1000;
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private record Retry(long at, Delivery delivery) {}

    private transient Shift shift;
    private transient Stage stage;
    private transient List<Invocation.StepInput> ports;
    private transient List<List<Slot>> slots;
    private transient SpoutOutputCollector collector;
    private transient Consumer<byte[], byte[]> consumer;
    /** Only commits, in the group by which the operator sees that a topic is read. */
    private transient Consumer<byte[], byte[]> mirror;

    private transient Offsets offsets;
    private transient Deque<Retry> retries;
    private transient Map<TopicPartition, OffsetAndMetadata> committed;
    private transient long commitAt;
    private transient boolean hasJoined;

    /** A stream for each input, with every field under its full name. */
    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        for (Invocation.StepInput port :
                StormElement.shift.stage.invocation().step().inputs()) {
            declarer.declareStream(
                    port.name(),
                    new Fields(Stream.concat(names(port.fields()), Stream.of(Delivery.FIELD))
                            .toList()));
        }
    }

    private static Stream<String> names(List<Field> fields) {
        return fields.stream()
                .flatMap(field -> Stream.concat(
                        Stream.of(field.name()), names(field.fields()).map(inner -> field.name() + "." + inner)))
                .distinct();
    }

    @Override
    public void open(Map<String, Object> settings, TopologyContext context, SpoutOutputCollector collector) {
        this.collector = collector;
        shift = StormElement.shift;
        stage = shift.stage;
        Invocation invocation = stage.invocation();
        ports = invocation.step().inputs();
        slots = ports.stream()
                .map(port -> Slot.findAll(port.fields(), names(port.fields()).toList()))
                .toList();
        offsets = new Offsets();
        retries = new ArrayDeque<>();
        Properties properties = Kafka.consumer(invocation);
        properties.putAll(
                Map.of("group.id", invocation.group(), "auto.offset.reset", "earliest", "session.timeout.ms", "10000"));
        consumer = new KafkaConsumer<>(properties);
        properties.put("group.id", invocation.lagGroup());
        mirror = new KafkaConsumer<>(properties);
        consumer.subscribe(
                invocation.inputs().stream()
                        .map(input -> input.grounding().topic())
                        .toList(),
                this);
    }

    @Override
    public void nextTuple() {
        if (shift.drained.getCount() == 0) {
            return;
        }
        try {
            if (stage.isOver() && offsets.openCount() == retries.size()) {
                commit();
                close();
                shift.drained.countDown();
            } else if (!stage.isOver()) {
                read();
                stage.notReady(hasJoined ? shift.refusal : "joining its consumer group");
            }
            if (System.currentTimeMillis() >= commitAt && shift.drained.getCount() > 0) {
                commitAt = System.currentTimeMillis() + COMMIT_EVERY_MILLIS;
                commit();
            }
        } catch (KafkaException why) {
            stage.notReady(Pod.explain(why));
            Utils.sleep(RETRY_AFTER_MILLIS);
        }
    }

    private void read() {
        while (!retries.isEmpty() && retries.peek().at <= System.currentTimeMillis()) {
            emit(retries.remove().delivery);
        }
        if (offsets.openCount() == 0) {
            stage.beat();
        }
        // It goes on polling, so as to stay in its group.
        if (offsets.openCount() >= MOST_OPEN) {
            consumer.pause(consumer.assignment());
        } else {
            consumer.resume(consumer.paused());
        }
        ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ofMillis(offsets.openCount() == 0 ? 100 : 1));
        records.forEach(this::begin);
        offsets.readUpTo(records.nextOffsets());
    }

    private void begin(ConsumerRecord<byte[], byte[]> record) {
        for (int port = 0; port < ports.size(); port++) {
            Invocation.Input input = stage.invocation().inputOf(ports.get(port));
            if (input.grounding().topic().equals(record.topic())) {
                Delivery delivery = new Delivery(port, input, record);
                try {
                    delivery.values = Json.decode(input.fields(), input.unused(), delivery.bytes());
                } catch (Unfit why) {
                    delivery.undecodable = why.getMessage();
                }
                stage.metrics().add("input_records_total", 1, "step", input.step());
                offsets.begin(delivery);
                emit(delivery);
            }
        }
    }

    private void emit(Delivery delivery) {
        List<Object> tuple = new ArrayList<>(Arrays.asList(Slot.pick(slots.get(delivery.port), delivery.values)));
        tuple.add(delivery);
        collector.emit(ports.get(delivery.port).name(), tuple, delivery);
    }

    @Override
    public void ack(Object delivery) {
        offsets.finish((Delivery) delivery);
        stage.beat();
    }

    @Override
    public void fail(Object delivery) {
        if (offsets.isOpen((Delivery) delivery)) {
            retries.add(new Retry(System.currentTimeMillis() + RETRY_AFTER_MILLIS, (Delivery) delivery));
        }
    }

    private void commit() {
        Map<TopicPartition, OffsetAndMetadata> safe = offsets.safe();
        if (!safe.isEmpty() && !safe.equals(committed)) {
            consumer.commitSync(safe, PATIENCE);
            mirror.commitSync(safe, PATIENCE);
            committed = safe;
        }
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        Map<TopicPartition, OffsetAndMetadata> known = consumer.committed(Set.copyOf(partitions));
        for (Invocation.Input input : stage.invocation().inputs()) {
            for (TopicPartition partition : partitions) {
                if (input.startTime() != null
                        && known.get(partition) == null
                        && partition.topic().equals(input.grounding().topic())) {
                    // The end is asked for first, since a record may come between the two questions.
                    long end = consumer.endOffsets(List.of(partition)).get(partition);
                    var first = consumer.offsetsForTimes(
                                    Map.of(partition, input.startTime().toEpochMilli()))
                            .get(partition);
                    consumer.seek(partition, first == null ? end : first.offset());
                }
            }
        }
        hasJoined = true;
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        try {
            commit();
        } catch (KafkaException why) {
            LoggerFactory.getLogger(ReaderSpout.class).warn("some events will be read again: {}", Pod.explain(why));
        }
        onPartitionsLost(partitions);
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        offsets.forget(partitions);
        retries.removeIf(retry -> !offsets.isOpen(retry.delivery));
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(PATIENCE));
        mirror.close(CloseOptions.timeout(PATIENCE));
    }
}
