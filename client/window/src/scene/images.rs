//! Images with their smaller copies, and the grains that are laid over plain colours.

use doorstep_sim::load::Colour;
use doorstep_sim::looks::Texture;
use glam::Vec3;

use super::mesh::{Pass, Pattern, normal_of};

/// No image goes to the adapter larger than this, in pixels a side. Every adapter takes it.
const MAX_SIDE: u32 = 2048;
const PATTERN_SIDE: u32 = 256;
/// A wooden face narrower than this, in metres, is one piece of wood.
const PLANK_WIDTH: f32 = 0.45;

/// A texture and each half of it, down to one pixel.
pub struct Image {
    pub levels: Vec<Texture>,
}

impl Image {
    /// Adds the smaller copies, unless the texture has no pixels or the wrong number.
    pub fn new(mut texture: Texture) -> Option<Self> {
        if texture.pixels.is_empty()
            || texture.pixels.len() as u64 != u64::from(texture.width) * u64::from(texture.height)
        {
            return None;
        }
        bleed(&mut texture);
        let halves = std::iter::successors(Some(texture), |last| (last.pixels.len() > 1).then(|| halve(last)));
        Some(Self { levels: halves.filter(|level| level.width.max(level.height) <= MAX_SIDE).collect() })
    }

    /// How a face with this image has to be drawn. A few soft pixels are taken for the edge of a cut-out.
    pub fn pass(&self) -> Pass {
        let pixels = &self.levels[0].pixels;
        match pixels.iter().filter(|pixel| (16..240).contains(&pixel[3])).count() {
            soft if soft > pixels.len() / 4 => Pass::Translucent,
            _ if pixels.iter().any(|pixel| pixel[3] < 128) => Pass::CutOut,
            _ => Pass::Opaque,
        }
    }
}

/// The mean of some pixels, in which each one's colour counts by its opacity.
fn mean(pixels: [Colour; 4]) -> Colour {
    let opacity: u32 = pixels.iter().map(|pixel| u32::from(pixel[3])).sum();
    let channel = |at: usize| {
        let sum: u32 = pixels.iter().map(|pixel| u32::from(pixel[at]) * (u32::from(pixel[3]) * 64 + 1)).sum();
        (sum / (opacity * 64 + 4)) as u8
    };
    [channel(0), channel(1), channel(2), ((opacity + 2) / 4) as u8]
}

/// Gives each clear pixel the colour of its neighbours, or filtering would draw a dark line around every cut-out.
fn bleed(texture: &mut Texture) {
    let (width, count) = (texture.width as usize, texture.pixels.len());
    for at in 0..count {
        if texture.pixels[at][3] == 0 {
            let [red, green, blue, _] =
                mean([1, count - 1, width, count - width].map(|step| texture.pixels[(at + step) % count]));
            texture.pixels[at] = [red, green, blue, 0];
        }
    }
}

fn halve(whole: &Texture) -> Texture {
    let (width, height) = ((whole.width / 2).max(1), (whole.height / 2).max(1));
    let at = |x: u32, y: u32| whole.pixels[(y.min(whole.height - 1) * whole.width + x.min(whole.width - 1)) as usize];
    let pixels = (0..width * height).map(|index| {
        let (x, y) = (index % width * 2, index / width * 2);
        mean([at(x, y), at(x + 1, y), at(x, y + 1), at(x + 1, y + 1)])
    });
    Texture { width, height, pixels: pixels.collect() }
}

impl Pattern {
    /// What suits a face, judged by its colour and its slope.
    pub fn suiting([red, green, blue, _]: Colour, normal: Vec3, on_shell: bool) -> Self {
        let (most, least) = (f32::from(red.max(green).max(blue)), f32::from(red.min(green).min(blue)));
        if on_shell && (0.2..0.98).contains(&normal.z) {
            Self::Shingles
        } else if red > green && green > blue && least < 0.66 * most && most < 200.0 {
            Self::Boards
        } else if least > 0.78 * most && (70.0..180.0).contains(&most) {
            Self::Masonry
        } else {
            Self::Plaster
        }
    }

    /// What a point of a face is multiplied by to give its place in the pattern, which repeats every 3 m. Rows run
    /// level, but the grain of a plank or a beam runs along it.
    pub fn axes(self, face: &[Vec3]) -> [Vec3; 2] {
        let normal = normal_of(face);
        let edges = face.iter().zip(face.iter().cycle().skip(1)).map(|(from, to)| to - from);
        let longest = edges.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or(Vec3::X);
        let across = normal.cross(longest).normalize_or_zero();
        let is_plank = self == Self::Boards
            && face.len() > 3
            && face.iter().all(|point| (point - face[0]).dot(across).abs() < PLANK_WIDTH);
        let level = if normal.z.abs() > 0.999 { Vec3::X } else { Vec3::Z.cross(normal) };
        let along = if is_plank { longest } else { level }.normalize_or(Vec3::X);
        [along / 3.0, normal.cross(along) / 3.0]
    }

    pub fn image(self) -> Option<Image> {
        let side = if self == Self::Blank { 1 } else { PATTERN_SIDE };
        let pixels = (0..side * side).map(|index| {
            let grey = (255.0 * self.brightness(index % side, index / side)) as u8;
            [grey, grey, grey, 255]
        });
        Image::new(Texture { width: side, height: side, pixels: pixels.collect() })
    }

    fn brightness(self, x: u32, y: u32) -> f32 {
        // Rows of blocks, each row shifted: gives a block's own random number, and the pixel's place in it.
        let block = |width: u32, height: u32, shift: u32| {
            let along = (x + y / height * shift) % PATTERN_SIDE;
            (random(along / width, y / height), along % width, y % height)
        };
        match self {
            Self::Blank => 1.0,
            Self::Plaster => 0.945 + 0.03 * noise(x, y, 32, 32) + 0.025 * noise(x, y, 4, 4),
            Self::Boards => match block(128, 16, 80) {
                (_, 0, _) | (_, _, 0) => 0.72,
                (own, ..) => 0.84 + 0.09 * own + 0.07 * noise(x, y, 32, 2),
            },
            Self::Masonry => match block(64, 32, 32) {
                (_, 0, _) | (_, _, 0) => 0.72,
                (own, ..) => 0.83 + 0.1 * own + 0.07 * noise(x, y, 8, 8),
            },
            Self::Shingles => match block(32, 32, 16) {
                (_, 0, _) => 0.72,
                (own, _, up) => 0.88 + 0.12 * own - 0.26 * (up as f32 / 32.0).powi(4),
            },
            Self::Turf => 0.45 * noise(x, y, 32, 32) + 0.3 * noise(x, y, 8, 8) + 0.25 * noise(x, y, 2, 2),
        }
    }
}

/// A number from 0 to 1 that depends on nothing but `x` and `y`.
fn random(x: u32, y: u32) -> f32 {
    let mixed = (x.wrapping_mul(0x9E37_79B1) ^ y.wrapping_mul(0x85EB_CA77)).wrapping_add(0x1656_67B1);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x2C1B_3C6D);
    ((mixed ^ mixed >> 13).wrapping_mul(0x297A_2D39) >> 16) as f32 / 65_535.0
}

/// Smooth noise with features of the given size, which repeats with the pattern.
fn noise(x: u32, y: u32, width: u32, height: u32) -> f32 {
    let knot =
        |right, up| random((x / width + right) % (PATTERN_SIDE / width), (y / height + up) % (PATTERN_SIDE / height));
    let mix = |from: f32, to: f32, share: f32| from + (to - from) * share * share * (3.0 - 2.0 * share);
    let (across, along) = ((x % width) as f32 / width as f32, (y % height) as f32 / height as f32);
    mix(mix(knot(0, 0), knot(1, 0), across), mix(knot(0, 1), knot(1, 1), across), along)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn image(width: u32, height: u32, pixel: impl Fn(u32) -> Colour) -> Option<Image> {
        Image::new(Texture { width, height, pixels: (0..width * height).map(pixel).collect() })
    }

    #[test]
    fn copies_halve_down_to_one_pixel_from_a_size_that_every_adapter_takes() {
        let sizes = |width, height| -> Vec<_> {
            image(width, height, |_| [9; 4]).unwrap().levels.iter().map(|level| (level.width, level.height)).collect()
        };
        assert_eq!(sizes(5, 2), [(5, 2), (2, 1), (1, 1)]);
        assert_eq!(sizes(8192, 1)[0], (2048, 1));
        assert!(image(0, 4, |_| [0; 4]).is_none());
    }

    #[test]
    fn a_cut_out_does_not_darken_at_its_edge_or_from_afar() {
        let leaves = image(4, 4, |index| if index % 2 == 0 { [0, 200, 0, 255] } else { [0; 4] }).unwrap();
        assert!(leaves.levels.iter().flat_map(|level| &level.pixels).all(|pixel| pixel[1] >= 198));
        assert_eq!(leaves.pass(), Pass::CutOut);
        let pass = |opacity| image(2, 2, |_| [1, 2, 3, opacity]).unwrap().pass();
        assert_eq!([pass(100), pass(255)], [Pass::Translucent, Pass::Opaque]);
    }
}
