//! Places nodes in levels, by dagre, and leads the edges between them.
//!
//! All is worked out for events that flow down, and turned over for those that flow to the right.

use std::collections::HashMap;

use dagre::{
    EdgeLabel, LayoutOptions, NodeLabel,
    graph::{Graph, GraphOptions},
    layout::types::LabelPos,
};
use penstock_planner::network::Edge;

use super::Direction;

/// Between the ends of two edges on one side of a node, and between such an end and a corner.
const PORT_GAP: f64 = 26.0;
const CORNER: f64 = 22.0;
/// An edge ends in a straight piece for its arrowhead.
const ARROW: f64 = 8.0;

pub type Pair = (f64, f64);

pub struct Layout {
    /// The centre of each node.
    pub nodes: Vec<Pair>,
    /// An SVG path for each edge, with the centre of its label.
    pub edges: Vec<(String, Pair)>,
    pub size: Pair,
}

/// `nodes` and `labels` are sizes. No edge may lead from a node to itself.
pub fn lay_out(nodes: &[Pair], edges: &[&Edge], labels: &[Pair], direction: Direction) -> Layout {
    let turn = |(x, y): Pair| if direction == Direction::Down { (x, y) } else { (y, x) };
    let (nodes, labels): (Vec<_>, Vec<_>) =
        (nodes.iter().copied().map(turn).collect(), labels.iter().copied().map(turn).collect());
    let Placed { centres, mut ways } = place(&nodes, edges, &labels);

    // An edge goes straight through each level, which is as deep as its deepest node or label.
    let boxes = || centres.iter().zip(&nodes).chain(ways.iter().map(|way| &way.label).zip(&labels));
    let mut depths = HashMap::<i64, f64>::new();
    for ((_, y), (_, height)) in boxes() {
        let depth = depths.entry(y.round() as i64).or_default();
        *depth = depth.max(height / 2.0);
    }
    let bends = ways.iter().flat_map(|way| way.points.iter().copied());
    let corners = boxes().map(|((x, y), (width, height))| (x + width / 2.0, y + height / 2.0));
    let size = corners.chain(bends).fold((0.0, 0.0), |most: Pair, (x, y)| (most.0.max(x), most.1.max(y)));
    // A level without labels needs no bend, and the curves are rounder without.
    ways.iter_mut().for_each(|way| way.points.retain(|(_, y)| depths.get(&(y.round() as i64)) > Some(&0.0)));
    spread_ends(&mut ways, edges, &nodes);

    let at = |point: Pair| format!("{:.1},{:.1}", turn(point).0, turn(point).1);
    let path = |(way, edge): (&Way, &&Edge)| {
        let (first, last) = (way.points[0], way.points[way.points.len() - 1]);
        let sign = (last.1 - first.1).signum();
        let depth = |y: f64| sign * depths.get(&(y.round() as i64)).copied().unwrap_or(0.0);
        let mut path = format!("M{}", at((first.0, first.1 + sign * nodes[edge.from].1 / 2.0)));
        for (index, pair) in way.points.windows(2).enumerate() {
            let ((x1, y1), (x2, y2)) = (pair[0], pair[1]);
            let arrow = if index + 2 == way.points.len() { sign * ARROW } else { 0.0 };
            let (y1, y2) = (y1 + depth(y1), y2 - depth(y2) - arrow);
            let middle = (y1 + y2) / 2.0;
            path += &format!("L{}C{} {} {}", at((x1, y1)), at((x1, middle)), at((x2, middle)), at((x2, y2)));
        }
        let end = (last.0, last.1 - sign * (nodes[edge.to].1 / 2.0 + ARROW - 1.0));
        (format!("{path}L{}", at(end)), turn(way.label))
    };
    let edges = ways.iter().zip(edges).map(path).collect();
    Layout { nodes: centres.iter().copied().map(turn).collect(), edges, size: turn(size) }
}

struct Placed {
    centres: Vec<Pair>,
    ways: Vec<Way>,
}

struct Way {
    /// From the centre of one node to that of the other, with a point on each level between.
    points: Vec<Pair>,
    label: Pair,
}

fn place(nodes: &[Pair], edges: &[&Edge], labels: &[Pair]) -> Placed {
    let mut graph = Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: false });
    let id = |number: usize| format!("n{number}");
    for (number, &(width, height)) in nodes.iter().enumerate() {
        graph.set_node(id(number), Some(NodeLabel { width, height, ..NodeLabel::default() }));
    }
    for (number, (edge, &(width, height))) in edges.iter().zip(labels).enumerate() {
        let weight = if edge.is_control { 1 } else { 4 };
        let label = EdgeLabel { width, height, weight, labelpos: LabelPos::Center, ..EdgeLabel::default() };
        graph.set_edge(id(edge.from), id(edge.to), Some(label), Some(&id(number)));
    }
    let spacing = LayoutOptions { nodesep: 36.0, edgesep: 18.0, ranksep: 60.0, ..LayoutOptions::default() };
    dagre::layout(&mut graph, Some(LayoutOptions { tie_keep_first: true, ..spacing }));

    let centre = |number| graph.node(&id(number)).and_then(|node| node.x.zip(node.y)).unwrap_or_default();
    let centres: Vec<Pair> = (0..nodes.len()).map(centre).collect();
    let way = |(number, edge): (usize, &&Edge)| {
        let placed = graph.edge(&id(edge.from), &id(edge.to), Some(&id(number)));
        let all = placed.map_or(&[][..], |placed| &placed.points);
        let between = all.get(1..all.len().saturating_sub(1)).unwrap_or_default().iter().map(|it| (it.x, it.y));
        let points = [centres[edge.from]].into_iter().chain(between).chain([centres[edge.to]]).collect();
        Way { points, label: placed.and_then(|placed| placed.x.zip(placed.y)).unwrap_or_default() }
    };
    Placed { ways: edges.iter().enumerate().map(way).collect(), centres }
}

/// Gives each edge a place of its own on a node's side, in the order of where it goes.
fn spread_ends(ways: &mut [Way], edges: &[&Edge], nodes: &[Pair]) {
    let mut sides = HashMap::<_, Vec<_>>::new();
    for (number, (Way { points, .. }, edge)) in ways.iter().zip(edges).enumerate() {
        for (node, end, next) in [(edge.from, 0, 1), (edge.to, points.len() - 1, points.len() - 2)] {
            sides.entry((node, points[next].1 > points[end].1)).or_default().push((points[next].0, number, end));
        }
    }
    for ((node, _), mut ends) in sides {
        ends.sort_by(|a, b| a.0.total_cmp(&b.0));
        let gaps = (ends.len() - 1) as f64;
        let gap = PORT_GAP.min((nodes[node].0 - 2.0 * CORNER) / gaps.max(1.0));
        for (place, (_, number, end)) in ends.into_iter().enumerate() {
            ways[number].points[end].0 += (place as f64 - gaps / 2.0) * gap;
        }
    }
}
