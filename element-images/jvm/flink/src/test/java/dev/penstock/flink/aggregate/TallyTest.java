package dev.penstock.flink.aggregate;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import dev.penstock.core.Event;
import dev.penstock.core.Invocation;
import dev.penstock.core.Wire;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TallyTest {
    private final Random random = new Random(1);
    private final Aggregation aggregation =
            new Aggregation(Invocation.parse("""
            {"steps": [{"inputs": [{"fields": [{"name": "x", "type": "float"}]}], "with": {"fields": ["x"], "percentile": 30,
              "functions": ["count", "min", "max", "sum", "stddev", "first", "countDistinct", "percentile", "timeAvg", "rate"]}}]}
            """).step());

    @Test
    void resultsDoNotDependOnWhenItWasStored() {
        Tally kept = new Tally(aggregation), restored = new Tally(aggregation);
        for (int time = 0; time < 3000; time++) {
            Event event = new Event(null, new Object[] {random.nextInt(9) == 0 ? null : random.nextInt(20) / 7.0});
            boolean seals = random.nextInt(3) == 0;
            for (Tally tally : List.of(kept, restored)) {
                tally.push(event, time);
                if (seals) {
                    tally.seal();
                }
                if (tally.panes.size() > 4) {
                    tally.drop(true);
                }
            }
            Wire.Out out = new Wire.Out();
            restored.save(out);
            restored = new Tally(aggregation);
            restored.restore(new Wire.In(out.toBytes()));
            assertEquals(kept.finish(0, time, new ArrayList<>()), restored.finish(0, time, new ArrayList<>()));
        }
    }

    @Test
    void ranksAreThoseOfASortedList() {
        Ranks ranks = new Ranks();
        List<Long> plain = new ArrayList<>();
        for (int round = 0; round < 500; round++) {
            List<Long> added = random.longs(random.nextInt(6), -5, 5).boxed().toList();
            ranks.addAll(List.copyOf(added));
            plain.addAll(added);
            Collections.shuffle(plain, random);
            List<Long> removed = plain.subList(0, Math.min(random.nextInt(6), plain.size()));
            ranks.removeAll(List.copyOf(removed));
            removed.clear();
            Collections.sort(plain);
            assertEquals(
                    plain, IntStream.range(0, plain.size()).mapToObj(ranks::nth).toList());
        }
    }

    @Test
    void sumsRoundAsTheHardwareDoesAndIntegersNeverWrap() {
        for (int round = 0; round < 5000; round++) {
            double one = Math.scalb(random.nextDouble(-1, 1), random.nextInt(-1070, 1024)),
                    other = random.nextGaussian();
            assertEquals(one + other, Exact.of(one).plus(Exact.of(other)).over(Exact.of(1L)));
            assertEquals(other / (round + 1), Exact.of(other).over(Exact.of(round + 1L)));
        }
        assertEquals(
                Long.MIN_VALUE, Exact.of(-Long.MAX_VALUE).plus(Exact.of(-1L)).toInteger());
        assertNull(Exact.of(Long.MAX_VALUE).plus(Exact.of(1L)).toInteger());
    }
}
