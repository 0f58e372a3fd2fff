//! SenML (RFC 8428), as JSON or CBOR.

use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};
use penstock_model::{
    invocation::{InputStream, Transport},
    resources::FieldSource,
    schema::Field,
    units::{Conversion, Unit},
};
use penstock_sdk::{SetupError, Time, timestamp_of};
use serde::de::DeserializeOwned;
use serde_json::{Number, value::RawValue};
use smol_str::SmolStr;

use super::{
    events::Events,
    measurements::{Fields, Gathering, Group},
    target::Target,
    tree::{Object, without_mark},
    unpacker::Placed,
};
use crate::formats::Reader;

/// CBOR's labels, from -6.
const LABELS: [&str; 15] = ["bs", "bv", "bu", "bt", "bn", "bver", "n", "u", "v", "vs", "vb", "s", "t", "ut", "vd"];
/// A time below this is relative to the message's arrival.
const FIRST_ABSOLUTE_TIME: f64 = (1 << 28) as f64;
/// RFC 8428's own version, and RFC 9100's for the secondary units.
const VERSIONS: [u64; 2] = [10, 26];
/// A base unit is looked at again for each record.
const LONGEST_UNIT: usize = 32;
const MOST_CONVERSIONS_KEPT: usize = 1000;

/// SenML's units that Penstock writes in another way.
const SPELLINGS: [(&str, &str); 14] = [
    ("/", "1"),
    ("count", "1"),
    ("beats", "1"),
    ("/100", "%"),
    ("/1000", "[ppth]"),
    ("%EL", "%"),
    ("EL", "s"),
    ("lat", "deg"),
    ("lon", "deg"),
    ("beat/min", "/min"),
    ("B", "By"),
    ("B/s", "By/s"),
    ("Bspl", "B[SPL]"),
    ("dBW", "dB[W]"),
];

pub struct Senml {
    fields: Fields,
    cbor: Reader,
    /// By field, stated unit, and whether the number is a sum.
    conversions: Conversions,
}

type Conversions = HashMap<(SmolStr, SmolStr, bool), Result<Conversion, String>>;

/// What holds for a record and all that follow it.
#[derive(Default)]
struct Base {
    /// Its place among the pack's base names.
    name: usize,
    time: f64,
    unit: Option<SmolStr>,
    value: Option<Number>,
    sum: Option<Number>,
}

struct Record<'a>(Object<'a>);

impl Senml {
    pub fn new(placed: Vec<Placed>, input: &InputStream) -> Result<Self, SetupError> {
        let cbor = Reader::new(&Transport { format: "cbor".to_owned(), ..Transport::default() }, &[])?;
        Ok(Self { fields: Fields::new(placed, input), cbor, conversions: Conversions::default() })
    }

    pub fn read(&mut self, payload: &[u8], arrival: Time, events: &mut Events) -> Result<(), String> {
        let (is_cbor, mut converted) = (matches!(payload.first(), Some(0x80..=0x9f)), Vec::new());
        if is_cbor {
            self.cbor.to_json(payload, &mut converted).map_err(|why| why.to_string())?;
        }
        let json = if is_cbor { &converted } else { without_mark(payload) };
        let records: Vec<&RawValue> =
            serde_json::from_slice(json).map_err(|_| "it is no SenML pack, which is an array in JSON or CBOR")?;
        let (mut base, mut names, mut places) = (Base::default(), vec![SmolStr::default()], HashMap::default());
        places.insert(SmolStr::default(), 0);
        let (mut gathering, arrival) = (Gathering::new(), timestamp_of(arrival));
        for (record, number) in records.into_iter().zip(1..) {
            let of_record = |why: String| format!("record {number}: {why}");
            let record = Record::new(record, is_cbor).map_err(of_record)?;
            base.update(&record).map_err(of_record)?;
            if let Some(name) = record.get::<SmolStr>("bn").map_err(of_record)? {
                base.name = *places.entry(name.clone()).or_insert(names.len());
                names.extend((base.name == names.len()).then_some(name));
            }
            if ["v", "vs", "vb", "vd", "s"].iter().all(|label| !record.0.contains_key(*label)) {
                continue;
            }
            match record.place(&base, arrival) {
                Ok((name, unit, time)) => {
                    let group = gathering.group(time, Some(base.name), &name)?;
                    for target in self.fields.named(&name) {
                        let written = record.write(&base, unit.as_ref(), target, &mut self.conversions, group);
                        written.unwrap_or_else(|why| group.spoil(target, of_record(why)));
                    }
                }
                Err(why) => gathering.group(arrival, None, "")?.flaw = Some(of_record(why)),
            }
        }
        gathering.finish(&self.fields, events, |name, out| {
            let name = name.and_then(|name| names.get(name)).filter(|name| !name.is_empty());
            for target in self.fields.sourced(FieldSource::BaseName) {
                name.iter().for_each(|name| target.text(name, out));
            }
        })
    }
}

impl Base {
    fn update(&mut self, record: &Record<'_>) -> Result<(), String> {
        if let Some(version) = record.get::<u64>("bver")?.filter(|it| *it > VERSIONS[0] && *it != VERSIONS[1]) {
            return Err(format!("version {version} of SenML is not known"));
        }
        self.time = record.get("bt")?.unwrap_or(self.time);
        self.unit = record.unit("bu")?.or(self.unit.take());
        self.value = record.get("bv")?.or(self.value.take());
        self.sum = record.get("bs")?.or(self.sum.take());
        Ok(())
    }
}

impl<'a> Record<'a> {
    fn new(json: &'a RawValue, is_cbor: bool) -> Result<Self, String> {
        let mut members: Object<'a> = serde_json::from_str(json.get()).map_err(|_| "it is not an object")?;
        if is_cbor {
            let known = |number: &str| LABELS.get(usize::try_from(number.parse::<i8>().ok()?.checked_add(6)?).ok()?);
            members =
                members.into_iter().map(|(key, value)| (known(&key).map_or(key, |it| (*it).into()), value)).collect();
        }
        match members.keys().any(|label| label.ends_with('_')) {
            true => Err("it has an extension that must be understood, and is not".to_owned()),
            false => Ok(Self(members)),
        }
    }

    fn get<T: DeserializeOwned>(&self, label: &str) -> Result<Option<T>, String> {
        let read =
            |json: &&RawValue| serde_json::from_str(json.get()).map_err(|_| format!("`{label}` is of the wrong type"));
        self.0.get(label).map_or(Ok(None), read)
    }

    fn unit(&self, label: &str) -> Result<Option<SmolStr>, String> {
        match self.get::<SmolStr>(label)? {
            Some(unit) if unit.len() > LONGEST_UNIT => Err(format!("`{label}` is too long for a unit")),
            unit => Ok(unit),
        }
    }

    /// Its name, unit and time. One without a name of its own goes by its unit.
    fn place(&self, base: &Base, arrival: Timestamp) -> Result<(SmolStr, Option<SmolStr>, Timestamp), String> {
        let unit = self.unit("u")?.or_else(|| base.unit.clone()).filter(|unit| !unit.is_empty());
        let name = self.get::<SmolStr>("n")?.filter(|name| !name.is_empty()).or_else(|| unit.clone());
        let seconds = base.time + self.get("t")?.unwrap_or(0.0);
        let start = if seconds < FIRST_ABSOLUTE_TIME { arrival } else { Timestamp::UNIX_EPOCH };
        // A float holds a date to no better than a microsecond.
        let time = start.checked_add(SignedDuration::from_micros((seconds * 1e6).round() as i64));
        Ok((name.unwrap_or_default(), unit, time.map_err(|_| "its time is no date; SenML counts in seconds")?))
    }

    fn write(
        &self,
        base: &Base,
        unit: Option<&SmolStr>,
        target: &Target,
        conversions: &mut Conversions,
        group: &mut Group,
    ) -> Result<(), String> {
        let (field, out) = (&target.field, &mut group.members);
        let other = ["vs", "vb", "vd"].iter().find_map(|label| self.0.get(*label));
        let (number, offset, is_sum) = match (self.get::<Number>("v")?, other, self.get::<Number>("s")?) {
            (Some(value), ..) => (value, &base.value, false),
            (None, Some(_), _) if unit.is_some() && field.r#type.is_number() => {
                let number = self.get::<String>("vs")?.and_then(|text| text.trim().parse().ok());
                (number.ok_or_else(|| format!("`{}` is not a number", field.name))?, &None, false)
            }
            (None, None, Some(sum)) => (sum, &base.sum, true),
            (None, other, _) => {
                target.json(other.map_or("null", |json| json.get()), out);
                return Ok(());
            }
        };
        let conversion = match unit.filter(|_| field.r#type.is_number()) {
            Some(unit) => {
                if conversions.len() >= MOST_CONVERSIONS_KEPT {
                    conversions.clear();
                }
                let known = conversions.entry((field.name.as_str().into(), unit.clone(), is_sum));
                known.or_insert_with(|| conversion(unit, is_sum, field)).clone()?
            }
            None => Conversion::IDENTITY,
        };
        let offset = offset.clone().unwrap_or_else(|| 0.into());
        let whole = number.as_i64().zip(offset.as_i64()).and_then(|(number, offset)| number.checked_add(offset));
        let float = conversion.apply([number, offset].iter().filter_map(Number::as_f64).sum());
        match whole.filter(|_| conversion.is_identity()) {
            Some(whole) => target.value(&whole.into(), out),
            None if float.is_finite() => target.value(&float.into(), out),
            None => return Err(format!("`{}` is too large", field.name)),
        }
        Ok(())
    }
}

/// A SenML unit as Penstock writes it.
pub fn unit_of_senml(stated: &str) -> &str {
    SPELLINGS.iter().find(|(theirs, _)| *theirs == stated).map_or(stated, |(_, ours)| ours)
}

/// From numbers in a SenML unit to the field's. A sum is in that unit times seconds.
fn conversion(stated: &str, is_sum: bool, field: &Field) -> Result<Conversion, String> {
    let spelling = unit_of_senml(stated);
    let (name, unit) = (&field.name, Unit::parse(spelling).ok());
    let Some(declared) = &field.unit else {
        return match unit {
            Some(_) if !["1", "pH"].contains(&spelling) && stated != "%" => {
                Err(format!("`{name}` comes in `{stated}`, but declares no unit; add `unit: {spelling}`"))
            }
            _ => Ok(Conversion::IDENTITY),
        };
    };
    if stated == "%" {
        return Err(format!(
            "`{name}` comes in `%`, which in SenML is a ratio from 0 to 1, while many devices mean percent; \
             have the device write `/100` or `/`, or declare no unit to take the numbers as they are"
        ));
    }
    let unit = if is_sum { unit.zip(Unit::parse("s").ok()).and_then(|(unit, s)| unit.times(&s).ok()) } else { unit };
    let found = unit.zip(Unit::parse(declared).ok()).and_then(|(from, to)| from.conversion_to(&to, field.difference));
    let times = if is_sum { " times seconds" } else { "" };
    found.ok_or_else(|| format!("`{name}` comes in `{stated}`{times}, which does not convert to its unit `{declared}`"))
}
