//! The result of `reach`. Its fields are those of the JSON, and the text is written from it too.

use std::path::PathBuf;

use doorstep_io::worlds::{OpenWorld, WorldLabel};
use doorstep_script::navigate::{COARSE_SPACING, LandmarkKind};
use doorstep_sim::{CellId, LandblockId, Position, WorldSource};
use doorstep_tools::reach::{Entry, Reach, Search};
use serde::Serialize;

use crate::commands::shared::accept::{Accepted, Finding, Verdict};

/// The kinds that an accept file can name.
pub const FINDING_KINDS: [&str; 3] = ["one-way", "unreached", "gave-up"];

/// All that a search found.
#[derive(Serialize)]
pub struct Report {
    /// Everything that is one-way, unreached or given up on has been accepted.
    pub ok: bool,
    /// The search gave up nowhere.
    pub complete: bool,
    #[serde(flatten)]
    pub world: WorldLabel,
    #[serde(flatten)]
    pub coverage: Coverage,
    /// The ground outdoors that can be reached, in square metres.
    pub outdoor_area: u64,
    pub reached: Vec<Row>,
    pub one_way: Vec<Row>,
    /// What is reached only on an assumption. It fails no check.
    pub assumed: Vec<Row>,
    pub unreached: Vec<Row>,
    pub unreached_ground: Vec<Row>,
    pub gave_up: Vec<GaveUp>,
    /// The path of the floor plan, if one was written.
    pub plan: Option<String>,
}

/// Where and how finely the search looked.
#[derive(Serialize)]
pub struct Coverage {
    pub start: Location,
    pub resolution: Resolution,
    /// How many landblocks were searched.
    pub landblocks: usize,
    /// The ids of the islands and dungeons to which no walk leads.
    pub landblocks_not_searched: Vec<String>,
}

#[derive(Serialize)]
pub struct Resolution {
    /// How far apart waypoints are indoors and near solids, in metres.
    pub spacing: f64,
    pub open_country_spacing: i32,
    /// The body's own jump skill, unless it stayed on foot.
    pub jump_skill: Option<u16>,
    pub greatest_jump_skill_tried: Option<u16>,
}

/// A point, its cell, and that cell's name if it has one.
#[derive(Serialize)]
pub struct Location {
    pub cell: String,
    pub room: Option<String>,
    pub pos: [f64; 3],
    #[serde(skip)]
    pub position: Position,
}

/// A room, an object or some other ground.
#[derive(Serialize)]
pub struct Row {
    pub kind: LandmarkKind,
    pub name: Option<String>,
    #[serde(flatten)]
    pub location: Location,
    /// The id, if it is an object.
    #[serde(rename = "entity")]
    pub object: Option<String>,
    /// How much of the place's floor the row is about, in square metres.
    pub area: Option<f64>,
    /// The rest of the place's floor is reached and left.
    pub partly: bool,
    pub jump_skill: Option<u16>,
    /// What must be so for a player to get there, or back.
    pub assumption: Option<String>,
    /// The door, the portal or the gap that is to blame.
    pub cause: Option<String>,
    /// The path of the script that walks there, if one was written.
    pub script: Option<String>,
    pub accepted: bool,
}

/// Somewhere that the search left unfinished.
#[derive(Serialize)]
pub struct GaveUp {
    pub cell: String,
    /// The name of that cell.
    pub name: Option<String>,
    pub cause: String,
    pub accepted: bool,
}

/// The files that `--out` has written.
#[derive(Default)]
pub struct Written {
    /// The scripts of the reached entries, and then those of the one-way ones.
    pub scripts: Vec<PathBuf>,
    pub plan: Option<PathBuf>,
}

impl Report {
    pub fn new(reach: &Reach, world: &OpenWorld, coverage: Coverage, written: &Written, accepted: &Accepted) -> Self {
        let mut scripts = written.scripts.iter().map(|path| path.display().to_string());
        let mut rows = |entries: &[Entry]| -> Vec<_> {
            let row = |entry: &Entry| {
                let (location, object) =
                    (Location::new(&*world.source, entry.position), entry.object.map(|id| id.to_string()));
                Row {
                    kind: entry.kind,
                    name: entry.name.clone(),
                    area: object.is_none().then(|| entry.area.to_f64()),
                    location,
                    object,
                    partly: entry.partly,
                    jump_skill: entry.jump_skill,
                    assumption: entry.assumption.clone(),
                    cause: entry.cause.clone(),
                    script: scripts.next(),
                    accepted: false,
                }
            };
            entries.iter().map(row).collect()
        };
        let [reached, mut one_way, assumed, mut unreached, unreached_ground] =
            [&reach.reached, &reach.one_way, &reach.assumed, &reach.unreached, &reach.unreached_ground]
                .map(|entries| rows(entries));
        let gave_up = reach.gave_up.iter().map(|it| {
            let (cell, name) = (CellId(it.cell).to_string(), world.source.room_name(CellId(it.cell)));
            GaveUp { cell, name, cause: it.cause.clone(), accepted: false }
        });
        let mut gave_up: Vec<_> = gave_up.collect();
        Self {
            ok: mark_accepted(accepted, &mut one_way, &mut unreached, &mut gave_up),
            complete: gave_up.is_empty(),
            world: world.label(),
            coverage,
            outdoor_area: reach.outdoor_area,
            reached,
            one_way,
            assumed,
            unreached,
            unreached_ground,
            gave_up,
            plan: written.plan.as_ref().map(|path| path.display().to_string()),
        }
    }
}

/// Marks the findings that the accept file lets pass, and says whether that is all of them.
fn mark_accepted(accepted: &Accepted, one_way: &mut [Row], unreached: &mut [Row], gave_up: &mut [GaveUp]) -> bool {
    let [one_way_kind, unreached_kind, gave_up_kind] = FINDING_KINDS;
    let finding = |kind, name: &Option<String>, id: &String| Finding {
        kind,
        names: name.iter().chain([id]).cloned().collect(),
        count: 1,
    };
    let (mut findings, mut marks) = (Vec::new(), Vec::new());
    for (kind, rows) in [(one_way_kind, one_way), (unreached_kind, unreached)] {
        for row in rows {
            findings.push(finding(kind, &row.name, row.object.as_ref().unwrap_or(&row.location.cell)));
            marks.push(&mut row.accepted);
        }
    }
    for place in gave_up {
        findings.push(finding(gave_up_kind, &place.name, &place.cell));
        marks.push(&mut place.accepted);
    }
    for (mark, verdict) in marks.iter_mut().zip(accepted.judge(&findings)) {
        **mark = verdict == Verdict::Accepted;
    }
    marks.into_iter().all(|mark| *mark)
}

impl Coverage {
    pub fn new(search: &Search, world: &dyn WorldSource, landblocks: usize, not_searched: &[LandblockId]) -> Self {
        let surveyor = &search.surveyor;
        let resolution = Resolution {
            spacing: surveyor.spacing().to_f64(),
            open_country_spacing: COARSE_SPACING,
            jump_skill: surveyor.jump_skill.map(|_| surveyor.spec.jump_skill),
            greatest_jump_skill_tried: surveyor.jump_skill,
        };
        let landblocks_not_searched = not_searched.iter().map(LandblockId::to_string).collect();
        Self { start: Location::new(world, search.spawn), resolution, landblocks, landblocks_not_searched }
    }
}

impl Location {
    fn new(world: &dyn WorldSource, position: Position) -> Self {
        let room = position.cell.is_indoor().then(|| world.room_name(position.cell)).flatten();
        Self { cell: position.cell.to_string(), room, pos: position.origin.to_f64(), position }
    }
}
