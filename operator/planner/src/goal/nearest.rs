//! When nothing meets a need: what comes nearest, and why it falls short.

use penstock_model::{
    resources::Requirement,
    schema::{self, Field},
};

use super::{
    Shortfall,
    moves::Move,
    need::{Need, assign, describe, is_a, is_anonymous, is_meant, last_part},
    search::{DEPTH, Search, Way},
};
use crate::{
    passes::matching::{self, Mismatch},
    wording::nearest,
};

const SHOWN: usize = 5;
/// How many elements that give the same are followed up.
const FOLLOWED: usize = 3;

impl<'a> Search<'a> {
    pub fn nearest(&mut self, end: &Move<'a>) -> Vec<Shortfall> {
        let mut found: Vec<Shortfall> = Vec::new();
        for shortfall in self.obstacles(end, &mut vec![end.element.name]) {
            if !found.contains(&shortfall) && found.len() < SHOWN {
                found.push(shortfall);
            }
        }
        found
    }

    /// What keeps a step from being taken. `behind` are the elements that would follow it.
    fn obstacles(&mut self, by: &Move<'a>, behind: &mut Vec<&'a str>) -> Vec<Shortfall> {
        let mut found = Vec::new();
        for need in by.needs() {
            if !self.can_meet(&need) {
                found.extend(self.explain(&need, behind));
            }
        }
        if found.is_empty() {
            let reason = self.refusals.get(by.element.name).cloned();
            let reason = reason
                .unwrap_or_else(|| format!("it would take more than {DEPTH} steps, or lose a field that is wanted"));
            found.push(Shortfall { summary: by.element.name.to_owned(), reasons: vec![reason] });
        }
        found
    }

    fn explain(&mut self, need: &Need, behind: &mut Vec<&'a str>) -> Vec<Shortfall> {
        let loose = need.loosened();
        let near = self.shortfalls(&loose, need);
        if !near.is_empty() {
            return near;
        }
        let mut found = Vec::new();
        for part in need.parts() {
            if !self.can_meet(&part.loosened()) {
                found.extend(self.missing(&part, behind));
            }
        }
        if found.is_empty() {
            // Each part can be had, but no step brings them together.
            for part in loose.parts() {
                found.extend(self.shortfalls(&part, need).into_iter().take(1));
            }
        }
        found
    }

    /// The ways to meet `loose`, held against `need`.
    fn shortfalls(&mut self, loose: &Need, need: &Need) -> Vec<Shortfall> {
        let ways = self.best(loose, SHOWN);
        let shortfall = |way: &Way| Shortfall { summary: way.summary(), reasons: self.reasons(way, need) };
        let mut found: Vec<_> = ways.iter().map(|way| shortfall(way)).filter(|it| !it.reasons.is_empty()).collect();
        found.sort_by_key(|it| it.reasons.len());
        found
    }

    /// For one thing that nothing gives: the elements that would, or else the fields that are like it.
    fn missing(&mut self, part: &Need, behind: &mut Vec<&'a str>) -> Vec<Shortfall> {
        let class = part.events.iter().find_map(|it| it.event_type.as_ref());
        let what = part.wants().next().map(describe).or(class.map(|it| format!("events of type `{it}`")));
        let what = what.unwrap_or_else(|| "events".to_owned());
        let mut found = Vec::new();
        let mut moves = self.moves(&part.loosened());
        moves.retain(|by| !by.is_generic && !behind.contains(&by.element.name) && behind.len() < DEPTH);
        for by in moves.iter().take(FOLLOWED) {
            let name = by.element.name;
            behind.push(name);
            for Shortfall { summary, mut reasons } in self.obstacles(by, behind) {
                reasons.insert(0, format!("`{name}` would give {what}, but cannot be served"));
                let summary = if summary == name { summary } else { format!("{summary} → {name}") };
                found.push(Shortfall { summary, reasons });
            }
            behind.pop();
        }
        if let Some(want) = part.wants().next().filter(|_| found.is_empty()) {
            found = self.lookalikes(want, part);
        }
        if found.is_empty() {
            let hint = self.spelt_like(part).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
            let reason = format!("no stream has {what}, and no element says that it gives that{hint}");
            found.push(Shortfall { summary: "(nothing)".to_owned(), reasons: vec![reason] });
        }
        found
    }

    /// What means something broader, or is of the right dimension.
    fn lookalikes(&mut self, want: &Requirement, part: &Need) -> Vec<Shortfall> {
        let is_broader = |field: &Field| {
            want.means.as_ref().zip(field.means.as_ref()).is_some_and(|(it, broad)| is_a(it, broad, self.knowledge))
        };
        let has_broader = |way: &&Way| schema::walk(&self.offer(way).fields).iter().any(|(_, field)| is_broader(field));
        let broader = self.streams.iter().map(|way| &**way).filter(has_broader);
        let mut found: Vec<_> =
            broader.map(|way| Shortfall { summary: way.summary(), reasons: self.reasons(way, part) }).collect();
        if want.unit.is_some() && !is_anonymous(want) && self.spelt_like(part).is_none() {
            let alike = Need::of_field(Requirement { unit: want.unit.clone(), ..Requirement::default() });
            found.extend(self.shortfalls(&alike, part));
        }
        found
    }

    /// A name, meaning or class of the streams and elements that a part may be a misspelling of.
    fn spelt_like(&self, part: &Need) -> Option<String> {
        let class = part.events.iter().find_map(|it| it.event_type.as_ref());
        let written = part.wants().next().map(|it| it.means.as_ref().unwrap_or(&it.name)).or(class)?;
        let offers = self.streams.iter().map(|way| self.offer(way));
        let fields = offers
            .clone()
            .flat_map(|it| schema::walk(&it.fields))
            .flat_map(|(_, it)| [Some(&it.name), it.means.as_ref()]);
        let outputs = self.elements.iter().flat_map(|it| &it.spec.outputs);
        let given = outputs.flat_map(|it| it.fields.iter().map(|it| it.means.as_ref()).chain([it.event_type.as_ref()]));
        let known = fields.chain(offers.map(|it| it.event_type.as_ref())).chain(given).flatten();
        // A prefix that two terms share does not make them alike.
        let names = known.clone().map(|it| last_part(it));
        // As in `average oil`.
        let among_words = || written.split(' ').find(|word| word != written && names.clone().any(|it| it == *word));
        let near = nearest(last_part(written), names.clone()).or_else(among_words)?;
        let mut alike = known.filter(|it| last_part(it) == near && *it != written);
        alike.find(|it| it.contains(':') || !written.contains(':')).cloned()
    }

    fn reasons(&self, way: &Way, need: &Need) -> Vec<String> {
        let (offer, source, knowledge) = (self.offer(way), &way.step.name, self.knowledge);
        let worded = |it: Mismatch| {
            let help = it.help.map(|help| format!("; {}", help.trim_start_matches("bind another field or, ")));
            format!("it takes {}, but {}{}", it.needed, it.offered, help.unwrap_or_default())
        };
        let of_events = need.events.iter().flat_map(|it| matching::stream(it, offer, None, source, knowledge));
        let mut reasons: Vec<_> = of_events.map(worded).collect();
        let fields = schema::walk(&offer.fields);
        for group in &need.groups {
            let assigned = group.iter().zip(assign(group, offer, knowledge, |_, _| false));
            for (want, _) in assigned.filter(|(_, fields)| fields.is_empty()) {
                let judged = fields.iter().map(|(name, field)| {
                    let is_it = is_meant(want, name, field.means.as_deref(), knowledge);
                    let is_broader = want.means.iter().zip(&field.means).any(|(it, broad)| is_a(it, broad, knowledge));
                    let mismatches = matching::field(want, false, name, field, knowledge).mismatches;
                    let is_measured = want.unit.is_some() && field.unit.is_some();
                    let is_alike = is_measured && mismatches.len() <= usize::from(want.means.is_some());
                    ([is_it, is_broader, is_alike].iter().position(|holds| *holds), name, mismatches)
                });
                match judged.filter(|it| it.0.is_some()).min_by_key(|(rank, _, mismatches)| (*rank, mismatches.len())) {
                    Some((.., mismatches)) if !mismatches.is_empty() => {
                        reasons.extend(mismatches.into_iter().map(worded))
                    }
                    Some((_, name, _)) if *name == want.name && want.means.is_none() => {
                        reasons.push(format!("it takes `{name}` twice, but a field serves only once"))
                    }
                    Some((_, name, _)) => {
                        let help = if want.name.is_empty() { "" } else { "; to take that, ask for the unit alone" };
                        reasons.push(format!("it takes {}, but there is only `{name}`{help}", describe(want)))
                    }
                    None => reasons.push(format!("it takes {}, but `{source}` has none", describe(want))),
                }
            }
        }
        reasons
    }
}
