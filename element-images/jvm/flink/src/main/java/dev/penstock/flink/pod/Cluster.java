package dev.penstock.flink.pod;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.util.InstantiationUtil;

/** A Flink that runs jobs, by its REST API. */
class Cluster {
    private static final Set<String> ENDED = Set.of("FINISHED", "CANCELED", "FAILED");
    /** Two of these fit in the pod's grace period. */
    private static final Duration PATIENCE = Duration.ofSeconds(50);
    /** Flink's answers about a job may be this old. */
    private static final Duration CACHED = Duration.ofSeconds(4);

    final Rest rest;

    Cluster(String name, String url) {
        rest = new Rest(name, url);
    }

    /** What a job needs beyond Flink's own distribution. */
    static List<Path> jars() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(Path::of)
                .filter(path -> Files.isRegularFile(path)
                        && !isFlinksOwn(path.getFileName().toString()))
                .sorted()
                .toList();
    }

    private static boolean isFlinksOwn(String jar) {
        String release = "-" + EnvironmentInformation.getVersion() + ".jar";
        return jar.startsWith("flink-shaded-") || jar.startsWith("flink-") && jar.endsWith(release);
    }

    /** The ids of the jobs of this name that have not ended. */
    List<String> jobs(String name) throws IOException, InterruptedException {
        return rest.get("/jobs/overview")
                .path("jobs")
                .valueStream()
                .filter(job -> job.path("name").asText().equals(name)
                        && !ENDED.contains(job.path("state").asText()))
                .map(job -> job.path("jid").asText())
                .toList();
    }

    /** Empty for a job that it does not know, of which `/jobs/ID/status` would say only "Internal server error". */
    String state(String job) throws IOException, InterruptedException {
        return rest.get("/jobs/overview")
                .path("jobs")
                .valueStream()
                .filter(it -> it.path("jid").asText().equals(job))
                .map(it -> it.path("state").asText())
                .findFirst()
                .orElse("");
    }

    static boolean hasEnded(String state) {
        return state.isEmpty() || ENDED.contains(state);
    }

    /** Refuses a cluster on which a job would fail in an obscure way, or could not be restored. */
    void check() throws IOException, InterruptedException {
        String ours = EnvironmentInformation.getVersion().replaceFirst("\\d+$", ""),
                theirs = rest.get("/config").path("flink-version").asText();
        if (!theirs.startsWith(ours)) {
            throw new IOException(
                    "%s runs Flink `%s`, but the element is built for %sx".formatted(rest.name(), theirs, ours));
        }
        savepointFolder("");
    }

    void submit(JobGraph job, List<Path> jars) throws IOException, InterruptedException {
        Map<String, BodyPublisher> files = new LinkedHashMap<>();
        for (Path jar : jars) {
            files.put(files.size() + ".jar", BodyPublishers.ofFile(jar));
        }
        var request = Map.of("executionPlanFileName", "job", "jobJarFileNames", List.copyOf(files.keySet()));
        files.put("job", BodyPublishers.ofByteArray(InstantiationUtil.serializeObject(job)));
        rest.upload("/jobs", request, files);
    }

    /** Commits all that the job has done, and ends it. Returns the savepoint's path. */
    String stop(String job) throws IOException, InterruptedException {
        var request = Map.of("drain", false, "targetDirectory", savepointFolder(job));
        String trigger = rest.send("POST", "/jobs/" + job + "/stop", request)
                .path("request-id")
                .asText();
        for (long start = System.nanoTime(); waitsOn(start); ) {
            JsonNode outcome =
                    rest.get("/jobs/" + job + "/savepoints/" + trigger).path("operation");
            if (outcome.hasNonNull("location")) {
                return outcome.get("location").asText();
            } else if (outcome.hasNonNull("failure-cause")) {
                throw new IOException(
                        Rest.causeIn(outcome.at("/failure-cause/stack-trace").asText()));
            }
        }
        throw new IOException("it takes longer than " + PATIENCE.toSeconds() + " s");
    }

    /** Returns once the job has ended. */
    void cancel(String job) throws IOException, InterruptedException {
        if (!hasEnded(state(job))) {
            rest.send("PATCH", "/jobs/" + job + "?mode=cancel", Map.of());
        }
        for (long start = System.nanoTime(); !hasEnded(state(job)); ) {
            if (!waitsOn(start)) {
                throw new IOException("%s does not cancel the job %s".formatted(rest.name(), job));
            }
        }
    }

    private static boolean waitsOn(long since) throws InterruptedException {
        Thread.sleep(200);
        return System.nanoTime() - since < PATIENCE.toNanos();
    }

    String savepointFolder(String job) throws IOException, InterruptedException {
        Map<String, String> settings = rest.get("/jobmanager/config")
                .valueStream()
                .collect(Collectors.toMap(
                        it -> it.path("key").asText(), it -> it.path("value").asText(), (one, other) -> one));
        String checkpoints =
                settings.getOrDefault("execution.checkpointing.dir", settings.get("state.checkpoints.dir"));
        if (checkpoints == null) {
            throw new IOException(rest.name() + " has nowhere to keep state; set its `execution.checkpointing.dir`");
        }
        return settings.getOrDefault(
                "execution.checkpointing.savepoint-dir", settings.getOrDefault("state.savepoints.dir", checkpoints));
    }

    /** The newest checkpoint or savepoint that the cluster has told of so far. */
    Optional<JsonNode> snapshot(String job) throws IOException, InterruptedException {
        JsonNode latest = rest.get("/jobs/" + job + "/checkpoints").path("latest");
        return Stream.of(latest.path("completed"), latest.path("savepoint"))
                .filter(it -> it.hasNonNull("external_path"))
                .max(Comparator.comparingLong(it -> it.path("id").asLong()));
    }

    /** The path of the very last one, for a job that has ended. An earlier one would repeat results. */
    Optional<String> lastSnapshot(String job) throws IOException, InterruptedException {
        if (state(job).isEmpty()) {
            return Optional.empty();
        }
        Thread.sleep(CACHED.toMillis());
        return snapshot(job).map(it -> it.get("external_path").asText());
    }

    /** This job has a checkpoint that needs none of an earlier job's. */
    void keepOnly(String job) throws IOException {}

    /** Why the job last failed, if it ever did. */
    Optional<String> failure(String job) throws IOException, InterruptedException {
        JsonNode trace =
                rest.get("/jobs/" + job + "/exceptions?maxExceptions=1").at("/exceptionHistory/entries/0/stacktrace");
        return Optional.ofNullable(trace.textValue()).map(Rest::causeIn);
    }
}
