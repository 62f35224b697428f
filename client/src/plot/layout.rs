//! Sets panels of different shapes in rows, each panel as large as its row allows.

use super::labels::Rectangle;

/// The room to the left of a panel for its axis, above it for its title, and below it for its other axis.
pub const GUTTERS: (f64, f64, f64) = (42.0, 26.0, 26.0);
/// A row takes no further panel if that would make it lower than this, in pixels.
const LEAST_HEIGHT: f64 = 300.0;
const GREATEST_HEIGHT: f64 = 640.0;
/// A panel's width over its height stays within these, so that its title and its scale fit.
const SHAPES: (f64, f64) = (0.8, 3.4);

/// Panels whose widths over their heights are `shapes`, in rows at most `width` wide. Their gutters start at the origin.
pub fn rows(shapes: &[f64], width: f64) -> Vec<Rectangle> {
    let (left, above, below) = GUTTERS;
    let shapes: Vec<_> = shapes.iter().map(|shape| shape.clamp(SHAPES.0, SHAPES.1)).collect();
    let height_of = |row: &[f64]| (width - left * row.len() as f64) / row.iter().sum::<f64>();
    let (mut panels, mut rest, mut top, mut greatest) = (Vec::new(), &shapes[..], 0.0, GREATEST_HEIGHT);
    while !rest.is_empty() {
        let count = (2..=rest.len()).take_while(|&count| height_of(&rest[..count]) >= LEAST_HEIGHT).last().unwrap_or(1);
        let (row, later) = rest.split_at(count);
        let (height, mut x) = (height_of(row).min(greatest).floor(), 0.0);
        for shape in row {
            panels.push([x + left, top + above, (shape * height).floor(), height]);
            x += left + (shape * height).floor();
        }
        // A last row that is not full keeps near the size of the one before it.
        (rest, top, greatest) = (later, top + above + height + below, (1.25 * height).min(GREATEST_HEIGHT));
    }
    panels
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn panels_keep_their_shapes_and_stay_within_the_width() {
        let shapes = [1.0, 1.0, 3.0, 1.0, 0.9];
        for (panel, shape) in rows(&shapes, 1088.0).into_iter().zip(shapes) {
            assert!((panel[2] / panel[3] - shape).abs() < 0.01 && panel[3] >= LEAST_HEIGHT, "{panel:?}");
            assert!(panel[0] + panel[2] <= 1088.0, "{panel:?}");
        }
    }
}
