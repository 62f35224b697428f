//! The tracks over a plan, and the signs for what happened along them.

use std::collections::BTreeSet;

use doorstep_replay::{Footing, Sample, Track};

use super::ground::feet;
use super::labels::Subject;
use super::svg::{Frame, Pixel, Svg};

/// The tracks on one plan share this many points, however long the run.
const MAX_POINTS: usize = 16_000;
/// The tracks on one plan share this many signs of each kind.
const MAX_SIGNS: usize = 150;
/// A track of more points than this on a plan is drawn finely, so that it does not hide it.
const DENSE: usize = 600;

/// Something that happened at a point.
#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    Start,
    Finish,
    Transit,
    /// With the direction, in the picture, of what was met.
    Contact(Pixel),
    Block,
    Mark,
}

impl Sign {
    /// Draws the sign at `at`, in the colour of track number `track` unless the sign has a colour of its own.
    pub fn draw(self, svg: &mut Svg, at: Pixel, track: usize) {
        let [x, y] = at;
        match self {
            Self::Start => svg.circle(&format!("start t{track}"), at, 4.5),
            Self::Finish => svg.rectangle(&format!("finish t{track}"), [x - 4.0, y - 4.0, 8.0, 8.0]),
            Self::Transit => svg.circle(&format!("transit t{track}"), at, 2.2),
            Self::Contact([across, down]) => svg.lines("contact", [[at, [x + across, y + down]]]),
            Self::Block => svg.lines("block", [3.5, -3.5].map(|side| [[x - 3.5, y - side], [x + 3.5, y + side]])),
            Self::Mark => {
                let star = (0..10).map(|corner| {
                    let (sine, cosine) = (f64::from(corner) * 36.0).to_radians().sin_cos();
                    let reach = if corner % 2 == 0 { 9.5 } else { 4.2 };
                    [x + reach * sine, y - reach * cosine]
                });
                svg.shapes("mark", [star.collect::<Vec<_>>()]);
            }
        }
    }
}

/// Draws the tracks on a plan. `holds` says which samples of each track are on its storey.
pub fn draw(svg: &mut Svg, frame: &Frame, tracks: &[&Track], holds: &[Vec<bool>]) {
    let on_storey = || tracks.iter().zip(holds).enumerate();
    for (number, (track, holds)) in on_storey() {
        draw_line(svg, frame, &track.samples, holds, number, tracks.len());
    }
    for (number, (track, holds)) in on_storey() {
        draw_signs(svg, frame, track, holds, number, MAX_SIGNS / tracks.len());
    }
}

fn draw_line(svg: &mut Svg, frame: &Frame, samples: &[Sample], holds: &[bool], number: usize, tracks: usize) {
    let mut lines: Vec<(&str, Vec<Pixel>)> = Vec::new();
    let mut open = None;
    for (pair, held) in samples.windows(2).zip(holds.windows(2)) {
        let class = match pair[1].footing {
            Footing::Level | Footing::Sloping => "walk",
            Footing::Steep => "slide",
            Footing::Air => "air",
        };
        let class = Some(class).filter(|_| held.contains(&true) && !pair[1].arrived);
        let [from, to] = [0, 1].map(|end| frame.pixel(feet(&pair[end].position)));
        match (class, lines.last_mut()) {
            (Some(_), Some((_, line))) if class == open => line.push(to),
            (Some(class), _) => lines.push((class, vec![from, to])),
            (None, _) => {}
        }
        open = class;
    }
    // Every line keeps its two ends, so lines that are short beside the tolerance go altogether.
    let count = |lines: &[(&str, Vec<Pixel>)]| lines.iter().map(|(_, line)| line.len()).sum::<usize>();
    let mut tolerance = 0.15;
    loop {
        lines.iter_mut().for_each(|(_, line)| *line = simplified(line, tolerance));
        if count(&lines) <= MAX_POINTS / tracks {
            break;
        }
        lines.retain(|(_, line)| line.len() > 2 || distance(line[0], line[1]) > tolerance);
        tolerance *= 1.5;
    }
    let weight = weight(number, tracks, count(&lines) > DENSE);
    for class in ["walk", "slide", "air"] {
        let chosen = lines.iter().filter(|(kind, _)| *kind == class).map(|(_, line)| line);
        svg.lines(&format!("{class} t{number}{weight}"), chosen);
    }
    if count(&lines) <= DENSE {
        let legs = lines.iter().flat_map(|(_, line)| line.windows(2));
        svg.lines(&format!("arrow t{number}"), legs.filter_map(|leg| arrow(leg[0], leg[1])).take(MAX_SIGNS));
    }
}

/// The class that sets the width of a track's line. The first of several is wide, so that it shows where they agree.
pub fn weight(number: usize, tracks: usize, dense: bool) -> &'static str {
    match number {
        _ if dense => " dense",
        0 if tracks > 1 => " under",
        _ => "",
    }
}

/// An arrowhead on a long leg. It is short of the middle, so that those of the way there and back stay apart.
fn arrow(from: Pixel, to: Pixel) -> Option<[Pixel; 3]> {
    let length = distance(from, to);
    let [across, down] = [0, 1].map(|axis| (to[axis] - from[axis]) / length);
    let corner = |back: f64, side: f64| {
        [from[0] + across * (0.4 * length - back) - down * side, from[1] + down * (0.4 * length - back) + across * side]
    };
    (length > 50.0).then(|| [corner(5.0, 3.5), corner(0.0, 0.0), corner(5.0, -3.5)])
}

fn draw_signs(svg: &mut Svg, frame: &Frame, track: &Track, holds: &[bool], number: usize, budget: usize) {
    let samples = &track.samples;
    let held = || samples.iter().enumerate().filter(|&(index, _)| holds[index]);
    let mut draw_all = |spacing: f64, sign: &dyn Fn(usize, &Sample) -> Option<Sign>| {
        let signs = held().filter_map(|(index, sample)| {
            Some((frame.pixel(feet(&sample.position)), (sign(index, sample)?, sample.tick)))
        });
        for ([x, y], (sign, tick)) in spread(signs.collect(), spacing, budget) {
            sign.draw(svg, [x, y], number);
            if sign == Sign::Mark {
                svg.label(Subject::Mark, [x, y], &format!("tick {tick}"));
            }
        }
    };
    // From the path to where a human's sphere touches.
    let reach = (0.48 * frame.scale).max(4.0);
    draw_all(5.0, &|_, sample| {
        let [x, y, _] = track.collision_normals.at(sample.tick)?.horizontal().normalized()?.to_f64();
        Some(Sign::Contact([-x * reach, y * reach]))
    });
    draw_all(4.0, &|index, sample| {
        (!sample.arrived && samples[index - 1].position.cell != sample.position.cell).then_some(Sign::Transit)
    });
    draw_all(8.0, &|_, sample| sample.arrived.then_some(Sign::Start));
    draw_all(8.0, &|index, _| (index + 1 == samples.len()).then_some(Sign::Finish));
    draw_all(8.0, &|_, sample| sample.marked.then_some(Sign::Mark));
    draw_all(8.0, &|_, sample| sample.blocked.then_some(Sign::Block));
}

/// The first of `items` in each square of a grid, which is made coarser than `spacing` until they are within `budget`.
pub fn spread<T>(mut items: Vec<(Pixel, T)>, mut spacing: f64, budget: usize) -> Vec<(Pixel, T)> {
    loop {
        let mut taken = BTreeSet::new();
        items.retain(|(at, _)| taken.insert(at.map(|part| (part / spacing) as i64)));
        if items.len() <= budget.max(1) {
            return items;
        }
        spacing *= 1.5;
    }
}

fn distance(a: Pixel, b: Pixel) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// `line` less the points that are within `tolerance` of the way between those kept, after Douglas and Peucker.
fn simplified(line: &[Pixel], tolerance: f64) -> Vec<Pixel> {
    // The method is quadratic at worst, so it is given pieces of a bounded length.
    const PIECE: usize = 256;
    let mut kept = vec![line[0]];
    let last = line.len() - 1;
    let mut pending: Vec<_> = (0..last).step_by(PIECE).map(|start| (start, last.min(start + PIECE))).rev().collect();
    while let Some((start, end)) = pending.pop() {
        let ([x, y], to) = (line[start], line[end]);
        let off = |index: usize| {
            let (span, at) = ([to[0] - x, to[1] - y], line[index]);
            let share =
                ((at[0] - x) * span[0] + (at[1] - y) * span[1]) / (span[0] * span[0] + span[1] * span[1]).max(1e-12);
            distance(at, [x + span[0] * share.clamp(0.0, 1.0), y + span[1] * share.clamp(0.0, 1.0)])
        };
        match (start + 1..end).map(|index| (off(index), index)).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((furthest, index)) if furthest > tolerance => pending.extend([(index, end), (start, index)]),
            _ if end == last || kept.last().is_some_and(|&before| distance(before, to) > tolerance) => kept.push(to),
            _ => {}
        }
    }
    kept
}
