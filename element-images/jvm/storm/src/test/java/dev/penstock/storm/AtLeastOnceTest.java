package dev.penstock.storm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.penstock.core.Invocation;
import dev.penstock.core.Metrics;
import dev.penstock.core.Stage;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.storm.Testing;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.testing.MkTupleParam;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.tuple.Tuple;
import org.junit.jupiter.api.Test;

class AtLeastOnceTest {
    private static final Invocation STAGE = Invocation.parse("""
            {'deadLetterTopic': 'dead', 'inputs': [{'name': 'i', 'grounding': {'topic': 'in'}, 'fields': [%1$s]}],
             'steps': [{'name': 's', 'inputs': [{'name': 'in', 'from': 'i', 'fields': [%1$s]}],
                        'outputs': [{'name': 'out', %2$s, 'origins': [{'field': {'input': 0, 'name': 'id'}}, {'computed': 0}]}]}],
             'outputs': [{'from': 's.out', 'grounding': {'topic': 'out'}, %2$s, 'key': ['id']}]}""".formatted(
                    "{'name': 'id', 'type': 'string'}",
                    "'fields': [{'name': 'id', 'type': 'string'}, {'name': 'n', 'type': 'integer'}]")
            .replace('\'', '"'));

    private static Delivery delivery(long offset) {
        Delivery delivery = new Delivery(0, STAGE.inputs().get(0), new ConsumerRecord<>("in", 0, offset, null, null));
        delivery.values = new Object[] {"a"};
        return delivery;
    }

    /** What Storm is told, when a bolt that does this gets one event so many times. */
    @SuppressWarnings("serial")
    private static List<String> told(int times, BiConsumer<Tuple, OutputCollector> behaviour) {
        StormElement.shift = new Shift(new Stage(STAGE, new Metrics()));
        Host host = new Host(new BaseRichBolt() {
            private OutputCollector collector;

            @Override
            public void prepare(Map<String, Object> settings, TopologyContext context, OutputCollector given) {
                collector = given;
            }

            @Override
            public void execute(Tuple tuple) {
                behaviour.accept(tuple, collector);
            }

            @Override
            public void declareOutputFields(OutputFieldsDeclarer declarer) {}
        });
        List<String> told = new ArrayList<>();
        host.prepare(Map.of(), null, new OutputCollector(null) {
            @Override
            public List<Integer> emit(String stream, Collection<Tuple> anchors, List<Object> values) {
                ProducerRecord<?, ?> record = (ProducerRecord<?, ?>) values.get(0);
                told.add(record.topic() + " " + text(record.key()) + " " + text(record.value()));
                return List.of();
            }

            @Override
            public void ack(Tuple tuple) {
                told.add("ack");
            }

            @Override
            public void fail(Tuple tuple) {
                told.add("fail");
            }
        });
        MkTupleParam fields = new MkTupleParam();
        fields.setFields("id", Delivery.FIELD);
        Tuple tuple = Testing.testTuple(List.of("a", delivery(0)), fields);
        for (int time = 0; time < times; time++) {
            host.execute(tuple);
        }
        return told;
    }

    private static String text(Object bytes) {
        return bytes == null ? "-" : new String((byte[]) bytes, StandardCharsets.UTF_8);
    }

    @Test
    void aResultGetsTheFieldsThatGoOnAndItsKey() {
        assertEquals(List.of("out a {\"id\":\"a\",\"n\":7}"), told(1, (tuple, out) -> out.emit(tuple, List.of(7))));
    }

    @Test
    void aResultThatWasNotPromisedOrCouldBeLostIsADeadLetter() {
        assertTrue(
                told(1, (tuple, out) -> out.emit(tuple, List.of("7"))).get(0).matches("dead .*declared as integer.*"));
        assertTrue(told(1, (tuple, out) -> out.emit(List.of(7))).get(0).matches("dead .*without an anchor.*"));
    }

    @Test
    void aTupleIsNotTriedForEver() {
        String told = String.join(", ", told(3, (tuple, out) -> out.fail(tuple)));
        assertTrue(told.matches("fail, fail, dead .*failed it 3 times.*, ack"), told);
    }

    @Test
    void aCommitPassesNothingThatIsUnderWay() {
        TopicPartition partition = new TopicPartition("in", 0);
        Offsets offsets = new Offsets();
        Delivery first = delivery(4), second = delivery(5);
        List.of(first, second).forEach(offsets::begin);
        offsets.readUpTo(Map.of(partition, new OffsetAndMetadata(7)));
        offsets.finish(second);
        assertEquals(4, offsets.safe().get(partition).offset());
        offsets.finish(first);
        assertEquals(7, offsets.safe().get(partition).offset());
    }
}
