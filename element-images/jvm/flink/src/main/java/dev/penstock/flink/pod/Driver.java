package dev.penstock.flink.pod;

import com.fasterxml.jackson.databind.JsonNode;
import dev.penstock.core.Durations;
import dev.penstock.core.Element;
import dev.penstock.core.Invocation;
import dev.penstock.core.Kafka;
import dev.penstock.core.Pod;
import dev.penstock.core.Stage;
import dev.penstock.core.Times;
import dev.penstock.core.Unusable;
import dev.penstock.flink.job.Blueprint;
import dev.penstock.flink.job.KafkaEnds;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.RecoveryClaimMode;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.kafka.clients.admin.Admin;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a stage's one job running, on a cluster or embedded: it submits or adopts it, watches it, and stops it. */
final class Driver implements Element {
    private static final Duration LOOK_EVERY = Duration.ofSeconds(1);
    /** Flink's checkpoints cost too much to take them more often. */
    private static final long LEAST_INTERVAL_MILLIS = 1000;

    private final Blueprint blueprint;
    private final Path volume = Path.of(Pod.setting("PENSTOCK_VOLUMES", "/mnt/penstock"), "state");
    private final Path file = volume.resolve("job.json");
    private Cluster cluster;
    private Note note;

    Driver(Blueprint blueprint) {
        this.blueprint = blueprint;
    }

    /** Not in a field, since the log is set up only after a driver is made. */
    private static Logger log() {
        return LoggerFactory.getLogger(Driver.class);
    }

    @Override
    public Work prepare(Invocation invocation) throws Exception {
        if (!Files.isWritable(volume)) {
            throw new Unusable(
                    volume + " cannot be written; a Flink element's description needs `pod: {volume: 1Gi, tmp: true}`");
        }
        try {
            build(new KafkaEnds(invocation, Map.of(), false));
        } catch (Unusable why) {
            throw new Unusable("step `" + invocation.step().name() + "`: " + why.getMessage());
        }
        return this::run;
    }

    private JobGraph build(KafkaEnds ends) throws Exception {
        long interval = Math.max(
                Durations.nanos(ends.invocation().commitInterval()) / Times.MILLISECOND, LEAST_INTERVAL_MILLIS);
        Map<String, String> settings = Map.of(
                "execution.checkpointing.interval", interval + " ms",
                "execution.checkpointing.min-pause", interval / 2 + " ms",
                "execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION",
                "restart-strategy.type", "exponential-delay",
                "restart-strategy.exponential-delay.max-backoff", "10 s");
        return blueprint.build(ends.invocation(), ends, Configuration.fromMap(settings));
    }

    private void run(Stage stage) throws Exception {
        Invocation invocation = stage.invocation();
        Admin admin = Admin.create(Kafka.client(invocation));
        Watch watch = new Watch(stage, admin);
        stage.beat();
        try {
            cluster = cluster == null ? clusterOf(invocation) : cluster;
            note = Note.read(file, invocation.run());
            start(new KafkaEnds(invocation, topicIds(invocation, admin), note.firstRun() == invocation.run()), stage);
            while (stage.pause(LOOK_EVERY)) {
                Optional<String> checkpoint = watch.look(cluster, note.job());
                if (checkpoint.isPresent()) {
                    note = note.at(checkpoint.get()).write(file);
                    cluster.keepOnly(note.job());
                }
            }
            stop();
        } catch (IOException why) {
            throw new Unusable(watch.blame(why.getMessage()));
        } finally {
            admin.close(Duration.ZERO);
        }
    }

    private Cluster clusterOf(Invocation invocation) throws Exception {
        JsonNode named = invocation.raw().path("flinkCluster");
        String url = named.path("url").textValue();
        return url == null
                ? new Embedded(invocation.tasks(), volume.resolve("checkpoints"))
                : new Cluster(
                        "the Flink cluster `%s` at %s"
                                .formatted(named.path("name").asText(), url),
                        url);
    }

    private static Map<String, String> topicIds(Invocation invocation, Admin admin) throws Exception {
        List<String> topics = invocation.inputs().stream()
                .map(input -> input.grounding().topic())
                .toList();
        Map<String, String> ids = new TreeMap<>();
        admin.describeTopics(topics)
                .allTopicNames()
                .get()
                .forEach((name, topic) -> ids.put(name, topic.topicId().toString()));
        return ids;
    }

    /** Adopts the job if it is running as it should, or else replaces it. */
    private void start(KafkaEnds ends, Stage stage) throws Exception {
        Invocation invocation = ends.invocation();
        List<Path> jars = cluster instanceof Embedded ? List.of() : Cluster.jars();
        String digest = digestOf(ends, jars);
        for (String job : cluster.jobs(invocation.group())) {
            if (!job.equals(note.job())) {
                log().warn("cancelling job {}, which an earlier pipeline of this name left behind", job);
                cluster.cancel(job);
            }
        }
        if (digest.equals(note.digest()) && !Cluster.hasEnded(cluster.state(note.job()))) {
            log().info("adopting job {}", note.job());
            return;
        }
        stop();
        if (stage.isOver()) {
            return;
        }
        cluster.check();
        JobGraph job = build(ends);
        job.setJobID(new JobID());
        String shape = Blueprint.shapeOf(invocation) + ends.topicIds();
        note = note.submitting(invocation.run(), job.getJobID().toHexString(), digest, shape)
                .write(file);
        Note.Snapshot from = note.from();
        if (from != null) {
            // After a reset, only the offsets and the open transactions go on. Once claimed, Flink deletes the
            // snapshot.
            job.setSavepointRestoreSettings(SavepointRestoreSettings.forPath(
                    from.path(), !shape.equals(from.shape()), RecoveryClaimMode.CLAIM));
        }
        log().info("submitting job {} {}", note.job(), from == null ? "with no state" : "from " + from.path());
        cluster.submit(job, jars);
    }

    /** Ends the job, if there is one, and notes where the next goes on. */
    private void stop() throws IOException, InterruptedException {
        String job = note.job(), state = job == null ? "" : cluster.state(job);
        Optional<String> last = Optional.empty();
        if (job == null) {
            return;
        } else if (state.equals("RUNNING")) {
            try {
                last = Optional.of(cluster.stop(job));
                note = note.at(last.get()).write(file);
            } catch (IOException why) {
                log().warn("job {} gives no savepoint, so its last checkpoint will serve: {}", job, why.getMessage());
            }
        }
        cluster.cancel(job);
        last = last.isPresent() ? last : cluster.lastSnapshot(job);
        if (last.isEmpty() && state.isEmpty() && note.from() != null && !(cluster instanceof Embedded)) {
            log().warn(
                            "the cluster has forgotten job {}, so its results since {} may repeat",
                            job,
                            note.from().path());
        }
        note = last.map(note::at).orElse(note).stopped().write(file);
        log().info("job {} has ended{}", job, last.map(path -> " at " + path).orElse(""));
    }

    private static String digestOf(KafkaEnds ends, List<Path> jars) throws Exception {
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        String settings = ends.invocation().text() + ends.topicIds() + new TreeMap<>(Kafka.client(ends.invocation()));
        digest.update(settings.getBytes(StandardCharsets.UTF_8));
        for (Path jar : jars) {
            digest.update(Files.readAllBytes(jar));
        }
        return HexFormat.of().formatHex(digest.digest());
    }
}
