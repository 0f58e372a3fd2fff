package dev.penstock.esper;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.penstock.core.Mark;
import dev.penstock.core.Stamp;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProcessorTest {
    private static final String UNANSWERED =
            "select a.id as id from pattern [every a=input(v = 1) -> timer:interval(10 sec) and not input(id = a.id, v = 0)]";

    @Test
    void eventsWaitForTheirTurn() {
        Rig rig = new Rig("select v, stamped from input", null, "v:float", "stamped:timestamp");
        rig.send(5, "a", 5).send(2, "a", 2).send(9, "a", 9).reach(5);
        assertEquals(List.of("2.0,1970-01-01T00:00:02Z", "5.0,1970-01-01T00:00:05Z"), rig.results);
    }

    @Test
    void aBatchEndsBeforeTheEventsOfItsEndAndTheLastWithTheInput() {
        Rig rig = new Rig("select sum(v) as n from input#time_batch(10 sec, 0L)", null, "n:integer");
        assertEquals(
                List.of("3", "4"),
                rig.send(1, "a", 1).send(9, "a", 2).send(10, "a", 4).end());
    }

    @Test
    void timeRunsOnInSilenceAndOnlyWhatItPassedIsLate() {
        Rig rig = new Rig(UNANSWERED, null, "id:string")
                .send(100, "a", 1)
                .send(101, "b", 1)
                .send(102, "b", 0);
        assertEquals(List.of(), rig.mark(new Mark.Silent(102_000_000_000L, 0), 7).results);
        assertEquals(List.of("a"), rig.mark(new Mark.Silent(102_000_000_000L, 0), 500).results);
        assertEquals(List.of("a", "d"), rig.send(105, "c", 1).send(115, "d", 1).end());
        assertTrue(rig.deadLetters.size() == 1 && rig.deadLetters.get(0).contains("idleAfter"));
    }

    @Test
    void periodicTimersFillAGapAndDoNotOutlastTheInput() {
        Rig rig = new Rig("select 1 as n from pattern [every timer:interval(1 sec)]", null, "n:integer");
        assertEquals(25_001, rig.send(0, "a", 0).send(25_000, "a", 0).end().size());
    }

    @Test
    void whatCannotBeWorkedOutIsADeadLetter() {
        Rig rig = new Rig("select 1 / v as x, id.substring(2) as s from input", null, "x:float", "s:string");
        rig.send(1, "abc", 0)
                .send(2, "a", 1)
                .send(3, "abc", 1, Stamp.LATE_FOR_PARTITION)
                .send(4, "abc", 2);
        assertEquals(List.of("0.5,c"), rig.end());
        assertEquals(3, rig.deadLetters.size());
        assertTrue(rig.deadLetters.toString().contains("`x` is not a finite number"), rig.deadLetters.toString());
    }

    @Test
    void aStatementThatThrowsSetsItsEventAside() {
        Rig rig = new Rig("select cast(id, long) as n from input", null, "n:integer");
        assertEquals(List.of("7"), rig.send(1, "x", 0).send(2, "7", 0).end());
        assertTrue(rig.deadLetters.toString().contains("the statement failed"), rig.deadLetters.toString());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            select count(*) as n from input                                                        |
            select sum(v) as n from input#length_batch(7)                                          |
            select sum(v) as n from input#time(20 sec) group by id                                 | 20s
            select count(*) as n from input#time_batch(15 sec, 0L)                                 | 15s
            select b.v as n from pattern [every a=input -> b=input(v > a.v) where timer:within(9)] | 9s
            """)
    void restartsChangeNoResult(String epl, String horizon) {
        Rig calm = new Rig(epl, horizon, "n:integer"), shaken = new Rig(epl, horizon, "n:integer");
        Random random = new Random(1);
        for (int second = 0; second < 400; second++) {
            int time = second + random.nextInt(4), value = random.nextInt(50);
            List.of(calm, shaken).forEach(rig -> rig.send(time, "d" + value % 3, value));
            if (random.nextInt(3) == 0) {
                calm.reach(second);
                shaken.reach(second);
                assertTrue(random.nextInt(8) > 0 || shaken.restart());
            }
        }
        assertEquals(calm.end(), shaken.end());
        assertTrue(calm.results.size() > 20 && (horizon == null || shaken.topic.size() < 30));
    }

    @Test
    void aHorizonThatIsAddedFreesStateBeforeAnyEventComes() {
        String epl = "select count(*) as n from input#time(5 sec)";
        Rig before = new Rig(epl, null, "n:integer"), after = new Rig(epl, "5s", "n:integer");
        for (int second = 0; second < 100; second++) {
            before.send(second, "a", 0).reach(second);
        }
        after.topic.putAll(before.topic);
        assertTrue(after.restart());
        assertEquals(12, after.topic.size());
    }

    @Test
    void aHorizonThatIsTooShortIsNoticed() {
        Rig rig = new Rig("select count(*) as n from input", "5s", "n:integer");
        for (int second = 0; second < 30; second++) {
            rig.send(second, "a", 0).reach(second);
        }
        assertFalse(rig.restart());
    }
}
