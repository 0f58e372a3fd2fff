//! Turns solutions and constructed graphs into typed events.

use indexmap::IndexSet;
use penstock_sdk::{
    Failure, Value,
    model::{
        schema::{Field, FieldType},
        sparql::{EVENT_ID, Term, field_predicate},
        units::{Unit, compare},
    },
};
use serde::Deserialize;
use spareval::ExpressionTerm;

use super::{Graph, Lifter, Node, Prepared, Row, Scene, Solved, Stop, expressions::Valued, turtle::join_units};

/// One output port.
#[derive(Deserialize)]
#[serde(from = "Described")]
pub struct Outlet {
    class: Option<Node>,
    columns: Vec<Column>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Described {
    event_type: Option<String>,
    fields: Vec<Field>,
}

impl From<Described> for Outlet {
    fn from(Described { event_type, fields }: Described) -> Self {
        Self { class: event_type.as_deref().map(Node::iri), columns: fields.iter().map(Column::new).collect() }
    }
}

struct Column {
    field: Field,
    unit: Option<Unit>,
    /// The first that is constructed counts.
    predicates: Vec<Node>,
    /// The fields of an object, or the one item of a list.
    inside: Vec<Column>,
}

impl Outlet {
    /// Each field is the variable of its name.
    pub fn of_solution(&self, query: &Prepared, row: &Row, scene: Scene<'_>) -> Solved<Vec<Value>> {
        let found = |column: &Column| query.place(&column.field.name).and_then(|place| row[place].as_ref());
        self.columns.iter().map(|it| it.fill(found(it).as_slice(), &Graph::default(), scene)).collect()
    }

    /// The events in the graph that a `CONSTRUCT` makes of these solutions, each with its port.
    pub fn of_graph(
        all: &[Self],
        query: &Prepared,
        rows: &[Row],
        lifter: &Lifter,
        scene: Scene<'_>,
    ) -> Solved<Vec<(usize, Vec<Value>)>> {
        let graph = construct(query, rows, scene)?;
        let subjects: IndexSet<_> = graph.find([None; 3]).into_iter().map(|[subject, ..]| subject).collect();
        let mut events = Vec::new();
        for subject in subjects {
            let stated = graph.find([Some(subject), Some(&lifter.r#type), None]);
            let classes: Vec<_> = stated.iter().flat_map(|[.., class]| lifter.with_all_above(class)).collect();
            scene.budget.spend(all.len() * (1 + classes.len()))?;
            let is_root = graph.count([None, None, Some(subject)]) == 0;
            let ports = |class: &dyn Fn(&Option<Node>) -> bool| {
                Vec::from_iter((0..all.len()).filter(|port| class(&all[*port].class)))
            };
            let mut taking = ports(&|class| class.as_ref().is_some_and(|class| classes.contains(&class)));
            if taking.is_empty() && is_root {
                taking = ports(&|class| class.is_none() || all.len() == 1 && classes.is_empty());
            }
            for port in taking {
                events.push((port, members(&all[port].columns, subject, &graph, scene)?));
            }
        }
        if events.is_empty() && graph.size() > 0 {
            return Err(Failure::Failed("no node that it constructs has the `eventType` of an output".to_owned()));
        }
        Ok(events)
    }
}

fn construct(query: &Prepared, rows: &[Row], scene: Scene<'_>) -> Solved<Graph> {
    let mut triples = IndexSet::new();
    for (number, row) in rows.iter().enumerate() {
        scene.budget.spend(4 * query.query.template.len())?;
        let node = |term: Term| match term {
            Term::Variable(it) if query.query.variables[it].is_empty() => Some(Node::blank(format!("c{number}b{it}"))),
            other => query.node(other, row).cloned(),
        };
        let whole = query.query.template.iter().filter_map(|[subject, predicate, object]| {
            Some([node(*subject).filter(Node::is_resource)?, node(*predicate)?, node(*object)?])
        });
        triples.extend(whole);
    }
    let mut triples: Vec<_> = triples.into_iter().collect();
    join_units(&mut triples);
    Ok(triples.into_iter().collect())
}

fn members(columns: &[Column], subject: &Node, graph: &Graph, scene: Scene<'_>) -> Solved<Vec<Value>> {
    let value = |column: &Column| {
        let objects = |by| graph.find([Some(subject), Some(by), None]).into_iter().map(|[.., object]| object).collect();
        let found = column.predicates.iter().map(objects).find(|all: &Vec<_>| !all.is_empty());
        let own = Some(subject).filter(|it| column.field.means.as_deref() == Some(EVENT_ID) && !it.is_blank());
        column.fill(&found.unwrap_or_else(|| own.into_iter().collect()), graph, scene)
    };
    columns.iter().map(value).collect()
}

impl Column {
    fn new(field: &Field) -> Self {
        let item = field.items.as_deref().map(|item| {
            let measured = if item.unit.is_some() { item } else { field };
            Self::new(&Field {
                name: field.name.clone(),
                unit: measured.unit.clone(),
                difference: measured.difference,
                ..item.clone()
            })
        });
        Self {
            unit: field.unit.as_ref().and_then(|unit| Unit::parse(unit).ok()),
            predicates: [&field_predicate(&field.name)]
                .into_iter()
                .chain(&field.means)
                .map(|it| Node::iri(it))
                .collect(),
            inside: field.fields.iter().map(Self::new).chain(item).collect(),
            field: field.clone(),
        }
    }

    fn fill(&self, found: &[&Node], graph: &Graph, scene: Scene<'_>) -> Solved<Value> {
        scene.budget.spend(1 + found.len())?;
        let Field { name, r#type, optional, .. } = &self.field;
        let fail = |why: &str| Failure::Failed(format!("its output's field `{name}` {why}"));
        match (r#type, found, &self.inside[..]) {
            (_, [], _) if *optional => Ok(Value::Null),
            (FieldType::List, _, [item]) => {
                found.iter().map(|it| item.fill(&[it], graph, scene)).collect::<Solved<_>>().map(Value::List)
            }
            (_, [], _) => Err(fail("gets no value; bind it, or make it `optional`")),
            (FieldType::Object, [node], inside) => Ok(Value::Object(members(inside, node, graph, scene)?.into())),
            (_, [node], _) => {
                scene.budget.spend_on_text(node.size())?;
                let value = Stop::settle(self.scalar(
                    node,
                    Scene {
                        events: if graph.count([Some(node), None, None]) > 0 { graph } else { scene.events },
                        ..scene
                    },
                ));
                let value = value.map_err(|failure| {
                    if let Failure::Failed(why) = failure { fail(&format!("cannot be filled: {why}")) } else { failure }
                })?;
                let value = value
                    .filter(Value::is_finite)
                    .ok_or_else(|| fail(&format!("has the type {type}, but gets {node}")))?;
                self.allows(&value)
                    .then_some(value)
                    .ok_or_else(|| fail(&format!("gets {node}, which is outside its `range` or `oneOf`")))
            }
            _ => Err(fail("gets several values; make it a list, or construct a blank node for each event")),
        }
    }

    fn scalar(&self, node: &Node, scene: Scene<'_>) -> Valued<Value> {
        let value = match (self.field.r#type, node.readable()?.term()) {
            (FieldType::String, _) => node.lexical().map(|text| text.as_str().into()),
            (FieldType::Boolean, Some(ExpressionTerm::BooleanLiteral(truth))) => Some(Value::Boolean((*truth).into())),
            (FieldType::Timestamp, _) => node.as_time().map(Value::Timestamp),
            (FieldType::Integer, Some(ExpressionTerm::IntegerLiteral(whole))) if self.unit.is_none() => {
                Some(Value::Integer((*whole).into()))
            }
            (FieldType::Integer, _) => {
                let number = self.number(node, scene)?;
                (number.abs() < 9e18 && compare(number + 0.0, number.round() + 0.0).is_eq())
                    .then(|| Value::Integer(number.round() as i64))
            }
            (FieldType::Float, _) => Some(Value::Float(self.number(node, scene)?)),
            _ => None,
        };
        value.ok_or(Stop::Error)
    }

    fn number(&self, node: &Node, scene: Scene<'_>) -> Valued<f64> {
        match (scene.measure(node)?, &self.unit, node.as_number()) {
            (Some(quantity), Some(unit), _) => quantity.value_in(unit, Some(self.field.difference)),
            (Some(quantity), None, _) => Err(Stop::misread(format!("it has no `unit`, but gets {quantity}"))),
            // As the sum of nothing is.
            (None, Some(unit), Some(number)) if number != 0.0 || unit.has_offset() => Err(Stop::misread(format!(
                "it is in `{unit}`, but gets the bare number {number}; write epa:quantity(…, \"{unit}\")"
            ))),
            (None, _, number) => number.ok_or(Stop::Error),
        }
    }

    /// Later steps rely on what a field declares.
    fn allows(&self, value: &Value) -> bool {
        let Field { range, one_of, .. } = &self.field;
        let is_in_range = range.zip(value.as_f64()).is_none_or(|(range, number)| {
            range.min.is_none_or(|min| number >= min) && range.max.is_none_or(|max| number <= max)
        });
        let is = |listed: &serde_json::Value| match value {
            Value::Text(text) => listed.as_str() == Some(text),
            Value::Boolean(truth) => listed.as_bool() == Some(*truth),
            other => listed.as_f64() == other.as_f64(),
        };
        is_in_range && (one_of.is_empty() || one_of.iter().any(is))
    }
}
