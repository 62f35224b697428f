//! Sorts the landmarks of the charts into reached, one-way and unreached.

use std::collections::BTreeSet;

use doorstep_physics::math::Fx;
use doorstep_physics::world::{CellId, ObjectId};

use super::analysis::{Analysis, Ends};
use super::proofs::Proofs;
use super::{Entry, Floor, Reach, Reachability, Search};
use doorstep_script::navigate::{Chart, Direction, Foothold, GaveUp, Landmark, LandmarkKind, Paths, Point};

/// The search is made again this often, without the ways that a script failed to follow.
const MAX_ROUNDS: usize = 16;
/// The nearest point that is reached is sought for this many entries.
const MAX_GAPS: usize = 200;
/// Smaller ground than this is listed only if it is one-way, in square decimetres.
const SMALLEST_LEDGE: u32 = 200;

impl Search {
    /// The result, given the chart of each of its [`landblocks`](Self::landblocks) in their order.
    pub fn finish(self, charts: &[Chart]) -> Reach {
        let waypoints = charts.iter().flat_map(|chart| &chart.waypoints);
        let mut too_far: BTreeSet<_> = waypoints.map(|waypoint| CellId(waypoint.cell).landblock()).collect();
        too_far.retain(|&id| !self.is_in_range(id) && charts.iter().all(|chart| chart.id() != id));
        let Self { surveyor, spawn, home, proofs, world, enters_everywhere, is_shut_in, .. } = self;
        let analysis = Analysis::new(charts, &*world, surveyor.spec, surveyor.ability(), |network| {
            let start = charts.iter().position(|chart| chart.id() == home).map(|at| network.node(at, 0));
            // To be back where a portal has dropped the player is no way out of a dungeon.
            let is_dropped = enters_everywhere && is_shut_in && world.arrivals(home).contains(&spawn);
            let homes = start.filter(|_| !is_dropped).into_iter().collect();
            Ends { starts: start.into_iter().collect(), homes, lobby: start.filter(|_| enters_everywhere) }
        });
        let with_any_skill = analysis.network.search(&analysis.starts, Direction::Forward, surveyor.jump_skill);
        let mut classifier = Classifier { analysis, with_any_skill, proofs };
        let mut reach = classifier.round();
        for _ in 1..MAX_ROUNDS {
            let banned = classifier.analysis.network.banned.len();
            if banned == 0 {
                break;
            }
            classifier.analysis.search_again();
            reach = classifier.round();
            if classifier.analysis.network.banned.len() == banned {
                break;
            }
        }

        classifier.name_causes(&mut reach);

        let mut left_out = BTreeSet::new();
        for (number, chart) in charts.iter().enumerate() {
            reach.gave_up.extend(chart.gave_up.iter().cloned());
            for (waypoint, index) in chart.waypoints.iter().zip(0..) {
                let id = CellId(waypoint.cell).landblock();
                if too_far.contains(&id)
                    && classifier.reachability(classifier.analysis.network.node(number, index))
                        != Reachability::Unreached
                    && left_out.insert(id)
                {
                    reach.gave_up.push(GaveUp {
                        cell: waypoint.cell,
                        cause: format!("landblock {id} is too far from the start"),
                    });
                }
            }
            let outdoors =
                chart.landmarks.iter().filter(|it| it.kind == LandmarkKind::Ground && !CellId(it.cell).is_indoor());
            for foothold in outdoors.flat_map(|ground| &ground.footholds) {
                if classifier.reachability(classifier.analysis.network.node(number, foothold.waypoint))
                    != Reachability::Unreached
                {
                    reach.outdoor_area += u64::from(foothold.area / 100);
                }
            }
            reach.floors.extend(chart.patches.iter().map(|patch| {
                let node = classifier.analysis.network.node(number, patch.waypoint);
                Floor {
                    reachability: classifier.reachability(node),
                    by_jumping: classifier.analysis.progress.certain.costs[node as usize]
                        .is_some_and(|(required_skill, _)| required_skill.is_some()),
                    corner: chart.position(patch.cell, patch.corner),
                    size: Point([patch.size[0], patch.size[1], 0]).into(),
                }
            }));
        }
        if reach.outdoor_area == 0
            && reach.reached.is_empty()
            && [&reach.one_way, &reach.assumed, &reach.unreached].iter().all(|list| list.is_empty())
        {
            let cause = "nothing was checked: there is no room, object or ground outdoors here".into();
            reach.gave_up.push(GaveUp { cell: spawn.cell.0, cause });
        }
        reach.gave_up.sort_by(|one, other| (one.cell, &one.cause).cmp(&(other.cell, &other.cause)));
        reach.gave_up.dedup();
        Reach { stages: classifier.proofs.stages, opening: Some((surveyor.spec, spawn)), ..reach }
    }
}

struct Classifier<'c> {
    analysis: Analysis<'c>,
    /// The paths from the start for any skill, with no way banned.
    with_any_skill: Paths,
    proofs: Proofs,
}

/// A landmark, and the number of its chart.
type Charted<'c> = (usize, &'c Landmark);

impl<'c> Classifier<'c> {
    fn reachability(&self, node: u32) -> Reachability {
        self.analysis.reachability(node)
    }

    fn round(&mut self) -> Reach {
        let charts = self.analysis.network.charts.clone();
        let all =
            || charts.iter().enumerate().flat_map(|(number, chart)| chart.landmarks.iter().map(move |it| (number, it)));
        let (mut reach, mut traps) = (Reach::default(), Vec::new());
        for landmark in all() {
            if landmark.1.kind != LandmarkKind::Ground {
                self.classify(landmark, &mut reach);
            } else if self.footholds(landmark, Reachability::OneWay).is_empty() {
                let is_wanted = !charts[landmark.0].patches.is_empty() && !CellId(landmark.1.cell).is_indoor();
                let footholds = if is_wanted { self.footholds(landmark, Reachability::Reached) } else { Vec::new() };
                self.list_ledges(landmark, &footholds, &mut reach);
            } else {
                traps.push(landmark);
            }
        }

        // One-way ground that is in no room is listed once for each region of it, and a doorway only if it has no room.
        let mut listed = vec![false; self.analysis.network.graph.nodes()];
        let (doorways, outdoors): (Vec<_>, Vec<_>) = traps.into_iter().partition(|it| CellId(it.1.cell).is_indoor());
        self.list_traps(outdoors, &mut listed, &mut reach);
        for room in all().filter(|it| it.1.kind == LandmarkKind::Room) {
            self.footholds(room, Reachability::OneWay).iter().for_each(|it| self.mark_region(it.waypoint, &mut listed));
        }
        self.list_traps(doorways, &mut listed, &mut reach);
        reach
    }

    /// Says of each entry that is unreached or one-way which door, portal or gap is to blame.
    fn name_causes(&self, reach: &mut Reach) {
        if self.analysis.quest.things.is_empty() {
            return;
        }
        let causes = self.analysis.causes();
        let (shut, traps): (Vec<_>, Vec<_>) =
            causes.iter().partition(|it| it.region.iter().any(|&node| !self.analysis.may_reach(node)));
        for (entries, causes, has_gaps) in [(&mut reach.unreached, shut, true), (&mut reach.one_way, traps, false)] {
            for (entry, number) in entries.iter_mut().zip(0..) {
                let id = entry.object.map_or(entry.position.cell.0, |id| id.0);
                let cause =
                    causes.iter().find(|cause| cause.cuts_off.iter().any(|it| (it.kind, it.id) == (entry.kind, id)));
                let gap = || self.analysis.gap_to(&entry.position);
                entry.cause =
                    cause.map(|it| self.analysis.describe(it)).or_else(|| (has_gaps && number < MAX_GAPS).then(gap)?);
            }
        }
    }

    /// The footholds that have a reachability, with nodes for waypoints: the easiest first, and of those the largest.
    fn footholds(&self, (chart, landmark): Charted<'_>, reachability: Reachability) -> Vec<Foothold> {
        let all = landmark
            .footholds
            .iter()
            .map(|it| Foothold { waypoint: self.analysis.network.node(chart, it.waypoint), ..*it });
        let mut footholds: Vec<_> = all.filter(|it| self.reachability(it.waypoint) == reachability).collect();
        footholds.sort_by_key(|it| {
            self.analysis.progress.certain.costs[it.waypoint as usize]
                .map(|(required_skill, length)| (required_skill, u32::MAX - it.area, length))
        });
        footholds
    }

    fn classify(&mut self, landmark: Charted<'c>, reach: &mut Reach) {
        let [reached, one_way, unreached] = [Reachability::Reached, Reachability::OneWay, Reachability::Unreached]
            .map(|reachability| self.footholds(landmark, reachability));
        let (is_room, both_ways) = (landmark.1.kind == LandmarkKind::Room, self.prove(landmark, &reached));
        let partly = both_ways.is_some();
        let trap = if is_room || !partly { self.prove(landmark, &one_way) } else { None };
        let assumed = self.footholds(landmark, Reachability::Assumed);
        if !partly && trap.is_none() && !assumed.is_empty() {
            let assumption = self.analysis.assumption(assumed.iter().map(|it| it.waypoint));
            return reach.assumed.push(Entry { assumption, ..self.entry(landmark, &assumed) });
        } else if !partly && trap.is_none() {
            let all = landmark
                .1
                .footholds
                .iter()
                .map(|it| Foothold { waypoint: self.analysis.network.node(landmark.0, it.waypoint), ..*it });
            let entry = self.unreached(landmark, &all.collect::<Vec<_>>(), reach);
            return reach.unreached.push(entry);
        } else if is_room && trap.is_none() && !one_way.is_empty() {
            reach.gave_up.push(unproven(landmark.1));
        }
        reach.reached.extend(both_ways);
        reach.one_way.extend(trap.map(|entry| Entry { partly, ..entry }));
        if is_room {
            let ground =
                (landmark.0, &Landmark { kind: LandmarkKind::Ground, footholds: Vec::new(), ..landmark.1.clone() });
            self.list_ledges(ground, reached.get(1..).unwrap_or_default(), reach);
            for foothold in unreached.into_iter().filter(|it| it.area >= SMALLEST_LEDGE) {
                let entry = self.unreached(ground, &[foothold], &mut Reach::default());
                reach
                    .unreached_ground
                    .push(Entry { position: self.analysis.network.position(foothold.waypoint), ..entry });
            }
        }
    }

    fn list_ledges(&mut self, ground: Charted<'_>, footholds: &[Foothold], reach: &mut Reach) {
        for &foothold in footholds.iter().filter(|it| it.area >= SMALLEST_LEDGE) {
            if self.analysis.progress.certain.costs[foothold.waypoint as usize]
                .is_some_and(|(required_skill, _)| required_skill.is_some())
            {
                reach.reached.extend(self.prove(ground, &[foothold]));
            }
        }
    }

    /// The largest ground of each region stands for it.
    fn list_traps(&mut self, mut traps: Vec<Charted<'_>>, listed: &mut [bool], reach: &mut Reach) {
        traps.sort_by_key(|trap| u32::MAX - trap.1.footholds[0].area);
        for trap in traps {
            let footholds = self.footholds(trap, Reachability::OneWay);
            if !listed[footholds[0].waypoint as usize] {
                self.mark_region(footholds[0].waypoint, listed);
                match self.prove(trap, &footholds) {
                    Some(entry) => reach.one_way.push(entry),
                    None => reach.gave_up.push(unproven(trap.1)),
                }
            }
        }
    }

    /// Marks the one-way nodes that are joined to `node`, by ways in either direction.
    fn mark_region(&self, node: u32, marked: &mut [bool]) {
        let (graph, mut open) = (&self.analysis.network.graph, vec![node]);
        while let Some(node) = open.pop() {
            if self.reachability(node) == Reachability::OneWay && !std::mem::replace(&mut marked[node as usize], true) {
                let ways = graph.leaving(node, Direction::Forward).chain(graph.leaving(node, Direction::Backward));
                open.extend(
                    ways.filter(|&(edge, _)| graph.edges[edge as usize].required_skill <= self.analysis.ability)
                        .map(|(_, next)| next),
                );
            }
        }
    }

    /// The entry for the first of the footholds that a script gets to.
    fn prove(&mut self, landmark: Charted<'_>, footholds: &[Foothold]) -> Option<Entry> {
        let proof = footholds.iter().find_map(|it| self.proofs.prove(&mut self.analysis, it.waypoint, landmark.1))?;
        let (stage, entry) = (&self.proofs.stages[proof], self.entry(landmark, footholds));
        let position = if entry.object.is_some() { entry.position } else { stage.end };
        let costs = |it: &Foothold| {
            [&self.analysis.back, &self.analysis.certain_back].map(|paths| paths.costs[it.waypoint as usize])
        };
        let is_doubtful = footholds.iter().all(|it| matches!(costs(it), [Some(_), None]));
        let assumption =
            is_doubtful.then(|| "the way back needs a key, a skill or a portal that not every player has".into());
        Some(Entry { position, assumption, jump_skill: stage.required_skill, proof: Some(proof), ..entry })
    }

    /// If the charts have a way there that no script could follow, the search has given up.
    fn unreached(&self, landmark: Charted<'_>, footholds: &[Foothold], reach: &mut Reach) -> Entry {
        let required_skill =
            footholds.iter().filter_map(|it| Some(self.with_any_skill.costs[it.waypoint as usize]?.0)).min();
        if required_skill.is_some_and(|required_skill| required_skill <= self.analysis.ability) {
            reach.gave_up.push(unproven(landmark.1));
        }
        Entry {
            jump_skill: required_skill.filter(|&required_skill| required_skill > self.analysis.ability).flatten(),
            ..self.entry(landmark, footholds)
        }
    }

    fn entry(&self, (chart, landmark): Charted<'_>, footholds: &[Foothold]) -> Entry {
        let is_object = landmark.kind.is_object();
        let area = footholds.iter().fold(0, |sum: i32, it| sum.saturating_add_unsigned(it.area));
        Entry {
            kind: landmark.kind,
            object: is_object.then_some(ObjectId(landmark.id)),
            name: landmark.name.clone(),
            position: self.analysis.network.charts[chart].position(landmark.cell, landmark.at),
            jump_skill: None,
            area: Fx::int(area) / 100,
            partly: false,
            assumption: None,
            cause: None,
            proof: None,
        }
    }
}

fn unproven(landmark: &Landmark) -> GaveUp {
    let what = landmark
        .name
        .as_ref()
        .map_or(landmark.kind.name().into(), |name| format!("{} \"{name}\"", landmark.kind.name()));
    GaveUp { cell: landmark.cell, cause: format!("the search found a way to this {what} that no script could follow") }
}
