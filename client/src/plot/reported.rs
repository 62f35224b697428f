//! Positions that another client reported, each drawn beside ours and tied to it by a line.

use super::labels::Subject;
use super::path::spread;
use super::storeys::Storey;
use super::svg::{Frame, Pixel, Svg};
use super::track::{Point, Sample, Track};

/// A plan or a chart shows at most this many of a track's reported positions without a label, and as many with one.
const MAX_SHOWN: usize = 300;
/// It spells out at most this many labels.
const MAX_LABELS: usize = 12;

/// Draws those whose tick our body spent on `storey`.
pub fn draw_on_plan(svg: &mut Svg, frame: &Frame, storey: &Storey, tracks: &[Track]) {
    for (track, holds) in tracks.iter().zip(&storey.holds) {
        let labels = draw(svg, track, |index| holds[index], |_, feet| frame.pixel(feet));
        for (at, label) in labels.into_iter().take(MAX_LABELS) {
            svg.label(Subject::Report, at, label);
        }
    }
}

/// Draws them on the chart of heights, where `pixel` places a tick and a point.
pub fn draw_on_chart(svg: &mut Svg, track: &Track, pixel: impl Fn(u32, Point) -> Pixel) {
    draw(svg, track, |_| true, pixel);
}

/// The sign of one. It is filled if it has a label.
pub fn draw_sign(svg: &mut Svg, [x, y]: Pixel, labelled: bool) {
    let class = if labelled { "reported labelled" } else { "reported" };
    svg.shapes(class, [[[x, y - 4.0], [x + 4.0, y], [x, y + 4.0], [x - 4.0, y]]]);
}

/// Draws those whose sample `is_shown`, and gives the labels with their places.
fn draw<'t>(
    svg: &mut Svg,
    track: &'t Track,
    is_shown: impl Fn(usize) -> bool,
    pixel: impl Fn(u32, Point) -> Pixel,
) -> Vec<(Pixel, &'t str)> {
    let mut labels = Vec::new();
    // Those with a label are thinned apart from the rest and drawn last, so that the rest never hide them.
    for labelled in [false, true] {
        let chosen = track.reports().filter(|&(report, index)| report.label.is_some() == labelled && is_shown(index));
        let places = chosen.map(|(report, index)| (pixel(report.tick, report.feet()), (report, index))).collect();
        for (theirs, (report, index)) in spread(places, 5.0, MAX_SHOWN) {
            let Sample { tick, feet, .. } = track.samples[index];
            svg.lines("tie", [[pixel(tick, feet), theirs]]);
            draw_sign(svg, theirs, labelled);
            labels.extend(report.label.as_deref().map(|label| (theirs, label)));
        }
    }
    labels
}
