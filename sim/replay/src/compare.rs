//! How two recordings, or two states, differ.

use std::collections::BTreeSet;

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::LoadError;
use doorstep_physics::tick::{State, StatePart};
use doorstep_physics::world::Object;

use super::verify::differing_parts;
use super::{Divergence, Recording, gait_fields};

/// A field that differs between two states.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldDifference {
    /// The player whose field differs, unless the field belongs to the world.
    pub player: Option<u32>,
    /// The field's name, such as `position.z`.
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
    ///
    /// # Errors
    /// If a file can no longer be read.
    pub fn of(first: &Recording, second: &Recording) -> Result<Self, LoadError> {
        let rules = [first.rules(), second.rules()];
        let mut comparison = Self { divergence: None, first_other_input: None };
        compare_ticks(first, second, |tick, differing_parts, same_inputs| {
            if comparison.divergence.is_none() {
                comparison.divergence = Divergence::in_parts(tick, differing_parts, rules);
            }
            comparison.first_other_input = comparison.first_other_input.or((!same_inputs).then_some(tick));
        })?;
        Ok(comparison)
    }
}

/// Whether the bodies of two recordings move alike on every tick, whatever their cells and the things around are numbered.
///
/// # Errors
/// If a file can no longer be read.
pub fn have_same_path(first: &Recording, second: &Recording) -> Result<bool, LoadError> {
    let motion = [StatePart::Position, StatePart::Heading, StatePart::Velocity].map(|part| 1 << part as u8);
    let mut all_differing = 0;
    compare_ticks(first, second, |_, differing_parts, _| all_differing |= differing_parts)?;
    Ok(first.ticks() == second.ticks() && motion.iter().all(|part| all_differing & part == 0))
}

/// Calls `each` for every tick that both recordings have, with a bit for each part of the state that differs, and
/// whether the inputs are the same.
fn compare_ticks(first: &Recording, second: &Recording, mut each: impl FnMut(u32, u16, bool)) -> Result<(), LoadError> {
    let (mut first_reader, mut second_reader) = (first.source(), second.source());
    for tick in 0..=first.ticks().min(second.ticks()) {
        let both = first_reader.tick(tick)?.zip(second_reader.tick(tick)?);
        let parts = match (first.stored_hash(tick).zip(second.stored_hash(tick)), both) {
            (Some((first, second)), _) => differing_parts(first, second),
            (None, Some(((first, first_check), (second, second_check)))) => {
                let same_looks = first.frames.iter().zip(&second.frames).all(|(a, b)| a.look == b.look);
                first_check.differing_parts_across(*second_check, same_looks)
            }
            (None, None) => 0,
        };
        each(tick, parts, both.is_none_or(|((first, _), (second, _))| first == second));
    }
    Ok(())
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
    let [first, second] = [first, second].map(|state| &state.objects);
    let mut ids: BTreeSet<_> = first.moving().iter().chain(second.moving()).map(|object| object.id).collect();
    if !first.rest_alike(second) {
        ids.extend(first.resting_and_removed().chain(second.resting_and_removed()).map(|(id, _)| id));
    }
    for id in ids {
        let [first, second] = match [first.get(id), second.get(id)] {
            [Some(first), Some(second)] => [first, second].map(object_fields),
            found => [(found[0], first), (found[1], second)].map(|(object, objects)| {
                let state = if object.is_some() {
                    "changed or added"
                } else if objects.hides(id) {
                    "removed"
                } else {
                    "none"
                };
                vec![("object".into(), state.into())]
            }),
        };
        let named = |fields: Vec<(String, String)>| {
            fields.into_iter().map(|(field, value)| (format!("{id} {field}"), value)).collect()
        };
        compare(None, named(first), named(second));
    }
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

fn player_fields(player: &Object) -> Vec<(String, String)> {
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
        one("player.steering", format!("{:?}", player.steering)),
        one("gait.table", or_none(player.spec.gait.motion_table().map(|id| format!("0x{id:08X}")))),
        player.legs.animation.iter().flat_map(gait_fields).map(|(name, it)| (format!("gait.{name}"), it)).collect(),
    ]
    .concat()
}

fn object_fields(object: &Object) -> Vec<(String, String)> {
    let settings = [
        ("flags", format!("0x{:08X}", object.flags().0)),
        ("scale", object.spec.scale.to_string()),
        ("spin", object.spin.to_string()),
        ("target", or_none(object.target)),
        ("controller", format!("{:?}", object.controller).to_lowercase()),
    ];
    settings.into_iter().map(|(name, value)| (name.to_owned(), value)).chain(player_fields(object)).collect()
}

fn world_fields(state: &State) -> Vec<(String, String)> {
    vec![
        ("players".into(), state.players.len().to_string()),
        ("entities.toggled".into(), format!("{:?}", state.objects.toggled)),
        ("entities.closing".into(), format!("{:?}", state.objects.closing)),
        ("entities.taken".into(), format!("{:?}", state.objects.taken)),
        ("entities.mechanisms".into(), format!("{:?}", state.objects.mechanisms())),
    ]
}
