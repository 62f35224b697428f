//! Works locks, levers, plates and portals, after all have moved. It stands above the physics: it sees what players
//! used and touched, and it opens doors, hands out keys and places players.

use super::crowd::Crowd;
use super::doors::{set_door, use_door};
use super::orientation::Facing;
use super::turn::Turn;
use super::{Event, EventKind, Refusal, Report, State, TICKS_PER_SECOND};
use crate::geometry::Sphere;
use crate::math::Fx;
use crate::probe::Quiet;
use crate::world::{
    Behaviour, CellLookup, Lock, Mechanism, MechanismState, Object, ObjectId, Position, Role, Solid, SolidKind, View,
};

/// A player must wait this many ticks between portals: 3.5 s.
const PORTAL_WAIT: u32 = TICKS_PER_SECOND * 7 / 2;
/// One activation is passed on to at most this many objects.
pub const MAX_CHAIN: usize = 64;
/// A body that stands on something solid, or leans on it, is this near to it, in metres.
const TOUCH_MARGIN: Fx = Fx::lit("0.02");

pub(super) struct Mechanisms<'a, 'w> {
    pub view: &'a View<'w>,
    pub state: &'a mut State,
    /// The state when the tick began.
    pub before: &'a State,
    pub crowd: &'a mut Crowd,
    pub reports: &'a mut [Report],
    pub events: &'a mut Vec<Event>,
}

impl<'w> Mechanisms<'_, 'w> {
    pub fn run(&mut self) {
        self.count_down();
        for index in 0..self.events.len() {
            if let Event { object, kind: EventKind::Used(used) } = self.events[index]
                && let Some(player) = object.player()
                && self.mechanism(used).is_some()
            {
                self.activate_chain(player as usize, used, true);
            }
        }
        for player in 0..self.state.players.len() {
            if let Some(touched) = self.newly_touched(player) {
                self.activate_chain(player, touched, false);
            }
        }
    }

    fn mechanism(&self, id: ObjectId) -> Option<&'w Mechanism> {
        self.view.mechanism(self.view.object(&self.state.objects, id)?)
    }

    /// Returns to its first state whatever has run out of time.
    fn count_down(&mut self) {
        for index in (0..self.state.objects.mechanisms().len()).rev() {
            let state = self.state.objects.mechanisms()[index];
            match state.ticks_left {
                0 => {}
                1 => {
                    self.state.objects.set_mechanism(MechanismState::first(state.id));
                    if self.state.objects.toggled.binary_search(&state.id).is_ok()
                        && let Some(Behaviour::Door { starts_open, .. }) =
                            self.view.object(&self.state.objects, state.id).map(|door| door.behaviour)
                    {
                        set_door(self.view, self.state, self.crowd, state.id, starts_open);
                    }
                }
                left => self.state.objects.set_mechanism(MechanismState { ticks_left: left - 1, ..state }),
            }
        }
    }

    /// The plate or portal that a player has run into in this tick, if any.
    fn newly_touched(&self, number: usize) -> Option<ObjectId> {
        let (player, was) = (&self.state.players[number], self.before.players.get(number)?);
        if self.reports[number].attempt.is_none() || self.reports[number].placed == Some(true) {
            return None;
        }
        let touches = |player: &Object, solid: &Solid| {
            let offset = solid.home.offset_of(player.cell());
            let mut spheres = player.mover().spheres_at(&player.body.position);
            spheres
                .any(|sphere| solid.overlaps(&Sphere { radius: sphere.radius + TOUCH_MARGIN, ..sphere.moved(offset) }))
        };
        let objects = &self.state.objects;
        let first = self.view.obstacles(&self.view.cell(player.cell())?).iter().map(|obstacle| &obstacle.solid);
        let changed = objects.resting_in_cell(player.cell()).iter().filter_map(|one| self.view.resting_solid(one));
        first.filter(|solid| !solid.kind.is_hidden(objects)).chain(changed).find_map(|solid| {
            let SolidKind::Object { id, .. } = solid.kind else { return None };
            (self.mechanism(id)?.by_touch && touches(player, solid) && !touches(was, solid)).then_some(id)
        })
    }

    /// Activates `first`, then its targets, and so on. Each is activated once at most.
    fn activate_chain(&mut self, player: usize, first: ObjectId, is_by_hand: bool) {
        let mut chain = arrayvec::ArrayVec::<ObjectId, MAX_CHAIN>::from_iter([first]);
        let mut next = 0;
        while let Some(&id) = chain.get(next) {
            for &target in self.activate(player, id, is_by_hand && next == 0) {
                if !chain.contains(&target) && !chain.is_full() {
                    chain.push(target);
                }
            }
            next += 1;
        }
    }

    /// Gives the objects that the activation is passed on to.
    fn activate(&mut self, player: usize, id: ObjectId, is_by_hand: bool) -> &'w [ObjectId] {
        let Some(object) = self.view.object(&self.state.objects, id) else { return &[] };
        let (behaviour, at, own) = (object.behaviour, object.body.position, self.state.objects.mechanism_state(id));
        let Some(mechanism) = self.view.mechanism(object) else {
            // A lever can work a plain door.
            if matches!(behaviour, Behaviour::Door { .. }) {
                use_door(self.view, self.state, self.crowd, &self.before.objects, id, behaviour);
            }
            return &[];
        };
        let is_trigger = matches!(mechanism.role, Role::Lever | Role::Plate);
        if !mechanism.is_active || is_trigger && own.ticks_left > 0 {
            self.note(player, EventKind::Refused(id, Refusal::NotReady));
            return &[];
        }
        let is_open = self.state.objects.is_open(id, behaviour);
        if let Some(lock) = mechanism.lock.as_ref().filter(|_| !own.is_unlocked)
            && !lock.is_free_from(&self.state.players[player].body.position, &at)
            && !(is_by_hand && !is_open && self.unlock(player, id, lock))
        {
            self.note(player, EventKind::Refused(id, Refusal::Locked));
            return &mechanism.targets;
        }
        self.note(player, EventKind::Activated(id));
        if let Some(ticks_left) = mechanism.reset_ticks {
            let objects = &mut self.state.objects;
            objects.set_mechanism(MechanismState { ticks_left, ..objects.mechanism_state(id) });
        }
        if mechanism.responds {
            self.respond(player, id, behaviour, mechanism);
        }
        &mechanism.targets
    }

    fn respond(&mut self, player: usize, id: ObjectId, behaviour: Behaviour, mechanism: &Mechanism) {
        if matches!(behaviour, Behaviour::Door { .. }) {
            use_door(self.view, self.state, self.crowd, &self.before.objects, id, behaviour);
        }
        for &key in &mechanism.contents {
            if self.view.object(&self.state.objects, key).is_some() {
                self.state.objects.take(key, player as u32);
            }
        }
        if mechanism.role == Role::Portal {
            let sent = self.send(player, mechanism.destination);
            self.note(
                player,
                sent.map_or_else(|refusal| EventKind::Refused(id, refusal), |()| EventKind::TookPortal(id)),
            );
        }
    }

    /// Opens a lock with a key that the player holds, and says whether there was one.
    fn unlock(&mut self, player: usize, id: ObjectId, lock: &Lock) -> bool {
        let held = self.state.objects.taken.iter().filter(|&&(_, holder)| holder as usize == player);
        let keys = held.filter_map(|&(item, _)| Some((item, self.mechanism(item)?.key.as_ref()?)));
        let Some((item, key)) = keys.filter(|(_, key)| lock.takes(key)).min_by_key(|(_, key)| key.opens_any_lock)
        else {
            return false;
        };
        let turn = self.state.turn_of(item);
        let objects = &mut self.state.objects;
        objects.set_mechanism(MechanismState { is_unlocked: true, ..objects.mechanism_state(id) });
        let uses = objects.mechanism_state(item).uses.saturating_add(1);
        match key.uses {
            Some(most) if uses >= most => {
                objects.remove(item, true);
                turn.into_iter().for_each(|turn| self.crowd.left(turn));
                self.crowd.begin(self.view, self.state);
            }
            Some(_) => objects.set_mechanism(MechanismState { uses, ..MechanismState::first(item) }),
            None => {}
        }
        self.note(player, EventKind::Unlocked(id));
        true
    }

    /// Puts a player at a portal's destination.
    fn send(&mut self, number: usize, destination: Option<Position>) -> Result<(), Refusal> {
        let id = self.state.players[number].id;
        if self.state.objects.mechanism_state(id).ticks_left > 0 {
            return Err(Refusal::NotReady);
        }
        // The move that led into the portal says nothing of where the body is afterwards.
        let mut report = Report { used: self.reports[number].used, ..Report::default() };
        Turn {
            view: self.view,
            state: self.state,
            objects_before: &self.before.objects,
            crowd: self.crowd,
            sink: &mut Quiet,
            events: self.events,
            number: number as u32,
            report: &mut report,
            facing: Facing::NORTH,
        }
        .arrive(&destination.ok_or(Refusal::LeadsNowhere)?);
        if report.placed != Some(true) {
            return Err(Refusal::LeadsNowhere);
        }
        self.reports[number] = report;
        self.state.players[number].selection = None;
        self.state.objects.set_mechanism(MechanismState { ticks_left: PORTAL_WAIT, ..MechanismState::first(id) });
        Ok(())
    }

    fn note(&mut self, player: usize, kind: EventKind) {
        self.events.push(Event { object: ObjectId::of_player(player as u32), kind });
    }
}
