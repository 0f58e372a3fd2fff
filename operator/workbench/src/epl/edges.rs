//! Where events enter and leave a module, under the user's own names.

use penstock_model::{
    expression::{Comparison, Operation},
    invocation::InputStream,
    schema::{self, Field, FieldType, TimeEncoding},
};
use serde_json::Value;

use super::{
    Exact, Flow, Module, clause, functions,
    row::{Cell, Row},
    syntax,
    term::Term,
};

impl<'a> Module<'a> {
    pub(super) fn source(&mut self, stream: &'a str, input: &'a InputStream) -> Exact<()> {
        let name = self.name(&input.step);
        let flow = Flow { name: name.clone(), fields: &input.fields, depth: 0, has_window_times: false };
        self.flows.insert(input.name.clone(), flow);
        self.text += &format!("\n// {}\n", syntax::plain(&input.step));
        let r#type = format!("stream_{}", syntax::plain(stream));
        match self.types.insert(r#type.clone(), stream) {
            None => self.declare("@public @buseventtype ", &r#type, &input.fields)?,
            Some(other) if other != stream => {
                return Err(format!("in EPL it has the same name as the stream `{other}`"));
            }
            Some(_) => {}
        }
        let row = Row { fields: &input.fields, cell: Cell::Object(None, sent(&input.fields, "_e")?) };
        let time = match &input.time.field {
            Some(field) => format!("{} * 1000L", Term::field(field, &row)?.text),
            None => "current_timestamp * 1000L".into(),
        };
        let mut conditions = admission(input, &row)?;
        conditions.extend(self.until.map(|until| format!("{time} < {}", syntax::integer(until))));
        let columns = Row::plain(&input.fields).cell.filled_by(&row.cell)?.join(", ");
        let rest = format!("from {type} as _e{}", clause("where", conditions));
        self.write(format!("insert into {name}\nselect {time} as _time, {columns}\n{rest}"));
        Ok(())
    }

    fn declare(&mut self, annotations: &str, name: &str, fields: &[Field]) -> Exact<()> {
        let mut properties = Vec::new();
        for field in fields {
            let r#type = match field.r#type {
                FieldType::Object => {
                    let inner = self.name(&field.name);
                    self.declare("@public ", &inner, &field.fields).map(|()| inner)?
                }
                other => syntax::type_name(other).into(),
            };
            properties.push(format!("{} {type}", syntax::declared(&field.name)?));
        }
        self.write(format!("{annotations}create schema {name} ({})", properties.join(", ")));
        Ok(())
    }

    /// A statement with this name, for the user to listen to.
    pub(super) fn output(&mut self, name: &str, flow: &Flow<'_>) -> Exact<()> {
        let row = Row::plain(flow.fields);
        let column = |field: &Field| {
            Ok(format!("{} as {}", whole(field, row.field(&field.name)?), syntax::declared(&field.name)?))
        };
        let columns = flow.fields.iter().map(column).collect::<Exact<Vec<_>>>()?.join(", ");
        self.write(format!("@name({})\nselect {columns}\nfrom {}", syntax::text(name), flow.name));
        Ok(())
    }
}

/// The fields of an event as it is sent.
fn sent(fields: &[Field], above: &str) -> Exact<Vec<Cell>> {
    let cell = |field: &Field| {
        let path = format!("{above}.{}", syntax::property(&field.name)?);
        Ok(match field.r#type {
            FieldType::Object => Cell::Object(Some(format!("({path} is not null)")), sent(&field.fields, &path)?),
            kind => Cell::of(path, kind),
        })
    };
    fields.iter().map(cell).collect()
}

/// Puts an object together again.
fn whole(field: &Field, cell: &Cell) -> String {
    match cell {
        Cell::Value(text, _) => text.clone(),
        Cell::Object(presence, members) => {
            let entry = |(field, cell): (&Field, _)| format!("{}, {}", syntax::text(&field.name), whole(field, cell));
            let object = format!(
                "Penstock.object({})",
                field.fields.iter().zip(members).map(entry).collect::<Vec<_>>().join(", ")
            );
            presence.as_ref().map_or(object.clone(), |presence| format!("case when {presence} then {object} end"))
        }
    }
}

/// What an event must meet to enter. Penstock passes the others over, or makes dead letters of them.
fn admission(input: &InputStream, row: &Row<'_>) -> Exact<Vec<String>> {
    let mut conditions = Vec::new();
    if let Some(condition) = input.message.as_ref().and_then(|message| message.condition.as_ref()) {
        conditions.push(Term::compile(condition, row)?.typed(FieldType::Boolean));
    }
    let is_unused = |name: &str| input.unused.iter().any(|it| it == name || name.starts_with(&format!("{it}.")));
    for (name, field) in schema::walk(&input.fields).into_iter().filter(|(name, _)| !is_unused(name)) {
        if field.was.is_some() {
            return Err(format!("its field `{name}` was sent differently before, as `was` says"));
        } else if matches!(field.encoding, TimeEncoding::EpochMicros | TimeEncoding::EpochNanos) {
            return Err(format!("its field `{name}` is finer than Esper's milliseconds"));
        }
        let term = Term::field(&name, row)?;
        if !field.optional || input.time.field.as_ref() == Some(&name) {
            let parent = name.strip_suffix(&field.name).and_then(|above| above.strip_suffix('.'));
            conditions.push(match parent.map(|parent| Term::field(parent, row)).transpose()? {
                Some(parent) => format!("({} is not null or {} is null)", term.text, parent.text),
                None => format!("{} is not null", term.text),
            });
        }
        if input.reject_out_of_range {
            conditions.extend(limits(field, &term, row)?.iter().map(|limit| format!("coalesce({}, true)", limit.text)));
        }
    }
    Ok(conditions)
}

fn limits(field: &Field, term: &Term, row: &Row<'_>) -> Exact<Vec<Term>> {
    if field.items.as_ref().is_some_and(|items| items.range.is_some() || !items.one_of.is_empty()) {
        return Err(format!("it rejects events by the items of the list `{}`", field.name));
    }
    let constant = |operation| Term::of(&operation, Vec::new(), row);
    let range = field.range.unwrap_or_default();
    let mut limits = Vec::new();
    for (comparison, bound) in [(Comparison::AtLeast, range.min), (Comparison::AtMost, range.max)] {
        limits.extend(
            bound.map(|it| constant(Operation::Float(it))).transpose()?.map(|it| term.compared(comparison, &it)),
        );
    }
    let choice = |value: &Value| match (value, value.as_i64(), value.as_f64()) {
        (_, Some(whole), _) => constant(Operation::Integer(whole)),
        (_, _, Some(number)) => constant(Operation::Float(number)),
        (Value::Bool(value), ..) => constant(Operation::Boolean(*value)),
        (Value::String(text), ..) if field.r#type == FieldType::String => constant(Operation::Text(text.clone())),
        _ => Err(format!("it rejects events by the `oneOf` of `{}`", field.name)),
    };
    if !field.one_of.is_empty() {
        limits.push(functions::among(term, &field.one_of.iter().map(choice).collect::<Exact<Vec<_>>>()?)?);
    }
    Ok(limits)
}
