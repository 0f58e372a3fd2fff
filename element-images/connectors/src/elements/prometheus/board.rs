//! The latest values for each set of labels, in Prometheus' text format.

use std::{
    collections::BTreeMap,
    fmt::Write,
    sync::Arc,
    time::{Duration, Instant},
};

use penstock_model::schema::{Field, FieldType};
use penstock_sdk::{Event, Time, Value};
use serde::Deserialize;

use super::names;
use crate::storing::{Leaf, caption, text_of};

const LONGEST_LABELS: usize = 2048;
/// A full board is searched for expired series no more often than this.
const SWEEP_EVERY: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Parameters {
    fields: Option<Vec<String>>,
    #[serde(default)]
    labels: Vec<String>,
    prefix: String,
    expire_after: penstock_model::duration::Duration,
    max_series: usize,
}

pub struct Layout {
    labels: Vec<(String, Leaf)>,
    values: Vec<Leaf>,
    /// The name and the help of the event's time, and then of each of `values`.
    gauges: Vec<(String, String)>,
    expire_after: Duration,
    max_series: usize,
}

impl Layout {
    pub fn new(parameters: Parameters, fields: &[Field]) -> Self {
        let Parameters { fields: chosen, labels, prefix, expire_after, max_series } = parameters;
        let mut rest = Leaf::all(fields);
        let labels = Leaf::take(&mut rest, &labels);
        rest.retain(|leaf| leaf.field.r#type.is_number() || leaf.field.r#type == FieldType::Boolean);
        let values = chosen.map_or(rest, |chosen| Leaf::take(&mut Leaf::all(fields), &chosen));
        let help = |leaf: &Leaf| format!("{} {}", leaf.field.name, caption(&leaf.field)).replace('\n', " ");
        let helps = ["The time of the latest event.".to_owned()].into_iter().chain(values.iter().map(help));
        let helps = helps.map(|help| help.trim().replace('\\', r"\\"));
        let gauges = names::gauges(&values).into_iter().map(|name| format!("{prefix}_{name}")).zip(helps).collect();
        let labels = names::labels(&labels).into_iter().zip(labels).collect();
        Self { labels, values, gauges, expire_after: expire_after.into(), max_series }
    }

    fn labels_of(&self, values: &[Value]) -> String {
        let label = |(name, leaf): &(String, Leaf)| {
            let value = text_of(&leaf.encoder, leaf.of(values));
            format!("{name}=\"{}\"", value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"))
        };
        self.labels.iter().map(label).collect::<Vec<_>>().join(",")
    }
}

pub struct Board {
    layout: Arc<Layout>,
    members: BTreeMap<String, Member>,
    swept: Option<Instant>,
}

struct Member {
    time: Time,
    heard: Instant,
    /// One for each gauge.
    values: Vec<Option<f64>>,
}

impl Board {
    pub fn new(layout: Arc<Layout>) -> Self {
        Self { layout, members: BTreeMap::new(), swept: None }
    }

    /// Keeps the values if they still mean the same.
    pub fn adopt(&mut self, layout: Arc<Layout>) {
        let labels = |layout: &Layout| layout.labels.iter().map(|(name, _)| name.clone()).collect::<Vec<_>>();
        if layout.gauges != self.layout.gauges || labels(&layout) != labels(&self.layout) {
            self.members.clear();
        }
        self.layout = layout;
    }

    /// `clock` is `now` as an event's time.
    pub fn set(&mut self, event: Event<'_>, now: Instant, clock: Time) -> Result<(), String> {
        let labels = self.layout.labels_of(event.values);
        if labels.len() > LONGEST_LABELS {
            return Err(format!("its labels have more than {LONGEST_LABELS} bytes; leave long texts out of `labels`"));
        }
        // An event from the future must not keep the following ones out.
        let time = event.time.min(clock);
        match self.members.get(&labels) {
            Some(member) if member.time > time => return Ok(()),
            Some(_) => {}
            None => self.make_room(now)?,
        }
        let number = |leaf: &Leaf| match leaf.of(event.values) {
            Value::Boolean(truth) => Some(f64::from(*truth)),
            value => value.as_f64(),
        };
        let values = [Some(event.time as f64 / 1e9)].into_iter().chain(self.layout.values.iter().map(number)).collect();
        self.members.insert(labels, Member { time, heard: now, values });
        Ok(())
    }

    fn make_room(&mut self, now: Instant) -> Result<(), String> {
        let most = self.layout.max_series;
        let is_full = |board: &Self| (board.members.len() + 1) * board.layout.gauges.len() > most;
        if is_full(self) && self.swept.is_none_or(|swept| now.duration_since(swept) >= SWEEP_EVERY) {
            self.sweep(now);
        }
        match is_full(self) {
            true => {
                Err(format!("its labels would make more than {most} series; raise `maxSeries`, or use fewer `labels`"))
            }
            false => Ok(()),
        }
    }

    fn sweep(&mut self, now: Instant) {
        self.members.retain(|_, member| now.duration_since(member.heard) < self.layout.expire_after);
        self.swept = Some(now);
    }

    pub fn page(&mut self, now: Instant) -> String {
        self.sweep(now);
        let mut page = String::new();
        // Writing to a String cannot fail.
        for (place, (name, help)) in self.layout.gauges.iter().enumerate() {
            let _ = writeln!(page, "# HELP {name} {help}\n# TYPE {name} gauge");
            for (labels, member) in &self.members {
                if let Some(Some(value)) = member.values.get(place) {
                    let _ = writeln!(page, "{name}{{{labels}}} {value:?}");
                }
            }
        }
        page
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::storing::testing::fields;

    #[test]
    fn the_newest_value_shows_until_it_expires_and_makes_room() {
        let fields = fields(json!([{"name": "pump", "type": "string"}, {"name": "on", "type": "boolean"}]));
        let with = json!({"labels": ["pump"], "prefix": "p", "expireAfter": "1m", "maxSeries": 2});
        let mut board = Board::new(Arc::new(Layout::new(serde_json::from_value(with).unwrap(), &fields)));
        let (start, minute) = (Instant::now(), Duration::from_secs(60));
        let set = |board: &mut Board, pump: &str, on: bool, time, now| {
            board.set(Event { input: 0, time, values: &[pump.into(), on.into()] }, now, 100)
        };
        for (on, time, shown) in [(true, 50, 1), (false, 40, 1), (false, 9999, 0), (true, 100, 1)] {
            set(&mut board, "a", on, time, start).unwrap();
            assert!(board.page(start).ends_with(&format!("p_on{{pump=\"a\"}} {shown}.0\n")), "at {time}");
        }
        assert!(set(&mut board, "b", true, 0, start + minute / 2).unwrap_err().contains("maxSeries"));
        set(&mut board, "b", true, 0, start + minute).unwrap();
        assert!(!board.page(start + 2 * minute).contains("pump="));
    }
}
