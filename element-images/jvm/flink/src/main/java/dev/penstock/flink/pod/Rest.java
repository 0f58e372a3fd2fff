package dev.penstock.flink.pod;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.penstock.core.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Requests to a JobManager. Every failure is an {@link IOException} that names it. */
record Rest(String name, String url) {
    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(5))
            .build();

    private static final Duration PATIENCE = Duration.ofSeconds(30), PATIENCE_WITH_FILES = Duration.ofMinutes(3);

    /** The missing node, if there is no such thing. */
    JsonNode get(String path) throws IOException, InterruptedException {
        return send(request(path).GET());
    }

    JsonNode send(String method, String path, Map<String, ?> body) throws IOException, InterruptedException {
        return send(request(path).header("Content-Type", "application/json").method(method, json(body)));
    }

    JsonNode upload(String path, Map<String, ?> body, Map<String, BodyPublisher> files)
            throws IOException, InterruptedException {
        String boundary = UUID.randomUUID().toString(),
                part = "--" + boundary + "\r\nContent-Disposition: form-data; name=";
        List<BodyPublisher> parts =
                new ArrayList<>(List.of(BodyPublishers.ofString(part + "\"request\"\r\n\r\n"), json(body)));
        files.forEach((file, content) -> {
            String head = "\"%s\"; filename=\"%1$s\"\r\nContent-Type: application/octet-stream\r\n\r\n".formatted(file);
            parts.addAll(List.of(BodyPublishers.ofString("\r\n" + part + head), content));
        });
        parts.add(BodyPublishers.ofString("\r\n--" + boundary + "--\r\n"));
        return send(request(path)
                .timeout(PATIENCE_WITH_FILES)
                .header("Content-Type", "multipart/form-data; boundary=" + boundary)
                .POST(BodyPublishers.concat(parts.toArray(BodyPublisher[]::new))));
    }

    /** The innermost cause in a stack trace. */
    static String causeIn(String trace) {
        return trace.lines()
                .filter(line -> line.startsWith("Caused by: "))
                .reduce((outer, inner) -> inner)
                .or(() -> trace.lines().findFirst())
                .orElse("")
                .replaceFirst("^(Caused by: )?([a-z0-9]+\\.)*", "");
    }

    private static BodyPublisher json(Map<String, ?> body) throws IOException {
        return BodyPublishers.ofByteArray(Json.MAPPER.writeValueAsBytes(body));
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(url.replaceFirst("/+$", "") + path))
                .timeout(PATIENCE);
    }

    private JsonNode send(HttpRequest.Builder builder) throws IOException, InterruptedException {
        HttpRequest request = builder.build();
        HttpResponse<byte[]> response;
        try {
            response = CLIENT.send(request, HttpResponse.BodyHandlers.ofByteArray());
        } catch (IOException why) {
            throw new IOException(name + " does not answer (" + why + ")");
        }
        JsonNode answer;
        try {
            answer = Json.MAPPER.readTree(response.body());
        } catch (IOException notJson) {
            throw new IOException("%s gives no JSON, with status %d; is that Flink's REST address?"
                    .formatted(name, response.statusCode()));
        }
        if (response.statusCode() == 404 && request.method().equals("GET") && answer.has("errors")) {
            return MissingNode.getInstance();
        } else if (response.statusCode() >= 300) {
            String errors = String.join(
                    "\n",
                    answer.path("errors").valueStream().map(JsonNode::asText).toList());
            throw new IOException(
                    "%s answers with status %d: %s".formatted(name, response.statusCode(), causeIn(errors)));
        }
        return answer;
    }
}
