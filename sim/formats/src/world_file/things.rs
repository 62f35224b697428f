//! Places props, characters, items, doors, levers, plates and portals.

use std::collections::BTreeMap;

use doorstep_physics::geometry::Sphere;
use doorstep_physics::math::Fx;
use doorstep_physics::world::{Behaviour, FirstObject, ObjectId, Owner, Position, Role};

use super::mechanisms::{self, Wiring};
use super::mistake::{Checked, Path};
use super::models::{self, Made};
use super::plan::{self, Form, Layout, Model, Part, Place};
use super::site::{MAX_THINGS, Setting, Site, Subject, frame_of};

const MAX_MODELS: usize = 256;
const MAX_PARTS: usize = 64;
const LONGEST_ROW: i32 = 256;
/// The greatest length of a name, in characters.
const LONGEST_NAME: usize = 64;

/// A plan's models, each made once.
pub(super) struct Catalogue<'p>(BTreeMap<String, (&'p [Part], Vec<Made>)>);

impl<'p> Catalogue<'p> {
    pub fn new(models: &'p [Model]) -> Checked<Self> {
        let mut made = BTreeMap::new();
        for (path, model) in Path::default().each("model", models, MAX_MODELS)? {
            path.each("parts", &model.parts, MAX_PARTS)?
                .iter()
                .try_for_each(|(path, part)| models::check(path, part))?;
            let entry = (&model.parts[..], models::of_prop(&path, &model.parts)?);
            if made.insert(model.name.to_lowercase(), entry).is_some() {
                return path.key("name").refuse(format!("there is already a model called {:?}", model.name));
            }
        }
        Ok(Self(made))
    }

    fn named(&self, path: &Path, name: &str) -> Checked<&(&'p [Part], Vec<Made>)> {
        let unknown = || path.key("model").mistake(format!("no [[model]] is called {name:?}"));
        self.0.get(&name.to_lowercase()).ok_or_else(unknown)
    }

    /// The parts that an object is drawn with, if it says.
    fn looks(&self, path: &Path, object: &plan::Object) -> Checked<Option<Vec<Part>>> {
        let parts = object.form.as_ref().map(|form| match form {
            Form::Part(part) => models::check(path, part).map(|()| vec![*part]),
            Form::Model(name) => self.named(path, name).map(|(parts, _)| parts.to_vec()),
        });
        parts.transpose()
    }

    pub fn furnish(&self, site: &mut Site, path: &Path, setting: &Setting<'_>, layout: &Layout) -> Checked<()> {
        for (path, prop) in path.each("prop", &layout.props, MAX_THINGS)? {
            let objects = match &prop.form {
                Form::Part(part) => models::check(&path, part).and_then(|()| models::of_prop(&path, &[*part]))?,
                Form::Model(name) => self.named(&path, name)?.1.clone(),
            };
            let count = path.within("count", Fx::int(prop.count.into()), Fx::ONE, Fx::int(LONGEST_ROW))?.floor();
            let (first, step) = (prop.place, path.point("step", prop.step)?);
            for index in 0..count {
                let (x, y) = (first.x + step.x * index, first.y + step.y * index);
                let place = Place { x, y, z: first.z.map(|z| z + step.z * index), ..first };
                let at = site.locate(&path, setting, &place)?;
                objects.iter().try_for_each(|made| site.add_object(&path, &at, made))?;
            }
        }
        let doors = path.each("door", &layout.doors, MAX_THINGS)?;
        for (path, door) in setting.spaces.doors.iter().map(|(path, door)| (path.clone(), door)).chain(doors) {
            let (at, (made, selection, open_centre)) =
                (site.locate(&path, setting, &door.place)?, models::of_door(&path, door)?);
            let frame = frame_of(&at);
            let open_shift = frame.to_parent(open_centre) - frame.to_parent(selection.centre);
            let kind = Behaviour::Door { starts_open: door.open, open_shift };
            let id = add_first_object(site, &path, &door.name, kind, &at, (made, selection))?;
            Wiring::note(site, &path, setting, (id, Role::Door), &door.workings)?;
        }
        // Characters that look alike share a mesh, which would otherwise be most of a crowded world's memory.
        let mut figures = BTreeMap::new();
        for (path, character) in path.each("character", &layout.characters, MAX_THINGS)? {
            let looks = self.looks(&path, character)?.unwrap_or_else(|| models::person(character.colour));
            let at = site.locate(&path, setting, &character.place)?;
            let make = || models::of_character(&looks, character.creature);
            let made = match &character.form {
                None => figures.entry((None, character.colour, character.creature)).or_insert_with(make).clone(),
                Some(Form::Model(name)) => {
                    figures.entry((Some(name), None, character.creature)).or_insert_with(make).clone()
                }
                Some(Form::Part(_)) => make(),
            };
            add_first_object(site, &path, &character.name, Behaviour::None, &at, made)?;
        }
        for (path, item) in path.each("item", &layout.items, MAX_THINGS)? {
            let looks = self.looks(&path, item)?.unwrap_or_else(|| models::parcel(item.colour));
            let at = site.locate(&path, setting, &item.place)?;
            let id = add_first_object(site, &path, &item.name, Behaviour::Item, &at, models::of_item(&looks))?;
            Wiring::note(site, &path, setting, (id, Role::Key), &item.workings)?;
        }
        for (key, role, list) in [
            ("lever", Role::Lever, &layout.levers),
            ("plate", Role::Plate, &layout.plates),
            ("portal", Role::Portal, &layout.portals),
        ] {
            for (path, trigger) in path.each(key, list, MAX_THINGS)? {
                let looks =
                    self.looks(&path, trigger)?.unwrap_or_else(|| mechanisms::usual_looks(role, trigger.colour));
                let (at, made) = (site.locate(&path, setting, &trigger.place)?, models::of_trigger(&looks));
                let id = add_first_object(site, &path, &trigger.name, Behaviour::None, &at, made)?;
                Wiring::note(site, &path, setting, (id, role), &trigger.workings)?;
            }
        }
        Ok(())
    }
}

fn add_first_object(
    site: &mut Site,
    path: &Path,
    name: &str,
    kind: Behaviour,
    at: &Position,
    (made, selection): (Made, Sphere),
) -> Checked<ObjectId> {
    if !(1..=LONGEST_NAME).contains(&name.trim().chars().count()) || name.contains(char::is_control) {
        return path.key("name").refuse(format!("a name needs 1 to {LONGEST_NAME} characters, all of them printable"));
    }
    let object = site.object_at(at, &made);
    let (lot, frame) = (site.lot_at(at), object.frame);
    if lot.contents.first_objects.len() >= MAX_THINGS {
        return path.refuse(format!("a landblock holds at most {MAX_THINGS} objects"));
    }
    let id = ObjectId::new(at.cell.landblock(), lot.contents.first_objects.len() as u16);
    let pick_sphere = Sphere { centre: frame.to_parent(selection.centre), ..selection };
    lot.contents.first_objects.push(FirstObject::new(id, name.trim(), kind, at.cell, object, pick_sphere));
    site.draw(path, Subject::Known(Owner::Object(id)), at.cell, frame, made.mesh).map(|()| id)
}
