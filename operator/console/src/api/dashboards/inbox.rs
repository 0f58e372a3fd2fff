//! The messages of all `notification` steps that the user may watch.

use std::time::Duration;

use axum::{
    Json,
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
async fn follow(visit: Visit, sink: Sink, place: usize, last: u64) -> Updates {
    let why = match place < MOST_SINKS {
        true => match watch(visit, sink, last).await {
            Ok(updates) => return updates,
            Err(problem) => problem.message,
        },
        false => format!("the inbox shows only the first {MOST_SINKS} notification steps of a namespace"),
    };
    stream::iter([Update::Failed(why)]).boxed()
}

/// Ends when a step comes or goes, upon which the page connects again.
pub async fn live(visit: Visit) -> Answer<Sse<impl Stream<Item = Result<Event, axum::Error>>>> {
    let all = sinks(&*visit.project().await?, NOTIFICATION);
    let each = all.iter().cloned().enumerate().map(|(place, sink)| {
        let updates = stream::once(follow(visit.clone(), sink.clone(), place, u64::MAX)).flatten();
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
            let (mut updates, mut news) = (follow(visit, sink.clone(), place, RECENT).await, Vec::new());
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
