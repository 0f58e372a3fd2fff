package dev.penstock.bench;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.Record;

/** One for each of the two streams. They share the store, and so the task. */
final class Sequence extends Memory<Reading> {
  private final boolean isFirst;

  Sequence(boolean isFirst) {
    this.isFirst = isFirst;
  }

  @Override
  public void process(Record<Bytes, Reading> record) {
    byte[] before = store.get(record.key());
    byte[] after = Pairing.meet(before, isFirst, record.value(), pair -> context.forward(record.withValue(pair)));
    store.put(record.key(), after);
  }
}
