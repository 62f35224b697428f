//! Surfaces, and the records that lead from one to its pixels.

use doorstep_physics::math::Fx;
use doorstep_physics::stream::LoadError;

use super::container::Container;
use super::reader::Reader;
use super::{Parsed, pixels};
use crate::{Colour, Surface, Texture};

const IMAGE: u32 = 0x2;
const IMAGE_WITH_CUT_OUTS: u32 = 0x4;
const ADDITIVE: u32 = 0x1_0000;
/// In an image with cut-outs, this many colours at the start of the palette are the holes.
const CUT_OUT_COLOURS: usize = 8;

/// A Surface.
pub(super) struct StoredSurface {
    covering: Covering,
    opacity: u8,
    is_additive: bool,
}

enum Covering {
    Plain(Colour),
    Image { texture: u32, palette: u32, has_cut_outs: bool },
}

/// A RenderSurface.
pub(super) struct Image<'b> {
    pub width: u32,
    pub height: u32,
    pub format: u32,
    pub data: &'b [u8],
    /// Only formats of indices have one.
    pub palette: Option<u32>,
}

impl StoredSurface {
    pub fn parse(_id: u32, bytes: &[u8]) -> Parsed<Self> {
        let mut reader = Reader::new(bytes);
        let kind = reader.u32()?;
        let covering = if kind & (IMAGE | IMAGE_WITH_CUT_OUTS) == 0 {
            Covering::Plain(pixels::from_bgra(reader.array()?))
        } else {
            let (texture, palette) = (reader.u32()?, reader.u32()?);
            Covering::Image { texture, palette, has_cut_outs: kind & IMAGE_WITH_CUT_OUTS != 0 }
        };
        let [translucency, _luminosity, _diffuse] = reader.floats()?;
        let translucency = Fx::from_f64(translucency.into()).unwrap_or_default().clamp(Fx::ZERO, Fx::ONE);
        let opacity = ((Fx::ONE - translucency) * 255).ceil() as u8;
        reader.end().map(|()| Self { covering, opacity, is_additive: kind & ADDITIVE != 0 })
    }

    pub fn has_image(&self) -> bool {
        matches!(self.covering, Covering::Image { .. })
    }

    pub fn surface(&self, id: u32) -> Surface {
        match self.covering {
            _ if self.is_additive => Surface::Additive { id, opacity: self.opacity },
            Covering::Plain([red, green, blue, alpha]) => {
                Surface::Plain([red, green, blue, (u16::from(alpha) * u16::from(self.opacity) / 255) as u8])
            }
            Covering::Image { .. } => Surface::Image { id, opacity: self.opacity },
        }
    }
}

impl<'b> Image<'b> {
    pub fn parse(id: u32, bytes: &'b [u8]) -> Parsed<Self> {
        Reader::record(id, bytes, |reader| {
            let [_category, width, height, format] = [reader.u32()?, reader.u32()?, reader.u32()?, reader.u32()?];
            let data = reader.listed_items("bytes of pixels", 1)?;
            let palette = pixels::is_indexed(format).then(|| reader.u32()).transpose()?;
            Ok(Self { width, height, format, data, palette })
        })
    }
}

/// The versions of one image that a SurfaceTexture lists.
pub(super) fn versions(id: u32, bytes: &[u8]) -> Parsed<Vec<u32>> {
    Reader::record(id, bytes, |reader| {
        reader.skip(4 + 1)?;
        reader.list("images", 4, Reader::u32)
    })
}

pub(super) fn palette(id: u32, bytes: &[u8]) -> Parsed<Vec<Colour>> {
    Reader::record(id, bytes, |reader| reader.list("colours", 4, |reader| reader.array().map(pixels::from_bgra)))
}

/// The pixels of the Surface `id`. A plain one has a single pixel.
pub(super) fn texture(file: &Container, id: u32) -> Result<Texture, LoadError> {
    let (texture, own_palette, has_cut_outs) = match file.load(id, StoredSurface::parse)?.covering {
        Covering::Plain(colour) => return Ok(pixels::single(colour)),
        Covering::Image { texture, palette, has_cut_outs } => (texture, palette, has_cut_outs),
    };
    // The sharpest versions are in another file, or are here without their pixels.
    for version in file.load(texture, versions)? {
        let Some(entry) = file.find(version)? else { continue };
        let bytes = file.parse(&entry, |_, bytes| Ok(bytes.to_vec()))?;
        let image = Image::parse(version, &bytes).map_err(|cause| file.error(version, cause))?;
        if image.data.is_empty() {
            continue;
        }
        let chosen = image.palette.map(|default| if own_palette == 0 { default } else { own_palette });
        let mut colours = chosen.map(|id| file.load(id, palette)).transpose()?.unwrap_or_default();
        colours.iter_mut().take(if has_cut_outs { CUT_OUT_COLOURS } else { 0 }).for_each(|colour| colour[3] = 0);
        return pixels::decode(&image, &colours).map_err(|cause| file.error(version, cause));
    }
    Err(file.error(texture, "none of its images is in the file"))
}
