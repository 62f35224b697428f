//! The pixel formats. Their numbers are those of Direct3D 9, with three of the game's own.

use super::Parsed;
use super::images::Image;
use crate::{Colour, Texture};

const BGR: u32 = 20;
const BGRA: u32 = 21;
const RGB_565: u32 = 23;
const ARGB_4444: u32 = 26;
const ALPHA: u32 = 28;
const INDEX_8: u32 = 41;
const INDEX_16: u32 = 101;
const TERRAIN_RGB: u32 = 243;
const TERRAIN_ALPHA: u32 = 244;
const JPEG: u32 = 500;
const DXT1: u32 = u32::from_le_bytes(*b"DXT1");
const DXT3: u32 = u32::from_le_bytes(*b"DXT3");
const DXT5: u32 = u32::from_le_bytes(*b"DXT5");

/// The widest and tallest image, in pixels.
const MAX_SIDE: u32 = 4096;
/// Shown for an image in a format that is not decoded.
pub(super) const STAND_IN: Colour = [160, 150, 140, 255];

pub(super) fn is_indexed(format: u32) -> bool {
    matches!(format, INDEX_8 | INDEX_16)
}

pub(super) fn from_bgra([blue, green, red, alpha]: [u8; 4]) -> Colour {
    [red, green, blue, alpha]
}

pub(super) fn single(colour: Colour) -> Texture {
    Texture { width: 1, height: 1, pixels: vec![colour] }
}

pub(super) fn decode(image: &Image<'_>, palette: &[Colour]) -> Parsed<Texture> {
    let indexed = |index: u16| {
        let beyond = || format!("it uses colour {index} of a palette of {}", palette.len());
        palette.get(usize::from(index)).copied().ok_or_else(beyond)
    };
    let pixels = match image.format {
        BGR => each(image, |[blue, green, red]| Ok([red, green, blue, 255])),
        BGRA => each(image, |bytes| Ok(from_bgra(bytes))),
        RGB_565 => each(image, |word| Ok([channel(word, 11, 5), channel(word, 5, 6), channel(word, 0, 5), 255])),
        ARGB_4444 => each(image, |word| Ok([8, 4, 0, 12].map(|shift| channel(word, shift, 4)))),
        ALPHA | TERRAIN_ALPHA => each(image, |[alpha]| Ok([255, 255, 255, alpha])),
        INDEX_8 => each(image, |[index]| indexed(index.into())),
        INDEX_16 => each(image, |word| indexed(u16::from_le_bytes(word))),
        TERRAIN_RGB => each(image, |[red, green, blue]| Ok([red, green, blue, 255])),
        DXT1 => blocks(image, 8, bcdec_rs::bc1),
        DXT3 => blocks(image, 16, bcdec_rs::bc2),
        DXT5 => blocks(image, 16, bcdec_rs::bc3),
        JPEG => return jpeg(image.data),
        _ => return Ok(single(STAND_IN)),
    };
    Ok(Texture { width: image.width, height: image.height, pixels: pixels? })
}

/// `bits` bits of a 16-bit pixel, stretched to 8.
fn channel(word: [u8; 2], shift: u32, bits: u32) -> u8 {
    let most = (1 << bits) - 1;
    (((u16::from_le_bytes(word) >> shift & most) * 255 + most / 2) / most) as u8
}

/// The image's bytes, which are `size` for each square of `side` pixels.
fn data<'b>(image: &Image<'b>, side: u32, size: usize) -> Parsed<&'b [u8]> {
    let Image { width, height, data, .. } = *image;
    if ![width, height].iter().all(|length| (1..=MAX_SIDE).contains(length)) {
        return Err(format!("it is {width} by {height} pixels, and each side must be from 1 to {MAX_SIDE}"));
    }
    let due = (width.div_ceil(side) * height.div_ceil(side)) as usize * size;
    data.get(..due).ok_or_else(|| format!("its {width} by {height} pixels take {due} bytes, and it has {}", data.len()))
}

fn each<const SIZE: usize>(image: &Image<'_>, colour: impl Fn([u8; SIZE]) -> Parsed<Colour>) -> Parsed<Vec<Colour>> {
    data(image, 1, SIZE)?.as_chunks().0.iter().copied().map(colour).collect()
}

fn blocks(image: &Image<'_>, size: usize, unpack: fn(&[u8], &mut [u8], usize)) -> Parsed<Vec<Colour>> {
    let (data, width) = (data(image, 4, size)?, image.width as usize);
    let mut pixels = vec![[0; 4]; width * image.height as usize];
    for (rows, blocks) in pixels.chunks_mut(4 * width).zip(data.chunks(width.div_ceil(4) * size)) {
        for (block, left) in blocks.chunks(size).zip((0..).step_by(4)) {
            let mut square = [[0; 4]; 16];
            unpack(block, square.as_flattened_mut(), 4 * 4);
            for (row, unpacked) in rows.chunks_mut(width).zip(square.chunks(4)) {
                row[left..].iter_mut().zip(unpacked).for_each(|(pixel, &colour)| *pixel = colour);
            }
        }
    }
    Ok(pixels)
}

#[cfg(feature = "jpeg")]
fn jpeg(data: &[u8]) -> Parsed<Texture> {
    use zune_jpeg::zune_core::bytestream::ZCursor;
    use zune_jpeg::zune_core::colorspace::ColorSpace;
    use zune_jpeg::zune_core::options::DecoderOptions;

    let options = DecoderOptions::default().set_max_width(MAX_SIDE as usize).set_max_height(MAX_SIDE as usize);
    let mut decoder =
        zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(data), options.jpeg_set_out_colorspace(ColorSpace::RGB));
    let bytes =
        decoder.decode().map_err(|error| format!("its JPEG cannot be decoded: {}", error.to_string().trim()))?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let unpacked =
        Image { width: width as u32, height: height as u32, format: TERRAIN_RGB, data: &bytes, palette: None };
    decode(&unpacked, &[])
}

#[cfg(not(feature = "jpeg"))]
fn jpeg(_data: &[u8]) -> Parsed<Texture> {
    Ok(single(STAND_IN))
}

#[cfg(all(test, feature = "jpeg"))]
mod tests {
    use super::*;

    /// Red on the left and blue on the right.
    const HALVES: &[u8] = include_bytes!("halves.jpg");

    #[test]
    fn a_jpeg_brings_its_own_size() {
        let image = Image { width: 0, height: 0, format: JPEG, data: HALVES, palette: None };
        let texture = decode(&image, &[]).unwrap();
        assert_eq!((texture.width, texture.height), (16, 8));
        for (at, colour) in [(0, [200, 40, 20, 255]), (127, [20, 40, 200, 255])] {
            assert!(texture.pixels[at].into_iter().zip(colour).all(|(found, wanted)| found.abs_diff(wanted) < 4));
        }
        assert!(jpeg(&HALVES[..100]).unwrap_err().contains("its JPEG cannot be decoded"));
    }
}
