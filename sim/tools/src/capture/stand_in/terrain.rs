//! Terrain through the points at which a client stood, by least squares.
//!
//! The game's terrain has a vertex every 24 m, and how it cuts each square depends only on where that is. So a few
//! reports on a triangle give its true plane.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use doorstep_physics::math::Fx;
use doorstep_physics::world::{CELL_SIZE, LandblockId, Position, Terrain};

/// A point that is more than this above the terrain is on something else, such as a bridge, in metres.
const RAISED: Fx = Fx::lit("0.25");
/// How often the fit is made, each time without the points that the last one found to be raised.
const ROUNDS: usize = 4;
/// How often one fit goes over all vertices.
const SWEEPS: usize = 100;
/// How strongly a vertex is held to the height of the points around it. That keeps terrain level where few reports say
/// otherwise.
const DAMPING: Fx = Fx::lit("0.004");
/// There is terrain for this many vertices around every point.
const SURROUNDINGS: i32 = 2;
/// The squares along the side of a landblock.
const SQUARES: i32 = 8;

/// A vertex, by its column and row in the whole world.
type Vertex = (i32, i32);

/// A height on a triangle, and the share that each corner of the triangle has in it.
struct Observation {
    shares: [(Vertex, Fx); 3],
    z: Fx,
}

/// The heights of the vertices around a client's path.
#[derive(Default)]
pub(super) struct FittedTerrain {
    heights: BTreeMap<Vertex, Fx>,
    /// A level terrain of each landblock, which knows how that is cut into triangles.
    layouts: BTreeMap<LandblockId, Terrain>,
}

impl FittedTerrain {
    /// The terrain that best fits these outdoor points, or the lowest of them where they lie over each other.
    pub fn through(points: impl Iterator<Item = Position>) -> Self {
        let mut lowest = BTreeMap::new();
        for at in points.filter_map(|at| at.rehomed()) {
            let known = lowest.entry((at.cell, at.origin.x.floor(), at.origin.y.floor())).or_insert(at);
            if at.origin.z < known.origin.z {
                *known = at;
            }
        }
        let mut terrain = Self::default();
        for id in lowest.values().map(|at| at.cell.landblock()) {
            terrain.layouts.entry(id).or_insert_with(|| Terrain::new(id, [Fx::ZERO; 81], [false; 81]));
        }
        let mut observations: Vec<_> = lowest.values().filter_map(|at| terrain.observation(at)).collect();
        for _ in 0..ROUNDS {
            terrain.heights.extend(fit(&observations));
            let count = observations.len();
            observations.retain(|observation| terrain.height_over(observation) <= RAISED);
            if observations.len() == count {
                break;
            }
        }
        terrain
    }

    /// Whether `at` is outdoors, and clearly above the terrain.
    pub fn is_below(&self, at: &Position) -> bool {
        let outdoors = at.rehomed().filter(|_| !at.cell.is_indoor());
        outdoors.and_then(|at| self.observation(&at)).is_some_and(|observation| self.height_over(&observation) > RAISED)
    }

    /// The 81 heights of each landblock near the points. A vertex that no point tells of is as high as the nearest that
    /// one does.
    pub fn landblocks(&self) -> Vec<(LandblockId, Vec<Fx>)> {
        let around = |&(column, row): &Vertex| {
            let corners = [(-1, -1), (-1, 1), (1, -1), (1, 1)];
            corners.map(|(east, north)| (column + east * SURROUNDINGS, row + north * SURROUNDINGS))
        };
        let ids: BTreeSet<_> = (self.heights.keys().flat_map(around))
            .filter_map(|(column, row)| LandblockId::at(column.div_euclid(SQUARES), row.div_euclid(SQUARES)))
            .collect();
        let mut unknown: BTreeSet<_> = ids.iter().flat_map(|&id| (0..81).map(move |index| vertex(id, index))).collect();
        unknown.retain(|vertex| !self.heights.contains_key(vertex));
        let (mut heights, mut frontier) = (self.heights.clone(), self.heights.keys().copied().collect::<VecDeque<_>>());
        while let Some((column, row)) = frontier.pop_front() {
            for next in [(column - 1, row), (column + 1, row), (column, row - 1), (column, row + 1)] {
                if unknown.remove(&next) {
                    heights.insert(next, heights[&(column, row)]);
                    frontier.push_back(next);
                }
            }
        }
        let heights_of =
            |id| (0..81).map(|index| heights.get(&vertex(id, index)).copied().unwrap_or_default()).collect();
        ids.into_iter().map(|id| (id, heights_of(id))).collect()
    }

    /// What a point in its own outdoor cell says of the triangle under it.
    fn observation(&self, at: &Position) -> Option<Observation> {
        let (id, layout) = (at.cell.landblock(), self.layouts.get(&at.cell.landblock())?);
        let shares = layout.triangles(at.cell).map(|corners| {
            [0, 1, 2].map(|corner| {
                // A corner's share is the area that the point makes with the other two, over that of the triangle.
                let [one, other] = [1, 2].map(|next| layout.vertex(corners[(corner + next) % 3]) - at.origin);
                (vertex(id, corners[corner]), (one.x * other.y - one.y * other.x) / (CELL_SIZE * CELL_SIZE))
            })
        });
        let inside = shares.into_iter().max_by_key(|shares| shares.iter().map(|&(_, share)| share).min())?;
        Some(Observation { shares: inside, z: at.origin.z })
    }

    /// How far an observed point is above the terrain.
    fn height_over(&self, observation: &Observation) -> Fx {
        let height = |vertex| self.heights.get(vertex).copied().unwrap_or(observation.z);
        observation.shares.iter().fold(observation.z, |rest, (vertex, share)| rest - height(vertex) * *share)
    }
}

fn vertex(id: LandblockId, index: usize) -> Vertex {
    let (column, row) = id.grid();
    (column * SQUARES + index as i32 / 9, row * SQUARES + index as i32 % 9)
}

/// The heights of the observed vertices, by the method of Gauss and Seidel.
fn fit(observations: &[Observation]) -> BTreeMap<Vertex, Fx> {
    // For each vertex, the index of every observation that it has a share in, and that share.
    let mut uses = BTreeMap::<Vertex, Vec<(usize, Fx)>>::new();
    for (index, observation) in observations.iter().enumerate() {
        observation.shares.iter().for_each(|&(vertex, share)| uses.entry(vertex).or_default().push((index, share)));
    }
    let nearest_height = |uses: &Vec<(usize, Fx)>| {
        uses.iter().max_by_key(|&&(_, share)| share).map_or(Fx::ZERO, |&(index, _)| observations[index].z)
    };
    let guesses: Vec<_> = uses.values().map(nearest_height).collect();
    let mut residuals: Vec<_> = observations.iter().map(|observation| observation.z).collect();
    for (uses, &guess) in uses.values().zip(&guesses) {
        uses.iter().for_each(|&(index, share)| residuals[index] -= guess * share);
    }
    let mut heights = guesses.clone();
    for _ in 0..SWEEPS {
        for ((uses, height), &guess) in uses.values().zip(&mut heights).zip(&guesses) {
            let (mut pull, mut weight) = (DAMPING * (guess - *height), DAMPING);
            for &(index, share) in uses {
                pull += residuals[index] * share;
                weight += share * share;
            }
            let change = pull / weight;
            *height += change;
            uses.iter().for_each(|&(index, share)| residuals[index] -= change * share);
        }
    }
    uses.into_keys().zip(heights).collect()
}
