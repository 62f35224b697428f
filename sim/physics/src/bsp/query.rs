//! What a sphere meets in a tree. Everything is in the tree's own space.

use super::Tree;
use super::index::Near;
use crate::geometry::{Polygon, Sphere};
use crate::math::{EPSILON, Fx, Vec3};

/// The least share of its motion that may remain once a polygon has pushed a sphere back. It is negative because a
/// sphere may be lifted above where it started.
const MIN_REMAINING: Fx = Fx::lit("-0.5");

/// How a moving sphere meets a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch<'t> {
    /// The sphere overlaps this polygon and moves into its front.
    Hit(&'t Polygon),
    /// The sphere hits nothing, but overlaps this polygon while moving along or away from it.
    Graze(&'t Polygon),
}

impl<'t> Touch<'t> {
    /// The polygon hit or grazed.
    #[inline]
    pub fn polygon(self) -> &'t Polygon {
        let (Self::Hit(polygon) | Self::Graze(polygon)) = self;
        polygon
    }
}

/// What counts as ground for a descending sphere, and how far the ground may push it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RestSearch {
    /// The world's up.
    pub up: Vec3,
    /// Ground has a normal with more than this along `up`.
    pub min_normal_z: Fx,
    /// The share of the sphere's motion that other surfaces have not undone already.
    pub remaining: Fx,
}

/// Where a sphere comes to rest when the ground pushes it back along its motion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rest<'t> {
    /// The polygon that the sphere rests on.
    pub polygon: &'t Polygon,
    /// The sphere's centre there.
    pub centre: Vec3,
    /// The share of the motion that has not been undone.
    pub remaining: Fx,
}

impl Tree {
    /// The first polygon in visit order that the sphere overlaps and `moves_into` or, failing that, the last that it
    /// overlaps.
    #[doc(alias = "sphere_intersects_poly")]
    #[inline(always)]
    pub fn touch(&self, sphere: &Sphere, moves_into: impl Fn(&Polygon) -> bool) -> Option<Touch<'_>> {
        self.touch_near(sphere, self.near(sphere), moves_into)
    }

    /// [`touch`](Self::touch), for a caller that has looked up what is `near` the sphere.
    #[inline(always)]
    pub(crate) fn touch_near(
        &self,
        sphere: &Sphere,
        near: Near,
        moves_into: impl Fn(&Polygon) -> bool,
    ) -> Option<Touch<'_>> {
        let mut last = None;
        let hit = self.find_overlap_among(
            sphere,
            near.polygons,
            #[inline(always)]
            |polygon| {
                last = Some(polygon);
                moves_into(polygon)
            },
        );
        last.map(|polygon| if hit.is_some() { Touch::Hit(polygon) } else { Touch::Graze(polygon) })
    }

    /// Lets each ground polygon that the sphere overlaps, in visit order, push it back along its `motion`. Later polygons
    /// meet the sphere where earlier ones left it. `motion` is called only if the sphere overlaps any polygon.
    #[doc(alias = "find_walkable")]
    #[inline(always)]
    pub fn find_rest(&self, sphere: &Sphere, motion: impl Fn() -> Vec3, search: RestSearch) -> Option<Rest<'_>> {
        let start = *sphere;
        let RestSearch { up, min_normal_z, remaining } = search;
        self.push_through(
            sphere,
            self.possible_ground(up, min_normal_z),
            #[inline(always)]
            move |polygon, so_far| {
                if polygon.plane().normal.dot(up) <= min_normal_z {
                    return None;
                }
                let (centre, remaining) =
                    so_far.map_or((start.centre, remaining), |rest| (rest.centre, rest.remaining));
                push_back(polygon, &Sphere { centre, ..start }, motion(), remaining)
            },
        )
    }

    /// The first polygon in visit order that the sphere overlaps, that has a normal with more than `min_normal_z` along
    /// `up`, and that `accept` takes.
    #[doc(alias = "hits_walkable", alias = "walkable_hits_sphere")]
    pub fn find_ground(
        &self,
        sphere: &Sphere,
        up: Vec3,
        min_normal_z: Fx,
        accept: impl Fn(&Polygon) -> bool,
    ) -> Option<&Polygon> {
        self.find_overlap_among(
            sphere,
            self.near(sphere).polygons & self.possible_ground(up, min_normal_z),
            |polygon| polygon.plane().normal.dot(up) > min_normal_z && accept(polygon),
        )
    }

    /// The first polygon in visit order that the sphere overlaps.
    #[inline(always)]
    pub fn first_overlap(&self, sphere: &Sphere) -> Option<&Polygon> {
        self.find_overlap(sphere, |_| true)
    }

    /// Offers `accept` each polygon that the sphere overlaps, in visit order, until it takes one. A polygon that several
    /// leaves list may be offered once for each.
    #[inline(always)]
    pub fn find_overlap<'t>(&'t self, sphere: &Sphere, accept: impl FnMut(&'t Polygon) -> bool) -> Option<&'t Polygon> {
        self.find_overlap_among(sphere, self.near(sphere).polygons, accept)
    }
}

/// Moves the sphere back along `motion` until it just touches the polygon's plane. It is refused if that would leave no
/// less of the motion than is `remaining`, or less than [`MIN_REMAINING`].
#[doc(alias = "adjust_sphere_to_plane")]
#[inline(always)]
fn push_back<'t>(polygon: &'t Polygon, sphere: &Sphere, motion: Vec3, remaining: Fx) -> Option<Rest<'t>> {
    let rate = polygon.plane().normal.dot(motion);
    if rate.abs() <= EPSILON {
        return None;
    }
    let height = polygon.plane().distance(sphere.centre);
    let undone = if rate < Fx::ZERO { height - sphere.radius } else { -sphere.radius - height } / rate;
    let left = (Fx::ONE - undone) * remaining;
    if !(MIN_REMAINING..remaining).contains(&left) {
        return None;
    }
    Some(Rest { polygon, centre: sphere.centre - motion * undone, remaining: left })
}
