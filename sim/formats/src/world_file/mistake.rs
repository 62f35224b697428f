//! What is wrong with a plan, and where in it. A file turns the path into a line.

use std::fmt;

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Fx, Vec3};

use super::plan::Span;

/// No coordinate or length of a plan is larger.
pub(super) const FARTHEST: Fx = Fx::int(4096);
/// No room, opening or fixture is thinner.
pub(super) const THINNEST: Fx = Fx::lit("0.01");
/// Nothing is longer.
pub(super) const LONGEST: Fx = Fx::int(512);

/// The keys that lead to a value, each with its place in its list if it has one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Path(pub Vec<(&'static str, Option<usize>)>);

#[derive(Clone, Debug)]
pub(super) struct Mistake {
    pub path: Path,
    pub cause: String,
}

pub(super) type Checked<T> = Result<T, Mistake>;

impl Path {
    pub fn key(&self, key: &'static str) -> Self {
        Self([&self.0[..], &[(key, None)]].concat())
    }

    pub fn item(&self, key: &'static str, index: usize) -> Self {
        Self([&self.0[..], &[(key, Some(index))]].concat())
    }

    /// The items of a list, each with its path, unless there are more than `most`.
    pub fn each<'a, T>(&self, key: &'static str, items: &'a [T], most: usize) -> Checked<Vec<(Self, &'a T)>> {
        if items.len() > most {
            return self.item(key, most).refuse(format!("there can be at most {most} of `{key}` here"));
        }
        Ok(items.iter().enumerate().map(|(index, item)| (self.item(key, index), item)).collect())
    }

    pub fn mistake(&self, cause: impl fmt::Display) -> Mistake {
        Mistake { path: self.clone(), cause: cause.to_string() }
    }

    pub fn refuse<T>(&self, cause: impl fmt::Display) -> Checked<T> {
        Err(self.mistake(cause))
    }

    pub fn within(&self, key: &'static str, value: Fx, least: Fx, most: Fx) -> Checked<Fx> {
        if (least..=most).contains(&value) {
            return Ok(value);
        }
        self.key(key).refuse(format!("`{key}` must be from {least} to {most}, not {}", shown(value)))
    }

    pub fn coordinate(&self, key: &'static str, value: Fx) -> Checked<Fx> {
        self.within(key, value, -FARTHEST, FARTHEST)
    }

    pub fn point(&self, key: &'static str, point: Vec3) -> Checked<Vec3> {
        point.to_array().into_iter().try_for_each(|part| self.coordinate(key, part).map(drop)).map(|()| point)
    }

    pub fn length(&self, key: &'static str, value: Fx) -> Checked<Fx> {
        self.within(key, value, THINNEST, LONGEST).map(snap)
    }

    pub fn span(&self, key: &'static str, [from, to]: Span) -> Checked<Span> {
        let [from, to] = [snap(self.coordinate(key, from)?), snap(self.coordinate(key, to)?)];
        if !(THINNEST..=LONGEST).contains(&snap(to - from)) {
            let rule = format!("the second number must be {THINNEST} to {LONGEST} more than the first");
            return self.key(key).refuse(format!("`{key}` runs from {from} to {to}, but {rule}"));
        }
        Ok([from, to])
    }

    pub fn space(&self, Aabb { min, max }: Aabb) -> Checked<Aabb> {
        let spans = [self.span("x", [min.x, max.x])?, self.span("y", [min.y, max.y])?, self.span("z", [min.z, max.z])?];
        Ok(Aabb::around([0, 1].map(|end| Vec3::from(spans.map(|span| span[end])))))
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps = self.0.iter().map(|&(key, index)| index.map_or(key.to_owned(), |n| format!("{key} {}", n + 1)));
        f.write_str(&steps.collect::<Vec<_>>().join(", "))
    }
}

/// The nearest multiple of 0.1 mm. In binary 0.1 + 0.2 is not 0.3, and this makes it so.
pub(super) fn snap(value: Fx) -> Fx {
    let steps = (i128::from(value.to_bits()) * 10_000 + (1 << 31)) >> 32;
    Fx::from_bits(((steps << 32) + 5000).div_euclid(10_000) as i64)
}

/// A number for a message: rounded, unless that would hide it.
pub(super) fn shown(value: Fx) -> Fx {
    if snap(value) == Fx::ZERO || value.abs() > FARTHEST { value } else { snap(value) }
}
