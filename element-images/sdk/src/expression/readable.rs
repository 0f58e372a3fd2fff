//! Values as people read them.

use crate::Value;

const MOST_ITEMS: usize = 10;

/// A value with the symbol of its unit, which may be empty. A float gets two decimals, or as many as three digits take.
pub fn readable(value: &Value, symbol: &str) -> String {
    let number = match value {
        Value::Null => return penstock_model::resources::Placeholders::NO_VALUE.to_owned(),
        Value::Boolean(truth) => return truth.to_string(),
        Value::Text(text) => return text.to_string(),
        Value::Timestamp(time) => return time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string(),
        Value::List(items) | Value::Object(items) => {
            let mut shown: Vec<_> = items.iter().take(MOST_ITEMS).map(|item| readable(item, symbol)).collect();
            shown.extend((items.len() > MOST_ITEMS).then(|| format!("and {} more", items.len() - MOST_ITEMS)));
            return format!("[{}]", shown.join(", "));
        }
        Value::Integer(number) => number.to_string(),
        // Five decimals of a degree find a place to the metre.
        Value::Float(number) => rounded(*number, if symbol == "°" { 5 } else { 2 }),
    };
    let gap = if matches!(symbol, "" | "°") { "" } else { " " };
    format!("{number}{gap}{symbol}")
}

fn rounded(number: f64, decimals: usize) -> String {
    if number == 0.0 {
        return "0".to_owned();
    } else if !(1e-6..1e15).contains(&number.abs()) {
        return format!("{number:.2e}");
    }
    let decimals = decimals.max((2.0 - number.abs().log10().floor()) as usize);
    format!("{number:.decimals$}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_rounded_but_never_to_nothing() {
        for (number, symbol, text) in [
            (81.300_000_01, "°C", "81.3 °C"),
            (1013.256, "hPa", "1013.26 hPa"),
            (1200.0, "", "1200"),
            (99.999, "%", "100 %"),
            (-0.001_234_5, "A", "-0.00123 A"),
            (-0.0, "", "0"),
            (52.520_008_3, "°", "52.52001°"),
            (6.022e23, "", "6.02e23"),
        ] {
            assert_eq!(readable(&Value::Float(number), symbol), text);
        }
    }
}
