//! `travel`: finds a route by charting the landblocks on the way, and turns it into input frames.

mod goal;
mod router;
mod traffic;

use std::collections::{BTreeMap, BTreeSet};

use doorstep_physics::rules::Switch;
use doorstep_physics::stream::{Simulation, WorldSource};
use doorstep_physics::world::Position;
use doorstep_replay::RunError;

use self::goal::Goal;
use self::router::{Request, Router};
use self::traffic::Traffic;
use super::Failure;
use super::destination::Destination;
use super::follow::Route;
use super::player_runner::PlayerRunner;
use super::step::Step;
use crate::navigate::cell_label;

/// A body that has to find a new route this often, because doors are shut on it, gives up.
const MAX_ROUTES: u32 = 32;
/// A step in a `repeat` that has failed this often is passed over in later rounds. The script has failed anyway.
const MAX_FAILURES: u32 = 4;

/// Gives the name of a player, if the script has one.
pub(super) type NameOf<'a> = dyn Fn(usize) -> Option<&'a str> + 'a;

/// Gives routes to the players of a script who are on a `travel`.
#[derive(Clone, Default)]
pub(super) struct Planner {
    router: Router,
    traffic: Traffic,
    /// By player and step, how often no route was found.
    failures: BTreeMap<(usize, usize), u32>,
    /// A tick, and the players and steps that needed no move at all in it.
    idle_steps: (u32, BTreeSet<(usize, usize)>),
}

impl Planner {
    /// Forgets the players whose `travel` is over.
    pub fn retain_travellers(&mut self, is_travelling: impl Fn(usize) -> bool) {
        self.traffic.retain(is_travelling);
    }

    /// Gives a player its next route. With no way there, it gives the failure, and a route that ends where the body is.
    pub fn give_route(
        &mut self,
        runner: &mut PlayerRunner<'_>,
        simulation: &mut Simulation,
        name_of: &NameOf<'_>,
    ) -> Result<Option<Failure>, RunError> {
        let Some(Step::Travel(destination)) = runner.step() else { return Ok(None) };
        let (line, player, tick) = (runner.line, runner.player, simulation.state().tick);
        let step = (player, runner.next);
        if self.idle_steps.0 != tick {
            self.idle_steps = (tick, BTreeSet::new());
        }
        runner.routes += 1;
        runner.route = Route::from([(simulation.state().players[player].body.position, None)]);
        if self.idle_steps.1.contains(&step) || self.failures.get(&step) == Some(&MAX_FAILURES) {
            return Ok(None);
        }
        let failure = match self.find_route(destination, runner, simulation, name_of)? {
            Ok(route) => {
                runner.route = route;
                None
            }
            Err(actual) => {
                *self.failures.entry(step).or_default() += 1;
                Some(Failure { line, tick, player, expected: format!("a way to {destination}"), actual })
            }
        };
        if let Some((_, None)) = runner.route.front() {
            self.idle_steps.1.insert(step);
        }
        Ok(failure)
    }

    /// The inner error says why there is no route.
    fn find_route(
        &mut self,
        destination: &Destination,
        runner: &PlayerRunner<'_>,
        simulation: &Simulation,
        name_of: &NameOf<'_>,
    ) -> Result<Result<Route, String>, RunError> {
        let (state, rules) = (simulation.state(), simulation.streamer().source().rules());
        if !state.players[runner.player].present {
            return Ok(Err("the player is not in the world".into()));
        }
        let mut request = Request::new(runner, simulation);
        let goal = || Goal::of(destination, &mut simulation.clone(), runner);
        if state.solid_players && state.players.len() > 1 && rules.has(Switch::TravelAmongOthers) {
            if runner.routes == 1 {
                match goal()? {
                    Ok(goal) => self.traffic.begin(runner.player, goal, state.tick),
                    Err(cause) => return Ok(Err(cause)),
                }
            }
            // A body that was held up just inside a room must not stop there, in the way of the next.
            request.seeks_middle = runner.routes > 1;
            return Ok(self.traffic.next_route(&mut self.router, &request, name_of));
        } else if runner.routes > MAX_ROUTES {
            return Ok(Err(format!("it was put off its route {MAX_ROUTES} times")));
        }
        Ok(goal()?.and_then(|goal| self.router.find(&request, &goal, request.rehearsal(|_| true))).map(|it| it.0))
    }
}

/// A position as messages write it.
fn describe(world: &dyn WorldSource, at: &Position) -> String {
    format!("{} {:.2}", cell_label(world, at.cell), at.origin)
}
