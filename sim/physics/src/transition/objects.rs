//! Testing the objects, entities and other bodies in a cell.

use super::state::{FOOT, HEAD, Mode, Space, Transition};
use crate::geometry::{Aabb, Cylinder};
use crate::math::Vec3;
use crate::probe::{CollisionPath, Meeting, Sink, Verdict};
use crate::world::{CellId, CellRef, EntityKind, Hit, Owner, Shapes, Solid, SolidKind};

/// One cylinder or sphere of an owner, tested on behalf of a cell.
#[derive(Clone, Copy)]
pub(super) struct Round {
    pub cell: CellId,
    pub owner: Owner,
    pub part: u16,
}

impl<'w, S: Sink> Transition<'_, 'w, S> {
    /// The first objection of the things registered in `cell`, oldest first, and then of other bodies.
    #[inline]
    pub fn test_objects(&mut self, cell: &CellRef<'w>) -> Verdict {
        let mut obstacles = self.around.view.obstacles(cell).iter();
        // An object can move the body without objecting, by being stepped onto, so the box is made afresh after each.
        while obstacles.len() > 0 {
            let bounds = self.bounds().moved(cell.id.offset_of(self.check.position.cell));
            let Some(obstacle) = obstacles.find(|obstacle| obstacle.reach.meets(&bounds)) else { break };
            let solid = &*obstacle.solid;
            self.near_objects = true;
            let verdict = match solid.kind {
                SolidKind::Static => self.test_static(cell.id, solid),
                SolidKind::Entity(_, EntityKind::Character) if self.viewer => Verdict::Ok,
                SolidKind::Entity(..) if !solid.is_present(self.around.entities) => Verdict::Ok,
                SolidKind::Entity(..) => self.unless_ethereal(|this| this.test_solid(cell.id, solid)),
            };
            if verdict != Verdict::Ok {
                return verdict;
            }
        }
        for neighbour in self.around.crowd {
            let sphere = neighbour.sphere.moved(self.check.position.cell.offset_of(neighbour.cell));
            let round = Round { cell: cell.id, owner: Owner::Body(neighbour.player), part: 0 };
            let verdict = self.unless_ethereal(|this| this.test_sphere(round, &sphere, true));
            if verdict != Verdict::Ok {
                return verdict;
            }
        }
        Verdict::Ok
    }

    /// A box around the body. Round things take the foot's radius for the head too, so it allows for either.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        let (foot, head) = (self.sphere(FOOT), self.sphere(HEAD));
        Aabb { min: foot.centre.zip(head.centre, Ord::min), max: foot.centre.zip(head.centre, Ord::max) }
            .grown(foot.radius.max(head.radius))
    }

    fn test_static(&mut self, cell: CellId, solid: &'w Solid) -> Verdict {
        let verdict = self.test_solid(cell, solid);
        if verdict != Verdict::Ok && self.mode != Mode::StepDown {
            self.note_environment_hit();
        }
        verdict
    }

    /// An ethereal body passes through what is not fixed, and forgets its collision normal while it does.
    fn unless_ethereal(&mut self, test: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        if !self.mover.ethereal {
            return test(self);
        }
        if self.mode != Mode::StepDown {
            let outer = std::mem::replace(&mut self.mode, Mode::Placement);
            if test(self) != Verdict::Ok {
                self.collision_normal = None;
            }
            self.mode = outer;
        }
        Verdict::Ok
    }

    /// The first objection of a solid's shapes, in stored order.
    pub fn test_solid(&mut self, cell: CellId, solid: &'w Solid) -> Verdict {
        let round = |part| Round { cell, owner: solid.owner, part };
        let offset = |this: &Self| this.check.position.cell.offset_of(solid.home);
        match &solid.shapes {
            Shapes::Trees(trees) => first_objection(trees, |posed, part| {
                self.test_tree(
                    cell,
                    (solid.owner, part),
                    &posed.tree,
                    Space { frame: &posed.frame, scale: posed.scale, home: solid.home },
                )
            }),
            Shapes::Cylinders(cylinders) => first_objection(cylinders, |cylinder, part| {
                let cylinder = Cylinder { base: cylinder.base + offset(self), ..*cylinder };
                self.test_cylinder(round(part), &cylinder, &solid.frame.rotation)
            }),
            Shapes::Spheres(spheres) => first_objection(spheres, |sphere, part| {
                let creature = matches!(solid.kind, SolidKind::Entity(_, EntityKind::Character));
                self.test_sphere(round(part), &sphere.moved(offset(self)), creature)
            }),
        }
    }

    /// Records that sphere `index` overlaps a round thing, whose surface there faces along `outward`.
    pub fn met_round(&mut self, round: Round, index: usize, outward: Vec3) {
        let how = match self.path() {
            CollisionPath::Placement | CollisionPath::PushOut => Meeting::Overlap,
            CollisionPath::CheckWalkable | CollisionPath::StepDown | CollisionPath::Land => Meeting::Ground,
            CollisionPath::InContact | CollisionPath::Airborne if index == FOOT => Meeting::Foot,
            CollisionPath::InContact | CollisionPath::Airborne => Meeting::Head,
        };
        let normal = outward.normalized().unwrap_or_default();
        self.met(round.cell, how, Hit { owner: round.owner, part: round.part, polygon: None, normal });
    }
}

#[inline]
fn first_objection<'w, T>(shapes: &'w [T], mut test: impl FnMut(&'w T, u16) -> Verdict) -> Verdict {
    shapes
        .iter()
        .zip(0..=u16::MAX)
        .map(|(shape, part)| test(shape, part))
        .find(|&verdict| verdict != Verdict::Ok)
        .unwrap_or(Verdict::Ok)
}
