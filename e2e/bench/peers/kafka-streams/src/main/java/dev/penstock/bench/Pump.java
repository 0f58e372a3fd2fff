package dev.penstock.bench;

import com.ethlo.time.ITU;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.Record;

/** The twin of manifests/pump.yaml. */
final class Pump extends Memory<Pump.Sample> {
  public record Sample(String datetime, double temperature) {}

  public record Alert(String datetime, double fluidTemperature) {}

  static final Json<Sample> SAMPLE = new Json<>(Sample.class);
  private static final Json<Alert> ALERT = new Json<>(Alert.class);
  private static final double LIMIT = (88 - 32) / 1.8;
  private static final Bytes ONLY_KEY = Bytes.wrap(new byte[] {0});

  @Override
  public void process(Record<Bytes, Sample> record) {
    Sample sample = record.value();
    long time = ITU.parseDateTime(sample.datetime()).toInstant().toEpochMilli();
    Window window = Window.slide(store.get(ONLY_KEY), time, sample.temperature());
    store.put(ONLY_KEY, window.packed());
    double average = window.average();
    if (average > LIMIT) {
      context.forward(record.withValue(ALERT.write(new Alert(sample.datetime(), average))));
    }
  }
}
