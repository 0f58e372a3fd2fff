package dev.penstock.esper;

import com.fasterxml.jackson.databind.JsonNode;
import dev.penstock.core.Durations;
import dev.penstock.core.Invocation;
import dev.penstock.core.Times;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/**
 * The step's state. Esper cannot save its own, so we keep the turns that led to it: in the state topic, under the keys
 * {@code epl/1/RUN/SHAPE/NUMBER}, and what the processor knows besides under {@code epl/1/RUN/SHAPE/head}.
 */
final class Journal {
    /** About what a turn takes beside its bytes. */
    private static final int OVERHEAD = 100;

    private record Entry(long number, long newest, int bytes) {}

    private final String prefix;
    private final long horizon;
    /** Takes a key and its value, or null to delete it. */
    private final BiConsumer<String, byte[]> topic;

    private final Deque<Entry> entries = new ArrayDeque<>();
    private long bytes;

    Journal(Invocation invocation, BiConsumer<String, byte[]> topic) {
        JsonNode stated = invocation.step().parameters().path("horizon");
        this.prefix =
                "epl/1/" + invocation.run() + "/" + invocation.step().state().shape() + "/";
        this.horizon = stated.isTextual() ? Durations.nanos(stated.asText()) : Long.MAX_VALUE;
        this.topic = topic;
    }

    long bytes() {
        return bytes;
    }

    void append(Turn turn) {
        long number = entries.isEmpty() ? 0 : entries.getLast().number + 1;
        byte[] value = turn.toBytes();
        topic.accept(prefix + number, value);
        index(number, turn, value);
        trim(turn.clock());
    }

    /** Keeps two horizons: one to bring the statement up to date, and one to see whether that was enough. */
    private void trim(long clock) {
        while (entries.size() > 1 && entries.getFirst().newest < Times.minus(Times.minus(clock, horizon), horizon)) {
            Entry oldest = entries.removeFirst();
            topic.accept(prefix + oldest.number, null);
            bytes -= oldest.bytes;
        }
    }

    private void index(long number, Turn turn, byte[] value) {
        entries.add(new Entry(number, turn.newest(), value.length + OVERHEAD));
        bytes += value.length + OVERHEAD;
    }

    void saveHead(Processor processor) {
        topic.accept(prefix + "head", processor.save());
    }

    /**
     * Replays what the topic holds, and deletes what another run or statement left there.
     *
     * @return false if the last horizon's results came out differently, which shows that the statement looks further back
     */
    boolean restore(Map<String, byte[]> stored, Processor processor, Runnable beat) {
        TreeMap<Long, byte[]> turns = new TreeMap<>();
        byte[] head = stored.remove(prefix + "head");
        stored.keySet().stream().filter(key -> key.startsWith(prefix)).toList().forEach(key -> {
            turns.put(Long.valueOf(key.substring(prefix.length())), stored.remove(key));
        });
        boolean isTrimmed = !turns.isEmpty() && turns.firstKey() > 0;
        long checkedFrom =
                isTrimmed ? Times.minus(Turn.of(turns.lastEntry().getValue()).clock(), horizon) : Long.MAX_VALUE;
        boolean isFaithful = true;
        long clock = Long.MIN_VALUE;
        for (; !turns.isEmpty(); beat.run()) {
            Map.Entry<Long, byte[]> first = turns.pollFirstEntry();
            Turn turn = Turn.of(first.getValue());
            isFaithful &= processor.replay(turn) || clock < checkedFrom;
            index(first.getKey(), turn, first.getValue());
            clock = turn.clock();
        }
        if (head != null) {
            processor.restore(head);
        }
        // A step that is full takes no turn, and a shorter horizon must free it.
        trim(clock);
        stored.keySet().forEach(stale -> topic.accept(stale, null));
        return isFaithful;
    }
}
