package dev.penstock.flink.job;

import dev.penstock.core.Invocation;
import dev.penstock.core.Kafka;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.lineage.DefaultKafkaDatasetFacet;
import org.apache.flink.connector.kafka.lineage.DefaultKafkaDatasetIdentifier;
import org.apache.flink.connector.kafka.lineage.KafkaDatasetFacet;
import org.apache.flink.connector.kafka.lineage.KafkaDatasetFacetProvider;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.TransactionNamingStrategy;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetResetStrategy;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * A stage's topics. Each checkpoint commits one transaction for each task.
 *
 * @param topicIds by name, since offsets mean nothing on a topic that was made anew
 * @param takesOver without stored offsets, it goes on where the stage's former runtime stopped
 */
public record KafkaEnds(Invocation invocation, Map<String, String> topicIds, boolean takesOver) implements Ends {
    /** The most that a broker allows by default. What a checkpoint has not committed by then is lost. */
    private static final Duration TRANSACTION_TIMEOUT = Duration.ofMinutes(15);

    @Override
    public DataStream<Incoming> read(StreamExecutionEnvironment flink) {
        return IntStream.range(0, invocation.step().inputs().size())
                .mapToObj(input -> read(flink, input))
                .reduce(DataStream::union)
                .orElseThrow();
    }

    /** Flink's connector asks for a class that Kafka has deprecated. */
    @SuppressWarnings("deprecation")
    private DataStream<Incoming> read(StreamExecutionEnvironment flink, int input) {
        Invocation.StepInput port = invocation.step().inputs().get(input);
        String topic = invocation.inputOf(port).grounding().topic();
        KafkaSource<Incoming> source = KafkaSource.<Incoming>builder()
                .setProperties(Kafka.consumer(invocation))
                .setTopics(topic)
                .setGroupId(invocation.lagGroup())
                .setStartingOffsets(
                        takesOver
                                ? OffsetsInitializer.committedOffsets(OffsetResetStrategy.EARLIEST)
                                : OffsetsInitializer.earliest())
                .setProperty("register.consumer.metrics", "false")
                .setProperty("fetch.max.bytes", String.valueOf(4 << 20))
                .setDeserializer(new Reader(input))
                .build();
        return flink.fromSource(source, WatermarkStrategy.noWatermarks(), topic)
                .uid("input/" + port.name() + "/" + topicIds.get(topic));
    }

    @Override
    public void write(DataStream<Outgoing> records) {
        Stream<String> topics =
                invocation.outputs().stream().map(output -> output.grounding().topic());
        KafkaSink<Outgoing> sink = KafkaSink.<Outgoing>builder()
                .setKafkaProducerConfig(Kafka.client(invocation))
                .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                .setTransactionalIdPrefix(invocation.group() + ".flink")
                // Reuses a few transactional ids, where the default takes a new one for each checkpoint.
                .setTransactionNamingStrategy(TransactionNamingStrategy.POOLING)
                .setProperty("transaction.timeout.ms", String.valueOf(TRANSACTION_TIMEOUT.toMillis()))
                .setProperty("compression.type", "lz4")
                .setProperty("buffer.memory", String.valueOf(4 << 20))
                .setProperty("register.producer.metrics", "false")
                .setRecordSerializer(new Writer(Stream.concat(Stream.of(invocation.deadLetterTopic()), topics)
                        .toList()))
                .build();
        records.sinkTo(sink).name("topics").uid("output/" + invocation.tasks());
    }

    private record Reader(int input) implements KafkaRecordDeserializationSchema<Incoming> {
        @Override
        public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Incoming> out) {
            out.collect(Incoming.of(input, record.partition(), record.offset(), record.value()));
        }

        @Override
        public TypeInformation<Incoming> getProducedType() {
            return TypeInformation.of(Incoming.class);
        }
    }

    /** The first of the {@code topics} is that of the dead letters. */
    private record Writer(List<String> topics)
            implements KafkaRecordSerializationSchema<Outgoing>, KafkaDatasetFacetProvider {
        /** The record gets the time at which it is written, so that retention keeps the results of a replay. */
        @Override
        public ProducerRecord<byte[], byte[]> serialize(Outgoing record, KafkaSinkContext context, Long time) {
            Integer partition = record.output == Outgoing.DEAD_LETTER ? null : record.partition;
            return new ProducerRecord<>(topics.get(record.output + 1), partition, null, record.bytes);
        }

        /** Where a restored job looks for the transactions that it has to abort. */
        @Override
        public Optional<KafkaDatasetFacet> getKafkaDatasetFacet() {
            return Optional.of(new DefaultKafkaDatasetFacet(DefaultKafkaDatasetIdentifier.ofTopics(topics)));
        }
    }
}
