//! Builds a tree for polygons that came without one.
//!
//! The same polygons in the same order always give the same tree. Polygons are listed whole in every leaf that they
//! reach, and no leaf is solid, so the result suits open soups and cells with portals alike.

use super::{Node, Tree, TreeError};
use crate::geometry::{Plane, Polygon, Sphere};
use crate::math::{Fx, Vec3};

/// Splitting stops at this many polygons.
const LEAF_SIZE: usize = 3;
/// Splitting stops at this depth.
const MAX_DEPTH: usize = 40;
/// How many of a node's polygons offer their planes as its splitting plane.
const PLANES_TRIED: usize = 12;
/// A vertex this near a splitting plane is on it. It is far below [`crate::math::EPSILON`], the slack that the search of a tree has.
const ON_PLANE: Fx = Fx::lit("0.00000001");
/// A splitting plane is used only if it lists at most this many quarters of the polygons, both sides together.
const MAX_GROWTH_QUARTERS: usize = 6;

struct Compiler<'p> {
    polygons: &'p [Polygon],
    nodes: Vec<Node>,
}

struct Division {
    plane: Plane,
    front: Vec<u16>,
    back: Vec<u16>,
}

impl Tree {
    /// Compiles a tree for `polygons`.
    pub fn compile(polygons: Vec<Polygon>) -> Result<Self, TreeError> {
        let count = u16::try_from(polygons.len()).map_err(|_| TreeError::PolygonCount)?;
        let mut compiler = Compiler { polygons: &polygons, nodes: Vec::new() };
        compiler.build((0..count).collect(), 0, polygons.len() * 8);
        let nodes = compiler.nodes;
        Self::assemble(polygons, nodes)
    }
}

impl Compiler<'_> {
    /// Adds the subtree for `listed`, whose leaves may list `budget` polygons in all, and returns its root.
    fn build(&mut self, listed: Vec<u16>, depth: usize, budget: usize) -> u32 {
        let index = self.nodes.len();
        let bound = Sphere::around(self.vertices(&listed));
        let worthwhile = listed.len() > LEAF_SIZE && depth < MAX_DEPTH && index + 2 * MAX_DEPTH < Tree::MAX_NODES;
        let mut division = if worthwhile { self.best_division(&listed, budget) } else { None };
        // The root always splits, if need be on a plane that has everything behind it.
        if depth == 0 && division.is_none() {
            let above = Plane::through(bound.centre + Vec3::vertical(bound.radius), Vec3::UP);
            division = Some(self.divide(&listed, above));
        }
        self.nodes.push(Node::Leaf { bound, solid: false, polygons: listed.into() });
        if let Some(Division { plane, front, back }) = division {
            let total = (front.len() + back.len()).max(1) as u64;
            let [front, back] = [front, back].map(|side| {
                let share = budget as u64 * side.len() as u64 / total;
                Some(self.build(side, depth + 1, share as usize))
            });
            self.nodes[index] = Node::Split { plane, bound, front, back };
        }
        index as u32
    }

    fn vertices<'a>(&'a self, listed: &'a [u16]) -> impl Iterator<Item = Vec3> + Clone + 'a {
        listed.iter().flat_map(|&index| self.polygons[usize::from(index)].vertices().iter().copied())
    }

    /// Of the polygons' own planes and a cut across each axis, the one that best balances the sides.
    fn best_division(&self, listed: &[u16], budget: usize) -> Option<Division> {
        let polygon = |&index: &u16| &self.polygons[usize::from(index)];
        let own = listed.iter().step_by(listed.len().div_ceil(PLANES_TRIED)).map(|index| *polygon(index).plane());
        let across = [Vec3::int(1, 0, 0), Vec3::int(0, 1, 0), Vec3::UP].map(|axis| {
            let mut middles: Vec<Fx> = listed.iter().map(|index| polygon(index).bounds().centre().dot(axis)).collect();
            Plane { normal: axis, d: -*middles.select_nth_unstable(listed.len() / 2).1 }
        });
        let most = budget.min(listed.len() * MAX_GROWTH_QUARTERS / 4);
        // The cost is the larger side and both together. It only grows as polygons are counted, so most tries end early.
        let (mut best, mut least_cost) = (None, usize::MAX);
        for plane in own.chain(across) {
            let cost = |[front, back]: [usize; 2]| front.max(back) + front + back;
            let counts = listed.iter().enumerate().try_fold([0, 0], |[front, back], (done, index)| {
                let [is_in_front, is_behind] = sides(polygon(index), &plane);
                let [front, back] = [front + usize::from(is_in_front), back + usize::from(is_behind)];
                let at_least = front + back + (listed.len() - 1 - done);
                let can_win = at_least <= most && front.max(back).max(at_least / 2) + at_least < least_cost;
                can_win.then_some([front, back])
            });
            if let Some(counts @ [front, back]) = counts
                && front.max(back) < listed.len()
            {
                (best, least_cost) = (Some(plane), cost(counts));
            }
        }
        Some(self.divide(listed, best?))
    }

    fn divide(&self, listed: &[u16], plane: Plane) -> Division {
        let mut division = Division { plane, front: Vec::new(), back: Vec::new() };
        for &index in listed {
            let [is_in_front, is_behind] = sides(&self.polygons[usize::from(index)], &plane);
            division.front.extend(is_in_front.then_some(index));
            division.back.extend(is_behind.then_some(index));
        }
        division
    }
}

/// Whether `polygon` is listed in front of `plane`, and whether behind it. At least one is true.
#[inline]
fn sides(polygon: &Polygon, plane: &Plane) -> [bool; 2] {
    // A warped polygon collides where its plane is, which is up to its warp from its vertices.
    let slack = (polygon.warp() - ON_PLANE).max(Fx::ZERO) * 2;
    let [low, high] = polygon.heights_over(plane);
    let is_in_front = high + slack > ON_PLANE;
    [is_in_front, !is_in_front || low - slack < -ON_PLANE]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule_tests::scene::{box_faces, tree};

    #[test]
    fn a_lattice_of_crossing_beams_is_listed_only_a_few_times_over() {
        let beam = |number: usize| {
            let (x, y) = (number / 3 % 5, number / 15);
            let (mut min, mut max) = ([4 * x, 4 * y, 0], [4 * x + 1, 4 * y + 1, 20]);
            min.rotate_left(number % 3);
            max.rotate_left(number % 3);
            box_faces(min.map(|part| part as f64), max.map(|part| part as f64))
        };
        let tree = tree((0..75).flat_map(beam).collect());
        let size = |node: &Node| if let Node::Leaf { polygons, .. } = node { polygons.len() } else { 0 };
        let listings: usize = tree.nodes().iter().map(size).sum();
        // The shape of a tree decides the order of its polygons, so it may never change.
        assert_eq!((tree.polygons().len(), listings), (450, 1931));
    }
}
