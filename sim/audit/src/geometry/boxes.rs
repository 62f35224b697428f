//! A list of boxes that is scanned eight at a time, in 16 bits, and exactly only where that finds something.

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::Fx;
use wide::i16x8;

const LANES: usize = 8;

/// Boxes, each with a value.
pub(super) struct Boxes<T> {
    entries: Vec<(Aabb, T)>,
    /// For each eight entries, their sides as [`rough`] gives them.
    batches: Vec<[[i16; LANES]; 6]>,
}

impl<T> Default for Boxes<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), batches: Vec::new() }
    }
}

impl<T> Boxes<T> {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.batches.clear();
    }

    #[inline]
    pub fn push(&mut self, bounds: Aabb, value: T) {
        let (batch, lane) = (self.entries.len() / LANES, self.entries.len() % LANES);
        if lane == 0 {
            self.batches.push([[i16::MAX; LANES]; 6]);
        }
        for (sides, side) in self.batches[batch].iter_mut().zip(rough(&bounds)) {
            sides[lane] = side;
        }
        self.entries.push((bounds, value));
    }

    /// Every box and its value, in the order in which they were added.
    #[inline]
    pub fn entries(&self) -> &[(Aabb, T)] {
        &self.entries
    }

    /// The first answer that `visit` gives for the boxes that meet `area`, which it is shown in order with their indices.
    #[inline(always)]
    pub fn find_map<'b, U>(&'b self, area: &Area, mut visit: impl FnMut(usize, &'b T) -> Option<U>) -> Option<U> {
        for (batch, theirs) in self.batches.iter().enumerate() {
            let (theirs, ours) = (theirs.map(i16x8::from_array), &area.sides);
            let is_apart = |axis: usize| theirs[axis].simd_gt(ours[axis + 3]) | ours[axis].simd_gt(theirs[axis + 3]);
            let mut lanes = (is_apart(0) | is_apart(1) | is_apart(2)).to_bitmask() ^ 0xFF;
            while lanes != 0 {
                let index = batch * LANES + lanes.trailing_zeros() as usize;
                lanes &= lanes - 1;
                let (bounds, value) = self.entries.get(index)?;
                if bounds.meets(&area.bounds)
                    && let Some(answer) = visit(index, value)
                {
                    return Some(answer);
                }
            }
        }
        None
    }
}

impl<T> FromIterator<(Aabb, T)> for Boxes<T> {
    fn from_iter<I: IntoIterator<Item = (Aabb, T)>>(entries: I) -> Self {
        let mut boxes = Self::default();
        entries.into_iter().for_each(|(bounds, value)| boxes.push(bounds, value));
        boxes
    }
}

/// A box to search lists with.
pub(super) struct Area {
    bounds: Aabb,
    sides: [i16x8; 6],
}

impl Area {
    #[inline(always)]
    pub fn new(bounds: Aabb) -> Self {
        Self { bounds, sides: rough(&bounds).map(i16x8::splat) }
    }
}

/// The least coordinates and then the greatest, in steps of 1/64 m up to ±512 m. Their order is never reversed.
#[inline(always)]
fn rough(Aabb { min, max }: &Aabb) -> [i16; 6] {
    let side = |part: Fx| (part.to_bits() >> 26).clamp(i16::MIN.into(), i16::MAX.into()) as i16;
    [side(min.x), side(min.y), side(min.z), side(max.x), side(max.y), side(max.z)]
}

#[cfg(test)]
mod tests {
    use doorstep_physics::math::Vec3;

    use super::*;
    use doorstep_replay::Rng;

    #[test]
    fn a_search_finds_what_a_scan_finds_near_the_origin_and_beyond_its_range() {
        let mut rng = Rng::new(1);
        for size in [Fx::lit("0.05"), Fx::int(20), Fx::int(2000)] {
            let mut any =
                || Aabb::around([(); 2].map(|()| Vec3::new(rng.spread(size), rng.spread(size), rng.spread(size))));
            let mut boxes = Boxes::default();
            for _ in 0..43 {
                boxes.push(any(), ());
                let area = any();
                let expected = (0..boxes.entries().len()).filter(|&index| boxes.entries()[index].0.meets(&area));
                let mut found = Vec::new();
                boxes.find_map(&Area::new(area), |index, ()| {
                    found.push(index);
                    None::<()>
                });
                assert_eq!(found, expected.collect::<Vec<_>>());
            }
        }
    }
}
