package dev.penstock.flink.time;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.penstock.core.Event;
import dev.penstock.core.Mark;
import dev.penstock.core.Progress;
import dev.penstock.core.Stamp;
import dev.penstock.core.Wire;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class OrderTest implements Order.Due {
    private final List<String> seen = new ArrayList<>();
    private Order order = new Order(new int[] {0}, 0, 1, true);

    @Override
    public void onEvent(Lane lane, int input, Event event) {
        seen.add(lane.member.values()[0] + "" + event.stamp().time());
        lane.alarms.set(lane.member, event.stamp().time() + 10);
    }

    @Override
    public void onAlarm(Lane lane, Key group, long time) {
        seen.add("alarm" + time);
    }

    private void admit(String member, long time) {
        order.admit(Key.of(member), 0, new Event(new Stamp(time, 0, 0, 0, 0), new Object[0]));
    }

    /** What becomes due by this report, in an order that has just been restored. */
    private List<String> after(Mark partition, long listened, String member, Mark own) throws Exception {
        Wire.Out out = new Wire.Out();
        order.save(out);
        order = new Order(new int[] {0}, 0, 1, true);
        order.restore(new Wire.In(out.toBytes()));
        seen.clear();
        var members = List.of(new Progress.Member(new Object[] {member}, own));
        order.note(0, new Progress(0, 1, 1, partition, listened, listened, members));
        order.advance(Long.MAX_VALUE, this);
        return seen;
    }

    @Test
    void eachMemberGoesByItsOwnClock() throws Exception {
        admit("slow", 5);
        assertEquals(List.of(), after(new Mark.Active(4), 0, "slow", new Mark.Active(4)));
        admit("fast", 300);
        admit("slow", 4);
        assertEquals(List.of("slow4", "fast300"), after(new Mark.Active(300), 0, "fast", new Mark.Active(300)));
        assertEquals(List.of("slow5"), after(new Mark.Active(300), 0, "slow", new Mark.Active(15)));
        assertEquals(List.of("alarm15"), after(new Mark.Active(300), 0, "slow", new Mark.Active(16)));
    }

    @Test
    void timeRunsOnOnlyForAsLongAsASilenceWasListenedTo() throws Exception {
        admit("one", 5);
        Mark silent = new Mark.Silent(5, 1000);
        assertEquals(List.of("one5"), after(silent, 1010, "one", silent));
        assertEquals(List.of("alarm15"), after(silent, 1011, "one", silent));
    }
}
