//! Turns a schema into the tree that a [`super::Decoder`] reads by.

use penstock_model::{
    schema::{Field, FieldType},
    units::Conversion,
};
use penstock_sdk::SetupError;

use super::{Column, Drift, Former, Kind, Member, Object, Place, Reading};
use crate::formats::{json::Names, timestamp};

pub(super) fn compile(fields: &[Field], is_used: &dyn Fn(&str) -> bool) -> Result<(Object, Vec<Column>), SetupError> {
    let mut compiler = Compiler { is_used, columns: Vec::new() };
    Ok((compiler.object(fields, Within::TOP)?, compiler.columns))
}

struct Compiler<'a> {
    is_used: &'a dyn Fn(&str) -> bool,
    columns: Vec<Column>,
}

/// What a field takes from the objects around it.
#[derive(Clone, Copy)]
struct Within<'a> {
    prefix: &'a str,
    used: bool,
    optional: bool,
}

impl Within<'_> {
    const TOP: Self = Self { prefix: "", used: true, optional: false };
}

impl Compiler<'_> {
    fn object(&mut self, fields: &[Field], within: Within<'_>) -> Result<Object, SetupError> {
        let mut names = Names::default();
        let members = fields.iter().map(|field| self.member(field, within, &mut names)).collect::<Result<_, _>>()?;
        Ok(Object { names, members })
    }

    fn member(&mut self, field: &Field, within: Within<'_>, names: &mut Names) -> Result<Member, SetupError> {
        let name = format!("{}{}", within.prefix, field.name);
        let used = within.used && (self.is_used)(&name);
        let optional = within.optional || field.optional;
        let mut place = |own_name: &str, former_of: Option<usize>| {
            let at = Place { member: names.place(own_name), column: self.columns.len() };
            if field.r#type != FieldType::Object {
                let (name, needed) = (format!("{}{own_name}", within.prefix), used && !optional && former_of.is_none());
                let unit = former_of.and_then(|_| field.was.as_ref()?.unit.clone()).or_else(|| field.unit.clone());
                self.columns.push(Column { name, r#type: field.r#type, unit, used, needed, former_of });
            }
            at
        };
        let at = place(&field.name, None);
        let former = match field.since.zip(field.was.as_ref()) {
            Some((until, was)) => {
                let renamed = was.name.as_deref().filter(|former| *former != field.name);
                let conversion = was.unit.as_deref().map(|unit| conversion(unit, field)).transpose()?;
                Some(Former { until, at: renamed.map_or(at, |former| place(former, Some(at.column))), conversion })
            }
            None => None,
        };
        let kind = match field.r#type {
            FieldType::Boolean => Kind::Boolean,
            FieldType::Integer => Kind::Integer,
            FieldType::Float => Kind::Float,
            FieldType::String => Kind::Text,
            FieldType::Timestamp => Kind::Timestamp(timestamp::Reader::new(field)?),
            FieldType::Object => {
                Kind::Object(self.object(&field.fields, Within { prefix: &format!("{name}."), used, optional })?)
            }
            FieldType::List => {
                let no_items = || SetupError::Invalid(format!("the list `{name}` has no `items`"));
                let items = Field { name: format!("{name}[]"), ..field.items.as_deref().ok_or_else(no_items)?.clone() };
                let mut inner = Compiler { is_used: &|_| true, columns: Vec::new() };
                Kind::List(Box::new(inner.member(&items, Within::TOP, &mut Names::default())?))
            }
        };
        let (optional, range) = (field.optional, field.range);
        let mut member = Member { name, used, optional, kind, at, former, range, one_of: Vec::new() };
        let mut reading = Reading { newest: None, drift: &mut Drift::default(), out_of_range: None, time: None };
        let allowed = field.one_of.iter().map(|value| member.read_json(&value.to_string(), &mut reading));
        member.one_of = allowed.collect::<Result<_, _>>().map_err(SetupError::Invalid)?;
        Ok(member)
    }
}

/// From values in the unit `from` to values in the field's unit.
pub(crate) fn conversion(from: &str, field: &Field) -> Result<Conversion, SetupError> {
    let unitless = || SetupError::Invalid(format!("`{}` has no unit to convert {from} to", field.name));
    penstock_sdk::conversion(from, field.unit.as_deref().ok_or_else(unitless)?, field.difference)
}
