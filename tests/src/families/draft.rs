//! A world file that is being written, and the choices that go into it.

use arbitrary::Unstructured;

/// A point seen from above.
pub type Point = [f64; 2];

/// The shapes of props.
#[derive(Clone, Copy)]
pub enum Shape {
    Box,
    Cone,
    Cylinder,
    Sphere,
}

pub const SHAPES: [Shape; 4] = [Shape::Box, Shape::Cone, Shape::Cylinder, Shape::Sphere];

pub struct Draft<'u, 'b> {
    bytes: &'u mut Unstructured<'b>,
    text: String,
}

impl<'u, 'b> Draft<'u, 'b> {
    pub fn new(bytes: &'u mut Unstructured<'b>) -> Self {
        Self { bytes, text: "version = 1\n".to_owned() }
    }

    pub fn finish(self) -> String {
        self.text
    }

    /// A number from `least` to `most`, in steps of a hundredth. It is `least` once the bytes have run out.
    pub fn between(&mut self, least: f64, most: f64) -> f64 {
        let steps = ((most - least) * 100.0) as u32;
        least + f64::from(self.bytes.int_in_range(0..=steps).unwrap_or(0)) / 100.0
    }

    pub fn one_of<T: Copy>(&mut self, items: &[T]) -> T {
        *self.bytes.choose(items).unwrap_or(&items[0])
    }

    pub fn coin(&mut self) -> bool {
        self.one_of(&[false, true])
    }

    /// Any heading, in degrees.
    pub fn heading(&mut self) -> f64 {
        self.between(0.0, 359.99)
    }

    /// A point within `reach` of `middle` on each axis.
    pub fn near(&mut self, middle: Point, reach: f64) -> Point {
        middle.map(|part| part + self.between(-reach, reach))
    }

    /// Adds the table `[name]`. Its `fields` are separated by semicolons.
    pub fn table(&mut self, name: &str, fields: &str) {
        self.text += &format!("\n[{name}]\n{}\n", fields.replace("; ", "\n"));
    }

    /// Adds a table to the list `name`.
    pub fn add(&mut self, name: &str, fields: &str) {
        self.table(&format!("[{name}]"), fields);
    }

    pub fn start(&mut self, at: Point) {
        self.table("start", &format!("at = {at:.2?}"));
    }

    /// Adds a room with a corner at the origin.
    pub fn room(&mut self, [east, north]: Point, height: f64) {
        self.add("room", &format!("x = [0, {east:.2}]; y = [0, {north:.2}]; height = {height:.2}"));
    }

    pub fn block(&mut self, x: [f64; 2], y: [f64; 2], z: [f64; 2]) {
        self.add("block", &format!("x = {x:.2?}; y = {y:.2?}; z = {z:.2?}"));
    }

    /// Adds a ramp or stairs to the list `name`.
    pub fn slope(&mut self, name: &str, x: [f64; 2], y: [f64; 2], z: [f64; 2], up: &str) {
        self.add(name, &format!("x = {x:.2?}; y = {y:.2?}; z = {z:.2?}; up = {up:?}"));
    }

    pub fn polygon(&mut self, points: [[f64; 3]; 4], two_sided: bool) {
        self.add("polygon", &format!("points = {points:.5?}; two_sided = {two_sided}"));
    }

    /// Adds a wall that faces to the right of the way from `from` to `to`.
    pub fn wall(&mut self, from: Point, to: Point, height: f64, two_sided: bool) {
        self.polygon([lifted(from, 0.0), lifted(to, 0.0), lifted(to, height), lifted(from, height)], two_sided);
    }

    /// Adds a prop of one of `shapes`, about `size` in radius at most, to the list `name`.
    pub fn prop(&mut self, name: &str, at: &[f64], shapes: &[Shape], size: f64) {
        let shape = match self.one_of(shapes) {
            Shape::Box => format!("box = {:.2?}", [size * 2.0, size * 2.0, 2.2].map(|most| self.between(0.1, most))),
            Shape::Cone => format!("cone = {:.2?}", [size * 1.5, 3.0].map(|most| self.between(0.25, most))),
            Shape::Cylinder => format!("cylinder = {:.2?}", [size, 2.6].map(|most| self.between(0.1, most))),
            Shape::Sphere => format!("sphere = {:.2}", self.between(0.12, size)),
        };
        let heading = self.heading();
        self.add(name, &format!("at = {at:.2?}; heading = {heading:.2}; {shape}"));
    }

    /// Adds a character, which may be a creature, to the list `name`.
    pub fn character(&mut self, name: &str, at: &[f64]) {
        let creature = self.coin();
        self.add(name, &format!("name = \"Bystander\"; at = {at:.2?}; creature = {creature}"));
    }
}

/// The point at `distance` from `from`, in the direction `degrees` anticlockwise from east.
pub fn toward([x, y]: Point, degrees: f64, distance: f64) -> Point {
    let (sin, cos) = degrees.to_radians().sin_cos();
    [x + cos * distance, y + sin * distance]
}

pub fn lifted([x, y]: Point, z: f64) -> [f64; 3] {
    [x, y, z]
}
