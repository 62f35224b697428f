//! Testing the objects, entities and other bodies in a cell.

use super::mode::Mode;
use super::state::{Surface, Transition};
use crate::geometry::{Cylinder, Sphere};
use crate::probe::Sink;
use crate::verdict::Verdict;
use crate::world::{CellId, CellRef, EntityKind, Owner, PosedTree, Shapes, Solid, SolidKind};

impl<'w, S: Sink> Transition<'_, 'w, S> {
    /// The first objection of the things registered in `cell`, oldest first, and then of other bodies.
    #[inline(always)]
    pub fn test_objects(&mut self, cell: &CellRef<'w>) -> Verdict {
        let registered = self.queries.obstacles(self.around.view, cell);
        let mut obstacles = self.trace.obstacles(cell, registered).iter();
        // An object can move the body without objecting, by being stepped onto, so the box is made afresh after each.
        while obstacles.len() > 0 {
            let bounds = self.body.at_trial().bounds_in(cell.id);
            let Some(obstacle) = obstacles.find(|obstacle| obstacle.reach.meets(&bounds)) else { break };
            let verdict = self.test_object(cell.id, &obstacle.solid);
            if verdict != Verdict::Ok {
                return verdict;
            }
        }
        if self.around.crowd.is_empty() { Verdict::Ok } else { self.test_crowd(cell.id) }
    }

    #[inline(never)]
    fn test_crowd(&mut self, cell: CellId) -> Verdict {
        // Nothing can stand on a body, so only the probes care whether a foot that seeks ground meets one. An
        // ethereal body is asked another question.
        if !S::LISTENS && !self.mover.ethereal && matches!(self.mode, Mode::StepDown { .. } | Mode::Land { .. }) {
            return Verdict::Ok;
        }
        for neighbour in self.around.crowd {
            let sphere = Sphere {
                centre: self.body.cell_id().point_from(neighbour.cell, neighbour.sphere.centre),
                ..neighbour.sphere
            };
            let apart = (sphere.centre - self.body.trial.position.origin).horizontal();
            if apart.length_squared() > (sphere.radius + self.body.foot_radius()).squared()
                && self.body.at_trial().is_symmetric()
            {
                continue;
            }
            let surface = Surface { cell, owner: Owner::Body(neighbour.player), part: 0 };
            let verdict = self.unless_ethereal(|this| this.test_creature(surface, &sphere));
            if verdict != Verdict::Ok {
                return verdict;
            }
        }
        Verdict::Ok
    }

    #[inline(never)]
    fn test_object(&mut self, cell: CellId, solid: &'w Solid) -> Verdict {
        match solid.kind {
            SolidKind::Static => {
                let verdict = self.test_solid(cell, solid);
                if verdict != Verdict::Ok && !self.mode.is_step_down() {
                    self.note_environment_hit();
                }
                verdict
            }
            SolidKind::Entity(_, EntityKind::Character) if self.is_camera() => Verdict::Ok,
            SolidKind::Entity(..) if !solid.is_present(self.around.entities) => Verdict::Ok,
            SolidKind::Entity(..) => self.unless_ethereal(|this| this.test_solid(cell, solid)),
        }
    }

    /// An ethereal body passes through what is not fixed, and forgets its collision normal while it does.
    fn unless_ethereal(&mut self, test: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        if !self.mover.ethereal {
            return test(self);
        }
        if !self.mode.is_step_down() {
            let outer = std::mem::replace(&mut self.mode, Mode::CheckRoom);
            if test(self) != Verdict::Ok {
                self.response.collision_normal = None;
            }
            self.mode = outer;
        }
        Verdict::Ok
    }

    /// The first objection of a solid's shapes, in stored order.
    #[inline(always)]
    fn test_solid(&mut self, cell: CellId, solid: &'w Solid) -> Verdict {
        let surface = |part| Surface { cell, owner: solid.owner, part };
        // Stepping onto one shape can take the body to another landblock before the next is tested.
        let offset = |this: &Self| this.body.cell_id().offset_of(solid.home);
        match &solid.shapes {
            Shapes::Trees(trees) => self.test_trees(cell, trees),
            Shapes::Cylinders(cylinders) => first_objection(cylinders, |cylinder, part| {
                let cylinder = Cylinder { base: cylinder.base + offset(self), ..*cylinder };
                self.test_cylinder(surface(part), &cylinder, &solid.frame.rotation)
            }),
            Shapes::Spheres(spheres) => first_objection(spheres, |sphere, part| {
                let sphere = sphere.moved(offset(self));
                if matches!(solid.kind, SolidKind::Entity(_, EntityKind::Character)) {
                    self.test_creature(surface(part), &sphere)
                } else {
                    self.test_sphere(surface(part), &sphere)
                }
            }),
        }
    }

    /// The first objection of some trees.
    #[inline(always)]
    pub fn test_trees(&mut self, cell: CellId, trees: &'w [PosedTree]) -> Verdict {
        for posed in trees {
            let verdict = self.test_tree(cell, posed);
            if verdict != Verdict::Ok {
                return verdict;
            }
        }
        Verdict::Ok
    }
}

/// Tests each shape with its number, up to the first that objects.
#[inline(always)]
fn first_objection<'w, T>(shapes: &'w [T], mut test: impl FnMut(&'w T, u16) -> Verdict) -> Verdict {
    for (part, shape) in shapes.iter().take(1 << u16::BITS).enumerate() {
        let verdict = test(shape, part as u16);
        if verdict != Verdict::Ok {
            return verdict;
        }
    }
    Verdict::Ok
}
