//! The packets of both versions, in the terms of version 5.

use bytes::{Buf, BytesMut};
use rumqttc_v4::mqttbytes::{self as bytes4, v4};
use rumqttc_v5::mqttbytes::{self as bytes5, v5};

/// Of a larger packet only this much is kept, which is more than Kafka takes.
const LARGEST: usize = 1 << 20;
/// That number, as a packet states its length.
const LARGEST_ENCODED: [u8; 3] = [0x80, 0x80, 0x40];
const PUBLISH: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    V3,
    V5,
}

#[derive(Debug)]
pub enum Heard {
    Packet(v5::Packet),
    /// A message that can only be acknowledged and set aside, and why.
    Unusable(v5::Publish, String),
    /// Mosquitto refuses a message for its size with a code that the standard does not allow there.
    TooLarge(u16),
    /// A broker of version 3.1.1 has refused version 5.
    WrongVersion,
}

/// Cuts what has been read into packets.
pub struct Packets {
    pub version: Version,
    pub bytes: BytesMut,
    /// What is still to come of a packet that is too large.
    excess: usize,
}

impl Packets {
    pub fn new(version: Version) -> Self {
        Self { version, bytes: BytesMut::new(), excess: 0 }
    }

    /// `None` until a whole one is there.
    pub fn take(&mut self) -> Result<Option<Heard>, String> {
        let skipped = self.excess.min(self.bytes.len());
        self.bytes.advance(skipped);
        self.excess -= skipped;
        let Some((head, length)) = lengths(&self.bytes)? else { return Ok(None) };
        if self.bytes.len() < head + length.min(LARGEST) {
            return Ok(None);
        }
        let mut frame = self.bytes.split_to(head + length.min(LARGEST));
        if length > LARGEST {
            self.excess = length - LARGEST;
            let start = [&frame[..1], &LARGEST_ENCODED[..], &frame[head..]].concat();
            let why = format!("it has {length} bytes, which is too much for Kafka; send smaller ones");
            return self.salvage(&start, why).map(Some);
        }
        match (self.version, &frame[..]) {
            (Version::V3, _) => from_v3(v4::Packet::read(&mut frame, usize::MAX).map_err(|why| why.to_string())?),
            (Version::V5, [0x20, 2, _, 1]) => Ok(Heard::WrongVersion),
            (Version::V5, [0x40, 3..0x80, high, low, 0x95, ..]) => {
                Ok(Heard::TooLarge(u16::from_be_bytes([*high, *low])))
            }
            (Version::V5, &[first, ..]) if first >> 4 == PUBLISH => {
                let frame = frame.freeze();
                match v5::Publish::read(bytes5::FixedHeader::new(first, head - 1, length), frame.clone()) {
                    Ok(message) => Ok(Heard::Packet(v5::Packet::Publish(message))),
                    Err(why) => self.salvage(&frame, format!("its properties cannot be read: {why}")),
                }
            }
            (Version::V5, _) => v5::Packet::read(&mut frame, None).map(Heard::Packet).map_err(|why| why.to_string()),
        }
        .map(Some)
    }

    /// Finds a message's topic and id. At worst, its properties are taken for the start of its payload.
    fn salvage(&self, frame: &[u8], why: String) -> Result<Heard, String> {
        if frame[0] >> 4 != PUBLISH {
            return Err(format!("a packet of type {} is malformed", frame[0] >> 4));
        }
        if self.version == Version::V5
            && let Ok(v5::Packet::Publish(message)) = v5::Packet::read(&mut frame.into(), None)
        {
            return Ok(Heard::Unusable(message, why));
        }
        match v4::Packet::read(&mut frame.into(), usize::MAX) {
            Ok(v4::Packet::Publish(message)) => Ok(Heard::Unusable(upgraded(message), why)),
            _ => Err("a message's topic is malformed".to_owned()),
        }
    }
}

/// Of the first packet's fixed header, and of its rest.
fn lengths(bytes: &[u8]) -> Result<Option<(usize, usize)>, String> {
    let mut length = 0;
    for (place, byte) in bytes.iter().skip(1).take(4).enumerate() {
        length |= usize::from(byte & 0x7f) << (7 * place);
        if byte & 0x80 == 0 {
            return Ok(Some((place + 2, length)));
        }
    }
    if bytes.len() > 4 { Err("a packet's length is malformed".to_owned()) } else { Ok(None) }
}

fn upgraded(v4::Publish { dup, qos, retain, topic, pkid, payload }: v4::Publish) -> v5::Publish {
    v5::Publish { dup, qos, retain, topic, pkid, payload, properties: None }
}

fn from_v3(packet: v4::Packet) -> Result<Heard, String> {
    Ok(Heard::Packet(match packet {
        v4::Packet::Publish(message) => v5::Packet::Publish(upgraded(message)),
        v4::Packet::PubAck(ack) => v5::Packet::PubAck(v5::PubAck::new(ack.pkid, None)),
        v4::Packet::PingResp => v5::Packet::PingResp,
        v4::Packet::ConnAck(v4::ConnAck { session_present, code }) => {
            let code = match code {
                v4::ConnectReturnCode::Success => v5::ConnectReturnCode::Success,
                v4::ConnectReturnCode::RefusedProtocolVersion => v5::ConnectReturnCode::UnsupportedProtocolVersion,
                v4::ConnectReturnCode::BadClientId => v5::ConnectReturnCode::ClientIdentifierNotValid,
                v4::ConnectReturnCode::ServiceUnavailable => v5::ConnectReturnCode::ServerUnavailable,
                v4::ConnectReturnCode::BadUserNamePassword => v5::ConnectReturnCode::BadUserNamePassword,
                v4::ConnectReturnCode::NotAuthorized => v5::ConnectReturnCode::NotAuthorized,
            };
            v5::Packet::ConnAck(v5::ConnAck { session_present, code, properties: None })
        }
        v4::Packet::SubAck(v4::SubAck { pkid, return_codes }) => {
            let codes = return_codes.into_iter().map(|code| match code {
                v4::SubscribeReasonCode::Success(qos) => v5::SubscribeReasonCode::Success(qos),
                v4::SubscribeReasonCode::Failure => v5::SubscribeReasonCode::Failure,
            });
            v5::Packet::SubAck(v5::SubAck { pkid, return_codes: codes.collect(), properties: None })
        }
        v4::Packet::UnsubAck(ack) => {
            v5::Packet::UnsubAck(v5::UnsubAck { pkid: ack.pkid, reasons: Vec::new(), properties: None })
        }
        other => return Err(format!("a {:?} packet is out of place", other.packet_type())),
    }))
}

/// In version 3.1.1, what only version 5 can say is left out.
pub fn write(version: Version, packet: v5::Packet, out: &mut BytesMut) -> Result<(), String> {
    let start = out.len();
    let written = match version {
        Version::V5 => packet.write(out, None).map_err(|why: bytes5::Error| why.to_string()),
        Version::V3 => to_v3(packet).write(out, usize::MAX).map_err(|why: bytes4::Error| why.to_string()),
    };
    written.map(drop).inspect_err(|_| out.truncate(start))
}

fn to_v3(packet: v5::Packet) -> v4::Packet {
    match packet {
        v5::Packet::Connect(v5::Connect { keep_alive, client_id, clean_start, .. }, _, auth) => {
            let auth = match auth {
                v5::ConnectAuth::UsernamePassword { username, password } => {
                    v4::ConnectAuth::UsernamePassword { username, password }
                }
                _ => v4::ConnectAuth::None,
            };
            v4::Packet::Connect(v4::Connect {
                keep_alive,
                client_id,
                clean_session: clean_start,
                last_will: None,
                auth,
            })
        }
        v5::Packet::Publish(v5::Publish { dup, qos, retain, topic, pkid, payload, .. }) => {
            v4::Packet::Publish(v4::Publish { dup, qos, retain, topic, pkid, payload })
        }
        v5::Packet::Subscribe(v5::Subscribe { pkid, filters, .. }) => {
            let filters = filters.into_iter().map(|filter| v4::SubscribeFilter::new(filter.path, filter.qos));
            v4::Packet::Subscribe(v4::Subscribe { pkid, filters: filters.collect() })
        }
        v5::Packet::Unsubscribe(v5::Unsubscribe { pkid, filters, .. }) => {
            v4::Packet::Unsubscribe(v4::Unsubscribe { pkid, topics: filters })
        }
        v5::Packet::PubAck(ack) => v4::Packet::PubAck(v4::PubAck::new(ack.pkid)),
        v5::Packet::PingReq => v4::Packet::PingReq,
        // We send no other.
        _ => v4::Packet::Disconnect,
    }
}

#[cfg(test)]
mod tests {
    use bytes5::QoS;

    use super::*;

    fn message(pkid: u16, size: usize) -> v5::Packet {
        v5::Packet::Publish(v5::Publish { pkid, ..v5::Publish::new("a/b", QoS::AtLeastOnce, vec![b'x'; size], None) })
    }

    #[test]
    fn a_message_that_is_too_large_is_passed_over_in_bounded_memory() {
        let mut random = fastrand::Rng::with_seed(7);
        for version in [Version::V3, Version::V5] {
            let mut sent = BytesMut::new();
            for (pkid, size) in [(1, 10), (2, 5 * LARGEST), (3, 200), (4, LARGEST), (5, 0)] {
                write(version, message(pkid, size), &mut sent).unwrap();
            }
            let (mut packets, mut heard) = (Packets::new(version), Vec::new());
            while !sent.is_empty() {
                let piece = if random.bool() { 1 } else { random.usize(1..100_000) };
                packets.bytes.extend_from_slice(&sent.split_to(piece.min(sent.len())));
                while let Some(packet) = packets.take().unwrap() {
                    heard.push(match packet {
                        Heard::Packet(v5::Packet::Publish(it)) => (it.pkid, Some(it.payload.len())),
                        Heard::Unusable(it, _) => (it.pkid, None),
                        other => panic!("{other:?}"),
                    });
                }
                assert!(packets.bytes.len() <= LARGEST + 5);
            }
            assert_eq!(heard, [(1, Some(10)), (2, None), (3, Some(200)), (4, None), (5, Some(0))]);
        }
    }

    #[test]
    fn a_message_with_broken_properties_can_still_be_acknowledged() {
        let mut packets = Packets::new(Version::V5);
        packets.bytes.extend_from_slice(&[0x32, 9, 0, 1, b'a', 0, 7, 2, 0x7f, 0, b'x']);
        assert!(matches!(packets.take(), Ok(Some(Heard::Unusable(v5::Publish { pkid: 7, .. }, _)))));
    }

    #[test]
    fn no_bytes_cause_a_panic() {
        let mut random = fastrand::Rng::with_seed(7);
        for round in 0..20_000 {
            let mut packets = Packets::new(if round % 2 == 0 { Version::V3 } else { Version::V5 });
            let length = random.u8(..12);
            packets.bytes.extend([random.u8(..16) << 4 | random.choice([0, 2]).unwrap(), length]);
            packets.bytes.extend((0..length).map(|_| if random.bool() { random.u8(..4) } else { random.u8(..) }));
            while let Ok(Some(_)) = packets.take() {}
        }
    }
}
