//! What an object is like to run into.

use std::fmt;
use std::sync::Arc;

use super::ObjectId;
use crate::bsp::Tree;
use crate::geometry::{Aabb, Cylinder, Polygon};
use crate::math::{Fx, Vec3};
use crate::world::{Model, Part};

/// What others run into. The object itself always moves as the spheres of its `Mover`.
///
/// A shape names its geometry and does not hold it, so that a state can be stored and read without its world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Shape {
    /// The spheres that the object moves as.
    Spheres,
    /// The trees, cylinders or spheres of the Setup with this id.
    Setup(u32),
    /// The shape that the world gives to this one of its first objects, such as a door of a world file.
    Like(ObjectId),
    /// A box of this size, in metres, as a physics tree. The middle of its base is the object's origin.
    Box(Vec3),
    /// An upright cylinder that stands on the object's origin.
    Cylinder {
        /// The radius in metres.
        radius: Fx,
        /// The height in metres.
        height: Fx,
    },
}

impl Shape {
    /// The least side, radius or height of a box or a cylinder, in metres.
    pub const MIN_LENGTH: Fx = Fx::lit("0.02");
    /// The greatest such length.
    pub const MAX_LENGTH: Fx = Fx::int(100);

    /// Whether the lengths of a box or a cylinder are within their limits.
    pub(crate) fn is_within_limits(&self) -> bool {
        let allowed = |length: &Fx| (Self::MIN_LENGTH..=Self::MAX_LENGTH).contains(length);
        match *self {
            Self::Box(size) => size.to_array().iter().all(allowed),
            Self::Cylinder { radius, height } => allowed(&radius) && allowed(&height),
            Self::Spheres | Self::Setup(_) | Self::Like(_) => true,
        }
    }

    /// The box of this size whose base has its middle at the origin.
    pub(super) fn standing(size: Vec3) -> Aabb {
        Aabb { min: -size.horizontal() / 2, max: size.horizontal() / 2 + Vec3::vertical(size.z) }
    }

    /// The model of a box or a cylinder. The other shapes come from the world, or from the object.
    pub fn build(&self) -> Option<Model> {
        let model = match *self {
            _ if !self.is_within_limits() => return None,
            Self::Box(size) => Model::of_tree(0, Arc::new(box_tree(&Self::standing(size))?)),
            Self::Cylinder { radius, height } => Model {
                parts: vec![Part::hollow(Self::standing(Vec3::new(radius * 2, radius * 2, height)))],
                cylinders: vec![Cylinder { base: Vec3::ZERO, radius, height }],
                ..Model::default()
            },
            Self::Spheres | Self::Setup(_) | Self::Like(_) => return None,
        };
        Some(Model { solid_throughout: true, ..model })
    }
}

/// Prints the shape as scripts write it.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Spheres => f.write_str("spheres"),
            Self::Setup(id) => write!(f, "setup 0x{id:08X}"),
            Self::Like(id) => write!(f, "like {id}"),
            Self::Box(Vec3 { x, y, z }) => write!(f, "box {x} {y} {z}"),
            Self::Cylinder { radius, height } => write!(f, "cylinder {radius} {height}"),
        }
    }
}

fn box_tree(&Aabb { min, max }: &Aabb) -> Option<Tree> {
    // A corner's bits say whether it is high in x, y and z. Each face runs anticlockwise, seen from outside.
    const FACES: [[u8; 4]; 6] = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let corner = |bits: u8| {
        let pick = |bit: u8, low, high| if bits & bit == 0 { low } else { high };
        Vec3::new(pick(1, min.x, max.x), pick(2, min.y, max.y), pick(4, min.z, max.z))
    };
    let faces = FACES.iter().zip(0..).map(|(face, id)| Polygon::new(id, face.map(corner).into()).ok());
    Tree::compile(faces.collect::<Option<_>>()?).ok()
}
