//! The town's routes, walked and sprinted, against its list of solid polygons and with geometry of their own.

use std::fs;

use doorstep_geometry_oracles::exact::{along, cross, dot, length, minus, polygon_distance};
use doorstep_replay::{Flow, Tick};
use doorstep_sim::{Body, CellId, Fx, LandblockId, Vec3};
use doorstep_tests::town_folder;
use serde_json::Value;

use crate::{TOWN, read, record};

const RADIUS: f64 = 0.48;
const SPHERE_HEIGHTS: [Fx; 2] = [Fx::lit("0.475"), Fx::lit("1.35")];
const DEEPEST_OVERLAP: f64 = 0.01;

fn load(name: &str) -> Value {
    serde_json::from_str(&fs::read_to_string(town_folder().join(name)).unwrap()).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn point(value: &Value) -> Vec3 {
    Vec3::from_f64([0, 1, 2].map(|axis| value[axis].as_f64().unwrap_or(0.0))).unwrap()
}

/// A solid polygon, in the frame of landblock 0x0000.
struct Solid {
    owner: String,
    vertices: Vec<Vec3>,
    low: Vec3,
    high: Vec3,
}

fn global(landblock: LandblockId, point: Vec3) -> Vec3 {
    point + LandblockId(0).offset_of(landblock)
}

fn solids() -> Vec<Solid> {
    let mut solids = Vec::new();
    for (id, polygons) in load("solids.json")["landblocks"].as_object().unwrap() {
        let landblock = LandblockId(u16::from_str_radix(&id[2..], 16).unwrap());
        solids.extend(list(polygons).iter().map(|polygon| {
            let vertices: Vec<_> = list(&polygon["vertices"]).iter().map(|it| global(landblock, point(it))).collect();
            let corner = |pick: fn(Fx, Fx) -> Fx| vertices.iter().fold(vertices[0], |so_far, &it| so_far.zip(it, pick));
            Solid {
                owner: polygon["owner"].as_str().unwrap().into(),
                low: corner(Fx::min),
                high: corner(Fx::max),
                vertices,
            }
        }));
    }
    solids
}

impl Solid {
    fn is_within(&self, reach: Fx, at: Vec3) -> bool {
        let within = |low: Fx, part: Fx, high: Fx| low - reach <= part && part <= high + reach;
        within(self.low.x, at.x, self.high.x)
            && within(self.low.y, at.y, self.high.y)
            && within(self.low.z, at.z, self.high.z)
    }

    /// Whether the way from one point to another goes in through its front.
    fn is_crossed(&self, from: Vec3, to: Vec3) -> bool {
        let corners: Vec<_> = self.vertices.iter().map(|&vertex| (vertex - self.vertices[0]).to_f64()).collect();
        let normal = corners.windows(2).fold([0.0; 3], |sum, pair| along(sum, cross(pair[0], pair[1]), 1.0));
        let [before, after] = [from, to].map(|end| dot(normal, (end - self.vertices[0]).to_f64()) / length(normal));
        before > 0.0 && after < 0.0 && {
            let through = along(from.to_f64(), minus(to.to_f64(), from.to_f64()), before / (before - after));
            polygon_distance(&self.vertices, Vec3::from_f64(through).unwrap()) < 1e-3
        }
    }
}

fn wall_fault(solids: &[Solid], bodies: &[Body]) -> Option<String> {
    let feet = |body: &Body| global(body.position.cell.landblock(), body.position.origin);
    let (mut anchor, mut nearby) = (Vec3::ZERO, Vec::new());
    for (tick, body) in bodies.iter().enumerate() {
        if (feet(body) - anchor).max_abs() > Fx::int(4) {
            anchor = feet(body);
            nearby = solids.iter().filter(|solid| solid.is_within(Fx::int(7), anchor)).collect();
        }
        let centres = SPHERE_HEIGHTS.map(|height| feet(body) + Vec3::vertical(height));
        let head_before = feet(&bodies[tick.saturating_sub(1)]) + Vec3::vertical(SPHERE_HEIGHTS[1]);
        // A shell is solid only from outside.
        let counts = |solid: &&&Solid| !(body.position.cell.is_indoor() && solid.owner.starts_with("building"));
        for solid in nearby.iter().filter(counts) {
            let mut close = centres.into_iter().filter(|&centre| solid.is_within(Fx::lit("0.5"), centre));
            if close.any(|centre| RADIUS - polygon_distance(&solid.vertices, centre) > DEEPEST_OVERLAP) {
                return Some(format!("is inside {} at tick {tick}", solid.owner));
            } else if solid.is_within(Fx::ONE, centres[1]) && solid.is_crossed(head_before, centres[1]) {
                return Some(format!("passes through {} at tick {tick}", solid.owner));
            }
        }
    }
    None
}

fn route_fault(solids: &[Solid], route: &Value, pace: &str) -> Option<String> {
    let home: CellId = route["start"]["cell"].as_str().unwrap().parse().unwrap();
    let (start, waypoints, expect) = (point(&route["start"]["pos"]), list(&route["waypoints"]), &route["expect"]);
    let gotos: String = waypoints.iter().map(|to| format!("goto {} {}\n", to[0], to[1])).collect();
    let recording =
        read(&record(&TOWN, &format!("spawn {home} [{} {} {}]\n{pace}\n{gotos}wait 15", start.x, start.y, start.z)));
    let mut bodies = vec![recording.stored_state(0).unwrap().players[0].body];
    let mut keep = |tick: &mut Tick<'_>| {
        bodies.push(tick.state().players[0].body);
        Ok(Flow::Continue)
    };
    if let Some(divergence) = recording.replay(TOWN.source.clone(), &mut [&mut keep]).unwrap().1 {
        return Some(format!("replays differently from {divergence}"));
    } else if let Some(tick) = (1..bodies.len()).find(|&tick| !bodies[tick].is_grounded()) {
        return Some(format!("leaves the ground at tick {tick}"));
    }
    let end = bodies[bodies.len() - 1].position;
    let (goal, slack) =
        if expect["arrives"] == true { (waypoints.last().unwrap(), 0.1) } else { (&expect["stops_near"], 0.6) };
    let ends_well = (end.origin_in(home) - point(goal)).horizontal().length().to_f64() <= slack
        && expect["cell"].as_str().is_none_or(|cell| cell.parse() == Ok(end.cell))
        && expect["z"].as_f64().is_none_or(|z| (end.origin.z.to_f64() - z).abs() <= 0.1);
    if ends_well { wall_fault(solids, &bodies) } else { Some(format!("ends at {end}")) }
}

#[test]
fn every_route_of_the_town_holds_at_both_paces() {
    let (solids, routes) = (solids(), load("routes.json"));
    let runs = list(&routes["routes"]).iter().flat_map(|route| [(route, "walk"), (route, "run 3")]);
    let told =
        |(route, pace)| route_fault(&solids, route, pace).map(|fault| format!("{} ({pace}) {fault}", route["name"]));
    assert_eq!(runs.clone().count(), 114);
    assert_eq!(runs.filter_map(told).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_wall_test_sees_a_body_in_a_wall_and_one_that_went_through() {
    let at = |y: &str| Body::at(format!("0xA9B40018 [62.135 {y} 94.1]").parse().unwrap());
    let solids = solids();
    assert_eq!(wall_fault(&solids, &[at("185.7")]), None);
    assert!(wall_fault(&solids, &[at("185.6")]).unwrap().starts_with("is inside"));
    assert!(wall_fault(&solids, &[at("185.7"), at("184.3")]).unwrap().starts_with("passes through"));
}
