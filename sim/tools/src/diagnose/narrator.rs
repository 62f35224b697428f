//! Accounts of the ticks of a run, for any of its bodies.

use std::cell::OnceCell;

use doorstep_audit::Inspector;
use doorstep_physics::stream::Simulation;
use doorstep_physics::tick::{InputEvent, InputFrame, Report};
use doorstep_physics::world::{ObjectId, Owner};
use doorstep_replay::{Tick, Turn};

use super::account::{ABSENT, Account};
use super::events_of;
use super::last_blocks::was_blocked;
use super::nesting::nest;
use super::subject::Subject;
use super::suspects::suspects_of_move;
use super::words::{self, owner_name};

/// Tells any ticks of a run. It must [follow](Self::follow) every tick, with its probes.
#[derive(Clone, Default)]
pub struct Narrator {
    inspector: OnceCell<Inspector>,
    /// For each player, the tick on which it was last held back, and by what. A body that pushes at a wall tests
    /// nothing, since it remembers the wall: only an earlier tick knows which wall that is.
    obstacles: Vec<Option<(u32, String)>>,
}

impl Narrator {
    /// How the player or the object with this id starts, once its [surroundings are loaded](super::load_surroundings).
    pub fn tell_start(&self, simulation: &Simulation, id: ObjectId) -> Account {
        let inspector = &mut self.inspector(simulation);
        let subject = Subject::of(simulation.streamer().world(), simulation.state(), id);
        Account {
            before: ABSENT.to_owned(),
            after: subject.map_or(ABSENT.to_owned(), |subject| subject.describe(inspector)),
            why: "The run starts so.".to_owned(),
            suspects: subject.map(|subject| suspects_of_move(inspector, &subject, &[])).unwrap_or_default(),
            ..Account::default()
        }
    }

    /// What `tick` did to the player or the object with this id. Call it before following that tick.
    pub fn tell(&self, tick: &Tick<'_>, id: ObjectId) -> Account {
        let (world, inspector) = (tick.simulation.streamer().world(), &mut self.inspector(tick.simulation));
        let (was, turn) = (Subject::of(world, tick.before, id), tick.turn_of(id));
        let mut account = match Subject::of(world, tick.state(), id) {
            Some(subject) => {
                let earlier = id.player().and_then(|number| self.obstacles.get(number as usize)?.as_ref());
                let events = tick.before.turn_of(id).map(|number| events_of(tick.probes, number));
                Account::new(inspector, &subject, was, &events.unwrap_or_default(), earlier)
            }
            None => Account {
                before: was.map_or(ABSENT.to_owned(), |was| was.describe(inspector)),
                after: ABSENT.to_owned(),
                why: match turn {
                    _ if was.is_some() => "It left.",
                    _ if id.player().is_none() => "It has not been added, or has been removed.",
                    Some(turn) if turn.now.body.position.cell.is_valid() => "It has left.",
                    _ => "It has not joined.",
                }
                .to_owned(),
                ..Account::default()
            },
        };
        let Some(Turn { now, input, report, .. }) = turn else { return account };
        let input = input.unwrap_or(const { &InputFrame::IDLE });
        let name = |id| owner_name(world, &tick.before.objects, Owner::Object(id));
        let used = report.used.map(|id| format!("It uses {}.", name(id)));
        let legs = now.legs.animation.is_some().then(|| format!("Its gait: {}.", now.legs));
        account.steps.splice(..0, used.into_iter().chain(event_results(input, report).map(str::to_owned)).chain(legs));
        account.input = id.player().map(|_| words::input(input));
        account
    }

    /// Notes what held each player back on `tick`.
    pub fn follow(&mut self, tick: &Tick<'_>) {
        let (simulation, probes) = (&*tick.simulation, tick.probes);
        let (world, state) = (simulation.streamer().world(), simulation.state());
        self.obstacles.resize(state.players.len(), None);
        for ((report, known), number) in simulation.reports().iter().zip(&mut self.obstacles).zip(0..) {
            let Some(subject) = Subject::of_player(world, state, number) else { continue };
            if let Some(is_blocked) = was_blocked(report) {
                let obstacle = is_blocked.then(|| subject.obstacle(&nest(&events_of(probes, number)))).flatten();
                *known = obstacle.map(|obstacle| (state.tick, obstacle));
            }
        }
    }

    /// Forgets what held this player back.
    pub(super) fn forget(&mut self, player: usize) {
        if let Some(known) = self.obstacles.get_mut(player) {
            *known = None;
        }
    }

    fn inspector(&self, simulation: &Simulation) -> Inspector {
        self.inspector.get_or_init(|| Inspector::new(simulation.streamer().source().clone())).clone()
    }
}

/// What came of the input's events.
fn event_results(input: &InputFrame, report: &Report) -> impl Iterator<Item = &'static str> {
    input.events.iter().filter_map(|event| match event {
        InputEvent::Jump(_) if report.jumped => Some("It jumps."),
        InputEvent::Jump(_) => Some("It cannot jump, since it is not on walkable ground."),
        InputEvent::Join(_) | InputEvent::Teleport(_) | InputEvent::Correct(_) if report.placed == Some(false) => {
            Some("No cell has room for it at that place, so it does not go there.")
        }
        InputEvent::Use if report.used.is_none() => Some(
            "Nothing is used: nothing is selected, it is over 4 m away or out of sight, or a body is in the door's way.",
        ),
        _ => None,
    })
}
