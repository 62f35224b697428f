//! What the parts of an exploration found, in a form that can be stored, merged and printed.

use std::collections::BTreeSet;

use anyhow::Result;
use doorstep_io::json;
use doorstep_io::output::{printable, say};
use doorstep_physics::probe::Rule;
use doorstep_script::BodySettings;
use doorstep_script::navigate::cell_label;
use doorstep_sim::{BodySpec, CellId, Rules, WorldSource};
use doorstep_tools::explore::{Discovery, Exploration, MAX_DISCOVERIES};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The most cells of one list that are named in the text report.
const CELLS_SHOWN: usize = 48;

#[derive(Default, Serialize, Deserialize)]
pub struct Summary {
    ticks: u64,
    cells: BTreeSet<u32>,
    pub visited: BTreeSet<u32>,
    entered: BTreeSet<u32>,
    possible_pits: BTreeSet<u32>,
    /// Each rule that acted, with its number.
    rules: BTreeSet<(u32, String)>,
    bodies: Vec<String>,
    pub findings: Vec<Found>,
    unlisted: u64,
    world_faults: Vec<Item>,
    near_traps: Vec<Item>,
}

/// An entry of a list, as it is printed.
#[derive(Serialize, Deserialize)]
pub struct Item {
    /// What and where the entry is. Entries of different parts with the same site are merged into one.
    pub site: String,
    pub text: String,
    pub json: Value,
}

/// A finding, and its walk.
#[derive(Serialize, Deserialize)]
pub struct Found {
    pub item: Item,
    /// How many walks met the finding.
    pub count: u64,
    /// What the name of the finding's script begins with.
    pub stem: String,
    /// The first line of the finding's script.
    pub comment: String,
    /// The rest, with no world.
    pub script: String,
}

/// What `--json` prints.
#[derive(Serialize)]
pub struct SummaryJson<'a> {
    interrupted: bool,
    ticks: u64,
    cells_visited: usize,
    cells_total: usize,
    cells_unreachable: Vec<String>,
    cells_never_entered: Vec<String>,
    /// The names of the rules of collision that acted.
    rules_acted: Vec<&'a str>,
    findings: Vec<ListedFinding<'a>>,
    findings_unlisted: u64,
    world_faults: Vec<&'a Value>,
    pit_search_gave_up: Vec<String>,
    near_traps: Vec<&'a Value>,
    body_settings: &'a [String],
}

/// A finding, with how many walks met it and the path of its script.
#[derive(Serialize)]
pub struct ListedFinding<'a> {
    #[serde(flatten)]
    pub finding: &'a Value,
    pub count: u64,
    pub script: String,
}

/// A near-trap, with the body that met it.
#[derive(Serialize)]
struct ListedNearTrap {
    #[serde(flatten)]
    near_trap: json::NearTrapJson,
    settings: String,
    room: Option<String>,
}

impl Item {
    fn new(site: String, text: String, json: impl Serialize) -> Self {
        Self { site, text, json: serde_json::to_value(json).expect("every key of these types is a string") }
    }
}

impl Found {
    /// A walk whose finding does not come again when it is replayed, which is a fault in itself, is kept whole.
    pub fn of(Discovery { finding, count, case, shrunk, .. }: &Discovery, rules: Rules) -> Self {
        let (comment, mut script) = match shrunk {
            Some(shrunk) => (format!("# Found at {finding}"), shrunk.script()),
            None => (format!("# Found once, and not on a second run, at {finding}"), case.script()),
        };
        // The rules decide which gait goes without saying.
        script.rules = Some(rules);
        let item = Item::new(format!("{:?}", finding.site()), finding.to_string(), json::finding(finding));
        let stem = format!("{}-{}", finding.invariant, finding.position.cell);
        Self { item, count: *count, stem, comment, script: script.to_string() }
    }
}

impl Summary {
    pub fn of(found: &Exploration, world: &dyn WorldSource) -> Self {
        let ids = |cells: &BTreeSet<CellId>| cells.iter().map(|cell| cell.0).collect();
        let world_faults = found.world_faults.iter().map(|fault| {
            Item::new(
                format!("{:?}", (fault.kind, fault.position.cell)),
                format!("fault of the world: {fault}"),
                json::world_fault(fault),
            )
        });
        let near_traps = found.near_traps.iter().map(|(near_trap, spec)| {
            let (cell, settings) = (near_trap.position.cell, BodySettings::of(*spec));
            let json = ListedNearTrap {
                near_trap: json::near_trap(near_trap),
                settings: settings.to_string(),
                room: world.room_name(cell),
            };
            let room = world.room_name(cell).map(|name| format!(" (room \"{name}\")")).unwrap_or_default();
            let body = if *spec == BodySpec::default() { String::new() } else { format!(" (body {settings})") };
            Item::new(cell.to_string(), format!("{near_trap}{room}{body}"), json)
        });
        Self {
            ticks: found.ticks,
            cells: ids(&found.cells),
            visited: ids(&found.visited),
            entered: ids(&found.entered),
            possible_pits: ids(&found.possible_pits),
            rules: found.rules.iter().map(|rule| (rule as u32, Rule::name(rule).into())).collect(),
            bodies: found.bodies.iter().map(|&spec| BodySettings::of(spec).to_string()).collect(),
            findings: found.discoveries.iter().map(|discovery| Found::of(discovery, world.rules())).collect(),
            unlisted: found.unlisted,
            world_faults: world_faults.collect(),
            near_traps: near_traps.collect(),
        }
    }

    /// This, and then what a later part found.
    pub fn merged(mut self, later: Self) -> Self {
        (self.ticks, self.unlisted) =
            (self.ticks.saturating_add(later.ticks), self.unlisted.saturating_add(later.unlisted));
        self.cells.extend(later.cells);
        self.visited.extend(later.visited);
        self.entered.extend(later.entered);
        self.possible_pits.extend(later.possible_pits);
        self.rules.extend(later.rules);
        add_new(&mut self.bodies, later.bodies, |body| body);
        add_new(&mut self.world_faults, later.world_faults, |item| &item.site);
        add_new(&mut self.near_traps, later.near_traps, |item| &item.site);
        self.near_traps.truncate(MAX_DISCOVERIES);
        for found in later.findings {
            if let Some(known) = self.findings.iter_mut().find(|known| known.item.site == found.item.site) {
                known.count = known.count.saturating_add(found.count);
            } else if self.findings.len() < MAX_DISCOVERIES {
                self.findings.push(found);
            } else {
                self.unlisted = self.unlisted.saturating_add(found.count);
            }
        }
        self
    }

    /// The cells where the search for a pit gave up, those that no body was in, and those in which one only started.
    fn cell_lists(&self) -> [Vec<CellId>; 3] {
        let isolated = self.visited.difference(&self.entered).copied().map(CellId).filter(|cell| cell.is_indoor());
        let missed = self.cells.difference(&self.visited).copied().map(CellId);
        [self.possible_pits.iter().copied().map(CellId).collect(), missed.collect(), isolated.collect()]
    }

    pub fn json<'a>(&'a self, findings: Vec<ListedFinding<'a>>, interrupted: bool) -> SummaryJson<'a> {
        let [pit_search_gave_up, cells_unreachable, cells_never_entered] =
            self.cell_lists().map(|cells| cells.iter().map(CellId::to_string).collect());
        let list = |items: &'a [Item]| items.iter().map(|item| &item.json).collect();
        SummaryJson {
            interrupted,
            ticks: self.ticks,
            cells_visited: self.visited.len(),
            cells_total: self.cells.len(),
            cells_unreachable,
            cells_never_entered,
            rules_acted: self.rules.iter().map(|(_, name)| name.as_str()).collect(),
            findings,
            findings_unlisted: self.unlisted,
            world_faults: list(&self.world_faults),
            pit_search_gave_up,
            near_traps: list(&self.near_traps),
            body_settings: &self.bodies,
        }
    }

    /// Prints all but the findings.
    pub fn print(&self, world: &dyn WorldSource) -> Result<()> {
        if self.unlisted > 0 {
            say(format_args!(
                "{} more walks broke an invariant elsewhere; fix these and explore again",
                self.unlisted
            ))?;
        }
        self.world_faults.iter().chain(&self.near_traps).try_for_each(|item| say(printable(&item.text)))?;
        let titles = [
            "dropped into, and the search for a pit gave up (`doorstep reach` goes further)",
            "not reached",
            "started in, but never walked into",
        ];
        for (title, cells) in titles.into_iter().zip(self.cell_lists()) {
            let (shown, rest) = cells.split_at(cells.len().min(CELLS_SHOWN));
            let more = if rest.is_empty() { String::new() } else { format!(" and {} more (see --json)", rest.len()) };
            if !shown.is_empty() {
                let labels: Vec<_> = shown.iter().map(|&cell| cell_label(world, cell)).collect();
                say(format_args!("{title}: {}{more}", labels.join(" ")))?;
            }
        }
        Ok(say(format_args!(
            "ticks: {}, cells: {} of {}, rules: {}, findings: {}, faults of the world: {}",
            self.ticks,
            self.visited.len(),
            self.cells.len(),
            self.rules.len(),
            self.findings.len(),
            self.world_faults.len()
        ))?)
    }
}

/// Adds the items of `later` whose key none of `known` has.
fn add_new<T>(known: &mut Vec<T>, mut later: Vec<T>, key: impl Fn(&T) -> &String) {
    let keys: BTreeSet<_> = known.iter().map(&key).collect();
    later.retain(|item| !keys.contains(key(item)));
    known.extend(later);
}
