//! One function or type for each kind of record. Each writes all the optional parts that its kind can have.

use super::geometry::{portal_keys, solid};
use super::{Bytes, Face, Frame, at};

/// A LandBlock. `vertex` gives the terrain word and the height index in a column and a row, each from 0 to 8.
pub fn land(id: u32, has_info: bool, vertex: impl Fn(u32, u32) -> (u16, u8)) -> Vec<u8> {
    let (words, heights): (Vec<_>, Vec<_>) = (0..81).map(|index| vertex(index / 9, index % 9)).unzip();
    Bytes::starting(&[id, has_info.into()]).halves(&words).raw(&heights).align().done()
}

/// A LandBlockInfo.
#[derive(Clone, Default)]
pub struct Info {
    /// How many indoor cells the record claims.
    pub cells: u32,
    /// Models, and where they stand.
    pub objects: Vec<(u32, Frame)>,
    /// The buildings' models and where they stand, with the cell and the portal number of each way in.
    pub buildings: Vec<(u32, Frame, Vec<[u16; 2]>)>,
}

impl Info {
    /// The record, with a restriction table if it has buildings.
    pub fn record(&self, id: u32) -> Vec<u8> {
        let (mut bytes, restricted) = (Bytes::starting(&[id, self.cells]), !self.buildings.is_empty());
        bytes.objects(&self.objects).halves(&[self.buildings.len() as u16, restricted.into()]);
        for (model, frame, portals) in &self.buildings {
            bytes.words(&[*model]).floats(frame).words(&[127]).count(portals.len());
            for (&[cell, portal], seen) in portals.iter().zip(1..) {
                bytes.halves(&[3, cell, portal, seen]).halves(&vec![cell; seen.into()]).align();
            }
        }
        if restricted {
            bytes.halves(&[2, 8]).words(&[0, 0x7000_0001, id & !0xFFFF | 9, 0x7000_0002]);
        }
        bytes.done()
    }
}

/// An EnvCell.
#[derive(Clone, Default)]
pub struct Cell {
    /// The ids of the cell's Surfaces.
    pub surfaces: Vec<u32>,
    /// The id of the cell's Environment, and the key of the shape in that.
    pub shape: (u32, u16),
    /// Where the shape lies.
    pub frame: Frame,
    /// For each, the index of a face that points into the cell, and the cell beyond or 0xFFFF.
    pub portals: Vec<(usize, u16)>,
    /// The cells that can be seen from it.
    pub visible: Vec<u16>,
    /// Models, and where they stand.
    pub objects: Vec<(u32, Frame)>,
}

impl Cell {
    /// The record. If it opens outdoors it is seen from there, and has a restriction object.
    pub fn record(&self, id: u32) -> Vec<u8> {
        let (opens, furnished) = (self.portals.iter().any(|&(_, to)| to == u16::MAX), !self.objects.is_empty());
        let mut bytes = Bytes::starting(&[id, (0x9 * u32::from(opens)) | (0x2 * u32::from(furnished)), id]);
        bytes.raw(&[self.surfaces.len() as u8, self.portals.len() as u8]).halves(&[self.visible.len() as u16]);
        bytes.halves(&self.surfaces.iter().map(|&id| id as u16).collect::<Vec<_>>());
        bytes.halves(&[self.shape.0 as u16, self.shape.1]).floats(&self.frame);
        self.portals.iter().fold(&mut bytes, |bytes, &(face, to)| bytes.halves(&[3, Face::drawing_key(face), to, 0]));
        bytes.halves(&self.visible);
        if furnished {
            bytes.objects(&self.objects);
        }
        bytes.rubbish(4 * usize::from(opens)).done()
    }
}

impl Bytes {
    fn objects(&mut self, objects: &[(u32, Frame)]) -> &mut Self {
        objects.iter().fold(self.count(objects.len()), |bytes, (model, frame)| bytes.words(&[*model]).floats(frame))
    }
}

/// An Environment of convex shapes, each with its key and its inward faces. Those with odd keys have a drawing tree,
/// and a cell tree that ends as the game's do.
pub fn environment(id: u32, shapes: &[(u32, Vec<Face>)]) -> Vec<u8> {
    let mut bytes = Bytes::starting(&[id, shapes.len() as u32]);
    for (key, faces) in shapes {
        let portals = portal_keys(faces);
        bytes.words(&[*key]).count(faces.len()).count(solid(faces).count()).count(portals.len());
        bytes.vertices(faces).drawing_polygons(faces).halves(&portals).align();
        bytes.cell_tree(faces, key % 2 == 0).physics(faces).words(&[key % 2]);
        if key % 2 == 1 {
            bytes.drawing_tree(faces);
        }
        bytes.align();
    }
    bytes.done()
}

/// A GfxObj.
pub fn mesh(id: u32, surfaces: &[u32], faces: &[Face], is_solid: bool) -> Vec<u8> {
    let mut bytes = Bytes::starting(&[id, 0xE | u32::from(is_solid)]);
    bytes.packed(surfaces.len()).words(surfaces).vertices(faces);
    if is_solid {
        bytes.packed(solid(faces).count()).physics(faces);
    }
    bytes.rubbish(12).packed(faces.len()).drawing_polygons(faces).drawing_tree(faces).words(&[levels_of(id)]).done()
}

/// The id that a GfxObj gives for its detail levels.
fn levels_of(mesh: u32) -> u32 {
    0x1100_0000 | mesh & 0xFFFF
}

/// The id and the record of the detail levels of `mesh`: each a GfxObj, and the greatest distance at which it is drawn.
pub fn detail_levels(mesh: u32, levels: &[(u32, f32)]) -> (u32, Vec<u8>) {
    let mut bytes = Bytes::starting(&[levels_of(mesh), levels.len() as u32]);
    for &(level, distance) in levels {
        bytes.words(&[level, 1]).floats(&[distance / 4.0, distance / 2.0, distance]);
    }
    (levels_of(mesh), bytes.done())
}

/// A Setup.
#[derive(Clone, Default)]
pub struct Setup {
    /// The id and the scale of each GfxObj.
    pub parts: Vec<(u32, [f32; 3])>,
    /// The placements, each with its key and a frame for each part.
    pub placements: Vec<(u32, Vec<Frame>)>,
    /// Base, radius and height.
    pub cylinders: Vec<[f32; 5]>,
    /// Centre and radius.
    pub spheres: Vec<[f32; 4]>,
    /// Up, then down.
    pub steps: [f32; 2],
    /// An object with this Setup turns even when it is blocked.
    pub free_heading: bool,
    /// Centre and radius. Only scenery needs one.
    pub sorting_sphere: Option<[f32; 4]>,
}

/// The size of the payload of each kind of hook from 1 to 26. Kind 5 has a short id here.
const HOOK_SIZES: [usize; 26] =
    [4, 4, 28, 0, 4, 4, 16, 12, 16, 12, 16, 8, 40, 4, 4, 4, 0, 4, 8, 12, 16, 12, 8, 12, 4, 40];

impl Setup {
    /// The record, with parents, locations, a light, and every kind of hook in each placement.
    pub fn record(&self, id: u32) -> Vec<u8> {
        let (meshes, scales): (Vec<_>, Vec<_>) = self.parts.iter().copied().unzip();
        let scaled = scales.iter().any(|&scale| scale != [1.0; 3]);
        let mut bytes = Bytes::starting(&[id, 0x1 | (0x2 * u32::from(scaled)) | (0x4 * u32::from(self.free_heading))]);
        bytes.count(meshes.len()).words(&meshes).words(&vec![u32::MAX; meshes.len()]);
        bytes.floats(if scaled { scales.as_flattened() } else { &[] });
        bytes.count(1).words(&[1, 0]).floats(&at(0.0, 0.0, 1.0)).count(2).rubbish(2 * 36).count(self.placements.len());
        for (key, frames) in &self.placements {
            bytes.words(&[*key]).floats(frames.as_flattened()).count(HOOK_SIZES.len() + 1);
            (1..)
                .zip(HOOK_SIZES)
                .fold(&mut bytes, |bytes, (kind, size)| bytes.words(&[kind, 0]).raw(&vec![0x55; size]));
            bytes.words(&[5, 0]).halves(&[0, 0x8001, 0x2345]);
        }
        bytes.count(self.cylinders.len()).floats(self.cylinders.as_flattened());
        bytes.count(self.spheres.len()).floats(self.spheres.as_flattened());
        bytes.floats(&[2.0, 0.5]).floats(&self.steps).floats(&self.sorting_sphere.unwrap_or([f32::NAN; 4]));
        bytes.rubbish(16).count(1).rubbish(48).words(&[0; 5]).done()
    }
}

/// A Surface of one colour, 0xAARRGGBB.
pub fn plain_surface(colour: u32, translucency: f32) -> Vec<u8> {
    Bytes::starting(&[0x11, colour]).floats(&[translucency, 0.0, 1.0]).done()
}

/// A Surface with an image. A palette of 0 means the image's own.
pub fn image_surface(texture: u32, palette: u32, has_cut_outs: bool) -> Vec<u8> {
    Bytes::starting(&[if has_cut_outs { 0x4 } else { 0x2 }, texture, palette]).floats(&[0.0, 0.0, 1.0]).done()
}

/// A SurfaceTexture.
pub fn surface_texture(id: u32, images: &[u32]) -> Vec<u8> {
    Bytes::starting(&[id, 0]).raw(&[2]).count(images.len()).words(images).done()
}

/// A RenderSurface.
pub fn image(id: u32, [width, height]: [u32; 2], format: u32, data: &[u8], palette: Option<u32>) -> Vec<u8> {
    Bytes::starting(&[id, 6, width, height, format]).count(data.len()).raw(data).words(palette.as_slice()).done()
}

/// A Palette.
pub fn palette(id: u32, colours: &[u32]) -> Vec<u8> {
    Bytes::starting(&[id]).count(colours.len()).words(colours).done()
}

/// The iteration record of a complete file.
pub fn iteration(total: u32) -> Vec<u8> {
    Bytes::starting(&[total, total.wrapping_neg(), 1]).done()
}
