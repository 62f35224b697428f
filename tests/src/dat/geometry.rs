//! Vertex arrays, polygons and the three kinds of tree. Keys are never positions, so a reader must look them up.

use doorstep_physics::bsp::{Node, Tree};
use doorstep_physics::geometry::Polygon;
use doorstep_sim::{Plane, Sphere, Vec3};

use super::Bytes;

/// A polygon with vertices of its own. Corner `n` has the texture coordinates (n, 0) in front and (n, 1) behind.
#[derive(Clone, Debug, Default)]
pub struct Face {
    /// Anticlockwise from the front.
    pub corners: Vec<[f32; 3]>,
    /// 0 has only a front, 1 has a back like it, and 2 has a back of its own.
    pub sides: u32,
    /// 0x4 leaves out the front's UV indices, and 0x8 the back's.
    pub stippling: u8,
    /// For the front and the back.
    pub surfaces: [u16; 2],
    /// The face is an opening, and so is not solid.
    pub is_portal: bool,
}

/// The faces of a box, facing outward: west, east, south, north, bottom, top.
pub fn cuboid(min: [f32; 3], max: [f32; 3]) -> Vec<Face> {
    let corner = |bits: usize| [0, 1, 2].map(|axis| if bits >> axis & 1 == 0 { min[axis] } else { max[axis] });
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    faces.map(|face| Face { corners: face.map(corner).into(), ..Face::default() }).into()
}

impl Face {
    /// This face, facing the other way.
    pub fn reversed(mut self) -> Self {
        self.corners.reverse();
        self
    }

    /// The key of the drawing polygon of the face with this index.
    pub fn drawing_key(index: usize) -> u16 {
        index as u16 + 100
    }

    /// The tree that is stored for some faces.
    pub fn tree(faces: &[Face]) -> Tree {
        let polygons = solid(faces).filter_map(|(index, face)| face.polygon(physics_key(index)));
        Tree::compile(polygons.collect()).expect("a test's mesh is small")
    }

    fn polygon(&self, key: u16) -> Option<Polygon> {
        Polygon::new(key, self.corners.iter().filter_map(|corner| Vec3::from_f64(corner.map(f64::from))).collect()).ok()
    }
}

fn physics_key(index: usize) -> u16 {
    !(index as u16)
}

pub(super) fn solid(faces: &[Face]) -> impl Iterator<Item = (usize, &Face)> {
    faces.iter().enumerate().filter(|(_, face)| !face.is_portal)
}

pub(super) fn portal_keys(faces: &[Face]) -> Vec<u16> {
    (0..faces.len()).filter(|&index| faces[index].is_portal).map(Face::drawing_key).collect()
}

/// Each face's vertex keys.
fn vertex_keys(faces: &[Face]) -> Vec<Vec<u16>> {
    let mut keys = (0..=u16::MAX).rev();
    faces.iter().map(|face| keys.by_ref().take(face.corners.len()).collect()).collect()
}

impl Bytes {
    pub(super) fn vertices(&mut self, faces: &[Face]) -> &mut Self {
        self.words(&[1]).count(faces.iter().map(|face| face.corners.len()).sum());
        for (face, keys) in faces.iter().zip(vertex_keys(faces)) {
            for ((corner, key), number) in face.corners.iter().zip(keys).zip(0_u8..) {
                self.halves(&[key, 2]).floats(corner).rubbish(12).floats(&[number.into(), 1.0, number.into(), 0.0]);
            }
        }
        self
    }

    pub(super) fn drawing_polygons(&mut self, faces: &[Face]) -> &mut Self {
        for (index, (face, keys)) in faces.iter().zip(vertex_keys(faces)).enumerate() {
            self.halves(&[Face::drawing_key(index)]).raw(&[keys.len() as u8, face.stippling]).words(&[face.sides]);
            self.halves(&face.surfaces).halves(&keys);
            self.raw(&vec![1; if face.stippling & 0x4 == 0 { keys.len() } else { 0 }]);
            self.raw(&vec![0; if face.sides == 2 && face.stippling & 0x8 == 0 { keys.len() } else { 0 }]);
        }
        self
    }

    /// The solid faces and their tree.
    pub(super) fn physics(&mut self, faces: &[Face]) -> &mut Self {
        let keys = vertex_keys(faces);
        for (index, _) in solid(faces) {
            self.halves(&[physics_key(index)]).raw(&[keys[index].len() as u8, 0x4]).words(&[0]);
            self.halves(&[u16::MAX; 2]).halves(&keys[index]);
        }
        self.physics_node(&Face::tree(faces), 0)
    }

    fn physics_node(&mut self, tree: &Tree, index: u32) -> &mut Self {
        match &tree.nodes()[index as usize] {
            Node::Split { plane, bound, front, back } => {
                self.tag([b"BPIN", b"BPnN"][index as usize % 2]).plane(plane);
                [front, back]
                    .into_iter()
                    .flatten()
                    .fold(self, |bytes, &child| bytes.physics_node(tree, child))
                    .sphere(bound)
            }
            Node::Leaf { polygons, .. } if polygons.is_empty() => {
                self.tag(b"LEAF").words(&[index, 0]).rubbish(16).count(0)
            }
            Node::Leaf { bound, solid, polygons } => {
                let keys: Vec<_> = polygons.iter().map(|&polygon| tree.polygons()[usize::from(polygon)].id()).collect();
                self.tag(b"LEAF").words(&[index, (*solid).into()]).sphere(bound).count(keys.len()).halves(&keys)
            }
        }
    }

    /// A chain of the faces' planes, which ends in a leaf or in a childless node. Some of its nodes have a negative child,
    /// whose plane is rubbish.
    pub(super) fn cell_tree(&mut self, faces: &[Face], ends_in_leaf: bool) -> &mut Self {
        let tags = || [b"BPnn", b"BPIn", b"BPnN"].into_iter().cycle();
        let mut planes: Vec<_> = faces.iter().filter_map(|face| face.polygon(0)).zip(tags()).collect();
        if let Some((_, tag)) = planes.last_mut().filter(|_| !ends_in_leaf) {
            *tag = b"BPFL";
        }
        planes.iter().fold(&mut *self, |bytes, (polygon, tag)| bytes.tag(tag).plane(polygon.plane()));
        if ends_in_leaf {
            self.tag(b"LEAF").count(0);
        }
        planes.iter().filter(|(_, tag)| *tag == b"BPnN").fold(self, |bytes, _| bytes.tag(b"BPOL").rubbish(16))
    }

    /// A tree with every tag that the other kinds leave out.
    pub(super) fn drawing_tree(&mut self, faces: &[Face]) -> &mut Self {
        let corners = faces.iter().flat_map(|face| &face.corners).filter_map(|at| Vec3::from_f64(at.map(f64::from)));
        let (bound, portals) = (Sphere::around(corners), portal_keys(faces));
        let drawn: Vec<_> = solid(faces).map(|(index, _)| Face::drawing_key(index)).collect();
        self.tag(b"PORT").rubbish(16);
        self.tag(b"BpIN").rubbish(16).tag(b"LEAF").count(0).rubbish(16).count(0);
        self.tag(b"BpnN").rubbish(16).tag(b"BPFL").rubbish(2 * 16).count(0).rubbish(16).count(0);
        self.sphere(&bound).count(drawn.len()).count(portals.len()).halves(&drawn);
        portals.into_iter().zip(0..).fold(self, |bytes, (key, number)| bytes.halves(&[key, number]))
    }

    fn tag(&mut self, tag: &[u8; 4]) -> &mut Self {
        self.words(&[u32::from_be_bytes(*tag)])
    }

    fn plane(&mut self, plane: &Plane) -> &mut Self {
        self.floats(&plane.normal.to_f64().map(|part| part as f32)).floats(&[plane.d.to_f64() as f32])
    }

    fn sphere(&mut self, sphere: &Sphere) -> &mut Self {
        self.floats(&sphere.centre.to_f64().map(|part| part as f32)).floats(&[sphere.radius.to_f64() as f32])
    }
}
