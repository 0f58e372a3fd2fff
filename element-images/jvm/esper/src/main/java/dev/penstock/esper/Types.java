package dev.penstock.esper;

import com.espertech.esper.common.client.configuration.common.ConfigurationCommon;
import com.espertech.esper.common.internal.util.JavaClassHelper;
import dev.penstock.core.Field;
import java.lang.reflect.Array;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Between Penstock's fields and Esper's properties. An object is a map, a list an array, a timestamp milliseconds. */
final class Types {
    private static final Set<Class<?>> WHOLE = Set.of(Long.class, Integer.class, Short.class, Byte.class);

    private Types() {}

    /** Leaves out the fields whose names a statement could not write. */
    static void declare(String name, List<Field> fields, ConfigurationCommon configuration) {
        Map<String, Object> properties = new LinkedHashMap<>();
        for (int at = 0; at < fields.size(); at++) {
            Field field = fields.get(at), inner = field.type() == Field.Type.LIST ? field.items() : field;
            if (!Sandbox.NAME.matcher(field.name()).matches()) {
                continue;
            } else if (inner.type() == Field.Type.OBJECT) {
                declare(name + "_" + at, inner.fields(), configuration);
                properties.put(field.name(), name + "_" + at + (inner == field ? "" : "[]"));
            } else {
                properties.put(field.name(), classOf(field));
            }
        }
        configuration.addEventType(name, properties);
    }

    private static Class<?> classOf(Field field) {
        return switch (field.type()) {
            case TIMESTAMP -> Long.class;
            case OBJECT -> Map.class;
            case LIST -> classOf(field.items()).arrayType();
            default -> field.type().form;
        };
    }

    /** An event that was stored before its input gained fields has none for those. */
    static Map<String, Object> toEsper(List<Field> fields, Object[] values) {
        Map<String, Object> event = new HashMap<>();
        for (int at = 0; at < Math.min(fields.size(), values.length); at++) {
            event.put(fields.get(at).name(), toEsper(fields.get(at), values[at]));
        }
        return event;
    }

    private static Object toEsper(Field field, Object value) {
        if (value instanceof Instant instant) {
            return instant.toEpochMilli();
        } else if (value instanceof Object[] values) {
            return toEsper(field.fields(), values);
        } else if (value instanceof List<?> items) {
            Object[] array = (Object[]) Array.newInstance(classOf(field.items()), items.size());
            return items.stream()
                    .map(item -> toEsper(field.items(), item))
                    .toList()
                    .toArray(array);
        }
        return value;
    }

    /** Whether a column of this class can fill the field. */
    static boolean fits(Class<?> column, Field field) {
        Class<?> boxed = JavaClassHelper.getBoxedType(column);
        return switch (field.type()) {
            case INTEGER, TIMESTAMP -> WHOLE.contains(boxed);
            case FLOAT -> Number.class.isAssignableFrom(boxed);
            default -> field.type().form == boxed;
        };
    }

    static Object fromEsper(Field field, Object value) {
        if (!(value instanceof Number number)) {
            return value;
        } else if (field.type() == Field.Type.FLOAT) {
            return number.doubleValue();
        }
        return field.type() == Field.Type.TIMESTAMP ? Instant.ofEpochMilli(number.longValue()) : number.longValue();
    }
}
