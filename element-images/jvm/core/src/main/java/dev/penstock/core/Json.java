package dev.penstock.core;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Events as JSON, in the form in which Penstock's own stages write them. */
public final class Json {
    public static final ObjectMapper MAPPER = JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    /** How many decimal places of a second an epoch encoding counts. */
    private static final Map<String, Integer> PLACES =
            Map.of("epochSeconds", 0, "epochMillis", 3, "epochMicros", 6, "epochNanos", 9);

    private Json() {}

    public static ObjectNode encode(List<Field> fields, Object[] values) {
        ObjectNode object = MAPPER.createObjectNode();
        for (int at = 0; at < Math.min(fields.size(), values.length); at++) {
            object.set(fields.get(at).name(), encode(fields.get(at), values[at]));
        }
        return object;
    }

    public static JsonNode encode(Field field, Object value) {
        if (value instanceof Object[] values) {
            return encode(field.fields(), values);
        } else if (value instanceof List<?> values) {
            ArrayNode list = MAPPER.createArrayNode();
            values.forEach(item -> list.add(encode(field.items() == null ? field : field.items(), item)));
            return list;
        } else if (value instanceof Instant instant && PLACES.containsKey(field.encoding())) {
            BigDecimal count = BigDecimal.valueOf(instant.getEpochSecond())
                    .add(BigDecimal.valueOf(instant.getNano(), 9))
                    .movePointRight(PLACES.get(field.encoding()))
                    .stripTrailingZeros();
            return MAPPER.getNodeFactory().numberNode(count.setScale(Math.max(count.scale(), 0)));
        }
        boolean isPlain = value == null || value instanceof Number || value instanceof Boolean;
        return MAPPER.valueToTree(isPlain ? value : value.toString());
    }

    /**
     * Fields that are {@code unused}, by their full names, are not checked, and stay null.
     *
     * @throws Unfit if the record does not fit the fields
     */
    public static Object[] decode(List<Field> fields, List<String> unused, byte[] record) {
        try {
            if (MAPPER.readTree(record) instanceof ObjectNode object) {
                return decode(fields, unused, "", object);
            }
        } catch (IOException notJson) {
            // The same is said of any other JSON value.
        }
        throw new Unfit("it is not a JSON object");
    }

    private static Object[] decode(List<Field> fields, List<String> unused, String prefix, JsonNode object) {
        Object[] values = new Object[fields.size()];
        for (int at = 0; at < values.length; at++) {
            String name = fields.get(at).name();
            if (!unused.contains(prefix + name)) {
                values[at] = decode(fields.get(at), unused, prefix + name, object.path(name));
            }
        }
        return values;
    }

    private static Object decode(Field field, List<String> unused, String path, JsonNode node) {
        if (node.isNull() || node.isMissingNode()) {
            if (field.optional()) {
                return null;
            }
            throw new Unfit("`" + path + "` is missing, and is not `optional`");
        }
        Object value;
        try {
            value = switch (field.type()) {
                case BOOLEAN ->
                    Map.of("true", true, "1", true, "false", false, "0", false).get(node.asText());
                case INTEGER -> number(node).longValueExact();
                case FLOAT ->
                    node.isNumber() ? node.doubleValue() : number(node).doubleValue();
                case STRING -> node.isTextual() || node.isNumber() ? node.asText() : null;
                case TIMESTAMP -> timestamp(field, node);
                case OBJECT -> node.isObject() ? decode(field.fields(), unused, path + ".", node) : null;
                case LIST -> node.isArray() ? items(field.items(), path + "[]", node) : null;
            };
        } catch (NumberFormatException | ArithmeticException | DateTimeException unreadable) {
            value = null;
        }
        if (value == null || value instanceof Double number && !Double.isFinite(number)) {
            throw new Unfit("`%s` is `%s`, which is no %s".formatted(path, node, field.type()));
        }
        return value;
    }

    private static List<Object> items(Field item, String path, JsonNode array) {
        List<Object> items = new ArrayList<>();
        array.forEach(node -> items.add(decode(item, List.of(), path, node)));
        return items;
    }

    /** Bounded, since arithmetic on a number such as 1e999999999 takes minutes. */
    private static BigDecimal number(JsonNode node) {
        String text = node.asText();
        BigDecimal number = text.length() > 400 ? null : new BigDecimal(text);
        if (number == null || Math.abs((long) number.scale()) > 400) {
            throw new NumberFormatException();
        }
        return number;
    }

    private static Instant timestamp(Field field, JsonNode node) {
        if (!PLACES.containsKey(field.encoding())) {
            return OffsetDateTime.parse(node.asText()).toInstant();
        }
        BigDecimal seconds = number(node).movePointLeft(PLACES.get(field.encoding()));
        BigDecimal whole = seconds.setScale(0, RoundingMode.FLOOR);
        return Instant.ofEpochSecond(
                whole.longValueExact(),
                seconds.subtract(whole).movePointRight(9).longValue());
    }
}
