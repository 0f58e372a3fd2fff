package dev.penstock.core;

import java.io.Serializable;
import java.util.List;

/**
 * The progress of one origin: a partition of a stream, or a task of a step that keeps state. It holds for the events
 * that came before it.
 *
 * @param total how many origins the flow has in all its tasks
 * @param peers how many of them reach the task that gets this
 * @param listened when, by the wall clock, the origin had last read all that there was
 * @param reported when, by the wall clock, it made this report
 * @param members those whose marks changed
 */
public record Progress(int origin, int total, int peers, Mark mark, long listened, long reported, List<Member> members)
        implements Serializable {

    public record Member(Object[] key, Mark mark) implements Serializable {}
}
