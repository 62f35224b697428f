//! Whole walks in generated worlds, against the invariants.

use std::sync::Arc;

use arbitrary::{Result, Unstructured};
use doorstep_audit::{Auditor, Finding};
use doorstep_geometry_oracles::shapes::vector;
use doorstep_replay::Rng;
use doorstep_sim::{Angle, BodySpec, Fx, InputEvent, InputFrame, Simulation, Start, Vec3, WorldFile, WorldSource};
use doorstep_tools::explore::{ExploreError, ExploreOptions, SingleThread, Worker, varied_body};

use crate::buildings::Generated;
use crate::families::FAMILIES;

/// A short exploration of a world of any family, by any kind of body, alone or in company, finds nothing.
pub fn traps(u: &mut Unstructured) -> Result<()> {
    let (family, seed) = (u.choose(&FAMILIES)?, u.arbitrary::<u16>()?.into());
    let spec = if u.arbitrary()? { varied_body(BodySpec::default(), &mut Rng::new(seed)) } else { BodySpec::default() };
    let text = family.text(u);
    let world = WorldFile::parse(family.name, &text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let world: Arc<dyn WorldSource> = Arc::new(world);
    let company = seed.is_multiple_of(3);
    let plan = ExploreOptions { seed, ticks: 2048, spec, company, start: world.start(), ..ExploreOptions::default() };
    match plan.run(&world, &mut SingleThread(Worker::new(&world))) {
        Ok(found) => {
            if let Some(discovery) = found.discoveries.first() {
                panic!("{}\n{}\nin\n{text}", discovery.finding, discovery.case.script());
            }
        }
        // The body is too large for the start.
        Err(ExploreError::Start(_)) if spec != BodySpec::default() => {}
        Err(error) => panic!("{error}\n{text}"),
    }
    Ok(())
}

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
