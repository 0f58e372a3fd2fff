//! The messages of all `notification` steps that the user may watch.

use std::time::Duration;

use axum::{
    Json,
    http::StatusCode,
    response::sse::{Event, Sse},
};
use futures::{Stream, StreamExt, stream};
use serde::Serialize;
use serde_json::Value;
use tokio::time::{Instant, sleep, timeout_at};

use super::{
    NOTIFICATION, Sink, events, sinks,
    watch::{Update, Updates, watch},
};
use crate::{Visit, error::Answer};

const MOST_SINKS: usize = 100;
/// Of each step: enough to count up to "99+".
const RECENT: u64 = 100;
const PATIENCE: Duration = Duration::from_secs(8);
const LOOK_EVERY: Duration = Duration::from_secs(3);

#[derive(Serialize)]
pub struct News {
    #[serde(flatten)]
    sink: Sink,
    update: Update,
}

/// What keeps one step from being shown leaves the others alone.
fn follow(visit: Visit, sink: Sink, place: usize, last: u64) -> Updates {
    if place >= MOST_SINKS {
        return only(Update::Failed(format!(
            "the inbox shows only the first {MOST_SINKS} notification steps of a namespace"
        )));
    }
    persist(LOOK_EVERY, move || watch(visit.clone(), sink.clone(), last))
}

/// Tries again while the cluster is busy or away, since the page keeps its connection and would never ask anew.
fn persist<F>(pause: Duration, begin: impl Fn() -> F + Send + 'static) -> Updates
where
    F: Future<Output = Answer<Updates>> + Send,
{
    let attempts = stream::unfold(Some((begin, Duration::ZERO)), move |next| async move {
        let (begin, wait) = next?;
        sleep(wait).await;
        let attempt = begin();
        Some(match attempt.await {
            Ok(updates) => (updates, None),
            Err(problem) if problem.status.is_server_error() || problem.status == StatusCode::TOO_MANY_REQUESTS => {
                (only(Update::Interrupted(problem.message)), Some((begin, pause)))
            }
            Err(problem) => (only(Update::Failed(problem.message)), None),
        })
    });
    attempts.flatten().boxed()
}

fn only(update: Update) -> Updates {
    stream::iter([update]).boxed()
}

/// Ends when a step comes or goes, upon which the page connects again.
pub async fn live(visit: Visit) -> Answer<Sse<impl Stream<Item = Result<Event, axum::Error>>>> {
    let all = sinks(&*visit.project().await?, NOTIFICATION);
    let each = all.iter().cloned().enumerate().map(|(place, sink)| {
        let updates = follow(visit.clone(), sink.clone(), place, u64::MAX);
        updates.map(move |update| News { sink: sink.clone(), update }).boxed()
    });
    let news = stream::select_all(each).chain(stream::pending());
    let changed = async move {
        while visit.project().await.is_ok_and(|project| sinks(&project, NOTIFICATION) == all) {
            sleep(LOOK_EVERY).await;
        }
    };
    Ok(events(news.take_until(changed)))
}

/// The newest messages of each step, as far as they can be had at once.
pub async fn recent(visit: Visit) -> Answer<Json<Vec<News>>> {
    let end = Instant::now() + PATIENCE;
    let each = sinks(&*visit.project().await?, NOTIFICATION).into_iter().enumerate().map(|(place, sink)| {
        let visit = visit.clone();
        async move {
            let (mut updates, mut news) = (follow(visit, sink.clone(), place, RECENT), Vec::new());
            while let Ok(Some(update)) = timeout_at(end, updates.next()).await {
                let is_last = is_complete(&update);
                news.push(News { sink: sink.clone(), update });
                if is_last {
                    break;
                }
            }
            news
        }
    });
    Ok(Json(futures::future::join_all(each).await.into_iter().flatten().collect()))
}

/// A notification step is one task, so the first to catch up has told all.
fn is_complete(update: &Update) -> bool {
    match update {
        Update::Lines(lines) => lines.iter().any(|line: &Value| line.get("caughtUp").is_some()),
        Update::Trial { .. } => false,
        Update::Stopped(_) | Update::Interrupted(_) | Update::Failed(_) => true,
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use serde_json::json;

    use super::*;
    use crate::error::Problem;

    #[tokio::test]
    async fn a_step_is_tried_again_after_an_outage_but_not_after_a_refusal() {
        let heard = async |status: StatusCode| {
            let tries = AtomicUsize::new(0);
            let updates = persist(Duration::ZERO, move || {
                let is_first = tries.fetch_add(1, Ordering::Relaxed) == 0;
                async move { if is_first { Err(Problem::new(status, "no")) } else { Ok(only(Update::Stopped(true))) } }
            });
            json!(updates.collect::<Vec<_>>().await)
        };
        assert_eq!(heard(StatusCode::BAD_GATEWAY).await, json!([{"interrupted": "no"}, {"stopped": true}]));
        assert_eq!(heard(StatusCode::FORBIDDEN).await, json!([{"failed": "no"}]));
    }
}
