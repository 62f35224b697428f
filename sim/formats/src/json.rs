//! Values of a JSON document that know their place in it, so that every error can name one.

use std::fmt::Display;

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::LoadError;
use doorstep_physics::world::CellId;
use serde_json::Value;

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

    /// The member called `key` in any letter case, unless it is absent or null.
    pub fn optional(&self, key: &str) -> Read<Option<Self>> {
        let Some(members) = self.value.as_object() else { return self.expected("an object") };
        let found =
            members.get(key).or_else(|| Some(members.iter().find(|(name, _)| name.eq_ignore_ascii_case(key))?.1));
        let path = || if self.path.is_empty() { key.into() } else { format!("{}.{key}", self.path) };
        Ok(found.filter(|value| !value.is_null()).map(|value| Self { value, path: path() }))
    }

    pub fn get(&self, key: &str) -> Read<Self> {
        self.optional(key)?.map_or_else(|| self.refuse(format_args!("`{key}` is missing")), Ok)
    }

    /// What `read` makes of a member that may be absent or null.
    pub fn maybe<T>(&self, key: &str, read: impl FnOnce(&Self) -> Read<T>) -> Read<Option<T>> {
        self.optional(key)?.as_ref().map(read).transpose()
    }

    /// Refuses what may be a misspelling: an unknown key, where one of those `read` is absent. Other programs' extra
    /// keys do no harm in an object that is complete.
    pub fn check_spelling(&self, read: &[&str], ignored: &[&str]) -> Read<()> {
        let keys = || self.value.as_object().into_iter().flat_map(|members| members.keys());
        let unknown = keys().find(|key| !read.iter().chain(ignored).any(|known| known.eq_ignore_ascii_case(key)));
        let absent: Vec<_> =
            read.iter().copied().filter(|known| !keys().any(|key| key.eq_ignore_ascii_case(known))).collect();
        match unknown {
            Some(key) if !absent.is_empty() => {
                self.refuse(format_args!("the key `{key:.40}` is unknown; did you mean `{}`?", absent.join("` or `")))
            }
            _ => Ok(()),
        }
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

    /// A number that passes one of the [`bounds`].
    pub fn number(&self, bound: impl FnOnce(f64) -> Result<Fx, String>) -> Read<Fx> {
        bound(self.float()?).or_else(|cause| self.refuse(cause))
    }

    pub fn point(&self) -> Read<Vec3> {
        bounds::point(self.triple()?).or_else(|cause| self.refuse(cause))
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
