//! One subscription. It asks for changes only when the last ones are stored, so a backlog waits at the server.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use opcua::{
    client::{
        Session, UARequest,
        services::{CreateMonitoredItems, CreateSubscription, Publish, Republish},
    },
    types::{
        DataChangeNotification, DateTime, Error, ExtensionObject, MonitoredItemCreateRequest,
        MonitoredItemNotification, MonitoringMode, MonitoringParameters, NodeId, NotificationMessage,
        StatusChangeNotification, StatusCode, SubscriptionAcknowledgement, TimestampsToReturn,
    },
};
use penstock_runtime::connect::Unavailable;
use tokio::{task::JoinHandle, time::timeout};

use super::connection::{Connection, KEPT_FOR};
use crate::io::{self, PATIENCE};

/// The changes of one node that the server is asked to keep until they are fetched.
const QUEUE_SIZE: u32 = 1000;
/// How often a server without changes shows that it is there.
const KEEP_ALIVE: Duration = Duration::from_secs(2);
const CHANGES_IN_A_MESSAGE: u32 = 10_000;
/// What is gathered before any of it is stored.
const MOST_MESSAGES: usize = 20;
const MOST_FETCHED_AGAIN: usize = 20;
/// After a longer break all is set up anew, with the Secrets and endpoints as they are then.
const LONGEST_BREAK: Duration = Duration::from_secs(60);

pub struct Subscription {
    pub connection: Connection,
    sampling: Duration,
    cursor: Cursor,
    request: Option<JoinHandle<Result<Published, Error>>>,
    broken: Option<(Instant, Unavailable)>,
}

#[derive(Clone)]
struct Cursor {
    subscription: u32,
    patience: Duration,
    /// The sequence number that the next message must have.
    expected: u32,
    unacknowledged: Vec<u32>,
}

pub struct Published {
    /// Each with the time at which it was sent.
    pub changes: Vec<(MonitoredItemNotification, DateTime)>,
    /// A message went missing, and the server no longer has it.
    pub has_gap: bool,
    cursor: Cursor,
}

pub enum Setback {
    /// The server may still be gathering changes for it.
    Broken(Unavailable),
    Ended(Unavailable),
}

impl Subscription {
    pub fn new(connection: Connection, sampling: Duration) -> Result<Self, Unavailable> {
        // As often as values are sampled, for servers that grant only short queues.
        let interval = sampling.clamp(Duration::from_millis(50), Duration::from_secs(1));
        let (session, count) = (&connection.session, |span: Duration| span.div_duration_f64(interval) as u32);
        let request = CreateSubscription::new(session).publishing_interval(interval).publishing_enabled(true);
        let request = request.max_keep_alive_count(count(KEEP_ALIVE)).max_lifetime_count(count(KEPT_FOR));
        let request = request.max_notifications_per_publish(CHANGES_IN_A_MESSAGE);
        let granted = connection.ask(request.send(session.channel()))?;
        let silence = granted.revised_publishing_interval * f64::from(granted.revised_max_keep_alive_count) / 1e3;
        let patience = Duration::try_from_secs_f64(silence.min(3600.0)).unwrap_or(KEEP_ALIVE) + PATIENCE;
        let cursor =
            Cursor { subscription: granted.subscription_id, patience, expected: 1, unacknowledged: Vec::new() };
        Ok(Self { connection, sampling, cursor, request: None, broken: None })
    }

    /// Adds nodes, each with the handle that its changes are to bear and its filter, and gives the server's verdict on each.
    pub fn monitor(&self, nodes: Vec<(u32, NodeId, ExtensionObject)>) -> Result<Vec<StatusCode>, Unavailable> {
        if nodes.is_empty() {
            return Ok(Vec::new());
        }
        let item = |(client_handle, node, filter): (u32, NodeId, _)| MonitoredItemCreateRequest {
            item_to_monitor: node.into(),
            monitoring_mode: MonitoringMode::Reporting,
            requested_parameters: MonitoringParameters {
                client_handle,
                sampling_interval: self.sampling.as_secs_f64() * 1e3,
                queue_size: QUEUE_SIZE,
                discard_oldest: true,
                filter,
            },
        };
        let session = &self.connection.session;
        let request = CreateMonitoredItems::new(self.cursor.subscription, session);
        let request = request.timestamps_to_return(TimestampsToReturn::Both);
        let request = request.items_to_create(nodes.into_iter().map(item).collect());
        let created = self.connection.ask(request.send(session.channel()))?;
        Ok(created.results.iter().map(|item| item.result.status_code).collect())
    }

    pub fn is_broken(&self) -> bool {
        self.broken.is_some()
    }

    /// Acknowledges what it gave before, and waits at most `wait` for more.
    pub fn published(&mut self, wait: Duration) -> Result<Option<Published>, Setback> {
        let Self { connection: Connection { session, server, .. }, cursor, request, .. } = self;
        let answer = io::within(wait + PATIENCE, server, async {
            let pending = request.get_or_insert_with(|| tokio::spawn(publish(session.clone(), cursor.clone())));
            Ok(timeout(wait, pending).await.ok())
        });
        let answer = answer.map_err(Setback::Ended)?;
        request.take_if(|_| answer.is_some());
        match answer.map(|joined| joined.unwrap_or_else(|why| Err(Error::new(StatusCode::BadNoSubscription, why)))) {
            Some(Ok(published)) => {
                (self.cursor, self.broken) = (published.cursor.clone(), None);
                return Ok(Some(published));
            }
            Some(Err(why)) if is_final(why.status()) => {
                return Err(Setback::Ended(Unavailable::new(format!("{server} has ended the subscription: {why}"))));
            }
            Some(Err(why)) => {
                let outage = Unavailable::new(format!("the connection to {server} is broken: {why}"));
                self.broken.get_or_insert((Instant::now(), outage));
            }
            None => {}
        }
        match self.broken.clone() {
            Some((since, outage)) if since.elapsed() > LONGEST_BREAK => Err(Setback::Ended(outage)),
            Some((_, outage)) => Err(Setback::Broken(outage)),
            None => Ok(None),
        }
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.request.iter().for_each(JoinHandle::abort);
    }
}

fn is_final(status: StatusCode) -> bool {
    use StatusCode as It;
    [It::BadNoSubscription, It::BadSubscriptionIdInvalid, It::BadSessionIdInvalid, It::BadSessionClosed]
        .contains(&status)
}

/// Gathers all that the server has, with the messages that a broken connection has swallowed.
async fn publish(session: Arc<Session>, cursor: Cursor) -> Result<Published, Error> {
    let Cursor { subscription, patience, .. } = cursor;
    let connected = timeout(PATIENCE, session.wait_for_connection()).await;
    connected.map_err(|_| Error::new(StatusCode::BadNotConnected, "it takes no new one"))?;
    let mut published = Published { changes: Vec::new(), has_gap: false, cursor };
    let acknowledgement =
        |sequence_number| SubscriptionAcknowledgement { subscription_id: subscription, sequence_number };
    let mut acknowledgements: Vec<_> = published.cursor.unacknowledged.drain(..).map(acknowledgement).collect();
    for _ in 0..MOST_MESSAGES {
        let request = Publish::new(&session).acks(std::mem::take(&mut acknowledgements)).timeout(patience);
        let reply = request.send(session.channel()).await?;
        let missed = published.cursor.expected..reply.notification_message.sequence_number;
        published.has_gap |= missed.len() > MOST_FETCHED_AGAIN;
        for number in missed.take(MOST_FETCHED_AGAIN) {
            match Republish::new(subscription, number, &session).send(session.channel()).await {
                Ok(again) if again.notification_message.sequence_number == number => {
                    published.take(again.notification_message)?;
                }
                _ => published.has_gap = true,
            }
        }
        published.take(reply.notification_message)?;
        if !reply.more_notifications {
            break;
        }
    }
    Ok(published)
}

impl Published {
    fn take(&mut self, message: NotificationMessage) -> Result<(), Error> {
        let (number, notifications) = (message.sequence_number, message.notification_data.unwrap_or_default());
        // A sign of life bears the number of the message to come. After the last number comes 1.
        self.cursor.expected = number.checked_add(u32::from(!notifications.is_empty())).unwrap_or(1);
        self.cursor.unacknowledged.extend((!notifications.is_empty()).then_some(number));
        for notification in notifications {
            if let Some(change) = notification.inner_as::<StatusChangeNotification>() {
                return Err(Error::new(StatusCode::BadNoSubscription, format!("its status is {}", change.status)));
            }
            let items = notification.into_inner_as::<DataChangeNotification>().and_then(|data| data.monitored_items);
            self.changes.extend(items.into_iter().flatten().map(|item| (item, message.publish_time)));
        }
        Ok(())
    }
}
