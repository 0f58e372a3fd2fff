package dev.penstock.flink.pod;

import com.fasterxml.jackson.databind.JsonNode;
import dev.penstock.core.Durations;
import dev.penstock.core.Invocation;
import dev.penstock.core.Stage;
import dev.penstock.flink.job.Outbox;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;

/** Makes a job's health the pod's. A job is well while all its tasks run, and have committed since they started. */
final class Watch {
    private static final int LOOKS_BETWEEN_LAGS = 3;

    private final Stage stage;
    private final Admin admin;
    private final String step;
    private long checkpoint = -1, looks, checkpointSeen;

    Watch(Stage stage, Admin admin) {
        this.stage = stage;
        this.admin = admin;
        this.step = stage.invocation().step().name();
    }

    /** Marks the job as down, and returns the words that the pipeline's status will show. */
    String blame(String why) {
        stage.metrics().set("server_up", 0, "step", step);
        return "step `" + step + "`: " + why;
    }

    /**
     * Returns the path of a new checkpoint, if there is one.
     *
     * @throws IOException also if the job has ended
     */
    Optional<String> look(Cluster cluster, String job) throws IOException, InterruptedException {
        JsonNode details = cluster.rest.get("/jobs/" + job);
        String state = details.path("state").asText();
        if (Cluster.hasEnded(state)) {
            throw new IOException(trouble(cluster, job, "is " + (state.isEmpty() ? "gone" : state)));
        }
        List<JsonNode> vertices = details.path("vertices").valueStream().toList();
        boolean isRunning = state.equals("RUNNING")
                && vertices.stream().allMatch(it -> it.path("status").asText().equals("RUNNING"));
        long started = vertices.stream()
                .mapToLong(it -> it.path("start-time").asLong())
                .max()
                .orElse(0);
        Optional<JsonNode> newest = state.equals("INITIALIZING") ? Optional.empty() : cluster.snapshot(job);
        boolean isWell = isRunning
                && newest.filter(it -> it.path("trigger_timestamp").asLong() >= started)
                        .isPresent();
        boolean isNew = newest.isPresent() && newest.get().path("id").asLong() > checkpoint;
        if (isWell) {
            stage.metrics().set("server_up", 1, "step", step);
            // Between two checkpoints it is not stalled, however long `commitInterval` is.
            if (isNew
                    || System.nanoTime() - checkpointSeen
                            < Durations.nanos(stage.invocation().commitInterval())) {
                stage.ready();
            }
            count(cluster, job);
        } else if (cluster.failure(job).isPresent()) {
            stage.notReady(blame(trouble(cluster, job, "is restarting")));
        } else if (vertices.stream().anyMatch(it -> it.at("/tasks/SCHEDULED").asInt() > 0) && !hasSlots(cluster)) {
            stage.notReady(blame("its job waits for free slots on %s; it needs %d"
                    .formatted(cluster.rest.name(), stage.invocation().tasks())));
        } else {
            stage.metrics().remove("server_up");
            stage.notReady("its job is starting");
            stage.beat();
        }
        if (looks++ % LOOKS_BETWEEN_LAGS == 0) {
            measureLag();
        }
        checkpoint = isNew ? newest.get().path("id").asLong() : checkpoint;
        checkpointSeen = isNew ? System.nanoTime() : checkpointSeen;
        return newest.filter(it -> isNew).map(it -> it.get("external_path").asText());
    }

    private boolean hasSlots(Cluster cluster) throws IOException, InterruptedException {
        return cluster.rest.get("/overview").path("slots-available").asInt() > 0;
    }

    private static String trouble(Cluster cluster, String job, String what) throws IOException, InterruptedException {
        return "its job " + what
                + cluster.failure(job).map(why -> ", after " + why).orElse("");
    }

    private void count(Cluster cluster, String job) throws IOException, InterruptedException {
        for (JsonNode accumulator :
                cluster.rest.get("/jobs/" + job + "/accumulators").path("user-task-accumulators")) {
            String name = accumulator.path("name").asText();
            if (name.startsWith(Outbox.METRIC)) {
                String[] words = name.split(" ");
                stage.metrics()
                        .set(
                                words[1],
                                accumulator.path("value").asDouble(),
                                Arrays.copyOfRange(words, 2, words.length));
            }
        }
    }

    /** Flink copies its offsets to the lag group with each checkpoint. */
    private void measureLag() throws InterruptedException {
        Invocation invocation = stage.invocation();
        try {
            var read = admin.listConsumerGroupOffsets(invocation.lagGroup())
                    .partitionsToOffsetAndMetadata()
                    .get(2, TimeUnit.SECONDS);
            for (Invocation.Input input : invocation.inputs()) {
                var asked = read.keySet().stream()
                        .filter(it -> it.topic().equals(input.grounding().topic()))
                        .collect(Collectors.toMap(it -> it, it -> OffsetSpec.latest()));
                Map<Integer, Long> lags = new HashMap<>();
                admin.listOffsets(asked)
                        .all()
                        .get(2, TimeUnit.SECONDS)
                        .forEach((partition, end) -> lags.merge(
                                partition.partition() % invocation.tasks(),
                                Math.max(end.offset() - read.get(partition).offset(), 0),
                                Long::sum));
                lags.forEach((task, lag) ->
                        stage.metrics().set("input_lag_records", lag, "step", input.step(), "task", task.toString()));
            }
        } catch (ExecutionException | TimeoutException unknown) {
            // The pod reports a broker that does not answer.
            stage.metrics().remove("input_lag_records");
        }
    }
}
