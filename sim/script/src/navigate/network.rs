//! Charts joined into one graph, at the places that neighbouring ones share.

use std::collections::BTreeSet;

use doorstep_physics::math::Vec3;
use doorstep_physics::world::{LANDBLOCK_SIZE, LandblockId, Position};

use super::chart::{Chart, Detour, Point};
use super::graph::{Direction, Edge, Graph, Need, Tree};

/// Places of two charts that are this near are one, in millimetres.
const SAME_PLACE: u64 = 150;
/// Shared places are matched within squares of this many millimetres, whose middles the coarse points are at.
const SQUARE: i32 = 500;

/// Its nodes are the charts' places, numbered chart by chart.
pub struct Network<'c> {
    pub charts: Vec<&'c Chart>,
    pub graph: Graph,
    /// The number of each chart's first node, and of its first edge. Edges past the last chart's join the charts.
    firsts: Vec<(u32, u32)>,
    /// The edges that a body has failed to follow.
    pub banned: BTreeSet<u32>,
}

/// One edge of a route.
#[derive(Clone, Copy)]
pub struct Leg<'c> {
    pub edge: u32,
    /// The node that it ends on.
    pub node: u32,
    /// The landblock in whose coordinates its points are.
    pub frame: LandblockId,
    pub detour: Option<&'c Detour>,
    pub end: Vec3,
}

impl<'c> Network<'c> {
    pub fn new(charts: Vec<&'c Chart>) -> Self {
        let (mut firsts, mut edges, mut shared, mut nodes) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for chart in &charts {
            firsts.push((nodes, edges.len() as u32));
            let own = chart.ways.iter().map(|way| Edge::of(way, &chart.places));
            edges.extend(own.map(|edge| Edge { from: edge.from + nodes, to: edge.to + nodes, ..edge }));
            let (column, row) = chart.id().grid();
            for (place, node) in chart.places.iter().zip(nodes..).filter(|(place, _)| place.shared) {
                let [x, y, z] = place.at.0;
                let at = [
                    x.saturating_add(column * LANDBLOCK_SIZE * 1000),
                    y.saturating_add(row * LANDBLOCK_SIZE * 1000),
                    z,
                ];
                shared.push(([at[0].div_euclid(SQUARE), at[1].div_euclid(SQUARE)], chart.landblock, node, Point(at)));
            }
            nodes += chart.places.len() as u32;
        }
        firsts.push((nodes, edges.len() as u32));
        shared.sort_unstable_by_key(|&(square, _, node, _)| (square, node));
        for square in shared.chunk_by(|one, other| one.0 == other.0) {
            for &(_, chart, from, at) in square {
                let twins = square.iter().filter(|other| other.1 != chart && other.3.distance(at) <= SAME_PLACE);
                edges.extend(twins.map(|&(_, _, to, _)| Edge { from, to, need: None, length: 0 }));
            }
        }
        Self { graph: Graph::new(nodes as usize, edges), charts, firsts, banned: BTreeSet::new() }
    }

    /// The node of a place of chart number `chart`.
    pub fn node(&self, chart: usize, place: u32) -> u32 {
        self.firsts[chart].0 + place
    }

    /// The number of a node's chart, and its place there.
    fn locate(&self, node: u32) -> (usize, usize) {
        let chart = self.firsts.partition_point(|first| first.0 <= node) - 1;
        (chart, (node - self.firsts[chart].0) as usize)
    }

    pub fn position(&self, node: u32) -> Position {
        let (chart, place) = self.locate(node);
        let place = self.charts[chart].places[place];
        self.charts[chart].position(place.cell, place.at)
    }

    /// The cheapest paths for a body with `ability`.
    pub fn search(&self, sources: &[u32], direction: Direction, ability: Need) -> Tree {
        self.graph.search(sources, direction, |number, edge| edge.need <= ability && !self.banned.contains(&number))
    }

    /// The path of a forward `tree` to `node`, from the last node that `is_known` or else from its source. It gives that
    /// node too.
    pub fn route(&self, tree: &Tree, mut node: u32, is_known: impl Fn(u32) -> bool) -> (u32, Vec<Leg<'c>>) {
        let mut legs = Vec::new();
        while let Some(edge) = tree.last_edges[node as usize]
            && !is_known(node)
        {
            let (number, place) = self.locate(node);
            let chart = self.charts[number];
            let way = edge.checked_sub(self.firsts[number].1).and_then(|way| chart.ways.get(way as usize));
            let detour = way.and_then(|way| way.detour.as_deref());
            legs.push(Leg { edge, node, frame: chart.id(), detour, end: chart.places[place].at.into() });
            node = self.graph.edges[edge as usize].from;
        }
        legs.reverse();
        (node, legs)
    }
}
