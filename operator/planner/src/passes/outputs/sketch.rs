//! The ports of a step that is unfinished, as far as they can be known.

use penstock_model::resources::{Output, OutputField, Strategy};

use super::{Port, Resolved};
use crate::{Code, context::Context, passes::offer::Offer, template};

impl Resolved<'_> {
    pub fn sketch(&self, cx: &mut Context<'_>) -> Vec<Port> {
        let mut fields = self.spec.outputs.iter().flat_map(|output| &output.fields);
        let is_open = fields.any(|field| self.rests_on_gap(field));
        let reported = cx.diagnostics.len();
        let ports = self.ports(cx);
        if is_open {
            // The gap has been reported, and what else is wrong with the output may only follow from it.
            let found = cx.diagnostics.split_off(reported);
            cx.diagnostics.extend(found.into_iter().filter(|it| it.code == Code::NameClash));
        }
        let has_failed = ports.is_none();
        let named = self.spec.outputs.iter().filter(|output| template::is_literal(&output.name));
        let mut ports = ports.unwrap_or_else(|| named.clone().map(|output| self.passed_on(output)).collect());
        let is_behind_gap = self.incoming.iter().any(|from| from.offer.is_partial);
        for port in &mut ports {
            let keeps = named.clone().any(|it| it.name == port.name && it.strategy == Strategy::Keep);
            port.offer.is_partial = is_behind_gap || (is_open || has_failed) && !keeps;
        }
        ports
    }

    /// A port with only those fields that go through the step.
    fn passed_on(&self, output: &Output) -> Port {
        let passes = !matches!(output.strategy, Strategy::Fixed | Strategy::Custom);
        let from = self.main_input(output).filter(|_| passes).and_then(|input| self.incoming.get(input));
        let offer = from.map_or_else(Offer::default, |from| from.offer.clone());
        Port { name: output.name.clone(), offer, origins: Vec::new() }
    }

    fn rests_on_gap(&self, it: &OutputField) -> bool {
        let templates = [&it.name, &it.r#type, &it.means, &it.unit, &it.per].into_iter().flatten();
        let named = [&it.if_given, &it.unless_given, &it.fields_of, &it.copy, &it.replaces, &it.like, &it.item_of]
            .into_iter()
            .flatten();
        let named = named.chain(&it.for_each).chain(it.when.keys()).chain(it.optional_when.keys());
        let mut references = named.map(String::as_str).chain(templates.flat_map(|text| template::references(text)));
        references.any(|reference| self.scope.all(reference).iter().any(|arg| arg.has_gap()))
            || it.fields.iter().chain(&it.cases).chain(it.items.as_deref()).any(|inner| self.rests_on_gap(inner))
    }
}
