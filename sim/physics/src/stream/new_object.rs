//! Making an object of a shape, with all that follows from the shape.

use super::{SimError, Streamer};
use crate::geometry::Sphere;
use crate::math::{Fx, Rotation, Vec3};
use crate::tick::StepError;
use crate::world::{Argument, Body, BodySpec, Flags, Mover, Object, ObjectId, Position, Shape};

impl Streamer {
    /// A solid object at rest at `at`, ready for `Command::Add`, with the spheres that it moves as and a pick sphere
    /// around its shape. [`Shape::Spheres`] gives the human's. Only an object with a Setup's spheres has gravity.
    ///
    /// # Errors
    /// If the world has no such shape, or the shape or the scale is outside its limits.
    pub fn new_object(
        &mut self,
        id: ObjectId,
        shape: Shape,
        scale: Fx,
        at: Position,
        rotation: Option<Rotation>,
    ) -> Result<Object, SimError> {
        let refused = |error| SimError::Refused(error);
        Argument::Shape.require(shape.is_within_limits()).map_err(|error| refused(StepError::Invalid(error)))?;
        let model = self.ask(|view| view.model(shape).cloned())?;
        let ball = |radius: Fx| {
            let radius = radius.clamp(Shape::MIN_LENGTH, Fx::int(12));
            Mover { foot: Sphere { centre: Vec3::vertical(radius), radius }, step_down: radius, ..Mover::STAND_IN }
        };
        let mover = match (shape, &model) {
            (Shape::Spheres, _) => Mover::HUMAN,
            (_, None) => return Err(refused(StepError::NoShape(shape))),
            (Shape::Setup(id), Some(model)) if !model.spheres.is_empty() => {
                self.source().mover(id).map_err(SimError::Setup)?
            }
            (Shape::Box(size), _) => ball(size.x.min(size.y).min(size.z) / 2),
            (Shape::Cylinder { radius, height }, _) => ball(radius.min(height / 2)),
            (Shape::Setup(_) | Shape::Like(_), _) => Mover::STAND_IN,
        };
        let spec = BodySpec { mover, scale, ..BodySpec::default() };
        spec.validate().map_err(|error| refused(error.into()))?;
        let mut object = Object::new(id, shape, spec, Body::at(at));
        object.rotation = rotation;
        object.validate().map_err(|error| refused(StepError::Invalid(error)))?;
        Argument::Shape
            .require(model.is_none_or(|model| model.allows_scale(scale)))
            .map_err(|error| refused(StepError::Invalid(error)))?;
        object.set_flags(object.flags().with(Flags::CREATURE, shape == Shape::Spheres));
        let bounds = self.ask(|view| view.solid_of(&object))?.map(|solid| solid.bounds.moved(-at.origin));
        object.pick_sphere = Some(bounds.map_or(object.mover().foot, |bounds| Sphere {
            centre: bounds.centre(),
            radius: (bounds.max - bounds.min).max_abs() / 2,
        }));
        Ok(object)
    }
}
