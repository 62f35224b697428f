//! Describing a recording. That needs no world, unless it is to be checked.

use std::path::Path;

use anyhow::Result;
use doorstep_io::json;
use doorstep_io::output::shortened;
use doorstep_io::runs::{self, RunFile};
use doorstep_io::worlds::WorldArgs;
use doorstep_sim::replay::{FORMAT_VERSION, Recording};
use doorstep_sim::{BodySpec, Rules, Start, TICKS_PER_SECOND};
use serde::Serialize;

use super::facts::Facts;
use crate::commands::shared::Status;

/// The most marks or landblocks on a line. JSON has them all.
const MAX_SHOWN: usize = 12;

/// A landblock that the run used, with its digest.
#[derive(Serialize)]
struct LandblockJson {
    id: String,
    hash: String,
}

/// How a player begins.
#[derive(Serialize)]
struct PlayerJson {
    /// `None` for one who joins later.
    start: Option<String>,
    radius: f64,
    step_up: f64,
    step_down: f64,
    scale: f64,
    run_skill: u16,
    jump_skill: u16,
    gait: &'static str,
    burden: f64,
}

/// Adds what there is to say of a recording, and with `check` whether it replays in its world or in `world`.
pub fn describe(path: &Path, world: &WorldArgs, check: bool, facts: &mut Facts) -> Result<Status> {
    if !check && let RunFile::Recording(recording) = runs::read(path)? {
        contents(&recording, facts);
        return Ok(Status::Passed);
    }
    let run = runs::open(path, world, true)?;
    contents(&run.recording, facts);
    if !check {
        return Ok(Status::Passed);
    }
    let (_, divergence) =
        run.recording.replay(run.world.source.clone(), &mut []).map_err(|error| runs::failed(&run.name, error))?;

    facts.line("changed", shortened(&run.changed, MAX_SHOWN));
    facts
        .line("replay", divergence.as_ref().map_or("agrees".into(), |divergence| format!("differs from {divergence}")));
    run.failures.iter().for_each(|failure| facts.line("failed", failure));
    facts.field("failures", json::failures(&run.failures));
    let ok = run.changed.is_empty() && divergence.is_none() && run.failures.is_empty();
    facts.field("ok", ok);
    facts.field("changed", run.changed.iter().map(|landblock| landblock.id.to_string()).collect::<Vec<_>>());
    facts.field("first_differing_tick", divergence.map(|divergence| divergence.tick));
    Ok(Status::of(ok))
}

fn contents(recording: &Recording, facts: &mut Facts) {
    let (format, rules) = (recording.format_version(), recording.rules());
    let beside_newest = |found: String, newest: u32, is_newest| {
        if is_newest { found } else { format!("{found} (this build has up to {newest})") }
    };
    facts.line("format version", beside_newest(format.to_string(), FORMAT_VERSION.into(), format == FORMAT_VERSION));
    facts.field("format_version", format);
    facts.line(
        "rules",
        beside_newest(rules.to_string(), Rules::MENDED.version(), rules.version() == Rules::MENDED.version()),
    );
    facts.field("rules", rules.to_string());
    facts.field("rules_version", rules.version());
    facts.origin(recording.origin());

    let (ticks, seconds) = (recording.ticks(), f64::from(recording.ticks()) / f64::from(TICKS_PER_SECOND));
    facts.line("ticks", format_args!("{ticks} ({seconds:.1} s)"));
    facts.field("ticks", ticks);
    facts.count("stored states", recording.stored_ticks().len() as u64);
    let marks: Vec<_> = recording.marks().collect();
    facts.line("marks", shortened(&marks, MAX_SHOWN));
    facts.field("marks", marks);
    let lost = |bytes| format!("yes: it was cut short, and {bytes} bytes after tick {ticks} cannot be read");
    facts.line("lost tail", recording.lost_bytes().map_or("no".into(), lost));
    facts.field("truncated", recording.is_truncated());
    facts.field("lost_bytes", recording.lost_bytes());

    let mut landblocks: Vec<_> = recording.landblocks().iter().filter(|&&(_, digest)| digest != 0).collect();
    landblocks.sort();
    facts.line("landblocks", shortened(&landblocks.iter().map(|(id, _)| id).collect::<Vec<_>>(), MAX_SHOWN));
    let digests =
        landblocks.iter().map(|(id, digest)| LandblockJson { id: id.to_string(), hash: format!("{digest:016x}") });
    facts.field("landblocks", digests.collect::<Vec<_>>());

    let players = recording.opening().players.iter().enumerate().map(|(number, entrant)| {
        let start = match entrant.start {
            Start::Spawn(at) => Some(at.to_string()),
            Start::Body(body) => Some(body.position.to_string()),
            _ => None,
        };
        let BodySpec { scale, run_skill, jump_skill, burden, mover, .. } = entrant.spec;
        facts.line(&format!("body {number}"), start.as_deref().unwrap_or("joins later"));
        let size =
            format!("radius {:.3}, steps {:.3} up and {:.3} down", mover.foot.radius, mover.step_up, mover.step_down);
        let gait = if entrant.spec.gait.motion_table().is_some() { "animated" } else { "steady" };
        facts.line(
            "",
            format_args!(
                "{size}, scale {scale}, run skill {run_skill}, jump skill {jump_skill}, burden {burden}, {gait} gait"
            ),
        );
        PlayerJson {
            start,
            radius: mover.foot.radius.to_f64(),
            step_up: mover.step_up.to_f64(),
            step_down: mover.step_down.to_f64(),
            scale: scale.to_f64(),
            run_skill,
            jump_skill,
            gait,
            burden: burden.to_f64(),
        }
    });
    let players: Vec<_> = players.collect();
    facts.field("players", players);
}
