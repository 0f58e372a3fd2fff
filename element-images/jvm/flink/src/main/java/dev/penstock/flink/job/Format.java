package dev.penstock.flink.job;

import dev.penstock.core.Unusable;
import dev.penstock.core.Wire;

/** The version of all that these operators put in Flink's state. Every later release must read it. */
public final class Format {
    private static final int VERSION = 1;

    private Format() {}

    public static Wire.Out begin() {
        return new Wire.Out().octet(VERSION);
    }

    public static Wire.In read(byte[] stored) {
        Wire.In in = new Wire.In(stored);
        if (in.octet() != VERSION) {
            throw new Unusable("a later release wrote this state; go back to it, or start a new `run`");
        }
        return in;
    }
}
