package element;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.penstock.flink.Trial;
import java.util.List;
import org.junit.jupiter.api.Test;

class SpreadTest {
    @Test
    void onlyTheUnsteadyPumpIsReported() throws Exception {
        var events = Trial.run("spread", "pipeline.yaml", "--input", "pumps=pumps.csv");
        assertEquals(List.of("p1"), events.stream().map(event -> event.get("pump").asText()).toList());
        assertEquals(12.5, events.get(0).get("spread").asDouble());
    }
}
