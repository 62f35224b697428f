//! The hash by which a recording recognises a landblock. Recordings store it, so what a version covers never changes.
//!
//! It covers numbers as loaded, not bytes, so line endings and the layout of a DAT file do not matter. Colours,
//! textures and names are left out.

use super::{Behaviour, Contents, EnvCell, StaticObject};
use crate::bsp::Tree;
use crate::geometry::{Plane, Sphere};
use crate::math::Hasher;

/// The digest of version 1 of the rules.
pub(super) fn first(contents: &Contents) -> u64 {
    let mut hasher = Hasher::default();
    hasher.list(contents.terrain.as_slice(), |hasher, terrain| {
        hasher.list(terrain.heights(), |hasher, &height| hasher.number(height));
        hasher.list(terrain.wet(), |hasher, &wet| hasher.word(wet));
    });
    hasher.list(&contents.buildings, |hasher, building| {
        object(hasher, &building.shell);
        hasher.list(&building.portals, |hasher, portal| {
            hasher.word(u32::from(portal.cell) << 16 | u32::from(portal.portal))
        });
    });
    hasher.list(&contents.objects, object);
    hasher.list(&contents.cells, cell);
    hasher.list(&contents.first_objects, |hasher, first| {
        let pick_sphere = first.object.placed_pick_sphere().unwrap_or_default();
        match first.object.behaviour {
            Behaviour::None => hasher.word(0_u8),
            Behaviour::Item => hasher.word(1_u8),
            Behaviour::Door { starts_open, open_shift } => {
                hasher.word(2 + u8::from(starts_open));
                hasher.vector(pick_sphere.centre + open_shift);
            }
        }
        hasher.word(first.object.cell().0);
        object(hasher, &first.placed());
        sphere(hasher, &pick_sphere);
        if let Some(mechanism) = &first.mechanism {
            first.object.hash_settings(hasher);
            mechanism.hash_into(hasher);
        }
    });
    hasher.list(&contents.faults, |hasher, fault| hasher.word(fault.cell.map_or(0, |cell| cell.0)));
    // Version 1 has no hollows, so their count is left out to keep its digests.
    for hollow in &contents.hollows {
        hasher.list(&hollow.volume.planes, plane);
        hasher.word(hollow.is_shell);
    }
    hasher.finish().max(1)
}

/// The `first` digest, with what that leaves out: the bounds of parts, scenery, and which cells are left over.
pub(super) fn extended(first: u64, contents: &Contents) -> u64 {
    let mut hasher = Hasher::default();
    hasher.word(first);
    hasher.list(&contents.scenery, |hasher, scenery| {
        object(hasher, &scenery.object);
        hasher.number(scenery.scale);
    });
    let objects = (contents.buildings.iter().map(|building| &building.shell))
        .chain(&contents.objects)
        .chain(contents.scenery.iter().map(|scenery| &scenery.object))
        .chain(contents.cells.iter().flat_map(|cell| &cell.objects));
    let models = objects.map(|object| &object.model).chain(contents.first_objects.iter().map(|first| &first.model));
    for part in models.flat_map(|model| &model.parts) {
        sphere(&mut hasher, &part.bound);
    }
    for cell in &contents.leftover_cells {
        hasher.word(cell.0);
    }
    hasher.finish().max(1)
}

fn cell(hasher: &mut Hasher, cell: &EnvCell) {
    hasher.word(cell.id.0);
    hasher.frame(&cell.frame);
    hasher.word(cell.shape.tree.as_deref().map_or(0, Tree::digest));
    hasher.list(&cell.shape.volume.planes, plane);
    hasher.list(&cell.portals, |hasher, portal| {
        hasher.word(portal.to.unwrap_or(u16::MAX));
        hasher.word(portal.faces_inward);
        plane(hasher, &portal.plane);
    });
    hasher.list(&cell.visible, |hasher, &index| hasher.word(index));
    hasher.word(cell.seen_outside);
    hasher.list(&cell.objects, object);
}

fn object(hasher: &mut Hasher, object: &StaticObject) {
    hasher.frame(&object.frame);
    hasher.list(&object.model.parts, |hasher, part| {
        hasher.word(part.tree.as_deref().map_or(0, Tree::digest));
        hasher.frame(&part.frame);
        hasher.number(part.scale);
        hasher.vector(part.bounds.min);
        hasher.vector(part.bounds.max);
    });
    hasher.list(&object.model.cylinders, |hasher, cylinder| {
        hasher.vector(cylinder.base);
        hasher.number(cylinder.radius);
        hasher.number(cylinder.height);
    });
    hasher.list(&object.model.spheres, sphere);
    if object.model.solid_throughout {
        hasher.word(true);
    }
}

fn plane(hasher: &mut Hasher, plane: &Plane) {
    hasher.vector(plane.normal);
    hasher.number(plane.d);
}

fn sphere(hasher: &mut Hasher, sphere: &Sphere) {
    hasher.vector(sphere.centre);
    hasher.number(sphere.radius);
}
