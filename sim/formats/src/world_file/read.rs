//! From the tables of a file to a [`Plan`]. Only the form is checked here: the builder checks the sense.

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::rules::{Rules, Switch};
use doorstep_physics::world::{LandblockId, Position};

use super::plan::*;
use super::table::{Read, Table, Value};

/// The newest version of the format. A file that names none is of version 1.
pub(super) const VERSION: u32 = 1;

const LAYOUT: &str =
    "room doorway window floor_opening ramp stairs block polygon prop character item door lever plate portal";
const DOOR_WORKINGS: &str = "lock opens_from by_hand resets_after activates";
const DIRECTIONS: [(&str, Direction); 4] =
    [("north", Direction::North), ("east", Direction::East), ("south", Direction::South), ("west", Direction::West)];
const SHAPES: &str = "box cylinder cone sphere offset colour";

pub(super) fn file(root: Value<'_>) -> Read<Table<'_>> {
    root.table(&format!("version base landblock start terrain model building {LAYOUT} raw"))
}

pub(super) fn plan(file: &Table<'_>, rules: Rules) -> Read<Plan> {
    let landblock = file.or("landblock", |value| value.whole().map(LandblockId), Plan::default().landblock)?;
    Ok(Plan {
        landblock,
        terrain: file.maybe("terrain", land)?,
        models: file.list("model", model)?,
        buildings: file.list("building", |value| building(value, rules))?,
        layout: layout(file, rules)?,
        start: file.maybe("start", |start| {
            if start.is_text() { location(start, rules) } else { place(&start.table("at heading")?, rules) }
        })?,
    })
}

fn location(value: Value<'_>, rules: Rules) -> Read<Place> {
    let text = value.text()?;
    let at: Position = text.parse().map_err(|error| value.misread(error))?;
    let drops_height =
        !rules.has(Switch::MapCoordinatesHaveHeight) && Position::from_map_coordinates(&text) == Some(at);
    Ok(Place {
        x: at.origin.x,
        y: at.origin.y,
        z: at.height().filter(|_| !drops_height),
        heading: at.heading,
        cell: Some(at.cell),
    })
}

fn point(value: Value<'_>) -> Read<Place> {
    value.ground_point().map(|(x, y, z)| Place { z, ..Place::at(x, y) })
}

fn place(table: &Table<'_>, rules: Rules) -> Read<Place> {
    let place = table.need("at", |at| if at.is_text() { location(at, rules) } else { point(at) })?;
    Ok(Place { heading: table.or("heading", |value| value.number().map(Angle::from_degrees), place.heading)?, ..place })
}

fn area(table: &Table<'_>, z: Span) -> Read<Aabb> {
    let (x, y) = (table.need("x", Value::span)?, table.need("y", Value::span)?);
    Ok(Aabb { min: Vec3::new(x[0], y[0], z[0]), max: Vec3::new(x[1], y[1], z[1]) })
}

fn land(value: Value<'_>) -> Read<Land> {
    let table = value.table("height rings rim colour hill bank level pond heights")?;
    let at = |table: &Table<'_>| table.need("at", |at| at.numbers("[x, y]"));
    let patch = |value: Value<'_>, key: &str| {
        let table = value.table(&format!("x y {key}"))?;
        let (x, y) = (table.need("x", Value::span)?, table.need("y", Value::span)?);
        Ok(Patch { x, y, amount: table.need(key, Value::number)? })
    };
    let rims = [("sea", Rim::Sea), ("cliff", Rim::Cliff), ("none", Rim::None)];
    Ok(Land {
        height: table.or("height", Value::number, Fx::ZERO)?,
        rings: table.or("rings", Value::whole, 0)?,
        rim: table.or("rim", |rim| rim.choice(&rims), Rim::default())?,
        colour: table.maybe("colour", Value::colour)?,
        hills: table.list("hill", |hill| {
            let hill = hill.table("at radius height")?;
            Ok(Hill {
                at: at(&hill)?,
                radius: hill.need("radius", Value::number)?,
                height: hill.need("height", Value::number)?,
            })
        })?,
        banks: table.list("bank", |bank| patch(bank, "height"))?,
        levels: table.list("level", |level| patch(level, "height"))?,
        ponds: table.list("pond", |pond| patch(pond, "depth"))?,
        grids: table.list("heights", |grid| {
            let grid = grid.table("at rows")?;
            Ok(Grid { at: at(&grid)?, rows: grid.need("rows", |rows| rows.list(|row| row.list(Value::number)))? })
        })?,
    })
}

fn building(value: Value<'_>, rules: Rules) -> Read<Building> {
    let table = value.table(&format!("at heading wall colour timber roof_colour roof {LAYOUT}"))?;
    let usual = Building::new(place(&table, rules)?, layout(&table, rules)?);
    Ok(Building {
        wall: table.or("wall", Value::number, usual.wall)?,
        colour: table.or("colour", Value::colour, usual.colour)?,
        timber: table.maybe("timber", Value::colour)?,
        roof_colour: table.or("roof_colour", Value::colour, usual.roof_colour)?,
        roofs: table.list("roof", roof)?,
        ..usual
    })
}

fn roof(value: Value<'_>) -> Read<Roof> {
    let table = value.table("x y ridge pitch")?;
    let over =
        table.get("x").or(table.get("y")).map(|_| Ok([table.need("x", Value::span)?, table.need("y", Value::span)?]));
    Ok(Roof {
        over: over.transpose()?,
        ridge_along_x: table.maybe("ridge", |ridge| ridge.choice(&[("x", true), ("y", false)]))?,
        pitch: table.maybe("pitch", Value::number)?,
    })
}

fn layout(table: &Table<'_>, rules: Rules) -> Read<Layout> {
    Ok(Layout {
        rooms: table.list("room", room)?,
        doorways: table
            .list("doorway", |value| opening(value, &format!("door open {DOOR_WORKINGS}"), Opening::doorway, rules))?,
        windows: table.list("window", |value| opening(value, "glazed", Opening::window, rules))?,
        floor_openings: table.list("floor_opening", |value| {
            let table = value.table("x y z")?;
            let (x, y) = (table.need("x", Value::span)?, table.need("y", Value::span)?);
            Ok(FloorOpening { x, y, z: table.maybe("z", Value::number)? })
        })?,
        ramps: table.list("ramp", |value| slope(value, ""))?,
        stairs: table.list("stairs", |value| slope(value, "steps"))?,
        blocks: table.list("block", |value| {
            let table = value.table("x y z colour")?;
            Ok(Block {
                space: area(&table, table.need("z", Value::span)?)?,
                colour: table.maybe("colour", Value::colour)?,
            })
        })?,
        polygons: table.list("polygon", sheet)?,
        props: table.list("prop", |value| prop(value, rules))?,
        characters: table.list("character", |value| object(value, "creature", rules))?,
        items: table.list("item", |value| object(value, "unlocks uses", rules))?,
        levers: table.list("lever", |value| object(value, "activates resets_after", rules))?,
        plates: table.list("plate", |value| object(value, "activates resets_after", rules))?,
        portals: table.list("portal", |value| object(value, "to", rules))?,
        doors: table.list("door", |value| door(value, rules))?,
    })
}

fn room(value: Value<'_>) -> Read<Room> {
    let table = value.table("name x y floor height colour floor_colour")?;
    let floor = table.or("floor", Value::number, Fx::ZERO)?;
    let usual = Room::new(area(&table, [floor, floor + table.or("height", Value::number, Fx::int(3))?])?);
    Ok(Room {
        name: table.maybe("name", Value::text)?,
        colour: table.or("colour", Value::colour, usual.colour)?,
        floor_colour: table.or("floor_colour", Value::colour, usual.floor_colour)?,
        ..usual
    })
}

fn opening(value: Value<'_>, more_keys: &str, usual: fn(Place) -> Opening, rules: Rules) -> Read<Opening> {
    let table = value.table(&format!("at width height sill {more_keys}"))?;
    let usual = usual(table.need("at", point)?);
    let of_door = ["open"].into_iter().chain(DOOR_WORKINGS.split(' ')).find_map(|key| Some((key, table.get(key)?)));
    if let (Some((key, value)), None) = (of_door, table.get("door")) {
        return Err(value.misread(format!("`{key}` is for a doorway with a `door`")));
    }
    Ok(Opening {
        width: table.or("width", Value::number, usual.width)?,
        height: table.or("height", Value::number, usual.height)?,
        sill: table.or("sill", Value::number, usual.sill)?,
        glazed: table.or("glazed", Value::flag, false)?,
        door: table.maybe("door", Value::text)?,
        open: table.or("open", Value::flag, false)?,
        workings: workings(&table, rules)?,
        ..usual
    })
}

fn workings(table: &Table<'_>, rules: Rules) -> Read<Workings> {
    if let (Some(side), None) = (table.get("opens_from"), table.get("lock")) {
        return Err(side.misread("`opens_from` is for a door with a `lock`"));
    }
    let names =
        |value: Value<'_>| if value.is_text() { value.text().map(|name| vec![name]) } else { value.list(Value::text) };
    Ok(Workings {
        lock: table.maybe("lock", Value::text)?,
        opens_from: table.maybe("opens_from", |side| side.choice(&DIRECTIONS))?,
        is_remote: !table.or("by_hand", Value::flag, true)?,
        resets_after: table.maybe("resets_after", Value::number)?,
        unlocks: table.maybe("unlocks", Value::text)?,
        uses: table.maybe("uses", Value::whole)?,
        activates: table.or("activates", names, Vec::new())?,
        to: table.maybe("to", |to| if to.is_text() { location(to, rules) } else { point(to) })?,
    })
}

fn slope(value: Value<'_>, more_keys: &str) -> Read<Slope> {
    let has_course = value.get("at").or(value.get("heading")).is_some();
    let keys = if has_course { "at heading width length count turn" } else { "x y up" };
    let table = value.table(&format!("{keys} z colour {more_keys}"))?;
    let z @ [bottom, top] = table.need("z", Value::span)?;
    let (space, up) = if has_course {
        let (half, length) = (table.need("width", Value::number)? / 2, table.need("length", Value::number)?);
        (Aabb { min: Vec3::new(-half, Fx::ZERO, bottom), max: Vec3::new(half, length, top) }, Direction::North)
    } else {
        (area(&table, z)?, table.need("up", direction)?)
    };
    let course = has_course.then(|| course(&table)).transpose()?;
    Ok(Slope {
        space,
        up,
        course,
        steps: table.maybe("steps", Value::whole)?,
        colour: table.maybe("colour", Value::colour)?,
    })
}

fn direction(value: Value<'_>) -> Read<Direction> {
    if value.number().is_ok() {
        return Err(
            value.misread("for any heading, give `at`, `heading`, `width` and `length` in place of `x`, `y` and `up`")
        );
    }
    value.choice(&DIRECTIONS)
}

fn course(table: &Table<'_>) -> Read<Course> {
    Ok(Course {
        at: table.need("at", |at| at.numbers("[x, y]"))?,
        heading: Angle::from_degrees(table.or("heading", Value::number, Fx::ZERO)?),
        count: table.or("count", Value::whole, 1)?,
        turn: table.or("turn", Value::number, Fx::ZERO)?,
    })
}

fn sheet(value: Value<'_>) -> Read<Sheet> {
    let table = value.table("points two_sided colour")?;
    Ok(Sheet {
        points: table.need("points", |points| points.list(Value::point))?,
        two_sided: table.or("two_sided", Value::flag, false)?,
        colour: table.maybe("colour", Value::colour)?,
    })
}

fn model(value: Value<'_>) -> Read<Model> {
    let table = value.table("name parts")?;
    let read_part = |value: Value<'_>| {
        part(&value.table(&format!("{SHAPES} solid"))?)?
            .ok_or_else(|| value.misread("a part needs `box`, `cylinder`, `cone` or `sphere`"))
    };
    Ok(Model { name: table.need("name", Value::text)?, parts: table.need("parts", |parts| parts.list(read_part))? })
}

fn part(table: &Table<'_>) -> Read<Option<Part>> {
    let round = |key| table.maybe(key, |value| value.numbers("[radius, height]"));
    let shapes = [
        table.maybe("box", Value::point)?.map(Shape::Box),
        round("cylinder")?.map(|[radius, height]| Shape::Cylinder(radius, height)),
        round("cone")?.map(|[radius, height]| Shape::Cone(radius, height)),
        table.maybe("sphere", Value::number)?.map(Shape::Sphere),
    ];
    match shapes.into_iter().flatten().collect::<Vec<_>>()[..] {
        [] => Ok(None),
        [shape] => Ok(Some(Part {
            shape,
            offset: table.or("offset", Value::point, Vec3::ZERO)?,
            colour: table.maybe("colour", Value::colour)?,
            solid: table.or("solid", Value::flag, true)?,
        })),
        _ => Err(table.misread("this has more than one shape: a [[model]] can have several")),
    }
}

fn form(table: &Table<'_>) -> Read<Option<Form>> {
    let Some(name) = table.maybe("model", Value::text)? else { return Ok(part(table)?.map(Form::Part)) };
    match SHAPES.split(' ').chain(["solid"]).find_map(|key| Some((key, table.get(key)?))) {
        Some((key, value)) => {
            Err(value.misread(format!("`{key}` cannot go with `model`: put it in the model's parts")))
        }
        None => Ok(Some(Form::Model(name))),
    }
}

fn prop(value: Value<'_>, rules: Rules) -> Read<Prop> {
    let table = value.table(&format!("at heading model {SHAPES} solid count step"))?;
    let count = table.or("count", Value::whole, 1)?;
    let (x, y, z) = if count > 1 { table.need("step", Value::ground_point)? } else { Default::default() };
    Ok(Prop {
        place: place(&table, rules)?,
        form: form(&table)?
            .ok_or_else(|| table.misread("a prop needs `box`, `cylinder`, `cone`, `sphere` or `model`"))?,
        count,
        step: Vec3::new(x, y, z.unwrap_or_default()),
    })
}

fn object(value: Value<'_>, more_keys: &str, rules: Rules) -> Read<Object> {
    let table = value.table(&format!("name at heading model {SHAPES} {more_keys}"))?;
    Ok(Object {
        name: table.need("name", Value::text)?,
        place: place(&table, rules)?,
        form: form(&table)?,
        colour: table.maybe("colour", Value::colour)?,
        creature: table.or("creature", Value::flag, false)?,
        workings: workings(&table, rules)?,
    })
}

fn door(value: Value<'_>, rules: Rules) -> Read<Door> {
    let table = value.table(&format!("name at heading width height open colour {DOOR_WORKINGS}"))?;
    let usual = Opening::doorway(place(&table, rules)?);
    Ok(Door {
        name: table.need("name", Value::text)?,
        place: usual.place,
        width: table.or("width", Value::number, usual.width)?,
        height: table.or("height", Value::number, usual.height)?,
        open: table.or("open", Value::flag, false)?,
        colour: table.maybe("colour", Value::colour)?,
        workings: workings(&table, rules)?,
    })
}
