package dev.penstock.storm;

import dev.penstock.core.Stage;
import java.util.concurrent.CountDownLatch;

/** One run of the topology. */
final class Shift {
    final Stage stage;
    /** Opens once the stage is over, and what was under way is written and committed. */
    final CountDownLatch drained = new CountDownLatch(1);
    /** Why the last record could not be written, or null. */
    volatile String refusal;

    Shift(Stage stage) {
        this.stage = stage;
    }
}
