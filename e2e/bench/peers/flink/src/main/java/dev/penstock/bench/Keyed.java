package dev.penstock.bench;

import java.io.Serializable;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.util.Collector;

/** Keeps packed bytes for each device, which a checkpoint only has to copy. */
final class Keyed<T> extends RichFlatMapFunction<T, Tuple2<String, byte[]>> {
  interface Step<T> extends Serializable {
    /** Returns the new state. The old is null at first. */
    byte[] take(byte[] stored, T event, Collector<Tuple2<String, byte[]>> out);
  }

  private static final long serialVersionUID = 1;

  private final Step<T> step;
  private transient ValueState<byte[]> state;

  Keyed(Step<T> step) {
    this.step = step;
  }

  @Override
  public void open(OpenContext context) {
    state = getRuntimeContext().getState(new ValueStateDescriptor<>("state", BytePrimitiveArraySerializer.INSTANCE));
  }

  @Override
  public void flatMap(T event, Collector<Tuple2<String, byte[]>> out) throws Exception {
    state.update(step.take(state.value(), event, out));
  }
}
