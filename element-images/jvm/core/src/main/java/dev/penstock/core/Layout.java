package dev.penstock.core;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Objects;

/** The names, types and units of fields, which head each record so that it is still read rightly after an edit. */
final class Layout {
    private Layout() {}

    /** The very text that Rust writes, so that readers find it equal to theirs and skip {@link #adapt}. */
    static String of(List<Field> fields) {
        return essence(fields).toString();
    }

    static List<Field> parse(String layout) {
        try {
            return List.of(Json.MAPPER.readValue(layout, Field[].class));
        } catch (JsonProcessingException | NullPointerException why) {
            throw new Unfit("its fields cannot be read");
        }
    }

    private static ArrayNode essence(List<Field> fields) {
        return Json.MAPPER
                .createArrayNode()
                .addAll(fields.stream().map(Layout::essence).toList());
    }

    private static ObjectNode essence(Field field) {
        ObjectNode node = Json.MAPPER.createObjectNode();
        if (!field.name().isEmpty()) {
            node.put("name", field.name());
        }
        node.put("type", field.type().toString());
        if (field.unit() != null) {
            node.put("unit", field.unit());
        }
        if (!field.fields().isEmpty()) {
            node.set("fields", essence(field.fields()));
        }
        return field.items() == null ? node : node.set("items", essence(field.items()));
    }

    /** Brings values to the form of {@code wanted}. Fields go by name; only Rust knows how to convert units. */
    static Object[] adapt(Object[] values, List<Field> written, List<Field> wanted) {
        List<String> names =
                written.stream().map(Field::name).limit(values.length).toList();
        Object[] adapted = new Object[wanted.size()];
        for (int at = 0; at < adapted.length; at++) {
            Field field = wanted.get(at);
            int from = names.indexOf(field.name());
            if (from >= 0) {
                adapted[at] = adapt(values[from], written.get(from), field);
            } else if (!field.optional()) {
                throw new Unfit("it was written before its producer had the field `" + field.name() + "`");
            }
        }
        return adapted;
    }

    private static Object adapt(Object value, Field written, Field wanted) {
        boolean sameUnit = Objects.equals(written.unit(), wanted.unit());
        if (value instanceof Object[] values && wanted.type() == Field.Type.OBJECT) {
            return adapt(values, written.fields(), wanted.fields());
        } else if (value instanceof List<?> values && written.items() != null && wanted.items() != null) {
            return values.stream()
                    .map(item -> adapt(item, written.items(), wanted.items()))
                    .toList();
        } else if (value == null || sameUnit && written.type() == wanted.type()) {
            return value;
        } else if (value instanceof Number number
                && wanted.type() == Field.Type.FLOAT
                && (sameUnit || written.unit() == null)) {
            return number.doubleValue();
        }
        throw new Unfit("it was written when `" + wanted.name() + "` had another type or unit");
    }
}
