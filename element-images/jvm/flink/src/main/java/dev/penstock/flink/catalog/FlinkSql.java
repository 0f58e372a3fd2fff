package dev.penstock.flink.catalog;

import dev.penstock.core.Field;
import dev.penstock.core.Pod;
import dev.penstock.core.Unusable;
import dev.penstock.flink.FlinkElement;
import dev.penstock.flink.Job;
import dev.penstock.flink.Result;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.types.Row;

/** One query over the table {@code events}. With no other statement, it can reach no connector, file or class. */
final class FlinkSql implements FlinkElement {
    private static final String TABLE = "events", TIME = "rowtime";
    private static final int LONGEST_QUERY = 20_000;
    /** The types and the function that name a Java class, and escaped names, which could spell them. */
    private static final Pattern NAMES_A_CLASS = Pattern.compile(
            "\\b(?:RAW|STRUCTURED|OBJECT_OF)(?=[`\\s]*+(?:[(<]|/[*/]|--))|\\bU&[\"`]", Pattern.CASE_INSENSITIVE);

    @Override
    public void define(Job job) {
        String query = job.step().parameters().path("query").asText();
        Matcher forbidden = NAMES_A_CLASS.matcher(query);
        if (query.length() > LONGEST_QUERY) {
            throw new Unusable("`query` is longer than " + LONGEST_QUERY + " characters; split it into several steps");
        } else if (forbidden.find()) {
            throw new Unusable("`query` may not use `" + forbidden.group() + "` so, since that can name a Java class");
        } else if (job.step().inputs().get(0).fields().stream()
                .anyMatch(field -> field.name().equals(TIME))) {
            throw new Unusable("the column `" + TIME + "` holds an event's time; `rename` the field of that name");
        }
        DataStream<Row> events = job.input("in");
        StreamTableEnvironment tables = StreamTableEnvironment.create(events.getExecutionEnvironment());
        tables.getConfig().setLocalTimeZone(ZoneOffset.UTC);
        Schema.Builder timed =
                Schema.newBuilder().columnByMetadata(TIME, "TIMESTAMP_LTZ(3)").watermark(TIME, "SOURCE_WATERMARK()");
        tables.createTemporaryView(TABLE, events, timed.build());
        try {
            Table table = tables.sqlQuery(query);
            int[] places = placesOf(job.step().outputs().get(0).fields(), table.getResolvedSchema());
            job.emit(
                    "out",
                    tables.toDataStream(table)
                            .map(row -> Result.ofGroup(
                                    null,
                                    Arrays.stream(places)
                                            .mapToObj(row::getField)
                                            .toArray())));
        } catch (Unusable why) {
            throw why;
        } catch (RuntimeException | AssertionError | StackOverflowError why) {
            throw new Unusable(explain(why));
        }
    }

    private static String explain(Throwable why) {
        String message = Pod.explain(why);
        if (why instanceof StackOverflowError || message.contains("StackOverflowError")) {
            return "`query` is nested too deeply; split it into several steps";
        } else if (message.contains("doesn't support consuming update")) {
            return "`query` would change rows that it has emitted; group by a window, as with TUMBLE, or aggregate with OVER";
        } else if (message.contains("sqlQuery() only accepts") || message.contains("only single statement")) {
            return "`query` must be one SELECT, and no other statement";
        }
        // What follows is every token that the parser would have taken.
        return "`query` cannot be used: "
                + message.replaceFirst("(?s)\\s*Was expecting.*", "").replaceAll("\\s+", " ");
    }

    /** Which column holds each of the promised fields. */
    private static int[] placesOf(List<Field> promised, ResolvedSchema schema) {
        List<String> names = schema.getColumnNames();
        for (Column column : schema.getColumns()) {
            LogicalType type = column.getDataType().getLogicalType();
            Field field = promised.stream()
                    .filter(it -> it.name().equals(column.getName()))
                    .findFirst()
                    .orElse(null);
            boolean isTime =
                    LogicalTypeChecks.canBeTimeAttributeType(type) && LogicalTypeChecks.isRowtimeAttribute(type);
            if (field == null && !isTime) {
                throw new Unusable(
                        "`query` gives the column `%s`, which is not in `output`; add it there, or name it with AS"
                                .formatted(column.getName()));
            } else if (field != null && !fits(type, field.type())) {
                throw new Unusable("`query` gives `%s` as %s, but `output` declares it as %s; use CAST"
                        .formatted(field.name(), type.asSummaryString(), field.type()));
            }
        }
        for (Field field : promised) {
            if (!names.contains(field.name())) {
                throw new Unusable("`output` has `%s`, but `query` gives only %s"
                        .formatted(field.name(), String.join(", ", names)));
            }
        }
        return promised.stream().map(Field::name).mapToInt(names::indexOf).toArray();
    }

    private static boolean fits(LogicalType column, Field.Type type) {
        return switch (type) {
            case BOOLEAN -> column.is(LogicalTypeRoot.BOOLEAN);
            case INTEGER -> column.is(LogicalTypeFamily.INTEGER_NUMERIC);
            case FLOAT -> column.is(LogicalTypeFamily.NUMERIC);
            case STRING -> column.is(LogicalTypeFamily.CHARACTER_STRING);
            case TIMESTAMP -> column.is(LogicalTypeFamily.TIMESTAMP);
            case OBJECT, LIST -> false;
        };
    }
}
