//! Pushing newly placed spheres out of a tree's solids.

use super::{Node, Tree};
use crate::geometry::{Polygon, Sphere};
use crate::math::{EPSILON, Fx, Vec3};

/// How many times the search may push the spheres or widen its reach.
const MAX_ROUNDS: usize = 20;

/// What it takes to free some spheres from a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PushOut {
    /// The spheres are clear already.
    Clear,
    /// The spheres are clear once moved by this much.
    Moved(Vec3),
    /// No way out was found.
    Trapped,
}

/// One round's search for the polygon to push away from.
struct Search<'t> {
    tree: &'t Tree,
    across_planes: bool,
    /// How far from a splitting plane both sides are tried. It grows until a buried sphere finds a surface.
    reach: Fx,
    /// The search has come to a solid leaf.
    buried: bool,
    /// The last polygon that a sphere was found to overlap.
    polygon: Option<&'t Polygon>,
}

impl Tree {
    /// Moves `spheres` as one until none overlaps a polygon or, with `check_centres`, is buried in a solid.
    ///
    /// The game leaves a sphere in a floor whenever it also straddles another plane, so that a location with the floor's own
    /// height has no room. With `across_planes` it is pushed out then too.
    #[doc(alias = "placement_insert")]
    pub fn push_out(&self, spheres: &[Sphere], check_centres: bool, across_planes: bool) -> PushOut {
        let first_reach = spheres.first().map_or(Fx::ZERO, |foot| foot.radius);
        let (mut reach, mut moved) = (first_reach, Vec3::ZERO);
        for round in 0..MAX_ROUNDS {
            let mut search = Search { tree: self, across_planes, reach, buried: false, polygon: None };
            let mut placed = spheres.iter().map(|sphere| sphere.moved(moved));
            let Some(sphere) = placed.find(|sphere| search.obstructs(Some(0), sphere, check_centres)) else {
                return if round == 0 { PushOut::Clear } else { PushOut::Moved(moved) };
            };
            match search.polygon {
                None => reach = reach * 2,
                Some(polygon) => {
                    let height = polygon.plane().distance(sphere.centre);
                    let behind = check_centres && search.buried != (height <= Fx::ZERO);
                    let wanted_height = if behind { -reach } else { reach };
                    moved += polygon.plane().normal * (wanted_height - height);
                    reach = first_reach;
                }
            }
        }
        PushOut::Trapped
    }
}

impl Search<'_> {
    /// Whether the sphere overlaps a polygon below node `index`, or is buried there.
    fn obstructs(&mut self, index: Option<u32>, sphere: &Sphere, check_centre: bool) -> bool {
        let Some(index) = index else { return false };
        match &self.tree.nodes[index as usize] {
            Node::Split { bound, .. } if !sphere.meets(bound) => false,
            Node::Split { plane, front, back, .. } => {
                let height = plane.distance(sphere.centre);
                let (near, far) = if height < Fx::ZERO { (*back, *front) } else { (*front, *back) };
                let near_answer = self.obstructs(near, sphere, check_centre);
                if height.abs() >= self.reach - EPSILON {
                    near_answer
                } else if self.polygon.is_some() {
                    if self.across_planes { near_answer } else { self.buried }
                } else {
                    self.obstructs(far, sphere, false)
                }
            }
            Node::Leaf { polygons, .. } if polygons.is_empty() => false,
            Node::Leaf { bound, solid, polygons } => {
                self.buried |= *solid && check_centre;
                let mut listed = polygons.iter().map(|&index| &self.tree.polygons[usize::from(index)]);
                let overlapped = listed.find(|polygon| sphere.meets(bound) && polygon.overlaps(sphere));
                self.polygon = overlapped.or(self.polygon);
                overlapped.is_some() || self.buried
            }
        }
    }
}
