//! Breaks labels into lines. No font is at hand, so widths are estimates that err on the wide side.

use penstock_planner::network::{Detail, Edge, Node};
use unicode_width::UnicodeWidthChar;

use super::notation::{caption, sign};

pub const TITLE: Font = Font { size: 14.0, is_bold: true };
pub const BODY: Font = Font { size: 12.0, is_bold: false };
pub const SMALL: Font = Font { size: 11.0, is_bold: false };
/// Of a line on a node, and of one on an edge.
const WIDEST: f64 = 250.0;
const WIDEST_ON_EDGE: f64 = 190.0;
const MOST_LINES: usize = 4;
const MOST_DETAILS: usize = 10;

#[derive(Clone, Copy)]
pub struct Font {
    pub size: f64,
    pub is_bold: bool,
}

impl Font {
    pub fn width(self, text: &str) -> f64 {
        let ems = |c: char| match c {
            ' ' | 'i' | 'j' | 'l' | '.' | ',' | ':' | ';' | '\'' | '|' | '·' => 0.32,
            'f' | 'r' | 't' | 'I' | '-' | '(' | ')' | '[' | ']' | '/' | '!' => 0.4,
            'm' | 'w' | 'M' | 'W' | '@' | '%' | '…' => 0.96,
            'a'..='z' | '_' | '°' | '"' => 0.6,
            '0'..='9' | '{' | '}' => 0.64,
            'A'..='Z' => 0.72,
            _ if c.is_alphabetic() && c.width() == Some(1) => 0.7,
            _ => [0.0, 0.84, 1.05][c.width().unwrap_or(0).min(2)],
        };
        text.chars().map(ems).sum::<f64>() * self.size * if self.is_bold { 1.13 } else { 1.0 }
    }

    /// Lines break where the text's do, between words, and inside a word that is too long by itself.
    pub fn lines(self, text: &str, widest: f64) -> Vec<String> {
        let (mut lines, mut line) = (Vec::new(), String::new());
        // Marks that take no room could make a line of any length.
        for c in text.trim().chars().take(widest as usize * MOST_LINES) {
            line.push(if c == '\n' { c } else { plain(c) });
            if c == '\n' || c != ' ' && self.width(&line) > widest {
                let last = line.len() - line.chars().next_back().map_or(0, char::len_utf8);
                let after = |signs: &[char]| line[..last].rfind(signs).map(|at| at + 1).filter(|at| *at > last / 4);
                let end = after(&[' ']).or_else(|| after(&['.', '-', '/', '_', ':', '('])).filter(|_| c != '\n');
                let rest = line.split_off(end.unwrap_or(last));
                lines.push(std::mem::replace(&mut line, rest.trim_start().to_owned()).trim().to_owned());
            }
        }
        lines.push(line);
        lines.retain(|line| !line.trim().is_empty());
        cut(lines, MOST_LINES)
    }
}

fn cut(mut lines: Vec<String>, most: usize) -> Vec<String> {
    if lines.len() > most {
        lines.truncate(most);
        lines[most - 1].push('…');
    }
    lines
}

/// A space for what XML cannot hold, a terminal would act on, or would turn the text round.
pub fn plain(c: char) -> char {
    let is_odd = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}');
    if c.is_control() || is_odd { ' ' } else { c }
}

/// For XML, and for Graphviz's HTML-like labels.
pub fn escaped(text: &str) -> String {
    let text: String = text.chars().map(plain).collect();
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// The lines of a node.
pub struct Words {
    pub title: Vec<String>,
    pub caption: Vec<String>,
    pub details: Vec<(Detail, Vec<String>)>,
}

impl Words {
    pub fn of(node: &Node) -> Self {
        let shown = node.details.iter().take(MOST_DETAILS);
        let most = |sort: Detail| if sort == Detail::Setting { MOST_LINES / 2 } else { MOST_LINES };
        let mut details: Vec<_> =
            shown.map(|(sort, text)| (*sort, cut(BODY.lines(text, WIDEST), most(*sort)))).collect();
        if node.details.len() > MOST_DETAILS {
            details.push((Detail::Setting, vec![format!("and {} more", node.details.len() - MOST_DETAILS)]));
        }
        Self { title: TITLE.lines(&node.title, WIDEST), caption: SMALL.lines(&caption(node), WIDEST), details }
    }

    /// Its details where there are no pictograms.
    pub fn spelt_out(&self) -> impl Iterator<Item = String> {
        let with_word = |(sort, lines): &(Detail, Vec<String>)| {
            let words = [sign(*sort).1].into_iter().chain(std::iter::repeat(""));
            words.zip(lines).map(|(word, line)| format!("{word}{line}")).collect::<Vec<_>>()
        };
        self.details.iter().flat_map(with_word)
    }
}

/// The lines that name an edge's events, and those that name its ports.
pub fn on_edge(edge: &Edge) -> [Vec<String>; 2] {
    [&edge.events, &edge.ports].map(|text| SMALL.lines(text, WIDEST_ON_EDGE))
}
