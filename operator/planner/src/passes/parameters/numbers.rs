//! Numbers, quantities and durations.

use penstock_model::{
    duration::{Duration, DurationError},
    resolved::{Amount, Convert, Measure, Window},
    resources::{Parameter, ParameterType, With},
    schema::Field,
    units::{Quantity, Unit, UnitError, compare},
};
use serde_json::{Value, json};

use super::{Arg, Resolver, Scope, Site};
use crate::{
    Code,
    context::unit_of,
    template::magnitude,
    wording::{a, list, shown, slip},
};

/// How far from a whole number a converted one may be, for its size, and still count as whole.
const ROUNDING: f64 = 1e-9;

/// The unit that a number is converted to.
struct Target {
    unit: Option<Unit>,
    difference: bool,
    /// How messages name the field or expression whose unit it is.
    owner: Option<String>,
}

impl Target {
    fn of(parameter: &Parameter, scope: &Scope<'_>) -> Option<Self> {
        let Some(arg) = parameter.unit_of.as_ref().and_then(|reference| scope.first(reference)) else {
            let unit = scope.fill(parameter.unit.as_ref()).and_then(|unit| Unit::parse(&unit).ok());
            let target = Self { unit, difference: parameter.difference, owner: None };
            return Some(target).filter(|_| !scope.is_broken(parameter.unit.as_ref()));
        };
        let field = arg.field()?;
        Some(Self {
            unit: unit_of(field),
            difference: parameter.difference || field.difference,
            owner: Some(owner(arg)),
        })
    }
}

pub fn owner(arg: &Arg) -> String {
    arg.bound().map_or("the expression".to_owned(), |bound| format!("field `{}`", bound.name))
}

fn whole(number: f64) -> Option<f64> {
    Some(number.round()).filter(|rounded| (number - rounded).abs() <= ROUNDING * rounded.abs().clamp(1.0, 1e6))
}

impl Resolver<'_, '_> {
    fn read_quantity(&mut self, value: &Value, site: &Site) -> Option<Quantity> {
        match value {
            Value::Number(number) => Some(Quantity { value: number.as_f64()?, unit: None }),
            Value::String(text) => {
                let report = |error: UnitError| {
                    let code = if error.is_unknown_unit() { Code::UnknownUnit } else { Code::InvalidParameter };
                    self.invalid(site, format!("cannot be read: {error}")).with_help(error.help()).code = code;
                };
                Quantity::parse(text).map_err(report).ok()
            }
            other => {
                self.must_be(site, "a number", other);
                None
            }
        }
    }

    pub(super) fn number(
        &mut self,
        parameter: &Parameter,
        value: &Value,
        site: &Site,
        scope: &Scope<'_>,
    ) -> Option<Arg> {
        if let Some(name) = value.get("field").and_then(Value::as_str)
            && parameter.unit_of.is_some()
            && value.as_object().map(With::len) == Some(1)
        {
            return self.other_field(parameter, name, site, scope);
        }
        let is_field =
            |name: &&str| self.input_of(parameter).is_some_and(|(_, from)| from.offer.bind(0, name).is_some());
        let name = value.as_str().filter(|text| parameter.unit_of.is_some() && Quantity::parse(text).is_err());
        if let Some(name) = name.filter(is_field) {
            self.must_be(site, "a number", value)
                .with_help(format!("for that field of each event, write `{{field: {name}}}`"));
            return None;
        }
        let quantity = self.read_quantity(value, site)?;
        if parameter.relative && quantity.unit.is_some() && quantity.unit == Unit::parse("%").ok() {
            if quantity.value < 0.0 || quantity.value == 0.0 && parameter.positive {
                self.must_be(site, "a share above zero", value);
                return None;
            }
            return Some(Arg::Value(json!(Amount::Relative { percent: quantity.value })));
        }
        let target = Target::of(parameter, scope)?;
        let number = self.convert(&quantity, &target, value, site)?;
        self.within_bounds(parameter, number, target.unit.as_ref(), value, site)?;

        // A float cannot hold every integer, so one that needed no conversion is taken from the text.
        let digits = value.as_str().and_then(|text| text.split_whitespace().next()?.parse().ok());
        let exact = value.as_i64().or(digits).filter(|exact: &i64| *exact as f64 == number);
        if parameter.r#type == Some(ParameterType::Float) {
            return Some(Arg::Value(exact.map_or(number.into(), Value::from)));
        }
        let integer = exact.or_else(|| whole(number).filter(|it| it.abs() < i64::MAX as f64).map(|it| it as i64));
        if integer.is_none() {
            let unit = target.unit.map(|unit| format!(" of `{unit}`")).unwrap_or_default();
            self.must_be(site, format!("a whole number{unit}"), value);
        }
        integer.map(|integer| Arg::Value(integer.into()))
    }

    fn convert(&mut self, quantity: &Quantity, target: &Target, value: &Value, site: &Site) -> Option<f64> {
        let (subject, text) = (&site.subject, shown(value));
        let (problem, help) = match (&quantity.unit, &target.unit, &target.owner) {
            (None, Some(unit), Some(owner)) if site.typed => {
                let message = format!("{subject} has no unit, so `{text}` is read in `{unit}`, the unit of {owner}");
                self.cx.warning(Code::BareNumber, &site.path, message).with_help(format!("write `{text} {unit}`"));
                return Some(quantity.value);
            }
            (None, ..) => return Some(quantity.value),
            (Some(stated), Some(unit), owner) => match quantity.value_in(unit, target.difference) {
                Some(number) if number.is_finite() => return Some(number),
                Some(_) => {
                    self.invalid(site, format!("is too large to convert to `{unit}`"));
                    return None;
                }
                None => {
                    let like = owner.as_ref().map(|owner| format!(", like {owner}")).unwrap_or_default();
                    let problem = format!("must be {}{like}, but `{text}` is {}", unit.measures(), stated.measures());
                    (
                        problem,
                        slip(stated, unit).unwrap_or_else(|| format!("use `{unit}`, or a unit that converts to it")),
                    )
                }
            },
            (Some(stated), None, Some(owner)) => (
                format!("is in `{stated}`, but {owner} has no unit"),
                "declare the field's `unit` in its stream, or write a bare number".to_owned(),
            ),
            (Some(_), None, None) => (format!("has no unit, but is given as `{text}`"), "use a bare number".to_owned()),
        };
        self.cx.error(Code::UnitMismatch, &site.path, format!("{subject} {problem}")).with_help(help);
        None
    }

    /// `{field: NAME}`.
    fn other_field(&mut self, parameter: &Parameter, name: &str, site: &Site, scope: &Scope<'_>) -> Option<Arg> {
        if self.spec.inputs.is_empty() {
            self.invalid(site, "cannot be read from a field, as no event comes in here").advise("write a number");
            return None;
        }
        let target = Target::of(parameter, scope)?;
        let bound = parameter.unit_of.as_ref().and_then(|reference| scope.first(reference)?.bound());
        let input = bound.map_or(self.input_of(parameter)?.0, |bound| bound.input);
        let path = site.path.join("field");
        let Field { r#type, difference, unit, .. } = self.find_field(input, name, &path)?.field;
        if !r#type.is_number() {
            let message = format!("{} needs a number, but field `{name}` is {}", site.subject, a(r#type));
            self.cx.error(Code::TypeMismatch, &path, message);
            return None;
        }
        let convert = match (unit.and_then(|unit| Unit::parse(&unit).ok()), target.unit) {
            (from, to) if from == to => None,
            (Some(from), Some(to)) if from.converts_to(&to) => Some(Convert {
                from: from.to_string(),
                to: to.to_string(),
                difference: difference || target.difference,
            }),
            (from, to) => {
                let unit = |unit: Option<Unit>| unit.map_or("has no unit".to_owned(), |unit| format!("is in `{unit}`"));
                let owner = target.owner.unwrap_or_else(|| site.subject.clone());
                let message = format!("field `{name}` {}, but {owner} {}", unit(from), unit(to));
                self.cx.error(Code::UnitMismatch, &path, message);
                return None;
            }
        };
        let json = json!(Amount::Field { field: name.to_owned(), convert });
        Some(Arg::Reads { json, input, uses: vec![name.to_owned()], result: None })
    }

    pub(super) fn quantity(&mut self, parameter: &Parameter, value: &Value, site: &Site) -> Option<Arg> {
        let quantity = self.read_quantity(value, site)?;
        let convert = |text: &String| {
            let unit = Unit::parse(text).ok()?;
            Some((
                quantity.value_in(&unit, parameter.difference).filter(|number| number.is_finite())?,
                unit,
                text.clone(),
            ))
        };
        let Some((number, unit, text)) = parameter.units.iter().find_map(convert) else {
            let wanted = format!("in a unit that converts to {}", list(&parameter.units, "or"));
            self.must_be(site, wanted, value).code = Code::UnitMismatch;
            return None;
        };
        self.within_bounds(parameter, number, Some(&unit), value, site)?;
        Some(Arg::Value(json!(Measure { value: number, unit: text })))
    }

    fn within_bounds(
        &mut self,
        it: &Parameter,
        number: f64,
        unit: Option<&Unit>,
        value: &Value,
        site: &Site,
    ) -> Option<()> {
        let unit = unit.map(|unit| format!(" {unit}")).unwrap_or_default();
        let bound = |bound: &Option<Value>| bound.as_ref().and_then(|bound| Some((magnitude(bound)?, shown(bound))));
        let start = bound(&it.min).map_or(0.0, |(min, _)| min);
        let wanted = if it.positive && number <= 0.0 {
            "more than zero".to_owned()
        } else if let Some((_, min)) = bound(&it.min).filter(|(min, _)| compare(number, *min).is_lt()) {
            format!("at least {min}{unit}")
        } else if let Some((_, max)) = bound(&it.max).filter(|(max, _)| compare(number, *max).is_gt()) {
            format!("at most {max}{unit}")
        } else if let Some(step) = it.step.filter(|step| whole((number - start) / step).is_none()) {
            let start = if start == 0.0 { String::new() } else { format!("{start}{unit} plus ") };
            format!("{start}a multiple of {step}{unit}")
        } else {
            return Some(());
        };
        self.must_be(site, wanted, value);
        None
    }

    pub(super) fn duration(&mut self, parameter: &Parameter, value: &Value, site: &Site) -> Option<Arg> {
        let takes_events = parameter.r#type == Some(ParameterType::Window);
        let text = value.as_str().unwrap_or_default();
        let quantity = || Quantity::parse(text).ok().filter(|quantity| quantity.unit.is_some());
        let seconds = || quantity()?.value_in(&Unit::parse("s").ok()?, true);
        let converted = || Duration::from_nanos((seconds()? * 1e9).round() as i64).map(Window::Time);
        let window = match text.parse::<Window>().or_else(|error| converted().ok_or(error)) {
            Ok(window @ Window::Time(_)) => window,
            Ok(Window::Events(count))
                if let Some(Ok(most @ Window::Events(limit))) =
                    parameter.max.as_ref().and_then(Value::as_str).map(str::parse)
                    && count > limit =>
            {
                self.must_be(site, format!("at most {most}"), value);
                return None;
            }
            Ok(window @ Window::Events(1..)) if takes_events => return Some(Arg::Value(window.to_string().into())),
            Err(error @ DurationError::TooLong(_)) => {
                self.cx.error(Code::InvalidParameter, &site.path, error);
                return None;
            }
            _ => {
                let wanted = if takes_events {
                    "a duration such as `30s`, or a count such as `10 events`"
                } else {
                    "a duration such as `30s` or `1h30m`"
                };
                let is_other_quantity = quantity().is_some() && seconds().is_none();
                self.must_be(site, wanted, value).code =
                    if is_other_quantity { Code::UnitMismatch } else { Code::InvalidParameter };
                return None;
            }
        };
        let resolved = Value::from(window.to_string());
        self.within_bounds(parameter, magnitude(&resolved)?, None, value, site)?;
        Some(Arg::Value(resolved))
    }
}
