//! Which part of the physics a broken invariant points at. The invariants say whether anything is wrong, and this only
//! looks for the reason, in the move's events and in the surfaces around the body.

use doorstep_audit::{Inspector, Invariant, SurfaceName, TOLERANCE};
use doorstep_physics::geometry::{Plane, Sphere};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::probe::{Event, Verdict};
use doorstep_physics::world::{CellId, FLOOR_REACH, Hit, Owner, WALKABLE_NORMAL_Z};

use super::floors::{cell_polygon, walkable_polygons};
use super::nesting::{Node, nest};
use super::subject::{Subject, is_same_surface};
use super::words::{above, cells, surface_name};

/// Components of unit normals that differ by less than this agree.
const NORMAL_TOLERANCE: Fx = Fx::lit("0.001");

/// A likely reason why the physics went wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suspect {
    /// A short name for the reason, such as `local-plane`.
    pub kind: &'static str,
    /// The evidence and what it points at, in words.
    pub evidence: String,
}

/// The suspects, if the move with these `events` has left `subject` where an invariant is broken.
pub fn suspects_of_move(inspector: &mut Inspector, subject: &Subject<'_>, events: &[Event]) -> Vec<Suspect> {
    let Subject { objects, mover, body, .. } = subject;
    let move_events =
        &events[events.iter().rposition(|event| matches!(event, Event::Begin { .. })).unwrap_or(events.len())..];
    let path = move_events.iter().filter_map(|event| match event {
        Event::Begin { from: position, .. } | Event::SubStepEnd { position, .. } => {
            Some(position.origin_in(body.position.cell))
        }
        _ => None,
    });
    let violation = inspector
        .check(objects, mover, body)
        .or_else(|| inspector.check_path(objects, mover, body.position, &path.collect::<Vec<_>>()));
    violation.map_or_else(Vec::new, |found| suspects(inspector, subject, (found.invariant, found.surface), events))
}

/// The suspects for an `invariant` that `subject` breaks at `surface`, after a move with these `events`.
pub(super) fn suspects(
    inspector: &mut Inspector,
    subject: &Subject<'_>,
    (invariant, surface): (Invariant, Option<SurfaceName>),
    events: &[Event],
) -> Vec<Suspect> {
    let polygon = surface.and_then(|name| polygon_named(subject, name));
    let found = match invariant {
        Invariant::Overlap | Invariant::PassThrough => [
            skipped_cells(events),
            polygon.and_then(|hit| {
                untested_surface(subject, &hit, events).or_else(|| wrong_floor(inspector, subject, invariant, &hit))
            }),
        ],
        Invariant::Contact => [skipped_cells(events), wrong_plane(inspector, subject)],
        _ => [None, None],
    };
    found.into_iter().flatten().collect()
}

/// The polygon with this name, and its normal.
fn polygon_named(subject: &Subject<'_>, name: SurfaceName) -> Option<Hit> {
    let (_, corners) = subject.world.ask(|view| view.outline(subject.objects, &name.hit(Vec3::UP))).ok()??;
    name.polygon.and(Plane::of_vertices(&corners)).map(|plane| name.hit(plane.normal))
}

fn skipped_cells(events: &[Event]) -> Option<Suspect> {
    let mut skipped = Vec::new();
    find_skipped(&nest(events), &mut skipped);
    skipped.sort_unstable();
    skipped.dedup();
    let evidence = format!(
        "The cell set names {}, never tested although nothing had objected. The other cells are being skipped, so \
         their walls and floors cannot stop the body.",
        cells(&skipped)
    );
    (!skipped.is_empty()).then_some(Suspect { kind: "skipped-cells", evidence })
}

fn untested_surface(subject: &Subject<'_>, hit: &Hit, events: &[Event]) -> Option<Suspect> {
    let has_moved = events.iter().any(|event| matches!(event, Event::SubStepEnd { verdict: Verdict::Ok, .. }));
    let was_tested = events.iter().any(|event| matches!(event, Event::TreeQuery { owner, .. } if *owner == hit.owner));
    let evidence = format!(
        "The body went into {}, which was never tested. A cell that the spheres reach was skipped or is missing from \
         the cell set, or an object is not registered there.",
        surface_name(subject.world, subject.objects, hit)
    );
    (has_moved && !was_tested).then_some(Suspect { kind: "untested-surface", evidence })
}

/// For a grounded body that is inside the floor `met`, or has gone through it.
fn wrong_floor(inspector: &mut Inspector, subject: &Subject<'_>, invariant: Invariant, met: &Hit) -> Option<Suspect> {
    let support = subject
        .support(inspector)
        .filter(|support| met.normal.z >= WALKABLE_NORMAL_Z && !is_same_surface(support, met))?;
    let (taken, met) =
        (surface_name(subject.world, subject.objects, &support), surface_name(subject.world, subject.objects, met));
    let (kind, how) = if invariant == Invariant::Overlap {
        ("sunk-in-floor", format!("with its foot inside {met}, which is higher"))
    } else {
        ("untouched-floor", format!("and got there through {met}"))
    };
    Some(Suspect {
        kind,
        evidence: format!("The body rests on {taken}, {how}. Another floor was taken instead of the nearest."),
    })
}

/// For a grounded body whose contact plane is no surface under it.
fn wrong_plane(inspector: &mut Inspector, subject: &Subject<'_>) -> Option<Suspect> {
    let (stored, plane, foot) = (subject.body.contact?.plane, subject.contact_plane()?, subject.foot());
    let agree = |one: &Plane, other: &Plane| {
        (one.normal - other.normal).max_abs() < NORMAL_TOLERANCE
            && (one.distance(foot.centre) - other.distance(foot.centre)).abs() < TOLERANCE
    };
    let name = |hit: &Hit| surface_name(subject.world, subject.objects, hit);
    let gap = format!("The foot is {} its own contact plane", above(plane.distance(foot.centre) - foot.radius));

    let underfoot = inspector.within(subject.body.position.cell, Sphere { radius: foot.radius * 3 / 2, ..foot });
    // The plane may have been turned into the landblock's frame, and only not moved there.
    let source = underfoot.iter().find(|near| {
        let forms = stored_plane(subject, &near.hit).map(|local| [local, Plane { d: local.d, ..near.plane }]);
        forms.iter().flatten().any(|local| agree(local, &stored) && !agree(local, &near.plane))
    });
    if let Some(source) = source {
        let evidence = format!(
            "{gap}. The plane's numbers are those of {} as stored: it was left in the local frame, not taken into the \
             landblock's.",
            name(&source.hit)
        );
        return Some(Suspect { kind: "local-plane", evidence });
    }
    let distant = subject.cell().and_then(|cell| {
        let taken = walkable_polygons(cell).find(|floor| agree(&floor.plane, &plane))?;
        let nearest = cell.floor_below(&foot, FLOOR_REACH);
        let nearest = match nearest {
            Some(floor) if floor.polygon == taken.id => return None,
            Some(floor) => {
                format!("The floor query finds {}", name(&cell_polygon(cell.id, floor.polygon, floor.plane.normal)))
            }
            None => "No floor is in reach".to_owned(),
        };
        let taken = name(&cell_polygon(cell.id, taken.id, taken.plane.normal));
        Some(format!(
            "{gap}, which is that of {taken}. {nearest}: another floor of the cell was taken instead of the nearest."
        ))
    });
    if let Some(evidence) = distant {
        return Some(Suspect { kind: "distant-floor", evidence });
    }
    let around = inspector.within(subject.body.position.cell, Sphere { radius: foot.radius * 8, ..foot });
    let terrain = around.iter().find(|near| matches!(near.hit.owner, Owner::Terrain(_)) && agree(&near.plane, &plane));
    let whose = terrain.map_or("no surface near it".to_owned(), |near| format!("that of {}", name(&near.hit)));
    Some(Suspect { kind: "stray-plane", evidence: format!("{gap}, which is {whose}.") })
}

/// The plane of a polygon as its tree stores it.
fn stored_plane(subject: &Subject<'_>, hit: &Hit) -> Option<Plane> {
    let solid = subject.world.ask(|view| view.solid(subject.objects, hit.owner)).ok()??;
    let polygons = solid.trees().get(usize::from(hit.part))?.tree.polygons();
    polygons.iter().find(|polygon| Some(polygon.id()) == hit.polygon).map(|polygon| *polygon.plane())
}

/// Adds the cells that a walk over a cell set should have tested and did not.
fn find_skipped(level: &[Node<'_>], skipped: &mut Vec<CellId>) {
    let is_set = |node: &Node<'_>| matches!(node, Node::Event(Event::CellSet { .. }));
    for (index, node) in level.iter().enumerate() {
        match node {
            Node::Rule(act) => find_skipped(&act.inside, skipped),
            Node::Event(Event::CellSet { cells, containing }) => {
                let own = level[..index].iter().rev().find_map(cell_tested).or(*containing);
                let after = &level[index + 1..];
                let untested = untested(cells, &after[..after.iter().position(is_set).unwrap_or(after.len())]);
                // The body's own cell was tested before the set was found.
                if untested.len() > 1 {
                    skipped.extend(untested.into_iter().filter(|&cell| Some(cell) != own));
                }
            }
            Node::Event(_) => {}
        }
    }
}

fn cell_tested(node: &Node<'_>) -> Option<CellId> {
    match node {
        Node::Event(Event::TreeQuery { cell, .. } | Event::Terrain { cell, .. }) => Some(*cell),
        _ => None,
    }
}

/// The cells of `set` that `walk` does not test, unless it had a reason to stop.
fn untested(set: &[CellId], walk: &[Node<'_>]) -> Vec<CellId> {
    let (mut left, mut refilled) = (set.to_vec(), false);
    for node in walk {
        match node {
            // A step up in the middle of the walk refills the set.
            Node::Rule(act) => refilled |= !act.inside.is_empty(),
            Node::Event(Event::OtherCell { verdict, .. }) if refilled || *verdict != Verdict::Ok => return Vec::new(),
            Node::Event(Event::OtherCell { cell, .. }) => left.retain(|member| member != cell),
            Node::Event(_) => {}
        }
    }
    left
}
