package dev.penstock.core;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.Executors;

/** The endpoints that every element's pod serves. */
final class Endpoints {
    private static final String TEXT = "text/plain; charset=utf-8";

    private record Answer(int status, String kind, String body) {}

    private Endpoints() {}

    static void serve(String address, Pod pod) throws IOException {
        int colon = address.lastIndexOf(':');
        HttpServer server = HttpServer.create(
                new InetSocketAddress(address.substring(0, colon), Integer.parseInt(address.substring(colon + 1))), 0);
        // A client that is slow to ask must not keep the kubelet waiting.
        server.setExecutor(Executors.newCachedThreadPool());
        server.createContext(
                "/", exchange -> send(exchange, answer(exchange.getRequestURI().getPath(), pod)));
        server.start();
    }

    private static Answer answer(String path, Pod pod) throws IOException {
        return switch (path) {
            case "/description" -> new Answer(200, "application/yaml", pod.descriptions);
            case "/invocation" -> new Answer(200, "application/ld+json", pod.invocationText());
            case "/metrics" -> new Answer(200, "text/plain; version=0.0.4", pod.renderMetrics());
            case "/findings" ->
                new Answer(
                        200,
                        "application/json",
                        Json.MAPPER.writeValueAsString(Map.of("inputs", Map.of(), "problems", pod.problems())));
            case "/healthz" -> new Answer(200, TEXT, "ok\n");
            case "/readyz" ->
                pod.whyNotReady().map(why -> new Answer(503, TEXT, why + "\n")).orElse(new Answer(200, TEXT, "ok\n"));
            default ->
                new Answer(404, TEXT, "try /description, /invocation, /metrics, /findings, /healthz or /readyz\n");
        };
    }

    private static void send(HttpExchange exchange, Answer answer) throws IOException {
        try (exchange) {
            byte[] body = answer.body.getBytes(StandardCharsets.UTF_8);
            exchange.getResponseHeaders().set("Content-Type", answer.kind);
            exchange.sendResponseHeaders(answer.status, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
