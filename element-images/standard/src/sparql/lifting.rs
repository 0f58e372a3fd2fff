//! Turns events into triples.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use oxrdf::{NamedNodeRef, vocab::rdf};
use penstock_sdk::{
    Failure, Setup, SetupError, Time, Value,
    model::{
        schema::{Field, FieldType},
        sparql::{
            Background, EVENT, EVENT_GRAPH, EVENT_ID, EVENT_TIME, FROM_INPUT, Lifting, NUMBERS, QUANTITY_VALUE,
            field_predicate,
        },
        units::Unit,
    },
    timestamp_of,
};

use super::{Graph, Node, Solved, Triple, functions::check_length, quantities::Quantity, turtle};

const MOST_TRIPLES: usize = 10_000;
const LONGEST_GRAPH: usize = 256 << 10;
/// Schemes without `//`.
const BARE_SCHEMES: [&str; 4] = ["urn", "tag", "mailto", "did"];

pub struct Lifter {
    inputs: Vec<Input>,
    prefixes: BTreeMap<String, String>,
    /// The classes above a class, and the properties above a property.
    above: HashMap<Node, Vec<Node>>,
    /// `None` stands for all predicates.
    wanted: Option<HashSet<Node>>,
    pub(super) r#type: Node,
    event: Node,
    time: Node,
}

struct Input {
    /// What holds of each of its events, as predicates and objects.
    constant: Vec<[Node; 2]>,
    members: Vec<Member>,
    /// The place of the field that holds the event's own triples.
    graph: Option<usize>,
}

struct Member {
    place: usize,
    by_name: Node,
    means: Option<Node>,
    is_id: bool,
    is_scalar: bool,
    unit: Option<(Unit, bool)>,
    /// Of an object, or of the objects in a list.
    members: Vec<Member>,
}

impl Member {
    fn new((place, field): (usize, &Field)) -> Self {
        let levels = || std::iter::successors(Some(field), |it| it.items.as_deref());
        let unit = levels().filter_map(|it| Some((Unit::parse(it.unit.as_ref()?).ok()?, it.difference))).last();
        Self {
            place,
            by_name: Node::iri(&field_predicate(&field.name)),
            means: field.means.as_deref().map(Node::iri),
            is_id: field.means.as_deref() == Some(EVENT_ID),
            is_scalar: !matches!(field.r#type, FieldType::Object | FieldType::List),
            unit,
            members: levels().flat_map(|it| &it.fields).enumerate().map(Self::new).collect(),
        }
    }
}

impl Input {
    fn new(lifting: &Lifting, fields: &[Field]) -> Self {
        let graph = fields.iter().position(|field| field.means.as_deref() == Some(EVENT_GRAPH));
        let used =
            fields.iter().enumerate().filter(|(place, it)| lifting.fields.contains(&it.name) && graph != Some(*place));
        let classes =
            [EVENT].into_iter().chain(lifting.class.as_deref()).map(|it| [rdf::TYPE.as_str(), it].map(Node::iri));
        let constant = classes.chain([[Node::iri(FROM_INPUT), Node::text(&lifting.name)]]).collect();
        Self { constant, members: used.map(Member::new).collect(), graph }
    }
}

impl Lifter {
    /// With the facts of the knowledge.
    pub fn new(setup: &Setup<'_>, background: Background) -> Result<(Self, Graph), SetupError> {
        let parse = |text| turtle::parse(text, &BTreeMap::new(), "k", usize::MAX).map_err(SetupError::Invalid);
        let (mut facts, mut above) = (parse(&background.facts)?, HashMap::<_, Vec<_>>::default());
        turtle::join_units(&mut facts);
        parse(&background.hierarchy)?.into_iter().for_each(|[below, _, it]| above.entry(below).or_default().push(it));
        let wanted = background.predicates.map(|touched| {
            touched.iter().map(String::as_str).chain(NUMBERS).chain([QUANTITY_VALUE]).map(Node::iri).collect()
        });
        let inputs =
            background.inputs.iter().enumerate().map(|(input, it)| Input::new(it, setup.fields(input))).collect();
        let [r#type, event, time] = [rdf::TYPE.as_str(), EVENT, EVENT_TIME].map(Node::iri);
        let lifter = Self { inputs, prefixes: background.prefixes, above, wanted, r#type, event, time };
        Ok((lifter, facts.into_iter().collect()))
    }

    /// An event's values, with null for those that no query can touch.
    pub fn essentials(&self, input: usize, values: &[Value]) -> Vec<Value> {
        let mut kept = vec![Value::Null; values.len()];
        if let Some(Input { members, graph, .. }) = self.inputs.get(input) {
            for place in members.iter().map(|member| member.place).chain(*graph).filter(|place| *place < values.len()) {
                kept[place] = values[place].clone();
            }
        }
        kept
    }

    pub(super) fn with_all_above<'n>(&'n self, term: &'n Node) -> impl Iterator<Item = &'n Node> {
        [term].into_iter().chain(self.above.get(term).into_iter().flatten())
    }

    /// Whether an event may have a triple with this predicate.
    pub(super) fn may_state(&self, predicate: &Node) -> bool {
        let (mut stated, mut open) = (vec![&self.time], Vec::new());
        for input in &self.inputs {
            stated.extend(input.constant.iter().map(|[by, _]| by));
            open.extend(&input.members);
        }
        while let Some(member) = open.pop() {
            stated.extend([&member.by_name].into_iter().chain(&member.means));
            open.extend(&member.members);
        }
        self.inputs.iter().any(|input| input.graph.is_some())
            || stated.into_iter().flat_map(|by| self.with_all_above(by)).any(|by| by == predicate)
    }

    /// The triples that a query can touch. `number` tells its blank nodes from those of other events.
    pub fn lift(&self, input: usize, time: Time, number: u64, values: &[Value]) -> Solved<Vec<Triple>> {
        let Some(input) = self.inputs.get(input) else { return Ok(Vec::new()) };
        let label = format!("e{number}");
        let mut own = self.own_triples(input.graph.and_then(|place| values.get(place)?.as_str()), &label)?;
        let event =
            self.root(&own).or_else(|| self.id(&input.members, values)).unwrap_or_else(|| Node::blank(label.clone()));
        let mut stated: Vec<_> = input.constant.iter().cloned().map(|[by, it]| [event.clone(), by, it]).collect();
        if self.is_wanted(&self.time) {
            stated.push([event.clone(), self.time.clone(), Node::time(timestamp_of(time))]);
        }
        for member in &input.members {
            let Some(value) = values.get(member.place).filter(|value| !value.is_null()) else { continue };
            let is_same = |[subject, by, _]: &Triple| *subject == event && Some(by) == member.means.as_ref();
            // A field adds at most a unit to the triple that it was read from, and may have lost the rest of it.
            let gives_unit = member.is_scalar && member.unit.is_some();
            own.retain(|triple| !(gives_unit && is_same(triple)));
            let means = member.means.as_ref().filter(|means| **means == self.r#type || !own.iter().any(is_same));
            self.state(&event, member, means, value, &label, &mut stated)?;
        }
        stated.extend(own);
        turtle::join_units(&mut stated);

        let mut all = IndexSet::new();
        for [subject, predicate, object] in &stated {
            check_length(object.size())?;
            for predicate in self.with_all_above(predicate).filter(|it| self.is_wanted(it)) {
                let objects = self.with_all_above(object).take(if *predicate == self.r#type { usize::MAX } else { 1 });
                all.extend(objects.map(|object| [subject, predicate, object].map(Node::clone)));
            }
            check_count(all.len())?;
        }
        Ok(all.into_iter().collect())
    }

    fn is_wanted(&self, predicate: &Node) -> bool {
        self.wanted.as_ref().is_none_or(|wanted| wanted.contains(predicate))
    }

    fn own_triples(&self, text: Option<&str>, label: &str) -> Solved<Vec<Triple>> {
        let Some(text) = text else { return Ok(Vec::new()) };
        if text.len() > LONGEST_GRAPH {
            return Err(Failure::Refused(format!("its graph takes more than {} KiB", LONGEST_GRAPH >> 10)));
        }
        let triples = turtle::parse(text, &self.prefixes, label, 8 * LONGEST_GRAPH);
        triples.map_err(|why| Failure::Failed(format!("its graph cannot be read: {why}")))
    }

    /// The node that is the event: the one that says so, or else the first to which nothing leads.
    fn root(&self, triples: &[Triple]) -> Option<Node> {
        let objects: HashSet<_> = triples.iter().map(|[.., object]| object).collect();
        let typed = triples.iter().find(|[_, predicate, object]| *predicate == self.r#type && *object == self.event);
        let found = typed.or_else(|| triples.iter().find(|[subject, ..]| !objects.contains(subject)));
        found.or(triples.first()).map(|[subject, ..]| subject.clone())
    }

    fn id(&self, members: &[Member], values: &[Value]) -> Option<Node> {
        self.link(values.get(members.iter().find(|member| member.is_id)?.place)?.as_str()?)
    }

    /// A text that is a term, as under a KnowledgeGraph's `instances`.
    fn link(&self, text: &str) -> Option<Node> {
        let (prefix, name) = text.split_once(':')?;
        let iri = match self.prefixes.get(prefix) {
            _ if name.starts_with("//") => text.to_owned(),
            Some(namespace) => format!("{namespace}{name}"),
            None => BARE_SCHEMES.contains(&prefix).then(|| text.to_owned())?,
        };
        NamedNodeRef::new(&iri).is_ok().then(|| Node::iri(&iri))
    }

    fn state(
        &self,
        subject: &Node,
        member: &Member,
        means: Option<&Node>,
        value: &Value,
        label: &str,
        stated: &mut Vec<Triple>,
    ) -> Solved<()> {
        let object = match value {
            Value::Null => return Ok(()),
            Value::List(items) => {
                return items.iter().try_for_each(|item| self.state(subject, member, means, item, label, stated));
            }
            _ if let Some((value, (unit, difference))) = value.as_f64().zip(member.unit.as_ref()) => {
                Quantity { value, unit: unit.clone(), is_difference: Some(*difference) }.into()
            }
            Value::Boolean(truth) => (*truth).into(),
            Value::Integer(number) => Node::integer(*number),
            Value::Float(number) => Node::float(*number),
            Value::Text(text) => Node::of_field(text, self.link(text)),
            Value::Timestamp(time) => Node::time(*time),
            Value::Object(values) => {
                self.id(&member.members, values).unwrap_or_else(|| Node::blank(format!("{label}o{}", stated.len())))
            }
        };
        stated.extend([&member.by_name].into_iter().chain(means).map(|by| [subject, by, &object].map(Node::clone)));
        check_count(stated.len())?;
        let Value::Object(values) = value else { return Ok(()) };
        let mut inside = member.members.iter().zip(values.iter());
        inside.try_for_each(|(member, value)| self.state(&object, member, member.means.as_ref(), value, label, stated))
    }
}

fn check_count(triples: usize) -> Solved<()> {
    match triples > MOST_TRIPLES {
        true => Err(Failure::Refused(format!("it comes to more than {MOST_TRIPLES} triples"))),
        false => Ok(()),
    }
}
