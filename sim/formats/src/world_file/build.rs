//! Puts a plan together: terrain, then cells and shells, then what stands in them.

use std::sync::Arc;

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::world::{
    self, BuildingPortal, CELL_SIZE, CellId, LANDBLOCK_SIZE, Model, Owner, Position, StaticObject,
};

use super::facets::{Mesh, compile};
use super::fixture::Fixture;
use super::mistake::{Checked, Path, THINNEST, shown};
use super::models::Made;
use super::paint::Paint;
use super::plan::{Building, Land, Layout, Place, Plan};
use super::shell::Shell;
use super::site::{FLOOR_LIFT, Setting, Site, Subject};
use super::spaces::Spaces;
use super::things::Catalogue;
use super::{cells, fixtures, land, mechanisms};
use crate::Colour;

const MAX_BUILDINGS: usize = 256;
/// A shell keeps this far inside its land cell: a body's radius. At a landblock's border the game finds no way in
/// from the other side.
const CELL_MARGIN: Fx = Fx::lit("0.5");

/// Adds `plan` to `site`, and gives the start.
pub(super) fn build(site: &mut Site, plan: &Plan) -> Checked<Option<Position>> {
    let root = Path::default();
    if world::LandblockId::at(plan.landblock.grid().0, plan.landblock.grid().1).is_none() {
        return root.key("landblock").refuse("neither byte of a landblock can be 0xFF");
    }
    let from_nothing = site.base.is_none() && site.lots.is_empty();
    if plan.terrain.is_some() && !from_nothing {
        return root.key("terrain").refuse("a world with a base or raw landblocks has their terrain, and no other");
    }
    let needs_ground = from_nothing && (plan.layout.rooms.is_empty() || !plan.buildings.is_empty());
    if let Some(land) = plan.terrain.as_ref().or(needs_ground.then_some(&Land::default())) {
        for (id, terrain, colours) in land::landblocks(plan.landblock, land)? {
            let lot = site.lots.entry(id).or_default();
            (lot.contents.terrain, lot.ground) = (Some(Box::new(terrain)), Some(Box::new(colours)));
        }
    }

    let catalogue = Catalogue::new(&plan.models)?;
    let mut first_room = None;
    for (path, building) in root.each("building", &plan.buildings, MAX_BUILDINGS)? {
        let middle = add_building(site, &path, plan, building, &catalogue)?;
        first_room = first_room.or(middle);
    }

    let spaces = Spaces::new(&root, &plan.layout, None, site.rules)?;
    let setting = Setting { landblock: plan.landblock, origin: Vec3::ZERO, heading: Angle::ZERO, spaces: &spaces };
    let fixtures = fixtures::of_layout(&root, &plan.layout)?;
    add_cells(site, &root, &setting, &plan.layout, &fixtures, None)?;
    for fixture in fixtures {
        if spaces.all.iter().all(|space| cells::share_of(&fixture, space).is_empty()) {
            add_as_object(site, &setting, fixture)?;
        }
    }
    catalogue.furnish(site, &root, &setting, &plan.layout)?;
    mechanisms::wire_up(site)?;

    let middle = Place::at(Fx::int(LANDBLOCK_SIZE / 2), Fx::int(LANDBLOCK_SIZE / 2));
    match (&plan.start, first_room.or(middle_of_first_room(site, &setting))) {
        (Some(start), _) => site.locate(&root.key("start"), &setting, start).map(Some),
        (None, None) if from_nothing => site.locate(&root, &setting, &middle).map(Some),
        (None, room) => Ok(room),
    }
}

fn middle_of_first_room(site: &mut Site, setting: &Setting<'_>) -> Option<Position> {
    let area = setting.spaces.rooms().first()?.area;
    let place = Place { z: Some(area.min.z), ..Place::at(area.centre().x, area.centre().y) };
    site.locate(&Path::default(), setting, &place).ok()
}

/// Gives the middle of its first room.
fn add_building(
    site: &mut Site,
    path: &Path,
    plan: &Plan,
    building: &Building,
    catalogue: &Catalogue<'_>,
) -> Checked<Option<Position>> {
    let at = plot(site, path, plan, &building.place)?;
    let landblock = at.cell.landblock();
    let wall = path.within("wall", building.wall, THINNEST, Fx::int(2))?;
    let spaces = Spaces::new(path, &building.layout, Some(wall), site.rules)?;
    let setting = Setting { landblock, origin: at.origin, heading: at.heading, spaces: &spaces };
    let frame = setting.frame();
    let ground = |point| site.ground(landblock, frame.to_parent(point)).map_or(-FLOOR_LIFT, |z| z - at.origin.z);
    let (shell, fixtures) =
        (Shell::new(path, building, &spaces, ground)?, fixtures::of_layout(path, &building.layout)?);
    let outside = shell.exposed(path, &spaces, &fixtures, ground)?;
    let first = add_cells(site, path, &setting, &building.layout, &fixtures, building.timber)?;

    site.add_hollows(landblock, &frame, &shell.hollows);
    let solid = [&shell.facets[..], &outside[..]].concat();
    check_fit(path, at.cell, solid.iter().flat_map(|facet| &facet.points).map(|&point| frame.to_parent(point)))?;
    let model = compile(path, &solid)?.map_or_else(Model::default, |tree| Model::of_tree(0, tree));
    let portals = spaces.all.iter().zip(first.index()..).flat_map(|(space, cell)| {
        let exits = space.portals.iter().zip(0..).filter(|(way, _)| way.to.is_none());
        exits.map(move |(_, portal)| BuildingPortal { cell, portal })
    });
    let rooms = shell.boxes.iter().filter(|&&(space, _)| space < spaces.rooms().len()).map(|&(_, area)| area);
    let paint = Paint::of_shell(&rooms.collect::<Vec<_>>(), &shell.roofs, building, &spaces.holes);
    let drawn = [paint.apply([shell.facets, shell.trim].concat()), outside].concat();

    let lot = site.lot_at(&at);
    let owner = Owner::Building(landblock, lot.contents.buildings.len() as u32);
    let shell = StaticObject { model: Arc::new(model), frame };
    lot.contents.buildings.push(world::Building { shell, portals: portals.collect() });
    site.draw(path, Subject::Known(owner), at.cell, frame, Mesh::new(drawn))?;
    catalogue.furnish(site, path, &setting, &building.layout)?;
    Ok(middle_of_first_room(site, &setting))
}

/// Where a building's frame lies, in a land cell that has no building yet.
fn plot(site: &mut Site, path: &Path, plan: &Plan, place: &Place) -> Checked<Position> {
    let origin = path.point("at", Vec3::new(place.x, place.y, place.z.unwrap_or_default()))?;
    let (path, cell) = (path.key("at"), place.cell.unwrap_or(plan.landblock.cell(1)));
    let mut at = site.outdoors(&path, Position { cell, origin, heading: place.heading })?;
    if place.z.is_none() {
        at.origin.z = site.ground(at.cell.landblock(), at.origin).unwrap_or_default() + FLOOR_LIFT;
    }
    let is_here =
        |other: &world::Building| at.cell.rehome(other.shell.frame.origin).is_some_and(|(cell, _)| cell == at.cell);
    if site.lot_at(&at).contents.buildings.iter().any(is_here) {
        let rule = format!("the game keeps one to each {CELL_SIZE} m square");
        return path.refuse(format!("land cell {} already has a building, and {rule}", at.cell));
    }
    Ok(at)
}

fn check_fit(path: &Path, home: CellId, points: impl Iterator<Item = Vec3> + Clone) -> Checked<()> {
    let (bounds, (column, row)) = (Aabb::around(points.clone()), home.grid());
    for (name, square, from, to) in [("x", column, bounds.min.x, bounds.max.x), ("y", row, bounds.min.y, bounds.max.y)]
    {
        let edge = Fx::int(square % 8 * CELL_SIZE);
        let (least, most) = (edge + CELL_MARGIN, edge + Fx::int(CELL_SIZE) - CELL_MARGIN);
        if points.clone().next().is_some() && (from < least || to > most) {
            return path.key("at").refuse(format!(
                "the game makes a building solid only in the {CELL_SIZE} m land cell under its origin, {home}: \
                 its walls and roofs must keep to {name} {least} to {most} there, but run from {} to {}",
                shown(from),
                shown(to),
            ));
        }
    }
    Ok(())
}

/// Adds a layout's cells, and gives the id of the first.
fn add_cells(
    site: &mut Site,
    path: &Path,
    setting: &Setting<'_>,
    layout: &Layout,
    fixtures: &[Fixture],
    timber: Option<Colour>,
) -> Checked<CellId> {
    let spaces = setting.spaces;
    let earlier = site.lot(setting.landblock).into_iter().flat_map(|lot| &lot.contents.cells);
    let first = earlier.map(|cell| cell.id.index() + 1).max().unwrap_or(CellId::FIRST_INDOOR);
    if usize::from(first) + spaces.all.len() > 0xFFFE {
        return path.refuse(format!("landblock {} has no more cell ids", setting.landblock));
    }
    let (first, frame) = (setting.landblock.cell(first), setting.frame());
    for (index, space) in spaces.all.iter().enumerate() {
        let room = &layout.rooms[space.room];
        let (mut walls, mut fitted) = (cells::walls(space, room), Vec::new());
        for fixture in fixtures.iter().filter(|fixture| fixture.bounds.meets(&space.area)) {
            walls.retain(|wall| !fixture.hides(wall));
            fitted.extend(cells::share_of(fixture, space));
        }
        let cell = cells::cell(spaces, index, first, frame, &[&walls[..], &fitted[..]].concat())?;
        let paint = if index == space.room {
            Paint::of_room(&space.area, room, &spaces.holes, timber)
        } else {
            Paint::of_opening(&space.area)
        };
        let mesh = Mesh::new([paint.apply(walls), fitted].concat());
        site.draw(&space.path, Subject::Known(Owner::Cell(cell.id)), cell.id, frame, mesh)?;
        let contents = &mut site.lots.entry(setting.landblock).or_default().contents;
        if index != space.room {
            contents.openings.insert(cell.id);
        } else if let Some(name) = &room.name {
            contents.room_names.insert(cell.id, name.clone());
        }
        contents.cells.push(cell);
    }
    site.add_hollows(setting.landblock, &frame, fixtures.iter().flat_map(|fixture| &fixture.hollows));
    site.warnings.0.extend(spaces.doorways());
    Ok(first)
}

/// A fixture that is in none of its layout's rooms is an object, of whichever cell holds its middle.
fn add_as_object(site: &mut Site, setting: &Setting<'_>, mut fixture: Fixture) -> Checked<()> {
    let middle = fixture.bounds.centre();
    let at = site.locate(&fixture.path, setting, &Place { z: Some(middle.z), ..Place::at(middle.x, middle.y) })?;
    if (fixture.bounds.max - middle).horizontal().max_abs() > Fx::int(LANDBLOCK_SIZE) {
        return fixture.path.refuse(format!("outdoors, nothing can be more than {} m long", 2 * LANDBLOCK_SIZE));
    }
    fixture.facets.iter_mut().flat_map(|facet| &mut facet.points).for_each(|point| *point -= middle);
    let model = compile(&fixture.path, &fixture.facets)?.map_or_else(Model::default, |tree| Model::of_tree(0, tree));
    site.add_object(&fixture.path, &at, &Made::new(model, fixture.facets))
}
