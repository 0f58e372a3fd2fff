//! The event type of an output, and what else is known of its events' classes.

use penstock_model::resources::{Emits, Output, Strategy};

use super::Resolved;
use crate::{
    expression::picked_classes,
    knowledge::{Cases, Knowledge},
    passes::{
        offer::Offer,
        parameters::{Arg, Scope},
    },
};

impl Resolved<'_> {
    pub(super) fn give_classes(&self, offer: &mut Offer, output: &Output, scope: &Scope<'_>, knowledge: &Knowledge) {
        let own = scope.fill(output.event_type.as_ref());
        let sources = if own.is_some() { Vec::new() } else { self.sources_of(output) };
        let types: Vec<_> = sources.iter().map(|input| &self.incoming[*input].offer.event_type).collect();
        let shared = types.first().filter(|first| types.iter().all(|other| other == *first));
        offer.event_type = own.or_else(|| shared.and_then(|it| (*it).clone()));

        let of_source = |input: &usize| {
            let condition = self.edges.get(*input).and_then(|edge| edge.condition.as_ref());
            self.incoming[*input].offer.cases_where(condition.map(|it| it.source.as_str()), knowledge)
        };
        let selected = self.selection(output, scope).map(|it| picked_classes(it, knowledge)).unwrap_or_default();
        offer.cases = sources.iter().map(of_source).reduce(Cases::or).map(|it| it.and(selected)).unwrap_or_default();
        let common = offer.event_type.is_none().then(|| offer.cases.common(knowledge)).flatten();
        offer.common_class = common.map(|class| class.as_str().to_owned());
    }

    /// The sources whose very events come out of it.
    fn sources_of(&self, output: &Output) -> Vec<usize> {
        let is_new =
            output.strategy == Strategy::Fixed || output.strategy == Strategy::Custom && output.emits == Emits::Any;
        match self.main_input(output).filter(|main| !is_new && *main < self.incoming.len()) {
            Some(_) if self.is_merged() => (0..self.incoming.len()).collect(),
            main => main.into_iter().collect(),
        }
    }

    /// The condition of a filter, if this is its first port.
    fn selection<'s>(&self, output: &Output, scope: &Scope<'s>) -> Option<&'s str> {
        let selects = self.spec.optimiser.selects.as_ref()?;
        let Arg::Reads { json, .. } = scope.first(selects.condition.as_ref()?)? else { return None };
        json["source"].as_str().filter(|_| self.spec.outputs.first().is_some_and(|first| first.name == output.name))
    }
}
