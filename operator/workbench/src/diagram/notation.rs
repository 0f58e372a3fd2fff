//! How each kind of node looks. The colours are those of the console's light theme.

use std::{collections::HashMap, sync::LazyLock};

use penstock_model::resources::AgentKind::{self, *};
use penstock_planner::network::{Detail, Node, Standing};

/// The file is in the page's sources, since those are bundled from a copy.
static PICTOGRAMS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../console/page/src/graph/pictograms.json")).unwrap_or_default()
});

pub const TEXT: &str = "#14262d";
pub const MUTED: &str = "#52656e";
pub const LINE: &str = "#7e939c";
pub const BORDER: &str = "#c5d0d5";
pub const FAULT: &str = "#b4261f";
pub const CANVAS: &str = "#f7f9fa";

pub struct Look {
    /// The key of its pictogram.
    pub key: String,
    /// What stands for the pictogram where only text can.
    pub glyph: char,
    pub colour: &'static str,
    pub tint: &'static str,
    pub is_adapter: bool,
}

impl Look {
    pub fn of(kind: Option<AgentKind>) -> Self {
        let glyph = match kind {
            Some(Input) => '≋',
            Some(Filter) => '▽',
            Some(Translate) => '⇄',
            Some(Enrich) => '⊕',
            Some(Aggregate) => 'Σ',
            Some(Split) => '⋏',
            Some(Compose) => '⋎',
            Some(Pattern) => '∿',
            Some(Output) => '⇩',
            None => '⚑',
        };
        let (colour, tint) = match kind {
            Some(Input) => ("#096e7c", "#e0f2f4"),
            Some(Output) => ("#96470d", "#fceee0"),
            Some(_) => ("#5348b8", "#edebfb"),
            None => ("#176e42", "#e1f4e9"),
        };
        let key = kind.map_or("context".to_owned(), |kind| kind.to_string());
        Self { key, glyph, colour, tint, is_adapter: matches!(kind, Some(Input | Output)) }
    }

    /// As in "Input adapter".
    pub fn name(&self) -> String {
        let (first, rest) = self.key.split_at_checked(1).unwrap_or_default();
        format!("{}{rest}{}", first.to_uppercase(), if self.is_adapter { " adapter" } else { "" })
    }
}

/// An SVG path on a square of 24.
pub fn pictogram(key: &str) -> &'static str {
    PICTOGRAMS.get(key).copied().unwrap_or_default()
}

/// The key of a detail's pictogram, and the word that stands for it.
pub fn sign(detail: Detail) -> (&'static str, &'static str) {
    match detail {
        Detail::Pattern => ("pattern", "match "),
        Detail::Condition => ("filter", "if "),
        Detail::Window => ("window", "◷ "),
        Detail::Context => ("context", "⚑ "),
        Detail::Setting => ("", ""),
    }
}

/// The line under a node's title, as in "Filter · numeric-filter".
pub fn caption(node: &Node) -> String {
    let standing = match node.standing {
        Standing::Written => "",
        Standing::Inserted => "inserted",
        Standing::Sketched => "sketch",
        Standing::Faulty => "has errors",
    };
    let kind = Look::of(node.kind).name();
    let subtitle =
        if node.subtitle == node.title || node.subtitle.eq_ignore_ascii_case(&kind) { "" } else { &node.subtitle };
    [&kind, subtitle, standing].into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" · ")
}
