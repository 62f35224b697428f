//! One page that tells a run to someone who has nothing installed.

mod data;
mod download;
mod explanations;
mod geometry;
mod html;
mod moments;
mod reproduction;
mod shapes;
mod summary;

use anyhow::Result;
use doorstep_audit::Findings;
use doorstep_io::bodies::FirstMovers;
use doorstep_io::other_rules::UnderMended;
use doorstep_io::output::printable;
use doorstep_io::paths;
use doorstep_io::runs::{self, OpenRun};
use doorstep_replay::{Followed, ObjectTrack, ObjectTracker, Track, Tracker};
use doorstep_sim::ObjectId;
use doorstep_sim::replay::Observer;

use self::data::{PageData, Thinning};
use self::download::Download;
use self::explanations::{Collisions, Explanations};
pub use self::geometry::Extent;
use self::geometry::Selection;
pub use self::moments::Moment;
use self::reproduction::Stretches;
use crate::capture::{STAND_IN_NOTICE, is_on_stand_in};
use crate::plot::{Ground, MAX_TRACKS};

/// A page is thinned until it is no larger than this, in bytes.
const PAGE_BYTES: usize = 2_950_000;
/// However large its recording and its download are, the rest of a page may take this many bytes.
const LEAST_DATA_BYTES: usize = 600_000;
/// Before any thinning, a page holds at most this many shapes.
const MAX_SURFACES: usize = 40_000;
/// Before any thinning, a page explains at most this many ticks.
const MAX_EXPLAINED: usize = 8192;
/// Before any thinning, the paths between the moments have about this many samples at most, over all players.
const MAX_SAMPLES: u64 = 60_000;
/// Each thinning halves the shapes, the explained ticks, and the samples of the paths between the moments.
const MAX_THINNINGS: u32 = 6;

/// What goes into a page besides the run itself.
pub struct Enclosures<'a> {
    /// What the run is called.
    pub name: &'a str,
    /// The recording, with no path in it, unless it is too large.
    pub recording: Option<&'a [u8]>,
    /// How much of the world to show.
    pub extent: Extent,
}

/// A run that has been played through, audited and explained.
pub struct Report<'r> {
    run: &'r OpenRun,
    /// In order of tick. There is at least one.
    moments: Vec<Moment>,
    /// The index of the moment that the page opens on.
    problem: usize,
    tracks: Vec<Track>,
    objects: Vec<ObjectTrack>,
    /// One tick in this many is sampled between the moments.
    sample_interval: u32,
    explanations: Explanations,
    /// The ticks that are explained, the most important first.
    explained: Vec<u32>,
    download: Download,
}

impl<'r> Report<'r> {
    /// Plays `run` twice, once to find its moments and once to explain them. `progress` sees both.
    pub fn of(run: &'r OpenRun, progress: &mut dyn Observer) -> Result<Self> {
        let (recording, source) = (&run.recording, &run.world.source);
        let failed = |error| runs::failed(&run.name, error);
        // What the invariants say of made-up ground is nothing about the game.
        let mut findings = (!is_on_stand_in(&run.world)).then(|| Findings::new(source.clone()));
        let (mut collisions, mut movers) = (Collisions::default(), FirstMovers::new(&[], MAX_TRACKS));
        let (_, divergence) = recording
            .replay(source.clone(), &mut [&mut findings, &mut collisions, &mut movers, progress])
            .map_err(failed)?;
        let (findings, near_trap) = findings.map(Findings::conclude).transpose().map_err(failed)?.unwrap_or_default();
        let mut moments = moments::of(run, &findings, near_trap, divergence.as_ref());
        let problem = moments::problem(&moments);
        let mut explained = moments::ticks_to_explain(&moments, problem, recording.ticks());
        explained.truncate(MAX_EXPLAINED);

        let bodies = followed(&moments, problem, recording.opening().players.len() as u32, &movers);
        let sample_interval = (u64::from(recording.ticks()) * bodies.len() as u64).div_ceil(MAX_SAMPLES).max(1) as u32;
        let sampled = explained.iter().copied().chain(moments.iter().map(|moment| moment.tick));
        let mut tracker = Tracker::of_bodies(&bodies).thinned(sample_interval, sampled);
        let mut objects = ObjectTracker::near(&bodies);
        let mut explanations =
            Explanations::new(bodies.iter().map(|body| body.id).collect(), &explained, collisions, sample_interval);
        let mut stretches = Stretches::before(recording, &moments, problem);
        recording
            .replay(source.clone(), &mut [&mut tracker, &mut objects, &mut explanations, &mut stretches, progress])
            .map_err(failed)?;

        let (tracks, objects) = (tracker.finish(), objects.finish());
        for surface in findings.iter().filter_map(|finding| finding.surface) {
            explanations.names.insert(surface.to_string(), [surface].into());
        }
        let under_mended = if findings.is_empty() && near_trap.is_none() { None } else { UnderMended::of(run)? };
        moments::locate(&mut moments, &tracks);
        moments::add_verdicts(&mut moments, under_mended.as_ref());
        let mut download = Download::for_world(&paths::origin_for_anywhere(&run.world.origin));
        for (index, moment) in moments.iter_mut().enumerate() {
            let found = stretches.reproduce(run, &tracks, index, moment)?;
            moment.reproduction = download.offer(moment, found, run.world.rules());
        }
        Ok(Self { run, moments, problem, tracks, objects, sample_interval, explanations, explained, download })
    }

    /// The moment that the page opens on.
    pub fn problem(&self) -> &Moment {
        &self.moments[self.problem]
    }

    /// The document.
    pub fn page(&self, with: &Enclosures<'_>) -> Result<String> {
        let facts = summary::facts(self.run, with.extent);
        let issues: Vec<_> =
            self.moments.iter().map(|moment| summary::issue(moment, &self.moments, &facts, &self.download)).collect();
        let mut document = html::Document {
            title: format!("{}: {}", printable(with.name), self.problem().heading),
            summary: &issues[self.problem],
            data: String::new(),
            recording: with.recording.map(html::pack).unwrap_or_default(),
            download: self.download.zip()?.as_deref().map(html::pack).unwrap_or_default(),
        };
        let room = PAGE_BYTES.saturating_sub(document.text()?.len()).max(LEAST_DATA_BYTES);

        let ground = Ground::new(&*self.run.world.source);
        let surfaces = Selection {
            ground: &ground,
            tracks: &self.tracks,
            objects: &self.objects,
            explanations: &self.explanations,
            moments: &self.moments,
        }
        .surfaces(with.extent);
        let rooms = if with.extent == Extent::Nothing || is_on_stand_in(&self.run.world) {
            Vec::new()
        } else {
            geometry::rooms(&ground, &self.tracks)
        };
        for thinnings in 0..=MAX_THINNINGS {
            let kept = &surfaces[..surfaces.len().min(MAX_SURFACES >> thinnings)];
            let (groups, numbers) = data::groups(&ground, kept, &self.objects, 1 << thinnings);
            let thinning = Thinning {
                explained: self.explained.iter().copied().take(MAX_EXPLAINED >> thinnings).collect(),
                interval: self.sample_interval << thinnings,
            };
            let player =
                |track| data::player(&ground, &self.run.recording, track, &self.explanations, &numbers, &thinning);
            let data = PageData {
                about: data::About {
                    name: with.name,
                    facts: &facts,
                    needs: self.download.needs(),
                    notice: is_on_stand_in(&self.run.world).then_some(STAND_IN_NOTICE),
                    has_surroundings: with.extent == Extent::Surroundings,
                },
                ticks: self.run.recording.ticks(),
                moments: &self.moments,
                issues: &issues,
                problem: self.problem,
                players: self.tracks.iter().enumerate().map(player).collect(),
                groups,
                rooms: &rooms,
                names: data::names(&self.explanations, &numbers),
            };
            document.data = html::pack(&serde_json::to_vec(&data)?);
            if document.data.len() <= room {
                break;
            }
        }
        document.text()
    }
}

/// The bodies that the page follows, with the players first. It chooses those that the moments concern, and then the
/// `players` of the run, or its first `movers` if no player is ever in the world.
fn followed(moments: &[Moment], problem: usize, players: u32, movers: &FirstMovers<'_>) -> Vec<Followed> {
    let players = if movers.has_player { players } else { 0 };
    let concerned = [&moments[problem]].into_iter().chain(moments).map(Moment::body);
    let ids = concerned.chain((0..players).map(ObjectId::of_player));
    let known = ids.filter(|id| id.player().is_none_or(|number| number < players)).map(Followed::from);
    let mut bodies = Vec::new();
    for body in known.chain(movers.found.iter().filter(|_| players == 0).cloned()) {
        if bodies.len() < MAX_TRACKS && !bodies.contains(&body) && !bodies.contains(&body.id.into()) {
            bodies.push(body);
        }
    }
    bodies.sort_by_key(|body| body.id.player().unwrap_or(u32::MAX));
    bodies
}
