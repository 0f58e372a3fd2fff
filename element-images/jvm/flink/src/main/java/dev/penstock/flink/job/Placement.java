package dev.penstock.flink.job;

import java.io.Serializable;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/**
 * Makes Flink's subtasks the stage's tasks. The plan has already sent each group, and the progress of its time, to
 * one task, so Flink must keep the group's state there too, whatever its own hash says.
 */
record Placement(int tasks) implements Serializable {
    int keyGroups() {
        return Math.max(KeyGroupRangeAssignment.DEFAULT_LOWER_BOUND_MAX_PARALLELISM, tasks);
    }

    /** The text with the first number that makes it a key of this task. */
    String keyIn(int task, String text) {
        for (int number = 0; ; number++) {
            String key = number + ":" + text;
            if (KeyGroupRangeAssignment.assignKeyToParallelOperator(key, keyGroups(), tasks) == task) {
                return key;
            }
        }
    }
}
