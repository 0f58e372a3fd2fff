package dev.penstock.flink;

import dev.penstock.core.Slot;
import java.io.Serializable;
import java.util.function.Function;
import org.apache.flink.types.Row;

/** A field of an input's events, wherever it is in them. */
public record Column<T>(Slot slot, Class<T> type) implements Function<Row, T>, Serializable {
    /** Null if the field is, or an object around it. An integer is widened for a column of {@code Double}. */
    @Override
    public T apply(Row event) {
        Object value = event;
        for (Slot at = slot; at != null && value != null; at = at.inner()) {
            value = ((Row) value).getField(at.index());
        }
        return type.cast(type == Double.class && value instanceof Long number ? (Object) number.doubleValue() : value);
    }
}
