//! The shapes that no world supplies: a person, an item, and the ring under a selection.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec2, Vec3};

use super::mesh::{Finish, Mesh};

const SKIN: Finish = Finish::plain([232, 186, 150]);
const HAIR: Finish = Finish::plain([88, 58, 38]);
const LEATHER: Finish = Finish::plain([92, 64, 44]);
const TROUSERS: Finish = Finish::plain([74, 72, 84]);
const EYE: Finish = Finish::plain([30, 28, 34]);
const BRASS: Finish = Finish::plain([226, 186, 84]);
const CLOTH: Finish = Finish::plain([255; 3]).tinted();

const HIP: Vec3 = Vec3::new(0.1, 0.0, 0.86);
const SHOULDER: Vec3 = Vec3::new(0.25, 0.0, 1.38);

/// A part of a person 1.83 m tall who faces +y.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Limb {
    Trunk,
    Arm,
    Leg,
}

/// How a person holds its limbs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stance {
    /// How far through two paces the person is, in radians.
    pub phase: f32,
    /// How far the person's legs swing, in radians.
    pub swing: f32,
    /// How far the legs part sideways, in radians.
    pub spread: f32,
    /// From 0 on the ground to 1 in the air, where it spreads its arms.
    pub flight: f32,
}

impl Stance {
    /// Where each limb is, measured from the feet.
    pub fn limbs(self) -> [(Limb, Affine3A); 5] {
        let forward = self.phase.sin() * self.swing * (1.0 - self.flight) + 0.45 * self.flight;
        let joint = |at: Vec3, side: f32, forward: f32, outward: f32| {
            Affine3A::from_translation(at * Vec3::new(side, 1.0, 1.0))
                * Affine3A::from_rotation_x(forward * side)
                * Affine3A::from_rotation_y(-outward * side)
        };
        let arm = |side| (Limb::Arm, joint(SHOULDER, side, -0.8 * forward, 0.1 + 0.8 * self.flight));
        let leg = |side| (Limb::Leg, joint(HIP, side, forward, self.phase.sin().abs() * self.spread));
        [(Limb::Trunk, Affine3A::IDENTITY), arm(1.0), arm(-1.0), leg(1.0), leg(-1.0)]
    }
}

impl Limb {
    /// The limb's shape. Arms and legs hang from the origin.
    pub fn mesh(self) -> Mesh {
        let (mut mesh, at, round) = (Mesh::default(), Vec3::new, Affine3A::IDENTITY);
        match self {
            Self::Trunk => {
                let oval = Affine3A::from_scale(at(1.0, 0.7, 1.0));
                let tunic = [[0.0, 0.7], [0.25, 0.7], [0.195, 1.0], [0.23, 1.3], [0.21, 1.43], [0.06, 1.5]];
                mesh.lathe(&CLOTH, oval, 14, &tunic);
                mesh.lathe(&LEATHER, oval, 14, &[[0.21, 0.96], [0.208, 1.03]]);
                mesh.ball(&BRASS, at(0.0, 0.145, 0.995), at(0.04, 0.015, 0.04));
                mesh.ball(&LEATHER, at(0.0, -0.18, 1.22), at(0.15, 0.1, 0.18));
                mesh.ball(&SKIN, at(0.0, 0.01, 1.65), at(0.135, 0.145, 0.165));
                mesh.ball(&HAIR, at(0.0, -0.025, 1.69), at(0.148, 0.15, 0.145));
                mesh.ball(&SKIN, at(0.0, 0.155, 1.63), at(0.022, 0.035, 0.028));
                for x in [-0.052, 0.052] {
                    mesh.ball(&EYE, at(x, 0.137, 1.675), Vec3::splat(0.018));
                }
            }
            Self::Arm => {
                mesh.lathe(
                    &CLOTH,
                    round,
                    10,
                    &[[0.0, -0.5], [0.052, -0.5], [0.072, -0.02], [0.05, 0.045], [0.0, 0.06]],
                );
                mesh.ball(&SKIN, at(0.0, 0.0, -0.55), at(0.048, 0.052, 0.068));
            }
            Self::Leg => {
                mesh.lathe(&TROUSERS, round, 10, &[[0.066, -0.56], [0.092, 0.0]]);
                mesh.lathe(&LEATHER, round, 10, &[[0.064, -0.82], [0.08, -0.54], [0.0, -0.53]]);
                mesh.ball(&LEATHER, at(0.0, 0.05, -0.805), at(0.072, 0.14, 0.058));
            }
        }
        mesh
    }
}

/// An item of radius 1.
pub fn gem() -> Mesh {
    let mut mesh = Mesh::default();
    let girdle = |side: u8| (Vec2::from_angle(TAU * f32::from(side) / 6.0) * 0.75).extend(0.25);
    for side in 0..6 {
        mesh.polygon(&CLOTH, &[girdle(side), girdle(side + 1), Vec3::Z]);
        mesh.polygon(&CLOTH, &[girdle(side + 1), girdle(side), -Vec3::Z]);
    }
    mesh
}

/// Points around a circle, with the first again at the end.
pub fn ring(centre: Vec3, across: Vec3, along: Vec3) -> [Vec3; 33] {
    std::array::from_fn(|step| {
        let (sin, cos) = (TAU * step as f32 / 32.0).sin_cos();
        centre + across * cos + along * sin
    })
}
