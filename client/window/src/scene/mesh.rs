//! Triangles, sorted by what covers them.

use std::collections::BTreeMap;
use std::f32::consts::{PI, TAU};

use bytemuck::{Pod, Zeroable};
use doorstep_sim::load::Colour;
use glam::{Affine3A, Vec2, Vec3};

/// A corner of a triangle, as the shader reads it.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub uv: [f32; 2],
    pub colour: Colour,
    /// How far the vertex is indoors, a bit for each wet corner of its land cell, padding, and how far its instance's
    /// tint colours it: 0 to 255 each.
    pub traits: [u8; 4],
}

/// The image on a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Material {
    /// A faint grain over a plain colour.
    Pattern(Pattern),
    /// One of the world's textures.
    Texture(u32),
}

/// A grey image that repeats. Without one a plain wall or floor gives no sense of distance or speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pattern {
    Blank,
    Plaster,
    Boards,
    Masonry,
    Shingles,
    Turf,
}

/// How a triangle hides what is behind it. They are drawn in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pass {
    Ground,
    Opaque,
    CutOut,
    Translucent,
    /// The triangle hides nothing, and adds its own light.
    Additive,
}

impl Pass {
    /// Whether what is behind shows through, and so must be drawn first.
    pub fn blends(self) -> bool {
        self >= Self::Translucent
    }
}

/// A corner of a polygon on its way to becoming triangles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    pub position: Vec3,
    pub uv: Vec2,
}

/// What all the corners of a polygon share.
#[derive(Clone, Copy, Debug)]
pub struct Finish {
    pub pass: Pass,
    pub material: Material,
    pub colour: Colour,
    pub traits: [u8; 4],
}

impl Finish {
    /// One colour with no grain.
    pub const fn plain([red, green, blue]: [u8; 3]) -> Self {
        let material = Material::Pattern(Pattern::Blank);
        Self { pass: Pass::Opaque, material, colour: [red, green, blue, 255], traits: [0; 4] }
    }

    /// This finish, with its colour multiplied by the tint of each instance.
    pub const fn tinted(self) -> Self {
        Self { traits: [0, 0, 0, 255], ..self }
    }

    /// This finish, lit as a room is if `indoors`.
    pub const fn indoors(mut self, indoors: bool) -> Self {
        self.traits[0] = if indoors { 255 } else { 0 };
        self
    }

    pub fn vertex(&self, corner: Corner, normal: Vec3) -> Vertex {
        let Self { colour, traits, .. } = *self;
        Vertex { position: corner.position.into(), normal: normal.into(), uv: corner.uv.into(), colour, traits }
    }
}

/// Lists of triangles, each of which is one draw call.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub batches: BTreeMap<(Pass, Material), Vec<Vertex>>,
}

impl Mesh {
    /// Adds a convex polygon.
    pub fn fan(&mut self, finish: &Finish, vertices: &[Vertex]) {
        let batch = self.batches.entry((finish.pass, finish.material)).or_default();
        for next in 2..vertices.len() {
            batch.extend([vertices[0], vertices[next - 1], vertices[next]]);
        }
    }

    /// Adds a flat convex polygon with no texture coordinates.
    pub fn polygon(&mut self, finish: &Finish, points: &[Vec3]) {
        let normal = normal_of(points);
        let vertex = |&position| finish.vertex(Corner { position, uv: Vec2::ZERO }, normal);
        self.fan(finish, &points.iter().map(vertex).collect::<Vec<_>>());
    }

    /// Adds the smooth surface that a line of (radius, height) points, from the bottom up, sweeps around z.
    pub fn lathe(&mut self, finish: &Finish, place: Affine3A, sides: u16, profile: &[[f32; 2]]) {
        let to_normal = place.matrix3.inverse().transpose();
        let vertex = |level: usize, side: u16| {
            let [below, above] = [level.saturating_sub(1), (level + 1).min(profile.len() - 1)].map(|at| profile[at]);
            let out = Vec2::from_angle(TAU * f32::from(side) / f32::from(sides));
            let normal = to_normal * (out * (above[1] - below[1])).extend(below[0] - above[0]);
            let position = place.transform_point3((out * profile[level][0]).extend(profile[level][1]));
            finish.vertex(Corner { position, uv: Vec2::ZERO }, normal.normalize_or(Vec3::Z))
        };
        for level in 1..profile.len() {
            for side in 0..sides {
                let quad = [(level - 1, side), (level - 1, side + 1), (level, side + 1), (level, side)];
                self.fan(finish, &quad.map(|(level, side)| vertex(level, side)));
            }
        }
    }

    /// Adds an ellipsoid.
    pub fn ball(&mut self, finish: &Finish, centre: Vec3, radii: Vec3) {
        let profile: [_; 9] = std::array::from_fn(|level| {
            let (sin, cos) = (PI * level as f32 / 8.0).sin_cos();
            [sin, -cos]
        });
        self.lathe(finish, Affine3A::from_translation(centre) * Affine3A::from_scale(radii), 14, &profile);
    }

    /// Adds an upright cylinder.
    pub fn cylinder(&mut self, finish: &Finish, base: Vec3, radius: f32, height: f32) {
        for profile in
            [[[0.0, 0.0], [radius, 0.0]], [[radius, 0.0], [radius, height]], [[radius, height], [0.0, height]]]
        {
            self.lathe(finish, Affine3A::from_translation(base), 16, &profile);
        }
    }

    /// Every corner of every triangle.
    pub fn points(&self) -> impl Iterator<Item = Vec3> + Clone {
        self.batches.values().flatten().map(|vertex| vertex.position.into())
    }
}

/// The unit normal of a polygon whose corners run anticlockwise, or zero if it has no area.
pub fn normal_of(points: &[Vec3]) -> Vec3 {
    let fan = (2..points.len()).map(|next| (points[next - 1] - points[0]).cross(points[next] - points[0]));
    fan.sum::<Vec3>().normalize_or_zero()
}

/// The least and greatest corners of the box around some points.
pub fn bounds_of(points: impl Iterator<Item = Vec3>) -> [Vec3; 2] {
    points.fold([Vec3::MAX, Vec3::MIN], |[min, max], point| [min.min(point), max.max(point)])
}
