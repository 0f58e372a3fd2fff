//! The process in a gateway's pod: it lists and resends one pipeline's dead letters, or reaches one stream's topic.
//!
//! Each request is a POST of JSON; see [`protocol`]. They are served one at a time, so two users cannot both resend
//! one letter.

mod addressee;
mod broker;
mod entry;
mod letters;
mod parcel;
pub mod protocol;
mod recent;
mod recorder;

use std::{
    fs,
    io::{self, Read},
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

use penstock_model::{
    gateway::{Config, PORT, Scope},
    invocation::HTTP_PORT,
};
use serde::{Serialize, de::DeserializeOwned};
use tiny_http::{Request, Response, Server};

pub(crate) use self::addressee::{is_for_another, is_ours};
pub use self::recorder::{Recorded, Recorder};
use self::{
    broker::{Broker, Outgoing},
    letters::Letters,
    protocol::Events,
};
use crate::{Error, kafka::partition_for};

const LARGEST_REQUEST: u64 = 32 << 20;

/// Serves by the [`Config`] in a file until it is told to stop.
pub(crate) fn serve(path: &Path, stop: &AtomicBool) -> Result<(), Error> {
    let unusable = |why: String| io::Error::other(format!("the gateway's settings in {path:?} cannot be used: {why}"));
    let text = fs::read_to_string(path).map_err(|why| unusable(why.to_string()))?;
    let config: Config = serde_json::from_str(&text).map_err(|why| unusable(why.to_string()))?;
    let (server, probes) = (listen(&format!("127.0.0.1:{PORT}"))?, listen(&format!("0.0.0.0:{HTTP_PORT}"))?);
    thread::spawn(move || probes.incoming_requests().for_each(|probe| respond(probe, 200, "ok\n".into())));

    let mut gateway = Gateway { broker: Broker::new(&config), letters: Letters::default(), scope: &config.scope };
    while !stop.load(Ordering::Relaxed) {
        let Some(mut request) = server.recv_timeout(Duration::from_millis(200))? else { continue };
        match gateway.answer(&mut request) {
            Ok(json) => respond(request, 200, json),
            Err(why) => {
                tracing::warn!("{why}");
                gateway.broker.disconnect();
                respond(request, 500, why.to_string());
            }
        }
    }
    Ok(())
}

struct Gateway<'a> {
    scope: &'a Scope,
    broker: Broker<'a>,
    letters: Letters,
}

impl Gateway<'_> {
    fn answer(&mut self, request: &mut Request) -> Result<String, Error> {
        let path = request.url().to_owned();
        match (path.as_str(), self.scope) {
            (protocol::LIST, Scope::Pipeline(scope) | Scope::Stream { letters: Some(scope), .. }) => {
                json(&self.letters.list(scope, &mut self.broker, &body(request)?)?)
            }
            (protocol::RESEND, Scope::Pipeline(scope)) => {
                json(&self.letters.resend(scope, &mut self.broker, &body(request)?)?)
            }
            (protocol::SEND, Scope::Stream { topic: Some(topic), .. }) => json(&self.send(topic, &body(request)?)?),
            (protocol::RECENT, Scope::Stream { readable: Some(topic), .. }) => {
                json(&recent::read(&mut self.broker, topic, &body(request)?)?)
            }
            _ => Err(io::Error::other(format!("this gateway does not serve {path}")).into()),
        }
    }

    /// Returns how many events it wrote.
    fn send(&mut self, topic: &str, events: &Events) -> Result<usize, Error> {
        let partitions = self.broker.partitions(topic)?;
        let payloads = events.iter().map(|event| event.value.bytes()).collect::<io::Result<Vec<_>>>()?;
        self.broker.write(events.iter().zip(&payloads).map(|(event, payload)| {
            let key = event.key.as_deref();
            let member = key.and_then(|key| {
                key.strip_prefix(addressee::SENT).map_or(Some(key), |rest| (!rest.is_empty()).then_some(rest))
            });
            // Only one partition keeps the order of a file.
            let partition = member.map_or(0, |member| partition_for(member.as_bytes(), partitions));
            Outgoing { topic, partition: partition as i32, key: key.map(str::as_bytes), payload }
        }))?;
        Ok(events.len())
    }
}

fn listen(address: &str) -> io::Result<Server> {
    Server::http(address).map_err(|why| io::Error::other(format!("cannot listen on {address}: {why}")))
}

fn body<T: DeserializeOwned>(request: &mut Request) -> io::Result<T> {
    let mut bytes = Vec::new();
    request.as_reader().take(LARGEST_REQUEST).read_to_end(&mut bytes)?;
    Ok(serde_json::from_slice(&bytes)?)
}

fn json(value: &impl Serialize) -> Result<String, Error> {
    Ok(serde_json::to_string(value).map_err(io::Error::from)?)
}

fn respond(request: Request, status: u16, body: String) {
    // A client that went away needs no answer.
    let _ = request.respond(Response::from_string(body).with_status_code(status));
}
