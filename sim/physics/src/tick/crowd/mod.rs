//! Finds the players and moving objects that a body may run into. Objects at rest are found through their cells.
//!
//! The crowd is an index of a state's [active](State::active) objects. It is built when it is first asked, and then told
//! of each change, so nothing but that first survey costs by the size of the crowd. No answer depends on its history.

mod grid;
mod numbered;

use std::collections::{BTreeMap, BTreeSet};

use self::grid::Grid;
use self::numbered::{MAX_SPHERES, Numbered};
use super::State;
use crate::geometry::Sphere;
use crate::math::{Fx, Vec3, Wide};
use crate::rules::Switch;
use crate::transition::{Others, passes_through};
use crate::world::{CellSet, Flags, Mover, Object, ObjectId, Position, Shapes, Solid, View, prefetch};

/// A body is tested against at most this many others: the nearest.
const MAX_NEAREST: usize = 256;

#[derive(Clone, Debug, Default)]
pub(super) struct Crowd {
    /// The index matches the state. Until it does, changes are not noted.
    is_current: bool,
    /// The number of each active object's member, in order of turn.
    numbers: Vec<u32>,
    members: Vec<Member>,
    /// The numbers of the members that have left.
    spare: Vec<u32>,
    /// Where the members that are present stand.
    grid: Grid,
    /// How many members have each radius, and the greatest of those.
    radii: BTreeMap<Fx, u32>,
    widest: Fx,
    /// Each object that an order is about, with the body that has that order or had it last.
    followers: BTreeSet<(ObjectId, ObjectId)>,
    numbered: Numbered,
    /// The squared distances, ids and numbers of the members that were last found near.
    nearest: Vec<(Wide, ObjectId, u32)>,
    /// The members that were last chosen as obstacles, in the order of testing.
    chosen: Vec<u32>,
    /// Each member's shapes. They are posed when the member is first chosen after it has moved.
    solids: Vec<Solid>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Member {
    id: ObjectId,
    /// The object's place among the active ones.
    turn: u32,
    /// The radius of a circle which the body stays within, whichever way it faces.
    radius: Fx,
    followed: Option<ObjectId>,
    is_posed: bool,
}

/// Keeping up with the state.
impl Crowd {
    /// Says that the state has changed in ways that the crowd was not told of.
    #[inline]
    pub fn forget(&mut self) {
        self.is_current = false;
    }

    /// Call this before a tick or a command, and after objects have [left](Self::left) in the middle of one.
    #[inline]
    pub fn begin(&mut self, view: &View<'_>, state: &State) {
        if !view.rules().has(Switch::NearestPlayers) {
            self.numbered.survey(state);
        }
    }

    /// Surveys the state, unless the crowd has kept up with it.
    #[inline]
    pub fn catch_up(&mut self, view: &View<'_>, state: &State) {
        if !self.is_current {
            self.survey(view, state);
        }
    }

    #[inline(never)]
    fn survey(&mut self, view: &View<'_>, state: &State) {
        self.numbers.clear();
        self.members.clear();
        self.spare.clear();
        self.grid.clear();
        self.followers.clear();
        // Keeping the keys saves an allocation.
        self.radii.values_mut().for_each(|count| *count = 0);
        for (object, turn) in state.active().zip(0..) {
            let number = self.enrol(view, object, turn);
            self.numbers.push(number);
        }
        self.radii.retain(|_, count| *count > 0);
        self.widest = self.radii.keys().next_back().copied().unwrap_or_default();
        self.is_current = view.check().is_ok();
    }

    fn enrol(&mut self, view: &View<'_>, object: &Object, turn: u32) -> u32 {
        let (id, radius, followed) = (object.id, radius_of(view, object), object.steering.followed());
        let number = self.spare.pop().unwrap_or_else(|| {
            self.members.push(Member::default());
            self.members.len() as u32 - 1
        });
        self.members[number as usize] = Member { id, turn, radius, followed, is_posed: false };
        if self.solids.len() < self.members.len() {
            self.solids.push(Solid::of_body(id, &object.spec.mover, &object.body.position));
        }
        if object.present {
            self.grid.put(number, object.body.position.on_map());
        }
        *self.radii.entry(radius).or_default() += 1;
        self.widest = self.widest.max(radius);
        self.followers.extend(followed.map(|followed| (followed, id)));
        number
    }

    fn dismiss(&mut self, number: u32) {
        let Member { id, radius, followed, .. } = self.members[number as usize];
        self.grid.remove(number);
        self.spare.push(number);
        if let Some(followed) = followed {
            self.followers.remove(&(followed, id));
        }
        let count = self.radii.entry(radius).or_default();
        *count = count.saturating_sub(1);
        if *count == 0 {
            self.radii.remove(&radius);
            self.widest = self.radii.keys().next_back().copied().unwrap_or_default();
        }
    }

    /// Notes that the object in this `turn` is new among the active ones.
    pub fn joined(&mut self, view: &View<'_>, state: &State, turn: u32) {
        if self.is_current {
            let number = self.enrol(view, state.in_turn(turn), turn);
            self.numbers[turn as usize..].iter().for_each(|&later| self.members[later as usize].turn += 1);
            self.numbers.insert(turn as usize, number);
        }
    }

    /// Notes that the moving object in this `turn` is active no more, and that the last has taken its turn.
    pub fn left(&mut self, turn: u32) {
        if self.is_current {
            let number = self.numbers.swap_remove(turn as usize);
            self.dismiss(number);
            if let Some(&last) = self.numbers.get(turn as usize) {
                self.members[last as usize].turn = turn;
            }
        }
    }

    /// Notes that anything may have changed about the object in this `turn`.
    pub fn changed(&mut self, view: &View<'_>, state: &State, turn: u32) {
        if self.is_current {
            self.dismiss(self.numbers[turn as usize]);
            self.numbers[turn as usize] = self.enrol(view, state.in_turn(turn), turn);
        }
        self.begin(view, state);
    }

    /// Notes that the object in this `turn` has moved or turned.
    #[inline]
    pub fn moved(&mut self, turn: u32, to: &Position) {
        if self.is_current {
            let number = self.numbers[turn as usize];
            self.grid.put(number, to.on_map());
            self.members[number as usize].is_posed = false;
        }
    }
}

/// Questions.
impl Crowd {
    /// Fetches into the cache what the turns after `turn` will ask for. `ahead` says where the body is whose turn comes
    /// so many later.
    #[inline]
    pub fn prefetch<'p>(&self, turn: u32, ahead: impl Fn(usize) -> Option<&'p Position>) {
        if self.is_current
            && let (Some(at), Some(&number)) = (ahead(4), self.numbers.get(turn as usize + 4))
        {
            prefetch(&self.members[number as usize]);
            self.grid.prefetch(number, at.on_map());
        }
    }

    /// The others that `object` may meet when it tries to move by `offset`.
    #[inline]
    pub fn near_move(&mut self, view: &View<'_>, state: &State, object: &Object, offset: Vec3) -> Others<'_> {
        if meets_nobody(state, object) {
            return Others::all(&[]);
        }
        // Slides and steps take a body aside from where it aims, but not this far.
        let travel = offset.max_abs() * 2 + object.mover().foot.radius;
        self.near(view, state, object, &object.body.position, travel)
    }

    /// The others, as they are now, that `object` may meet within `travel` metres of `from`.
    pub fn near(&mut self, view: &View<'_>, state: &State, object: &Object, from: &Position, travel: Fx) -> Others<'_> {
        self.chosen.clear();
        if !meets_nobody(state, object) {
            self.catch_up(view, state);
            if view.rules().has(Switch::NearestPlayers) {
                self.choose_nearest(view, state, object, from, travel);
            } else {
                self.choose_numbered(view, state, object, from);
            }
        }
        Others::among(&self.solids, &self.chosen)
    }

    /// Calls `each`, in no fixed order, for every active object that is present and may reach into `solid`.
    pub fn visit_near<'s>(
        &mut self,
        view: &View<'_>,
        state: &'s State,
        solid: &Solid,
        mut each: impl FnMut(&'s Object),
    ) {
        self.catch_up(view, state);
        let centre = Position::new(solid.home, solid.reach.centre()).on_map();
        let radius = (solid.reach.max - solid.reach.min).horizontal().length() / 2 + self.widest;
        self.grid.visit(centre, radius + Fx::ONE, |number| {
            let object = state.in_turn(self.members[number as usize].turn);
            if object.present {
                each(object);
            }
        });
    }

    /// The bodies whose orders are about the object `id`, in order of id.
    pub fn followers_of(&mut self, view: &View<'_>, state: &State, id: ObjectId) -> Vec<ObjectId> {
        self.catch_up(view, state);
        let listed = self.followers.range((id, ObjectId(0))..=(id, ObjectId(u32::MAX))).map(|&(_, follower)| follower);
        let follows = |follower: &Object| follower.steering.followed() == Some(id);
        listed.filter(|&follower| state.active_object(follower).is_some_and(follows)).collect()
    }

    /// Adds a member to the obstacles, unless nothing of it is solid. Says whether it did.
    #[inline]
    fn choose(&mut self, view: &View<'_>, state: &State, number: u32) -> bool {
        let member = &mut self.members[number as usize];
        if !member.is_posed {
            let Some(solid) = view.solid_of(state.in_turn(member.turn)) else { return false };
            (self.solids[number as usize], member.is_posed) = (solid, true);
        }
        self.chosen.push(number);
        true
    }

    fn choose_nearest(&mut self, view: &View<'_>, state: &State, object: &Object, from: &Position, travel: Fx) {
        let reach = width_of(&object.mover()) + travel;
        self.nearest.clear();
        self.grid.visit(from.on_map(), reach + self.widest, |number| {
            let Member { id, turn, radius, .. } = self.members[number as usize];
            if id == object.id {
                return;
            }
            let other = state.in_turn(turn);
            let at = &other.body.position;
            let is_joined = || are_cells_joined(view, (&object.mover(), from), (&other.mover(), at));
            let apart = from.cell.point_from(at.cell, at.origin) - from.origin;
            if apart.horizontal().length_squared() <= (reach + radius).squared()
                && is_obstacle(state, object, other)
                && (is_one_space(from, at) || is_joined())
            {
                self.nearest.push((apart.length_squared(), id, number));
            }
        });
        self.nearest.sort_unstable();
        for place in 0..self.nearest.len().min(MAX_NEAREST) {
            self.choose(view, state, self.nearest[place].2);
        }
    }

    /// Version 1 of the rules tests the spheres of each body from the lowest up, and stops counting within a body.
    fn choose_numbered(&mut self, view: &View<'_>, state: &State, object: &Object, from: &Position) {
        let (numbered, mut room) = (std::mem::take(&mut self.numbered), MAX_SPHERES);
        for turn in numbered.around(from).filter(|&turn| is_obstacle(state, object, state.in_turn(turn))) {
            let number = self.numbers[turn as usize];
            self.members[number as usize].is_posed = false;
            if room > 0
                && self.choose(view, state, number)
                && let Shapes::Spheres(spheres) = &mut self.solids[number as usize].shapes
            {
                spheres.sort_unstable_by_key(|sphere| (sphere.centre.z, sphere.centre, sphere.radius));
                spheres.truncate(room);
                room -= spheres.len();
            }
        }
        self.numbered = numbered;
    }
}

/// Whether `object` is a player among players who pass through each other.
#[inline]
fn meets_nobody(state: &State, object: &Object) -> bool {
    !state.solid_players && state.objects.moving().is_empty() && object.id.player().is_some()
}

/// Whether `object` is tested against `other`. Two players meet only in a run with solid players.
#[inline]
fn is_obstacle(state: &State, object: &Object, other: &Object) -> bool {
    let can_meet = if object.id.player().is_some() && other.id.player().is_some() {
        state.solid_players && !other.spec.mover.ethereal
    } else {
        !other.flags().contains(Flags::MISSILE) && !passes_through(object, other.id, other.flags())
    };
    other.present && other.id != object.id && can_meet
}

/// Whether both are in one cell, or both outdoors.
fn is_one_space(first: &Position, second: &Position) -> bool {
    first.cell == second.cell || !(first.cell.is_indoor() || second.cell.is_indoor())
}

/// Whether portals lead from one body's cell to the other's, between the two, so that they can touch. Dungeons overlap
/// each other in space, and the land too.
pub fn are_cells_joined(view: &View<'_>, first: (&Mover, &Position), second: (&Mover, &Position)) -> bool {
    // The search starts indoors, since from outdoors it finds no way into a building of another landblock.
    let ((inner, from), (outer, to)) = if first.1.cell.is_indoor() { (first, second) } else { (second, first) };
    if is_one_space(from, to) {
        return true;
    }
    let centre = inner.foot_at(from).centre;
    let other = outer.foot_at(to).moved(from.cell.offset_of(to.cell));
    let mut cells = CellSet::default();
    cells.search(view, from.cell, &[Sphere { centre, radius: (other.centre - centre).length() + other.radius }]);
    cells.cells().iter().any(|cell| cell.id == to.cell || !(cell.id.is_indoor() || to.cell.is_indoor()))
}

/// The radius of a circle that `object` stays within, however it turns in the ticks to come.
fn radius_of(view: &View<'_>, object: &Object) -> Fx {
    let may_tilt = object.rotation.is_some() || object.spin != Vec3::ZERO || object.flags().contains(Flags::ALIGN_PATH);
    let mover = object.mover();
    let height = |sphere: Sphere| if may_tilt { sphere.centre.z.abs() } else { Fx::ZERO };
    let of_spheres = width_of(&mover) + height(mover.foot).max(mover.head.map_or(Fx::ZERO, height));
    view.model(object.shape).map_or(of_spheres, |model| of_spheres.max(model.reach(may_tilt) * object.spec.scale))
}

/// How far the spheres of `mover` reach from its axis, whichever way it faces, or a little more.
#[inline]
fn width_of(mover: &Mover) -> Fx {
    let of_sphere = |sphere: Sphere| sphere.centre.horizontal().max_abs() * 2 + sphere.radius;
    of_sphere(mover.foot).max(mover.head.map_or(Fx::ZERO, of_sphere))
}
