package dev.penstock.flink;

import dev.penstock.core.Unfit;
import dev.penstock.core.Wire;
import dev.penstock.flink.job.Rows;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.types.Row;

/**
 * One event of an output. It takes only the values that the element computes, in the order of its description; the plan
 * says where the other fields come from. A result that is not what was promised becomes a dead letter.
 */
public final class Result {
    /** Public, so that Flink takes the class for a POJO. */
    public byte[] encoded;

    /** For an output that keeps or copies fields of this event. */
    public static Result of(Row event, Object... computed) {
        return ofEvents(Arrays.asList(event), computed);
    }

    /** The same with several inputs: an event of each, or null. */
    public static Result ofEvents(List<Row> events, Object... computed) {
        return encode(events, Row.of(), computed, null);
    }

    /** For an output that copies only the fields of a group, as {@link Job#byGroup} keys it; or none, with null. */
    public static Result ofGroup(Row key, Object... computed) {
        return encode(List.of(), key == null ? Row.of() : key, computed, null);
    }

    /** Makes a {@code failed} dead letter of the event. */
    public static Result failed(Row event, String why) {
        return encode(Arrays.asList(event), Row.of(), new Object[0], why);
    }

    private static Result encode(List<Row> events, Row key, Object[] computed, String failure) {
        Wire.Out out = new Wire.Out().values(events.stream().map(Rows::valueOf).toArray());
        int start = out.values((Object[]) Rows.valueOf(key)).size();
        try {
            // A lone null is taken for the array of arguments.
            out.values(
                    computed == null
                            ? new Object[1]
                            : Arrays.stream(computed).map(Rows::valueOf).toArray());
        } catch (Unfit why) {
            out.truncate(start);
            out.values(new Object[0]).text("in its result, " + why.getMessage());
        }
        Result result = new Result();
        result.encoded = (failure == null ? out : out.text(failure)).toBytes();
        return result;
    }
}
