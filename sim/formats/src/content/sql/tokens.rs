//! MySQL's tokens, and a cursor over them that knows its line.

use logos::{FilterResult, Lexer, Logos, Skip};
use memchr::{memchr, memchr_iter, memchr2, memmem};

/// How much of a token an error shows, in characters.
const SHOWN_CHARS: usize = 40;

/// Why MySQL would refuse a file.
#[derive(Debug)]
pub(super) struct Refusal {
    pub line: u32,
    pub text: String,
}

pub(super) type Parsed<T> = Result<T, Box<Refusal>>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum BadToken {
    #[default]
    Character,
    OpenComment,
    OpenQuote,
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(source = [u8], error = BadToken)]
#[logos(skip br"[ \t\r\n\x0B\x0C\x1A]+")]
// Files that were joined keep a byte-order mark each.
#[logos(skip b"\xEF\xBB\xBF")]
pub(super) enum Token {
    #[regex(br"[A-Za-z_$][A-Za-z0-9_$]*")]
    Word,
    #[token(b"`", quoted)]
    QuotedName,
    #[token(b"'", quoted)]
    #[token(b"\"", quoted)]
    Text,
    #[regex(br"[0-9]+")]
    Integer,
    #[regex(br"0x[0-9A-Fa-f]+")]
    Hex,
    #[regex(br"([0-9]+\.[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")]
    #[regex(br"[0-9]+[eE][+-]?[0-9]+")]
    Decimal,
    #[regex(br"@[@A-Za-z0-9_$.]*")]
    Variable,
    #[token(b"(")]
    Open,
    #[token(b")")]
    Close,
    #[token(b",")]
    Comma,
    #[token(b";")]
    Semicolon,
    #[token(b"+")]
    #[token(b"--", dashes)]
    Plus,
    #[token(b"-")]
    Minus,
    #[regex(br"[*/%&|^~!<>=.]|[<>!:]=|<>")]
    #[token(b"#", rest_of_line)]
    #[token(b"/*", block_comment)]
    Operator,
    /// The end of the file.
    End,
}

fn rest_of_line(lexer: &mut Lexer<'_, Token>) -> Skip {
    lexer.bump(memchr(b'\n', lexer.remainder()).unwrap_or(lexer.remainder().len()));
    Skip
}

/// Two dashes begin a comment only if a space follows. Otherwise they are two minus signs.
fn dashes(lexer: &mut Lexer<'_, Token>) -> FilterResult<(), BadToken> {
    if lexer.remainder().first().is_some_and(|&next| next > b' ') {
        return FilterResult::Emit(());
    }
    rest_of_line(lexer);
    FilterResult::Skip
}

fn block_comment(lexer: &mut Lexer<'_, Token>) -> FilterResult<(), BadToken> {
    let rest = lexer.remainder();
    let Some(star) = memchr_iter(b'*', rest).find(|&star| rest.get(star + 1) == Some(&b'/')) else {
        return FilterResult::Error(BadToken::OpenComment);
    };
    lexer.bump(star + 2);
    FilterResult::Skip
}

/// Takes in all up to the closing quote. A doubled quote does not close, nor one after a backslash in a string.
fn quoted(lexer: &mut Lexer<'_, Token>) -> Result<(), BadToken> {
    let (quote, rest, mut next) = (lexer.slice()[0], lexer.remainder(), 0);
    let escape = if quote == b'`' { quote } else { b'\\' };
    loop {
        next += rest.get(next..).and_then(|rest| memchr2(quote, escape, rest)).ok_or(BadToken::OpenQuote)?;
        if rest[next] == quote && rest.get(next + 1) != Some(&quote) {
            lexer.bump(next + 1);
            return Ok(());
        }
        next += 2;
    }
}

/// The tokens of a file, one at a time.
pub(super) struct Tokens<'a> {
    lexer: Lexer<'a, Token>,
    /// The token that is next to be taken.
    pub token: Token,
    /// An offset that is no later than that token, and its line.
    counted: (usize, u32),
}

impl<'a> Tokens<'a> {
    /// A reader of the tokens of `text`, which begins as if after a semicolon.
    pub fn new(text: &'a [u8]) -> Self {
        Self { lexer: Token::lexer(text), token: Token::Semicolon, counted: (0, 1) }
    }

    /// The next token as it is written.
    pub fn text(&self) -> &'a [u8] {
        self.lexer.slice()
    }

    /// The line on which the next token begins.
    pub fn line(&mut self) -> u32 {
        let (text, (from, line)) = (self.lexer.source(), self.counted);
        let to = if self.token == Token::End { text.trim_ascii_end().len().max(from) } else { self.lexer.span().start };
        self.counted = (to, line + memchr_iter(b'\n', &text[from..to]).count() as u32);
        self.counted.1
    }

    /// Takes the next token, and gives it as it is written.
    #[inline]
    pub fn take(&mut self) -> Parsed<&'a [u8]> {
        let text = self.text();
        self.token = match self.lexer.next() {
            Some(Ok(token)) => token,
            None => Token::End,
            Some(Err(bad)) => return Err(self.bad_token(bad)),
        };
        Ok(text)
    }

    /// Takes the next token if it is of this kind, and says whether it was.
    #[inline]
    pub fn accept(&mut self, token: Token) -> Parsed<bool> {
        if self.token == token { self.take().map(|_| true) } else { Ok(false) }
    }

    /// Takes the next token if it is this keyword or operator, and says whether it was.
    pub fn accept_word(&mut self, word: &str) -> Parsed<bool> {
        if self.is_word(word) { self.take().map(|_| true) } else { Ok(false) }
    }

    pub fn is_word(&self, word: &str) -> bool {
        self.text().eq_ignore_ascii_case(word.as_bytes())
    }

    /// Takes a token of this kind. `wanted` says what an error should ask for.
    #[inline]
    pub fn require(&mut self, token: Token, wanted: &str) -> Parsed<&'a [u8]> {
        if self.token == token { self.take() } else { Err(self.unexpected(wanted)) }
    }

    /// Takes a name, without its backticks and without any database or table that it is qualified by.
    pub fn name(&mut self, wanted: &str) -> Parsed<&'a [u8]> {
        loop {
            let name = match self.token {
                Token::QuotedName => self.take().map(|name| &name[1..name.len() - 1])?,
                _ => self.require(Token::Word, wanted)?,
            };
            if self.token != Token::Operator || !self.accept_word(".")? {
                return Ok(name);
            }
        }
    }

    pub fn is_at_end_of_statement(&self) -> bool {
        matches!(self.token, Token::Semicolon | Token::End)
    }

    /// Passes over the rest of the statement.
    pub fn skip_statement(&mut self) -> Parsed<()> {
        while !self.is_at_end_of_statement() {
            self.take()?;
        }
        Ok(())
    }

    /// Passes over all up to a comma or a closing parenthesis that is not within parentheses.
    pub fn skip_item(&mut self) -> Parsed<()> {
        let mut depth = 0_usize;
        while !self.is_at_end_of_statement() && (depth > 0 || !matches!(self.token, Token::Comma | Token::Close)) {
            depth = depth + usize::from(self.token == Token::Open) - usize::from(self.token == Token::Close);
            self.take()?;
        }
        Ok(())
    }

    /// An error on the line of the next token.
    #[cold]
    pub fn refusal(&mut self, text: String) -> Box<Refusal> {
        Box::new(Refusal { line: self.line(), text })
    }

    #[cold]
    pub fn unexpected(&mut self, wanted: &str) -> Box<Refusal> {
        let rest = &self.lexer.source()[self.lexer.span().start..];
        let is_marker = [b"<<<<<<<", b"=======", b">>>>>>>"].iter().any(|marker| rest.starts_with(*marker));
        let text = match self.token {
            _ if is_marker => "this line is left over from a merge conflict".into(),
            Token::End => format!("expected {wanted}, but the file ends"),
            // A quote that was never closed swallows all up to the next one.
            Token::Text if memmem::find(self.text(), b"\n").is_some() => {
                format!("expected {wanted}, but found a string of several lines; is a quote missing before it?")
            }
            _ => format!("expected {wanted}, but found {}", shown(self.text())),
        };
        self.refusal(text)
    }

    #[cold]
    fn bad_token(&mut self, bad: BadToken) -> Box<Refusal> {
        let text = match bad {
            BadToken::OpenComment => "this comment is never closed with */".into(),
            BadToken::OpenQuote => "this quote is never closed; within a string, write a quote twice".into(),
            BadToken::Character => {
                let rest = &self.lexer.source()[self.lexer.span().start..];
                let found = String::from_utf8_lossy(&rest[..rest.len().min(4)]).chars().next().unwrap_or_default();
                format!(
                    "the character {found:?} (U+{:04X}) cannot stand outside a string or a comment",
                    u32::from(found)
                )
            }
        };
        self.refusal(text)
    }
}

/// Some of the file's text, for a message.
pub(super) fn shown(text: &[u8]) -> String {
    let start = String::from_utf8_lossy(&text[..text.len().min(4 * SHOWN_CHARS)]);
    format!("`{}`", start.trim_matches('`').chars().take(SHOWN_CHARS).collect::<String>())
}
