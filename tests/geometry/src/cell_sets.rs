//! Cell sets on arbitrary portal graphs, against a search to a fixed point.

use std::collections::BTreeSet;
use std::sync::Arc;

use arbitrary::{Result, Unstructured};
use doorstep_physics::bsp::Volume;
use doorstep_physics::geometry::{Aabb, Plane, Sphere};
use doorstep_physics::math::{EPSILON, Frame, Fx, Vec3};
use doorstep_physics::world::{
    Building, BuildingPortal, CellId, CellSet, CellShape, Contents, EnvCell, Landblock, LandblockId, Portal,
    StaticObject, World,
};

use super::shapes::{room_faces, rotation, vector};

const HOME: LandblockId = LandblockId(0xA9B4);
/// Everything lies around the corner that four outdoor cells share.
const MIDDLE: Vec3 = Vec3::int(48, 48, 0);
/// The outdoor cell north-east of that corner, which holds the building.
const PLOT: u16 = 19;

/// The set is exactly what portals lead to, once each, however they loop or dangle; and the right member holds the body.
pub fn cell_sets(u: &mut Unstructured) -> Result<()> {
    let count = u.int_in_range(1..=40)?;
    let any_index = |u: &mut Unstructured| Ok(CellId::FIRST_INDOOR + u.int_in_range(0..=count)?);
    let cells =
        (0..count).map(|number| cell(u, CellId::FIRST_INDOOR + number, any_index)).collect::<Result<Vec<_>>>()?;
    let doors = (0..u.int_in_range(0..=3)?)
        .map(|_| Ok(BuildingPortal { cell: any_index(u)?, portal: 0 }))
        .collect::<Result<Vec<_>>>()?;
    let shell = StaticObject { model: Arc::default(), frame: Frame::at(MIDDLE + Vec3::int(1, 1, 0)) };
    let contents = Contents {
        cells: cells.clone(),
        buildings: vec![Building { shell, portals: doors.clone() }],
        ..Contents::default()
    };
    let mut world = World::default();
    world.insert(HOME, Some(Arc::new(Landblock::new(HOME, contents))));

    for _ in 0..8 {
        let foot = Sphere { centre: MIDDLE + vector(u, Fx::int(4))?, radius: Fx::ONE * u.int_in_range(1..=8)? / 4 };
        let spheres = [foot, foot.moved(vector(u, Fx::ONE)?)];
        let seed = HOME.cell(if u.arbitrary()? { any_index(u)? } else { 1 });
        let asked = world.ask(|view| {
            let mut set = CellSet::default();
            set.search(view, seed, &spheres);
            (
                set.cells().iter().map(|cell| cell.id).collect::<Vec<_>>(),
                set.containing(seed, foot.centre).map(|cell| cell.id),
            )
        });
        let (found, containing) = asked.expect("only the one landblock is in reach");
        let expected = reachable(&cells, &doors, seed, &spheres);
        assert_eq!((found.len(), found.iter().copied().collect()), (expected.len(), expected));
        assert!(!seed.is_indoor() || found.first().is_none_or(|&first| first == seed));

        let holds = |cell: &&EnvCell| depth_in(cell, foot.centre) >= -EPSILON;
        let indoor =
            found.iter().filter_map(|&id| cells.iter().find(|cell| cell.id == id)).find(holds).map(|cell| cell.id);
        assert_eq!(containing.filter(|id| id.is_indoor()), indoor);
        assert_eq!(containing.is_some(), indoor.is_some() || found.iter().any(|id| !id.is_indoor()));
    }
    Ok(())
}

fn cell(u: &mut Unstructured, index: u16, any_index: impl Fn(&mut Unstructured) -> Result<u16>) -> Result<EnvCell> {
    let half = vector(u, Fx::int(3))?.map(|part| part.abs() + Fx::ONE / 8);
    let planes =
        room_faces(&Aabb { min: -half, max: half }).map(|face| Plane::of_vertices(&face).expect("a box has area"));
    let portals = (0..u.int_in_range(0..=5)?).map(|_| {
        let (to, faces_inward, plane) =
            (if u.ratio(1, 8)? { None } else { Some(any_index(u)?) }, u.arbitrary()?, *u.choose(&planes)?);
        Ok(Portal { to, plane: if faces_inward { plane } else { -plane }, faces_inward, outline: Arc::new([]) })
    });
    Ok(EnvCell {
        id: HOME.cell(index),
        portals: portals.collect::<Result<_>>()?,
        frame: Frame { origin: MIDDLE + vector(u, Fx::int(4))?, rotation: rotation(u)? },
        shape: Arc::new(CellShape { tree: None, volume: Volume { planes: planes.into() } }),
        visible: Vec::new(),
        seen_outside: false,
        objects: Vec::new(),
    })
}

fn depth_in(cell: &EnvCell, point: Vec3) -> Fx {
    cell.shape.volume.planes.iter().map(|plane| plane.distance(cell.frame.to_local(point))).min().unwrap_or(Fx::MAX)
}

/// Applies every rule to every cell until nothing more is added.
fn reachable(cells: &[EnvCell], doors: &[BuildingPortal], seed: CellId, spheres: &[Sphere]) -> BTreeSet<CellId> {
    let under = |sphere: &Sphere| {
        let sides = |part: Fx| {
            [(1, part - sphere.radius < MIDDLE.x), (2, part + sphere.radius > MIDDLE.x)]
                .into_iter()
                .filter(|side| side.1)
                .map(|side| side.0)
        };
        let (x, y) = (sphere.centre.x, sphere.centre.y);
        sides(x).flat_map(move |column| sides(y).map(move |row| HOME.cell(1 + 8 * column + row))).collect::<Vec<_>>()
    };
    let mut found: BTreeSet<_> = cells.iter().map(|cell| cell.id).filter(|&id| id == seed).collect();
    for _ in 0..=cells.len() + 1 {
        let members = || {
            cells
                .iter()
                .filter(|cell| found.contains(&cell.id))
                .flat_map(|cell| cell.portals.iter().map(move |portal| (cell, portal)))
        };
        let straddles = |cell: &EnvCell, portal: &Portal| {
            spheres
                .iter()
                .any(|sphere| portal.plane.distance(cell.frame.to_local(sphere.centre)).abs() < sphere.radius + EPSILON)
        };
        let outdoors =
            !seed.is_indoor() || members().any(|(cell, portal)| portal.to.is_none() && straddles(cell, portal));
        let ways_in = doors.iter().map(|door| door.cell).filter(|_| found.contains(&HOME.cell(PLOT)));
        let named: BTreeSet<_> = members().filter_map(|(_, portal)| portal.to).chain(ways_in).collect();
        let touched = |cell: &&EnvCell| {
            spheres.iter().any(|sphere| depth_in(cell, sphere.centre) > -(sphere.radius + Fx::lit("0.01")))
        };
        found.extend(cells.iter().filter(|cell| named.contains(&cell.id.index())).filter(touched).map(|cell| cell.id));
        found.extend(spheres.iter().filter(|_| outdoors).flat_map(under));
    }
    found
}
