//! Inserts the steps that read standbys, mend them, and choose between them.
//!
//! Each `failover` step chooses between one stream and the choice among those after it, and is named after that stream.
//! So a standby can be added or taken away without changing the state of the steps for the others.

use penstock_model::{duration::Duration, resources::Step, schema};
use serde_json::{Value, json};

use super::{
    Fit, merit,
    pairing::{by_own_name, mended},
};
use crate::{
    Candidate, Path, Standbys,
    passes::{mediators::CONVERT_UNIT, node::PortId, offer::Offer, steps::Builder},
};

const FAILOVER: &str = "failover";
const CAST: &str = "cast";
const PROJECT: &str = "project";

/// One of the streams that a step can use, in the form of its own.
struct Choice {
    candidate: Candidate,
    from: PortId,
    /// How long it may go without an event in range.
    after: Duration,
}

impl<'a> Builder<'a, '_> {
    /// `own` is the node that reads the step's own stream. Returns the one that later steps read in its place.
    pub(in crate::passes) fn chain(
        &mut self,
        step: &Step,
        own: usize,
        fits: Vec<Fit<'a>>,
        path: &Path,
    ) -> Option<usize> {
        let (path, from) = (path.join("standby"), PortId { node: own, port: 0 });
        let usual = three_periods(self.graph.offer(from)).map(|it| it.max(Duration::from_secs(1)));
        let after = step.failover.after.or(usual).unwrap_or(Duration::from_secs(10));
        let back_after = step.failover.back_after.or(Duration::from_nanos(after.nanos().saturating_mul(5)));
        let used: Vec<_> = fits.first()?.pairs.iter().map(|pair| pair.own.name.clone()).collect();

        let candidate = Candidate { stream: step.stream.clone()?, step: step.name.clone(), failover: None };
        let mut choices = vec![Choice { candidate, from, after }];
        for fit in fits {
            let stream = fit.reading.reference.clone();
            // A dot would read as the start of a port, and no stream's name has an underscore.
            let name = format!("{}:standby:{}", step.name, stream.replace('.', "_"));
            let after = three_periods(&fit.offer).map_or(after, |own| own.max(after));
            let from = self.read_mended(&name, fit, step, &path)?;
            choices.push(Choice { candidate: Candidate { stream, step: name, failover: None }, from, after });
        }

        let (last, others) = choices.split_last_mut()?;
        let (mut rest, mut rest_after) = (last.from, last.after);
        for Choice { candidate, from, after } in others.iter_mut().rev() {
            let (first, second) = (self.graph.offer(*from), self.graph.offer(rest));
            let is_bounded = |name: &&String| {
                let mut fields = [first, second].into_iter().filter_map(|offer| schema::find(&offer.fields, name));
                fields.any(|(_, field)| field.range.is_some() || !field.one_of.is_empty())
            };
            let with = json!({
                "after": after,
                "standbyAfter": rest_after,
                "backAfter": back_after.unwrap_or(*after),
                "check": used.iter().filter(is_bounded).collect::<Vec<_>>(),
                "groupBy": first.key.fields(),
            });
            let (offer, name) = (merit::either(first, second), format!("{}:{FAILOVER}", candidate.step));
            rest = self.insert_for(step, name.clone(), FAILOVER, with, &[*from, rest], &path)?;
            self.graph.nodes[rest.node].ports[0].offer = offer;
            (candidate.failover, rest_after) = (Some(name), rest_after.max(*after));
        }
        let streams = choices.into_iter().map(|choice| choice.candidate).collect();
        self.graph.standbys.push(Standbys { step: step.name.clone(), streams });
        Some(rest.node)
    }

    fn read_mended(&mut self, name: &str, fit: Fit<'a>, step: &Step, path: &Path) -> Option<PortId> {
        let Fit { reading, offer, pairs, form } = fit;
        let node = self.read(name, true, step, (reading, offer), path)?;
        let mut from = PortId { node, port: 0 };
        for pair in &pairs {
            let field = &pair.other.name;
            let (element, verb, to) = match &pair.own.field.unit {
                Some(unit) if pair.needs_conversion() => (CONVERT_UNIT, "convert", unit.as_str()),
                _ if pair.needs_cast() => (CAST, CAST, "float"),
                _ => continue,
            };
            let with = json!({"field": field, "to": to});
            from = self.insert_for(step, format!("{name}:{verb}:{field}"), element, with, &[from], path)?;
        }
        // The plan says where each field of a projection comes from, so this one can rename and nest them as well.
        let with = json!({"fields": pairs.iter().map(|pair| &pair.other.name).collect::<Vec<_>>()});
        let from = self.insert_for(step, format!("{name}:mend"), PROJECT, with, &[from], path)?;
        let port = &mut self.graph.nodes[from.node].ports[0];
        port.origins = mended(&form.fields, "", &by_own_name(&pairs)).1;
        port.offer = form;
        Some(from)
    }

    fn insert_for(
        &mut self,
        step: &Step,
        name: String,
        element: &str,
        with: Value,
        from: &[PortId],
        path: &Path,
    ) -> Option<PortId> {
        let element = self.resolver.element(element, path, &mut self.cx)?;
        let node = self.insert_serving(step, name, element, with.as_object()?, Some(from), path)?;
        self.graph.nodes[node].ports.first().map(|_| PortId { node, port: 0 })
    }
}

fn three_periods(offer: &Offer) -> Option<Duration> {
    merit::quality(offer).three_periods()
}
