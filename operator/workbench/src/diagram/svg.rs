//! A picture that stands alone: it has no script, style sheet or link, so any viewer shows it alike.

use anyhow::{Result, ensure};
use penstock_planner::network::Network;

use super::{
    Direction,
    cards::{Card, fill},
    layout::{Pair, lay_out},
    notation::{CANVAS, LINE, Look, TEXT},
    text::{Font, escaped},
};

/// The layout's work grows faster than these do.
const MOST_NODES: usize = 300;
const LONGEST_SPAN: usize = 1_500;
const MARGIN: f64 = 28.0;
const HEADING: Font = Font { size: 17.0, is_bold: true };
const FONTS: &str = "'IBM Plex Sans', 'Segoe UI', 'Helvetica Neue', Arial, sans-serif";

pub fn write(network: &Network, direction: Direction) -> Result<String> {
    let advice = "write it with `-o dot`, and let Graphviz lay it out";
    let (count, span) = (network.nodes.len(), network.span());
    ensure!(count <= MOST_NODES, "the diagram has {count} nodes, and SVG takes {MOST_NODES}; {advice}");
    ensure!(span <= LONGEST_SPAN, "its edges span {span} levels in all, and SVG takes {LONGEST_SPAN}; {advice}");

    let edges: Vec<_> = network.edges.iter().filter(|edge| edge.from != edge.to).collect();
    let cards: Vec<_> = network.nodes.iter().map(Card::of_node).collect();
    let labels: Vec<_> = edges.iter().map(|edge| Card::of_edge(edge)).collect();
    let sizes = |cards: &[Card]| cards.iter().map(|card| card.size).collect::<Vec<_>>();
    let layout = lay_out(&sizes(&cards), &edges, &sizes(&labels), direction);

    let mut heading = Card::default();
    let lines = HEADING.lines(&network.title, layout.size.0.clamp(400.0, 900.0));
    let top = (heading.write(&lines, HEADING, (MARGIN, MARGIN - 6.0), &fill(TEXT)) + 18.0).ceil();
    let width = ((layout.size.0 + MARGIN).max(heading.size.0) + MARGIN).ceil();
    let (left, height) = (((width - layout.size.0) / 2.0).round(), (top + layout.size.1 + MARGIN).ceil());

    let control = Look::of(None).colour;
    let arrow = |name: &str, colour: &str| {
        let place =
            r#"viewBox="0 0 9 10" refX="2" refY="5" markerUnits="userSpaceOnUse" markerWidth="9" markerHeight="10""#;
        format!(r#"<marker id="{name}" {place} orient="auto"><path d="M0 .5 9 5 0 9.5z" fill="{colour}"/></marker>"#)
    };
    let mut lines = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="{FONTS}" stroke-linecap="round" stroke-linejoin="round">"#
        ),
        format!("<title>{}</title>", escaped(&network.title)),
        format!("<defs>{}{}</defs>", arrow("penstock-events", LINE), arrow("penstock-control", control)),
        format!(r#"<rect width="{width}" height="{height}" rx="12" fill="{CANVAS}"/>"#),
        heading.svg,
        format!(r#"<g transform="translate({left} {top})">"#),
    ];
    for (edge, (path, _)) in edges.iter().zip(&layout.edges) {
        let (name, colour, dashes) =
            if edge.is_control { ("control", control, "1 5") } else { ("events", LINE, "none") };
        let stroke = format!(r#"fill="none" stroke="{colour}" stroke-width="1.6" stroke-dasharray="{dashes}""#);
        lines.push(format!(r#"<path class="edge" d="{path}" {stroke} marker-end="url(#penstock-{name})"/>"#));
    }
    let labelled = labels.iter().zip(&layout.edges).filter(|(label, _)| !label.svg.is_empty());
    lines.extend(labelled.map(|(label, (_, centre))| placed(label, *centre, "label")));
    for ((node, card), centre) in network.nodes.iter().zip(&cards).zip(layout.nodes) {
        lines.push(placed(card, centre, &format!("node {}", Look::of(node.kind).key)));
    }
    Ok(lines.join("\n") + "\n</g>\n</svg>\n")
}

fn placed(Card { svg, size }: &Card, (x, y): Pair, class: &str) -> String {
    format!(r#"<g class="{class}" transform="translate({:.1} {:.1})">{svg}</g>"#, x - size.0 / 2.0, y - size.1 / 2.0)
}
