//! For Graphviz. Labels are HTML-like tables, with a glyph in place of each pictogram.

use penstock_planner::network::{Network, Node, Standing};

use super::{
    Direction,
    notation::{BORDER, FAULT, LINE, Look, MUTED, TEXT},
    text::{self, TITLE, Words, on_edge},
};

pub fn write(network: &Network, direction: Direction) -> String {
    let rankdir = if direction == Direction::Down { "TB" } else { "LR" };
    let title = styled("b", &TITLE.lines(&network.title, 600.0), "center");
    let mut lines = vec![
        format!(
            r#"graph [label=<{title} >, labelloc=t, rankdir={rankdir}, fontname="Helvetica", fontsize=16, pad=0.3, nodesep=0.4];"#
        ),
        format!(r#"node [shape=box, fontname="Helvetica", fontsize=11, fontcolor="{TEXT}", margin=0.08];"#),
        format!(r#"edge [color="{LINE}", fontname="Helvetica", fontsize=10, fontcolor="{TEXT}", arrowsize=0.8];"#),
    ];
    lines.extend(network.nodes.iter().enumerate().map(|(number, it)| format!("n{number} [{}];", node(it))));
    for edge in &network.edges {
        let [events, ports] = on_edge(edge);
        let label = broken(&events, "center") + &styled("i", &ports, "center");
        let label = (!label.is_empty()).then(|| format!("label=<{label}>"));
        let style = edge.is_control.then(|| format!(r#"style=dotted, color="{}""#, Look::of(None).colour));
        let attributes: Vec<_> = label.into_iter().chain(style).collect();
        lines.push(format!("n{} -> n{} [{}];", edge.from, edge.to, attributes.join(", ")));
    }
    format!("digraph pipeline {{\n  {}\n}}\n", lines.join("\n  "))
}

fn node(node: &Node) -> String {
    let (Look { key, glyph, colour, tint, is_adapter }, words) = (Look::of(node.kind), Words::of(node));
    let (paper, border) = if is_adapter || node.kind.is_none() { (tint, colour) } else { ("white", BORDER) };
    let (style, border) = match node.standing {
        Standing::Written => ("solid", border),
        Standing::Inserted => ("dotted", LINE),
        Standing::Sketched => ("dashed", colour),
        Standing::Faulty => ("bold", FAULT),
    };
    let tile = format!(r#"<td width="32" bgcolor="{tint}"><font point-size="20" color="{colour}">{glyph}</font></td>"#);
    let caption = format!(r#"<font point-size="9" color="{MUTED}">{}</font>"#, broken(&words.caption, "left"));
    let heading = format!(r#"<td align="left">{}{caption}</td>"#, styled("b", &words.title, "left"));
    let details = broken(&words.spelt_out().collect::<Vec<_>>(), "left");
    let details = match details.is_empty() {
        true => details,
        false => format!(r#"<tr><td colspan="2" align="left"><font point-size="10">{details}</font></td></tr>"#),
    };
    let table =
        format!(r#"<table border="0" cellspacing="2" cellpadding="3"><tr>{tile}{heading}</tr>{details}</table>"#);
    format!(r#"class="{key}", style="rounded,filled,{style}", fillcolor="{paper}", color="{border}", label=<{table}>"#)
}

/// Graphviz refuses a tag with nothing in it.
fn styled(tag: &str, lines: &[String], align: &str) -> String {
    if lines.is_empty() { String::new() } else { format!("<{tag}>{}</{tag}>", broken(lines, align)) }
}

fn broken(lines: &[String], align: &str) -> String {
    // Even here, Graphviz reads `\N` as the node's name.
    lines.iter().map(|line| format!(r#"{}<br align="{align}"/>"#, text::escaped(line).replace('\\', r"\\"))).collect()
}
