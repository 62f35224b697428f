//! The shapes that weenies have, and those that stand in where a world has no such Setup.

use std::sync::Arc;

use doorstep_physics::geometry::Sphere;
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::world::{Model, Mover, Shape};

use super::{Weenie, WeenieType};
use crate::DrawnWorld;

/// The width, thickness and height of a door whose Setup is not to be had. It fills a passage of the game's dungeons.
const STAND_IN_DOOR: Vec3 = Vec3::new(Fx::lit("3.4"), Fx::lit("0.2"), Fx::int(3));

/// What a server needs of a Setup to make an object of it, at scale 1.
#[derive(Clone, Debug)]
pub struct ObjectSetup {
    /// What others run into.
    pub model: Arc<Model>,
    /// The spheres that the object is placed as. Without any it is placed as [`Mover::STAND_IN`].
    pub mover: Option<Mover>,
    /// The radius from which the distance of a use is measured.
    pub radius: Fx,
    /// The height from which the distance of a use is measured.
    pub height: Fx,
    /// The parts are posed as the MotionTable that was asked for has a closed door.
    pub has_closed_pose: bool,
}

impl ObjectSetup {
    /// The id of the human's Setup, which every world has.
    pub(crate) const HUMAN: u32 = 0x0200_0001;

    pub(crate) fn human() -> Self {
        let spheres = [Mover::HUMAN.foot].into_iter().chain(Mover::HUMAN.head).collect();
        Self {
            model: Arc::new(Model { id: Self::HUMAN, spheres, ..Model::default() }),
            mover: Some(Mover::HUMAN),
            radius: Fx::lit("0.679"),
            height: Fx::lit("1.835"),
            has_closed_pose: false,
        }
    }

    /// A weenie's own Setup, if the world has it.
    pub fn of(world: &dyn DrawnWorld, weenie: &Weenie) -> Option<Self> {
        world.object_setup(weenie.setup()?, closing_table(weenie))
    }

    /// Something to play with in place of a weenie's Setup. It is placed as the server places what has no spheres.
    pub(super) fn stand_in(weenie: &Weenie) -> Self {
        let (radius, cylinder) = (Fx::ONE / 2, |radius, height| Shape::Cylinder { radius, height });
        let (shape, height) = match weenie.kind() {
            WeenieType::Creature => return Self { mover: None, ..Self::human() },
            WeenieType::Door => (Some(Shape::Box(STAND_IN_DOOR)), STAND_IN_DOOR.z),
            WeenieType::Portal => (Some(cylinder(radius, Fx::int(2))), Fx::int(2)),
            WeenieType::Plate => (Some(cylinder(radius, Fx::ONE / 10)), Fx::ONE / 10),
            _ => (None, radius),
        };
        let spheres: Vec<Sphere> = vec![Mover::STAND_IN.foot];
        let model = shape.and_then(|shape| shape.build()).unwrap_or(Model { spheres, ..Model::default() });
        Self { model: Arc::new(model), mover: None, radius, height, has_closed_pose: false }
    }
}

/// The MotionTable that says how a door stands when it is closed.
pub(super) fn closing_table(weenie: &Weenie) -> Option<u32> {
    weenie.motion_table().filter(|_| weenie.kind() == WeenieType::Door)
}
