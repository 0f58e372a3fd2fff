//! The SVG of one node, or of one edge's label, with its top left corner at the origin.

use penstock_planner::network::{Edge, Node, Standing};

use super::{
    layout::Pair,
    notation::{BORDER, CANVAS, FAULT, LINE, Look, MUTED, TEXT, caption, pictogram, sign},
    text::{BODY, Font, SMALL, TITLE, Words, escaped, on_edge},
};

const PADDING: f64 = 12.0;
const TILE: f64 = 38.0;
const NARROWEST: f64 = 170.0;
/// Of a detail, behind its pictogram.
const INDENT: f64 = 20.0;
const LEADING: f64 = 1.35;

#[derive(Default)]
pub struct Card {
    pub svg: String,
    pub size: Pair,
}

impl Card {
    /// Writes lines under each other from `top` on, and returns where they end.
    pub fn write(&mut self, lines: &[String], font: Font, (left, top): Pair, style: &str) -> f64 {
        let Font { size, is_bold } = font;
        let weight = if is_bold { r#" font-weight="600""# } else { "" };
        for (number, line) in lines.iter().enumerate() {
            let (y, text) = (top + size * (1.0 + LEADING * number as f64), escaped(line));
            self.svg += &format!(r#"<text x="{left:.1}" y="{y:.1}" font-size="{size}"{weight} {style}>{text}</text>"#);
            self.size.0 = self.size.0.max(left + font.width(line));
        }
        top + height(lines, font)
    }

    pub fn of_node(node: &Node) -> Self {
        let (look, words, mut card) = (Look::of(node.kind), Words::of(node), Self::default());
        let Look { colour, tint, .. } = look;
        let heading = height(&words.title, TITLE) + height(&words.caption, SMALL);
        let (left, top) = (TILE + 2.0 * PADDING, PADDING + (TILE - heading).max(0.0) / 2.0);
        let top = card.write(&words.title, TITLE, (left, top), &fill(TEXT));
        card.write(
            &words.caption,
            SMALL,
            (left, top),
            &fill(if node.standing == Standing::Faulty { FAULT } else { MUTED }),
        );

        let rule = heading.max(TILE) + 2.0 * PADDING;
        let indent = if words.details.iter().any(|(sort, _)| !sign(*sort).0.is_empty()) { INDENT } else { 0.0 };
        let mut bottom = rule + if words.details.is_empty() { 0.0 } else { 8.0 };
        for (sort, lines) in &words.details {
            let key = sign(*sort).0;
            card.svg += &icon(key, (PADDING + 2.0, bottom + 1.0), 14.0, colour);
            let style = fill(if key.is_empty() { MUTED } else { TEXT });
            bottom = card.write(lines, BODY, (PADDING + 2.0 + indent, bottom), &style) + 2.0;
        }
        let width = (card.size.0 + PADDING + 2.0).max(NARROWEST).ceil();
        let height = (bottom + if words.details.is_empty() { 0.0 } else { 7.0 }).ceil();

        let is_agent = node.kind.is_some() && !look.is_adapter;
        let (radius, tile_radius) = if look.is_adapter { (22.0, TILE / 2.0) } else { (9.0, 7.0) };
        let (paper, border, tile, ink) =
            if is_agent { ("#ffffff", BORDER, tint, colour) } else { (tint, colour, colour, "#ffffff") };
        let (paper, border, dashes) = match node.standing {
            Standing::Written => (paper, border, "none"),
            Standing::Inserted => (CANVAS, LINE, "2 3"),
            Standing::Sketched => (paper, colour, "7 4"),
            Standing::Faulty => (paper, FAULT, "none"),
        };
        let details = node.details.iter().map(|(sort, text)| format!("{}{text}", sign(*sort).1));
        let whole: Vec<_> =
            [node.title.clone(), caption(node)].into_iter().chain(details).map(|it| escaped(&it)).collect();
        let frame = format!(r#"width="{width}" height="{height}" rx="{radius}""#);
        let mut svg = format!("<title>{}</title>", whole.join("\n"));
        if dashes == "none" {
            svg += &format!(r#"<rect y="2" {frame} fill="{TEXT}" opacity=".07"/>"#);
        }
        svg += &format!(
            r#"<rect {frame} fill="{paper}" stroke="{border}" stroke-width="1.2" stroke-dasharray="{dashes}"/>"#
        );
        svg += &format!(
            r#"<rect x="{PADDING}" y="{PADDING}" width="{TILE}" height="{TILE}" rx="{tile_radius}" fill="{tile}"/>"#
        );
        svg += &icon(&look.key, (PADDING + 7.0, PADDING + 7.0), 24.0, ink);
        if !words.details.is_empty() {
            svg += &format!(r#"<path d="M1 {rule:.1}H{}" stroke="{colour}" opacity=".16"/>"#, width - 1.0);
        }
        Self { svg: svg + &card.svg, size: (width, height) }
    }

    pub fn of_edge(edge: &Edge) -> Self {
        let ([events, ports], mut card) = (on_edge(edge), Self::default());
        let Some(widest) = events.iter().chain(&ports).map(|line| SMALL.width(line)).reduce(f64::max) else {
            return card;
        };
        let (width, centred) = ((widest + 16.0).ceil(), r#"text-anchor="middle""#);
        let colour = if edge.is_control { Look::of(None).colour } else { MUTED };
        let top = card.write(&events, SMALL, (width / 2.0, 3.0), &format!("{} {centred}", fill(TEXT)));
        let style = format!(r#"{} {centred} font-style="italic""#, fill(colour));
        let height = (card.write(&ports, SMALL, (width / 2.0, top), &style) + 3.0).ceil();
        let back = format!(r##"<rect width="{width}" height="{height}" rx="10" fill="{CANVAS}" stroke="#dde4e7"/>"##);
        Self { svg: back + &card.svg, size: (width, height) }
    }
}

fn height(lines: &[String], font: Font) -> f64 {
    lines.len() as f64 * font.size * LEADING
}

pub fn fill(colour: &str) -> String {
    format!(r#"fill="{colour}""#)
}

fn icon(key: &str, (x, y): Pair, size: f64, colour: &str) -> String {
    match pictogram(key) {
        "" => String::new(),
        path => format!(
            r#"<path d="{path}" transform="translate({x:.1} {y:.1}) scale({:.3})" fill="none" stroke="{colour}" stroke-width="1.9"/>"#,
            size / 24.0
        ),
    }
}
