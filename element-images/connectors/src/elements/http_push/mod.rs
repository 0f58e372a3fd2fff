//! Takes messages that devices send by HTTP.

mod request;
mod server;

use std::{
    sync::mpsc::{self, Receiver},
    time::{Duration, Instant},
};

use penstock_model::resources::{KeyRef, Tls};
use penstock_runtime::connect::{Inbox, Intake, Message, Unavailable, Writing, tls};
use penstock_sdk::{Setup, SetupError};
use serde::Deserialize;
use tokio::task::JoinHandle;

use self::request::{Delivery, Door};
use crate::io::{self, PATIENCE};

/// As `listens` has it in the description.
const PORT: u16 = 8090;
const SECRETS_CHECKED_EVERY: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
struct Parameters {
    token: KeyRef,
    tls: Option<Tls>,
}

pub struct HttpPush {
    with: Parameters,
    listener: Option<Listener>,
    /// Those in the inbox, whose senders wait for an answer.
    taken: Vec<Delivery>,
    checked: Option<Instant>,
}

struct Listener {
    task: JoinHandle<()>,
    deliveries: Receiver<Delivery>,
}

impl Intake for HttpPush {
    fn new(setup: &Setup<'_>, _: &Writing) -> Result<Self, SetupError> {
        Ok(Self { with: setup.parameters()?, listener: None, taken: Vec::new(), checked: None })
    }

    fn receive(&mut self, inbox: &mut Inbox, wait: Duration) -> Result<(), Unavailable> {
        if self.checked.is_none_or(|at| at.elapsed() >= SECRETS_CHECKED_EVERY) {
            let certificates = self.with.tls.as_ref().map(tls::server_config).transpose();
            (inbox.flaw, self.checked) =
                (request::token(&self.with.token).and(certificates).err(), Some(Instant::now()));
        }
        let listener = self.listener.take().map_or_else(|| self.listen(), Ok)?;
        let deliveries = &self.listener.insert(listener).deliveries;
        let all = deliveries.recv_timeout(wait).into_iter().chain(deliveries.try_iter());
        // Who has been told to try again, or has hung up, would only get a double.
        for delivery in all.filter(|delivery| !delivery.stored.is_closed()) {
            let key = Some(delivery.path.as_bytes());
            inbox.push(Message { key, headers: &delivery.headers, payload: &delivery.body });
            self.taken.push(delivery);
            if inbox.is_full() {
                break;
            }
        }
        Ok(())
    }

    fn acknowledge(&mut self) -> Result<(), Unavailable> {
        self.taken.drain(..).for_each(|delivery| _ = delivery.stored.send(()));
        Ok(())
    }
}

impl HttpPush {
    fn listen(&self) -> Result<Listener, Unavailable> {
        let (sender, deliveries) = mpsc::channel();
        let (door, tls) = (Door::new(self.with.token.clone(), sender), self.with.tls.clone());
        let task = io::within(PATIENCE, "the pod", async {
            let socket = server::bind(PORT).await;
            let socket = socket.map_err(|why| Unavailable::new(format!("it cannot listen on port {PORT}: {why}")))?;
            Ok(tokio::spawn(server::serve(socket, door, tls)))
        })?;
        Ok(Listener { task, deliveries })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.task.abort();
    }
}
