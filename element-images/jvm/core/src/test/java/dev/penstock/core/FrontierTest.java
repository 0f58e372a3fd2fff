package dev.penstock.core;

import static dev.penstock.core.Times.SECOND;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;

class FrontierTest {
    private static final Mark SILENT = new Mark.Silent(0, 0);

    private final Frontier frontier = new Frontier(1, 1);

    /** One of two origins reports at this second of the wall clock. */
    private long limit(long second, int origin, Mark mark) {
        frontier.note(0, new Progress(origin, 2, 2, mark, second * SECOND, second * SECOND, List.of()));
        return frontier.limit();
    }

    @Test
    void timeWaitsForEveryOriginAndGoesByTheSlowest() {
        assertEquals(Long.MIN_VALUE, limit(0, 0, new Mark.Active(7)));
        assertEquals(5, limit(0, 1, new Mark.Active(5)));
        assertEquals(7, limit(0, 1, Mark.ended()));
    }

    @Test
    void aSilentOriginMustSaySoAgainWhenAStreamResumesAndWhileItGoesOn() {
        limit(20, 0, SILENT);
        assertEquals(20 * SECOND, limit(20, 1, SILENT));
        assertEquals(Long.MIN_VALUE, limit(20, 0, new Mark.Active(7)));
        assertEquals(7, limit(21, 1, SILENT));
        assertEquals(8, limit(25, 0, new Mark.Active(8)));
        assertEquals(Long.MIN_VALUE, limit(30, 0, new Mark.Active(9)));
    }

    @Test
    void whatIsSavedGivesTheSameProgress() {
        limit(1, 0, new Mark.Active(7));
        limit(2, 1, SILENT);
        Wire.Out out = new Wire.Out();
        frontier.save(out);
        Frontier restored = new Frontier(1, 1);
        restored.restore(new Wire.In(out.toBytes()));
        assertEquals(7, restored.limit());
        assertEquals(frontier.progress(0, 1), restored.progress(0, 1));
    }
}
