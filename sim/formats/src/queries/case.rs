//! Doorstep's own form of a query, which the reference cases have too. What a case expects is never read.

use doorstep_physics::geometry::Plane;
use doorstep_physics::transition::{Body, Contact, Mover};
use doorstep_physics::world::{CellId, Position, WALKABLE_NORMAL_Z};

use super::Query;
use crate::bounds;
use crate::json::{Field, Read};

pub(super) fn read(case: &Field<'_>, line: usize) -> Read<Query> {
    case.check_spelling(
        &["id", "cell", "from", "to", "velocity", "contact", "sliding_normal", "stationary_fall"],
        &["kind", "source", "expect"],
    )?;
    let cell = case.get("cell")?.cell()?;
    let body = Body {
        position: Position::new(cell, case.get("from")?.point()?),
        velocity: case.maybe("velocity", Field::point)?.unwrap_or_default(),
        contact: case.maybe("contact", |field| contact(field, cell))?,
        sliding_normal: case.maybe("sliding_normal", Field::point)?,
        stall: case.maybe("stationary_fall", |count| count.whole(2))?.unwrap_or(0),
    };
    let id = case.optional("id")?.map_or(line.into(), |id| id.value().clone());
    Ok(Query { id, line, mover: Mover::HUMAN, body, target: case.get("to")?.point()?, captured: None })
}

fn contact(field: &Field<'_>, body_cell: CellId) -> Read<Contact> {
    field.check_spelling(&["normal", "d", "cell", "walkable", "water"], &[])?;
    let plane = Plane { normal: field.get("normal")?.normal()?, d: field.get("d")?.number(bounds::plane_distance)? };
    Ok(Contact {
        plane,
        cell: field.maybe("cell", Field::cell)?.unwrap_or(body_cell),
        walkable: field.maybe("walkable", Field::flag)?.unwrap_or(plane.normal.z >= WALKABLE_NORMAL_Z),
        water: field.maybe("water", Field::flag)?.unwrap_or(false),
    })
}
