//! The tracks of objects: whatever a run adds, moves, changes, opens, picks up or removes.

use std::collections::BTreeMap;
use std::sync::Arc;

use doorstep_physics::geometry::{Cylinder, Sphere};
use doorstep_physics::math::{Fx, Rotation, Vec3};
use doorstep_physics::stream::Simulation;
use doorstep_physics::tick::{Command, State};
use doorstep_physics::world::{
    Body, Form, Object, ObjectId, Objects, Position, Shape, SolidKind, Surface, View, World,
};

use super::{Changes, Followed};
use crate::{Flow, Observer, RunError, Tick};

/// An added object is tracked once it is within this distance of a followed body along each axis, in metres.
const NEAR: Fx = Fx::int(64);
/// Resting objects near the followed bodies are looked for once in this many ticks.
const SEARCH_INTERVAL: u32 = 30;
/// At most this many objects are tracked.
const MAX_OBJECTS: usize = 4096;
/// Beyond this many poses in all, an object that has moved in the last second gets no new one.
const DETAILED_POSES: usize = 100_000;
/// Beyond this many poses in all, only the end of an object is noted.
const MAX_POSES: usize = 200_000;
/// At most this many commands are listed.
const MAX_COMMANDS: usize = 4096;

/// One object through a run.
#[derive(Clone, Debug)]
pub struct ObjectTrack {
    /// The object's id. If the world began with it, this track stands for what the landblock has.
    pub id: ObjectId,
    /// What the object is called.
    pub name: Option<Arc<str>>,
    /// The object's surfaces in its own space, at scale 1. An object with no solid has a sphere in their place.
    pub surfaces: Vec<Surface>,
    /// Where the object is, whenever it is in the world.
    pub poses: Changes<ObjectPose>,
    shape: Shape,
}

/// How an object stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ObjectPose {
    /// Where the object's origin is.
    pub position: Position,
    /// How the object is turned.
    pub rotation: Rotation,
    /// How much the object is enlarged.
    pub scale: Fx,
    /// The object is in a body's way. An open door, an item or an ethereal object is not.
    pub is_solid: bool,
}

impl ObjectPose {
    /// The pose of `object`, unless it has been picked up.
    fn of(object: &Object, objects: &Objects) -> Option<Self> {
        let Object { id, behaviour, .. } = *object;
        let is_solid = SolidKind::Object { id, behaviour, flags: object.flags(), is_first: false }.is_present(objects);
        let (position, rotation, scale) = (object.body.position, object.frame().rotation, object.spec.scale);
        objects.holder(id).is_none().then_some(Self { position, rotation, scale, is_solid })
    }

    /// Takes a surface from the object's own space to the coordinates of its landblock.
    pub fn place(&self, surface: &Surface) -> Surface {
        let point = |point: Vec3| self.position.origin + self.rotation.apply(point * self.scale);
        let form = match &surface.form {
            Form::Polygon { id, corners, normal } => {
                let corners = corners.iter().copied().map(point).collect();
                Form::Polygon { id: *id, corners, normal: self.rotation.apply(*normal) }
            }
            &Form::Cylinder(Cylinder { base, radius, height }) => {
                Form::Cylinder(Cylinder { base: point(base), radius: radius * self.scale, height: height * self.scale })
            }
            &Form::Sphere(Sphere { centre, radius }) => {
                Form::Sphere(Sphere { centre: point(centre), radius: radius * self.scale })
            }
        };
        Surface { part: surface.part, form }
    }
}

/// A command that was carried out.
#[derive(Clone, Debug)]
pub struct CommandEvent {
    /// The tick after which the command acted.
    pub tick: u32,
    /// What the command did, such as `adds` or `opens`.
    pub verb: &'static str,
    /// The object that the command named.
    pub object: ObjectId,
    /// Where that object was once the commands of the tick had acted, or where it was last.
    pub position: Position,
}

/// An observer that gathers an [`ObjectTrack`] for each object that is not as the world has it. Of those that commands
/// add, it takes only the ones that come near a followed body, since a server adds many.
#[derive(Clone, Debug, Default)]
pub struct ObjectTracker {
    /// The bodies that have tracks of their own, or none for all objects wherever they are.
    bodies: Vec<Followed>,
    tracks: Vec<ObjectTrack>,
    /// The index of the latest track of each id.
    indices: BTreeMap<ObjectId, usize>,
    poses: usize,
    commands: Vec<CommandEvent>,
}

impl ObjectTracker {
    /// Tracks what comes near these players or moving objects. The default tracks objects wherever they are.
    pub fn near(bodies: &[Followed]) -> Self {
        Self { bodies: bodies.to_vec(), ..Self::default() }
    }

    /// The first commands that named a tracked object or a player, in order.
    pub fn commands(&self) -> &[CommandEvent] {
        &self.commands
    }

    /// What the tracked object with this id is called, if anything.
    pub fn name_of(&self, id: ObjectId) -> Option<&str> {
        self.tracks[*self.indices.get(&id)?].name.as_deref()
    }

    /// The tracks, in the order in which their objects were first noticed.
    pub fn finish(self) -> Vec<ObjectTrack> {
        self.tracks
    }

    fn followed<'s>(&self, state: &'s State) -> impl Iterator<Item = Position> + use<'s, '_> {
        let bodies =
            self.bodies.iter().filter_map(|body| state.active_object(body.id).filter(|object| body.is(object)));
        bodies.filter(|object| object.present).map(|object| object.body.position)
    }

    fn is_near(&self, state: &State, object: &Object) -> bool {
        let is_near =
            |player: Position| (object.body.position.origin_in(player.cell) - player.origin).max_abs() <= NEAR;
        self.bodies.is_empty() || self.followed(state).any(is_near)
    }

    /// Notes how the object with this id stands in `state`, from `tick` on.
    fn update(&mut self, world: &World, state: &State, tick: u32, id: ObjectId) {
        let objects = &state.objects;
        let first = || world.get(world.home_of(id))?.first_object(id).map(|first| &first.object);
        let object = if objects.hides(id) { objects.get(id) } else { first() };
        let object = object.filter(|object| !self.bodies.iter().any(|body| body.is(object)));
        if !self.indices.contains_key(&id)
            && let Some(first) = first()
        {
            self.start_track(world, first, ObjectPose::of(first, &Objects::UNTOUCHED));
        }
        if let Some(object) = object {
            let known = self.indices.get(&id).map(|&index| (self.tracks[index].shape, &self.tracks[index].name));
            if known != Some((object.shape, &object.name)) && (known.is_some() || self.is_near(state, object)) {
                self.set_pose(id, tick, None);
                self.start_track(world, object, None);
            }
        }
        self.set_pose(id, tick, object.and_then(|object| ObjectPose::of(object, objects)));
    }

    /// Begins a track for `object`, which stands as `pose` says from the start of the run.
    fn start_track(&mut self, world: &World, object: &Object, pose: Option<ObjectPose>) {
        self.indices.remove(&object.id);
        if self.tracks.len() < MAX_OBJECTS {
            let surfaces = world.ask(|view| own_surfaces(view, object)).unwrap_or_default();
            let (id, name, mut poses) = (object.id, object.name.clone(), Changes::default());
            poses.set(0, pose);
            self.poses += poses.all().len();
            self.indices.insert(id, self.tracks.len());
            self.tracks.push(ObjectTrack { id, name, surfaces, poses, shape: object.shape });
        }
    }

    fn set_pose(&mut self, id: ObjectId, tick: u32, pose: Option<ObjectPose>) {
        let Some(poses) = self.indices.get(&id).map(|&index| &mut self.tracks[index].poses) else { return };
        let has_just_moved = poses.all().last().is_some_and(|&(since, _)| tick < since + SEARCH_INTERVAL);
        let limit = if has_just_moved { DETAILED_POSES } else { MAX_POSES };
        if pose.is_none() || self.poses < limit {
            self.poses -= poses.all().len();
            poses.set(tick, pose);
            self.poses += poses.all().len();
        }
    }

    /// Tracks the added objects that rest near the followed bodies.
    fn search(&mut self, world: &World, state: &State) {
        let landblocks = self.followed(state).flat_map(|player| player.cell.landblock().around(1));
        let resting = landblocks.flat_map(|id| state.objects.resting_in_landblock(id)).map(|resting| &resting.object);
        let new: Vec<_> = resting.filter(|it| !self.indices.contains_key(&it.id) && self.is_near(state, it)).collect();
        new.into_iter().for_each(|object| self.update(world, state, state.tick, object.id));
    }

    fn note_command(&mut self, before: &State, command: &Command) {
        let id = command.id();
        let position = match id.player() {
            Some(number) => before.players.get(number as usize).map(|player| player.body.position),
            None => self.indices.get(&id).and_then(|&index| {
                self.tracks[index].poses.all().iter().rev().find_map(|(_, pose)| Some(pose.as_ref()?.position))
            }),
        };
        let verb = match command {
            Command::Add(..) => "adds",
            Command::Remove(_) => "removes",
            Command::Place { .. } => "places",
            Command::Move(..) => "moves",
            Command::SetVelocity(..) => "launches",
            Command::Steer(_, Some(_)) | Command::Stick(..) => "orders",
            Command::Steer(_, None) => "stops",
            Command::SetDoor(_, true) => "opens",
            Command::SetDoor(_, false) => "closes",
            _ => "changes",
        };
        if let Some(position) = position.filter(|_| self.commands.len() < MAX_COMMANDS) {
            self.commands.push(CommandEvent { tick: before.tick, verb, object: id, position });
        }
    }
}

impl Observer for ObjectTracker {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        let (world, state) = (simulation.streamer().world(), simulation.state());
        let objects = &state.objects;
        let changed = objects.resting_and_removed().map(|(id, _)| id).chain(objects.moving().iter().map(|it| it.id));
        changed.chain(used_objects(objects)).for_each(|id| self.update(world, state, state.tick, id));
        Ok(Flow::Continue)
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        let (world, state) = (tick.simulation.streamer().world(), tick.state());
        for command in tick.commands {
            if command.id().player().is_none() {
                self.update(world, tick.before, state.tick, command.id());
            }
            self.note_command(tick.before, command);
        }
        let (was, now) = (&tick.before.objects, &state.objects);
        if (&was.toggled, &was.closing, &was.taken) != (&now.toggled, &now.closing, &now.taken) {
            used_objects(was).chain(used_objects(now)).for_each(|id| self.update(world, state, state.tick, id));
        }
        was.moving().iter().for_each(|object| self.update(world, state, state.tick, object.id));
        let has_arrived = |body: &Followed| {
            tick.adds(body.id) || tick.turn_of(body.id).is_some_and(|turn| turn.report.placed.is_some())
        };
        if now.has_changes() && (state.tick.is_multiple_of(SEARCH_INTERVAL) || self.bodies.iter().any(has_arrived)) {
            self.search(world, state);
        }
        Ok(Flow::Continue)
    }
}

/// The doors that are not as they began, and the items that have been picked up.
fn used_objects(objects: &Objects) -> impl Iterator<Item = ObjectId> {
    objects.toggled.iter().chain(&objects.closing).copied().chain(objects.taken.iter().map(|&(item, _)| item))
}

/// The surfaces that `object` would have at the origin, facing north, at scale 1.
fn own_surfaces(view: &View<'_>, object: &Object) -> Vec<Surface> {
    let mut plain = object.clone();
    plain.body = Body::at(Position::new(object.cell(), Vec3::ZERO));
    (plain.rotation, plain.spec.scale) = (None, Fx::ONE);
    match view.solid_of(&plain) {
        Some(solid) => solid.surfaces().collect(),
        None => vec![Surface { part: 0, form: Form::Sphere(plain.spec.mover.foot) }],
    }
}
