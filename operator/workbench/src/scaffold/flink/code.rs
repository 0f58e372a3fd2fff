//! Writes the Java class of an element from its description.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use penstock_model::resources::{
    ElementSpec, Input, Output, OutputField, Parameter, ParameterType, RequiredType, Requirement, Strategy,
};
use serde_json::Value;

use crate::scaffold::capitalised;

/// Java's own words, the methods of every record, and the names that the generated code uses.
const TAKEN: &str = "abstract assert boolean break byte case catch char class const continue default do double else \
    enum extends false final finally float for goto if implements import instanceof int interface long native new \
    null package private protected public record return short static strictfp super switch synchronized this throw \
    throws transient true try var void volatile while yield clone finalize getClass hashCode notify notifyAll \
    toString wait equals event key job with main define run blueprint";
/// The types that a project's sources name.
const TYPES: &str = "Boolean Collector Column Double DoubleSummaryStatistics Exception FlinkElement Instant Iterable \
    Job JsonNode JsonProperty List Long Measure Object Override Parameters Result Row Serializable String Test \
    TimeWindow Trial TumblingEventTimeWindows WindowFunction";

const IMPORTS: [(&str, &str); 10] = [
    ("@JsonProperty", "com.fasterxml.jackson.annotation.JsonProperty"),
    ("JsonNode", "com.fasterxml.jackson.databind.JsonNode"),
    ("Column<", "dev.penstock.flink.Column"),
    ("FlinkElement", "dev.penstock.flink.FlinkElement"),
    ("Job", "dev.penstock.flink.Job"),
    ("Result", "dev.penstock.flink.Result"),
    ("Serializable", "java.io.Serializable"),
    ("Instant", "java.time.Instant"),
    ("List", "java.util.List"),
    ("Row", "org.apache.flink.types.Row"),
];

pub fn class_name(name: &str) -> String {
    if TYPES.split_whitespace().any(|taken| taken == name) { format!("{name}Element") } else { name.to_owned() }
}

/// The identifiers of one scope.
#[derive(Default)]
struct Names(BTreeSet<String>);

impl Names {
    fn of(&mut self, text: &str) -> String {
        let mut words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut name = words.next().unwrap_or("value").to_owned() + &words.map(capitalised).collect::<String>();
        if !name.starts_with(|c: char| c.is_ascii_lowercase()) {
            name.insert_str(0, "the");
        }
        while TAKEN.split_whitespace().any(|taken| taken == name) || !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

/// A JSON string is a Java string.
fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

pub fn generate(class: &str, spec: &ElementSpec) -> Result<String> {
    let (mut fields, mut locals) = (Names::default(), Names::default());
    let components = spec.parameters.iter().map(|it| component(it, &mut fields)).collect::<Result<Vec<_>>>()?;
    let columns: String = spec.inputs.iter().map(|input| columns(input, &mut locals)).collect();
    let (emits, methods): (String, String) = spec.outputs.iter().map(|it| output(spec, it, &mut locals)).unzip();
    let body = format!(
        "public final class {class} implements FlinkElement {{
    record Parameters({}) implements Serializable {{}}

    public static void main(String[] arguments) {{
        new {class}().run(arguments);
    }}

    @Override
    public void define(Job job) {{
        Parameters with = job.parameters(Parameters.class);
{columns}
        // Put your transformation here.
{emits}    }}
{methods}}}
",
        components.join(",")
    );
    let imports: String =
        IMPORTS.iter().filter(|(sign, _)| body.contains(sign)).map(|(_, it)| format!("import {it};\n")).collect();
    Ok(format!("package element;\n\n{imports}\n{body}"))
}

fn component(parameter: &Parameter, names: &mut Names) -> Result<String> {
    use ParameterType as Type;

    let choices = [&parameter.one_of, &parameter.any_of];
    let kind = match parameter.r#type {
        Some(Type::Expression | Type::Template) => {
            bail!("`{}` is in CEL, which a Flink element cannot evaluate; use --runtime rust", parameter.name)
        }
        Some(Type::Boolean) => "Boolean",
        Some(Type::Integer) if !parameter.relative => "Long",
        Some(Type::Float) if !parameter.relative => "Double",
        Some(Type::Integer | Type::Float | Type::Quantity | Type::Value | Type::Area | Type::Secret) => "JsonNode",
        Some(Type::Key | Type::Record) => "JsonNode",
        Some(_) => "String",
        None if choices.iter().any(|it| !it.is_empty() && it.iter().all(Value::is_string)) => "String",
        None => "JsonNode",
    };
    let kind = if parameter.many || !parameter.any_of.is_empty() { format!("List<{kind}>") } else { kind.to_owned() };
    let name = names.of(&parameter.name);
    let stated =
        if name == parameter.name { String::new() } else { format!("@JsonProperty({}) ", quoted(&parameter.name)) };
    Ok(format!("\n            {stated}{kind} {name}"))
}

fn columns(input: &Input, names: &mut Names) -> String {
    let line = |requirement: &Requirement| {
        let kind = match requirement.r#type.filter(|_| requirement.any_type_when.is_empty()) {
            Some(RequiredType::Boolean) => "Boolean",
            Some(RequiredType::Integer) => "Long",
            Some(RequiredType::Float | RequiredType::Number) => "Double",
            Some(RequiredType::String) => "String",
            Some(RequiredType::Timestamp) => "Instant",
            Some(RequiredType::Object) => "Row",
            Some(RequiredType::List) => "Object[]",
            Some(RequiredType::Scalar) | None => "Object",
        };
        let (declared, method) = match requirement.many {
            true => (format!("List<Column<{kind}>>"), "columns"),
            false => (format!("Column<{kind}>"), "column"),
        };
        let (name, port, stated) = (names.of(&requirement.name), quoted(&input.name), quoted(&requirement.name));
        format!("        {declared} {name} = job.{method}({port}, {stated}, {kind}.class);\n")
    };
    input.fields.iter().map(line).collect()
}

/// A statement that emits a result for each event, and the method that makes such results.
fn output(spec: &ElementSpec, output: &Output, names: &mut Names) -> (String, String) {
    let computed: Vec<_> = output.fields.iter().filter(|field| field.copy.is_none()).collect();
    let varies = |it: &&OutputField| {
        let depends = [&it.if_given, &it.unless_given, &it.fields_of].into_iter().any(Option::is_some);
        depends || !it.for_each.is_empty() || !it.when.is_empty()
    };
    let mut scope = Names::default();
    let (mut declared, mut passed, mut samples) = (String::new(), String::new(), String::new());
    if computed.iter().any(varies) {
        (declared, passed) = (", Object... computed".into(), ", computed".into());
    } else {
        for field in computed {
            let name = scope.of(field.name.as_deref().or(field.replaces.as_deref()).unwrap_or_default());
            let (kind, sample) = match field.r#type.as_deref() {
                Some("boolean") => ("Boolean", "false"),
                Some("integer") => ("Long", "0L"),
                Some("float") => ("Double", "0.0"),
                Some("string") => ("String", "\"\""),
                Some("timestamp") => ("Instant", "Instant.EPOCH"),
                Some("object") => ("Row", "null"),
                Some("list") => ("List<?>", "List.of()"),
                _ => ("Object", "0L"),
            };
            declared += &format!(", {kind} {name}");
            passed += &format!(", {name}");
            samples += &format!(", {sample}");
        }
    }
    let method = names.of(&output.name);
    let first = quoted(spec.inputs.first().map_or("", |input| &input.name));
    let group = spec.state.as_ref().and_then(|state| state.group_by.as_ref());
    let needs_event = !matches!(output.strategy, Strategy::Fixed | Strategy::Custom)
        || output.fields.iter().any(|field| field.copy.is_some() && field.copy.as_ref() != group);
    let (source, maker, mut emit, argument) = match (needs_event, group) {
        (true, _) => ("event", "of", String::new(), "event".to_owned()),
        (false, None) => ("key", "ofGroup", String::new(), "null".to_owned()),
        (false, Some(_)) => {
            let keys = names.of("keys");
            let line = format!("        var {keys} = job.byGroup({first}).getKeySelector();\n");
            ("key", "ofGroup", line, format!("{keys}.getKey(event)"))
        }
    };
    // The names of such ports are known only to a step.
    let port =
        if output.for_each.is_some() { "job.step().outputs().get(0).name()".into() } else { quoted(&output.name) };
    emit += &format!("        job.emit({port}, job.input({first}).map(event -> {method}({argument}{samples})));\n");
    let signature = format!("static Result {method}(Row {source}{declared})");
    (emit, format!("\n    {signature} {{\n        return Result.{maker}({source}{passed});\n    }}\n"))
}
