//! Objects: everything that can appear, move, open or vanish. Players, doors, characters and items are all one type.

mod body;
mod flags;
mod gait;
mod id;
mod landblock_map;
mod mechanism;
mod order;
mod resting;
mod set;
mod shape;
mod spec;
mod touch;

use std::sync::Arc;

pub use body::{Body, Contact, Mover};
pub use flags::Flags;
pub use gait::{Gait, Legs};
pub use id::ObjectId;
pub use mechanism::{Key, Lock, Mechanism, MechanismState, Role, UseRange};
pub use order::{ActiveOrder, Goal, Order, OrderStep, ProgressMark, Pursuit, Steering, Stick};
pub use resting::RestingObject;
pub use set::Objects;
pub use shape::Shape;
pub(crate) use spec::GRAVITY;
pub use spec::{BodySpec, SpecError};
pub use touch::{MAX_TOUCHES, TouchRecord, TouchRecords};

use super::{CellId, Model, Position, StaticObject};
use crate::geometry::Sphere;
use crate::math::{Angle, Frame, Fx, Hasher, Rotation, Vec3};

/// A player, a door, a character, an item, or anything else that a server puts in the world.
#[derive(Debug, PartialEq, Eq)]
// The fields keep this order in memory, so that what every tick reads lies together.
#[repr(C)]
pub struct Object {
    /// The id by which commands, events and hits name the object.
    pub id: ObjectId,
    /// The flags that the object's `Mover` does not hold.
    other_flags: Flags,
    /// What players and scripts call the object.
    pub name: Option<Arc<str>>,
    /// What others run into.
    pub shape: Shape,
    /// The spheres that the object moves as, its scale and its skills.
    pub spec: BodySpec,
    /// Where the object is, and how it is moving. A player who has left the world keeps its last body.
    pub body: Body,
    /// What decides where the object goes.
    pub controller: Controller,
    /// The object is in the world. Only a player can be absent.
    pub present: bool,
    /// How many times 4 m/s the object runs.
    pub run_rate: Fx,
    /// The object that a player has selected.
    pub selection: Option<ObjectId>,
    /// What a missile is aimed at.
    pub target: Option<ObjectId>,
    /// How fast the object turns by itself, in radians a second, anticlockwise about this axis of the world. It ends
    /// when the object lands.
    #[doc(alias = "omega")]
    pub spin: Vec3,
    /// The sphere that a click must meet to select the object, unless it cannot be selected. Its centre is measured
    /// from the object's origin, along the world's axes.
    pub pick_sphere: Option<Sphere>,
    /// What using the object does.
    pub behaviour: Behaviour,
    /// The object's whole rotation, if that is more than the heading of its body.
    pub rotation: Option<Rotation>,
    /// The object's order, and what it sticks to.
    pub steering: Steering,
    /// The collisions that have been reported and have not ended.
    pub touches: TouchRecords,
    /// What the object's legs are doing.
    pub legs: Legs,
}

impl Clone for Object {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), ..*self }
    }

    /// Every tick saves the active objects. This skips the large parts that most of them do not use.
    #[inline]
    fn clone_from(&mut self, source: &Self) {
        #[inline(always)]
        fn copy_used<T: Copy>(own: &mut Option<T>, source: &Option<T>) {
            if own.is_some() || source.is_some() {
                *own = *source;
            }
        }
        let Self { name, rotation, legs, steering, touches, .. } = self;
        if name.as_ref().map(Arc::as_ptr).map(<*const str>::cast::<u8>)
            != source.name.as_ref().map(Arc::as_ptr).map(<*const str>::cast)
        {
            name.clone_from(&source.name);
        }
        copy_used(rotation, &source.rotation);
        copy_used(&mut legs.animation, &source.legs.animation);
        copy_used(&mut steering.order, &source.steering.order);
        if !(touches.is_empty() && source.touches.is_empty()) {
            *touches = source.touches;
        }
        // This names every field, so that none can be forgotten.
        Self {
            id: self.id,
            shape: self.shape,
            spec: self.spec,
            body: self.body,
            other_flags: self.other_flags,
            pick_sphere: self.pick_sphere,
            behaviour: self.behaviour,
            controller: self.controller,
            present: self.present,
            run_rate: self.run_rate,
            selection: self.selection,
            spin: self.spin,
            target: self.target,
            steering: Steering { stick: self.steering.stick, runs: self.steering.runs, order: _ },
            legs: Legs { animation: _ },
            name: _,
            rotation: _,
            touches: _,
        } = *source;
    }
}

/// What decides where an object goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Controller {
    /// Nothing: the object is at rest, and costs nothing in a tick.
    None,
    /// A player's input frames, and an order for as long as no key is held.
    Keys,
    /// The object's own velocity, and gravity, until it comes to rest.
    Flight,
    /// An [`Order`], or sticking to another object.
    Steering,
}

/// What using an object does. The state of each behaviour is in [`Objects`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behaviour {
    /// Nothing happens.
    None,
    /// The player picks the object up.
    Item,
    /// The object opens or closes. It is solid while closed, once nobody is in its way.
    Door {
        /// The door is open until someone uses it.
        starts_open: bool,
        /// How far the door's pick sphere moves when it opens, so that the sphere does not fill the doorway.
        open_shift: Vec3,
    },
}

impl Object {
    /// A solid object at rest, with no name, controller or behaviour. Its flags are those of `spec`'s mover.
    #[inline]
    pub fn new(id: ObjectId, shape: Shape, spec: BodySpec, body: Body) -> Self {
        Self {
            id,
            name: None,
            shape,
            spec,
            body,
            rotation: None,
            other_flags: Flags::NONE,
            pick_sphere: None,
            behaviour: Behaviour::None,
            controller: Controller::None,
            present: true,
            run_rate: spec.run_rate(),
            selection: None,
            legs: Legs::at_rest(spec.gait),
            spin: Vec3::ZERO,
            target: None,
            steering: Steering::default(),
            touches: TouchRecords::default(),
        }
    }

    /// Player 0, in the world with exactly this body.
    #[inline]
    pub fn player(spec: BodySpec, body: Body) -> Self {
        let object = Self::new(ObjectId::of_player(0), Shape::Spheres, spec, body);
        Self { controller: Controller::Keys, other_flags: Flags::CREATURE | Flags::REPORTS, ..object }
    }

    /// The object's name, which is empty if it has none.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    /// The cell that holds the object.
    #[inline]
    pub fn cell(&self) -> CellId {
        self.body.position.cell
    }

    /// Where the object stands, in its landblock's coordinates.
    #[inline]
    pub fn origin(&self) -> Vec3 {
        self.body.position.origin
    }

    /// The middle of the object's pick sphere, or else its origin, in its landblock's coordinates.
    pub fn centre(&self) -> Vec3 {
        self.origin() + self.pick_sphere.unwrap_or_default().centre
    }

    /// The object's origin and whole rotation, in its landblock's coordinates.
    pub fn frame(&self) -> Frame {
        let rotation = self.rotation.unwrap_or_else(|| Rotation::from_heading(self.body.position.heading));
        Frame { origin: self.origin(), rotation }
    }

    /// All of the object's flags, those of its `Mover` included.
    #[inline]
    pub fn flags(&self) -> Flags {
        let mover = &self.spec.mover;
        (self.other_flags.with(Flags::GRAVITY, mover.gravity).with(Flags::EDGE_SLIDE, mover.edge_slide))
            .with(Flags::INELASTIC, mover.inelastic)
            .with(Flags::ETHEREAL, mover.ethereal)
    }

    /// Whether the object has any of these flags, none of which may be of its `Mover`.
    #[inline]
    pub(crate) fn has_any(&self, flags: Flags) -> bool {
        self.other_flags.intersects(flags)
    }

    /// Whether a tick would do anything to the object.
    #[inline]
    pub fn needs_ticks(&self) -> bool {
        let Self { body, spec, .. } = self;
        let falls = || spec.mover.gravity && (!body.is_grounded() || self.has_any(Flags::SLEDDING));
        self.steering.is_active()
            || self.legs.is_moving()
            || self.touches.is_ageing()
            || self.spin != Vec3::ZERO && !body.is_grounded()
            || (body.velocity != Vec3::ZERO || falls()) && !self.has_stand_in_sphere()
    }

    /// Replaces all of the object's flags, those of its `Mover` included.
    pub fn set_flags(&mut self, flags: Flags) {
        let mover = &mut self.spec.mover;
        mover.gravity = flags.contains(Flags::GRAVITY);
        mover.edge_slide = flags.contains(Flags::EDGE_SLIDE);
        mover.inelastic = flags.contains(Flags::INELASTIC);
        mover.ethereal = flags.contains(Flags::ETHEREAL);
        self.other_flags = flags.with(Flags::OF_MOVER, false);
    }

    /// Makes the object a door. While it is open, its pick sphere stands beside the doorway.
    pub fn make_door(&mut self, starts_open: bool) {
        let aside = Vec3::new(-self.pick_sphere.unwrap_or_default().radius, Fx::ZERO, Fx::ZERO);
        self.behaviour = Behaviour::Door { starts_open, open_shift: self.frame().rotation.apply(aside) };
    }

    /// Makes the object an item, which is never in the way.
    pub fn make_item(&mut self) {
        self.behaviour = Behaviour::Item;
        self.set_flags(self.flags().with(Flags::CREATURE, false) | Flags::ETHEREAL | Flags::IGNORES_COLLISIONS);
    }

    /// Whether the object's shape has no spheres, so that it is placed as [`Mover::STAND_IN`] and never moves by itself.
    #[inline]
    pub fn has_stand_in_sphere(&self) -> bool {
        self.shape != Shape::Spheres && self.spec.mover.foot == Mover::STAND_IN.foot
    }

    /// The spheres and step heights that the object moves with, at its scale.
    #[inline]
    pub fn mover(&self) -> Mover {
        if self.has_stand_in_sphere() { self.spec.mover } else { self.spec.scaled_mover() }
    }

    /// The [pick sphere](Self::pick_sphere) in the coordinates of the object's landblock, as it is while a door is closed.
    pub fn placed_pick_sphere(&self) -> Option<Sphere> {
        self.pick_sphere.map(|sphere| sphere.moved(self.origin()))
    }

    /// Whether the object is a box that holds `point`, which is in the coordinates of `cell`'s landblock. A box is only
    /// faces, so a body that is wholly inside one overlaps nothing.
    pub(crate) fn box_holds(&self, cell: CellId, point: Vec3) -> bool {
        let Shape::Box(size) = self.shape else { return false };
        Shape::standing(size).contains(self.frame().to_local(point + self.cell().offset_of(cell)) / self.spec.scale)
    }

    /// Gives the object another body, rotation and scale, and takes its pick sphere along.
    pub(crate) fn set_pose(&mut self, body: Body, rotation: Option<Rotation>, scale: Fx) {
        let (old, growth) = (self.frame().rotation, scale / self.spec.scale);
        (self.body, self.rotation, self.spec.scale) = (body, rotation, scale);
        let new = self.frame().rotation;
        let carry = |offset: Vec3| if old == new { offset } else { new.apply(old.unapply(offset)) } * growth;
        if let Some(sphere) = &mut self.pick_sphere {
            *sphere = Sphere { centre: carry(sphere.centre), radius: sphere.radius * growth };
        }
        if let Behaviour::Door { open_shift, .. } = &mut self.behaviour {
            *open_shift = carry(*open_shift);
        }
    }

    /// Adds to `hasher` what commands can change about the object, apart from its body. Recordings store the result.
    pub(crate) fn hash_settings(&self, hasher: &mut Hasher) {
        hasher.word(self.id.0);
        hasher.word(self.flags().0);
        hasher.number(self.spec.scale);
        hasher.list(self.rotation.as_slice(), |hasher, rotation| {
            rotation.rows().into_iter().for_each(|row| hasher.vector(row))
        });
        if self.spin != Vec3::ZERO {
            hasher.vector(self.spin);
        }
        self.target.iter().for_each(|target| hasher.word(target.0));
        self.steering.hash_into(hasher);
    }
}

/// An object that a landblock has before any command has acted, with the model that is its shape.
#[derive(Clone, Debug)]
pub struct FirstObject {
    /// The object.
    pub object: Object,
    /// What [`Shape::Like`] means for the object's id.
    pub model: Arc<Model>,
    /// What activating the object does, beyond its behaviour.
    pub mechanism: Option<Arc<Mechanism>>,
}

impl FirstObject {
    /// A character, an item or a door of a world file. `placed` and `pick_sphere` are in its landblock's coordinates.
    ///
    /// A character is a creature with no behaviour, and an item is never in the way.
    pub fn new(
        id: ObjectId,
        name: &str,
        behaviour: Behaviour,
        cell: CellId,
        placed: StaticObject,
        pick_sphere: Sphere,
    ) -> Self {
        let Frame { origin, rotation } = placed.frame;
        let heading = Angle::heading_of(rotation.apply(Vec3::int(0, 1, 0)));
        let spec = BodySpec { mover: Mover::STAND_IN, ..BodySpec::default() };
        let mut object = Object {
            name: Some(name.into()),
            rotation: Some(rotation),
            pick_sphere: Some(pick_sphere.moved(-origin)),
            behaviour,
            ..Object::new(id, Shape::Like(id), spec, Body::at(Position { cell, origin, heading }))
        };
        object.set_flags(match behaviour {
            Behaviour::None => Flags::CREATURE,
            Behaviour::Item => Flags::ETHEREAL | Flags::IGNORES_COLLISIONS,
            Behaviour::Door { .. } => Flags::IGNORES_COLLISIONS,
        });
        Self { object, model: placed.model, mechanism: None }
    }

    /// The model at the object's scale, where the object stands.
    pub fn placed(&self) -> StaticObject {
        let scale = self.object.spec.scale;
        let model = if scale == Fx::ONE { self.model.clone() } else { Arc::new(self.model.scaled(scale)) };
        StaticObject { model, frame: self.object.frame() }
    }
}
