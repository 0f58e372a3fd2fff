package dev.penstock.bench;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/** The board is on the heap. The store, which is read only to restore it, has the routes of each second. */
final class Routes extends Memory<Trip> {
  private final Board board = new Board();
  private final ArrayDeque<Long> seconds = new ArrayDeque<>();
  /** What is stored for the last of the seconds. */
  private byte[] newest;

  @Override
  public void init(ProcessorContext<Bytes, byte[]> context) {
    super.init(context);
    try (var stored = store.all()) {
      while (stored.hasNext()) {
        var entry = stored.next();
        long second = ByteBuffer.wrap(entry.key.get()).getLong();
        seconds.add(second);
        newest = entry.value;
        for (var routes = ByteBuffer.wrap(newest); routes.hasRemaining(); ) {
          board.add(new Trip(second, routes.getLong()));
        }
      }
    }
  }

  @Override
  public void process(Record<Bytes, Trip> record) {
    Trip trip = record.value();
    if (trip == null) {
      return;
    }
    if (seconds.isEmpty() || seconds.getLast() != trip.second()) {
      seconds.add(trip.second());
      newest = new byte[0];
      while (seconds.getFirst() <= trip.second() - Board.WINDOW_SECONDS) {
        store.put(key(seconds.remove()), null);
      }
    }
    newest = Arrays.copyOf(newest, newest.length + Long.BYTES);
    ByteBuffer.wrap(newest).putLong(newest.length - Long.BYTES, trip.route());
    store.put(key(trip.second()), newest);
    if (board.add(trip)) {
      context.forward(record.withValue(board.ranking(trip.second())));
    }
  }

  private static Bytes key(long second) {
    return Bytes.wrap(ByteBuffer.allocate(Long.BYTES).putLong(second).array());
  }
}
