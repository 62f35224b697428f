//! Keeps the landblocks around the camera on the adapter. They are baked on other threads, so that walking into new
//! country costs no frame.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, mpsc};

use doorstep_sim::load::DrawnWorld;
use doorstep_sim::{Behaviour, CellId, Landblock, LandblockId, ObjectId};
use glam::Affine3A;

use super::gpu::{MeshKey, Store};
use super::scene::{Baked, Baker, Hinge, Material, PartKey};
use super::space::vector;

/// Landblocks this many columns and rows from the camera's are drawn. Those one further are kept.
pub const REACH: u8 = 3;

/// A landblock whose meshes are on the adapter.
pub struct Block {
    pub landblock: Arc<Landblock>,
    pub sealed: BTreeSet<CellId>,
    /// Where each part of its trees and rocks stands.
    pub plantings: Vec<(PartKey, Affine3A)>,
    /// The objects that have a mesh of their own, with the hinge of each door.
    pub shaped: BTreeMap<ObjectId, Option<Hinge>>,
}

type Arrival = (LandblockId, Option<Baked>);

pub struct Scenery {
    baker: Arc<Baker>,
    /// `None` for one that does not exist.
    blocks: BTreeMap<LandblockId, Option<Block>>,
    awaited: BTreeSet<LandblockId>,
    channel: (mpsc::Sender<Arrival>, mpsc::Receiver<Arrival>),
}

impl Scenery {
    pub fn new(source: Arc<dyn DrawnWorld>) -> Self {
        Self {
            baker: Arc::new(Baker::new(source)),
            blocks: BTreeMap::new(),
            awaited: BTreeSet::new(),
            channel: mpsc::channel(),
        }
    }

    pub fn block(&self, id: LandblockId) -> Option<&Block> {
        self.blocks.get(&id)?.as_ref()
    }

    /// Whether `cell` is part of a dungeon. It loads the cell's landblock.
    pub fn is_sealed(&mut self, store: &mut Store, cell: CellId) -> bool {
        self.request(cell.landblock());
        self.receive(store, |awaited| awaited.contains(&cell.landblock()));
        self.block(cell.landblock()).is_some_and(|block| block.sealed.contains(&cell))
    }

    /// Asks for what is within `reach` of `centre`, takes what is ready, or all if `patient`, and drops what is far.
    pub fn stream(&mut self, store: &mut Store, centre: LandblockId, reach: u8, patient: bool) {
        (0..=reach).flat_map(|ring| centre.around(ring)).for_each(|id| self.request(id));
        self.receive(store, |awaited| patient && !awaited.is_empty());
    }

    /// Drops what is far from all of `centres`.
    pub fn trim(&mut self, store: &mut Store, centres: [LandblockId; 2]) {
        self.blocks.retain(|&id, _| {
            let apart =
                |centre: &LandblockId| id.grid().0.abs_diff(centre.grid().0).max(id.grid().1.abs_diff(centre.grid().1));
            let near = centres.iter().any(|centre| apart(centre) <= u32::from(REACH) + 1);
            if !near {
                store.forget(id);
            }
            near
        });
    }

    fn request(&mut self, id: LandblockId) {
        if !self.blocks.contains_key(&id) && self.awaited.insert(id) {
            let (baker, sender) = (self.baker.clone(), self.channel.0.clone());
            rayon::spawn_fifo(move || {
                drop(sender.send((id, baker.source.landblock(id).map(|found| baker.bake(found)))))
            });
        }
    }

    fn receive(&mut self, store: &mut Store, must_wait: impl Fn(&BTreeSet<LandblockId>) -> bool) {
        while let Some((id, baked)) =
            if must_wait(&self.awaited) { self.channel.1.recv().ok() } else { self.channel.1.try_recv().ok() }
        {
            self.awaited.remove(&id);
            self.blocks.insert(id, baked.map(|baked| upload(store, baked)));
        }
    }
}

fn upload(store: &mut Store, baked: Baked) -> Block {
    let id = baked.landblock.id();
    baked.images.iter().for_each(|(texture, image)| store.add_image(Material::Texture(*texture), image));
    store.add_mesh(MeshKey::Open(id), &baked.open);
    store.add_mesh(MeshKey::Dungeon(id), &baked.dungeon);
    store.add_mesh(MeshKey::Leftover(id), &baked.leftover);
    baked.parts.iter().for_each(|(key, mesh)| store.add_mesh(MeshKey::Part(*key), mesh));
    let shaped = baked.landblock.objects().filter_map(|object| {
        let id = object.id;
        let mesh = baked.objects.get(&id)?;
        store.add_mesh(MeshKey::Object(baked.landblock.id(), id), mesh);
        let Behaviour::Door { open_shift, .. } = object.behaviour else { return Some((id, None)) };
        Some((id, Some(Hinge::between(vector(object.centre()), vector(object.centre() + open_shift), mesh.points()))))
    });
    Block { shaped: shaped.collect(), landblock: baked.landblock, sealed: baked.sealed, plantings: baked.plantings }
}
