//! The sun, its shadow maps, and the numbers that every shader reads.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3};

use super::Picture;

/// Toward the sun: mid-afternoon, in the south-west.
const SUN: Vec3 = Vec3::new(-0.5, -0.56, 0.660_6);
/// How far each shadow map reaches from its middle, in metres.
const SHADOW_REACH: [f32; 2] = [20.0, 130.0];
/// Things this far toward the sun still cast shadows, in metres.
const SHADOW_DEPTH: f32 = 300.0;
/// Nothing is seen beyond this, in metres. It is the least distance to a landblock that is not drawn.
const FOG_END: f32 = 570.0;
const DUNGEON_FOG_END: f32 = 90.0;

/// `Globals` of the shader, which says what each is.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Globals {
    pub view_projection: [f32; 16],
    pub to_shadow: [[f32; 16]; 2],
    rays: [[f32; 4]; 3],
    eye: [f32; 3],
    seconds: f32,
    sun: [f32; 3],
    daylight: f32,
    lantern: [f32; 3],
    pixel: f32,
    shadow_texels: [f32; 2],
    fog_end: f32,
    encode: f32,
}

impl Globals {
    /// For shadow maps `shadow_side` texels across, if there are any, and a target of the given format.
    pub fn new(picture: &Picture, shadow_side: Option<u32>, format: wgpu::TextureFormat) -> Self {
        let camera = &picture.camera;
        let rays = camera.rays();
        let texel = |reach: f32| shadow_side.map_or(0.0, |side| 2.0 * reach / side as f32);
        let to_shadow = SHADOW_REACH.map(|reach| {
            let view = Mat4::look_to_rh(Vec3::ZERO, -SUN, Vec3::Z);
            // The map moves by whole texels, or the edge of every shadow would crawl.
            let step = texel(reach).max(0.001);
            let middle = (view.transform_point3(camera.eye + rays[0] * reach * 0.6) / step).round() * step;
            let projection = Mat4::orthographic_rh(-reach, reach, -reach, reach, -SHADOW_DEPTH, SHADOW_DEPTH);
            (projection * Mat4::from_translation(-middle) * view).to_cols_array()
        });
        Self {
            view_projection: camera.view_projection().to_cols_array(),
            to_shadow,
            rays: rays.map(|ray| ray.extend(0.0).to_array()),
            eye: camera.eye.into(),
            seconds: picture.seconds,
            sun: SUN.into(),
            daylight: f32::from(picture.daylight),
            lantern: picture.lantern.into(),
            pixel: 1.0 / camera.focal_length(),
            shadow_texels: SHADOW_REACH.map(texel),
            fog_end: if picture.daylight {
                FOG_END
            } else {
                DUNGEON_FOG_END + picture.lantern.distance(camera.eye) * 2.0
            },
            encode: f32::from(!format.is_srgb()),
        }
    }
}
