//! Units of measure: UCUM codes, UN/CEFACT codes, QUDT terms and everyday symbols, and conversions between them.

mod atoms;
mod conversion;
mod error;
mod grammar;
mod kinds;
mod names;
mod quantity;
mod ratio;
mod size;
mod symbol;
#[cfg(test)]
mod tests;

use std::{fmt, str::FromStr, sync::Arc};

use self::{
    atoms::ATOMS,
    error::Cause,
    grammar::{Factors, Reading},
    ratio::Ratio,
    size::Size,
};
pub use self::{
    conversion::{Conversion, compare},
    error::UnitError,
    quantity::Quantity,
};

/// The most characters in a unit.
const MAX_LENGTH: usize = 128;

/// Everyday spellings that the grammar would read otherwise, or not at all.
const SPELLINGS: [(&str, &str); 7] = [
    ("bar(g)", "barg"),
    ("bar(a)", "bar"),
    ("mbar(g)", "mbarg"),
    ("kPa(g)", "kPag"),
    ("MPa(g)", "MPag"),
    ("dB(A)", "dBA"),
    ("r/min", "rpm"),
];

/// A unit of measure. It is shown as it was written, and equals every other spelling of itself.
#[derive(Clone)]
pub struct Unit {
    text: Arc<str>,
    reading: Arc<Reading>,
}

impl Unit {
    pub fn parse(text: &str) -> Result<Self, UnitError> {
        let text = text.trim();
        let refuse = |cause| UnitError::new(text, cause);
        if text.chars().nth(MAX_LENGTH).is_some() {
            return Err(refuse(Cause::TooLong));
        }
        let definition = match names::qudt_name(text) {
            Some(name) => names::by_qudt_name(name).ok_or_else(|| refuse(Cause::UnknownQudtName))?,
            None => other_reading(text).unwrap_or(text),
        };
        let reading = grammar::read(definition, &ATOMS).map_err(|flaw| refuse(Cause::Grammar(flaw)))?;
        Ok(Self { text: text.into(), reading: reading.into() })
    }

    /// The unit of a UN/CEFACT code, even one that reads like a symbol, spelt as UCUM has it.
    pub fn of_code(code: &str) -> Option<Self> {
        let text = names::by_code(code)?;
        Self::parse(&if other_reading(text).is_some() { format!("({text})") } else { text.to_owned() }).ok()
    }

    /// The unit of plain numbers.
    pub fn one() -> Self {
        Self { text: "1".into(), reading: Reading::one().into() }
    }

    /// `None` if the units measure different things. A difference converts without the units' offsets.
    pub fn conversion_to(&self, to: &Self, difference: bool) -> Option<Conversion> {
        // As for all the values of one field, in an aggregate.
        if Arc::ptr_eq(&self.reading, &to.reading) {
            return Conversion::new(Ratio::whole(1.0), Ratio::ZERO);
        }
        let (from, to) = (self.size(), to.size());
        let offset = if difference { Ratio::ZERO } else { from.zero.minus(to.zero).per(to.scale) };
        Conversion::new(from.factor_to(to)?, offset)
    }

    pub fn converts_to(&self, other: &Self) -> bool {
        self.conversion_to(other, true).is_some()
    }

    /// Its zero is not nothing, as with `Cel` and `barg`.
    pub fn has_offset(&self) -> bool {
        self.size().zero.above != 0.0
    }

    /// The unit of the same size without an offset: `K` for `Cel`, `bar` for `barg`.
    pub fn as_difference(&self) -> Self {
        self.has_offset().then(|| self.pow(1).ok()).flatten().unwrap_or_else(|| self.clone())
    }

    /// It has no dimension, as with `%` and `ppm`. Angles have one.
    pub fn is_ratio(&self) -> bool {
        self.size().dimension.is_empty()
    }

    /// What it measures, for messages: "a temperature".
    pub fn measures(&self) -> String {
        kinds::describe(&self.size().dimension)
    }

    /// The name of QUDT's term for it, such as `DEG_C`, if QUDT has one that is built from the same parts.
    pub fn qudt_name(&self) -> Option<&'static str> {
        names::qudt_name_of(&self.text, &self.reading)
    }

    /// The unit of a product. Here, and in [`Self::per`] and [`Self::pow`], a unit with an offset is a difference.
    pub fn times(&self, other: &Self) -> Result<Self, UnitError> {
        self.times_power(other, 1)
    }

    pub fn per(&self, other: &Self) -> Result<Self, UnitError> {
        self.times_power(other, -1)
    }

    pub fn pow(&self, exponent: i32) -> Result<Self, UnitError> {
        Self::one().times_power(self, exponent)
    }

    fn times_power(&self, other: &Self, exponent: i32) -> Result<Self, UnitError> {
        let mut factors: Factors = self.reading.factors.clone();
        grammar::multiply(&mut factors, &other.reading.factors, exponent)
            .map_err(|flaw| UnitError::new(&format!("({self}).({other}){exponent}"), Cause::Grammar(flaw)))?;
        let text = grammar::write(&factors);
        // A litre squared must not come back as the UN/CEFACT code `L2`.
        Self::parse(&if other_reading(&text).is_some() { format!("({text})") } else { text })
    }

    fn size(&self) -> &Size {
        &self.reading.size
    }
}

/// The definition of a text that the grammar must not read itself.
/// A UN/CEFACT code yields to a symbol (`MW`), but wins over a power (`C26`) or a number (`59`).
fn other_reading(text: &str) -> Option<&'static str> {
    let spelling = SPELLINGS.iter().find(|(spelling, _)| *spelling == text).map(|(_, definition)| *definition);
    spelling.or_else(|| names::by_code(text).filter(|_| ATOMS.find(text).is_none()))
}

impl PartialEq for Unit {
    fn eq(&self, other: &Self) -> bool {
        self.conversion_to(other, false).is_some_and(|conversion| conversion.is_identity())
    }
}

impl FromStr for Unit {
    type Err = UnitError;

    fn from_str(text: &str) -> Result<Self, UnitError> {
        Self::parse(text)
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Debug for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Unit({self})")
    }
}
