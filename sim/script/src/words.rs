//! Takes a line of a script apart, a word at a time. Errors are causes, to which the caller adds the place.

use std::fmt;
use std::ops::RangeInclusive;

use doorstep_physics::math::{Angle, Fx, MAX_COORDINATE, Vec3};

use crate::names::{is_quote, split_quoted};

fn is_gap(c: char) -> bool {
    c.is_whitespace() || matches!(c, '[' | ']')
}

/// Users' text for an error: in quotes, and cut short.
pub(super) fn quoted(text: &str) -> String {
    format!("`{}`", text.chars().take(40).collect::<String>())
}

/// What is left of a line. Brackets count as spaces, so a vector may be written with them or without.
#[derive(Clone, Copy)]
pub(super) struct Words<'a>(pub &'a str);

impl<'a> Words<'a> {
    pub fn next(&mut self) -> Option<&'a str> {
        let rest = self.0.trim_start_matches(is_gap);
        let (word, rest) = rest.split_at(rest.find(is_gap).unwrap_or(rest.len()));
        self.0 = rest;
        (!word.is_empty()).then_some(word)
    }

    pub fn peek(mut self) -> Option<&'a str> {
        self.next()
    }

    /// The next word in lower case, or an empty one.
    pub fn keyword(&mut self) -> String {
        self.next().unwrap_or_default().to_ascii_lowercase().replace('_', "-")
    }

    /// Takes the next word if it is this one.
    pub fn accept(&mut self, keyword: &str) -> bool {
        let found = self.peek().is_some_and(|word| word.eq_ignore_ascii_case(keyword));
        found && self.next().is_some()
    }

    /// Whether the next word is meant as a number.
    pub fn at_number(self) -> bool {
        self.peek().is_some_and(|word| word.starts_with(|c: char| c.is_ascii_digit() || "+-.\u{2212}".contains(c)))
    }

    pub fn require(&mut self, what: &str) -> Result<&'a str, String> {
        self.next().ok_or_else(|| format!("{what} is missing"))
    }

    /// A word, or several in quotation marks, and whether it was in them.
    pub fn name(&mut self, what: &str) -> Result<(String, bool), String> {
        let Some(inside) = self.0.trim_start_matches(is_gap).strip_prefix(is_quote) else {
            return Ok((self.require(what)?.into(), false));
        };
        let (name, rest) = split_quoted(inside).ok_or("a quotation mark is not closed")?;
        if name.trim().is_empty() {
            return Err(format!("{what} is missing between the quotation marks"));
        }
        self.0 = rest;
        Ok((name, true))
    }

    pub fn number(&mut self, what: &str, range: RangeInclusive<Fx>) -> Result<Fx, String> {
        let word = self.require(what)?;
        match word.strip_suffix(',').unwrap_or(word).replace('\u{2212}', "-").parse() {
            Ok(value) if range.contains(&value) => Ok(value),
            Ok(_) => Err(format!("{what} must be from {} to {}, not {}", range.start(), range.end(), quoted(word))),
            Err(_) if word.contains(',') => Err(format!(
                "{} has a comma; write decimals with a point, and put spaces between numbers",
                quoted(word)
            )),
            Err(_) => Err(format!("{what} must be a number, not {}", quoted(word))),
        }
    }

    pub fn whole(&mut self, what: &str, range: RangeInclusive<i32>) -> Result<i32, String> {
        let value = self.number(what, Fx::int(*range.start())..=Fx::int(*range.end()))?;
        if value == Fx::int(value.floor()) { Ok(value.floor()) } else { Err(format!("{what} must be a whole number")) }
    }

    /// `on` or `off`.
    pub fn switch(&mut self, what: &str) -> Result<bool, String> {
        match self.keyword().as_str() {
            "on" | "yes" | "true" => Ok(true),
            "off" | "no" | "false" => Ok(false),
            _ => Err(format!("{what} is `on` or `off`")),
        }
    }

    pub fn coordinate(&mut self, what: &str) -> Result<Fx, String> {
        self.number(what, -MAX_COORDINATE..=MAX_COORDINATE)
    }

    /// Three numbers, none beyond `limit`.
    pub fn vector(&mut self, what: &str, limit: Fx) -> Result<Vec3, String> {
        let mut part = |axis| self.number(&format!("the {axis} of {what}"), -limit..=limit);
        Ok(Vec3::new(part("x")?, part("y")?, part("z")?))
    }

    pub fn degrees(&mut self) -> Result<Angle, String> {
        self.number("the angle in degrees", Fx::int(-3600)..=Fx::int(3600)).map(Angle::from_degrees)
    }

    /// A number such as `0x02000001`, of at most `digits` digits.
    pub fn hex(&mut self, what: &str, digits: usize) -> Result<u32, String> {
        let word = self.require(what)?;
        parse_hex(word)
            .filter(|_| word.len() <= digits + 2)
            .ok_or_else(|| format!("{what} is 0x and {digits} hex digits, not {}", quoted(word)))
    }

    pub fn end(&mut self) -> Result<(), String> {
        self.next().map_or(Ok(()), |word| Err(format!("{} is one word too many", quoted(word))))
    }
}

pub(super) fn parse_hex(word: &str) -> Option<u32> {
    let digits = word.strip_prefix("0x").or(word.strip_prefix("0X")).filter(|digits| !digits.starts_with('+'))?;
    u32::from_str_radix(digits, 16).ok()
}

/// Prints a vector as `x y z`, with every bit.
pub(super) struct Exact(pub Vec3);

impl fmt::Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.0.x, self.0.y, self.0.z)
    }
}

/// `value` with the fewest decimals that `means_the_same`.
pub(super) fn shortest(value: Fx, means_the_same: impl Fn(Fx) -> bool) -> String {
    let mut rounded = (0..10).map(|decimals| format!("{value:.decimals$}"));
    rounded.find(|text| text.parse().is_ok_and(&means_the_same)).unwrap_or_else(|| value.to_string())
}

/// An angle in degrees, with as many decimals as bring back every bit.
pub(super) fn exact_degrees(angle: Angle) -> String {
    shortest(angle.to_degrees(), |degrees| Angle::from_degrees(degrees) == angle)
}
