//! Pages of terms: by search, by class, or as one level of the hierarchy.

use serde::{Deserialize, Serialize};

use super::{
    glossary::{Entry, Glossary, Name, Source, TermKind},
    words,
};
use crate::error::{Answer, Problem};

const MAX_PAGE: usize = 200;
const MAX_SEARCH_BYTES: usize = 2048;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Search {
    pub kind: Option<TermKind>,
    pub q: String,
    /// Only the instances of this class, and of those below it.
    pub class: String,
    /// `ours`, `builtIn`, `graph:NAME`, or nothing for all.
    pub from: String,
    /// Only those right below this term; if it is empty, those at the top.
    pub below: Option<String>,
    pub offset: usize,
    pub limit: Option<usize>,
}

#[derive(Serialize)]
pub struct Found {
    pub total: usize,
    pub terms: Vec<Summary>,
    /// For a new term.
    pub prefix: Option<String>,
}

#[derive(Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub name: Name,
    pub comment: String,
    pub source: Source,
    /// The labels of the terms right above it, or of an instance's classes.
    pub above: Vec<String>,
    /// How many terms are right below it.
    pub below: usize,
}

impl Search {
    pub fn run(&self, glossary: &Glossary) -> Answer<Found> {
        if self.q.len() > MAX_SEARCH_BYTES {
            return Err(Problem::bad(format!("a search may be at most {MAX_SEARCH_BYTES} bytes long")));
        }
        let entries = &glossary.entries;
        let mut places: Vec<usize> = match self.below.as_deref() {
            Some("") => self.tops(glossary),
            Some(parent) => {
                let parent = entries.get(&words::node(parent, glossary.knowledge.prefixes())?);
                parent.map(|parent| parent.below.clone()).unwrap_or_default()
            }
            None => (0..entries.len()).collect(),
        };
        places.retain(|place| self.admits(&entries[*place]));
        if !self.class.is_empty() && self.class != "rdfs:Resource" {
            let instances = glossary.instances(&self.class);
            places.retain(|place| instances.contains(place));
        }
        if self.below.is_none() {
            let wanted = self.q.trim().to_lowercase();
            let exact = words::node(self.q.trim(), glossary.knowledge.prefixes()).ok();
            let exact = exact.and_then(|node| entries.get_index_of(&node));
            let rank = |place| if exact == Some(place) { Some((0, 0)) } else { rank(&entries[place], &wanted) };
            let mut ranked: Vec<_> = places.into_iter().filter_map(|place| Some((rank(place)?, place))).collect();
            ranked.sort_unstable();
            places = ranked.into_iter().map(|(_, place)| place).collect();
        }
        let page = places.iter().skip(self.offset).take(self.limit.unwrap_or(50).min(MAX_PAGE));
        let terms = page.map(|place| self.summary(&entries[*place], glossary)).collect();
        Ok(Found { total: places.len(), terms, prefix: glossary.prefix.clone() })
    }

    pub fn admits(&self, entry: &Entry) -> bool {
        self.kind.is_none_or(|kind| kind == entry.kind)
            && match (self.from.as_str(), &entry.source) {
                ("", _) | ("builtIn", Source::BuiltIn) => true,
                ("ours", _) => entry.is_ours,
                (from, Source::Own { graph } | Source::Imported { graph, .. }) => {
                    from.strip_prefix("graph:") == Some(&**graph)
                }
                _ => false,
            }
    }

    /// Those with nothing above them, and one of each circle, which could not be reached otherwise.
    fn tops(&self, glossary: &Glossary) -> Vec<usize> {
        let entries = &glossary.entries;
        let mut is_open: Vec<_> = entries.values().map(|entry| self.admits(entry)).collect();
        let (free, bound): (Vec<_>, Vec<_>) =
            (0..entries.len()).partition(|place| !entries[*place].above.iter().any(|above| is_open[*above]));
        let mut tops = Vec::new();
        for top in free.into_iter().chain(bound) {
            tops.extend(is_open[top].then_some(top));
            let mut reached = vec![top];
            while let Some(place) = reached.pop() {
                if std::mem::take(&mut is_open[place]) {
                    reached.extend(&entries[place].below);
                }
            }
        }
        tops.sort_by_key(|place| (distance(&entries[*place]), *place));
        tops
    }

    fn summary(&self, entry: &Entry, glossary: &Glossary) -> Summary {
        Summary {
            name: entry.name(),
            comment: words::shortened(&entry.comment, 160),
            source: entry.source.clone(),
            above: entry.above.iter().take(3).map(|place| glossary.entries[*place].label.clone()).collect(),
            below: entry.below.iter().filter(|place| self.admits(&glossary.entries[**place])).count(),
        }
    }
}

/// Lower is better: how well it matches, then how near it is to the user.
fn rank(entry: &Entry, wanted: &str) -> Option<(u8, u8)> {
    let [label, id, comment] = &entry.lowered;
    let holds_all = |texts: &[&String]| wanted.split_whitespace().all(|word| texts.iter().any(|it| it.contains(word)));
    let fit = match () {
        () if label == wanted => 1,
        // Among thousands of imported terms, the few of one's own are the likely ones.
        () if entry.is_ours && holds_all(&[label, id]) => 2,
        () if label.starts_with(wanted) => 3,
        () if holds_all(&[label, id]) => 4,
        () if holds_all(&[label, id, comment]) => 5,
        () => return None,
    };
    // Penstock's vocabulary describes pipelines, so it is seldom what a plant's engineer looks for.
    Some((if id.starts_with("epa:") { fit + 5 } else { fit }, distance(entry)))
}

fn distance(entry: &Entry) -> u8 {
    match entry.source {
        _ if entry.is_ours => 0,
        Source::BuiltIn if ["epa:", "rdf", "owl:"].iter().any(|start| entry.id.starts_with(start)) => 3,
        Source::BuiltIn => 2,
        _ => 1,
    }
}
