//! Typed reading of TOML values. Numbers go from their digits to fixed point, never through a float.

use doorstep_physics::math::{Fx, Vec3};
use toml::Spanned;
use toml::de::DeValue;

use super::mistake::Path;
use crate::Colour;

/// What is wrong with a file, and at which byte.
pub(super) struct Misread {
    pub offset: usize,
    pub cause: String,
}

impl Misread {
    /// Text that is pasted from a web page brings characters that the parser's own message would not point to.
    pub fn of_syntax(text: &str, error: &toml::de::Error) -> Self {
        let offset = error.span().map_or(0, |span| span.start);
        let start = text.get(..offset).and_then(|before| before.rfind('\n')).map_or(0, |newline| newline + 1);
        let line = text[start..].lines().next().unwrap_or_default();
        let hint = match line.chars().find(|c| "\u{A0}\u{2212}“”‘’".contains(*c)) {
            _ if line.trim_start().starts_with("```") => "; delete this Markdown fence".into(),
            Some(odd) => format!("; type the plain character in place of U+{:04X} on this line", u32::from(odd)),
            None => String::new(),
        };
        Self { offset, cause: format!("this is not valid TOML: {}{hint}", error.message()) }
    }
}

pub(super) type Read<T> = Result<T, Misread>;

/// A value, and the key that it belongs to.
#[derive(Clone, Copy)]
pub(super) struct Value<'t> {
    key: &'t str,
    offset: usize,
    value: &'t DeValue<'t>,
}

/// A table whose keys are all known.
pub(super) struct Table<'t> {
    whole: Value<'t>,
    entries: Vec<(String, Value<'t>)>,
}

/// Keys and words match in any letter case, with `-` for `_`, and with `color` for `colour`.
fn plain(word: &str) -> String {
    word.trim().to_lowercase().replace('-', "_").replace("color", "colour")
}

/// Users' text for a message, cut short.
fn brief(text: &str) -> String {
    text.chars().take(40).collect()
}

impl<'t> Value<'t> {
    pub fn new(key: &'t str, value: &'t Spanned<DeValue<'t>>) -> Self {
        Self { key, offset: value.span().start, value: value.get_ref() }
    }

    pub fn misread(self, cause: impl ToString) -> Misread {
        Misread { offset: self.offset, cause: cause.to_string() }
    }

    pub fn must_be<T>(self, wanted: &str) -> Read<T> {
        Err(self.misread(format!("`{}` must be {wanted}", self.key)))
    }

    /// The byte at which the value at `path` begins, or else the nearest thing that holds it.
    pub fn offset_of(self, path: &Path) -> usize {
        let mut nearest = self;
        for &(key, index) in &path.0 {
            let Some(value) = nearest.get(key) else { break };
            nearest = index.and_then(|index| value.items().get(index).copied()).unwrap_or(value);
        }
        nearest.offset
    }

    /// The value of a key, whatever other keys there are.
    pub fn get(self, key: &str) -> Option<Self> {
        self.entries().into_iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    fn entries(self) -> Vec<(String, Self)> {
        let entries = self.value.as_table().into_iter().flatten().map(|(key, value)| {
            (plain(key.get_ref()), Self { key: key.get_ref(), offset: key.span().start, value: value.get_ref() })
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|(_, value)| value.offset);
        entries
    }

    /// The items of an array. A lone table counts as an array of one, so `[room]` reads as `[[room]]`.
    pub fn items(self) -> Vec<Self> {
        match self.value {
            DeValue::Array(items) => items.iter().map(|item| Self::new(self.key, item)).collect(),
            _ => vec![self],
        }
    }

    /// A table whose keys are among the words of `known`.
    pub fn table(self, known: &str) -> Read<Table<'t>> {
        if !self.value.is_table() {
            return self.must_be(&format!("a table, such as [{}]", self.key));
        }
        let entries = self.entries();
        for (index, (name, value)) in entries.iter().enumerate() {
            if !known.split_whitespace().any(|key| key == name) {
                let known = known.split_whitespace().collect::<Vec<_>>().join(", ");
                let place = if self.key.is_empty() { "the file".to_owned() } else { format!("`{}`", self.key) };
                return Err(value.misread(format!("unknown key `{}`: {place} takes {known}", brief(value.key))));
            }
            if entries[..index].iter().any(|(earlier, _)| earlier == name) {
                return Err(value.misread(format!("`{name}` is given twice")));
            }
        }
        Ok(Table { whole: self, entries })
    }

    pub fn list<T>(self, read: impl FnMut(Self) -> Read<T>) -> Read<Vec<T>> {
        if !self.value.is_array() && !self.value.is_table() {
            return self.must_be("a list in square brackets");
        }
        self.items().into_iter().map(read).collect()
    }

    pub fn is_text(self) -> bool {
        self.value.is_str()
    }

    pub fn text(self) -> Read<String> {
        self.value.as_str().map_or_else(|| self.must_be("text in quotes"), |text| Ok(text.to_owned()))
    }

    pub fn flag(self) -> Read<bool> {
        self.value.as_bool().map_or_else(|| self.must_be("true or false"), Ok)
    }

    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Read<T> {
        let word = self.value.as_str().map(plain);
        choices.iter().find(|(name, _)| word.as_deref() == Some(name)).map(|&(_, choice)| Ok(choice)).unwrap_or_else(
            || self.must_be(&choices.iter().map(|(name, _)| format!("{name:?}")).collect::<Vec<_>>().join(" or ")),
        )
    }

    /// A whole number, which may also be written as text in hex, as ids are in JSON.
    pub fn whole<T: TryFrom<i64>>(self) -> Read<T> {
        let number = match self.value {
            DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix()).ok(),
            DeValue::String(text) if plain(text).starts_with("0x") => i64::from_str_radix(&plain(text)[2..], 16).ok(),
            _ => return self.must_be("a whole number, without quotes"),
        };
        let most = (1_u64 << (8 * size_of::<T>())) - 1;
        number
            .and_then(|number| number.try_into().ok())
            .map_or_else(|| self.must_be(&format!("a whole number from 0 to {most}")), Ok)
    }

    pub fn number(self) -> Read<Fx> {
        const LARGEST: Fx = Fx::int(1_000_000);
        let number = match self.value {
            DeValue::Integer(number) => i32::from_str_radix(number.as_str(), number.radix()).ok().map(Fx::int),
            DeValue::Float(number) => number.as_str().parse().ok(),
            _ => return self.must_be("a number, without quotes"),
        };
        let number = number.filter(|number| (-LARGEST..=LARGEST).contains(number));
        number.map_or_else(|| self.must_be(&format!("a number within ±{LARGEST}")), Ok)
    }

    /// Exactly `N` numbers, which `form` shows.
    pub fn numbers<const N: usize>(self, form: &str) -> Read<[Fx; N]> {
        let numbers = if self.value.is_array() { self.list(Self::number)? } else { Vec::new() };
        numbers.try_into().or_else(|_| self.must_be(&format!("{N} numbers: {form}")))
    }

    pub fn span(self) -> Read<[Fx; 2]> {
        self.numbers("[from, to]")
    }

    pub fn point(self) -> Read<Vec3> {
        self.numbers("[x, y, z]").map(Vec3::from)
    }

    /// An x and a y, and perhaps a z.
    pub fn ground_point(self) -> Read<(Fx, Fx, Option<Fx>)> {
        match if self.value.is_array() { self.list(Self::number)? } else { Vec::new() }[..] {
            [x, y] => Ok((x, y, None)),
            [x, y, z] => Ok((x, y, Some(z))),
            _ => self.must_be("[x, y] or [x, y, z]"),
        }
    }

    pub fn colour(self) -> Read<Colour> {
        let digits = self.value.as_str().and_then(|text| text.trim().strip_prefix('#'));
        let digits = digits.filter(|digits| digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let rgb = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        rgb.map_or_else(
            || self.must_be("red, green and blue in hex, such as \"#c8a064\""),
            |rgb| Ok((rgb << 8 | 0xFF).to_be_bytes()),
        )
    }
}

impl<'t> Table<'t> {
    pub fn get(&self, key: &str) -> Option<Value<'t>> {
        self.entries.iter().find(|(name, _)| name == key).map(|&(_, value)| value)
    }

    pub fn misread(&self, cause: impl ToString) -> Misread {
        self.whole.misread(cause)
    }

    pub fn maybe<T>(&self, key: &str, read: impl FnOnce(Value<'t>) -> Read<T>) -> Read<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub fn or<T>(&self, key: &str, read: impl FnOnce(Value<'t>) -> Read<T>, usual: T) -> Read<T> {
        self.get(key).map_or(Ok(usual), read)
    }

    pub fn need<T>(&self, key: &str, read: impl FnOnce(Value<'t>) -> Read<T>) -> Read<T> {
        self.get(key).ok_or_else(|| self.misread(format!("this `{}` needs `{key}`", self.whole.key))).and_then(read)
    }

    /// A list that may be left out.
    pub fn list<T>(&self, key: &str, read: impl FnMut(Value<'t>) -> Read<T>) -> Read<Vec<T>> {
        self.or(key, |value| value.list(read), Vec::new())
    }
}
