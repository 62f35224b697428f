//! Sorts the landmarks of the charts into reached, one-way and unreached.

use std::collections::BTreeSet;

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::tick::BodySpec;
use doorstep_physics::world::{CellId, EntityId, Position};

use super::Question;
use super::proofs::{Proofs, Stage};
use doorstep_script::Script;
use doorstep_script::navigate::{
    Chart, Direction, Foothold, GaveUp, Landmark, LandmarkKind, Need, Network, Point, Tree,
};

/// The search is made again this often, without the ways that a script failed to follow.
const MAX_ROUNDS: usize = 16;
/// Smaller ground than this is listed only if it is one-way, in square decimetres.
const SMALLEST_LEDGE: u32 = 200;

/// How a player stands with some place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// They can get there, and back to the start.
    Reached,
    /// They can get there, and no way back was found.
    OneWay,
    /// No way there was found.
    Unreached,
}

/// A room, an entity or some other ground.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// What sort of thing it is.
    pub kind: LandmarkKind,
    /// The entity, if it is one.
    pub entity: Option<EntityId>,
    /// What the world calls it. Ground has the name of its room.
    pub name: Option<String>,
    /// Its cell, and where its script ends or else where it is.
    pub position: Position,
    /// The least jump skill with which it was got to, unless it needs no jump. For what is unreached, the least that would do.
    pub jump_skill: Option<u16>,
    /// How much of its floor has this standing, in square metres.
    pub area: Fx,
    /// The rest of it is reached both ways.
    pub partly: bool,
    proof: Option<usize>,
}

/// A strip of floor, for drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Floor {
    /// How a player stands with it.
    pub standing: Standing,
    /// Getting there takes a jump.
    pub by_jumping: bool,
    /// Its south-west corner.
    pub corner: Position,
    /// Its size east and north.
    pub size: Vec3,
}

/// What a search found. Each list is in order of landblock, and then of rooms, entities and other ground.
#[derive(Default)]
pub struct Answer {
    /// What can be reached and left, with the ledges that only a jump gets to.
    pub reached: Vec<Entry>,
    /// What can be reached, and not left.
    pub one_way: Vec<Entry>,
    /// The rooms and entities that cannot be reached.
    pub unreached: Vec<Entry>,
    /// The floors that cannot, of rooms that can.
    pub unreached_ground: Vec<Entry>,
    /// Where the search is incomplete.
    pub gave_up: Vec<GaveUp>,
    /// The floors of the landblocks that have rooms, entities or the start.
    pub floors: Vec<Floor>,
    stages: Vec<Stage>,
    opening: Option<(BodySpec, Position)>,
}

impl Answer {
    /// The script that walks from the start to an entry of this answer, if it can be reached.
    pub fn script(&self, entry: &Entry) -> Option<Script> {
        let ((spec, spawn), last) = self.opening.zip(entry.proof)?;
        let stages: Vec<_> =
            std::iter::successors(self.stages.get(last), |stage| self.stages.get(stage.earlier?)).collect();
        Some(Script::of_steps(spec, spawn, stages.into_iter().rev().map(|stage| &stage.steps)))
    }
}

impl Question {
    /// The answer, given the chart of each of its landblocks in their order.
    pub fn answer(self, charts: &[Chart]) -> Answer {
        let Self { surveyor, spawn, too_far, proofs, .. } = self;
        let (network, ability) = (Network::new(charts.iter().collect()), surveyor.ability());
        let home = surveyor.start.map(|body| body.position.cell.landblock());
        let start: Vec<_> = charts
            .iter()
            .position(|chart| Some(chart.id()) == home)
            .map(|at| network.node(at, 0))
            .into_iter()
            .collect();
        let back = network.search(&start, Direction::Backward, ability);
        let hoped = network.search(&start, Direction::Forward, surveyor.jump_skill);
        let mut judge = Judge {
            forward: network.search(&start, Direction::Forward, ability),
            network,
            back,
            hoped,
            proofs,
            ability,
        };
        let mut answer = judge.round();
        for _ in 1..MAX_ROUNDS {
            let banned = judge.network.banned.len();
            if banned == 0 {
                break;
            }
            judge.forward = judge.network.search(&start, Direction::Forward, ability);
            answer = judge.round();
            if judge.network.banned.len() == banned {
                break;
            }
        }

        let mut left_out = BTreeSet::new();
        for (number, chart) in charts.iter().enumerate() {
            answer.gave_up.extend(chart.gave_up.iter().cloned());
            for (place, index) in chart.places.iter().zip(0..) {
                let id = CellId(place.cell).landblock();
                if too_far.contains(&id)
                    && judge.standing(judge.network.node(number, index)) != Standing::Unreached
                    && left_out.insert(id)
                {
                    answer
                        .gave_up
                        .push(GaveUp { cell: place.cell, cause: format!("landblock {id} is too far from the start") });
                }
            }
            answer.floors.extend(chart.patches.iter().map(|patch| {
                let node = judge.network.node(number, patch.place);
                Floor {
                    standing: judge.standing(node),
                    by_jumping: judge.forward.costs[node as usize].is_some_and(|(need, _)| need.is_some()),
                    corner: chart.position(patch.cell, patch.corner),
                    size: Point([patch.size[0], patch.size[1], 0]).into(),
                }
            }));
        }
        answer.gave_up.sort_by(|one, other| (one.cell, &one.cause).cmp(&(other.cell, &other.cause)));
        answer.gave_up.dedup();
        Answer { stages: judge.proofs.stages, opening: Some((surveyor.spec, spawn)), ..answer }
    }
}

struct Judge<'c> {
    network: Network<'c>,
    ability: Need,
    /// The paths from the start.
    forward: Tree,
    /// The paths to it.
    back: Tree,
    /// The paths from it for any skill, with no way banned.
    hoped: Tree,
    proofs: Proofs,
}

/// A landmark, and the number of its chart.
type Charted<'c> = (usize, &'c Landmark);

impl<'c> Judge<'c> {
    fn standing(&self, node: u32) -> Standing {
        match (self.forward.costs[node as usize], self.back.costs[node as usize]) {
            (None, _) => Standing::Unreached,
            (_, None) => Standing::OneWay,
            _ => Standing::Reached,
        }
    }

    fn round(&mut self) -> Answer {
        let charts = self.network.charts.clone();
        let all =
            || charts.iter().enumerate().flat_map(|(number, chart)| chart.landmarks.iter().map(move |it| (number, it)));
        let (mut answer, mut traps) = (Answer::default(), Vec::new());
        for landmark in all() {
            if landmark.1.kind != LandmarkKind::Ground {
                self.judge(landmark, &mut answer);
            } else if self.footholds(landmark, Standing::OneWay).is_empty() {
                let is_wanted = !charts[landmark.0].patches.is_empty() && !CellId(landmark.1.cell).is_indoor();
                let footholds = if is_wanted { self.footholds(landmark, Standing::Reached) } else { Vec::new() };
                self.list_ledges(landmark, &footholds, &mut answer);
            } else {
                traps.push(landmark);
            }
        }

        // One-way ground that is in no room is listed once for each region of it, and a doorway only if it has no room.
        let mut listed = vec![false; self.network.graph.nodes()];
        let (doorways, outdoors): (Vec<_>, Vec<_>) = traps.into_iter().partition(|it| CellId(it.1.cell).is_indoor());
        self.list_traps(outdoors, &mut listed, &mut answer);
        for room in all().filter(|it| it.1.kind == LandmarkKind::Room) {
            self.footholds(room, Standing::OneWay).iter().for_each(|it| self.mark_region(it.place, &mut listed));
        }
        self.list_traps(doorways, &mut listed, &mut answer);
        answer
    }

    /// The footholds that have a standing, with nodes for places: the easiest first, and of those the largest.
    fn footholds(&self, (chart, landmark): Charted<'_>, standing: Standing) -> Vec<Foothold> {
        let all = landmark.footholds.iter().map(|it| Foothold { place: self.network.node(chart, it.place), ..*it });
        let mut footholds: Vec<_> = all.filter(|it| self.standing(it.place) == standing).collect();
        footholds.sort_by_key(|it| {
            self.forward.costs[it.place as usize].map(|(need, length)| (need, u32::MAX - it.area, length))
        });
        footholds
    }

    fn judge(&mut self, landmark: Charted<'c>, answer: &mut Answer) {
        let [reached, one_way, unreached] = [Standing::Reached, Standing::OneWay, Standing::Unreached]
            .map(|standing| self.footholds(landmark, standing));
        let (is_room, both_ways) = (landmark.1.kind == LandmarkKind::Room, self.prove(landmark, &reached));
        let partly = both_ways.is_some();
        let trap = if is_room || !partly { self.prove(landmark, &one_way) } else { None };
        if !partly && trap.is_none() {
            let all = landmark
                .1
                .footholds
                .iter()
                .map(|it| Foothold { place: self.network.node(landmark.0, it.place), ..*it });
            let entry = self.unreached(landmark, &all.collect::<Vec<_>>(), answer);
            return answer.unreached.push(entry);
        } else if is_room && trap.is_none() && !one_way.is_empty() {
            answer.gave_up.push(unproven(landmark.1));
        }
        answer.reached.extend(both_ways);
        answer.one_way.extend(trap.map(|entry| Entry { partly, ..entry }));
        if is_room {
            let ground =
                (landmark.0, &Landmark { kind: LandmarkKind::Ground, footholds: Vec::new(), ..landmark.1.clone() });
            self.list_ledges(ground, reached.get(1..).unwrap_or_default(), answer);
            for foothold in unreached.into_iter().filter(|it| it.area >= SMALLEST_LEDGE) {
                let entry = self.unreached(ground, &[foothold], &mut Answer::default());
                answer.unreached_ground.push(Entry { position: self.network.position(foothold.place), ..entry });
            }
        }
    }

    fn list_ledges(&mut self, ground: Charted<'_>, footholds: &[Foothold], answer: &mut Answer) {
        for &foothold in footholds.iter().filter(|it| it.area >= SMALLEST_LEDGE) {
            if self.forward.costs[foothold.place as usize].is_some_and(|(need, _)| need.is_some()) {
                answer.reached.extend(self.prove(ground, &[foothold]));
            }
        }
    }

    /// The largest ground of each region stands for it.
    fn list_traps(&mut self, mut traps: Vec<Charted<'_>>, listed: &mut [bool], answer: &mut Answer) {
        traps.sort_by_key(|trap| u32::MAX - trap.1.footholds[0].area);
        for trap in traps {
            let footholds = self.footholds(trap, Standing::OneWay);
            if !listed[footholds[0].place as usize] {
                self.mark_region(footholds[0].place, listed);
                match self.prove(trap, &footholds) {
                    Some(entry) => answer.one_way.push(entry),
                    None => answer.gave_up.push(unproven(trap.1)),
                }
            }
        }
    }

    /// Marks the one-way nodes that are joined to `node`, by ways in either direction.
    fn mark_region(&self, node: u32, marked: &mut [bool]) {
        let (graph, mut open) = (&self.network.graph, vec![node]);
        while let Some(node) = open.pop() {
            if self.standing(node) == Standing::OneWay && !std::mem::replace(&mut marked[node as usize], true) {
                let ways = graph.leaving(node, Direction::Forward).chain(graph.leaving(node, Direction::Backward));
                open.extend(
                    ways.filter(|&(edge, _)| graph.edges[edge as usize].need <= self.ability).map(|(_, next)| next),
                );
            }
        }
    }

    /// The entry for the first of the footholds that a script gets to.
    fn prove(&mut self, landmark: Charted<'_>, footholds: &[Foothold]) -> Option<Entry> {
        let proof = footholds
            .iter()
            .find_map(|it| self.proofs.prove(&mut self.network, &self.forward, it.place, landmark.1))?;
        let (stage, entry) = (&self.proofs.stages[proof], self.entry(landmark, footholds));
        let position = if entry.entity.is_some() { entry.position } else { stage.end };
        Some(Entry { position, jump_skill: stage.need, proof: Some(proof), ..entry })
    }

    /// If the charts have a way there that no script could follow, the search has given up.
    fn unreached(&self, landmark: Charted<'_>, footholds: &[Foothold], answer: &mut Answer) -> Entry {
        let need = footholds.iter().filter_map(|it| Some(self.hoped.costs[it.place as usize]?.0)).min();
        if need.is_some_and(|need| need <= self.ability) {
            answer.gave_up.push(unproven(landmark.1));
        }
        Entry { jump_skill: need.filter(|&need| need > self.ability).flatten(), ..self.entry(landmark, footholds) }
    }

    fn entry(&self, (chart, landmark): Charted<'_>, footholds: &[Foothold]) -> Entry {
        let is_entity = !matches!(landmark.kind, LandmarkKind::Room | LandmarkKind::Ground);
        let area = footholds.iter().fold(0, |sum: i32, it| sum.saturating_add_unsigned(it.area));
        Entry {
            kind: landmark.kind,
            entity: is_entity.then_some(EntityId(landmark.id)),
            name: landmark.name.clone(),
            position: self.network.charts[chart].position(landmark.cell, landmark.at),
            jump_skill: None,
            area: Fx::int(area) / 100,
            partly: false,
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
