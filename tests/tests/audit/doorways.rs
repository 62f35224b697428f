//! A body that slides along a wall into a doorway is not left on the far jamb.

use std::sync::Arc;

use doorstep_audit::{Finding, Invariant, Watch};
use doorstep_script::{Runner, Script};
use doorstep_sim::{Rules, WorldFile, WorldSource};

/// For each of 80 slides toward a doorway of this width, whether the body got past the far jamb, and what was found.
fn slides(width: f64, rules: Rules) -> Vec<(bool, Option<Finding>)> {
    let rooms = "room = [{ x = [0, 12], y = [0, 4] }, { x = [0, 12], y = [4.3, 8] }]";
    let text = format!("{rooms}\ndoorway = [{{ at = [6, 4.15], width = {width} }}]");
    let world: Arc<dyn WorldSource> =
        Arc::new(WorldFile::parse_under("world", &text, rules, |_| Err("no base")).unwrap());
    let slide = |number: u32| {
        let (heading, pace) = (25 + 5 * (number % 10), ["", "run"][number as usize / 10 % 2]);
        let start = format!("spawn 0xA9B40100 [{} 3.5 0] heading {heading}", 3.8 + 0.23 * f64::from(number / 20));
        let script = Script::parse("script", &format!("{start}\nhold forward {pace} for 200")).unwrap();
        let (mut driver, mut watch) = (script.start(world.clone()).unwrap(), Watch::new(world.clone()));
        driver.run(&mut Runner::new(&script), &mut [&mut watch]).unwrap();
        let [x, y, _] = driver.state().players[0].body.position.origin.to_f64();
        (x > 7.0 || y > 4.8, watch.finish().unwrap())
    };
    (0..80).map(slide).collect()
}

#[test]
fn under_the_mended_rules_every_slide_passes() {
    for width in [1.0, 1.2, 1.4] {
        for (number, slide) in slides(width, Rules::MENDED).into_iter().enumerate() {
            assert_eq!(slide, (true, None), "slide {number} at {width} m");
        }
    }
}

#[test]
fn under_rules_2_some_slides_stop_and_the_invariants_see_it() {
    for width in [1.0, 1.4] {
        let slides = slides(width, Rules::numbered(2).unwrap());
        let stopped = slides.iter().filter(|(passed, _)| !passed).count();
        let is_seen =
            |finding: &Finding| finding.invariant == Invariant::Blocked && finding.message.contains("leads round");
        let seen = slides.iter().filter(|(passed, finding)| !passed && finding.as_ref().is_some_and(is_seen)).count();
        println!("at {width} m, {stopped} stop and {seen} are seen");
        // A push that is all but square on the corner leads nowhere, as far as the invariant can tell.
        assert!(stopped > 0 && seen * 10 >= stopped * 9, "at {width} m, {stopped} stop and {seen} are seen");
    }
}
