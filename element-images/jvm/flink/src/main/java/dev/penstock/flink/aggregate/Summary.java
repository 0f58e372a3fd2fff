package dev.penstock.flink.aggregate;

import dev.penstock.core.Wire;
import dev.penstock.flink.aggregate.Aggregation.Needs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A run of one field's values, nulls left out. Only the parts that the step {@link Needs} are kept up. */
final class Summary {
    record Sample(long time, Object value) {
        void save(Wire.Out out) {
            out.signed(time).value(value);
        }

        static Sample restore(Wire.In in) {
            return new Sample(in.signed(), in.value());
        }
    }

    long count;
    Sample first, last;
    /** The ordinals of the least and the greatest value. */
    long low = Long.MAX_VALUE, high = Long.MIN_VALUE;

    Exact sum = Exact.ZERO, squares = Exact.ZERO;
    /** Each value times the nanoseconds until the next. */
    Exact area = Exact.ZERO;
    /** How much they grew, read as a counter that starts again from zero wherever it falls. */
    Exact rise = Exact.ZERO;
    /** For the functions that need each one. */
    final List<Object> values = new ArrayList<>(0);

    static Exact area(Sample from, long until) {
        return Exact.of(from.value).times(Exact.between(from.time, until));
    }

    static Exact rise(Sample from, Sample to) {
        long before = Ranks.ordinal(from.value), after = Ranks.ordinal(to.value);
        if (after >= before) {
            return Exact.of(to.value).minus(Exact.of(from.value));
        }
        return after > 0 ? Exact.of(to.value) : Exact.ZERO;
    }

    void add(Sample sample, Needs needs) {
        if (sample.value == null) {
            return;
        }
        reach(sample, needs);
        count++;
        low = Math.min(low, Ranks.ordinal(sample.value));
        high = Math.max(high, Ranks.ordinal(sample.value));
        Exact number = needs.sum() ? Exact.of(sample.value) : Exact.ZERO;
        sum = sum.plus(number);
        squares = needs.squares() ? squares.plus(number.times(number)) : squares;
        if (needs.ranks() || needs.distinct()) {
            values.add(sample.value);
        }
    }

    /** Adds the sums of a run that comes after all that it has. */
    void append(Summary run, Needs needs) {
        reach(run.first, needs);
        last = run.last;
        count += run.count;
        sum = sum.plus(run.sum);
        squares = squares.plus(run.squares);
        area = area.plus(run.area);
        rise = rise.plus(run.rise);
    }

    /** Takes back the sums of its oldest run, which the sample {@code next} follows. */
    void drop(Summary run, Sample next, Needs needs) {
        first = next;
        count -= run.count;
        sum = sum.minus(run.sum);
        squares = squares.minus(run.squares);
        area = needs.area() ? area.minus(run.area).minus(area(run.last, next.time)) : area;
        rise = needs.rise() ? rise.minus(run.rise).minus(rise(run.last, next)) : rise;
    }

    /** Counts the way from its last sample to the next. */
    private void reach(Sample next, Needs needs) {
        if (count == 0) {
            first = next;
        } else {
            area = needs.area() ? area.plus(area(last, next.time)) : area;
            rise = needs.rise() ? rise.plus(rise(last, next)) : rise;
        }
        last = next;
    }

    void save(Wire.Out out) {
        out.unsigned(count);
        if (count > 0) {
            first.save(out);
        }
        if (count > 1) {
            last.save(out);
            List.of(sum, squares, area, rise).forEach(exact -> exact.save(out));
            out.signed(low).signed(high).values(values.toArray());
        }
    }

    static Summary restore(Wire.In in, Needs needs) {
        Summary summary = new Summary();
        long count = in.unsigned();
        if (count == 1) {
            summary.add(Sample.restore(in), needs);
        } else if (count > 1) {
            summary.count = count;
            summary.first = Sample.restore(in);
            summary.last = Sample.restore(in);
            summary.sum = Exact.restore(in);
            summary.squares = Exact.restore(in);
            summary.area = Exact.restore(in);
            summary.rise = Exact.restore(in);
            summary.low = in.signed();
            summary.high = in.signed();
            summary.values.addAll(Arrays.asList(in.values()));
        }
        return summary;
    }
}
