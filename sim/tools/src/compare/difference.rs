//! The one comparison of two answers, and its tolerances.

use std::fmt;

use doorstep_formats::Answer;
use doorstep_physics::geometry::Plane;
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::transition::Contact;
use doorstep_physics::world::{CellId, Position};

/// How far apart the feet may be, in metres. A 32-bit float resolves 0.015 mm at 192 m.
const POSITION_TOLERANCE: Fx = Fx::lit("0.001");
/// How far apart the normals of two contact planes may be.
const PLANE_NORMAL_TOLERANCE: Fx = Fx::lit("0.005");
/// How far apart two contact planes may be at the feet, in metres.
const PLANE_HEIGHT_TOLERANCE: Fx = Fx::lit("0.002");
/// How far apart two sliding normals or two collision normals may be.
pub(super) const NORMAL_TOLERANCE: Fx = Fx::lit("0.01");
/// How far apart two velocities may be, in metres a second.
const VELOCITY_TOLERANCE: Fx = Fx::lit("0.02");

/// A part of an answer, in the order in which a move decides them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    /// Whether a valid position was found.
    Ok,
    /// The body's cell.
    Cell,
    /// The body's feet.
    Pos,
    /// The body's contact plane, with the flags for walkable ground and water.
    Contact,
    /// Whether the body stands on ground.
    Grounded,
    /// The normal of what the body ran into.
    CollisionNormal,
    /// The level normal of what the body pushed against.
    SlidingNormal,
    /// The body's own velocity.
    Velocity,
    /// The body's stall count.
    Stall,
}

impl Field {
    const ALL: [Self; 9] = [
        Self::Ok,
        Self::Cell,
        Self::Pos,
        Self::Contact,
        Self::Grounded,
        Self::CollisionNormal,
        Self::SlidingNormal,
        Self::Velocity,
        Self::Stall,
    ];

    /// The field's key in a result.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Cell => "cell",
            Self::Pos => "pos",
            Self::Contact => "contact",
            Self::Grounded => "grounded",
            Self::CollisionNormal => "collision_normal",
            Self::SlidingNormal => "sliding_normal",
            Self::Velocity => "velocity",
            Self::Stall => "stationary_fall",
        }
    }

    /// Whether both answers give this field, and differ in it by more than its tolerance.
    pub(super) fn differs(self, ours: &Answer, theirs: &Answer) -> bool {
        let at = ours.position;
        let near = |tolerance: Fx| move |a: Vec3, b: Vec3| a == b || (a - b).length_squared() <= tolerance.squared();
        let same_contact = |a: Contact, b: Contact| {
            (a.walkable, a.water) == (b.walkable, b.water)
                && is_same_plane(plane_in(at.cell, a), plane_in(at.cell, b), at.origin)
        };
        let zero_is_none = ours.zero_is_none || theirs.zero_is_none;
        let sliding =
            |answer: &Answer| answer.sliding_normal.map(|normal| normal.filter(|it| !(zero_is_none && it.is_tiny())));
        match self {
            Self::Ok => are_unequal(ours.ok, theirs.ok),
            Self::Cell => at.cell != theirs.position.cell,
            Self::Pos => !near(POSITION_TOLERANCE)(at.origin, feet_in(at.cell, theirs.position)),
            Self::Contact => disagree(ours.contact, theirs.contact, both(same_contact)),
            Self::Grounded => {
                are_unequal(ours.grounded, theirs.grounded) || are_unequal(ours.in_contact, theirs.in_contact)
            }
            Self::CollisionNormal => {
                disagree(ours.collision_normal, theirs.collision_normal, both(near(NORMAL_TOLERANCE)))
            }
            Self::SlidingNormal => disagree(sliding(ours), sliding(theirs), both(near(NORMAL_TOLERANCE))),
            Self::Velocity => disagree(ours.velocity, theirs.velocity, near(VELOCITY_TOLERANCE)),
            Self::Stall => are_unequal(ours.stall, theirs.stall),
        }
    }

    /// This field of `answer` in words, with the feet in the coordinates of `cell`'s landblock.
    fn show(self, answer: &Answer, cell: CellId) -> String {
        let shown = match self {
            Self::Ok => answer.ok.map(|ok| ok.to_string()),
            Self::Cell => Some(answer.position.cell.to_string()),
            Self::Pos => Some(show_vector(feet_in(cell, answer.position))),
            Self::Contact => answer.contact.flatten().map(show_contact),
            Self::Grounded => match (answer.grounded, answer.in_contact) {
                (Some(false), Some(true)) => Some("false (on steep ground)".into()),
                (grounded, in_contact) => grounded.or(in_contact).map(|stands| stands.to_string()),
            },
            Self::CollisionNormal => answer.collision_normal.flatten().map(show_vector),
            Self::SlidingNormal => answer.sliding_normal.flatten().map(show_vector),
            Self::Velocity => answer.velocity.map(show_vector),
            Self::Stall => answer.stall.map(|stall| stall.to_string()),
        };
        shown.unwrap_or_else(|| "none".into())
    }

    /// The fields that `answer` leaves out, and that therefore cannot be compared. A contact says whether it is grounded.
    pub fn absent_from(answer: &Answer) -> impl Iterator<Item = Self> + use<> {
        let absent = [
            (Self::Ok, answer.ok.is_none()),
            (Self::Contact, answer.contact.is_none()),
            (Self::CollisionNormal, answer.collision_normal.is_none()),
            (Self::SlidingNormal, answer.sliding_normal.is_none()),
            (Self::Velocity, answer.velocity.is_none()),
            (Self::Stall, answer.stall.is_none()),
        ];
        absent.into_iter().filter(|&(_, is_absent)| is_absent).map(|(field, _)| field)
    }
}

/// One way in which two answers differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The part that differs.
    pub field: Field,
    ours: String,
    theirs: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: theirs is {}, ours is {}", self.field.name(), self.theirs, self.ours)
    }
}

/// How two answers differ, in the fields that both of them give.
pub fn differences(ours: &Answer, theirs: &Answer) -> Vec<Difference> {
    let show = |field: Field, answer| field.show(answer, ours.position.cell);
    let describe = |field| Difference { field, ours: show(field, ours), theirs: show(field, theirs) };
    differing_fields(ours, theirs).map(describe).collect()
}

/// The fields that both answers give, and in which they differ.
pub(super) fn differing_fields(ours: &Answer, theirs: &Answer) -> impl Iterator<Item = Field> {
    Field::ALL.into_iter().filter(|field| field.differs(ours, theirs))
}

/// Whether two answers differ in no field that both give.
pub(super) fn agree(ours: &Answer, theirs: &Answer) -> bool {
    differing_fields(ours, theirs).next().is_none()
}

/// How far two answers are apart, for a search that brings them together. A metre between the feet counts as 1, and the
/// other fields for less.
pub(super) fn distance(ours: &Answer, theirs: &Answer) -> Fx {
    let at = ours.position;
    let apart = |a: Vec3, b: Vec3| (a - b).length().min(Fx::int(4));
    let normals = |a: Option<Option<Vec3>>, b: Option<Option<Vec3>>| match (a, b) {
        (Some(Some(a)), Some(Some(b))) => apart(a, b),
        (Some(a), Some(b)) if a.is_some() != b.is_some() => Fx::ONE,
        _ => Fx::ZERO,
    };
    let ground = |answer: &Answer| answer.contact.map(|contact| contact.map(|contact| contact.plane.normal));
    let velocities = ours.velocity.zip(theirs.velocity).map_or(Fx::ZERO, |(a, b)| apart(a, b));
    let directions = normals(ground(ours), ground(theirs)) + normals(ours.collision_normal, theirs.collision_normal);
    apart(at.origin, feet_in(at.cell, theirs.position)) + directions / 4 + velocities / 32
}

/// The feet in the coordinates of `cell`'s landblock. Feet in no valid cell are taken to be in those already.
pub(super) fn feet_in(cell: CellId, position: Position) -> Vec3 {
    if position.cell.is_valid() { position.origin_in(cell) } else { position.origin }
}

/// A contact's plane in the coordinates of `cell`'s landblock.
pub(super) fn plane_in(cell: CellId, contact: Contact) -> Plane {
    Plane { d: contact.plane.distance(contact.cell.offset_of(cell)), ..contact.plane }
}

/// Whether two planes are one, as far as a body with its feet at `feet` can tell.
pub(super) fn is_same_plane(a: Plane, b: Plane, feet: Vec3) -> bool {
    (a.normal - b.normal).length_squared() <= PLANE_NORMAL_TOLERANCE.squared()
        && (a.distance(feet) - b.distance(feet)).abs() <= PLANE_HEIGHT_TOLERANCE
}

/// Whether both values are given, and fail to `agree`.
fn disagree<T>(ours: Option<T>, theirs: Option<T>, agree: impl Fn(T, T) -> bool) -> bool {
    ours.zip(theirs).is_some_and(|(ours, theirs)| !agree(ours, theirs))
}

fn are_unequal<T: PartialEq>(ours: Option<T>, theirs: Option<T>) -> bool {
    disagree(ours, theirs, |a, b| a == b)
}

/// Extends a test to values that may be null, which agrees only with null.
fn both<T>(agree: impl Fn(T, T) -> bool) -> impl Fn(Option<T>, Option<T>) -> bool {
    move |a, b| match (a, b) {
        (Some(a), Some(b)) => agree(a, b),
        (a, b) => a.is_none() && b.is_none(),
    }
}

fn show_vector(vector: Vec3) -> String {
    format!("{vector:.4}")
}

fn show_contact(Contact { plane, walkable, water, .. }: Contact) -> String {
    let flags = [if walkable { "" } else { " (not walkable)" }, if water { " (water)" } else { "" }];
    format!("{:.4} with d = {:.4}{}", plane.normal, plane.d, flags.concat())
}
