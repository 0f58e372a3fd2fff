package dev.penstock.flink;

import com.fasterxml.jackson.databind.JsonNode;
import dev.penstock.core.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** For an element's tests: runs it in a pipeline by {@code penstock run}, and so on the real planner and Flink. */
public final class Trial {
    private Trial() {}

    /**
     * Returns the events that are printed. The current folder must have the project's {@code java.args}.
     *
     * @param arguments those of {@code penstock run}, but for {@code --element}
     */
    public static List<JsonNode> run(String element, String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(
                List.of("penstock", "run", "--element", element + "=\"$JAVA\" -XX:TieredStopAtLevel=1 @java.args"));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment()
                .put(
                        "JAVA",
                        Path.of(System.getProperty("java.home"), "bin", "java").toString());
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        Process process = builder.start();
        List<JsonNode> events = Json.MAPPER
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(process.getInputStream())
                .readAll();
        if (process.waitFor() != 0) {
            throw new IOException("`penstock run` failed, and has said why above");
        }
        return events;
    }
}
