//! How a landblock looks. Only a renderer asks for this, and nothing in it bears on the physics.

use std::collections::BTreeMap;
use std::sync::Arc;

use doorstep_physics::bsp::Tree;
use doorstep_physics::math::{Frame, Fx, Vec3};
use doorstep_physics::stream::{LoadError, MemoryWorld, WorldSource};
use doorstep_physics::transition::Mover;
use doorstep_physics::world::{CellId, Landblock, Owner};

use crate::content::{Coverage, ObjectSetup};

/// Red, green, blue and opacity, in sRGB.
pub type Colour = [u8; 4];

/// A world that can be drawn.
pub trait DrawnWorld: WorldSource {
    /// How one of the world's landblocks looks. What cannot be read is left out.
    fn appearance(&self, landblock: &Landblock) -> Appearance {
        Appearance::of_solids(landblock)
    }

    /// What the world's author may not have meant, each with its place: a doorway too small for this body, or a pasted
    /// location that names the wrong cell.
    fn warnings(&self, _mover: &Mover) -> Vec<String> {
        Vec::new()
    }

    /// How much of a server's world it holds.
    fn coverage(&self) -> Coverage {
        Coverage::SomeCells
    }

    /// The Setup with this id, if it can be read. It is posed as a closed door if `motion_table` has such a pose.
    fn object_setup(&self, id: u32, _motion_table: Option<u32>) -> Option<ObjectSetup> {
        (id == ObjectSetup::HUMAN).then(ObjectSetup::human)
    }

    /// The meshes of [that Setup](Self::object_setup).
    fn object_parts(&self, _id: u32, _motion_table: Option<u32>) -> Vec<DrawnPart> {
        Vec::new()
    }

    /// The image of a [`Surface`].
    ///
    /// # Errors
    /// If the world has no such image, or it cannot be read.
    fn texture(&self, id: u32) -> Result<Texture, LoadError> {
        Err(LoadError::new(format_args!("Surface 0x{id:08X}"), "this world has no textures"))
    }
}

impl DrawnWorld for MemoryWorld {}

/// What to draw for one landblock, besides the shape of its terrain.
#[derive(Clone, Debug, Default)]
pub struct Appearance {
    /// The colour of each terrain vertex, if the world gives any.
    pub ground: Option<Box<[Colour; 81]>>,
    /// The landblock's meshes. Cylinders and spheres whose owner has none are left to the renderer.
    pub pieces: Vec<Piece>,
    /// The parts of each model that its scenery uses, by id. Scenery whose model is here has no pieces.
    pub scenery_models: BTreeMap<u32, Arc<[DrawnPart]>>,
}

/// One mesh of a model.
#[derive(Clone, Debug)]
pub struct DrawnPart {
    /// Where the part lies in the model.
    pub frame: Frame,
    /// How much the part is stretched along each of its own axes.
    pub scale: Vec3,
    /// The part's faces.
    pub drawing: Arc<Drawing>,
    /// What the faces' surface numbers stand for.
    pub surfaces: Arc<[Surface]>,
}

/// A mesh, put somewhere.
#[derive(Clone, Debug)]
pub struct Piece {
    /// What the piece shows. A door's piece shows it closed.
    pub owner: Owner,
    /// The cell that the piece belongs to.
    pub home: CellId,
    /// Where the piece lies in the landblock.
    pub frame: Frame,
    /// How much the piece is stretched along each of its own axes.
    pub scale: Vec3,
    /// The piece's faces, which many pieces may share.
    pub drawing: Arc<Drawing>,
    /// What the faces' surface numbers stand for here.
    pub surfaces: Arc<[Surface]>,
}

/// The faces of a mesh.
#[derive(Clone, Debug, Default)]
pub struct Drawing {
    /// A two-sided polygon is two faces.
    pub faces: Vec<Face>,
}

/// A convex polygon that is seen from the side on which its vertices run anticlockwise.
#[derive(Clone, Debug)]
pub struct Face {
    /// The face's corners.
    pub vertices: Vec<Vec3>,
    /// Texture coordinates for each corner, or none.
    pub uvs: Vec<[f32; 2]>,
    /// The index of the face's surface among the piece's surfaces. A face whose number is not there has a stand-in
    /// colour.
    pub surface: u16,
}

/// What covers a face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Surface {
    /// One colour.
    Plain(Colour),
    /// An image.
    Image {
        /// What to ask [`DrawnWorld::texture`] for.
        id: u32,
        /// Multiplies the image's own opacity.
        opacity: u8,
    },
    /// An image whose light is added to what is behind it, as a flame's is.
    Additive {
        /// What to ask [`DrawnWorld::texture`] for.
        id: u32,
        /// Multiplies the image's own opacity.
        opacity: u8,
    },
    /// Nothing: the face is left out.
    Hidden,
}

/// A decoded image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture {
    /// The width in pixels.
    pub width: u32,
    /// The height in pixels.
    pub height: u32,
    /// Rows from the top. Cut-outs have no opacity.
    pub pixels: Vec<Colour>,
}

impl Appearance {
    /// Shows a landblock's solid polygons, for worlds that have nothing else to show.
    pub fn of_solids(landblock: &Landblock) -> Self {
        const FLOOR_WALL_CEILING: [Colour; 3] = [[150, 116, 80, 255], [214, 204, 182, 255], [186, 178, 164, 255]];
        const TOP_SIDE_BOTTOM: [Colour; 3] = [[138, 92, 66, 255], [176, 156, 124, 255], [120, 104, 84, 255]];
        let pieces = landblock.solids().iter().chain(landblock.leftover_solids()).flat_map(|solid| {
            let colours = if matches!(solid.owner, Owner::Cell(_)) { FLOOR_WALL_CEILING } else { TOP_SIDE_BOTTOM };
            solid.trees().iter().map(move |posed| Piece {
                owner: solid.owner,
                home: solid.home,
                frame: posed.frame,
                scale: Vec3::splat(posed.scale),
                drawing: Arc::new(Drawing::of_tree(&posed.tree)),
                surfaces: colours.map(Surface::Plain).into(),
            })
        });
        Self { pieces: pieces.collect(), ..Self::default() }
    }
}

impl Drawing {
    /// A tree's polygons, with surface 0 for those that face up, 1 for walls and 2 for those that face down.
    fn of_tree(tree: &Tree) -> Self {
        let faces = tree.polygons().iter().map(|polygon| {
            let (z, half) = (polygon.plane().normal.z, Fx::ONE / 2);
            Face {
                vertices: polygon.vertices().into(),
                uvs: Vec::new(),
                surface: u16::from(z < half) + u16::from(z < -half),
            }
        });
        Self { faces: faces.collect() }
    }
}
