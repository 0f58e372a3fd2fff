package dev.penstock.flink.time;

import dev.penstock.core.Event;
import dev.penstock.core.Mark;
import dev.penstock.core.Progress;
import dev.penstock.core.Times;
import dev.penstock.core.Wire;
import dev.penstock.flink.time.Origins.Origin;
import dev.penstock.flink.time.Origins.Reach;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Puts a task's events and alarms in the order of their times. Flink's watermarks cannot: they know no clock for each
 * member, and never step back after a silence. This is the twin of the runtime's order.rs, and must change with it.
 */
public final class Order {
    /** A member that owes results holds back the steps that mix members for one to two times this many events. */
    private static final long PATIENCE = 100_000;
    /** They also wait for a silent member, if its time will run on to its next alarm within this. */
    private static final long IMMINENT = 10 * Times.SECOND;

    public interface Due {
        void onEvent(Lane lane, int input, Event event) throws Exception;

        default void onAlarm(Lane lane, Key group, long time) throws Exception {}

        default void onExpiry(Key group) throws Exception {}
    }

    private final int[] widths;
    private final int task, tasks;
    private final boolean byMember;
    private final Origins origins;
    private final Map<Key, Lane> lanes = new LinkedHashMap<>();
    /** Lanes that got an event or a mark, or that the progress of any origin may move on. */
    private Set<Lane> touched = new LinkedHashSet<>();

    private boolean hasNews;
    private long arrivals, waiting;
    /** The partitions' time as the next step was last told it. */
    private long announced = Long.MIN_VALUE;
    /** The partitions' time at the last two multiples of {@link #PATIENCE}, and the arrivals at the later. */
    private long patientSince = Long.MIN_VALUE, nextPatientSince = Long.MIN_VALUE, arrivalsAtPatience;
    /** The arrivals and the wall clock when all lanes were last searched for outstanding results. */
    private long arrivalsAtSearch, listenedAtSearch = Long.MIN_VALUE;

    /** {@code widths} says how many fields each input has. */
    public Order(int[] widths, int task, int tasks, boolean byMember) {
        this.widths = widths;
        this.task = task;
        this.tasks = tasks;
        this.byMember = byMember;
        this.origins = new Origins(widths.length, tasks);
    }

    private Lane touch(Key member) {
        Lane lane = lanes.computeIfAbsent(member, Lane::new);
        touched.add(lane);
        return lane;
    }

    public void admit(Key member, int input, Event event) {
        touch(member).turns.add(new Lane.Turn(input, event, arrivals++));
        waiting++;
    }

    public void note(int input, Progress progress) {
        hasNews = true;
        origins.note(input, progress);
        if (!byMember || progress.mark().equals(Mark.ended())) {
            touched.addAll(lanes.values());
        }
        for (Progress.Member member : byMember ? progress.members() : List.<Progress.Member>of()) {
            Lane lane = touch(Key.of(member.key()));
            lane.marks.put(new Origin(input, progress.origin()), member.mark());
            if (progress.mark() instanceof Mark.Active partition && member.mark() instanceof Mark.Active own) {
                lane.lag = Math.max(Times.minus(partition.time(), own.time()), 0);
            }
        }
    }

    /** Hands over what has become due, and then says how far the task has come, unless there was no progress. */
    public Optional<Progress> advance(long until, Due due) throws Exception {
        if (!hasNews) {
            return Optional.empty();
        }
        hasNews = false;
        origins.sumUp();
        origins.isImpatient = waiting > 2 * PATIENCE;
        // Time steps back when a silent partition resumes, and that makes nothing late.
        announced = Math.min(announced, limit());
        Set<Lane> moved = touched;
        touched = new LinkedHashSet<>();
        List<Progress.Member> members = new ArrayList<>();
        for (Lane lane : moved) {
            Reach reach = reachOf(lane);
            waiting -= lane.turns.size();
            lane.release(reach, until, due);
            waiting += lane.turns.size();
            close(lane, reach, members);
        }
        Mark mark = origins.reach().mark();
        if (byMember && mark instanceof Mark.Active active && !mark.equals(Mark.ended())) {
            // Just before it, since events of this very time may still come, and members emit theirs in no order.
            mark = new Mark.Active(heldBack(Times.minus(active.time(), 1)));
        }
        return Optional.of(new Progress(task, tasks, 1, mark, origins.listened, origins.reported, members));
    }

    /** The partitions' time. It runs on in a silence, and steps back after one. */
    public long limit() {
        return origins.reach().limit().time();
    }

    /** Whether steps that mix members were already told that this time has passed. */
    public boolean hasAnnounced(long time) {
        return byMember && time < announced;
    }

    private Reach reachOf(Lane lane) {
        if (!lane.awaitsFirstMark()) {
            return origins.reach(lane.marks, lane.lag);
        }
        return origins.reach().mark().equals(Mark.ended()) ? origins.reach() : Reach.NOWHERE;
    }

    private void close(Lane lane, Reach reach, List<Progress.Member> members) {
        // A member that is silent and has nothing left is announced once, and costs nothing after that.
        Mark atRest = lane.isIdle() ? reach.atRest() : null;
        if (lane.marks.isEmpty() || atRest == null && (reach.isHeldByOthers() || reach.mark() instanceof Mark.Silent)) {
            touched.add(lane);
        }
        if (!lane.marks.isEmpty() && !reach.mark().equals(Mark.notBegun())) {
            members.add(new Progress.Member(lane.member.values(), atRest == null ? reach.mark() : atRest));
        }
    }

    /** The partitions' time, but before the results that members still owe. */
    private long heldBack(long time) {
        if (arrivals - arrivalsAtPatience >= PATIENCE) {
            patientSince = nextPatientSince;
            nextPatientSince = time;
            arrivalsAtPatience = arrivals;
        }
        // The search reads every lane, so it waits until enough has happened to pay for it.
        if ((arrivals - arrivalsAtSearch) * 8 >= lanes.size() || listenedAtSearch != origins.listened) {
            arrivalsAtSearch = arrivals;
            listenedAtSearch = origins.listened;
            long owed = lanes.values().stream().mapToLong(this::owed).min().orElse(Long.MAX_VALUE);
            announced = Math.max(announced, Math.min(Math.max(Times.minus(owed, 1), patientSince), time));
        }
        return announced;
    }

    private long owed(Lane lane) {
        long earliest = lane.owed();
        boolean isFarOff = lane.marks.values().stream().allMatch(Mark.Silent.class::isInstance)
                && Times.minus(
                                earliest,
                                origins.reach(lane.marks, lane.lag).limit().time())
                        > IMMINENT;
        return earliest < announced || isFarOff ? Long.MAX_VALUE : earliest;
    }

    public void save(Wire.Out out) {
        origins.save(out.signed(announced).unsigned(arrivals));
        out.unsigned(lanes.size());
        lanes.forEach((member, lane) -> lane.save(out.values(member.values())));
    }

    public void restore(Wire.In in) {
        announced = in.signed();
        arrivals = arrivalsAtPatience = in.unsigned();
        origins.restore(in);
        for (int left = in.count(); left > 0; left--) {
            Lane lane = touch(Key.of(in.values()));
            lane.restore(in, widths);
            waiting += lane.turns.size();
        }
    }
}
