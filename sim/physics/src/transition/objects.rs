//! Testing the static objects and the objects in a cell.

use super::mode::Mode;
use super::state::{Surface, Transition};
use crate::geometry::Cylinder;
use crate::probe::Sink;
use crate::query::FOOT;
use crate::verdict::Verdict;
use crate::world::{CellId, CellRef, Flags, Object, ObjectId, Obstacle, PosedTree, Shapes, Solid, SolidKind};

impl<'w, S: Sink> Transition<'_, 'w, S> {
    /// The first objection of the things that the world registers in `cell`, oldest first, then of the objects that
    /// commands have put to rest there, and then of other bodies.
    #[inline(always)]
    pub fn test_objects(&mut self, cell: &CellRef<'w>) -> Verdict {
        let registered = self.queries.obstacles(self.around.view, cell);
        let mut verdict = self.test_obstacles(cell.id, self.trace.obstacles(cell, registered));
        if verdict == Verdict::Ok && self.around.objects.has_changes() {
            let resting = self.queries.resting_obstacles(self.around.view, self.around.objects, cell.id);
            verdict = self.test_obstacles(cell.id, resting);
        }
        if verdict == Verdict::Ok && self.around.others.len() > 0 { self.test_bodies(cell.id) } else { verdict }
    }

    /// The first objection of some obstacles of `cell`.
    #[inline(always)]
    fn test_obstacles(&mut self, cell: CellId, obstacles: &'w [Obstacle]) -> Verdict {
        let mut obstacles = obstacles.iter();
        // An object can move the body without objecting, by being stepped onto, so the box is made afresh after each.
        while obstacles.len() > 0 {
            let bounds = self.body.at_trial().bounds_in(cell);
            let Some(obstacle) = obstacles.find(|obstacle| obstacle.reach.meets(&bounds)) else { break };
            let verdict = self.test_object(cell, &obstacle.solid);
            if verdict != Verdict::Ok {
                return verdict;
            }
        }
        Verdict::Ok
    }

    /// The first objection of the players and the moving objects that are near.
    #[inline(never)]
    fn test_bodies(&mut self, cell: CellId) -> Verdict {
        for solid in self.around.others.iter() {
            if solid.reach.meets(&self.body.at_trial().bounds_in(solid.home)) {
                let verdict = self.test_object(cell, solid);
                if verdict != Verdict::Ok {
                    return verdict;
                }
            }
        }
        Verdict::Ok
    }

    /// The objection of one solid, by its flags and those of the moving body.
    #[inline(never)]
    #[doc(alias = "FindObjCollisions")]
    fn test_object(&mut self, cell: CellId, solid: &'w Solid) -> Verdict {
        let flags = solid.kind.flags();
        let is_passed = matches!((self.around.traveller, solid.kind),
            (Some(object), SolidKind::Object { id, .. }) if passes_through(object, id, flags));
        if is_passed
            || !solid.kind.can_be_met(self.around.objects)
            || self.is_camera() && flags.contains(Flags::CREATURE)
        {
            Verdict::Ok
        } else if flags.contains(Flags::STATIC) {
            let verdict = self.test_solid(cell, solid);
            if verdict != Verdict::Ok && !self.mode.is_step_down() {
                self.note_environment_hit();
            }
            verdict
        } else if flags.contains(Flags::ETHEREAL) || self.mover.ethereal {
            self.pass_through(cell, solid)
        } else {
            let verdict = self.test_solid(cell, solid);
            if verdict != Verdict::Ok && !self.mode.is_step_down() {
                self.note_touch(solid);
            }
            verdict
        }
    }

    fn note_touch(&self, solid: &Solid) {
        if let (Some(log), SolidKind::Object { id, flags, .. }) = (self.around.log, solid.kind) {
            let touched = &mut log.borrow_mut().touched;
            if !touched.is_full() && touched.iter().all(|&(other, _)| other != id) {
                touched.push((id, flags));
            }
        }
    }

    /// A body passes through an object if either is ethereal, and forgets its collision normal while they overlap.
    fn pass_through(&mut self, cell: CellId, solid: &'w Solid) -> Verdict {
        if !self.mode.is_step_down() {
            let outer = std::mem::replace(&mut self.mode, Mode::CheckRoom);
            if self.test_solid(cell, solid) != Verdict::Ok {
                self.response.collision_normal = None;
                self.note_touch(solid);
            } else if let SolidKind::Object { id, is_first: false, .. } = solid.kind
                && let Some(object) = self.around.objects.get(id)
                && object.box_holds(self.body.cell_id(), self.body.sphere(FOOT).centre)
            {
                self.note_touch(solid);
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
                if solid.kind.flags().contains(Flags::CREATURE) {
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

/// Whether `object` is not even tested against the object `other`, which has these `flags`.
#[inline]
#[doc(alias = "missile_ignore")]
pub(crate) fn passes_through(object: &Object, other: ObjectId, flags: Flags) -> bool {
    if object.id == other {
        return true;
    }
    if object.has_any(Flags::MISSILE) {
        let is_bystander =
            flags.contains(Flags::ETHEREAL) || object.target.is_some() && flags.contains(Flags::CREATURE);
        return is_bystander && object.target != Some(other);
    }
    // Whether two players with keys meet is a setting of the whole run.
    let are_players = match (object.has_any(Flags::PLAYER), flags.contains(Flags::PLAYER)) {
        (true, true) => true,
        (true, false) => other.player().is_some(),
        (false, true) => object.id.player().is_some(),
        (false, false) => false,
    };
    are_players && !(object.has_any(Flags::PLAYER_KILLER) && flags.contains(Flags::PLAYER_KILLER))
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
