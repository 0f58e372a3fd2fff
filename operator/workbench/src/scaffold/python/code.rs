//! Writes the code whose description is a given one. A hint implies some keys; `Field` and `Parameter` state the rest.

use anyhow::{Result, ensure};
use penstock_model::resources::{ElementSpec, Emits, ParameterType};
use serde_json::{Value, json};

use super::syntax::{Keys, Names, bracketed, class, keywords, literal};

/// What a description says of its element, and not of the image that has run it so far.
const KEPT: [&str; 6] = ["title", "category", "rules", "optimiser", "applies", "amountsTo"];
const IMPORTS: [(&str, &[&str]); 7] = [
    ("collections.abc", &["Iterator"]),
    ("dataclasses", &["dataclass"]),
    ("datetime", &["UTC", "datetime", "time", "timedelta"]),
    ("pathlib", &["Path"]),
    ("typing", &["Annotated", "Any", "Literal"]),
    ("zoneinfo", &["ZoneInfo"]),
    ("penstock_element", &["Field", "Group", "Input", "Output", "Parameter", "Secret", "State", "copied", "element"]),
];

#[derive(Default)]
struct Code {
    types: Names,
    classes: String,
    /// The name and the attribute of each requirement that is one field.
    fields: Vec<(Value, String)>,
}

/// Returns the name of the element's class, and its module.
pub fn generate(name: &str, spec: &ElementSpec) -> Result<(String, String)> {
    let lacking = [
        (spec.inputs.iter().any(|it| it.many), "an input that is `many`"),
        (spec.outputs.iter().any(|it| it.name.contains('{')), "a port that is named by a parameter"),
        (spec.outputs.iter().any(|it| it.unless_given.is_some()), "a port with `unlessGiven`"),
        (spec.outputs.iter().flat_map(|it| &it.fields).any(|it| it.fields_of.is_some()), "a field with `fieldsOf`"),
        (spec.publishes.is_some() || spec.listens.is_some(), "`publishes` or `listens`"),
    ];
    for (is_used, what) in lacking {
        ensure!(!is_used, "a Python element cannot have {what}; take that out of the description");
    }
    let mut keys = object(serde_json::to_value(spec)?);
    let mut code = Code::default();
    let element = code.types.of_class(name);
    let inputs: Vec<_> = list(&mut keys, "inputs").into_iter().map(|it| code.input(it)).collect();
    let emits = match &spec.outputs[..] {
        all if inputs.is_empty() || all.iter().any(|it| it.emits == Emits::Any) => "any",
        [only] if only.emits == Emits::One => "one",
        _ => "atMostOne",
    };
    let outputs = list(&mut keys, "outputs").into_iter().map(|it| code.output(it, emits, inputs.len()));
    let (outputs, examples): (Vec<_>, Vec<_>) = outputs.unzip();
    let parameters = code.parameters(list(&mut keys, "parameters"), true);

    let mut arguments = vec![format!("name={}", json!(name))];
    let mut signature = match &inputs[..] {
        [] => "poll(self, now: datetime".to_owned(),
        _ => format!("on_event(self, event: {}", inputs.join(" | ")),
    };
    if inputs.len() > 1 || (inputs.len() == 1 && spec.state.is_some()) {
        let key = spec.parameters.iter().find(|it| it.r#type == Some(ParameterType::Key)).map(|it| &it.name);
        let group_by = spec.state.as_ref().map_or(key, |state| state.group_by.as_ref());
        arguments.push(format!("group_by={}", literal(&json!(group_by))));
        let mut more = object(keys.shift_remove("state").unwrap_or_default());
        more.retain(|key, _| key != "groupBy" && key != "version");
        arguments.extend((!more.is_empty()).then(|| format!("state={}", literal(&more.into()))));
        let version = spec.state.as_ref().and_then(|it| it.version).map(|it| format!(", version={it}"));
        let head = format!("class Memory(State{}):", version.unwrap_or_default());
        code.classes += &class(head, Some("What a group remembers. Give each field a default.".into()), "");
        signature += ", group: Group[Memory]";
    }
    let outputs = outputs.join(" | ");
    let (result, statement) = match (examples.first(), emits) {
        (None, _) => ("None".to_owned(), "print(event)".to_owned()),
        (_, "any") if inputs.len() != 1 => (format!("Iterator[{outputs}]"), "yield from ()".to_owned()),
        (Some(example), "any") => (format!("Iterator[{outputs}]"), format!("yield {example}")),
        (Some(example), "one") => (outputs, format!("return {example}")),
        (Some(example), _) => (format!("{outputs} | None"), format!("return {example}")),
    };
    let method = format!("    def {signature}) -> {result}:\n        # TODO: do the work.\n        {statement}\n");
    let body = if parameters.is_empty() { method } else { format!("{parameters}\n{method}") };
    let description = keys.shift_remove("description");
    keys.retain(|key, _| KEPT.contains(&key.as_str()));
    arguments.extend(keywords(&keys));
    let head = format!("{}\nclass {element}:", bracketed("@element(", &arguments, ")"));
    let classes = code.classes + &class(head, description, &body);
    Ok((element, format!("\"\"\"The element {name}.\"\"\"\n\n{}{classes}", imports(&classes))))
}

fn imports(code: &str) -> String {
    let unquoted = code.replace("\\\\", "").replace("\\\"", "").split('"').step_by(2).collect::<Vec<_>>().join(" ");
    let words: Vec<_> = unquoted.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').collect();
    let line = |(module, names): &(&str, &[&str])| {
        let used: Vec<_> = names.iter().copied().filter(|name| words.contains(name)).collect();
        let gap = if *module == "penstock_element" { "\n" } else { "" };
        (!used.is_empty()).then(|| format!("{gap}from {module} import {}\n", used.join(", ")))
    };
    IMPORTS.iter().filter_map(line).collect::<String>().trim_start().to_owned()
}

impl Code {
    /// Returns the name of its class.
    fn input(&mut self, mut keys: Keys) -> String {
        let (mut names, mut body) = (Names::default(), String::new());
        for mut field in list(&mut keys, "fields") {
            let attribute = names.of_attribute(text(&field, "name"));
            let mut hint = field_hint(&mut field);
            let mut default = None;
            if field.contains_key("many") {
                hint = format!("list[{hint}]");
            } else {
                self.fields.extend(field.get("name").map(|name| (name.clone(), attribute.clone())));
                default = optional(&mut hint, &mut field);
            }
            take(&mut field, "name", &attribute);
            body += &member(&attribute, &hint, "Field", &field, default);
        }
        self.port("Input", "in", keys, &body)
    }

    /// Returns the name of its class, and code that makes one of its events.
    fn output(&mut self, mut keys: Keys, emits: &str, inputs: usize) -> (String, String) {
        let fields = list(&mut keys, "fields");
        let strategy = if fields.is_empty() { "keep" } else { "append" };
        take(&mut keys, "strategy", if inputs == 0 { "fixed" } else { strategy });
        keys.entry("emits").or_insert("any".into());
        take(&mut keys, "emits", emits);
        let (mut names, mut body, mut values) = (Names::default(), String::new(), Vec::new());
        for mut field in fields {
            let stated = ["name", "copy", "replaces"].map(|key| text(&field, key));
            let attribute = names.of_attribute(stated.into_iter().find(|it| !it.is_empty()).unwrap_or_default());
            if field.contains_key("copy") {
                take(&mut field, "copy", &attribute);
                body += &(bracketed(&format!("    {attribute}: None = copied("), &keywords(&field), ")") + "\n");
                continue;
            }
            let mut hint = field_hint(&mut field);
            let model = self.fields.iter().find(|(name, _)| inputs == 1 && field.get("like") == Some(name));
            let mut value = match (&*hint, model, field.get("oneOf").and_then(|choices| choices.get(0))) {
                ("Any", Some((_, attribute)), _) => format!("event.{attribute}"),
                (_, _, Some(choice)) => literal(choice),
                _ => placeholder(&hint).to_owned(),
            };
            optional(&mut hint, &mut field);
            if field.contains_key("forEach") {
                (hint, value) = (format!("list[{hint}]"), "[]".to_owned());
            }
            if !field.contains_key("replaces") {
                take(&mut field, "name", &attribute);
            }
            values.push(format!("{attribute}={value}"));
            body += &member(&attribute, &hint, "Field", &field, None);
        }
        let name = self.port("Output", "out", keys, &body);
        (name.clone(), format!("{name}({})", values.join(", ")))
    }

    fn port(&mut self, base: &str, usual: &str, mut keys: Keys, body: &str) -> String {
        let (port, description) = (keys.shift_remove("name").unwrap_or_default(), keys.shift_remove("description"));
        let name = self.types.of_class(&format!("{} event", port.as_str().unwrap_or_default()));
        let port = (port != usual).then(|| format!("port={port}"));
        let arguments: Vec<_> = [base.to_owned()].into_iter().chain(port).chain(keywords(&keys)).collect();
        self.classes += &class(bracketed(&format!("class {name}("), &arguments, "):"), description, body);
        name
    }

    fn parameters(&mut self, parameters: Vec<Keys>, is_top: bool) -> String {
        let mut names = Names::default();
        let parameter = |mut keys: Keys| {
            let attribute = names.of_attribute(text(&keys, "name"));
            let mut hint = self.parameter_hint(&mut keys, is_top);
            if !["Any", "frozenset"].iter().any(|it| hint.starts_with(it)) && keys.shift_remove("many").is_some() {
                hint = format!("list[{hint}]");
            }
            let default = match (keys.get("default"), hint.split('[').next().unwrap_or_default()) {
                (None, _) => optional(&mut hint, &mut keys),
                (Some(Value::Number(_)), "int" | "float")
                | (Some(Value::Bool(_)), "bool")
                | (Some(_), "str" | "Literal") => keys.shift_remove("default").as_ref().map(literal),
                _ => None,
            };
            take(&mut keys, "name", &attribute);
            member(&attribute, &hint, "Parameter", &keys, default)
        };
        parameters.into_iter().map(parameter).collect()
    }

    fn parameter_hint(&mut self, keys: &mut Keys, is_top: bool) -> String {
        let kind = text(keys, "type").to_owned();
        for (key, start, end) in [("oneOf", "Literal", ""), ("anyOf", "frozenset[Literal", "]")] {
            let Some(Value::Array(choices)) = keys.get(key) else { continue };
            if !kind.is_empty() || !choices.iter().all(|it| it.is_string() || it.is_i64()) {
                return "Any".into();
            }
            return format!("{start}{}{end}", literal(&keys.shift_remove(key).unwrap_or_default()));
        }
        let is_computed = is_top && !keys.contains_key("many");
        let implying = match &*kind {
            _ if keys.contains_key("table") || keys.contains_key("relative") => return "Any".into(),
            _ if keys.contains_key("instanceOf") => return "dict[str, Any]".into(),
            "quantity" => return "dict[str, Any]".into(),
            "unit" | "term" | "dates" | "field" | "window" => return "str".into(),
            "volumeClaim" | "configMap" => return "Path".into(),
            "expression" if is_computed => return scalar(text(keys, "gives")).unwrap_or("Any").into(),
            "template" if is_computed => return "str".into(),
            "duration" => "timedelta".into(),
            "timeOfDay" => "time".into(),
            "timeZone" => "ZoneInfo".into(),
            "secret" => "Secret".into(),
            "record" => {
                let name = self.types.of_class(text(keys, "name"));
                let body = self.parameters(list(keys, "members"), false);
                self.classes += &class(format!("@dataclass(kw_only=True)\nclass {name}:"), None, &body);
                name
            }
            _ => match scalar(&kind) {
                Some(hint) => hint.into(),
                None => return "Any".into(),
            },
        };
        keys.shift_remove("type");
        implying
    }
}

fn scalar(kind: &str) -> Option<&'static str> {
    let hints = [("boolean", "bool"), ("integer", "int"), ("float", "float"), ("string", "str")];
    hints.into_iter().chain([("timestamp", "datetime")]).find(|(name, _)| *name == kind).map(|(_, hint)| hint)
}

fn field_hint(field: &mut Keys) -> String {
    let items = field.get("items").and_then(|items| items["type"].as_str());
    let hint = match text(field, "type") {
        _ if field.contains_key("anyTypeWhen") || field.contains_key("cases") => None,
        "number" => Some("int | float".to_owned()),
        "object" => Some("dict[str, Any]".to_owned()),
        "list" => Some(format!("list[{}]", items.and_then(scalar).unwrap_or("Any"))),
        kind => scalar(kind).map(str::to_owned),
    };
    hint.inspect(|_| _ = field.shift_remove("type")).unwrap_or_else(|| "Any".into())
}

fn placeholder(hint: &str) -> &'static str {
    match hint.split('[').next().unwrap_or_default() {
        "bool" => "False",
        "int" => "0",
        "float" => "0.0",
        "str" => "\"\"",
        "datetime" => "datetime.fromtimestamp(0, UTC)",
        "list" => "[]",
        "dict" => "{}",
        _ => "None",
    }
}

/// Moves `optional: true` into the hint, and returns the default that goes with it.
fn optional(hint: &mut String, keys: &mut Keys) -> Option<String> {
    keys.get("optional").filter(|it| **it == true)?;
    keys.shift_remove("optional");
    hint.push_str(" | None");
    Some("None".into())
}

fn member(attribute: &str, hint: &str, marker: &str, keys: &Keys, default: Option<String>) -> String {
    let default = default.map(|it| format!(" = {it}")).unwrap_or_default();
    if keys.is_empty() {
        return format!("    {attribute}: {hint}{default}\n");
    }
    let marker = bracketed(&format!("        {marker}("), &keywords(keys), ")").trim_start().to_owned();
    bracketed(&format!("    {attribute}: Annotated["), &[hint.to_owned(), marker], &format!("]{default}")) + "\n"
}

/// Takes out a key that says only what is implied.
fn take(keys: &mut Keys, key: &str, implied: &str) {
    if text(keys, key) == implied {
        keys.shift_remove(key);
    }
}

fn object(value: Value) -> Keys {
    if let Value::Object(keys) = value { keys } else { Keys::new() }
}

fn list(keys: &mut Keys, key: &str) -> Vec<Keys> {
    match keys.shift_remove(key) {
        Some(Value::Array(items)) => items.into_iter().map(object).collect(),
        _ => Vec::new(),
    }
}

fn text<'a>(keys: &'a Keys, key: &str) -> &'a str {
    keys.get(key).and_then(Value::as_str).unwrap_or_default()
}
