//! Expressions from their text to their value, through the form in which they reach a pod.

mod properties;
mod refusals;
mod units;
mod values;

use penstock_model::{
    resources::Placeholders,
    schema::{Field, FieldType},
};
use penstock_sdk::{Evaluator, Failure, Value};
use serde_json::{Value as Json, json};

use super::{Compiled, Problem, Wanted, compile, compile_template};

/// Fields, each with the value that it has in the one event of these tests.
fn sample() -> Vec<(Json, Json)> {
    let number = |name, unit, value: f64| (json!({"name": name, "type": "float", "unit": unit}), json!(value));
    let position = json!([{"name": "lat", "type": "float", "unit": "deg"}, {"name": "höhe", "type": "integer"}]);
    let stop = json!({"type": "object", "fields": [{"name": "id", "type": "string"}, {"name": "wait", "type": "integer", "unit": "s"}]});
    vec![
        (json!({"name": "n", "type": "integer"}), json!(7)),
        (json!({"name": "big", "type": "integer"}), json!(9_007_199_254_740_993_i64)),
        (json!({"name": "x", "type": "float"}), json!(2.5)),
        (json!({"name": "yes", "type": "boolean"}), json!(true)),
        (json!({"name": "name", "type": "string"}), json!("Größe 42")),
        (json!({"name": "gap", "type": "float", "optional": true}), json!(null)),
        (json!({"name": "start", "type": "timestamp"}), json!("2024-03-30T23:30:00Z")),
        (json!({"name": "end", "type": "timestamp"}), json!("2024-03-31T01:00:00.25Z")),
        (json!({"name": "list", "type": "list", "items": {"type": "integer"}}), json!([3, 0, 5])),
        (
            json!({"name": "holes", "type": "list", "items": {"type": "float", "unit": "Cel", "optional": true}}),
            json!([20.0, null, 90.0]),
        ),
        (
            json!({"name": "stops", "type": "list", "items": stop}),
            json!([{"id": "a", "wait": 30}, {"id": "b", "wait": 90}]),
        ),
        (json!({"name": "position", "type": "object", "fields": position}), json!({"lat": 60.0, "höhe": 12})),
        (json!({"name": "lost", "type": "object", "fields": position, "optional": true}), json!(null)),
        (json!({"name": "Flow rate", "type": "integer"}), json!(3)),
        (json!({"name": "Mem.total", "type": "integer"}), json!(64)),
        (json!({"name": "took", "type": "integer", "unit": "s"}), json!(8)),
        (json!({"name": "metres", "type": "integer", "unit": "m"}), json!(100)),
        (json!({"name": "rise", "type": "float", "unit": "[degF]", "difference": true}), json!(9.0)),
        (json!({"name": "inlet", "type": "float", "unit": "Cel", "means": "ex:inlet"}), json!(20.0)),
        number("outlet", "Cel", 80.0),
        number("oil", "[degF]", 176.0),
        number("kelvin", "K", 353.15),
        number("pressure", "bar", 2.0),
        number("gauge", "barg", 1.0),
        number("way", "km", 0.125),
        number("volts", "V", 230.0),
        number("amps", "A", 10.0),
        number("load", "%", 50.0),
    ]
}

fn fields() -> Vec<Field> {
    sample().into_iter().map(|(field, _)| serde_json::from_value(field).unwrap()).collect()
}

fn value(field: &Field, json: &Json) -> Value {
    match field.r#type {
        _ if json.is_null() => Value::Null,
        FieldType::Boolean => json.as_bool().into(),
        FieldType::Integer => json.as_i64().into(),
        FieldType::Float => json.as_f64().into(),
        FieldType::String => json.as_str().into(),
        FieldType::Timestamp => Value::Timestamp(json.as_str().unwrap().parse().unwrap()),
        FieldType::Object => Value::Object(field.fields.iter().map(|field| value(field, &json[&field.name])).collect()),
        FieldType::List => {
            let items = json.as_array().unwrap().iter();
            Value::List(items.map(|item| value(field.items.as_ref().unwrap(), item)).collect())
        }
    }
}

/// A value as JSON. It must be as its field says.
fn written(field: &Field, value: &Value) -> Json {
    match (field.r#type, value) {
        (_, Value::Null) if field.optional => Json::Null,
        (FieldType::Boolean, Value::Boolean(value)) => json!(value),
        (FieldType::Integer, Value::Integer(value)) => json!(value),
        (FieldType::Float, Value::Float(value)) if value.is_finite() => json!(value),
        (FieldType::String, Value::Text(value)) => json!(value),
        (FieldType::Timestamp, Value::Timestamp(value)) => json!(value),
        (FieldType::List, Value::List(items)) => {
            items.iter().map(|item| written(field.items.as_ref().unwrap(), item)).collect()
        }
        (FieldType::Object, Value::Object(values)) => field
            .fields
            .iter()
            .zip(values.iter())
            .map(|(field, value)| (field.name.clone(), written(field, value)))
            .collect(),
        _ => panic!("{value:?} is not what {field:?} promises"),
    }
}

fn compiled(source: &str) -> Compiled {
    compile(source, &fields(), Wanted::default()).unwrap_or_else(|errors| panic!("{source}: {errors:?}"))
}

fn run(compiled: &Compiled) -> Result<Json, Failure> {
    let fields = fields();
    let event: Vec<_> = fields.iter().zip(sample()).map(|(field, (_, json))| value(field, &json)).collect();
    let expression = serde_json::from_str(&serde_json::to_string(&compiled.expression).unwrap()).unwrap();
    Ok(written(&compiled.result, &Evaluator::new(&expression, &fields).unwrap().evaluate(&event)?))
}

#[track_caller]
fn all_hold(conditions: &str) {
    let wrong: Vec<_> = (conditions.trim().lines().map(str::trim))
        .map(|source| (source, compile(source, &fields(), Wanted::CONDITION).map(|compiled| run(&compiled))))
        .filter(|(_, result)| *result != Ok(Ok(json!(true))))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn errors(source: &str) -> Vec<Problem> {
    compile(source, &fields(), Wanted::default()).map(|compiled| compiled.result).expect_err(source)
}
