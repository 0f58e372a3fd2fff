//! How events name things, and the units of a model's bare numbers.

use std::collections::BTreeSet;

use super::{Direction, Form, Knowledge, Node, Role, Term, built_in, values::BUILT_IN};
use crate::wording::nearest;

impl Knowledge {
    /// The texts that stand for any of these: the IRI, `prefix:name`, the bare name, and each identifier or key.
    pub(crate) fn names_of(&self, things: Vec<&Node>) -> BTreeSet<String> {
        let identifiers = ["dc:identifier", "so:identifier"].map(|it| self.relation(&Role::of(&built_in(it))));
        let has_key = built_in("owl:hasKey");
        let single = |(class, key)| Some((class, *<&[_; 1]>::try_from(&self.list(key)?[..]).ok()?.first()?));
        let keys = self.stated(&has_key).filter_map(single);
        let keys: Vec<_> = keys.map(|(class, key)| (self.members_of(class), self.relation(&Role::of(key)))).collect();
        let mut names = BTreeSet::new();
        for thing in things {
            if let Node::NamedNode(iri) = thing {
                names.extend([iri.as_str().to_owned(), self.name(thing), local_name(iri.as_str()).to_owned()]);
            }
            let keys = keys.iter().filter(|(members, _)| members.contains(thing)).map(|(_, key)| key);
            for value in identifiers.iter().chain(keys).flat_map(|relation| relation.near(thing)) {
                if let Node::Literal(literal) = value {
                    names.insert(literal.value().to_owned());
                }
            }
        }
        names.remove("");
        names
    }

    /// The unit that is stated of a property or of one above it, or that is its range.
    pub(crate) fn unit_of_property(&self, property: &Node) -> Option<String> {
        let range = built_in("rdfs:range");
        self.reach(property, Direction::Up).into_iter().find_map(|property| {
            let mut ranges = self.objects(property, &range).map(|range| self.name(range));
            match self.unit_node(property) {
                Some(Node::NamedNode(iri)) => Some(BUILT_IN.compact(iri.as_str())),
                Some(Node::Literal(code)) => Some(code.value().to_owned()),
                _ => ranges.find(|range| range.starts_with("unit:")),
            }
        })
    }

    /// A class that this term may be a misspelling of, as a user would write it.
    pub(crate) fn similar_class(&self, class: &Term) -> Option<String> {
        let name = local_name(class.as_str());
        let namespace = class.as_str().strip_suffix(name)?;
        let names = self.ontology().forms.iter().filter_map(|form| match form {
            Form::Named(Node::NamedNode(iri)) => iri.as_str().strip_prefix(namespace).filter(|other| *other != name),
            _ => None,
        });
        Some(self.prefixes.compact(&format!("{namespace}{}", nearest(name, names)?)))
    }
}

/// What follows the last `#`, `/` or `:`.
pub(super) fn local_name(iri: &str) -> &str {
    iri.rsplit(['#', '/', ':']).next().unwrap_or(iri)
}
