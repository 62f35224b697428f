//! Generated scenery, which is drawn as copies of a few meshes.

use doorstep_sim::Landblock;
use doorstep_sim::looks::Appearance;
use glam::{Affine3A, Vec3};

use crate::space::{scalar, transform};

/// One mesh of one of the world's models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PartKey {
    pub model: u32,
    pub part: usize,
}

/// Where each part of a landblock's scenery stands. A part grows about its own origin, which stays where it is.
pub fn plantings(landblock: &Landblock, appearance: &Appearance) -> Vec<(PartKey, Affine3A)> {
    let mut plantings = Vec::new();
    for (_, scenery) in landblock.scenery() {
        let (model, grown) = (scenery.object.model.id, Affine3A::from_scale(Vec3::splat(scalar(scenery.scale))));
        let Some(parts) = appearance.scenery_models.get(&model) else { continue };
        plantings.extend(parts.iter().enumerate().map(|(part, drawn)| {
            (PartKey { model, part }, transform(&scenery.object.frame.place(&drawn.frame)) * grown)
        }));
    }
    plantings
}
