package dev.penstock.core;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/**
 * How far a task's step may go by the partitions' time, given the marks of all the origins that feed it. It never looks
 * at a clock, so the same reports always give the same answer.
 */
public final class Frontier implements Serializable {
    private static final long serialVersionUID = 1;
    /** When a stream resumes, its other partitions get this long to receive their first events. */
    private static final long RESUMING = Times.SECOND / 2;
    /** An origin that has not listened for this long, while others report, may have a backlog by now. */
    private static final long STALE = 5 * Times.SECOND;

    private final int tasks;
    /** For each input, the last report of each origin. */
    private final ArrayList<TreeMap<Integer, Progress>> inputs = new ArrayList<>();
    /** When the first report came after all were silent. */
    private Long resumed;

    private Mark mark = Mark.notBegun();
    private long limit = Long.MIN_VALUE;
    private int limitingInput;
    private long listened = Long.MIN_VALUE;
    private long reported = Long.MIN_VALUE;

    public Frontier(int inputs, int tasks) {
        this.tasks = Math.max(tasks, 1);
        for (int input = 0; input < inputs; input++) {
            this.inputs.add(new TreeMap<>());
        }
    }

    public void note(int input, Progress progress) {
        int origin = progress.origin(), total = progress.total(), peers = tasks == 1 ? total : progress.peers();
        // After an edit of the pipeline, some of the known origins may never report again.
        inputs.get(input)
                .keySet()
                .removeIf(other -> other >= total || peers < total && other % tasks != origin % tasks);
        inputs.get(input)
                .put(
                        origin,
                        new Progress(
                                origin,
                                total,
                                peers,
                                progress.mark(),
                                progress.listened(),
                                progress.reported(),
                                List.of()));
        if (resumed == null && progress.mark() instanceof Mark.Active) {
            resumed = progress.reported();
        }
        sumUp();
    }

    /** Alarms before this time are due. It steps back when a silent partition resumes, which makes nothing late. */
    public long limit() {
        return limit;
    }

    /** Whether an event of this time on this input has its turn. */
    public boolean admits(long time, int input) {
        return time < limit || time == limit && input <= limitingInput;
    }

    public boolean hasEnded() {
        return mark.equals(Mark.ended());
    }

    /** Whether time runs on by the wall clock, since all origins are silent. */
    public boolean isSilent() {
        return mark instanceof Mark.Silent;
    }

    /** What the next step is told, once all that is due has been emitted. */
    public Progress progress(int task, int tasks) {
        return new Progress(task, tasks, 1, mark, listened, reported, List.of());
    }

    public void save(Wire.Out out) {
        out.value(resumed);
        for (TreeMap<Integer, Progress> origins : inputs) {
            out.unsigned(origins.size());
            origins.values().forEach(out::progress);
        }
    }

    /** Takes what one with as many inputs has saved. */
    public void restore(Wire.In in) {
        resumed = (Long) in.value();
        for (TreeMap<Integer, Progress> origins : inputs) {
            origins.clear();
            for (int left = in.count(); left > 0; left--) {
                Progress progress = in.progress();
                origins.put(progress.origin(), progress);
            }
        }
        sumUp();
    }

    private void sumUp() {
        boolean allHeard = true, anyActive = false;
        long slowestActive = Long.MAX_VALUE, latestSilent = Long.MIN_VALUE;
        long allListened = Long.MAX_VALUE, silentListened = Long.MAX_VALUE;
        Mark.Silent newest = null;
        limit = Long.MAX_VALUE;
        limitingInput = Integer.MAX_VALUE;
        for (int input = 0; input < inputs.size(); input++) {
            allHeard &= !inputs.get(input).isEmpty();
            for (Progress origin : inputs.get(input).values()) {
                allHeard &= inputs.get(input).size() >= origin.peers();
                allListened = Math.min(allListened, origin.listened());
                if (origin.mark() instanceof Mark.Active active) {
                    anyActive = true;
                    slowestActive = Math.min(slowestActive, origin.reported());
                    if (active.time() < limit) {
                        limit = active.time();
                        limitingInput = input;
                    }
                } else if (origin.mark() instanceof Mark.Silent silent) {
                    latestSilent = Math.max(latestSilent, origin.reported());
                    silentListened = Math.min(silentListened, origin.listened());
                    newest = newest == null || isNewer(silent, newest) ? silent : newest;
                }
            }
        }
        resumed = anyActive ? resumed : null;
        reported = anyActive ? slowestActive : latestSilent;
        listened = allHeard ? allListened : Long.MIN_VALUE;
        // Otherwise the first partition to be read would carry time past the events that wait in the others.
        boolean stillSilent = newest == null
                || resumed != null
                        && silentListened >= Math.max(Times.plus(resumed, RESUMING), Times.minus(reported, STALE));
        if (!allHeard || anyActive && !stillSilent) {
            limit = Long.MIN_VALUE;
            limitingInput = 0;
            mark = Mark.notBegun();
        } else if (newest != null && limit == Long.MAX_VALUE) {
            limit = Times.plus(newest.newest(), Math.max(Times.minus(listened, newest.since()), 0));
            mark = newest;
        } else {
            mark = new Mark.Active(limit);
        }
    }

    private static boolean isNewer(Mark.Silent one, Mark.Silent other) {
        return one.newest() > other.newest() || one.newest() == other.newest() && one.since() > other.since();
    }
}
