//! Opening worlds. Each remembers where it came from as the `doorstep` command would, so that its recordings replay there.

use std::ffi::{c_char, c_void};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use doorstep_sim::load::{WorldOrigin, decode_text};
use doorstep_sim::{DatWorld, OpenFile, Rules, VILLAGE, WorldFile};

use crate::error::{DoorstepStatus, Error, Result, guard};
use crate::pointers::{Output, slice, text};
use crate::world::DoorstepWorld;

/// Opens the built-in village. `rules` is "mended", "original", or a version such as "1".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_world_open_village(
    rules: *const c_char,
    world: *mut *mut DoorstepWorld,
) -> DoorstepStatus {
    guard(|| {
        let (rules, world) = unsafe { (text(rules, "rules")?, Output::new(world, "world")?) };
        world.hand_over(parse("village", VILLAGE.into(), parse_rules(rules)?)?)
    })
}

/// Opens a folder that holds client_cell_1.dat and client_portal.dat. The files stay open, and a landblock is read
/// when it is first needed. `rules` is as for `doorstep_world_open_village`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_world_open_dat(
    folder: *const c_char,
    rules: *const c_char,
    world: *mut *mut DoorstepWorld,
) -> DoorstepStatus {
    guard(|| {
        let (folder, rules, world) =
            unsafe { (Path::new(text(folder, "folder")?), text(rules, "rules")?, Output::new(world, "world")?) };
        let source = open_dat(folder, parse_rules(rules)?)?;
        // Recordings are replayed from other folders.
        let path = std::path::absolute(folder).map_err(|cause| io_error(folder, &cause))?.display().to_string();
        world.hand_over(DoorstepWorld::new(Arc::new(source), WorldOrigin::Dat { path }))
    })
}

/// Reads the `size` bytes of a world file, in any encoding that the `doorstep` command reads. `name` is what errors
/// call it. If the file has a `base`, that is a folder of DAT files relative to the path `name`, or `game` for the one
/// in ACDREAM_DAT_DIR. `rules` is as for `doorstep_world_open_village`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_world_parse(
    name: *const c_char,
    bytes: *const c_void,
    size: usize,
    rules: *const c_char,
    world: *mut *mut DoorstepWorld,
) -> DoorstepStatus {
    guard(|| {
        let (name, bytes) = unsafe { (text(name, "name")?, slice(bytes.cast(), size, "bytes")?) };
        let (rules, world) = unsafe { (text(rules, "rules")?, Output::new(world, "world")?) };
        world.hand_over(parse(name, decode_text(name, bytes)?, parse_rules(rules)?)?)
    })
}

fn parse_rules(text: &str) -> Result<Rules> {
    text.parse().map_err(Error::invalid)
}

fn parse(name: &str, text: String, rules: Rules) -> Result<DoorstepWorld> {
    let source = WorldFile::parse_under(name, &text, rules, |base| {
        let folder = if base.eq_ignore_ascii_case("game") {
            PathBuf::from(std::env::var_os("ACDREAM_DAT_DIR").ok_or("ACDREAM_DAT_DIR is not set")?)
        } else {
            Path::new(name).with_file_name(base)
        };
        open_dat(&folder, rules).map(|base| Arc::new(base) as _).map_err(|error| error.message)
    })?;
    Ok(DoorstepWorld::new(Arc::new(source), WorldOrigin::File { name: name.into(), text }))
}

fn open_dat(folder: &Path, rules: Rules) -> Result<DatWorld> {
    let (cell, portal) = (open_in(folder, "client_cell_1.dat")?, open_in(folder, "client_portal.dat")?);
    Ok(DatWorld::open((&cell.0, cell.1), (&portal.0, portal.1))?.under(rules))
}

/// The file with this name in any letter case, and its path. Of several, the one in lower case wins.
fn open_in(folder: &Path, name: &str) -> Result<(String, OpenFile)> {
    let entries = fs::read_dir(folder).map_err(|cause| io_error(folder, &cause))?;
    let found = entries.flatten().map(|entry| entry.file_name()).filter(|found| found.eq_ignore_ascii_case(name)).max();
    let path = folder.join(found.unwrap_or(name.into()));
    Ok((
        path.display().to_string(),
        File::open(&path).and_then(OpenFile::new).map_err(|cause| io_error(&path, &cause))?,
    ))
}

pub fn io_error(path: &Path, cause: &io::Error) -> Error {
    Error::new(DoorstepStatus::Io, cause).at(path.display())
}
