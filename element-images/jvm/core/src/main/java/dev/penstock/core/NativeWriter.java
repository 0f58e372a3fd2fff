package dev.penstock.core;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Shares a flow's events and progress out among the partitions of a topic in Penstock's own format. */
public final class NativeWriter {
    /** A record is sent once it has this size. */
    private static final int FULL_RECORD = 32 * 1024;

    private static final int LARGEST_EVENT = 700_000;
    /** So that the progress of a large fleet fits in records too. */
    private static final int MEMBERS_AT_ONCE = 256;

    @FunctionalInterface
    public interface Sink {
        void send(int partition, byte[] record);
    }

    private final String topic;
    private final List<Slot> key;
    /** Where events without a key go. */
    private final int ownPartition;

    private final Sink sink;
    private final Wire.Out[] records;
    private final int headerSize;
    private final Map<Integer, Progress> reported = new HashMap<>();

    public NativeWriter(Invocation invocation, Invocation.Output output, int task, Sink sink) {
        output.grounding().require("native");
        this.topic = output.grounding().topic();
        this.key = Slot.findAll(output.fields(), output.key());
        this.sink = sink;
        this.records = new Wire.Out[Math.max(output.partitions(), 1)];
        this.ownPartition = task % records.length;
        String layout = Layout.of(output.fields());
        for (int at = 0; at < records.length; at++) {
            records[at] = new Wire.Out()
                    .octet(NativeReader.VERSION)
                    .unsigned(invocation.run())
                    .unsigned(task)
                    .text(layout);
        }
        this.headerSize = records[0].size();
    }

    /**
     * The event may be kept until {@link #flush}.
     *
     * @throws Unfit if it is too large for a record; nothing of it is written then
     */
    public void event(Event event) {
        int partition = partitionOf(Slot.pick(key, event.values()));
        Wire.Out record = records[partition];
        int start = record.size();
        try {
            int size = record.octet(NativeReader.EVENT).event(event).size() - start;
            if (size > LARGEST_EVENT) {
                throw new Unfit("at %d bytes it is too large for topic %s; project fields away".formatted(size, topic));
            }
        } catch (Unfit why) {
            record.truncate(start);
            throw why;
        }
        send(partition, FULL_RECORD);
    }

    /** Behind a repartition every partition needs every origin's progress, and each member's goes where its events go. */
    public void progress(Progress progress) {
        Map<Integer, List<Progress.Member>> shares = new HashMap<>();
        for (Progress.Member member : progress.members()) {
            shares.computeIfAbsent(partitionOf(member.key()), partition -> new ArrayList<>())
                    .add(member);
        }
        Progress before = reported.put(progress.origin(), progress);
        int peers = key.isEmpty() ? progress.peers() : progress.total();
        for (int partition = 0; partition < records.length; partition++) {
            List<Progress.Member> rest = shares.getOrDefault(partition, List.of());
            for (boolean more = !key.isEmpty() || partition == ownPartition; more; ) {
                more = rest.size() > MEMBERS_AT_ONCE;
                // Only the last part moves the origin on, since that vouches for all its members.
                Progress clock = more ? before : progress;
                List<Progress.Member> part = rest.subList(0, more ? MEMBERS_AT_ONCE : rest.size());
                rest = rest.subList(part.size(), rest.size());
                Mark mark = clock == null ? Mark.notBegun() : clock.mark();
                long listened = clock == null ? Long.MIN_VALUE : clock.listened();
                records[partition]
                        .octet(NativeReader.PROGRESS)
                        .progress(new Progress(
                                progress.origin(), progress.total(), peers, mark, listened, progress.reported(), part));
                send(partition, FULL_RECORD);
            }
        }
    }

    public void flush() {
        for (int partition = 0; partition < records.length; partition++) {
            send(partition, 1);
        }
    }

    private int partitionOf(Object[] parts) {
        if (key.isEmpty() || records.length == 1) {
            return ownPartition;
        }
        Object[] plain = parts.clone();
        for (int at = 0; at < plain.length; at++) {
            // Zero and minus zero are one key, but not the same bytes.
            if (plain[at] instanceof Double number) {
                plain[at] = number + 0.0;
            }
        }
        return (int) Long.remainderUnsigned(Wire.stableHash(plain), records.length);
    }

    private void send(int partition, int fromSize) {
        Wire.Out record = records[partition];
        if (record.size() >= headerSize + fromSize) {
            sink.send(partition, record.toBytes());
            record.truncate(headerSize);
        }
    }
}
