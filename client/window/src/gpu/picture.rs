//! What a frame shows, as the renderer is given it.

use glam::{Affine3A, Vec3};

use super::store::MeshKey;
use crate::camera::Camera;
use crate::scene::Vertex;

/// A mesh, put somewhere.
#[derive(Clone, Copy, Debug)]
pub struct Draw {
    pub mesh: MeshKey,
    pub place: Affine3A,
    /// The colour of the mesh's cloth.
    pub tint: [u8; 3],
    /// From 0 for the light of day to 1 for that of a room.
    pub indoors: f32,
    /// The light that the mesh gives off by itself.
    pub glow: f32,
    /// Whether the mesh itself is seen. If not, only its shadow is.
    pub seen: bool,
}

impl Draw {
    pub fn new(mesh: MeshKey, place: Affine3A) -> Self {
        Self { mesh, place, tint: [255; 3], indoors: 0.0, glow: 0.0, seen: true }
    }
}

/// All that one frame shows of the world, measured from the corner of the camera's landblock.
pub struct Picture {
    pub camera: Camera,
    pub draws: Vec<Draw>,
    /// The triangles of the overlays.
    pub ink: Vec<Vertex>,
    /// There is a sun and a sky.
    pub daylight: bool,
    /// Where rooms are lit from.
    pub lantern: Vec3,
    /// Moves the clouds and the water.
    pub seconds: f32,
}
