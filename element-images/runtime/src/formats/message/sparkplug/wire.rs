//! Sparkplug B's topics, and as much of its Protocol Buffers schema as Penstock reads.

use prost::Message;

pub const NAMESPACE: &str = "spBv1.0";

/// `spBv1.0/GROUP/KIND/NODE[/DEVICE]`.
#[derive(Clone, Copy, Debug)]
pub struct Topic<'a> {
    pub group: &'a str,
    pub kind: Kind,
    pub node: &'a str,
    pub device: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Birth,
    Data,
    Death,
}

impl<'a> Topic<'a> {
    /// `None` for a command, a host's state, and all that is not Sparkplug B.
    pub fn parse(topic: &'a [u8]) -> Option<Self> {
        let mut levels = str::from_utf8(topic).ok()?.split('/');
        let [Some(NAMESPACE), Some(group), Some(kind), Some(node), device, None] = [(); 6].map(|()| levels.next())
        else {
            return None;
        };
        let kind = match kind.strip_prefix(if device.is_some() { 'D' } else { 'N' })? {
            "BIRTH" => Kind::Birth,
            "DATA" => Kind::Data,
            "DEATH" => Kind::Death,
            _ => return None,
        };
        Some(Self { group, kind, node, device })
    }
}

#[derive(Clone, PartialEq, Message)]
pub struct Payload {
    #[prost(uint64, optional, tag = "1")]
    pub timestamp: Option<u64>,
    /// Each an encoded [`Metric`], so that what is not read of it stays as it is.
    #[prost(bytes = "vec", repeated, tag = "2")]
    pub metrics: Vec<Vec<u8>>,
    #[prost(uint64, optional, tag = "3")]
    pub seq: Option<u64>,
    #[prost(string, optional, tag = "4")]
    pub uuid: Option<String>,
    #[prost(bytes = "vec", optional, tag = "5")]
    pub body: Option<Vec<u8>>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Metric {
    #[prost(string, optional, tag = "1")]
    pub name: Option<String>,
    #[prost(uint64, optional, tag = "2")]
    pub alias: Option<u64>,
    #[prost(uint64, optional, tag = "3")]
    pub timestamp: Option<u64>,
    #[prost(uint32, optional, tag = "4")]
    pub datatype: Option<u32>,
    #[prost(bool, tag = "5")]
    pub is_historical: bool,
    #[prost(bool, tag = "7")]
    pub is_null: bool,
    #[prost(message, optional, tag = "9")]
    pub properties: Option<Properties>,
    #[prost(uint32, optional, tag = "10")]
    pub int_value: Option<u32>,
    #[prost(uint64, optional, tag = "11")]
    pub long_value: Option<u64>,
    #[prost(float, optional, tag = "12")]
    pub float_value: Option<f32>,
    #[prost(double, optional, tag = "13")]
    pub double_value: Option<f64>,
    #[prost(bool, optional, tag = "14")]
    pub boolean_value: Option<bool>,
    #[prost(string, optional, tag = "15")]
    pub string_value: Option<String>,
    #[prost(bytes = "vec", optional, tag = "16")]
    pub bytes_value: Option<Vec<u8>>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Properties {
    #[prost(string, repeated, tag = "1")]
    pub keys: Vec<String>,
    #[prost(message, repeated, tag = "2")]
    pub values: Vec<Property>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Property {
    #[prost(uint32, optional, tag = "3")]
    pub int_value: Option<u32>,
}

/// The numbers of the data types that the value's own field does not tell apart.
pub mod datatype {
    pub const INT8: u32 = 1;
    pub const INT16: u32 = 2;
    pub const INT32: u32 = 3;
    pub const INT64: u32 = 4;
    pub const BOOLEAN: u32 = 11;
    pub const DATE_TIME: u32 = 13;
    pub const BYTES: u32 = 17;
}

impl Metric {
    /// The bits of a whole number, whichever field has them.
    pub fn bits(&self) -> Option<u64> {
        self.int_value.map(u64::from).or(self.long_value)
    }
}
