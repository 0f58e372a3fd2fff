package dev.penstock.core;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.apache.kafka.common.security.scram.ScramLoginModule;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** How Kafka's clients are set up. The properties hold the credentials as they are now, and must not be logged. */
public final class Kafka {
    private Kafka() {}

    public static Properties client(Invocation invocation) {
        Properties properties = security(
                invocation.kafkaSecurity(), Path.of(Pod.setting("PENSTOCK_KAFKA_CREDENTIALS", "/etc/penstock/kafka")));
        properties.put("bootstrap.servers", invocation.kafka());
        properties.put("enable.metrics.push", "false");
        return properties;
    }

    /** For bytes, of which it sees only those that are committed. It commits no offsets by itself. */
    public static Properties consumer(Invocation invocation) {
        Properties properties = client(invocation);
        properties.put("key.deserializer", ByteArrayDeserializer.class.getName());
        properties.put("value.deserializer", ByteArrayDeserializer.class.getName());
        properties.put("enable.auto.commit", "false");
        properties.put("allow.auto.create.topics", "false");
        properties.put("isolation.level", "read_committed");
        return properties;
    }

    public static Properties producer(Invocation invocation) {
        Properties properties = client(invocation);
        properties.put("key.serializer", ByteArraySerializer.class.getName());
        properties.put("value.serializer", ByteArraySerializer.class.getName());
        properties.put("compression.type", "lz4");
        properties.put("batch.size", String.valueOf(128 * 1024));
        return properties;
    }

    static Properties security(Invocation.KafkaSecurity security, Path folder) {
        Properties properties = new Properties();
        boolean isEncrypted = security.tls() || security.clientCertificate();
        properties.put(
                "security.protocol", (security.sasl() == null ? "" : "SASL_") + (isEncrypted ? "SSL" : "PLAINTEXT"));
        if (isEncrypted && Files.exists(folder.resolve("ca.crt"))) {
            properties.put("ssl.truststore.type", "PEM");
            properties.put("ssl.truststore.certificates", read(folder, "ca.crt"));
        }
        if (security.clientCertificate()) {
            properties.put("ssl.keystore.type", "PEM");
            properties.put("ssl.keystore.certificate.chain", read(folder, "tls.crt"));
            properties.put("ssl.keystore.key", PrivateKeys.asPkcs8(read(folder, "tls.key")));
        }
        if (security.sasl() != null) {
            properties.put("sasl.mechanism", security.sasl());
            properties.put(
                    "sasl.jaas.config",
                    "%s required username=%s password=%s;"
                            .formatted(
                                    ScramLoginModule.class.getName(),
                                    quoted(read(folder, "username")),
                                    quoted(read(folder, "password"))));
        }
        return properties;
    }

    private static String quoted(String text) {
        return '"'
                + text.replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                + '"';
    }

    private static String read(Path folder, String name) {
        try {
            // `echo` and editors end a file with a newline, which is no part of a password.
            return Files.readString(folder.resolve(name)).replaceFirst("[\r\n]+\\z", "");
        } catch (IOException why) {
            throw new Unusable(
                    "the Kafka credential %s cannot be read (%s); the Secret that is mounted there needs this key"
                            .formatted(folder.resolve(name), why.getClass().getSimpleName()));
        }
    }
}
