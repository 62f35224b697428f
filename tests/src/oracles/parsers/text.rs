//! The formats that people write.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use arbitrary::{Result, Unstructured};
use doorstep_formats::{Query, decode_text, export_world};
use doorstep_replay::{Flow, Tick};
use doorstep_script::{Runner, Script};
use doorstep_sim::{Dumps, Fx, Position, WorldFile, WorldSource};
use doorstep_tools::compare::Referee;

use super::{NAME, refused, wander};

pub(super) const SCRIPT: &str = include_str!("../../../data/samples/every-step.walk");
const WORLD: &str = include_str!("../../../data/samples/hut.toml");
const CELL: &str = include_str!("../../../data/samples/dumps/0x10200100.json");
const OBJECTS: &str = include_str!("../../../data/samples/dumps/objects.json");
const QUERIES: &str = include_str!("../../../data/samples/queries.jsonl");

pub(super) static HUT: LazyLock<Arc<WorldFile>> =
    LazyLock::new(|| Arc::new(WorldFile::parse(NAME, WORLD).expect("the sample is sound")));

/// Words that have broken parsers.
const AWKWARD: [&str; 20] = [
    "0",
    "-0",
    "-1",
    "0.0001",
    "1e-30",
    "1e30",
    "8192",
    "-8192",
    "65535",
    "4294967296",
    "99999999999999999999",
    "nan",
    "inf",
    "0xFFFFFFFF",
    "\"\"",
    "[]",
    "{}",
    "null",
    "\u{1b}[2J",
    "é\u{202E}",
];

/// `sample` with a few of its words and lines replaced, dropped or copied.
pub(in crate::oracles) fn edited(u: &mut Unstructured, sample: &str) -> Result<String> {
    let mut text = sample.to_owned();
    for _ in 0..u.int_in_range(0..=5)? {
        if text.is_empty() {
            break;
        }
        let by_line = u.ratio(1, 4)?;
        let ends = |c: char| c == '\n' || (!by_line && " ,[]{}:=".contains(c));
        let mut parts: Vec<String> = text.split_inclusive(ends).map(str::to_owned).collect();
        let (at, other) = (u.choose_index(parts.len())?, u.choose(&parts)?.clone());
        let ending: String = parts[at].chars().next_back().filter(|&c| ends(c)).into_iter().collect();
        parts[at] = match u.int_in_range(0..=5)? {
            0 => format!("{}{ending}", f64::from(u.arbitrary::<i16>()?) / 100.0),
            1 => format!("{}{ending}", u.choose(&AWKWARD)?),
            2 => format!("{}{ending}", u.arbitrary::<&str>()?),
            3 => format!("{}{other}", parts[at]),
            4 => other,
            _ => String::new(),
        };
        text = parts.concat();
    }
    // As PowerShell would have saved it, it must read the same.
    let windows: Vec<u8> =
        format!("\u{FEFF}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    if !text.contains(['\r', '\0']) {
        assert_eq!(decode_text(NAME, &windows), decode_text(NAME, text.as_bytes()));
    }
    Ok(text)
}

pub fn location(u: &mut Unstructured) -> Result<()> {
    if let Ok(position) = edited(u, "Your location is: 0xA9B40147 [141.0 10.0 90.95] 0.6 0 0 0.8")?.parse::<Position>()
    {
        let again: Position = position.to_string().parse().expect("what is printed can be read");
        assert!(again.cell == position.cell && (again.origin - position.origin).max_abs() < Fx::lit("0.000001"));
        assert!((again.heading.forward() - position.heading.forward()).max_abs() < Fx::lit("0.00001"));
    }
    Ok(())
}

pub fn script(u: &mut Unstructured) -> Result<()> {
    let Ok(script) = Script::parse(NAME, &edited(u, SCRIPT)?).inspect_err(refused) else { return Ok(()) };
    let written = script.to_string();
    let again = Script::parse(NAME, &written).unwrap_or_else(|error| panic!("{error} in:\n{written}"));
    let hash = |script: &Script| {
        let mut driver = script.start(HUT.clone()).ok()?;
        let mut briefly = |tick: &mut Tick<'_>| Ok(if tick.state().tick < 200 { Flow::Continue } else { Flow::Stop });
        let finished = driver.run(&mut Runner::new(script), &mut [&mut briefly]).is_ok();
        Some((finished, driver.state().hash()))
    };
    assert_eq!(hash(&again), hash(&script), "{written}");
    Ok(())
}

pub fn world_file(u: &mut Unstructured) -> Result<()> {
    let Ok(world) = WorldFile::parse(NAME, &edited(u, WORLD)?).inspect_err(refused) else { return Ok(()) };
    let Some(start) = world.start() else { return Ok(()) };
    let (mut cells, mut owners) = (BTreeSet::new(), BTreeSet::new());
    for landblock in start.cell.landblock().around(1).filter_map(|id| world.landblock(id)) {
        cells.extend(
            (1..=64)
                .map(|index| landblock.id().cell(index))
                .chain(landblock.contents().cells.iter().map(|cell| cell.id)),
        );
        owners.extend(landblock.solids().iter().map(|solid| solid.owner));
    }
    let exported =
        WorldFile::parse(NAME, &export_world(&world, &cells, &owners, Some(start))).expect("an export can be read");
    assert_eq!(wander(Arc::new(exported), start), wander(Arc::new(world), start));
    Ok(())
}

pub fn dumps(u: &mut Unstructured) -> Result<()> {
    let mut files = [("sample/0x10200100.json", edited(u, CELL)?), ("sample/objects.json", edited(u, OBJECTS)?)];
    let mut read_and_reverse = || {
        let mut dumps = Dumps::default();
        let added = files.iter().try_for_each(|(path, text)| dumps.add(path, text));
        files.reverse();
        let world = added.and_then(|()| dumps.finish(NAME)).inspect_err(refused).ok()?;
        let digests: Vec<_> = world
            .landblock_ids()
            .ok()?
            .into_iter()
            .filter_map(|id| Some(world.landblock(id)?.digest_under(doorstep_sim::Rules::MENDED)))
            .collect();
        Some((digests, world.start().and_then(|start| wander(Arc::new(world), start))))
    };
    assert_eq!(read_and_reverse(), read_and_reverse(), "the order of the files matters");
    Ok(())
}

pub fn queries(u: &mut Unstructured) -> Result<()> {
    let text = edited(u, QUERIES)?;
    let Ok(queries) = Query::parse_all(NAME, &text).inspect_err(refused) else { return Ok(()) };
    assert!(queries.len() <= text.lines().count());
    let mut referee = Referee::new(HUT.clone());
    for mut query in queries {
        // It may name a door that the hut lacks, or be beyond the limits of a move.
        let Ok(()) = query.prepare(referee.simulation_mut()) else { continue };
        let Ok(ours) = referee.answer(&query) else { continue };
        let has_moved = ours.position.origin != query.body.position.origin;
        assert!(ours.ok == Some(true) || !has_moved, "a refused move moved: {query:?}");
        let theirs = query.captured.unwrap_or(ours);
        referee.judge(&query, theirs).expect("it has an answer");
    }
    Ok(())
}
