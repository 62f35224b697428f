//! Every generated building builds, and can be walked through.

use std::sync::Arc;

use arbitrary::{Arbitrary, Unstructured};
use doorstep_tests::buildings::Generated;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{World, walk};

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_body_reaches_every_room(bytes in prop::collection::vec(any::<u8>(), 160)) {
        let generated = Generated::arbitrary(&mut Unstructured::new(&bytes)).unwrap();
        let world: World = Arc::new(generated.build().0);
        let legs = generated.route.iter().map(|(point, cell)| {
            let (x, y, z) = (point.x, point.y, point.z);
            format!("goto {x} {y}\nexpect near {x} {y} {z} within 0.06 and cell {cell}\n")
        });
        walk(&world, &format!("run 1.5\nalways grounded\n{}", legs.collect::<String>()));
    }
}
