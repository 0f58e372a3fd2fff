package dev.penstock.core;

import java.time.Instant;

/** Event time is nanoseconds since 1970, in a long. Its two extremes mean before, and after, every event. */
public final class Times {
    public static final long MILLISECOND = 1_000_000;
    public static final long SECOND = 1_000_000_000;

    private Times() {}

    public static Instant instant(long nanos) {
        return Instant.ofEpochSecond(0, nanos);
    }

    /** A timestamp outside the years 1677 to 2262 becomes the nearest time inside them. */
    public static long nanos(Instant instant) {
        try {
            long whole = Math.multiplyExact(instant.getEpochSecond(), SECOND);
            return Math.min(plus(whole, instant.getNano()), Long.MAX_VALUE - 1);
        } catch (ArithmeticException outside) {
            return instant.getEpochSecond() < 0 ? Long.MIN_VALUE + 1 : Long.MAX_VALUE - 1;
        }
    }

    /** Whether a field can hold it. */
    static boolean isTimestamp(Instant instant) {
        return instant.getEpochSecond() > -377_705_023_201L && instant.getEpochSecond() <= 253_402_207_200L;
    }

    /** The sum, or the extreme that it would pass. */
    public static long plus(long time, long span) {
        long sum = time + span;
        return ((time ^ sum) & (span ^ sum)) >= 0 ? sum : time < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
    }

    /** The difference, or the extreme that it would pass. */
    public static long minus(long time, long span) {
        long rest = time - span;
        return ((time ^ span) & (time ^ rest)) >= 0 ? rest : time < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
}
