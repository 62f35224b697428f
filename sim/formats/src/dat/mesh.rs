//! Vertex arrays and polygons, as stored.

use doorstep_physics::math::Vec3;

use super::reader::Reader;
use super::{Parsed, numbers};

const NO_FRONT_UVS: u8 = 0x4;
const NO_BACK_UVS: u8 = 0x8;

/// The vertices that a mesh's drawing and physics polygons share, in order of key.
pub(super) struct Vertices<'b>(Vec<Vertex<'b>>);

struct Vertex<'b> {
    key: u16,
    position: Parsed<Vec3>,
    uvs: &'b [u8],
}

pub(super) struct StoredPolygon<'b> {
    pub key: u16,
    vertex_keys: &'b [[u8; 2]],
    pub front: Side<'b>,
    pub back: Option<Side<'b>>,
}

/// How one side of a polygon is drawn.
#[derive(Clone, Copy)]
pub(super) struct Side<'b> {
    /// The index of the side's surface in the surface list, or 0xFFFF.
    pub surface: u16,
    /// For each corner, which of its vertex's texture coordinates to use. It may be empty.
    uv_indices: &'b [u8],
}

impl<'b> Vertices<'b> {
    pub fn parse(reader: &mut Reader<'b>) -> Parsed<Self> {
        match reader.u32()? {
            1 => {}
            kind => return reader.refuse(4, format_args!("its vertices are of kind {kind}, and only kind 1 is known")),
        }
        let mut vertices = reader.list("vertices", 28, |reader| {
            let (key, uv_count, position) = (reader.u16()?, reader.u16()?, numbers::vector(reader.floats()?));
            reader.skip(12)?;
            Ok(Vertex { key, position, uvs: reader.items("texture coordinates", uv_count, 8)? })
        })?;
        vertices.sort_unstable_by_key(|vertex| vertex.key);
        match vertices.windows(2).find(|pair| pair[0].key == pair[1].key) {
            Some(pair) => Err(format!("two vertices have the key {}", pair[0].key)),
            None => Ok(Self(vertices)),
        }
    }

    fn get(&self, key: u16) -> Option<&Vertex<'b>> {
        // The keys nearly always count up from 0.
        let in_place = self.0.get(usize::from(key)).filter(|vertex| vertex.key == key);
        in_place.or_else(|| self.0.binary_search_by_key(&key, |vertex| vertex.key).ok().map(|index| &self.0[index]))
    }

    pub fn positions(&self) -> Parsed<Vec<Vec3>> {
        self.0.iter().map(Vertex::position).collect()
    }

    pub fn corners(&self, polygon: &StoredPolygon<'_>) -> Parsed<Vec<Vec3>> {
        let corner = |key| match self.get(key) {
            Some(vertex) => vertex.position(),
            None => Err(format!("polygon {} uses vertex {key}, which does not exist", polygon.key)),
        };
        let mut corners = Vec::with_capacity(polygon.vertex_keys.len());
        for key in polygon.keys() {
            corners.push(corner(key)?);
        }
        Ok(corners)
    }

    /// Texture coordinates for every corner. Like the game, it takes (0, 0) for those that a vertex lacks.
    pub fn uvs(&self, polygon: &StoredPolygon<'_>, side: &Side<'_>) -> Vec<[f32; 2]> {
        let uvs = polygon.keys().enumerate().map(|(corner, key)| {
            let index = side.uv_indices.get(corner).copied().unwrap_or(0);
            let stored = self.get(key)?.uvs.get(8 * usize::from(index)..)?;
            Reader::new(stored).floats().ok().filter(|uv: &[f32; 2]| uv.iter().all(|part| part.is_finite()))
        });
        uvs.map(Option::unwrap_or_default).collect()
    }
}

impl Vertex<'_> {
    fn position(&self) -> Parsed<Vec3> {
        self.position.clone().map_err(|cause| format!("vertex {}: {cause}", self.key))
    }
}

impl<'b> StoredPolygon<'b> {
    pub fn parse_many(reader: &mut Reader<'b>, count: u32) -> Parsed<Vec<Self>> {
        reader.many("polygons", count, 12, Self::parse)
    }

    fn parse(reader: &mut Reader<'b>) -> Parsed<Self> {
        let (key, count, stippling, sides) = (reader.u16()?, reader.u8()?, reader.u8()?, reader.u32()?);
        if sides > 3 {
            return reader.refuse(4, format_args!("polygon {key} gives its sides as {sides}, and 0 to 3 are known"));
        }
        reader.count_corners(count)?;
        let (front_surface, back_surface) = (reader.u16()?, reader.u16()?);
        let (vertex_keys, _) = reader.items("corners", count, 2)?.as_chunks();
        let mut side = |surface, without_uvs: u8| {
            let indices = reader.items("corners", if stippling & without_uvs == 0 { count } else { 0 }, 1);
            indices.map(|uv_indices| Side { surface, uv_indices })
        };
        let front = side(front_surface, NO_FRONT_UVS)?;
        let back = match sides {
            1 => Some(front),
            2 => Some(side(back_surface, NO_BACK_UVS)?),
            _ => None,
        };
        Ok(Self { key, vertex_keys, front, back })
    }

    fn keys(&self) -> impl Iterator<Item = u16> {
        self.vertex_keys.iter().copied().map(u16::from_le_bytes)
    }
}
