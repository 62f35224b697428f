//! The floor plans of a world with no run, and over them what `reach` has found.

use doorstep_script::navigate::{COARSE_SPACING, LandmarkKind};
use doorstep_sim::{LandblockId, Owner, Position, WorldSource};
use doorstep_tools::diagnose::{counted, walkable_polygons};
use doorstep_tools::reach::{Entry, Floor, Reach, Reachability};

use super::floors::{self, is_nearest, is_out_of_sight};
use super::ground::{Ground, feet, in_world};
use super::labels::Subject;
use super::layout::{self, GUTTERS};
use super::legend::{self, Key};
use super::path::Sign;
use super::plan::{self, Extras, LiveObjects, TintLayer};
use super::svg::{Area, Frame, Svg};
use super::{MARGIN, Plot, WIDTHS};

/// The most storeys that get a plan.
const MAX_STOREYS: usize = 48;
/// A plan has at most this many corners, which is enough for a few thousand rooms.
const MAX_CORNERS: usize = 400_000;
/// The class of each kind of ground, and its words in the legend. Each is drawn over the ones before it.
const TINTS: [(&str, &str); 4] = [
    ("reached", "reached and left"),
    ("jumped-to", "only by jumping, or on an assumption"),
    ("unreached", "unreached"),
    ("one-way", "one-way"),
];

/// Draws the storeys of some landblocks, and what a search from a start found on them.
pub fn draw_world(
    world: &dyn WorldSource,
    title: &str,
    landblocks: &[LandblockId],
    search: Option<(&Reach, Position)>,
) -> Plot {
    let (ground, answer, start) = (Ground::new(world), search.map(|search| search.0), search.map(|search| search.1));
    let faults = answer.map(faults).unwrap_or_default();
    let notable: Vec<_> = faults.iter().map(|(entry, _)| entry.position).chain(start).collect();
    let (mut storeys, mut left_out) = (Vec::new(), 0);
    for &id in landblocks {
        if storeys.len() < MAX_STOREYS {
            storeys.extend(floors::storeys_of(&ground, id, &notable));
        } else {
            left_out += 1;
        }
    }
    let shapes: Vec<_> = storeys.iter().map(|storey| storey.area.shape()).collect();
    let panels = layout::rows(&shapes, WIDTHS.1 - 2.0 * MARGIN);
    let width = panels.iter().map(|panel| panel[0] + panel[2] + 2.0 * MARGIN).fold(WIDTHS.0, f64::max);

    let mut svg = Svg::default();
    let top = draw_heading(&mut svg, title, answer, width);
    let mut bottom = top;
    let extras = Extras { objects: LiveObjects { tracks: &[], ticks: 0..=0 }, corners: MAX_CORNERS };
    for (number, [x, y, across, down]) in panels.into_iter().enumerate() {
        let storey = &storeys[number];
        let frame = Frame::fitting([MARGIN + x, top + y, across, down], storey.area);
        svg.text("heading", [MARGIN + x, top + y - 8.0], &storey.title);
        let is_here = |at: &Position| is_nearest(&ground, &storeys, number, at);
        let faults: Vec<_> = faults.iter().copied().filter(|(entry, _)| is_here(&entry.position)).collect();
        let floors: Vec<_> = (answer.iter().flat_map(|answer| &answer.floors))
            .filter(|floor| is_here(&floor.corner) && !is_out_of_sight(&ground, storey, &floor.corner))
            .filter(|floor| answer.is_some_and(|answer| is_listed(answer, floor)))
            .collect();
        svg.clipped(frame.pixels, |svg| {
            plan::draw(svg, &frame, &ground, storey, &extras, |svg, layer| {
                if layer == TintLayer::OverFloors {
                    tint_unreached_rooms(svg, &frame, &ground, &faults);
                }
                tint_floors(svg, &frame, &floors, layer);
            });
            if let Some(start) = start.filter(is_here) {
                Sign::Start.draw(svg, frame.pixel(feet(&start)), 0);
            }
            faults.iter().for_each(|&(entry, fault)| draw_fault(svg, &frame, entry, fault));
        });
        plan::draw_scale(&mut svg, &frame, storey);
        bottom = top + y + down + GUTTERS.2;
    }
    if left_out > 0 {
        svg.text("note", [MARGIN, bottom + 8.0], &format!("Landblocks left out: {left_out}."));
        bottom += 16.0;
    }
    let svg = svg.finish(title, [width, bottom + MARGIN]);
    Plot { svg, storeys: storeys.into_iter().map(|storey| storey.title).collect() }
}

/// Draws the title, a warning if the search was incomplete, and the legend. Returns the height at which they end.
fn draw_heading(svg: &mut Svg, title: &str, answer: Option<&Reach>, width: f64) -> f64 {
    svg.text("title", [MARGIN, 28.0], title);
    let mut y = 52.0;
    if let Some(gave_up) = answer.map(|answer| answer.gave_up.len()).filter(|&count| count > 0) {
        let places = counted(gave_up as u64, "place");
        svg.text("warning", [MARGIN, y], &format!("The search is incomplete in {places}: more may be reachable."));
        y += 20.0;
    }
    let tints = TINTS.into_iter().map(|(class, words)| (Key::Patch(class), words));
    let search_keys = answer.map(|_| tints.chain([(Key::Sign(Sign::Start), "start")]).collect());
    legend::draw_rows(svg, [MARGIN, y], width - 2.0 * MARGIN, search_keys.into_iter().chain([legend::plan_keys()]))
}

/// All that the answer lists as wrong, each with the word for its fault.
fn faults(answer: &Reach) -> Vec<(&Entry, &'static str)> {
    let lists =
        [(&answer.unreached, "unreached"), (&answer.one_way, "one-way"), (&answer.unreached_ground, "unreached")];
    lists.into_iter().flat_map(|(entries, fault)| entries.iter().map(move |entry| (entry, fault))).collect()
}

/// Whether the answer's lists speak of `floor`. They leave out scraps of unreached floor, such as the top of a crate.
fn is_listed(answer: &Reach, floor: &Floor) -> bool {
    let cell = floor.corner.cell;
    let is_same_ground = |entry: &Entry| {
        let other = entry.position.cell;
        entry.object.is_none() && (other == cell || (!cell.is_indoor() && !other.is_indoor()))
    };
    floor.reachability != Reachability::Unreached
        || answer.unreached.iter().chain(&answer.unreached_ground).any(is_same_ground)
}

/// Tints the coarse strips of open country over the terrain, and all other strips over the floors.
fn tint_floors(svg: &mut Svg, frame: &Frame, floors: &[&Floor], layer: TintLayer) {
    let tint = |floor: &Floor| match floor.reachability {
        Reachability::Reached => usize::from(floor.by_jumping),
        Reachability::Assumed => 1,
        Reachability::Unreached => 2,
        Reachability::OneWay => 3,
    };
    let is_in_layer = |floor: &Floor| (floor.size.y.floor() == COARSE_SPACING) == (layer == TintLayer::OverTerrain);
    for (number, (class, _)) in TINTS.into_iter().enumerate() {
        let outlines = floors.iter().filter(|floor| tint(floor) == number && is_in_layer(floor)).map(|floor| {
            let ([x, y, z], [east, north, _]) = (feet(&floor.corner), floor.size.to_f64());
            [[x, y, z], [x + east, y, z], [x + east, y + north, z], [x, y + north, z]]
        });
        let shown = outlines.filter(|outline| Area::around(*outline).meets(frame.area));
        svg.shapes(class, shown.map(|outline| outline.map(|corner| frame.pixel(corner))));
    }
}

/// Tints the whole floor of each unreached room. One in which no body can stand has no strips to tint.
fn tint_unreached_rooms(svg: &mut Svg, frame: &Frame, ground: &Ground<'_>, faults: &[(&Entry, &str)]) {
    for (entry, _) in faults.iter().filter(|(entry, fault)| entry.kind == LandmarkKind::Room && *fault == "unreached") {
        let (id, index) = (entry.position.cell.landblock(), entry.position.cell.index());
        let Some(landblock) = ground.landblock(id) else { continue };
        let Some(cell) = landblock.cell(index) else { continue };
        let floors: Vec<_> = walkable_polygons(cell).map(|floor| floor.id).collect();
        let polygons = cell.shape.tree.iter().flat_map(|tree| tree.polygons()).filter(|it| floors.contains(&it.id()));
        let pixel = |&corner| frame.pixel(in_world(id, cell.frame.to_parent(corner).to_f64()));
        svg.shapes("unreached", polygons.map(|polygon| polygon.vertices().iter().map(pixel).collect::<Vec<_>>()));
    }
}

/// Rings and names something that is unreached or one-way. Its label takes the place of the plan's own.
fn draw_fault(svg: &mut Svg, frame: &Frame, entry: &Entry, fault: &str) {
    let (at, cell) = (frame.pixel(feet(&entry.position)), entry.position.cell);
    let name = entry.name.clone().unwrap_or_else(|| format!("{:04X}", cell.index()));
    let (owner, name) = match entry.object {
        Some(object) => (Some(Owner::Object(object)), name),
        None if entry.kind == LandmarkKind::Room => (Some(Owner::Cell(cell)), name),
        None => (None, format!("{:.0} m² of ground", entry.area)),
    };
    svg.circle("finding", at, 6.0);
    svg.label_of(owner, Subject::Fault, at, &format!("{name}: {fault}"));
}
