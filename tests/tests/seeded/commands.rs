//! A server that gives commands at random to a few players and objects, who keep close enough to meet.

use doorstep_sim::{
    BodySpec, Command, Flags, Fx, Gait, Goal, InputEvent, InputFrame, Mover, Object, ObjectId, Order, Placement,
    Position, Shape, Simulation, Start, Sweep, Vec3,
};

use super::dice::Dice;
use super::*;

const SCENES: u32 = 100;
const TICKS: u32 = 150;
const PLAYERS: u32 = 3;
const ADDED: u32 = 12;
const PLACEMENTS: [Placement; 4] =
    [Placement::Sliding, Placement::Sliding, Placement::WithoutSliding, Placement::Forced];

struct Scene<'a> {
    simulation: Simulation,
    dice: &'a mut Dice,
    answers: &'a mut Answers,
    centre: Position,
    /// The players, the ids that may be added, and the world's own objects nearby.
    ids: Vec<ObjectId>,
    keys: Vec<InputFrame>,
}

fn play(world: &Arc<dyn WorldSource>, has_commands: bool) -> Answers {
    let (mut dice, mut answers) = (Dice::new(&**world, MIDDLE), Answers::default());
    for _ in 0..SCENES {
        let mut scene = Scene::new(world, &mut dice, &mut answers);
        for tick in 0..TICKS {
            if has_commands {
                scene.command(tick);
                scene.ask();
            }
            scene.step(tick);
        }
    }
    answers
}

impl<'a> Scene<'a> {
    fn new(world: &Arc<dyn WorldSource>, dice: &'a mut Dice, answers: &'a mut Answers) -> Self {
        let (mut simulation, centre) = (Simulation::new(world.clone()), dice.place());
        simulation.state_mut().solid_players = !dice.one_in(4);
        for _ in 0..PLAYERS {
            let gait = if dice.one_in(3) { Gait::HUMAN } else { Gait::Steady };
            let spec = BodySpec {
                gait,
                scale: dice.one_of(&[Fx::ONE, Fx::ONE, Fx::ONE / 2, Fx::int(2)]),
                ..BodySpec::default()
            };
            let spawned = simulation.add_player(spec, Start::Spawn(dice.place_near(&centre, 2)));
            answers.note("spawns", &spawned);
            spawned.or_else(|_| simulation.add_player(spec, Start::Absent)).unwrap();
        }
        let home = world.landblock(centre.cell.landblock()).unwrap();
        let near = home.objects().filter(|object| (object.origin() - centre.origin).max_abs() < Fx::int(8));
        let ids = (0..PLAYERS).map(ObjectId::of_player).chain((0..ADDED).map(|number| ObjectId(0x8000_0000 + number)));
        let ids = ids.chain(near.map(|object| object.id)).collect();
        Self { simulation, dice, answers, centre, ids, keys: vec![InputFrame::IDLE; PLAYERS as usize] }
    }

    fn id(&mut self) -> ObjectId {
        self.dice.one_of(&self.ids)
    }

    fn place(&mut self) -> Position {
        self.dice.place_near(&self.centre, 4)
    }

    fn flags(&mut self, usual: Flags) -> Flags {
        Flags::NAMED
            .iter()
            .fold(usual, |flags, &(flag, _)| flags.with(flag, flags.contains(flag) != self.dice.one_in(12)))
    }

    fn object(&mut self, id: ObjectId) -> Object {
        let (at, kind) = (self.place(), self.dice.below(8));
        let mut length = || self.dice.centimetres(20, 200);
        let shape = match kind {
            0 | 1 => Shape::Box(Vec3::new(length(), length(), length())),
            2 => Shape::Cylinder { radius: length() / 2, height: length() },
            _ => Shape::Spheres,
        };
        let scale = if self.dice.one_in(4) { self.dice.centimetres(50, 200) } else { Fx::ONE };
        let rotation = self.dice.one_in(6).then(|| self.dice.rotation());
        let mut object = self.simulation.streamer_mut().new_object(id, shape, scale, at, rotation).unwrap();
        match kind {
            0 => object.make_door(self.dice.one_in(2)),
            2 if self.dice.one_in(2) => object.make_item(),
            3 => {
                (object.spec.mover, object.body.velocity) = (Mover::ball(Fx::ONE / 10), self.dice.vector(12));
                object.set_flags(Flags::OF_MISSILE | Flags::GRAVITY);
            }
            4 => object.spec.gait = Gait::HUMAN,
            _ => {}
        }
        object.set_flags(self.flags(object.flags() | Flags::REPORTS));
        object
    }

    fn order(&mut self) -> Order {
        let goal = match self.dice.below(8) {
            0 => Goal::TurnToHeading(self.dice.heading()),
            1 => Goal::TurnToObject(self.id()),
            2..5 => Goal::MoveToPosition(self.place()),
            _ => Goal::MoveToObject(self.id()),
        };
        let dice = &mut *self.dice;
        Order {
            goal,
            stop_distance: dice.centimetres(0, 200),
            least_distance: dice.centimetres(0, 400),
            give_up_distance: dice.one_in(4).then(|| dice.centimetres(50, 400)),
            speed: dice.centimetres(50, 300),
            run_threshold: dice.centimetres(0, 400),
            final_heading: dice.one_in(3).then(|| dice.heading()),
            may_walk: !dice.one_in(4),
            may_run: !dice.one_in(4),
            charge: dice.one_in(4),
            towards: !dice.one_in(4),
            away: dice.one_in(3),
            use_sizes: !dice.one_in(3),
            sticky: dice.one_in(3),
        }
    }

    /// Gives one command. The first ticks add every object.
    fn command(&mut self, tick: u32) {
        let id = if tick < ADDED { self.ids[(PLAYERS + tick) as usize] } else { self.id() };
        let command = match if tick < ADDED { 0 } else { self.dice.below(20) } {
            0 | 1 => Command::Add(self.object(id), self.dice.one_of(&PLACEMENTS)),
            2 => Command::Remove(id),
            3 | 4 => {
                let rotation = self.dice.one_in(4).then(|| self.dice.rotation());
                Command::Place { id, at: self.place(), rotation, placement: self.dice.one_of(&PLACEMENTS) }
            }
            5 | 6 => Command::Move(id, self.place().origin),
            7 => Command::SetVelocity(id, self.dice.vector(8)),
            8 => Command::SetFlags(id, self.flags(Flags::GRAVITY | Flags::REPORTS | Flags::CREATURE)),
            9 => Command::SetScale(id, self.dice.centimetres(0, 250)),
            10 => Command::SetRunRate(id, self.dice.centimetres(-20, 400)),
            11 => Command::SetDoor(id, self.dice.one_in(2)),
            12 => Command::SetSpin(id, self.dice.vector(3)),
            13 => Command::SetTarget(id, Some(self.id())),
            14 => Command::Stick(id, self.id()),
            _ => Command::Steer(id, (!self.dice.one_in(10)).then(|| self.order())),
        };
        let before = self.simulation.state().clone();
        match self.simulation.apply(&command) {
            Ok(outcome) => self.answers.note("commands", (outcome, self.simulation.events())),
            Err(error) => {
                assert!(*self.simulation.state() == before, "{command:?} failed, and changed the state");
                self.answers.note("refusals", error);
            }
        }
    }

    fn ask(&mut self) {
        let (viewer, target, from, to) = (self.id(), self.id(), self.place(), self.place());
        self.answers.note("sight", self.simulation.can_see(viewer, target));
        let missile = Sweep::missile(self.dice.centimetres(5, 40), from, to);
        let (source, target) = (self.dice.one_in(2).then_some(viewer), self.dice.one_in(2).then_some(target));
        let walker = Sweep { mover: Mover::HUMAN, flags: Flags::NONE, ..missile };
        let sweep = Sweep { source, target, ..if self.dice.one_in(4) { walker } else { missile } };
        self.answers.note("sweeps", self.simulation.sweep(&sweep));
        let (streamer, state) = self.simulation.streamer_and_state();
        super::queries::ask_about_objects(streamer, state, (viewer, &from), self.dice, self.answers);
    }

    fn event(&mut self) -> InputEvent {
        match self.dice.below(14) {
            0 | 1 => InputEvent::Join(self.place()),
            2 => InputEvent::Leave,
            3 => InputEvent::Teleport(self.place()),
            4 => InputEvent::Correct(self.place()),
            5 => InputEvent::Jump(self.dice.centimetres(0, 100)),
            6 => InputEvent::Charge(self.dice.one_in(2)),
            7 => InputEvent::RunRate(self.dice.centimetres(0, 400)),
            8 => InputEvent::Select(Some(self.id())),
            9 => InputEvent::Pick(self.place().origin),
            10 => InputEvent::Door(self.id(), self.dice.one_in(2)),
            _ => InputEvent::Use,
        }
    }

    fn step(&mut self, tick: u32) {
        for number in 0..self.keys.len() {
            if self.dice.one_in(12) {
                let [forward, sidestep, turn] = [(); 3].map(|()| self.dice.one_of(&[0, 0, InputFrame::FULL, -20_000]));
                self.keys[number] =
                    InputFrame { forward, sidestep, turn, run: self.dice.one_in(2), ..InputFrame::IDLE };
            }
            self.keys[number].events = Vec::from_iter(self.dice.one_in(10).then(|| self.event()));
        }
        // What a simulation remembers between ticks, such as its index of the crowd, must change no result.
        let fresh = tick.is_multiple_of(5).then(|| {
            let mut fresh = Simulation::new(self.simulation.streamer().source().clone());
            *fresh.streamer_mut() = self.simulation.streamer().clone();
            fresh.state_mut().clone_from(self.simulation.state());
            fresh.step(&self.keys).unwrap();
            fresh
        });
        self.simulation.step(&self.keys).unwrap();
        let (state, events) = (self.simulation.state(), self.simulation.events());
        assert!(fresh.is_none_or(|fresh| fresh.state() == state && fresh.events() == events), "at tick {tick}");
        self.answers.note("hashes", state.hash());
        events.iter().for_each(|event| self.answers.note("events", event));
        let reports = self.simulation.reports().iter();
        let told =
            reports.map(|it| (it.placed, it.corrected_cell, it.jumped, it.used, it.attempt.map(|it| it.outcome.hit)));
        self.answers.note("reports", Vec::from_iter(told));
    }
}

#[test]
fn a_server_in_the_village() {
    play(&village("3"), true).assert_are(
        "cameras 15000 a1ea283d
         commands 9587 964e582c
         events 10089 63e0f6cc
         floors 15000 52fd2c36
         hashes 15000 ed17821d
         objects 15000 2833f754
         picks 15000 8e77a54e
         refusals 5413 93166fcf
         reports 15000 af05b7fb
         sight 15000 933a33ef
         solids 15000 7841c755
         spawns 300 017ce756
         sweeps 15000 7425faef",
    );
}

#[test]
fn a_server_in_the_town() {
    play(&dat_world("tests/data/town"), true).assert_are(
        "cameras 15000 7a66204f
         commands 9041 0c62fe4a
         events 11737 10abbdb6
         floors 15000 c531eea3
         hashes 15000 fca73ecd
         objects 15000 05915439
         picks 15000 f309a114
         refusals 5959 837a30c4
         reports 15000 291218de
         sight 15000 eabf94c9
         solids 15000 f77f3a6d
         spawns 300 10f0f37b
         sweeps 15000 01c19fc6",
    );
}

#[test]
fn players_under_rules_1() {
    play(&village("1"), false).assert_are(
        "events 576 282d92d9
         hashes 15000 a7610986
         reports 15000 2501e790
         spawns 300 541a13be",
    );
}

#[test]
fn players_under_rules_2() {
    play(&village("2"), false).assert_are(
        "events 578 412e8897
         hashes 15000 da8081eb
         reports 15000 5cdd45ca
         spawns 300 dc813196",
    );
}
