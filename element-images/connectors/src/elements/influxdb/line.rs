//! InfluxDB's line protocol.

use penstock_model::schema::Field;
use penstock_runtime::connect::Numbered;
use penstock_sdk::{Value, time_of};

use crate::storing::{ID, Leaf, Naming, text_of};

/// What ends a name or a tag's value.
const SEPARATORS: [char; 3] = [',', '=', ' '];
/// The protocol cannot carry these in every place of a name, and names that start with `_` are the server's.
const NAMING: Naming = Naming {
    clean: |name| {
        name.replace(|it: char| it.is_control() || "\\\"".contains(it), "_").trim_start_matches('_').to_owned()
    },
    reserved: &[ID, "time"],
    longest: 255,
    ignores_case: false,
};

pub struct Lines {
    measurement: String,
    /// Each with its escaped name.
    tags: Vec<(String, Leaf)>,
    fields: Vec<(String, Leaf)>,
}

impl Lines {
    pub fn new(measurement: &str, fields: &[Field], tags: &[String]) -> Self {
        let mut fields = Leaf::all(fields);
        let tags = Leaf::take(&mut fields, tags);
        let names = NAMING.names(tags.iter().chain(&fields).map(|leaf| leaf.field.name.as_str()));
        let mut names = names.iter().map(|name| escaped(name, &SEPARATORS));
        let mut named = |leaves: Vec<Leaf>| leaves.into_iter().filter_map(|leaf| Some((names.next()?, leaf))).collect();
        Self { measurement: escaped(measurement, &[',', ' ']), tags: named(tags), fields: named(fields) }
    }

    /// Fails for a tag that would be misread.
    pub fn line(&self, numbered: &Numbered<'_>) -> Result<String, String> {
        let (values, time) = (numbered.event.values, numbered.event.time);
        let mut line = self.measurement.clone();
        for (name, leaf) in &self.tags {
            let value = tag(&text_of(&leaf.encoder, leaf.of(values))).ok_or_else(|| {
                let name = &leaf.field.name;
                format!("line protocol cannot carry the backslash in the tag `{name}`; leave that field out of `tags`")
            })?;
            if !value.is_empty() {
                line.extend([",", name, "=", &value]);
            }
        }
        line.extend([" ", ID, "=\"", &numbered.id(), "\""]);
        for (name, leaf) in &self.fields {
            let value = leaf.of(values);
            let text = text_of(&leaf.encoder, value);
            match value {
                Value::Null => {}
                // It is the point's own.
                Value::Timestamp(at) if leaf.field.name == "time" && time_of(*at) == time => {}
                Value::Integer(_) => line.extend([",", name, "=", &text, "i"]),
                Value::Float(_) | Value::Boolean(_) => line.extend([",", name, "=", &text]),
                _ => line.extend([",", name, "=\"", &escaped(&text, &['"', '\\']), "\""]),
            }
        }
        Ok(format!("{line} {time}\n"))
    }
}

/// A line break is written as InfluxDB's own clients write it. A backslash has no escape in a tag: it is itself before
/// an ordinary character, and before any other the server's versions disagree.
fn tag(value: &str) -> Option<String> {
    let is_ordinary = |next: char| !SEPARATORS.contains(&next) && next != '"' && !next.is_control();
    let is_clear = value.split('\\').skip(1).all(|after| after.starts_with(is_ordinary));
    is_clear.then(|| escaped(value, &SEPARATORS).replace('\n', r"\n").replace('\r', r"\r").replace('\t', r"\t"))
}

fn escaped(text: &str, special: &[char]) -> String {
    text.chars().flat_map(|it| special.contains(&it).then_some('\\').into_iter().chain([it])).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::storing::testing::{ORIGIN, fields, numbered};

    #[test]
    fn values_stay_text_and_tags_that_cannot_are_refused() {
        let fields = fields(json!([
            {"name": "a=b", "type": "string"}, {"name": "n", "type": "integer"}, {"name": "x\\", "type": "string"},
        ]));
        let lines = Lines::new("m, n", &fields, &["a=b".to_owned()]);
        let line = |tag: &str| lines.line(&numbered(7, 5, &[tag.into(), i64::MAX.into(), "\"\\\n".into()]));
        let rest = format!("penstock_id=\"{ORIGIN}-0-7-0-0\",n=9223372036854775807i,x_=\"\\\"\\\\\n\" 5\n");
        assert_eq!(line("C:\\x y\nz").unwrap(), format!(r"m\,\ n,a\=b=C:\x\ y\nz {rest}"));
        assert_eq!(line("").unwrap(), format!(r"m\,\ n {rest}"));
        assert!(["x\\", "x\\,y", "x\\\\y", "x\\\n"].iter().all(|tag| line(tag).is_err()));
    }
}
