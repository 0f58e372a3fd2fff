package dev.penstock.flink.time;

import dev.penstock.core.Wire;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;

/** At most one time for each group. */
public final class Agenda {
    record Entry(long time, Key group) {}

    private static final Comparator<Entry> ORDER =
            Comparator.comparingLong(Entry::time).thenComparing(Entry::group);

    private final TreeSet<Entry> entries = new TreeSet<>(ORDER);
    private final Map<Key, Entry> byGroup = new HashMap<>(2);

    public void set(Key group, long time) {
        Entry entry = new Entry(time, group);
        Entry former = byGroup.put(group, entry);
        if (former != null) {
            entries.remove(former);
        }
        entries.add(entry);
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    /** The end of time, if it is empty. */
    long first() {
        return entries.isEmpty() ? Long.MAX_VALUE : entries.first().time;
    }

    Entry pop() {
        return byGroup.remove(entries.pollFirst().group);
    }

    void save(Wire.Out out) {
        out.unsigned(entries.size());
        entries.forEach(entry -> out.values(entry.group.values()).signed(entry.time));
    }

    void restore(Wire.In in) {
        for (int left = in.count(); left > 0; left--) {
            set(Key.of(in.values()), in.signed());
        }
    }
}
