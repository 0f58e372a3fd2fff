//! The names of gauges and labels. Dashboards and alerts rely on them, so these rules never change.

use penstock_model::units::Unit;

use crate::storing::{Leaf, Naming};

const TIME: &str = "event_timestamp_seconds";
const NAMING: Naming = Naming { clean: plain, reserved: &[], longest: 200, ignores_case: false };

/// Parts of QUDT's names, spelt out as Prometheus' conventions ask. Any other part is used as it is, in lower case.
#[rustfmt::skip]
const WORDS: [(&str, &str); 26] = [
    ("DEG_C", "celsius"), ("DEG_F", "fahrenheit"), ("K", "kelvin"), ("DEG", "degrees"), ("RAD", "radians"),
    ("SEC", "seconds"), ("MIN", "minutes"), ("HR", "hours"), ("DAY", "days"), ("HZ", "hertz"), ("REV", "revolutions"),
    ("M", "meters"), ("M2", "square_meters"), ("M3", "cubic_meters"), ("L", "liters"), ("MI", "miles"), ("FT", "feet"),
    ("GM", "grams"), ("N", "newtons"), ("PA", "pascals"), ("J", "joules"), ("W", "watts"), ("V", "volts"),
    ("A", "amperes"), ("OHM", "ohms"), ("BYTE", "bytes"),
];

/// That of the event's time, and then one for each leaf.
pub fn gauges(leaves: &[Leaf]) -> Vec<String> {
    let name = |leaf: &Leaf| {
        let ending = leaf.field.unit.as_deref().map(|unit| format!("_{}", spelt_out(unit))).unwrap_or_default();
        if leaf.field.name.ends_with(&ending) { leaf.field.name.clone() } else { leaf.field.name.clone() + &ending }
    };
    let wanted: Vec<String> = leaves.iter().map(name).collect();
    NAMING.names([TIME].into_iter().chain(wanted.iter().map(String::as_str)))
}

pub fn labels(leaves: &[Leaf]) -> Vec<String> {
    labels_for(leaves.iter().map(|leaf| leaf.field.name.as_str()))
}

/// Alerts are labelled by this too, so that they match the gauges of the same things.
pub fn labels_for<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let clean = |name: &str| match plain(name) {
        name if name.starts_with(|it: char| it.is_ascii_digit()) => format!("_{name}"),
        name => name,
    };
    Naming { clean, ..NAMING }.names(names)
}

/// Its runs of ASCII letters and digits, joined by underscores.
fn plain(name: &str) -> String {
    name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|run| !run.is_empty()).collect::<Vec<_>>().join("_")
}

fn spelt_out(unit: &str) -> String {
    let Some(name) = Unit::parse(unit).ok().and_then(|unit| unit.qudt_name()) else {
        return plain(&unit.replace('/', "_per_").replace('%', "_percent_"));
    };
    let parts: Vec<&str> = name.split('-').collect();
    let above = parts.iter().position(|part| *part == "PER").unwrap_or(parts.len());
    let word = |(place, part): (usize, &&str)| {
        // A prefix, as in `KiloW`, ends with the last small letter.
        let (prefix, symbol) = part.split_at(part.rfind(|it: char| it.is_ascii_lowercase()).map_or(0, |at| at + 1));
        let Some((_, plural)) = WORDS.iter().find(|(known, _)| *known == symbol) else { return part.to_lowercase() };
        let singular = plural.strip_suffix('s').filter(|_| place + 1 != above && symbol != "DEG_C");
        prefix.to_lowercase() + singular.unwrap_or(plural)
    };
    parts.iter().enumerate().map(word).collect::<Vec<_>>().join("_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_spelt_out_however_they_were_written() {
        for (unit, words) in [
            ("°C", "celsius"),
            ("CEL", "celsius"),
            ("L/min", "liters_per_minute"),
            ("m3/h", "cubic_meters_per_hour"),
            ("kWh", "kilowatt_hours"),
            ("rpm", "revolutions_per_minute"),
            ("%", "percent"),
            ("mbar", "millibar"),
            ("barg", "barg"),
        ] {
            assert_eq!(spelt_out(unit), words, "{unit}");
        }
    }
}
