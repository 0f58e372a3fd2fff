package dev.penstock.bench;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.Record;

/** Each record's key is its device. */
final class Sliding extends Memory<Reading> {
  @Override
  public void process(Record<Bytes, Reading> record) {
    Reading reading = record.value();
    Window window = Window.slide(store.get(record.key()), reading.time, reading.value);
    store.put(record.key(), window.packed());
    context.forward(record.withValue(window.smoothed(reading)));
  }
}
