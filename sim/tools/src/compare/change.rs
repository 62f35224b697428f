//! The ways in which another implementation can be shown to differ from Doorstep.

use std::ops::RangeInclusive;

use doorstep_formats::{Answer, Query};
use doorstep_physics::geometry::Plane;
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::probe::{Rule, Step, Target, Verdict};
use doorstep_physics::transition::Mover;
use doorstep_physics::tuning::Constant;
use doorstep_physics::world::{Owner, World};

use super::difference::feet_in;
use super::poses::{Alteration, Objects};

/// One change to Doorstep. Of two that explain the same cases, the one that sorts first is believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Change {
    /// A step of the rules is left out.
    Omit(Step),
    /// A kind of surface is never tested.
    Skip(Target),
    /// A part of the case is not used.
    Ignore(Input),
    /// A rule answers `instead` wherever it should answer `verdict`.
    Answer { rule: Rule, verdict: Verdict, instead: Verdict },
    /// The move is right, and its result is written down wrongly.
    Misreport(Misreport),
    /// A building's shell is an obstacle in the rooms inside it.
    ShellIndoors,
    /// A number has another value.
    Set(Parameter, Fx),
    /// Some objects are otherwise than in our world.
    Alter(Objects, Alteration),
}

/// Something that a case depends on, so that a change to it may change the answer. A change is tried only on such cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Dependency {
    /// Every case has this one.
    Always,
    Step(Step),
    Surfaces(Target),
    Verdict(Rule, Verdict),
    Constant(Constant),
    /// The object is near the body's path.
    Object(Owner),
}

impl Dependency {
    /// The changes to the dependency that have no value to be fitted, unless it is a part of the world.
    pub fn changes(self) -> Vec<Change> {
        match self {
            Self::Always => {
                let (inputs, reports) = (Input::ALL.map(Change::Ignore), Misreport::ALL.map(Change::Misreport));
                inputs.into_iter().chain(reports).chain([Change::ShellIndoors]).collect()
            }
            Self::Step(Step::TestCell(_)) | Self::Constant(_) | Self::Object(_) => Vec::new(),
            Self::Step(step) => vec![Change::Omit(step)],
            Self::Surfaces(target) => vec![Change::Skip(target)],
            Self::Verdict(rule, verdict) => {
                let all = [Verdict::Ok, Verdict::Collided, Verdict::Adjusted, Verdict::Slid].into_iter();
                all.filter(|&other| other != verdict).map(|instead| Change::Answer { rule, verdict, instead }).collect()
            }
        }
    }
}

impl Change {
    /// Whether `other` gives another value to the same thing, so that only one of the two can hold.
    pub fn rivals(self, other: Self) -> bool {
        match (self, other) {
            (Self::Set(a, _), Self::Set(b, _)) => a == b,
            (Self::Alter(a, _), Self::Alter(b, _)) => a == b,
            _ => self == other,
        }
    }

    /// Whether the change has a value or a place of its own, which can be made to suit a case or two by chance.
    pub fn is_tailored(self) -> bool {
        matches!(self, Self::Set(..) | Self::Alter(..) | Self::Omit(Step::TestCell(_)))
    }

    /// The value that was fitted to the answers, if it has one, and the range in which that was sought.
    pub fn fitted_value(self) -> Option<(Fx, RangeInclusive<Fx>)> {
        match self {
            Self::Set(parameter, value) => Some((value, parameter.range())),
            Self::Alter(_, alteration) => alteration.fitted_value(),
            _ => None,
        }
    }

    /// This change with another [`fitted_value`](Self::fitted_value).
    pub fn with_value(self, value: Fx) -> Self {
        match self {
            Self::Set(parameter, _) => Self::Set(parameter, value),
            Self::Alter(objects, alteration) => Self::Alter(objects, alteration.with_value(value)),
            _ => self,
        }
    }
}

/// A part of a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Input {
    Body,
    Doors,
    Head,
    EdgeSlide,
    Contact,
    SlidingNormal,
    Stall,
    Velocity,
    Jump,
}

impl Input {
    const ALL: [Self; 9] = [
        Self::Body,
        Self::Doors,
        Self::Head,
        Self::EdgeSlide,
        Self::Contact,
        Self::SlidingNormal,
        Self::Stall,
        Self::Velocity,
        Self::Jump,
    ];

    pub fn remove_from(self, query: &mut Query) {
        match self {
            Self::Body => query.mover = Mover::HUMAN,
            Self::Doors => query.doors.clear(),
            Self::Head => query.mover.head = None,
            Self::EdgeSlide => query.mover.edge_slide = false,
            Self::Contact => query.body.contact = None,
            Self::SlidingNormal => query.body.sliding_normal = None,
            Self::Stall => query.body.stall = 0,
            Self::Velocity => query.body.velocity = Vec3::ZERO,
            Self::Jump => query.tick.iter_mut().for_each(|tick| tick.jump = None),
        }
    }
}

/// A way to write a right result down wrongly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Misreport {
    ZeroForNoSlidingNormal,
    ZeroForNoCollisionNormal,
    NoneForZeroSlidingNormal,
    FeetInOldLandblock,
    PlaneInRoom,
    NoWaterFlag,
    AlwaysOk,
}

impl Misreport {
    const ALL: [Self; 7] = [
        Self::ZeroForNoSlidingNormal,
        Self::ZeroForNoCollisionNormal,
        Self::NoneForZeroSlidingNormal,
        Self::FeetInOldLandblock,
        Self::PlaneInRoom,
        Self::NoWaterFlag,
        Self::AlwaysOk,
    ];

    pub fn apply(self, answer: &mut Answer, query: &Query, world: &World) {
        let cell = answer.position.cell;
        let contact = answer.contact.iter_mut().flatten();
        match self {
            Self::ZeroForNoSlidingNormal => answer.sliding_normal = Some(answer.sliding_normal.flatten().or(ZERO)),
            Self::ZeroForNoCollisionNormal => {
                answer.collision_normal = Some(answer.collision_normal.flatten().or(ZERO))
            }
            Self::NoneForZeroSlidingNormal => {
                answer.sliding_normal = Some(answer.sliding_normal.flatten().filter(|normal| !normal.is_tiny()));
            }
            Self::FeetInOldLandblock => answer.position.origin = feet_in(query.body.position.cell, answer.position),
            Self::PlaneInRoom => {
                let Some(room) = world.get(cell.landblock()).and_then(|home| home.cell(cell.index())) else { return };
                for contact in contact {
                    let (plane, frame) = (contact.plane, room.frame);
                    contact.plane =
                        Plane { normal: frame.rotation.unapply(plane.normal), d: plane.distance(frame.origin) };
                }
            }
            Self::NoWaterFlag => contact.for_each(|contact| contact.water = false),
            Self::AlwaysOk => answer.ok = Some(true),
        }
    }
}

const ZERO: Option<Vec3> = Some(Vec3::ZERO);

/// A number of the rules or of the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Parameter {
    Constant(Constant),
    StepUp,
    StepDown,
    Radius,
    HeadRadius,
    FootHeight,
    HeadHeight,
    Elasticity,
    Friction,
}

impl Parameter {
    /// The parameters that a case brings with it.
    pub const OF_THE_BODY: [Self; 8] = [
        Self::StepUp,
        Self::StepDown,
        Self::Radius,
        Self::HeadRadius,
        Self::FootHeight,
        Self::HeadHeight,
        Self::Elasticity,
        Self::Friction,
    ];

    /// The parameter's right value in `query`, if that case has it.
    pub fn value_in(self, query: &Query) -> Option<Fx> {
        let mover = &query.mover;
        match self {
            Self::Constant(constant) => Some(constant.value()),
            Self::StepUp => Some(mover.step_up),
            Self::StepDown => Some(mover.step_down),
            Self::Radius => Some(mover.foot.radius),
            Self::HeadRadius => mover.head.map(|head| head.radius),
            Self::FootHeight => Some(mover.foot.centre.z),
            Self::HeadHeight => mover.head.map(|head| head.centre.z),
            Self::Elasticity => Some(mover.elasticity),
            Self::Friction => query.tick.map(|tick| tick.friction),
        }
    }

    /// Sets the parameter in `query`. A constant of the rules is no part of a case, and is set by the experiment.
    pub fn set_in(self, query: &mut Query, value: Fx) {
        let mover = &mut query.mover;
        let heads = mover.head.iter_mut();
        match self {
            Self::Constant(_) => {}
            Self::StepUp => mover.step_up = value,
            Self::StepDown => mover.step_down = value,
            Self::Radius => heads.chain([&mut mover.foot]).for_each(|sphere| sphere.radius = value),
            Self::HeadRadius => heads.for_each(|head| head.radius = value),
            Self::FootHeight => mover.foot.centre.z = value,
            Self::HeadHeight => heads.for_each(|head| head.centre.z = value),
            Self::Elasticity => mover.elasticity = value,
            Self::Friction => query.tick.iter_mut().for_each(|tick| tick.friction = value),
        }
    }

    /// Where another implementation's value is sought.
    pub fn range(self) -> RangeInclusive<Fx> {
        match self {
            Self::Constant(Constant::SubStepAttempts | Constant::StepDownAttempts) => Fx::ONE..=Fx::int(11),
            Self::Constant(Constant::ShortestSlideSquared) => Fx::ZERO..=Fx::ONE / 100,
            Self::Constant(Constant::Gravity) => Fx::ZERO..=Fx::int(40),
            Self::Constant(_) | Self::Friction => Fx::ZERO..=Fx::ONE,
            Self::StepUp | Self::StepDown | Self::HeadHeight => Fx::ZERO..=Fx::int(4),
            Self::FootHeight => Fx::ZERO..=Fx::int(2),
            Self::Radius | Self::HeadRadius => Fx::ONE / 20..=Fx::ONE * 5 / 4,
            Self::Elasticity => Fx::ZERO..=Fx::lit("0.1"),
        }
    }
}
