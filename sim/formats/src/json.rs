//! Values of a JSON document that know their place in it, so that every error can name one.

use std::fmt::Display;

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::LoadError;
use doorstep_physics::world::CellId;
use serde_json::Value;
use strsim::damerau_levenshtein;

use super::bounds;

/// The error is the path of a field and the cause.
pub(super) type Read<T> = Result<T, String>;

/// Parses `text`, which begins on the given line of `file`.
pub(super) fn parse(file: &str, first_line: usize, text: &str) -> Result<Value, LoadError> {
    serde_json::from_str(text).map_err(|error| {
        let (place, message) =
            (format!("line {}, column {}", first_line + error.line().max(1) - 1, error.column()), error.to_string());
        let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
        LoadError::at(file, place, format_args!("this is not valid JSON: {cause}"))
    })
}

/// Parses one line of a file that has a value on each. A blank line has none, nor does one that begins with `#` or `//`.
pub(super) fn parse_line(file: &str, line: usize, text: &str) -> Result<Option<Value>, LoadError> {
    let start = text.trim_start();
    if start.is_empty() || start.starts_with('#') || start.starts_with("//") {
        return Ok(None);
    }
    parse(file, line, text).map(Some)
}

/// The shortest decimal that reads back as `value`.
pub(super) fn number(value: Fx) -> Value {
    value.to_string().parse().unwrap_or(value.to_f64()).into()
}

pub(super) fn vector(vector: Vec3) -> Value {
    vector.to_array().into_iter().map(number).collect()
}

/// Whether two keys differ only as serialisers spell them: `sliding_normal`, `slidingNormal` or `SlidingNormal`.
fn is_same_key(a: &str, b: &str) -> bool {
    let [a, b] =
        [a, b].map(|key| key.bytes().filter(|&byte| !matches!(byte, b'_' | b'-')).map(|it| it.to_ascii_lowercase()));
    a.eq(b)
}

#[derive(Clone)]
pub(super) struct Field<'v> {
    value: &'v Value,
    path: String,
}

impl<'v> Field<'v> {
    pub fn root(value: &'v Value) -> Self {
        Self { value, path: String::new() }
    }

    pub fn value(&self) -> &'v Value {
        self.value
    }

    pub fn refuse<T>(&self, cause: impl Display) -> Read<T> {
        Err(if self.path.is_empty() { cause.to_string() } else { format!("`{}`: {cause}", self.path) })
    }

    /// The member called `key` in any [spelling](is_same_key), even if it is null.
    fn member(&self, key: &str) -> Read<Option<Self>> {
        let Some(members) = self.value.as_object() else { return self.expected("an object") };
        let found = members.get(key).or_else(|| Some(members.iter().find(|(name, _)| is_same_key(name, key))?.1));
        Ok(found.map(|value| Self { value, path: self.path_to(key) }))
    }

    fn path_to(&self, key: &str) -> String {
        if self.path.is_empty() { key.into() } else { format!("{}.{key}", self.path) }
    }

    /// The member called `key` in any [spelling](is_same_key), unless it is absent or null.
    pub fn optional(&self, key: &str) -> Read<Option<Self>> {
        Ok(self.member(key)?.filter(|member| !member.value.is_null()))
    }

    pub fn get(&self, key: &str) -> Read<Self> {
        self.optional(key)?.map_or_else(|| self.refuse(format_args!("`{key}` is missing")), Ok)
    }

    /// What `read` makes of a member that may be absent or null.
    pub fn maybe<T>(&self, key: &str, read: impl FnOnce(&Self) -> Read<T>) -> Read<Option<T>> {
        self.optional(key)?.as_ref().map(read).transpose()
    }

    /// What `read` makes of a member that may be absent. Null is handed to it like any other value.
    pub fn unless_absent<T>(&self, key: &str, read: impl FnOnce(&Self) -> Read<T>) -> Read<Option<T>> {
        self.member(key)?.as_ref().map(read).transpose()
    }

    /// `None` for a member that is absent, and `Some(None)` for one that is null.
    pub fn nullable<T>(&self, key: &str, read: impl FnOnce(&Self) -> Read<T>) -> Read<Option<Option<T>>> {
        self.unless_absent(key, |member| if member.value.is_null() { Ok(None) } else { read(member).map(Some) })
    }

    /// Refuses what may be a misspelling: an unknown key, where one of those `read` is absent. Other programs' extra
    /// keys do no harm in an object that is complete.
    pub fn check_spelling(&self, read: &[&str], ignored: &[&str]) -> Read<()> {
        let absent: Vec<_> = self.absent(read).collect();
        match self.strangers(read, ignored).next() {
            Some(key) if !absent.is_empty() => self.misspelled(key, &absent.join("` or `")),
            _ => Ok(()),
        }
    }

    /// The paths of the keys that are neither `read` nor `ignored`, for an object in which most keys are optional.
    /// One that is nearly the name of an absent key is refused.
    pub fn unknown_keys(&self, read: &[&str], ignored: &[&str]) -> Read<Vec<String>> {
        let check = |key: &str| {
            let short: String = key.chars().take(40).collect();
            let is_near = |known: &&str| damerau_levenshtein(known, &short.to_ascii_lowercase()) <= known.len() / 4;
            match self.absent(read).find(is_near) {
                Some(meant) => self.misspelled(key, meant),
                None => Ok(self.path_to(&short)),
            }
        };
        self.strangers(read, ignored).map(check).collect()
    }

    fn keys(&self) -> impl Iterator<Item = &'v str> {
        self.value.as_object().into_iter().flat_map(|members| members.keys()).map(String::as_str)
    }

    fn strangers(&self, read: &[&str], ignored: &[&str]) -> impl Iterator<Item = &'v str> {
        self.keys().filter(move |key| !read.iter().chain(ignored).any(|known| is_same_key(known, key)))
    }

    fn absent<'k>(&self, known: &[&'k str]) -> impl Iterator<Item = &'k str> {
        known.iter().copied().filter(|known| !self.keys().any(|key| is_same_key(key, known)))
    }

    fn misspelled<T>(&self, key: &str, meant: &str) -> Read<T> {
        self.refuse(format_args!("the key `{key:.40}` is unknown; did you mean `{meant}`?"))
    }

    /// A string as it is, and anything else as JSON.
    pub fn text(&self) -> String {
        self.value.as_str().map_or_else(|| self.value.to_string(), str::to_owned)
    }

    /// What `read` makes of each item of a list.
    pub fn each<T>(&self, mut read: impl FnMut(&Self) -> Read<T>) -> Read<Vec<T>> {
        let Some(items) = self.value.as_array() else { return self.expected("a list") };
        let items = items.iter().enumerate();
        items.map(|(index, value)| read(&Self { value, path: format!("{}[{index}]", self.path) })).collect()
    }

    pub fn flag(&self) -> Read<bool> {
        self.value.as_bool().map_or_else(|| self.expected("true or false"), Ok)
    }

    /// A whole number from 0 to `most`.
    pub fn whole<T: TryFrom<u64> + PartialOrd + Display>(&self, most: T) -> Read<T> {
        let with_point = || self.value.as_f64().filter(|&number| number as u64 as f64 == number);
        let whole = self.value.as_u64().or_else(|| Some(with_point()? as u64));
        let fitting = whole.and_then(|whole| T::try_from(whole).ok()).filter(|whole| *whole <= most);
        fitting.map_or_else(|| self.expected(format_args!("a whole number from 0 to {most}")), Ok)
    }

    /// An id, as a number or as a string of hex digits after `0x`.
    pub fn id(&self) -> Read<u32> {
        let Some(text) = self.value.as_str().map(str::trim) else { return self.whole(u32::MAX) };
        let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).filter(|digits| !digits.starts_with('+'));
        let id = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        id.map_or_else(|| self.expected("an id such as \"0x01000A2B\""), Ok)
    }

    pub fn cell(&self) -> Read<CellId> {
        match self.value.as_str() {
            Some(text) => text.trim().parse(),
            None => CellId(self.whole(u32::MAX)?).to_string().parse(),
        }
        .or_else(|error| self.refuse(error))
    }

    /// A cell's id, even one that no cell can have.
    pub fn any_cell(&self) -> Read<CellId> {
        self.cell().or_else(|_| self.id().map(CellId))
    }

    /// A number that passes one of the [`bounds`].
    pub fn number(&self, bound: impl FnOnce(f64) -> Result<Fx, String>) -> Read<Fx> {
        bound(self.float()?).or_else(|cause| self.refuse(cause))
    }

    pub fn point(&self) -> Read<Vec3> {
        self.vector(bounds::coordinate)
    }

    /// Three numbers that each pass `bound`.
    pub fn vector(&self, bound: impl Fn(f64) -> Result<Fx, String>) -> Read<Vec3> {
        let [x, y, z] = self.triple()?.map(|part| bound(part).or_else(|cause| self.refuse(cause)));
        Ok(Vec3::new(x?, y?, z?))
    }

    pub fn normal(&self) -> Read<Vec3> {
        bounds::normal(self.triple()?).or_else(|cause| self.refuse(cause))
    }

    fn float(&self) -> Read<f64> {
        self.value.as_f64().map_or_else(|| self.expected("a number"), Ok)
    }

    /// `[x, y, z]`, or an object with those keys.
    fn triple(&self) -> Read<[f64; 3]> {
        match self.value {
            Value::Object(_) => Ok([self.get("x")?.float()?, self.get("y")?.float()?, self.get("z")?.float()?]),
            Value::Array(_) => self.each(Self::float)?.try_into().or_else(|_| self.expected("3 numbers")),
            _ => self.expected("3 numbers"),
        }
    }

    fn expected<T>(&self, what: impl Display) -> Read<T> {
        self.refuse(format_args!("expected {what}, but found {:.40}", self.value.to_string()))
    }
}
