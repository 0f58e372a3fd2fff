//! A `plain` element that speaks only MQTT, and uses nothing of Penstock's. It doubles each event's `value`.
//! The end-to-end tests put it between two steps that speak only Kafka.

use std::{
    env,
    error::Error,
    fs,
    io::{self, BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

use rumqttc_v4::{Broker, Client, Event, MqttOptions, Packet, PublishOptions, QoS};
use serde_json::Value;

static IS_SUBSCRIBED: AtomicBool = AtomicBool::new(false);

fn answer(mut client: &TcpStream) -> io::Result<()> {
    let head: Vec<_> = BufReader::new(client).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let status = match head.first().and_then(|line| line.split(' ').nth(1)) {
        Some("/readyz") if !IS_SUBSCRIBED.load(Ordering::Relaxed) => "503 Service Unavailable",
        Some("/healthz" | "/readyz") => "200 OK",
        _ => "404 Not Found",
    };
    write!(client, "HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
}

fn main() -> Result<(), Box<dyn Error>> {
    let file = env::var("PENSTOCK_INVOCATION").unwrap_or_else(|_| "/etc/penstock/invocation.jsonld".to_owned());
    let invocation: Value = serde_json::from_slice(&fs::read(file)?)?;
    let text = |path: &str| invocation.pointer(path).and_then(Value::as_str).ok_or(format!("there is no {path}"));
    let (from, to) = (text("/inputs/0/grounding/topic")?, text("/outputs/0/grounding/topic")?);
    let (host, port) = text("/inputs/0/grounding/broker/address")?.rsplit_once(':').ok_or("the address has no port")?;

    let probes = TcpListener::bind("0.0.0.0:8080")?;
    thread::spawn(move || probes.incoming().flatten().for_each(|client| drop(answer(&client))));

    let mut options = MqttOptions::new(text("/group")?, Broker::tcp(host, port.parse()?));
    options.set_clean_session(false);
    let (client, mut connection) = Client::builder(options).unbounded().build();
    for event in connection.iter() {
        match event {
            Ok(Event::Incoming(Packet::ConnAck(_))) => client.subscribe(from, QoS::AtLeastOnce)?,
            Ok(Event::Incoming(Packet::SubAck(_))) => IS_SUBSCRIBED.store(true, Ordering::Relaxed),
            Ok(Event::Incoming(Packet::Publish(message))) => {
                let mut event: Value = serde_json::from_slice(&message.payload)?;
                event["value"] = event["value"].as_i64().map(|value| 2 * value).into();
                client.publish(to, event.to_string(), PublishOptions::new(QoS::AtLeastOnce))?;
            }
            Ok(_) => {}
            Err(why) => {
                eprintln!("{why}");
                IS_SUBSCRIBED.store(false, Ordering::Relaxed);
                thread::sleep(Duration::from_millis(500));
            }
        }
    }
    Ok(())
}
