//! A baseline: every tick of a run, where a snapshot has only a few. It never decides whether a run has changed. It lets
//! a change be told exactly: from which tick, by how much, and what the body met then.
//!
//! The file is [`MAGIC`], the hash of all ticks, and then the rest of a [`Baseline`] in postcard's encoding, as a zlib
//! stream. Positions and checks are stored as differences, which deflate well. The baselines of release 0.1 are recordings.

use std::collections::{BTreeMap, BTreeSet};

use doorstep_physics::math::Hasher;
use doorstep_sim::replay::{Flow, Observer, RunError, Tick};
use doorstep_sim::{Body, CellId, Fx, Simulation, State, StateHash, StatePart, Vec3};
use serde::{Deserialize, Serialize};

use crate::situation::{Situation, SituationKey};

/// The last byte is the version of the format.
const MAGIC: &[u8] = b"doorstep baseline\x02";
/// The most that a file may inflate to, in bytes.
const MAX_INFLATED_BYTES: usize = 512 << 20;
/// Positions lose this many of their 32 fractional bits, which leaves a quarter of a millimetre.
const DROPPED_BITS: u32 = 20;
/// The cell in whose coordinates positions are kept, so that crossing a border changes nothing.
const MAP_CORNER: CellId = CellId(1);

/// Every list that goes by tick begins at tick 0.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Baseline {
    /// The hash of all ticks, by which it is matched with its snapshot.
    #[serde(skip)]
    pub hash: u64,
    parts: Vec<PartChecks>,
    paths: Vec<Path>,
    situations: Vec<Situation>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct PartChecks {
    /// The name of a part of the state.
    name: String,
    /// Sixteen bits of the part's hash, by tick.
    checks: Vec<[u8; 2]>,
}

/// One player's ticks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Path {
    /// The x, y and z of the feet, each by tick.
    feet: [Vec<i64>; 3],
    /// Where the feet end, to the bit.
    end: [i64; 3],
    /// Indices into [`Baseline::situations`], by tick.
    situations: Vec<u32>,
    /// Eight bits of a hash of the body, by tick, to tell which of several players differs.
    checks: Vec<u8>,
}

impl Path {
    /// The feet at `tick`. After the last tick they stay where they were.
    fn feet_at(&self, tick: usize) -> [i64; 3] {
        let index = tick.min(self.situations.len() - 1);
        [self.feet[0][index], self.feet[1][index], self.feet[2][index]]
    }
}

fn on_map(body: &Body) -> [i64; 3] {
    let Vec3 { x, y, z } = body.position.origin_in(MAP_CORNER);
    [x.to_bits(), y.to_bits(), z.to_bits()]
}

/// The distance between two points, whose coordinates have lost `dropped_bits`. Rounding alone gives none.
fn distance(first: [i64; 3], second: [i64; 3], dropped_bits: u32) -> Fx {
    let apart = [0, 1, 2].map(|axis| first[axis].saturating_sub(second[axis]));
    if dropped_bits > 0 && apart.iter().all(|part| part.unsigned_abs() <= 1) {
        return Fx::ZERO;
    }
    Vec3::from(apart.map(|part| Fx::from_bits(part.saturating_mul(1 << dropped_bits)))).length()
}

impl Baseline {
    /// The number of the last tick.
    pub fn last_tick(&self) -> u32 {
        self.paths.first().map_or(0, |path| path.situations.len() as u32 - 1)
    }

    /// The parts of the state in which two runs differ, on each tick that both have.
    pub fn differing_parts<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (u32, Vec<&'a str>)> {
        let same_name = |ours: &'a PartChecks| Some((ours, other.parts.iter().find(|it| it.name == ours.name)?));
        let pairs: Vec<_> = self.parts.iter().filter_map(same_name).collect();
        (0..=self.last_tick().min(other.last_tick())).map(move |tick| {
            let differing =
                pairs.iter().filter(|(ours, theirs)| ours.checks[tick as usize] != theirs.checks[tick as usize]);
            (tick, differing.map(|(ours, _)| &*ours.name).collect())
        })
    }

    /// The first player whose body differs at a tick on which the states of two runs do.
    pub fn differing_player(&self, other: &Self, tick: u32) -> Option<usize> {
        let tick = tick as usize;
        let differs = |(ours, theirs): (&Path, &Path)| {
            ours.checks.get(tick) != theirs.checks.get(tick) || ours.feet_at(tick) != theirs.feet_at(tick)
        };
        if self.paths.len() == 1 { Some(0) } else { self.paths.iter().zip(&other.paths).position(differs) }
    }

    /// How many players the run has.
    pub fn players(&self) -> usize {
        self.paths.len()
    }

    pub fn situation(&self, player: usize, tick: u32) -> Option<&Situation> {
        self.situations.get(*self.paths.get(player)?.situations.get(tick as usize)? as usize)
    }

    /// The features of every situation before `tick`.
    pub fn features_before(&self, tick: u32) -> BTreeSet<String> {
        let seen: BTreeSet<_> = self.paths.iter().flat_map(|path| path.situations.iter().take(tick as usize)).collect();
        seen.into_iter().flat_map(|&index| self.situations[index as usize].features()).collect()
    }

    /// How far apart any player's feet are in two runs, on each tick of the longer one. Under 1 mm it may be given as 0.
    pub fn distances<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (u32, Fx)> {
        (0..=self.last_tick().max(other.last_tick())).map(|tick| {
            let apart = |(ours, theirs): (&Path, &Path)| {
                distance(ours.feet_at(tick as usize), theirs.feet_at(tick as usize), DROPPED_BITS)
            };
            (tick, self.paths.iter().zip(&other.paths).map(apart).max().unwrap_or_default())
        })
    }

    /// How far any player's feet are from where `state` has them, at its tick. Under 1 mm it may be given as 0.
    pub fn distance_from(&self, state: &State) -> Fx {
        let distances = self.paths.iter().zip(&state.players).map(|(path, player)| {
            let feet = on_map(&player.body).map(|part| part >> DROPPED_BITS);
            distance(path.feet_at(state.tick as usize), feet, DROPPED_BITS)
        });
        distances.max().unwrap_or_default()
    }

    /// Exactly how far apart any player ends in two runs.
    pub fn end_distance(&self, other: &Self) -> Fx {
        let ends = self.paths.iter().zip(&other.paths).map(|(ours, theirs)| distance(ours.end, theirs.end, 0));
        ends.max().unwrap_or_default()
    }

    /// The bytes of the baseline's file.
    pub fn to_bytes(&self) -> postcard::Result<Vec<u8>> {
        let mut stored = self.clone();
        for axis in stored.paths.iter_mut().flat_map(|path| &mut path.feet) {
            // A steady walk has no second differences.
            (0..2).for_each(|_| to_differences(axis, i64::wrapping_sub));
        }
        stored.parts.iter_mut().for_each(|part| to_differences(&mut part.checks, exclusive_or));
        let deflated = miniz_oxide::deflate::compress_to_vec_zlib(&postcard::to_stdvec(&stored)?, 3);
        Ok([MAGIC, &self.hash.to_le_bytes(), &deflated].concat())
    }

    /// The [`hash`](Self::hash) of the baseline in a file, unless that is of another format.
    pub fn hash_in(bytes: &[u8]) -> Option<u64> {
        bytes.strip_prefix(MAGIC)?.first_chunk().copied().map(u64::from_le_bytes)
    }

    /// The baseline in a file, unless that is damaged or of another format.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (hash, deflated) = (Self::hash_in(bytes)?, &bytes[MAGIC.len() + size_of::<u64>()..]);
        let inflated = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(deflated, MAX_INFLATED_BYTES).ok()?;
        let mut baseline = Self { hash, ..postcard::from_bytes(&inflated).ok()? };
        for axis in baseline.paths.iter_mut().flat_map(|path| &mut path.feet) {
            (0..2).for_each(|_| from_differences(axis, i64::wrapping_add));
        }
        baseline.parts.iter_mut().for_each(|part| from_differences(&mut part.checks, exclusive_or));
        baseline.is_whole().then_some(baseline)
    }

    /// Whether every list has every tick, and every index leads somewhere.
    fn is_whole(&self) -> bool {
        let length = self.paths.first().map_or(0, |path| path.situations.len());
        let is_whole = |path: &Path| {
            path.feet.iter().all(|axis| axis.len() == length)
                && path.situations.len() == length
                && path.situations.iter().all(|&index| (index as usize) < self.situations.len())
        };
        length > 0 && self.paths.iter().all(is_whole) && self.parts.iter().all(|part| part.checks.len() == length)
    }
}

fn exclusive_or(first: [u8; 2], second: [u8; 2]) -> [u8; 2] {
    [first[0] ^ second[0], first[1] ^ second[1]]
}

fn to_differences<T: Copy>(values: &mut [T], subtract: fn(T, T) -> T) {
    for index in (1..values.len()).rev() {
        values[index] = subtract(values[index], values[index - 1]);
    }
}

fn from_differences<T: Copy>(values: &mut [T], add: fn(T, T) -> T) {
    for index in 1..values.len() {
        values[index] = add(values[index], values[index - 1]);
    }
}

/// An observer that makes the baseline of a run.
#[derive(Default)]
pub struct BaselineMaker {
    baseline: Baseline,
    /// Takes the hash of every tick.
    hasher: Hasher,
    /// The index of each situation so far.
    indices: BTreeMap<SituationKey, u32>,
    /// Each player's latest situation and its index. Most ticks repeat the one before.
    latest: Vec<Option<(SituationKey, u32)>>,
}

impl BaselineMaker {
    pub fn finish(self) -> Baseline {
        Baseline { hash: self.hasher.finish(), ..self.baseline }
    }

    fn add_hash(&mut self, hash: &StateHash) {
        self.hasher.word(hash.whole());
        for (part, &hash) in self.baseline.parts.iter_mut().zip(hash.parts()) {
            part.checks.push((hash as u16).to_le_bytes());
        }
    }

    fn add_body(&mut self, player: usize, body: &Body, key: SituationKey) {
        let Baseline { paths, situations, .. } = &mut self.baseline;
        let index = match self.latest[player] {
            Some((latest, index)) if latest == key => index,
            _ => *self.indices.entry(key).or_insert_with(|| {
                situations.push(key.in_words());
                situations.len() as u32 - 1
            }),
        };
        self.latest[player] = Some((key, index));
        let (has_company, path) = (paths.len() > 1, &mut paths[player]);
        path.situations.push(index);
        path.end = on_map(body);
        for axis in 0..3 {
            path.feet[axis].push(path.end[axis] >> DROPPED_BITS);
        }
        if has_company {
            path.checks.push(check_of(body));
        }
    }
}

fn check_of(body: &Body) -> u8 {
    let mut hasher = Hasher::default();
    hasher.word(u64::from(body.position.cell.0) << 32 | u64::from(body.position.heading.0));
    hasher.vector(body.position.origin);
    hasher.vector(body.velocity);
    if let Some(contact) = &body.contact {
        hasher.number(contact.plane.d);
    }
    if let Some(normal) = body.sliding_normal {
        hasher.vector(normal);
    }
    hasher.word(body.stall);
    hasher.finish() as u8
}

impl Observer for BaselineMaker {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        let state = simulation.state();
        let parts = StatePart::ALL.iter().map(|part| PartChecks { name: part.name().into(), checks: Vec::new() });
        self.baseline.parts = parts.collect();
        self.baseline.paths = vec![Path::default(); state.players.len()];
        self.latest = vec![None; state.players.len()];
        self.add_hash(&state.hash());
        for (number, player) in state.players.iter().enumerate() {
            self.add_body(number, &player.body, SituationKey::of_start(player));
        }
        Ok(Flow::Continue)
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        let (state, reports) = (tick.state(), tick.simulation.reports());
        self.add_hash(&state.hash());
        for (number, player) in state.players.iter().enumerate() {
            let key = SituationKey::of(&tick.before.players[number], player, &tick.inputs[number], &reports[number]);
            self.add_body(number, &player.body, key);
        }
        Ok(Flow::Continue)
    }
}
