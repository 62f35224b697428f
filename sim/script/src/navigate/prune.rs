//! Makes a chart small enough that those of a whole continent fit in memory together.

use std::collections::BTreeSet;

use super::chart::{Chart, Way};
use super::graph::{Direction, Graph};

impl Chart {
    /// The chart without the places that no route between its landmarks, grounds and neighbours needs. What can be
    /// reached from what, and with which skill, stays the same.
    #[must_use]
    pub fn pruned(mut self) -> Self {
        let graph = Graph::of(&self.places, &self.ways);
        let ground = |place: u32| self.places[place as usize].ground;
        // Each ground's first place is its hub, which every place that is kept has a path to and from.
        let mut hubs = vec![None; self.places.len()];
        for place in 0..self.places.len() as u32 {
            hubs[ground(place) as usize].get_or_insert(place);
        }
        let sources: Vec<_> = hubs.iter().flatten().copied().collect();

        let mut joined = BTreeSet::new();
        let crossings = self.ways.iter().filter(|way| ground(way.from) != ground(way.to));
        let crossings =
            crossings.filter(|way| way.jump_skill().is_some() || joined.insert((ground(way.from), ground(way.to))));
        let footholds = self.landmarks.iter().flat_map(|landmark| &landmark.footholds).map(|foothold| foothold.place);
        let shared = self.places.iter().zip(0..).filter(|(place, _)| place.shared).map(|(_, number)| number);
        let mut wanted: Vec<_> = crossings.flat_map(|way| [way.from, way.to]).chain(footholds).chain(shared).collect();
        wanted.extend(&sources);

        let mut kept = vec![false; self.places.len()];
        for direction in [Direction::Forward, Direction::Backward] {
            let tree = graph
                .search(&sources, direction, |_, edge| edge.need.is_none() && ground(edge.from) == ground(edge.to));
            let mut on_path = vec![false; self.places.len()];
            for &end in &wanted {
                let mut next = Some(end);
                while let Some(place) = next.map(|place| place as usize).filter(|&place| !on_path[place]) {
                    (on_path[place], kept[place]) = (true, true);
                    next = tree.last_edges[place].map(|edge| graph.edges[edge as usize].ends(direction).0);
                }
            }
        }

        let counted =
            kept.iter().scan(0, |count, &is_kept| Some(std::mem::replace(count, *count + u32::from(is_kept))));
        let numbers: Vec<u32> = counted.collect();
        for patch in &mut self.patches {
            patch.place = numbers[hubs[ground(patch.place) as usize].unwrap_or(patch.place) as usize];
        }
        for foothold in self.landmarks.iter_mut().flat_map(|landmark| &mut landmark.footholds) {
            foothold.place = numbers[foothold.place as usize];
        }
        let ways = self.ways.into_iter().filter(|way| kept[way.from as usize] && kept[way.to as usize]);
        self.ways =
            ways.map(|way| Way { from: numbers[way.from as usize], to: numbers[way.to as usize], ..way }).collect();
        self.places =
            self.places.into_iter().zip(kept).filter(|&(_, is_kept)| is_kept).map(|(place, _)| place).collect();
        self
    }
}
