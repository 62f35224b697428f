//! A picture of one or two runs: the path over the floor plan, storey by storey, and height against time.

mod height;
mod legend;
mod path;
mod plan;
mod reported;
mod storeys;
mod svg;
mod track;

use doorstep_sim::WorldSource;

use self::storeys::{Ground, Storey};
use self::svg::{Frame, Svg};
pub use self::track::{Track, Tracker};

const WIDTH: f64 = 1120.0;
const MARGIN: f64 = 16.0;
/// The room to the left of a panel for its axis, above it for its title, and below it for its other axis.
const GUTTERS: (f64, f64, f64) = (42.0, 26.0, 26.0);
/// The most storeys that get a plan. Those on which least happened are left out.
const MAX_STOREYS: usize = 8;

/// The most tracks that have a colour of their own.
pub const MAX_TRACKS: usize = 8;

/// A finished picture.
pub struct Plot {
    /// The document.
    pub svg: String,
    /// The title of each plan.
    pub storeys: Vec<String>,
}

/// Draws `tracks` over `world`.
pub fn draw(world: &dyn WorldSource, title: &str, tracks: &[Track]) -> Plot {
    let ground = Ground::new(world);
    let mut storeys = storeys::find(&ground, tracks);
    let left_out = storeys::keep_busiest(&mut storeys, MAX_STOREYS);
    let mut svg = Svg::default();
    svg.text("title", [MARGIN, 28.0], title);
    let mut top = legend::draw(&mut svg, [MARGIN, 52.0], WIDTH - 2.0 * MARGIN, tracks);
    // With an odd number of plans the widest comes first, and has a row to itself.
    let widest = storeys.iter().enumerate().rev().max_by(|a, b| a.1.area.size()[0].total_cmp(&b.1.area.size()[0]));
    if let Some((index, _)) = widest.filter(|_| storeys.len() % 2 == 1) {
        storeys[..=index].rotate_right(1);
    }
    let (first, rest) = storeys.split_at(storeys.len() % 2);
    for row in first.chunks(1).chain(rest.chunks(2)) {
        top = draw_row(&mut svg, top, &ground, row, tracks);
    }
    if left_out > 0 {
        svg.text("note", [MARGIN, top + 8.0], &format!("Storeys left out: {left_out}. Use --ticks to see them."));
        top += 16.0;
    }
    let (left, above, below) = GUTTERS;
    let chart = [MARGIN + left, top + above, WIDTH - 2.0 * MARGIN - left, 150.0];
    height::draw(&mut svg, chart, tracks);
    let svg = svg.finish(title, [WIDTH, chart[1] + chart[3] + below + MARGIN]);
    Plot { svg, storeys: storeys.into_iter().map(|storey| storey.title).collect() }
}

/// Draws plans side by side from `top` down, and gives where they end.
fn draw_row(svg: &mut Svg, top: f64, ground: &Ground<'_>, row: &[Storey], tracks: &[Track]) -> f64 {
    let (left, above, below) = GUTTERS;
    let slot = (WIDTH - 2.0 * MARGIN) / row.len() as f64;
    let width = slot - left;
    let tallest = row.iter().map(|storey| storey.area.aspect()).fold(0.0, f64::max);
    let height = (width * tallest).clamp(280.0, if row.len() == 1 { 560.0 } else { 460.0 }).round();
    for (storey, column) in row.iter().zip(0..) {
        let frame = Frame::fitting([MARGIN + slot * f64::from(column) + left, top + above, width, height], storey.area);
        svg.text("heading", [frame.pixels[0], top + above - 8.0], &storey.title);
        svg.clipped(frame.pixels, |svg| {
            plan::draw(svg, &frame, ground, storey);
            path::draw(svg, &frame, storey, tracks);
            reported::draw_on_plan(svg, &frame, storey, tracks);
        });
        plan::draw_scale(svg, &frame, storey);
    }
    top + above + height + below
}
