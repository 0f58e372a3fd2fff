//! A step whose clock stands still while it is inactive.
//!
//! To keep events from a step that waits for them would raise false alarms, and swallow true ones. So such a step is
//! told instead: each event says whether it is paused, and so does a notice at each change, when there may be no event.

use std::collections::HashMap;

use penstock_model::resources::{ElementSpec, Step};
use serde_json::{Value, json};

use super::{
    Contexts, HELPER, Kind, Served, Test, field,
    gates::{Clause, clauses, flag},
};
use crate::{
    Code,
    passes::{node::PortId, resolve::Element, steps::Builder},
};

/// The parameters of an element that can be paused.
const PAUSE_IF: &str = "pauseIf";
const NOTICE_IF: &str = "noticeIf";

pub(super) fn can_pause(spec: &ElementSpec) -> bool {
    spec.state.as_ref().is_some_and(|state| state.alarms)
        && [PAUSE_IF, NOTICE_IF].iter().all(|name| spec.parameters.iter().any(|it| it.name == *name))
}

impl<'a> Builder<'a, '_> {
    /// A context that only an earlier step names keeps events from this one, and does not stop its clock.
    pub(super) fn warn_of_unseen_contexts(&mut self, Served { contexts, step, path }: Served<'_, 'a>, from: &[PortId]) {
        let own = clauses(contexts.only_in, contexts.only_outside).chain(clauses(&step.only_in, &step.only_outside));
        let named: Vec<_> = own.flat_map(|clause| clause.sides()).collect();
        let mut passed = from.iter().flat_map(|port| &self.graph.offer(*port).trail.passed);
        if let Some((context, _)) = passed.find(|it| !named.contains(it)) {
            let message = format!(
                "its clock runs on while context `{context}` keeps events from it, so it can raise false alarms"
            );
            self.cx
                .warning(Code::UnusedContext, &path.join("element"), message)
                .advise("move the earlier step's `onlyIn` or `onlyOutside` to this step, or to the pipeline");
        }
    }

    /// Gives the step as it is to be added, and what it reads.
    pub(super) fn pause(
        &mut self,
        served: Served<'_, 'a>,
        element: Element<'a>,
        from: PortId,
    ) -> Option<(Step, PortId)> {
        let Served { contexts, step, path } = served;
        // The step gives its warnings when it is added.
        let reported = self.cx.diagnostics.len();
        let group = self.try_parameters(step, element, &[from], path)?.group_by;
        let (mut step, mut from) = (step.clone(), from);
        // A notice must not be held against `where`.
        if let Some(condition) = step.r#where.take() {
            let filter = ("filter", json!({"condition": condition}));
            from =
                PortId { node: self.insert_helper(served, format!("{}:where", step.name), filter, &[from])?, port: 0 };
        }
        self.cx.diagnostics.truncate(reported);

        // A context can pause a group only if all its events have the same answer at any time.
        let offer = self.graph.offer(from).clone();
        let has_one_place = offer.key.fields().iter().all(|name| group.contains(name));
        let fits = |clause: &Clause<'_>, with_places| clause.depends_only_on(contexts, with_places, &offer, &group);
        let (own, gated): (Vec<_>, Vec<_>) =
            clauses(&served.step.only_in, &served.step.only_outside).partition(|it| fits(it, has_one_place));
        for clause in &gated {
            from = self.gate(served, &step.name, from, clause)?;
        }
        let of_pipeline = clauses(contexts.only_in, contexts.only_outside).filter(|it| fits(it, false));
        let pausing: Vec<_> = of_pipeline.chain(own).collect();
        if pausing.is_empty() {
            return Some((step, from));
        }

        let (label, mut holds, mut notices) = (format!("{}:follow", step.name), HashMap::new(), Vec::new());
        for name in pausing.iter().flat_map(|clause| clause.names) {
            if !holds.contains_key(name) {
                let (marked, condition) = self.mark(served, &label, from, std::slice::from_ref(name), Some(&group))?;
                from = marked;
                holds.insert(name, condition);
                notices.extend(notices_of(contexts, name));
            }
        }
        let breaks = |clause: &Clause<'_>| {
            let any: Vec<_> = clause.names.iter().filter_map(|name| holds.get(name).cloned()).collect();
            format!("{}({})", if clause.is_inside { "!" } else { "" }, any.join(" || "))
        };
        // The step stores its input's fields, so it gets the same two whatever its contexts are.
        let mut fields = Vec::new();
        for (parameter, any) in [(PAUSE_IF, pausing.iter().map(breaks).collect()), (NOTICE_IF, notices)] {
            let name = format!("{HELPER}{parameter}");
            let stated = step.with.get(parameter).map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned));
            let stated = stated.map(|it| format!(" || ({it}\n)")).unwrap_or_default();
            step.with.insert(parameter.to_owned(), Value::from(field(&name) + &stated));
            let expression = if any.is_empty() { "false".to_owned() } else { any.join(" || ") };
            fields.push(json!({"name": name, "expression": expression}));
        }
        let compute = ("compute", json!({"fields": fields}));
        let node = self.insert_helper(served, format!("{}:paused", step.name), compute, &[from])?;
        Some((step, PortId { node, port: 0 }))
    }
}

/// For each test of a context that sends notices, the condition that an event is one.
fn notices_of(contexts: &Contexts<'_>, name: &str) -> Vec<String> {
    let tests = contexts.tests.get(name).into_iter().flatten().filter(|test| test.kind != Kind::Place);
    tests.map(|test: &Test<'_>| field(&format!("{}_notice", flag(test)))).collect()
}
