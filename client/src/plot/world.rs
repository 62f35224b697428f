//! The floor plans of a world with no run, and over them the ground that `reach` has found.

use doorstep_script::navigate::COARSE_SPACING;
use doorstep_sim::{LandblockId, Position, WorldSource};
use doorstep_tools::reach::{Answer, Floor, Standing};

use super::labels::Subject;
use super::layout::{self, GUTTERS};
use super::legend::{self, Key};
use super::path::Sign;
use super::storeys::{Ground, Storey};
use super::svg::{Area, Frame, Pixel, Svg};
use super::track::in_world;
use super::world_storeys::{self, is_on};
use super::{MARGIN, Plot, WIDTHS, plan};

/// The most storeys that get a plan.
const MAX_STOREYS: usize = 48;
/// A plan has at most this many corners, which is enough for a few thousand rooms.
const MAX_CORNERS: usize = 400_000;
/// The class of each kind of ground, and its words in the legend. Each is drawn over those before it.
const TINTS: [(&str, &str); 4] = [
    ("reached", "reached and left"),
    ("jumped-to", "only by jumping"),
    ("unreached", "unreached"),
    ("one-way", "one-way"),
];

/// Draws the storeys of some landblocks, and what a search from a start found on them.
pub fn draw_world(
    world: &dyn WorldSource,
    title: &str,
    landblocks: &[LandblockId],
    search: Option<(&Answer, Position)>,
) -> Plot {
    let ground = Ground::new(world);
    let (mut storeys, mut left_out) = (Vec::new(), 0);
    for &id in landblocks {
        if storeys.len() < MAX_STOREYS {
            storeys.extend(world_storeys::find(&ground, id, search));
        } else {
            left_out += 1;
        }
    }
    let shapes: Vec<_> = storeys.iter().map(|storey| storey.area.shape()).collect();
    let panels = layout::rows(&shapes, WIDTHS.1 - 2.0 * MARGIN);
    let width = panels.iter().map(|panel| panel[0] + panel[2] + 2.0 * MARGIN).fold(WIDTHS.0, f64::max);

    let mut svg = Svg::default();
    svg.text("title", [MARGIN, 28.0], title);
    let found =
        TINTS.into_iter().map(|(class, words)| (Key::Patch(class), words)).chain([(Key::Sign(Sign::Start), "start")]);
    let keys = search.map(|_| found.collect()).into_iter().chain([legend::plan_keys()]);
    let top = legend::draw_rows(&mut svg, [MARGIN, 52.0], width - 2.0 * MARGIN, keys);
    let mut bottom = top;
    for (number, [x, y, across, down]) in panels.into_iter().enumerate() {
        let (storey, frame) =
            (&storeys[number], Frame::fitting([MARGIN + x, top + y, across, down], storeys[number].area));
        svg.text("heading", [MARGIN + x, top + y - 8.0], &storey.title);
        let is_here = |at: &Position| is_on(&ground, &storeys, number, at);
        let floors: Vec<_> =
            search.iter().flat_map(|(answer, _)| &answer.floors).filter(|it| is_here(&it.corner)).collect();
        svg.clipped(frame.pixels, |svg| {
            let tint = |svg: &mut Svg, is_coarse| draw_floors(svg, &frame, &floors, is_coarse);
            plan::draw_tinted(svg, &frame, &ground, storey, MAX_CORNERS, tint);
            if let Some(search) = search {
                draw_findings(svg, &frame, search, is_here);
            }
        });
        plan::draw_scale(&mut svg, &frame, storey);
        bottom = top + y + down + GUTTERS.2;
    }
    if left_out > 0 {
        svg.text("note", [MARGIN, bottom + 8.0], &format!("Landblocks left out: {left_out}."));
        bottom += 16.0;
    }
    Plot {
        svg: svg.finish(title, [width, bottom + MARGIN]),
        storeys: storeys.into_iter().map(|Storey { title, .. }| title).collect(),
    }
}

/// Draws the floors of open country, or else the others.
fn draw_floors(svg: &mut Svg, frame: &Frame, floors: &[&Floor], is_coarse: bool) {
    let tint = |floor: &Floor| match floor.standing {
        Standing::Reached => usize::from(floor.by_jumping),
        Standing::Unreached => 2,
        Standing::OneWay => 3,
    };
    for (number, (class, _)) in TINTS.into_iter().enumerate() {
        let own = floors
            .iter()
            .filter(|floor| tint(floor) == number && (floor.size.y.floor() == COARSE_SPACING) == is_coarse);
        let outlines = own.map(|floor| {
            let ([x, y, z], [east, north, _]) =
                (in_world(floor.corner.cell.landblock(), floor.corner.origin.to_f64()), floor.size.to_f64());
            [[x, y, z], [x + east, y, z], [x + east, y + north, z], [x, y + north, z]]
        });
        let shown = outlines.filter(|outline| Area::around(*outline).meets(frame.area));
        svg.shapes(class, shown.map(|outline| outline.map(|corner| frame.pixel(corner))));
    }
}

/// The start, and a ring around each entity that is unreached or one-way.
fn draw_findings(
    svg: &mut Svg,
    frame: &Frame,
    (answer, start): (&Answer, Position),
    is_here: impl Fn(&Position) -> bool,
) {
    let pixel = |at: &Position| -> Pixel { frame.pixel(in_world(at.cell.landblock(), at.origin.to_f64())) };
    if is_here(&start) {
        Sign::Start.draw(svg, pixel(&start), 0);
    }
    for (words, entries) in [("unreached", &answer.unreached), ("one-way", &answer.one_way)] {
        for entry in entries.iter().filter(|entry| entry.entity.is_some() && is_here(&entry.position)) {
            svg.circle("finding", pixel(&entry.position), 6.0);
            svg.label(
                Subject::Mark,
                pixel(&entry.position),
                &format!("{}: {words}", entry.name.as_deref().unwrap_or_default()),
            );
        }
    }
}
