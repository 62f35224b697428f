//! Puts one row into the database.

use std::collections::BTreeMap;

use doorstep_physics::math::Hasher;
use doorstep_physics::world::CellId;

use super::tables::{Rows, Table};
use super::values::{Field, Value};
use crate::content::weenie::{Action, CreateRow, GeneratorRow, Group};
use crate::content::{Content, Instance, Place, Source, Weenie};

/// The most characters in a class name.
const MAX_CLASS_NAME_CHARS: usize = 100;
/// Where a weenie keeps the ids of its emotes, and their actions' numbers.
const EMOTE_KEYS: Group = Group::Other(u8::MAX);

/// The values of a row, by the number of their column.
pub(super) struct Row<'r, 'a> {
    pub table: &'r Table,
    /// The table's number.
    pub number: usize,
    pub values: &'r [Value<'a>],
    pub source: Source,
    /// A statement that was skipped may have deleted a property that this row repeats.
    pub may_repeat: bool,
}

/// The automatic ids that the database has given out.
#[derive(Default)]
pub(super) struct Counters {
    weenie: u32,
    guid: u32,
    emote: u32,
    /// The wcid that each emote was inserted for.
    emote_owners: BTreeMap<u32, u32>,
}

impl<'a> Row<'_, 'a> {
    /// Inserts the row, and gives its id if that is automatic and of any use.
    pub fn insert(&self, content: &mut Content, counters: &mut Counters) -> Result<Option<u32>, String> {
        let source = self.source;
        match self.table.rows {
            Rows::Weenies => {
                let [id, name, kind] = self.fields();
                let ((class_id, automatic), name) = (take_id(id, &mut counters.weenie)?, name.text());
                if name.chars().count() > MAX_CLASS_NAME_CHARS {
                    return Err(format!("`class_Name` takes at most {MAX_CLASS_NAME_CHARS} characters"));
                }
                content.insert_weenie(Weenie::new(class_id, name, kind.signed()?, source))?;
                return Ok(automatic);
            }
            Rows::Instances => {
                let [id, weenie, is_child, at @ ..] = self.fields::<11>();
                let (guid, automatic) = take_id(id, &mut counters.guid)?;
                let (weenie, is_child) = (weenie.unsigned()?, is_child.bit()?);
                content.insert_instance(Instance { guid, weenie, place: place(at)?, is_child, source })?;
                return Ok(automatic);
            }
            Rows::Links => {
                let [parent, child] = self.fields();
                content.insert_link(parent.unsigned()?, child.unsigned()?, source)?;
            }
            Rows::Emotes => {
                let [id, owner] = self.fields();
                let (id, automatic) = take_id(id, &mut counters.emote)?;
                let weenie = content.edit_weenie(owner.unsigned()?, source.file)?;
                self.claim(weenie, EMOTE_KEYS, emote_key(id, u32::MAX), 0.0, || format!("the emote {id}"))?;
                weenie.has_emotes = true;
                counters.emote_owners.insert(id, weenie.class_id);
                return Ok(automatic);
            }
            Rows::EmoteActions => self.insert_action(content, counters)?,
            Rows::Spells => {
                let [id, at @ ..] = self.fields::<9>();
                let (id, at) = (id.unsigned()?, place(at)?);
                if at.cell.0 == 0 {
                    content.spells.remove(&id)
                } else {
                    content.spells.insert(id, at)
                };
            }
            Rows::Suppliers => {
                let [weenie] = self.fields();
                content.made_elsewhere.insert(weenie.unsigned()?);
            }
            _ => self.insert_property(content.edit_weenie(self.field(0).unsigned()?, source.file)?)?,
        }
        Ok(None)
    }

    fn insert_property(&self, weenie: &mut Weenie) -> Result<(), String> {
        let (source, own_keys) = (self.source, Group::Other(self.number as u8));
        let property = || format!("a row of `{}` with this key", self.table.name);
        match self.table.rows {
            Rows::Numbers(group) => {
                let [_, key, value] = self.fields();
                let value = match group {
                    Group::Float => value.real()?,
                    Group::Bool => f64::from(value.bit()?),
                    Group::Int => value.signed()? as f64,
                    _ => value.unsigned()?.into(),
                };
                self.claim(weenie, group, key.key()?.into(), value, property)?;
            }
            Rows::Strings => {
                let [_, key, value] = self.fields();
                let key = key.key()?;
                self.claim(weenie, own_keys, key.into(), 0.0, property)?;
                weenie.strings.extend(Weenie::KEPT_STRINGS.contains(&key).then(|| (key, value.text())));
            }
            Rows::Positions => {
                let [_, key, at @ ..] = self.fields::<10>();
                self.claim(weenie, own_keys, key.key()?.into(), 0.0, property)?;
                weenie.positions.push((key.key()?, place(at)?, source));
            }
            Rows::Generators => {
                let [_, probability, product, where_create, at @ ..] = self.fields::<12>();
                weenie.generator_rows.push(GeneratorRow {
                    is_certain: probability.real()? < 0.0,
                    weenie: product.unsigned()?,
                    where_create: if where_create.is_absent() { 0x4 } else { where_create.unsigned()? },
                    place: place(at)?,
                    source,
                });
            }
            Rows::CreateLists => {
                let [_, destination, product, shade] = self.fields();
                let (destination, chance) = (destination.whole(-128..=127)? as u32, shade.real()?);
                let is_by_chance = destination & 0x8 != 0 && chance > 0.0 && chance < 1.0;
                weenie.create_list.push(CreateRow { destination, weenie: product.unsigned()?, is_by_chance, source });
            }
            _ => {
                let mut key = Hasher::default();
                for index in 1..self.table.wanted.len() {
                    key.word(self.field(index).real()?.to_bits());
                }
                self.claim(weenie, own_keys, key.finish(), 0.0, property)?;
            }
        }
        Ok(())
    }

    fn insert_action(&self, content: &mut Content, counters: &Counters) -> Result<(), String> {
        let [emote, order, kind, spell, gift, at @ ..] = self.fields::<13>();
        let (emote, order) = (emote.unsigned()?, order.unsigned()?);
        let has_emote = |weenie: &Weenie| weenie.numbers.contains_key(&(EMOTE_KEYS, emote_key(emote, u32::MAX)));
        let owner =
            counters.emote_owners.get(&emote).filter(|&&owner| content.weenie(owner).is_some_and(|it| has_emote(it)));
        let Some(&owner) = owner else {
            return Err(
                "this action has no emote; `SET @parent_id = LAST_INSERT_ID();` must follow the emote's row".into()
            );
        };
        let weenie = content.edit_weenie(owner, self.source.file)?;
        self.claim(weenie, EMOTE_KEYS, emote_key(emote, order), 0.0, || format!("an action {order} in this emote"))?;
        weenie.actions.extend(match kind.unsigned()? {
            3 => Some(Action::Give(gift.unsigned()?)),
            14 | 19 => Some(Action::Cast(spell.signed()? as u32)),
            15 => Some(Action::ActivateTarget),
            99 => Some(Action::Teleport(place(at)?)),
            116 => Some(Action::OpenSelf),
            _ => None,
        });
        Ok(())
    }

    /// Gives the weenie a value under a key that it must not have yet. `what` names that for an error.
    fn claim(
        &self,
        weenie: &mut Weenie,
        group: Group,
        key: u64,
        value: f64,
        what: impl FnOnce() -> String,
    ) -> Result<(), String> {
        match weenie.numbers.insert((group, key), value) {
            Some(_) if !self.may_repeat => Err(format!("weenie {} has {} already", weenie.class_id, what())),
            _ => Ok(()),
        }
    }

    fn field(&self, index: usize) -> Field<'a> {
        let column = self.table.wanted[index];
        Field { column: self.table.columns[column].name, value: self.values[column] }
    }

    fn fields<const N: usize>(&self) -> [Field<'a>; N] {
        std::array::from_fn(|index| self.field(index))
    }
}

fn emote_key(emote: u32, order: u32) -> u64 {
    u64::from(emote) << 32 | u64::from(order)
}

/// The id of a row, and the same again if it is automatic. `greatest` is the greatest that its table has had.
fn take_id(field: Field<'_>, greatest: &mut u32) -> Result<(u32, Option<u32>), String> {
    let id = match field.unsigned()? {
        0 => greatest.checked_add(1).map(|next| (next, Some(next))).ok_or("no automatic id is left")?,
        given => (given, None),
    };
    *greatest = id.0.max(*greatest);
    Ok(id)
}

fn place([cell, x, y, z, w, i, j, k]: [Field<'_>; 8]) -> Result<Place, String> {
    Ok(Place {
        cell: CellId(cell.unsigned()?),
        origin: [x.float()?, y.float()?, z.float()?],
        angles: [w.float()?, i.float()?, j.float()?, k.float()?],
    })
}
