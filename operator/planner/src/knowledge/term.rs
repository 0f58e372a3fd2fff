//! Terms, and the prefixes that shorten them.

use std::{collections::BTreeMap, fmt};

use oxigraph::model::{NamedNode, NamedNodeRef};
use penstock_model::resources::KnowledgeGraphSpec;

use super::{INVALID, Problem};
use crate::wording::nearest;

const SCHEMA_ORG: &str = "https://schema.org/";
const SCHEMA_ORG_BY_HTTP: &str = "http://schema.org/";

/// The prefixes that hold everywhere.
pub const BUILT_IN_PREFIXES: [(&str, &str); 13] = [
    ("rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"),
    ("rdfs", "http://www.w3.org/2000/01/rdf-schema#"),
    ("owl", "http://www.w3.org/2002/07/owl#"),
    ("xsd", "http://www.w3.org/2001/XMLSchema#"),
    ("dc", "http://purl.org/dc/terms/"),
    ("so", SCHEMA_ORG),
    ("geo", "http://www.w3.org/2003/01/geo/wgs84_pos#"),
    ("sosa", "http://www.w3.org/ns/sosa/"),
    ("ssn", "http://www.w3.org/ns/ssn/"),
    ("qudt", "http://qudt.org/schema/qudt/"),
    ("unit", "http://qudt.org/vocab/unit/"),
    ("quantitykind", "http://qudt.org/vocab/quantitykind/"),
    ("epa", "https://penstock.dev/ns/epa#"),
];

/// Schemes without `//`. Any other word before a colon is taken for a prefix, so that a misspelt one is noticed.
const BARE_SCHEMES: [&str; 4] = ["urn", "tag", "mailto", "did"];

/// A full IRI.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub(crate) NamedNode);

/// Why a text is not a term.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TermError {
    #[error("unknown prefix `{prefix}` in `{text}`")]
    UnknownPrefix { text: String, prefix: String, similar: Option<String> },
    #[error("`{0}` is not a term")]
    Malformed(String),
}

/// The built-in prefixes, and those that a namespace declares.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Prefixes(BTreeMap<String, String>);

impl Term {
    /// Takes schema.org by http for schema.org by https.
    pub(crate) fn new(iri: NamedNode) -> Self {
        match iri.as_str().strip_prefix(SCHEMA_ORG_BY_HTTP) {
            Some(name) => Self(NamedNode::new_unchecked(format!("{SCHEMA_ORG}{name}"))),
            None => Self(iri),
        }
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl TermError {
    pub fn code(&self) -> &'static str {
        match self {
            Self::UnknownPrefix { .. } => "unknown-prefix",
            Self::Malformed(_) => INVALID,
        }
    }

    pub fn help(&self) -> Option<String> {
        Some(match self {
            Self::UnknownPrefix { similar: Some(similar), .. } => format!("did you mean `{similar}`?"),
            Self::UnknownPrefix { prefix, .. } => format!("declare `{prefix}` under `prefixes` in a KnowledgeGraph"),
            Self::Malformed(_) => "write `prefix:name`, such as `geo:lat`, or a full IRI, without spaces".into(),
        })
    }
}

impl Default for Prefixes {
    fn default() -> Self {
        Self(BUILT_IN_PREFIXES.iter().map(|&(prefix, iri)| (prefix.into(), iri.into())).collect())
    }
}

impl Prefixes {
    /// The prefixes of a namespace's graphs. Where two disagree the first wins, and the other has a problem.
    pub fn declared<'a>(graphs: impl IntoIterator<Item = (&'a str, &'a KnowledgeGraphSpec)>) -> (Self, Vec<Problem>) {
        let (mut prefixes, mut problems) = (Self::default(), Vec::new());
        let mut owners = BTreeMap::new();
        for (graph, spec) in graphs {
            for (prefix, iri) in &spec.prefixes {
                let problem = |message| Problem::new(message).at(graph, &["prefixes", prefix]);
                match (namespace(prefix, iri), prefixes.0.get(prefix)) {
                    (Err(message), _) => problems.push(problem(message)),
                    (Ok(iri), None) => {
                        prefixes.0.insert(prefix.clone(), iri);
                        owners.insert(prefix, graph);
                    }
                    (Ok(iri), Some(known)) if iri == *known => {}
                    (Ok(_), Some(known)) => {
                        let owner =
                            owners.get(prefix).map_or("built in".into(), |owner| format!("declared by `{owner}`"));
                        let message = format!("the prefix `{prefix}` is already {owner}, as `{known}`");
                        problems.push(problem(message).with_help("give one of the two another name"));
                    }
                }
            }
        }
        (prefixes, problems)
    }

    /// These, with a graph's own on top: its facts never land in the vocabulary of a graph that it disagrees with.
    pub fn within(&self, spec: &KnowledgeGraphSpec) -> Self {
        let own = spec.prefixes.iter().filter_map(|(prefix, iri)| Some((prefix.clone(), namespace(prefix, iri).ok()?)));
        Self(self.0.clone().into_iter().chain(own).collect())
    }

    /// Each prefix with its IRI, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(prefix, iri)| (prefix.as_str(), iri.as_str()))
    }

    /// Reads `prefix:name` or a full IRI, which may be in angle brackets.
    pub fn term(&self, text: &str) -> Result<Term, TermError> {
        let malformed = || TermError::Malformed(text.into());
        let (prefix, name) = text.split_once(':').ok_or_else(malformed)?;
        let iri = match (text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')), self.0.get(prefix)) {
            (Some(iri), _) => iri.into(),
            _ if name.starts_with("//") => text.into(),
            (_, Some(namespace)) => format!("{namespace}{name}"),
            _ if BARE_SCHEMES.contains(&prefix) => text.into(),
            _ => return Err(self.unknown(prefix, name)),
        };
        NamedNode::new(iri).map(Term::new).map_err(|_| malformed())
    }

    pub(crate) fn unknown(&self, prefix: &str, name: &str) -> TermError {
        let similar = nearest(prefix, self.0.keys()).map(|similar| format!("{similar}:{name}"));
        TermError::UnknownPrefix { text: format!("{prefix}:{name}"), prefix: prefix.into(), similar }
    }

    /// The prefix that leaves least of an IRI, and what it leaves.
    pub(crate) fn split<'a>(&self, iri: &'a str) -> Option<(&str, &'a str)> {
        let splits = self.iter().filter_map(|(prefix, namespace)| Some((prefix, iri.strip_prefix(namespace)?)));
        splits.filter(|(_, name)| !name.starts_with("//")).min_by_key(|(_, name)| name.len())
    }

    /// The shortest way to write an IRI.
    pub fn compact(&self, iri: &str) -> String {
        self.split(iri).map_or_else(|| iri.into(), |(prefix, name)| format!("{prefix}:{name}"))
    }
}

/// The IRI of a declaration, if both its parts are well formed.
fn namespace(prefix: &str, iri: &str) -> Result<String, String> {
    let well_formed = prefix.chars().next().is_none_or(|first| first.is_ascii_alphabetic())
        && prefix.chars().all(|next| next.is_ascii_alphanumeric() || "-_.".contains(next))
        && !prefix.ends_with('.');
    if !well_formed {
        return Err(format!(
            "`{prefix}` is not a prefix: write a letter, then letters, digits, `-` or `_`, and no colon"
        ));
    }
    let iri = NamedNodeRef::new(iri).map_err(|error| format!("`{iri}` is not a full IRI: {error}"))?;
    Ok(Term::new(iri.into()).0.into_string())
}
