//! Coloured convex faces, and cutting them with boxes. All that a world file derives is made by these few cuts.

use std::sync::Arc;

use doorstep_physics::bsp::Tree;
use doorstep_physics::geometry::{Aabb, Plane, Polygon};
use doorstep_physics::math::{Fx, Vec3};

use super::mistake::{Checked, Path, snap};
use super::plan::Span;
use crate::{Colour, Drawing, Face, Surface};

/// A point this near a cut is on it.
const ON_CUT: Fx = Fx::lit("0.000001");
/// The most faces in one cell, shell or prop.
pub(super) const MAX_FACETS: usize = 8192;

pub(super) const WOOD: Colour = [136, 98, 62, 255];

/// One of the six sides of a box.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Side {
    pub axis: usize,
    /// Whether this is the side with the greater coordinate.
    pub high: bool,
}

impl Side {
    pub const BOTTOM: Self = Self { axis: 2, high: false };
    pub const TOP: Self = Self { axis: 2, high: true };

    pub fn all() -> impl Iterator<Item = Self> {
        [2, 0, 1].into_iter().flat_map(|axis| [false, true].map(|high| Self { axis, high }))
    }

    pub fn opposite(self) -> Self {
        Self { high: !self.high, ..self }
    }

    /// The coordinate of this side of `area`.
    pub fn of(self, area: &Aabb) -> Fx {
        spans(area)[self.axis][usize::from(self.high)]
    }

    /// `length` in the direction that leads out through this side.
    pub fn outward(self, length: Fx) -> Fx {
        if self.high { length } else { -length }
    }

    pub fn normal(self) -> Vec3 {
        with(Vec3::ZERO, self.axis, self.outward(Fx::ONE))
    }

    /// The plane of this side of `area`, facing out.
    pub fn plane(self, area: &Aabb) -> Plane {
        Plane { normal: self.normal(), d: -self.outward(self.of(area)) }
    }

    /// The corners of this side of `area`, anticlockwise from outside.
    pub fn corners(self, area: &Aabb) -> Vec<Vec3> {
        let (spans, first, second) = (spans(area), (self.axis + 1) % 3, (self.axis + 2) % 3);
        let order = if self.high { [(0, 0), (1, 0), (1, 1), (0, 1)] } else { [(0, 0), (0, 1), (1, 1), (1, 0)] };
        let corner = |(a, b): (usize, usize)| {
            with(with(Vec3::splat(self.of(area)), first, spans[first][a]), second, spans[second][b])
        };
        order.map(corner).into()
    }
}

pub(super) fn with(point: Vec3, axis: usize, value: Fx) -> Vec3 {
    let mut parts = point.to_array();
    parts[axis] = value;
    parts.into()
}

pub(super) fn spans(area: &Aabb) -> [Span; 3] {
    [[area.min.x, area.max.x], [area.min.y, area.max.y], [area.min.z, area.max.z]]
}

/// The box between the ends of three spans, given either way round, on the grid of [`snap`].
pub(super) fn space(spans: [Span; 3]) -> Aabb {
    Aabb::around([0, 1].map(|end| Vec3::from(spans.map(|span| snap(span[end])))))
}

/// `area` with another span along one axis.
pub(super) fn respan(area: &Aabb, axis: usize, span: Span) -> Aabb {
    let mut spans = spans(area);
    spans[axis] = span;
    space(spans)
}

/// Whether two boxes share more than a surface along each of `axes`.
pub(super) fn overlap(a: &Aabb, b: &Aabb, axes: &[usize]) -> bool {
    let (a, b) = (spans(a), spans(b));
    axes.iter().all(|&axis| a[axis][0] < b[axis][1] && b[axis][0] < a[axis][1])
}

/// Whether `outer` covers `inner` along each of `axes`.
pub(super) fn covers(outer: &Aabb, inner: &Aabb, axes: &[usize]) -> bool {
    let (outer, inner) = (spans(outer), spans(inner));
    axes.iter().all(|&axis| outer[axis][0] <= inner[axis][0] && inner[axis][1] <= outer[axis][1])
}

/// Where a facet that lies in the surface of a box counts as being.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lean {
    /// In the free space that it faces.
    Front,
    /// In the solid behind it.
    Back,
}

/// A convex face, whose points run anticlockwise as seen from free space.
#[derive(Clone, Debug)]
pub(super) struct Facet {
    pub points: Vec<Vec3>,
    pub normal: Vec3,
    pub colour: Colour,
}

impl Facet {
    pub fn new(points: Vec<Vec3>, colour: Colour) -> Self {
        Self { normal: Plane::of_vertices(&points).unwrap_or_default().normal, points, colour }
    }

    /// The facet of `points` whose front is toward `direction`.
    pub fn facing(direction: Vec3, points: Vec<Vec3>, colour: Colour) -> Self {
        let facet = Self::new(points, colour);
        if facet.normal.dot(direction) < Fx::ZERO { facet.reversed() } else { facet }
    }

    /// The outside of a box.
    pub fn of_box(area: &Aabb, colour: Colour) -> Vec<Self> {
        Side::all().map(|side| Self::new(side.corners(area), colour)).collect()
    }

    pub fn reversed(mut self) -> Self {
        self.points.reverse();
        Self { normal: -self.normal, ..self }
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.points.iter().copied())
    }

    /// The part inside `area` and the parts outside it, unless none is inside. Cuts along z come last, so that the
    /// wall beside an opening stays whole from floor to ceiling.
    pub fn divide(&self, area: &Aabb, lean: Lean) -> Option<(Self, Vec<Self>)> {
        if !self.bounds().meets(area) {
            return None;
        }
        let (mut inside, mut outside) = (self.clone(), Vec::new());
        for side in (0..3).flat_map(|axis| [false, true].map(|high| Side { axis, high })) {
            let [within, beyond] = inside.cut(side, side.of(area), lean);
            inside = within?;
            outside.extend(beyond);
        }
        Some((inside, outside))
    }

    /// The parts within and beyond a side that lies at `coordinate`.
    fn cut(self, side: Side, coordinate: Fx, lean: Lean) -> [Option<Self>; 2] {
        let beyond_by = |point: Vec3| side.outward(point.to_array()[side.axis] - coordinate);
        let any = |test: fn(Fx) -> bool| self.points.iter().any(|&point| test(beyond_by(point)));
        match (any(|by| by < -ON_CUT), any(|by| by > ON_CUT)) {
            (true, true) => {}
            (true, false) => return [Some(self), None],
            (false, true) => return [None, Some(self)],
            (false, false) => {
                let faces_out = self.normal.dot(side.normal()) > Fx::ZERO;
                return if faces_out == (lean == Lean::Front) { [None, Some(self)] } else { [Some(self), None] };
            }
        }
        let (mut within, mut beyond) = (Vec::new(), Vec::new());
        for (&from, &to) in self.points.iter().zip(self.points.iter().cycle().skip(1)) {
            let (from_by, to_by) = (beyond_by(from), beyond_by(to));
            if from_by <= ON_CUT {
                within.push(from);
            }
            if from_by >= -ON_CUT {
                beyond.push(from);
            }
            if from_by.min(to_by) < -ON_CUT && from_by.max(to_by) > ON_CUT {
                let crossing = from + (to - from).map(|part| part.times(from_by) / (from_by - to_by));
                [&mut within, &mut beyond]
                    .into_iter()
                    .for_each(|part| part.push(with(crossing, side.axis, coordinate)));
            }
        }
        [within, beyond].map(|points| Some(Self { points, normal: self.normal, colour: self.colour }))
    }
}

/// What is left of `facets` outside `area`.
pub(super) fn subtract(facets: Vec<Facet>, area: &Aabb, lean: Lean) -> Vec<Facet> {
    let outside = |facet: Facet| facet.divide(area, lean).map_or_else(|| vec![facet], |(_, outside)| outside);
    facets.into_iter().flat_map(outside).collect()
}

pub(super) fn check_count(path: &Path, count: usize) -> Checked<()> {
    if count > MAX_FACETS { path.refuse(format!("this needs more than {MAX_FACETS} polygons")) } else { Ok(()) }
}

/// The tree of `facets`, whose polygons are numbered in order. Slivers too thin to have a plane are left out.
pub(super) fn compile(path: &Path, facets: &[Facet]) -> Checked<Option<Arc<Tree>>> {
    check_count(path, facets.len())?;
    let numbered = facets.iter().zip(0..);
    let polygons: Vec<_> = numbered.filter_map(|(facet, id)| Polygon::new(id, facet.points.clone()).ok()).collect();
    let tree = (!polygons.is_empty()).then(|| Tree::compile(polygons).map(Arc::new));
    tree.transpose().map_err(|error| path.mistake(error))
}

/// Facets as a renderer takes them.
#[derive(Clone, Debug)]
pub(super) struct Mesh {
    pub drawing: Arc<Drawing>,
    pub surfaces: Arc<[Surface]>,
}

impl Mesh {
    pub fn new(facets: Vec<Facet>) -> Self {
        let mut colours: Vec<Colour> = facets.iter().map(|facet| facet.colour).collect();
        colours.sort_unstable();
        colours.dedup();
        let faces = facets.into_iter().map(|facet| Face {
            surface: colours.binary_search(&facet.colour).unwrap_or_default() as u16,
            vertices: facet.points,
            uvs: Vec::new(),
        });
        let drawing = Arc::new(Drawing { faces: faces.collect() });
        Self { drawing, surfaces: colours.into_iter().map(Surface::Plain).collect() }
    }
}
