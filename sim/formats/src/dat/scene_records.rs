//! The Region, and the Scenes that it leads to: the tables from which scenery is generated, as stored.

use doorstep_physics::rules::{Rules, Switch};

use super::Parsed;
use super::numbers::StoredFrame;
use super::reader::Reader;

/// The id of the one Region.
pub(super) const REGION: u32 = 0x1300_0000;
/// The most entries in a Scene.
const MAX_ENTRIES: usize = 1024;
const HAS_SOUNDS: u32 = 0x1;
const HAS_SCENE_GROUPS: u32 = 0x2;
const HAS_SKY: u32 = 0x10;
/// The size of an object in the sky, in bytes.
const SKY_OBJECT_SIZE: usize = 36;
/// The size of an object in the sky from June 2005 to July 2012. Nothing in a Region says which size it has.
const SHORT_SKY_OBJECT_SIZE: usize = 32;

/// What is needed of the Region. Its terrain textures and map data are left unread.
pub(super) struct Region {
    pub land_heights: [f32; 256],
    /// Damage here spares the heights, which come first.
    pub scenes: Parsed<SceneTables>,
}

/// The tables that say which Scenes belong to which terrain.
#[derive(Default)]
pub(super) struct SceneTables {
    /// The ids of each group's Scenes.
    pub groups: Vec<Vec<u32>>,
    /// For each terrain type, the number of the group of each scenery type.
    pub terrain_types: Vec<Vec<u32>>,
}

/// One thing that a Scene may place.
pub(super) struct SceneEntry {
    pub model: u32,
    pub base: StoredFrame,
    pub frequency: f32,
    /// How far the object may lie from its base, in x and in y.
    pub spread: [f32; 2],
    /// The limits between which the object's scale lies.
    pub scales: [f32; 2],
    /// The greatest heading that the object may have, in degrees.
    pub greatest_heading: f32,
    /// The least and greatest z of the ground's normal.
    pub slope_limits: [f32; 2],
    /// The object faces uphill.
    pub aligned: bool,
    /// The server places the object, and the client does not.
    pub for_server: bool,
}

impl Region {
    pub fn parse(id: u32, bytes: &[u8], rules: Rules) -> Parsed<Self> {
        let mut reader = Reader::new(bytes);
        reader.own_id(id)?;
        reader.skip(8)?;
        reader.string()?;
        reader.skip(8 * 4)?;
        let land_heights = reader.floats()?;
        let rest = reader.take(reader.left())?;
        if rest.is_empty() {
            return Ok(Self { land_heights, scenes: Ok(SceneTables::default()) });
        }
        let read = |sky_object_size| {
            let mut reader = Reader::new(bytes);
            reader.skip(bytes.len() - rest.len())?;
            SceneTables::parse(&mut reader, sky_object_size)
        };
        // Read with the wrong size, the tables fail or come out empty.
        let is_sound = |tables: &Parsed<SceneTables>| tables.as_ref().is_ok_and(|it| !it.terrain_types.is_empty());
        let mut scenes = read(SKY_OBJECT_SIZE);
        if !is_sound(&scenes) && rules.has(Switch::ShortSkyObjects) {
            scenes = Some(read(SHORT_SKY_OBJECT_SIZE)).filter(is_sound).unwrap_or(scenes);
        }
        Ok(Self { land_heights, scenes })
    }
}

impl SceneTables {
    /// No lengths are stored, so the calendar, the sky and the sounds are walked to reach the tables.
    fn parse(reader: &mut Reader<'_>, sky_object_size: usize) -> Parsed<Self> {
        let skip_named = |reader: &mut Reader<'_>, size| reader.skip(size).and_then(|()| reader.string().map(drop));
        skip_named(reader, 20)?;
        reader.list("times of day", 12, |reader| skip_named(reader, 8))?;
        reader.list("days of the week", 4, |reader| skip_named(reader, 0))?;
        reader.list("seasons", 8, |reader| skip_named(reader, 4))?;
        let parts = reader.u32()?;
        if parts & HAS_SKY != 0 {
            reader.skip(16)?;
            reader.list("kinds of day", 16, |reader| {
                skip_named(reader, 4)?;
                reader.listed_items("objects in the sky", sky_object_size)?;
                reader.list("times of the sky", 48, |reader| {
                    reader.skip(44)?;
                    reader.listed_items("changes to the sky", 24).map(drop)
                })
            })?;
        }
        if parts & HAS_SOUNDS != 0 {
            reader.list("sound tables", 8, |reader| {
                reader.skip(4)?;
                reader.listed_items("sounds", 20).map(drop)
            })?;
        }
        let mut tables = Self::default();
        if parts & HAS_SCENE_GROUPS != 0 {
            tables.groups = reader.list("scene groups", 8, |reader| {
                reader.skip(4)?;
                reader.list("Scenes", 4, Reader::u32)
            })?;
        }
        tables.terrain_types = reader.list("terrain types", 12, |reader| {
            reader.string()?;
            reader.skip(4)?;
            reader.list("group numbers", 4, Reader::u32)
        })?;
        Ok(tables)
    }

    /// The ids of the Scenes that a vertex with this terrain type and scenery type chooses among.
    pub fn group(&self, terrain_type: u8, scenery_type: u8) -> Option<&[u32]> {
        let number = self.terrain_types.get(usize::from(terrain_type))?.get(usize::from(scenery_type))?;
        self.groups.get(*number as usize).map(Vec::as_slice)
    }
}

/// The entries of a Scene.
pub(super) fn scene(id: u32, bytes: &[u8]) -> Parsed<Vec<SceneEntry>> {
    let entries = Reader::record(id, bytes, |reader| reader.list("entries", 76, SceneEntry::parse))?;
    if entries.len() > MAX_ENTRIES {
        return Err(format!("it has more than the limit of {MAX_ENTRIES} entries"));
    }
    Ok(entries)
}

impl SceneEntry {
    fn parse(reader: &mut Reader<'_>) -> Parsed<Self> {
        let (model, base, [frequency]) = (reader.u32()?, reader.floats()?, reader.floats()?);
        let (spread, scales, [greatest_heading]) = (reader.floats()?, reader.floats()?, reader.floats()?);
        let (slope_limits, aligned) = (reader.floats()?, reader.u32()? != 0);
        reader.skip(4)?;
        let for_server = reader.u32()? != 0;
        Ok(Self { model, base, frequency, spread, scales, greatest_heading, slope_limits, aligned, for_server })
    }
}
