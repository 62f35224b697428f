//! The three kinds of stored BSP tree. None is ever rebuilt or reordered.

use std::collections::BTreeMap;
use std::sync::Arc;

use doorstep_physics::bsp::{Node, Tree, TreeError, Volume};
use doorstep_physics::geometry::{Polygon, Sphere};
use doorstep_physics::rules::{Rules, Switch};

use super::mesh::{StoredPolygon, Vertices};
use super::reader::Reader;
use super::{Parsed, numbers};

/// The most planes that bound one indoor cell.
const MAX_VOLUME_PLANES: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TreeKind {
    Physics,
    Cell,
    Drawing,
}

/// Nodes in file order, so the root is the first and children follow their parent.
pub(super) struct StoredTree<'b> {
    nodes: Vec<StoredNode<'b>>,
    /// The rules that the tree's planes are checked under.
    rules: Rules,
}

#[derive(Default)]
struct StoredNode<'b> {
    /// A leaf has none.
    plane: Option<[f32; 4]>,
    bound: Option<[f32; 4]>,
    /// In front of the plane, and behind it.
    children: [Option<u32>; 2],
    solid: bool,
    /// A physics leaf's polygons.
    polygon_keys: &'b [[u8; 2]],
    /// A drawing node's portals, each as the key of a polygon and the number of the portal.
    portals: &'b [[u8; 4]],
}

/// What is still to be read. Lopsided trees are too deep for recursion.
enum Due {
    Node { parent: Option<(usize, usize)> },
    Ending { node: usize, has_portals: bool },
}

impl<'b> StoredTree<'b> {
    pub fn parse(reader: &mut Reader<'b>, kind: TreeKind, rules: Rules) -> Parsed<Self> {
        let (mut nodes, mut due) = (Vec::<StoredNode<'b>>::new(), vec![Due::Node { parent: None }]);
        while let Some(next) = due.pop() {
            match next {
                Due::Node { .. } if nodes.len() == Tree::MAX_NODES => return reader.refuse(0, TreeError::NodeCount),
                Due::Node { parent } => {
                    if let Some((parent, side)) = parent {
                        nodes[parent].children[side] = Some(nodes.len() as u32);
                    }
                    nodes.push(StoredNode::begin(reader, kind, rules, nodes.len(), &mut due)?);
                }
                Due::Ending { node, has_portals } => {
                    nodes[node].bound = Some(reader.floats()?);
                    if kind == TreeKind::Drawing {
                        let (polygons, portals) = (reader.u32()?, if has_portals { reader.u32()? } else { 0 });
                        reader.items("polygons", polygons, 2)?;
                        nodes[node].portals = reader.items("portals", portals, 4)?.as_chunks().0;
                    }
                }
            }
        }
        Ok(Self { nodes, rules })
    }

    /// The sphere around a drawing tree, unless it is a lone leaf.
    pub fn bound(&self) -> Parsed<Option<Sphere>> {
        self.nodes[0].bound.map(numbers::sphere).transpose().map_err(|cause| format!("drawing tree: {cause}"))
    }

    /// The keys of the polygons that stand for openings in a drawing tree.
    pub fn portal_keys(&self) -> impl Iterator<Item = u16> {
        self.nodes.iter().flat_map(|node| node.portals).map(|&[low, high, ..]| u16::from_le_bytes([low, high]))
    }

    /// What a cell tree encloses: the chain of its positive children.
    pub fn volume(&self) -> Parsed<Volume> {
        let chain = std::iter::successors(self.nodes.first(), |node| self.nodes.get(node.children[0]? as usize));
        let planes = chain
            .filter_map(|node| node.plane)
            .map(|plane| numbers::plane(plane, self.rules))
            .collect::<Parsed<Box<_>>>();
        match planes.map_err(|cause| format!("cell tree: {cause}"))? {
            planes if planes.len() <= MAX_VOLUME_PLANES => Ok(Volume { planes }),
            _ => Err(format!("cell tree: it has more than the limit of {MAX_VOLUME_PLANES} planes")),
        }
    }

    /// A physics tree with its polygons, unless there are none. Those without area have no plane, and are left out.
    pub fn solid(&self, vertices: &Vertices<'_>, stored: &[StoredPolygon<'_>]) -> Parsed<Option<Arc<Tree>>> {
        if stored.is_empty() {
            return Ok(None);
        }
        let (mut polygons, mut places) = (Vec::with_capacity(stored.len()), BTreeMap::new());
        for polygon in stored {
            let made = Polygon::new(polygon.key, vertices.corners(polygon)?).ok();
            if places.insert(polygon.key, made.as_ref().map(|_| polygons.len() as u16)).is_some() {
                return Err(format!("two physics polygons have the key {}", polygon.key));
            }
            polygons.extend(made);
        }
        let nodes = self.nodes.iter().enumerate().map(|(index, node)| {
            node.of_physics(&places, self.rules).map_err(|cause| format!("node {index} of the physics tree: {cause}"))
        });
        let tree = Tree::new(polygons, nodes.collect::<Parsed<_>>()?);
        tree.map(|tree| Some(Arc::new(tree))).map_err(|error| format!("physics tree: {error}"))
    }
}

impl<'b> StoredNode<'b> {
    /// Reads up to the node's children, and notes what follows.
    fn begin(reader: &mut Reader<'b>, kind: TreeKind, rules: Rules, node: usize, due: &mut Vec<Due>) -> Parsed<Self> {
        let tag = reader.u32()?.to_be_bytes();
        let sides: &[usize] = match &tag {
            b"LEAF" => return Self::leaf(reader, kind),
            b"BPnn" | b"BPIn" => &[0],
            b"BpIN" | b"BpnN" => &[1],
            b"BPIN" | b"BPnN" => &[0, 1],
            b"PORT" if kind == TreeKind::Drawing => &[0, 1],
            b"BPOL" | b"BPFL" => &[],
            // Nothing depends on a drawing tree's shape, so there any other tag is taken for a childless one.
            _ if (&tag == b"BpIn" || kind == TreeKind::Drawing) && rules.has(Switch::ChildlessTags) => &[],
            _ => return reader.refuse(4, format_args!("\"{}\" is no tag of this kind of tree", tag.escape_ascii())),
        };
        if kind != TreeKind::Cell {
            due.push(Due::Ending { node, has_portals: &tag == b"PORT" });
        }
        due.extend(sides.iter().rev().map(|&side| Due::Node { parent: Some((node, side)) }));
        Ok(Self { plane: Some(reader.floats()?), ..Self::default() })
    }

    fn leaf(reader: &mut Reader<'b>, kind: TreeKind) -> Parsed<Self> {
        reader.skip(4)?;
        if kind != TreeKind::Physics {
            return Ok(Self::default());
        }
        let (solid, bound) = (reader.u32()? != 0, Some(reader.floats()?));
        Ok(Self { solid, bound, polygon_keys: reader.listed_items("polygons", 2)?.as_chunks().0, ..Self::default() })
    }

    fn of_physics(&self, places: &BTreeMap<u16, Option<u16>>, rules: Rules) -> Parsed<Node> {
        let bound = || numbers::sphere(self.bound.unwrap_or_default());
        if let (Some(plane), [front, back]) = (self.plane, self.children) {
            return Ok(Node::Split { plane: numbers::plane(plane, rules)?, bound: bound()?, front, back });
        }
        let listed = self.polygon_keys.iter().copied().map(u16::from_le_bytes).filter_map(|key| {
            places.get(&key).copied().ok_or_else(|| format!("it lists polygon {key}, which does not exist")).transpose()
        });
        let polygons: Box<[u16]> = listed.collect::<Parsed<_>>()?;
        // The bound of an empty leaf is uninitialised memory.
        let bound = if polygons.is_empty() { Sphere::default() } else { bound()? };
        Ok(Node::Leaf { bound, solid: self.solid, polygons })
    }
}
