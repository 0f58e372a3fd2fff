//! Seeded events that fit a step's inputs.

use fastrand::Rng;
use penstock_model::{
    invocation::StepInput,
    schema::{Field, FieldType},
};
use penstock_runtime::formats::native;
use penstock_sdk::{Key, Slot, Time, Value, timestamp_of};

pub const SECOND: Time = 1_000_000_000;
const EVENTS_PER_INPUT: usize = 240;
const GROUPS: u64 = 6;
/// An element must not trip over quotes or other scripts.
const TEXTS: [&str; 5] = ["running", "stopped", "a \"quoted\" \\ word", "Kühlwasser, 水", "it's $HOME; 100%"];

pub struct Sample {
    pub input: usize,
    pub partition: u32,
    pub time: Time,
    /// Empty unless the step goes by its members' clocks.
    pub member: Key,
    pub values: Vec<Value>,
}

/// They are a second apart, and the inputs take turns. Each group is in one partition.
pub fn samples(inputs: &[StepInput], partitions: u32, start: Time, seed: u64) -> Vec<Sample> {
    let mut random = Rng::with_seed(seed);
    let turns = inputs.iter().enumerate().cycle().take(EVENTS_PER_INPUT * inputs.len());
    let sample = |(number, (index, input)): (usize, (usize, &StepInput))| {
        let (time, group) = (start + number as Time * SECOND, random.u64(..GROUPS));
        let values = Maker { group_by: &input.group_by, group, time }.fields(&input.fields, "", &mut random);
        let pick = |names: &[String]| -> Key {
            names.iter().filter_map(|name| Slot::find(&input.fields, name)).map(|it| it.of(&values).clone()).collect()
        };
        let member = pick(&input.member);
        let key = if member.is_empty() { pick(&input.group_by) } else { member.clone() };
        let partition =
            if key.is_empty() { number as u32 % partitions } else { native::partition_of(&key, partitions) };
        Sample { input: index, partition, time, member, values }
    };
    turns.enumerate().map(sample).collect()
}

struct Maker<'a> {
    group_by: &'a [String],
    group: u64,
    time: Time,
}

impl Maker<'_> {
    fn fields(&self, fields: &[Field], prefix: &str, random: &mut Rng) -> Vec<Value> {
        let value = |field: &Field| {
            let name = format!("{prefix}{}", field.name);
            match self.group_by.iter().position(|part| *part == name) {
                Some(_) if field.r#type == FieldType::String && field.one_of.is_empty() => {
                    format!("member-{}", self.group).as_str().into()
                }
                Some(place) => self.value(field, &name, &mut Rng::with_seed(self.group * 100 + place as u64)),
                None if field.optional && field.r#type != FieldType::Timestamp && random.u8(..10) == 0 => Value::Null,
                None => self.value(field, &name, random),
            }
        };
        fields.iter().map(value).collect()
    }

    fn value(&self, field: &Field, name: &str, random: &mut Rng) -> Value {
        let range = field.range.unwrap_or_default();
        // Unless it is stated, one that latitudes are in too.
        let min = range.min.or(range.max.map(|max| max - 90.0)).unwrap_or(0.0);
        let max = range.max.unwrap_or(min + 90.0);
        let share = random.f64();
        let number = min * (1.0 - share) + max * share;
        let (listed, within) = (random.choice(&field.one_of), |number: f64| number.min(max).max(min));
        match field.r#type {
            FieldType::Boolean => listed.and_then(|it| it.as_bool()).unwrap_or(random.bool()).into(),
            FieldType::Integer => listed
                .and_then(|it| it.as_i64())
                .unwrap_or(number.round().min(max.floor()).max(min.ceil()) as i64)
                .into(),
            FieldType::Float => {
                listed.and_then(|it| it.as_f64()).unwrap_or(within((number * 100.0).round() / 100.0)).into()
            }
            FieldType::String => listed.and_then(|it| it.as_str()).or(random.choice(TEXTS)).into(),
            FieldType::Timestamp => timestamp_of(self.time).into(),
            FieldType::Object => Value::Object(self.fields(&field.fields, &format!("{name}."), random).into()),
            FieldType::List => {
                let items = field.items.iter().flat_map(|items| std::iter::repeat_n(items, 4));
                Value::List(items.map(|items| self.value(items, name, random)).collect())
            }
        }
    }
}
