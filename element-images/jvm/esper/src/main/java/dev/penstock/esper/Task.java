package dev.penstock.esper;

import dev.penstock.core.DeadLetter;
import dev.penstock.core.Durations;
import dev.penstock.core.Invocation;
import dev.penstock.core.Kafka;
import dev.penstock.core.Metrics;
import dev.penstock.core.Stage;
import dev.penstock.core.Unusable;
import dev.penstock.core.Wire;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.LoggerFactory;

/** The stage's one task on Kafka. Results, dead letters, the journal and the position are committed together. */
final class Task implements Processor.Outlet {
    private static final Duration TICK = Duration.ofMillis(100);
    private static final String FORGETFUL =
            "after a restart, a replay of its last `horizon` gave other results, so from"
                    + " here on some may be wrong, missing or doubled; the statement looks further back than `horizon`, so raise"
                    + " that or leave it out";

    private final Stage stage;
    private final Invocation invocation;
    private final Invocation.Step step;
    private final Invocation.Input input;
    private final Metrics metrics;
    private final Producer<byte[], byte[]> producer;
    private final Consumer<byte[], byte[]> consumer;
    private final Journal journal;
    private final String positionKey;

    /** Every partition of the input, in their order. */
    private List<TopicPartition> sources;

    private byte[] committedPosition;
    private boolean isOpen;

    private Task(Stage stage, Producer<byte[], byte[]> producer, Consumer<byte[], byte[]> consumer) {
        this.stage = stage;
        this.invocation = stage.invocation();
        this.step = invocation.step();
        this.input = invocation.inputOf(step.inputs().get(0));
        this.metrics = stage.metrics();
        this.producer = producer;
        this.consumer = consumer;
        this.journal = new Journal(invocation, (key, value) -> send(step.state().topic(), 0, key, value));
        this.positionKey = "epl/1/" + invocation.run() + "/" + input.grounding().topic();
    }

    static void run(Stage stage, Statement statement) throws InterruptedException {
        Invocation invocation = stage.invocation();
        Properties producing = Kafka.producer(invocation), consuming = Kafka.consumer(invocation);
        producing.put("transactional.id", invocation.group() + ".0");
        consuming.putAll(
                Map.of("group.id", invocation.lagGroup(), "auto.offset.reset", "none", "max.poll.records", "20"));
        Producer<byte[], byte[]> producer = new KafkaProducer<>(producing);
        try (Consumer<byte[], byte[]> consumer = new KafkaConsumer<>(consuming)) {
            Task task = new Task(stage, producer, consumer);
            try (Processor processor = new Processor(invocation, statement, task, stage.metrics())) {
                task.restore(processor);
                task.work(processor);
            }
        } finally {
            // What is not committed is aborted by whoever comes next.
            producer.close(Duration.ZERO);
        }
    }

    private void restore(Processor processor) {
        producer.initTransactions();
        String topic = input.grounding().topic();
        sources = IntStream.range(0, consumer.partitionsFor(topic).size())
                .mapToObj(number -> new TopicPartition(topic, number))
                .toList();
        if (sources.isEmpty()) {
            throw new Unusable("topic " + topic + " does not exist");
        }
        stage.notReady("task 0: restoring its state");
        Wire.In position = new Wire.In(readAll(input.positionTopic()).getOrDefault(positionKey, new byte[0]));
        boolean isFaithful = journal.restore(readAll(step.state().topic()), processor, stage::beat);
        consumer.assign(sources);
        sources.forEach(source -> consumer.seek(source, start(source, position.hasMore() ? position.signed() : null)));
        if (!isFaithful) {
            report(FORGETFUL, sources.get(0), consumer.position(sources.get(0)));
        }
    }

    /** Holds a stored offset, if there is one, against what the partition still has. */
    private long start(TopicPartition source, Long stored) {
        long first = consumer.beginningOffsets(Set.of(source)).get(source);
        long end = consumer.endOffsets(Set.of(source)).get(source);
        long next = Objects.requireNonNullElse(stored, first);
        if (next < first) {
            String loss =
                    "%d records, offsets %d to %d, were deleted before they were read; give the topic a longer retention";
            report(loss.formatted(first - next, next, first - 1), source, next);
        } else if (next > end) {
            String loss = "the partition ends at offset %d, but was read up to %d; it is read from its start";
            report(loss.formatted(end, next), source, next);
        }
        return next < first || next > end ? first : next;
    }

    private Map<String, byte[]> readAll(String topic) {
        TopicPartition partition = new TopicPartition(topic, 0);
        consumer.assign(List.of(partition));
        consumer.seekToBeginning(List.of(partition));
        Map<String, byte[]> latest = new HashMap<>();
        for (long end = consumer.endOffsets(List.of(partition)).get(partition); consumer.position(partition) < end; ) {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(TICK)) {
                String key = new String(Objects.requireNonNullElse(record.key(), new byte[0]), StandardCharsets.UTF_8);
                latest.compute(key, (same, former) -> record.value());
                stage.beat();
            }
        }
        return latest;
    }

    private void report(String loss, TopicPartition source, long offset) {
        LoggerFactory.getLogger(Task.class).error("step `{}`: {}", step.name(), loss);
        deadLetter(DeadLetter.ofRecord(
                new DeadLetter.Cause(DeadLetter.Reason.FAILED, loss),
                step.name(),
                input,
                new byte[0],
                source.partition(),
                offset));
    }

    private void work(Processor processor) throws InterruptedException {
        // A transaction must end well within its timeout of a minute.
        long interval = Math.min(
                Durations.nanos(invocation.commitInterval()),
                Duration.ofSeconds(20).toNanos());
        for (long commitAt = System.nanoTime(); !stage.isOver(); ) {
            boolean isFull = journal.bytes() >= step.state().limitBytes();
            if (isFull) {
                stage.pause(TICK);
            } else if (processor.isMidway()) {
                processor.advance();
            } else {
                var records = consumer.poll(TICK);
                records.forEach(record -> processor.take(record.value(), record.partition(), record.offset()));
                metrics.add("input_records_total", records.count(), "step", input.step());
            }
            if (System.nanoTime() - commitAt >= 0) {
                commit(processor);
                commitAt = System.nanoTime() + interval;
                stage.notReady(isFull ? whyFull() : null);
            }
            stage.beat();
        }
        commit(processor);
    }

    private String whyFull() {
        return "task 0: step `%s` is at its state limit, so its input waits in Kafka; raise the step's `stateLimit`, and state or lower its `horizon`"
                .formatted(step.name());
    }

    private void commit(Processor processor) {
        processor.flush();
        Wire.Out offsets = new Wire.Out();
        Map<TopicPartition, OffsetAndMetadata> mirrored = new HashMap<>();
        for (TopicPartition source : sources) {
            offsets.signed(consumer.position(source));
            mirrored.put(source, new OffsetAndMetadata(consumer.position(source)));
        }
        byte[] position = offsets.toBytes();
        if (isOpen || !Arrays.equals(position, committedPosition)) {
            journal.saveHead(processor);
            send(input.positionTopic(), 0, positionKey, position);
            producer.sendOffsetsToTransaction(mirrored, consumer.groupMetadata());
            producer.commitTransaction();
            isOpen = false;
            committedPosition = position;
            metrics.add("commits_total", 1);
        }
        long lag = sources.stream()
                .mapToLong(source -> consumer.currentLag(source).orElse(0))
                .sum();
        String[] labels = {"step", step.name(), "task", "0"};
        metrics.set("step_state_bytes", journal.bytes(), labels);
        metrics.set("step_state_limit_bytes", step.state().limitBytes(), labels);
        metrics.set("step_watermark_delay_seconds", processor.delay(), labels);
        metrics.set("input_lag_records", lag, "step", input.step(), "task", "0");
        metrics.set("task_completed", invocation.until() != null && processor.hasEnded() ? 1 : 0, "task", "0");
    }

    private void send(String topic, Integer partition, String key, byte[] value) {
        if (!isOpen) {
            producer.beginTransaction();
            isOpen = true;
        }
        producer.send(new ProducerRecord<>(
                topic, partition, key == null ? null : key.getBytes(StandardCharsets.UTF_8), value));
    }

    @Override
    public void record(int output, int partition, byte[] record) {
        send(invocation.outputs().get(output).grounding().topic(), partition, null, record);
    }

    @Override
    public void deadLetter(DeadLetter letter) {
        send(invocation.deadLetterTopic(), null, null, letter.json());
        metrics.count(letter);
    }

    @Override
    public void remember(Turn turn) {
        journal.append(turn);
    }
}
