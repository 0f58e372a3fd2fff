//! The steps that let only the events of some contexts through.

use std::collections::HashMap;

use penstock_model::{resources::Step, schema};
use serde_json::{Value, json};

use super::{Contexts, FLAG, Kind, STATE_READER, Served, Test, Trail, field, pauses::can_pause};
use crate::{
    Code, Diagnostic, Path,
    passes::{node::PortId, offer::Offer, steps::Builder},
    wording::list,
};

/// The ports of a test's element.
const INSIDE: usize = 0;
const OUTSIDE: usize = 1;
const MARKED: usize = 2;
const FOLLOWED: usize = 3;
/// The inputs of `in-state`.
const CONTROL: &str = "control";
const EVENTS: &str = "events";
const KEY: &str = "key";
/// More tests than this in one pipeline get a warning. Each is a step, and each of a state reads its stream.
const MANY_TESTS: usize = 200;
const OTHER_KEYS: &str =
    "pair two names with `key: [{control: FIELD, events: FIELD}]`, or write `key: []` for one state for all";

/// An event must be in one of these contexts, or else outside this one.
pub(super) struct Clause<'s> {
    pub names: &'s [String],
    pub is_inside: bool,
}

impl<'s> Clause<'s> {
    /// Whether it needs no more of these events than their time and these fields, and perhaps their position.
    pub fn depends_only_on(&self, contexts: &Contexts<'_>, position: bool, of: &Offer, fields: &[String]) -> bool {
        self.tests(contexts).all(|test| {
            let has = |name: &str| fields.iter().any(|it| it == of.trail.name_of(test.context, name, fields));
            (position || test.kind != Kind::Place)
                && key_of(test).iter().all(|part| side(part, EVENTS).is_some_and(has))
        })
    }

    /// Each of its contexts, and whether the events inside it are kept.
    pub fn sides(&self) -> impl Iterator<Item = (String, bool)> + use<'s> {
        let is_inside = self.is_inside;
        self.names.iter().map(move |name| (name.clone(), is_inside))
    }

    fn tests<'c, 'a>(&self, contexts: &'c Contexts<'a>) -> impl Iterator<Item = &'c Test<'a>> {
        self.names.iter().filter_map(|name| contexts.tests.get(name.as_str())).flatten()
    }
}

pub(super) fn clauses<'s>(only_in: &'s [String], only_outside: &'s [String]) -> impl Iterator<Item = Clause<'s>> {
    let inside = (!only_in.is_empty()).then_some(Clause { names: only_in, is_inside: true });
    inside.into_iter().chain(only_outside.chunks(1).map(|names| Clause { names, is_inside: false }))
}

impl<'a> Builder<'a, '_> {
    pub(super) fn gate_inputs(&mut self, served: Served<'_, 'a>, from: Vec<PortId>) -> Option<Vec<PortId>> {
        let Step { name, only_in, only_outside, .. } = served.step;
        if only_in.is_empty() && only_outside.is_empty() {
            return Some(from);
        }
        let mut gated = HashMap::new();
        let gate = |&port: &PortId| {
            let source = self.written_name(port).replace('.', ":");
            let label = if from.len() > 1 { format!("{name}:from:{source}") } else { name.clone() };
            *gated.entry(port).or_insert_with(|| {
                clauses(only_in, only_outside).try_fold(port, |port, clause| self.gate(served, &label, port, &clause))
            })
        };
        from.iter().map(gate).collect::<Vec<_>>().into_iter().collect()
    }

    /// Puts gates behind a step whose events have passed none: one without inputs, or one that raises alarms.
    pub(in crate::passes) fn gate_outputs(
        &mut self,
        contexts: &Contexts<'a>,
        step: &Step,
        node: usize,
        path: &Path,
    ) -> Option<usize> {
        let it = &self.graph.nodes[node];
        let is_entry = step.stream.is_some() || it.inputs.is_empty();
        let has_alarms = it.running().and_then(|running| running.spec.state.as_ref()).is_some_and(|it| it.alarms);
        if self.cx.is_lenient || it.is_sink() || !is_entry && !has_alarms {
            return Some(node);
        }
        for own in (0..it.ports.len()).map(|port| PortId { node, port }) {
            let label = format!("{}:{}", step.name, self.graph.port(own).name);
            let of_pipeline = format!("{}:pipeline", label.strip_suffix(":out").unwrap_or(&label));
            let wanted = clauses(contexts.only_in, contexts.only_outside).map(|clause| (&of_pipeline, clause));
            let mut port = own;
            for (label, clause) in wanted.chain(clauses(&step.only_in, &step.only_outside).map(|it| (&label, it))) {
                if is_entry || self.must_judge_alarms(contexts, &clause, own) {
                    port = self.gate(Served { contexts, step, path }, label, port, &clause)?;
                }
            }
            if is_entry {
                self.follow_keys(contexts, port);
            }
            self.graph.relay(own, port);
        }
        Some(node)
    }

    /// The pipeline's states bear on later steps too, where their keys may have other names.
    fn follow_keys(&mut self, contexts: &Contexts<'a>, port: PortId) {
        for clause in clauses(contexts.only_in, contexts.only_outside) {
            for test in clause.tests(contexts) {
                let key = key_of(test);
                let fields = key.iter().filter_map(|part| side(part, EVENTS));
                fields.for_each(|field| self.trail(port).follow_key(test.context, field));
            }
        }
    }

    fn trail(&mut self, port: PortId) -> &mut Trail {
        &mut self.graph.nodes[port.node].ports[port.port].offer.trail
    }

    /// The passing of time moves no event to another place, and a state needs its key. A paused step raises no alarm.
    fn must_judge_alarms(&self, contexts: &Contexts<'_>, clause: &Clause<'_>, port: PortId) -> bool {
        let node = &self.graph.nodes[port.node];
        let fits = |port, fields| clause.depends_only_on(contexts, false, self.graph.offer(port), fields);
        let is_paused = matches!(&node.inputs[..], [edge] if fits(edge.from, &edge.group_by))
            && node.running().is_some_and(|running| can_pause(running.spec));
        let fields: Vec<_> = schema::walk(&self.graph.offer(port).fields).into_iter().map(|(name, _)| name).collect();
        !is_paused && fits(port, &fields)
    }

    pub(super) fn gate(
        &mut self,
        served: Served<'_, 'a>,
        label: &str,
        from: PortId,
        clause: &Clause<'_>,
    ) -> Option<PortId> {
        let port = self.insert_gate(served, label, from, clause)?;
        self.trail(port).passed.extend(clause.sides());
        Some(port)
    }

    fn insert_gate(
        &mut self,
        served: Served<'_, 'a>,
        label: &str,
        from: PortId,
        clause: &Clause<'_>,
    ) -> Option<PortId> {
        let label = format!("{label}:{}", if clause.is_inside { "in" } else { "outside" });
        if let [name] = clause.names
            && let [test] = served.contexts.tests.get(name.as_str())?.as_slice()
        {
            let node = self.insert_test(served, &label, test, from, None)?;
            return Some(PortId { node, port: if clause.is_inside { INSIDE } else { OUTSIDE } });
        }
        let (marked, condition) = self.mark(served, &label, from, clause.names, None)?;
        let condition = if clause.is_inside { condition } else { format!("!({condition})") };
        let name = format!("{label}:{}", clause.names.join(":or:"));
        let node = self.insert_helper(
            served,
            format!("{name}:filter"),
            ("filter", json!({"condition": condition})),
            &[marked],
        )?;
        Some(PortId { node, port: 0 })
    }

    /// Adds a helper field for each test, and gives the condition on them that an event is in any of the contexts.
    /// The `notified` fields pick the groups that get a notice at each change.
    pub(super) fn mark(
        &mut self,
        served: Served<'_, 'a>,
        label: &str,
        mut from: PortId,
        names: &[String],
        notified: Option<&[String]>,
    ) -> Option<(PortId, String)> {
        let mut any = Vec::new();
        for name in names {
            let tests = served.contexts.tests.get(name.as_str())?;
            for test in tests {
                let port = match (test.kind, notified) {
                    (Kind::Schedule, Some(_)) => 0,
                    (Kind::State, Some(_)) => FOLLOWED,
                    _ => MARKED,
                };
                from = PortId { node: self.insert_test(served, label, test, from, notified)?, port };
            }
            any.push(tests.iter().map(|test| field(&flag(test))).collect::<Vec<_>>().join(" && "));
        }
        Some((from, any.join(" || ")))
    }

    fn insert_test(
        &mut self,
        served: Served<'_, 'a>,
        label: &str,
        test: &Test<'a>,
        from: PortId,
        notified: Option<&[String]>,
    ) -> Option<usize> {
        self.count_test(served.contexts);
        let mut name = format!("{label}:{}", test.context);
        if served.contexts.tests.get(test.context)?.len() > 1 {
            name = format!("{name}:{}", test.kind.key());
        }
        let (mut element, mut with) = (test.element, test.with.clone());
        match (test.kind, notified) {
            (Kind::Schedule, Some(group)) => {
                element = self.resolver.element("follow-schedule", &test.path, &mut self.cx)?;
                with.insert("groupBy".to_owned(), json!(group));
            }
            (Kind::State, Some(group)) => {
                with.extend([("notices".into(), true.into()), ("members".into(), json!(group))])
            }
            _ => {}
        }
        with.insert("as".to_owned(), flag(test).into());
        let mut inputs = vec![from];
        if let Some((reading, offer)) = &test.control {
            self.check_key_is_clear(test, (&reading.reference, offer), from)?;
            let (trail, group) = (&self.graph.offer(from).trail, notified.unwrap_or_default());
            with.insert(KEY.to_owned(), key_as_named(test, trail, group));
            // Each has a reader of its own, so that one which an edit adds learns what was opened before.
            let stream = (reading.clone(), offer.clone());
            let node = self.read(&format!("{name}{STATE_READER}"), true, &Step::default(), stream, &test.path)?;
            inputs.insert(0, PortId { node, port: 0 });
            self.graph.written_names.insert(inputs[0], reading.reference.clone());
        }
        let reported = self.cx.diagnostics.len();
        let node = self.insert_serving(served.step, name, element, &with, Some(&inputs), &test.path);
        self.reword(test, reported);
        let lacks_key = |it: &&mut Diagnostic| it.code == Code::UnknownField && it.path.0.contains(&KEY.into());
        for it in self.cx.diagnostics.iter_mut().skip(reported).filter(lacks_key) {
            it.help = Some(it.help.take().map_or(OTHER_KEYS.to_owned(), |help| format!("{OTHER_KEYS}; {help}")));
        }
        self.speak_of_as(node?, from);
        node
    }

    fn count_test(&mut self, contexts: &Contexts<'_>) {
        if contexts.inserted.replace(contexts.inserted.get() + 1) == MANY_TESTS {
            let (step, message) =
                (self.cx.step.take(), format!("its contexts need more than {MANY_TESTS} inserted steps"));
            self.cx
                .warning(Code::InvalidManifest, &Path::spec().join("contexts"), message)
                .advise("each is tested anew for every step that it bears on; use fewer, or name them only on the steps that need them");
            self.cx.step = step;
        }
    }

    /// One machine's maintenance must not silence a whole fleet only because a stream declares no key.
    fn check_key_is_clear(&mut self, test: &Test<'_>, (stream, own): (&str, &Offer), from: PortId) -> Option<()> {
        let members = self.graph.offer(from).key.fields();
        let could_be_meant = !members.is_empty() && members.iter().all(|it| schema::find(&own.fields, it).is_some());
        if test.with.contains_key(KEY) || !key_of(test).is_empty() || !could_be_meant {
            return Some(());
        }
        let fields = list(members, "and");
        let help = format!("write `key: [{}]` for a state for each, or `key: []` for one for all", members.join(", "));
        let message = format!("`key` is left out, and stream `{stream}` has none, though it has {fields}");
        let reported = self.cx.diagnostics.len();
        self.cx.error(Code::KeyMismatch, &test.path, message).with_help(help);
        self.reword(test, reported);
        None
    }
}

/// The helper field that holds a test's answer.
pub(super) fn flag(test: &Test<'_>) -> String {
    format!("{FLAG}{}:{}", test.context, test.kind.key())
}

/// A state's key as it is stated, or else that of its stream.
fn key_of(test: &Test<'_>) -> Vec<Value> {
    match (test.with.get(KEY), &test.control) {
        (Some(Value::Array(parts)), _) => parts.clone(),
        (Some(part), _) if !part.is_null() => vec![part.clone()],
        (_, Some((_, offer))) => offer.key.fields().iter().map(|it| it.as_str().into()).collect(),
        (_, None) => Vec::new(),
    }
}

/// The field of one of `in-state`'s inputs in a part of its key.
fn side<'p>(part: &'p Value, input: &str) -> Option<&'p str> {
    part.as_str().or_else(|| part[input].as_str())
}

/// A state's key, with the names that the events' fields have by now.
fn key_as_named(test: &Test<'_>, trail: &Trail, preferred: &[String]) -> Value {
    let named = |part: Value| match side(&part, EVENTS).map(|it| (it, trail.name_of(test.context, it, preferred))) {
        Some((field, name)) if field != name => json!({CONTROL: side(&part, CONTROL), EVENTS: name}),
        _ => part,
    };
    key_of(test).into_iter().map(named).collect()
}
