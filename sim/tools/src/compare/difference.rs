//! The one comparison of two answers, and its tolerances.

use std::fmt;

use doorstep_formats::Answer;
use doorstep_physics::geometry::Plane;
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::transition::Contact;
use doorstep_physics::world::{CellId, Position};

/// How far apart the feet may be, in metres. A 32-bit float resolves 0.015 mm at 192 m.
pub(super) const POSITION_TOLERANCE: Fx = Fx::lit("0.001");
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
    /// Its feet.
    Pos,
    /// Its contact plane, with the flags for walkable ground and water.
    Contact,
    /// Whether it stands on ground.
    Grounded,
    /// The normal of what it ran into.
    CollisionNormal,
    /// The level normal of what it pushed against.
    SlidingNormal,
    /// Its own velocity.
    Velocity,
    /// Its stall count.
    Stall,
}

impl Field {
    /// Its key in a result.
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

    /// Those that `answer` leaves out, and that therefore cannot be compared. A contact says whether it is grounded.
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
    pub(super) ours: String,
    pub(super) theirs: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: theirs is {}, ours is {}", self.field.name(), self.theirs, self.ours)
    }
}

/// How two answers differ, in the fields that both of them give.
pub fn differences(ours: &Answer, theirs: &Answer) -> Vec<Difference> {
    let at = ours.position;
    let zero_is_none = ours.zero_is_none || theirs.zero_is_none;
    let sliding =
        |answer: &Answer| answer.sliding_normal.map(|normal| normal.filter(|it| !(zero_is_none && it.is_tiny())));
    let same_contact = |a: Contact, b: Contact| {
        (a.walkable, a.water) == (b.walkable, b.water)
            && is_same_plane(plane_in(at.cell, a), plane_in(at.cell, b), at.origin)
    };
    let near = |tolerance| move |a: Vec3, b: Vec3| (a - b).length() <= tolerance;
    let found = [
        exactly(Field::Ok, ours.ok, theirs.ok),
        exactly(Field::Cell, Some(at.cell), Some(theirs.position.cell)),
        compare(
            Field::Pos,
            Some(at.origin),
            Some(feet_in(at.cell, theirs.position)),
            near(POSITION_TOLERANCE),
            show_vector,
        ),
        compare(Field::Contact, ours.contact, theirs.contact, both(same_contact), or_none(show_contact)),
        exactly(Field::Grounded, ours.grounded, theirs.grounded).or(exactly(
            Field::Grounded,
            ours.in_contact,
            theirs.in_contact,
        )),
        compare(
            Field::CollisionNormal,
            ours.collision_normal,
            theirs.collision_normal,
            both(near(NORMAL_TOLERANCE)),
            or_none(show_vector),
        ),
        compare(
            Field::SlidingNormal,
            sliding(ours),
            sliding(theirs),
            both(near(NORMAL_TOLERANCE)),
            or_none(show_vector),
        ),
        compare(Field::Velocity, ours.velocity, theirs.velocity, near(VELOCITY_TOLERANCE), show_vector),
        exactly(Field::Stall, ours.stall, theirs.stall),
    ];
    found.into_iter().flatten().collect()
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
    (a.normal - b.normal).length() <= PLANE_NORMAL_TOLERANCE
        && (a.distance(feet) - b.distance(feet)).abs() <= PLANE_HEIGHT_TOLERANCE
}

fn compare<T: Copy>(
    field: Field,
    ours: Option<T>,
    theirs: Option<T>,
    agree: impl Fn(T, T) -> bool,
    show: impl Fn(T) -> String,
) -> Option<Difference> {
    let (ours, theirs) = (ours?, theirs?);
    if agree(ours, theirs) { None } else { Some(Difference { field, ours: show(ours), theirs: show(theirs) }) }
}

fn exactly<T: Copy + PartialEq + ToString>(field: Field, ours: Option<T>, theirs: Option<T>) -> Option<Difference> {
    compare(field, ours, theirs, |a, b| a == b, |value| value.to_string())
}

/// Extends a test to values that may be null, which agrees only with null.
fn both<T>(agree: impl Fn(T, T) -> bool) -> impl Fn(Option<T>, Option<T>) -> bool {
    move |a, b| match (a, b) {
        (Some(a), Some(b)) => agree(a, b),
        (a, b) => a.is_none() && b.is_none(),
    }
}

fn or_none<T>(show: impl Fn(T) -> String) -> impl Fn(Option<T>) -> String {
    move |value| value.map_or_else(|| "none".to_owned(), &show)
}

fn show_vector(vector: Vec3) -> String {
    format!("{vector:.4}")
}

fn show_contact(Contact { plane, walkable, water, .. }: Contact) -> String {
    let flags = [if walkable { "" } else { " (not walkable)" }, if water { " (water)" } else { "" }];
    format!("{:.4} with d = {:.4}{}", plane.normal, plane.d, flags.concat())
}
