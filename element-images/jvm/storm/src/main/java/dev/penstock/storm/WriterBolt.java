package dev.penstock.storm;

import dev.penstock.core.Kafka;
import dev.penstock.core.Pod;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.tuple.Tuple;

/** Acknowledges a record once Kafka has it. If Kafka refuses, the event that led to it comes again. */
final class WriterBolt extends BaseRichBolt {
    private static final long serialVersionUID = 1;

    private transient Shift shift;
    private transient OutputCollector collector;
    private transient Producer<byte[], byte[]> producer;

    @Override
    public void prepare(Map<String, Object> settings, TopologyContext context, OutputCollector collector) {
        this.collector = collector;
        shift = StormElement.shift;
        producer = new KafkaProducer<>(Kafka.producer(shift.stage.invocation()));
    }

    @Override
    public void execute(Tuple tuple) {
        @SuppressWarnings("unchecked")
        ProducerRecord<byte[], byte[]> record = (ProducerRecord<byte[], byte[]>) tuple.getValue(0);
        try {
            producer.send(record, (stored, why) -> settle(tuple, record.topic(), why));
        } catch (KafkaException why) {
            settle(tuple, record.topic(), why);
        }
    }

    private synchronized void settle(Tuple tuple, String topic, Exception why) {
        shift.refusal = why == null ? null : "topic " + topic + " takes no records: " + Pod.explain(why);
        if (why == null) {
            collector.ack(tuple);
        } else {
            collector.fail(tuple);
        }
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {}

    @Override
    public void cleanup() {
        producer.close(Duration.ZERO);
    }
}
