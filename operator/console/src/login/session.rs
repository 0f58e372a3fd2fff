//! One login, from its start to its end.

use std::sync::Arc;

use axum::http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore, watch};

use super::{
    Door,
    oidc::{Claims, Provider},
};
use crate::{
    error::{Answer, Problem},
    store::Account,
};

/// An ID token is renewed this long before it expires.
const MARGIN: SignedDuration = SignedDuration::from_secs(30);
const MOST_STREAMS: usize = 32;
/// Requests with a body. Each takes memory, and a place in the queue that all logins share.
const MOST_TASKS: usize = 16;

/// A token, and the means to get its successor.
pub struct Grant {
    pub token: String,
    pub renewal: Option<(Arc<Provider>, String)>,
}

pub struct Session {
    pub user: String,
    pub streams: Arc<Semaphore>,
    tasks: Arc<Semaphore>,
    pub(super) deadline: Timestamp,
    door: Door,
    current: Mutex<Current>,
    is_ended: watch::Sender<bool>,
}

struct Current {
    account: Arc<Account>,
    expires: Option<Timestamp>,
    renewal: Option<(Arc<Provider>, String)>,
}

impl Session {
    pub(super) async fn open(door: Door, grant: Grant, latest: Timestamp) -> Answer<Self> {
        let (user, current) = Current::new(&door, grant).await?;
        let deadline = current.expires.filter(|_| current.renewal.is_none()).map_or(latest, |end| end.min(latest));
        let [streams, tasks] = [MOST_STREAMS, MOST_TASKS].map(|most| Arc::new(Semaphore::new(most)));
        let (current, is_ended) = (Mutex::new(current), watch::Sender::new(false));
        Ok(Self { user, streams, tasks, deadline, door, current, is_ended })
    }

    pub fn begin_task(&self) -> Answer<OwnedSemaphorePermit> {
        self.tasks.clone().try_acquire_owned().map_err(|_| {
            Problem::new(StatusCode::TOO_MANY_REQUESTS, format!("{MOST_TASKS} of your requests are still under way"))
                .with_help("try again when they are done")
        })
    }

    pub async fn account(self: &Arc<Self>) -> Answer<Arc<Account>> {
        // A refresh token works once, so a renewal must go on when the browser gives up its request.
        let session = self.clone();
        tokio::spawn(async move { session.renewed().await }).await.unwrap_or_else(|_| Err(Problem::logged_out()))
    }

    async fn renewed(&self) -> Answer<Arc<Account>> {
        let mut current = self.current.lock().await;
        let left = current.expires.map_or(SignedDuration::MAX, |end| Timestamp::now().duration_until(end));
        if let Some((provider, refresh_token)) = current.renewal.clone().filter(|_| left < MARGIN) {
            let renewing = async {
                let grant = provider.renew(refresh_token).await?;
                // The old one is spent, even if the API server cannot be asked now.
                current.renewal.clone_from(&grant.renewal);
                Current::new(&self.door, grant).await
            };
            match renewing.await {
                Ok((user, renewed)) if user == self.user => *current = renewed,
                // The provider may be back in time.
                Err(problem) if problem.status == StatusCode::BAD_GATEWAY && left.is_positive() => {}
                Err(problem) if problem.status == StatusCode::BAD_GATEWAY => return Err(problem),
                _ => self.end(),
            }
        }
        if self.is_over() { Err(Problem::logged_out()) } else { Ok(current.account.clone()) }
    }

    pub fn end(&self) {
        self.is_ended.send_replace(true);
    }

    pub fn is_over(&self) -> bool {
        *self.is_ended.borrow() || self.deadline <= Timestamp::now()
    }

    pub async fn ended(&self) {
        let left = Timestamp::now().duration_until(self.deadline).try_into().unwrap_or_default();
        let _ = tokio::time::timeout(left, self.is_ended.subscribe().wait_for(|is_ended| *is_ended)).await;
    }

    pub(super) fn tidy(&self) {
        self.current.try_lock().iter().for_each(|current| current.account.tidy());
    }
}

impl Current {
    async fn new(door: &Door, Grant { token, renewal }: Grant) -> Answer<(String, Self)> {
        let (user, account) = door.enter(&token).await?;
        let expires = Claims::of(&token).and_then(|claims| claims.expiry());
        Ok((user, Self { account: Arc::new(account), expires, renewal }))
    }
}
