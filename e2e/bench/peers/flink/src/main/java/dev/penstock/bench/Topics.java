package dev.penstock.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.util.Properties;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.TransactionNamingStrategy;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The jobs' two ends. A result is its key, which may be null, and its JSON. */
final class Topics {
  /** Returns null to pass a record over. */
  interface Decoder<T> extends Serializable {
    T decode(ConsumerRecord<byte[], byte[]> record);
  }

  private record Schema<T>(TypeInformation<T> getProducedType, Decoder<T> decoder)
      implements KafkaRecordDeserializationSchema<T> {
    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<T> out) {
      T event = decoder.decode(record);
      if (event != null) {
        out.collect(event);
      }
    }
  }

  /** Not a lambda, since Flink must be able to read its type. */
  private record Value() implements SerializationSchema<Tuple2<String, byte[]>> {
    @Override
    public byte[] serialize(Tuple2<String, byte[]> result) {
      return result.f1;
    }
  }

  static final TypeInformation<Tuple2<String, byte[]>> RESULT =
      Types.TUPLE(Types.STRING, Types.PRIMITIVE_ARRAY(Types.BYTE));

  private Topics() {}

  static <T> KafkaSource<T> source(Arguments arguments, TypeInformation<T> type, Decoder<T> decoder, String... topics) {
    return KafkaSource.<T>builder()
        .setProperties(client(arguments))
        .setTopics(topics)
        .setGroupId(arguments.output())
        .setProperty("isolation.level", "read_committed")
        .setProperty("max.poll.records", "5000")
        // Penstock's client does not check them either.
        .setProperty("check.crcs", "false")
        .setProperty("register.consumer.metrics", "false")
        .setDeserializer(new Schema<>(type, decoder))
        .build();
  }

  static KafkaSink<Tuple2<String, byte[]>> sink(Arguments arguments) {
    String topic = arguments.output();
    return KafkaSink.<Tuple2<String, byte[]>>builder()
        .setKafkaProducerConfig(client(arguments))
        .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
        .setTransactionalIdPrefix(topic)
        // Reuses a few transactional ids, where the default takes a new one for each checkpoint.
        .setTransactionNamingStrategy(TransactionNamingStrategy.POOLING)
        .setProperty("transaction.timeout.ms", String.valueOf(Arguments.PATIENCE_MS))
        .setProperty("compression.type", "lz4")
        .setProperty("batch.size", String.valueOf(256 << 10))
        .setProperty("linger.ms", "100")
        .setProperty("delivery.timeout.ms", String.valueOf(2 * Arguments.PATIENCE_MS))
        .setProperty("register.producer.metrics", "false")
        .setRecordSerializer(
            KafkaRecordSerializationSchema.<Tuple2<String, byte[]>>builder()
                .setTopic(topic)
                .setKeySerializationSchema(
                    (Tuple2<String, byte[]> result) -> result.f0 == null ? null : result.f0.getBytes(UTF_8))
                .setValueSerializationSchema(new Value())
                .build())
        .build();
  }

  private static Properties client(Arguments arguments) {
    var settings = new Properties();
    settings.setProperty("bootstrap.servers", arguments.bootstrap());
    settings.setProperty("request.timeout.ms", String.valueOf(Arguments.PATIENCE_MS));
    settings.setProperty("enable.metrics.push", "false");
    return settings;
  }
}
