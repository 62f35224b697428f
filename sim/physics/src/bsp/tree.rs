//! The tree itself, and what makes one valid.

use super::index::{BoxIndex, Mask};
use super::solid_leaves::solid_regions;
use super::visit_order::{Visit, visits};
use crate::geometry::{Aabb, Plane, Polygon, Sphere};
use crate::math::{Fx, Hasher};

/// One node of a [`Tree`]. The root is the first, and children come after their parent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    /// Divides space in two.
    Split {
        /// The splitting plane.
        plane: Plane,
        /// A sphere that does not meet this bound sees nothing below.
        bound: Sphere,
        /// The node in front of the plane.
        front: Option<u32>,
        /// The node behind the plane.
        back: Option<u32>,
    },
    /// Lists the polygons of one region.
    Leaf {
        /// A sphere that does not meet this bound sees none of the polygons. Unused if there are none.
        bound: Sphere,
        /// The region is inside the solid.
        solid: bool,
        /// Indices into the tree's polygons, in the order in which they are tested.
        polygons: Box<[u16]>,
    },
}

impl Node {
    /// The bound of either kind of node.
    #[inline]
    pub fn bound(&self) -> &Sphere {
        let (Self::Split { bound, .. } | Self::Leaf { bound, .. }) = self;
        bound
    }
}

/// Why some nodes make no tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TreeError {
    /// There is no root, or there are too many nodes.
    #[error("a tree needs 1 to {} nodes", Tree::MAX_NODES)]
    NodeCount,
    /// There are too many polygons.
    #[error("a tree holds at most {} polygons", Tree::MAX_POLYGONS)]
    PolygonCount,
    /// The tree is too deep.
    #[error("the tree is deeper than {} nodes", Tree::MAX_DEPTH)]
    TooDeep,
    /// This node has a child that is absent, comes before it, or has another parent.
    #[error("node {0} has a child that is missing, shared or out of order")]
    BadChild(usize),
    /// This leaf lists a polygon that the tree does not have.
    #[error("node {0} lists a polygon that does not exist")]
    BadPolygon(usize),
}

/// Polygons, and the BSP tree that fixes the order in which a sphere meets them.
#[derive(Debug)]
#[doc(alias = "BSPTree")]
pub struct Tree {
    pub(super) polygons: Box<[Polygon]>,
    pub(super) nodes: Box<[Node]>,
    /// For each node, the polygons listed at or below it.
    pub(super) below: Box<[Mask]>,
    pub(super) index: BoxIndex,
    /// For each polygon, when the search of the tree visits it.
    pub(super) visits: Box<[Visit]>,
    /// The polygons that face upward at all.
    pub(super) facing_up: Mask,
    digest: u64,
}

impl Tree {
    /// The most nodes from the root to a leaf.
    pub const MAX_DEPTH: usize = 256;
    /// The most nodes in a tree.
    pub const MAX_NODES: usize = 1 << 18;
    /// The most polygons in a tree.
    pub const MAX_POLYGONS: usize = u16::MAX as usize;

    /// A tree exactly as stored. It is never rebuilt or reordered, since the order decides which polygon is hit.
    pub fn new(polygons: Vec<Polygon>, nodes: Vec<Node>) -> Result<Self, TreeError> {
        let mut tree = Self::assemble(polygons, nodes)?;
        let mut hasher = Hasher::default();
        hasher.word(tree.digest);
        hasher.list(&tree.nodes, hash_node);
        tree.digest = hasher.finish();
        Ok(tree)
    }

    /// A tree whose digest covers only its polygons, for nodes that were derived from them.
    pub(super) fn assemble(polygons: Vec<Polygon>, nodes: Vec<Node>) -> Result<Self, TreeError> {
        validate(polygons.len(), &nodes)?;
        let boxes = BoxIndex::new(&polygons, solid_regions(&nodes));
        let mut below = vec![0; nodes.len()];
        for (index, node) in nodes.iter().enumerate().rev() {
            below[index] = match node {
                Node::Split { front, back, .. } => {
                    [front, back].into_iter().flatten().fold(0, |mask, &child| mask | below[child as usize])
                }
                Node::Leaf { polygons, .. } => polygons.iter().fold(0, |mask, &polygon| mask | boxes.bit(polygon)),
            };
        }
        let mut hasher = Hasher::default();
        hasher.list(&polygons, |hasher, polygon| {
            hasher.list(polygon.vertices(), |hasher, &vertex| hasher.vector(vertex))
        });
        let upward = polygons.iter().zip(0..=u16::MAX).filter(|(polygon, _)| polygon.plane().normal.z > Fx::ZERO);
        let facing_up = upward.fold(0, |mask, (_, index)| mask | boxes.bit(index));
        Ok(Self {
            visits: visits(&polygons, &nodes),
            facing_up,
            polygons: polygons.into(),
            nodes: nodes.into(),
            below: below.into(),
            index: boxes,
            digest: hasher.finish(),
        })
    }

    /// All the tree's polygons.
    #[inline]
    pub fn polygons(&self) -> &[Polygon] {
        &self.polygons
    }

    /// All the tree's nodes, the root first.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The root's bound.
    #[inline]
    pub fn bound(&self) -> &Sphere {
        self.nodes[0].bound()
    }

    /// A box that holds every polygon.
    #[inline]
    pub fn bounds(&self) -> &Aabb {
        self.index.bounds()
    }

    /// Whether any of the tree's leaves is solid. If none is, the tree has surfaces but no inside.
    #[inline]
    pub fn has_solid_leaves(&self) -> bool {
        self.index.has_solids()
    }

    /// A hash of what was loaded: the vertices and, for a stored tree, the nodes.
    pub fn digest(&self) -> u64 {
        self.digest
    }
}

fn validate(polygon_count: usize, nodes: &[Node]) -> Result<(), TreeError> {
    if polygon_count > Tree::MAX_POLYGONS {
        return Err(TreeError::PolygonCount);
    }
    if !(1..=Tree::MAX_NODES).contains(&nodes.len()) {
        return Err(TreeError::NodeCount);
    }
    let mut ancestors = vec![0; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        if ancestors[index] >= Tree::MAX_DEPTH {
            return Err(TreeError::TooDeep);
        }
        match node {
            Node::Split { front, back, .. } => {
                for child in [front, back].into_iter().flatten().map(|&child| child as usize) {
                    if child <= index || ancestors.get(child) != Some(&0) {
                        return Err(TreeError::BadChild(index));
                    }
                    ancestors[child] = ancestors[index] + 1;
                }
            }
            Node::Leaf { polygons, .. } => {
                if polygons.iter().any(|&polygon| usize::from(polygon) >= polygon_count) {
                    return Err(TreeError::BadPolygon(index));
                }
            }
        }
    }
    Ok(())
}

fn hash_node(hasher: &mut Hasher, node: &Node) {
    match node {
        Node::Split { plane, front, back, .. } => {
            hasher.vector(plane.normal);
            hasher.number(plane.d);
            hasher.word(front.unwrap_or(0));
            hasher.word(back.unwrap_or(0));
        }
        Node::Leaf { polygons, .. } if polygons.is_empty() => return hasher.word(0_u8),
        Node::Leaf { solid, polygons, .. } => {
            hasher.word(*solid);
            hasher.list(polygons, |hasher, &polygon| hasher.word(polygon));
        }
    }
    hasher.vector(node.bound().centre);
    hasher.number(node.bound().radius);
}
