package dev.penstock.storm;

import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** The deliveries that are under way. They finish in any order, and a commit must pass none of them. */
final class Offsets {
    /** In the order in which they were read. */
    private final Set<Delivery> open = new LinkedHashSet<>();

    private final Map<TopicPartition, OffsetAndMetadata> read = new HashMap<>();

    void begin(Delivery delivery) {
        open.add(delivery);
    }

    void readUpTo(Map<TopicPartition, OffsetAndMetadata> next) {
        read.putAll(next);
    }

    void finish(Delivery delivery) {
        open.remove(delivery);
    }

    boolean isOpen(Delivery delivery) {
        return open.contains(delivery);
    }

    int openCount() {
        return open.size();
    }

    /** The partitions have gone to another pod, which reads again what was under way. */
    void forget(Collection<TopicPartition> partitions) {
        read.keySet().removeAll(partitions);
        open.removeIf(delivery -> partitions.contains(partitionOf(delivery)));
    }

    Map<TopicPartition, OffsetAndMetadata> safe() {
        Map<TopicPartition, OffsetAndMetadata> safe = new HashMap<>();
        open.forEach(
                delivery -> safe.putIfAbsent(partitionOf(delivery), new OffsetAndMetadata(delivery.record.offset())));
        read.forEach(safe::putIfAbsent);
        return safe;
    }

    private static TopicPartition partitionOf(Delivery delivery) {
        return new TopicPartition(delivery.record.topic(), delivery.record.partition());
    }
}
