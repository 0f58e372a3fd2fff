//! Where a device keeps a value, which values one request can fetch, and how words become numbers.

use std::{fmt, ops::Range};

use penstock_model::schema::FieldType;
use penstock_sdk::Value;
use serde::Deserialize;

use crate::adapting::{finite, widened};

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Register {
    pub field: String,
    #[serde(flatten)]
    pub address: Address,
    r#type: Option<Kind>,
    bit: Option<u8>,
    scale: Option<f64>,
    offset: Option<f64>,
    word_order: Option<WordOrder>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Address {
    Coil(u16),
    DiscreteInput(u16),
    InputRegister(u16),
    HoldingRegister(u16),
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Int16,
    Uint16,
    Int32,
    Uint32,
    Int64,
    Uint64,
    Float32,
    Float64,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum WordOrder {
    HighFirst,
    LowFirst,
}

/// What one request reads.
#[derive(Debug, PartialEq)]
pub struct Block {
    pub start: Address,
    pub count: u16,
    /// By their places in the list of registers, in the order of their addresses.
    pub members: Vec<usize>,
}

impl Address {
    pub fn number(self) -> u16 {
        let (Self::Coil(it) | Self::DiscreteInput(it) | Self::InputRegister(it) | Self::HoldingRegister(it)) = self;
        it
    }

    /// The protocol's limit for one request.
    fn most_at_once(self) -> usize {
        if matches!(self, Self::Coil(_) | Self::DiscreteInput(_)) { 2000 } else { 125 }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let table = match self {
            Self::Coil(_) => "coil",
            Self::DiscreteInput(_) => "discrete input",
            Self::InputRegister(_) => "input register",
            Self::HoldingRegister(_) => "holding register",
        };
        write!(f, "{table} {}", self.number())
    }
}

impl Register {
    pub fn span(&self) -> Range<usize> {
        let width = match self.r#type {
            None | Some(Kind::Int16 | Kind::Uint16) => 1,
            Some(Kind::Int32 | Kind::Uint32 | Kind::Float32) => 2,
            Some(Kind::Int64 | Kind::Uint64 | Kind::Float64) => 4,
        };
        let start = usize::from(self.address.number());
        start..start + width
    }

    /// `words` are those of its [span](Self::span); a coil is a word of 0 or 1.
    pub fn value(&self, words: &[u16], usual: WordOrder, wanted: FieldType) -> Result<Value, String> {
        let append = |bits: u64, word: &u16| (bits << 16) | u64::from(*word);
        let bits = match self.word_order.unwrap_or(usual) {
            WordOrder::HighFirst => words.iter().fold(0, append),
            WordOrder::LowFirst => words.iter().rev().fold(0, append),
        };
        let whole: i128 = match self.r#type {
            None => return Ok(((bits >> (self.bit.unwrap_or(0) % 16)) & 1 == 1).into()),
            Some(Kind::Float32) => return Ok(self.scaled(widened(f32::from_bits(bits as u32)))),
            Some(Kind::Float64) => return Ok(self.scaled(f64::from_bits(bits))),
            Some(Kind::Int16) => (bits as i16).into(),
            Some(Kind::Int32) => (bits as i32).into(),
            Some(Kind::Int64) => (bits as i64).into(),
            Some(Kind::Uint16 | Kind::Uint32 | Kind::Uint64) => bits.into(),
        };
        match wanted {
            FieldType::Float => Ok(self.scaled(whole as f64)),
            _ => i64::try_from(whole).map(Value::from).map_err(|_| "is too large for an integer field".to_owned()),
        }
    }

    /// Decimal factors are applied as whole numbers and rounded once, so that 233 tenths are 23.3.
    fn scaled(&self, raw: f64) -> Value {
        let (scale, offset) = (self.scale.unwrap_or(1.0), self.offset.unwrap_or(0.0));
        let is_whole = |shift: &f64| [scale, offset].iter().all(|it| (it * shift).round() / shift == *it);
        finite(match (0..10).map(|digits| 10f64.powi(digits)).find(is_whole) {
            Some(shift) => (raw * (scale * shift).round() + (offset * shift).round()) / shift,
            None => raw * scale + offset,
        })
    }
}

/// Joins only what touches, since a device may refuse an address in a gap. No value is cut in two.
pub fn blocks(registers: &[Register], members: impl Iterator<Item = usize>) -> Vec<Block> {
    let mut members: Vec<_> = members.collect();
    members.sort_by_key(|&member| registers[member].address);
    let mut blocks: Vec<Block> = Vec::new();
    for member in members {
        let (address, span) = (registers[member].address, registers[member].span());
        let reach = |block: &Block| span.end - usize::from(block.start.number());
        let joins = |block: &Block| {
            std::mem::discriminant(&block.start) == std::mem::discriminant(&address)
                && span.start <= usize::from(block.start.number()) + usize::from(block.count)
                && reach(block) <= address.most_at_once()
        };
        match blocks.last_mut().filter(|block| joins(block)) {
            Some(block) => {
                block.count = block.count.max(reach(block) as u16);
                block.members.push(member);
            }
            None => blocks.push(Block { start: address, count: span.len() as u16, members: vec![member] }),
        }
    }
    blocks
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn register(mut entry: serde_json::Value) -> Register {
        entry["field"] = json!("f");
        serde_json::from_value(entry).unwrap()
    }

    #[test]
    fn words_become_what_the_device_meant() {
        let read = |mut entry: serde_json::Value, words: &[u16], wanted| {
            entry["holdingRegister"] = json!(0);
            register(entry).value(words, WordOrder::HighFirst, wanted)
        };
        let float = |entry, words| read(entry, words, FieldType::Float).unwrap();
        assert_eq!(float(json!({"type": "int16", "scale": 0.1, "offset": -40}), &[633]), 23.3.into());
        assert_eq!(float(json!({"type": "int16", "scale": 0.01}), &[0xFFFF]), (-0.01).into());
        assert_eq!(float(json!({"type": "float32", "wordOrder": "lowFirst"}), &[0xCCCD, 0x3DCC]), 0.1.into());
        assert_eq!(float(json!({"type": "float32"}), &[0x7FC0, 0]), Value::Null);
        let integer = |kind, words| read(json!({"type": kind}), words, FieldType::Integer);
        assert_eq!(integer("int64", &[0x20, 0, 0, 1]), Ok(9_007_199_254_740_993.into()));
        assert_eq!(integer("int32", &[0xFFFF, 0xFFFE]), Ok((-2).into()));
        assert!(integer("uint64", &[0x8000, 0, 0, 0]).is_err());
        let bit = |bit| read(json!({"bit": bit}), &[0x8002], FieldType::Boolean).unwrap();
        assert_eq!([bit(0), bit(1), bit(15)], [false.into(), true.into(), true.into()]);
    }

    #[test]
    fn neighbours_are_read_together_within_the_limits() {
        let floats = (0..63).rev().map(|index| json!({"holdingRegister": 2 * index, "type": "float32"}));
        let others = [127, 127, 65535].map(|address| json!({"holdingRegister": address, "bit": 0}));
        let coils = (0..2001).map(|address| json!({"coil": address}));
        let beside = [json!({"inputRegister": 126, "type": "int16"})];
        let registers: Vec<_> = floats.chain(others).chain(coils).chain(beside).map(register).collect();
        let found = blocks(&registers, 0..registers.len());
        let found: Vec<_> = found.iter().map(|block| (block.start, block.count, block.members.len())).collect();
        use Address::*;
        let holding = [(0, 124, 62), (124, 2, 1), (127, 1, 2), (65535, 1, 1)];
        assert_eq!(found[..3], [(Coil(0), 2000, 2000), (Coil(2000), 1, 1), (InputRegister(126), 1, 1)]);
        assert_eq!(found[3..], holding.map(|(start, count, members)| (HoldingRegister(start), count, members)));
    }
}
