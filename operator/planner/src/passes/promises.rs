//! What the reader of somebody else's image holds its events against.

use penstock_model::{
    invocation::{InputStream, NATIVE_FORMAT, Origin},
    resources::OutputField,
};

use super::{
    node::{Graph, PortId},
    offer::each_field,
};
use crate::is_built_in;

/// An element answers only for the bounds that it states. Those that it inherits are a sensor's to break.
pub fn hold_to(input: &mut InputStream, graph: &Graph<'_>, port: PortId) {
    let node = &graph.nodes[port.node];
    input.verify = input.grounding.format == NATIVE_FORMAT && node.is_unverified();
    let foreign = node.running().filter(|running| !is_built_in(&running.spec.image));
    if foreign.is_none() && !input.verify {
        return;
    }
    let mut stated: Vec<&OutputField> = Vec::new();
    let mut open: Vec<_> = foreign.iter().flat_map(|it| &it.spec.outputs).flat_map(|output| &output.fields).collect();
    while let Some(field) = open.pop() {
        open.extend(field.fields.iter().chain(field.items.as_deref()));
        stated.push(field);
    }
    for (index, field) in input.fields.iter_mut().enumerate() {
        let is_computed = matches!(graph.port(port).origins.get(index), Some(Origin::Computed(_)));
        each_field(std::slice::from_mut(field), &mut |field| {
            field.range.take_if(|range| !(is_computed && stated.iter().any(|it| it.range == Some(*range))));
            if !(is_computed && stated.iter().any(|it| it.one_of == field.one_of)) {
                field.one_of.clear();
            }
        });
    }
}
