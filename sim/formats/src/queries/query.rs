//! What a query asks.

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::rules::Rules;
use doorstep_physics::tick::BodySpec;
use doorstep_physics::transition::{Body, Mover};
use doorstep_physics::world::ObjectId;
use serde_json::Value;

use super::answer::Answer;

/// One move to resolve: a body in a given state, and where it wants to be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query {
    /// What the query's file calls the query: a string or a number. Failing that, the number of its line.
    pub id: Value,
    /// The query's line in the file, counted from 1.
    pub line: usize,
    /// The rules that the query is meant for, if it says.
    pub rules: Option<Rules>,
    /// What moves.
    pub mover: Mover,
    /// The body's state before the move.
    pub body: Body,
    /// Where the body's feet want to be, in the coordinates of its landblock. In a whole tick, where its legs alone
    /// would take them.
    pub target: Vec3,
    /// Present if time passes.
    pub tick: Option<WholeTick>,
    /// The body is put where it is, or as near as there is room, as by a teleport. It has no target.
    pub is_placement: bool,
    /// Doors, each with whether it is open. The rest are as they start.
    pub doors: Vec<(ObjectId, bool)>,
    /// The answer of the client that logged it, if one did.
    pub captured: Option<Answer>,
    /// The body was logged as standing, but not on what. [`prepare`](Self::prepare) finds the ground.
    pub lacks_plane: bool,
    /// The keys of the query's line that mean nothing here.
    pub unknown_keys: Vec<String>,
}

/// What a whole tick has beyond a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WholeTick {
    /// The upward speed of the jump with which it begins, in metres a second.
    pub jump: Option<Fx>,
    /// The share of its own velocity that the body loses in a second on the ground.
    pub friction: Fx,
}

impl WholeTick {
    /// The fastest jump, in metres a second.
    pub const MAX_JUMP: Fx = Fx::int(20);

    /// A body that can jump as fast as any query may ask.
    pub(super) fn best_jumper() -> BodySpec {
        BodySpec { jump_skill: u16::MAX, ..BodySpec::default() }
    }
}

impl Query {
    /// One move of the game's human, called by the number of its line.
    pub fn new(line: usize, body: Body, target: Vec3) -> Self {
        Self {
            id: line.into(),
            line,
            rules: None,
            mover: Mover::HUMAN,
            body,
            target,
            tick: None,
            is_placement: false,
            doors: Vec::new(),
            captured: None,
            lacks_plane: false,
            unknown_keys: Vec::new(),
        }
    }

    /// The query's id as text: a string as it is, and a number as its digits.
    pub fn name(&self) -> String {
        self.id.as_str().map_or_else(|| self.id.to_string(), str::to_owned)
    }

    /// The way from the feet to the target.
    pub fn motion(&self) -> Vec3 {
        self.target - self.body.position.origin
    }

    /// The query as a program has it that reads numbers into 32-bit floats.
    pub fn in_single_precision(&self) -> Self {
        self.with_numbers(|number| Fx::from_f64((number.to_f64() as f32).into()).unwrap_or(number))
    }

    /// The query with no more digits than 32-bit floats tell apart.
    pub fn with_short_numbers(&self) -> Self {
        self.with_numbers(|number| (number.to_f64() as f32).to_string().parse().unwrap_or(number))
    }

    fn with_numbers(&self, change: impl Fn(Fx) -> Fx) -> Self {
        let mut changed = self.clone();
        let body = &mut changed.body;
        body.position.origin = body.position.origin.map(&change);
        body.velocity = body.velocity.map(&change);
        body.sliding_normal = body.sliding_normal.map(|normal| normal.map(&change));
        if let Some(contact) = &mut body.contact {
            (contact.plane.normal, contact.plane.d) = (contact.plane.normal.map(&change), change(contact.plane.d));
        }
        changed.target = match &mut changed.tick {
            Some(tick) => {
                tick.jump = tick.jump.map(&change);
                body.position.origin + self.motion().map(&change)
            }
            None => self.target.map(&change),
        };
        changed
    }
}
