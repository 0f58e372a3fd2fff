package dev.penstock.flink.pod;

import dev.penstock.core.Pod;
import dev.penstock.flink.job.Blueprint;
import java.util.List;

/** The command line that every element's program has. */
public final class Program {
    private Program() {}

    public static void main(String[] arguments, String descriptions, Blueprint blueprint) {
        // Flink warns of much that is as it should be. A job's failures reach us through its REST API.
        System.getProperties()
                .putIfAbsent("org.slf4j.simpleLogger.log.org.apache", Pod.setting("PENSTOCK_LOG", "error"));
        if (List.of(arguments).equals(List.of("pipe"))) {
            System.exit(Pipe.serve(blueprint));
        }
        Pod.main(arguments, descriptions, new Driver(blueprint));
    }
}
