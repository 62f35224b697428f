//! The JSON forms of the simulation's values. Outside programs rely on these fields: add to them, but rename none.

use std::fmt::Display;

use doorstep_script::Failure;
use doorstep_sim::audit::{Finding, NearTrap, WorldFault};
use doorstep_sim::replay::Divergence;
use doorstep_sim::{Body, CellId, Contact, Legs, ObjectId, Position, State, Vec3};
use doorstep_tools::diagnose::{Account, Suspect};
use serde::{Serialize, Serializer};

/// A value that is written as the string that it prints as.
#[derive(Clone, Copy, Debug)]
pub struct Text<T>(pub T);

impl<T: Display> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

/// `[x, y, z]`.
pub fn vector(vector: Vec3) -> [f64; 3] {
    vector.to_f64()
}

/// A polygon's id.
pub fn polygon(id: u16) -> String {
    format!("0x{id:04X}")
}

/// A cell, and a point in metres from the corner of its landblock. It is flattened into other objects.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct PointJson {
    cell: Text<CellId>,
    pos: [f64; 3],
}

/// A position without its heading.
pub fn point(position: &Position) -> PointJson {
    PointJson { cell: Text(position.cell), pos: vector(position.origin) }
}

#[derive(Clone, Copy, Debug, Serialize)]
struct ContactJson {
    normal: [f64; 3],
    d: f64,
    cell: Text<CellId>,
    walkable: bool,
    water: bool,
}

fn contact(contact: Contact) -> ContactJson {
    ContactJson {
        normal: vector(contact.plane.normal),
        d: contact.plane.d.to_f64(),
        cell: Text(contact.cell),
        walkable: contact.walkable,
        water: contact.water,
    }
}

/// Where a body is, how it moves and what it touches.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct BodyJson {
    #[serde(flatten)]
    point: PointJson,
    /// Degrees clockwise from north.
    heading: f64,
    velocity: [f64; 3],
    grounded: bool,
    contact: Option<ContactJson>,
    sliding_normal: Option<[f64; 3]>,
    stationary_fall: u8,
}

/// A body.
pub fn body(body: &Body) -> BodyJson {
    BodyJson {
        point: point(&body.position),
        heading: body.position.heading.to_degrees().to_f64(),
        velocity: vector(body.velocity),
        grounded: body.is_grounded(),
        contact: body.contact.map(contact),
        sliding_normal: body.sliding_normal.map(vector),
        stationary_fall: body.stall,
    }
}

/// A player's body, with its gait, whether it is in the world and what it has selected.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct PlayerJson {
    #[serde(flatten)]
    body: BodyJson,
    gait: Text<Legs>,
    present: bool,
    selection: Option<Text<ObjectId>>,
}

/// Every player, in order of number.
pub fn bodies(state: &State) -> Vec<PlayerJson> {
    let players = state.players.iter().map(|player| PlayerJson {
        body: body(&player.body),
        gait: Text(player.legs),
        present: player.present,
        selection: player.selection.map(Text),
    });
    players.collect()
}

/// A broken invariant.
#[derive(Clone, Debug, Serialize)]
pub struct FindingJson {
    invariant: &'static str,
    tick: u32,
    /// The player's number.
    body: u32,
    /// The id of the object, if the body is no player's.
    #[serde(skip_serializing_if = "Option::is_none")]
    object: Option<String>,
    #[serde(flatten)]
    point: PointJson,
    room: Option<String>,
    surface: Option<SurfaceJson>,
    message: String,
    world_fault: Option<WorldFaultJson>,
}

#[derive(Clone, Debug, Serialize)]
struct SurfaceJson {
    owner: String,
    part: u16,
    polygon: Option<String>,
}

/// A broken invariant.
pub fn finding(finding: &Finding) -> FindingJson {
    FindingJson {
        invariant: finding.invariant.name(),
        tick: finding.tick,
        body: finding.player,
        object: finding.object.map(|id| id.to_string()),
        point: point(&finding.position),
        room: finding.room.clone(),
        surface: finding.surface.map(|surface| SurfaceJson {
            owner: surface.owner.to_string(),
            part: surface.part,
            polygon: surface.polygon.map(polygon),
        }),
        message: finding.message.clone(),
        world_fault: finding.world_fault.as_ref().map(world_fault),
    }
}

/// A place that is hard to leave.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct NearTrapJson {
    tick: u32,
    /// The player's number.
    body: u32,
    #[serde(flatten)]
    point: PointJson,
}

/// A place that is hard to leave.
pub fn near_trap(near_trap: &NearTrap) -> NearTrapJson {
    NearTrapJson { tick: near_trap.tick, body: near_trap.player, point: point(&near_trap.position) }
}

/// A fault of the world, and not of the physics.
#[derive(Clone, Debug, Serialize)]
pub struct WorldFaultJson {
    kind: &'static str,
    #[serde(flatten)]
    point: PointJson,
    room: Option<String>,
    evidence: String,
}

/// A fault of the world.
pub fn world_fault(fault: &WorldFault) -> WorldFaultJson {
    WorldFaultJson {
        kind: fault.kind.name(),
        point: point(&fault.position),
        room: fault.room.clone(),
        evidence: fault.evidence.clone(),
    }
}

/// Where two runs first differ.
#[derive(Clone, Debug, Serialize)]
pub struct DivergenceJson {
    tick: u32,
    /// The parts of the state that differ.
    fields: Vec<&'static str>,
    rules: [String; 2],
    rules_versions: [u32; 2],
}

/// Where two runs first differ, if they do.
pub fn divergence(divergence: Option<&Divergence>) -> Option<DivergenceJson> {
    divergence.map(|divergence| DivergenceJson {
        tick: divergence.tick,
        fields: divergence.parts.iter().map(|part| part.name()).collect(),
        rules: divergence.rules.map(|rules| rules.to_string()),
        rules_versions: divergence.rules.map(|rules| rules.version()),
    })
}

/// A move in plain words.
#[derive(Clone, Debug, Serialize)]
pub struct AccountJson {
    before: String,
    input: Option<String>,
    steps: Vec<String>,
    after: String,
    why: String,
    /// What the physics did wrong in it.
    wrong: Vec<MistakeJson>,
}

#[derive(Clone, Debug, Serialize)]
struct MistakeJson {
    kind: &'static str,
    evidence: String,
}

/// A move in plain words.
pub fn account(account: &Account) -> AccountJson {
    let Account { before, input, steps, after, why, suspects, .. } = account.clone();
    let wrong = suspects.into_iter().map(|Suspect { kind, evidence }| MistakeJson { kind, evidence }).collect();
    AccountJson { before, input, steps, after, why, wrong }
}

/// An `expect` of a script that did not hold.
#[derive(Clone, Debug, Serialize)]
pub struct FailureJson {
    line: usize,
    tick: u32,
    player: usize,
    expected: String,
    actual: String,
}

/// The failed expectations of a script.
pub fn failures(failures: &[Failure]) -> Vec<FailureJson> {
    let entry =
        |Failure { line, tick, player, expected, actual, .. }| FailureJson { line, tick, player, expected, actual };
    failures.iter().cloned().map(entry).collect()
}
