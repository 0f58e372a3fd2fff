package dev.penstock.flink.aggregate;

import dev.penstock.core.Assembly;
import dev.penstock.core.DeadLetter;
import dev.penstock.core.Event;
import dev.penstock.core.Field;
import dev.penstock.core.Invocation;
import dev.penstock.core.Progress;
import dev.penstock.core.Slot;
import dev.penstock.core.Stamp;
import dev.penstock.core.Unfit;
import dev.penstock.core.Wire;
import dev.penstock.flink.job.Format;
import dev.penstock.flink.job.InOrder;
import dev.penstock.flink.job.Port;
import dev.penstock.flink.time.Key;
import dev.penstock.flink.time.Lane;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateSnapshotContext;

/** What both aggregates share: a {@link Tally} for each group in Flink's keyed state, and the stamps of results. */
abstract class Aggregate extends InOrder {
    private static final long serialVersionUID = 1;
    /** So many groups stay decoded between two checkpoints. */
    private static final int MOST_AT_HAND = 50_000;

    private transient Aggregation aggregation;
    private transient List<Slot> groupBy;
    private transient Assembly assembly;
    private transient Port port;
    private transient ValueState<byte[]> stored;
    /** The groups that were used since the last checkpoint, and those that were used only before it. */
    private transient Map<Key, Tally> changed, unchanged;

    Aggregate(Invocation invocation) {
        super(invocation, !invocation.step().inputs().get(0).member().isEmpty());
        new Aggregation(invocation.step());
    }

    @Override
    public void open() throws Exception {
        Invocation.Step step = invocation.step();
        aggregation = new Aggregation(step);
        groupBy =
                Slot.findAll(step.inputs().get(0).fields(), step.inputs().get(0).groupBy());
        assembly = new Assembly(step, step.outputs().get(0));
        port = new Port(invocation, step.outputs().get(0), task, outbox);
        stored = getPartitionedState(new ValueStateDescriptor<>("tallies", BytePrimitiveArraySerializer.INSTANCE));
        changed = new HashMap<>();
        unchanged = new HashMap<>();
    }

    Key groupOf(Event event) {
        return Key.of(Slot.pick(groupBy, event.values()));
    }

    /** It is the group's until the next call. */
    Tally tally(Key group) throws IOException {
        Tally tally = changed.get(group);
        if (tally == null) {
            if (changed.size() >= MOST_AT_HAND) {
                store();
            }
            tally = unchanged.containsKey(group) ? unchanged.remove(group) : load(group);
            changed.put(group, tally);
        }
        return tally;
    }

    private Tally load(Key group) throws IOException {
        select(group);
        Tally tally = new Tally(aggregation);
        byte[] bytes = stored.value();
        if (bytes != null) {
            tally.restore(Format.read(bytes));
        }
        return tally;
    }

    void forget(Key group) {
        changed.remove(group);
        unchanged.remove(group);
        select(group);
        stored.clear();
    }

    private void store() throws IOException {
        for (var entry : changed.entrySet()) {
            Wire.Out out = Format.begin();
            entry.getValue().save(out);
            select(entry.getKey());
            stored.update(out.toBytes());
        }
        if (unchanged.size() + changed.size() > MOST_AT_HAND) {
            unchanged.clear();
        }
        unchanged.putAll(changed);
        changed.clear();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        store();
    }

    @Override
    protected void onProgress(Progress progress) {
        port.progress(progress);
        port.flush();
    }

    void emitFor(Event event, Key group, Supplier<List<Object>> computed) {
        try {
            emit(stampOfResult(event.stamp()), event.values(), group, computed.get());
        } catch (Unfit why) {
            setAside(DeadLetter.Reason.FAILED, why.getMessage(), 0, event);
        }
    }

    void emitAt(long time, Lane lane, Key group, Supplier<List<Object>> computed) {
        // Alarms have no order of their own, but members need one among themselves.
        long rank = (byMember ? Wire.stableHash(lane.member.values()) : 0) | Long.MIN_VALUE;
        int marks = Stamp.FROM_ALARM | (lane.isLagging() ? Stamp.LATE_FOR_PARTITION : 0);
        Stamp stamp = stampOfResult(new Stamp(time, rank, marks, 0, 0));
        try {
            emit(stamp, null, group, computed.get());
        } catch (Unfit why) {
            var cause = new DeadLetter.Cause(DeadLetter.Reason.FAILED, why.getMessage());
            outbox.setAside(cause, keyFields(), new Event(stamp, group.values()));
        }
    }

    private void emit(Stamp stamp, Object[] event, Key group, List<Object> computed) {
        if (computed.stream().anyMatch(value -> value instanceof Double number && number.isInfinite())) {
            // In the words of the standard image.
            throw new Unfit("its result is not a finite number");
        }
        port.event(new Event(stamp, assembly.build(new Object[][] {event}, group.values(), computed.toArray())));
    }

    private Stamp stampOfResult(Stamp cause) {
        int marks = cause.marks() & (byMember ? ~0 : ~Stamp.LATE_FOR_MEMBER);
        marks |= order.hasAnnounced(cause.time()) ? Stamp.LATE_FOR_PARTITION : 0;
        return new Stamp(cause.time(), cause.rank(), marks, cause.partition(), cause.offset());
    }

    /** The fields of a group's key, under their full names. */
    private List<Field> keyFields() {
        List<String> names = invocation.step().inputs().get(0).groupBy();
        return IntStream.range(0, names.size())
                .mapToObj(at -> {
                    Field it = groupBy.get(at).field();
                    return new Field(
                            names.get(at), it.type(), it.unit(), it.optional(), it.encoding(), it.fields(), it.items());
                })
                .toList();
    }
}
