package dev.penstock.flink.aggregate;

import com.fasterxml.jackson.databind.JsonNode;
import dev.penstock.core.Field;
import dev.penstock.core.Invocation;
import dev.penstock.core.Slot;
import dev.penstock.core.Times;
import dev.penstock.core.Unfit;
import dev.penstock.core.Unusable;
import dev.penstock.flink.aggregate.Summary.Sample;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.Stream;

/** The {@code fields} and {@code functions} of a step, and the result of each function. */
final class Aggregation {
    private static final List<String> FUNCTIONS = List.of(
            "count min max sum avg median stddev first last countDistinct percentile timeAvg delta rate".split(" "));

    /** What has to be kept up for the chosen functions. */
    record Needs(boolean sum, boolean squares, boolean area, boolean rise, boolean ranks, boolean distinct) {
        /** Whether the last value before a window bears on it. */
        boolean earlierValue() {
            return area || rise;
        }
    }

    final List<Slot> slots;
    final Needs needs;
    private final List<String> names, functions;
    private final double percentile;

    Aggregation(Invocation.Step step) {
        names = step.parameters()
                .path("fields")
                .valueStream()
                .map(JsonNode::asText)
                .toList();
        functions = step.parameters()
                .path("functions")
                .valueStream()
                .map(JsonNode::asText)
                .toList();
        if (names.isEmpty()) {
            throw new Unusable("`fields` is empty; name at least one field to aggregate");
        } else if (!FUNCTIONS.containsAll(functions)) {
            throw new Unusable("this image knows only the functions " + String.join(", ", FUNCTIONS));
        }
        percentile = step.parameters().path("percentile").asDouble();
        slots = Slot.findAll(step.inputs().get(0).fields(), names);
        needs = new Needs(
                any("sum", "avg", "stddev"),
                any("stddev"),
                any("timeAvg"),
                any("delta", "rate"),
                any("median", "percentile"),
                any("countDistinct"));
    }

    private boolean any(String... these) {
        return Stream.of(these).anyMatch(functions::contains);
    }

    /**
     * Appends each function of one field.
     *
     * @param earlier the last value before the window, which holds from its {@code start}; or null
     * @param end until when the last value holds
     * @throws Unfit if a sum overflows
     */
    void finish(int column, Sliding window, Sample earlier, long start, long end, List<Object> into) {
        Summary all = window.total;
        Field.Type type = slots.get(column).field().type();
        for (String function : functions) {
            into.add(
                    all.count == 0 && !function.startsWith("count")
                            ? null
                            : switch (function) {
                                case "count" -> (Object) all.count;
                                case "countDistinct" -> (Object) (long) window.distinct.size();
                                case "min" -> Ranks.number(window.low(), type);
                                case "max" -> Ranks.number(window.high(), type);
                                case "sum" -> total(all.sum, function, column);
                                case "avg" -> all.sum.over(Exact.of(all.count));
                                case "stddev" -> Exact.deviation(all.count, all.sum, all.squares);
                                case "median" -> percentile(window, 50, type);
                                case "percentile" -> percentile(window, percentile, type);
                                case "first" -> all.first.value();
                                case "last" -> all.last.value();
                                case "timeAvg" ->
                                    timeAverage(
                                            all, earlier == null ? all.first : new Sample(start, earlier.value()), end);
                                case "delta" -> total(rise(all, earlier), function, column);
                                default -> rate(all, earlier);
                            });
        }
    }

    /** A sum in the field's own type. */
    private Object total(Exact sum, String function, int column) {
        Field.Type type = slots.get(column).field().type();
        Object total = type == Field.Type.INTEGER ? sum.toInteger() : (Object) sum.over(Exact.of(1L));
        if (total == null || total instanceof Double number && number.isInfinite()) {
            throw new Unfit("the %s of `%s` overflows a 64-bit %s".formatted(function, names.get(column), type));
        }
        return total;
    }

    /** Interpolates between the two nearest values, with weights in 2^-63ths, so that it rounds once. */
    private static double percentile(Sliding window, double percent, Field.Type type) {
        double position = (window.total.count - 1) * percent / 100;
        Exact below = Exact.of(Ranks.number(window.ranks.nth((int) position), type));
        Exact above = Exact.of(Ranks.number(window.ranks.nth((int) (position + 1)), type));
        Exact weight = new Exact(BigInteger.valueOf((long) Math.scalb(position % 1, 63)), -63);
        return below.plus(above.minus(below).times(weight)).over(Exact.of(1L));
    }

    /** The mean when each value holds until the next. Over no time at all, it is the last value. */
    private static double timeAverage(Summary all, Sample from, long end) {
        if (from.time() == end) {
            return ((Number) all.last.value()).doubleValue();
        }
        Exact area = all.area.plus(Summary.area(from, all.first.time())).plus(Summary.area(all.last, end));
        return area.over(Exact.between(from.time(), end));
    }

    private static Exact rise(Summary all, Sample earlier) {
        return earlier == null ? all.rise : all.rise.plus(Summary.rise(earlier, all.first));
    }

    private static Double rate(Summary all, Sample earlier) {
        Exact nanos = Exact.between((earlier == null ? all.first : earlier).time(), all.last.time());
        return nanos.isZero()
                ? null
                : rise(all, earlier).times(Exact.of(Times.SECOND)).over(nanos);
    }
}
