//! The catalog's elements as readers of a port, best first.

use std::{cmp::Reverse, collections::HashMap};

use penstock_model::resources::{ElementSpec, Role, Step};
use serde::Serialize;

use super::{Draft, Verdict, words};
use crate::{Path, context::Context, suggest::neighbours, wording::counted};

const RECOMMENDED: usize = 6;
const RECOMMENDED_OF_A_CATEGORY: usize = 2;

#[derive(Clone, Debug, Serialize)]
pub struct NextStep {
    pub element: String,
    /// The first of its inputs that fits.
    pub input: usize,
    /// Why it is among the few that are worth proposing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recommended: Option<String>,
    #[serde(flatten)]
    pub verdict: Verdict,
}

impl Draft<'_> {
    /// First come the elements that other pipelines have in such a place, then those that ask for what the fields
    /// mean, then the `common` ones, each of which comes with its reason.
    pub fn next_steps(&mut self, source: &str, common: &[(&str, &str)]) -> Result<Vec<NextStep>, String> {
        let source = self.source(source)?;
        let (port, before, resources) = (self.port(source), &self.spec.steps[source.0], &self.library.resources);
        let knowledge = self.builder.cx.knowledge;
        let mut uses = HashMap::<&str, usize>::new();
        for (_, next) in
            neighbours(resources).filter(|(it, _)| (&it.stream, &it.element) == (&before.stream, &before.element))
        {
            *uses.entry(next.element.as_deref().unwrap_or_default()).or_default() += 1;
        }

        let (mut found, mut unsaid) = (Vec::new(), Context::new(self.id(), knowledge));
        for resource in resources.elements(&self.id().namespace) {
            let Some(element) = self.builder.resolver.element(&resource.id.name, &Path::spec(), &mut unsaid) else {
                continue;
            };
            let step = Step { name: element.name.to_owned(), ..Step::default() };
            let verdicts = (0..element.spec.inputs.len()).map(|at| (at, self.judge(&step, element, at, port, &[])));
            let Some((input, verdict)) = verdicts.min_by_key(|(_, verdict)| (!verdict.fits, verdict.is_unsure)) else {
                continue;
            };
            let uses = uses.get(element.name).copied().unwrap_or(0);
            let needed = element.spec.inputs[input].fields.iter().filter(|it| !it.optional);
            let meanings: Vec<_> = needed.filter_map(|it| Some(words::label(it.means.as_ref()?, knowledge))).collect();
            let place = common.iter().position(|(name, _)| *name == element.name);
            let recommended = match place {
                _ if !verdict.fits || verdict.is_unsure => None,
                _ if uses == 1 => Some("Used like this once here.".to_owned()),
                _ if uses > 1 => Some(format!("Used like this {} here.", counted(uses, "time"))),
                _ if before.element.as_deref() == Some(element.name) => None,
                _ if !meanings.is_empty() => Some(format!("Made for {}.", meanings.join(" and "))),
                place => place.map(|place| common[place].1.to_owned()),
            };
            let rank = (Reverse(uses), meanings.is_empty(), place.unwrap_or(usize::MAX));
            let rank = (!verdict.fits, verdict.is_unsure, recommended.is_none(), rank, element.name);
            found.push((
                rank,
                element.spec,
                NextStep { element: element.name.to_owned(), input, recommended, verdict },
            ));
        }
        found.sort_by_key(|(rank, ..)| *rank);

        let mut proposed: Vec<&ElementSpec> = Vec::new();
        for (_, spec, next) in found.iter_mut().filter(|(.., next)| next.recommended.is_some()) {
            let is_alike =
                |it: &&&ElementSpec| it.category == spec.category || it.role == Role::Sink && spec.role == Role::Sink;
            match proposed.len() < RECOMMENDED && proposed.iter().filter(is_alike).count() < RECOMMENDED_OF_A_CATEGORY {
                true => proposed.push(spec),
                false => next.recommended = None,
            }
        }
        found.sort_by_key(|(.., next)| next.recommended.is_none());
        Ok(found.into_iter().map(|(.., next)| next).collect())
    }
}
