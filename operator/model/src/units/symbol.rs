//! Units as people write them: `°C` for `Cel`, `CEL` and `unit:DEG_C`, and `m³/h` for `m3.h-1`.

use super::{ATOMS, Unit, names, other_reading};

/// Symbols whose everyday form the table of atoms does not have, or not as the first without brackets.
#[rustfmt::skip]
const EVERYDAY: [(&str, &str); 22] = [
    ("Cel", "°C"), ("degC", "°C"), ("[degF]", "°F"), ("degF", "°F"), ("deg", "°"), ("Ohm", "Ω"), ("ohm", "Ω"),
    ("By", "B"), ("l", "L"), ("Ao", "Å"), ("[g]", "g"), ("[pi]", "π"), ("[iU]", "IU"), ("[IU]", "IU"), ("[Btu]", "Btu"),
    ("B[SPL]", "B SPL"), ("B[V]", "BV"), ("B[mV]", "BmV"), ("B[uV]", "BµV"), ("B[W]", "BW"), ("Nm3", "Nm³"),
    ("[gal_br]", "imp gal"),
];

impl Unit {
    /// Its everyday symbol; empty for the unit of plain numbers.
    pub fn symbol(&self) -> String {
        let definition = names::qudt_name(&self.text).and_then(names::by_qudt_name);
        let definition = definition.or_else(|| other_reading(&self.text)).unwrap_or(&self.text);
        // Among the factors, a level has become its difference: `Cel` is `K`.
        let bare = definition.split('{').next().unwrap_or(definition);
        if ATOMS.find(bare).is_some() {
            return everyday(bare);
        }
        let side = |sign: i32| {
            let factors = self.reading.factors.iter().filter(|(_, power)| power.signum() == sign);
            factors.map(|(symbol, power)| raised(everyday(symbol), power.abs())).collect::<Vec<_>>()
        };
        let (above, below) = (side(1).join("·"), side(-1));
        match below.as_slice() {
            [] => above,
            [one] => format!("{above}/{one}"),
            _ => format!("{above}/({})", below.join("·")),
        }
    }
}

fn everyday(symbol: &str) -> String {
    let prefix = ATOMS.spelt_out(symbol).0;
    let atom = &symbol[prefix.len()..];
    let known = EVERYDAY.iter().find(|(code, _)| *code == atom).map(|(_, everyday)| *everyday);
    let without_brackets = || {
        let (_, name) = ATOMS.names.iter().find(|(other, _)| *other == atom && atom.contains('['))?;
        let plain = ATOMS.names.iter().find(|(other, same)| same == name && !other.contains('['));
        Some(plain.map_or(*name, |(plain, _)| plain))
    };
    format!("{}{}", if prefix == "u" { "µ" } else { prefix }, known.or_else(without_brackets).unwrap_or(atom))
}

fn raised(mut symbol: String, power: i32) -> String {
    if power > 1 {
        let digits = power.to_string();
        symbol.extend(digits.chars().filter_map(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit.to_digit(10)? as usize)));
    }
    symbol
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_write_a_unit_has_the_everyday_symbol() {
        let cases = "Cel °C, CEL °C, unit:DEG_C °C, °C °C, [degF] °F, Cel{oil} °C, m3.h-1 m³/h, MQH m³/h, km/h km/h, \
            [psi] psi, barg barg, kPa(g) kPag, mm[Hg] mmHg, uS/cm µS/cm, µm µm, kOhm kΩ, [mi_i]/h mi/h, deg °, % %, \
            W/(m2.K) W/(m²·K), N.m N·m, /min /min, rpm rpm, [ppm] ppm, MBy MB, Nm3/h Nm³/h, dB[SPL] dB SPL, 1 , {count} ";
        for (written, symbol) in cases.split(", ").map(|case| case.split_once(' ').unwrap()) {
            assert_eq!(Unit::parse(written).unwrap().symbol(), symbol, "{written}");
        }
        for (name, ..) in names::table() {
            let symbol = Unit::parse(&format!("unit:{name}")).unwrap().symbol();
            assert!(!symbol.contains(['[', '{']), "{name} is {symbol}");
        }
    }
}
