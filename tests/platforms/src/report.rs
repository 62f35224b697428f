//! What is computed from a bundle: a line for every tick of every run, and one for every case.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::sync::Arc;

use doorstep_formats::{DrawnWorld, Query, WorldOrigin, decode_text};
use doorstep_replay::{Driver, Flow, InputSource, Recorder, Recording, Tick};
use doorstep_script::{Runner, Script};
use doorstep_sim::{Body, DatWorld, Outcome, Rules, Simulation, VILLAGE, Vec3, WorldFile};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TOWN: &str = "tests/data/town";

/// The report. It fails if a file cannot be run or there are none, so that platforms cannot agree on nothing.
pub fn of(bundle: &[u8]) -> Result<String> {
    let files = Files(crate::bundle::split(bundle).ok_or("the input is not a bundle")?);
    let (mut out, mut runs, mut ticks) = (String::new(), 0, 0);
    for path in files.0.keys().filter(|path| path.starts_with("recordings/")) {
        let ran = match path.rsplit('.').next() {
            Some("walk") => perform(&files, path, &mut out),
            Some("rec") => replay(&files, path, &mut out),
            _ => continue,
        };
        ticks += ran.map_err(|error| format!("{path}: {error}"))?;
        runs += 1;
    }
    let cases = resolve(&files, &mut out)?;
    if ticks == 0 || cases == 0 {
        return Err("the bundle has no runs, or no cases".into());
    }
    writeln!(out, "{runs} runs, {ticks} ticks, {cases} cases")?;
    Ok(out)
}

struct Files<'a>(BTreeMap<&'a str, &'a [u8]>);

impl Files<'_> {
    fn bytes(&self, path: &str) -> Result<&[u8]> {
        Ok(self.0.get(path).ok_or_else(|| format!("{path} is not in the bundle"))?)
    }

    fn text(&self, path: &str) -> Result<String> {
        Ok(decode_text(path, self.bytes(path)?)?)
    }

    /// A world that the file at `from` names.
    fn origin(&self, name: &str, from: &str) -> Result<WorldOrigin> {
        let path = beside(from, name);
        Ok(if name.eq_ignore_ascii_case("village") {
            WorldOrigin::File { name: name.into(), text: VILLAGE.into() }
        } else if self.0.contains_key(&*path) {
            WorldOrigin::File { text: self.text(&path)?, name: path }
        } else {
            WorldOrigin::Dat { path }
        })
    }

    fn open(&self, origin: &WorldOrigin, rules: Rules) -> Result<Arc<dyn DrawnWorld>> {
        Ok(match origin {
            WorldOrigin::File { name, text } => {
                let open_base = |base: &str| self.open(&WorldOrigin::Dat { path: beside(name, base) }, rules);
                Arc::new(WorldFile::parse_under(name, text, rules, open_base)?)
            }
            WorldOrigin::Dat { path } => {
                let file = |name| self.bytes(&format!("{path}/{name}")).map(|bytes| (name, bytes.to_vec()));
                Arc::new(DatWorld::open(file("client_cell_1.dat")?, file("client_portal.dat")?)?.under(rules))
            }
            WorldOrigin::WithContent { .. } => return Err("server content is not read here".into()),
            WorldOrigin::Dumps { path } => return Err(format!("{path}: no cell dumps are in the repository").into()),
        })
    }
}

/// The path `relative`, from the folder of `file`.
fn beside(file: &str, relative: &str) -> String {
    let mut parts: Vec<_> = file.split('/').collect();
    for part in [".."].into_iter().chain(relative.split('/')) {
        match part {
            ".." => drop(parts.pop()),
            "." | "" => {}
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// Prints the hash of every tick, and of the recording that this platform would write. Gives the number of ticks.
fn trace(
    path: &str,
    origin: &WorldOrigin,
    mut driver: Driver,
    source: &mut dyn InputSource,
    out: &mut String,
) -> Result<u32> {
    let mut recorder = Recorder::new(Vec::new(), origin, &driver)?;
    writeln!(out, "{path} tick 0 {}", driver.state().hash())?;
    let mut print = |tick: &mut Tick<'_>| {
        *out += &format!("{path} tick {} {}\n", tick.state().tick, tick.state().hash());
        Ok(Flow::Continue)
    };
    driver.run(source, &mut [&mut print, &mut recorder])?;
    let mut hasher = doorstep_physics::math::Hasher::default();
    hasher.list(&recorder.finish()?, |hasher, &byte| hasher.word(byte));
    writeln!(out, "{path} recording {:016x}", hasher.finish())?;
    Ok(driver.state().tick)
}

fn perform(files: &Files<'_>, path: &str, out: &mut String) -> Result<u32> {
    let script = Script::parse(path, &files.text(path)?)?;
    let origin = files.origin(script.world.as_deref().unwrap_or("village"), path)?;
    let mut runner = Runner::new(&script);
    let ticks =
        trace(path, &origin, script.start(files.open(&origin, script.rules.unwrap_or_default())?)?, &mut runner, out)?;
    runner.failures().iter().try_for_each(|failure| writeln!(out, "{path} {failure}"))?;
    Ok(ticks)
}

fn replay(files: &Files<'_>, path: &str, out: &mut String) -> Result<u32> {
    let recording = Recording::read(path, files.bytes(path)?)?;
    let origin = recording.origin();
    trace(
        path,
        origin,
        Driver::new(files.open(origin, recording.rules())?, recording.opening())?,
        &mut recording.source(),
        out,
    )
}

fn resolve(files: &Files<'_>, out: &mut String) -> Result<usize> {
    let path = format!("{TOWN}/cases.jsonl");
    let queries = Query::parse_all(&path, &files.text(&path)?)?;
    let mut simulation = Simulation::new(files.open(&WorldOrigin::Dat { path: TOWN.into() }, Rules::MENDED)?);
    let bits = |vector: Vec3| vector.to_array().map(|part| part.to_bits());
    for query in &queries {
        let (Body { position, velocity, contact, sliding_normal, stall }, outcome) = query.resolve(&mut simulation)?;
        let Outcome { ok, collision_normal, hit_environment, rules, .. } = outcome;
        let place = (position.cell.0, bits(position.origin), position.heading.0, bits(velocity));
        let contact = contact.map(|it| (bits(it.plane.normal), it.plane.d.to_bits(), it.cell.0, it.walkable, it.water));
        let rest = (sliding_normal.map(bits), stall, ok, collision_normal.map(bits), hit_environment, rules);
        writeln!(out, "case {} {place:x?} {contact:x?} {rest:x?}", query.id)?;
    }
    Ok(queries.len())
}
