//! What a recording stores, apart from the types in memory so that those can change. These never may, once a
//! release has written them. What a later format added follows the value of format 1 that it belongs to.

use doorstep_formats::WorldOrigin;
use doorstep_formats::content::ContentPaths;
use doorstep_physics::geometry::{Plane, Sphere};
use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::rules::Rules;
use doorstep_physics::tick::{self, BodySpec, InputEvent};
use doorstep_physics::transition;
use doorstep_physics::world::{self, CellId, Gait, ObjectId};
use serde::{Deserialize, Serialize};

use super::{codec, stored_activity, stored_gait, stored_objects};
use crate::MAX_PLAYERS;

/// The bits of an [`Fx`].
pub(super) type Number = i64;
pub(super) type Vector = [Number; 3];

pub(super) fn store_vector(vector: Vec3) -> Vector {
    vector.to_array().map(Fx::to_bits)
}

pub(super) fn load_vector(vector: Vector) -> Vec3 {
    let [x, y, z] = vector.map(Fx::from_bits);
    Vec3::new(x, y, z)
}

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    rules_version: u32,
    origin: Origin,
    solid_players: bool,
    objects: Objects,
    /// The number of [`Entrant`]s that follow the header.
    players: u32,
}

#[derive(Serialize, Deserialize)]
enum Origin {
    File {
        name: String,
        text: String,
    },
    Dumps {
        path: String,
    },
    Dat {
        path: String,
    },
    /// `world` is the bytes of another origin, so that a damaged file cannot nest them without end.
    WithContent {
        world: Vec<u8>,
        stock: Vec<String>,
        own: Vec<String>,
    },
}

#[derive(Serialize, Deserialize)]
struct Entrant {
    spec: Spec,
    start: Start,
    left: bool,
    run_rate: Number,
    selection: Option<u32>,
}

#[derive(Serialize, Deserialize)]
enum Start {
    Spawn(Position),
    Body(Body),
    Absent,
}

impl Origin {
    fn of(origin: &WorldOrigin) -> Self {
        match origin.clone() {
            WorldOrigin::File { name, text } => Self::File { name, text },
            WorldOrigin::Dumps { path } => Self::Dumps { path },
            WorldOrigin::Dat { path } => Self::Dat { path },
            WorldOrigin::WithContent { world, content } => {
                let mut bytes = Vec::new();
                codec::encode(&Self::of(world.bare()), &mut bytes);
                Self::WithContent { world: bytes, stock: content.stock, own: content.own }
            }
        }
    }

    fn load(self) -> Result<WorldOrigin, String> {
        Ok(match self {
            Self::File { name, text } => WorldOrigin::File { name, text },
            Self::Dumps { path } => WorldOrigin::Dumps { path },
            Self::Dat { path } => WorldOrigin::Dat { path },
            Self::WithContent { world, stock, own } => match codec::decode_all(&world)? {
                Self::WithContent { .. } => return Err("its world has content twice over".into()),
                world => world.load()?.with_content(ContentPaths { stock, own }),
            },
        })
    }
}

impl Header {
    /// The bytes of a header of any format, with another world in them.
    pub fn relabel(mut bytes: &[u8], origin: &WorldOrigin) -> Result<Vec<u8>, String> {
        let mut out = Vec::new();
        codec::encode(&Self { origin: Origin::of(origin), ..codec::decode(&mut bytes)? }, &mut out);
        out.extend(bytes);
        Ok(out)
    }

    pub fn encode(rules: Rules, origin: &WorldOrigin, opening: &crate::Opening, out: &mut Vec<u8>) {
        let origin = Origin::of(origin);
        let (solid_players, objects) = (opening.solid_players, Objects::of(&opening.objects));
        let players = opening.players.len() as u32;
        codec::encode(&Self { rules_version: rules.version(), origin, solid_players, objects, players }, out);
        codec::encode(&rules.is_original(), out);
        encode_closing(&opening.objects, out);
        for player in &opening.players {
            let start = match player.start {
                tick::Start::Spawn(at) => Start::Spawn(Position::of(at)),
                tick::Start::Body(body) => Start::Body(Body::of(&body)),
                _ => Start::Absent,
            };
            let (run_rate, selection) = (player.run_rate.to_bits(), player.selection.map(|object| object.0));
            codec::encode(
                &Entrant { spec: Spec::of(&player.spec), start, left: player.left, run_rate, selection },
                out,
            );
            stored_gait::encode(&player.legs.fitted_to(player.spec.gait), out);
            stored_activity::encode(&player.steering, &player.touches, out);
        }
        stored_objects::encode_resting(&world::Objects::UNTOUCHED, &opening.objects, out);
        stored_objects::encode_moving(&opening.objects, out);
        stored_objects::encode_mechanisms(&opening.objects, out);
    }

    /// The rules, the world and the opening, from bytes of this version of the format.
    pub fn decode(format: u16, mut bytes: &[u8]) -> Result<(Rules, WorldOrigin, crate::Opening), String> {
        let header: Self = codec::decode(&mut bytes)?;
        let (version, original) = (header.rules_version, format >= 2 && codec::decode(&mut bytes)?);
        let rules = if original { Rules::original_numbered(version) } else { Rules::numbered(version) };
        let rules = rules.ok_or_else(|| {
            format!("it has rules version {version}, and this release has up to {}", Rules::MENDED.version())
        })?;
        let mut objects = header.objects.load();
        objects.closing = decode_closing(format, &mut bytes)?;
        let least = usize::from(format < 3);
        if !(least..=MAX_PLAYERS).contains(&(header.players as usize)) {
            return Err(format!("it has {} players, where {least} to {MAX_PLAYERS} are allowed", header.players));
        }
        let players = (0..header.players).map(|_| {
            let player: Entrant = codec::decode(&mut bytes)?;
            let spec = player.spec.load()?;
            let start = match player.start {
                Start::Spawn(at) => tick::Start::Spawn(at.load()),
                Start::Body(body) => tick::Start::Body(body.load()),
                Start::Absent => tick::Start::Absent,
            };
            let run_rate = Fx::from_bits(player.run_rate);
            if !(Fx::ZERO..=tick::MAX_RUN_RATE).contains(&run_rate) {
                return Err(format!("a player has the run rate {run_rate}"));
            }
            let selection = player.selection.map(ObjectId);
            let (mut legs, mut steering, mut touches) = Default::default();
            stored_gait::decode(format, &mut bytes, &mut legs)?;
            stored_activity::decode(format, &mut bytes, &mut steering, &mut touches)?;
            Ok(crate::Entrant {
                spec: BodySpec { gait: legs.gait(), ..spec },
                start,
                left: player.left,
                run_rate,
                selection,
                legs,
                steering,
                touches,
            })
        });
        let players = players.collect::<Result<_, String>>()?;
        if format >= 3 {
            let mut resting = world::Objects::default();
            stored_objects::decode_resting(&mut bytes, &mut resting)?;
            objects.copy_resting_from(&resting);
            stored_objects::decode_moving(&mut bytes, &mut objects)?;
            stored_objects::decode_mechanisms(&mut bytes, &mut objects)?;
        }
        codec::decode_all::<()>(bytes)?;
        let origin = header.origin.load()?;
        let opening = crate::Opening { players, objects, solid_players: header.solid_players };
        Ok((rules, origin, opening))
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Spec {
    foot: (Vector, Number),
    head: Option<(Vector, Number)>,
    step_up: Number,
    step_down: Number,
    free_rotation: bool,
    gravity: bool,
    edge_slide: bool,
    inelastic: bool,
    ethereal: bool,
    elasticity: Number,
    scale: Number,
    run_skill: u16,
    jump_skill: u16,
    burden: Number,
    friction: Number,
}

impl Spec {
    pub fn of(&BodySpec { mover, scale, run_skill, jump_skill, burden, friction, gait: _ }: &BodySpec) -> Self {
        let sphere = |sphere: Sphere| (store_vector(sphere.centre), sphere.radius.to_bits());
        Self {
            foot: sphere(mover.foot),
            head: mover.head.map(sphere),
            step_up: mover.step_up.to_bits(),
            step_down: mover.step_down.to_bits(),
            free_rotation: mover.free_rotation,
            gravity: mover.gravity,
            edge_slide: mover.edge_slide,
            inelastic: mover.inelastic,
            ethereal: mover.ethereal,
            elasticity: mover.elasticity.to_bits(),
            scale: scale.to_bits(),
            run_skill,
            jump_skill,
            burden: burden.to_bits(),
            friction: friction.to_bits(),
        }
    }

    pub fn load(&self) -> Result<BodySpec, String> {
        let sphere = |(centre, radius)| Sphere { centre: load_vector(centre), radius: Fx::from_bits(radius) };
        let spec = BodySpec {
            mover: transition::Mover {
                foot: sphere(self.foot),
                head: self.head.map(sphere),
                step_up: Fx::from_bits(self.step_up),
                step_down: Fx::from_bits(self.step_down),
                free_rotation: self.free_rotation,
                gravity: self.gravity,
                edge_slide: self.edge_slide,
                inelastic: self.inelastic,
                ethereal: self.ethereal,
                elasticity: Fx::from_bits(self.elasticity),
            },
            scale: Fx::from_bits(self.scale),
            run_skill: self.run_skill,
            jump_skill: self.jump_skill,
            burden: Fx::from_bits(self.burden),
            friction: Fx::from_bits(self.friction),
            // The stored legs say which gait the body has.
            gait: Gait::Steady,
        };
        spec.validate().map(|()| spec).map_err(|error| error.to_string())
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Position {
    cell: u32,
    origin: Vector,
    heading: u32,
}

impl Position {
    pub fn of(position: world::Position) -> Self {
        Self { cell: position.cell.0, origin: store_vector(position.origin), heading: position.heading.0 }
    }

    pub fn load(&self) -> world::Position {
        world::Position { cell: CellId(self.cell), origin: load_vector(self.origin), heading: Angle(self.heading) }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Body {
    position: Position,
    velocity: Vector,
    contact: Option<Contact>,
    sliding_normal: Option<Vector>,
    stall: u8,
}

#[derive(Serialize, Deserialize)]
struct Contact {
    normal: Vector,
    d: Number,
    cell: u32,
    walkable: bool,
    water: bool,
}

impl Body {
    pub fn of(&transition::Body { position, velocity, contact, sliding_normal, stall }: &transition::Body) -> Self {
        Self {
            position: Position::of(position),
            velocity: store_vector(velocity),
            contact: contact.map(|transition::Contact { plane, cell, walkable, water }| Contact {
                normal: store_vector(plane.normal),
                d: plane.d.to_bits(),
                cell: cell.0,
                walkable,
                water,
            }),
            sliding_normal: sliding_normal.map(store_vector),
            stall,
        }
    }

    pub fn load(&self) -> transition::Body {
        transition::Body {
            position: self.position.load(),
            velocity: load_vector(self.velocity),
            contact: self.contact.as_ref().map(|contact| transition::Contact {
                plane: Plane { normal: load_vector(contact.normal), d: Fx::from_bits(contact.d) },
                cell: CellId(contact.cell),
                walkable: contact.walkable,
                water: contact.water,
            }),
            sliding_normal: self.sliding_normal.map(load_vector),
            stall: self.stall,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Objects {
    toggled: Vec<u32>,
    taken: Vec<(u32, u32)>,
}

impl Objects {
    fn of(objects: &world::Objects) -> Self {
        Self {
            toggled: objects.toggled.iter().map(|door| door.0).collect(),
            taken: objects.taken.iter().map(|&(item, holder)| (item.0, holder)).collect(),
        }
    }

    fn load(&self) -> world::Objects {
        let mut objects = world::Objects::default();
        objects.toggled = self.toggled.iter().copied().map(ObjectId).collect();
        objects.taken = self.taken.iter().map(|&(item, holder)| (ObjectId(item), holder)).collect();
        objects
    }
}

/// Appends the doors that were closed on someone.
fn encode_closing(objects: &world::Objects, out: &mut Vec<u8>) {
    codec::encode_list(objects.closing.iter().map(|door| door.0), out);
}

fn decode_closing(format: u16, bytes: &mut &[u8]) -> Result<Vec<ObjectId>, String> {
    let doors: Vec<u32> = if format >= 2 { codec::decode(bytes)? } else { Vec::new() };
    Ok(doors.into_iter().map(ObjectId).collect())
}

#[derive(Serialize, Deserialize)]
struct Player {
    body: Body,
    present: bool,
    run_rate: Number,
    selection: Option<u32>,
}

/// Appends a state, less its resting objects. `specs` are the bodies that its players began the run with.
pub(super) fn encode_state<'s>(state: &tick::State, specs: impl Iterator<Item = &'s BodySpec>, out: &mut Vec<u8>) {
    codec::encode(&state.tick, out);
    codec::encode_list(state.players.iter().map(Player::of), out);
    codec::encode_list(state.objects.toggled.iter().map(|door| door.0), out);
    codec::encode_list(state.objects.taken.iter().map(|&(item, holder)| (item.0, holder)), out);
    for player in &state.players {
        stored_gait::encode(&player.legs.fitted_to(player.spec.gait), out);
        stored_activity::encode(&player.steering, &player.touches, out);
    }
    encode_closing(&state.objects, out);
    let players = state.players.iter().zip(specs).zip(0_u32..);
    let changed = players.filter(|&((player, spec), _)| player.spec != *spec);
    codec::encode(&changed.map(|((player, _), number)| (number, Spec::of(&player.spec))).collect::<Vec<_>>(), out);
    stored_objects::encode_moving(&state.objects, out);
    stored_objects::encode_mechanisms(&state.objects, out);
}

/// Takes a state of the run that begins with `opening` from the front of `bytes`. It gets the resting objects of
/// `resting`.
pub(super) fn decode_state(
    format: u16,
    bytes: &mut &[u8],
    opening: &crate::Opening,
    resting: &world::Objects,
) -> Result<tick::State, String> {
    let mut state = tick::State::default();
    state.solid_players = opening.solid_players;
    decode_state_into(format, bytes, opening.players.iter().map(|entrant| &entrant.spec), resting, &mut state)?;
    Ok(state)
}

/// [`decode_state`], which replaces all of `state` but its `solid_players`, and keeps only its memory. `specs` are the
/// bodies that the players began the run with.
pub(super) fn decode_state_into<'s>(
    format: u16,
    bytes: &mut &[u8],
    specs: impl ExactSizeIterator<Item = &'s BodySpec>,
    resting: &world::Objects,
    state: &mut tick::State,
) -> Result<(), String> {
    state.tick = codec::decode(bytes)?;
    if codec::decode::<u64>(bytes)? != specs.len() as u64 {
        return Err("a stored state has another number of players than its run".into());
    }
    state.players.clear();
    for (spec, number) in specs.zip(0..) {
        let stored: Player = codec::decode(bytes)?;
        state.players.push(world::Object::player(*spec, stored.body.load()));
        let player = &mut state.players[number as usize];
        (player.id, player.present) = (ObjectId::of_player(number), stored.present);
        (player.run_rate, player.selection) = (Fx::from_bits(stored.run_rate), stored.selection.map(ObjectId));
    }
    state.objects.clone_from(&world::Objects::UNTOUCHED);
    codec::decode_list(bytes, &mut state.objects.toggled, ObjectId)?;
    codec::decode_list(bytes, &mut state.objects.taken, |(item, holder)| (ObjectId(item), holder))?;
    for player in &mut state.players {
        stored_gait::decode(format, bytes, &mut player.legs)?;
        stored_activity::decode(format, bytes, &mut player.steering, &mut player.touches)?;
    }
    state.objects.closing = decode_closing(format, bytes)?;
    if format >= 3 {
        for (number, spec) in codec::decode::<Vec<(u32, Spec)>>(bytes)? {
            let player =
                state.players.get_mut(number as usize).ok_or("a stored state changes a player who is not in it")?;
            player.spec = BodySpec { gait: player.legs.gait(), ..spec.load()? };
        }
        state.objects.copy_resting_from(resting);
        stored_objects::decode_moving(bytes, &mut state.objects)?;
        stored_objects::decode_mechanisms(bytes, &mut state.objects)?;
    }
    Ok(())
}

impl Player {
    fn of(player: &world::Object) -> Self {
        Self {
            body: Body::of(&player.body),
            present: player.present,
            run_rate: player.run_rate.to_bits(),
            selection: player.selection.map(|object| object.0),
        }
    }
}

/// Appends what an event carries, and gives its kind.
#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn encode_event(event: &InputEvent, out: &mut Vec<u8>) -> u8 {
    let (kind, ()) = match *event {
        InputEvent::Join(at) => (1, codec::encode(&Position::of(at), out)),
        InputEvent::Leave => (2, ()),
        InputEvent::Teleport(at) => (3, codec::encode(&Position::of(at), out)),
        InputEvent::Jump(power) => (4, codec::encode(&power.to_bits(), out)),
        InputEvent::RunRate(rate) => (5, codec::encode(&rate.to_bits(), out)),
        InputEvent::Select(object) => (6, codec::encode(&object.map(|object| object.0), out)),
        InputEvent::Pick(toward) => (7, codec::encode(&store_vector(toward), out)),
        InputEvent::Use => (8, ()),
        InputEvent::Mark => (9, ()),
        InputEvent::Charge(down) => (10, codec::encode(&down, out)),
        InputEvent::Correct(at) => (11, codec::encode(&Position::of(at), out)),
        InputEvent::Reported(at) => (12, codec::encode(&Position::of(at), out)),
        InputEvent::Door(id, open) => (13, codec::encode(&(id.0, open), out)),
        _ => unreachable!("clippy checks that every kind is listed"),
    };
    kind
}

pub(super) fn decode_event(kind: u8, bytes: &[u8]) -> Result<InputEvent, String> {
    let bare = |event| codec::decode_all(bytes).map(|()| event);
    match kind {
        1 => codec::decode_all(bytes).map(|at: Position| InputEvent::Join(at.load())),
        2 => bare(InputEvent::Leave),
        3 => codec::decode_all(bytes).map(|at: Position| InputEvent::Teleport(at.load())),
        4 => codec::decode_all(bytes).map(|power| InputEvent::Jump(Fx::from_bits(power))),
        5 => codec::decode_all(bytes).map(|rate| InputEvent::RunRate(Fx::from_bits(rate))),
        6 => codec::decode_all(bytes).map(|object: Option<u32>| InputEvent::Select(object.map(ObjectId))),
        7 => codec::decode_all(bytes).map(|toward| InputEvent::Pick(load_vector(toward))),
        8 => bare(InputEvent::Use),
        9 => bare(InputEvent::Mark),
        10 => codec::decode_all(bytes).map(InputEvent::Charge),
        11 => codec::decode_all(bytes).map(|at: Position| InputEvent::Correct(at.load())),
        12 => codec::decode_all(bytes).map(|at: Position| InputEvent::Reported(at.load())),
        13 => codec::decode_all(bytes).map(|(id, open)| InputEvent::Door(ObjectId(id), open)),
        _ => Err(format!("it has an event of kind {kind}, which needs a later release of Doorstep")),
    }
}
