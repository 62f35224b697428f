//! Walk scripts: their parser and writer, and the runner that turns them into input frames.

mod activity;
mod approach;
mod body;
mod commands;
mod destination;
mod follow;
mod new_object;
mod open;
mod order;
mod parse;
mod player_runner;
mod query;
mod runner;
mod settings;
mod step;
mod transcribe;
mod travel;
mod write;

use doorstep_formats::content::ContentPaths;
use doorstep_physics::math::Fx;
use doorstep_physics::motion::Animation;
use doorstep_physics::rules::Rules;
use doorstep_physics::tick::Start;
use doorstep_physics::world::{MechanismState, Position};
pub use follow::{Follower, Steps};
pub use runner::{Failure, Runner};
pub use settings::BodySettings;
pub use settings::with_settings_of;
pub use write::{command_line, content_lines, event_line, hold_line};

use self::activity::Activity;
use self::body::BodySetting;
use self::destination::Destination;
use self::step::Step;
use super::Condition;
use super::object_name::ObjectName;

/// A walk script. It prints as text that parses back to a script that does the same.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script {
    /// What errors call the script.
    file: String,
    /// The world that the script asks for. A path is relative to the script's folder.
    pub world: Option<String>,
    /// The server content that the script asks for, with paths as for its world.
    pub content: ContentPaths,
    /// The rules that the script asks for. Whoever opens its world opens it under these.
    pub rules: Option<Rules>,
    /// The script asks for its rules as `mended` or `original`, and not by version.
    wants_newest_rules: bool,
    solid_players: bool,
    /// At least one.
    players: Vec<PlayerScript>,
}

/// An item of a script, and the number of its line.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Line<T> {
    number: usize,
    item: T,
}

/// One player's lines.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct PlayerScript {
    name: Option<String>,
    body: Vec<Line<BodySetting>>,
    /// How the player starts. Without such a line, the player spawns at the world's own start.
    start: Option<Line<Start>>,
    /// A spawn that has to be looked up in the world, in place of `start`.
    destination: Option<Line<Destination>>,
    absent: bool,
    run_rate: Option<Fx>,
    /// What the player's legs are doing, unless they start from rest. The MotionTable is that of its `body`.
    animation: Option<Line<Animation>>,
    activity: Activity,
    object_states: Vec<Line<ObjectState>>,
    steps: Vec<Line<Step>>,
}

impl PlayerScript {
    /// The line that says where the player begins.
    fn start_line(&self) -> Option<usize> {
        self.start
            .as_ref()
            .map(|start| start.number)
            .or(self.destination.as_ref().map(|destination| destination.number))
    }
}

/// The state of an object at tick 0, as a `with` line gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
enum ObjectState {
    Selected(ObjectName),
    Holding(ObjectName),
    /// A door is open, or closed.
    Door(ObjectName, bool),
    /// A door is not as the world has it.
    Toggled(ObjectName),
    /// A closed door is passable until its doorway is clear.
    Closing(ObjectName),
    /// A lock, a key, a lever or a door is not in its first state, or a player has just left a portal.
    Mechanism(MechanismState),
}

impl Script {
    /// How many players the script has.
    pub fn players(&self) -> usize {
        self.players.len()
    }

    /// Whether the script names a cell, a landblock or anything else by an id, and so could be meant for the game's
    /// world.
    pub fn names_a_place(&self) -> bool {
        // However they were written, ids and map coordinates are all printed in hex.
        self.to_string().contains("0x")
    }

    /// The rules that the script stood for when it was run under `earlier`: `mended` and `original` mean the version of
    /// that time.
    pub fn rules_as_of(&self, earlier: Rules) -> Rules {
        let now = self.rules.unwrap_or_default();
        let names_a_version = self.rules.is_some() && !self.wants_newest_rules;
        if names_a_version || now.is_original() != earlier.is_original() { now } else { earlier }
    }

    /// The first line that adds, removes, places, moves or changes an object, if any does.
    pub fn first_command_line(&self) -> Option<usize> {
        let steps = self.players.iter().flat_map(|part| &part.steps);
        steps.filter(|step| matches!(step.item, Step::Command(_))).map(|step| step.number).min()
    }

    /// What the script's `player` line calls a player, unless that is only a number.
    pub fn name_of(&self, player: usize) -> Option<&str> {
        self.players.get(player)?.name.as_deref().filter(|name| name.parse::<u32>().is_err())
    }

    /// Makes a player spawn here, whatever its part says, if there is such a player.
    pub fn spawn_at(&mut self, player: usize, at: Position) {
        if let Some(part) = self.players.get_mut(player) {
            (part.start, part.destination, part.absent) =
                (Some(Line { number: 0, item: Start::Spawn(at) }), None, false);
        }
    }

    /// Ends a player's part with `expect`, if there is such a player.
    pub fn expect(&mut self, player: usize, condition: Condition) {
        if let Some(part) = self.players.get_mut(player) {
            part.steps.push(Line { number: 0, item: Step::Expect(condition) });
        }
    }
}
