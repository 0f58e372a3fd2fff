package dev.penstock.esper;

import dev.penstock.core.DeadLetter;
import dev.penstock.core.Metrics;
import dev.penstock.core.Pipe;
import dev.penstock.core.Pod;
import dev.penstock.core.Unusable;
import java.io.IOException;
import java.util.List;

/** The program of the image {@code penstock-esper}. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws IOException {
        Pod.configureLog();
        if (!List.of(arguments).equals(List.of("pipe"))) {
            Pod.main(arguments, Pod.resource(Main.class, "elements/epl/element.yaml"), invocation -> {
                Statement statement = new Statement(invocation.step());
                return stage -> Task.run(stage, statement);
            });
            return;
        }
        try {
            serve(Pipe.open());
        } catch (Unusable why) {
            System.err.println(why.getMessage());
            System.exit(1);
        }
    }

    private static void serve(Pipe pipe) throws IOException {
        Processor.Outlet outlet = new Processor.Outlet() {
            @Override
            public void record(int output, int partition, byte[] record) {
                pipe.send(output, record);
            }

            @Override
            public void deadLetter(DeadLetter letter) {
                pipe.send(letter);
            }

            @Override
            public void remember(Turn turn) {}
        };
        Statement statement = new Statement(pipe.invocation().step());
        try (Processor processor = new Processor(pipe.invocation(), statement, outlet, new Metrics())) {
            for (Pipe.Incoming incoming = pipe.next(); incoming != null; incoming = pipe.next()) {
                processor.take(incoming.record(), 0, 0);
                while (processor.isMidway()) {
                    processor.advance();
                }
                processor.flush();
            }
        }
    }
}
