package dev.penstock.esper;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.penstock.core.DeadLetter;
import dev.penstock.core.Event;
import dev.penstock.core.Invocation;
import dev.penstock.core.Json;
import dev.penstock.core.Mark;
import dev.penstock.core.Metrics;
import dev.penstock.core.NativeReader;
import dev.penstock.core.NativeWriter;
import dev.penstock.core.Progress;
import dev.penstock.core.Stamp;
import dev.penstock.core.Times;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The step with a map for its state topic. Its input has {@code id}, {@code v}, {@code parts} and {@code stamped}. */
final class Rig implements Processor.Outlet, NativeReader.Listener {
    private static final String INPUT = """
            [{'name': 'id', 'type': 'string'}, {'name': 'v', 'type': 'integer'},
             {'name': 'parts', 'type': 'list', 'items': {'type': 'object', 'fields': [{'name': 'w', 'type': 'float'}]}},
             {'name': 'stamped', 'type': 'timestamp'}]""";
    private static final String STAGE = """
            {'version': 1, 'run': 1, 'inputs': [{'name': 'in', 'step': 'in', %1$s, 'fields': %2$s}],
             'steps': [{'name': 'it', 'with': {}, 'state': {'shape': 's'},
                        'inputs': [{'name': 'in', 'from': 'in', 'fields': %2$s}],
                        'outputs': [{'name': 'out', 'fields': %3$s, 'origins': %4$s}]}],
             'outputs': [{'from': 'it.out', %1$s, 'fields': %3$s}]}""";

    final List<String> results = new ArrayList<>();
    final List<String> deadLetters = new ArrayList<>();
    final Map<String, byte[]> topic = new HashMap<>();

    private final Invocation invocation;
    private final Statement statement;
    private final NativeWriter upstream;
    private final NativeReader downstream;
    private Journal journal;
    private Processor processor;

    /** Each column is {@code NAME:TYPE}. */
    Rig(String epl, String horizon, String... columns) {
        String fields = Arrays.stream(columns)
                .map(it -> "{'name': '" + it.replace(":", "', 'type': '") + "'}")
                .toList()
                .toString();
        String origins = IntStream.range(0, columns.length)
                .mapToObj(at -> "{'computed': " + at + "}")
                .toList()
                .toString();
        String grounding = "'grounding': {'protocol': 'kafka', 'format': 'native', 'topic': 't'}";
        ObjectNode graph = (ObjectNode) Invocation.parse(
                        STAGE.formatted(grounding, INPUT, fields, origins).replace('\'', '"'))
                .raw();
        graph.withObject("/steps/0/with").put("statement", epl).put("horizon", horizon);
        invocation = Invocation.parse(graph.toString());
        statement = new Statement(invocation.step());
        Invocation.Input in = invocation.inputs().get(0);
        Invocation.Output out = invocation.outputs().get(0);
        Invocation.Output before = new Invocation.Output("in", in.grounding(), in.fields(), null, 1, true);
        upstream = new NativeWriter(invocation, before, 0, (partition, record) -> processor.take(record, 0, 0));
        downstream = new NativeReader(
                invocation, new Invocation.Input("", "", null, out.grounding(), out.fields(), null, null, null));
        restart();
    }

    /** Returns whether the replay was found faithful. */
    boolean restart() {
        if (processor != null) {
            processor.close();
        }
        journal = new Journal(invocation, (key, value) -> topic.compute(key, (same, former) -> value));
        processor = new Processor(invocation, statement, this, new Metrics());
        return journal.restore(new HashMap<>(topic), processor, () -> {});
    }

    Rig send(long second, String id, long value) {
        return send(second, id, value, 0);
    }

    Rig send(long second, String id, long value, int marks) {
        long time = second * Times.SECOND;
        List<Object> parts = List.of(new Object[] {1.5}, new Object[] {(double) value});
        upstream.event(
                new Event(new Stamp(time, 0, marks, 0, 0), new Object[] {id, value, parts, Times.instant(time)}));
        return this;
    }

    Rig reach(long second) {
        return mark(new Mark.Active(second * Times.SECOND), 0);
    }

    Rig mark(Mark mark, long listened) {
        upstream.progress(new Progress(0, 1, 1, mark, listened * Times.SECOND, 0, List.of()));
        upstream.flush();
        while (processor.isMidway()) {
            processor.advance();
        }
        processor.flush();
        journal.saveHead(processor);
        return this;
    }

    List<String> end() {
        return mark(Mark.ended(), 0).results;
    }

    @Override
    public void record(int output, int partition, byte[] record) {
        downstream.read(record, 0, 0, this);
    }

    @Override
    public void event(Event event) {
        results.add(Json.encode(statement.columns, event.values()).toString().replaceAll("\"\\w+\":|[\"{}]", ""));
    }

    @Override
    public void progress(Progress progress) {}

    @Override
    public void deadLetter(DeadLetter letter) {
        deadLetters.add(new String(letter.json(), StandardCharsets.UTF_8));
    }

    @Override
    public void remember(Turn turn) {
        journal.append(turn);
    }
}
