//! The insides of a plan's solids. Trees are compiled with no solid leaves, so placement needs to be told of them.

use doorstep_physics::bsp::Volume;
use doorstep_physics::geometry::{Aabb, Plane};
use doorstep_physics::math::{Frame, Fx, Vec3};
use doorstep_physics::rules::Switch;
use doorstep_physics::world::{Hollow, LANDBLOCK_SIZE, LandblockId};

use super::facets::Facet;
use super::site::Site;

/// The inside of the convex solid that has these faces.
pub(super) fn inside(facets: &[Facet]) -> Hollow {
    let planes = facets.iter().map(|facet| Plane::through(facet.points[0], -facet.normal)).collect();
    let bounds = Aabb::around(facets.iter().flat_map(|facet| facet.points.iter().copied()));
    Hollow { volume: Volume { planes }, bounds, is_shell: false }
}

/// `hollow`, which is in the space of `frame`, in that frame's parent.
pub(super) fn placed(hollow: &Hollow, frame: &Frame) -> Hollow {
    let planes = hollow.volume.planes.iter().map(|plane| plane.to_parent(frame, Fx::ONE)).collect();
    Hollow { volume: Volume { planes }, bounds: hollow.bounds.mapped(|corner| frame.to_parent(corner)), ..*hollow }
}

impl Site {
    /// Tells `home` of hollows that stand at `frame` in it, and every other landblock that they reach over.
    pub fn add_hollows<'a>(&mut self, home: LandblockId, frame: &Frame, hollows: impl IntoIterator<Item = &'a Hollow>) {
        if !self.rules.has(Switch::NoRoomInHollows) {
            return;
        }
        for hollow in hollows.into_iter().map(|hollow| placed(hollow, frame)) {
            let square = |point: Vec3| {
                let [east, north] = [point.x, point.y].map(|part| part.floor().div_euclid(LANDBLOCK_SIZE));
                (home.grid().0 + east, home.grid().1 + north)
            };
            let ((west, south), (east, north)) = (square(hollow.bounds.min), square(hollow.bounds.max));
            let under =
                (west..=east).flat_map(|column| (south..=north).filter_map(move |row| LandblockId::at(column, row)));
            for id in under.filter(|&id| id != home).chain([home]) {
                if let Some(lot) = self.lot(id) {
                    lot.contents.hollows.push(placed(&hollow, &Frame::at(id.offset_of(home))));
                }
            }
        }
    }
}
