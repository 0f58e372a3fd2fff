//! JSON-LD and Turtle: an event is a node, and each field is a predicate.

mod graph;
mod jsonld;
mod turtle;
mod whole;

use std::collections::HashMap;

use penstock_model::{
    schema::Field,
    sparql::{EVENT, field_predicate},
};

pub use self::{graph::Graph, jsonld::JsonLd};
pub use self::{
    jsonld::parse as parse_jsonld,
    turtle::{parse as parse_turtle, write as write_turtle},
};
use super::shape::Shape;

/// Keeps the place of a null in a list.
const NULL: &str = "https://penstock.dev/ns/epa#null";
/// What relative IRIs in a message go by. It is never fetched.
const BASE: &str = "https://penstock.dev/message";
/// Abbreviations multiply the length of what they stand for.
const LONGEST_IRI: usize = 2048;

/// The predicates of an object's fields, or of the objects in a list.
#[derive(Default)]
pub struct Predicates {
    /// For each member: its IRI, and those inside it.
    members: Vec<(String, Predicates)>,
    places: foldhash::HashMap<String, usize>,
}

impl Predicates {
    pub fn of(shape: &Shape) -> Self {
        if let Some(items) = &shape.items {
            return Self::of(items);
        }
        let meaning =
            |field: &Field| field.means.as_ref().map(|iri| iri.replace("https://schema.org/", "http://schema.org/"));
        let mut holders = HashMap::new();
        shape.members.iter().for_each(|member| *holders.entry(meaning(&member.field)).or_insert(0) += 1);
        let mut predicates = Self::default();
        for (place, member @ Shape { field, .. }) in shape.members.iter().enumerate() {
            let by_name = |name: &String| field_predicate(name);
            let own = meaning(field).filter(|_| holders.get(&meaning(field)) == Some(&1));
            let iri = own.as_ref().and(field.means.clone()).unwrap_or_else(|| by_name(&field.name));
            let former = member.former_label.as_ref().and(field.was.as_ref()).and_then(|was| was.name.as_ref());
            // schema.org is the same by http and by https.
            let secure = own.as_ref().map(|iri| iri.replace("http://schema.org/", "https://schema.org/"));
            for other in [own, secure, Some(by_name(&field.name)), former.map(by_name)].into_iter().flatten() {
                predicates.places.entry(other).or_insert(place);
            }
            predicates.members.push((iri, Self::of(member)));
        }
        predicates
    }
}
