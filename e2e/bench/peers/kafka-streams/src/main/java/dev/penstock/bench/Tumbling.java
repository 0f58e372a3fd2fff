package dev.penstock.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.time.Duration;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/** The store's keys are a window's start and then the device, so the windows that have closed are one range. */
final class Tumbling extends Memory<Double> {
  @Override
  public void init(ProcessorContext<Bytes, byte[]> context) {
    super.init(context);
    context.schedule(Duration.ofSeconds(1), PunctuationType.STREAM_TIME, this::emitClosed);
  }

  @Override
  public void process(Record<Bytes, Double> record) {
    long start = startOf(record.timestamp());
    if (start >= oldestOpen(context.currentStreamTimeMs())) {
      Bytes key = key(start, record.key().get());
      store.put(key, Totals.unpack(store.get(key)).add(record.value()).packed());
    }
  }

  private void emitClosed(long now) {
    try (var closed = store.range(null, key(oldestOpen(now), new byte[0]))) {
      while (closed.hasNext()) {
        var window = closed.next();
        var key = ByteBuffer.wrap(window.key.get());
        long start = key.getLong();
        byte[] device = new byte[key.remaining()];
        key.get(device);
        byte[] summary = Totals.unpack(window.value).summary(new String(device, UTF_8), start);
        context.forward(new Record<>(Bytes.wrap(device), summary, now));
        store.put(window.key, null);
      }
    }
  }

  private static long startOf(long time) {
    return time - Math.floorMod(time, Totals.LENGTH_MS);
  }

  private static long oldestOpen(long now) {
    return startOf(now - Totals.GRACE_MS);
  }

  private static Bytes key(long start, byte[] device) {
    return Bytes.wrap(ByteBuffer.allocate(Long.BYTES + device.length).putLong(start).put(device).array());
  }
}
