package dev.penstock.flink.job;

import dev.penstock.core.Invocation;
import dev.penstock.core.Unusable;
import dev.penstock.flink.job.Ends.Incoming;
import dev.penstock.flink.job.Ends.Outgoing;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;

/** What a step does between its job's two ends. */
@FunctionalInterface
public interface Blueprint {
    /** Each record reaches the subtask that stands for its task. */
    DataStream<Outgoing> connect(Invocation invocation, KeyedStream<Incoming, String> records) throws Exception;

    default JobGraph build(Invocation invocation, Ends ends, Configuration settings) throws Exception {
        if (invocation.step().inputs().isEmpty()) {
            throw new Unusable("a Flink element needs an input; write a source with another SDK");
        }
        invocation.inputs().forEach(input -> input.grounding().require("native"));
        invocation.outputs().forEach(output -> output.grounding().require("native"));
        Placement placement = new Placement(invocation.tasks());
        StreamExecutionEnvironment flink = new StreamExecutionEnvironment(settings);
        flink.setParallelism(invocation.tasks()).setMaxParallelism(placement.keyGroups());

        List<String> keys = IntStream.range(0, invocation.tasks())
                .mapToObj(task -> placement.keyIn(task, ""))
                .toList();
        var records = ends.read(flink).keyBy(record -> keys.get(record.partition % keys.size()), Types.STRING);
        DataStream<Outgoing> results = connect(invocation, records);
        List<Transformation<?>> operators = operatorsBehind(records);
        for (int at = 0; at < operators.size(); at++) {
            // Flink hands out stored state by these names, so state of another shape is never read.
            operators
                    .get(at)
                    .setUid(shapeOf(invocation) + "/"
                            + Objects.requireNonNullElse(operators.get(at).getUid(), at));
        }
        ends.write(results);
        StreamGraph graph = flink.getStreamGraph();
        graph.setJobName(invocation.group());
        return graph.getJobGraph();
    }

    /** All that gives the stored state its meaning. */
    static String shapeOf(Invocation invocation) {
        Invocation.State state = invocation.step().state();
        return state == null ? invocation.step().element() + "/" + invocation.tasks() : state.shape();
    }

    /** All that were added to the job after this stream, in that order. */
    static List<Transformation<?>> operatorsBehind(DataStream<?> stream) {
        return stream.getExecutionEnvironment().getTransformations().stream()
                .flatMap(last -> last.getTransitivePredecessors().stream())
                .filter(it -> it instanceof PhysicalTransformation<?> && it.getId() > stream.getId())
                .sorted(Comparator.comparingInt(Transformation::getId))
                .distinct()
                .toList();
    }
}
