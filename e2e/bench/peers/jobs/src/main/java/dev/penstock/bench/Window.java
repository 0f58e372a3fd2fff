package dev.penstock.bench;

import java.nio.ByteBuffer;

/** The logic of manifests/sliding.yaml: a key's last 30 seconds, packed as times and values, and read in place. */
record Window(ByteBuffer pairs) {
  public record Smoothed(String device, long time, double value, double value_avg, double value_max) {}

  private static final Json<Smoothed> SMOOTHED = new Json<>(Smoothed.class);
  private static final long LENGTH_MS = 30_000;
  private static final int PAIR = Long.BYTES + Double.BYTES;
  private static final byte[] EMPTY = {};

  /** Adds a value to a stored window, which may be null, and drops those that have left it. */
  static Window slide(byte[] stored, long time, double value) {
    var before = ByteBuffer.wrap(stored == null ? EMPTY : stored);
    while (before.hasRemaining() && before.getLong(before.position()) <= time - LENGTH_MS) {
      before.position(before.position() + PAIR);
    }
    return new Window(ByteBuffer.allocate(before.remaining() + PAIR).put(before).putLong(time).putDouble(value));
  }

  byte[] packed() {
    return pairs.array();
  }

  byte[] smoothed(Reading reading) {
    return SMOOTHED.write(new Smoothed(reading.device, reading.time, reading.value, average(), max()));
  }

  double average() {
    double sum = 0;
    for (int at = Long.BYTES; at < pairs.limit(); at += PAIR) {
      sum += pairs.getDouble(at);
    }
    return sum / (pairs.limit() / PAIR);
  }

  private double max() {
    double max = Double.NEGATIVE_INFINITY;
    for (int at = Long.BYTES; at < pairs.limit(); at += PAIR) {
      max = Math.max(max, pairs.getDouble(at));
    }
    return max;
  }
}
