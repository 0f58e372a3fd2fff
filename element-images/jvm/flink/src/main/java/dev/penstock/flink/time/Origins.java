package dev.penstock.flink.time;

import dev.penstock.core.Mark;
import dev.penstock.core.Progress;
import dev.penstock.core.Times;
import dev.penstock.core.Wire;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How far a clock may go, given the marks of all the origins that feed a step. The twin of the runtime's reach.rs. */
final class Origins {
    /** When a stream resumes, its other partitions get this long to receive their first events. */
    private static final long RESUMING = Times.SECOND / 2;
    /** An origin that has not listened for this long, while others report, may have a backlog by now. */
    private static final long STALE = 5 * Times.SECOND;

    private static final Comparator<Mark.Silent> NEWER =
            Comparator.comparingLong(Mark.Silent::newest).thenComparingLong(Mark.Silent::since);

    record Origin(int input, int number) {}

    /** Events up to and at this time and input have their turn, and so do alarms before this time. */
    record Limit(long time, int input) {
        static final Limit NONE = new Limit(Long.MAX_VALUE, Integer.MAX_VALUE);

        boolean isBefore(Limit other) {
            return time < other.time || time == other.time && input < other.input;
        }

        Limit min(Limit other) {
            return isBefore(other) ? this : other;
        }
    }

    /**
     * @param mark what the next step is told
     * @param proven how far events, rather than silence, have brought the clock
     * @param isHeldByOthers it would be further, if not for an origin that has never had this member
     * @param atRest the mark of a silent member once all its events have had their turn, or else null
     */
    record Reach(Limit limit, Mark mark, long proven, boolean isHeldByOthers, Mark atRest) {
        static final Reach NOWHERE =
                new Reach(new Limit(Long.MIN_VALUE, 0), Mark.notBegun(), Long.MIN_VALUE, true, null);
    }

    private final int inputs, tasks;
    private final Map<Origin, Progress> reports = new HashMap<>();
    /** Every origin has reported, and the silent ones have done so lately. */
    private boolean isComplete;
    /** When the first report came after a restore, or after all were silent. */
    private Long resumed;

    long listened = Long.MIN_VALUE, reported = Long.MIN_VALUE;
    /** So many events wait that a member's are no longer held for an origin that may never send it. */
    boolean isImpatient;

    Origins(int inputs, int tasks) {
        this.inputs = inputs;
        this.tasks = tasks;
    }

    void note(int input, Progress report) {
        int number = report.origin(), total = report.total(), peers = tasks == 1 ? total : report.peers();
        // After an edit of the pipeline, some of the stored origins may never report again.
        reports.keySet()
                .removeIf(other -> other.input == input
                        && (other.number >= total || peers < total && other.number % tasks != number % tasks));
        reports.put(
                new Origin(input, number),
                new Progress(number, total, peers, report.mark(), report.listened(), report.reported(), List.of()));
        if (resumed == null && report.mark() instanceof Mark.Active) {
            resumed = report.reported();
        }
    }

    /** To be called after {@link #note} and before {@link #reach}. */
    void sumUp() {
        boolean allHeard = IntStream.range(0, inputs).allMatch(this::isHeard);
        boolean allSilent = those(Mark.Active.class).findAny().isEmpty();
        resumed = allSilent ? null : resumed;
        reported = those(Mark.Active.class)
                .mapToLong(Progress::reported)
                .min()
                .orElse(those(Mark.Silent.class)
                        .mapToLong(Progress::reported)
                        .max()
                        .orElse(Long.MIN_VALUE));
        // Otherwise the first partition to be read would carry time past the events that wait in the others.
        boolean stillSilent = those(Mark.Silent.class)
                .allMatch(it -> resumed != null
                        && it.listened() >= Math.max(Times.plus(resumed, RESUMING), Times.minus(reported, STALE)));
        isComplete = allHeard && (allSilent || stillSilent);
        listened =
                allHeard ? those(Mark.class).mapToLong(Progress::listened).min().orElseThrow() : Long.MIN_VALUE;
    }

    private boolean isHeard(int input) {
        List<Origin> known =
                reports.keySet().stream().filter(it -> it.input == input).toList();
        return !known.isEmpty() && known.stream().allMatch(it -> reports.get(it).peers() <= known.size());
    }

    private Stream<Progress> those(Class<? extends Mark> kind) {
        return reports.values().stream().filter(it -> kind.isInstance(it.mark()));
    }

    /** The reach of the partitions. */
    Reach reach() {
        return reach(Map.of(), 0);
    }

    /**
     * The reach of a member with these marks, whose clock is {@code lag} behind its partition's. An origin that has not
     * had the member yet may still send its first event, so it counts with its own mark, less that lag. So does one on
     * which the member is silent, while it is active on another.
     */
    Reach reach(Map<Origin, Mark> member, long lag) {
        if (!isComplete) {
            return Reach.NOWHERE;
        }
        long furthest = Long.MIN_VALUE;
        for (Mark mark : member.values()) {
            furthest = isImpatient && mark instanceof Mark.Active active ? Math.max(furthest, active.time()) : furthest;
        }
        Limit own = Limit.NONE, others = Limit.NONE, resuming = Limit.NONE;
        Mark.Silent silent = null;
        for (var entry : reports.entrySet()) {
            int input = entry.getKey().input;
            Progress report = entry.getValue();
            if (report.mark().equals(Mark.ended())) {
                continue;
            }
            Limit presumed = report.mark() instanceof Mark.Active it
                    ? new Limit(Times.minus(it.time(), lag), input)
                    : Limit.NONE;
            Mark known = member.isEmpty() ? report.mark() : member.get(entry.getKey());
            if (known instanceof Mark.Active active) {
                own = own.min(new Limit(Math.max(active.time(), Math.min(furthest, presumed.time)), input));
            } else if (known instanceof Mark.Silent other) {
                silent = silent == null || NEWER.compare(other, silent) > 0 ? other : silent;
                resuming = resuming.min(presumed);
            } else if (report.listened() == Long.MIN_VALUE
                    && !isImpatient
                    && member.keySet().stream().noneMatch(it -> it.input == input)) {
                // A file or a first backlog may have the member anywhere, as when it is sorted by member.
                return Reach.NOWHERE;
            } else {
                others = others.min(presumed);
            }
        }
        if (silent == null || !own.equals(Limit.NONE)) {
            Limit limit = own.min(others).min(resuming);
            return new Reach(limit, new Mark.Active(limit.time), limit.time, limit.isBefore(own), null);
        }
        long passed = Math.max(Times.minus(listened, silent.since()), 0);
        Limit runOn = new Limit(Times.plus(silent.newest(), passed), Integer.MAX_VALUE), limit = runOn.min(others);
        boolean isHeld = others.isBefore(runOn);
        return new Reach(
                limit,
                isHeld ? new Mark.Active(limit.time) : silent,
                Long.MIN_VALUE,
                isHeld,
                limit.time > silent.newest() ? silent : null);
    }

    void save(Wire.Out out) {
        out.unsigned(reports.size());
        reports.forEach((origin, report) -> out.unsigned(origin.input).progress(report));
    }

    void restore(Wire.In in) {
        for (int left = in.count(); left > 0; left--) {
            note((int) in.unsigned(), in.progress());
        }
        resumed = null;
        sumUp();
    }
}
