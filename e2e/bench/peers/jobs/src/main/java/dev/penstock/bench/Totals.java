package dev.penstock.bench;

import java.nio.ByteBuffer;

/** The logic of manifests/tumbling.yaml: what a device's window has had so far. */
public final class Totals {
  public record Summary(
      String device, long windowStart, long windowEnd, long value_count, double value_avg, double value_max) {}

  static final long LENGTH_MS = 10_000;
  static final long GRACE_MS = 1_000;
  private static final Json<Summary> SUMMARY = new Json<>(Summary.class);

  public long count;
  public double sum;
  public double max = Double.NEGATIVE_INFINITY;

  /** Null stands for an empty window. */
  static Totals unpack(byte[] stored) {
    if (stored == null) {
      return new Totals();
    }
    var fields = ByteBuffer.wrap(stored);
    return new Totals().add(fields.getLong(), fields.getDouble(), fields.getDouble());
  }

  byte[] packed() {
    return ByteBuffer.allocate(3 * Long.BYTES).putLong(count).putDouble(sum).putDouble(max).array();
  }

  Totals add(double value) {
    return add(1, value, value);
  }

  Totals add(long count, double sum, double max) {
    this.count += count;
    this.sum += sum;
    this.max = Math.max(this.max, max);
    return this;
  }

  byte[] summary(String device, long start) {
    return SUMMARY.write(new Summary(device, start, start + LENGTH_MS, count, sum / count, max));
  }
}
