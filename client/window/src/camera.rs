//! Where the picture is seen from.

use doorstep_sim::{CellId, EYE_HEIGHT, LandblockId, Streamer};
use glam::{Mat4, Vec2, Vec3};

use super::moment::{Moment, Pose};
use super::space::{corner, direction, fixed, scalar, vector};

/// The tangent of half the angle from the picture's top to its bottom, which is 60°.
const HALF_HEIGHT: f32 = 0.577_35;
/// Nothing nearer than this is drawn, in metres. The camera's sphere keeps walls further off.
pub const NEAR: f32 = 0.06;
/// The camera tilts at most this far, in radians.
const STEEPEST: f32 = 1.5;
/// The third-person camera is this much higher than the eyes for each metre back, to see over the head.
const RISE: f32 = 0.15;
/// The camera is raised by this much more, wherever it stops. Its sphere of 0.3 m leaves room for that.
const HEADROOM: f32 = 0.18;
/// The camera looks down by this many radians, which keeps the feet clear of the timeline.
const STOOP: f32 = 0.1;
/// Where a stair, a wall or a ceiling crowds the camera, it tries swinging up by each of these angles, in radians.
const SWINGS: [f32; 7] = [0.25, -0.25, 0.5, -0.5, 0.75, 1.0, 1.25];
/// The camera is crowded if it gets less far from the player than this, in metres.
const ROOMY: f32 = 1.8;
/// Any nearer than this, in metres, and the player would soon not be drawn. It gets this far at once if it can.
const CLOSE: f32 = 1.1;
/// A swing must gain this many metres for each radian.
const SWING_COST: f32 = 0.4;
/// What is left of a swing shrinks at this rate, a second.
const SWING_RATE: f32 = 6.0;
/// The view tilts by this share of the swing, so that it shows both the player and what lies ahead.
const SWING_TILT: f32 = 0.75;

/// A point of view, and the size of the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The cell that the camera is in, or for a free camera the one of the player. Its landblock is where points are
    /// measured from.
    pub cell: CellId,
    pub eye: Vec3,
    /// Radians clockwise from north.
    pub yaw: f32,
    /// Radians above the horizon.
    pub pitch: f32,
    /// The size of the picture, in pixels.
    pub size: Vec2,
}

impl Camera {
    pub fn anchor(&self) -> LandblockId {
        self.cell.landblock()
    }

    pub fn forward(&self) -> Vec3 {
        direction(self.yaw, self.pitch)
    }

    /// Turns the camera toward a point.
    pub fn look_at(&mut self, point: Vec3) {
        let way = point - self.eye;
        (self.yaw, self.pitch) = (way.x.atan2(way.y), way.z.atan2(way.truncate().length()).clamp(-1.57, 1.57));
    }

    /// The ray through the middle of the picture, and what is added to it at the right edge and at the top.
    pub fn rays(&self) -> [Vec3; 3] {
        let (forward, right) = (self.forward(), Vec3::new(self.yaw.cos(), -self.yaw.sin(), 0.0));
        [forward, right * HALF_HEIGHT * self.size.x / self.size.y, right.cross(forward) * HALF_HEIGHT]
    }

    /// How many pixels wide a metre is, a metre away.
    pub fn focal_length(&self) -> f32 {
        self.size.y / 2.0 / HALF_HEIGHT
    }

    pub fn view_projection(&self) -> Mat4 {
        Mat4::perspective_infinite_reverse_rh(2.0 * HALF_HEIGHT.atan(), self.size.x / self.size.y, NEAR)
            * Mat4::look_to_rh(self.eye, self.forward(), Vec3::Z)
    }

    /// The pixel at which a point is seen, from the top left, and how far ahead it is. `None` if it is behind.
    pub fn project(&self, point: Vec3) -> Option<(Vec2, f32)> {
        let clip = self.view_projection() * point.extend(1.0);
        (clip.w > NEAR).then(|| ((Vec2::new(clip.x, -clip.y) / clip.w + 1.0) * self.size / 2.0, clip.w))
    }

    /// The unit ray through a pixel.
    pub fn ray_through(&self, pixel: Vec2) -> Vec3 {
        let ([forward, right, up], at) = (self.rays(), pixel / self.size * 2.0 - 1.0);
        (forward + right * at.x - up * at.y).normalize()
    }
}

/// How the camera is tied to the player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Viewpoint {
    /// Through the player's eyes
    First,
    /// From behind the player, nearer where a wall is in the way
    #[default]
    Third,
    /// From anywhere
    #[value(skip)]
    Free,
}

/// What the user has asked of the camera.
#[derive(Clone, Debug)]
pub struct Rig {
    pub viewpoint: Viewpoint,
    /// Radians above the horizon.
    pub pitch: f32,
    /// Radians to the right of where the player faces.
    pub orbit: f32,
    /// How far behind the player the camera wants to be, in metres.
    pub distance: f32,
    /// How far behind the player the camera may be just now. A wall shortens this distance at once, and it grows back
    /// gently.
    reach: f32,
    /// How far the camera has swung up to find room, in radians. It is `None` before the first frame.
    swing: Option<f32>,
    /// Where the camera was last, which is where a free camera stays.
    pub camera: Camera,
}

impl Rig {
    pub fn new(viewpoint: Viewpoint) -> Self {
        let camera = Camera { cell: CellId(1), eye: Vec3::ZERO, yaw: 0.0, pitch: 0.0, size: Vec2::ONE };
        Self { viewpoint, pitch: -0.12, orbit: 0.0, distance: 4.0, reach: f32::MAX, swing: None, camera }
    }

    /// Turns the camera alone, by radians to the right and up.
    pub fn turn(&mut self, by: Vec2) {
        let (yaw, pitch) = match self.viewpoint {
            Viewpoint::Free => (&mut self.camera.yaw, &mut self.camera.pitch),
            _ => (&mut self.orbit, &mut self.pitch),
        };
        (*yaw, *pitch) = (*yaw + by.x, (*pitch + by.y).clamp(-STEEPEST, STEEPEST));
    }

    /// Moves a free camera by metres to its right, ahead and up.
    pub fn fly(&mut self, by: Vec3) {
        let [forward, right, _] = self.camera.rays();
        self.camera.eye += right.normalize() * by.x + forward * by.y + Vec3::Z * by.z;
    }

    /// Comes nearer by some notches of the mouse's wheel.
    pub fn zoom(&mut self, notches: f32) {
        self.distance = (self.distance * 0.87_f32.powf(notches)).clamp(1.0, 30.0);
    }

    /// Places the camera for a frame that comes `seconds` after the last.
    pub fn follow(&mut self, world: &mut Streamer, moment: &Moment<'_>, size: Vec2, seconds: f32) -> Camera {
        self.camera.size = size;
        let Some(pose) = moment.pose(moment.followed) else { return self.camera };
        if self.viewpoint == Viewpoint::Free {
            self.camera.eye += corner(pose.cell.landblock(), self.camera.anchor());
            self.camera.cell = pose.cell;
            return self.camera;
        }
        let eye = pose.feet + Vec3::Z * scalar(EYE_HEIGHT);
        self.camera = Camera { cell: pose.cell, eye, yaw: pose.heading + self.orbit, pitch: self.pitch, size };
        if self.viewpoint == Viewpoint::Third {
            let way_at = |world: &mut Streamer, swing: f32| {
                let back = -direction(self.camera.yaw, (self.pitch - swing).max(-STEEPEST));
                let wanted = eye + (Vec3::Z * RISE + back) * self.distance;
                swept(world, moment, &pose, wanted).map_or(Vec3::ZERO, |stop| stop - eye)
            };
            let swing = self.next_swing(|swing| way_at(world, swing).length(), seconds);
            let way = way_at(world, swing);
            self.swing = Some(swing);
            self.reach = way.length().min(CLOSE.max(self.reach + (1.0 + self.distance) * 1.5 * seconds));
            self.camera.eye += way.clamp_length_max(self.reach) + Vec3::Z * HEADROOM;
            self.camera.pitch = (self.pitch - STOOP - swing * SWING_TILT).max(-STEEPEST);
        }
        self.camera
    }

    /// The swing for this frame, on its way to the one that has most room for its size. `room` is how far the camera gets.
    fn next_swing(&self, mut room: impl FnMut(f32) -> f32, seconds: f32) -> f32 {
        let enough = ROOMY.min(self.distance);
        let mut best = (0.0, room(0.0));
        // Someone who looks up wants to see what is there, although that puts the camera on the ground.
        for swing in SWINGS.into_iter().filter(|_| self.pitch <= 0.0) {
            let cost = swing.abs() * SWING_COST;
            if enough - cost > best.1 {
                let worth = room(swing).min(enough) - cost;
                if worth > best.1 {
                    best = (swing, worth);
                }
            }
        }
        let (goal, _) = best;
        let eased = self.swing.map_or(goal, |last| goal + (last - goal) * (-SWING_RATE * seconds).exp());
        if eased == goal || room(eased) < CLOSE.min(enough * 0.9) { goal } else { eased }
    }
}

/// Where the camera's sphere stops on its way to `wanted`, unless there is no room for it at all.
fn swept(world: &mut Streamer, moment: &Moment<'_>, pose: &Pose, wanted: Vec3) -> Option<Vec3> {
    let player = pose.position();
    let stop = world.with(|world| world.place_camera(&moment.current.objects, &player, fixed(wanted))).ok()?;
    (stop != player).then(|| vector(stop.origin_in(pose.cell)))
}
