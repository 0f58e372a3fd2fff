package dev.penstock.storm;

import dev.penstock.core.Invocation;
import dev.penstock.core.Pod;
import dev.penstock.core.Stage;
import dev.penstock.core.Unusable;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.storm.Config;
import org.apache.storm.DaemonConfig;
import org.apache.storm.LocalCluster;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.metricstore.NoOpMetricStore;
import org.apache.storm.policy.WaitStrategyPark;
import org.apache.storm.shade.org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.storm.shade.org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.utils.Utils;

/** Runs a bolt as a {@code plain} element: a topology from Kafka to Kafka, on a Storm inside the stage's pod. */
public final class StormElement {
    /** Where the topology's parts find their stage. Storm serialises them, but here they stay in one process. */
    static volatile Shift shift;

    private StormElement() {}

    /** The whole of an element's {@code main}. The step has the parameters from which to make the bolt. */
    public static void main(String[] arguments, String description, Function<Invocation.Step, IRichBolt> bolts) {
        Pod.main(arguments, description, invocation -> {
            if (invocation.step().inputs().isEmpty()) {
                throw new Unusable("a bolt needs an input, so it cannot be a source");
            }
            invocation.inputs().forEach(input -> input.grounding().require("json"));
            invocation.outputs().forEach(output -> output.grounding().require("json"));
            TopologyBuilder builder = new TopologyBuilder();
            builder.setSpout("reader", new ReaderSpout());
            var host = builder.setBolt("element", new Host(bolts.apply(invocation.step())));
            invocation.step().inputs().forEach(input -> host.shuffleGrouping("reader", input.name()));
            builder.setBolt("writer", new WriterBolt()).shuffleGrouping("element");
            return stage -> run(stage, builder);
        });
    }

    private static void run(Stage stage, TopologyBuilder builder) throws Exception {
        shift = new Shift(stage);
        StormTopology topology = builder.createTopology();
        Path folder = Files.createTempDirectory("zookeeper");
        // Storm's own would let anybody in the cluster's network hand it serialised objects.
        ServerCnxnFactory zooKeeper =
                ServerCnxnFactory.createFactory(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        LocalCluster cluster = null;
        try {
            zooKeeper.startup(new ZooKeeperServer(folder.toFile(), folder.toFile(), 2000));
            cluster = new LocalCluster.Builder()
                    .withSupervisors(1)
                    .withPortsPerSupervisor(1)
                    .withDaemonConf(daemons(zooKeeper))
                    .build();
            cluster.submitTopology("stage", topology(), topology);
            while (stage.pause(Duration.ofMinutes(1))) {
                // The topology does the work.
            }
            shift.drained.await(10, TimeUnit.SECONDS);
        } finally {
            // All is committed by now, and Storm takes longer to close than a pod has.
            if (!stage.isTerminating()) {
                if (cluster != null) {
                    cluster.close();
                }
                zooKeeper.shutdown();
                Utils.forceDelete(folder.toString());
            }
        }
    }

    private static Map<String, Object> daemons(ServerCnxnFactory zooKeeper) {
        return new HashMap<>(Map.of(
                Config.STORM_ZOOKEEPER_SERVERS,
                        List.of(InetAddress.getLoopbackAddress().getHostAddress()),
                Config.STORM_ZOOKEEPER_PORT, zooKeeper.getLocalPort(),
                Config.STORM_LOCAL_HOSTNAME, "localhost",
                DaemonConfig.STORM_METRIC_STORE_CLASS, NoOpMetricStore.class.getName(),
                DaemonConfig.SUPERVISOR_MONITOR_FREQUENCY_SECS, 1));
    }

    private static Map<String, Object> topology() {
        return new HashMap<>(Map.of(
                Config.TOPOLOGY_ENABLE_MESSAGE_TIMEOUTS,
                true,
                Config.TOPOLOGY_ACKER_EXECUTORS,
                1,
                // By default an idle executor wakes a thousand times a second.
                Config.TOPOLOGY_BOLT_WAIT_STRATEGY,
                WaitStrategyPark.class.getName(),
                Config.TOPOLOGY_BOLT_WAIT_PARK_MICROSEC,
                10_000));
    }
}
