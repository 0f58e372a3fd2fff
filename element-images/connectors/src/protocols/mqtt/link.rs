//! A connection to an MQTT broker. The step's own thread reads, so what it has no time for waits in the broker.

use std::time::Duration;

use bytes::{Bytes, BytesMut};
use penstock_runtime::connect::Unavailable;
use rumqttc_v5::mqttbytes::v5::{
    ConnAckProperties, Connect, ConnectAuth, ConnectProperties, ConnectReturnCode, Disconnect, DisconnectReasonCode,
    Packet,
};
use tokio::{
    io::{self, AsyncReadExt, AsyncWriteExt, ReadHalf, WriteHalf},
    sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
    time::timeout,
};

use super::packets::{self, Heard, Packets, Version};
use crate::protocols::peer::{Cutter, PING_EVERY, Peer, Socket};

/// After one and a half times this without a packet, a broker takes a client for gone.
const KEEP_ALIVE_SECONDS: u16 = 30;
/// How long a broker keeps messages for an ingest pod that is away.
const SESSION_SECONDS: u32 = 7 * 24 * 3600;
/// How many messages a broker may send ahead of our acknowledgements.
const RECEIVE_AHEAD: u16 = 8192;
const READ_AT_ONCE: usize = 64 * 1024;
const PING: [u8; 2] = [0xc0, 0];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Its session outlasts it, and it pings by itself.
    Receiving,
    /// It ends any session of its name, and leaves none.
    Passing,
}

pub struct Link {
    /// What a broker of version 5 has said about itself.
    pub limits: Option<ConnAckProperties>,
    packets: Packets,
    reader: ReadHalf<Box<dyn Socket>>,
    unsent: BytesMut,
    writer: UnboundedSender<Bytes>,
    _cutter: Cutter,
}

impl Link {
    pub async fn open(peer: &Peer, purpose: Purpose) -> Result<Self, Unavailable> {
        let versions: &[Version] = match peer.broker.mqtt_version.as_deref() {
            None => &[Version::V5, Version::V3],
            Some("3.1.1") => &[Version::V3],
            Some(_) => &[Version::V5],
        };
        for version in versions {
            if let Some(link) = Self::greet(peer, purpose, *version).await? {
                return Ok(link);
            }
        }
        Err(peer.outage("speaks another version of MQTT; see to the Broker's `mqttVersion`"))
    }

    /// `None` if the broker does not speak this version.
    async fn greet(peer: &Peer, purpose: Purpose, version: Version) -> Result<Option<Self>, Unavailable> {
        let auth = peer.login()?.map_or(ConnectAuth::None, |(username, password)| ConnectAuth::UsernamePassword {
            username,
            password: password.into(),
        });
        let (socket, _cutter, _) = peer.dial().await?;
        let ((reader, half), (writer, queue)) = (io::split(socket), unbounded_channel());
        let lasts = purpose == Purpose::Receiving;
        tokio::spawn(write(half, queue, if lasts { PING_EVERY } else { Duration::MAX }));
        let (packets, unsent) = (Packets::new(version), BytesMut::new());
        let mut link = Self { limits: None, packets, reader, unsent, writer, _cutter };

        let properties = lasts.then(|| ConnectProperties {
            session_expiry_interval: Some(SESSION_SECONDS),
            receive_maximum: Some(RECEIVE_AHEAD),
            ..ConnectProperties::new()
        });
        let client_id = peer.client.clone();
        let connect = Connect { keep_alive: KEEP_ALIVE_SECONDS, client_id, clean_start: !lasts, properties };
        link.put(Packet::Connect(connect, None, auth))
            .map_err(|why| peer.outage(format!("cannot be greeted: {why}")))?;
        link.flush();
        let answer = peer.awaited(link.next(peer)).await?.map_err(|why| {
            Unavailable::new(format!("{why}; it may need other settings of `tls` or `mqttVersion` in the Broker"))
        });
        match answer? {
            Heard::WrongVersion => Ok(None),
            Heard::Packet(Packet::ConnAck(ack)) => match ack.code {
                ConnectReturnCode::Success => Ok(Some(Self { limits: ack.properties, ..link })),
                ConnectReturnCode::UnsupportedProtocolVersion => Ok(None),
                code => Err(peer.outage(format!("refuses the connection: {code:?}"))),
            },
            _ => Err(peer.outage("does not answer as an MQTT broker would")),
        }
    }

    pub fn version(&self) -> Version {
        self.packets.version
    }

    /// It goes out with the next [`Self::flush`].
    pub fn put(&mut self, packet: Packet) -> Result<(), String> {
        packets::write(self.packets.version, packet, &mut self.unsent)
    }

    /// Does not wait. That the connection is lost shows in reading.
    pub fn flush(&mut self) {
        if !self.unsent.is_empty() {
            let _ = self.writer.send(self.unsent.split().freeze());
        }
    }

    /// The next packet among what has been read.
    pub fn take(&mut self, peer: &Peer) -> Result<Option<Heard>, Unavailable> {
        match self.packets.take().map_err(|why| peer.lost(why))? {
            Some(Heard::Packet(Packet::Disconnect(farewell))) => Err(match farewell.reason_code {
                DisconnectReasonCode::SessionTakenOver => peer.lost(format!(
                    "another client is named `{}`; give each installation's Broker its own `clientName`",
                    peer.client
                )),
                code => peer.lost(format!("it has hung up: {code:?}")),
            }),
            heard => Ok(heard),
        }
    }

    /// Nothing is lost if this is cancelled.
    pub async fn read(&mut self, peer: &Peer) -> Result<(), Unavailable> {
        self.packets.bytes.reserve(READ_AT_ONCE);
        match self.reader.read_buf(&mut self.packets.bytes).await {
            Ok(0) => Err(peer.lost("it has hung up")),
            read => read.map(drop).map_err(|why| peer.lost(why)),
        }
    }

    pub async fn next(&mut self, peer: &Peer) -> Result<Heard, Unavailable> {
        loop {
            match self.take(peer)? {
                Some(heard) => return Ok(heard),
                None => self.read(peer).await?,
            }
        }
    }

    /// Waits for the broker to hang up, by when it has read our last acknowledgements.
    pub async fn close(mut self) {
        if self.put(Packet::Disconnect(Disconnect::new(DisconnectReasonCode::NormalDisconnection))).is_ok() {
            self.flush();
            let _ = io::copy(&mut self.reader, &mut io::sink()).await;
        }
    }
}

/// Runs beside the step, so that the broker hears from it while it waits for Kafka.
async fn write(
    mut socket: WriteHalf<Box<dyn Socket>>,
    mut queue: UnboundedReceiver<Bytes>,
    ping_after: Duration,
) -> io::Result<()> {
    while let Some(bytes) = timeout(ping_after, queue.recv()).await.unwrap_or(Some(Bytes::from_static(&PING))) {
        socket.write_all(&bytes).await?;
        socket.flush().await?;
    }
    Ok(())
}
