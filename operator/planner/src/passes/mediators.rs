//! Inserts the steps that mend an edge. They are ordinary elements, of which the planner knows only the names.

use indexmap::IndexMap;
use penstock_model::{expression::Expression, resources::With};

use super::{
    binding::WantedUnit,
    groundings::Speech,
    node::{Link, PortId},
    steps::{Author, Builder, Request},
};
use crate::{Code, Path};

pub const CONVERT_UNIT: &str = "convert-unit";
pub const BRIDGE: &str = "bridge";

/// An edge on its way to a step, with the step's `where` until an inserted step takes that over.
#[derive(Clone)]
pub struct Pending {
    pub from: PortId,
    pub condition: Option<(Expression, Vec<String>)>,
}

impl Builder<'_, '_> {
    /// Brings the fields into the wanted units. `label` tells this edge from the others of the pipeline.
    pub(super) fn convert(
        &mut self,
        mut edge: Pending,
        units: &IndexMap<String, WantedUnit>,
        label: &str,
        step: &Request<'_, '_>,
    ) -> Option<Pending> {
        let errors = self.cx.errors;
        for (field, wanted) in units {
            let offer = self.graph.offer(edge.from);
            if !wanted.differs(offer, field) {
                continue;
            }
            if self.may_mediate {
                let with =
                    [("field", field), ("to", &wanted.unit)].map(|(key, value)| (key.to_owned(), value.clone().into()));
                let name = format!("{label}:convert:{field}");
                edge = self.insert(name, CONVERT_UNIT, With::from_iter(with), edge, step.path, step.replicas)?;
                continue;
            }
            let offered = offer.bind(0, field).and_then(|bound| bound.field.unit).unwrap_or_default();
            let message =
                format!("`{}` needs field `{field}` in `{}`, but it is in `{offered}`", wanted.by, wanted.unit);
            self.cx
                .error(Code::UnitMismatch, &wanted.path, message)
                .advise("add a `convert-unit` step, or leave out `mediation: none` to have one inserted");
        }
        (self.cx.errors == errors).then_some(edge)
    }

    /// Lets a bridge apply the `where` of a step whose own pod cannot.
    pub(super) fn filter(&mut self, edge: Pending, label: &str, step: &Request<'_, '_>) -> Option<Pending> {
        self.insert(format!("{label}:where"), BRIDGE, With::new(), edge, step.path, step.replicas)
    }

    /// Where and how a consumer reads a port: there, or behind a bridge that all of the port's readers share.
    pub(super) fn connect(
        &mut self,
        from: PortId,
        consumer: &Speech<'_>,
        may_bridge: bool,
        path: &Path,
    ) -> Option<(PortId, Link)> {
        if self.in_one_process {
            return Some((from, Link::Native));
        }
        let producer = Speech::of_node(&self.graph.nodes[from.node]);
        if let Some(link) = producer.link_to(consumer) {
            return Some((from, link));
        }
        if !(may_bridge && self.may_mediate) {
            let message = format!("it speaks {consumer}, but `{}` offers {producer}", self.source_name(from));
            self.cx
                .error(Code::GroundingMismatch, path, message)
                .advise("add a `bridge` step, or leave out `mediation: none` to have one inserted");
            return None;
        }
        let bridged = match self.bridges.get(&from) {
            Some(bridged) => *bridged,
            None => {
                let name = format!("{}:bridge", self.source_name(from).replace('.', ":"));
                self.insert(name, BRIDGE, With::new(), Pending { from, condition: None }, path, 1)?.from
            }
        };
        self.bridges.insert(from, bridged);
        self.connect(bridged, consumer, false, path)
    }

    fn insert(
        &mut self,
        name: String,
        element: &str,
        with: With,
        edge: Pending,
        path: &Path,
        replicas: u32,
    ) -> Option<Pending> {
        let element = self.resolver.element(element, path, &mut self.cx)?;
        let author = if element.name == BRIDGE { Author::Bridging } else { Author::Converting };
        let request = Request { replicas, ..Request::new(name, element, &with, path, author) };
        let node = self.expecting_standard(element.name, |builder| builder.add(&request, Some(vec![edge])))?;
        let from = PortId { node, port: 0 };
        self.graph.nodes[node].ports.first().map(|_| Pending { from, condition: None })
    }
}
