package dev.penstock.flink.catalog;

import dev.penstock.core.Pod;
import dev.penstock.core.Unusable;
import dev.penstock.flink.aggregate.MovingAggregate;
import dev.penstock.flink.aggregate.WindowAggregate;
import dev.penstock.flink.job.Blueprint;
import dev.penstock.flink.job.Ends.Outgoing;
import dev.penstock.flink.pod.Program;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The program of the image {@code penstock-flink}. */
public final class Main {
    static final Blueprint ELEMENTS = (invocation, records) -> {
        String element = invocation.step().element();
        return switch (element) {
            case "flink-sql" -> new FlinkSql().blueprint().connect(invocation, records);
            case "window-aggregate" -> records.transform(element, Outgoing.TYPE, new WindowAggregate(invocation));
            case "moving-aggregate" -> records.transform(element, Outgoing.TYPE, new MovingAggregate(invocation));
            default -> throw new Unusable("this image has no element `" + element + "`");
        };
    };

    private Main() {}

    public static void main(String[] arguments) {
        String descriptions = Stream.of("elements/flink-sql", "standard/window_aggregate", "standard/moving_aggregate")
                .map(folder -> Pod.resource(Main.class, folder + "/element.yaml"))
                .collect(Collectors.joining("---\n"));
        Program.main(arguments, descriptions, ELEMENTS);
    }
}
