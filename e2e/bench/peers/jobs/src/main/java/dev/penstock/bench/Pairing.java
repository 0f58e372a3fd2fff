package dev.penstock.bench;

import java.nio.ByteBuffer;
import java.util.function.Consumer;

/**
 * The logic of manifests/sequence.yaml. It merges a device's two streams, each of which is in order, so it needs no
 * timers and either may be read ahead. The events that wait are all of one stream: they are packed as a byte that
 * says which, then times and values.
 */
final class Pairing {
  public record Part(String device, long time, double value) {}

  public record Pair(Part first, Part second) {}

  private static final Json<Pair> PAIR = new Json<>(Pair.class);
  private static final long WITHIN_MS = 500;
  private static final int ENTRY = Long.BYTES + Double.BYTES;
  private static final byte FIRSTS = 0;
  private static final byte SECONDS = 1;
  private static final byte[] NONE = {FIRSTS};

  private Pairing() {}

  /** Emits the pairs that the event completes, and returns what waits then. `stored` may be null. */
  static byte[] meet(byte[] stored, boolean isFirst, Reading event, Consumer<byte[]> out) {
    var waiting = ByteBuffer.wrap(stored == null ? NONE : stored);
    byte theirs = waiting.get();
    byte ours = isFirst ? FIRSTS : SECONDS;
    if (theirs != ours) {
      var part = new Part(event.device, event.time, event.value);
      if (isFirst) {
        while (waiting.hasRemaining() && head(waiting, event).time <= event.time) {
          waiting.position(waiting.position() + ENTRY);
        }
        if (waiting.hasRemaining()) {
          pair(part, head(waiting, event), out);
        }
      } else {
        while (waiting.hasRemaining() && head(waiting, event).time < event.time) {
          pair(head(waiting, event), part, out);
          waiting.position(waiting.position() + ENTRY);
        }
      }
      if (waiting.hasRemaining()) {
        // The other stream is past this event, so nothing that is yet to come pairs with it.
        return ByteBuffer.allocate(1 + waiting.remaining()).put(theirs).put(waiting).array();
      }
    }
    var longer = ByteBuffer.allocate(1 + waiting.remaining() + ENTRY).put(ours).put(waiting);
    return longer.putLong(event.time).putDouble(event.value).array();
  }

  private static Part head(ByteBuffer waiting, Reading event) {
    int at = waiting.position();
    return new Part(event.device, waiting.getLong(at), waiting.getDouble(at + Long.BYTES));
  }

  private static void pair(Part first, Part second, Consumer<byte[]> out) {
    if (second.time - first.time <= WITHIN_MS) {
      out.accept(PAIR.write(new Pair(first, second)));
    }
  }
}
