package dev.penstock.core;

import java.io.Serializable;

/** How far a partition, or one member in it, has come. */
public sealed interface Mark extends Serializable {
    /** Every event that is still to come, and not late, is at or after this time. */
    record Active(long time) implements Mark {}

    /** It holds no time back. Its newest event had the time {@code newest}, and came at {@code since} by the clock. */
    record Silent(long newest, long since) implements Mark {}

    static Mark notBegun() {
        return new Active(Long.MIN_VALUE);
    }

    static Mark ended() {
        return new Active(Long.MAX_VALUE);
    }
}
