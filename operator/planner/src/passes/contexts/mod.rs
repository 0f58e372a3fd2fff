//! Turns contexts into ordinary steps, while the graph is built.
//!
//! A context is one or more [`Test`]s, each of which is a standard element. [`gates`] lets only the events of some
//! contexts through to a step, [`pauses`] stops a step's clock, and [`variants`] gives a step other parameters in each.
//! Where one step's answer is not enough, the tests add helper fields, which the last step that needs them leaves out of
//! its ports.

mod check;
mod gates;
mod pauses;
mod trail;
mod variants;

use std::{cell::Cell, collections::HashMap};

use penstock_model::{
    invocation::Origin,
    resources::{Step, With},
};
use serde_json::Value;
pub use trail::Trail;

use super::{
    node::{PortId, Reading, Work},
    offer::Offer,
    resolve::Element,
    steps::Builder,
};
use crate::Path;

/// What the name of a helper field starts with.
const HELPER: &str = "penstock:context:";
/// The same, for one that holds a test's answer.
const FLAG: &str = "penstock:context:in:";
/// What the name of a step that reads a state's stream ends with.
pub const STATE_READER: &str = ":stream";

/// Whether contexts may insert steps of this element.
pub fn may_use(element: &str) -> bool {
    ["in-schedule", "in-place", "in-state", "follow-schedule", "filter", "compute", "route", "union"].contains(&element)
}

/// A pipeline's contexts, as far as they have no errors.
#[derive(Default)]
pub struct Contexts<'a> {
    tests: HashMap<&'a str, Vec<Test<'a>>>,
    /// Those that the whole pipeline is active in, and outside of.
    only_in: &'a [String],
    only_outside: &'a [String],
    /// The steps that were inserted for tests so far.
    inserted: Cell<usize>,
}

/// One thing that must hold for an event to be in a context.
struct Test<'a> {
    context: &'a str,
    kind: Kind,
    element: Element<'a>,
    with: With,
    /// For a state: its stream.
    control: Option<(Reading<'a>, Offer)>,
    path: Path,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Schedule,
    Place,
    State,
}

impl Kind {
    /// Its key in a context.
    fn key(self) -> &'static str {
        match self {
            Self::Schedule => "schedule",
            Self::Place => "place",
            Self::State => "state",
        }
    }
}

/// The user's step that others are inserted for.
#[derive(Clone, Copy)]
struct Served<'s, 'a> {
    contexts: &'s Contexts<'a>,
    step: &'s Step,
    path: &'s Path,
}

impl<'a> Builder<'a, '_> {
    /// Adds a step that runs an element, behind its gates and with its variants.
    pub(super) fn step_in_context(
        &mut self,
        contexts: &Contexts<'a>,
        step: &Step,
        element: Element<'a>,
        from: Option<Vec<PortId>>,
        path: &Path,
    ) -> Option<usize> {
        let served = Served { contexts, step, path };
        // An editor's draft shows the fields, which contexts do not change.
        if self.cx.is_lenient {
            return self.element_step(step, element, from, path);
        }
        if pauses::can_pause(element.spec) {
            self.warn_of_unseen_contexts(served, from.as_deref().unwrap_or_default());
        }
        let is_limited = [contexts.only_in, contexts.only_outside, &step.only_in, &step.only_outside];
        if let Some(&[from]) = from.as_deref()
            && is_limited.iter().any(|names| !names.is_empty())
            && pauses::can_pause(element.spec)
        {
            let (step, from) = self.pause(served, element, from)?;
            return self.served_step(Served { contexts, step: &step, path }, element, Some(vec![from]));
        }
        let from = from.and_then(|from| self.gate_inputs(served, from));
        self.served_step(served, element, from)
    }

    fn served_step(
        &mut self,
        served: Served<'_, 'a>,
        element: Element<'a>,
        from: Option<Vec<PortId>>,
    ) -> Option<usize> {
        let node = match from {
            Some(from) if !served.step.by_context.is_empty() => self.vary(served, element, from),
            from => self.element_step(served.step, element, from, served.path),
        }?;
        if !served.contexts.tests.is_empty() {
            self.drop_fields(node, HELPER);
        }
        Some(node)
    }

    /// Adds a step that reads the tests' answers, and passes on none of them.
    fn insert_helper(
        &mut self,
        served: Served<'_, 'a>,
        name: String,
        (element, with): (&str, Value),
        from: &[PortId],
    ) -> Option<usize> {
        debug_assert!(may_use(element));
        let element = self.resolver.element(element, served.path, &mut self.cx)?;
        let node = self.insert_serving(served.step, name, element, with.as_object()?, Some(from), served.path)?;
        self.drop_fields(node, FLAG);
        self.speak_of_as(node, *from.first()?);
        Some(node)
    }

    /// The plan says where each field of a port comes from, so any step can leave some out.
    fn drop_fields(&mut self, node: usize, prefix: &str) {
        let is_helper = |origin: &Origin| matches!(origin, Origin::Field { name, .. } if name.starts_with(prefix));
        for port in &mut self.graph.nodes[node].ports {
            let kept = port.offer.fields.iter().zip(&port.origins).filter(|(_, origin)| !is_helper(origin));
            port.offer.fields = kept.map(|(field, _)| field.clone()).collect();
            port.origins.retain(|origin| !is_helper(origin));
        }
    }

    /// Has messages name what the user wrote, in place of an inserted step.
    fn speak_of_as(&mut self, node: usize, written: PortId) {
        let name = self.written_name(written);
        let ports = 0..self.graph.nodes[node].ports.len();
        self.graph.written_names.extend(ports.map(|port| (PortId { node, port }, name.clone())));
    }

    pub(super) fn written_name(&self, port: PortId) -> String {
        self.graph.written_names.get(&port).cloned().unwrap_or_else(|| self.source_name(port))
    }

    fn resolved_with(&mut self, node: usize) -> Option<&mut With> {
        if let Work::Element(running) = &mut self.graph.nodes[node].work { Some(&mut running.with) } else { None }
    }
}

/// A field, in CEL.
fn field(name: &str) -> String {
    format!("field({})", Value::from(name))
}
