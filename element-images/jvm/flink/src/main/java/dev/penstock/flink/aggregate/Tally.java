package dev.penstock.flink.aggregate;

import dev.penstock.core.Event;
import dev.penstock.core.Wire;
import dev.penstock.flink.aggregate.Summary.Sample;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;

/** One group's window. Events join an open pane, which counts once it is sealed, and stays until it is dropped. */
final class Tally {
    /** A summary of each field, and the time of the first event. */
    record Pane(long since, List<Summary> fields) {}

    final ArrayDeque<Pane> panes = new ArrayDeque<>(1);
    /** Null while it has no event. */
    Pane open;
    /** The time of the newest event. */
    long newest = Long.MIN_VALUE;
    /** For a schedule: the bounds of the newest event's pane, and how many more windows to emit without events. */
    long paneStart = Long.MIN_VALUE, paneEnd = Long.MIN_VALUE, emptyWindows;

    private final Aggregation aggregation;
    private final List<Sliding> sealed;
    /** The last value of each field that is no longer in the window; null unless a function needs that. */
    private Sample[] earlier;

    Tally(Aggregation aggregation) {
        this.aggregation = aggregation;
        this.sealed =
                Stream.generate(Sliding::new).limit(aggregation.slots.size()).toList();
    }

    /** Adds the event as of this time, which must not be before that of the others in the open pane. */
    void push(Event event, long time) {
        newest = time;
        if (open == null) {
            open = new Pane(
                    time, Stream.generate(Summary::new).limit(sealed.size()).toList());
        }
        for (int at = 0; at < sealed.size(); at++) {
            open.fields.get(at).add(new Sample(time, aggregation.slots.get(at).of(event.values())), aggregation.needs);
        }
    }

    void seal() {
        if (open != null) {
            panes.add(open);
            for (int at = 0; at < sealed.size(); at++) {
                sealed.get(at).enter(open.fields.get(at), aggregation.needs);
            }
            open = null;
        }
    }

    /** Lets go of the oldest pane. With {@code remember}, its last values bear on the windows to come. */
    void drop(boolean remember) {
        List<Summary> fields = panes.remove().fields;
        if (remember && earlier == null && aggregation.needs.earlierValue()) {
            earlier = new Sample[fields.size()];
        }
        for (int at = 0; at < fields.size(); at++) {
            sealed.get(at).leave(fields.get(at), aggregation.needs);
            if (remembers() && fields.get(at).count > 0) {
                earlier[at] = fields.get(at).last;
            }
        }
    }

    boolean remembers() {
        return earlier != null;
    }

    /** Appends each function of each field, over the sealed panes. */
    List<Object> finish(long start, long end, List<Object> into) {
        for (int at = 0; at < sealed.size(); at++) {
            aggregation.finish(at, sealed.get(at), remembers() ? earlier[at] : null, start, end, into);
        }
        return into;
    }

    void save(Wire.Out out) {
        out.signed(newest).signed(paneStart).signed(paneEnd).signed(emptyWindows);
        out.value(open != null).unsigned(panes.size() + (open == null ? 0 : 1));
        Stream.concat(panes.stream(), Stream.ofNullable(open)).forEach(pane -> {
            out.signed(pane.since);
            pane.fields.forEach(summary -> summary.save(out));
        });
        for (int at = 0; remembers() && at < earlier.length; at++) {
            (earlier[at] == null ? new Sample(0, null) : earlier[at]).save(out);
        }
    }

    void restore(Wire.In in) {
        newest = in.signed();
        paneStart = in.signed();
        paneEnd = in.signed();
        emptyWindows = in.signed();
        boolean isLastOpen = (Boolean) in.value();
        for (int left = in.count(); left > 0; left--) {
            open = new Pane(
                    in.signed(),
                    sealed.stream()
                            .map(field -> Summary.restore(in, aggregation.needs))
                            .toList());
            if (left > 1 || !isLastOpen) {
                seal();
            }
        }
        earlier = in.hasMore() ? new Sample[sealed.size()] : null;
        for (int at = 0; in.hasMore(); at++) {
            Sample sample = Sample.restore(in);
            earlier[at] = sample.value() == null ? null : sample;
        }
    }
}
