//! The units that a picker offers. Any other can still be typed.

use penstock_model::units::Unit;
use serde::Serialize;

/// Each as people write it in a manifest, then its name.
const EVERYDAY: &str = "\
    °C degree Celsius, °F degree Fahrenheit, K kelvin, K/min kelvin per minute, K/s kelvin per second, \
    bar bar, barg bar above the atmosphere, mbar millibar, Pa pascal, hPa hectopascal, kPa kilopascal, MPa megapascal, \
    psi pound per square inch, psig psi above the atmosphere, mmHg millimetre of mercury, atm atmosphere, \
    bar/s bar per second, L/min litre per minute, L/s litre per second, L/h litre per hour, \
    m3/h cubic metre per hour, m3/s cubic metre per second, gpm US gallon per minute, cfm cubic foot per minute, \
    kg/s kilogram per second, kg/h kilogram per hour, t/h tonne per hour, % percent, ppm part per million, \
    mm millimetre, cm centimetre, m metre, km kilometre, µm micrometre, in inch, ft foot, mi mile, m2 square metre, \
    mL millilitre, L litre, m3 cubic metre, gal US gallon, g gram, kg kilogram, t tonne, lb pound, \
    mg/L milligram per litre, kg/m3 kilogram per cubic metre, µg/m3 microgram per cubic metre, \
    ms millisecond, s second, min minute, h hour, d day, Hz hertz, kHz kilohertz, /min per minute, \
    rpm revolution per minute, deg degree, rad radian, deg/s degree per second, \
    mm/s millimetre per second, m/s metre per second, km/h kilometre per hour, mph mile per hour, \
    m/s2 metre per second squared, [g] standard gravity, N newton, kN kilonewton, N.m newton metre, \
    J joule, kJ kilojoule, MJ megajoule, Wh watt hour, kWh kilowatt hour, MWh megawatt hour, \
    W watt, kW kilowatt, MW megawatt, hp horsepower, W/m2 watt per square metre, mA milliampere, A ampere, \
    kA kiloampere, Ah ampere hour, mV millivolt, V volt, kV kilovolt, Ohm ohm, kOhm kiloohm, \
    µS/cm microsiemens per centimetre, mPa.s millipascal second, lx lux, dB decibel, pH pH, \
    By byte, kBy kilobyte, MBy megabyte, MiBy mebibyte, GiBy gibibyte, Mbit/s megabit per second";

#[derive(Clone, Debug, Serialize)]
pub struct UnitChoice {
    /// As a manifest has it.
    pub id: String,
    pub name: String,
    /// "a temperature".
    pub measures: String,
    /// The place of the unit that was asked about, if this is another spelling of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same: Option<usize>,
}

/// The everyday units that convert to one of `like`, and those themselves; without any, all.
pub fn everyday(like: &[Unit]) -> Vec<UnitChoice> {
    let choice = |unit: &Unit, name: &str| UnitChoice {
        id: unit.to_string(),
        name: name.to_owned(),
        measures: unit.measures(),
        same: like.iter().position(|other| other == unit && other.symbol() == unit.symbol()),
    };
    let listed = EVERYDAY.split(", ").filter_map(|entry| entry.split_once(' '));
    let listed = listed.filter_map(|(text, name)| Some((Unit::parse(text).ok()?, name)));
    let fitting = listed.filter(|(unit, _)| like.is_empty() || like.iter().any(|other| unit.converts_to(other)));
    let mut found: Vec<_> = fitting.map(|(unit, name)| choice(&unit, name)).collect();
    for (index, unit) in like.iter().enumerate() {
        if found.iter().all(|listed| listed.same != Some(index)) {
            found.insert(0, choice(unit, ""));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_unit_can_be_read() {
        let unread =
            EVERYDAY.split(", ").filter(|entry| entry.split(' ').next().is_none_or(|it| Unit::parse(it).is_err()));
        assert_eq!(unread.collect::<Vec<_>>(), [""; 0]);
    }
}
