//! Travelling among solid players.
//!
//! Each traveller plans as if it were alone, and follows that route until it is about to touch someone. It then waits for
//! one who is on the move, and goes round one who is not. Where there is no way round, as when two meet in a doorway,
//! the one who set out later steps out of the other's path and lets it pass.

use std::collections::BTreeMap;

use doorstep_physics::math::Fx;
use doorstep_physics::stream::printable;
use doorstep_physics::tick::{InputEvent, InputFrame, TICKS_PER_SECOND};
use doorstep_physics::world::Position;

use super::goal::{Footprint, Goal, GoalKind};
use super::router::{Request, Router, Scope, distance, is_solid};
use super::{NameOf, describe};
use crate::script::follow::Route;

/// A traveller gives up after this many ticks without getting closer. Waiting for an earlier traveller does not count.
const MAX_STALLED_TICKS: u32 = 60 * TICKS_PER_SECOND;
/// A waiting traveller looks again after this many ticks.
const WAIT_TICKS: u32 = 8;
/// After this many looks in which nobody has moved, only one look in as many searches again.
const IDLE_LOOKS: u32 = 16;
/// A traveller stops this far short of where it would touch someone, in metres.
const STOPPING_DISTANCE: Fx = Fx::lit("0.75");
/// One who steps aside leaves this gap to the path of the one who passes, in metres.
const PASSING_GAP: Fx = Fx::lit("0.1");
/// Another traveller will soon be gone, so a way round one is taken only if it adds no more than this many ticks.
const MAX_EXTRA_TICKS: usize = 3 * TICKS_PER_SECOND as usize;

/// The players who are on a `travel`.
#[derive(Clone, Default)]
pub(super) struct Traffic {
    travellers: BTreeMap<usize, Traveller>,
    /// The travellers' numbers, in order of right of way.
    order: Vec<usize>,
}

#[derive(Clone)]
struct Traveller {
    goal: Goal,
    /// Where the traveller's latest route to the goal leads, tick by tick.
    path: Vec<Position>,
    state: State,
    /// The tick until which the traveller stands still.
    wait_until: u32,
    /// The fewest ticks that the traveller has been from its goal.
    best_ticks: usize,
    /// The tick at which the traveller gives up, unless it has got closer.
    deadline: u32,
    /// Where everybody was when the traveller last looked, and how many looks in a row have found them there.
    last_seen: (Vec<Position>, u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Moving,
    /// The traveller stands until this player is out of its way.
    BlockedBy(usize),
    /// The traveller is getting out of the way of the player with this number, or stands aside until they pass.
    YieldingTo(usize),
}

/// What a traveller does next.
enum Decision {
    Go(Route),
    StepAside(Route, usize),
    Wait(State),
}

impl Traffic {
    /// Notes that a player has set out.
    pub fn begin(&mut self, player: usize, goal: Goal, tick: u32) {
        self.retain(|other| other != player);
        let traveller = Traveller {
            goal,
            path: Vec::new(),
            state: State::Moving,
            wait_until: tick,
            best_ticks: usize::MAX,
            deadline: tick + MAX_STALLED_TICKS,
            last_seen: (Vec::new(), 0),
        };
        self.travellers.insert(player, traveller);
        self.order.push(player);
    }

    pub fn retain(&mut self, is_travelling: impl Fn(usize) -> bool) {
        self.order.retain(|&player| is_travelling(player));
        self.travellers.retain(|player, _| self.order.contains(player));
    }

    /// The next stretch for a player who has [begun](Self::begin). The error says why it gives up.
    pub fn next_route(
        &mut self,
        router: &mut Router,
        request: &Request<'_>,
        name_of: &NameOf<'_>,
    ) -> Result<Route, String> {
        let (state, player) = (request.simulation.state(), request.player);
        let stand_still = Route::from([(request.own().body.position, Some(InputFrame::IDLE))]);
        let Some(own) = self.travellers.get_mut(&player).filter(|own| state.tick >= own.wait_until) else {
            return Ok(stand_still);
        };
        if state.tick > own.deadline {
            return Err(reason_to_give_up(own.state, request, name_of));
        }
        let positions: Vec<_> = state.players.iter().map(|player| player.body.position).collect();
        let looks = if positions == own.last_seen.0 { own.last_seen.1 + 1 } else { 0 };
        own.last_seen = (positions, looks);
        let decision = if looks < IDLE_LOOKS || looks % IDLE_LOOKS == 0 {
            self.decide(router, request)?
        } else {
            Decision::Wait(own.state)
        };

        let waits_its_turn = |other: usize| self.has_right_of_way(other, player);
        let (route, new_state, wait, is_its_own_time) = match decision {
            Decision::Go(route) => (route, State::Moving, 0, true),
            Decision::StepAside(route, other) => (route, State::YieldingTo(other), 0, true),
            Decision::Wait(state @ (State::BlockedBy(other) | State::YieldingTo(other))) => {
                (stand_still, state, WAIT_TICKS, !waits_its_turn(other))
            }
            Decision::Wait(State::Moving) => (stand_still, State::Moving, WAIT_TICKS, true),
        };
        self.travellers.entry(player).and_modify(|own| {
            (own.state, own.wait_until) = (new_state, state.tick + wait);
            own.deadline += if is_its_own_time { 0 } else { wait };
        });
        Ok(route)
    }

    fn decide(&mut self, router: &mut Router, request: &Request<'_>) -> Result<Decision, String> {
        let (player, tick) = (request.player, request.simulation.state().tick);
        let (goal, state) = (self.travellers[&player].goal.clone(), self.travellers[&player].state);
        let is_yielding = matches!(state, State::YieldingTo(other) if self.has_yet_to_pass(other, request));
        if is_yielding && self.obstructed_traveller(request).is_none() {
            return Ok(Decision::Wait(state));
        }
        let (mut direct, scope) = router.find(request, &goal, request.rehearsal(|_| false))?;
        self.travellers.entry(player).and_modify(|own| {
            own.path = direct.iter().map(|&(at, _)| at).collect();
            if direct.len() < own.best_ticks {
                (own.best_ticks, own.deadline) = (direct.len(), tick + MAX_STALLED_TICKS);
            }
        });
        if is_yielding {
            return Ok(self.step_aside(router, request, &scope).unwrap_or(Decision::Wait(state)));
        }
        let Some((contact, other)) = first_contact(request, &direct) else {
            return Ok(Decision::Go(up_to_next_door(direct)));
        };
        let is_short_of_contact = |(at, _): &(Position, _)| distance(at, &direct[contact].0) >= STOPPING_DISTANCE;
        if let Some(stop @ 1..) = direct.iter().take(contact).rposition(is_short_of_contact) {
            direct.truncate(stop);
            return Ok(Decision::Go(up_to_next_door(direct)));
        }
        let others_state = self.travellers.get(&other).map(|other| other.state);
        if others_state == Some(State::Moving) {
            return Ok(Decision::Wait(State::BlockedBy(other)));
        }
        let is_worth_it = |route: &Route| others_state.is_none() || route.len() <= direct.len() + MAX_EXTRA_TICKS;
        let mut round = router.find_round(request, &goal, &scope, |_| true).filter(is_worth_it);
        if round.is_none() && others_state.is_none() {
            round = router.find_brushing_past(request, &goal, &scope);
        }
        if let Some(route) = round {
            self.travellers.entry(player).and_modify(|own| own.path = route.iter().map(|&(at, _)| at).collect());
            return Ok(Decision::Go(up_to_next_door(route)));
        }
        Ok(self.step_aside(router, request, &scope).unwrap_or(Decision::Wait(State::BlockedBy(other))))
    }

    /// The first traveller who has right of way, is held up by another, and would walk through the player's body. It
    /// comes with the space that it has yet to walk through.
    fn obstructed_traveller(&self, request: &Request<'_>) -> Option<(usize, Vec<Footprint>)> {
        self.order.iter().copied().take_while(|&other| other != request.player).find_map(|other| {
            let State::BlockedBy(blocker) = self.travellers[&other].state else { return None };
            let path = self.path_ahead(other, request);
            let is_obstructed = path.iter().any(|footprint| footprint.holds(&request.own().body.position));
            (is_obstructed && self.travellers.contains_key(&blocker)).then_some((other, path))
        })
    }

    /// A way out of the path of the [obstructed traveller](Self::obstructed_traveller), if there is one. If walls leave no
    /// such way, this player takes the right of way, so that the other has to back out.
    fn step_aside(&mut self, router: &mut Router, request: &Request<'_>, scope: &Scope) -> Option<Decision> {
        let (player, (other, path)) = (request.player, self.obstructed_traveller(request)?);
        let goal = Goal { kind: GoalKind::ClearOf(path), target: request.own().body.position };
        let round = router.find_round(request, &goal, scope, |_| true);
        if let Some(mut route) = round.or_else(|| router.find_brushing_past(request, &goal, scope)) {
            route.pop_back();
            return Some(Decision::StepAside(route, other));
        }
        let cannot_move_off = |body: usize| body == other || !self.travellers.contains_key(&body);
        if router.find_round(request, &goal, scope, cannot_move_off).is_none() {
            self.order.sort_by_key(|&traveller| traveller != player);
        }
        None
    }

    /// Whether `other`, to whom the player has yielded, is still to come along the player's own path.
    fn has_yet_to_pass(&self, other: usize, request: &Request<'_>) -> bool {
        if !self.has_right_of_way(other, request.player) {
            return false;
        }
        let (ahead, at) = (self.path_ahead(other, request), request.own().body.position);
        let meets = |at: &Position| ahead.iter().any(|footprint| footprint.holds(at));
        !meets(&at) && self.travellers[&request.player].path.iter().any(meets)
    }

    fn has_right_of_way(&self, one: usize, other: usize) -> bool {
        self.order.iter().find(|&&player| player == one || player == other) == Some(&one)
    }

    /// The space that the traveller `other` has yet to walk through.
    fn path_ahead(&self, other: usize, request: &Request<'_>) -> Vec<Footprint> {
        let (path, body) = (&self.travellers[&other].path, &request.simulation.state().players[other]);
        let here = (0..path.len()).min_by_key(|&index| distance(&path[index], &body.body.position)).unwrap_or(0);
        path[here..].iter().map(|&at| Footprint::new(request.own(), body, at, PASSING_GAP)).collect()
    }
}

/// The index of the first frame of a route that another body would disturb if nobody else moved, and whose body that is.
fn first_contact(request: &Request<'_>, route: &Route) -> Option<(usize, usize)> {
    let (mut rehearsal, player) = (request.rehearsal(|_| true), request.player);
    let mut frames = vec![InputFrame::IDLE; player + 1];
    let contact = route.iter().zip(route.iter().skip(1)).position(|((_, frame), (expected, _))| {
        frames[player] = frame.clone().unwrap_or_default();
        rehearsal.step(&frames).is_err() || rehearsal.state().players[player].body.position.origin != expected.origin
    })?;
    let others = rehearsal.state().players.iter().enumerate().filter(|&(number, it)| number != player && is_solid(it));
    let (other, _) = others.min_by_key(|(_, other)| distance(&other.body.position, &route[contact].0))?;
    Some((contact, other))
}

/// Cuts a route short before it uses a door. Someone else may have opened that by then, and using it would shut it.
fn up_to_next_door(mut route: Route) -> Route {
    let uses_door = |(_, frame): &(_, Option<InputFrame>)| frame.iter().any(|it| it.events.contains(&InputEvent::Use));
    if let Some(before) = route.iter().skip(1).position(uses_door) {
        route.truncate(before + 1);
    }
    route
}

/// Why a traveller in this state gives up.
fn reason_to_give_up(state: State, request: &Request<'_>, name_of: &NameOf<'_>) -> String {
    let seconds = MAX_STALLED_TICKS / TICKS_PER_SECOND;
    let (State::BlockedBy(other) | State::YieldingTo(other)) = state else {
        return format!("other players kept it from getting any closer for {seconds} s");
    };
    let name = name_of(other).map(|name| format!(" \"{}\"", printable(name))).unwrap_or_default();
    let at = request.simulation.state().players[other].body.position;
    let place = describe(&**request.simulation.streamer().source(), &at);
    format!("player {other}{name} is in the way, at {place}; it waited for {seconds} s")
}
