//! Pictures in SVG: of runs over their floor plans, with height against time, and of worlds with no run.

mod floors;
mod ground;
mod height;
mod labels;
mod layout;
mod legend;
mod path;
mod plan;
mod queries;
mod reported;
mod storeys;
mod svg;
mod visits;
mod world;

use doorstep_replay::Track;
use doorstep_sim::WorldSource;

pub use self::ground::{Ground, feet, in_world};
use self::layout::GUTTERS;
pub use self::plan::LiveObjects;
pub use self::queries::track_of_queries;
use self::svg::{Frame, Svg};
use self::visits::VisitedStorey;
pub use self::world::draw_world;

/// A picture is as wide as its plans need, within these, in pixels.
const WIDTHS: (f64, f64) = (720.0, 1120.0);
const MARGIN: f64 = 16.0;
/// The most storeys of a run that get a plan. Those on which least time was spent are left out.
const MAX_STOREYS: usize = 8;
/// The plan of a run has at most this many corners.
const MAX_CORNERS: usize = 16_000;

/// The most tracks that have a colour of their own.
pub const MAX_TRACKS: usize = 8;

/// A finished picture.
pub struct Plot {
    /// The document.
    pub svg: String,
    /// The title of each plan.
    pub storeys: Vec<String>,
}

/// Draws tracks over `world` and the `objects` that their run has changed. Each track comes with its name in the legend.
pub fn draw(world: &dyn WorldSource, title: &str, named_tracks: &[(String, Track)], objects: LiveObjects<'_>) -> Plot {
    let (ground, tracks) = (Ground::new(world), named_tracks.iter().map(|(_, track)| track).collect::<Vec<_>>());
    let (storeys, left_out) = visits::busiest_storeys(&ground, &tracks, MAX_STOREYS);
    let shapes: Vec<_> = storeys.iter().map(|visited| visited.storey.area.shape()).collect();
    let panels = layout::rows(&shapes, WIDTHS.1 - 2.0 * MARGIN);
    let width = panels.iter().map(|panel| panel[0] + panel[2] + 2.0 * MARGIN).fold(WIDTHS.0, f64::max);

    let (mut svg, extras) = (Svg::default(), plan::Extras { objects, corners: MAX_CORNERS });
    svg.text("title", [MARGIN, 28.0], title);
    let top = legend::draw(&mut svg, [MARGIN, 52.0], width - 2.0 * MARGIN, named_tracks);
    let ((left, above, below), mut bottom) = (GUTTERS, top);
    for (VisitedStorey { storey, holds }, [x, y, across, down]) in storeys.iter().zip(panels) {
        let frame = Frame::fitting([MARGIN + x, top + y, across, down], storey.area);
        svg.text("heading", [MARGIN + x, top + y - 8.0], &storey.title);
        svg.clipped(frame.pixels, |svg| {
            plan::draw(svg, &frame, &ground, storey, &extras, |_, _| {});
            path::draw(svg, &frame, &tracks, holds);
            reported::draw_on_plan(svg, &frame, &tracks, holds);
        });
        plan::draw_scale(&mut svg, &frame, storey);
        bottom = top + y + down + below;
    }
    if left_out > 0 {
        svg.text("note", [MARGIN, bottom + 8.0], &format!("Storeys left out: {left_out}. Use --ticks to see them."));
        bottom += 16.0;
    }
    let chart = [MARGIN + left, bottom + above, width - 2.0 * MARGIN - left, 150.0];
    height::draw(&mut svg, chart, &tracks);
    let svg = svg.finish(title, [width, chart[1] + chart[3] + below + MARGIN]);
    Plot { svg, storeys: storeys.into_iter().map(|visited| visited.storey.title).collect() }
}
