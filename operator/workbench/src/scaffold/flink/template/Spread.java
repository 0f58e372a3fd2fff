package element;

import dev.penstock.flink.Column;
import dev.penstock.flink.FlinkElement;
import dev.penstock.flink.Job;
import dev.penstock.flink.Result;
import java.io.Serializable;
import java.time.Instant;
import java.util.DoubleSummaryStatistics;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.types.Row;
import org.apache.flink.util.Collector;

public final class Spread implements FlinkElement {
    record Parameters(String window, double limit) implements Serializable {}

    public static void main(String[] arguments) {
        new Spread().run(arguments);
    }

    @Override
    public void define(Job job) {
        Parameters with = job.parameters(Parameters.class);
        Column<Double> field = job.column("in", "field", Double.class);
        job.emit("out", job.byGroup("in")
                .window(TumblingEventTimeWindows.of(Job.duration(with.window())))
                .apply(new Measure(field, with.limit()))
                .uid("windows"));
    }

    record Measure(Column<Double> field, double limit) implements WindowFunction<Row, Result, Row, TimeWindow> {
        @Override
        public void apply(Row key, TimeWindow window, Iterable<Row> events, Collector<Result> out) {
            DoubleSummaryStatistics values = new DoubleSummaryStatistics();
            for (Row event : events) {
                if (field.apply(event) != null) {
                    values.accept(field.apply(event));
                }
            }
            double spread = values.getMax() - values.getMin();
            if (spread > limit) {
                out.collect(Result.ofGroup(key, Instant.ofEpochMilli(window.getStart()), spread));
            }
        }
    }
}
