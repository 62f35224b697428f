//! Jumps, aimed from one ground at another, with as little skill as will do.
//!
//! Skills are tried from low to high, and at each only between grounds that no lower one has joined.

use std::collections::{BTreeMap, BTreeSet};

use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::tick::{BodySpec, ground_speed};

use super::flood::Flood;
use super::gaps::escape;
use crate::navigate::chart::{Detour, Jump};
use crate::navigate::graph::RequiredSkill;
use crate::navigate::launch::Launch;
use crate::navigate::walker::layer;

/// For what a body cannot reach, skills up to this are tried, to say which would do.
pub const GREATEST_SKILL: u16 = 1000;
/// The skills that are tried, besides the body's own.
const SKILLS: [u16; 10] = [0, 50, 100, 150, 200, 300, 400, 550, 750, GREATEST_SKILL];
/// No jump is aimed further than this, in metres.
const MAX_RANGE: i32 = 48;
/// Take-offs and landings are filed in squares this many metres across.
const SQUARE: i32 = 4;
/// Between two grounds this many jumps are tried at each skill, and one more for every [`PAIRS_A_TRY`] pairs of waypoints.
const TRIES: usize = 32;
const PAIRS_A_TRY: usize = 16;
/// In narrowing down a skill that has worked, this many are tried at each step.
const TRIES_TO_REFINE: usize = 12;
/// The search for a way between two grounds that makes a jump needless looks at this many others.
const MAX_DETOUR: usize = 64;

/// The waypoint that a jump starts from, and the one that it is aimed at.
type Pair = (u32, u32);

/// Tries skills up to `most`. If `exact`, each jump's skill is narrowed down between two of [`SKILLS`].
pub(super) fn try_all(flood: &mut Flood<'_>, most: u16, exact: bool) {
    let own = flood.spec.jump_skill.min(most);
    let skills: BTreeSet<_> = SKILLS.into_iter().filter(|&skill| skill < most).chain([own, most]).collect();
    let mut pairs = pairs_in_sight(flood, most);
    leap_from_cliff_tops(flood);
    let mut below: RequiredSkill = None;
    for skill in skills {
        let (graph, sets) = flood.components(below);
        let ends = |&(from, to): &Pair| (sets[from as usize], sets[to as usize]);
        let links =
            graph.edges.iter().filter(|edge| edge.required_skill <= below).map(|edge| ends(&(edge.from, edge.to)));
        let links: BTreeSet<_> = links.filter(|(from, to)| from != to).collect();
        pairs.retain(|pair| ends(pair).0 != ends(pair).1);
        pairs.sort_by_key(|pair| (ends(pair), *pair));
        let mut round = Round { flood, sets: &sets, found: links.clone() };
        for group in pairs.chunk_by(|one, other| ends(one) == ends(other)) {
            if !leads_to(&links, ends(&group[0])) {
                round.join(group, below.filter(|_| exact).map_or(skill, |below| below + 1), skill);
            }
        }
        flood.spread();
        if skill == own {
            escape(flood, Some(own));
            flood.first_beyond_skill = flood.waypoints.len();
        }
        below = Some(skill);
    }
}

/// Whether a chain of `links` near `from` goes to `to`.
fn leads_to(links: &BTreeSet<Pair>, (from, to): Pair) -> bool {
    let mut seen = vec![from];
    let mut next = 0;
    while let Some(&set) = seen.get(next)
        && next < MAX_DETOUR
    {
        next += 1;
        if links.contains(&(set, to)) {
            return true;
        }
        for &(_, beyond) in links.range((set, 0)..=(set, u32::MAX)).take(MAX_DETOUR) {
            if seen.len() < MAX_DETOUR && !seen.contains(&beyond) {
                seen.push(beyond);
            }
        }
    }
    false
}

/// A walker stops at the top of ground that is too steep, and a hop takes it over.
fn leap_from_cliff_tops(flood: &mut Flood<'_>) {
    let (_, grounds) = flood.components(None);
    let mut found = BTreeSet::new();
    for (from, brink, beyond) in std::mem::take(&mut flood.cliff_tops) {
        let jump =
            Jump { aim: Vec3 { z: brink.z, ..beyond + beyond - flood.feet(from) }.into(), skill: 0, is_flat: false };
        if let Some(detour) = flood.walk_via(from, &[brink])
            && flood.walker.jump(jump)
            && let Some(to) = flood.settle()
            && grounds.get(to as usize) != grounds.get(from as usize)
            && found.insert((grounds[from as usize], to))
        {
            flood.add_way(from, to, Some(Detour { jump: Some(jump), ..detour }));
        }
    }
    flood.spread();
}

/// The pairs of waypoints on different grounds that are worth a jump: one of them is at an edge, and there is air between.
fn pairs_in_sight(flood: &mut Flood<'_>, most: u16) -> Vec<Pair> {
    let (_, grounds) = flood.components(None);
    let rise = BodySpec { jump_skill: most, ..flood.spec }.jump_speed(Fx::ONE);
    let height = rise * rise / const { Fx::lit("19.6") };
    let range = (ground_speed(true, flood.spec.run_rate()) * rise / 4).min(Fx::int(MAX_RANGE));

    // One waypoint of each ground stands for a square of four columns, and one at an edge if any is.
    let mut pads = BTreeMap::new();
    for (node, waypoint) in flood.nodes.iter().zip(0..).filter(|(node, _)| node.is_within) {
        let square = flood.lattice.column(node.feet).map(|part| part >> 1);
        let pad = pads
            .entry((square, (node.feet.z / (layer(&flood.spec) * 2)).floor(), grounds[waypoint as usize]))
            .or_insert(waypoint);
        if node.is_edge && !flood.nodes[*pad as usize].is_edge {
            *pad = waypoint;
        }
    }
    let square_of = |point: Vec3| [point.x, point.y].map(|part| part.floor().div_euclid(SQUARE));
    let mut squares: BTreeMap<[i32; 2], Vec<u32>> = BTreeMap::new();
    pads.values().for_each(|&pad| squares.entry(square_of(flood.feet(pad))).or_default().push(pad));

    let (mut pairs, mut ceilings) = (Vec::new(), vec![None; grounds.len()]);
    for pad in pads.into_values() {
        if !flood.nodes[pad as usize].is_edge {
            continue;
        }
        let (start, mut nearest) = (flood.feet(pad), BTreeMap::new());
        let [[west, south], [east, north]] = [-range, range].map(|side| square_of(start + Vec3::splat(side)));
        let near = (west..=east).flat_map(|x| squares.range([x, south]..=[x, north])).flat_map(|(_, pads)| pads);
        for &other in near.filter(|&&other| grounds[other as usize] != grounds[pad as usize]) {
            let way = flood.feet(other) - start;
            let distance = way.horizontal().length();
            if distance <= range {
                // One in each eighth of the compass, in rings that widen with distance.
                let ring = (distance * 2 / flood.lattice.spacing).sqrt().floor();
                let sector = Angle::heading_of(way).0.wrapping_add(1 << 28) >> 29;
                let best =
                    nearest.entry((grounds[other as usize], ring, sector)).or_insert((way.length_squared(), other));
                *best = (way.length_squared(), other).min(*best);
            }
        }
        for (_, other) in nearest.into_values() {
            if is_air_between(flood, &mut ceilings, (pad, other), height) {
                pairs.extend([(pad, other), (other, pad)]);
            }
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// Whether a line gets from one waypoint to the other: straight, or up, across and down.
fn is_air_between(flood: &mut Flood<'_>, ceilings: &mut [Option<Fx>], (one, other): Pair, jump_height: Fx) -> bool {
    let waist = flood.spec.scaled_mover().foot.radius * 2;
    let [from, to] = [one, other].map(|waypoint| flood.feet(waypoint) + Vec3::vertical(waist));
    let [first, second] = [(one, from), (other, to)].map(|(waypoint, point)| {
        *ceilings[waypoint as usize].get_or_insert_with(|| {
            let above = flood.walker.wall_between(flood.cell(waypoint), point, point + Vec3::vertical(Fx::int(256)));
            above.map_or(Fx::MAX, |above| point.z + above.distance - waist / 2)
        })
    });
    let (low, cell) = (from.z.max(to.z), flood.cell(one));
    let high = first.min(second).min(low + jump_height);
    let mut is_clear = |from, to| flood.walker.wall_between(cell, from, to).is_none();
    is_clear(from, to)
        || (low <= high && [low, high].into_iter().any(|z| is_clear(Vec3 { z, ..from }, Vec3 { z, ..to })))
}

/// The jumps at one of [`SKILLS`].
struct Round<'r, 'a> {
    flood: &'r mut Flood<'a>,
    /// For each waypoint, the set that lower skills move about in.
    sets: &'r [u32],
    /// The pairs of sets that have a way between them.
    found: BTreeSet<Pair>,
}

impl Round<'_, '_> {
    /// Adds a way between the two sets of `group` if `high` finds one, with the least skill from `low` up that does.
    fn join(&mut self, group: &[Pair], mut low: u16, mut high: u16) {
        let Some(mut best) = self.attempt(group, None, high, TRIES + group.len() / PAIRS_A_TRY) else { return };
        while low < high {
            let middle = low.midpoint(high);
            match self.attempt(group, Some(best.0), middle, TRIES_TO_REFINE) {
                Some(better) => (best, high) = (better, middle),
                None => low = middle + 1,
            }
        }
        let ((from, _), to, detour) = best;
        self.flood.add_way(from, to, Some(detour));
    }

    /// Tries some of the pairs, and gives the first whose jump ends in the set that it was aimed at, and where.
    fn attempt(
        &mut self,
        group: &[Pair],
        first: Option<Pair>,
        skill: u16,
        tries: usize,
    ) -> Option<(Pair, u32, Detour)> {
        let (spec, radius) = (self.flood.spec, self.flood.spec.scaled_mover().foot.radius);
        let launch = |flood: &Flood<'_>, (from, to): Pair| {
            Launch::new(
                &BodySpec { jump_skill: skill, ..spec },
                spec.run_rate(),
                flood.feet(to) - flood.feet(from),
                skill,
            )
        };
        // Neighbours in the list are alike, so it is gone through in a scattered order.
        let mut order = group.to_vec();
        order.sort_by_key(|&(from, to)| (from ^ to.rotate_left(16)).wrapping_mul(0x9E37_79B9));
        let mut left = tries;
        for pair in first.into_iter().chain(order) {
            let launch = launch(self.flood, pair);
            // A foot catches a ledge by its rim, and a take-off can be nearer the brink than its waypoint is.
            if launch.too_low > radius || launch.too_short > radius * 2 || !self.is_arc_clear(pair.0, &launch) {
                continue;
            }
            if let Some((to, detour)) = self.jump(pair, skill, launch.too_short > Fx::ZERO) {
                return Some((pair, to, detour));
            }
            left = left.checked_sub(1)?;
        }
        None
    }

    fn is_arc_clear(&mut self, from: u32, launch: &Launch) -> bool {
        let waist = self.flood.feet(from) + Vec3::vertical(self.flood.spec.scaled_mover().foot.radius * 2);
        let (cell, point) = (self.flood.cell(from), |quarter| waist + launch.offset(Fx::int(quarter) / 4));
        (0..4).all(|quarter| self.flood.walker.wall_between(cell, point(quarter), point(quarter + 1)).is_none())
    }

    /// A jump that ends somewhere else that is new is kept too.
    fn jump(&mut self, (from, aim): Pair, skill: u16, from_brink: bool) -> Option<(u32, Detour)> {
        let (start, end) = (self.flood.feet(from), self.flood.feet(aim));
        let brink = start
            + (end - start).horizontal().normalized().unwrap_or_default() * self.flood.lattice.spacing * Fx::int(2);
        let jump = Jump { aim: end.into(), skill, is_flat: false };
        let detour = Detour { jump: Some(jump), ..self.flood.walk_via(from, from_brink.then_some(brink).as_slice())? };
        if !self.flood.walker.jump(jump) {
            return None;
        }
        let (to, own) = (self.flood.settle()?, self.sets[from as usize]);
        // Each waypoint that is newer than the sets is a set of its own.
        let set = self.sets.get(to as usize).copied().unwrap_or(to);
        if set == self.sets[aim as usize] {
            return Some((to, detour));
        } else if set != own && self.found.insert((own, set)) {
            self.flood.add_way(from, to, Some(detour));
        }
        None
    }
}
