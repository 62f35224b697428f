//! Charts joined into one graph, at the waypoints that neighbouring ones share.

use std::collections::BTreeSet;

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::world::{LANDBLOCK_SIZE, LandblockId, ObjectId, Position};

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
    /// The charts' ways, and the edges that join neighbouring charts.
    pub graph: Graph,
    /// The number of each chart's first node, and of its first edge. Edges past the last chart's join the charts.
    firsts: Vec<(u32, u32)>,
    /// The edges that no search takes, such as those that a body has failed to follow.
    pub banned: BTreeSet<u32>,
    /// For each of the last edges, which are a quest's passages, whether searches take it.
    open_passages: Vec<bool>,
}

/// One edge of a route, or a part of one that is a passage.
#[derive(Clone, Copy)]
pub struct Leg<'c> {
    /// The number of the edge.
    pub edge: u32,
    /// The node that the leg ends on.
    pub node: u32,
    /// This is the last leg of its edge.
    pub ends_edge: bool,
    /// A digest of the keys that the route has fetched by its end, or 0 for none.
    pub keys: u64,
    /// The landblock in whose coordinates the leg's points are.
    pub(crate) frame: LandblockId,
    pub(crate) detour: Option<&'c Detour>,
    pub(crate) end: Vec3,
    /// What is done in place of a walk.
    pub(crate) action: Option<Action>,
}

#[derive(Clone, Copy)]
pub(crate) enum Action {
    /// Uses a key, or what holds one.
    Take(ObjectId),
    /// Works `trigger` so that `door` is open after a run of `metres`.
    Open {
        trigger: ObjectId,
        door: ObjectId,
        metres: Fx,
    },
    Enter(ObjectId),
    Teleport(Position),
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
        Self {
            graph: Graph::new(nodes as usize, edges),
            charts,
            firsts,
            banned: BTreeSet::new(),
            open_passages: Vec::new(),
        }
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

    /// The straight distance between two nodes, in metres.
    pub fn distance(&self, one: u32, other: u32) -> Fx {
        let (one, other) = (self.position(one), self.position(other));
        (one.origin_in(other.cell) - other.origin).length()
    }

    /// The node that a body gets to from the destination of a portal, if it is charted.
    pub fn arrival(&self, at: &Position) -> Option<u32> {
        let number = self.charts.iter().position(|chart| chart.id() == at.cell.landblock())?;
        let found = self.charts[number].arrivals.iter().find(|it| (it.cell, it.at) == (at.cell.0, at.origin.into()))?;
        Some(self.node(number, found.waypoint))
    }

    /// Adds the edges of a quest's passages, which are shut.
    pub(super) fn add_passages(&mut self, edges: Vec<Edge>) {
        self.open_passages = vec![false; edges.len()];
        if !edges.is_empty() {
            let all = std::mem::take(&mut self.graph.edges).into_iter().chain(edges).collect();
            self.graph = Graph::new(self.graph.nodes(), all);
        }
    }

    /// Says of each passage whether searches may take it.
    pub(super) fn open_passages(&mut self, are_open: impl Iterator<Item = bool>) {
        self.open_passages = are_open.collect();
    }

    /// Whether a body with `ability` may take the edge with this number. A quest has seen to the bans on its passages.
    pub(super) fn allows(&self, number: u32, edge: &Edge, ability: RequiredSkill) -> bool {
        let passage = (number as usize).checked_sub(self.graph.edges.len() - self.open_passages.len());
        edge.required_skill <= ability
            && passage.map_or_else(|| !self.banned.contains(&number), |it| self.open_passages[it])
    }

    /// The cheapest paths for a body with `ability`.
    pub fn search(&self, sources: &[u32], direction: Direction, ability: RequiredSkill) -> Paths {
        self.graph.search(sources, direction, |number, edge| self.allows(number, edge, ability))
    }

    pub(super) fn shortest_path(&self, sources: &[u32], target: u32, ability: RequiredSkill) -> Option<Vec<u32>> {
        self.graph.shortest_path(sources, target, |number, edge| self.allows(number, edge, ability))
    }

    /// The source and the edges of the path of a forward `tree` to `node`.
    pub fn path_to(&self, tree: &Paths, mut node: u32) -> (u32, Vec<u32>) {
        let mut edges = Vec::new();
        while let Some(edge) = tree.last_edges[node as usize] {
            edges.push(edge);
            node = self.graph.edges[edge as usize].from;
        }
        edges.reverse();
        (node, edges)
    }

    /// The detour of an edge that is one of the charts' ways.
    pub(super) fn detour_of(&self, edge: u32) -> Option<&'c Detour> {
        let (number, _) = self.locate(self.graph.edges[edge as usize].to);
        self.charts[number].ways.get(edge.checked_sub(self.firsts[number].1)? as usize)?.detour.as_deref()
    }

    /// A leg of `edge` that walks to `node`.
    pub(super) fn leg(&self, edge: u32, node: u32, detour: Option<&'c Detour>) -> Leg<'c> {
        let (number, waypoint) = self.locate(node);
        let (frame, end) = (self.charts[number].id(), self.charts[number].waypoints[waypoint].at.into());
        Leg { edge, node, ends_edge: true, keys: 0, frame, detour, end, action: None }
    }
}
