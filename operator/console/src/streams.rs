//! Ends a live stream when its reader logs out, or loses the right to it.

use std::{sync::Arc, time::Duration};

use axum::{
    body::{Body, Bytes},
    http::{HeaderValue, StatusCode},
    response::Response,
};
use futures::{StreamExt, stream};
use tokio::time::sleep;

use crate::{
    Visit,
    error::{Answer, Problem},
    guard,
    login::Session,
};

/// More often than the margin by which a token is renewed, so that a stream starts anew before its own expires.
const CONFIRM_EVERY: Duration = Duration::from_secs(20);

pub fn while_allowed(mut response: Response, session: Arc<Session>, visit: Visit) -> Answer<Response> {
    if guard::text(response.headers(), "content-type") != Some("text/event-stream") {
        return Ok(response);
    }
    let seat = session.streams.clone().try_acquire_owned().map_err(|_| {
        Problem::new(StatusCode::TOO_MANY_REQUESTS, "too many live pages are open").with_help("close some")
    })?;
    // Or nginx would hold the events back.
    response.headers_mut().insert("x-accel-buffering", HeaderValue::from_static("no"));
    let withdrawn = Box::pin(async move {
        let _seat = seat;
        tokio::select! {
            () = session.ended() => Problem::logged_out(),
            Err(problem) = keep_confirming(&session, &visit) => problem,
        }
    });
    Ok(response.map(|body| {
        let events = body.into_data_stream().take_until(withdrawn);
        Body::from_stream(stream::unfold(Some(events), async |events| {
            let mut events = events?;
            match events.next().await {
                Some(event) => Some((event, Some(events))),
                None => Some((Ok(last_word(&events.take_result()?)?), None)),
            }
        }))
    }))
}

async fn keep_confirming(session: &Arc<Session>, visit: &Visit) -> Answer<()> {
    loop {
        sleep(CONFIRM_EVERY).await;
        visit.confirm(&session.account().await?).await?;
    }
}

/// None where the page should just connect again, and hear the verdict then.
fn last_word(problem: &Problem) -> Option<Bytes> {
    let json = serde_json::to_string(problem).ok().filter(|_| problem.status == StatusCode::FORBIDDEN)?;
    Some(format!("event: problem\ndata: {json}\n\n").into())
}
