//! Writes the code whose derived description is a given one. A type implies some keys; attributes state the others.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use penstock_model::resources::{ElementSpec, ParameterType, Role};
use serde_json::{Value, json};

use super::syntax::{Keys, Names, annotations, take};

/// They say how an image runs, which is now the SDK's business.
const OF_THE_IMAGE: [&str; 8] =
    ["role", "image", "remote", "contract", "contractVersion", "groundings", "runtime", "runtimes"];

const MAIN: &str = "
fn main() -> ExitCode {
    penstock_element::main::<ELEMENT>()
}

#[cfg(test)]
mod tests {
    use penstock_element::testing::Trial;

    #[test]
    fn the_planner_takes_its_description() {
        Trial::new::<super::ELEMENT>().assert_well_described();
    }
}
";

#[derive(Default)]
struct Code {
    types: Names,
    /// Those of the element's struct.
    members: Names,
    /// The structs and enums that the members need.
    items: String,
    /// The requirements and parameters that a step may leave out.
    optional: BTreeSet<String>,
    /// For each requirement that is read, code that gives it as a `Value`.
    values: Vec<(String, String)>,
}

pub fn generate(name: &str, spec: &ElementSpec) -> Result<String> {
    ensure!(spec.publishes.is_none(), "a sink that `publishes` has no code of its own; use `kafka-publisher`");
    ensure!(spec.role != Role::Source || spec.state.is_none(), "a source of this SDK keeps no state; remove `state`");
    let mut keys = object(serde_json::to_value(spec)?);
    OF_THE_IMAGE.iter().for_each(|key| _ = keys.shift_remove(*key));
    let [inputs, parameters, rules, outputs] =
        ["inputs", "parameters", "rules", "outputs"].map(|it| list(&mut keys, it));
    let requirements = spec.inputs.iter().flat_map(|input| &input.fields).filter(|it| it.optional).map(|it| &it.name);
    let left_out = spec.parameters.iter().filter(|it| it.optional && it.default.is_none()).map(|it| &it.name);
    let mut code = Code { optional: requirements.chain(left_out).cloned().collect(), ..Code::default() };
    let element = code.types.of_type(name);
    keys.extend(super::stated_name(name, &element).map(|name| ("name".into(), name.into())));

    let is_stateful = spec.state.is_some() || inputs.len() > 1;
    let key = spec.parameters.iter().find(|it| it.r#type == Some(ParameterType::Key)).map(|it| it.name.clone());
    let group = spec.state.as_ref().map_or(key.filter(|_| is_stateful), |state| state.group_by.clone());
    match &group {
        Some(group) => keys.entry("state").or_insert(json!({}))["groupBy"] = group.as_str().into(),
        None if is_stateful => _ = (take(&mut keys, "state", json!({})), keys.insert("ungrouped".into(), true.into())),
        None => {}
    }

    let (mut members, mut body) = (String::new(), String::new());
    let is_alone = inputs.len() == 1;
    inputs.into_iter().for_each(|input| code.input(input, is_alone, &mut members, &mut body));
    for parameter in parameters {
        let ident = code.members.of_member(&name_of(&parameter));
        members += &code.parameter(&ident, parameter);
    }
    for (index, output) in outputs.into_iter().enumerate() {
        let (member, emission) = code.output(output, group.as_deref().filter(|_| is_alone));
        members += &member;
        let through = if spec.role == Role::Source { "timer" } else { "event" };
        // Only its author knows when a source has something to say, or how inputs go together.
        let margin = if index == 0 && is_alone { "" } else { "// " };
        body += &format!("        {margin}{}\n", emission.replacen("EMITTER", through, 1));
    }

    let behaviour = match spec.role {
        Role::Source => "Source for ELEMENT {\n    fn poll(&mut self, timer: &mut Timer)",
        _ if is_stateful => {
            "Stateful for ELEMENT {\n    type State = ();\n\n    \
             fn on_event(&self, event: &mut Event, group: &mut Group<Self>)"
        }
        _ => "Stateless for ELEMENT {\n    fn on_event(&self, event: &mut Event)",
    };
    let (about, attribute) = annotations("element", keys, "");
    let rules: String = rules.into_iter().map(|rule| annotations("rule", rule, "").1).collect();
    let text = format!(
        "#![allow(dead_code, unused_variables, reason = \"until the element is written\")]\n\n\
         use penstock_element::prelude::*;\n\n\
         {about}#[derive(Element)]\n{attribute}{rules}struct {element} {{\n{members}}}\n{}\n\
         impl {} -> Result {{\n{body}        Ok(())\n    }}\n}}\n{}",
        code.items,
        behaviour.replace("ELEMENT", &element),
        MAIN.replace("ELEMENT", &element),
    );
    // The macro that reads an attribute's JSON recurses for each item.
    let is_long = text.lines().any(|line| line.matches(',').count() > 20);
    Ok(if is_long { format!("#![recursion_limit = \"8192\"]\n{text}") } else { text })
}

impl Code {
    fn input(&mut self, mut keys: Keys, is_alone: bool, members: &mut String, body: &mut String) {
        let fields = list(&mut keys, "fields");
        if !(is_alone && keys.len() == 1 && name_of(&keys) == "in") {
            let ident = self.members.of_member(&name_of(&keys));
            *members += &member("input", &ident, "Input", keys);
            *body += &if is_alone { String::new() } else { format!("        if event.is_from(self.{ident}) {{\n") };
        }
        for mut keys in fields {
            let ident = self.members.of_member(&name_of(&keys));
            let read = read_as(&mut keys);
            let ty = wrapped(format!("Field<{read}>"), &mut keys);
            let value = match &*read {
                _ if !ty.starts_with("Field") => None,
                "Value" => Some(format!("{ident}.clone()")),
                "String" => Some(format!("{ident}.as_str().into()")),
                _ => (!read.contains('<')).then(|| format!("{ident}.into()")),
            };
            self.values.extend(value.map(|value| (name_of(&keys), value)));
            *members += &member("field", &ident, &ty, keys);
            *body +=
                &format!("{}let {ident} = event.get(&self.{ident})?;\n", " ".repeat(if is_alone { 8 } else { 12 }));
        }
        *body += if is_alone { "" } else { "        }\n" };
    }

    fn parameter(&mut self, ident: &str, mut keys: Keys) -> String {
        let ty = self.parameter_type(&mut keys).unwrap_or_else(|| "Json".into());
        member("parameter", ident, &ty, keys)
    }

    fn parameter_type(&mut self, keys: &mut Keys) -> Option<String> {
        let (name, kind) = (name_of(keys), text(keys, "type"));
        if ["oneOf", "anyOf", "instanceOf", "table"].iter().any(|key| keys.contains_key(*key)) {
            let is_list = keys.contains_key("anyOf");
            let is_plain = kind.is_empty() && !keys.contains_key("many");
            let choice = is_plain.then(|| self.choice(&name, keys, if is_list { "anyOf" } else { "oneOf" }))??;
            return Some(if is_list { format!("Vec<{choice}>") } else { wrapped(choice, keys) });
        }
        let (ty, implied) = match &*kind {
            "integer" | "float" if take(keys, "relative", json!(true)) => ("Relative".into(), "float"),
            "integer" | "float" if keys.contains_key("unitOf") => ("Amount".into(), "float"),
            "unit" | "term" | "dates" | "volumeClaim" | "configMap" => ("String".into(), "string"),
            "duration" => ("Duration".into(), &*kind),
            "window" => ("Window".into(), &*kind),
            "quantity" => ("Measure".into(), &*kind),
            "area" => ("Area".into(), &*kind),
            "secret" => ("Secret".into(), &*kind),
            "timeOfDay" => ("penstock_element::jiff::civil::Time".into(), &*kind),
            "timeZone" => ("penstock_element::jiff::tz::TimeZone".into(), &*kind),
            "field" => (format!("Field<{}>", take_scalar(keys, "gives").unwrap_or("Value")), &*kind),
            "expression" | "template" => {
                (format!("Expression<{}>", take_scalar(keys, "gives").unwrap_or("Value")), "expression")
            }
            "record" => (self.record(&name, list(keys, "members")), &*kind),
            _ => (scalar(&kind)?.into(), &*kind),
        };
        take(keys, "type", json!(implied));
        Some(wrapped(ty, keys))
    }

    fn record(&mut self, name: &str, parameters: Vec<Keys>) -> String {
        let (ty, mut idents) = (self.types.of_type(name), Names::default());
        let each = |keys: Keys| self.parameter(&idents.of_member(&name_of(&keys)), keys);
        let members: String = parameters.into_iter().map(each).collect();
        self.items += &format!("\n#[derive(Record)]\nstruct {ty} {{\n{members}}}\n");
        ty
    }

    /// An enum for the values under this key, if they are different words.
    fn choice(&mut self, name: &str, keys: &mut Keys, key: &str) -> Option<String> {
        let words: Vec<_> = keys.get(key)?.as_array()?.iter().map(Value::as_str).collect::<Option<_>>()?;
        let mut idents = Names::default();
        let variant = |word: &&str| {
            let ident = idents.of_variant(word);
            let is_implied = word.chars().all(|c| c.is_ascii_lowercase()) && ident.to_lowercase() == *word;
            let attribute = if is_implied { String::new() } else { format!("    #[choice(name = {word:?})]\n") };
            format!("{attribute}    {ident},\n")
        };
        let variants: String = words.iter().map(variant).collect();
        let ty = (words.iter().collect::<BTreeSet<_>>().len() == words.len()).then(|| self.types.of_type(name))?;
        let derives = "Choice, Clone, Copy, Debug, Default, PartialEq";
        self.items += &format!("\n#[derive({derives})]\nenum {ty} {{\n    #[default]\n{variants}}}\n");
        keys.shift_remove(key);
        Some(ty)
    }

    /// Its member, and a statement that emits on it.
    fn output(&mut self, mut keys: Keys, group: Option<&str>) -> (String, String) {
        let (name, strategy, mut fields) = (name_of(&keys), text(&keys, "strategy"), list(&mut keys, "fields"));
        keys.shift_remove("strategy");
        let copies: Vec<_> = fields.iter().filter(|it| it.contains_key("copy")).collect();
        let is_summary = strategy == "custom"
            && matches!(copies[..], [only] if *only == fields[0] && only.len() == 1 && only["copy"].as_str() == group);
        let (computed, value) = match fields.split_off(is_summary.into()) {
            rest if !rest.is_empty() => self.fields(&name, rest),
            _ if strategy == "custom" && !is_summary => ("Vec<Value>".into(), "vec![]".into()),
            _ => ("()".into(), "()".into()),
        };
        let port = match &*strategy {
            "keep" => "Keep".to_owned(),
            _ if is_summary => format!("Summary<{computed}>"),
            _ => format!("{}<{computed}>", super::capitalised(&strategy)),
        };
        let ident = self.members.of_member(&name);
        let emit = |port: &str| match &*strategy {
            "keep" => format!("EMITTER.pass({port})"),
            _ => format!("EMITTER.emit({port}, {value})"),
        };
        if keys.contains_key("forEach") || keys.contains_key("unlessGiven") || self.may_lack(&name) {
            let emission = format!("self.{ident}.iter().try_for_each(|_port| {})?;", emit("_port"));
            return (member("output", &ident, &format!("Vec<{port}>"), keys), emission);
        }
        (member("output", &ident, &port, keys), emit(&format!("&self.{ident}")) + "?;")
    }

    /// A struct for computed fields, and a value of it.
    fn fields(&mut self, name: &str, fields: Vec<Keys>) -> (String, String) {
        let (ty, mut idents) = (self.types.of_type(name), Names::default());
        let (mut members, mut values) = (String::new(), Vec::new());
        for mut keys in fields {
            let [name, copy, replaces, like, of] =
                ["name", "copy", "replaces", "like", "fieldsOf"].map(|key| text(&keys, key));
            let ident =
                idents.of_member([&name, &copy, &replaces, &of].into_iter().find(|it| !it.is_empty()).unwrap_or(&name));
            let is_uncounted =
                ["forEach", "when", "ifGiven", "unlessGiven", "fieldsOf"].iter().any(|key| keys.contains_key(*key))
                    || self.may_lack(&name)
                    || name.is_empty() && self.optional.contains(&replaces)
                    || !keys.contains_key("type") && self.optional.contains(&like);
            let (mut ty, mut value) = self.computed(&ident, &mut keys);
            if is_uncounted && copy.is_empty() {
                (ty, value) = (format!("Each<{ty}>"), "Each(vec![])".into());
            }
            values.push(format!("{ident}: {value}"));
            members += &member("field", &ident, &ty, keys);
        }
        self.items += &format!("\n#[derive(Fields)]\nstruct {ty} {{\n{members}}}\n");
        (ty.clone(), format!("{ty} {{ {} }}", values.join(", ")))
    }

    /// The type of a computed field, and a value of it.
    fn computed(&mut self, name: &str, keys: &mut Keys) -> (String, String) {
        let (kind, like) = (text(keys, "type"), text(keys, "like"));
        let default = || "Default::default()".to_owned();
        let (ty, value) = match &*kind {
            _ if keys.contains_key("copy") => return ("Copied".into(), "Copied".into()),
            _ if keys.contains_key("cases") || keys.contains_key("optionalWhen") => ("Value".into(), default()),
            "object" if keys.contains_key("fields") => self.fields(name, list(keys, "fields")),
            "list" if keys.contains_key("items") => {
                (format!("Vec<{}>", keys["items"]["type"].as_str().and_then(scalar).unwrap_or("Value")), default())
            }
            "string" if keys.contains_key("oneOf") => {
                (self.choice(name, keys, "oneOf").unwrap_or_else(|| "String".into()), default())
            }
            _ => (scalar(&kind).unwrap_or("Value").into(), default()),
        };
        if ty == "Value" {
            return (ty, self.values.iter().find(|(name, _)| *name == like).map_or(value, |(_, value)| value.clone()));
        }
        keys.shift_remove("type");
        if take(keys, "optional", json!(true)) { (format!("Option<{ty}>"), "None".into()) } else { (ty, value) }
    }

    /// Whether a template refers to something that may be left out.
    fn may_lack(&self, template: &str) -> bool {
        template
            .split('{')
            .skip(1)
            .filter_map(|rest| rest.split(['.', '}']).next())
            .any(|it| self.optional.contains(it))
    }
}

/// The type that a requirement's field is read as.
fn read_as(keys: &mut Keys) -> String {
    match &*text(keys, "type") {
        _ if keys.contains_key("anyTypeWhen") => "Value".into(),
        "number" if take(keys, "type", json!("number")) => "f64".into(),
        // `f64` implies `number`, so the key stays.
        "float" => "f64".into(),
        "object" if take(keys, "type", json!("object")) => "std::collections::BTreeMap<String, Value>".into(),
        "list" if take(keys, "type", json!("list")) => {
            format!("Vec<{}>", read_as(&mut object(keys.get("items").cloned().unwrap_or_default())))
        }
        _ => take_scalar(keys, "type").unwrap_or("Value").into(),
    }
}

fn scalar(kind: &str) -> Option<&'static str> {
    let types =
        [("boolean", "bool"), ("integer", "i64"), ("float", "f64"), ("string", "String"), ("timestamp", "Timestamp")];
    types.iter().find(|(name, _)| *name == kind).map(|(_, rust)| *rust)
}

fn take_scalar(keys: &mut Keys, key: &str) -> Option<&'static str> {
    scalar(&text(keys, key)).inspect(|_| _ = keys.shift_remove(key))
}

fn wrapped(ty: String, keys: &mut Keys) -> String {
    if take(keys, "many", json!(true)) {
        format!("Vec<{ty}>")
    } else if take(keys, "optional", json!(true)) {
        format!("Option<{ty}>")
    } else {
        ty
    }
}

fn member(role: &str, ident: &str, ty: &str, mut keys: Keys) -> String {
    if !keys.contains_key("copy") && !keys.contains_key("replaces") {
        take(&mut keys, "name", json!(ident));
    }
    let (about, attribute) = annotations(role, keys, "    ");
    let attribute = if attribute.is_empty() { format!("    #[{role}]\n") } else { attribute };
    format!("{about}{attribute}    {ident}: {ty},\n")
}

fn object(value: Value) -> Keys {
    if let Value::Object(keys) = value { keys } else { Keys::new() }
}

fn list(keys: &mut Keys, key: &str) -> Vec<Keys> {
    if let Some(Value::Array(items)) = keys.shift_remove(key) {
        items.into_iter().map(object).collect()
    } else {
        vec![]
    }
}

fn text(keys: &Keys, key: &str) -> String {
    keys.get(key).and_then(Value::as_str).unwrap_or_default().to_owned()
}

fn name_of(keys: &Keys) -> String {
    text(keys, "name")
}
