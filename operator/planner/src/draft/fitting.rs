//! Whether a connection can be drawn: some choice of settings must make it valid.

use penstock_model::{
    invocation::flow,
    resources::{Requirement, Step},
    schema,
};
use serde::Serialize;

use super::{Draft, choices, words};
use crate::{
    Code, Diagnostic,
    passes::{matching, node::PortId, resolve::Element},
};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Verdict {
    pub fits: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// If it fits: what would be converted, or would have to be chosen anew.
    pub notes: Vec<String>,
    /// It is let through only because too little is known of the source.
    #[serde(skip)]
    pub is_unsure: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Connection {
    /// `STEP.PORT`.
    pub from: String,
    pub step: String,
    /// An input that takes many is judged for one more source.
    pub input: usize,
    #[serde(flatten)]
    pub verdict: Verdict,
}

impl Verdict {
    fn refusal(reason: String, help: Option<String>) -> Self {
        Self { reason: Some(reason), help, ..Self::default() }
    }

    fn unsure() -> Self {
        let notes = vec!["Whether it fits shows once the steps before it are filled in.".to_owned()];
        Self { fits: true, notes, is_unsure: true, ..Self::default() }
    }
}

impl<'a> Draft<'a> {
    /// Every input of the drawing, as a reader of `STEP` or `STEP.PORT`.
    pub fn connections_from(&mut self, source: &str) -> Result<Vec<Connection>, String> {
        let source = self.source(source)?;
        let is_before = self.upstream(source.0);
        let inputs = |step: usize| self.places[step].element.map_or(0, |element| element.spec.inputs.len());
        let ends: Vec<_> =
            (0..self.places.len()).flat_map(|step| (0..inputs(step)).map(move |at| (step, at))).collect();
        Ok(ends.into_iter().filter_map(|end| self.connection(source, end, is_before[end.0])).collect())
    }

    /// Every port of the drawing, as the source of one input.
    pub fn connections_to(&mut self, step: &str, input: usize) -> Result<Vec<Connection>, String> {
        let reader = self.number(step)?;
        if self.places[reader].element.is_none_or(|element| input >= element.spec.inputs.len()) {
            return Err(format!("step `{step}` has no such input"));
        }
        let mut found = Vec::new();
        for source in 0..self.places.len() {
            let is_cycle = self.upstream(source)[reader];
            for port in self.ports_of(source) {
                found.extend(self.connection((source, &port), (reader, input), is_cycle));
            }
        }
        Ok(found)
    }

    fn connection(&mut self, source: (usize, &str), (at, input): (usize, usize), is_cycle: bool) -> Option<Connection> {
        let (step, element, from) = (&self.spec.steps[at], self.places[at].element?, &self.spec.steps[source.0].name);
        let verdict = if source.0 == at {
            Verdict::refusal("A step cannot read its own events.".to_owned(), None)
        } else if is_cycle {
            Verdict::refusal(
                format!("`{}` comes before `{from}`, so events would go round in a circle.", step.name),
                None,
            )
        } else {
            let others: Vec<_> = self.places[at].sources.iter().map(|other| self.port((*other)?)).collect();
            self.judge(step, element, input, self.port(source), &others)
        };
        Some(Connection { from: flow(from, source.1), step: step.name.clone(), input, verdict })
    }

    /// Tries the step with `port` at one input, and the `others` where they are known.
    pub(super) fn judge(
        &mut self,
        step: &Step,
        element: Element<'a>,
        input: usize,
        port: Option<PortId>,
        others: &[Option<PortId>],
    ) -> Verdict {
        let (Some(port), Some(described)) = (port, element.spec.inputs.get(input)) else { return Verdict::unsure() };
        let (from, place): (Vec<_>, _) = if described.many {
            let first = others.iter().flatten().next().copied();
            (first.into_iter().chain([port]).collect(), usize::from(first.is_some()))
        } else {
            let source = |at: usize| others.get(at).copied().flatten().filter(|_| at != input).unwrap_or(port);
            ((0..element.spec.inputs.len()).map(source).collect(), input)
        };
        let is_partial = |port: &PortId| self.builder.graph.offer(*port).is_partial;
        let is_partial = is_partial(&port) || described.many && from.iter().any(is_partial);
        let needed = || described.fields.iter().filter(|it| !it.optional && !it.defaults_to_key);
        if let Some(unmet) = needed().find_map(|requirement| self.unmet(element, requirement, port)) {
            return if is_partial { Verdict::unsure() } else { unmet };
        }

        let (errors, inserted) = self.builder.try_step(step, element, from);
        // No setting mends these. Two requirements may also want their only candidate in different units.
        let is_final = |error: &&Diagnostic| match error.path.0.as_slice() {
            [key] => key == "element",
            [key, at] if key == "from" => *at == place.to_string(),
            [_, name] => {
                error.code == Code::UnitMismatch && !step.with.contains_key(name) && needed().any(|it| it.name == *name)
            }
            _ => false,
        };
        let knowledge = self.builder.cx.knowledge;
        let worded = |text: &str| words::sentence(text, knowledge);
        if let Some(error) = errors.iter().find(is_final) {
            let refusal = Verdict::refusal(worded(&error.message), error.help.as_deref().map(worded));
            return if is_partial { Verdict::unsure() } else { refusal };
        }
        let is_new = |error: &&Diagnostic| {
            let is_said = |said: &Diagnostic| said.code == error.code && said.message.ends_with(&error.message);
            matches!(error.path.0.first().map(String::as_str), Some("with" | "where"))
                && !matches!(error.code, Code::MissingParameter | Code::AmbiguousField)
                && !self.builder.cx.diagnostics.iter().any(is_said)
        };
        let to_mend = errors.iter().filter(|_| !is_partial).find(is_new);
        let to_mend = to_mend.map(|error| format!("Its settings will need a change. {}", worded(&error.message)));
        let inserted = inserted.iter().map(words::why_inserted);
        Verdict { fits: true, notes: inserted.chain(to_mend).collect(), ..Verdict::default() }
    }

    /// A refusal, if no field of the port can meet a requirement.
    fn unmet(&self, element: Element<'_>, requirement: &Requirement, port: PortId) -> Option<Verdict> {
        let (knowledge, any_type) = (self.builder.cx.knowledge, !requirement.any_type_when.is_empty());
        let mut nearest = None;
        for (name, field) in schema::walk(&self.builder.graph.offer(port).fields) {
            let mismatch = choices::mismatch(&self.builder, element.spec, (requirement, any_type), &name, field)?;
            if !matches!(mismatch.code, Code::TypeMismatch | Code::MeaningMismatch) {
                nearest.get_or_insert(mismatch);
            }
        }
        let (needed, offered, help) = match nearest {
            Some(near) => (near.needed, near.offered, near.help),
            None => (
                matching::describe(requirement, any_type),
                format!("`{}` has none", self.builder.source_name(port)),
                None,
            ),
        };
        let reason = words::sentence(&format!("it needs {needed}, but {offered}"), knowledge);
        Some(Verdict::refusal(reason, help.map(|help| words::sentence(&help, knowledge))))
    }
}
