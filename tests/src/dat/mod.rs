//! A writer of DAT files, which shares no code with the reader. It makes what the test town lacks, and the seeds of
//! the fuzzers.

mod container;
mod geometry;
mod motions;
mod records;
mod sample;
mod scenes;

pub use container::{Files, Writer};
pub use geometry::{Face, cuboid};
pub use motions::{Motion, Motions, animation};
pub use records::{
    Cell, Info, Setup, detail_levels, environment, image, image_surface, iteration, land, mesh, palette, plain_surface,
    surface_texture,
};
pub use sample::*;
pub use scenes::{REGION, SceneEntry, grassland, region, region_with_scenes, region_with_sky, scene};

/// An origin, then a quaternion as w, x, y, z.
pub type Frame = [f32; 7];

/// An unturned frame.
pub const fn at(x: f32, y: f32, z: f32) -> Frame {
    [x, y, z, 1.0, 0.0, 0.0, 0.0]
}

/// What the game leaves in fields that it does not use. As a float it is −431,602,080.
const RUBBISH: u32 = 0xCDCD_CDCD;

/// The bytes of a record, as they are written.
#[derive(Default)]
struct Bytes(Vec<u8>);

impl Bytes {
    fn starting(words: &[u32]) -> Self {
        let mut bytes = Self::default();
        bytes.words(words);
        bytes
    }

    fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    fn halves(&mut self, values: &[u16]) -> &mut Self {
        values.iter().fold(self, |bytes, value| bytes.raw(&value.to_le_bytes()))
    }

    fn words(&mut self, values: &[u32]) -> &mut Self {
        values.iter().fold(self, |bytes, value| bytes.raw(&value.to_le_bytes()))
    }

    fn floats(&mut self, values: &[f32]) -> &mut Self {
        values.iter().fold(self, |bytes, value| bytes.raw(&value.to_le_bytes()))
    }

    fn count(&mut self, count: usize) -> &mut Self {
        self.words(&[count as u32])
    }

    fn packed(&mut self, count: usize) -> &mut Self {
        let [top, high, middle, low] = (count as u32).to_be_bytes();
        match count {
            0..0x80 => self.raw(&[low]),
            0x80..0x4000 => self.raw(&[0x80 | middle, low]),
            _ => self.raw(&[0xC0 | top, high, low, middle]),
        }
    }

    fn rubbish(&mut self, length: usize) -> &mut Self {
        self.0.resize(self.0.len() + length, RUBBISH as u8);
        self
    }

    fn align(&mut self) -> &mut Self {
        self.rubbish(self.0.len().next_multiple_of(4) - self.0.len())
    }

    fn done(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.0)
    }
}
