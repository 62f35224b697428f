//! The values of rows, and what MySQL makes of each in a column of some type.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::tokens::{Parsed, Token, Tokens, shown};

/// The most parentheses around one value.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Value<'a> {
    #[default]
    Null,
    Whole(i64),
    Real(f64),
    /// A string as it is written, with its quotes.
    Text(&'a [u8]),
    /// The word `DEFAULT`, or a column that the statement leaves out.
    Default,
    /// An expression that only a database can work out, such as `NOW()`.
    Unknown,
}

/// What a file has set so far. Each file has a connection of its own.
#[derive(Default)]
pub(super) struct Session<'a> {
    /// By name, in lower case.
    pub variables: BTreeMap<Vec<u8>, Value<'a>>,
    pub last_insert_id: u32,
}

impl<'a> Session<'a> {
    /// Takes a value. Of arithmetic only sums and differences are worked out.
    #[inline]
    pub fn value(&self, tokens: &mut Tokens<'a>) -> Parsed<Value<'a>> {
        self.expression(tokens, 0)
    }

    fn expression(&self, tokens: &mut Tokens<'a>, depth: usize) -> Parsed<Value<'a>> {
        let mut value = self.term(tokens, depth)?;
        loop {
            value = match tokens.token {
                Token::Plus | Token::Minus => sum(value, self.term(tokens, depth)?),
                Token::Operator => {
                    tokens.take()?;
                    self.term(tokens, depth).map(|_| Value::Unknown)?
                }
                _ => return Ok(value),
            };
        }
    }

    /// Takes a value with any signs before it.
    pub fn term(&self, tokens: &mut Tokens<'a>, depth: usize) -> Parsed<Value<'a>> {
        let mut is_negative = false;
        while matches!(tokens.token, Token::Plus | Token::Minus) {
            is_negative ^= tokens.token == Token::Minus;
            tokens.take()?;
        }
        let value = match tokens.token {
            Token::Integer => whole(tokens.take()?, 10),
            Token::Hex => whole(&tokens.take()?[2..], 16),
            Token::Decimal => real(tokens.take()?).unwrap_or(Value::Unknown),
            Token::Text => Value::Text(string(tokens)?),
            Token::Variable => self.variables.get(&tokens.take()?.to_ascii_lowercase()).copied().unwrap_or_default(),
            Token::Word => self.word(tokens)?,
            Token::Open if depth < MAX_DEPTH => {
                tokens.take()?;
                let is_query = tokens.is_word("select");
                let value = if is_query {
                    tokens.skip_item().map(|()| Value::Unknown)?
                } else {
                    self.expression(tokens, depth + 1)?
                };
                tokens.require(Token::Close, "`)`")?;
                value
            }
            _ => return Err(tokens.unexpected("a value")),
        };
        Ok(if is_negative { negated(value) } else { value })
    }

    fn word(&self, tokens: &mut Tokens<'a>) -> Parsed<Value<'a>> {
        let word = tokens.take()?;
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
        Ok(match tokens.token {
            _ if is("null") => Value::Null,
            _ if is("false") => Value::Whole(0),
            _ if is("true") => Value::Whole(1),
            _ if is("default") => Value::Default,
            Token::Text if is("b") || is("x") => {
                let digits = tokens.take()?;
                whole(&digits[1..digits.len() - 1], if is("b") { 2 } else { 16 })
            }
            Token::Text if is("n") || word.starts_with(b"_") => Value::Text(string(tokens)?),
            Token::Open => {
                while tokens.token != Token::Close && !tokens.is_at_end_of_statement() {
                    tokens.take()?;
                    tokens.skip_item()?;
                }
                tokens.require(Token::Close, "`)`")?;
                if is("last_insert_id") { Value::Whole(self.last_insert_id.into()) } else { Value::Unknown }
            }
            _ if ["current_timestamp", "current_date", "localtimestamp", "utc_timestamp"].into_iter().any(is) => {
                Value::Unknown
            }
            _ => return Err(tokens.refusal(format!("{} is no value; a string needs quotes around it", shown(word)))),
        })
    }
}

/// MySQL joins strings that follow each other. No string that is kept is written so, and the first stands for all.
fn string<'a>(tokens: &mut Tokens<'a>) -> Parsed<&'a [u8]> {
    let first = tokens.take()?;
    while tokens.accept(Token::Text)? {}
    Ok(first)
}

fn whole(digits: &[u8], radix: u32) -> Value<'static> {
    let add =
        |sum: i64, &digit: &u8| sum.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into());
    digits
        .iter()
        .try_fold(0, add)
        .map(Value::Whole)
        .or_else(|| real(digits).filter(|_| radix == 10))
        .unwrap_or(Value::Unknown)
}

fn real(text: &[u8]) -> Option<Value<'static>> {
    str::from_utf8(text).ok()?.trim().parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Real)
}

#[expect(clippy::float_arithmetic, reason = "a change of sign is exact")]
fn negated(value: Value<'_>) -> Value<'_> {
    match value {
        Value::Whole(number) => Value::Whole(number.saturating_neg()),
        Value::Real(number) => Value::Real(-number),
        Value::Null => Value::Null,
        _ => Value::Unknown,
    }
}

#[expect(clippy::float_arithmetic, reason = "one IEEE addition gives the same bits on every machine")]
fn sum<'a>(one: Value<'a>, other: Value<'a>) -> Value<'a> {
    match (one, other) {
        (Value::Whole(one), Value::Whole(other)) => Value::Whole(one.saturating_add(other)),
        (Value::Whole(whole), Value::Real(real)) | (Value::Real(real), Value::Whole(whole)) => {
            Value::Real(whole as f64 + real)
        }
        (Value::Real(one), Value::Real(other)) => Value::Real(one + other),
        _ => Value::Unknown,
    }
}

/// The bytes that a quoted string stands for.
fn unescaped(written: &[u8]) -> Vec<u8> {
    let (quote, mut rest, mut bytes) = (written[0], written[1..written.len() - 1].iter().copied(), Vec::new());
    while let Some(byte) = rest.next() {
        let escaped = if byte == quote || byte == b'\\' { rest.next() } else { None };
        bytes.push(match escaped {
            None => byte,
            Some(b'0') => 0,
            Some(b'b') => 8,
            Some(b'n') => b'\n',
            Some(b'r') => b'\r',
            Some(b't') => b'\t',
            Some(b'Z') => 26,
            Some(other) => other,
        });
    }
    bytes
}

/// One value of a row, and the name of its column. An error is why the column cannot take the value.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub column: &'static str,
    pub value: Value<'a>,
}

impl Field<'_> {
    pub fn is_absent(&self) -> bool {
        matches!(self.value, Value::Null | Value::Default)
    }

    /// The number, or 0 if it is absent.
    pub fn real(&self) -> Result<f64, String> {
        match self.value {
            Value::Null | Value::Default => Ok(0.0),
            Value::Whole(number) => Ok(number as f64),
            Value::Real(number) => Ok(number),
            Value::Text(text) => match real(&unescaped(text)) {
                Some(value) => Self { value, ..*self }.real(),
                None => Err(format!("`{}` takes a number, not {}", self.column, shown(text))),
            },
            Value::Unknown => {
                Err(format!("Doorstep cannot work out this `{}`; write it as a plain number", self.column))
            }
        }
    }

    /// The number in a column of 32-bit floats.
    pub fn float(&self) -> Result<f32, String> {
        Some(self.real()? as f32)
            .filter(|number| number.is_finite())
            .ok_or_else(|| format!("`{}` is too large", self.column))
    }

    /// The number, rounded, in a column that holds `range`.
    pub fn whole(&self, range: RangeInclusive<i64>) -> Result<i64, String> {
        let number = if let Value::Whole(number) = self.value { number } else { self.real()?.round() as i64 };
        if range.contains(&number) {
            return Ok(number);
        }
        Err(format!("`{}` takes {} to {}, not {number}", self.column, range.start(), range.end()))
    }

    pub fn unsigned(&self) -> Result<u32, String> {
        self.whole(0..=u32::MAX.into()).map(|number| number as u32)
    }

    pub fn signed(&self) -> Result<i64, String> {
        self.whole(i32::MIN.into()..=i32::MAX.into())
    }

    /// The key of a property.
    pub fn key(&self) -> Result<u16, String> {
        self.whole(0..=u16::MAX.into()).map(|number| number as u16)
    }

    /// A dump writes a bit as a string of one byte.
    pub fn bit(&self) -> Result<bool, String> {
        let Value::Text(text) = self.value else { return self.whole(0..=1).map(|bit| bit == 1) };
        match unescaped(text)[..] {
            [] | [0] => Ok(false),
            [1] => Ok(true),
            _ => Err(format!("`{}` takes True or False, without quotes, not {}", self.column, shown(text))),
        }
    }

    pub fn text(&self) -> String {
        match self.value {
            Value::Text(text) => String::from_utf8_lossy(&unescaped(text)).into_owned(),
            Value::Whole(number) => number.to_string(),
            Value::Real(number) => number.to_string(),
            Value::Null | Value::Default | Value::Unknown => String::new(),
        }
    }
}
