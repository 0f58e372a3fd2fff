//! Numbers with units: what counts as one, and how they compare and combine.

use std::{cmp::Ordering, fmt};

use oxsdatatypes::{DayTimeDuration, Decimal, Double};
use penstock_sdk::model::{
    sparql::{NUMBERS, Operator, QUANTITY_VALUE},
    units::{Unit, compare},
};
use spareval::ExpressionTerm;

use super::{Node, Scene, Solver, Stop, expressions::Valued, node::Kind};

/// The names that QUDT 1.1 and the Ontology of Units of Measure have for everyday units, in small letters.
#[rustfmt::skip]
const SPELT_OUT: [(&str, &str); 33] = [
    ("degreecelsius", "Cel"), ("degreecentigrade", "Cel"), ("degreefahrenheit", "[degF]"), ("kelvin", "K"),
    ("meter", "m"), ("kilometer", "km"), ("centimeter", "cm"), ("millimeter", "mm"), ("inch", "[in_i]"),
    ("foot", "[ft_i]"), ("mileinternational", "[mi_i]"), ("meterpersecond", "m/s"), ("meterpersecond-time", "m/s"),
    ("kilometerperhour", "km/h"), ("mileperhour", "mph"), ("knot", "[kn_i]"), ("pascal", "Pa"), ("hectopascal", "hPa"),
    ("bar", "bar"), ("millibar", "mbar"), ("percent", "%"), ("degreeangle", "deg"), ("degree", "deg"),
    ("secondtime", "s"), ("hour", "h"), ("kilogram", "kg"), ("liter", "L"), ("watt", "W"), ("kilowatt", "kW"),
    ("kilowatthour", "kWh"), ("volt", "V"), ("ampere", "A"), ("hertz", "Hz"),
];

#[derive(Clone, PartialEq)]
pub(super) struct Quantity {
    pub value: f64,
    pub unit: Unit,
    /// `None` where nothing says whether it is a level or a difference; it is then what it meets.
    pub is_difference: Option<bool>,
}

/// By its code, its symbol or its IRI.
pub(super) fn unit_named(name: &str) -> Option<Unit> {
    Unit::parse(name).ok().or_else(|| {
        let (namespace, local) = name.rsplit_once(['#', '/'])?;
        let local = local.to_lowercase().replace("metre", "meter").replace("litre", "liter");
        let is_known = namespace.contains("qudt.org/") || namespace.contains("ontology-of-units-of-measure.org/");
        Unit::parse(SPELT_OUT.iter().find(|(spelt, _)| is_known && *spelt == local)?.1).ok()
    })
}

impl Quantity {
    /// `as_difference` is what the other side is, if that is known.
    pub fn value_in(&self, unit: &Unit, as_difference: Option<bool>) -> Valued<f64> {
        let Some(fitting) = self.unit.conversion_to(unit, self.is_difference.or(as_difference).unwrap_or(false)) else {
            let (own, other) = (self.unit.measures(), unit.measures());
            return Err(Stop::misread(format!("{self} is {own}, and is held against {other} in `{unit}`")));
        };
        let is_other_kind = self.is_difference.zip(as_difference).is_some_and(|(own, other)| own != other);
        if is_other_kind && (self.unit.has_offset() || unit.has_offset()) {
            return Err(Stop::misread(format!(
                "{self} is held against `{unit}`, but one is a level and the other a difference; say which is meant \
                 with epa:level(…), epa:difference(…) or a field's `difference`"
            )));
        }
        Ok(fitting.apply(self.value))
    }

    pub fn as_duration(&self) -> Valued {
        let seconds = self.value_in(&second()?, None)?;
        let seconds: Decimal = format!("{seconds:.9}").parse().map_err(|_| Stop::Error)?;
        Ok(ExpressionTerm::DayTimeDurationLiteral(DayTimeDuration::new(seconds)).into())
    }

    fn plus(self, other: Self) -> Valued<Self> {
        let rank = |it: &Self| it.is_difference.map_or(1, |is_difference| 2 * u8::from(is_difference));
        let (base, added) = if rank(&other) < rank(&self) { (other, self) } else { (self, other) };
        let added = added.value_in(&base.unit, added.is_difference.or(Some(true)))?;
        Ok(Self { value: base.value + added, ..base })
    }

    fn minus(self, other: Self) -> Valued<Self> {
        let is_shift = other.is_difference.unwrap_or(self.is_difference == Some(true) || !other.unit.has_offset());
        let value = self.value - other.value_in(&self.unit, if is_shift { Some(true) } else { self.is_difference })?;
        Ok(Self { value, is_difference: if is_shift { self.is_difference } else { Some(true) }, ..self })
    }

    fn times(self, other: Self, divides: bool) -> Valued {
        if let Some(level) =
            [&self, &other].into_iter().find(|it| it.unit.has_offset() && it.is_difference != Some(true))
        {
            return Err(Stop::misread(format!(
                "{level} does not count from zero; first convert it with epa:quantity(…, UNIT)"
            )));
        }
        let (value, unit) = match divides {
            true => (self.value / other.value, self.unit.per(&other.unit)),
            false => (self.value * other.value, self.unit.times(&other.unit)),
        };
        let product =
            Self { value, unit: unit.map_err(|error| Stop::misread(error.to_string()))?, is_difference: None };
        Ok(if product.unit.is_ratio() { Node::float(product.value_in(&Unit::one(), None)?) } else { product.into() })
    }
}

fn second() -> Valued<Unit> {
    Unit::parse("s").map_err(|_| Stop::Error)
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.value, self.unit)
    }
}

impl Node {
    /// A quantity, or a text that reads as one.
    pub(super) fn stated_quantity(&self) -> Option<&Quantity> {
        if let Kind::Quantity(quantity) = self.kind() { Some(quantity) } else { self.reading() }
    }
}

impl Scene<'_> {
    /// Also of a duration, and of a node that has a number and a unit.
    pub(super) fn measure(&self, node: &Node) -> Valued<Option<Quantity>> {
        thread_local!(static PARTS: (Node, [Node; NUMBERS.len()]) = (Node::iri(QUANTITY_VALUE), NUMBERS.map(Node::iri)));
        let seconds = match node.readable()?.term() {
            Some(ExpressionTerm::DayTimeDurationLiteral(length)) => Some(*length),
            Some(ExpressionTerm::DurationLiteral(length)) => DayTimeDuration::try_from(*length).ok(),
            _ => None,
        };
        if let Some(length) = seconds {
            return Ok(Some(Quantity {
                value: Double::from(length.as_seconds()).into(),
                unit: second()?,
                is_difference: None,
            }));
        }
        if !node.is_resource() {
            return Ok(node.stated_quantity().cloned());
        }
        PARTS.with(|(inner, numbers)| {
            let object = |subject, predicate| {
                Valued::Ok(self.find([Some(subject), Some(predicate), None])?.first().map(|it| &it[2]))
            };
            let node = object(node, inner)?.unwrap_or(node);
            let number = numbers.iter().find_map(|predicate| object(node, predicate).transpose()).transpose()?;
            Ok(number.map(Node::readable).transpose()?.and_then(Node::stated_quantity).cloned())
        })
    }
}

pub(super) enum Operands {
    /// SPARQL's own rules hold.
    Plain,
    Both(Quantity, Quantity),
    NumberFirst(f64, Quantity),
    NumberSecond(Quantity, f64),
}

impl Solver<'_> {
    pub(super) fn operands(&self, left: &Node, right: &Node) -> Valued<Operands> {
        if [left, right].iter().all(|it| it.stated_quantity().is_none() && !it.is_resource()) {
            return Ok(Operands::Plain);
        }
        self.spend(2)?;
        let is_text = |node: &Node| node.as_text().is_some();
        Ok(match (self.scene.measure(left)?, self.scene.measure(right)?) {
            (Some(first), Some(second)) if is_text(left) && is_text(right) && !first.unit.converts_to(&second.unit) => {
                Operands::Plain
            }
            (Some(first), Some(second)) => Operands::Both(first, second),
            (Some(first), None) if let Some(number) = right.as_number() => Operands::NumberSecond(first, number),
            (None, Some(second)) if let Some(number) = left.as_number() => Operands::NumberFirst(number, second),
            (Some(it), None) | (None, Some(it))
                if is_text(left) != is_text(right) && left.reading().or(right.reading()).is_none() =>
            {
                let text = if is_text(left) { left } else { right };
                return Err(Stop::misread(format!(
                    "{it} is held against {text}, which is no number with a known unit"
                )));
            }
            _ => Operands::Plain,
        })
    }
}

impl Operands {
    /// Zero needs no unit, unless the unit does not count from there.
    fn alike(self) -> Valued<(Quantity, Quantity)> {
        let zero = |number: f64, like: &Quantity| match number == 0.0 && !like.unit.has_offset() {
            true => Ok(Quantity { value: 0.0, ..like.clone() }),
            false => Err(Stop::misread(format!(
                "{like} is held against the bare number {number}; give that a unit, as in \"{number} {}\", or declare its field's `unit`",
                like.unit
            ))),
        };
        match self {
            Self::Both(left, right) => Ok((left, right)),
            Self::NumberFirst(number, right) => Ok((zero(number, &right)?, right)),
            Self::NumberSecond(left, number) => zero(number, &left).map(|right| (left, right)),
            Self::Plain => Err(Stop::Error),
        }
    }

    pub fn order(self) -> Valued<Ordering> {
        let (left, right) = self.alike()?;
        Ok(compare(left.value + 0.0, right.value_in(&left.unit, left.is_difference)? + 0.0))
    }

    pub fn calculate(self, operator: &Operator) -> Valued {
        let scaled = |it: Quantity, value: f64| Ok(Quantity { value, ..it }.into());
        match (operator, self) {
            (Operator::Multiply, Self::NumberFirst(number, it) | Self::NumberSecond(it, number)) => {
                scaled(it.clone(), it.value * number)
            }
            (Operator::Divide, Self::NumberSecond(it, number)) => scaled(it.clone(), it.value / number),
            (Operator::Divide, Self::NumberFirst(value, it)) => {
                Quantity { value, unit: Unit::one(), is_difference: None }.times(it, true)
            }
            (Operator::Multiply | Operator::Divide, Self::Both(left, right)) => {
                left.times(right, *operator == Operator::Divide)
            }
            (_, operands) => {
                let (left, right) = operands.alike()?;
                Ok(if *operator == Operator::Add { left.plus(right)? } else { left.minus(right)? }.into())
            }
        }
    }
}
