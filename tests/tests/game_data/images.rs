//! Every pixel format, and the way from a Surface to its pixels.

use doorstep_formats::{Colour, DrawnWorld, Texture};
use doorstep_sim::LoadError;
use doorstep_tests::dat::*;

use crate::assert_says;

const PALETTE: u32 = 0x0400_0002;
const TEXTURE: u32 = 0x0500_0001;
const IMAGE: u32 = 0x0600_0001;
const RED: Colour = [255, 0, 0, 255];
const BLUE: Colour = [0, 0, 255, 255];

/// The sample's textured Surface, after these records have replaced its own. Colour `n` of the palette is 0xFF000000 + n.
fn texture(records: &[(u32, Vec<u8>)]) -> Result<Texture, LoadError> {
    let mut files = sample();
    files.portal.insert(PALETTE, palette(PALETTE, &Vec::from_iter(0xFF00_0000..0xFF00_0800)));
    files.portal.extend(records.iter().cloned());
    files.world().texture(SURFACES[1])
}

fn decode(size: [u32; 2], format: u32, data: &[u8]) -> Result<Texture, LoadError> {
    texture(&[(IMAGE, image(IMAGE, size, format, data, matches!(format, 41 | 101).then_some(PALETTE)))])
}

#[test]
fn every_plain_format_is_decoded() {
    let formats: [(u32, &[u8], [Colour; 2]); 9] = [
        (20, &[1, 2, 3, 4, 5, 6], [[3, 2, 1, 255], [6, 5, 4, 255]]),
        (21, &[1, 2, 3, 4, 5, 6, 7, 8], [[3, 2, 1, 4], [7, 6, 5, 8]]),
        (23, &[0x00, 0xF8, 0xF0, 0x07], [RED, [0, 255, 132, 255]]),
        (26, &[0x34, 0x12, 0x0F, 0xF0], [[0x22, 0x33, 0x44, 0x11], BLUE]),
        (28, &[0, 200], [[255, 255, 255, 0], [255, 255, 255, 200]]),
        (41, &[0, 200], [[0, 0, 0, 255], [0, 0, 200, 255]]),
        (101, &[1, 0, 0xFF, 7], [[0, 0, 1, 255], [0, 7, 255, 255]]),
        (243, &[1, 2, 3, 4, 5, 6], [[1, 2, 3, 255], [4, 5, 6, 255]]),
        (244, &[9, 255], [[255, 255, 255, 9], [255; 4]]),
    ];
    for (format, data, pixels) in formats {
        assert_eq!(
            decode([1, 2], format, data),
            Ok(Texture { width: 1, height: 2, pixels: pixels.into() }),
            "{format}"
        );
    }
}

#[test]
fn blocks_are_decoded_and_cut_to_the_size_of_the_image() {
    // Red and blue, and then which of them each pixel takes: the second column is blue.
    let (striped, blue) = ([0x00, 0xF8, 0x1F, 0x00, 4, 4, 4, 4], [0x1F, 0, 0, 0, 0, 0, 0, 0]);
    let holes = [0, 0, 0x1F, 0, 0xFF, 0xFF, 0xFF, 0xFF];
    let format = |name: &[u8; 4]| u32::from_le_bytes(*name);
    let pixels = decode([6, 5], format(b"DXT1"), &[striped, blue, holes, striped].concat()).unwrap().pixels;
    assert_eq!(pixels[18..24], [RED, BLUE, RED, RED, BLUE, BLUE]);
    assert_eq!(pixels[24..], [[0; 4], [0; 4], [0; 4], [0; 4], RED, BLUE]);
    let with_alpha = |name, alpha: [u8; 8]| decode([2, 1], format(name), &[alpha, striped].concat()).unwrap().pixels;
    assert_eq!(with_alpha(b"DXT3", [0x3C; 8]), [[255, 0, 0, 0xCC], [0, 0, 255, 0x33]]);
    assert_eq!(with_alpha(b"DXT5", [200, 50, 8, 0, 0, 0, 0, 0]), [[255, 0, 0, 200], [0, 0, 255, 50]]);
}

#[test]
fn a_surface_may_choose_the_palette_and_cut_holes() {
    let indexed = (IMAGE, image(IMAGE, [2, 1], 41, &[7, 8], Some(0x0400_0001)));
    let pixels = texture(&[indexed, (SURFACES[1], image_surface(TEXTURE, PALETTE, true))]).unwrap().pixels;
    assert_eq!(pixels, [[0, 0, 7, 0], [0, 0, 8, 255]]);
}

#[test]
fn the_first_version_that_has_pixels_is_used() {
    let (absent, empty) = (0x0600_0008, 0x0700_0009);
    let blank = (empty, image(empty, [512, 512], 21, &[], None));
    let found = texture(&[blank.clone(), (TEXTURE, surface_texture(TEXTURE, &[absent, empty, IMAGE]))]);
    assert_eq!(found.unwrap().pixels, [[0x40, 0x50, 0x60, 255], [0x10, 0x20, 0x30, 255]]);
    let none = texture(&[blank, (TEXTURE, surface_texture(TEXTURE, &[absent, empty]))]);
    assert_says(none.unwrap_err(), &["record 0x05000001: none of its images"]);
}

#[test]
fn an_unknown_format_gets_a_stand_in_and_a_bad_image_is_named() {
    assert_eq!(decode([8, 8], 77, &[1]).unwrap().pixels.len(), 1);
    assert_says(decode([2, 2], 21, &[0; 15]).unwrap_err(), &["record 0x06000001", "take 16 bytes, and it has 15"]);
    assert_says(decode([u32::MAX, 2], 21, &[0]).unwrap_err(), &["each side must be from 1 to 4096"]);
    assert_says(decode([1, 1], 101, &[0, 8]).unwrap_err(), &["it uses colour 2048 of a palette of 2048"]);
}
