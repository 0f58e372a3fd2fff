package dev.penstock.core;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** Builds a port's events. An element hands over only what it computed; the plan says where the rest comes from. */
public final class Assembly implements Serializable {
    private static final long serialVersionUID = 1;

    private interface Part extends Serializable {
        Object of(Object[][] events, Object[] group, Object[] computed);
    }

    private final TreeMap<Integer, Field> promised = new TreeMap<>();
    private final Part[] parts;

    public Assembly(Invocation.Step step, Invocation.StepOutput port) {
        parts = parts(step, port.origins(), port.fields());
    }

    /** The fields whose values the element computes, in the order of its description. */
    public List<Field> computed() {
        return List.copyOf(promised.values());
    }

    /**
     * @param events one for each input, or null where there is none
     * @throws Unfit if the computed values are not what the description promises
     */
    public Object[] build(Object[][] events, Object[] group, Object[] computed) {
        if (computed.length != promised.size()) {
            throw new Unfit("its result has %d values for %d fields".formatted(computed.length, promised.size()));
        }
        promised.forEach((at, field) -> field.misfit(computed[at]).ifPresent(why -> {
            throw new Unfit("in its result, " + why);
        }));
        return fill(parts, events, group, computed);
    }

    private static Object[] fill(Part[] parts, Object[][] events, Object[] group, Object[] computed) {
        Object[] values = new Object[parts.length];
        for (int at = 0; at < values.length; at++) {
            values[at] = parts[at].of(events, group, computed);
        }
        return values;
    }

    private Part[] parts(Invocation.Step step, Iterable<JsonNode> origins, List<Field> fields) {
        List<Part> all = new ArrayList<>();
        origins.forEach(origin -> all.add(part(step, origin, fields.get(all.size()))));
        return all.toArray(Part[]::new);
    }

    private Part part(Invocation.Step step, JsonNode origin, Field field) {
        String kind = origin.fieldNames().next();
        JsonNode details = origin.get(kind);
        int index = details.isInt() ? details.asInt() : details.path("input").asInt();
        Slot slot = details.has("name")
                ? Slot.find(
                        step.inputs().get(index).fields(), details.get("name").asText())
                : null;
        Part[] inner = parts(step, details.isArray() ? details : details.path("fields"), field.fields());
        if (kind.equals("computed")) {
            promised.put(index, field);
        }
        return switch (kind) {
            case "field" -> (events, group, computed) -> slot.of(at(events, index));
            case "event" -> (events, group, computed) -> at(events, index);
            case "group" -> (events, group, computed) -> at(group, index);
            case "computed" -> (events, group, computed) -> computed[index];
            case "object" -> (events, group, computed) -> fill(inner, events, group, computed);
            case "within" ->
                (events, group, computed) ->
                        slot.of(at(events, index)) == null ? null : fill(inner, events, group, computed);
            default -> throw new Unusable("this image does not know the origin `" + kind + "`");
        };
    }

    private static <T> T at(T[] items, int index) {
        return items == null || index >= items.length ? null : items[index];
    }
}
