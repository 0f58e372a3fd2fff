package dev.penstock.core;

import java.math.BigDecimal;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lengths of time as invocation graphs write them: {@code 250ms}, {@code 1h30m}. */
public final class Durations {
    private static final Pattern PART = Pattern.compile("\\G(\\d+(?:\\.\\d+)?)(ms|us|ns|d|h|m|s)");
    private static final Map<String, Long> NANOS = Map.of(
            "d",
            86_400 * Times.SECOND,
            "h",
            3_600 * Times.SECOND,
            "m",
            60 * Times.SECOND,
            "s",
            Times.SECOND,
            "ms",
            Times.MILLISECOND,
            "us",
            1_000L,
            "ns",
            1L);

    private Durations() {}

    public static long nanos(String text) {
        BigDecimal nanos = BigDecimal.ZERO;
        int end = 0;
        for (Matcher part = PART.matcher(text); part.find(); end = part.end()) {
            nanos = nanos.add(new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(NANOS.get(part.group(2)))));
        }
        if (end == 0 || end < text.length() || nanos.toBigInteger().bitLength() > 63) {
            throw new Unusable("`" + text + "` is not a duration, such as 250ms, 30s or 1h30m");
        }
        return nanos.longValue();
    }
}
