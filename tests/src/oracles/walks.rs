//! Whole walks in generated buildings, against the invariants.

use std::sync::Arc;

use arbitrary::{Result, Unstructured};
use doorstep_lab::audit::{Auditor, Finding};
use doorstep_sim::{Angle, BodySpec, Fx, InputEvent, InputFrame, Simulation, Start, Vec3};

use super::shapes::vector;
use crate::buildings::Generated;

/// A body that makes for points on and beside a building's route, at any pace and with jumps, breaks no invariant.
pub fn walks(u: &mut Unstructured) -> Result<()> {
    let building: Generated = u.arbitrary()?;
    let (world, start) = building.build();
    let world = Arc::new(world);
    let (mut simulation, mut auditor) = (Simulation::new(world.clone()), Auditor::new(world));
    simulation.add_player(BodySpec::default(), Start::Spawn(start)).expect("the start has room");
    let judge = |finding: Option<Finding>| {
        if let Some(finding) = finding {
            panic!("{finding}\nin {:?}", building.plan);
        }
    };
    judge(auditor.start(simulation.state()));

    for &(point, _) in building.route.iter().cycle().take(24) {
        let goal = point + if u.arbitrary()? { vector(u, Fx::int(3))? } else { Vec3::ZERO };
        let mut events = vec![InputEvent::RunRate(Fx::ONE * u.int_in_range(1..=18)? / 4)];
        if u.int_in_range(0..=4)? == 4 {
            events.push(InputEvent::Jump(Fx::ONE * u.int_in_range(1..=8)? / 8));
        }
        let sidestep = *u.choose(&[0, 0, InputFrame::FULL, -InputFrame::FULL])?;
        let mut input =
            InputFrame { forward: InputFrame::FULL, sidestep, run: u.arbitrary()?, events, ..InputFrame::IDLE };
        for _ in 0..40 - u.int_in_range(0..=39)? {
            let position = simulation.state().players[0].body.position;
            let ahead = (goal - position.origin_in(start.cell)).horizontal();
            if ahead.max_abs() < Fx::ONE / 4 {
                break;
            }
            input.look = InputFrame::look_between(position.heading, Angle::heading_of(ahead));
            let inputs = std::slice::from_ref(&input);
            simulation.step(inputs).expect("the world is whole");
            judge(auditor.observe(inputs, simulation.state(), simulation.reports()).expect("the world is whole"));
            input.events.clear();
        }
    }
    judge(auditor.finish().expect("the world is whole"));
    Ok(())
}
