//! The kinds of node in an event processing network, by which steps are drawn.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ElementSpec, Emits, Role, Step, Strategy};

/// What a step does to events, whichever element does it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum AgentKind {
    Input,
    Filter,
    Translate,
    Enrich,
    Aggregate,
    Split,
    Compose,
    Pattern,
    Output,
}

impl fmt::Display for AgentKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl ElementSpec {
    /// What its category says, or else what its ports and state show.
    pub fn kind(&self) -> AgentKind {
        match (self.role, self.category.as_deref()) {
            (Role::Source, _) => AgentKind::Input,
            (Role::Sink, _) => AgentKind::Output,
            (_, Some("filter")) => AgentKind::Filter,
            (_, Some("translate")) => AgentKind::Translate,
            (_, Some("enrich")) => AgentKind::Enrich,
            (_, Some("aggregate")) => AgentKind::Aggregate,
            (_, Some("split")) => AgentKind::Split,
            (_, Some("compose" | "combine" | "merge")) => AgentKind::Compose,
            (_, Some("pattern" | "detect")) => AgentKind::Pattern,
            _ => self.apparent_kind(),
        }
    }

    fn apparent_kind(&self) -> AgentKind {
        match self.outputs.first().map(|output| output.strategy) {
            _ if self.inputs.len() > 1 || self.inputs.iter().any(|input| input.many) => AgentKind::Compose,
            _ if self.outputs.len() > 2 || self.outputs.iter().any(|it| it.for_each.is_some()) => AgentKind::Split,
            Some(Strategy::Fixed | Strategy::Custom) if self.state.is_some() => AgentKind::Aggregate,
            _ if self.state.is_some() && self.outputs.iter().all(|it| it.emits != Emits::One) => AgentKind::Pattern,
            Some(Strategy::Keep) => AgentKind::Filter,
            Some(Strategy::Append) => AgentKind::Enrich,
            _ => AgentKind::Translate,
        }
    }
}

impl Step {
    /// Its kind, if that is all there is to say what it does.
    pub fn sketched(&self) -> Option<AgentKind> {
        self.kind.filter(|_| self.stream.is_none() && self.element.is_none())
    }
}
