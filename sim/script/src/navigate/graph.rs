//! Cheapest paths and strongly connected components, over waypoints and ways.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::chart::{Way, Waypoint};

/// The jump skill that something takes. `None`, for walking, is the least.
pub type RequiredSkill = Option<u16>;

/// A jump counts as this much further than it is, in millimetres, so that routes have few.
const JUMP_PENALTY: u64 = 20_000;

/// A way from one node to another.
#[derive(Clone, Copy)]
pub struct Edge {
    /// The node that the edge leaves.
    pub from: u32,
    /// The node that the edge comes to.
    pub to: u32,
    /// The jump skill that the edge takes.
    pub required_skill: RequiredSkill,
    /// What the edge costs, in millimetres.
    pub length: u64,
}

impl Edge {
    pub(super) fn of(way: &Way, waypoints: &[Waypoint]) -> Self {
        let (required_skill, straight) =
            (way.jump_skill(), waypoints[way.from as usize].at.distance(waypoints[way.to as usize].at));
        Self {
            from: way.from,
            to: way.to,
            required_skill,
            length: straight + required_skill.map_or(0, |_| JUMP_PENALTY),
        }
    }

    /// The end that a search comes from, and the end that it goes to.
    pub fn ends(&self, direction: Direction) -> (u32, u32) {
        match direction {
            Direction::Forward => (self.from, self.to),
            Direction::Backward => (self.to, self.from),
        }
    }
}

/// Whether a search goes along edges or against them.
#[derive(Clone, Copy)]
pub enum Direction {
    /// Along the edges.
    Forward,
    /// Against the edges.
    Backward,
}

/// Numbered nodes, and the edges between them.
pub struct Graph {
    /// The edges, by number.
    pub edges: Vec<Edge>,
    /// For each direction, the numbers of the edges in order of the node that they leave, and where each node's begin.
    lists: [(Vec<u32>, Vec<u32>); 2],
}

/// The cheapest paths from some sources: those that need the least skill, and of these short ones.
#[derive(Clone)]
pub struct Paths {
    /// For each node that was reached, the skill that it takes and the length of its path.
    pub costs: Vec<Option<(RequiredSkill, u64)>>,
    /// For each node that was reached and is no source, the last edge of its path.
    pub last_edges: Vec<Option<u32>>,
}

impl Graph {
    pub(super) fn new(nodes: usize, edges: Vec<Edge>) -> Self {
        let lists = [Direction::Forward, Direction::Backward].map(|direction| {
            let mut starts = vec![0; nodes + 1];
            edges.iter().for_each(|edge| starts[edge.ends(direction).0 as usize + 1] += 1);
            (0..nodes).for_each(|node| starts[node + 1] += starts[node]);
            let (mut numbers, mut next) = (vec![0; edges.len()], starts.clone());
            for (edge, number) in edges.iter().zip(0..) {
                let slot = &mut next[edge.ends(direction).0 as usize];
                numbers[*slot as usize] = number;
                *slot += 1;
            }
            (numbers, starts)
        });
        Self { edges, lists }
    }

    pub(super) fn of(waypoints: &[Waypoint], ways: &[Way]) -> Self {
        Self::new(waypoints.len(), ways.iter().map(|way| Edge::of(way, waypoints)).collect())
    }

    /// How many nodes the graph has.
    pub fn nodes(&self) -> usize {
        self.lists[0].1.len() - 1
    }

    /// The edges that a search leaves `node` by, each with the node that it comes to.
    pub fn leaving(&self, node: u32, direction: Direction) -> impl Iterator<Item = (u32, u32)> {
        let (numbers, starts) = &self.lists[direction as usize];
        let own = &numbers[starts[node as usize] as usize..starts[node as usize + 1] as usize];
        own.iter().map(move |&number| (number, self.edges[number as usize].ends(direction).1))
    }

    /// Dijkstra's search, over the edges that are `allowed`.
    pub fn search(&self, sources: &[u32], direction: Direction, allowed: impl Fn(u32, &Edge) -> bool) -> Paths {
        let mut tree = Paths { costs: vec![None; self.nodes()], last_edges: vec![None; self.nodes()] };
        let mut open: BinaryHeap<_> = sources.iter().map(|&node| Reverse(((None, 0), node, None))).collect();
        while let Some(Reverse((cost @ (required_skill, length), node, last_edge))) = open.pop() {
            if tree.costs[node as usize].is_some() {
                continue;
            }
            (tree.costs[node as usize], tree.last_edges[node as usize]) = (Some(cost), last_edge);
            for (number, next) in self.leaving(node, direction) {
                let edge = &self.edges[number as usize];
                if tree.costs[next as usize].is_none() && allowed(number, edge) {
                    open.push(Reverse((
                        (edge.required_skill.max(required_skill), length + edge.length),
                        next,
                        Some(number),
                    )));
                }
            }
        }
        tree
    }

    /// The edges of the shortest path from any of `sources` to `target`, over those that are `allowed`. It looks no
    /// further than it must.
    pub(super) fn shortest_path(
        &self,
        sources: &[u32],
        target: u32,
        allowed: impl Fn(u32, &Edge) -> bool,
    ) -> Option<Vec<u32>> {
        let mut last_edges: BTreeMap<u32, Option<u32>> = BTreeMap::new();
        let mut open: BinaryHeap<_> = sources.iter().map(|&node| Reverse((0, node, None))).collect();
        while !last_edges.contains_key(&target) {
            let Reverse((length, node, last_edge)) = open.pop()?;
            if *last_edges.entry(node).or_insert(last_edge) != last_edge {
                continue;
            }
            for (number, next) in self.leaving(node, Direction::Forward) {
                let edge = &self.edges[number as usize];
                if !last_edges.contains_key(&next) && allowed(number, edge) {
                    open.push(Reverse((length + edge.length, next, Some(number))));
                }
            }
        }
        let earlier = |&edge: &u32| last_edges[&self.edges[edge as usize].from];
        let mut path: Vec<_> = std::iter::successors(last_edges[&target], earlier).collect();
        path.reverse();
        Some(path)
    }

    /// For each node, the number of its strongly connected component, by Kosaraju's method.
    pub(super) fn components(&self, allowed: impl Fn(&Edge) -> bool) -> Vec<u32> {
        let allowed = &allowed;
        let neighbours = |node, direction| {
            let open = self.leaving(node, direction).filter(move |&(number, _)| allowed(&self.edges[number as usize]));
            open.map(|(_, next)| next)
        };
        let (mut seen, mut finished) = (vec![false; self.nodes()], Vec::with_capacity(self.nodes()));
        for root in 0..self.nodes() as u32 {
            let mut stack = vec![(root, false)];
            while let Some((node, is_finished)) = stack.pop() {
                if is_finished {
                    finished.push(node);
                } else if !std::mem::replace(&mut seen[node as usize], true) {
                    stack.push((node, true));
                    stack.extend(neighbours(node, Direction::Forward).map(|next| (next, false)));
                }
            }
        }
        let (mut components, mut count) = (vec![u32::MAX; self.nodes()], 0);
        for root in finished.into_iter().rev() {
            if components[root as usize] != u32::MAX {
                continue;
            }
            let mut stack = vec![root];
            while let Some(node) = stack.pop() {
                if components[node as usize] == u32::MAX {
                    components[node as usize] = count;
                    stack.extend(neighbours(node, Direction::Backward));
                }
            }
            count += 1;
        }
        components
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn graph(edges: &[(u32, u32, RequiredSkill, u64)]) -> Graph {
        Graph::new(
            5,
            edges.iter().map(|&(from, to, required_skill, length)| Edge { from, to, required_skill, length }).collect(),
        )
    }

    #[test]
    fn a_long_walk_beats_a_short_jump_and_a_low_jump_a_high_one() {
        let graph =
            graph(&[(0, 2, Some(0), 1), (0, 1, None, 9), (1, 2, None, 9), (0, 3, Some(90), 1), (2, 3, Some(40), 1)]);
        let costs = graph.search(&[0], Direction::Forward, |_, _| true).costs;
        assert_eq!(costs[2..], [Some((None, 18)), Some((Some(40), 19)), None]);
    }

    #[test]
    fn a_one_way_edge_joins_no_components() {
        let edges = [(0, 1), (1, 0), (1, 2), (2, 3), (3, 4), (4, 2)].map(|(from, to)| (from, to, None, 1));
        assert_eq!(graph(&edges).components(|_| true), [0, 0, 1, 1, 1]);
    }
}
