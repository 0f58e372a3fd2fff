//! What people tend to mean by a field's name.

use penstock_connectors::reading::table::header::unit_readings;

/// Words of a name, and the unit that each stands for at the end of a name.
type Units = &'static [(&'static str, &'static str)];

/// The words that tell a meaning, that meaning, and the units whose names are too short to trust without it.
const MEANINGS: [(&str, &str, Units); 16] = [
    ("lat latitude", "geo:lat", &[("", "deg")]),
    ("lon lng longitude", "geo:long", &[("", "deg")]),
    ("alt altitude elevation", "geo:alt", LENGTHS),
    ("temp temperature thermocouple", "quantitykind:Temperature", &[("c", "Cel"), ("f", "[degF]"), ("k", "K")]),
    ("pressure", "quantitykind:Pressure", &[]),
    ("humidity rh", "quantitykind:RelativeHumidity", &[]),
    ("speed velocity", "quantitykind:Speed", &[("ms", "m/s")]),
    ("accel acceleration accelerometer", "quantitykind:Acceleration", &[("g", "[g]")]),
    ("voltage", "quantitykind:Voltage", &[("v", "V"), ("mv", "mV"), ("kv", "kV")]),
    ("power", "quantitykind:Power", &[("w", "W")]),
    ("energy", "quantitykind:Energy", &[("j", "J")]),
    ("flow flowrate", "quantitykind:VolumeFlowRate", &[]),
    ("distance length", "quantitykind:Length", LENGTHS),
    ("mass weight", "quantitykind:Mass", &[("g", "g"), ("t", "t")]),
    ("duration latency elapsed", "quantitykind:Time", &[("s", "s"), ("min", "min"), ("h", "h")]),
    ("amperage current", "quantitykind:ElectricCurrent", &[("a", "A"), ("ma", "mA")]),
];
const LENGTHS: Units = &[("m", "m"), ("mi", "[mi_i]")];
const UNITS: [(&str, &str); 32] = [
    ("celsius degc", "Cel"),
    ("fahrenheit degf", "[degF]"),
    ("kelvin", "K"),
    ("deg degrees", "deg"),
    ("pct percent %", "%"),
    ("ppm", "[ppm]"),
    ("bar", "bar"),
    ("mbar", "mbar"),
    ("pa", "Pa"),
    ("hpa", "hPa"),
    ("kpa", "kPa"),
    ("psi", "psi"),
    ("kmh kph", "km/h"),
    ("mph", "mph"),
    ("mps", "m/s"),
    ("rpm", "rpm"),
    ("hz", "Hz"),
    ("volts", "V"),
    ("amps", "A"),
    ("watts", "W"),
    ("kw", "kW"),
    ("kwh", "kW.h"),
    ("lpm", "L/min"),
    ("kg", "kg"),
    ("km", "km"),
    ("mm", "mm"),
    ("cm", "cm"),
    ("meters metres", "m"),
    ("ft feet", "ft"),
    ("miles", "[mi_i]"),
    ("ms millis", "ms"),
    ("sec secs seconds", "s"),
];
const TIMES: &str = "time timestamp datetime date ts t epoch at when created updated";
const IDENTIFIERS: &str = "id serial device sensor machine station vehicle meter asset host pump unit tag";
/// With these, a number is not the measurement that the rest of its name speaks of.
const NOT_MEASURED: &str = "id count code status index number no";

pub fn meaning_and_unit(name: &str) -> (Option<&'static str>, Option<&'static str>) {
    let words = words(name);
    let Some(last) = words.last().filter(|last| !is_among(last, NOT_MEASURED)) else { return (None, None) };
    // `current` is as often an adjective: `currentPage`.
    let tells = |word: &String, list| {
        is_among(word, list) && (word != "current" || word == last || is_among(last, "a ma amps"))
    };
    let meaning = MEANINGS.iter().find(|(list, ..)| words.iter().any(|word| tells(word, list)));
    let own_units = meaning.into_iter().flat_map(|(.., units)| *units);
    let mut units = own_units.chain(&UNITS).filter(|(list, _)| list.is_empty() || is_among(last, list));
    (meaning.map(|(_, term, _)| *term), units.next().map(|(_, unit)| *unit))
}

/// The unit in `Flow m3/h` or `Oil °C`. A word of mere letters is too often something else.
pub fn written_unit(name: &str) -> Option<String> {
    let (_, last) = name.rsplit_once([' ', '_']).filter(|(_, last)| last.contains(['/', '°', '²', '³']))?;
    unit_readings(last).first().map(ToString::to_string)
}

pub fn is_time(name: &str) -> bool {
    words(name).iter().any(|word| is_among(word, TIMES))
}

pub fn is_identifier(name: &str) -> bool {
    words(name).last().is_some_and(|word| is_among(word, IDENTIFIERS))
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// `oilTemp2_F` is `oil`, `temp`, `f`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for letter in name.replace("kWh", "kwh").replace("kW", "kw").replace("kPa", "kpa").replace("hPa", "hpa").chars() {
        spaced.extend((after_lower && letter.is_uppercase()).then_some(' '));
        spaced.push(if letter.is_alphabetic() || letter == '%' { letter } else { ' ' });
        after_lower = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}
