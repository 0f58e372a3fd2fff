package dev.penstock.bench;

import java.time.Duration;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;

/** Runs one job on Flink until it is killed. */
public final class Main {
  private static final TypeInformation<Reading> READING = Types.POJO(Reading.class);

  private final Arguments arguments;
  private final StreamExecutionEnvironment flink;

  private Main(Arguments arguments) {
    this.arguments = arguments;
    // One slot does the most work per CPU-second.
    flink = StreamExecutionEnvironment.createLocalEnvironment(1, settings(arguments));
  }

  public static void main(String[] words) throws Exception {
    var main = new Main(Arguments.of(words));
    main.results().sinkTo(Topics.sink(main.arguments));
    main.flink.execute();
  }

  private DataStream<Tuple2<String, byte[]>> results() {
    String input = arguments.input();
    return switch (arguments.job()) {
      case "filter" ->
          read(Types.POJO(Sensor.class), record -> Sensor.JSON.read(record.value()), input)
              .filter(Sensor::hot)
              .map(sensor -> Tuple2.of(sensor.device, sensor.alert()), Topics.RESULT);
      case "sliding" -> sliding(input);
      case "tumbling" -> tumbling(input);
      case "sequence" -> sequence(input + ".first", input + ".second");
      case "routes" ->
          read(Types.POJO(Trip.class), record -> Trip.read(record.value()), input).flatMap(new Routes(), Topics.RESULT);
      default -> throw new IllegalArgumentException("there is no job named " + arguments.job());
    };
  }

  private DataStream<Tuple2<String, byte[]>> sliding(String input) {
    return inPlace(
        read(READING, record -> Reading.JSON.read(record.value()), input),
        reading -> reading.device,
        (stored, reading, out) -> {
          Window window = Window.slide(stored, reading.time, reading.value);
          out.collect(Tuple2.of(reading.device, window.smoothed(reading)));
          return window.packed();
        });
  }

  /** Only the device and its value cross the repartition. */
  private DataStream<Tuple2<String, byte[]>> tumbling(String input) {
    var time =
        WatermarkStrategy.<Reading>forBoundedOutOfOrderness(Duration.ofMillis(Totals.GRACE_MS))
            .withTimestampAssigner((reading, recorded) -> reading.time);
    var source = Topics.source(arguments, READING, record -> Reading.JSON.read(record.value()), input);
    return flink
        .fromSource(source, time, "input")
        .map(it -> Tuple2.of(it.device, it.value), Types.<Tuple2<String, Double>>TUPLE(Types.STRING, Types.DOUBLE))
        .keyBy(reading -> reading.f0, Types.STRING)
        .window(TumblingEventTimeWindows.of(Duration.ofMillis(Totals.LENGTH_MS)))
        .aggregate(new Tumbling(), new Tumbling(), Types.POJO(Totals.class), Topics.RESULT);
  }

  /** One source reads both topics, so that the whole job is one chain. */
  private DataStream<Tuple2<String, byte[]>> sequence(String first, String second) {
    DataStream<Tuple2<Boolean, Reading>> both =
        read(
            Types.TUPLE(Types.BOOLEAN, READING),
            record -> Tuple2.of(record.topic().equals(first), Reading.JSON.read(record.value())),
            first,
            second);
    return inPlace(
        both,
        event -> event.f1.device,
        (stored, event, out) ->
            Pairing.meet(stored, event.f0, event.f1, pair -> out.collect(Tuple2.of(event.f1.device, pair))));
  }

  private <T> DataStream<T> read(TypeInformation<T> type, Topics.Decoder<T> decoder, String... topics) {
    return flink.fromSource(Topics.source(arguments, type, decoder, topics), WatermarkStrategy.noWatermarks(), "input");
  }

  /** Keyed state without a shuffle, which is sound with one slot. */
  private static <T> DataStream<Tuple2<String, byte[]>> inPlace(
      DataStream<T> events, KeySelector<T, String> device, Keyed.Step<T> step) {
    return DataStreamUtils.reinterpretAsKeyedStream(events, device, Types.STRING)
        .flatMap(new Keyed<>(step), Topics.RESULT);
  }

  private static Configuration settings(Arguments arguments) {
    String patience = Arguments.PATIENCE_MS + " ms";
    return Configuration.fromMap(
        Map.ofEntries(
            Map.entry("execution.checkpointing.interval", Arguments.COMMIT_INTERVAL_MS + " ms"),
            Map.entry("execution.checkpointing.dir", "file://" + arguments.folder() + "/checkpoints"),
            Map.entry("state.backend.type", "hashmap"),
            Map.entry("pipeline.object-reuse", "true"),
            // Refuses a type that would need Kryo.
            Map.entry("pipeline.generic-types", "false"),
            Map.entry("pipeline.auto-watermark-interval", "50 ms"),
            Map.entry("taskmanager.memory.network.min", "8 mb"),
            Map.entry("taskmanager.memory.network.max", "8 mb"),
            Map.entry("restart-strategy.type", "none"),
            Map.entry("heartbeat.timeout", patience),
            Map.entry("pekko.ask.timeout", patience),
            Map.entry("jobmanager.bind-host", "127.0.0.1"),
            Map.entry("taskmanager.bind-host", "127.0.0.1"),
            Map.entry("rest.bind-address", "127.0.0.1")));
  }
}
