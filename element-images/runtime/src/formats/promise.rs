//! Holds the values that somebody else's image wrote in Penstock's own format against the fields that it promised.

use penstock_model::schema::{Field, FieldType};
use penstock_sdk::Value;

/// Fails if no reader could rely on the values. One that is only outside its `range` or `oneOf` is noted in `stray`.
pub fn check(values: &mut [Value], fields: &[Field], stray: &mut Option<String>) -> Result<(), String> {
    for (value, field) in values.iter_mut().zip(fields) {
        if let (Value::Integer(number), FieldType::Float) = (&value, field.r#type) {
            *value = Value::Float(*number as f64);
        }
    }
    all(values, fields, stray)
}

fn all(values: &[Value], fields: &[Field], stray: &mut Option<String>) -> Result<(), String> {
    if values.len() != fields.len() {
        return Err(format!("it has {} values for {} fields", values.len(), fields.len()));
    }
    values.iter().zip(fields).try_for_each(|(value, field)| one(value, field, &field.name, stray))
}

/// The items of a list go by its name.
fn one(value: &Value, field: &Field, name: &str, stray: &mut Option<String>) -> Result<(), String> {
    match (value, field.r#type) {
        (Value::Null, _) if field.optional => return Ok(()),
        (Value::Null, _) => return Err(format!("`{name}` has no value, and is not `optional`")),
        (Value::Object(values), FieldType::Object) => return all(values, &field.fields, stray),
        (Value::List(values), FieldType::List) => {
            let Some(items) = &field.items else { return Ok(()) };
            return values.iter().try_for_each(|value| one(value, items, name, stray));
        }
        (Value::Float(number), FieldType::Float) if number.is_finite() => {}
        (Value::Integer(_), FieldType::Integer | FieldType::Float)
        | (Value::Boolean(_), FieldType::Boolean)
        | (Value::Text(_), FieldType::String)
        | (Value::Timestamp(_), FieldType::Timestamp) => {}
        (_, promised) => return Err(format!("the value of `{name}` is not of the type {promised}")),
    }
    if let Some((range, number)) = field.range.zip(value.as_f64())
        && (range.min.is_some_and(|min| number < min) || range.max.is_some_and(|max| number > max))
    {
        *stray = Some(format!("`{name}` is {number}, outside its `range`"));
    }
    let is_listed = |listed: &serde_json::Value| match value {
        Value::Text(text) => listed == text.as_str(),
        Value::Boolean(truth) => listed == truth,
        Value::Timestamp(_) => true,
        number => listed.as_f64() == number.as_f64(),
    };
    if !field.one_of.is_empty() && !field.one_of.iter().any(is_listed) {
        *stray = Some(format!("`{name}` has a value that its `oneOf` does not list"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn values_are_held_against_their_fields_at_any_depth() {
        let fields: Vec<Field> = serde_json::from_value(json!([
            {"name": "score", "type": "float", "range": {"max": 1}},
            {"name": "tags", "type": "list", "optional": true, "items": {"type": "string", "oneOf": ["a"]}},
        ]))
        .unwrap();
        let judged = |mut values: Vec<Value>| {
            let mut stray = None;
            check(&mut values, &fields, &mut stray).map(|()| stray)
        };
        let tags = |tag: Value| Value::List([tag].into());
        assert_eq!(judged(vec![Value::Integer(1), tags("a".into())]), Ok(None));
        assert_eq!(judged(vec![2.0.into(), Value::Null]), Ok(Some("`score` is 2, outside its `range`".into())));
        assert!(judged(vec![0.5.into(), tags("b".into())]).unwrap().unwrap().contains("`oneOf`"));
        for score in [Value::Null, "high".into(), Value::Float(f64::NAN)] {
            assert!(judged(vec![score, Value::Null]).unwrap_err().contains("`score`"));
        }
        assert!(judged(vec![0.5.into(), tags(Value::Integer(1))]).unwrap_err().contains("`tags`"));
        assert!(judged(vec![0.5.into()]).is_err());
    }
}
