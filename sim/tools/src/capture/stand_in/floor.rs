//! A floor under a path: each point of it is as high as the nearest point of the path.

use doorstep_physics::math::{Fx, MAX_COORDINATE, Vec3};

/// The two ends of a straight piece of floor that the client walked along. They are the same for a single point.
pub(super) type Segment = [Vec3; 2];

/// Heights that differ by no more than this are of one level floor, in metres.
const LEVEL: Fx = Fx::lit("0.02");
/// The lines of a floor's grid are at least this far apart, in metres.
const LEAST_SPACING: Fx = Fx::lit("0.4");
/// A floor's grid has about this many lines each way at most.
const MAX_LINES: i32 = 14;

/// The polygons of a floor that reaches `margin` beyond `segments` on every side. Their corners run anticlockwise.
pub(super) fn under(segments: &[Segment], margin: Fx) -> Vec<Vec<Vec3>> {
    let ends = || segments.iter().flatten();
    let Some((low, high)) = ends().map(|end| end.z).min().zip(ends().map(|end| end.z).max()) else { return Vec::new() };
    if ends().any(|end| end.max_abs() + margin > MAX_COORDINATE) {
        return Vec::new();
    }
    let [xs, ys] = [0, 1].map(|axis| grid_lines(ends().map(|end| end.to_array()[axis]).collect(), margin));
    if high - low <= LEVEL {
        return vec![rectangle([xs[0], xs[xs.len() - 1]], [ys[0], ys[ys.len() - 1]], low)];
    }
    let column = |&x: &Fx| ys.iter().map(|&y| Vec3::new(x, y, height_at(segments, x, y))).collect::<Vec<_>>();
    let grid: Vec<_> = xs.iter().map(column).collect();
    let mut polygons = Vec::new();
    for columns in grid.windows(2) {
        for (west, east) in columns[0].windows(2).zip(columns[1].windows(2)) {
            let corners = [west[0], east[0], east[1], west[1]];
            if corners.iter().all(|corner| corner.z == corners[0].z) {
                polygons.push(corners.into());
            } else {
                polygons.extend([vec![corners[0], corners[1], corners[2]], vec![corners[0], corners[2], corners[3]]]);
            }
        }
    }
    polygons
}

fn rectangle([west, east]: [Fx; 2], [south, north]: [Fx; 2], z: Fx) -> Vec<Vec3> {
    [(west, south), (east, south), (east, north), (west, north)].map(|(x, y)| Vec3::new(x, y, z)).into()
}

/// Lines through the ends of the segments, where the floor bends, and one more `margin` beyond them on each side.
fn grid_lines(mut lines: Vec<Fx>, margin: Fx) -> Vec<Fx> {
    lines.sort_unstable();
    let (first, last) = (lines[0], lines[lines.len() - 1]);
    let spacing = LEAST_SPACING.max((last - first) / MAX_LINES);
    lines.dedup_by(|line, kept| *line - *kept < spacing);
    [first - margin].into_iter().chain(lines).chain([last + margin]).collect()
}

/// The height of the point of the segments that is nearest to `x`, `y` as seen from above.
fn height_at(segments: &[Segment], x: Fx, y: Fx) -> Fx {
    let point = Vec3::new(x, y, Fx::ZERO);
    let nearest = segments.iter().map(|&[from, to]| {
        let (span, offset) = ((to - from).horizontal(), point - from.horizontal());
        let share = if span.max_abs() > LEVEL { offset.dot(span) / span.dot(span) } else { Fx::ZERO };
        let on_segment = from + (to - from) * share.clamp(Fx::ZERO, Fx::ONE);
        ((on_segment.horizontal() - point).length_squared(), on_segment.z)
    });
    nearest.min().map_or(Fx::ZERO, |(_, z)| z)
}
