package dev.penstock.flink.time;

import dev.penstock.core.Wire;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Comparator;

/** The values that tell a group or a member from the others. Two keys are equal if their {@code text} is. */
public record Key(Object[] values, String text) implements Comparable<Key> {
    public static final Key NONE = of();

    public static Key of(Object... values) {
        // Zero and minus zero are one key, but not the same bytes.
        Object[] plain = Arrays.stream(values)
                .map(it -> it instanceof Double number ? (Object) (number + 0.0) : it)
                .toArray();
        return new Key(plain, new String(new Wire.Out().values(plain).toBytes(), StandardCharsets.ISO_8859_1));
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Key key && text.equals(key.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public int compareTo(Key other) {
        return Arrays.compare(values, other.values, Comparator.nullsFirst(Key::compare));
    }

    @SuppressWarnings("unchecked")
    private static int compare(Object one, Object other) {
        return one instanceof Comparable<?> && one.getClass() == other.getClass()
                ? ((Comparable<Object>) one).compareTo(other)
                : of(new Object[] {one}).text.compareTo(of(new Object[] {other}).text);
    }
}
