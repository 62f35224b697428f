//! MotionTables, and the Animations that they name. Only what walking uses is kept, and the pose of a closed door.

use std::collections::BTreeMap;

use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::motion::{Clip, Command, HUMAN_TABLE, MAX_CLIP_RATE, Motion, MotionTable, Stride};
use doorstep_physics::rules::Rules;
use doorstep_physics::stream::LoadError;

use super::Parsed;
use super::container::Container;
use super::numbers::StoredFrame;
use super::portal_records::{Setup, skip_hook};
use super::reader::Reader;
use crate::bounds;

/// The key of the stance out of combat. A command's key is this plus its low 16 bits.
const PEACE: u32 = 0x003D_0000;
/// The key of the cycle in which a door stands closed.
const CLOSED: u32 = PEACE | 0x000C;
/// The most frames in an Animation that walking uses.
const MAX_FRAMES: u32 = 4096;
/// The most clips in all the motions that walking uses.
const MAX_CLIPS: usize = 256;
/// The limit of each part of a root frame's displacement, a velocity or a spin.
const MAX_MOTION: Fx = Fx::int(100);

struct StoredClip {
    animation: u32,
    low: i32,
    high: i32,
    rate: f32,
}

struct StoredMotion {
    clips: Vec<StoredClip>,
    rules: u8,
    velocity: [f32; 3],
    spin: [f32; 3],
}

type Motions = BTreeMap<u32, StoredMotion>;

struct StoredTable {
    cycles: Motions,
    modifiers: Motions,
    /// By the key of the command that they lead from, and then by the whole command that they lead to.
    links: BTreeMap<u32, Motions>,
}

/// The id of the MotionTable that a Setup names, or else the human's.
pub(super) fn table_of_setup(file: &Container, setup: u32) -> Result<u32, LoadError> {
    let named = file.load(setup, Setup::parse)?.motion_table;
    Ok(if named == 0 { HUMAN_TABLE } else { named })
}

/// The MotionTable with this id. A file that lacks the human's gets the built-in one.
pub(super) fn table(file: &Container, id: u32, rules: Rules) -> Result<MotionTable, LoadError> {
    if id >> 24 != 9 {
        return Err(file.error(id, "it is no MotionTable: their ids begin with 0x09"));
    } else if id == HUMAN_TABLE && file.find(id)?.is_none() {
        return Ok(MotionTable::human(rules));
    }
    let stored = file.load(id, StoredTable::parse)?;
    let mut loader = Loader { file, id, table: MotionTable::default() };
    let low_half = |command: Command| command.id() & 0xFFFF;
    let link = |key: u32, to: Command| stored.links.get(&key).and_then(|links| links.get(&to.id()));
    for (index, command) in Command::ALL.into_iter().enumerate() {
        let key = PEACE | low_half(command);
        let modifier = stored.modifiers.get(&key).or(stored.modifiers.get(&low_half(command)));
        loader.table.cycles[index] = loader.motion(stored.cycles.get(&key))?;
        loader.table.modifiers[index] = loader.motion(modifier)?;
        loader.table.general_links[index] = loader.motion(link(PEACE, command))?;
        for to in Command::ALL {
            loader.table.links[index][to as usize] = loader.motion(link(key, to))?;
        }
    }
    if loader.table.cycles[Command::Ready as usize].is_none() {
        return Err(file.error(id, "it has no cycle for standing out of combat, so it cannot move a body"));
    }
    Ok(loader.table)
}

/// The Setup `id`, posed as `table` has a closed door if it has such a pose, and whether it has. The pose that a Setup
/// stores may stand ajar.
pub(super) fn closed_setup(file: &Container, id: u32, table: Option<u32>) -> Option<(Setup, bool)> {
    let mut setup = file.load(id, Setup::parse).ok().filter(|_| id >> 24 == 2)?;
    let pose = table.filter(|table| table >> 24 == 9).and_then(|table| {
        let stored = file.load(table, StoredTable::parse).ok()?;
        let clip = stored.cycles.get(&CLOSED)?.clips.first()?;
        file.load(clip.animation, |id, bytes| part_frames(id, bytes, clip.low.max(0) as u32)).ok()
    });
    for (part, &frame) in setup.parts.iter_mut().zip(pose.iter().flatten()) {
        part.frame = frame;
    }
    Some((setup, pose.is_some()))
}

/// Where each part is in one frame of an Animation, or in its last if it has fewer.
fn part_frames(id: u32, bytes: &[u8], frame: u32) -> Parsed<Vec<StoredFrame>> {
    let mut reader = Reader::new(bytes);
    reader.own_id(id)?;
    let (flags, parts, count) = (reader.u32()?, reader.u32()?, reader.u32()?);
    reader.items("root frames", if flags & 0x1 == 0 { 0 } else { count }, 28)?;
    for _ in 0..frame.min(count.checked_sub(1).ok_or("it has no frame")?) {
        reader.items("parts", parts, 28)?;
        reader.list("hooks", 8, skip_hook)?;
    }
    reader.many("parts", parts, 28, Reader::floats)
}

impl StoredTable {
    fn parse(id: u32, bytes: &[u8]) -> Parsed<Self> {
        Reader::record(id, bytes, |reader| {
            let _default_stance = reader.u32()?;
            reader.listed_items("stances", 8)?;
            let cycles = motions(reader, "cycles")?;
            let modifiers = motions(reader, "modifiers")?;
            let links = reader.list("sets of links", 8, |reader| Ok((reader.u32()?, motions(reader, "links")?)))?;
            Ok(Self { cycles, modifiers, links: links.into_iter().collect() })
        })
    }
}

fn motions(reader: &mut Reader<'_>, what: &str) -> Parsed<Motions> {
    let motions = reader.list(what, 8, |reader| Ok((reader.u32()?, StoredMotion::parse(reader)?)))?;
    Ok(motions.into_iter().collect())
}

impl StoredMotion {
    fn parse(reader: &mut Reader<'_>) -> Parsed<Self> {
        let [count, rules, flags] = reader.array()?;
        reader.align()?;
        let clips = reader.many("clips", count, 16, |reader| {
            let (animation, low, high) = (reader.u32()?, reader.u32()? as i32, reader.u32()? as i32);
            let [rate] = reader.floats()?;
            Ok(StoredClip { animation, low, high, rate })
        })?;
        let velocity = if flags & 0x1 != 0 { reader.floats()? } else { [0.0; 3] };
        let spin = if flags & 0x2 != 0 { reader.floats()? } else { [0.0; 3] };
        Ok(Self { clips, rules, velocity, spin })
    }
}

struct Loader<'f> {
    file: &'f Container,
    id: u32,
    table: MotionTable,
}

impl Loader<'_> {
    fn motion(&mut self, stored: Option<&StoredMotion>) -> Result<Option<Motion>, LoadError> {
        let Some(stored) = stored else { return Ok(None) };
        let refuse = |what: &str, cause: String| self.file.error(self.id, format_args!("{what}: {cause}"));
        if self.table.clips.len() + stored.clips.len() > MAX_CLIPS {
            return Err(refuse(
                "its motions for walking",
                format!("they have more than the limit of {MAX_CLIPS} clips"),
            ));
        }
        let mut clips = Vec::new();
        for clip in &stored.clips {
            let rate = bounds::within(clip.rate.into(), -MAX_CLIP_RATE, MAX_CLIP_RATE);
            let rate = rate.map_err(|cause| refuse("a clip's rate", cause))?;
            // The game leaves out a clip whose Animation is missing.
            if self.file.find(clip.animation)?.is_some() {
                let frames = self.file.load(clip.animation, root_frames)?;
                clips.extend(cut(&frames, clip).map(|frames| Clip { frames: frames.to_vec(), rate }));
            }
        }
        let velocity = vector(stored.velocity).map_err(|cause| refuse("a velocity", cause))?;
        // A body has only a heading, and that runs clockwise.
        let spin = -vector(stored.spin).map_err(|cause| refuse("a spin", cause))?.z;
        Ok(Some(Motion {
            velocity,
            spin,
            admits_no_modifiers: stored.rules & 0x1 != 0,
            starts_only_from_rest: stored.rules & 0x2 != 0,
            ..self.table.add_clips(clips)
        }))
    }
}

/// The frames that a clip plays, unless its Animation has none. Its bounds may lie beyond them.
fn cut<'a>(frames: &'a [Stride], clip: &StoredClip) -> Option<&'a [Stride]> {
    let last = frames.len().checked_sub(1)?;
    let low = usize::try_from(clip.low).unwrap_or(0).min(last);
    let high = usize::try_from(clip.high).unwrap_or(last).clamp(low, last);
    Some(&frames[low..=high])
}

/// The motion during each frame of an Animation. The poses that follow are left unread.
fn root_frames(id: u32, bytes: &[u8]) -> Parsed<Vec<Stride>> {
    if id >> 24 != 3 {
        return Err("it is played as an Animation, but their ids begin with 0x03".into());
    }
    let mut reader = Reader::new(bytes);
    reader.own_id(id)?;
    let (flags, _parts, count) = (reader.u32()?, reader.u32()?, reader.u32()?);
    if count > MAX_FRAMES {
        return reader.refuse(4, format_args!("it has {count} frames, and the limit is {MAX_FRAMES}"));
    } else if flags & 0x1 == 0 {
        return Ok(vec![Stride::default(); count as usize]);
    }
    reader.many("root frames", count, 28, |reader| {
        let (origin, quaternion) = (reader.floats()?, reader.floats::<4>()?);
        let offset = vector(origin).or_else(|cause| reader.refuse(28, cause))?;
        match quaternion.map(|part| bounds::coordinate(part.into())) {
            [Ok(w), Ok(x), Ok(y), Ok(z)] => Ok(Stride { offset, turn: Angle::from_quaternion([w, x, y, z]) }),
            _ => reader.refuse(16, format_args!("{quaternion:?} is no rotation")),
        }
    })
}

fn vector(stored: [f32; 3]) -> Parsed<Vec3> {
    let [x, y, z] = stored.map(|part| bounds::within(part.into(), -MAX_MOTION, MAX_MOTION));
    Ok(Vec3::new(x?, y?, z?))
}
