//! What the benchmark holds MQTT ingest against: it copies messages to Kafka, and acknowledges them before Kafka has.
//!
//! Usage: `bare_mqtt HOST:PORT FILTER KAFKA TOPIC`

use std::{env, error::Error, thread, time::Duration};

use rdkafka::{
    ClientConfig,
    error::RDKafkaErrorCode,
    producer::{BaseRecord, DefaultProducerContext, ThreadedProducer},
};
use rumqttc_v5::{AsyncClient, Broker, Event, MqttOptions, Packet, QoS};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [mqtt, filter, kafka, topic] = arguments.as_slice() else { return Err("it takes four arguments".into()) };
    let producer: ThreadedProducer<DefaultProducerContext> = ClientConfig::new()
        .set("bootstrap.servers", kafka)
        .set("acks", "1")
        .set("compression.type", "lz4")
        .set("delivery.report.only.error", "true")
        .create()?;

    let (host, port) = mqtt.rsplit_once(':').ok_or("the address has no port")?;
    let mut options = MqttOptions::new("bare", Broker::tcp(host, port.parse()?));
    // The same window as Penstock's. The benchmark stops this process between its turns.
    options.set_receive_maximum(Some(8192)).set_keep_alive(3600);
    let (client, mut events) = AsyncClient::builder(options).capacity(8).build();
    client.subscribe(filter.as_str(), QoS::AtLeastOnce).await?;
    loop {
        let Event::Incoming(Packet::Publish(message)) = events.poll().await? else { continue };
        let mut record = BaseRecord::to(topic).partition(0).key(&message.topic[..]).payload(&message.payload[..]);
        while let Err((why, unsent)) = producer.send(record) {
            if why.rdkafka_error_code() != Some(RDKafkaErrorCode::QueueFull) {
                return Err(why.into());
            }
            record = unsent;
            thread::sleep(Duration::from_millis(1));
        }
    }
}
