//! An element's parameters, rules and outputs, and the references between them.

use std::collections::BTreeMap;

use penstock_model::{
    resources::{
        Applies, Condition, ElementSpec, Output, OutputField, Parameter, ParameterType, Requirement, Role, Rule,
        Strategy,
    },
    schema::FieldType,
};
use serde_json::Value;

use super::{element::named, fields, transport};
use crate::{Code, Path, context::Context, template};

/// What a reference may point to.
#[derive(Clone, Copy)]
enum Target {
    Anything,
    Fields,
    FieldsOrKey,
    FieldsOrExpression,
    List,
    Group,
}

#[derive(Clone, Copy)]
enum Declared<'a> {
    Requirement(&'a Requirement),
    Parameter(&'a Parameter),
}

/// A description, with all that can be referred to in it.
pub struct Description<'a> {
    spec: &'a ElementSpec,
    declared: BTreeMap<String, Declared<'a>>,
}

pub fn check(description: &Description<'_>, cx: &mut Context<'_>) {
    let (spec, path) = (description.spec, Path::spec());
    for (index, parameter) in spec.parameters.iter().enumerate() {
        description.parameter(parameter, &path.join("parameters").join(index), cx);
    }
    for (index, rule) in spec.rules.iter().enumerate() {
        description.rule(rule, &path.join("rules").join(index), cx);
    }
    let outputs = path.join("outputs");
    let fixed = spec.outputs.iter().enumerate().filter(|(_, output)| template::is_literal(&output.name));
    named("outputs", fixed.map(|(at, output)| (&*output.name, outputs.join(at).join("name"))).collect(), cx);
    for (index, output) in spec.outputs.iter().enumerate() {
        description.output(output, &outputs.join(index), cx);
    }
    if let Some(state) = &spec.state {
        description.refer(&state.group_by, Target::Group, &path.join("state").join("groupBy"), cx);
    }
    description.assumptions(&path.join("optimiser"), cx);
    description.narrowing(cx);
    if let Some(publishes) = &spec.publishes {
        let path = path.join("publishes");
        transport::protocol(&publishes.protocol, &path.join("protocol"), Code::InvalidManifest, cx);
        description.refer([&publishes.topic], Target::Anything, &path.join("topic"), cx);
        description.refer(&publishes.key, Target::Fields, &path.join("key"), cx);
        description.refer(&publishes.format, Target::Anything, &path.join("format"), cx);
        description.refer(&publishes.broker, Target::Anything, &path.join("broker"), cx);
        description.refer(&publishes.registry, Target::Anything, &path.join("registry"), cx);
    }
}

impl<'a> Description<'a> {
    fn assumptions(&self, path: &Path, cx: &mut Context<'_>) {
        let Some(selects) = &self.spec.optimiser.selects else { return };
        let (path, compared) = (path.join("selects"), [&selects.field, &selects.operator, &selects.value]);
        if compared.iter().any(|it| it.is_some() == selects.condition.is_some()) {
            cx.invalid(&path, "`selects` takes either `condition`, or `field`, `operator` and `value`");
        } else if self.spec.state.is_some() || self.spec.inputs.len() != 1 {
            cx.invalid(&path, "only an element with one input and no state `selects`");
        }
        self.refer(&selects.condition, Target::FieldsOrExpression, &path.join("condition"), cx);
        self.refer(&selects.field, Target::Fields, &path.join("field"), cx);
        self.refer(&selects.operator, Target::Anything, &path.join("operator"), cx);
        self.refer(&selects.value, Target::Anything, &path.join("value"), cx);
    }

    pub fn new(spec: &'a ElementSpec) -> Self {
        let requirements = spec.inputs.iter().flat_map(|input| &input.fields);
        let mut declared: BTreeMap<_, _> =
            requirements.map(|it| (it.name.clone(), Declared::Requirement(it))).collect();
        let mut open: Vec<_> = spec.parameters.iter().map(|parameter| (parameter.name.clone(), parameter)).collect();
        while let Some((name, parameter)) = open.pop() {
            open.extend(parameter.members.iter().map(|member| (format!("{name}.{}", member.name), member)));
            declared.insert(name, Declared::Parameter(parameter));
        }
        Self { spec, declared }
    }

    fn narrowing(&self, cx: &mut Context<'_>) {
        let (Applies { projection, deadband, sampling, .. }, path) = (&self.spec.applies, Path::spec().join("applies"));
        self.refer(projection, Target::Fields, &path.join("projection"), cx);
        self.refer(deadband, Target::Anything, &path.join("deadband"), cx);
        self.refer(sampling, Target::Anything, &path.join("sampling"), cx);
        let list_of = |reference: &Option<String>| Some(reference.as_ref()?.split_once('.')?.0.to_owned());
        if [projection, deadband]
            .into_iter()
            .any(|it| it.is_some() && (list_of(it).is_none() || list_of(it) != list_of(projection)))
        {
            cx.invalid(&path, "`projection` and `deadband` must be members of one list of records, as `LIST.MEMBER`");
        }
        let (it, path) = (&self.spec.amounts_to, Path::spec().join("amountsTo"));
        self.refer(&it.changes_of, Target::Fields, &path.join("changesOf"), cx);
        self.refer(&it.deadband, Target::Anything, &path.join("deadband"), cx);
        self.refer(&it.sampling, Target::Anything, &path.join("sampling"), cx);
        self.refer(&it.unless, Target::Anything, &path.join("unless"), cx);
    }

    fn refer(
        &self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
        target: Target,
        path: &Path,
        cx: &mut Context<'_>,
    ) {
        for name in names {
            let name = name.as_ref();
            let Some(&declared) = self.declared.get(name) else {
                let help = cx.suggest(name, self.declared.keys(), "it has");
                cx.invalid(path, format!("it has no requirement or parameter `{name}`")).with_help(help);
                continue;
            };
            let (is_requirement, is_list, r#type) = match declared {
                Declared::Requirement(it) => (true, it.many, None),
                Declared::Parameter(it) => (false, it.many || !it.any_of.is_empty(), it.r#type),
            };
            let is_field = is_requirement || r#type == Some(ParameterType::Field);
            let (fits, wanted) = match target {
                Target::Anything => continue,
                Target::Fields => (is_field, "a field requirement"),
                Target::FieldsOrKey => (is_field || r#type == Some(ParameterType::Key), "a field requirement or a key"),
                Target::FieldsOrExpression => (
                    is_field
                        || matches!(r#type, Some(ParameterType::Expression | ParameterType::Template))
                        || matches!(r#type, Some(ParameterType::Classes | ParameterType::Constraints)),
                    "a field requirement or an expression",
                ),
                Target::List => (is_list, "a list"),
                Target::Group => (
                    r#type == Some(ParameterType::Key) || is_requirement && self.spec.inputs.len() == 1,
                    "a `key` parameter, or a requirement of the only input",
                ),
            };
            if !fits {
                cx.invalid(path, format!("`{path}` must name {wanted}, which `{name}` is not"));
            }
        }
    }

    pub fn condition(&self, condition: &Condition, path: &Path, cx: &mut Context<'_>) {
        self.refer(condition.keys(), Target::Anything, path, cx);
    }

    /// Checks a template's references, and returns it if it has none.
    fn literal<'t>(&self, text: Option<&'t String>, path: &Path, cx: &mut Context<'_>) -> Option<&'t str> {
        self.refer(template::references(text?), Target::Anything, path, cx);
        text.map(String::as_str).filter(|text| template::is_literal(text))
    }

    fn unit(&self, text: Option<&String>, path: &Path, cx: &mut Context<'_>) {
        let literal = self.literal(text, path, cx);
        cx.check_units(literal, path);
    }

    fn field_type(&self, text: Option<&String>, path: &Path, cx: &mut Context<'_>) {
        if let Some(Err(error)) = self.literal(text, path, cx).map(str::parse::<FieldType>) {
            cx.invalid(path, error);
        }
    }

    fn input(&self, name: Option<&String>, path: &Path, cx: &mut Context<'_>) {
        let inputs = self.spec.inputs.iter().map(|input| &input.name);
        if let Some(name) = name.filter(|name| !inputs.clone().any(|input| input == *name)) {
            let help = cx.suggest(name, inputs, "its inputs are");
            cx.invalid(path, format!("it has no input `{name}`")).with_help(help);
        }
    }

    fn parameter(&self, it: &Parameter, path: &Path, cx: &mut Context<'_>) {
        let name = &it.name;
        let kinds = [!it.one_of.is_empty(), !it.any_of.is_empty(), it.instance_of.is_some(), it.table.is_some()];
        let kinds = kinds.into_iter().filter(|stated| *stated).count();
        if kinds > 1 || kinds == 0 && it.r#type.is_none() {
            let message =
                format!("parameter `{name}` needs a `type`, or one of `oneOf`, `anyOf`, `instanceOf` and `table`");
            cx.invalid(path, message);
        }
        for (r#type, key, stated) in [
            (ParameterType::Record, "members", !it.members.is_empty()),
            (ParameterType::Quantity, "units", !it.units.is_empty()),
            (ParameterType::Value, "typeOf", it.type_of.is_some()),
        ] {
            if it.r#type == Some(r#type) && !stated {
                cx.invalid(path, format!("parameter `{name}` needs `{key}`, because of its type"));
            }
        }
        if it.placeholders != Default::default() && it.r#type != Some(ParameterType::Template) {
            cx.invalid(
                &path.join("placeholders"),
                format!("parameter `{name}` has `placeholders`, but is no template"),
            );
        }
        if !it.schemes.is_empty() && it.r#type != Some(ParameterType::String) {
            cx.invalid(&path.join("schemes"), format!("parameter `{name}` has `schemes`, so it needs `type: string`"));
        }
        if it.unit.is_some() && it.unit_of.is_some() {
            cx.invalid(&path.join("unitOf"), format!("parameter `{name}` has both `unit` and `unitOf`"));
        }
        if it.step.is_some_and(|step| step <= 0.0) {
            cx.invalid(&path.join("step"), format!("the `step` of parameter `{name}` must be more than zero"));
        }
        self.bounds(it, path, cx);
        self.unit(it.unit.as_ref(), &path.join("unit"), cx);
        cx.check_units(&it.units, &path.join("units"));
        self.field_type(it.gives.as_ref(), &path.join("gives"), cx);
        self.refer(&it.unit_of, Target::FieldsOrExpression, &path.join("unitOf"), cx);
        self.refer(&it.type_of, Target::FieldsOrExpression, &path.join("typeOf"), cx);
        self.refer(&it.over, Target::Fields, &path.join("over"), cx);
        let is_pattern = |name: &String| matches!(self.declared.get(name), Some(Declared::Parameter(it)) if it.r#type == Some(ParameterType::Pattern));
        let sees_match = it.r#type == Some(ParameterType::Expression) && it.input.as_ref().is_some_and(is_pattern);
        self.input(it.input.as_ref().filter(|_| !sees_match), &path.join("input"), cx);
        for (key, terms) in [
            ("instanceOf", it.instance_of.as_slice()),
            ("properties", &it.properties),
            ("property", it.property.as_slice()),
        ] {
            cx.check_terms(terms, &path.join(key));
        }
        if let Some(table) = &it.table {
            let path = path.join("table");
            self.refer([&table.by], Target::Anything, &path.join("by"), cx);
            self.refer([&table.matches], Target::Fields, &path.join("matches"), cx);
            let members = ["property", "type"].map(|member| format!("{}.{member}", table.columns));
            self.refer(members, Target::Anything, &path.join("columns"), cx);
        }
        let members = path.join("members");
        named(
            "members",
            it.members.iter().enumerate().map(|(at, it)| (&*it.name, members.join(at).join("name"))).collect(),
            cx,
        );
        for (index, member) in it.members.iter().enumerate() {
            if it.instance_of.is_some() && member.property.is_none() {
                cx.invalid(&members.join(index), format!("member `{}` of an instance needs a `property`", member.name));
            }
            self.parameter(member, &members.join(index), cx);
        }
    }

    fn bounds(&self, it: &Parameter, path: &Path, cx: &mut Context<'_>) {
        let is_time = matches!(it.r#type, Some(ParameterType::Duration | ParameterType::Window));
        let mut read = |key: &str, bound: &Option<Value>| {
            let is_count = |text: &str| matches!(text.parse(), Ok(penstock_model::resolved::Window::Events(_)));
            if key == "max"
                && it.r#type == Some(ParameterType::Window)
                && bound.as_ref()?.as_str().is_some_and(is_count)
            {
                return None;
            }
            let read = template::magnitude(bound.as_ref()?)
                .filter(|_| bound.as_ref().is_some_and(Value::is_string) == is_time);
            if read.is_none() {
                let wanted = if is_time { "a duration" } else { "a number in the parameter's unit" };
                cx.invalid(&path.join(key), format!("the `{key}` of parameter `{}` must be {wanted}", it.name));
            }
            read
        };
        if let (Some(min), Some(max)) = (read("min", &it.min), read("max", &it.max))
            && min > max
        {
            cx.invalid(&path.join("min"), format!("the `min` of parameter `{}` is above its `max`", it.name));
        }
    }

    pub fn rule(&self, rule: &Rule, path: &Path, cx: &mut Context<'_>) {
        self.condition(&rule.when, &path.join("when"), cx);
        self.refer(&rule.for_each, Target::List, &path.join("forEach"), cx);
        self.refer(&rule.field, Target::Fields, &path.join("field"), cx);
        self.refer(&rule.supplies, Target::Fields, &path.join("supplies"), cx);
        if rule.text.is_some() != rule.has_form.is_some() {
            cx.invalid(path, "a rule's `text` and `hasForm` go together");
        } else if rule.has_form.as_deref().is_some_and(|pattern| template::form(pattern).is_none()) {
            cx.invalid(&path.join("hasForm"), "`hasForm` is not a regular expression, or is too large a one");
        }
        cx.check_units(&rule.converts_to, &path.join("convertsTo"));
        for (key, names) in [
            ("atLeastOne", rule.at_least_one.as_slice()),
            ("atMostOne", &rule.at_most_one),
            ("ordered", &rule.ordered),
            ("regex", rule.regex.as_slice()),
            ("text", rule.text.as_slice()),
            ("ifGiven", rule.if_given.as_slice()),
        ] {
            self.refer(names, Target::Anything, &path.join(key), cx);
        }
    }

    fn output(&self, it: &Output, path: &Path, cx: &mut Context<'_>) {
        self.literal(Some(&it.name), &path.join("name"), cx);
        self.refer(&it.for_each, Target::List, &path.join("forEach"), cx);
        self.refer(it.key.iter().flatten(), Target::FieldsOrKey, &path.join("key"), cx);
        self.input(it.input.as_ref(), &path.join("input"), cx);
        let class = self.literal(it.event_type.as_ref(), &path.join("eventType"), cx);
        cx.check_terms(class, &path.join("eventType"));
        let is_source = self.spec.role == Role::Source;
        let copies = it.fields.iter().any(|field| field.copy.is_some());
        let problem = match it.strategy {
            Strategy::Keep | Strategy::Append | Strategy::Transform if is_source => {
                "must be `fixed` or `custom` in a source"
            }
            Strategy::Keep if !it.fields.is_empty() => "keeps its input as it is; to add `fields`, use `append`",
            Strategy::Fixed if copies => "is `fixed`; to `copy` fields, use `custom`",
            strategy if strategy != Strategy::Transform && it.fields.iter().any(|field| field.replaces.is_some()) => {
                "must be a `transform` to replace a field"
            }
            Strategy::Custom if is_source => "",
            strategy if strategy != Strategy::Keep && it.fields.is_empty() => "needs `fields`",
            _ => "",
        };
        if !problem.is_empty() {
            cx.invalid(&path.join("strategy"), format!("output `{}` {problem}", it.name));
        }
        self.output_fields(&it.fields, true, &path.join("fields"), cx);
    }

    fn output_fields(&self, fields: &[OutputField], top: bool, path: &Path, cx: &mut Context<'_>) {
        for (index, field) in fields.iter().enumerate() {
            let path = path.join(index);
            if [&field.name, &field.copy, &field.replaces, &field.fields_of].into_iter().all(Option::is_none) {
                cx.invalid(&path, format!("`{path}` needs a `name`"));
            }
            self.output_field(field, top, &path, cx);
        }
    }

    fn output_field(&self, it: &OutputField, top: bool, path: &Path, cx: &mut Context<'_>) {
        let has_type = it.r#type.is_some() || it.cases.iter().any(|case| case.r#type.is_some());
        if !has_type && [&it.copy, &it.like, &it.item_of, &it.fields_of].into_iter().all(Option::is_none) {
            cx.invalid(path, format!("`{path}` needs a `type`, or one of `copy`, `like` and `itemOf`"));
        }
        if !top && (it.copy.is_some() || it.replaces.is_some()) {
            cx.invalid(path, "inside a computed field, nothing is copied or replaced").advise("use `like`");
        }
        self.literal(it.name.as_ref(), &path.join("name"), cx);
        self.refer(&it.for_each, Target::List, &path.join("forEach"), cx);
        for (key, name) in [("ifGiven", &it.if_given), ("unlessGiven", &it.unless_given), ("fieldsOf", &it.fields_of)] {
            self.refer(name, Target::Anything, &path.join(key), cx);
        }
        self.refer(&it.copy, Target::FieldsOrKey, &path.join("copy"), cx);
        self.refer(&it.like, Target::FieldsOrExpression, &path.join("like"), cx);
        for (key, name) in [("replaces", &it.replaces), ("itemOf", &it.item_of)] {
            self.refer(name, Target::Fields, &path.join(key), cx);
        }
        self.condition(&it.optional_when, &path.join("optionalWhen"), cx);
        fields::range(it.range, &path.join("range"), cx);
        fields::quality(&it.quality, None, &path.join("quality"), cx);
        let cases = it.cases.iter().enumerate().map(|(index, case)| (case, path.join("cases").join(index)));
        for (case, path) in cases.chain([(it, path.clone())]) {
            self.condition(&case.when, &path.join("when"), cx);
            self.field_type(case.r#type.as_ref(), &path.join("type"), cx);
            self.unit(case.unit.as_ref(), &path.join("unit"), cx);
            self.unit(case.per.as_ref(), &path.join("per"), cx);
            let path = path.join("means");
            let means = self.literal(case.means.as_ref(), &path, cx);
            cx.check_terms(means, &path);
        }
        self.output_fields(&it.fields, false, &path.join("fields"), cx);
        it.items.iter().for_each(|items| self.output_field(items, false, &path.join("items"), cx));
    }
}
