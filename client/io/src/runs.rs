//! Opening a script or a recording together with its world.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use doorstep_script::{Failure, Runner, Script};
use doorstep_sim::load::{ContentPaths, WorldOrigin, decode_text};
use doorstep_sim::replay::{ChangedLandblock, Driver, Recorder, Recording, RunError};
use doorstep_sim::{ByteSource, Fx, OpenFile, Start, WorldFile};

use crate::worlds::{self, OpenWorld, WorldArgs};
use crate::{files, output, paths, recordings};

/// The most changed landblocks that a message names.
const LANDBLOCKS_SHOWN: usize = 5;
/// A spawn looks no further than this for room, in metres.
const FAR_SPAWN: Fx = Fx::int(5);

/// The flag of every command that replays.
#[derive(clap::Args, Clone, Copy, Debug, Default)]
pub struct ReplayArgs {
    /// Play the inputs even if the world is not the one that they were recorded in
    #[arg(long)]
    pub changed_world: bool,
}

/// A run that is ready to be replayed.
#[derive(Clone)]
pub struct OpenRun {
    /// The file, as messages call it.
    pub name: String,
    /// The run's recording. A script's was made just now, in memory.
    pub recording: Arc<Recording>,
    /// The run's world.
    pub world: OpenWorld,
    /// The expectations that failed, if the run is a script.
    pub failures: Vec<Failure>,
    /// The landblocks that are not as they were, if a changed world was allowed.
    pub changed: Vec<ChangedLandblock>,
}

impl OpenRun {
    /// What a user should know before trusting the run: that it was cut short, or that its world has changed.
    pub fn warnings(&self) -> Vec<String> {
        let changed = (!self.changed.is_empty())
            .then(|| format!("the world has changed: {}", output::shortened(&self.changed, LANDBLOCKS_SHOWN)));
        truncation(&self.recording).into_iter().chain(changed).map(|text| format!("{}: {text}", self.name)).collect()
    }

    /// Prints the run's [warnings](Self::warnings) on standard error.
    pub fn warn(&self) {
        self.warnings().into_iter().for_each(|warning| output::note(format_args!("warning: {warning}")));
    }
}

/// What a file that was given as a run turns out to be.
pub enum RunFile {
    /// A script.
    Script(Script),
    /// A recording.
    Recording(Box<Recording>),
}

/// Reads a recording or a script, whichever the file is.
pub fn read(path: &Path) -> Result<RunFile> {
    if path.is_dir() || files::has_extension(path, "toml") {
        bail!("{}: this is not a recording or a script; a world goes after --world", path.display());
    }
    let name = path.display().to_string();
    let is_recording = |start: &[u8]| Recording::is_one(start) || files::has_extension(path, "rec");
    // A pipe can be read only once, and only in order.
    let file = if path.is_file() { Some(OpenFile::new(files::open(path)?)?) } else { None };
    let mut start = [0; 4];
    let recording = match file.filter(|file| file.read_at(0, &mut start).is_ok() && is_recording(&start)) {
        Some(file) => Recording::open(&name, file)?,
        None => match files::read_bytes(path, files::MAX_BYTES_IN_MEMORY)? {
            bytes if is_recording(&bytes) => Recording::open(&name, bytes)?,
            bytes => return Ok(RunFile::Script(Script::parse(&name, &decode_text(&name, &bytes)?)?)),
        },
    };
    recordings::protect_world(&recording, path);
    Ok(RunFile::Recording(Box::new(recording)))
}

/// Reads a script and opens its world under its rules, but for what `flags` put in their place.
pub fn open_script(path: &Path, flags: &WorldArgs) -> Result<(Script, OpenWorld)> {
    let RunFile::Script(script) = read(path)? else {
        bail!("{}: this is a recording, not a script; `doorstep replay` plays those", path.display());
    };
    let world = world_of(&script, path, flags)?;
    Ok((script, world))
}

/// Opens a recording with its world and rules, but for what `flags` put in their place. A script is run, and stands for
/// its recording.
///
/// A world that is not the recorded one is refused unless `changed_world`.
pub fn open(path: &Path, flags: &WorldArgs, changed_world: bool) -> Result<OpenRun> {
    let name = doorstep_physics::stream::printable(&path.display().to_string());
    let recording = match read(path)? {
        RunFile::Script(script) => {
            let world = world_of(&script, path, flags)?;
            check_spawns(&name, &script.start(world.source.clone())?)?;
            return perform(name, &script, world);
        }
        RunFile::Recording(recording) => Arc::<Recording>::from(recording),
    };
    check_has_ticks(&name, &recording)?;
    // A world that is all in the recording cannot be the wrong one, even if a later release derives other bits from it.
    let is_its_own = || match (&flags.name, recording.origin()) {
        (None, WorldOrigin::File { name, text }) if flags.content_paths().is_empty() => {
            WorldFile::parse(name, text).is_ok()
        }
        _ => false,
    };
    // Rules decide what is loaded, so digests are compared under the recording's own.
    let world = recordings::reopen_with(&recording, path, flags)?;
    let changed = recording.changed_landblocks(&*world.source);
    if !changed.is_empty() && !changed_world && !is_its_own() {
        bail!(
            "{name}: it was recorded in another world than {}: {}; --changed-world plays its inputs there all the same",
            world.origin,
            output::shortened(&changed, LANDBLOCKS_SHOWN)
        );
    }
    if let Some(id) = recording.changed_motion_table(&*world.source)
        && !changed_world
    {
        bail!(
            "{name}: it was recorded with another MotionTable 0x{id:08X} than that of {}; --changed-world plays its inputs there all the same",
            world.origin
        );
    }
    let world = world.under(flags.rules.unwrap_or(recording.rules()))?;
    Ok(OpenRun { name, recording, world, failures: Vec::new(), changed })
}

/// Refuses a recording that was cut short before its first tick, since it would agree with anything.
pub fn check_has_ticks(name: &str, recording: &Recording) -> Result<()> {
    ensure!(
        recording.ticks() > 0 || !recording.is_truncated(),
        "{name}: the recording was cut short before its first tick, so it holds nothing to play"
    );
    Ok(())
}

/// Refuses a run, which is at tick 0, if a player who asked for a room has been put outdoors and far away. That is what
/// becomes of a location in a room of another world.
pub fn check_spawns(name: &str, driver: &Driver) -> Result<()> {
    for (number, (entrant, player)) in driver.opening().players.iter().zip(&driver.state().players).enumerate() {
        let (Start::Spawn(asked), found) = (entrant.start, player.body.position) else { continue };
        let distance = (found.origin_in(asked.cell) - asked.origin).length();
        ensure!(
            !asked.cell.is_indoor() || found.cell.is_indoor() || distance <= FAR_SPAWN,
            "{name}: the spawn of player {number} is not in room {} of this world, and would be outdoors, \
             {distance:.1} m away; is it a place in another world?",
            asked.cell
        );
    }
    Ok(())
}

/// Runs a script, and records it in memory.
pub fn perform(name: String, script: &Script, world: OpenWorld) -> Result<OpenRun> {
    let (bytes, failures) = record_script(script, &world, &world.origin)?;
    let recording = Arc::new(Recording::open(&name, bytes)?);
    Ok(OpenRun { name, recording, world, failures, changed: Vec::new() })
}

/// The bytes of a script's recording that remembers `origin`, and the expectations that failed.
pub fn record_script(script: &Script, world: &OpenWorld, origin: &WorldOrigin) -> Result<(Vec<u8>, Vec<Failure>)> {
    let mut driver = script.start(world.source.clone())?;
    let (mut runner, mut recorder) = (Runner::new(script), Recorder::new(Vec::new(), origin, &driver)?);
    driver.run(&mut runner, &mut [&mut recorder])?;
    recorder.add_captions(&runner.captions());
    Ok((recorder.finish()?, runner.failures().to_vec()))
}

pub(crate) fn world_of(script: &Script, path: &Path, flags: &WorldArgs) -> Result<OpenWorld> {
    let rules = flags.rules.or(script.rules).unwrap_or_default();
    let content = flags.content_or(content_of(script, path));
    if let Some(name) = &flags.name {
        return worlds::reopen(&worlds::find(Some(name), None)?.with_content(content), rules);
    }
    if script.world.is_none()
        && worlds::is_place_ambiguous()
        && (flags.has_place || script.names_a_place() || !content.is_empty())
    {
        return Err(worlds::ambiguous_place("world").context(path.display().to_string()));
    }
    worlds::find(script.world.as_deref().map(native).as_deref(), path.parent())
        .and_then(|origin| worlds::reopen(&origin.with_content(content), rules))
        .with_context(|| format!("{}: its world cannot be opened", path.display()))
}

/// The paths that the `content` and `stock` lines of the script at `path` mean.
pub(crate) fn content_of(script: &Script, path: &Path) -> ContentPaths {
    script.content.map(|name| paths::resolve(&native(name), &path.with_file_name("")).display().to_string())
}

/// A script from Windows is at home everywhere.
fn native(path: &str) -> String {
    if cfg!(windows) { path.into() } else { path.replace('\\', "/") }
}

/// Makes an error in the run of the file `name` say so. An error in reading or writing names its own file already.
pub fn failed(name: &str, error: RunError) -> anyhow::Error {
    match error {
        RunError::Output(error) => error.into(),
        RunError::Input(error) => error.into(),
        other => anyhow::Error::new(other).context(name.to_owned()),
    }
}

/// What was lost of a recording that was cut short.
pub fn truncation(recording: &Recording) -> Option<String> {
    let unread = match recording.lost_bytes()? {
        0 => String::new(),
        bytes => format!(", with {bytes} bytes of a chunk that was not finished"),
    };
    Some(format!("the recording was cut short after tick {}{unread}; what followed is lost", recording.ticks()))
}
