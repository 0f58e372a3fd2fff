package dev.penstock.bench;

import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/** Sums a window up as its events come, and writes its summary when it closes. */
final class Tumbling
    implements AggregateFunction<Tuple2<String, Double>, Totals, Totals>,
        WindowFunction<Totals, Tuple2<String, byte[]>, String, TimeWindow> {
  private static final long serialVersionUID = 1;

  @Override
  public Totals createAccumulator() {
    return new Totals();
  }

  @Override
  public Totals add(Tuple2<String, Double> reading, Totals totals) {
    return totals.add(reading.f1);
  }

  @Override
  public Totals merge(Totals one, Totals other) {
    return one.add(other.count, other.sum, other.max);
  }

  @Override
  public Totals getResult(Totals totals) {
    return totals;
  }

  @Override
  public void apply(String device, TimeWindow window, Iterable<Totals> only, Collector<Tuple2<String, byte[]>> out) {
    out.collect(Tuple2.of(device, only.iterator().next().summary(device, window.getStart())));
  }
}
