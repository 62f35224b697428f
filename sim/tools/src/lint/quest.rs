//! Plays one landblock: from wherever a player comes in, to wherever a player can leave.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use doorstep_formats::content::{Content, ContentWorld, Coverage, Listed, Listing, Source, Weenie, WeenieType};
use doorstep_formats::{DrawnWorld, counted};
use doorstep_physics::math::Fx;
use doorstep_physics::stream::WorldSource;
use doorstep_physics::world::{CellId, ObjectId, Objects, Position, Role};
use doorstep_script::navigate::{Chart, FASTEST_RUN, Landmark, LandmarkKind, Network, Race, Surveyor};

use super::finding::{Finding, Kind, Severity, Subject};
use super::{Stage, listed, rows};
use crate::reach::{Analysis, Cause, CauseKind, Culprit, Ends, Reachability, come_to_rest};

/// Any new character can run this fast, in metres a second.
const EASY_RUN: Fx = Fx::int(8);
/// A trap with less floor than this is a crack in the geometry, in square decimetres.
const SMALLEST_PIT: u32 = 200;

/// Adds the findings of playing the landblock of `listing` to those of its rows.
pub(super) fn check_landblock(
    world: &Arc<ContentWorld>,
    stage: &Stage,
    listing: &Listing,
    findings: &mut Vec<Finding>,
) {
    let (id, content, source): (_, _, Arc<dyn WorldSource>) = (listing.landblock, world.content(), world.clone());
    let entrances = world.entrances(id);
    let is_played = |entry: &Listed| {
        entry.weenie.kind() != WeenieType::Other && !entry.weenie.is_attackable() || !entry.keys.is_empty()
    };
    let first_row =
        content.instances_in(id).map(|it| it.source).min().or(entrances.first().map(|(weenie, _)| weenie.source));
    let Some(first_row) = first_row.filter(|_| !entrances.is_empty() || listing.entries.iter().any(is_played)) else {
        return;
    };
    let mut not_checked = |cause: &str| {
        let text = format!("what a player can reach in landblock {id} is not checked, since {cause}");
        findings.push(Finding::at(Kind::NotChecked, Severity::Note, first_row, text));
    };
    if world.coverage() == Coverage::SomeCells {
        return not_checked("this world has only some of its cells");
    }
    let own_start = || world.base().start().filter(|_| entrances.is_empty() && world.coverage() != Coverage::Whole);
    let start =
        stage.start.filter(|at| at.cell.landblock() == id).or_else(own_start).filter(|at| at.cell.landblock() == id);
    let start = start.and_then(|at| Some(come_to_rest(&source, stage.spec, at).ok()?.state().players[0].body));
    let surveyor = Surveyor {
        spec: stage.spec,
        jump_skill: Some(stage.spec.jump_skill),
        start,
        entered: start.map(|it| it.position.cell),
    };
    let charts = [surveyor.chart(&source, id, &Objects::default())];
    if let Some(gave_up) = charts[0].gave_up.first() {
        return not_checked(&gave_up.cause);
    }
    let analysis = Analysis::new(&charts, &*source, stage.spec, surveyor.ability(), |network| {
        let homes: Vec<_> = start.map(|_| 0).into_iter().chain(borders(&charts[0])).collect();
        let arrivals = entrances.iter().filter_map(|(_, at)| network.arrival(at));
        Ends { starts: homes.iter().copied().chain(arrivals).collect(), homes, lobby: None }
    });
    if analysis.starts.is_empty() {
        return not_checked("nothing in these files leads into it; give a start with --at");
    }
    let play = Play { content, listing, analysis: &analysis, entrances: &entrances, first_row };
    let causes = analysis.causes();
    // What the rows say of a door that stays shut is a fault only if the door is in the way.
    let is_of_door = |finding: &Finding| matches!(finding.kind, Kind::NothingOpens | Kind::NoKey);
    findings.iter_mut().filter(|finding| is_of_door(finding)).for_each(|finding| finding.severity = Severity::Note);
    for finding in causes.iter().filter(|it| !is_for_a_shut_exit(it, &causes)).filter_map(|cause| play.report(cause)) {
        findings.retain(|other| !(is_of_door(other) && other.guid == finding.guid));
        findings.push(finding);
    }
    findings.extend(play.assumptions());
    findings.extend(play.unreached(&causes));
}

/// Whether a dead end is one only because a door that is reported anyway shuts off its exit.
fn is_for_a_shut_exit(trap: &Cause<'_>, causes: &[Cause<'_>]) -> bool {
    let shuts_the_exit = |door: &Cause<'_>| {
        matches!(door.kind, CauseKind::NothingOpens | CauseKind::NoKey | CauseKind::OpenerUnreached | CauseKind::Race)
            && trap.cuts_off.iter().any(|it| it.kind.is_object() && door.culprit == Culprit::Object(ObjectId(it.id)))
            && door.cuts_off.iter().any(|it| it.kind == LandmarkKind::Portal)
    };
    trap.kind == CauseKind::DeadEnd && causes.iter().any(shuts_the_exit)
}

/// The waypoints outdoors that are beyond the landblock. From there a player can walk into the rest of the world.
fn borders(chart: &Chart) -> impl Iterator<Item = u32> {
    let is_beyond = |cell: CellId| !cell.is_indoor() && cell.landblock() != chart.id();
    chart
        .waypoints
        .iter()
        .zip(0..)
        .filter(move |(waypoint, _)| is_beyond(CellId(waypoint.cell)))
        .map(|(_, number)| number)
}

struct Play<'p, 'c> {
    content: &'p Content,
    listing: &'p Listing,
    analysis: &'p Analysis<'c>,
    entrances: &'p [(Arc<Weenie>, Position)],
    /// Where a finding goes that is about no row.
    first_row: Source,
}

impl<'c> Play<'_, 'c> {
    fn entry(&self, id: ObjectId) -> Option<&Listed> {
        self.listing.entries.iter().find(|entry| entry.id == id)
    }

    fn report(&self, cause: &Cause<'c>) -> Option<Finding> {
        let network = &self.analysis.network;
        let is_in_the_way = cause.cuts_off_objects() || self.shuts_in(cause);
        let severity = if is_in_the_way { Severity::Error } else { Severity::Warning };
        let is_pit = floor_of(network, &cause.region) >= SMALLEST_PIT || cause.cuts_off_objects();
        let subject = self.subject(cause.culprit);
        let door = if let Culprit::Object(id) = cause.culprit { self.entry(id) } else { None };
        let in_rows =
            door.and_then(|door| rows::why_never_opened(self.content, self.listing, door)).map(|(_, text)| text);
        let (kind, severity, text) = match cause.kind {
            CauseKind::NothingOpens if !is_in_the_way => return None,
            CauseKind::NothingOpens => (Kind::NothingOpens, severity, in_rows.unwrap_or(cause.text.clone())),
            CauseKind::NoKey => {
                let code = door.and_then(|door| door.weenie.lock_code());
                let may_be_stock = !self.content.has_whole_world()
                    && code.is_some_and(|it| self.content.keys_for(&it).next().is_none());
                (
                    Kind::NoKey,
                    if may_be_stock { Severity::Warning } else { severity },
                    in_rows.unwrap_or(cause.text.clone()),
                )
            }
            CauseKind::OpenerUnreached => {
                (Kind::OpenerUnreached, severity, format!("{}; move that to this side of the door", cause.text))
            }
            CauseKind::Race => (Kind::Race, severity, format!("{}; raise its ResetInterval", cause.text)),
            CauseKind::Drop | CauseKind::DropAtLanding if !is_pit => return None,
            CauseKind::Drop | CauseKind::DropAtLanding if subject.is_none() => {
                // The walls are not the author's, so a pit is a fault only if the content lures a player into it.
                let lure =
                    cause.cuts_off.iter().find_map(|it| self.entry(ObjectId(it.id)).filter(|_| it.kind.is_object()))?;
                let text = format!(
                    "can be reached only where the ground {}; add a portal there",
                    cause.text.replacen("leads to a drop into", "drops to", 1)
                );
                let severity = if lure.weenie.is_attackable() || self.may_have_stock_exit(cause) {
                    Severity::Note
                } else {
                    Severity::Warning
                };
                return Some(with_cut_off(Finding::about(Kind::OneWay, severity, lure.into(), &text), cause, "there"));
            }
            _ if self.may_have_stock_exit(cause) => {
                (Kind::OneWay, Severity::Note, format!("{}, unless a stock weenie is one", cause.text))
            }
            _ => (Kind::OneWay, Severity::Error, format!("{}; add a portal that leads out", cause.text)),
        };
        let place = if kind == Kind::OneWay { "there" } else { "cut off" };
        Some(with_cut_off(Finding::about(kind, severity, subject?, &text), cause, place))
    }

    /// Whether an object is in a room that is cut off, although it may be used through a wall. A vendor is meant to be.
    fn shuts_in(&self, cause: &Cause<'c>) -> bool {
        let is_cut_off = |cell| cause.cuts_off.iter().any(|it| it.kind == LandmarkKind::Room && it.cell == cell);
        let inside =
            self.analysis.landmarks().map(|(it, _)| it).filter(|it| it.kind.is_object() && is_cut_off(it.cell));
        inside
            .filter_map(|it| self.entry(ObjectId(it.id)))
            .any(|it| it.weenie.kind() != WeenieType::Door && !it.weenie.is_vendor())
    }

    /// The instance or the weenie that is to blame, unless that is the geometry or the player's own start.
    fn subject(&self, culprit: Culprit) -> Option<Subject> {
        let start = match culprit {
            Culprit::Object(id) => return self.entry(id).map(Subject::from),
            Culprit::Start(node) => node,
            Culprit::Brink(_) => return None,
        };
        let leading = self.entrances.iter().filter(|(_, at)| self.analysis.network.arrival(at) == Some(start));
        let weenie = &leading.max_by_key(|(weenie, _)| self.content.is_own(weenie.source.file))?.0;
        let instance = self.content.instances_of(weenie.class_id).max_by_key(|it| self.content.is_own(it.source.file));
        // If the portal is stock, the author's part in the fault is this landblock.
        let rows = instance.map(|it| it.source).into_iter().chain([weenie.source, self.first_row]);
        let source = rows.into_iter().find(|row| self.content.is_own(row.file)).unwrap_or(weenie.source);
        Some(Subject { guid: instance.map(|it| it.guid), name: Some(weenie.name()), source })
    }

    /// The cells of the instances whose weenies only the stock world has.
    fn unknown_cells(&self) -> BTreeSet<CellId> {
        let is_unknown = |class_id| self.content.weenie(class_id).is_none() && !self.content.lacks(class_id);
        let instances =
            self.content.instances_in(self.listing.landblock).filter(|instance| is_unknown(instance.weenie));
        instances.filter_map(|instance| Some(instance.place.position()?.cell)).collect()
    }

    fn may_have_stock_exit(&self, cause: &Cause<'c>) -> bool {
        let cells = self.unknown_cells();
        !cells.is_empty() && cause.region.iter().any(|&node| cells.contains(&self.analysis.network.position(node).cell))
    }

    /// One finding for each gate or portal beyond which a player gets only on an assumption.
    fn assumptions(&self) -> Vec<Finding> {
        let (analysis, mut beyond) = (self.analysis, BTreeMap::<_, Vec<_>>::new());
        for (landmark, nodes) in analysis.landmarks().filter(|(landmark, _)| landmark.kind != LandmarkKind::Ground) {
            let best = nodes.iter().map(|&node| (analysis.reachability(node), node)).min();
            if let Some((Reachability::Assumed, node)) = best
                && let Some((Some(object), text)) =
                    analysis.quest.assumptions(&analysis.network, &analysis.progress.assumed, node).pop()
            {
                beyond.entry((object, text)).or_default().push(landmark);
            }
        }
        let findings = beyond.into_iter().filter_map(|((object, assumption), landmarks)| {
            let passages = analysis.quest.passages.iter().filter(|passage| passage.object == Some(object));
            let speed = passages.filter_map(|passage| passage.race.as_ref().map(Race::speed)).min();
            let (kind, severity) = match speed {
                Some(speed) if speed > EASY_RUN && speed <= FASTEST_RUN => (Kind::Race, Severity::Warning),
                _ => (Kind::Assumed, Severity::Note),
            };
            let text = format!("is passed only if {assumption}. Beyond it: {}", summary(&landmarks));
            let finding = Finding::about(kind, severity, self.entry(object)?.into(), &text);
            Some(Finding { cuts_off: names(&landmarks), ..finding })
        });
        findings.collect()
    }

    /// What a player is meant to work, and cannot get near for another reason than a shut door.
    fn unreached(&self, causes: &[Cause<'c>]) -> Vec<Finding> {
        let analysis = self.analysis;
        let severity = if self.unknown_cells().is_empty() { Severity::Warning } else { Severity::Note };
        let is_explained =
            |node: &u32| analysis.may_reach(*node) || causes.iter().any(|cause| cause.region.contains(node));
        let things = analysis.quest.things.iter().filter(|(_, thing)| {
            let mechanism = &thing.mechanism;
            (mechanism.by_hand || mechanism.by_touch)
                && !matches!(mechanism.role, Role::Scenery | Role::Door)
                && !mechanism.can_be_killed
                && !thing.footholds.iter().any(is_explained)
        });
        let findings = things.filter_map(|(&id, thing)| {
            let text = format!("cannot be used, since {}", analysis.gap_to(&thing.position)?);
            Some(Finding::about(Kind::Unreached, severity, self.entry(id)?.into(), &text))
        });
        findings.collect()
    }
}

/// How much floor the rooms and grounds have in a region, in square decimetres.
fn floor_of(network: &Network<'_>, region: &BTreeSet<u32>) -> u32 {
    let footholds = network.charts[0].landmarks.iter().flat_map(|landmark| &landmark.footholds);
    footholds.filter(|it| region.contains(&network.node(0, it.waypoint))).fold(0, |sum, it| sum.saturating_add(it.area))
}

fn with_cut_off(finding: Finding, cause: &Cause<'_>, place: &str) -> Finding {
    let landmarks: Vec<_> = cause.cuts_off.iter().copied().filter(|it| it.kind != LandmarkKind::Ground).collect();
    let lead = if place == "there" { "In there" } else { "It cuts off" };
    let text =
        if landmarks.is_empty() { finding.text } else { format!("{}. {lead}: {}", finding.text, summary(&landmarks)) };
    Finding { text, cuts_off: names(&landmarks), ..finding }
}

/// Such as `"Lodger" 0x7A9B4004, and 2 rooms`.
fn summary(landmarks: &[&Landmark]) -> String {
    let (objects, rooms): (Vec<_>, Vec<_>) = landmarks.iter().partition(|landmark| landmark.kind.is_object());
    let rooms = match rooms[..] {
        [] => None,
        [_] => Some(listed(&names(&rooms))),
        _ => Some(counted(rooms.len() as u64, "room")),
    };
    let objects = (!objects.is_empty()).then(|| listed(&names(&objects)));
    objects.into_iter().chain(rooms).collect::<Vec<_>>().join(", and ")
}

fn names(landmarks: &[&Landmark]) -> Vec<String> {
    let name = |landmark: &&Landmark| {
        let kind = (!landmark.kind.is_object()).then(|| landmark.kind.name().to_owned());
        let words = kind.into_iter().chain(landmark.name.as_ref().map(|name| format!("{name:?}")));
        words.chain([format!("0x{:08X}", landmark.id)]).collect::<Vec<_>>().join(" ")
    };
    landmarks.iter().map(name).collect()
}
