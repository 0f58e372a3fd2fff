//! The protocols of Brokers, each in and out.

mod jms;
mod kafka;
mod line;
mod mqtt;
mod nats;
mod peer;
mod publisher;
mod sparkplug;
mod subscriber;
mod websocket;

use penstock_runtime::Catalog;

use self::{publisher::Publisher, subscriber::Subscriber};

pub fn add_to(catalog: Catalog) -> Catalog {
    catalog
        .protocol::<Subscriber<jms::JmsInlet>, Publisher<jms::JmsOutlet>>("jms")
        .protocol::<Subscriber<kafka::KafkaInlet>, Publisher<kafka::KafkaOutlet>>("kafka")
        .protocol::<Subscriber<mqtt::MqttInlet>, Publisher<mqtt::MqttOutlet>>("mqtt")
        .protocol::<Subscriber<nats::NatsInlet>, Publisher<nats::NatsOutlet>>("nats")
        .protocol::<Subscriber<websocket::WebSocketInlet>, Publisher<websocket::WebSocketOutlet>>("websocket")
}
