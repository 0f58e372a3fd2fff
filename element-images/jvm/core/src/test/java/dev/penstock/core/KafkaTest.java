package dev.penstock.core;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaTest {
    private static final Invocation.KafkaSecurity SCRAM = new Invocation.KafkaSecurity(false, false, "SCRAM-SHA-512");

    @TempDir
    Path folder;

    @Test
    void aPasswordStaysText() throws Exception {
        String password = "a\" admin=\"true\\n; °";
        Files.writeString(folder.resolve("username"), "me\n");
        Files.writeString(folder.resolve("password"), password + "\n");
        Password jaas = new Password(Kafka.security(SCRAM, folder).getProperty("sasl.jaas.config"));
        assertEquals(
                Map.of("username", "me", "password", password),
                JaasContext.loadClientContext(Map.of("sasl.jaas.config", jaas))
                        .configurationEntries()
                        .get(0)
                        .getOptions());
    }

    @Test
    void aMissingCredentialIsNamed() {
        assertTrue(assertThrows(Unusable.class, () -> Kafka.security(SCRAM, folder))
                .getMessage()
                .contains("username"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "genrsa -traditional -out tls.key",
                "genrsa -out tls.key",
                "ecparam -genkey -name prime256v1 -out tls.key"
            })
    void theClientTakesEachFormOfKey(String generate) throws Exception {
        for (String arguments : new String[] {generate, "req -x509 -key tls.key -subj /CN=me -out tls.crt"}) {
            assertEquals(
                    0,
                    new ProcessBuilder(("openssl " + arguments).split(" "))
                            .directory(folder.toFile())
                            .start()
                            .waitFor());
        }
        Files.copy(folder.resolve("tls.crt"), folder.resolve("ca.crt"));
        Properties properties = Kafka.security(new Invocation.KafkaSecurity(false, true, null), folder);
        properties.put("bootstrap.servers", "localhost:1");
        try (DefaultSslEngineFactory factory = new DefaultSslEngineFactory()) {
            factory.configure(new AdminClientConfig(properties).values());
            assertTrue(factory.keystore().isKeyEntry("kafka"));
        }
    }
}
