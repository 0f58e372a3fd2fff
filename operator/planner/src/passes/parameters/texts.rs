//! Parameters that are written as text, and what is typed like a field.

use jiff::{civil::Time, tz::TimeZone};
use penstock_model::{
    dates::Dates,
    resources::{Parameter, ParameterType},
    schema::FieldType,
};
use serde_json::{Value, json};

use super::{Arg, Resolver, Scope, Site, numbers::owner};
use crate::{
    Code, Diagnostic, Path,
    context::{timestamp, unit_of},
    expression::{self, Events, Wanted},
    passes::offer::Bound,
    wording::{a, kind_of, slip},
};

/// A parameter that takes the values of a field of this type.
pub fn parameter_for(r#type: FieldType) -> Option<Parameter> {
    let r#type = match r#type {
        FieldType::Boolean => ParameterType::Boolean,
        FieldType::Integer => ParameterType::Integer,
        FieldType::Float => ParameterType::Float,
        FieldType::String => ParameterType::String,
        FieldType::Timestamp => ParameterType::Timestamp,
        FieldType::Object | FieldType::List => return None,
    };
    Some(Parameter { r#type: Some(r#type), ..Parameter::default() })
}

/// Whether a field of one type can be named where a parameter wants another.
pub fn gives(offered: FieldType, wanted: FieldType) -> bool {
    offered == wanted || (offered, wanted) == (FieldType::Integer, FieldType::Float)
}

impl Resolver<'_, '_> {
    pub(super) fn text(
        &mut self,
        r#type: ParameterType,
        parameter: &Parameter,
        value: &Value,
        site: &Site,
        scope: &Scope<'_>,
    ) -> Option<Arg> {
        let literal = (value.is_number() || value.is_boolean()).then(|| value.to_string());
        let is_code = matches!(r#type, ParameterType::Expression | ParameterType::Unit);
        let Some(text) = value.as_str().or(literal.as_deref().filter(|_| is_code)) else {
            self.must_be(site, "text", value).with_help(literal.map(|_| Diagnostic::QUOTE_IT.to_owned()));
            return None;
        };
        let (resolved, wanted) = match r#type {
            ParameterType::Expression | ParameterType::Template => {
                return self.expression(r#type, parameter, text, site, scope);
            }
            ParameterType::Field => return self.field(parameter, text, site, scope),
            ParameterType::Unit => return self.unit(parameter, text, site, scope),
            ParameterType::Term => {
                return Some(Arg::Value(self.cx.term(text, &site.path, Code::InvalidParameter)?.as_str().into()));
            }
            ParameterType::Timestamp => {
                (timestamp(text).map(|time| time.to_string()), "a time such as `2024-04-01T00:00:00Z`")
            }
            ParameterType::Dates => (
                text.parse::<Dates>().ok().map(|_| text.to_owned()),
                "a date such as `2026-12-24`, or `12-24` for every year, or two in order as in `12-24 to 01-02`",
            ),
            ParameterType::TimeOfDay if text == "24:00" => (None, "before midnight, or `00:00` for midnight itself"),
            ParameterType::TimeOfDay => {
                let time = Time::strptime("%H:%M:%S", text).or_else(|_| Time::strptime("%H:%M", text));
                (time.ok().map(|time| time.to_string()), "a time of day such as `06:00`")
            }
            ParameterType::TimeZone => {
                let name = TimeZone::get(text).ok().and_then(|zone| zone.iana_name().map(str::to_owned));
                (name, "a time zone such as `Europe/Berlin`")
            }
            _ => return Some(Arg::Value(text.into())),
        };
        if resolved.is_none() {
            self.must_be(site, wanted, value);
        }
        resolved.map(|text| Arg::Value(text.into()))
    }

    pub(super) fn find_field(&mut self, input: usize, name: &str, path: &Path) -> Option<Bound> {
        let from = self.incoming?.get(input)?;
        let bound = from.offer.bind(input, name);
        if bound.is_none() {
            self.cx.unknown_field(name, &from.offer.fields, &format!("`{}`", from.source), path);
        }
        bound
    }

    fn field(&mut self, parameter: &Parameter, name: &str, site: &Site, scope: &Scope<'_>) -> Option<Arg> {
        let bound = self.find_field(self.input_of(parameter)?.0, name, &site.path)?;
        let offered = bound.field.r#type;
        let wanted = scope.fill(parameter.gives.as_ref()).and_then(|name| name.parse::<FieldType>().ok());
        if let Some(wanted) = wanted.filter(|wanted| !gives(offered, *wanted)) {
            let message = format!("{} needs {}, but field `{name}` is {}", site.subject, a(wanted), a(offered));
            self.cx.error(Code::TypeMismatch, &site.path, message);
            return None;
        }
        Some(Arg::Field(bound.into()))
    }

    fn unit(&mut self, parameter: &Parameter, text: &str, site: &Site, scope: &Scope<'_>) -> Option<Arg> {
        let unit = self.cx.unit(text, &site.path)?;
        for arg in parameter.unit_of.iter().flat_map(|reference| scope.all(reference)) {
            let (problem, help) = match unit_of(arg.field()?) {
                Some(from) if from.converts_to(&unit) => continue,
                Some(from) => (format!("is {} in `{from}`", kind_of(&from)), slip(&from, &unit)),
                None => ("has no unit".to_owned(), Some("declare the field's `unit` in its stream".to_owned())),
            };
            let message = format!(
                "{} is `{text}`, which measures {}, but {} {problem}",
                site.subject,
                unit.measures(),
                owner(arg)
            );
            self.cx.error(Code::UnitMismatch, &site.path, message).with_help(help);
            return None;
        }
        Some(Arg::Value(text.into()))
    }

    fn expression(
        &mut self,
        r#type: ParameterType,
        it: &Parameter,
        text: &str,
        site: &Site,
        scope: &Scope<'_>,
    ) -> Option<Arg> {
        if scope.is_broken(it.gives.as_ref()) || scope.is_broken(it.unit.as_ref()) {
            return None;
        }
        let (input, fields, classes) = match it.input.as_ref().and_then(|reference| scope.first(reference)) {
            // What it reads of a match, the pattern uses already.
            Some(Arg::Yields { fields, classes, .. }) => {
                (None, &fields[..], classes.iter().map(|(name, class)| (name.as_str(), class.as_deref())).collect())
            }
            _ if self.spec.inputs.is_empty() => (None, &[][..], vec![("", None)]),
            _ => {
                let (input, from) = self.input_of(it)?;
                (Some(input), &*from.offer.fields, vec![("", from.offer.class())])
            }
        };
        let like = it.unit_of.as_ref().and_then(|reference| scope.first(reference));
        let like = match like {
            Some(arg) => Some(arg.field()?),
            None => None,
        };
        let unit = scope.fill(it.unit.as_ref()).or_else(|| like?.unit.clone());
        let wanted = Wanted {
            r#type: scope.fill(it.gives.as_ref()).and_then(|name| name.parse().ok()),
            unit: unit.as_deref(),
            difference: it.difference || like.is_some_and(|field| field.difference),
        };
        let events = Events { fields, knowledge: self.cx.knowledge, classes: &classes };
        let result = match r#type {
            ParameterType::Template => expression::compile_template_for(text, events, it.placeholders),
            _ => expression::compile_for(text, events, wanted),
        };
        let compiled = self.cx.compiled(result, &site.path)?;
        Some(Arg::Reads {
            json: json!(compiled.expression),
            input: input.unwrap_or_default(),
            uses: input.map(|_| compiled.uses).unwrap_or_default(),
            result: Some(compiled.result.into()),
        })
    }

    pub(super) fn value_of_field(
        &mut self,
        parameter: &Parameter,
        value: &Value,
        site: &Site,
        scope: &Scope<'_>,
    ) -> Option<Arg> {
        let Some(arg) = scope.first(parameter.type_of.as_ref()?) else { return Some(Arg::Value(value.clone())) };
        let field = arg.field()?;
        let Some(like) = parameter_for(field.r#type) else {
            self.invalid(site, format!("cannot be compared with {}, which is {}", owner(arg), a(field.r#type)));
            return None;
        };
        self.one(&Parameter { unit: field.unit.clone(), difference: field.difference, ..like }, value, site, scope)
    }
}
