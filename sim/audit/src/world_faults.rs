//! The faults of a world that can be read off its lists: what is unreadable, and portals that lead nowhere.

use doorstep_physics::math::Vec3;
use doorstep_physics::world::{EnvCell, Landblock, Portal, Position};

use crate::finding::{WorldFault, WorldFaultKind};
use crate::geometry::opening;

/// The faults that can be read off a landblock's lists.
pub fn listed_faults(landblock: &Landblock) -> Vec<WorldFault> {
    let (id, contents) = (landblock.id(), landblock.contents());
    let mut faults: Vec<_> = (contents.faults.iter())
        .filter(|fault| !fault.cell.is_some_and(|cell| landblock.is_leftover(cell)))
        .map(|fault| WorldFault {
            room: None,
            kind: WorldFaultKind::Unreadable,
            position: Position::new(fault.cell.unwrap_or(id.cell(1)), Vec3::ZERO),
            evidence: fault.message.clone(),
        })
        .collect();
    for (cell, _) in landblock.cells_with_bounds() {
        faults.extend(cell.portals.iter().enumerate().filter_map(|portal| portal_fault(landblock, cell, portal)));
    }
    for (number, building) in contents.buildings.iter().enumerate() {
        let position = Position::new(id.cell(1), building.shell.frame.origin);
        let lost = building.portals.iter().filter(|portal| is_missing(landblock, portal.cell));
        faults.extend(lost.map(|portal| WorldFault {
            room: None,
            kind: WorldFaultKind::MissingCell,
            position: position.rehomed().unwrap_or(position),
            evidence: format!("building {number} opens into {}, which does not exist", id.cell(portal.cell)),
        }));
    }
    faults
}

/// Whether there is no such cell, as against one that could not be read.
fn is_missing(landblock: &Landblock, index: u16) -> bool {
    landblock.cell(index).is_none() && landblock.fault(landblock.id().cell(index)).is_none()
}

fn portal_fault(landblock: &Landblock, cell: &EnvCell, (number, portal): (usize, &Portal)) -> Option<WorldFault> {
    let (kind, beyond) = match portal.to {
        Some(index) if is_missing(landblock, index) => {
            (WorldFaultKind::MissingCell, format!("to {}, which does not exist", landblock.id().cell(index)))
        }
        None if landblock.terrain().is_none() => {
            (WorldFaultKind::NoTerrain, format!("outdoors, and landblock {} has no terrain", landblock.id()))
        }
        _ => return None,
    };
    let middle = opening(cell, portal).map_or(cell.frame.origin, |face| face.middle);
    let evidence = format!("portal {number} of {} leads {beyond}", cell.id);
    Some(WorldFault { room: None, kind, position: Position::new(cell.id, middle), evidence })
}
