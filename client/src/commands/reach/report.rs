//! The answer, as text or as JSON.

use std::path::PathBuf;

use anyhow::Result;
use doorstep_io::json;
use doorstep_io::output::{say, shortened};
use doorstep_physics::stream::printable;
use doorstep_script::navigate::{COARSE_SPACING, GaveUp, LandmarkKind, Surveyor, cell_label};
use doorstep_sim::{CellId, Fx, LandblockId, Position, WorldSource};
use doorstep_tools::diagnose::counted;
use doorstep_tools::reach::{Answer, Entry};
use serde_json::{Value, json};

use super::accepted::{Accepted, Trouble};

/// The most entries of one list that the text has.
const ENTRIES_SHOWN: usize = 60;
/// Smaller ledges than this are mostly furniture, and only the JSON has them, in square metres.
const SMALLEST_LEDGE_SHOWN: Fx = Fx::int(10);

pub struct Report<'a> {
    pub answer: &'a Answer,
    pub world: &'a dyn WorldSource,
    pub accepted: Accepted,
    pub surveyor: Surveyor,
    pub spawn: Position,
    /// How many landblocks were searched.
    pub landblocks: usize,
    pub not_searched: Vec<LandblockId>,
    /// If scripts were written, those of the reached entries and then of the one-way ones.
    pub scripts: Vec<PathBuf>,
    pub plan: Option<PathBuf>,
}

/// An entry, with what the command has to add.
struct Row<'a> {
    entry: &'a Entry,
    script: Option<String>,
    is_accepted: bool,
}

/// Such as `room "cellar"`.
pub fn title(entry: &Entry) -> String {
    match (entry.kind, &entry.name) {
        (LandmarkKind::Ground, Some(room)) => format!("ground in \"{room}\""),
        (kind, Some(name)) => format!("{} \"{name}\"", kind.name()),
        (kind, None) => kind.name().into(),
    }
}

impl<'a> Report<'a> {
    /// Says whether all that is wrong is accepted.
    pub fn print(mut self, as_json: bool) -> Result<bool> {
        let answer = self.answer;
        let reached = self.rows(&answer.reached, Some(0), None);
        let one_way = self.rows(&answer.one_way, Some(answer.reached.len()), Some(Trouble::OneWay));
        let unreached = self.rows(&answer.unreached, None, Some(Trouble::Unreached));
        let ledges = self.rows(&answer.unreached_ground, None, None);
        let mut accepts = |cell: CellId| {
            let names: Vec<_> = self.world.room_name(cell).into_iter().chain([cell.to_string()]).collect();
            self.accepted.accepts(Trouble::GaveUp, &names)
        };
        let gave_up: Vec<_> = answer.gave_up.iter().map(|place| (place, accepts(CellId(place.cell)))).collect();
        let passes = one_way.iter().chain(&unreached).all(|row| row.is_accepted) && gave_up.iter().all(|place| place.1);
        self.accepted.warn_of_unused();
        let lists = [reached, one_way, unreached, ledges];
        if as_json {
            say(self.json(&lists, &gave_up, passes))?;
        } else {
            self.text(&lists, &gave_up).iter().try_for_each(|line| say(printable(line)))?;
        }
        Ok(passes)
    }

    fn rows(&mut self, entries: &'a [Entry], first_script: Option<usize>, trouble: Option<Trouble>) -> Vec<Row<'a>> {
        let row = |(index, entry): (usize, &'a Entry)| {
            let id = entry.entity.map_or(entry.position.cell.to_string(), |id| id.to_string());
            let names: Vec<_> = entry.name.iter().cloned().chain([id]).collect();
            let script = first_script.and_then(|first| self.scripts.get(first + index));
            let is_accepted = trouble.is_some_and(|trouble| self.accepted.accepts(trouble, &names));
            Row { entry, script: script.map(|path| path.display().to_string()), is_accepted }
        };
        entries.iter().enumerate().map(row).collect()
    }

    fn json(&self, lists: &[Vec<Row<'_>>; 4], gave_up: &[(&GaveUp, bool)], passes: bool) -> Value {
        let row = |Row { entry, script, is_accepted }: &Row<'_>| {
            json!({
                "kind": entry.kind.name(),
                "name": entry.name,
                "cell": entry.position.cell.to_string(),
                "room": self.world.room_name(entry.position.cell),
                "entity": entry.entity.map(|id| id.to_string()),
                "pos": json::vector(entry.position.origin),
                "area": entry.entity.is_none().then(|| entry.area.to_f64()),
                "partly": entry.partly,
                "jump_skill": entry.jump_skill,
                "script": script,
                "accepted": is_accepted,
            })
        };
        let [reached, one_way, unreached, ledges] =
            lists.each_ref().map(|rows| rows.iter().map(row).collect::<Value>());
        let place = |&(GaveUp { cell, cause }, accepted): &(&GaveUp, bool)| json!({ "cell": CellId(*cell).to_string(), "name": self.world.room_name(CellId(*cell)), "cause": cause, "accepted": accepted });
        json!({
            "ok": passes,
            "complete": gave_up.is_empty(),
            "start": { "cell": self.spawn.cell.to_string(), "pos": json::vector(self.spawn.origin) },
            "resolution": {
                "spacing": self.surveyor.spacing().to_f64(),
                "open_country_spacing": COARSE_SPACING,
                "jump_skill": self.surveyor.jump_skill.map(|_| self.surveyor.spec.jump_skill),
                "greatest_jump_skill_tried": self.surveyor.jump_skill,
            },
            "landblocks": self.landblocks,
            "landblocks_not_searched": self.not_searched.iter().map(LandblockId::to_string).collect::<Value>(),
            "reached": reached,
            "one_way": one_way,
            "unreached": unreached,
            "unreached_ground": ledges,
            "gave_up": gave_up.iter().map(place).collect::<Value>(),
            "plan": self.plan.as_ref().map(|path| path.display().to_string()),
        })
    }

    fn text(
        &self,
        [reached, one_way, unreached, ledges]: &[Vec<Row<'_>>; 4],
        gave_up: &[(&GaveUp, bool)],
    ) -> Vec<String> {
        let mut lines = Vec::new();
        let mut list = |heading: &str, rows: Vec<String>| {
            if !rows.is_empty() {
                lines.push(format!("{heading}:"));
            }
            lines.extend(rows.iter().take(ENTRIES_SHOWN).map(|row| format!("  {row}")));
            lines.extend(
                rows.len().checked_sub(ENTRIES_SHOWN + 1).map(|more| format!("  and {} more (see --json)", more + 1)),
            );
        };
        let is_notable = |entry: &Entry| {
            entry.kind != LandmarkKind::Ground
                || (entry.position.cell.is_indoor() && entry.area >= SMALLEST_LEDGE_SHOWN)
        };
        let by_jumping = reached.iter().filter(|row| row.entry.jump_skill.is_some() && is_notable(row.entry));
        list("unreached", unreached.iter().map(|row| self.line(row, "would take")).collect());
        list("one-way: there is a way in, and none back", one_way.iter().map(|row| self.line(row, "takes")).collect());
        list("reached only by jumping", by_jumping.map(|row| self.line(row, "takes")).collect());
        list(
            "unreached ground in rooms that are reached",
            ledges.iter().filter(|row| is_notable(row.entry)).map(|row| self.line(row, "would take")).collect(),
        );
        let place = |&(GaveUp { cell, cause }, is_accepted): &(&GaveUp, bool)| {
            format!(
                "{}: {cause}{}",
                cell_label(self.world, CellId(*cell)),
                if is_accepted { " (accepted)" } else { "" }
            )
        };
        list("the search gave up", gave_up.iter().map(place).collect());

        let counts = [
            ("rooms", LandmarkKind::Room),
            ("items", LandmarkKind::Item),
            ("characters", LandmarkKind::Character),
            ("doors", LandmarkKind::Door),
        ];
        let counts = counts.into_iter().filter_map(|(plural, kind)| {
            let count =
                |rows: &[Row<'_>]| rows.iter().filter(|row| row.entry.kind == kind && !row.entry.partly).count();
            let all = count(reached) + count(one_way) + count(unreached);
            (all > 0).then(|| format!("{} of {all} {plural}", count(reached)))
        });
        lines.push(format!("reached and left: {}", shortened(&counts.collect::<Vec<_>>(), usize::MAX)));
        let how = self
            .surveyor
            .jump_skill
            .map_or("on foot".into(), |_| format!("with jump skill {}", self.surveyor.spec.jump_skill));
        lines.push(format!(
            "searched {} {how} from {} {:.2}, every {} m, and every {COARSE_SPACING} m in open country: {}",
            counted(self.landblocks as u64, "landblock"),
            cell_label(self.world, self.spawn.cell),
            self.spawn.origin,
            self.surveyor.spacing(),
            if gave_up.is_empty() { "complete" } else { "incomplete" },
        ));
        if !self.not_searched.is_empty() {
            lines.push(format!(
                "not searched, since no walk within reach leads there (use --at): {}",
                shortened(&self.not_searched, 8)
            ));
        }
        if let Some(plan) = &self.plan {
            lines.push(format!(
                "wrote {} and {} beside it",
                plan.display(),
                counted(self.scripts.len() as u64, "script")
            ));
        }
        lines
    }

    fn line(&self, Row { entry, script, is_accepted }: &Row<'_>, takes: &str) -> String {
        let Position { cell, origin, .. } = entry.position;
        let cell = if entry.entity.is_some() { cell_label(self.world, cell) } else { cell.to_string() };
        let mut line = format!("{}{} at {cell} {origin:.2}", if entry.partly { "part of " } else { "" }, title(entry));
        if entry.partly || entry.kind == LandmarkKind::Ground {
            line += &format!(", {:.1} square metres", entry.area);
        }
        line.extend(entry.jump_skill.map(|skill| format!(", {takes} jump skill {skill}")));
        line.extend(script.as_ref().map(|script| format!(": {script}")));
        line + if *is_accepted { " (accepted)" } else { "" }
    }
}
