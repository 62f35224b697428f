//! Opening a packet capture, however it is packed, and importing it in the right world.

mod archive;

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use doorstep_io::files;
use doorstep_io::output::{self, note, printable};
use doorstep_io::runs::{self, OpenRun};
use doorstep_io::worlds::{self, OpenWorld, WorldArgs};
use doorstep_script::Script;
use doorstep_sim::load::{WorldOrigin, game_folder};
use doorstep_sim::{Rules, WorldSource};
use doorstep_tools::capture::{Capture, Import, ImportOptions, Play, is_stand_in};
use doorstep_tools::diagnose::counted;
use serde::Serialize;

use self::archive::Packing;

/// What stand-in ground is called until it is written to a file.
const STAND_IN_NAME: &str = "stand-in.toml";
/// What a user is told of stand-in ground.
pub const STAND_IN_NOTICE: &str =
    "The ground is a stand-in, made from the client's own positions. It has no walls, and is not the game's world.";
/// A message lists at most this many of an archive's files, or of a capture's clients.
const MAX_LISTED: usize = 20;
/// This many bytes tell whether a file is a capture.
const HEAD_BYTES: u64 = 64 << 10;

/// The flags that choose one client's play out of a file.
#[derive(clap::Args, Default)]
pub struct PlayArgs {
    /// Which capture of an archive, by its name there [default: the one with the most reports]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Which client, counted from 0, if there are several [default: the one with the most reports]
    #[arg(long, value_name = "NUMBER")]
    client: Option<usize>,
    /// The server's port, if it is not from 9000 to 9013 and is higher than the client's
    #[arg(long)]
    port: Option<u16>,
}

/// A file in an archive.
#[derive(Serialize)]
pub struct ArchiveEntry {
    /// The file's path in the archive.
    name: String,
    /// How many positions the file's busiest client reports.
    reports: usize,
    /// Whether this file is the one that was imported.
    chosen: bool,
    /// Why the file gave no movement, if it did not.
    error: Option<String>,
}

/// A capture that has been made into a script.
pub struct Imported {
    /// The file, as messages call it.
    pub name: String,
    pub import: Import,
    pub world: OpenWorld,
    /// The files of the archive, if it is one.
    pub entries: Vec<ArchiveEntry>,
    /// What the capture has that could not be used.
    pub skipped: Vec<String>,
    pub warnings: Vec<String>,
}

impl Imported {
    /// Imports the capture at `path`, or on standard input for `-`. With no world named, it goes by the game's files if
    /// this machine has them, and otherwise by stand-in ground.
    pub fn open(path: &Path, choice: &PlayArgs, flags: &WorldArgs, mut options: ImportOptions) -> Result<Self> {
        let name = printable(&path.display().to_string());
        let rules = flags.rules.unwrap_or(Rules::ORIGINAL);
        let world_name = flags.name.as_deref().or(game_folder().map(|_| WorldOrigin::GAME));
        let named_world = world_name
            .map(|world| WorldArgs { name: Some(world.into()), ..flags.or_rules(rules) }.open())
            .transpose()?;
        anyhow::ensure!(
            named_world.is_some() || flags.content_paths().is_empty(),
            "server content needs a world; give --world"
        );

        let (capture, entries) = read(path, &name, choice)?;
        let mut warnings = Vec::new();
        let play = choose_client(&capture.plays, choice.client, &mut warnings).with_context(|| name.clone())?;
        let world = named_world.map(Ok).unwrap_or_else(|| {
            let origin = WorldOrigin::File { name: STAND_IN_NAME.into(), text: play.stand_in_ground() };
            worlds::reopen(&origin, rules).with_context(|| format!("{name}: no stand-in ground can be made for it"))
        })?;
        options.on_stand_in = is_on_stand_in(&world);

        let (source, bar): (Arc<dyn WorldSource>, _) = (world.source.clone(), output::progress(0, "ticks"));
        let import = Import::new(play, &source, &options, &mut |tick, ticks| {
            if tick.is_multiple_of(1024) {
                bar.set_length(ticks.into());
                bar.set_position(tick.into());
            }
        });
        bar.finish_and_clear();
        let import = import.with_context(|| format!("{name}: it has no report within those times"))?;
        warnings.extend(import.warnings.iter().map(|warning| printable(warning)));
        Ok(Self { name, import, world, entries, skipped: capture.skips.lines().collect(), warnings })
    }

    /// Says on standard error which files of an archive hold movement, what was skipped, and what was guessed.
    pub fn print_notes(&self) {
        let name = &self.name;
        let with_movement: Vec<_> = self.entries.iter().filter(|entry| entry.reports > 0).collect();
        if self.entries.len() > 1 {
            let (count, files) = (with_movement.len(), counted(self.entries.len() as u64, "file"));
            note(format_args!("{name}: there is movement in {count} of its {files}; --entry chooses one"));
            for entry in with_movement {
                let chosen = if entry.chosen { " (imported)" } else { "" };
                note(format_args!("  {}: {}{chosen}", entry.name, counted(entry.reports as u64, "report")));
            }
        }
        self.skipped.iter().for_each(|line| note(format_args!("{name}: {line}")));
        self.warnings.iter().for_each(|warning| note(format_args!("warning: {name}: {warning}")));
        if is_on_stand_in(&self.world) {
            note(format_args!("{name}: {STAND_IN_NOTICE}"));
        }
    }
}

/// Whether `world` is stand-in ground.
pub fn is_on_stand_in(world: &OpenWorld) -> bool {
    matches!(&world.origin, WorldOrigin::File { text, .. } if is_stand_in(text))
}

/// Opens a recording, a script or a capture as a run. The script that a capture became comes with it.
pub fn open_run(path: &Path, flags: &WorldArgs, changed_world: bool) -> Result<(OpenRun, Option<Script>)> {
    if !is_capture(path) {
        return Ok((runs::open(path, flags, changed_world)?, None));
    }
    let imported = Imported::open(path, &PlayArgs::default(), flags, ImportOptions::default())?;
    imported.print_notes();
    let script = Script::parse(&imported.name, &imported.import.script(None))?;
    Ok((runs::perform(imported.name, &script, imported.world)?, Some(script)))
}

/// Whether `path` is `-`, or a file that begins as a capture or an archive does.
pub fn is_capture(path: &Path) -> bool {
    let mut head = Vec::new();
    let read = |head| Ok::<_, anyhow::Error>(files::open(path)?.take(HEAD_BYTES).read_to_end(head)?);
    path == Path::new("-")
        || (path.is_file() && read(&mut head).is_ok() && (Packing::of(&head).is_some() || Capture::is_one(&head)))
}

/// The chosen capture of the file at `path`, and the list of its files if it is an archive.
fn read(path: &Path, name: &str, choice: &PlayArgs) -> Result<(Capture, Vec<ArchiveEntry>)> {
    let file = (path != Path::new("-")).then(|| files::open(path)).transpose()?;
    let length = file.as_ref().and_then(|file| file.metadata().ok()).filter(|it| it.is_file()).map(|it| it.len());
    let seekable = file.as_ref().filter(|_| length.is_some()).and_then(|file| file.try_clone().ok());
    let source: Box<dyn Read> = file.map_or_else(|| Box::new(io::stdin()) as _, |file| Box::new(file) as _);

    let (mut entries, mut best) = (Vec::new(), None::<(usize, Capture)>);
    let is_wanted = |entry: &str| {
        let is_named = |wanted: &str| entry == wanted || entry.rsplit('/').next() == Some(wanted);
        choice.entry.as_deref().is_none_or(is_named)
    };
    let bar = output::progress(length.unwrap_or(0), "bytes");
    let unpacked = archive::unpack(&mut bar.wrap_read(source), seekable, &mut |entry, bytes| {
        if !is_wanted(entry) {
            return;
        }
        let capture = bytes.and_then(|bytes| Capture::read(bytes, choice.port).map_err(|cause| anyhow!(cause)));
        let reports = capture.iter().flat_map(|capture| &capture.plays).map(Play::reports).max().unwrap_or(0);
        let error = capture.as_ref().err().map(|error| format!("{error:#}"));
        if let Ok(capture) = capture
            && entries.iter().all(|earlier: &ArchiveEntry| earlier.reports < reports)
        {
            best = Some((entries.len(), capture));
        }
        entries.push(ArchiveEntry { name: entry.into(), reports, chosen: false, error });
    });
    bar.finish_and_clear();
    unpacked.with_context(|| name.to_owned())?;

    let Some((index, capture)) = best else { bail!("{name}: {}", why_no_movement(&entries, choice)) };
    entries[index].chosen = true;
    entries.retain(|entry| !entry.name.is_empty());
    Ok((capture, entries))
}

fn why_no_movement(entries: &[ArchiveEntry], choice: &PlayArgs) -> String {
    let cause = |entry: &ArchiveEntry| entry.error.clone().unwrap_or_default();
    match (entries, &choice.entry) {
        ([], Some(wanted)) => format!("it has no file called {}", printable(wanted)),
        ([], None) => "it is an empty archive".into(),
        ([only], _) if only.name.is_empty() => cause(only),
        _ => {
            let lines = entries.iter().take(MAX_LISTED).map(|entry| format!("\n  {}: {}", entry.name, cause(entry)));
            format!("none of its files ({}) holds movement{}", entries.len(), lines.collect::<String>())
        }
    }
}

fn choose_client<'a>(plays: &'a [Play], asked: Option<usize>, warnings: &mut Vec<String>) -> Result<&'a Play> {
    let busiest = (0..plays.len()).rev().max_by_key(|&number| plays[number].reports()).unwrap_or(0);
    let listed = plays.iter().take(MAX_LISTED).enumerate();
    let mut all: Vec<_> =
        listed.map(|(number, play)| format!("{number} ({})", counted(play.reports() as u64, "report"))).collect();
    all.extend((plays.len() > MAX_LISTED).then(|| format!("and so on up to {}", plays.len() - 1)));
    let all = all.join(", ");
    if asked.is_none() && plays.len() > 1 {
        warnings.push(format!("its clients are {all}; this is client {busiest}, and --client chooses another"));
    }
    plays.get(asked.unwrap_or(busiest)).with_context(|| format!("it has no such client, only {all}"))
}
