//! A Mermaid flowchart, with a glyph in place of each pictogram.
//!
//! It has no title, since Mermaid's versions disagree on how one is escaped.

use std::collections::BTreeMap;

use penstock_planner::network::{Network, Standing};

use super::{
    Direction,
    notation::{FAULT, Look, TEXT},
    text::{Words, on_edge},
};

/// What Mermaid acts on even between quotes: directives, styles, icons, formulas and links.
const TRIGGERS: [&str; 9] = ["%%", "$$", "style", "classDef", "direction", "fa-", "://", "www.", "@"];

pub fn write(network: &Network, direction: Direction) -> String {
    let flow = if direction == Direction::Down { "TD" } else { "LR" };
    let (mut lines, mut classes) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for (number, node) in network.nodes.iter().enumerate() {
        let (Look { key, glyph, colour, tint, is_adapter }, words) = (Look::of(node.kind), Words::of(node));
        let heading = format!("<b>{glyph} {}</b><br/><i>{}</i>", broken(&words.title), broken(&words.caption));
        let details: String = words.spelt_out().map(|line| format!("<br/>{}", escaped(&line))).collect();
        let (open, close) = if is_adapter {
            ("([", "])")
        } else if node.kind.is_some() {
            ("(", ")")
        } else {
            ("{{", "}}")
        };
        lines.push(format!("n{number}{open}\"{heading}{details}\"{close}"));

        let standing = match node.standing {
            Standing::Written => None,
            Standing::Inserted => Some(("inserted", "stroke-dasharray:2 3".to_owned())),
            Standing::Sketched => Some(("sketch", "stroke-dasharray:7 4".to_owned())),
            Standing::Faulty => Some(("faulty", format!("stroke:{FAULT},stroke-width:2px"))),
        };
        let own = (0, key, format!("fill:{tint},stroke:{colour},color:{TEXT}"));
        for class in [own].into_iter().chain(standing.map(|(name, style)| (1, name.to_owned(), style))) {
            classes.entry(class).or_default().push(format!("n{number}"));
        }
    }
    for edge in &network.edges {
        let [events, ports] = on_edge(edge).map(|lines| (!lines.is_empty()).then(|| broken(&lines)));
        let label: Vec<_> = events.into_iter().chain(ports.map(|ports| format!("<i>{ports}</i>"))).collect();
        let label = if label.is_empty() { String::new() } else { format!("|\"{}\"|", label.join("<br/>")) };
        lines.push(format!("n{} {}{label} n{}", edge.from, if edge.is_control { "-.->" } else { "-->" }, edge.to));
    }
    for ((_, name, style), nodes) in classes {
        lines.extend([format!("classDef {name} {style}"), format!("class {} {name}", nodes.join(","))]);
    }
    format!("flowchart {flow}\n  {}\n", lines.join("\n  "))
}

fn broken(lines: &[String]) -> String {
    lines.iter().map(|line| escaped(line)).collect::<Vec<_>>().join("<br/>")
}

/// Writes as an entity what Mermaid, Markdown or HTML would read as more than text.
fn escaped(line: &str) -> String {
    let written = |(at, c): (usize, char)| {
        let (before, rest) = line.split_at(at);
        let is_inside_word = || before.ends_with(char::is_alphanumeric) && rest[1..].starts_with(char::is_alphanumeric);
        let is_risky = "\"#&<>*`~\\[]".contains(c)
            || c == '_' && !is_inside_word()
            || TRIGGERS.iter().any(|trigger| rest.starts_with(trigger));
        if is_risky { format!("#{};", u32::from(c)) } else { c.to_string() }
    };
    line.char_indices().map(written).collect()
}
