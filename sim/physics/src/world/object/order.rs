//! Orders, which steer a creature, and how far a creature has got with one.

use super::ObjectId;
use crate::math::{Angle, Fx, Hasher, Vec3, is_in_range};
use crate::world::{Argument, Position};

/// What an order is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Turn on the spot to a heading.
    TurnToHeading(Angle),
    /// Turn on the spot to face an object.
    TurnToObject(ObjectId),
    /// Turn to a position and go there. The position's heading is not used.
    MoveToPosition(Position),
    /// Turn to an object and go to it, following it if it moves.
    MoveToObject(ObjectId),
}

impl Goal {
    /// The object that the goal names, if it names one.
    #[inline]
    pub fn object(self) -> Option<ObjectId> {
        match self {
            Self::TurnToObject(id) | Self::MoveToObject(id) => Some(id),
            Self::TurnToHeading(_) | Self::MoveToPosition(_) => None,
        }
    }
}

/// Tells a creature where to turn or go. Steering only chooses which keys the creature holds: it finds no path, and a
/// creature that is blocked pushes on until it is given another order. Distances are in metres.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "MovementParameters", alias = "MoveTo")]
pub struct Order {
    /// What to turn to or go to.
    pub goal: Goal,
    /// The creature has arrived when it is this near.
    pub stop_distance: Fx,
    /// With `away`, the creature retreats until it is this far off.
    pub least_distance: Fx,
    /// The order fails when the creature is further than this from where the order was given.
    pub give_up_distance: Option<Fx>,
    /// Multiplies the speed of walking, running and turning.
    pub speed: Fx,
    /// A creature that may both walk and run runs if it has further than this to go.
    pub run_threshold: Fx,
    /// Where to face on arrival. In a move to an object it is counted from the object's first bearing.
    pub final_heading: Option<Angle>,
    /// The creature may walk.
    pub may_walk: bool,
    /// The creature may run.
    pub may_run: bool,
    /// The creature runs, however near the goal is.
    pub charge: bool,
    /// With `away`, the creature approaches a goal that is too far and backs off from one that is too near.
    pub towards: bool,
    /// Without `towards`, the creature turns its back on the goal and flees.
    pub away: bool,
    /// Distances are between the bodies' cylinders, and not between their origins.
    pub use_sizes: bool,
    /// On reaching or facing an object, the creature sticks to it for a second.
    pub sticky: bool,
}

impl Order {
    /// The greatest `speed`.
    pub const MAX_SPEED: Fx = Fx::int(10);
    /// The greatest distance in an order, which is more than the world's diagonal.
    pub const MAX_DISTANCE: Fx = Fx::int(100_000);

    /// An order with the game's defaults: it stops at 0.6 m, runs if it has over 15 m to go, and never gives up.
    pub const fn new(goal: Goal) -> Self {
        Self {
            goal,
            stop_distance: const { Fx::lit("0.6") },
            least_distance: Fx::ZERO,
            give_up_distance: None,
            speed: Fx::ONE,
            run_threshold: Fx::int(15),
            final_heading: None,
            may_walk: true,
            may_run: true,
            charge: false,
            towards: true,
            away: false,
            use_sizes: true,
            sticky: false,
        }
    }

    /// Whether the creature turns its back on the goal.
    #[inline]
    pub(crate) fn flees(&self) -> bool {
        self.away && !self.towards
    }

    pub(crate) fn validate(&self) -> Result<(), Argument> {
        if let Goal::MoveToPosition(at) = self.goal {
            Argument::Position.require(is_in_range(at.origin) && at.cell.is_valid())?;
        }
        let distances =
            [self.stop_distance, self.least_distance, self.run_threshold, self.give_up_distance.unwrap_or_default()];
        Argument::Order.require(
            distances.iter().all(|distance| (Fx::ZERO..=Self::MAX_DISTANCE).contains(distance))
                && Fx::ZERO < self.speed
                && self.speed <= Self::MAX_SPEED,
        )
    }

    /// The seven switches, in the order of their fields.
    pub fn switches(&self) -> [bool; 7] {
        [self.may_walk, self.may_run, self.charge, self.towards, self.away, self.use_sizes, self.sticky]
    }
}

/// The part of an order that a creature is carrying out. An order may skip any of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OrderStep {
    /// Turning on the spot to the goal's first bearing.
    FirstTurn,
    /// Walking or running.
    Leg,
    /// Turning on the spot to the final heading.
    FinalTurn,
}

/// A distance to the goal that later ones are compared with, to tell whether a creature is getting anywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ProgressMark {
    /// The distance to the goal, in metres.
    pub distance: Fx,
    /// How many ticks ago the mark was set.
    pub age: u32,
}

/// How a creature keeps track of an object that it follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pursuit {
    /// Where the object was expected to be when the goal was last renewed.
    pub forecast: Vec3,
    /// Where the object was in the tick before the next forecast.
    pub seen: Vec3,
    /// How many seconds ahead a forecast looks.
    pub lead_time: Fx,
    /// How many ticks are left before the one with the next forecast.
    pub wait: u8,
}

/// An order that is being carried out. Its points are [on the map](Position::on_map).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ActiveOrder {
    /// The order.
    pub order: Order,
    /// The part of the order that is under way.
    pub step: OrderStep,
    /// The forward key: 1, −1 for backward, or 0.
    pub forward: i8,
    /// The turn key: 1 for right, −1 for left, or 0.
    pub turn: i8,
    /// The goal's bearing when the order was given.
    pub bearing: Angle,
    /// Where the creature was when the order was given.
    pub start: Vec3,
    /// Where the creature takes the goal to be.
    pub goal: Vec3,
    /// The sum of the creature's radius and the goal's.
    pub radii: Fx,
    /// The creature's height and the goal's.
    pub heights: [Fx; 2],
    /// The leg's first mark and its latest.
    pub marks: [ProgressMark; 2],
    /// For how many ticks in a row the creature has made too little progress. That never ends the order.
    pub failures: u32,
    /// The state of the pursuit, which is used only if the goal is an object.
    pub pursuit: Pursuit,
}

/// A creature that sticks to an object keeps facing it from 0.3 m away, as in a melee.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stick {
    /// The object that the creature sticks to.
    pub other: ObjectId,
    /// The sum of the two radii.
    pub radii: Fx,
    /// How many more ticks the creature sticks.
    pub ticks_left: u8,
}

/// All that steers a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(alias = "MoveToManager", alias = "StickyManager")]
pub struct Steering {
    /// The order that is being carried out.
    pub order: Option<ActiveOrder>,
    /// Sticking takes the place of the order's motion while it lasts.
    pub stick: Option<Stick>,
    /// The last leg was run. The creature goes on turning at a runner's rate until it next walks.
    pub runs: bool,
}

impl Steering {
    /// Whether the body has an order or sticks to something.
    #[inline]
    pub fn is_active(&self) -> bool {
        self.order.is_some() || self.stick.is_some()
    }

    /// The object that the body's order is about.
    #[inline]
    pub fn followed(&self) -> Option<ObjectId> {
        self.order.as_ref()?.order.goal.object()
    }

    /// Checks steering that was not made by a command.
    ///
    /// # Errors
    /// If a number is outside its limits.
    pub fn validate(&self) -> Result<(), Argument> {
        let Some(active) = &self.order else { return Ok(()) };
        active.order.validate()?;
        Argument::Order.require([active.forward, active.turn].iter().all(|key| (-1..=1).contains(key)))
    }

    /// Adds nothing for a body that has never been steered, so the states of older recordings keep their hashes.
    #[inline]
    pub(crate) fn hash_into(&self, hasher: &mut Hasher) {
        if self.runs {
            hasher.word(self.runs);
        }
        if let Some(Stick { other, radii, ticks_left }) = self.stick {
            hasher.word(u64::from(other.0) << 8 | u64::from(ticks_left));
            hasher.number(radii);
        }
        if let Some(active) = &self.order {
            let Pursuit { forecast, seen, lead_time, wait } = active.pursuit;
            hasher.word(u32::from_le_bytes([active.step as u8, active.forward as u8, active.turn as u8, wait]));
            hasher.word(u64::from(active.bearing.0) << 32 | u64::from(active.failures));
            [active.goal, forecast, seen].into_iter().for_each(|point| hasher.vector(point));
            hasher.number(lead_time);
            for mark in active.marks {
                hasher.number(mark.distance);
                hasher.word(mark.age);
            }
        }
    }
}
