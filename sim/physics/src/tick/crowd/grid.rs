//! Points sorted into the squares of the map, so that adding, moving or finding one costs the same in any crowd.

use crate::math::{Fx, Vec3};
use crate::world::prefetch;

/// A coordinate here is in units of 2 to the minus this power of a metre. It wraps far beyond the edge of the world.
const FRACTION_BITS: u32 = 8;
/// A square has a side of 4 m.
const SQUARE_BITS: u32 = FRACTION_BITS + 2;
/// Stands for no point at the end of a list.
const NONE: u32 = u32::MAX;

/// Each point has a small number, which the caller chooses. The points whose squares hash alike are a linked list.
#[derive(Clone, Debug, Default)]
pub(super) struct Grid {
    nodes: Vec<Node>,
    /// The first point of each list. The number of lists is a power of two.
    heads: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    point: [u32; 2],
    next: u32,
    previous: u32,
    is_listed: bool,
}

impl Grid {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.heads.clear();
    }

    /// Adds point `number`, or moves it.
    #[inline]
    pub fn put(&mut self, number: u32, at: Vec3) {
        let point = [at.x, at.y].map(rough);
        match self.nodes.get_mut(number as usize) {
            Some(node) if node.is_listed && square_of(node.point) == square_of(point) => node.point = point,
            _ => self.relist(number, point),
        }
    }

    #[inline(never)]
    fn relist(&mut self, number: u32, point: [u32; 2]) {
        if self.nodes.len() <= number as usize {
            self.nodes.resize(number as usize + 1, Node::default());
        }
        if self.heads.len() < 4 * self.nodes.len() {
            self.heads.clear();
            self.heads.resize((8 * self.nodes.len()).next_power_of_two(), NONE);
            for listed in 0..self.nodes.len() {
                if self.nodes[listed].is_listed {
                    self.link(listed as u32, self.nodes[listed].point);
                }
            }
        }
        self.remove(number);
        self.link(number, point);
    }

    fn link(&mut self, number: u32, point: [u32; 2]) {
        let list = self.list_of(square_of(point));
        let next = std::mem::replace(&mut self.heads[list], number);
        self.nodes[number as usize] = Node { point, next, previous: NONE, is_listed: true };
        if let Some(next) = self.nodes.get_mut(next as usize) {
            next.previous = number;
        }
    }

    /// Takes point `number` out, if it is in.
    pub fn remove(&mut self, number: u32) {
        let Some(node) = self.nodes.get_mut(number as usize).filter(|node| node.is_listed) else { return };
        node.is_listed = false;
        let Node { point, next, previous, .. } = *node;
        let list = self.list_of(square_of(point));
        match self.nodes.get_mut(previous as usize) {
            Some(previous) => previous.next = next,
            None => self.heads[list] = next,
        }
        if let Some(next) = self.nodes.get_mut(next as usize) {
            next.previous = previous;
        }
    }

    /// Calls `each` once for every point within `radius` of `centre`, and for some just beyond, in no fixed order.
    #[inline(always)]
    pub fn visit(&self, centre: Vec3, radius: Fx, mut each: impl FnMut(u32)) {
        // The margin covers what rounding takes from both points and from the radius.
        let reach = (radius.to_bits() >> (32 - FRACTION_BITS)).clamp(0, 1 << 30) + 3;
        let centre = [centre.x, centre.y].map(rough);
        let is_near = |node: &Node| {
            let [x, y] = [0, 1].map(|axis| i64::from(node.point[axis].wrapping_sub(centre[axis]) as i32));
            (x * x).wrapping_add(y * y) <= reach * reach
        };
        let corner = centre.map(|part| part.wrapping_sub(reach as u32));
        let [columns, rows] =
            corner.map(|part| ((i64::from(part % (1 << SQUARE_BITS)) + 2 * reach) >> SQUARE_BITS) + 1);
        // A body of absurd speed asks for millions of squares.
        if columns * rows > self.nodes.len() as i64 {
            let listed = self.nodes.iter().zip(0..).filter(|(node, _)| node.is_listed && is_near(node));
            return listed.for_each(|(_, number)| each(number));
        }
        for column in 0..(columns as u32).div_ceil(2) {
            for row in 0..(rows as u32).div_ceil(2) {
                // Four squares are enough for a usual body. Which of them have points is all but random, so they are
                // gathered without a branch.
                let (mut lists, mut count) = ([(NONE, [0; 2]); 4], 0);
                for [east, north] in [[0, 0], [0, 1], [1, 0], [1, 1]] {
                    let along = |axis: usize, squares: u32| corner[axis].wrapping_add(squares << SQUARE_BITS);
                    let square = square_of([along(0, 2 * column + east), along(1, 2 * row + north)]);
                    let head = self.heads[self.list_of(square)];
                    lists[count] = (head, square);
                    count += usize::from(head != NONE);
                }
                for &(mut number, square) in &lists[..count] {
                    while let Some(node) = self.nodes.get(number as usize) {
                        if is_near(node) && square_of(node.point) == square {
                            each(number);
                        }
                        number = node.next;
                    }
                }
            }
        }
    }

    /// Fetches into the cache point `number`, and the heads of the lists around `centre`.
    #[inline]
    pub fn prefetch(&self, number: u32, centre: Vec3) {
        self.nodes.get(number as usize).into_iter().for_each(prefetch);
        let [column, row] =
            square_of([centre.x, centre.y].map(|part| rough(part).wrapping_sub(1 << (SQUARE_BITS - 1))));
        for column in [column, column.wrapping_add(1)].into_iter().filter(|_| !self.heads.is_empty()) {
            prefetch(&self.heads[self.list_of([column, row])]);
        }
    }

    /// The squares of a column are next to each other, and multiples of the golden ratio keep the columns far apart.
    #[inline(always)]
    fn list_of(&self, [column, row]: [u32; 2]) -> usize {
        let lists = self.heads.len() as u64;
        let first = (u64::from(column.wrapping_mul(0x9E37_79B9)) * lists) >> 32;
        ((first + u64::from(row)) & (lists - 1)) as usize
    }
}

#[inline(always)]
fn rough(coordinate: Fx) -> u32 {
    (coordinate.to_bits() >> (32 - FRACTION_BITS)) as u32
}

#[inline(always)]
fn square_of(point: [u32; 2]) -> [u32; 2] {
    point.map(|part| part >> SQUARE_BITS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_circle_has_each_of_its_points_once_as_they_come_move_and_go() {
        let (mut grid, mut points) = (Grid::default(), [None; 200]);
        for round in 0..3000_i32 {
            let (number, at) = (round * 37 % 200, Vec3::int(round * 7 % 41 - 20, round * 13 % 53 - 9, 0));
            points[number as usize] = (round % 7 != 0).then_some(at);
            match points[number as usize] {
                Some(at) => grid.put(number as u32, at),
                None => grid.remove(number as u32),
            }
            let (radius, mut found) = (Fx::int([0, 2, 5, 11, 1 << 28][round as usize % 5]), Vec::new());
            grid.visit(at, radius, |number| found.push(number as usize));
            found.sort_unstable();
            let is_within = |point: Vec3| (point - at).length_squared() <= radius.squared();
            assert_eq!(found, Vec::from_iter((0..200).filter(|&number| points[number].is_some_and(is_within))));
        }
    }
}
