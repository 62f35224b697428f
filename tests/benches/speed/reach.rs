//! `reach` in the town's dungeon, and in square mazes of more and more rooms.

use std::sync::Arc;
use std::time::Instant;

use doorstep_sim::{BodySpec, Position, WorldFile, WorldSource};
use doorstep_tests::town;
use doorstep_tools::reach::Search;

/// Rooms of 5 m in rows that are joined at alternate ends, so that the last is as far as can be. Each has a crate, and
/// every fourth doorway a door.
fn maze(side: usize) -> String {
    let (mut rooms, mut doorways, mut props) = (Vec::new(), Vec::new(), Vec::new());
    for number in 0..side * side {
        let (row, column) = (number / side, number % side);
        let (x, y) = (column as f64 * 5.3, row as f64 * 5.3);
        let door = if number % 4 == 0 { format!(", door = \"Door {number}\"") } else { String::new() };
        rooms.push(format!("{{ x = [{x:.1}, {:.1}], y = [{y:.1}, {:.1}] }}", x + 5.0, y + 5.0));
        props.push(format!("{{ at = [{:.1}, {:.1}], box = [1, 1, 1] }}", x + 1.0, y + 4.0));
        if column + 1 < side {
            doorways.push(format!("{{ at = [{:.2}, {:.1}]{door} }}", x + 5.15, y + 2.0));
        }
        if row + 1 < side && column == (side - 1) * (1 - row % 2) {
            doorways.push(format!("{{ at = [{:.1}, {:.2}] }}", x + 3.0, y + 5.15));
        }
    }
    format!("room = [{}]\ndoorway = [{}]\nprop = [{}]", rooms.join(",\n"), doorways.join(",\n"), props.join(",\n"))
}

fn time(name: &str, world: Arc<dyn WorldSource>, start: Position, rooms: usize) {
    let began = Instant::now();
    let search = Search::new(world, BodySpec::default(), start, true, None).unwrap();
    let charts: Vec<_> = search.landblocks().iter().map(|&id| search.chart(id)).collect();
    let answer = search.finish(&charts);
    let seconds = began.elapsed().as_secs_f64();
    assert!(answer.reached.len() >= rooms && answer.unreached.is_empty() && answer.one_way.is_empty());
    println!("  {name}, {rooms} rooms: {seconds:.2} s, {:.2} ms a room", seconds * 1e3 / rooms as f64);
}

pub fn by_size() {
    time("the town's dungeon", town(), "0x01630111 [10 -10 0.005]".parse().unwrap(), 106);
    for side in [8, 16, 32] {
        let world = Arc::new(WorldFile::parse("maze", &maze(side)).unwrap());
        time("a maze", world.clone(), world.start().unwrap(), side * side);
    }
}
