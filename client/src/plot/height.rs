//! The height of the feet against time.

use doorstep_replay::{Sample, Track};

use super::path::{Sign, spread, weight};
use super::reported;
use super::svg::{Area, Pixel, Svg, graduations, round_step};

/// Draws the chart in `pixels`: left, top, width and height.
pub fn draw(svg: &mut Svg, pixels: [f64; 4], tracks: &[&Track]) {
    let [left, top, width, height] = pixels;
    let point = |sample: &Sample| [f64::from(sample.tick), sample.position.origin.z.to_f64(), 0.0];
    let ours = tracks.iter().flat_map(|track| &track.samples).map(point);
    let reported = tracks.iter().flat_map(|track| &track.reported);
    let theirs = reported.map(|report| [report.tick.into(), report.theirs.origin.z.to_f64(), 0.0]);
    let Area { min: [first, low], max: [last, high] } = Area::around(ours.chain(theirs));
    let (ticks, margin) = ((last - first).max(1.0), (0.1 * (high - low)).max(0.5));
    let (low, high) = (low - margin, high + margin);
    let across = |tick: f64| left + 8.0 + (tick - first) / ticks * (width - 16.0);
    let down = |z: f64| top + (high - z) / (high - low) * height;

    svg.text("heading", [left, top - 8.0], "Height of the feet in metres, by tick (30 a second)");
    for (z, label) in graduations(low, high, round_step((high - low) / 6.0)) {
        svg.lines("grid", [[[left, down(z)], [left + width, down(z)]]]);
        svg.text("end", [left - 6.0, down(z) + 4.0], &label);
    }
    for (tick, label) in graduations(first, last, round_step(ticks / 14.0).max(1.0)) {
        svg.lines("grid", [[[across(tick), top], [across(tick), top + height]]]);
        svg.text("middle", [across(tick), top + height + 15.0], &label);
    }
    svg.clipped(pixels, |svg| {
        for (number, track) in tracks.iter().enumerate() {
            let at = |sample: &Sample| [across(sample.tick.into()), down(sample.position.origin.z.to_f64())];
            let walks = track.samples.chunk_by(|_, next| !next.arrived);
            let lines = walks.map(|walk| extremes(&walk.iter().map(at).collect::<Vec<_>>()));
            let weight = weight(number, tracks.len(), ticks > 8.0 * width);
            svg.lines(&format!("walk t{number}{weight}"), lines);
            let transits = track.samples.windows(2).filter(|pair| pair[0].position.cell != pair[1].position.cell);
            let chosen = |wanted: fn(&Sample) -> bool| track.samples.iter().filter(|sample| wanted(sample)).collect();
            let signs: [(Sign, Vec<&Sample>); 3] = [
                (Sign::Transit, transits.map(|pair| &pair[1]).collect()),
                (Sign::Block, chosen(|sample| sample.blocked)),
                (Sign::Mark, chosen(|sample| sample.marked)),
            ];
            for (sign, samples) in signs {
                let places = samples.into_iter().map(|sample| (at(sample), ())).collect();
                spread(places, 9.0, 120 / tracks.len()).into_iter().for_each(|(at, ())| sign.draw(svg, at, number));
            }
            reported::draw_on_chart(svg, track, |tick, feet| [across(tick.into()), down(feet[2])]);
        }
    });
}

/// The highest and the lowest point of each column of pixels, in their order.
fn extremes(line: &[Pixel]) -> Vec<Pixel> {
    let mut kept = Vec::new();
    for column in line.chunk_by(|a, b| a[0].floor() == b[0].floor()) {
        let by_height = |a: &&Pixel, b: &&Pixel| a[1].total_cmp(&b[1]);
        let mut ends: Vec<Pixel> =
            column.iter().min_by(by_height).into_iter().chain(column.iter().max_by(by_height)).copied().collect();
        ends.sort_by(|a, b| a[0].total_cmp(&b[0]));
        ends.dedup();
        kept.extend(ends);
    }
    kept
}
