//! Boxes of whole metres, which rule out most of a building's ways in.

use super::EnvCell;
use super::column::Column;
use crate::bsp::Volume;
use crate::geometry::Aabb;
use crate::math::{Fx, Vec3};

/// How far a stored rotation and its transpose may leave a point from where it began, in metres.
const ROUNDING: Fx = Fx::lit("0.001");

/// A box of whole metres. Some spheres can touch a cell only if their coarse boxes meet.
#[derive(Clone, Copy, Debug)]
pub(super) struct CoarseBox {
    min: [i32; 3],
    max: [i32; 3],
}

impl CoarseBox {
    pub(super) const EVERYWHERE: Self = Self { min: [i32::MIN; 3], max: [i32::MAX; 3] };

    /// The box of a cell whose volume has a plane square to each side of its own axes, as a room does.
    pub(super) fn of(cell: &EnvCell) -> Self {
        let side = |normal: Vec3| Some(cell.shape.volume.planes.iter().find(|plane| plane.normal == normal)?.d);
        let corner = |sign| {
            Some(Vec3::new(side(Vec3::int(sign, 0, 0))?, side(Vec3::int(0, sign, 0))?, side(Vec3::int(0, 0, sign))?))
        };
        let local = corner(1).zip(corner(-1)).map(|(low, max)| Aabb { min: -low, max });
        // A stored rotation that is not quite of unit length is not undone by its transpose.
        let comes_back = |point: Vec3| (cell.frame.to_local(cell.frame.to_parent(point)) - point).max_abs() < ROUNDING;
        let local = local.filter(|local| local.corners().into_iter().all(comes_back));
        local.map_or(Self::EVERYWHERE, |local| Self::holding(local.mapped(|corner| cell.frame.to_parent(corner))))
    }

    /// The box of a column. Off a corner, a sphere touches a cell from √3 radii away, which is taken as 2.
    #[inline(always)]
    pub(super) fn around(column: &Column<'_>) -> Self {
        let axis = Aabb { min: column.foot.centre, max: column.foot.centre + Vec3::vertical(column.rise) };
        Self::holding(axis.grown((column.radius + Volume::TOUCH_MARGIN) * 2))
    }

    #[inline(always)]
    fn holding(area: Aabb) -> Self {
        Self { min: area.min.to_array().map(Fx::floor), max: area.max.to_array().map(Fx::floor) }
    }

    #[inline(always)]
    pub(super) fn meets(&self, other: &Self) -> bool {
        (0..3)
            .fold(true, |meets, axis| meets & (self.min[axis] <= other.max[axis]) & (other.min[axis] <= self.max[axis]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Sphere;
    use crate::world::Girth;

    #[test]
    fn the_box_of_the_smallest_sphere_reaches_a_corner_that_it_can_touch() {
        let spheres = [Sphere { centre: Vec3::splat(Fx::lit("0.9")), radius: Fx::lit("0.05") }];
        let around = CoarseBox::around(&Column::new(&spheres, &Vec3::ZERO, Girth::of(&spheres[0], &[])));
        assert!(around.meets(&CoarseBox { min: [1; 3], max: [2; 3] }));
        assert!(!around.meets(&CoarseBox { min: [2; 3], max: [3; 3] }));
    }
}
