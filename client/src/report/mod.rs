//! One page that tells a run to someone who has nothing installed.

mod course;
mod data;
mod html;
mod moments;
mod shapes;
mod summary;
mod surroundings;

use std::collections::{BTreeMap, BTreeSet};

use doorstep_audit::Findings;
use doorstep_io::probing::Ticks;
use doorstep_io::runs::OpenRun;
use doorstep_physics::stream::printable;
use doorstep_sim::replay::{Observer, RunError};
use serde_json::{Value, json};

use self::course::Course;
use self::moments::Moment;
use self::surroundings::Surface;
use crate::plot::{self, Ground, MAX_TRACKS, Panel, Track, Tracker};

/// A page is thinned until it is no larger than this, in bytes.
const PAGE_BYTES: usize = 2_950_000;
/// But however large its recording is, the rest may take this much.
const LEAST_DATA_BYTES: usize = 600_000;
/// Before any thinning, a page holds at most this many shapes.
const MAX_SURFACES: usize = 40_000;
/// Before any thinning, a page explains at most this many ticks.
const MAX_EXPLAINED: usize = 8192;
/// Each thinning halves the shapes, the explained ticks, and the samples of the path between the moments.
const MAX_THINNINGS: u32 = 6;
/// At most this many moments get plans of their own, of this many ticks either way.
const CLOSE_UPS: (usize, u32) = (16, 150);

/// What goes into a page besides the run itself.
pub struct Enclosures<'a> {
    /// What the run is called.
    pub name: &'a str,
    /// The shrunk script, if there is one.
    pub script: Option<&'a str>,
    /// The recording, with no path in it, unless it is too large.
    pub recording: Option<&'a [u8]>,
    /// Whether to show the world, and not only the bodies.
    pub geometry: bool,
}

/// A run that has been played through and audited.
pub struct Report<'r> {
    run: &'r OpenRun,
    ground: Ground<'r>,
    moments: Vec<Moment>,
    course: Course,
    tracks: Vec<Track>,
    /// The most important first.
    explained: Vec<u32>,
}

impl<'r> Report<'r> {
    /// Plays `run` twice, once to find its moments and once to explain them. `watcher` sees both.
    pub fn of(run: &'r OpenRun, watcher: &mut dyn Observer) -> Result<Self, RunError> {
        let (recording, source) = (&run.recording, &run.world.source);
        let mut findings = Findings::new(source.clone());
        let (_, divergence) = recording.replay(source.clone(), &mut [&mut findings, watcher])?;
        let (findings, near_trap) = findings.conclude()?;
        let mut moments = moments::of(run, &findings, near_trap, divergence.as_ref());
        let mut explained = moments::ticks_to_explain(&moments, recording.ticks());
        explained.truncate(MAX_EXPLAINED);

        let players = followed(&moments, recording.opening().players.len() as u32);
        let (mut course, mut tracker) = (Course::new(&players, &explained), Tracker::new(players, Ticks::ALL));
        recording.replay(source.clone(), &mut [&mut course, &mut tracker, watcher])?;
        course.ways.retain(|way| !way.poses.is_empty());
        for moment in &mut moments {
            let way = course.ways.iter().find(|way| way.player == moment.player);
            moment.location = way.and_then(|way| way.at(moment.tick)).map(|pose| pose.position.to_string());
            if let Some(surface) = moment.surface {
                course.names.insert(surface.to_string(), [surface].into());
            }
        }
        Ok(Self { run, ground: Ground::new(&**source), moments, course, tracks: tracker.finish(""), explained })
    }

    /// What the page opens on.
    pub fn problem(&self) -> &Moment {
        &self.moments[moments::problem(&self.moments)]
    }

    /// The document.
    pub fn page(&self, with: &Enclosures<'_>) -> String {
        let facts = summary::facts(self.run, &self.run.world.origin);
        let issue = summary::issue(self.problem(), &facts, with.script);
        let title = format!("{}: {}", printable(with.name), self.problem().heading);
        let recording = with.recording.map(html::pack).unwrap_or_default();
        let room = PAGE_BYTES.saturating_sub(html::page(&title, &issue, "", &recording).len()).max(LEAST_DATA_BYTES);

        let surfaces =
            if with.geometry { surroundings::near(&self.ground, &self.course, &self.moments) } else { Vec::new() };
        let plans = self.plans(with.geometry);
        let mut packed = String::new();
        for thinnings in 0..=MAX_THINNINGS {
            let mut data = self.data(&surfaces, &plans, thinnings);
            data["about"] = json!({ "name": with.name, "facts": facts, "script": with.script, "issue": issue });
            packed = html::pack(data.to_string().as_bytes());
            if packed.len() <= room {
                break;
            }
        }
        html::page(&title, &issue, &packed, &recording)
    }

    fn plans(&self, geometry: bool) -> Plans {
        let (count, reach) = CLOSE_UPS;
        let mut centres: Vec<u32> = Vec::new();
        for moment in [self.problem()].into_iter().chain(&self.moments) {
            let is_covered = centres.iter().any(|centre| centre.abs_diff(moment.tick) < reach / 2);
            if self.run.recording.ticks() > 2 * reach && centres.len() < count && !is_covered {
                centres.push(moment.tick);
            }
        }
        let close_up = |centre: u32| {
            let ticks = centre.saturating_sub(reach)..=centre + reach;
            let tracks: Vec<_> = self.tracks.iter().map(|track| track.during(&ticks)).collect();
            plot::panels(&self.ground, &tracks, geometry)
        };
        Plans {
            close_ups: centres.into_iter().map(close_up).collect(),
            whole: plot::panels(&self.ground, &self.tracks, geometry),
        }
    }

    fn data(&self, surfaces: &[Surface], plans: &Plans, thinnings: u32) -> Value {
        let (groups, numbers) = data::groups(&surfaces[..surfaces.len().min(MAX_SURFACES >> thinnings)]);
        let explained: BTreeSet<_> = self.explained.iter().copied().take(MAX_EXPLAINED >> thinnings).collect();
        let thinning = data::Thinning { explained: &explained, stride: 1 << thinnings };
        let recording = &self.run.recording;
        let players = self.course.ways.iter().map(|way| {
            let name =
                recording.captions().name(way.player).map_or_else(|| format!("Player {}", way.player), str::to_owned);
            let mover = recording.opening().players[way.player as usize].spec.scaled_mover();
            data::player(&self.ground, way, &name, &mover, &numbers, &thinning)
        });
        let names = self.course.names.iter().map(|(label, surfaces)| {
            (label, surfaces.iter().filter_map(|name| numbers.get(name)).flatten().collect::<Vec<_>>())
        });
        let close_ups = plans.close_ups.iter().take((CLOSE_UPS.0 >> thinnings).max(1)).flatten();
        json!({
            "ticks": recording.ticks(),
            "moments": self.moments,
            "problem": moments::problem(&self.moments),
            "players": players.collect::<Value>(),
            "groups": groups,
            "names": names.filter(|(_, numbers)| !numbers.is_empty()).collect::<BTreeMap<_, _>>(),
            "plans": close_ups.chain(&plans.whole).collect::<Vec<_>>(),
        })
    }
}

struct Plans {
    /// The storeys around each of some moments, the problem's first.
    close_ups: Vec<Vec<Panel>>,
    /// The storeys of the whole run.
    whole: Vec<Panel>,
}

/// The numbers of the players whom the page follows, out of `count`. Those of the moments are chosen first.
fn followed(moments: &[Moment], count: u32) -> Vec<u32> {
    let concerned = [&moments[moments::problem(moments)]].into_iter().chain(moments).map(|moment| moment.player);
    let mut players = BTreeSet::new();
    for player in concerned.chain(0..count) {
        if players.len() < MAX_TRACKS {
            players.insert(player);
        }
    }
    players.into_iter().collect()
}
