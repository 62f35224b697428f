//! Charts joined into one graph, at the waypoints that neighbouring ones share.

use std::collections::BTreeSet;

use doorstep_physics::math::Vec3;
use doorstep_physics::world::{LANDBLOCK_SIZE, LandblockId, Position};

use super::chart::{Chart, Detour, Point};
use super::graph::{Direction, Edge, Graph, Paths, RequiredSkill};

/// Waypoints of two charts that are this near are one, in millimetres.
const SAME_WAYPOINT: u64 = 150;
/// Shared waypoints are matched within squares of this many millimetres, whose middles the coarse points are at.
const SQUARE: i32 = 500;

/// Charts as one graph, whose nodes are their waypoints, numbered chart by chart.
pub struct Network<'c> {
    /// The charts, in order of number.
    pub charts: Vec<&'c Chart>,
    /// Their ways, and the edges that join neighbouring charts.
    pub graph: Graph,
    /// The number of each chart's first node, and of its first edge. Edges past the last chart's join the charts.
    firsts: Vec<(u32, u32)>,
    /// The edges that no search takes, such as those that a body has failed to follow.
    pub banned: BTreeSet<u32>,
}

/// One edge of a route.
#[derive(Clone, Copy)]
pub struct Leg<'c> {
    /// The number of the edge.
    pub edge: u32,
    /// The node that it ends on.
    pub node: u32,
    /// The landblock in whose coordinates its points are.
    pub(crate) frame: LandblockId,
    pub(crate) detour: Option<&'c Detour>,
    pub(crate) end: Vec3,
}

impl<'c> Network<'c> {
    /// Joins the charts wherever they have a waypoint in common.
    pub fn new(charts: Vec<&'c Chart>) -> Self {
        let (mut firsts, mut edges, mut shared, mut nodes) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for chart in &charts {
            firsts.push((nodes, edges.len() as u32));
            let own = chart.ways.iter().map(|way| Edge::of(way, &chart.waypoints));
            edges.extend(own.map(|edge| Edge { from: edge.from + nodes, to: edge.to + nodes, ..edge }));
            let (column, row) = chart.id().grid();
            for (waypoint, node) in chart.waypoints.iter().zip(nodes..).filter(|(waypoint, _)| waypoint.shared) {
                let [x, y, z] = waypoint.at.0;
                let at = [
                    x.saturating_add(column * LANDBLOCK_SIZE * 1000),
                    y.saturating_add(row * LANDBLOCK_SIZE * 1000),
                    z,
                ];
                shared.push(([at[0].div_euclid(SQUARE), at[1].div_euclid(SQUARE)], chart.landblock, node, Point(at)));
            }
            nodes += chart.waypoints.len() as u32;
        }
        firsts.push((nodes, edges.len() as u32));
        shared.sort_unstable_by_key(|&(square, _, node, _)| (square, node));
        for square in shared.chunk_by(|one, other| one.0 == other.0) {
            for &(_, chart, from, at) in square {
                let twins = square.iter().filter(|other| other.1 != chart && other.3.distance(at) <= SAME_WAYPOINT);
                edges.extend(twins.map(|&(_, _, to, _)| Edge { from, to, required_skill: None, length: 0 }));
            }
        }
        Self { graph: Graph::new(nodes as usize, edges), charts, firsts, banned: BTreeSet::new() }
    }

    /// The node of a waypoint of chart number `chart`.
    pub fn node(&self, chart: usize, waypoint: u32) -> u32 {
        self.firsts[chart].0 + waypoint
    }

    /// The number of a node's chart, and its waypoint there.
    fn locate(&self, node: u32) -> (usize, usize) {
        let chart = self.firsts.partition_point(|first| first.0 <= node) - 1;
        (chart, (node - self.firsts[chart].0) as usize)
    }

    /// Where a node is.
    pub fn position(&self, node: u32) -> Position {
        let (chart, waypoint) = self.locate(node);
        let waypoint = self.charts[chart].waypoints[waypoint];
        self.charts[chart].position(waypoint.cell, waypoint.at)
    }

    /// The cheapest paths for a body with `ability`.
    pub fn search(&self, sources: &[u32], direction: Direction, ability: RequiredSkill) -> Paths {
        self.graph
            .search(sources, direction, |number, edge| edge.required_skill <= ability && !self.banned.contains(&number))
    }

    /// The path of a forward `tree` to `node`, from the last node that `is_known` or else from its source. It gives that
    /// node too.
    pub fn route(&self, tree: &Paths, mut node: u32, is_known: impl Fn(u32) -> bool) -> (u32, Vec<Leg<'c>>) {
        let mut legs = Vec::new();
        while let Some(edge) = tree.last_edges[node as usize]
            && !is_known(node)
        {
            let (number, waypoint) = self.locate(node);
            let chart = self.charts[number];
            let way = edge.checked_sub(self.firsts[number].1).and_then(|way| chart.ways.get(way as usize));
            let detour = way.and_then(|way| way.detour.as_deref());
            legs.push(Leg { edge, node, frame: chart.id(), detour, end: chart.waypoints[waypoint].at.into() });
            node = self.graph.edges[edge as usize].from;
        }
        legs.reverse();
        (node, legs)
    }
}
