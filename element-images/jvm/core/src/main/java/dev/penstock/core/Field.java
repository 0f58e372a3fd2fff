package dev.penstock.core;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/** One field of an event. Its value is null, or of its type's {@link Type#form}. */
public record Field(
        String name, Type type, String unit, boolean optional, String encoding, List<Field> fields, Field items)
        implements Serializable {

    public enum Type {
        @JsonProperty("boolean")
        BOOLEAN(Boolean.class),
        @JsonProperty("integer")
        INTEGER(Long.class),
        @JsonProperty("float")
        FLOAT(Double.class),
        @JsonProperty("string")
        STRING(String.class),
        @JsonProperty("timestamp")
        TIMESTAMP(Instant.class),
        /** The values of its fields, in their order. */
        @JsonProperty("object")
        OBJECT(Object[].class),
        @JsonProperty("list")
        LIST(List.class);

        public final Class<?> form;

        Type(Class<?> form) {
            this.form = form;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Field {
        name = Objects.requireNonNullElse(name, "");
        Objects.requireNonNull(type, "a field needs a type");
        encoding = Objects.requireNonNullElse(encoding, "text");
        fields = fields == null ? List.of() : List.copyOf(fields);
    }

    public Field(String name, Type type) {
        this(name, type, null, false, null, null, null);
    }

    /** Why this field cannot hold the value, if it cannot. */
    public Optional<String> misfit(Object value) {
        return Optional.ofNullable(misfit(name, value));
    }

    private String misfit(String path, Object value) {
        if (value == null) {
            return optional ? null : "`" + path + "` is null, but is not `optional`";
        } else if (!type.form.isInstance(value)) {
            return "`%s` is a %s, but is declared as %s"
                    .formatted(path, value.getClass().getSimpleName(), type);
        } else if (value instanceof Double number && !Double.isFinite(number)) {
            return "`" + path + "` is not a finite number";
        } else if (value instanceof Instant instant && !Times.isTimestamp(instant)) {
            return "`" + path + "` is outside the years -9999 to 9999";
        }
        String why = null;
        if (value instanceof Object[] values) {
            if (values.length != fields.size()) {
                return "`%s` has %d values for %d fields".formatted(path, values.length, fields.size());
            }
            for (int at = 0; at < values.length && why == null; at++) {
                why = fields.get(at).misfit(path + "." + fields.get(at).name, values[at]);
            }
        } else if (value instanceof List<?> values && items != null) {
            for (int at = 0; at < values.size() && why == null; at++) {
                why = items.misfit(path + "[]", values.get(at));
            }
        }
        return why;
    }
}
