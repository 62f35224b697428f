//! How two recordings, or two states, differ.

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::tick::{Player, State, StatePart};

use super::verify::differing_parts;
use super::{Divergence, Recording, gait_fields};

/// A field that differs between two states.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldDifference {
    /// Whose it is, unless it belongs to the world.
    pub player: Option<u32>,
    /// Its name, such as `position.z`.
    pub field: String,
    /// The two values, with as many digits as tell them apart.
    pub values: [String; 2],
}

/// How two recordings differ, by what they hold and without simulating either.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comparison {
    /// The first tick that both have and whose states differ.
    pub divergence: Option<Divergence>,
    /// The first tick that both have and whose inputs differ.
    pub first_other_input: Option<u32>,
}

impl Comparison {
    /// Compares two recordings.
    pub fn of(first: &Recording, second: &Recording) -> Self {
        let shared = first.ticks().min(second.ticks());
        let rules = [first.rules(), second.rules()];
        let divergence =
            (0..=shared).find_map(|tick| Divergence::in_parts(tick, parts_apart(first, second, tick)?, rules));
        Self { divergence, first_other_input: (1..=shared).find(|&tick| first.inputs(tick) != second.inputs(tick)) }
    }
}

/// Whether the bodies of two recordings move alike on every tick, whatever their cells and the things around are numbered.
pub fn have_same_path(first: &Recording, second: &Recording) -> bool {
    let motion = [StatePart::Position, StatePart::Heading, StatePart::Velocity].map(|part| 1 << part as u8);
    let is_same = |tick| parts_apart(first, second, tick).is_none_or(|bits| motion.iter().all(|part| bits & part == 0));
    first.ticks() == second.ticks() && (0..=first.ticks()).all(is_same)
}

/// A bit for each part in which two recordings differ at a tick.
fn parts_apart(first: &Recording, second: &Recording, tick: u32) -> Option<u16> {
    if let (Some(first), Some(second)) = (first.stored_hash(tick), second.stored_hash(tick)) {
        return Some(differing_parts(first, second));
    }
    let same_looks = first.inputs(tick).iter().zip(second.inputs(tick)).all(|(a, b)| a.look == b.look);
    Some(first.check(tick)?.differing_parts_across(second.check(tick)?, same_looks))
}

/// Every field in which two states differ, the tick aside.
pub fn state_differences(first: &State, second: &State) -> Vec<FieldDifference> {
    let mut found = Vec::new();
    let mut compare = |player, first: Vec<(String, String)>, second: Vec<(String, String)>| {
        let differing = first.into_iter().zip(second).filter(|(first, second)| first != second);
        found.extend(differing.map(|((field, a), (_, b))| FieldDifference { player, field, values: [a, b] }));
    };
    for ((first, second), number) in first.players.iter().zip(&second.players).zip(0..) {
        compare(Some(number), player_fields(first), player_fields(second));
    }
    compare(None, world_fields(first), world_fields(second));
    found
}

/// The distance between the two bodies of the player who is furthest apart, in metres.
pub fn distance_apart(first: &State, second: &State) -> Fx {
    let pairs = first.players.iter().zip(&second.players).map(|(a, b)| (a.body.position, b.body.position));
    let placed = pairs.filter(|(a, b)| a.cell.is_valid() && b.cell.is_valid());
    placed.map(|(a, b)| (b.origin_in(a.cell) - a.origin).length()).max().unwrap_or_default()
}

fn or_none(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "none".into(), |value| value.to_string())
}

fn player_fields(player: &Player) -> Vec<(String, String)> {
    let (body, contact) = (&player.body, player.body.contact);
    let one = |name: &str, value: String| vec![(name.to_owned(), value)];
    let three = |name: &str, vector: Option<Vec3>| {
        let axes = ["x", "y", "z"].into_iter().enumerate();
        axes.map(|(index, axis)| (format!("{name}.{axis}"), or_none(vector.map(|vector| vector.to_array()[index]))))
            .collect()
    };
    [
        one("cell", body.position.cell.to_string()),
        three("position", Some(body.position.origin)),
        one("heading", body.position.heading.to_degrees().to_string()),
        three("velocity", Some(body.velocity)),
        three("contact.normal", contact.map(|contact| contact.plane.normal)),
        one("contact.d", or_none(contact.map(|contact| contact.plane.d))),
        one("contact.cell", or_none(contact.map(|contact| contact.cell))),
        one("contact.walkable", or_none(contact.map(|contact| contact.walkable))),
        one("contact.water", or_none(contact.map(|contact| contact.water))),
        three("sliding.normal", body.sliding_normal),
        one("sliding.stall", body.stall.to_string()),
        one("player.present", player.present.to_string()),
        one("player.run_rate", player.run_rate.to_string()),
        one("player.selection", or_none(player.selection)),
        one("gait.table", or_none(player.gait.motion_table().map(|id| format!("0x{id:08X}")))),
        player.gait.animation.iter().flat_map(gait_fields).map(|(name, it)| (format!("gait.{name}"), it)).collect(),
    ]
    .concat()
}

fn world_fields(state: &State) -> Vec<(String, String)> {
    vec![
        ("players".into(), state.players.len().to_string()),
        ("entities.toggled".into(), format!("{:?}", state.entities.toggled)),
        ("entities.closing".into(), format!("{:?}", state.entities.closing)),
        ("entities.taken".into(), format!("{:?}", state.entities.taken)),
    ]
}
