//! Whether and where each object spawns, and each destination lands.

use std::collections::BTreeSet;

use doorstep_formats::content::{
    ContentWorld, Failure, Listed, ObjectSetup, Place, Placed, Placer, Spawned, Weenie, WeenieType, destination_of,
};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::world::{Flags, Position};

use super::finding::{Finding, Kind, Severity, Subject};
use super::listed;

/// What is further than this above its floor is out of a player's reach, in metres.
const HIGH: Fx = Fx::lit("2.5");
/// A floor is sought this far below an object, in metres.
const FLOOR_RANGE: Fx = Fx::int(500);
/// Why any push is worth a warning.
const RISK: &str = "ACEmulator fails about half of such spawns";

pub(super) fn check_landblock(world: &ContentWorld, spawned: &Spawned) -> Vec<Finding> {
    let (mut placer, mut findings) = (world.placer(), Vec::new());
    let entries =
        || spawned.listing.entries.iter().zip(&spawned.outcomes).filter(|(entry, _)| !entry.weenie.is_link_spot());
    for (entry, outcome) in entries() {
        let parent = entry.parent.map(|index| &spawned.listing.entries[index]);
        findings.extend(match outcome {
            // The checks of rows report these.
            _ if entry.weenie.setup().is_none() || entry.weenie.kind() == WeenieType::Housing => None,
            Ok(placed) => check_placed(&mut placer, entry, placed),
            Err(failure) => describe_failure(&mut placer, entry, parent, failure),
        });
        if let (Ok(_), Some((place, source))) = (outcome, destination_of(world.content(), entry)) {
            // A stock portal's destination is mended by placing another portal.
            let source = if world.content().is_own(source.file) { source } else { entry.source };
            findings.extend(check_destination(&mut placer, &place, Subject { source, ..entry.into() }));
        }
    }
    let uncovered: Vec<_> =
        entries().filter(|(_, outcome)| matches!(outcome, Err(Failure::NotCovered))).map(|it| it.0).collect();
    if let Some(first) = uncovered.first() {
        let cells = Vec::from_iter(uncovered.iter().map(|entry| entry.place.cell).collect::<BTreeSet<_>>());
        let text = format!("what stands in cells that this world does not have is not checked: {}", listed(&cells));
        findings.push(Finding::at(Kind::NotChecked, Severity::Note, first.source, text));
    }
    findings.extend(note_stand_ins(world, entries().filter(|(_, outcome)| outcome.is_ok()).map(|(entry, _)| entry)));
    findings
}

fn describe_failure(
    placer: &mut Placer,
    entry: &Listed,
    parent: Option<&Listed>,
    failure: &Failure,
) -> Option<Finding> {
    let text = match failure {
        Failure::NotCovered => return None,
        Failure::NoCell if entry.place.position().is_none() && !entry.is_generated => return None,
        Failure::Unsupported(cause) => {
            return Some(Finding::about(
                Kind::NotChecked,
                Severity::Note,
                entry.into(),
                &format!("is not checked: {cause}"),
            ));
        }
        Failure::NoParent => {
            let text = format!("never spawns, since its parent 0x{:08X} cannot", parent?.guid);
            return Some(Finding::about(Kind::NeverSpawns, Severity::Warning, entry.into(), &text));
        }
        Failure::NoCell => "is in no cell",
        Failure::NoRoom => "has no room",
        Failure::OtherLandblock => "would end in another landblock",
    };
    let sound = placer.nearest_sound(Some(&entry.weenie), &entry.place);
    let text = format!("{text}{}, so it does not spawn", describe_place(&entry.place, sound));
    Some(Finding::about(Kind::CannotSpawn, Severity::Error, entry.into(), &text).mended_at(sound))
}

/// Where `place` is from the sound position, as the end of a sentence, such as `: it is 1.20 m under the floor`.
fn describe_place(place: &Place, sound: Option<Position>) -> String {
    let Some(way) = sound.zip(place.position()).map(|(sound, at)| sound.origin_in(at.cell) - at.origin) else {
        return String::new();
    };
    match way.horizontal().length() {
        aside if aside > way.z.abs() => format!(": it is in or behind a wall, {aside:.2} m from free floor"),
        _ if way.z > Fx::ZERO => format!(": it is {:.2} m under the floor", way.z),
        _ => format!(": it is {:.2} m above the floor", -way.z),
    }
}

fn check_placed(placer: &mut Placer, entry: &Listed, placed: &Placed) -> Option<Finding> {
    let (weenie, subject) = (&entry.weenie, Subject::from(entry));
    if let Some(push) = placed.push() {
        // With nothing else spawned, only the walls and the floor can push it.
        let alone = placer.try_out(weenie, &entry.place).ok().and_then(|alone| alone.push());
        return Some(match alone {
            Some(push) => {
                Finding::about(Kind::Pushed, Severity::Warning, subject, &format!("{}; {RISK}", describe_push(push)))
                    .mended_at(placer.nearest_sound(Some(weenie), &entry.place))
            }
            None => {
                let text =
                    format!("overlaps an object that spawned before it, and is pushed {:.2} m away", push.length());
                let severity = if weenie.is_attackable() { Severity::Note } else { Severity::Warning };
                Finding::about(Kind::Pushed, severity, subject, &text).mended_at(Some(placed.at))
            }
        });
    } else if placed.is_in_other_cell {
        let (severity, by) = match placed.needs_search {
            true => (Severity::Warning, "only the server's search of the dungeon finds it there"),
            false => (Severity::Note, "it spawns there all the same"),
        };
        let text = format!("names the cell {}, but is in {}; {by}", entry.place.cell, placed.asked.cell);
        return Some(Finding::about(Kind::WrongCell, severity, subject, &text).mended_at(Some(placed.asked)));
    }
    let height =
        placer.height_above_floor(&placed.at, FLOOR_RANGE).filter(|&height| height > HIGH && is_seen(weenie))?;
    let effect = if weenie.flags().contains(Flags::GRAVITY) { "" } else { ", and has no gravity to bring it down" };
    let text = format!("spawns {height:.2} m above the floor{effect}");
    Some(Finding::about(Kind::Floating, Severity::Note, subject, &text))
}

fn is_seen(weenie: &Weenie) -> bool {
    !weenie.is_hidden() && !weenie.is_generator()
}

fn describe_push(push: Vec3) -> String {
    match push.horizontal().length() {
        aside if aside > push.z => format!("overlaps a wall, and is pushed {aside:.2} m out of it"),
        _ => format!("is sunk in the floor, and is lifted {:.2} m out of it", push.z),
    }
}

/// Where a player lands who is sent to `place`.
pub(super) fn check_destination(placer: &mut Placer, place: &Place, subject: Subject) -> Option<Finding> {
    let (kind, severity, text, sound) = match placer.land(place) {
        Ok(placed) if placed.is_in_other_cell => {
            let text = format!("has a destination that names the cell {}, but is in {}", place.cell, placed.asked.cell);
            (Kind::WrongCell, Severity::Warning, text, Some(placed.asked))
        }
        // The client places a player, and its placement does not fail as the server's does.
        Ok(placed) => {
            let text = format!("leads to where a player {}", describe_push(placed.push()?));
            (Kind::Pushed, Severity::Note, text, placer.nearest_sound(None, place))
        }
        Err(Failure::NotCovered | Failure::Unsupported(_)) => {
            (Kind::NotChecked, Severity::Note, format!("leads to {}, which this world does not have", place.cell), None)
        }
        Err(failure) => {
            let sound = placer.nearest_sound(None, place);
            let lack = if failure == Failure::NoRoom { "has no room" } else { "is in no cell" };
            let text =
                format!("has a destination that {lack}{}, so a player is stranded", describe_place(place, sound));
            (Kind::BadDestination, Severity::Error, text, sound)
        }
    };
    Some(Finding::about(kind, severity, subject, &text).mended_at(sound))
}

/// Says which Setups the world lacks, and which doors stand as their Setup stores them.
fn note_stand_ins<'e>(world: &ContentWorld, entries: impl Iterator<Item = &'e Listed>) -> Vec<Finding> {
    let (mut seen, mut lacking, mut unposed) = (BTreeSet::new(), Vec::new(), Vec::new());
    for entry in entries.filter(|entry| seen.insert((entry.weenie.setup(), entry.weenie.kind() == WeenieType::Door))) {
        match ObjectSetup::of(&**world.base(), &entry.weenie) {
            None => lacking.push(entry),
            Some(setup)
                if entry.weenie.kind() == WeenieType::Door && setup.model.has_tree() && !setup.has_closed_pose =>
            {
                unposed.push(entry);
            }
            Some(_) => {}
        }
    }
    let lists = [
        (
            lacking,
            "are not in this world, so their objects are placed as the server's sphere of 0.1 m, and have stand-in shapes",
        ),
        (unposed, "have no MotionTable that closes them, so their doors stand as they are stored, perhaps ajar"),
    ];
    let notes = lists.into_iter().filter_map(|(entries, effect)| {
        let ids: BTreeSet<_> =
            entries.iter().filter_map(|entry| entry.weenie.setup()).map(|id| format!("0x{id:08X}")).collect();
        let text = format!("the Setups {} {effect}", listed(&Vec::from_iter(ids)));
        Some(Finding::at(Kind::NotChecked, Severity::Note, entries.first()?.source, text))
    });
    notes.collect()
}
