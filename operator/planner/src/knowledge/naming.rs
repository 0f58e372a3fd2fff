//! How events name things, and the units of a model's bare numbers.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::{ANYTHING, Direction, Form, Id, Knowledge, Node, Role, Term, built_in, values::BUILT_IN};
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

    /// The things from which a transitive role goes on to one of a class, as from a room to its building.
    pub(crate) fn leading_to(&self, role: &Role, class: Id) -> Vec<&Node> {
        if class == ANYTHING || !self.is_transitive(role) {
            return Vec::new();
        }
        self.relation(&role.inverse()).all(self.things().members(class)).into_iter().collect()
    }

    /// The things of a class, for a field that names one. Where a definition says "and not", it is enough that a thing
    /// is not known to be that, as it is for an event.
    pub(crate) fn things_of<'a>(&'a self, class: &'a Node) -> Vec<&'a Node> {
        let (ontology, things, mut found) = (self.ontology(), self.things(), self.members_of(class));
        for definition in ontology.id(class).into_iter().flat_map(|id| ontology.definitions(id)) {
            let (mut wanted, mut unwanted) = (Vec::new(), Vec::new());
            for part in ontology.conjuncts([*definition]) {
                match ontology.forms[part] {
                    Form::AllOf(_) | Form::Anything => {}
                    // Facts never show a thing to be of these, so their silence says nothing.
                    Form::Not(of)
                        if !matches!(ontology.forms[of], Form::Only(_) | Form::AtMost(..) | Form::Unread(_)) =>
                    {
                        unwanted.push(of);
                    }
                    _ => wanted.push(part),
                }
            }
            let fits = |classes: &IndexSet<Id>| {
                wanted.iter().all(|it| classes.contains(it)) && !unwanted.iter().any(|it| classes.contains(it))
            };
            let candidates =
                wanted.first().filter(|_| !unwanted.is_empty()).into_iter().flat_map(|it| things.members(*it));
            found.extend(candidates.filter(|thing| things.classes(thing).is_some_and(fits)));
        }
        found.into_iter().collect()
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

    /// A class that this term may be a misspelling of, or its namesake under another prefix, as a user would write it.
    pub(crate) fn similar_class(&self, class: &Term) -> Option<String> {
        let name = local_name(class.as_str());
        let namespace = class.as_str().strip_suffix(name)?;
        let mut others = self.ontology().forms.iter().filter_map(|form| match form {
            Form::Named(Node::NamedNode(iri)) if iri.as_str() != class.as_str() => Some(iri.as_str()),
            _ => None,
        });
        let near = nearest(name, others.clone().filter_map(|iri| iri.strip_prefix(namespace)));
        let near = near.map(|near| format!("{namespace}{near}"));
        Some(self.prefixes.compact(near.as_deref().or_else(|| others.find(|iri| local_name(iri) == name))?))
    }
}

/// What follows the last `#`, `/` or `:`.
pub(super) fn local_name(iri: &str) -> &str {
    iri.rsplit(['#', '/', ':']).next().unwrap_or(iri)
}
