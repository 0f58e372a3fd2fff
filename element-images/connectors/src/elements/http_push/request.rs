//! One request: whether it is admitted, what of it is kept, and its answer.

use std::sync::{Arc, mpsc::Sender};

use axum::{
    body::{BodyDataStream, HttpBody},
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use futures::StreamExt;
use penstock_model::resources::KeyRef;
use penstock_runtime::connect::{Unavailable, secrets};
use percent_encoding::percent_decode_str;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore, oneshot},
    time::timeout,
};

use crate::{adapting::is_public, io::PATIENCE};

/// With its path and headers, it still fits in a Kafka record.
const LARGEST_BODY: usize = 900_000;
/// Of all the bodies that are being read or stored.
const MOST_BYTES: usize = 32 << 20;
/// How much of a refused body is read and thrown away.
const MOST_DRAINED: usize = 8 << 20;

pub struct Door {
    token: KeyRef,
    deliveries: Sender<Delivery>,
    room: Arc<Semaphore>,
}

pub struct Delivery {
    /// Without its first slash.
    pub path: String,
    pub headers: Vec<(String, Vec<u8>)>,
    pub body: Vec<u8>,
    pub stored: oneshot::Sender<()>,
    _room: OwnedSemaphorePermit,
}

type Refusal = (StatusCode, &'static str);

const TOO_LARGE: Refusal = (StatusCode::PAYLOAD_TOO_LARGE, "a body may have 900000 bytes; send smaller messages\n");
const BUSY: Refusal = (StatusCode::TOO_MANY_REQUESTS, "too much is waiting to be stored; send it again in a second\n");
const TOO_SLOW: Refusal = (StatusCode::REQUEST_TIMEOUT, "the body did not arrive within 10 seconds\n");
const NOT_STORED: Refusal = (StatusCode::SERVICE_UNAVAILABLE, "Kafka has not confirmed the message; send it again\n");

pub fn token(entry: &KeyRef) -> Result<String, Unavailable> {
    let token = Some(secrets::read(entry)?.trim().to_owned()).filter(|token| !token.is_empty());
    token.ok_or_else(|| Unavailable::new(format!("the key `{}` of Secret `{}` is empty", entry.key, entry.name)))
}

pub async fn answer(State(door): State<Arc<Door>>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let (declared, mut body) = (HttpBody::size_hint(&body).lower(), body.into_data_stream());
    let Err(refusal @ (status, _)) = door.take(&head, declared, &mut body).await else {
        return "stored\n".into_response();
    };
    // A client that is still sending would see its connection reset, and not the answer.
    if refusal != TOO_SLOW && !head.headers.contains_key(header::EXPECT) {
        let _ = timeout(PATIENCE, drain(&mut body)).await;
    }
    let (name, value) = match status {
        StatusCode::UNAUTHORIZED => (header::WWW_AUTHENTICATE, "Bearer"),
        StatusCode::METHOD_NOT_ALLOWED => (header::ALLOW, "POST, PUT"),
        StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => (header::RETRY_AFTER, "1"),
        _ => return refusal.into_response(),
    };
    // A new connection also finds the listener that has taken over after a failure.
    (status, [(name, value), (header::CONNECTION, "close")], refusal.1).into_response()
}

impl Door {
    pub fn new(token: KeyRef, deliveries: Sender<Delivery>) -> Self {
        Self { token, deliveries, room: Arc::new(Semaphore::new(MOST_BYTES)) }
    }

    /// Succeeds once Kafka has the message.
    async fn take(&self, head: &Parts, declared: u64, body: &mut BodyDataStream) -> Result<(), Refusal> {
        let unready = |_| (StatusCode::SERVICE_UNAVAILABLE, "the stream's token cannot be read; see its status\n");
        let token = token(&self.token).map_err(unready)?;
        admit(head, &token)?;
        if declared > LARGEST_BODY as u64 {
            return Err(TOO_LARGE);
        }
        let (body, _room) = timeout(PATIENCE, self.read(body)).await.map_err(|_| TOO_SLOW)??;
        let (stored, confirmation) = oneshot::channel();
        let delivery =
            Delivery { path: levels(head.uri.path()), headers: kept(&head.headers, &token), body, stored, _room };
        self.deliveries.send(delivery).map_err(|_| NOT_STORED)?;
        timeout(PATIENCE, confirmation).await.ok().and_then(Result::ok).ok_or(NOT_STORED)
    }

    async fn read(&self, body: &mut BodyDataStream) -> Result<(Vec<u8>, OwnedSemaphorePermit), Refusal> {
        let room_for = |bytes: usize| self.room.clone().try_acquire_many_owned(bytes as u32).map_err(|_| BUSY);
        // Its head takes room too, or small messages could pile up without end while Kafka is away.
        let (mut bytes, mut room) = (Vec::new(), room_for(16 * 1024)?);
        while let Some(chunk) = body.next().await {
            let chunk = chunk.map_err(|_| (StatusCode::BAD_REQUEST, "the body is cut short\n"))?;
            if bytes.len() + chunk.len() > LARGEST_BODY {
                return Err(TOO_LARGE);
            }
            room.merge(room_for(chunk.len())?);
            bytes.extend_from_slice(&chunk);
        }
        if bytes.is_empty() { Err((StatusCode::BAD_REQUEST, "the body is empty\n")) } else { Ok((bytes, room)) }
    }
}

fn admit(head: &Parts, token: &str) -> Result<(), Refusal> {
    let offered = head.headers.get(header::AUTHORIZATION).and_then(|value| value.as_bytes().split_at_checked(7));
    let offered = offered.filter(|(scheme, _)| scheme.eq_ignore_ascii_case(b"bearer ")).map(|(_, it)| it.trim_ascii());
    // Digests are of one length, so not even the token's length shows in the time taken.
    let is_right = |offered: &[u8]| bool::from(Sha256::digest(offered)[..].ct_eq(&Sha256::digest(token)[..]));
    if !offered.is_some_and(is_right) {
        Err((StatusCode::UNAUTHORIZED, "send the stream's token, as `Authorization: Bearer TOKEN`\n"))
    } else if head.method != Method::POST && head.method != Method::PUT {
        Err((StatusCode::METHOD_NOT_ALLOWED, "send the message with POST or PUT\n"))
    } else if head.headers.get(header::CONTENT_ENCODING).is_some_and(|encoding| encoding != "identity") {
        Err((StatusCode::UNSUPPORTED_MEDIA_TYPE, "send the body uncompressed\n"))
    } else {
        Ok(())
    }
}

async fn drain(body: &mut BodyDataStream) {
    let mut drained = 0;
    while drained < MOST_DRAINED
        && let Some(Ok(chunk)) = body.next().await
    {
        drained += chunk.len();
    }
}

/// A slash that was escaped stays so, as it is no end of a level.
fn levels(path: &str) -> String {
    let level = |level| percent_decode_str(level).decode_utf8_lossy().replace('/', "%2F");
    path.strip_prefix('/').unwrap_or(path).split('/').map(level).collect::<Vec<_>>().join("/")
}

/// All who read the stream can read these, so they are without credentials.
fn kept(headers: &HeaderMap, token: &str) -> Vec<(String, Vec<u8>)> {
    let has_token = |value: &HeaderValue| memchr::memmem::find(value.as_bytes(), token.as_bytes()).is_some();
    let public = headers.iter().filter(|(name, value)| is_public(name.as_str()) && !has_token(value));
    public.map(|(name, value)| (name.to_string(), value.as_bytes().to_vec())).collect()
}

#[cfg(test)]
mod tests {
    use axum::body::Body;
    use penstock_runtime::connect::mounts::Folders;

    use super::*;

    #[tokio::test]
    async fn only_what_is_stored_is_answered_with_success() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("door")).unwrap();
        std::fs::write(folder.path().join("door/token"), "open sesame").unwrap();
        Folders { secrets: Some(folder.path().into()), volumes: None }.install();
        let (sender, deliveries) = std::sync::mpsc::channel();
        let door = Arc::new(Door::new(KeyRef { name: "door".into(), key: "token".into() }, sender));
        for (is_stored, status) in [(true, 200), (false, 503)] {
            let request = Request::post("/").header("authorization", "bearer open sesame").body(Body::from("1"));
            let mut reply = Box::pin(answer(State(door.clone()), request.unwrap()));
            assert!(futures::poll!(&mut reply).is_pending());
            let stored = Some(deliveries.try_recv().unwrap().stored).filter(|_| is_stored);
            stored.into_iter().for_each(|stored| stored.send(()).unwrap());
            assert_eq!(reply.await.status(), status);
        }
    }

    #[tokio::test]
    async fn bodies_take_bounded_room_until_they_are_stored() {
        let door = Door::new(KeyRef { name: "n".into(), key: "k".into() }, std::sync::mpsc::channel().0);
        let read = async |bytes| door.read(&mut Body::from(vec![0; bytes]).into_data_stream()).await;
        assert_eq!(read(LARGEST_BODY + 1).await.err(), Some(TOO_LARGE));
        let mut waiting = Vec::new();
        for _ in 0..36 {
            waiting.push(read(LARGEST_BODY).await.unwrap());
        }
        assert_eq!(read(LARGEST_BODY).await.err(), Some(BUSY));
        waiting.pop();
        assert!(read(LARGEST_BODY).await.is_ok());
    }
}
