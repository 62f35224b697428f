//! The insides of a plan's solids. Trees are compiled with no solid leaves, so placement needs to be told of them.

use doorstep_physics::bsp::Volume;
use doorstep_physics::geometry::{Aabb, Plane};
use doorstep_physics::math::{Frame, Fx};
use doorstep_physics::world::Hollow;

use super::facets::Facet;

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
