//! The port of `.ci/slips`: `slips-port WORLD CASES` prints an answer for each case, by the physics that it is built with.

use std::sync::Arc;
use std::{env, fs};

use doorstep_formats::{Answer, DatWorld, Query};
use doorstep_physics::rules::Rules;
use doorstep_physics::stream::Simulation;

fn main() {
    let [_, folder, cases] = &Vec::from_iter(env::args())[..] else { panic!("name a world and a file of cases") };
    let file = |name| (name, fs::read(format!("{folder}/{name}")).unwrap());
    let world = DatWorld::open(file("client_cell_1.dat"), file("client_portal.dat")).unwrap().under(Rules::ORIGINAL);
    let mut simulation = Simulation::new(Arc::new(world));
    simulation.streamer_mut().make_room_for(1024);
    for case in Query::parse_all(cases, &fs::read_to_string(cases).unwrap()).unwrap() {
        let (body, outcome) = case.in_single_precision().resolve(&mut simulation).unwrap();
        println!("{}", Answer::of(&body, &outcome).to_json());
    }
}
