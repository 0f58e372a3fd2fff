package dev.penstock.flink.job;

import dev.penstock.core.DeadLetter;
import dev.penstock.core.Event;
import dev.penstock.core.Invocation;
import dev.penstock.core.Mark;
import dev.penstock.core.NativeReader;
import dev.penstock.core.Progress;
import dev.penstock.core.Slot;
import dev.penstock.core.Wire;
import dev.penstock.flink.job.Ends.Incoming;
import dev.penstock.flink.job.Ends.Outgoing;
import dev.penstock.flink.time.Key;
import dev.penstock.flink.time.Order;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/** One task of a step: it reads records, sets late events aside, and takes the others in the order of their times. */
public abstract class InOrder extends AbstractStreamOperator<Outgoing>
        implements OneInputStreamOperator<Incoming, Outgoing>, Order.Due {
    private static final long serialVersionUID = 1;

    /** It goes by each member's own clock. */
    protected final boolean byMember;

    private final String graph;
    private final long until;

    protected transient Invocation invocation;
    protected transient int task;
    protected transient Outbox outbox;
    protected transient Order order;

    private transient List<Inlet> inlets;
    private transient ListState<byte[]> stored;
    private transient boolean hasEnded;
    /** The first checkpoint after the end, whose commit completes the task. */
    private transient Long lastCheckpoint;

    protected InOrder(Invocation invocation, boolean byMember) {
        this.graph = invocation.text();
        this.until = invocation.untilTime();
        this.byMember = byMember;
    }

    /** Called once all that is due has been taken. */
    protected abstract void onProgress(Progress progress) throws Exception;

    /** Whether it has dealt with the event at once, which then does not wait for its turn. */
    protected boolean takesAtOnce(int input, Event event) {
        return false;
    }

    protected void save(Wire.Out out) {
        order.save(out);
    }

    protected void restore(Wire.In in) {
        order.restore(in);
    }

    /** Keyed state is this group's from now on. */
    protected void select(Key group) {
        setCurrentKey(new Placement(invocation.tasks()).keyIn(task, group.text()));
    }

    protected void setAside(DeadLetter.Reason reason, String why, int input, Event event) {
        Invocation.StepInput port = inlets.get(input).port;
        outbox.setAside(DeadLetter.ofEvent(
                new DeadLetter.Cause(reason, why), outbox.step().name(), port.streams(), port.fields(), event));
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        invocation = Invocation.parse(graph);
        task = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
        outbox = new Outbox(invocation.step(), output, getRuntimeContext());
        inlets = IntStream.range(0, invocation.step().inputs().size())
                .mapToObj(Inlet::new)
                .toList();
        order = new Order(
                inlets.stream().mapToInt(inlet -> inlet.port.fields().size()).toArray(),
                task,
                invocation.tasks(),
                byMember);
        stored = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("order", BytePrimitiveArraySerializer.INSTANCE));
        stored.get().forEach(bytes -> restore(Format.read(bytes)));
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        Wire.Out out = Format.begin();
        save(out);
        stored.update(List.of(out.toBytes()));
        if (hasEnded && lastCheckpoint == null) {
            lastCheckpoint = context.getCheckpointId();
        }
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) throws Exception {
        super.notifyCheckpointComplete(checkpoint);
        if (lastCheckpoint != null && checkpoint >= lastCheckpoint) {
            lastCheckpoint = Long.MAX_VALUE;
            outbox.counter("task_completed", "task", String.valueOf(task)).add(1);
        }
    }

    @Override
    public void processElement(StreamRecord<Incoming> element) throws Exception {
        inlets.get(element.getValue().input).read(element.getValue());
        Optional<Progress> progress = order.advance(until, this);
        if (progress.isPresent()) {
            hasEnded = progress.get().mark().equals(Mark.ended());
            onProgress(progress.get());
        }
    }

    /** Time is in the records. */
    @Override
    public void processWatermark(Watermark watermark) {}

    @Override
    public void processWatermarkStatus(WatermarkStatus status) {}

    private final class Inlet implements NativeReader.Listener {
        private final int input;
        private final Invocation.StepInput port;
        private final NativeReader reader;
        private final List<Slot> member;
        private final LongCounter records, entered, got;

        Inlet(int input) {
            this.input = input;
            port = invocation.step().inputs().get(input);
            Invocation.Input topic = invocation.inputOf(port);
            reader = new NativeReader(invocation, topic);
            member = Slot.findAll(port.fields(), byMember ? port.member() : List.of());
            records = outbox.counter("input_records_total", "step", topic.step());
            entered = outbox.counter("input_events_total", "step", topic.step());
            got = outbox.counter(
                    "step_events_in_total", "step", invocation.step().name());
        }

        void read(Incoming record) {
            records.add(1);
            reader.read(record.bytes, record.partition, record.offset, this);
        }

        @Override
        public void event(Event event) {
            entered.add(1);
            got.add(1);
            if (event.stamp().time() < until && !takesAtOnce(input, event)) {
                event.stamp()
                        .untimely(byMember)
                        .ifPresentOrElse(
                                cause -> setAside(cause.reason(), cause.message(), input, event),
                                () -> order.admit(Key.of(Slot.pick(member, event.values())), input, event));
            }
        }

        @Override
        public void progress(Progress progress) {
            order.note(input, progress);
        }

        @Override
        public void deadLetter(DeadLetter letter) {
            outbox.setAside(letter);
        }
    }
}
