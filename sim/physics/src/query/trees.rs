//! What a body's spheres meet in a tree of polygons.

use super::Queries;
use super::shape::PlacedShape;
use crate::bsp::{Rest, RestSearch, Touch};
use crate::geometry::{Polygon, Sphere};
use crate::math::{Fx, Vec3};
use crate::world::PosedTree;

/// How a body's two spheres meet a tree.
pub(crate) struct Touches<'w> {
    pub foot: Option<Touch<'w>>,
    /// `None` too if the body has no head, or if the foot has a hit, which always comes first.
    pub head: Option<Touch<'w>>,
}

/// Why a body has no room in a tree.
pub(crate) enum Obstruction<'w> {
    /// A sphere overlaps this polygon.
    Polygon(&'w Polygon),
    /// A sphere's centre is in a solid leaf.
    Buried,
}

impl<'w> Queries<'w> {
    /// The polygons that the body hits or grazes. `moves_into` tells a hit from a graze.
    #[inline(always)]
    pub fn touch(
        &mut self,
        posed: &'w PosedTree,
        body: PlacedShape<'_>,
        moves_into: impl Fn(&Polygon) -> bool + Copy,
    ) -> Touches<'w> {
        let tree = &*posed.tree;
        posed.ask_locally(
            body,
            #[inline(always)]
            |[foot, head], _| {
                let (near_foot, near_head) = (tree.near(&foot), tree.near(&head));
                self.clear.may_be_buried |= near_foot.may_bury() | near_head.may_bury();
                let mut touches = Touches { foot: tree.touch_near(&foot, near_foot, moves_into), head: None };
                if body.shape.has_head() && !matches!(touches.foot, Some(Touch::Hit(_))) {
                    touches.head = tree.touch_near(&head, near_head, moves_into);
                }
                if touches.foot.is_some() || touches.head.is_some() {
                    self.clear.forget();
                }
                touches
            },
        )
    }

    /// Where the tree's ground pushes the foot back to along its `motion`, with the foot as it was, in the tree's space.
    /// See [`RestSearch`] for the other arguments.
    #[inline(always)]
    pub fn find_rest(
        &self,
        posed: &'w PosedTree,
        body: PlacedShape<'_>,
        motion: impl Fn() -> Vec3,
        min_normal_z: Fx,
        remaining: Fx,
    ) -> Option<(Sphere, Rest<'w>)> {
        posed.ask_locally(
            body,
            #[inline(always)]
            |[foot, _], up| {
                Some((foot, posed.tree.find_rest(&foot, motion, RestSearch { up, min_normal_z, remaining })?))
            },
        )
    }

    /// What first keeps the foot, or else the head, from being where it is. Solid leaves count only with `check_centres`.
    #[doc(alias = "sphere_intersects_solid")]
    #[inline(always)]
    pub fn find_obstruction(
        &mut self,
        posed: &'w PosedTree,
        body: PlacedShape<'_>,
        check_centres: bool,
    ) -> Option<Obstruction<'w>> {
        let tree = &*posed.tree;
        let found = posed.ask_locally(
            body,
            #[inline(always)]
            |spheres, _| {
                for sphere in &spheres[..1 + usize::from(body.shape.has_head())] {
                    let near = tree.near(sphere);
                    if let Some(polygon) = tree.find_overlap_among(sphere, near.polygons, |_| true) {
                        return Some(Obstruction::Polygon(polygon));
                    }
                    self.clear.may_be_buried |= near.may_bury();
                    if check_centres && near.may_bury() && tree.buries(&{ *sphere }) {
                        return Some(Obstruction::Buried);
                    }
                }
                None
            },
        );
        // A walking body's round asks this of what the body can pass through.
        if found.is_some() {
            self.clear.forget();
        }
        found
    }
}
