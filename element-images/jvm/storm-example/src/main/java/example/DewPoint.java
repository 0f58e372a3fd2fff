package example;

import dev.penstock.core.Invocation;
import dev.penstock.core.Pod;
import dev.penstock.storm.StormElement;
import org.apache.storm.topology.BasicBoltExecutor;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** An ordinary bolt, which works out the dew point by the Magnus formula. */
public final class DewPoint extends BaseBasicBolt {
    private static final long serialVersionUID = 1;

    private final String temperature;
    private final String humidity;

    DewPoint(Invocation.Step step) {
        temperature = step.parameters().get("temperature").asText();
        humidity = step.parameters().get("humidity").asText();
    }

    public static void main(String[] arguments) {
        String description = Pod.resource(DewPoint.class, "element.yaml");
        StormElement.main(arguments, description, step -> new BasicBoltExecutor(new DewPoint(step)));
    }

    @Override
    public void execute(Tuple event, BasicOutputCollector collector) {
        if (!(event.getValueByField(temperature) instanceof Number celsius
                && event.getValueByField(humidity) instanceof Number percent
                && percent.doubleValue() > 0)) {
            throw new IllegalArgumentException("a dew point needs a temperature, and a humidity above 0");
        }
        double gamma = Math.log(percent.doubleValue() / 100)
                + 17.62 * celsius.doubleValue() / (243.12 + celsius.doubleValue());
        collector.emit(new Values(243.12 * gamma / (17.62 - gamma)));
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        declarer.declare(new Fields("dewPoint"));
    }
}
