//! Why a player cannot get somewhere, or back: the door, the portal or the drop that is to blame.

use std::collections::{BTreeMap, BTreeSet};

use doorstep_physics::math::Fx;
use doorstep_physics::world::{ObjectId, Role};
use doorstep_script::navigate::{Direction, Landmark, LandmarkKind, PassageKind, Race, Thing};

use super::analysis::Analysis;

/// A portal is to blame for a drop that is within this many metres of where it lands.
const NEAR_LANDING: Fx = Fx::int(15);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CauseKind {
    /// A door that nothing works.
    NothingOpens,
    /// A locked door to which the charts have no key.
    NoKey,
    /// A door whose key or lever cannot be reached.
    OpenerUnreached,
    /// A door that shuts before anyone can get to it.
    Race,
    /// A door that lets a player in, and not out.
    OneWayDoor,
    /// A portal or a start that leads where there is no way out.
    DeadEnd,
    /// A drop with no way back up, near where a portal lands or the player starts.
    DropAtLanding,
    /// Any other such drop.
    Drop,
}

/// What a player meets on the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Culprit {
    Object(ObjectId),
    /// One of the starts.
    Start(u32),
    /// The node at the top of a drop.
    Brink(u32),
}

pub(crate) struct Cause<'c> {
    pub kind: CauseKind,
    pub culprit: Culprit,
    /// What is wrong, as it goes on from the name of the culprit.
    pub text: String,
    /// The nodes that a player cannot get to, or back from.
    pub region: BTreeSet<u32>,
    /// The rooms, objects and grounds that are wholly so.
    pub cuts_off: Vec<&'c Landmark>,
}

impl<'c> Analysis<'c> {
    /// Every door that stays shut, and then every way into a place with no way out.
    pub fn causes(&self) -> Vec<Cause<'c>> {
        let mut causes = self.shut_doors();
        causes.extend(self.traps());
        causes
    }

    /// The cause as a sentence of its own.
    pub fn describe(&self, cause: &Cause<'c>) -> String {
        let subject = match cause.culprit {
            Culprit::Object(id) => format!("{:?} {id}", self.quest.things[&id].name),
            Culprit::Start(_) => "the start".into(),
            Culprit::Brink(_) => "the ground".into(),
        };
        format!("{subject} {}", cause.text)
    }

    fn shut_doors(&self) -> Vec<Cause<'c>> {
        let mut beyond: BTreeMap<ObjectId, Vec<u32>> = BTreeMap::new();
        for (number, passage) in self.quest.numbered().filter(|(_, it)| matches!(it.kind, PassageKind::Through(_))) {
            let edge = self.network.graph.edges[number as usize];
            if self.may_reach(edge.from) && !self.may_reach(edge.to) && edge.required_skill <= self.ability {
                passage.object.into_iter().for_each(|door| beyond.entry(door).or_default().push(edge.to));
            }
        }
        let cause = |(door, nodes): (ObjectId, Vec<u32>)| {
            let region = self.flood(nodes, |_| true, |node| !self.may_reach(node));
            let (kind, text) = self.why_shut(door, &region);
            let cuts_off = self.within(&region, |node| !self.may_reach(node));
            Cause { kind, culprit: Culprit::Object(door), text, region, cuts_off }
        };
        beyond.into_iter().map(cause).collect()
    }

    fn why_shut(&self, id: ObjectId, region: &BTreeSet<u32>) -> (CauseKind, String) {
        let (quest, door) = (&self.quest, &self.quest.things[&id]);
        let races =
            quest.passages.iter().filter(|passage| passage.object == Some(id)).filter_map(|passage| passage.race);
        if let Some(race @ Race { metres, seconds }) = races.min_by_key(Race::speed) {
            let speed = race.speed();
            return (
                CauseKind::Race,
                format!(
                    "shuts {seconds:.1} s after it is opened from {metres:.0} m away, and nobody runs {speed:.0} m/s"
                ),
            );
        }
        let where_it_is = |opener: &Thing| match opener.footholds.iter().any(|node| region.contains(node)) {
            true => "is behind it",
            false => "cannot be reached, or not on the way to it",
        };
        let levers = quest.triggers_of(id).into_iter().skip(1).map(|lever| &quest.things[&lever]);
        match (&door.mechanism.lock, levers.into_iter().find(|lever| lever.can_be_worked())) {
            (Some(lock), _) => match quest.keys_to(lock).next() {
                Some(key) => {
                    let holder = quest.holder_of(key);
                    let held =
                        key.mechanism.holder.map(|_| format!(", which {:?} has,", holder.name)).unwrap_or_default();
                    (
                        CauseKind::OpenerUnreached,
                        format!("is locked, and its key {:?}{held} {}", key.name, where_it_is(holder)),
                    )
                }
                None => (CauseKind::NoKey, "is locked, and no key to it spawns here".into()),
            },
            (None, Some(lever)) => {
                (CauseKind::OpenerUnreached, format!("is worked by {:?}, which {}", lever.name, where_it_is(lever)))
            }
            (None, None) => (
                CauseKind::NothingOpens,
                "cannot be opened by hand, and nothing that a player can work opens it".into(),
            ),
        }
    }

    fn traps(&self) -> Vec<Cause<'c>> {
        let (graph, paths) = (&self.network.graph, &self.progress.assumed);
        let is_trapped = |node: u32| self.may_reach(node) && self.back.costs[node as usize].is_none();
        let is_open = |edge: u32| self.quest.passage(edge).is_none_or(|passage| passage.terms.is_some());
        let mut ways_in: BTreeMap<Culprit, (CauseKind, Vec<u32>)> = BTreeMap::new();
        let mut note = |culprit, kind, node| ways_in.entry(culprit).or_insert((kind, Vec::new())).1.push(node);
        self.starts
            .iter()
            .filter(|&&it| is_trapped(it))
            .for_each(|&start| note(Culprit::Start(start), CauseKind::DeadEnd, start));

        let edges = graph.edges.iter().zip(0..).filter(|(edge, _)| edge.required_skill <= self.ability);
        let edges =
            edges.filter(|&(edge, number)| is_open(number) && self.may_reach(edge.from) && !is_trapped(edge.from));
        let mut edges: Vec<_> = edges.filter(|(edge, _)| is_trapped(edge.to)).collect();
        edges.sort_by_key(|(edge, _)| paths.costs[edge.from as usize]);
        let mut dropped_into = BTreeSet::new();
        for (edge, number) in edges {
            match self.quest.passage(number).map(|passage| (passage.object, passage.kind)) {
                Some((Some(id), PassageKind::Portal)) => note(Culprit::Object(id), CauseKind::DeadEnd, edge.to),
                Some((Some(id), _)) => note(Culprit::Object(id), CauseKind::OneWayDoor, edge.to),
                Some((None, _)) => note(Culprit::Start(edge.to), CauseKind::DeadEnd, edge.to),
                None if dropped_into.contains(&edge.to) => {}
                None => {
                    dropped_into.extend(self.flood(vec![edge.to], is_open, |_| true));
                    match self.landing_before(edge.from) {
                        Some(culprit) => note(culprit, CauseKind::DropAtLanding, edge.to),
                        None => note(Culprit::Brink(edge.from), CauseKind::Drop, edge.to),
                    }
                }
            }
        }
        let cause = |(culprit, (kind, nodes)): (Culprit, (CauseKind, Vec<u32>))| {
            let at = self.network.position(nodes[0]);
            let region = self.flood(nodes, is_open, |_| true);
            let text = self.why_trapped(kind, culprit, &format!("{} {:.2}", at.cell, at.origin), &region);
            let cuts_off =
                self.within(&region, |node| self.back.costs[node as usize].is_none() || !self.may_reach(node));
            Cause { kind, culprit, text, region, cuts_off }
        };
        ways_in.into_iter().map(cause).collect()
    }

    fn why_trapped(&self, kind: CauseKind, culprit: Culprit, place: &str, region: &BTreeSet<u32>) -> String {
        let text = match (kind, culprit) {
            (CauseKind::OneWayDoor, Culprit::Object(door)) => {
                let ticks = self.quest.things[&door].mechanism.reset_ticks;
                let shuts = ticks.map(|ticks| format!(", shuts after {} s", ticks.div_ceil(30))).unwrap_or_default();
                format!(
                    "lets a player through to {place}{shuts}, and cannot be opened from there, where there is no other way out"
                )
            }
            (CauseKind::DropAtLanding, _) => format!("leads to a drop into {place}, from where there is no way out"),
            (CauseKind::Drop, _) => format!("drops to {place}, from where there is no way out"),
            _ => format!("leads to {place}, from where there is no way out"),
        };
        let is_inside = |thing: &&Thing| {
            thing.mechanism.role == Role::Portal && thing.footholds.iter().any(|it| region.contains(it))
        };
        match self.quest.things.values().find(is_inside) {
            Some(portal) if portal.mechanism.destination.is_some() => {
                format!("{text}: {:?} only leads back into it", portal.name)
            }
            Some(portal) => format!("{text}: {:?} leads nowhere", portal.name),
            None => text,
        }
    }

    /// The portal or the start that puts a player within a few steps of `node`, if that is how the player gets there.
    fn landing_before(&self, node: u32) -> Option<Culprit> {
        let (source, edges) = self.network.path_to(&self.progress.assumed, node);
        let last_passage = edges.iter().rev().find_map(|&edge| Some((edge, self.quest.passage(edge)?)));
        let (culprit, landing) = match last_passage {
            None => (Culprit::Start(source), source),
            Some((edge, passage)) => {
                let to = self.network.graph.edges[edge as usize].to;
                matches!(passage.kind, PassageKind::Portal).then_some((Culprit::Object(passage.object?), to))?
            }
        };
        (self.network.distance(landing, node) <= NEAR_LANDING).then_some(culprit)
    }

    /// The nodes that can be got to from `nodes`, by edges that are `open` and through nodes that are `wanted`.
    fn flood(&self, mut nodes: Vec<u32>, open: impl Fn(u32) -> bool, wanted: impl Fn(u32) -> bool) -> BTreeSet<u32> {
        let (graph, mut region) = (&self.network.graph, BTreeSet::new());
        while let Some(node) = nodes.pop() {
            if wanted(node) && region.insert(node) {
                let edges = graph.leaving(node, Direction::Forward);
                let edges =
                    edges.filter(|&(edge, _)| graph.edges[edge as usize].required_skill <= self.ability && open(edge));
                nodes.extend(edges.map(|(_, next)| next));
            }
        }
        region
    }

    /// The landmarks that have a foothold in `region`, and none that is not `lost`.
    fn within(&self, region: &BTreeSet<u32>, lost: impl Fn(u32) -> bool) -> Vec<&'c Landmark> {
        let is_cut_off =
            |nodes: &[u32]| nodes.iter().any(|node| region.contains(node)) && nodes.iter().all(|&node| lost(node));
        self.landmarks().filter(|(_, nodes)| is_cut_off(nodes)).map(|(landmark, _)| landmark).collect()
    }
}

impl Cause<'_> {
    /// Whether anything but doors and empty floor is cut off.
    pub fn cuts_off_objects(&self) -> bool {
        self.cuts_off.iter().any(|landmark| landmark.kind.is_object() && landmark.kind != LandmarkKind::Door)
    }
}
