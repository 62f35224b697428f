//! The run as the page's script reads it. `page/run.js` is the other side.
//!
//! Lengths are whole millimetres, and series are stored as their differences, which compress well.

use std::collections::{BTreeMap, BTreeSet};

use doorstep_replay::{ObjectPose, ObjectTrack, Sample, Track};
use doorstep_sim::audit::SurfaceName;
use doorstep_sim::replay::Recording;
use doorstep_sim::{Contact, Form, Fx, Owner, Position, Vec3};
use serde::Serialize;

use super::explanations::Explanations;
use super::geometry::{Anchor, PageSurface, Room, Site, site_of};
use super::moments::Moment;
use super::shapes;
use super::summary::Fact;
use crate::plot::{Ground, feet, in_world};
use doorstep_io::bodies::body_name;
use doorstep_sim::Mover;

/// All that the page's script is given.
#[derive(Serialize)]
pub struct PageData<'a> {
    pub about: About<'a>,
    pub ticks: u32,
    pub moments: &'a [Moment],
    /// For each moment, the text for an issue.
    pub issues: &'a [String],
    /// The index of the moment that the page opens on.
    pub problem: usize,
    pub players: Vec<Player<'a>>,
    pub groups: Vec<Group<'a>>,
    pub rooms: &'a [Room],
    /// The numbers of the surfaces that the texts name.
    pub names: BTreeMap<&'a str, Vec<usize>>,
}

/// What is said of the whole run.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct About<'a> {
    pub name: &'a str,
    pub facts: &'a [Fact],
    /// What the scripts need that the download does not hold.
    pub needs: Option<&'a str>,
    /// What a reader must know before trusting the world that is shown.
    pub notice: Option<&'a str>,
    /// The page holds the walls of its rooms, so the view need not outline those.
    pub has_surroundings: bool,
}

/// Surfaces that stand or move together.
#[derive(Serialize)]
pub struct Group<'a> {
    kind: &'static str,
    shapes: Vec<Vec<i64>>,
    #[serde(flatten)]
    placement: Placement<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Placement<'a> {
    Fixed {
        site: Site,
        /// The point of the world that the shapes are measured from, in metres.
        origin: [f64; 3],
    },
    Object {
        name: Option<&'a str>,
        /// Each is a tick, alone if the object is gone from then on. Otherwise there follow its site, 1 if it is solid, its
        /// origin, its scale in thousandths, and its rotation as a matrix in thousandths, row by row.
        poses: Vec<Vec<i64>>,
    },
}

/// One player. Each series has a value for each of its samples.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Player<'a> {
    /// That of a player. Objects are numbered after all players.
    number: u32,
    /// The id, unless it is a player's.
    object: Option<String>,
    name: String,
    spheres: Vec<[i64; 4]>,
    accounts: BTreeMap<u32, &'a str>,
    tick: Vec<i64>,
    ends_walk: Vec<i64>,
    /// Stored as the differences of the differences.
    feet: [Vec<i64>; 3],
    heading: Vec<i64>,
    cell: Vec<i64>,
    site: Vec<i64>,
    /// 0 in the air, 1 on walkable ground and 2 on steep ground.
    footing: Vec<i64>,
    /// The normal of the contact plane, and the distance from that plane to the centre of the foot sphere.
    normal: [Vec<i64>; 3],
    distance: Vec<i64>,
    /// The number of the surface that holds the body back, or -1.
    hit: Vec<i64>,
    reported: Reported,
}

/// Where another client said that a body was. Each series has a value for each report.
#[derive(Serialize)]
struct Reported {
    tick: Vec<i64>,
    feet: [Vec<i64>; 3],
    /// 1 where our body was far from there, and otherwise 0.
    apart: Vec<i64>,
}

/// The place of each surface in the page's list. A polygon that a tree has cut in pieces has several.
pub type Numbers = BTreeMap<SurfaceName, Vec<usize>>;

/// How much of a track the page holds.
pub struct Thinning {
    /// The ticks that are kept, with their explanations.
    pub explained: BTreeSet<u32>,
    /// Of the other ticks, one in this many is kept.
    pub interval: u32,
}

fn thousandths(value: f64) -> i64 {
    (value * 1000.0).round() as i64
}

fn millimetres(length: Fx) -> i64 {
    thousandths(length.to_f64())
}

fn ball(centre: Vec3, radius: Fx) -> [i64; 4] {
    [centre.x, centre.y, centre.z, radius].map(millimetres)
}

fn differences(series: impl IntoIterator<Item = i64>) -> Vec<i64> {
    let mut last = 0;
    series.into_iter().map(|value| value - std::mem::replace(&mut last, value)).collect()
}

/// The surfaces in their groups, and the number that each surface gets. Of the poses of an object on its way, one in
/// `pose_interval` is kept.
pub fn groups<'a>(
    ground: &Ground<'_>,
    surfaces: &[PageSurface],
    objects: &'a [ObjectTrack],
    pose_interval: usize,
) -> (Vec<Group<'a>>, Numbers) {
    let mut groups = BTreeMap::<_, Vec<&PageSurface>>::new();
    for surface in surfaces {
        let kind = match surface.name.owner {
            Owner::Terrain(_) => "terrain",
            Owner::Cell(_) | Owner::Building(..) => "structure",
            Owner::Object(_) => "entity",
            _ => "object",
        };
        groups.entry((surface.anchor, kind)).or_default().push(surface);
    }
    groups.values_mut().for_each(|members| members.sort_by_key(|surface| surface.name));
    let mut numbers = Numbers::new();
    for (number, surface) in groups.values().flatten().enumerate() {
        numbers.entry(surface.name).or_default().push(number);
    }
    let groups = groups.into_iter().map(|((anchor, kind), members)| {
        let placement = match anchor {
            Anchor::Landblock(site, landblock) => Placement::Fixed { site, origin: in_world(landblock, [0.0; 3]) },
            Anchor::Object(index) => Placement::Object {
                name: objects[index].name.as_deref(),
                poses: poses(ground, &objects[index], pose_interval),
            },
        };
        Group { kind, shapes: members.into_iter().map(|surface| shape(&surface.form)).collect(), placement }
    });
    (groups.collect(), numbers)
}

fn poses(ground: &Ground<'_>, object: &ObjectTrack, interval: usize) -> Vec<Vec<i64>> {
    let all = object.poses.all();
    let is_on_its_way = |index: usize| all.get(index + 1).is_some_and(|&(next, _)| next == all[index].0 + 1);
    let kept = all.iter().enumerate().filter(|&(index, _)| index.is_multiple_of(interval) || !is_on_its_way(index));
    let numbers = |pose: &ObjectPose| {
        let rotation = pose.rotation.rows().into_iter().flat_map(Vec3::to_array);
        [site_of(ground, pose.position.cell), pose.is_solid.into()]
            .into_iter()
            .chain(feet(&pose.position).map(thousandths))
            .chain([pose.scale].into_iter().chain(rotation).map(millimetres))
    };
    kept.map(|(_, (tick, pose))| [i64::from(*tick)].into_iter().chain(pose.iter().flat_map(numbers)).collect())
        .collect()
}

/// A sphere is 4 numbers, a cylinder 5, and a polygon 3 for each corner, measured from the corner before.
fn shape(form: &Form) -> Vec<i64> {
    match form {
        Form::Sphere(sphere) => ball(sphere.centre, sphere.radius).into(),
        Form::Cylinder(post) => ball(post.base, post.radius).into_iter().chain([millimetres(post.height)]).collect(),
        Form::Polygon { corners, .. } => {
            let axes = [0, 1, 2].map(|axis| differences(corners.iter().map(|at| millimetres(at.to_array()[axis]))));
            (0..corners.len()).flat_map(|corner| axes.each_ref().map(|axis| axis[corner])).collect()
        }
    }
}

/// The words of the explanations that name surfaces which the page holds, with the numbers of those surfaces.
pub fn names<'a>(explanations: &'a Explanations, numbers: &Numbers) -> BTreeMap<&'a str, Vec<usize>> {
    let names = explanations.names.iter().map(|(label, surfaces)| {
        (label.as_str(), surfaces.iter().filter_map(|name| numbers.get(name)).flatten().copied().collect::<Vec<_>>())
    });
    names.filter(|(_, numbers)| !numbers.is_empty()).collect()
}

/// The player of `track`.
pub fn player<'a>(
    ground: &Ground<'_>,
    recording: &Recording,
    (index, track): (usize, &Track),
    explanations: &'a Explanations,
    numbers: &Numbers,
    thinning: &Thinning,
) -> Player<'a> {
    let mover = track.mover.unwrap_or(Mover::HUMAN);
    let kept: Vec<_> = (0..track.samples.len()).filter(|&index| is_kept(track, index, thinning)).collect();
    let series = |value: &dyn Fn(&Sample) -> i64| differences(kept.iter().map(|&index| value(&track.samples[index])));
    let of_contact = |value: &dyn Fn(&Sample, Contact) -> i64| {
        series(&|sample| track.contacts.at(sample.tick).map_or(0, |contact| value(sample, contact)))
    };
    let clearance = |&Sample { position, .. }: &Sample, contact: Contact| {
        let foot = mover.foot_at(&Position { origin: position.origin_in(contact.cell), ..position });
        millimetres(contact.plane.distance(foot.centre))
    };
    let hit = |sample: &Sample| Some(numbers.get(&shapes::name_of(&track.hits.at(sample.tick)?))?[0] as i64);
    let accounts = explanations.accounts.range((track.id, 0)..=(track.id, u32::MAX));
    let accounts = accounts.filter(|&(&(_, tick), _)| track.id.player().is_some() || track.index_at(tick).is_some());
    let accounts = accounts.map(|(&(_, tick), text)| (tick, text.as_str()));
    let reports = || track.reported.iter();
    Player {
        number: track.id.player().unwrap_or((recording.opening().players.len() + index) as u32),
        object: track.id.player().is_none().then(|| track.id.to_string()),
        name: body_name(recording, track.id, track.name.as_deref()),
        spheres: [Some(mover.foot), mover.head].into_iter().flatten().map(|it| ball(it.centre, it.radius)).collect(),
        accounts: accounts.filter(|(tick, _)| thinning.explained.contains(tick)).collect(),
        tick: series(&|sample| sample.tick.into()),
        ends_walk: differences(kept.iter().map(|&index| track.ends_walk(index).into())),
        feet: [0, 1, 2].map(|axis| differences(series(&|sample| thousandths(feet(&sample.position)[axis])))),
        heading: series(&|sample| sample.position.heading.to_degrees().to_f64().round() as i64),
        cell: series(&|sample| sample.position.cell.0.into()),
        site: series(&|sample| site_of(ground, sample.position.cell)),
        footing: of_contact(&|_, contact| if contact.walkable { 1 } else { 2 }),
        normal: [0, 1, 2].map(|axis| of_contact(&|_, contact| millimetres(contact.plane.normal.to_array()[axis]))),
        distance: of_contact(&clearance),
        hit: series(&|sample| hit(sample).unwrap_or(-1)),
        reported: Reported {
            tick: differences(reports().map(|report| report.tick.into())),
            feet: [0, 1, 2].map(|axis| differences(reports().map(|report| thousandths(feet(&report.theirs)[axis])))),
            apart: differences(reports().map(|report| report.remark.is_some().into())),
        },
    }
}

/// Whether the sample with this index survives `thinning`. The ends of walks and of standstills always do.
fn is_kept(track: &Track, index: usize, thinning: &Thinning) -> bool {
    let sample = &track.samples[index];
    let stands_with = |other: usize| track.samples[other].position == sample.position;
    sample.arrived
        || track.ends_walk(index)
        || stands_with(index - 1)
        || stands_with(index + 1)
        || sample.tick.is_multiple_of(thinning.interval)
        || thinning.explained.contains(&sample.tick)
}
