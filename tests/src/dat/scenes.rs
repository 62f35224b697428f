//! The Region, and the Scenes from which scenery is generated.

use super::{Bytes, Frame, at};

/// The id of the Region.
pub const REGION: u32 = 0x1300_0000;

/// The Region, whose land heights are `height` of each index. It has no scenery.
pub fn region(name: &str, height: impl Fn(u8) -> f32) -> Vec<u8> {
    region_with_scenes(name, height, &[])
}

/// The Region, with a calendar, a sky and sounds. Terrain type 1 with scenery type n has the Scenes of `groups[n]`.
pub fn region_with_scenes(name: &str, height: impl Fn(u8) -> f32, groups: &[Vec<u32>]) -> Vec<u8> {
    region_with_sky(name, height, groups, 36)
}

/// [`region_with_scenes`], whose objects in the sky have this many bytes each.
pub fn region_with_sky(name: &str, height: impl Fn(u8) -> f32, groups: &[Vec<u32>], sky_object_size: usize) -> Vec<u8> {
    let heights: Vec<_> = (0..=u8::MAX).map(height).collect();
    let mut bytes = Bytes::starting(&[REGION, 1, 3]);
    bytes.string(name).words(&[255, 255]).floats(&[24.0]).words(&[8, 1]).floats(&[200.0, 1000.0, 5.0]).floats(&heights);
    bytes.rubbish(20).string("P.Y.").count(1).rubbish(8).string("Dawnsong");
    bytes.count(2).string("Starday").string("").count(1).rubbish(4).string("Thaw").words(&[0x213]);
    bytes.rubbish(16).count(1).rubbish(4).string("Sunny").count(2).rubbish(2 * sky_object_size);
    bytes.count(1).rubbish(44).count(3).rubbish(3 * 24);
    bytes.count(1).rubbish(4).count(2).rubbish(2 * 20).count(groups.len());
    for group in groups {
        bytes.rubbish(4).count(group.len()).words(group);
    }
    let numbers: Vec<_> = (0..groups.len() as u32).collect();
    bytes.count(2).string("BarrenRock").rubbish(4).count(1).words(&[u32::MAX]);
    bytes.string("Grassland").rubbish(4).count(numbers.len()).words(&numbers).rubbish(101).done()
}

/// The terrain word of grassland with a scenery type.
pub const fn grassland(scenery_type: u16) -> u16 {
    scenery_type << 11 | 1 << 2
}

/// One thing that a Scene may place.
#[derive(Clone, Copy)]
pub struct SceneEntry {
    /// A GfxObj or a Setup.
    pub model: u32,
    /// Where the object lies from its vertex.
    pub base: Frame,
    /// How often the object appears, from 0 to 1.
    pub frequency: f32,
    /// How far the object may lie from its base.
    pub spread: [f32; 2],
    /// The limits between which the object's scale lies.
    pub scales: [f32; 2],
    /// The greatest heading that the object may have, in degrees.
    pub greatest_heading: f32,
}

impl SceneEntry {
    /// `model` at every vertex, in the middle of one of the cells around it.
    pub fn always(model: u32) -> Self {
        let base = at(12.0, 12.0, 0.0);
        Self { model, base, frequency: 1.0, spread: [0.0; 2], scales: [1.0; 2], greatest_heading: 0.0 }
    }
}

/// A Scene, whose entries suit any slope.
pub fn scene(id: u32, entries: &[SceneEntry]) -> Vec<u8> {
    let mut bytes = Bytes::starting(&[id, entries.len() as u32]);
    for entry in entries {
        bytes.words(&[entry.model]).floats(&entry.base).floats(&[entry.frequency]).floats(&entry.spread);
        bytes.floats(&entry.scales).floats(&[entry.greatest_heading, 0.0, 90.0]).words(&[0]).rubbish(4).words(&[0]);
    }
    bytes.done()
}

impl Bytes {
    fn string(&mut self, text: &str) -> &mut Self {
        self.halves(&[text.len() as u16]).raw(text.as_bytes()).align()
    }
}
