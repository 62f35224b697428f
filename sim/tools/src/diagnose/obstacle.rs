//! Picks out of a move's events the one thing that held the body back, and measures it against the body.

use doorstep_physics::math::{EPSILON, Fx};
use doorstep_physics::probe::{Event, Meeting, Rule, Verdict};
use doorstep_physics::world::{Hit, WALKABLE_NORMAL_Z};

use super::nesting::{Act, Node};
use super::subject::Subject;
use super::words::{above, describe_normal, metres, surface_name};

impl Subject<'_> {
    /// What last stopped or turned the body, in words that follow "because".
    pub(super) fn obstacle(&self, nodes: &[Node<'_>]) -> Option<String> {
        let (mut reason, mut met, mut probe) = (None, None, None);
        for node in nodes {
            let found = match node {
                &Node::Event(&Event::Met { how, hit, .. }) if how != Meeting::Ground => {
                    met = Some((how, hit));
                    (how == Meeting::Head).then(|| self.ran_into(how, &hit))
                }
                &Node::Event(&Event::Terrain { clearance, normal, .. })
                    if clearance < -EPSILON && normal.z < WALKABLE_NORMAL_Z =>
                {
                    Some(format!("the terrain there is {}", describe_normal(normal)))
                }
                // A missile is stopped where it is, and no rule turns it.
                Node::Event(Event::SubStepEnd { verdict, .. }) if *verdict != Verdict::Ok && reason.is_none() => {
                    met.take().map(|(how, hit)| self.ran_into(how, &hit))
                }
                Node::Event(_) => None,
                Node::Rule(act) => match act.rule {
                    Rule::StepUp if !act.passed() => {
                        met.take().map(|(how, hit)| self.ran_into(how, &hit) + &self.failed_climb(act, &hit))
                    }
                    Rule::StepDown => {
                        // The first of two probes finds the ground, if there is any.
                        probe = self.ground_problem(act).or(probe.filter(|_| !act.passed()));
                        None
                    }
                    Rule::EdgeSlide if !act.passed() => Some(probe.take().map_or_else(
                        || format!("there is no ground within {} below its next step", metres(self.mover.step_down)),
                        |problem| format!("ahead of it {problem}"),
                    )),
                    Rule::OpenSea => Some("the landblock ahead is open sea".to_owned()),
                    Rule::BeginLanding => {
                        met.map(|(how, hit)| format!("{}, and could not land", self.ran_into(how, &hit)))
                    }
                    Rule::Land if act.passed() => {
                        reason = None;
                        None
                    }
                    Rule::Land => self.ground_problem(act).map(|problem| format!("where it would land {problem}")),
                    Rule::SlideAlongCrease | Rule::SlideAlongSurface | Rule::Squeezed => {
                        met.take().map(|(how, hit)| self.ran_into(how, &hit))
                    }
                    _ => None,
                },
            };
            reason = found.or(reason);
        }
        reason
    }

    fn ran_into(&self, how: Meeting, hit: &Hit) -> String {
        let name = surface_name(self.world, self.objects, hit);
        if matches!(how, Meeting::Head | Meeting::HeadGraze) {
            format!("the head ran into {name}{}", self.headroom(hit))
        } else {
            format!("the foot ran into {name}")
        }
    }

    fn height(&self) -> Fx {
        let top = self.mover.head.unwrap_or(self.mover.foot);
        top.centre.z + top.radius
    }

    /// How low a lintel or a level ceiling hangs. A sloping one has no one height.
    fn headroom(&self, hit: &Hit) -> String {
        let clear = self.heights_of(hit).map(|(low, _)| low - self.body.position.origin.z);
        let square = hit.normal.z.abs() < EPSILON || hit.normal.z < EPSILON - Fx::ONE;
        clear.filter(|&clear| square && clear > self.mover.foot.centre.z).map_or_else(String::new, |clear| {
            format!(", which comes down to {} the feet of a body {} tall", above(clear), metres(self.height()))
        })
    }

    /// Why a step up onto `hit` failed, unless that is plainly a wall.
    fn failed_climb(&self, act: &Act<'_>, hit: &Hit) -> String {
        let rise = self.heights_of(hit).map_or(Fx::ZERO, |(_, top)| top - self.body.position.origin.z);
        match self.ground_problem(act) {
            _ if rise > self.height() && hit.normal.z < EPSILON => String::new(),
            Some(problem) => format!(", and after a step up {problem}"),
            None if rise > self.mover.step_up => {
                format!(", whose top is {} the feet, with a step height of {}", above(rise), metres(self.mover.step_up))
            }
            None => ", and found no ground to step up to".to_owned(),
        }
    }

    /// What was wrong with the ground that a probe found, if it found any.
    fn ground_problem(&self, probe: &Act<'_>) -> Option<String> {
        let mut ground = None;
        for node in probe.inside.iter().filter(|_| !probe.passed()) {
            match node {
                Node::Event(Event::ContactWrite { contact: Some((plane, _)), .. }) => ground = Some(plane.normal),
                Node::Rule(act) if act.rule == Rule::CheckRoom && !act.passed() => {
                    let overlap = act.inside.iter().find_map(|node| match node {
                        Node::Event(Event::Met { hit, .. }) => Some(hit),
                        _ => None,
                    });
                    return Some(overlap.map_or("there is no room".to_owned(), |hit| {
                        format!(
                            "there is no room: the body would overlap {}{}",
                            surface_name(self.world, self.objects, hit),
                            self.headroom(hit)
                        )
                    }));
                }
                _ => {}
            }
        }
        ground
            .filter(|normal| normal.z < WALKABLE_NORMAL_Z)
            .map(|normal| format!("the ground is {}", describe_normal(normal)))
    }
}
