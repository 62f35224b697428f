//! What the server tries to spawn in a landblock, in order. It needs no geometry.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use doorstep_physics::world::{LandblockId, ObjectId};

use super::weenie::{Action, GeneratorRow};
use super::{Content, Instance, Place, Source, Weenie, WeenieType};

/// What has no guid gets an id of its landblock and an index from this range. No room has so high an index.
const SPARE_INDICES: std::ops::RangeInclusive<u16> = 0xF000..=0xFFFD;
/// How deeply generators may generate generators, and containers hold containers.
const MAX_NESTING: usize = 4;
/// How many of the things in one object, and in those, are searched for keys.
const MAX_HELD: usize = 1024;

/// An object that the server tries to spawn.
#[derive(Clone, Debug)]
pub struct Listed {
    /// The object's guid, or a spare id if a generator's own row makes it.
    pub id: ObjectId,
    /// The guid of the object's instance, or else of the instance that generates it.
    pub guid: u32,
    /// The object's weenie.
    pub weenie: Arc<Weenie>,
    /// Where the object is to be.
    pub place: Place,
    /// The row that says so.
    pub source: Source,
    /// The index of the entry without which it does not spawn.
    pub parent: Option<usize>,
    /// A generator makes the object.
    pub is_generated: bool,
    /// What must be so for the object to be there, if it is not there always.
    pub condition: Option<String>,
    /// What the object activates.
    pub targets: Vec<ObjectId>,
    /// The last link spot that is linked to it, if it is a portal.
    pub link_spot: Option<Instance>,
    /// The keys that a player can get from it.
    pub keys: Vec<HeldKey>,
}

/// A key that is in a container, or that a creature drops, sells or gives.
#[derive(Clone, Debug)]
pub struct HeldKey {
    /// A spare id.
    pub id: ObjectId,
    /// The key's weenie.
    pub weenie: Arc<Weenie>,
    /// What must happen for a player to get it, unless it simply lies in a container.
    pub assumption: Option<String>,
}

/// All that the server tries to spawn in one landblock.
#[derive(Clone, Debug)]
pub struct Listing {
    /// The landblock.
    pub landblock: LandblockId,
    /// The objects in order of spawning, so each parent comes before its children.
    pub entries: Vec<Listed>,
    /// The guid of every instance that spawns in some form, such as a generator's child that is scattered.
    pub spawning: BTreeSet<u32>,
    /// The weenies that may appear here but are not among the entries, since chance decides whether or where.
    pub(super) unlisted: BTreeSet<u32>,
}

impl Listing {
    /// The listing of a landblock.
    pub fn of(content: &Content, landblock: LandblockId) -> Self {
        let (entries, spawning, unlisted) = Default::default();
        let listing = Self { landblock, entries, spawning, unlisted };
        let mut lister = Lister { content, listing, spare: SPARE_INDICES, indices: BTreeMap::new() };
        for instance in content.instances_in(landblock).filter(|instance| !instance.is_child) {
            lister.add_family(instance);
        }
        lister.listing
    }

    /// The entries that activate `id`, directly or through a chain.
    pub fn triggers_of(&self, id: ObjectId) -> Vec<&Listed> {
        let (mut found, mut wanted) = (Vec::<&Listed>::new(), vec![id]);
        let mut seen = BTreeSet::from([id]);
        while let Some(id) = wanted.pop() {
            for entry in self.entries.iter().filter(|entry| entry.targets.contains(&id) && seen.insert(entry.id)) {
                found.push(entry);
                wanted.push(entry.id);
            }
        }
        found
    }
}

struct Lister<'c> {
    content: &'c Content,
    listing: Listing,
    spare: std::ops::RangeInclusive<u16>,
    /// The index of the entry of each guid.
    indices: BTreeMap<u32, usize>,
}

impl Lister<'_> {
    /// Adds an instance, and then its children and theirs.
    fn add_family(&mut self, first: &Instance) {
        let mut waiting = vec![(*first, None)];
        while let Some((instance, parent)) = waiting.pop() {
            let Some(weenie) = self.content.weenie(instance.weenie) else {
                // A stock weenie that is not to hand is most likely a generator, whose children appear as written.
                if !self.content.lacks(instance.weenie) && self.listing.spawning.insert(instance.guid) {
                    waiting.extend(self.children_of(&instance).into_iter().rev().map(|child| (child, None)));
                }
                continue;
            };
            let is_new = self.listing.spawning.insert(instance.guid);
            if is_new && let Some(entry) = self.entry(&instance, weenie, parent) {
                let index = self.push(entry, 0);
                self.indices.insert(instance.guid, index);
                for child in self.children_of(&instance).into_iter().rev() {
                    if !weenie.is_generator() {
                        waiting.push((child, Some(index)));
                    }
                }
                self.generate_children(index, &instance);
            }
            if let Some(parent) = parent {
                self.link(parent, &instance);
            }
        }
    }

    fn children_of(&self, parent: &Instance) -> Vec<Instance> {
        let children =
            self.content.links_from(parent.guid).into_iter().filter_map(|link| self.content.instance(link.child));
        children.filter(|child| child.place.cell.landblock() == self.listing.landblock).copied().collect()
    }

    fn entry(&mut self, instance: &Instance, weenie: &Arc<Weenie>, parent: Option<usize>) -> Option<Listed> {
        let id = Some(ObjectId(instance.guid)).filter(|id| id.player().is_none()).or_else(|| self.spare_id())?;
        Some(Listed {
            id,
            guid: instance.guid,
            weenie: weenie.clone(),
            place: instance.place,
            source: instance.source,
            parent: parent.filter(|_| instance.is_child),
            is_generated: false,
            condition: None,
            targets: weenie.activation_target().map(ObjectId).into_iter().collect(),
            link_spot: None,
            keys: Vec::new(),
        })
    }

    /// Gives a link its effect. The parent is what is worked, and the child is the trigger.
    fn link(&mut self, parent: usize, child: &Instance) {
        let (Some(&index), entries) = (self.indices.get(&child.guid), &mut self.listing.entries) else { return };
        match entries[parent].weenie.kind() {
            WeenieType::Door | WeenieType::Switch | WeenieType::Plate => {
                let (target, own) = (entries[parent].id, entries[index].weenie.activation_target().map(ObjectId));
                entries[index].targets.retain(|&other| Some(other) != own && other != target);
                entries[index].targets.push(target);
            }
            WeenieType::Portal if entries[index].weenie.is_link_spot() => entries[parent].link_spot = Some(*child),
            _ => {}
        }
    }

    /// Each child of a generator becomes a row like its first, and loses its own links.
    fn generate_children(&mut self, generator: usize, instance: &Instance) {
        let Some(&first) = self.listing.entries[generator].weenie.generator_rows.first() else { return };
        for child in self.children_of(instance) {
            let Some(weenie) = self.content.weenie(child.weenie) else { continue };
            if child.is_child && self.listing.spawning.insert(child.guid) {
                let row = GeneratorRow { weenie: child.weenie, place: child.place, source: child.source, ..first };
                let entry = self.entry(&child, weenie, Some(generator));
                self.generate(generator, &row, entry, 0);
            }
        }
    }

    /// Adds an entry with its keys, and then what its own rows generate. Gives its index.
    fn push(&mut self, entry: Listed, depth: usize) -> usize {
        let (index, weenie) = (self.listing.entries.len(), entry.weenie.clone());
        let keys = self.keys_in(&weenie);
        self.listing.entries.push(Listed { keys, ..entry });
        for row in weenie.generator_rows.iter().filter(|row| !row.is_inside() && row.product().is_some()) {
            self.generate(index, row, None, depth);
        }
        index
    }

    /// Adds what one row of a generator makes. `child` is the entry of the instance that the row came from, if any.
    fn generate(&mut self, index: usize, row: &GeneratorRow, child: Option<Listed>, depth: usize) {
        let Some(weenie) = self.content.weenie(row.weenie) else { return };
        let generator = &self.listing.entries[index];
        let name = generator.weenie.name();
        let condition = (generator
            .weenie
            .generator_condition()
            .map(|condition| format!("{name:?} runs, since {condition}")))
        .or_else(|| (child.is_none() && generator.weenie.waits_for_trigger()).then(|| format!("{name:?} is triggered")))
        .or_else(|| (!row.is_certain).then(|| format!("{name:?} happens to make it")))
        .or_else(|| row.scatters().then(|| format!("{name:?} scatters it within reach")))
        .or_else(|| generator.condition.clone());
        let place = match generator.place {
            _ if row.has_fixed_place() && row.place.cell.0 != 0 => row.place,
            own if row.has_fixed_place() => own.moved(own.rotation().apply(row.place.offset())),
            own => own,
        };
        // What chance picks among would all stand on one spot. A portal is kept even so, since it may be the way out.
        let is_definite = if child.is_some() { row.has_fixed_place() } else { condition.is_none() };
        let (guid, is_kept) =
            (generator.guid, (is_definite || weenie.kind() == WeenieType::Portal) && !row.is_inside());
        let entry = (is_kept && depth < MAX_NESTING).then(|| {
            child.or_else(|| {
                let instance = Instance {
                    guid: self.spare_id()?.0,
                    weenie: row.weenie,
                    place,
                    is_child: true,
                    source: row.source,
                };
                Some(Listed { guid, ..self.entry(&instance, weenie, Some(index))? })
            })
        });
        match entry.flatten() {
            Some(entry) => drop(self.push(Listed { place, condition, is_generated: true, ..entry }, depth + 1)),
            None => drop(self.listing.unlisted.insert(row.weenie)),
        }
    }

    /// The keys that a player can get from a weenie, or from what that holds.
    fn keys_in(&mut self, holder: &Weenie) -> Vec<HeldKey> {
        let (mut keys, mut seen) = (Vec::new(), BTreeSet::new());
        let mut waiting: Vec<_> = held_by(holder).into_iter().map(|(held, assumption)| (held, assumption, 1)).collect();
        // What needs no assumption is taken first.
        waiting.sort_by_key(|(_, assumption, _)| assumption.is_none());
        while let Some((class_id, assumption, depth)) = waiting.pop() {
            let Some(weenie) = self.content.weenie(class_id).filter(|_| seen.insert(class_id)) else { continue };
            let assumption = assumption.map(|verb| format!("{:?} {verb} {:?}", holder.name(), weenie.name()));
            if depth > MAX_NESTING || seen.len() > MAX_HELD {
                self.listing.unlisted.insert(class_id);
            } else if weenie.kind() == WeenieType::Key {
                keys.extend(self.spare_id().map(|id| HeldKey { id, weenie: weenie.clone(), assumption }));
            } else {
                let inner = held_by(weenie).into_iter();
                waiting.extend(inner.map(|(held, _)| (held, Some("has something that yields"), depth + 1)));
            }
        }
        keys
    }

    fn spare_id(&mut self) -> Option<ObjectId> {
        let mut ids = self.spare.by_ref().map(|index| ObjectId::new(self.listing.landblock, index));
        ids.find(|id| self.content.instance(id.0).is_none() && id.player().is_none())
    }
}

/// Each weenie that a player can get from `holder`, with what the holder must do for that, unless it just holds it.
fn held_by(holder: &Weenie) -> Vec<(u32, Option<&'static str>)> {
    let is_container = holder.kind() == WeenieType::Container;
    let created = holder.create_list.iter().filter_map(|row| match row.destination {
        1 | 9 if is_container => Some((row.weenie, row.is_by_chance.then_some("happens to hold"))),
        destination if destination & 0x4 != 0 => Some((row.weenie, Some("sells"))),
        destination if destination & 0x9 != 0 => Some((row.weenie, Some("is killed, and drops"))),
        _ => None,
    });
    let generated = holder.generator_rows.iter().filter(|row| row.is_inside()).filter_map(|row| {
        let is_certain = is_container && row.is_certain && holder.generator_condition().is_none();
        Some((row.product()?, (!is_certain).then_some("happens to hold")))
    });
    let gifts = holder.actions.iter().filter_map(|action| match action {
        Action::Give(gift) => Some((*gift, Some("gives"))),
        _ => None,
    });
    created.chain(generated).chain(gifts).collect()
}
