//! A body that tries moves in a world of its own, where every door is open that anyone can open.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use doorstep_physics::geometry::{Aabb, Ray};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::{SimError, Simulation, WorldSource};
use doorstep_physics::tick::{BodySpec, InputEvent, InputFrame, Start, TICKS_PER_SECOND};
use doorstep_physics::transition::Body;
use doorstep_physics::world::Object;
use doorstep_physics::world::{Behaviour, CellId, Gait, LandblockId, ObjectId, Objects, Position, Wall};

use doorstep_physics::tick::EventKind;
use doorstep_physics::world::{FirstObject, Mechanism, MechanismState, Role};

use super::chart::Jump;
use super::launch::Launch;
use super::steer::{GiveUp, Steering, look_along};

/// The most ticks of one walk.
const MAX_WALK_TICKS: u32 = 3000;
/// A body that has not come to rest in this many ticks is taken to be falling out of the world.
const MAX_REST_TICKS: u32 = 20 * TICKS_PER_SECOND;

/// Whether two positions of the feet count as one. On a stair, the same x and y can be on either of two treads.
pub(crate) fn is_same_position(spec: &BodySpec, one: Vec3, other: Vec3) -> bool {
    let way = one - other;
    way.horizontal().length_squared() <= const { Fx::lit("0.06") }.squared() && way.z.abs() <= layer(spec)
}

/// Floors that are one above the other are further apart than this, or the body has no room between them.
pub(super) fn layer(spec: &BodySpec) -> Fx {
    spec.mover.foot.radius * spec.scale * 5 / 4
}

/// Whether an object is in the way of some players and not of others: a door that not everyone can open by hand, or a
/// creature that can be killed.
pub(super) fn is_gate(object: &Object, mechanism: &Mechanism) -> bool {
    let opens_for_all = mechanism.by_hand && mechanism.is_active && mechanism.responds && mechanism.lock.is_none();
    is_shut_door(object) && !opens_for_all || mechanism.can_be_killed && !object.spec.mover.ethereal
}

fn is_shut_door(object: &Object) -> bool {
    matches!(object.behaviour, Behaviour::Door { starts_open: false, .. })
}

/// A body in a simulation of its own, for trying out moves. Its points are in the coordinates of one landblock.
pub(crate) struct Walker {
    simulation: Simulation,
    home: LandblockId,
    pub spec: BodySpec,
    /// The cells that the walker needed and that could not be read, each with the cause.
    pub broken: BTreeMap<CellId, String>,
    /// The plates and portals that it has run into.
    pub activated: BTreeSet<ObjectId>,
    /// A move that runs into one of these fails.
    portals: BTreeSet<ObjectId>,
    /// The objects with every gate in the way.
    usual: Objects,
    /// The objects as they are to stay, whatever plate the body steps on.
    kept: Objects,
}

impl Walker {
    pub fn new(world: &Arc<dyn WorldSource>, spec: BodySpec, home: LandblockId) -> Self {
        let mut simulation = Simulation::new(world.clone());
        let (objects, mut portals) = (&mut simulation.state_mut().objects, BTreeSet::new());
        for landblock in home.around(1).filter_map(|id| world.landblock(id)) {
            for FirstObject { object, mechanism, .. } in &landblock.contents().first_objects {
                let mechanism = mechanism.as_deref();
                if is_shut_door(object) && !mechanism.is_some_and(|mechanism| is_gate(object, mechanism)) {
                    objects.toggle(object.id);
                }
                portals.extend(
                    mechanism.filter(|it| it.role == Role::Portal && it.destination.is_some()).map(|_| object.id),
                );
            }
        }
        if !portals.is_empty() {
            // A portal only notes the body, and never loads the place that it leads to.
            objects.set_mechanism(MechanismState {
                ticks_left: u32::MAX,
                ..MechanismState::first(ObjectId::of_player(0))
            });
        }
        let (usual, kept) = (objects.clone(), objects.clone());
        // A chart is made with the steady gait, whatever the gait of the body that will follow it.
        let spec = BodySpec { gait: Gait::Steady, ..spec };
        Self { simulation, home, spec, broken: BTreeMap::new(), activated: BTreeSet::new(), portals, usual, kept }
    }

    /// Makes the walker's world hold the objects that commands have added or moved, as far as they are at rest, and not
    /// those that they have removed.
    pub fn adopt(&mut self, objects: &Objects) {
        let own = &mut self.simulation.state_mut().objects;
        own.copy_resting_from(objects);
        for object in objects.resting_and_removed().filter_map(|(_, resting)| Some(&resting?.object)) {
            if matches!(object.behaviour, Behaviour::Door { .. }) && !own.is_open(object.id, object.behaviour) {
                own.toggle(object.id);
            }
        }
        (self.usual, self.kept) = (own.clone(), own.clone());
    }

    /// Takes these gates out of the way, and puts all others back.
    pub fn clear_away(&mut self, gates: &[&Object]) {
        self.kept.clone_from(&self.usual);
        for gate in gates {
            if is_shut_door(gate) { self.kept.toggle(gate.id) } else { self.kept.remove(gate.id, true) }
        }
        self.simulation.state_mut().objects.clone_from(&self.kept);
    }

    /// The boxes around the [adopted](Self::adopt) objects that stand outdoors in a landblock, in its coordinates.
    pub fn adopted_outdoors(&mut self, landblock: LandblockId) -> Vec<Aabb> {
        let (streamer, state) = self.simulation.streamer_and_state();
        let boxes = streamer.ask(|view| {
            let solids = view.changed_solids_in(&state.objects, landblock);
            solids.filter(|solid| !solid.home.is_indoor()).map(|solid| solid.bounds).collect()
        });
        boxes.unwrap_or_default()
    }

    pub fn body(&self) -> Body {
        self.simulation.state().players[0].body
    }

    pub fn feet(&self) -> Vec3 {
        self.simulation.state().players[0].body.position.origin_in(self.home.cell(1))
    }

    pub fn put(&mut self, body: Body) {
        let players = &mut self.simulation.state_mut().players;
        players.clear();
        players.push(Object::player(self.spec, body));
    }

    /// Puts the body at `at`, or as near as there is room, and says whether it comes to rest.
    pub fn spawn(&mut self, at: Position) -> bool {
        self.simulation.state_mut().players.clear();
        let added = self.simulation.add_player(self.spec, Start::Spawn(at));
        self.note(added).is_some() && self.rest()
    }

    /// Runs straight at a point until it arrives, is blocked or falls, and says whether it then comes to rest.
    pub fn walk_toward(&mut self, point: Vec3) -> bool {
        let mut steering = Steering::new(GiveUp::AtOnce);
        for _ in 0..MAX_WALK_TICKS {
            let frame = steering.next_frame(self.player(), true, (point - self.feet()).horizontal());
            let Some(frame) = frame.filter(|_| self.player().body.is_grounded()) else { break };
            if !self.step(frame) {
                return false;
            }
        }
        self.rest()
    }

    /// Whether a straight walk ends on `point`.
    pub fn walk_to(&mut self, point: Vec3) -> bool {
        self.walk_toward(point) && is_same_position(&self.spec, self.feet(), point)
    }

    /// Jumps, with more skill than its own if the jump asks for that, and says whether it then comes to rest.
    pub fn jump(&mut self, jump: Jump) -> bool {
        let (way, run_rate) = (Vec3::from(jump.aim) - self.feet(), self.spec.run_rate());
        let spec = BodySpec { jump_skill: self.spec.jump_skill.max(jump.skill), ..self.spec };
        let Launch { power, forward, .. } = Launch::of(&jump, &spec, run_rate, self.feet());
        self.simulation.state_mut().players[0].spec = spec;
        let (look, events) = (look_along(self.player(), way), vec![InputEvent::Jump(power)]);
        self.step(InputFrame { forward, look, run: true, events, ..InputFrame::IDLE }) && self.rest()
    }

    /// Whether the body can use the object from where it stands.
    pub fn can_use(&mut self, id: ObjectId, kind: Behaviour) -> bool {
        let objects = self.simulation.state().objects.clone();
        // A door is tried shut, as the player will find it.
        if matches!(kind, Behaviour::Door { starts_open: false, .. }) && objects.is_open(id, kind) {
            self.simulation.state_mut().objects.toggle(id);
        }
        let events = vec![InputEvent::Select(Some(id)), InputEvent::Use];
        let stepped = self.simulation.step(&[InputFrame { events, ..InputFrame::IDLE }]);
        let used = self.note(stepped).is_some() && self.simulation.reports()[0].used.is_some();
        self.simulation.state_mut().objects = objects;
        used
    }

    /// The first polygon on the line between two points, of which the first is in or near `cell`.
    pub fn wall_between(&mut self, cell: CellId, from: Vec3, to: Vec3) -> Option<Wall> {
        let ray = Ray { origin: from + cell.landblock().offset_of(self.home), direction: (to - from).normalized()? };
        let (streamer, state) = self.simulation.streamer_and_state();
        let wall = streamer.ask(|view| view.wall_distance(&state.objects, cell, &ray, (to - from).length()));
        wall.ok().flatten()
    }

    /// Waits until the body stands still on the ground, and says whether it does.
    pub fn rest(&mut self) -> bool {
        for _ in 0..MAX_REST_TICKS {
            let body = self.body();
            if body.is_grounded() && body.velocity == Vec3::ZERO {
                return true;
            } else if !self.step(InputFrame::IDLE) {
                break;
            }
        }
        false
    }

    pub fn player(&self) -> &Object {
        &self.simulation.state().players[0]
    }

    fn step(&mut self, frame: InputFrame) -> bool {
        let stepped = self.simulation.step(&[frame]);
        let mut events = self.simulation.events().iter();
        let activated =
            events.find_map(|event| if let EventKind::Activated(id) = event.kind { Some(id) } else { None });
        if let Some(id) = activated {
            self.activated.insert(id);
            self.simulation.state_mut().objects.clone_from(&self.kept);
        }
        self.note(stepped).is_some() && activated.is_none_or(|id| !self.portals.contains(&id))
    }

    fn note<T>(&mut self, result: Result<T, SimError>) -> Option<T> {
        match result {
            Ok(value) => return Some(value),
            Err(SimError::Broken { cell, message }) => drop(self.broken.insert(cell, message)),
            Err(_) => {}
        }
        None
    }
}
