//! Makes a chart small enough that those of a whole continent fit in memory together.

use std::collections::BTreeSet;

use super::chart::{Chart, Way};
use super::graph::{Direction, Graph};

impl Chart {
    /// The chart without the waypoints that no route between its landmarks, grounds and neighbours needs. What can be
    /// reached from what, and with which skill, stays the same.
    #[must_use]
    pub fn pruned(mut self) -> Self {
        // A race to a door needs the shortest way, and not just any.
        if !self.crossings.is_empty() {
            return self;
        }
        let graph = Graph::of(&self.waypoints, &self.ways);
        let ground = |waypoint: u32| self.waypoints[waypoint as usize].ground;
        // Each ground's first waypoint is its hub, which every waypoint that is kept has a path to and from.
        let mut hubs = vec![None; self.waypoints.len()];
        for waypoint in 0..self.waypoints.len() as u32 {
            hubs[ground(waypoint) as usize].get_or_insert(waypoint);
        }
        let sources: Vec<_> = hubs.iter().flatten().copied().collect();

        let mut joined = BTreeSet::new();
        let crossings = self.ways.iter().filter(|way| ground(way.from) != ground(way.to));
        let crossings =
            crossings.filter(|way| way.jump_skill().is_some() || joined.insert((ground(way.from), ground(way.to))));
        let footholds =
            self.landmarks.iter().flat_map(|landmark| &landmark.footholds).map(|foothold| foothold.waypoint);
        let shared = self.waypoints.iter().zip(0..).filter(|(waypoint, _)| waypoint.shared).map(|(_, number)| number);
        let mut wanted: Vec<_> = crossings.flat_map(|way| [way.from, way.to]).chain(footholds).chain(shared).collect();
        wanted.extend(sources.iter().copied().chain(self.arrivals.iter().map(|arrival| arrival.waypoint)));

        let mut kept = vec![false; self.waypoints.len()];
        for direction in [Direction::Forward, Direction::Backward] {
            let tree = graph.search(&sources, direction, |_, edge| {
                edge.required_skill.is_none() && ground(edge.from) == ground(edge.to)
            });
            let mut on_path = vec![false; self.waypoints.len()];
            for &end in &wanted {
                let mut next = Some(end);
                while let Some(waypoint) = next.map(|waypoint| waypoint as usize).filter(|&waypoint| !on_path[waypoint])
                {
                    (on_path[waypoint], kept[waypoint]) = (true, true);
                    next = tree.last_edges[waypoint].map(|edge| graph.edges[edge as usize].ends(direction).0);
                }
            }
        }

        let counted =
            kept.iter().scan(0, |count, &is_kept| Some(std::mem::replace(count, *count + u32::from(is_kept))));
        let numbers: Vec<u32> = counted.collect();
        for patch in &mut self.patches {
            patch.waypoint = numbers[hubs[ground(patch.waypoint) as usize].unwrap_or(patch.waypoint) as usize];
        }
        for foothold in self.landmarks.iter_mut().flat_map(|landmark| &mut landmark.footholds) {
            foothold.waypoint = numbers[foothold.waypoint as usize];
        }
        self.arrivals.iter_mut().for_each(|arrival| arrival.waypoint = numbers[arrival.waypoint as usize]);
        let ways = self.ways.into_iter().filter(|way| kept[way.from as usize] && kept[way.to as usize]);
        self.ways =
            ways.map(|way| Way { from: numbers[way.from as usize], to: numbers[way.to as usize], ..way }).collect();
        self.waypoints = self
            .waypoints
            .into_iter()
            .zip(kept)
            .filter(|&(_, is_kept)| is_kept)
            .map(|(waypoint, _)| waypoint)
            .collect();
        self
    }
}
