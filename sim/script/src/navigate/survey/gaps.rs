//! The ways that a flood from column to column misses: across open country, through narrow gaps, and out of dead ends.

use std::collections::{BTreeMap, BTreeSet};

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Angle, Fx, Vec3};

use super::flood::Flood;
use crate::navigate::chart::{Detour, Jump};
use crate::navigate::graph::RequiredSkill;
use crate::navigate::walker::layer;

/// One rim waypoint in this many is joined to the coarse lattice even if its ground is already, so that routes are short.
const RIM_PERIOD: i32 = 8;
/// Grounds this many columns apart may have a gap between them.
const GAP_COLUMNS: i32 = 3;
/// A gap is tried along lines this many to a column.
const GAP_LINES: i32 = 8;
/// A dead end has at most this many waypoints, of which this many are tried in a round, each in this many directions.
const DEAD_END: (usize, usize, u32) = (256, 6, 16);
/// A way out of a dead end leads to ground with more waypoints than the dead end has, by more than this.
const SMALLEST_WAY_OUT: usize = 8;
/// The most rounds of getting out of dead ends, each of which may find new ones.
const ESCAPE_ROUNDS: usize = 6;

/// Joins the ground around outdoor solids to the coarse lattice.
pub(super) fn join_open_country(flood: &mut Flood<'_>) {
    let (_, grounds) = flood.components(None);
    let mut joined = BTreeSet::new();
    for waypoint in 0..grounds.len() as u32 {
        if !flood.nodes[waypoint as usize].is_rim {
            continue;
        }
        let feet = flood.feet(waypoint);
        let [x, y] = flood.lattice.column(feet);
        for (rank, corner) in flood.lattice.coarse_around(feet).into_iter().enumerate() {
            for other in flood.lattice.waypoints(corner).collect::<Vec<_>>() {
                let pair = (grounds[waypoint as usize], grounds[other as usize]);
                let is_news = pair.0 != pair.1 && !joined.contains(&pair);
                if (is_news || (rank == 0 && (x + y) % RIM_PERIOD == 0)) && !flood.cell(other).is_indoor() {
                    let (there, back) = (flood.connect(waypoint, other), flood.connect(other, waypoint));
                    if there && back {
                        joined.insert(pair);
                    }
                }
            }
        }
    }
}

/// Walks squarely through the middle of every upright portal, since a doorway may be barely wider than the body.
pub(super) fn pass_portals(flood: &mut Flood<'_>) {
    let (radius, step_up) = (flood.spec.scaled_mover().foot.radius, flood.spec.scaled_mover().step_up);
    for (cell, _) in flood.landblock.cells_with_bounds() {
        for portal in cell.portals.iter().filter(|portal| !portal.outline.is_empty()) {
            let normal = cell.frame.rotation.apply(portal.plane.normal);
            if normal.z.abs() >= Fx::ONE / 2 {
                continue;
            }
            let Some(across) = normal.horizontal().normalized() else { continue };
            let outline = Aabb::around(portal.outline.iter().map(|&corner| cell.frame.to_parent(corner)));
            let sill = Vec3 { z: outline.min.z, ..outline.centre() };
            for ahead in [across * radius, across * -radius] {
                let points = [sill - ahead * Fx::int(2), sill - ahead, sill + ahead * Fx::int(2)];
                let near = flood.waypoints_near(points[0], 1, step_up + layer(&flood.spec));
                if let Some(from) = near.min_by_key(|&waypoint| (flood.feet(waypoint) - points[0]).length_squared())
                    && let Some(detour) = flood.walk_via(from, &points)
                    && let Some(to) = flood.settle()
                {
                    flood.add_way(from, to, Some(detour));
                    flood.spread();
                }
            }
        }
    }
}

/// Where two grounds come close with no wall between them, tries lines that are closer together than the lattice's.
pub(super) fn squeeze(flood: &mut Flood<'_>) {
    let (_, grounds) = flood.components(None);
    let (mover, mut joined) = (flood.spec.scaled_mover(), BTreeSet::new());
    let reach = flood.lattice.spacing * GAP_COLUMNS;
    for from in 0..grounds.len() as u32 {
        if !flood.nodes[from as usize].is_edge {
            continue;
        }
        let (start, own) = (flood.feet(from), grounds[from as usize]);
        let mut others: Vec<_> = flood.waypoints_near(start, GAP_COLUMNS, mover.step_up + reach / 4).collect();
        others.retain(|&other| grounds.get(other as usize).is_some_and(|&ground| ground != own));
        others.sort_by_key(|&other| (grounds[other as usize], (flood.feet(other) - start).length_squared()));
        others.dedup_by_key(|other| grounds[*other as usize]);
        for to in others {
            let (end, pair, lift) = (flood.feet(to), (own, grounds[to as usize]), Vec3::vertical(mover.foot.centre.z));
            if !joined.contains(&pair)
                && flood.walker.wall_between(flood.cell(from), start + lift, end + lift).is_none()
                && (flood.connect(from, to) || squeeze_between(flood, from, to))
            {
                joined.insert(pair);
            }
        }
    }
}

fn squeeze_between(flood: &mut Flood<'_>, from: u32, to: u32) -> bool {
    let (start, end) = (flood.feet(from), flood.feet(to));
    let Some(ahead) = (end - start).horizontal().normalized() else { return false };
    let (aside, back) =
        (Vec3::new(ahead.y, -ahead.x, Fx::ZERO) * flood.lattice.spacing, ahead * flood.lattice.spacing / 2);
    for line in (1..=GAP_LINES / 2).flat_map(|line| [line, -line]) {
        let shift = aside * Fx::int(line) / GAP_LINES;
        if let Some(detour) = flood.walk_via(from, &[start + shift - back, end + shift])
            && flood.walker.walk_to(end)
        {
            flood.add_way(from, to, Some(detour));
            return true;
        }
    }
    false
}

/// Tries all directions from each small ground that has a way in and none out, before it is taken for a trap.
pub(super) fn escape(flood: &mut Flood<'_>, ability: RequiredSkill) {
    let mut tried = BTreeSet::<u32>::new();
    for _ in 0..ESCAPE_ROUNDS {
        let (graph, sets) = flood.components(ability);
        let between = graph.edges.iter().filter(|edge| edge.required_skill <= ability);
        let between =
            between.map(|edge| (sets[edge.from as usize], sets[edge.to as usize])).filter(|(from, to)| from != to);
        let (left, mut entered): (BTreeSet<_>, BTreeSet<_>) = between.unzip();
        entered.extend(sets.first());
        let mut dead_ends: BTreeMap<u32, Vec<u32>> = entered.difference(&left).map(|&set| (set, Vec::new())).collect();
        for (set, waypoint) in sets.iter().zip(0..) {
            dead_ends.entry(*set).and_modify(|waypoints| waypoints.push(waypoint));
        }
        let (ways, mut sizes) = (flood.ways.len(), vec![0; sets.len()]);
        sets.iter().for_each(|&set| sizes[set as usize] += 1);
        for mut waypoints in dead_ends.into_values().filter(|waypoints| waypoints.len() <= DEAD_END.0) {
            // Another dead end, such as the next stretch of the same eave, is not yet a way out.
            let size = waypoints.len();
            let is_out = |waypoint: u32| {
                sets.get(waypoint as usize).is_some_and(|&set| sizes[set as usize] > size + SMALLEST_WAY_OUT)
            };
            waypoints.retain(|&waypoint| flood.nodes[waypoint as usize].is_within && !tried.contains(&waypoint));
            let chosen: Vec<_> =
                waypoints.iter().copied().step_by(waypoints.len().div_ceil(DEAD_END.1).max(1)).collect();
            tried.extend(&chosen);
            let moves =
                |flood: &Flood<'_>| -> Vec<_> { chosen.iter().flat_map(|&from| fan(flood, from, ability)).collect() };
            if moves(flood).into_iter().any(|attempt| attempt.leads_out(flood, is_out)) {
                continue;
            }
            let mut found = BTreeSet::new();
            for attempt in moves(flood) {
                if let Some(detour) = attempt.make(flood)
                    && let Some(to) = flood.settle()
                    && sets.get(to as usize) != sets.get(attempt.from as usize)
                    && found.insert(to)
                {
                    flood.add_way(attempt.from, to, Some(detour));
                }
            }
        }
        flood.spread();
        if flood.ways.len() == ways {
            break;
        }
    }
}

/// A walk toward a point, or a jump.
struct Attempt {
    from: u32,
    aim: Vec3,
    jump: Option<Jump>,
}

impl Attempt {
    /// Gives the detour, if the walker comes to rest.
    fn make(&self, flood: &mut Flood<'_>) -> Option<Detour> {
        let Some(jump) = self.jump else { return flood.walk_via(self.from, &[self.aim]) };
        flood.stand_on(self.from);
        flood.walker.jump(jump).then(|| Detour { via: Vec::new(), jump: self.jump })
    }

    /// Adds the way, if it ends on a known waypoint that `is_out`.
    fn leads_out(&self, flood: &mut Flood<'_>, is_out: impl Fn(u32) -> bool) -> bool {
        let Some(detour) = self.make(flood) else { return false };
        let Some(to) = flood.find_waypoint().filter(|&to| is_out(to)) else { return false };
        flood.add_way(self.from, to, Some(detour));
        true
    }
}

/// Walks and jumps in every direction, the gentlest first.
fn fan(flood: &Flood<'_>, from: u32, ability: RequiredSkill) -> Vec<Attempt> {
    let jumps = ability.into_iter().flat_map(|most| [(0, false), (0, true), (most / 3, false), (most, false)]);
    let mut attempts = Vec::new();
    for kind in [None].into_iter().chain(jumps.map(Some)) {
        for distance in [3, 1, 12].map(|metres| flood.spec.scale * metres) {
            attempts.extend((0..DEAD_END.2).map(|index| {
                let aim = flood.feet(from) + Angle(index * (u32::MAX / DEAD_END.2)).forward() * distance;
                Attempt { from, aim, jump: kind.map(|(skill, is_flat)| Jump { aim: aim.into(), skill, is_flat }) }
            }));
        }
    }
    attempts
}
