//! Doorstep inside someone else's game loop, whose frames are not ticks: `cargo run -p doorstep-sim --example game_loop`.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use doorstep_sim::{
    BodySpec, Fx, InputEvent, InputFrame, Simulation, Start, TICKS_PER_SECOND, VILLAGE, WorldFile, WorldSource,
};

/// The game draws 144 frames a second.
const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 144);
const TICK: Duration = Duration::from_nanos(1_000_000_000 / TICKS_PER_SECOND as u64);

fn main() -> Result<(), Box<dyn Error>> {
    let world = WorldFile::parse("village", VILLAGE)?;
    let start = world.start().ok_or("the world has no start")?;
    let mut simulation = Simulation::new(Arc::new(world));
    let player = simulation.add_player(BodySpec::default(), Start::Spawn(start))? as usize;

    let mut input = InputFrame::IDLE;
    let mut previous = simulation.state().players[player].body.position;
    let mut unspent = Duration::ZERO;
    for frame in 0..432 {
        // Keys that are held set axes. Presses wait as events, so that none is lost between ticks.
        input.forward = InputFrame::FULL;
        if frame == 100 {
            input.events.push(InputEvent::Jump(Fx::lit("0.3")));
        }

        unspent += FRAME;
        while unspent >= TICK {
            unspent -= TICK;
            previous = simulation.state().players[player].body.position;
            simulation.step(std::slice::from_ref(&input))?;
            input.events.clear();
        }

        // Draw between the last two ticks. Their cells may be in different landblocks, so use the coordinates of one.
        let body = simulation.state().players[player].body;
        let from = previous.origin_in(body.position.cell);
        let share = Fx::from_f64(unspent.div_duration_f64(TICK)).unwrap_or_default();
        let drawn = from + (body.position.origin - from) * share;
        if frame % 48 == 0 {
            let footing = if body.is_grounded() { "on the ground" } else { "in the air" };
            println!("frame {frame:3}: {footing} in {} at {drawn:.3}", body.position.cell);
        }
    }
    println!("tick {}, hash {}", simulation.state().tick, simulation.state().hash());
    Ok(())
}
