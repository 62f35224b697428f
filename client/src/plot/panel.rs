//! The plan of one storey as a picture of its own, for a page that draws on top of it.

use serde::Serialize;

use super::layout::GUTTERS;
use super::storeys::{self, Ground, MAX_STOREYS, Storey};
use super::svg::{Frame, Svg};
use super::track::Track;

/// The width and height of the plan itself, in pixels.
const SIZE: [f64; 2] = [330.0, 310.0];
const MARGIN: f64 = 8.0;

/// One storey.
#[derive(Serialize)]
pub struct Panel {
    title: String,
    svg: String,
    /// Its width and height.
    size: [f64; 2],
    /// The pixel at which the corner of the world would be.
    origin: [f64; 2],
    /// Pixels a metre.
    scale: f64,
    /// For each track, the first and last tick of each stay on this storey.
    stays: Vec<Vec<[u32; 2]>>,
}

/// The busiest storeys of `tracks`. Without `floor_plans` they show the path alone.
pub fn panels(ground: &Ground<'_>, tracks: &[Track], floor_plans: bool) -> Vec<Panel> {
    let mut storeys = storeys::find(ground, tracks);
    storeys::keep_busiest(&mut storeys, MAX_STOREYS);
    let (left, _, below) = GUTTERS;
    let size = [left + SIZE[0] + MARGIN, MARGIN + SIZE[1] + below];
    let panel = |storey: Storey| {
        let (mut svg, frame) = (Svg::default(), Frame::fitting([left, MARGIN, SIZE[0], SIZE[1]], storey.area));
        draw(&mut svg, &frame, floor_plans.then_some(ground), &storey, tracks);
        Panel {
            svg: svg.finish(&storey.title, size),
            size,
            origin: frame.pixel([0.0; 3]),
            scale: frame.scale,
            stays: tracks.iter().zip(&storey.holds).map(|(track, holds)| stays(track, holds)).collect(),
            title: storey.title,
        }
    };
    storeys.into_iter().map(panel).collect()
}

/// Draws the tracks on `storey`, over its floor plan if `ground` is given.
pub(super) fn draw(svg: &mut Svg, frame: &Frame, ground: Option<&Ground<'_>>, storey: &Storey, tracks: &[Track]) {
    svg.clipped(frame.pixels, |svg| {
        if let Some(ground) = ground {
            super::plan::draw(svg, frame, ground, storey);
        }
        super::path::draw(svg, frame, storey, tracks);
        super::reported::draw_on_plan(svg, frame, storey, tracks);
    });
    super::plan::draw_scale(svg, frame, storey);
}

fn stays(track: &Track, holds: &[bool]) -> Vec<[u32; 2]> {
    let ticks: Vec<_> = track.samples.iter().zip(holds).filter(|(_, held)| **held).map(|(at, _)| at.tick).collect();
    ticks.chunk_by(|tick, next| tick + 1 == *next).map(|stay| [stay[0], stay[stay.len() - 1]]).collect()
}
