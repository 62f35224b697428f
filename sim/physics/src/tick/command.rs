//! Commands: what a server does to objects between two ticks.

use super::crowd::Crowd;
use super::doors::{is_anyone_inside, set_door};
use super::event::{Event, note_move};
use super::moves::Move;
use super::placing::find_room;
use super::{State, StepError};
use crate::geometry::Aabb;
use crate::math::{Fx, Rotation, Vec3, is_in_range};
use crate::probe::Quiet;
use crate::rules::Switch;
use crate::transition::{Outcome, Surroundings, stand};
use crate::world::{
    Argument, Behaviour, Body, BodySpec, CellLookup, Controller, Flags, Object, ObjectId, Position, RestingObject,
    Shape, View, is_rotation, is_within_reach,
};

/// Adds, removes, places, moves or changes an object. A command belongs to no player, and acts at once.
///
/// A command that fails changes nothing. Any object can be named: one that the world began with, one that was added, or
/// [a player](ObjectId::of_player).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "a boxed object would cost a server an allocation for each missile")]
pub enum Command {
    /// Puts an object in the world, at the position of its body.
    Add(Object, Placement),
    /// Takes an object out of the world. A player leaves, and keeps its number.
    Remove(ObjectId),
    /// Puts an object somewhere else. It keeps its velocity.
    Place {
        /// The object.
        id: ObjectId,
        /// Where the object is to be.
        at: Position,
        /// Its whole rotation, if that is more than the heading of `at`. A player stays upright.
        rotation: Option<Rotation>,
        /// How strictly `at` is meant.
        placement: Placement,
    },
    /// Moves an object toward a point of its landblock, as far as the world allows. No time passes.
    Move(ObjectId, Vec3),
    /// Gives an object a velocity, in metres a second. One that was at rest flies until it comes to rest again.
    SetVelocity(ObjectId, Vec3),
    /// Replaces an object's flags. One that turns solid with a body inside it stays passable until it is clear.
    /// Of a player only the flags [of its mover](Flags::OF_MOVER) change.
    SetFlags(ObjectId, Flags),
    /// Replaces an object's scale.
    SetScale(ObjectId, Fx),
    /// Opens a door, or with `false` closes it.
    SetDoor(ObjectId, bool),
}

/// How strictly a position is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// There, or as near as there is room, and on the ground if that is within a step. Spawns and teleports are so.
    Sliding,
    /// The same, but it fails unless there is room within 5 cm, in the same cell.
    WithoutSliding,
    /// Exactly there, whatever is in the way. An object that is added keeps the contact that its body has.
    Forced,
}

impl Command {
    /// The object that the command is about.
    pub fn id(&self) -> ObjectId {
        match *self {
            Self::Add(Object { id, .. }, _)
            | Self::Remove(id)
            | Self::Place { id, .. }
            | Self::Move(id, _)
            | Self::SetVelocity(id, _)
            | Self::SetFlags(id, _)
            | Self::SetScale(id, _)
            | Self::SetDoor(id, _) => id,
        }
    }
}

/// How far a foot may be from a solid and still stand on it, in metres.
const SUPPORT_MARGIN: Fx = Fx::lit("0.05");

/// Carries out one command. On an error the caller puts the state back.
pub(super) struct Executor<'a, 'w> {
    pub view: &'a View<'w>,
    pub state: &'a mut State,
    pub crowd: &'a mut Crowd,
    pub events: &'a mut Vec<Event>,
}

impl Executor<'_, '_> {
    /// Gives the outcome of a [`Command::Move`].
    pub fn run(&mut self, command: &Command) -> Result<Option<Outcome>, StepError> {
        let id = command.id();
        if let Command::Add(object, placement) = command {
            return self.add(object.clone(), *placement).map(|()| None);
        }
        let old = self.state.object(self.view, id).ok_or(StepError::NoObject(id))?.clone();
        let (mut object, mut outcome) = (old.clone(), None);
        if matches!(command, Command::Place { .. } | Command::Move(..)) && id.player().is_none() {
            // Out of the lists of its cells, the object is no obstacle to itself.
            self.state.entities.insert_moving(old.clone());
        }
        match *command {
            Command::Add(..) => {}
            Command::Remove(_) => return self.remove(&old).map(|()| None),
            Command::SetDoor(_, open) => return self.set_door(&old, open).map(|()| None),
            Command::Place { at, rotation, placement, .. } => {
                let body = Body { velocity: old.body.velocity, ..self.place(&old, &at, placement)? };
                // The rotation is checked before anything is turned by it.
                Argument::Rotation.require(rotation.as_ref().is_none_or(is_rotation)).map_err(StepError::Invalid)?;
                object.set_pose(body, rotation.filter(|_| id.player().is_none()), old.spec.scale);
                object.present = true;
            }
            _ if !old.present => return Err(StepError::NoObject(id)),
            Command::Move(_, target) => outcome = Some(self.move_toward(&mut object, target)?),
            Command::SetVelocity(_, velocity) => object.body.velocity = velocity,
            Command::SetFlags(_, flags) if id.player().is_some() => {
                object.set_flags(Flags(flags.0 & Flags::OF_MOVER.0) | old.flags().with(Flags::OF_MOVER, false));
            }
            Command::SetFlags(_, flags) => object.set_flags(flags),
            Command::SetScale(_, scale) => {
                BodySpec { scale, ..old.spec }.validate()?;
                object.set_pose(old.body, old.rotation, scale);
            }
        }
        self.validate(&object)?;
        let turns_solid = old.spec.mover.ethereal && !object.spec.mover.ethereal;
        self.put(object);
        if turns_solid && is_anyone_inside(self.view, self.state, id) {
            self.state.entities.keep_passable(id);
        }
        self.drop_bodies_off(&old);
        Ok(outcome)
    }

    fn add(&mut self, mut object: Object, placement: Placement) -> Result<(), StepError> {
        Argument::Id.require(object.id.player().is_none()).map_err(StepError::Invalid)?;
        if self.state.entities.get(object.id).is_some() {
            return Err(StepError::IdTaken(object.id));
        }
        // Only players have keys, and whether the object is in flight follows from its body.
        (object.controller, object.present, object.selection) = (Controller::None, true, None);
        self.validate(&object)?;
        let placed = self.place(&object, &object.body.position, placement)?;
        object.body = match placement {
            Placement::Forced => Body { position: placed.position, ..object.body },
            _ => Body { velocity: object.body.velocity, ..placed },
        };
        let (id, is_door) = (object.id, matches!(object.behaviour, Behaviour::Door { .. }));
        self.put(object);
        if is_door && is_anyone_inside(self.view, self.state, id) {
            self.state.entities.keep_passable(id);
        }
        Ok(())
    }

    fn remove(&mut self, object: &Object) -> Result<(), StepError> {
        if let Some(number) = object.id.player() {
            let player = &mut self.state.players[number as usize];
            player.selection = None;
            return std::mem::take(&mut player.present).then_some(()).ok_or(StepError::NoObject(object.id));
        }
        self.state.entities.remove(object.id, object.shape == Shape::Like(object.id));
        self.state.deselect(object.id);
        self.drop_bodies_off(object);
        Ok(())
    }

    fn set_door(&mut self, door: &Object, open: bool) -> Result<(), StepError> {
        if !matches!(door.behaviour, Behaviour::Door { .. }) {
            return Err(StepError::NoDoor(door.id));
        }
        set_door(self.view, self.state, door.id, open);
        self.drop_bodies_off(door);
        Ok(())
    }

    fn validate(&self, object: &Object) -> Result<(), StepError> {
        object.spec.validate()?;
        object.validate().map_err(StepError::Invalid)?;
        if object.shape != Shape::Spheres {
            let model = self.view.model(object.shape).ok_or(StepError::NoShape(object.shape))?;
            Argument::Shape.require(model.allows_scale(object.spec.scale)).map_err(StepError::Invalid)?;
        }
        Ok(())
    }

    /// The body at rest that `object` gets when it is put at `at`.
    fn place(&mut self, object: &Object, at: &Position, placement: Placement) -> Result<Body, StepError> {
        Argument::Position.require(is_in_range(at.origin)).map_err(StepError::Invalid)?;
        let view = self.view;
        let placed = if placement == Placement::Forced {
            let is_in_named_cell =
                view.cell(at.cell).is_some_and(|cell| cell.indoor.is_some() || cell.contains(at.origin));
            (if is_in_named_cell { Some(*at) } else { at.rehomed().filter(|_| !at.cell.is_indoor()) })
                .filter(|position| view.cell(position.cell).is_some())
                .map(Body::at)
        } else {
            self.crowd.survey(view, self.state, true);
            find_room(view, self.state, self.crowd, object, at, placement, &mut Quiet).map(|room| room.body)
        };
        placed.ok_or_else(|| StepError::of_failed_placement(view, at))
    }

    fn move_toward(&mut self, object: &mut Object, target: Vec3) -> Result<Outcome, StepError> {
        Argument::Target.require(is_within_reach(target)).map_err(StepError::Invalid)?;
        let (before, mover) = (object.body, object.mover());
        self.crowd.survey(self.view, self.state, true);
        let others = self.crowd.near_move(self.view, self.state, object, target - object.origin());
        let around = Surroundings { view: self.view, objects: &self.state.entities, others };
        let outcome =
            Move::at_once(&object.spec, &mover, &before, target).make(around, &mut object.body, |_| None, &mut Quiet);
        note_move(self.events, object.id, &before, &object.body);
        // The caller sees what the world lacked, and tries again.
        Ok(outcome.unwrap_or_default())
    }

    /// Stores `object` among the players, the moving objects or the resting ones, whichever it now belongs to.
    fn put(&mut self, mut object: Object) {
        if let Some(number) = object.id.player() {
            self.state.players[number as usize] = object;
            return;
        }
        let Object { body, spec, .. } = &object;
        let would_fly = body.velocity != Vec3::ZERO || spec.mover.gravity && !body.is_grounded();
        if object.controller == Controller::None && would_fly && !object.has_stand_in_sphere() {
            object.controller = Controller::Flight;
        }
        if object.controller == Controller::None {
            let cells = self.view.cells_of(&object);
            self.state.entities.insert_resting(RestingObject::new(object, cells));
        } else {
            self.state.entities.insert_moving(object);
        }
    }

    /// Lets the players fall who stood on `old`, the object as it was before the command, and have no ground left.
    fn drop_bodies_off(&mut self, old: &Object) {
        if old.controller != Controller::None || !self.view.rules().has(Switch::FallWhenSupportGoes) {
            return;
        }
        let Some(solid) = self.view.solid_of(old) else { return };
        let State { players, entities, .. } = &mut *self.state;
        for player in players.iter_mut().filter(|player| player.present && player.body.is_grounded()) {
            let (mover, position) = (player.mover(), player.body.position);
            let foot = mover.foot_at(&position).moved(solid.home.offset_of(position.cell));
            if solid.bounds.meets(&Aabb::of_sphere(&foot).grown(SUPPORT_MARGIN))
                && stand(Surroundings::alone(self.view, entities), &mover, position).is_none()
            {
                player.body.contact = None;
            }
        }
    }
}
