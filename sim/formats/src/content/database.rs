//! The rows that stand after all files have run, with the keys and the cascades of the real database.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use doorstep_physics::world::LandblockId;

use super::supply::Supply;
use super::{Place, Weenie};

/// A line of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    /// The file's number, in the order in which the files were run.
    pub file: u32,
    /// The line, counted from 1.
    pub line: u32,
}

/// A weenie at a position.
#[derive(Clone, Copy, Debug)]
pub struct Instance {
    /// The id under which the instance places its weenie.
    pub guid: u32,
    /// The wcid of the instance's weenie, which may not exist.
    pub weenie: u32,
    /// Where the instance is written to be.
    pub place: Place,
    /// The instance spawns only through a link.
    pub is_child: bool,
    /// The SQL row that defines the instance.
    pub source: Source,
}

/// A link from a parent instance to a child.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// The guid of the child, which may not exist.
    pub child: u32,
    /// The SQL row that defines the link.
    pub source: Source,
}

/// A statement that could not be run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Where the statement is.
    pub source: Source,
    /// MySQL would refuse the statement, and its whole file has been left out. Otherwise only the statement was
    /// skipped.
    pub is_refused: bool,
    /// Why the statement could not be run.
    pub text: String,
}

/// A world database, as far as it bears on what stands in the world.
#[derive(Clone, Debug, Default)]
pub struct Content {
    pub(super) files: Vec<Arc<str>>,
    pub(super) problems: Vec<Problem>,
    /// The database as it was before the first file that is not stock.
    pub(super) stock: Option<Arc<Content>>,
    weenies: BTreeMap<u32, Arc<Weenie>>,
    /// The wcid of each class name, in lower case.
    class_names: BTreeMap<String, u32>,
    instances: BTreeMap<u32, Instance>,
    /// The landblock and the guid of each instance.
    placed: BTreeSet<(LandblockId, u32)>,
    /// The row of each link, by parent and child.
    links: BTreeMap<(u32, u32), Source>,
    /// Where each teleport spell leads.
    pub(super) spells: BTreeMap<u32, Place>,
    /// The weenies that recipes make, and those that spawn in the wilderness.
    pub(super) made_elsewhere: BTreeSet<u32>,
    /// The weenies of files that were refused.
    pub(super) refused_weenies: BTreeSet<u32>,
    /// What takes back the changes of the file that is running, in order of change.
    undo: Vec<Undo>,
    pub(super) supply: OnceLock<Supply>,
}

/// A row as it was, which is `None` if there was none.
#[derive(Clone, Debug)]
enum Undo {
    Weenie(u32, Option<Arc<Weenie>>),
    Instance(u32, Option<Instance>),
    Link((u32, u32), Option<Source>),
}

impl Content {
    /// The stock world has about 30,000 weenies, and no author's own work comes near this many.
    const WEENIES_OF_A_WORLD: usize = 25_000;

    /// What messages call a file.
    pub fn file_name(&self, file: u32) -> &str {
        &self.files[file as usize]
    }

    /// How many files were run.
    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// The statements that could not be run, in order.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The database as the stock files left it, if any were given.
    pub fn stock(&self) -> Option<&Arc<Self>> {
        self.stock.as_ref()
    }

    /// Whether the file with this number is the author's own, and not stock.
    pub fn is_own(&self, file: u32) -> bool {
        file as usize >= self.stock.as_ref().map_or(0, |stock| stock.files.len())
    }

    /// Whether it is known that a server has no such weenie. Without the stock world, the server may have it there.
    pub fn lacks(&self, class_id: u32) -> bool {
        self.has_whole_world() && !self.weenies.contains_key(&class_id) && !self.refused_weenies.contains(&class_id)
    }

    /// Whether the stock world is among the files.
    pub fn has_whole_world(&self) -> bool {
        self.stock.is_some() || self.weenies.len() >= Self::WEENIES_OF_A_WORLD
    }

    /// The weenie with this wcid.
    pub fn weenie(&self, class_id: u32) -> Option<&Arc<Weenie>> {
        self.weenies.get(&class_id)
    }

    /// Every weenie, in order of wcid.
    pub fn weenies(&self) -> impl ExactSizeIterator<Item = &Arc<Weenie>> {
        self.weenies.values()
    }

    /// The instance with this guid.
    pub fn instance(&self, guid: u32) -> Option<&Instance> {
        self.instances.get(&guid)
    }

    /// Every instance, in order of guid.
    pub fn instances(&self) -> impl ExactSizeIterator<Item = &Instance> {
        self.instances.values()
    }

    /// The instances whose cell id is of this landblock, in order of guid.
    pub fn instances_in(&self, landblock: LandblockId) -> impl Iterator<Item = &Instance> {
        self.placed.range((landblock, 0)..=(landblock, u32::MAX)).map(|(_, guid)| &self.instances[guid])
    }

    /// The landblocks that have instances, in ascending order.
    pub fn landblocks(&self) -> Vec<LandblockId> {
        let mut ids: Vec<_> = self.placed.iter().map(|&(landblock, _)| landblock).collect();
        ids.dedup();
        ids
    }

    /// How many links there are.
    pub fn link_count(&self) -> usize {
        self.links.len()
    }

    /// The links from a parent, in the order of their rows.
    pub fn links_from(&self, parent: u32) -> Vec<Link> {
        let links = self.links.range((parent, 0)..=(parent, u32::MAX));
        let mut links: Vec<_> = links.map(|(&(_, child), &source)| Link { child, source }).collect();
        links.sort_by_key(|link| link.source);
        links
    }

    /// The parent and the child of every link.
    pub(super) fn link_ends(&self) -> impl Iterator<Item = (u32, u32)> {
        self.links.keys().copied()
    }

    /// `source` as `FILE:LINE`.
    fn describe(&self, source: Source) -> String {
        format!("{}:{}", self.file_name(source.file), source.line)
    }
}

/// Changes. An error is what MySQL would refuse, and changes nothing.
impl Content {
    pub(super) fn insert_weenie(&mut self, weenie: Weenie) -> Result<(), String> {
        let class_id = weenie.class_id;
        if let Some(other) = self.weenies.get(&class_id) {
            let at = self.describe(other.source);
            return Err(format!(
                "weenie {class_id} is defined already, at {at}; DELETE it first, or take another wcid"
            ));
        } else if let Some(other) = self.class_names.get(&weenie.class_name.to_lowercase()) {
            let (name, at) = (&weenie.class_name, self.describe(self.weenies[other].source));
            return Err(format!("the class name {name:?} is that of weenie {other}, at {at}; take another"));
        }
        self.change_weenie(class_id, Some(Arc::new(weenie)));
        Ok(())
    }

    /// The weenie that a property of the file with this number belongs to.
    pub(super) fn edit_weenie(&mut self, class_id: u32, file: u32) -> Result<&mut Weenie, String> {
        let Some(weenie) = self.weenies.get_mut(&class_id) else {
            return Err(format!("this row is for weenie {class_id}, which no earlier row or file defines"));
        };
        if weenie.edited_in != file {
            self.undo.push(Undo::Weenie(class_id, Some(weenie.clone())));
        }
        let weenie = Arc::make_mut(weenie);
        weenie.edited_in = file;
        Ok(weenie)
    }

    pub(super) fn delete_weenies(&mut self, class_ids: RangeInclusive<u32>) {
        for class_id in Vec::from_iter(self.weenies.range(class_ids).map(|(&class_id, _)| class_id)) {
            self.change_weenie(class_id, None);
        }
    }

    pub(super) fn insert_instance(&mut self, instance: Instance) -> Result<(), String> {
        if let Some(other) = self.instances.get(&instance.guid) {
            let (guid, at) = (instance.guid, self.describe(other.source));
            return Err(format!(
                "the guid 0x{guid:08X} is taken, at {at}; DELETE that row first, or take another guid"
            ));
        }
        let old = self.set_instance(instance.guid, Some(instance));
        self.undo.push(Undo::Instance(instance.guid, old));
        Ok(())
    }

    /// Deletes the instances that are in both ranges, and the links from them.
    pub(super) fn delete_instances(&mut self, landblocks: RangeInclusive<u32>, guids: RangeInclusive<u32>) {
        let found: Vec<_> = if landblocks.start() == landblocks.end() {
            let landblock = u16::try_from(*landblocks.start()).ok().map(LandblockId);
            landblock.into_iter().flat_map(|id| self.instances_in(id)).copied().collect()
        } else {
            self.instances.range(guids.clone()).map(|(_, instance)| *instance).collect()
        };
        for Instance { guid, place, .. } in found {
            if guids.contains(&guid) && landblocks.contains(&(place.cell.0 >> 16)) {
                self.delete_links(guid..=guid);
                let old = self.set_instance(guid, None);
                self.undo.push(Undo::Instance(guid, old));
            }
        }
    }

    pub(super) fn insert_link(&mut self, parent: u32, child: u32, source: Source) -> Result<(), String> {
        if !self.instances.contains_key(&parent) {
            return Err(format!(
                "this link is from 0x{parent:08X}, which no earlier row places; put it after that row"
            ));
        } else if let Some(&other) = self.links.get(&(parent, child)) {
            return Err(format!("0x{parent:08X} is linked to 0x{child:08X} already, at {}", self.describe(other)));
        }
        self.undo.push(Undo::Link((parent, child), self.links.insert((parent, child), source)));
        Ok(())
    }

    pub(super) fn delete_links(&mut self, parents: RangeInclusive<u32>) {
        let range = (*parents.start(), 0)..=(*parents.end(), u32::MAX);
        for ends in Vec::from_iter(self.links.range(range).map(|(&ends, _)| ends)) {
            self.undo.push(Undo::Link(ends, self.links.remove(&ends)));
        }
    }

    /// Keeps the changes of the file that has run.
    pub(super) fn commit(&mut self) {
        self.undo = Vec::new();
    }

    /// Takes back the changes of the file that has run.
    pub(super) fn roll_back(&mut self) {
        while let Some(undo) = self.undo.pop() {
            match undo {
                Undo::Weenie(class_id, old) => {
                    self.refused_weenies.insert(class_id);
                    self.set_weenie(class_id, old);
                }
                Undo::Instance(guid, old) => drop(self.set_instance(guid, old)),
                Undo::Link(ends, Some(old)) => drop(self.links.insert(ends, old)),
                Undo::Link(ends, None) => drop(self.links.remove(&ends)),
            }
        }
    }

    fn change_weenie(&mut self, class_id: u32, new: Option<Arc<Weenie>>) {
        let old = self.set_weenie(class_id, new);
        self.undo.push(Undo::Weenie(class_id, old));
    }

    /// Gives the weenie that was there.
    fn set_weenie(&mut self, class_id: u32, new: Option<Arc<Weenie>>) -> Option<Arc<Weenie>> {
        let old = self.weenies.remove(&class_id);
        if let Some(old) = &old {
            self.class_names.remove(&old.class_name.to_lowercase());
        }
        if let Some(new) = new {
            self.class_names.insert(new.class_name.to_lowercase(), class_id);
            self.weenies.insert(class_id, new);
        }
        old
    }

    /// Gives the instance that was there.
    fn set_instance(&mut self, guid: u32, new: Option<Instance>) -> Option<Instance> {
        let old = self.instances.remove(&guid);
        if let Some(old) = &old {
            self.placed.remove(&(old.place.cell.landblock(), guid));
        }
        if let Some(new) = new {
            self.placed.insert((new.place.cell.landblock(), guid));
            self.instances.insert(guid, new);
        }
        old
    }
}
