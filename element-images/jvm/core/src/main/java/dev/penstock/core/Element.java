package dev.penstock.core;

/** What a {@link Pod} runs. */
@FunctionalInterface
public interface Element {
    /**
     * Checks an invocation graph, perhaps while the former one still runs, so it must not touch Kafka.
     *
     * @throws Unusable if it can never run
     */
    Work prepare(Invocation invocation) throws Exception;

    @FunctionalInterface
    interface Work {
        /** Works until {@link Stage#isOver}, then commits and returns. If it throws, it is called again. */
        void run(Stage stage) throws Exception;
    }
}
