package dev.penstock.bench;

import java.util.Properties;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;

/** Runs one job on Kafka Streams until it is killed. */
public final class Main {
  private Main() {}

  public static void main(String[] words) {
    var arguments = Arguments.of(words);
    var builder = new StreamsBuilder();
    results(builder, arguments).to(arguments.output(), Produced.with(Serdes.Bytes(), Serdes.ByteArray()));
    var streams = new KafkaStreams(builder.build(), settings(arguments));
    streams.setUncaughtExceptionHandler(error -> StreamThreadExceptionResponse.SHUTDOWN_CLIENT);
    streams.start();
  }

  private static KStream<Bytes, byte[]> results(StreamsBuilder builder, Arguments arguments) {
    String input = arguments.input();
    if (arguments.job().equals("filter")) {
      return builder.stream(input, as(Sensor.JSON::read)).filter((key, it) -> it.hot()).mapValues(Sensor::alert);
    }
    builder.addStateStore(Memory.store());
    return switch (arguments.job()) {
      case "sliding" -> builder.stream(input, as(Reading.JSON::read)).process(Sliding::new, Memory.STORE);
      // Only the device and eight bytes cross the repartition.
      case "tumbling" ->
          inTime(builder, input)
              .mapValues(reading -> reading.value)
              .repartition(
                  Repartitioned.with(Serdes.Bytes(), Serdes.Double()).withNumberOfPartitions(arguments.tasks()))
              .process(Tumbling::new, Memory.STORE);
      case "sequence" ->
          inTime(builder, input + ".first")
              .process(() -> new Sequence(true), Memory.STORE)
              .merge(inTime(builder, input + ".second").process(() -> new Sequence(false), Memory.STORE));
      case "routes" -> builder.stream(input, as(Trip::read)).process(Routes::new, Memory.STORE);
      case "pump" -> builder.stream(input, as(Pump.SAMPLE::read)).process(Pump::new, Memory.STORE);
      default -> throw new IllegalArgumentException("there is no job named " + arguments.job());
    };
  }

  private static KStream<Bytes, Reading> inTime(StreamsBuilder builder, String topic) {
    var readings = as(Reading.JSON::read);
    return builder.stream(topic, readings.withTimestampExtractor((record, last) -> ((Reading) record.value()).time));
  }

  private static <T> Consumed<Bytes, T> as(Function<byte[], T> read) {
    Serializer<T> unused =
        (topic, value) -> {
          throw new UnsupportedOperationException("inputs are only read");
        };
    return Consumed.with(Serdes.Bytes(), Serdes.serdeFrom(unused, (topic, bytes) -> read.apply(bytes)));
  }

  private static Properties settings(Arguments arguments) {
    var settings = new Properties();
    settings.put(StreamsConfig.APPLICATION_ID_CONFIG, arguments.output());
    settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, arguments.bootstrap());
    settings.put(StreamsConfig.STATE_DIR_CONFIG, arguments.folder());
    settings.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, Arguments.COMMIT_INTERVAL_MS);
    // One thread does the most work per CPU-second.
    settings.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, 1);
    settings.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 64 << 20);
    settings.put(StreamsConfig.ENABLE_METRICS_PUSH_CONFIG, false);
    settings.put(StreamsConfig.REQUEST_TIMEOUT_MS_CONFIG, Arguments.PATIENCE_MS);
    int session = Integer.getInteger(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, Arguments.PATIENCE_MS);
    settings.put(StreamsConfig.consumerPrefix(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG), session);
    settings.put(StreamsConfig.consumerPrefix(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG), 1000);
    settings.put(StreamsConfig.consumerPrefix(ConsumerConfig.MAX_POLL_RECORDS_CONFIG), 5000);
    // Penstock's client does not check them either.
    settings.put(StreamsConfig.consumerPrefix(ConsumerConfig.CHECK_CRCS_CONFIG), false);
    settings.put(StreamsConfig.producerPrefix(ProducerConfig.COMPRESSION_TYPE_CONFIG), "lz4");
    settings.put(StreamsConfig.producerPrefix(ProducerConfig.BATCH_SIZE_CONFIG), 256 << 10);
    settings.put(StreamsConfig.producerPrefix(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG), Arguments.PATIENCE_MS);
    return settings;
  }
}
