package dev.penstock.bench;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.util.Collector;

/** The board is on the heap, and each checkpoint packs its trips. */
final class Routes implements FlatMapFunction<Trip, Tuple2<String, byte[]>>, CheckpointedFunction {
  private static final long serialVersionUID = 1;

  private transient Board board;
  private transient ListState<byte[]> state;

  @Override
  public void flatMap(Trip trip, Collector<Tuple2<String, byte[]>> out) {
    if (board.add(trip)) {
      out.collect(Tuple2.of(null, board.ranking(trip.second())));
    }
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) throws Exception {
    var packed = ByteBuffer.allocate(board.size() * 2 * Long.BYTES);
    board.forEachTrip(trip -> packed.putLong(trip.second()).putLong(trip.route()));
    state.update(List.of(packed.array()));
  }

  @Override
  public void initializeState(FunctionInitializationContext context) throws Exception {
    var trips = new ListStateDescriptor<>("trips", BytePrimitiveArraySerializer.INSTANCE);
    state = context.getOperatorStateStore().getListState(trips);
    board = new Board();
    for (byte[] stored : state.get()) {
      for (var packed = ByteBuffer.wrap(stored); packed.hasRemaining(); ) {
        board.add(new Trip(packed.getLong(), packed.getLong()));
      }
    }
  }
}
