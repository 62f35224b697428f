//! Positions that another client reported, each drawn beside ours and tied to it by a line.

use doorstep_replay::{ReportedPosition, Track};

use super::ground::{Point, feet};
use super::labels::Subject;
use super::path::spread;
use super::svg::{Frame, Pixel, Svg};

/// A plan or a chart shows at most this many of a track's reported positions without a remark, and as many with one.
const MAX_SHOWN: usize = 300;
/// A plan spells out at most this many remarks of a track.
const MAX_REMARKS: usize = 12;

/// Draws the positions that were reported while our body was on the plan. `holds` says which samples of each track are.
pub fn draw_on_plan(svg: &mut Svg, frame: &Frame, tracks: &[&Track], holds: &[Vec<bool>]) {
    for (track, holds) in tracks.iter().zip(holds) {
        let is_shown = |report: &ReportedPosition| track.index_at(report.tick).is_some_and(|index| holds[index]);
        let remarks = draw(svg, track, is_shown, |_, point| frame.pixel(point));
        for (at, remark) in remarks.into_iter().take(MAX_REMARKS) {
            svg.label(Subject::Report, at, remark);
        }
    }
}

/// Draws a track's reported positions on the chart of heights, where `pixel` places a tick and a point.
pub fn draw_on_chart(svg: &mut Svg, track: &Track, pixel: impl Fn(u32, Point) -> Pixel) {
    draw(svg, track, |_| true, pixel);
}

/// The diamond that stands for a reported position. It is filled if there is a remark on that.
pub fn draw_sign(svg: &mut Svg, [x, y]: Pixel, has_remark: bool) {
    let class = if has_remark { "reported labelled" } else { "reported" };
    svg.shapes(class, [[[x, y - 4.0], [x + 4.0, y], [x, y + 4.0], [x - 4.0, y]]]);
}

/// Draws the reported positions that `is_shown` accepts, and returns their remarks with the pixels that they are about.
fn draw<'t>(
    svg: &mut Svg,
    track: &'t Track,
    is_shown: impl Fn(&ReportedPosition) -> bool,
    pixel: impl Fn(u32, Point) -> Pixel,
) -> Vec<(Pixel, &'t str)> {
    let mut remarks = Vec::new();
    // Positions with a remark are thinned apart from the rest and drawn last, so that the rest never hide them.
    for has_remark in [false, true] {
        let chosen = track.reported.iter().filter(|report| report.remark.is_some() == has_remark && is_shown(report));
        let places = chosen.map(|report| (pixel(report.tick, feet(&report.theirs)), report)).collect();
        for (theirs, report) in spread(places, 5.0, MAX_SHOWN) {
            svg.lines("tie", [[pixel(report.tick, feet(&report.ours)), theirs]]);
            draw_sign(svg, theirs, has_remark);
            remarks.extend(report.remark.as_deref().map(|remark| (theirs, remark)));
        }
    }
    remarks
}
