package dev.penstock.flink;

import dev.penstock.core.Pod;
import dev.penstock.flink.job.Blueprint;
import dev.penstock.flink.pod.Program;

/** An element that runs as a Flink job. Its topics, schemas, event time and checkpoints are set up for it. */
@FunctionalInterface
public interface FlinkElement {
    /** Adds the transformation, from {@link Job#input} to {@link Job#emit}. It may be called more than once. */
    void define(Job job) throws Exception;

    default Blueprint blueprint() {
        return (invocation, records) -> {
            Job job = new Job(invocation, records);
            define(job);
            return job.finish();
        };
    }

    /** The whole of an element's {@code main}. Its description is the resource {@code element.yaml}. */
    default void run(String[] arguments) {
        Program.main(arguments, Pod.resource(getClass(), "element.yaml"), blueprint());
    }
}
