package dev.penstock.flink.aggregate;

import dev.penstock.core.Field;
import java.util.Arrays;
import java.util.List;

/** Numbers of one type, in order. */
final class Ranks {
    private long[] sorted = {};
    private int size;

    /** An integer that sorts as the number does among those of its type. */
    static long ordinal(Object value) {
        // Adding zero turns -0 into 0.
        return value instanceof Double number
                ? flipIfNegative(Double.doubleToLongBits(number + 0.0))
                : value instanceof Long number ? number : 0;
    }

    static Number number(long ordinal, Field.Type type) {
        return type == Field.Type.INTEGER
                ? (Number) ordinal
                : (Number) Double.longBitsToDouble(flipIfNegative(ordinal));
    }

    private static long flipIfNegative(long bits) {
        return bits ^ (bits >> 63 & Long.MAX_VALUE);
    }

    long nth(int rank) {
        return sorted[Math.min(rank, size - 1)];
    }

    /** No number moves more than once, however many join. */
    void addAll(List<Object> values) {
        long[] added = ordinals(values);
        if (size + added.length > sorted.length) {
            sorted = Arrays.copyOf(sorted, Math.max(2 * sorted.length, size + added.length));
        }
        for (int end = size, left = added.length; left > 0; left--) {
            int found = Arrays.binarySearch(sorted, 0, end, added[left - 1]), place = found < 0 ? ~found : found;
            System.arraycopy(sorted, place, sorted, place + left, end - place);
            sorted[place + left - 1] = added[left - 1];
            end = place;
        }
        size += added.length;
    }

    /** They must all be there. */
    void removeAll(List<Object> values) {
        long[] removed = ordinals(values);
        int from = 0;
        for (int gone = 0; gone < removed.length; gone++) {
            int place = firstOf(removed[gone], from);
            if (gone > 0) {
                System.arraycopy(sorted, from, sorted, from - gone, place - from);
            }
            from = place + 1;
        }
        System.arraycopy(sorted, from, sorted, from - removed.length, size - from);
        size -= removed.length;
    }

    /** Of equal numbers, a binary search finds any. */
    private int firstOf(long ordinal, int from) {
        int place = Arrays.binarySearch(sorted, from, size, ordinal);
        while (place > from && sorted[place - 1] == ordinal) {
            place = Arrays.binarySearch(sorted, from, place, ordinal);
        }
        return place;
    }

    private static long[] ordinals(List<Object> values) {
        return values.stream().mapToLong(Ranks::ordinal).sorted().toArray();
    }
}
