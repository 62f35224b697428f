//! Steering creatures.

use doorstep_sim::{Angle, Command, Goal, ObjectId, Order};

use crate::error::{DoorstepStatus, Error, Result};
use crate::numbers::{DoorstepPosition, to_double, to_fixed};
use crate::objects::command;
use crate::pointers::borrow;
use crate::simulation::DoorstepSimulation;

/// Turn on the spot to `position.heading`.
pub const DOORSTEP_GOAL_TURN_TO_HEADING: u32 = 1;
/// Turn on the spot to face `object`.
pub const DOORSTEP_GOAL_TURN_TO_OBJECT: u32 = 2;
/// Turn to `position` and go there.
pub const DOORSTEP_GOAL_MOVE_TO_POSITION: u32 = 3;
/// Turn to `object` and go to it, following it if it moves.
pub const DOORSTEP_GOAL_MOVE_TO_OBJECT: u32 = 4;

/// Tells a creature where to turn or go. It finds no path, and pushes on if it is blocked. Distances are in metres.
#[repr(C)]
pub struct DoorstepOrder {
    /// A place or a heading, if the goal names one.
    pub position: DoorstepPosition,
    /// The creature has arrived when it is this near.
    pub stop_distance: f64,
    /// With `away`, the creature retreats until it is this far off.
    pub least_distance: f64,
    /// With `gives_up`, the order fails when the creature is further than this from where the order was given.
    pub give_up_distance: f64,
    /// Multiplies the speed of walking, running and turning. It is above 0, and at most 10.
    pub speed: f64,
    /// A creature that may both walk and run runs if it has further than this to go.
    pub run_threshold: f64,
    /// With `has_final_heading`, where to face on arrival. In a move to an object it is counted from the first bearing.
    pub final_heading: f64,
    /// One of the DOORSTEP_GOAL constants.
    pub goal: u32,
    /// An object's id, if the goal names one.
    pub object: u32,
    /// Whether `give_up_distance` is set.
    pub gives_up: bool,
    /// Whether `final_heading` is set.
    pub has_final_heading: bool,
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

impl DoorstepOrder {
    fn read(&self) -> Result<Order> {
        let heading = |degrees, name| to_fixed(degrees, name).map(Angle::from_degrees);
        Ok(Order {
            goal: match self.goal {
                DOORSTEP_GOAL_TURN_TO_HEADING => Goal::TurnToHeading(heading(self.position.heading, "heading")?),
                DOORSTEP_GOAL_TURN_TO_OBJECT => Goal::TurnToObject(ObjectId(self.object)),
                DOORSTEP_GOAL_MOVE_TO_POSITION => Goal::MoveToPosition(self.position.read()?),
                DOORSTEP_GOAL_MOVE_TO_OBJECT => Goal::MoveToObject(ObjectId(self.object)),
                other => return Err(Error::invalid(format_args!("{other} is no kind of goal"))),
            },
            stop_distance: to_fixed(self.stop_distance, "stop_distance")?,
            least_distance: to_fixed(self.least_distance, "least_distance")?,
            give_up_distance: self.gives_up.then(|| to_fixed(self.give_up_distance, "give_up_distance")).transpose()?,
            speed: to_fixed(self.speed, "speed")?,
            run_threshold: to_fixed(self.run_threshold, "run_threshold")?,
            final_heading: self.has_final_heading.then(|| heading(self.final_heading, "final_heading")).transpose()?,
            may_walk: self.may_walk,
            may_run: self.may_run,
            charge: self.charge,
            towards: self.towards,
            away: self.away,
            use_sizes: self.use_sizes,
            sticky: self.sticky,
        })
    }
}

/// An order with the game's defaults and no goal: it stops at 0.6 m, runs if it has over 15 m to go, and never gives up.
#[unsafe(no_mangle)]
pub extern "C" fn doorstep_order_default() -> DoorstepOrder {
    let usual = Order::new(Goal::TurnToHeading(Angle::ZERO));
    let [may_walk, may_run, charge, towards, away, use_sizes, sticky] = usual.switches();
    DoorstepOrder {
        position: DoorstepPosition::default(),
        stop_distance: to_double(usual.stop_distance),
        least_distance: to_double(usual.least_distance),
        give_up_distance: 0.0,
        speed: to_double(usual.speed),
        run_threshold: to_double(usual.run_threshold),
        final_heading: 0.0,
        goal: 0,
        object: 0,
        gives_up: false,
        has_final_heading: false,
        may_walk,
        may_run,
        charge,
        towards,
        away,
        use_sizes,
        sticky,
    }
}

/// Gives an object an order, in place of its last one and of any sticking. A report tells when it ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_object_steer(
    simulation: *mut DoorstepSimulation,
    id: u32,
    order: *const DoorstepOrder,
) -> DoorstepStatus {
    unsafe { command(simulation, || Ok(Command::Steer(ObjectId(id), Some(borrow(order, "order")?.read()?)))) }
}

/// Ends an object's order and its sticking, with no report.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_object_stop(simulation: *mut DoorstepSimulation, id: u32) -> DoorstepStatus {
    unsafe { command(simulation, || Ok(Command::Steer(ObjectId(id), None))) }
}

/// Makes an object face `other` from 0.3 m away for a second, as a server does with every melee swing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_object_stick(
    simulation: *mut DoorstepSimulation,
    id: u32,
    other: u32,
) -> DoorstepStatus {
    unsafe { command(simulation, || Ok(Command::Stick(ObjectId(id), ObjectId(other)))) }
}
