//! The records of the cell file.

use doorstep_physics::math::{Frame, Vec3};
use doorstep_physics::rules::{Rules, Switch};
use doorstep_physics::world::BuildingPortal;

use super::reader::Reader;
use super::{Parsed, numbers};

/// In place of a cell it means outdoors, and in place of a portal, none.
const NONE: u16 = 0xFFFF;
/// Indoor cells are numbered from 0x0100 to 0xFFFD.
const MAX_CELLS: u32 = 0xFEFE;

/// A LandBlock.
pub(super) struct Land {
    pub has_info: bool,
    pub terrain_types: [u8; 81],
    pub scenery_types: [u8; 81],
    pub on_road: [bool; 81],
    pub height_indices: [u8; 81],
}

/// A LandBlockInfo.
#[derive(Default)]
pub(super) struct LandInfo {
    pub cell_count: u16,
    pub objects: Vec<Placed>,
    pub buildings: Vec<StoredBuilding>,
}

pub(super) struct StoredBuilding {
    pub shell: Placed,
    pub portals: Vec<BuildingPortal>,
    /// The cells that can be seen through those portals.
    pub visible: Vec<u16>,
}

/// A GfxObj or a Setup, and where it stands in its landblock.
pub(super) struct Placed {
    pub model: u32,
    pub frame: Parsed<Frame>,
    /// The point at height 0 under it, which may be known even if the rest of its frame is bad.
    pub place: Option<Vec3>,
}

/// An EnvCell.
pub(super) struct StoredCell {
    pub seen_outside: bool,
    pub surfaces: Vec<u32>,
    pub environment: u32,
    pub structure: u32,
    pub frame: Frame,
    pub portals: Vec<StoredPortal>,
    pub visible: Vec<u16>,
    pub objects: Vec<Placed>,
}

pub(super) struct StoredPortal {
    pub faces_inward: bool,
    pub polygon: u16,
    pub to: Option<u16>,
}

impl Land {
    pub fn parse(id: u32, bytes: &[u8]) -> Parsed<Self> {
        Reader::record(id, bytes, |reader| {
            let has_info = reader.u32()? != 0;
            let (words, height_indices) = (reader.array::<162>()?, reader.array()?);
            reader.align()?;
            let low_bytes: [u8; 81] = std::array::from_fn(|vertex| words[2 * vertex]);
            let terrain_types = low_bytes.map(|byte| byte >> 2 & 0x1F);
            let scenery_types = std::array::from_fn(|vertex| words[2 * vertex + 1] >> 3);
            Ok(Self {
                has_info,
                terrain_types,
                scenery_types,
                on_road: low_bytes.map(|byte| byte & 3 != 0),
                height_indices,
            })
        })
    }

    pub fn wet(&self) -> [bool; 81] {
        self.terrain_types.map(|kind| (16..=20).contains(&kind))
    }
}

impl LandInfo {
    pub fn parse(id: u32, bytes: &[u8], rules: Rules) -> Parsed<Self> {
        Reader::record(id, bytes, |reader| {
            let cell_count = reader.u32()?;
            if cell_count > MAX_CELLS {
                return reader
                    .refuse(4, format_args!("it counts {cell_count} cells, and there are ids for {MAX_CELLS}"));
            }
            let objects = Placed::parse_list(reader, rules)?;
            let (building_count, flags) = (reader.u16()?, reader.u16()?);
            let buildings =
                reader.many("buildings", building_count, 40, |reader| StoredBuilding::parse(reader, rules))?;
            if flags & 1 != 0 {
                let (count, _table_size) = (reader.u16()?, reader.u16()?);
                reader.items("restrictions", count, 8)?;
            }
            Ok(Self { cell_count: cell_count as u16, objects, buildings })
        })
    }
}

impl StoredBuilding {
    fn parse(reader: &mut Reader<'_>, rules: Rules) -> Parsed<Self> {
        let mut building = Self { shell: Placed::parse(reader, rules)?, portals: Vec::new(), visible: Vec::new() };
        reader.skip(4)?;
        reader.list("portals", 8, |reader| {
            let [_flags, cell, portal, count] = [reader.u16()?, reader.u16()?, reader.u16()?, reader.u16()?];
            let visible = reader.many("visible cells", count, 2, Reader::u16)?;
            // One that matches no portal of its cell is no way in.
            if portal != NONE {
                building.portals.push(BuildingPortal { cell, portal });
                building.visible.extend(visible);
            }
            reader.align()
        })?;
        Ok(building)
    }
}

impl Placed {
    fn parse_list(reader: &mut Reader<'_>, rules: Rules) -> Parsed<Vec<Self>> {
        reader.list("objects", 32, |reader| Self::parse(reader, rules))
    }

    fn parse(reader: &mut Reader<'_>, rules: Rules) -> Parsed<Self> {
        let (model, stored) = (reader.u32()?, reader.floats()?);
        match numbers::frame(stored, rules).or_else(|cause| reader.refuse(28, cause)) {
            Err(cause) if !rules.has(Switch::BadObjectSpoilsOwnCell) => Err(cause),
            frame => Ok(Self { model, frame, place: numbers::vector([stored[0], stored[1], 0.0]).ok() }),
        }
    }
}

impl StoredCell {
    pub fn parse(id: u32, bytes: &[u8], rules: Rules) -> Parsed<Self> {
        Reader::record(id, bytes, |reader| {
            let flags = reader.u32()?;
            reader.skip(4)?;
            let (surfaces, portals, visible) = (reader.u8()?, reader.u8()?, reader.u16()?);
            let cell = Self {
                seen_outside: flags & 0x1 != 0,
                surfaces: reader.many("surfaces", surfaces, 2, |reader| Ok(0x0800_0000 | u32::from(reader.u16()?)))?,
                environment: 0x0D00_0000 | u32::from(reader.u16()?),
                structure: reader.u16()?.into(),
                frame: numbers::frame(reader.floats()?, rules).or_else(|cause| reader.refuse(28, cause))?,
                portals: reader.many("portals", portals, 8, |reader| {
                    let [flags, polygon, to, _matching] = [reader.u16()?, reader.u16()?, reader.u16()?, reader.u16()?];
                    Ok(StoredPortal { faces_inward: flags & 0x2 != 0, polygon, to: (to != NONE).then_some(to) })
                })?,
                visible: reader.many("visible cells", visible, 2, Reader::u16)?,
                objects: if flags & 0x2 != 0 { Placed::parse_list(reader, rules)? } else { Vec::new() },
            };
            reader.skip(if flags & 0x8 != 0 { 4 } else { 0 }).map(|()| cell)
        })
    }
}
