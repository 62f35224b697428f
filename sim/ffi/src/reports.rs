//! What has happened to a simulation's objects, kept until the caller reads it.

use std::collections::VecDeque;

use doorstep_sim::{Event, EventKind, OrderResult};

use crate::error::{DoorstepStatus, guard};
use crate::numbers::DoorstepVec3;
use crate::pointers::Output;
use crate::simulation::{DoorstepSimulation, Run};

/// Of the reports that nobody reads, the oldest are dropped beyond this many.
pub const DOORSTEP_MAX_UNREAD_REPORTS: usize = 1048576;

/// The kinds of report. Only an object with `DOORSTEP_FLAG_REPORTS` has the first three.
#[repr(u32)]
#[derive(Clone, Copy, Default)]
pub enum DoorstepReportKind {
    /// The object began to touch `other`. `velocity` is that of the one that moved, less the other's.
    #[default]
    Touched = 0,
    /// The object no longer touches `other`.
    TouchEnded = 1,
    /// The object landed, or met the fixed world while in the air, with `velocity`.
    HitEnvironment = 2,
    /// The object jumped, or walked or slid off its ground.
    LeftGround = 3,
    /// The object came to stand on walkable ground, with `velocity`.
    Landed = 4,
    /// A move took the object from `old_cell` to `cell`.
    ChangedCell = 5,
    /// The object's order ended, with `result`.
    OrderEnded = 6,
    /// The object has stopped, and has no more ticks until a command moves it.
    CameToRest = 7,
    /// A player used `other`.
    Used = 8,
}

/// Why an order ended.
#[repr(u32)]
#[derive(Clone, Copy, Default)]
pub enum DoorstepOrderResult {
    /// All of it was carried out.
    #[default]
    Done = 0,
    /// The creature went further than the give-up distance.
    GaveUp = 1,
    /// The object that the order is about teleported or left the world.
    LostGoal = 2,
    /// The creature itself teleported or left the world, or it is a player who pressed a key.
    Cancelled = 3,
}

/// Something that happened to an object. The fields that its kind does not name are zero.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DoorstepReport {
    /// Before any bounce, in metres a second.
    pub velocity: DoorstepVec3,
    /// What happened.
    pub kind: DoorstepReportKind,
    /// The id of the object that is told.
    pub object: u32,
    /// The id of another object.
    pub other: u32,
    /// The cell that the object was in.
    pub old_cell: u32,
    /// The cell that the object is in.
    pub cell: u32,
    /// Why its order ended.
    pub result: DoorstepOrderResult,
    /// In a touch, it was `other` that moved.
    pub other_moved: bool,
    /// In a touch, the object that was run into is ethereal.
    pub ethereal: bool,
    /// In a touch, the object that moved was a missile.
    pub missile: bool,
    /// In a touch or a hit on the environment, the object was on the ground before the move.
    pub in_contact: bool,
    /// In a touch, so was `other`.
    pub other_in_contact: bool,
}

impl DoorstepReport {
    /// The report of `event`, unless this version of the interface has no name for it.
    fn of(event: &Event) -> Option<Self> {
        use DoorstepReportKind as Kind;
        let plain = |kind| Self { kind, object: event.object.0, ..Self::default() };
        Some(match event.kind {
            EventKind::Touched(touch) => Self {
                velocity: touch.velocity.into(),
                other: touch.other.0,
                other_moved: touch.other_moved,
                ethereal: touch.ethereal,
                missile: touch.missile,
                in_contact: touch.in_contact,
                other_in_contact: touch.other_in_contact,
                ..plain(Kind::Touched)
            },
            EventKind::TouchEnded(other) => Self { other: other.0, ..plain(Kind::TouchEnded) },
            EventKind::HitEnvironment { velocity, was_in_contact } => {
                Self { velocity: velocity.into(), in_contact: was_in_contact, ..plain(Kind::HitEnvironment) }
            }
            EventKind::LeftGround => plain(Kind::LeftGround),
            EventKind::Landed { velocity } => Self { velocity: velocity.into(), ..plain(Kind::Landed) },
            EventKind::ChangedCell { from, to } => Self { old_cell: from.0, cell: to.0, ..plain(Kind::ChangedCell) },
            EventKind::OrderEnded(result) => {
                let result = match result {
                    OrderResult::Done => DoorstepOrderResult::Done,
                    OrderResult::GaveUp => DoorstepOrderResult::GaveUp,
                    OrderResult::LostGoal => DoorstepOrderResult::LostGoal,
                    _ => DoorstepOrderResult::Cancelled,
                };
                Self { result, ..plain(Kind::OrderEnded) }
            }
            EventKind::CameToRest => plain(Kind::CameToRest),
            EventKind::Used(other) => Self { other: other.0, ..plain(Kind::Used) },
            _ => return None,
        })
    }
}

/// The reports that have not been read, oldest first.
#[derive(Default)]
pub struct Reports {
    unread: VecDeque<DoorstepReport>,
    /// How many of those were there when the last step ended.
    stale: usize,
}

impl Reports {
    pub fn add(&mut self, events: &[Event]) {
        self.unread.extend(events.iter().filter_map(DoorstepReport::of));
        self.take(self.unread.len().saturating_sub(DOORSTEP_MAX_UNREAD_REPORTS)).for_each(drop);
    }

    /// [`add`](Self::add), which also drops what was left unread after the step before.
    pub fn add_step(&mut self, events: &[Event]) {
        self.take(self.stale).for_each(drop);
        self.add(events);
        self.stale = self.unread.len();
    }

    fn take(&mut self, most: usize) -> impl ExactSizeIterator<Item = DoorstepReport> {
        self.stale = self.stale.saturating_sub(most);
        self.unread.drain(..most.min(self.unread.len()))
    }
}

/// Moves the oldest unread reports of steps and commands into `reports`, at most `capacity` of them, and sets `count` to
/// how many it wrote. Call it after each step until that is 0: the next step drops those that are left.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_simulation_read_reports(
    simulation: *mut DoorstepSimulation,
    reports: *mut DoorstepReport,
    capacity: usize,
    count: *mut usize,
) -> DoorstepStatus {
    guard(|| {
        let (slots, count) = unsafe { (Output::array(reports, capacity, "reports")?, Output::new(count, "count")?) };
        let mut run = unsafe { Run::lock(simulation) }?;
        let taken = run.reports.take(capacity);
        count.set(taken.len())?;
        slots.zip(taken).try_for_each(|(slot, report)| slot.set(report))
    })
}
