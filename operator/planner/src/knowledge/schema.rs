//! The fields of an event, derived from its class.

use std::collections::HashMap;

use indexmap::IndexSet;
use penstock_model::{
    schema::{Field, FieldType, Range},
    units::Unit,
};
use serde_json::Value;

use super::{
    ANYTHING, Effort, Form, Id, Knowledge, Node, Restriction, Role, Term, built_in, limits::EFFORT, naming::local_name,
    node, ranges::quantity,
};

impl Knowledge {
    /// One for each property that a class or one above it restricts or is the domain of, in the order in which the
    /// graphs first mention them. A property that has a narrower one among them is left out.
    pub fn fields_of(&self, class: &Term) -> Vec<Field> {
        let ontology = self.ontology();
        let implied = ontology.id(&node(class)).and_then(|id| ontology.logic.implied(&[id], &Effort::new(EFFORT)));
        let implied = implied.unwrap_or_default();
        let in_domain =
            ontology.inclusions.iter().filter(|(_, domain, _)| *domain != ANYTHING && implied.contains(domain));
        let in_domain = in_domain.filter(|(.., axiom)| ontology.axioms[*axiom][1] == built_in("rdfs:domain"));
        let forms = implied.iter().copied().chain(in_domain.map(|(having, ..)| *having));
        let roles: IndexSet<_> = forms.filter_map(|id| Some(&ontology.forms[id].restriction()?.role)).collect();
        let above: Vec<_> =
            roles.iter().filter(|it| !it.is_inverse).map(|it| self.roles_above((*it).clone())).collect();
        let mut above = narrowest(above);
        above.sort_by_cached_key(|roles| {
            self.graphs.iter().map(|it| it.place(&roles[0].property)).enumerate().find(|it| it.1.is_some())
        });

        let mut asked = HashMap::<_, Vec<_>>::new();
        for form in implied.iter().chain(&ontology.logic.universal).map(|id| &ontology.forms[*id]) {
            form.restriction().into_iter().for_each(|it| asked.entry(&it.role).or_default().push(form));
        }
        let field = |roles: &IndexSet<Role>| {
            let asked: Vec<_> = roles.iter().filter_map(|role| asked.get(role)).flatten().copied().collect();
            self.field(&roles[0], &asked)
        };
        let mut fields: Vec<_> = above.iter().filter_map(field).collect();
        let mut names = HashMap::<_, usize>::new();
        fields.iter().for_each(|field| *names.entry(field.name.clone()).or_default() += 1);
        for field in fields.iter_mut().filter(|field| names[&field.name] > 1) {
            field.name = field
                .means
                .iter()
                .flat_map(|means| means.chars())
                .map(|it| if it.is_alphanumeric() { it } else { '_' })
                .collect();
        }
        fields
    }

    /// `None` if the class has no such values.
    fn field(&self, role: &Role, asked: &[&Form]) -> Option<Field> {
        let Node::NamedNode(property) = &role.property else { return None };
        let (mut least, mut most) = (0, None);
        let (mut every, mut some) = (Vec::new(), Vec::new());
        for form in asked {
            match form {
                Form::Only(it) => every.push(it.of),
                Form::AtLeast(it, count) => {
                    least = least.max(*count);
                    some.push(it.of);
                }
                Form::AtMost(Restriction { of: ANYTHING, .. }, count) => {
                    most = Some(most.unwrap_or(*count).min(*count))
                }
                _ => {}
            }
        }
        let mut value = self.value_field(&every, &some, self.unit_of_property(&role.property));
        if most.unwrap_or(least) > 1 {
            value = Field { items: Some(value.into()), ..Field::new("", FieldType::List) };
        }
        let comment = built_in("rdfs:comment");
        (most != Some(0)).then(|| Field {
            name: local_name(property.as_str()).to_owned(),
            means: Some(self.name(&role.property)),
            description: self
                .objects(&role.property, &comment)
                .find_map(|it| Some(self.value(it)?.as_str()?.to_owned())),
            optional: least == 0,
            ..value
        })
    }

    /// Every value lies in the first ranges, and some value in each of the others, which so only tell the type.
    fn value_field(&self, every: &[Id], some: &[Id], unit: Option<String>) -> Field {
        let ontology = self.ontology();
        let parts =
            |ranges: &[Id]| ontology.conjuncts(ranges.iter().copied()).into_iter().map(|id| &ontology.forms[id]);
        let (mut declared, mut likely, mut unit) = (None, None, unit);
        for part in parts(&[every, some].concat()) {
            match part {
                Form::Datatype(r#type, own) => {
                    declared = declared.filter(|known| *known != FieldType::Float).or(Some(*r#type));
                    unit = unit.or_else(|| own.clone());
                }
                Form::Bound(_, value) if quantity(value).is_some() => likely = Some(FieldType::Float),
                Form::Values(values) => likely = likely.or_else(|| type_of(values)),
                _ => {}
            }
        }
        let r#type = declared.or(unit.as_ref().map(|_| FieldType::Float)).or(likely).unwrap_or(FieldType::String);
        let mut field = Field { unit: unit.filter(|_| r#type.is_number()), ..Field::new("", r#type) };
        let unit = field.unit.as_deref().and_then(|unit| Unit::parse(unit).ok());
        for part in parts(every) {
            match part {
                Form::Values(values) if type_of(values) == Some(r#type) && field.one_of.is_empty() => {
                    field.one_of.clone_from(values);
                }
                Form::Bound(side, bound) if r#type.is_number() => {
                    let Some(bound) = quantity(bound).and_then(|it| match &unit {
                        Some(unit) => it.value_in(unit, false),
                        None => it.unit.is_none().then_some(it.value),
                    }) else {
                        continue;
                    };
                    let Range { min, max } = field.range.get_or_insert_default();
                    match side.is_lower {
                        true => *min = Some(min.unwrap_or(bound).max(bound)),
                        false => *max = Some(max.unwrap_or(bound).min(bound)),
                    }
                }
                _ => {}
            }
        }
        field
    }
}

/// Of roles, each with those above it: the ones that no other lies below, and of equivalent ones the first.
fn narrowest(above: Vec<IndexSet<Role>>) -> Vec<IndexSet<Role>> {
    let mut above = above;
    above.sort_by_key(|roles| std::cmp::Reverse(roles.len()));
    let mut covered = IndexSet::new();
    above.retain(|roles| {
        let is_new = !covered.contains(&roles[0]);
        covered.extend(roles.iter().cloned());
        is_new
    });
    above
}

fn type_of(values: &[Value]) -> Option<FieldType> {
    let all = |is: fn(&Value) -> bool, r#type| values.iter().all(is).then_some(r#type);
    (all(Value::is_string, FieldType::String))
        .or_else(|| all(Value::is_boolean, FieldType::Boolean))
        .or_else(|| all(Value::is_i64, FieldType::Integer))
        .or_else(|| all(Value::is_number, FieldType::Float))
}
