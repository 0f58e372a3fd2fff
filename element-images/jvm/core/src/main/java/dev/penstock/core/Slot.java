package dev.penstock.core;

import java.io.Serializable;
import java.util.List;

/** The place of a field in an event, looked up once when the step starts. */
public record Slot(int index, Slot inner, Field field) implements Serializable {

    /** Finds a field by its full name. A declared name that itself holds a dot wins over a nested field. */
    public static Slot find(List<Field> fields, String name) {
        Slot slot = search(fields, name);
        if (slot == null) {
            throw new Unusable("there is no field `" + name + "`");
        }
        return slot;
    }

    public static List<Slot> findAll(List<Field> fields, List<String> names) {
        return names.stream().map(name -> find(fields, name)).toList();
    }

    private static Slot search(List<Field> fields, String name) {
        for (int at = 0; at < fields.size(); at++) {
            if (fields.get(at).name().equals(name)) {
                return new Slot(at, null, fields.get(at));
            }
        }
        for (int at = 0; at < fields.size(); at++) {
            String prefix = fields.get(at).name() + ".";
            Slot inner =
                    name.startsWith(prefix) ? search(fields.get(at).fields(), name.substring(prefix.length())) : null;
            if (inner != null) {
                return new Slot(at, inner, inner.field);
            }
        }
        return null;
    }

    /** The field's value; null if the event, or an object around the field, is null. */
    public Object of(Object[] values) {
        Object value = values == null || index >= values.length ? null : values[index];
        return inner == null ? value : inner.of(value instanceof Object[] object ? object : null);
    }

    /** The values in some slots, side by side. */
    public static Object[] pick(List<Slot> slots, Object[] values) {
        Object[] picked = new Object[slots.size()];
        for (int at = 0; at < picked.length; at++) {
            picked[at] = slots.get(at).of(values);
        }
        return picked;
    }
}
