package dev.penstock.flink.pod;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.util.FileUtils;

/** A whole Flink in this process. It forgets its jobs when the process ends, but their checkpoints are in a folder. */
final class Embedded extends Cluster {
    private static final String LOOPBACK = "127.0.0.1";

    private final Path folder;

    Embedded(int slots, Path folder) throws Exception {
        super(
                "its embedded Flink",
                start(
                                slots,
                                Map.of(
                                        "execution.checkpointing.dir",
                                        folder.toUri().toString()))
                        .getRestAddress()
                        .get()
                        .toString());
        this.folder = folder;
    }

    /** It listens only on the loopback address, since whoever reaches a Flink can run code in it. */
    static MiniCluster start(int slots, Map<String, String> more) throws Exception {
        Map<String, String> settings = new HashMap<>(more);
        Stream.of("rest.bind-address", "rest.address", "jobmanager.bind-host", "taskmanager.bind-host")
                .forEach(key -> settings.put(key, LOOPBACK));
        settings.put("rest.bind-port", "0");
        settings.put("rest.server.numThreads", "1");
        settings.put("web.refresh-interval", "250 ms");
        // Counts travel with heartbeats.
        settings.put("heartbeat.interval", "1 s");
        settings.put("heartbeat.timeout", "10 min");
        settings.put("taskmanager.memory.managed.size", "16 mb");
        // Every task may send to every other.
        String network = 8 + slots * slots / 2 + " mb";
        settings.put("taskmanager.memory.network.min", network);
        settings.put("taskmanager.memory.network.max", network);
        MiniCluster cluster = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(Configuration.fromMap(settings))
                .setCommonBindAddress(LOOPBACK)
                .setNumSlotsPerTaskManager(slots)
                .build());
        cluster.start();
        return cluster;
    }

    @Override
    String savepointFolder(String job) {
        return folder.resolve(job).toUri().toString();
    }

    /** Flink writes a snapshot's `_metadata` last, and at once. */
    @Override
    Optional<String> lastSnapshot(String job) throws IOException {
        return inside(folder.resolve(job))
                .map(snapshot -> snapshot.resolve("_metadata").toFile())
                .filter(file -> file.isFile())
                .max(Comparator.comparingLong(file -> file.lastModified()))
                .map(file -> file.getParentFile().toURI().toString());
    }

    @Override
    void keepOnly(String job) throws IOException {
        for (Path other : inside(folder).filter(it -> !it.endsWith(job)).toList()) {
            FileUtils.deleteDirectory(other.toFile());
        }
    }

    private static Stream<Path> inside(Path folder) throws IOException {
        try (Stream<Path> entries = Files.isDirectory(folder) ? Files.list(folder) : Stream.empty()) {
            return entries.toList().stream();
        } catch (UncheckedIOException why) {
            throw why.getCause();
        }
    }
}
