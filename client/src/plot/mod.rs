//! A picture of one or two runs: the path over the floor plan, storey by storey, and height against time.

mod capture;
mod height;
mod labels;
mod layout;
mod legend;
mod panel;
mod path;
mod plan;
mod reported;
mod storeys;
mod svg;
mod track;
mod world;
mod world_storeys;

use doorstep_sim::WorldSource;

pub use self::capture::track_of_capture;
use self::layout::GUTTERS;
pub use self::panel::{Panel, panels};
pub use self::storeys::Ground;
use self::storeys::MAX_STOREYS;
use self::svg::{Frame, Svg};
pub use self::track::{Track, Tracker, in_world};
pub use self::world::draw_world;

/// A picture is as wide as its plans need, within these, in pixels.
const WIDTHS: (f64, f64) = (720.0, 1120.0);
const MARGIN: f64 = 16.0;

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
    let shapes: Vec<_> = storeys.iter().map(|storey| storey.area.shape()).collect();
    let panels = layout::rows(&shapes, WIDTHS.1 - 2.0 * MARGIN);
    let width = panels.iter().map(|panel| panel[0] + panel[2] + 2.0 * MARGIN).fold(WIDTHS.0, f64::max);

    let mut svg = Svg::default();
    svg.text("title", [MARGIN, 28.0], title);
    let top = legend::draw(&mut svg, [MARGIN, 52.0], width - 2.0 * MARGIN, tracks);
    let ((left, above, below), mut bottom) = (GUTTERS, top);
    for (storey, [x, y, across, down]) in storeys.iter().zip(panels) {
        let frame = Frame::fitting([MARGIN + x, top + y, across, down], storey.area);
        svg.text("heading", [MARGIN + x, top + y - 8.0], &storey.title);
        panel::draw(&mut svg, &frame, Some(&ground), storey, tracks);
        bottom = top + y + down + below;
    }
    if left_out > 0 {
        svg.text("note", [MARGIN, bottom + 8.0], &format!("Storeys left out: {left_out}. Use --ticks to see them."));
        bottom += 16.0;
    }
    let chart = [MARGIN + left, bottom + above, width - 2.0 * MARGIN - left, 150.0];
    height::draw(&mut svg, chart, tracks);
    let svg = svg.finish(title, [width, chart[1] + chart[3] + below + MARGIN]);
    Plot { svg, storeys: storeys.into_iter().map(|storey| storey.title).collect() }
}
