//! A WebSocket's client. The topic is the path. The protocol has no acknowledgements, and keeps nothing for later.

use std::{sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use futures::{
    SinkExt, StreamExt,
    stream::{SplitSink, SplitStream},
};
use penstock_runtime::{
    Reason,
    connect::{Inbox, Message, Receipt, Unavailable, secrets},
};
use tokio::{
    sync::{
        OwnedSemaphorePermit, Semaphore,
        mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
    },
    time::{Instant, sleep},
};
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{
        ClientRequestBuilder, Error, Message as Frame,
        protocol::{WebSocketConfig, frame::coding::CloseCode},
    },
};

use super::{
    line::Connection,
    peer::{Cutter, DEAD_AFTER, PING_EVERY, Peer, Socket},
    publisher::{Manner, Outgoing, Outlet},
    subscriber::{Gathering, Inlet},
};

/// How much may wait for Kafka before reading stops; and the largest message that costs no connection.
const MOST_BYTES: usize = 16 * 1024 * 1024;

type Stream = WebSocketStream<Box<dyn Socket>>;
/// It takes room in the queue until it is dropped.
type Queued = (Result<Frame, Error>, OwnedSemaphorePermit);

/// What comes from the server. A task reads it, so that the server's pings are answered while the step is busy.
struct Incoming {
    queue: UnboundedReceiver<Queued>,
    _cutter: Cutter,
}

async fn connect(peer: &Peer, wanted: fn(&Frame) -> bool) -> Result<(SplitSink<Stream, Frame>, Incoming), Unavailable> {
    let basic = peer.login()?.map(|(username, password)| BASE64_STANDARD.encode(format!("{username}:{password}")));
    basic.iter().for_each(|pair| secrets::conceal(pair));
    let authorization = peer.token()?.map(|it| format!("Bearer {it}")).or(basic.map(|it| format!("Basic {it}")));
    let (socket, _cutter, endpoint) = peer.dial().await?;
    let path = format!("{}/{}", endpoint.path, peer.topic().trim_start_matches('/'));
    let is_usual = endpoint.port == if endpoint.is_encrypted { 443 } else { 80 };
    let url = format!("ws://{}{path}", if is_usual { endpoint.host.clone() } else { endpoint.to_string() });
    let url = url.parse().map_err(|why| Unavailable::new(format!("`{path}` is no path of a URL: {why}")))?;
    let request = authorization
        .into_iter()
        .fold(ClientRequestBuilder::new(url), |it, value| it.with_header("Authorization", value));
    let limits = WebSocketConfig::default().max_message_size(Some(MOST_BYTES)).max_frame_size(Some(MOST_BYTES));
    let opened = peer.awaited(client_async_with_config(request, socket, Some(limits))).await?;
    let (stream, _) = opened.map_err(|why| peer.outage(format!("opens no WebSocket at {path}: {why}")))?;
    let ((sink, frames), (sender, queue)) = (stream.split(), unbounded_channel());
    tokio::spawn(read(frames, wanted, sender));
    Ok((sink, Incoming { queue, _cutter }))
}

async fn read(mut frames: SplitStream<Stream>, wanted: fn(&Frame) -> bool, queue: UnboundedSender<Queued>) {
    let room = Arc::new(Semaphore::new(MOST_BYTES));
    while let Some(frame) = frames.next().await {
        let is_last = frame.is_err();
        if frame.as_ref().is_ok_and(|frame| !wanted(frame)) {
            continue;
        }
        let size = (frame.as_ref().map_or(0, Frame::len) + 128).min(MOST_BYTES);
        let Ok(permit) = room.clone().acquire_many_owned(size as u32).await else { return };
        if queue.send((frame, permit)).is_err() || is_last {
            return;
        }
    }
}

pub struct WebSocketInlet {
    incoming: Incoming,
    heard_at: Instant,
}

impl Connection for WebSocketInlet {}

impl Inlet for WebSocketInlet {
    type Lasting = ();

    async fn open(peer: &Peer, _: &mut Inbox) -> Result<Self, Unavailable> {
        let (mut sink, incoming) = connect(peer, |_| true).await?;
        tokio::spawn(async move {
            while sink.send(Frame::Ping(Bytes::new())).await.is_ok() {
                sleep(PING_EVERY).await;
            }
        });
        Ok(Self { incoming, heard_at: Instant::now() })
    }

    async fn receive(
        &mut self,
        peer: &Peer,
        (): &mut (),
        inbox: &mut Inbox,
        wait: Duration,
    ) -> Result<(), Unavailable> {
        let key = peer.topic().trim_start_matches('/').split('?').next().map(str::as_bytes);
        let mut gathering = Gathering::new(wait);
        while let Some(queued) = gathering.next(inbox, self.incoming.queue.recv()).await {
            self.heard_at = Instant::now();
            match queued.map(|(frame, _)| frame) {
                Some(Ok(frame @ (Frame::Text(_) | Frame::Binary(_)))) => {
                    inbox.push(Message { key, headers: &[], payload: &frame.into_data() });
                }
                Some(Ok(Frame::Close(_))) | None => return Err(peer.lost("it has hung up")),
                Some(Ok(_)) => {}
                Some(Err(why)) => {
                    if matches!(why, Error::Capacity(_) | Error::Utf8(_)) {
                        inbox.set_aside(Reason::Refused, format!("a message cannot be read: {why}"), b"");
                    }
                    return Err(peer.lost(why));
                }
            }
        }
        if self.heard_at.elapsed() < DEAD_AFTER { Ok(()) } else { Err(peer.silent()) }
    }
}

pub struct WebSocketOutlet {
    sink: SplitSink<Stream, Frame>,
    incoming: Incoming,
    is_text: bool,
    pings: u64,
}

impl Connection for WebSocketOutlet {
    async fn close(mut self) {
        let _ = self.sink.close().await;
    }
}

impl Outlet for WebSocketOutlet {
    type Lasting = ();

    async fn open(peer: &Peer, manner: &Manner, (): &mut ()) -> Result<Self, Unavailable> {
        let (sink, incoming) = connect(peer, |frame| frame.is_pong() || frame.is_close()).await?;
        Ok(Self { sink, incoming, is_text: manner.is_text, pings: 0 })
    }

    async fn send(&mut self, peer: &Peer, messages: &[Outgoing], receipt: &mut Receipt) -> Result<(), Unavailable> {
        for Outgoing { payload, .. } in messages {
            let text = str::from_utf8(payload).ok().filter(|_| self.is_text);
            let frame = text.map_or_else(|| Frame::binary(payload.clone()), Frame::text);
            if peer.awaited(self.sink.feed(frame)).await?.is_err() {
                break;
            }
        }
        match (self.ping(peer).await?, messages) {
            (Ok(()), _) => messages.iter().for_each(|message| receipt.accept(message.place)),
            (Err(Some(CloseCode::Size)), [only]) => {
                let outage = peer.outage("hangs up on a message that is too large for it");
                receipt.refuse(only.place, &outage);
                return Err(outage);
            }
            (Err(code), _) => return Err(hung_up(peer, code).blaming_event()),
        }
        Ok(())
    }

    async fn check(&mut self, peer: &Peer) -> Result<(), Unavailable> {
        self.ping(peer).await?.map_err(|code| hung_up(peer, code))
    }
}

impl WebSocketOutlet {
    /// By its answer the server has read all that was sent. The outer failure is silence, the inner a lost connection.
    async fn ping(&mut self, peer: &Peer) -> Result<Result<(), Option<CloseCode>>, Unavailable> {
        self.pings += 1;
        let mark = Bytes::from(self.pings.to_string());
        let answer = async {
            // If this fails, the queue says why.
            let _ = self.sink.send(Frame::Ping(mark.clone())).await;
            loop {
                match self.incoming.queue.recv().await {
                    Some((Ok(Frame::Pong(echo)), _)) if echo == mark => return Ok(()),
                    Some((Ok(Frame::Close(farewell)), _)) => return Err(farewell.map(|it| it.code)),
                    Some((Ok(_), _)) => {}
                    Some((Err(_), _)) | None => return Err(None),
                }
            }
        };
        peer.awaited(answer).await
    }
}

fn hung_up(peer: &Peer, code: Option<CloseCode>) -> Unavailable {
    peer.lost(format!("it has hung up{}", code.map(|code| format!(" with code {code}")).unwrap_or_default()))
}
