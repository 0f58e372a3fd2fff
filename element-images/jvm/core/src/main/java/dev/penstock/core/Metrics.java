package dev.penstock.core;

import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/** A pod's Prometheus metrics. Names get the prefix {@code penstock_}; labels are names and values in turn. */
public final class Metrics {
    private final Map<String, Map<String, Double>> families = new TreeMap<>();

    /** For a counter, whose name ends in {@code _total}. */
    public synchronized void add(String name, double more, String... labels) {
        family(name).merge(series(labels), more, Double::sum);
    }

    public synchronized void set(String name, double value, String... labels) {
        family(name).put(series(labels), value);
    }

    public synchronized void remove(String name) {
        families.remove(name);
    }

    public void count(DeadLetter letter) {
        add("dead_letters_total", 1, "reason", letter.reason().toString(), "step", letter.step());
    }

    private Map<String, Double> family(String name) {
        return families.computeIfAbsent(name, absent -> new TreeMap<>());
    }

    private static String series(String[] labels) {
        StringJoiner series = new StringJoiner(",", "{", "}").setEmptyValue("");
        for (int at = 0; at < labels.length; at += 2) {
            String value =
                    labels[at + 1].replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
            series.add(labels[at] + "=\"" + value + '"');
        }
        return series.toString();
    }

    synchronized String render() {
        StringBuilder text = new StringBuilder();
        families.forEach((name, family) -> {
            text.append("# TYPE penstock_" + name + (name.endsWith("_total") ? " counter\n" : " gauge\n"));
            family.forEach((series, value) -> {
                String number = value == value.longValue() ? Long.toString(value.longValue()) : value.toString();
                text.append("penstock_" + name + series + " " + number + "\n");
            });
        });
        return text.toString();
    }
}
