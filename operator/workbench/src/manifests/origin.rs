//! Finds the place in a file that a diagnostic is about.

use std::{ops::Range, sync::Arc};

use penstock_planner::Diagnostic;

use super::{Source, inside, node::Node, scalar};
use crate::report::Finding;

/// Where a document was written.
pub struct Origin {
    pub(super) source: Arc<Source>,
    pub(super) root: Arc<Node>,
}

impl Origin {
    pub fn file(&self) -> &str {
        &self.source.name
    }

    /// The text of its file, with a `namespace` that it lacks after its `name`.
    pub fn text_with_namespace(&self, namespace: &str) -> Option<String> {
        let (metadata, text) = (&self.root.entry("metadata")?.value, &self.source.text);
        let name = metadata.entry("name")?;
        let (number, column) = self.source.position(name.key.span.start);
        let entry = format!("namespace: {}", super::to_flow(&namespace.into()));
        let (at, entry) = match text.get(metadata.span.start..)?.starts_with('{') {
            true => (name.value.span.end, format!(", {entry}")),
            false => (self.source.line(number).end, format!("\n{}{entry}", " ".repeat(column - 1))),
        };
        Some([text.get(..at)?, &entry, text.get(at..)?].concat())
    }

    /// The diagnostic with its place, and with a word on quoting if YAML may be the cause.
    pub fn locate(&self, diagnostic: Diagnostic) -> Finding {
        let (key, value) = self.follow(&diagnostic.path.0);
        let span = match key {
            Some(key) if diagnostic.at_key => key.span.clone(),
            _ if let Some(span) = self.inside(value, &diagnostic) => span,
            _ => self.span(key, value, diagnostic.inner_line),
        };
        let mut finding = Finding::from(diagnostic).at(&self.source, span);
        let mut suspects = key.into_iter().chain([value]).chain(value.items().iter().take(100).map(Arc::as_ref));
        if let Some(advice) = suspects.find_map(|node| self.quoting_advice(node, &finding.message)) {
            let other = finding.help.take().filter(|help| help != Diagnostic::QUOTE_IT);
            finding.help = Some(other.map_or(advice.clone(), |help| format!("{advice}; otherwise: {help}")));
        }
        finding
    }

    /// The last value on the path that the document has, and its key.
    fn follow(&self, path: &[String]) -> (Option<&Node>, &Node) {
        let mut reached = (None, self.root.as_ref());
        for segment in path {
            let item = || reached.1.items().get(segment.parse::<usize>().ok()?);
            reached = match (reached.1.entry(segment), item()) {
                (Some(entry), _) => (Some(entry.key.as_ref()), &entry.value),
                (None, Some(item)) => (None, item),
                (None, None) => break,
            };
        }
        reached
    }

    fn inside(&self, value: &Node, diagnostic: &Diagnostic) -> Option<Range<usize>> {
        let written = self.source.text.get(value.span.clone())?;
        let found = inside::locate(written, value.scalar()?.as_str()?, diagnostic.inner_span.as_ref()?)?;
        Some(value.span.start + found.start..value.span.start + found.end)
    }

    fn span(&self, key: Option<&Node>, value: &Node, inner_line: Option<u32>) -> Range<usize> {
        let Some(key) = key else { return value.span.clone() };
        let (number, _) = self.source.position(key.span.start);
        let line = self.source.line(number);
        let after_key = self.source.text.get(key.span.end..line.end).unwrap_or_default();
        match inner_line {
            // Only a literal block keeps its lines as they are written.
            Some(inner) if after_key.trim_start_matches([':', ' ']).starts_with('|') => {
                let inner = self.source.line(number.saturating_add(inner as usize));
                inner.end - self.source.text[inner.clone()].trim_start().len()..inner.end
            }
            _ if (key.span.end..line.end).contains(&value.span.start) => key.span.start..value.span.end,
            _ => key.span.clone(),
        }
    }

    fn quoting_advice(&self, node: &Node, message: &str) -> Option<String> {
        let (word, value) = (self.source.text.get(node.span.clone())?, node.scalar()?);
        let wants_text = value.is_number() && message.contains("must be text");
        (scalar::is_surprising(word, value) || wants_text)
            .then(|| format!("YAML reads {word} as {}; to mean text, quote it: \"{word}\"", described(value)))
    }
}

fn described(value: &serde_json::Value) -> String {
    format!("the {} {value}", if value.is_boolean() { "boolean" } else { "number" })
}
