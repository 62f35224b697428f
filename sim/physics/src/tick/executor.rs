//! Carrying out a command. All that it changes is worked out before anything is changed, so a command that fails needs
//! no copy of the state to go back to.

use std::cell::RefCell;

use super::crowd::Crowd;
use super::doors::{is_anyone_inside, overlaps_a_creature};
use super::event::{Event, note_move};
use super::mend::RESTING;
use super::moves::Move;
use super::placing::find_room;
use super::touches::{Collisions, end_touches};
use super::{Command, Placement, State, StepError, steering};
use crate::geometry::Aabb;
use crate::math::{Fx, Rotation, Vec3, is_in_range};
use crate::probe::Quiet;
use crate::rules::Switch;
use crate::transition::{MoveLog, Outcome, Surroundings, stand, stand_within};
use crate::world::{
    Argument, Behaviour, Body, BodySpec, CellId, CellLookup, Controller, Flags, Object, ObjectId, Objects, Position,
    RestingObject, Shape, TouchRecords, View, is_rotation, is_within_reach,
};

/// How far a foot may be from a solid and still stand on it, in metres.
const SUPPORT_MARGIN: Fx = Fx::lit("0.05");

/// Carries out one command.
pub(super) struct Executor<'a, 'w> {
    pub view: &'a View<'w>,
    pub state: &'a mut State,
    pub crowd: &'a mut Crowd,
    pub events: &'a mut Vec<Event>,
}

/// What a command comes to.
struct Change {
    id: ObjectId,
    edit: Edit,
    /// The object would turn solid with a creature inside it.
    stays_passable: bool,
    /// The object teleports or leaves the world.
    loses_followers: bool,
    /// The numbers of the players who stood on the object, and have no ground left.
    falling: Vec<u32>,
    outcome: Option<Outcome>,
}

#[derive(Clone)]
enum Edit {
    Nothing,
    Toggle,
    /// The object is a player or has a controller.
    Activate(Object),
    /// The object rests in these cells.
    Rest(Object, Vec<CellId>),
    Remove {
        /// The world has a first object with that id.
        is_first: bool,
    },
}

impl Change {
    fn new(id: ObjectId, edit: Edit) -> Self {
        Self { id, edit, stays_passable: false, loses_followers: false, falling: Vec::new(), outcome: None }
    }
}

impl Edit {
    /// The object must be no player.
    fn apply(self, id: ObjectId, objects: &mut Objects) {
        match self {
            Self::Nothing => {}
            Self::Toggle => objects.toggle(id),
            Self::Activate(object) => objects.insert_moving(object),
            Self::Rest(object, cells) => objects.insert_resting(RestingObject::new(object, cells)),
            Self::Remove { is_first } => objects.remove(id, is_first),
        }
    }
}

impl Executor<'_, '_> {
    /// Gives the outcome of a [`Command::Move`]. If the view has lacked something, nothing has been changed.
    pub fn run(mut self, command: &Command) -> Result<Option<Outcome>, StepError> {
        self.crowd.begin(self.view, self.state);
        let mut planner = Planner { view: self.view, state: self.state, crowd: self.crowd, events: self.events };
        let change = planner.plan(command)?;
        let outcome = change.outcome;
        if self.view.check().is_ok() {
            self.commit(change);
        }
        Ok(outcome)
    }

    fn commit(&mut self, Change { id, edit, stays_passable, loses_followers, falling, .. }: Change) {
        let Self { view, state, crowd, events } = self;
        let (old_turn, is_gone) = (state.turn_of(id), matches!(edit, Edit::Remove { .. }));
        match (id.player(), edit) {
            (Some(number), Edit::Activate(player)) => state.players[number as usize] = player,
            (_, edit) => edit.apply(id, &mut state.objects),
        }
        match (old_turn, state.turn_of(id)) {
            (Some(_), Some(turn)) => crowd.changed(view, state, turn),
            (None, Some(turn)) => crowd.joined(view, state, turn),
            (Some(turn), None) => crowd.left(turn),
            (None, None) => {}
        }
        if is_gone {
            state.deselect(id);
        }
        if stays_passable {
            state.objects.keep_passable(id);
        }
        if loses_followers {
            steering::lose_followers(view, state, crowd, id, events);
        }
        falling.into_iter().for_each(|number| state.players[number as usize].body.contact = None);
    }
}

/// Works out what a command comes to.
struct Planner<'a, 'w> {
    view: &'a View<'w>,
    state: &'a State,
    crowd: &'a mut Crowd,
    events: &'a mut Vec<Event>,
}

impl Planner<'_, '_> {
    fn plan(&mut self, command: &Command) -> Result<Change, StepError> {
        let id = command.id();
        if let Command::Add(object, placement) = command {
            return self.add(object.clone(), *placement);
        }
        let is_placed = matches!(command, Command::Place { .. });
        let old = self.state.object(self.view, id).filter(|old| old.present || is_placed);
        let old = old.ok_or(StepError::NoObject(id))?;
        let mut change = match *command {
            Command::Remove(_) => self.remove(old),
            Command::SetDoor(_, open) => self.set_door(old, open)?,
            _ => self.alter(old, command)?,
        };
        if change.loses_followers {
            // The commit asks the crowd, and must find all loaded that the crowd needs.
            self.crowd.catch_up(self.view, self.state);
        }
        change.falling = self.players_left_in_the_air(old, &change);
        Ok(change)
    }

    fn alter(&mut self, old: &Object, command: &Command) -> Result<Change, StepError> {
        let (mut object, mut outcome, is_player) = (old.clone(), None, old.id.player().is_some());
        match *command {
            Command::Add(..) | Command::Remove(_) | Command::SetDoor(..) => {}
            Command::Place { at, rotation, placement, .. } => self.relocate(&mut object, &at, rotation, placement)?,
            Command::Move(_, target) => outcome = Some(self.move_toward(&mut object, target)?),
            Command::SetVelocity(_, velocity) => object.body.velocity = velocity,
            Command::SetFlags(_, flags) if is_player => {
                object.set_flags(Flags(flags.0 & Flags::OF_MOVER.0) | old.flags().with(Flags::OF_MOVER, false));
            }
            Command::SetFlags(_, flags) => object.set_flags(flags),
            Command::SetScale(_, scale) => {
                BodySpec { scale, ..old.spec }.validate()?;
                object.set_pose(old.body, old.rotation, scale);
            }
            Command::SetSpin(id, _) | Command::SetTarget(id, _) if is_player => return Err(StepError::IsPlayer(id)),
            Command::SetRunRate(_, rate) => object.run_rate = rate,
            Command::SetSpin(_, spin) => object.spin = spin,
            Command::SetTarget(_, target) => {
                target.map(|id| self.state.object(self.view, id).ok_or(StepError::NoObject(id))).transpose()?;
                object.target = target;
            }
            Command::Steer(_, None) => (object.steering.order, object.steering.stick) = (None, None),
            Command::Steer(id, _) | Command::Stick(id, _) if old.has_stand_in_sphere() => {
                return Err(StepError::NoSpheres(id));
            }
            Command::Steer(_, Some(ref order)) => {
                object.rotation.take_if(|rotation| rotation.is_upright());
                steering::give_order(self.view, self.state, &mut object, order, self.events)?;
            }
            Command::Stick(_, other) => steering::stick_to(self.view, self.state, &mut object, other)?,
        }
        self.validate(&object)?;
        let stays_passable =
            !is_player && old.spec.mover.ethereal && !object.spec.mover.ethereal && self.has_anyone_inside(&object);
        let loses_followers = matches!(command, Command::Place { placement, .. } if *placement != Placement::Forced);
        Ok(Change { stays_passable, loses_followers, outcome, ..self.put(object) })
    }

    fn add(&mut self, mut object: Object, placement: Placement) -> Result<Change, StepError> {
        Argument::Id.require(object.id.player().is_none()).map_err(StepError::Invalid)?;
        let objects = &self.state.objects;
        if objects.get(object.id).is_some() || !objects.hides(object.id) && self.has_first_objects_id(&object) {
            return Err(StepError::IdTaken(object.id));
        }
        // Only players have keys.
        if object.controller == Controller::Keys {
            object.controller = Controller::None;
        }
        (object.present, object.selection) = (true, None);
        self.validate(&object)?;
        let (at, velocity) = (object.body.position, object.body.velocity);
        let placed = self.place(&mut object, &at, placement)?;
        object.body = match placement {
            Placement::Forced => Body { position: placed.position, ..object.body },
            _ => Body { velocity, ..placed },
        };
        let stays_passable = matches!(object.behaviour, Behaviour::Door { .. }) && self.has_anyone_inside(&object);
        Ok(Change { stays_passable, ..self.put(object) })
    }

    fn remove(&mut self, object: &Object) -> Change {
        end_touches(self.view, self.state, object, self.events);
        let edit = if object.id.player().is_some() {
            let mut player = object.clone();
            steering::cancel(&mut player, self.events);
            (player.present, player.selection, player.touches) = (false, None, TouchRecords::default());
            Edit::Activate(player)
        } else {
            Edit::Remove { is_first: object.shape == Shape::Like(object.id) || self.has_first_objects_id(object) }
        };
        Change { loses_followers: true, ..Change::new(object.id, edit) }
    }

    /// Whether the world begins with an object that has this one's id. Any id reads as some landblock's, so only a listed
    /// guid or an id of a landblock close by is looked up: a server's own ids must not load landblocks all over the map.
    fn has_first_objects_id(&self, object: &Object) -> bool {
        let home = self.view.home_of(object.id);
        let is_close = object.cell().landblock().around(1).any(|landblock| landblock == home);
        (is_close || home != object.id.landblock()) && self.view.first_object(object.id).is_some()
    }

    fn set_door(&mut self, door: &Object, open: bool) -> Result<Change, StepError> {
        if !matches!(door.behaviour, Behaviour::Door { .. }) {
            return Err(StepError::NoDoor(door.id));
        }
        let is_open = self.state.objects.is_open(door.id, door.behaviour);
        let closes_on_someone = is_open && !open && is_anyone_inside(self.view, self.state, self.crowd, door.id);
        if is_open == open || closes_on_someone && !self.view.rules().has(Switch::DoorClosesOnBodies) {
            return Ok(Change::new(door.id, Edit::Nothing));
        }
        Ok(Change { stays_passable: closes_on_someone, ..Change::new(door.id, Edit::Toggle) })
    }

    fn has_anyone_inside(&mut self, object: &Object) -> bool {
        let solid = self.view.solid_of(object);
        solid.is_some_and(|solid| overlaps_a_creature(self.view, self.state, self.crowd, object, &solid))
    }

    fn validate(&self, object: &Object) -> Result<(), StepError> {
        object.spec.validate()?;
        object.validate().map_err(StepError::Invalid)?;
        if object.shape != Shape::Spheres {
            let model = self.view.model(object.shape).ok_or(StepError::NoShape(object.shape))?;
            Argument::Shape.require(model.allows_scale(object.spec.scale)).map_err(StepError::Invalid)?;
        }
        // A table that the world lacks would otherwise fail every later tick, and not this command.
        if let Some(id) = object.spec.gait.motion_table() {
            self.view.motion_table(id).ok_or(StepError::MissingMotionTable(id))?;
        }
        Ok(())
    }

    fn relocate(
        &mut self,
        object: &mut Object,
        at: &Position,
        rotation: Option<Rotation>,
        placement: Placement,
    ) -> Result<(), StepError> {
        Argument::Rotation.require(rotation.as_ref().is_none_or(is_rotation)).map_err(StepError::Invalid)?;
        let mut body = Body { velocity: object.body.velocity, ..self.place(object, at, placement)? };
        // A server forces a walker to wherever its client reports, and that must not be a fall and a landing.
        if placement == Placement::Forced && object.body.is_grounded() {
            let others = self.crowd.near(self.view, self.state, object, &body.position, object.mover().foot.radius);
            let around = Surroundings::among(self.view, &self.state.objects, others);
            body.contact = stand_within(around, &object.mover(), body.position, RESTING).and_then(|body| body.contact);
        }
        if object.present {
            note_move(self.events, object.id, &object.body, &body);
        }
        object.set_pose(body, rotation.filter(|_| object.id.player().is_none()), object.spec.scale);
        object.present = true;
        if placement != Placement::Forced {
            steering::cancel(object, self.events);
        }
        Ok(())
    }

    /// The body at rest that `object` gets when it is put at `at`. It reports what the object touches there.
    fn place(&mut self, object: &mut Object, at: &Position, placement: Placement) -> Result<Body, StepError> {
        Argument::Position.require(is_in_range(at.origin)).map_err(StepError::Invalid)?;
        let (view, failure) = (self.view, || StepError::of_failed_placement(self.view, at));
        if placement == Placement::Forced {
            let is_in_named_cell =
                view.cell(at.cell).is_some_and(|cell| cell.indoor.is_some() || cell.contains(at.origin));
            let position = if is_in_named_cell { Some(*at) } else { at.rehomed().filter(|_| !at.cell.is_indoor()) };
            return position.filter(|position| view.cell(position.cell).is_some()).map(Body::at).ok_or_else(failure);
        }
        let room = find_room(view, self.state, self.crowd, object, at, placement, &mut Quiet).ok_or_else(failure)?;
        self.report(object, &room.collisions);
        Ok(room.body)
    }

    fn move_toward(&mut self, object: &mut Object, target: Vec3) -> Result<Outcome, StepError> {
        Argument::Target.require(is_within_reach(target)).map_err(StepError::Invalid)?;
        let (before, mover, log) = (object.body, object.mover(), RefCell::<MoveLog>::default());
        let others = self.crowd.near_move(self.view, self.state, object, target - object.origin());
        let (around, mut body) = (Surroundings::among(self.view, &self.state.objects, others).of(object, &log), before);
        // The caller sees what the world lacked, and tries again.
        let outcome =
            Move::at_once(&object.spec, &mover, &before, target).make(around, &mut body, |_| None, &mut Quiet);
        note_move(self.events, object.id, &before, &body);
        if outcome.ok {
            self.report(object, &Collisions::new(log.into_inner(), &outcome, &before, &body));
        }
        object.body = body;
        Ok(outcome)
    }

    fn report(&mut self, object: &mut Object, collisions: &Collisions) {
        if let Some(reported) = collisions.report(self.view, self.state, object, self.events) {
            reported.apply_to(object);
        }
    }

    /// Stores `object` among the players, the moving objects or the resting ones, whichever it now belongs to.
    fn put(&self, mut object: Object) -> Change {
        steering::choose_controller(&mut object);
        let id = object.id;
        if object.controller == Controller::None {
            let cells = self.view.cells_of(&object);
            Change::new(id, Edit::Rest(object, cells))
        } else {
            Change::new(id, Edit::Activate(object))
        }
    }

    /// The players who stand on `old`, the object as it is before the command, and would have no ground after it.
    fn players_left_in_the_air(&mut self, old: &Object, change: &Change) -> Vec<u32> {
        let (view, mut standing) = (self.view, Vec::new());
        let can_carry = old.controller == Controller::None && !change.stays_passable && !self.state.players.is_empty();
        let solid = (can_carry && view.rules().has(Switch::FallWhenSupportGoes)).then(|| view.solid_of(old)).flatten();
        let Some(solid) = solid else { return Vec::new() };
        self.crowd.visit_near(view, self.state, &solid, |player| {
            let foot = player.mover().foot_at(&player.body.position).moved(solid.home.offset_of(player.cell()));
            if player.body.is_grounded() && solid.bounds.meets(&Aabb::of_sphere(&foot).grown(SUPPORT_MARGIN)) {
                standing.extend(player.id.player());
            }
        });
        if !standing.is_empty() {
            let mut after = self.state.objects.without_moving();
            change.edit.clone().apply(change.id, &mut after);
            standing.retain(|&number| {
                let player = &self.state.players[number as usize];
                stand(Surroundings::alone(view, &after), &player.mover(), player.body.position).is_none()
            });
        }
        standing
    }
}
