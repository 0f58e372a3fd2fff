package dev.penstock.core;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The process in a stage's pod: it follows its invocation graph, serves its endpoints and keeps its element at work. */
public final class Pod {
    private static final Duration LONGEST_BACKOFF = Duration.ofSeconds(5);

    private record Version(Stage stage, Properties access, Element.Work work) {}

    final String descriptions;
    private final Logger log = LoggerFactory.getLogger(Pod.class);
    private final Element element;
    private final Path file = Path.of(setting("PENSTOCK_INVOCATION", "/etc/penstock/invocation.jsonld"));
    private final Metrics metrics = new Metrics();
    /** The newest version that can be used, and the one that is at work. */
    private volatile Version wanted, running;

    private volatile String brokerProblem, changeProblem;
    private volatile boolean isTerminating;
    private String refusedText;

    private Pod(String descriptions, Element element) {
        this.descriptions = descriptions;
        this.element = element;
    }

    /** The whole of an image's {@code main}. With {@code describe} it prints the manifests; else it runs until SIGTERM. */
    public static void main(String[] arguments, String descriptions, Element element) {
        if (List.of(arguments).equals(List.of("describe"))) {
            System.out.writeBytes(descriptions.getBytes(StandardCharsets.UTF_8));
            System.out.flush();
            return;
        } else if (arguments.length > 0) {
            System.err.println("Give no argument to run as a stage's pod, or `describe` to print the description.");
            System.exit(2);
        }
        configureLog();
        new Pod(descriptions, element).serve();
    }

    /** To be called before anything logs. */
    public static void configureLog() {
        // The engines and Kafka's clients tell of every setting. What matters reaches us as an error.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", setting("PENSTOCK_LOG", "warn"));
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.dev.penstock", "info");
        System.getProperties()
                .putIfAbsent("org.slf4j.simpleLogger.log.org.apache.kafka", setting("PENSTOCK_LOG", "error"));
    }

    /** A text file in the jar of this class, such as a description. */
    public static String resource(Class<?> owner, String name) {
        try (InputStream in =
                Objects.requireNonNull(owner.getResourceAsStream("/" + name), name + " is not in the jar")) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException why) {
            throw new UncheckedIOException(why);
        }
    }

    public static String setting(String variable, String otherwise) {
        return Objects.requireNonNullElse(System.getenv(variable), otherwise);
    }

    private void serve() {
        CompletableFuture<Integer> status = new CompletableFuture<>();
        // Left to itself, a JVM that gets SIGTERM exits with 143, and waits for nothing but its hooks.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            terminate();
            Runtime.getRuntime()
                    .halt(status.completeOnTimeout(1, 5, TimeUnit.MINUTES).join());
        }));
        try {
            Endpoints.serve(setting("PENSTOCK_LISTEN", "0.0.0.0:8080"), this);
            look();
            if (wanted == null) {
                throw new Unusable(changeProblem);
            }
            background("mounts", () -> {
                Thread.sleep(250);
                look();
            });
            background("broker", this::watchBroker);
            while (!isTerminating) {
                work(wanted);
            }
            log.info("stopped");
            status.complete(0);
        } catch (Unusable why) {
            System.err.println(why.getMessage());
        } catch (Throwable why) {
            log.error("the process ends", why);
        }
        status.complete(1);
        System.exit(1);
    }

    private synchronized void terminate() {
        isTerminating = true;
        Stream.of(wanted, running).filter(Objects::nonNull).forEach(version -> version.stage.end(true));
    }

    /** After any failure the work starts over, from whatever it has committed. */
    private void work(Version version) throws InterruptedException {
        running = version;
        Stage stage = version.stage;
        metrics.remove("invocation_info");
        metrics.set("invocation_info", 1, "revision", stage.invocation().revision());
        log.info(
                "running revision {} of stage {}",
                stage.invocation().revision(),
                stage.invocation().stage());
        for (Duration backoff = Duration.ofMillis(100); !stage.isOver(); stage.pause(backoff)) {
            try {
                version.work.run(stage);
            } catch (Exception why) {
                log.warn(explain(why), why instanceof Unusable || why instanceof KafkaException ? null : why);
                stage.notReady(explain(why));
                metrics.add("task_restarts_total", 1);
                backoff =
                        backoff.compareTo(LONGEST_BACKOFF.dividedBy(2)) < 0 ? backoff.multipliedBy(2) : LONGEST_BACKOFF;
            }
        }
    }

    /** Takes in a changed invocation graph or changed credentials. If they cannot be used, the former run on. */
    private void look() {
        try {
            String text = Files.readString(file);
            if (text.equals(refusedText)) {
                return;
            }
            boolean isSame =
                    wanted != null && text.equals(wanted.stage.invocation().text());
            Invocation invocation = isSame ? wanted.stage.invocation() : Invocation.parse(text);
            Properties access = Kafka.client(invocation);
            if (!isSame || !access.equals(wanted.access)) {
                refusedText = text;
                takeOver(new Version(new Stage(invocation, metrics), access, element.prepare(invocation)));
            }
            refusedText = changeProblem = null;
        } catch (Exception why) {
            String problem = why instanceof IOException ? file + " cannot be read: " + why : explain(why);
            problem = wanted == null ? problem : "a change is not in effect: " + problem;
            if (wanted != null && !problem.equals(changeProblem)) {
                log.warn(problem);
            }
            changeProblem = problem;
        }
    }

    private synchronized void takeOver(Version next) {
        Version former = wanted;
        wanted = next;
        if (isTerminating) {
            next.stage.end(true);
        } else if (former != null) {
            former.stage.end(false);
        }
    }

    private void watchBroker() throws InterruptedException {
        Version version = wanted;
        try (Admin admin = Admin.create(version.access)) {
            do {
                admin.describeCluster(new DescribeClusterOptions().timeoutMs(10_000))
                        .clusterId()
                        .get();
                brokerProblem = null;
            } while (version.stage.pause(Duration.ofSeconds(2)));
        } catch (ExecutionException | KafkaException why) {
            Throwable cause = Objects.requireNonNullElse(why.getCause(), why);
            brokerProblem = "Kafka at %s does not answer: %s"
                    .formatted(version.stage.invocation().kafka(), explain(cause));
        }
        Thread.sleep(1000);
    }

    private interface Chore {
        void once() throws InterruptedException;
    }

    private void background(String name, Chore chore) {
        Runnable again = () -> {
            try {
                while (!isTerminating) {
                    chore.once();
                }
            } catch (InterruptedException stopped) {
                Thread.currentThread().interrupt();
            }
        };
        new Thread(again, name).start();
    }

    /** An exception's message, and that of its first cause. */
    public static String explain(Throwable why) {
        Throwable root = why;
        for (int depth = 0; depth < 20 && root.getCause() != null; depth++) {
            root = root.getCause();
        }
        String message = Objects.requireNonNullElse(why.getMessage(), why.toString());
        String cause = Objects.requireNonNullElse(root.getMessage(), root.toString());
        return message.contains(cause) ? message : message + ": " + cause;
    }

    String invocationText() {
        return running == null ? "{}" : running.stage.invocation().text();
    }

    Optional<String> whyNotReady() {
        return Optional.ofNullable(running == null ? "starting" : brokerProblem)
                .or(() -> Optional.ofNullable(running.stage.problem()));
    }

    List<String> problems() {
        return Stream.concat(whyNotReady().stream(), Stream.ofNullable(changeProblem))
                .toList();
    }

    String renderMetrics() {
        metrics.set("broker_up", brokerProblem == null ? 1 : 0);
        if (running != null) {
            metrics.set("task_stalled_seconds", running.stage.stalledSeconds(), "task", "0");
            metrics.set(
                    "tasks_running",
                    running.stage.problem() == null ? running.stage.invocation().tasks() : 0);
        }
        return metrics.render();
    }
}
