//! Opening worlds. Each remembers where it came from as the `doorstep` command would, so that its recordings replay there.

use std::ffi::{c_char, c_void};
use std::io;
use std::path::Path;

use doorstep_sim::Rules;
use doorstep_sim::load::{Opener, WorldOrigin, decode_text};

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
        world.hand_over(open(Opener::default().find(WorldOrigin::VILLAGE)?, rules)?)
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
        // Recordings are replayed from other folders.
        let path = std::path::absolute(folder).map_err(|cause| io_error(folder, &cause))?.display().to_string();
        world.hand_over(open(WorldOrigin::Dat { path }, rules)?)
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
        world.hand_over(open(WorldOrigin::File { name: name.into(), text: decode_text(name, bytes)? }, rules)?)
    })
}

fn parse_rules(text: &str) -> Result<Rules> {
    text.parse().map_err(Error::invalid)
}

fn open(origin: WorldOrigin, rules: &str) -> Result<DoorstepWorld> {
    let opener = Opener { resolve_base: doorstep_paths::resolve, ..Opener::default() };
    Ok(DoorstepWorld::new(opener.open(&origin, parse_rules(rules)?)?, origin))
}

pub fn io_error(path: &Path, cause: &io::Error) -> Error {
    Error::new(DoorstepStatus::Io, cause).at(path.display())
}
