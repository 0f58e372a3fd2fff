import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.security.SimpleAuthenticationPlugin;

/** For activemq.py: `broker AMQP_URL OPENWIRE_URL [USER PASSWORD]`, or ActiveMQ's own JMS `client OPENWIRE_URL`. */
public class ActiveMq {
  static final ObjectMapper JSON = new ObjectMapper();

  public static void main(String[] arguments) throws Exception {
    if (arguments[0].equals("broker")) {
      broker(arguments);
    } else {
      client(arguments[1]);
    }
  }

  static void broker(String[] arguments) throws Exception {
    var broker = new BrokerService();
    broker.setUseJmx(false);
    broker.setAdvisorySupport(false);
    broker.getSystemUsage().getMemoryUsage().setLimit(64 << 20);
    if (arguments.length > 3) {
      var logins = new SimpleAuthenticationPlugin();
      logins.setUserPasswords(Map.of(arguments[3], arguments[4], "test", "x"));
      logins.setUserGroups(Map.of());
      broker.setPlugins(new BrokerPlugin[] {logins});
    }
    broker.addConnector(arguments[2]);
    broker.addConnector(arguments[1]);
    broker.start();
    broker.waitUntilStopped();
  }

  /** Takes an order from each line, and answers it with `{}`. Any other line that it prints is a message. */
  static void client(String url) throws Exception {
    Connection connection = new ActiveMQConnectionFactory("failover:(" + url + ")?maxReconnectDelay=200")
        .createConnection("test", "x");
    connection.setClientID("test");
    connection.start();
    var lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = lines.readLine()) != null; System.out.println("{}")) {
      JsonNode order = JSON.readTree(line);
      String name = order.get("topic").asText();
      Destination destination = ActiveMQDestination.createDestination(name, ActiveMQDestination.QUEUE_TYPE);
      Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
      if (order.has("messages")) {
        var producer = session.createProducer(destination);
        for (JsonNode stated : order.get("messages")) {
          Message message = message(session, stated);
          for (var header : order.get("headers").properties()) {
            message.setObjectProperty(header.getKey(), JSON.treeToValue(header.getValue(), Object.class));
          }
          producer.send(message);
        }
        session.close();
      } else {
        var consumer = destination instanceof Topic topic
            ? session.createDurableSubscriber(topic, name)
            : session.createConsumer(destination);
        consumer.setMessageListener(message -> print(name, message));
      }
    }
  }

  static Message message(Session session, JsonNode stated) throws Exception {
    if (stated.has("text")) {
      return session.createTextMessage(stated.get("text").asText());
    }
    if (stated.has("bytes")) {
      BytesMessage message = session.createBytesMessage();
      message.writeBytes(stated.get("bytes").binaryValue());
      return message;
    }
    MapMessage message = session.createMapMessage();
    for (var entry : stated.get("map").properties()) {
      message.setObject(entry.getKey(), JSON.treeToValue(entry.getValue(), Object.class));
    }
    return message;
  }

  static void print(String topic, Message message) {
    try {
      byte[] payload;
      if (message instanceof TextMessage text) {
        payload = text.getText().getBytes(StandardCharsets.UTF_8);
      } else {
        payload = new byte[(int) ((BytesMessage) message).getBodyLength()];
        ((BytesMessage) message).readBytes(payload);
      }
      var headers = Map.of(
          "type", message instanceof TextMessage ? "text" : "binary",
          "deliveryMode", String.valueOf(message.getJMSDeliveryMode()),
          "penstock-id", String.valueOf(message.getStringProperty("penstock-id")));
      System.out.println(JSON.writeValueAsString(Map.of("topic", topic, "payload", payload, "headers", headers)));
    } catch (JMSException | java.io.IOException failure) {
      throw new IllegalStateException(failure);
    }
  }
}
