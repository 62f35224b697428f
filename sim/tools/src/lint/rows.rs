//! The checks that need no geometry: what the rows say, and whether that fits together.

use std::collections::{BTreeMap, BTreeSet};

use doorstep_formats::content::{
    Content, Instance, Listed, Listing, Place, Weenie, WeenieType, bypass_of, destination_of,
};
use doorstep_physics::math::Fx;
use doorstep_physics::world::CellId;

use super::finding::{Finding, Kind, Severity, Subject};
use super::listed;

/// A quaternion whose length is further than this from 1 distorts what it turns.
const ROTATION_SLACK: Fx = Fx::lit("0.01");

/// The statements that were refused or skipped.
pub(super) fn check_statements(content: &Content) -> impl Iterator<Item = Finding> {
    content.problems().iter().map(|problem| match problem.is_refused {
        true => {
            let text = format!("{}. MySQL would refuse this, so the file is left out", problem.text);
            Finding::at(Kind::SqlRefused, Severity::Error, problem.source, text)
        }
        false => Finding::at(Kind::SqlSkipped, Severity::Warning, problem.source, problem.text.clone()),
    })
}

/// What a weenie says, wherever it is placed.
pub(super) fn check_weenie(content: &Content, weenie: &Weenie) -> Vec<Finding> {
    let subject = |source| Subject { guid: None, name: Some(weenie.name()), source };
    let generated = weenie.generated().map(|row| (row, Severity::Error, "generates"));
    let created = weenie.created().map(|row| (row, Severity::Warning, "has in its create list"));
    let missing = generated.chain(created).filter(|((class_id, _), ..)| content.lacks(*class_id));
    let missing = missing.map(|((class_id, source), severity, verb)| {
        let text = format!("{verb} weenie {class_id}, which no file defines, so nothing appears");
        Finding::about(Kind::MissingWeenie, severity, subject(source), &text)
    });
    let stale = weenie.destination().and_then(|(place, source)| {
        let text = format!("has a destination that {}", stale_outdoor_cell(&place)?);
        Some(Finding::about(Kind::OutdoorCell, Severity::Note, subject(source), &text))
    });
    missing.chain(stale).collect()
}

/// One note for all the weenies that are placed, and that the stock world may have.
pub(super) fn note_unknown_weenies(content: &Content) -> Option<Finding> {
    let is_unknown = |instance: &&Instance| content.weenie(instance.weenie).is_none();
    let unknown: Vec<_> = content.instances().filter(is_unknown).filter(|_| !content.has_whole_world()).collect();
    let class_ids: BTreeSet<_> = unknown.iter().map(|instance| instance.weenie).collect();
    let text = format!(
        "instances of weenies that these files do not define are not checked: {}. Give the stock world with --stock",
        listed(&Vec::from_iter(class_ids))
    );
    Some(Finding::at(Kind::NotChecked, Severity::Note, unknown.iter().map(|instance| instance.source).min()?, text))
}

/// The instances and links of one landblock.
pub(super) fn check_landblock(content: &Content, listing: &Listing) -> Vec<Finding> {
    let (mut findings, mut points) = (Vec::new(), BTreeMap::new());
    for instance in content.instances_in(listing.landblock) {
        let weenie = content.weenie(instance.weenie);
        let subject = Subject { guid: Some(instance.guid), name: weenie.map(|it| it.name()), source: instance.source };
        let mut add = |kind, severity, text: &str| findings.push(Finding::about(kind, severity, subject.clone(), text));
        check_place(instance, &mut add);
        if content.lacks(instance.weenie) {
            let text = format!("is of weenie {}, which no file defines, so nothing spawns", instance.weenie);
            add(Kind::MissingWeenie, Severity::Error, &text);
        } else if let Some(cause) = why_never_spawned(content, listing, instance) {
            add(Kind::NeverSpawns, Severity::Error, &cause);
        }
        if weenie.is_some_and(|weenie| weenie.setup().is_none()) {
            add(
                Kind::NoSetup,
                Severity::Error,
                "has no Setup, so it cannot spawn; give its weenie the d_i_d property 1",
            );
        }
        let point = (instance.weenie, instance.place.cell, instance.place.origin.map(f32::to_bits));
        if !instance.is_child
            && weenie.is_some_and(|weenie| !weenie.is_generator())
            && let Some(twin) = points.insert(point, instance.guid)
        {
            add(
                Kind::Doubled,
                Severity::Warning,
                &format!("stands exactly where 0x{twin:08X} does, and so appears twice"),
            );
        }
        findings.extend(check_links(content, instance, &subject));
    }
    findings.extend(listing.entries.iter().filter_map(|entry| check_workings(content, listing, entry)));
    findings
}

fn check_place(instance: &Instance, add: &mut impl FnMut(Kind, Severity, &str)) {
    let (place, landblock) = (&instance.place, instance.place.cell.landblock());
    let first_guid = 0x7000_0000 | u32::from(landblock.0) << 12;
    if instance.guid & !0xFFF != first_guid {
        let text = format!(
            "has a guid outside its landblock's range, 0x{first_guid:08X} to 0x{:08X}, so another landblock's file may \
             clash with it",
            first_guid | 0xFFF
        );
        add(Kind::GuidRange, Severity::Warning, &text);
    }
    let length = place.rotation_length();
    if (length - Fx::ONE).abs() > ROTATION_SLACK {
        let sound =
            place.position().map(|at| at.heading).unwrap_or_default().to_quaternion().map(|part| format!("{part:.6}"));
        let text = format!(
            "has a rotation of length {length:.3}, not 1, so it is drawn and collides distorted; upright, it is {}",
            sound.join(", ")
        );
        add(Kind::BadRotation, Severity::Warning, &text);
    }
    match place.position().map(|at| at.cell) {
        Some(cell) if cell.landblock() == landblock && cell.is_valid() => {
            stale_outdoor_cell(place).into_iter().for_each(|text| add(Kind::OutdoorCell, Severity::Note, &text));
        }
        _ => {
            let text = format!(
                "is outside its landblock {landblock}, so it does not spawn; outdoors, x and y run from 0 to 192"
            );
            add(Kind::CannotSpawn, Severity::Error, &text);
        }
    }
}

/// What to say of an outdoor cell id that is neither the one under the point, nor left at 0.
fn stale_outdoor_cell(place: &Place) -> Option<String> {
    let (written, real) = (place.cell, place.position()?.cell);
    let is_stale = !written.is_indoor() && written != CellId(written.0 & !0xFFFF) && written != real;
    is_stale.then(|| format!("names the cell {written}, but is in {real}; the server works that out again"))
}

fn why_never_spawned(content: &Content, listing: &Listing, instance: &Instance) -> Option<String> {
    if !instance.is_child || listing.spawning.contains(&instance.guid) || content.weenie(instance.weenie).is_none() {
        return None;
    }
    let Some(parent) = content.parents_of(instance.guid).next() else {
        return Some("is flagged as a link's child, but no link names it, so it never spawns; add the link, or make `is_Link_Child` False".into());
    };
    let cause = if parent.place.cell.landblock() != listing.landblock {
        "is in another landblock"
    } else if listing.spawning.contains(&parent.guid) {
        "is itself a generator's child, and so loses its links"
    } else {
        "does not spawn"
    };
    Some(format!("never spawns, since its parent 0x{:08X} {cause}", parent.guid))
}

fn check_links(content: &Content, parent: &Instance, subject: &Subject) -> Vec<Finding> {
    let links = content.links_from(parent.guid).into_iter().filter_map(|link| {
        let fault = match content.instance(link.child) {
            None => "which is no instance, so the link is ignored",
            Some(child) if child.is_child => return None,
            Some(_) => "which is not flagged as a child, and so spawns by itself too; make its `is_Link_Child` True",
        };
        let (subject, text) =
            (Subject { source: link.source, ..subject.clone() }, format!("is linked to 0x{:08X}, {fault}", link.child));
        Some(Finding::about(Kind::BadLink, Severity::Warning, subject, &text))
    });
    links.collect()
}

/// A portal that leads nowhere, or a door that cannot open wherever a player stands. Only geometry can tell whether such
/// a door is in anyone's way.
fn check_workings(content: &Content, listing: &Listing, entry: &Listed) -> Option<Finding> {
    let (weenie, subject) = (&entry.weenie, Subject::from(entry));
    match weenie.kind() {
        WeenieType::Portal if (weenie.is_usable() || weenie.is_touchable()) && !weenie.has_emotes() => {
            let has_unknown_child = content
                .links_from(entry.guid)
                .iter()
                .any(|link| content.instance(link.child).is_some_and(|child| content.weenie(child.weenie).is_none()));
            let text = "has no destination, so it refuses every player; give its weenie a position of type 2, or link a link spot to it";
            (destination_of(content, entry).is_none() && !has_unknown_child)
                .then(|| Finding::about(Kind::NoDestination, Severity::Error, subject, text))
        }
        WeenieType::Door if !weenie.starts_open() && listing.triggers_of(entry.id).is_empty() => {
            let (kind, text) = why_never_opened(content, listing, entry)?;
            let is_meant = kind == Kind::NothingOpens
                || weenie.lock_code().is_none_or(|code| content.keys_for(&code).next().is_none());
            Some(Finding::about(kind, if is_meant { Severity::Note } else { Severity::Warning }, subject, &text))
        }
        _ => None,
    }
}

/// Why a door with no lever stays shut from the front, if it does.
pub(super) fn why_never_opened(content: &Content, listing: &Listing, door: &Listed) -> Option<(Kind, String)> {
    if bypass_of(content, listing, door).is_some() {
        return None;
    } else if !door.weenie.is_usable() {
        let text = "cannot be used by hand, and nothing works it; unless it is meant as a wall, link a lever to it as its child";
        return Some((Kind::NothingOpens, text.into()));
    }
    let code = door.weenie.lock_code().filter(|_| door.weenie.is_locked());
    let placed =
        listing.entries.iter().flat_map(|entry| entry.keys.iter().map(|key| &key.weenie).chain([&entry.weenie]));
    if !door.weenie.is_locked() || code.is_some() && placed.into_iter().any(|key| key.key_code() == code) {
        return None;
    }
    let cause = match code.as_ref().map(|code| (code, content.keys_for(code).next())) {
        None => "has no LockCode".into(),
        Some((code, None)) if content.has_whole_world() => format!("no key has its code {code:?}"),
        Some((code, None)) => format!("no key in these files has its code {code:?}"),
        Some((_, Some(key))) => {
            format!("nothing places, holds or gives its key {:?} (weenie {})", key.name(), key.class_id)
        }
    };
    Some((Kind::NoKey, format!("is locked and cannot be picked, and {cause}, so it opens only from behind")))
}
