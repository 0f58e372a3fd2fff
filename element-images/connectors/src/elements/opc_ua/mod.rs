//! Subscribes to the nodes of an OPC UA server.

mod browse;
mod connection;
mod deadband;
mod link;
mod nodes;
mod subscription;
mod timeline;
mod values;

use std::time::{Duration, Instant};

use penstock_model::{duration::Duration as Stated, resources::KeyRef};
use penstock_runtime::connect::{Inbox, Intake, Message, Unavailable, Writing, secrets};
use penstock_sdk::{Setup, SetupError, Value};
use serde::Deserialize;

pub use self::{
    browse::{Browsed, Variable, browse},
    connection::{Access, Security},
};
use self::{
    connection::Connection,
    link::Link,
    subscription::{Setback, Subscription},
    timeline::Timeline,
};
use crate::adapting::{self, Snapshot};

const LOSS: &str = "changes were dropped before they could be fetched; raise `samplingInterval`";
const LOSS_SHOWN_FOR: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters {
    url: String,
    nodes: Vec<Mapping>,
    sampling_interval: Stated,
    username: Option<String>,
    password: Option<KeyRef>,
    security: Option<String>,
    certificate: Option<KeyRef>,
    private_key: Option<KeyRef>,
    server_certificate: Option<KeyRef>,
}

#[derive(Deserialize)]
struct Mapping {
    field: String,
    node: String,
    deadband: Option<f64>,
}

pub struct OpcUa {
    with: Parameters,
    link: Option<Link>,
    timeline: Timeline,
    snapshot: Snapshot,
    /// A new subscription tells again what the former one told last.
    last_event: Vec<u8>,
    last_loss: Option<Instant>,
    /// Until the server is found not to keep to one.
    asks_for_deadbands: bool,
}

impl Intake for OpcUa {
    fn new(setup: &Setup<'_>, _: &Writing) -> Result<Self, SetupError> {
        let with: Parameters = setup.parameters()?;
        let snapshot = Snapshot::new(setup, with.nodes.iter().map(|mapping| mapping.field.as_str()))?;
        Ok(Self {
            with,
            link: None,
            timeline: Timeline::default(),
            snapshot,
            last_event: Vec::new(),
            last_loss: None,
            asks_for_deadbands: true,
        })
    }

    fn receive(&mut self, inbox: &mut Inbox, wait: Duration) -> Result<(), Unavailable> {
        if self.timeline.is_empty() {
            self.fetch(wait)?;
        }
        while !inbox.is_full()
            && let Some(time) = self.timeline.advance(&mut self.snapshot.values)
        {
            let event = self.snapshot.event(time);
            if event != self.last_event {
                inbox.push(Message { payload: &event, ..Message::default() });
                self.last_event = event;
            }
        }
        let loss = self.last_loss.filter(|at| at.elapsed() < LOSS_SHOWN_FOR).map(|_| LOSS);
        inbox.flaw = self.link.as_ref().and_then(|link| link.flaw(loss));
        Ok(())
    }
}

impl OpcUa {
    fn fetch(&mut self, wait: Duration) -> Result<(), Unavailable> {
        self.asks_for_deadbands &= !self.link.as_ref().is_some_and(|link| link.fails_deadbands);
        let mut link = match self.link.take().filter(|link| !link.is_outdated && !link.fails_deadbands) {
            Some(link) => link,
            None => self.connect()?,
        };
        let published = if link.complete() { link.subscription.published(wait) } else { Ok(None) };
        let outcome = match published {
            Ok(Some(published)) => {
                let (changes, has_lost) = link.changes(published);
                self.last_loss = has_lost.then(Instant::now).or(self.last_loss);
                self.timeline.extend(changes);
                Ok(())
            }
            Ok(None) => Ok(()),
            Err(Setback::Broken(outage)) => Err(outage),
            Err(Setback::Ended(outage)) => return Err(outage),
        };
        self.link = Some(link);
        outcome
    }

    fn connect(&mut self) -> Result<Link, Unavailable> {
        let Parameters {
            url, nodes, username, password, security, certificate, private_key, server_certificate, ..
        } = &self.with;
        let password = password.as_ref().map(secrets::read).transpose()?.unwrap_or_default();
        let files = [certificate, private_key, server_certificate].map(|entry| entry.as_ref().map(secrets::path));
        let security = match files {
            [Some(certificate), Some(key), Some(server_certificate)] => {
                Some(Security { encrypts: security.as_deref() != Some("sign"), certificate, key, server_certificate })
            }
            _ => None,
        };
        let login = username.clone().map(|name| (name, password));
        let connection = Connection::open(&Access { url: url.clone(), login, security, scratch: adapting::scratch() })?;
        let subscription = Subscription::new(connection, self.with.sampling_interval.into())?;
        self.snapshot.values.fill(Value::Null);
        let nodes = nodes.iter().map(|it| (&it.node, it.deadband.filter(|_| self.asks_for_deadbands)));
        Ok(Link::new(subscription, nodes.zip(&self.snapshot.fields)))
    }
}
