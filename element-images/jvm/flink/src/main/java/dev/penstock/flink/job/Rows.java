package dev.penstock.flink.job;

import dev.penstock.core.Field;
import java.lang.reflect.Array;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.types.RowUtils;

/** Events as Flink's rows. An object is a row too, and a list an array, since Flink's lists hold no nulls. */
public final class Rows {
    private Rows() {}

    public static TypeInformation<Row> typeOf(List<Field> fields) {
        return Types.ROW_NAMED(
                fields.stream().map(Field::name).toArray(String[]::new),
                fields.stream().map(Rows::typeOf).toArray(TypeInformation<?>[]::new));
    }

    private static TypeInformation<?> typeOf(Field field) {
        return switch (field.type()) {
            case BOOLEAN -> Types.BOOLEAN;
            case INTEGER -> Types.LONG;
            case FLOAT -> Types.DOUBLE;
            case STRING -> Types.STRING;
            case TIMESTAMP -> Types.INSTANT;
            case OBJECT -> typeOf(field.fields());
            case LIST -> Types.OBJECT_ARRAY(typeOf(field.items()));
        };
    }

    /** Its fields go by name and by position. */
    static Row of(List<Field> fields, Object[] values) {
        LinkedHashMap<String, Integer> positions = new LinkedHashMap<>();
        Object[] converted = new Object[fields.size()];
        for (int at = 0; at < converted.length; at++) {
            positions.put(fields.get(at).name(), at);
            converted[at] = of(fields.get(at), values[at]);
        }
        return RowUtils.createRowWithNamedPositions(RowKind.INSERT, converted, positions);
    }

    private static Object of(Field field, Object value) {
        if (value instanceof List<?> items) {
            Class<?> type = typeOf(field.items()).getTypeClass();
            return items.stream().map(item -> of(field.items(), item)).toArray(size ->
                    (Object[]) Array.newInstance(type, size));
        }
        return value instanceof Object[] values ? of(field.fields(), values) : value;
    }

    /** The way back, also from Java's other numbers and SQL's timestamps. */
    public static Object valueOf(Object value) {
        if (value instanceof Row row) {
            return IntStream.range(0, row.getArity())
                    .mapToObj(at -> valueOf(row.getField(at)))
                    .toArray();
        } else if (value instanceof Object[] items) {
            return valueOf(Arrays.asList(items));
        } else if (value instanceof Collection<?> items) {
            return items.stream().map(Rows::valueOf).toList();
        } else if (value instanceof Long
                || value instanceof Integer
                || value instanceof Short
                || value instanceof Byte) {
            return ((Number) value).longValue();
        } else if (value instanceof Number number) {
            return number.doubleValue();
        }
        return value instanceof LocalDateTime time ? Instant.from(time.atOffset(ZoneOffset.UTC)) : value;
    }
}
