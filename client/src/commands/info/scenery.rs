//! Listing the trees, rocks and plants that a landblock generates.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use doorstep_io::json;
use doorstep_io::worlds::OpenWorld;
use doorstep_physics::world::{CellLookup, Shapes, outdoor_home};
use doorstep_sim::{CellId, Landblock, LandblockId, Owner, Rotation, Rules, World};
use serde::Serialize;

use super::facts::Facts;

/// One generated object.
#[derive(Serialize)]
struct SceneryJson {
    object: String,
    /// The column and row of the terrain vertex whose Scene it is from.
    vertex: [u8; 2],
    scene: String,
    entry: u32,
    model: String,
    origin: [f64; 3],
    /// As w, x, y, z.
    rotation: [f64; 4],
    scale: f64,
    cell: String,
    shape: &'static str,
    /// The cells in which the game has it as an obstacle.
    #[serde(skip_serializing_if = "Option::is_none")]
    cells: Option<Vec<String>>,
    /// The cells in which the object is an obstacle under the rules in use.
    #[serde(skip_serializing_if = "Option::is_none")]
    solid_in: Option<Vec<String>>,
}

pub fn describe(world: &OpenWorld, id: LandblockId, facts: &mut Facts) -> Result<()> {
    let landblock = world.source.landblock(id).with_context(|| format!("{} has no landblock {id}", world.origin))?;
    let outdoor_faults = (1..=64).map(|index| landblock.fault(id.cell(index))).collect::<Option<Vec<_>>>();
    if let Some([fault, ..]) = outdoor_faults.as_deref() {
        bail!("{} (needed for the scenery of landblock {id})", fault.message);
    }
    let around: Vec<_> = id.around(2).map(|near| (near, world.source.landblock(near))).collect();
    let [in_the_game, here] = [Rules::ORIGINAL, world.rules()].map(|rules| registered_cells(&around, id, rules));
    let mut listed = Vec::new();
    facts.world(world);
    facts.field("landblock", id.to_string());
    facts.line("landblock", id);
    facts.line("scenery", landblock.scenery().count());
    for (owner, scenery) in landblock.scenery() {
        let (frame, [column, row]) = (&scenery.object.frame, scenery.vertex);
        let (model, scene) = (format!("0x{:08X}", scenery.object.model.id), format!("0x{:08X}", scenery.scene));
        let home = outdoor_home(id, frame).unwrap_or(id.cell(1));
        let shape = match landblock.solid(owner).map(|solid| &solid.shapes) {
            Some(Shapes::Trees(_)) => "parts",
            Some(Shapes::Cylinders(_)) => "cylinders",
            Some(Shapes::Spheres(_)) => "spheres",
            None => "none",
        };
        let [x, y, z] = frame.origin.to_f64();
        facts.item(format_args!(
            "{:<18} {model} {shape:<9} {home} [{x:7.3} {y:7.3} {z:7.3}] scale {:.3}, entry {} of Scene {scene} at vertex {column},{row}",
            owner.to_string(),
            scenery.scale.to_f64(),
            scenery.entry,
        ));
        let [cells, solid_in] = [&in_the_game, &here]
            .map(|registered| Some(registered.get(&owner)?.iter().map(CellId::to_string).collect()));
        listed.push(SceneryJson {
            object: owner.to_string(),
            vertex: scenery.vertex,
            scene,
            entry: scenery.entry,
            model,
            origin: json::vector(frame.origin),
            rotation: quaternion(&frame.rotation),
            scale: scenery.scale.to_f64(),
            cell: home.to_string(),
            shape,
            cells,
            solid_in,
        });
    }
    facts.field("scenery", listed);
    Ok(())
}

/// The cells in which each object is an obstacle under `rules`, in ascending order, given the landblocks up to two from
/// `id`. A cell that cannot be read is left out.
fn registered_cells(
    around: &[(LandblockId, Option<Arc<Landblock>>)],
    id: LandblockId,
    rules: Rules,
) -> BTreeMap<Owner, Vec<CellId>> {
    let (mut world, mut registered) = (World::under(rules), BTreeMap::<_, Vec<_>>::new());
    around.iter().for_each(|(near, landblock)| world.insert(*near, landblock.clone()));
    for near in id.around(1).filter_map(|near| world.get(near)) {
        let outdoors = (1..=64).map(|index| near.id().cell(index));
        for cell in outdoors.chain(near.contents().cells.iter().map(|cell| cell.id)) {
            let obstacles = world.ask(|view| view.cell(cell).map(|cell| view.obstacles(&cell)));
            for obstacle in obstacles.ok().flatten().unwrap_or_default() {
                registered.entry(obstacle.solid.owner).or_default().push(cell);
            }
        }
    }
    registered
}

/// As w, x, y, z, with w not negative.
fn quaternion(rotation: &Rotation) -> [f64; 4] {
    let [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]] = rotation.rows().map(|row| row.to_f64());
    // Row n is the quaternion times four of its nth part. The row of its largest part is the most precise.
    let rows = [
        [1.0 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
        [zy - yz, 1.0 + xx - yy - zz, xy + yx, xz + zx],
        [xz - zx, xy + yx, 1.0 - xx + yy - zz, yz + zy],
        [yx - xy, xz + zx, yz + zy, 1.0 - xx - yy + zz],
    ];
    let largest = (0..4).max_by(|&a, &b| rows[a][a].total_cmp(&rows[b][b])).unwrap_or(0);
    let row = rows[largest];
    row.map(|part| part / (2.0 * row[largest].sqrt()).copysign(row[0]))
}
