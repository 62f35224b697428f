//! Runs the statements of one file.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::ContentReader;
use super::rows::Row;
use super::tables::{Rows, Table};
use super::tokens::{Parsed, Refusal, Token, Tokens, shown};
use super::values::{Session, Value};
use crate::content::{Problem, Source};

/// The statements that change no row.
const HARMLESS: [&str; 14] = [
    "use", "lock", "unlock", "select", "start", "begin", "commit", "flush", "show", "analyze", "optimize", "grant",
    "do", "check",
];
/// The words that begin an item of CREATE TABLE that is no column.
const CONSTRAINTS: [&str; 8] = ["primary", "unique", "key", "index", "constraint", "foreign", "fulltext", "check"];
/// The most columns in a row, which is MySQL's own limit.
const MAX_COLUMNS: usize = 4096;
/// The most skipped statements that are reported for one file.
const MAX_WARNINGS: usize = 100;
const ALL: RangeInclusive<u32> = 0..=u32::MAX;

/// For each value of a row, the number of its column, if that is one of those listed for its table.
pub(super) type Layout = Vec<Option<usize>>;

pub(super) struct Statements<'r, 'a> {
    reader: &'r mut ContentReader,
    tokens: Tokens<'a>,
    session: Session<'a>,
    file: u32,
    /// The line on which the statement begins.
    line: u32,
    /// The tables in which a skipped statement may have deleted rows.
    uncertain: BTreeSet<usize>,
    warnings: usize,
}

impl<'r, 'a> Statements<'r, 'a> {
    pub fn new(reader: &'r mut ContentReader, file: u32, text: &'a [u8]) -> Self {
        let (tokens, session) = (Tokens::new(text), Session::default());
        Self { reader, tokens, session, file, line: 1, uncertain: BTreeSet::new(), warnings: 0 }
    }

    pub fn run(mut self) -> Parsed<()> {
        while self.tokens.token != Token::End {
            self.tokens.require(Token::Semicolon, "`;`")?;
            if !self.tokens.is_at_end_of_statement() {
                self.statement()?;
            }
        }
        Ok(())
    }

    fn statement(&mut self) -> Parsed<()> {
        self.line = self.tokens.line();
        let tokens = &mut self.tokens;
        if tokens.accept_word("insert")? {
            self.insert()
        } else if tokens.accept_word("set")? {
            self.set()
        } else if tokens.accept_word("delete")? {
            self.delete()
        } else if tokens.accept_word("create")? {
            self.create()
        } else if tokens.accept_word("drop")? || tokens.accept_word("truncate")? {
            self.empty_tables()
        } else if let Some(word) =
            ["UPDATE", "REPLACE", "ALTER", "RENAME"].into_iter().find(|word| tokens.is_word(word))
        {
            self.tokens.take()?;
            self.skip_words(&["low_priority", "ignore", "into", "table"])?;
            let table = self.table()?.1;
            self.skip(table.filter(|_| word != "ALTER"), word)
        } else if HARMLESS.iter().any(|word| tokens.is_word(word)) {
            tokens.skip_statement()
        } else if tokens.token == Token::Comma {
            Err(tokens.refusal("this row follows a `;`, which ended its statement; remove that semicolon".into()))
        } else {
            Err(tokens.unexpected("a statement, such as INSERT or DELETE"))
        }
    }

    fn skip_words(&mut self, words: &[&str]) -> Parsed<()> {
        words.iter().try_for_each(|word| self.tokens.accept_word(word).map(drop))
    }

    /// Takes the name of a table, and gives its number too if it is one that is read.
    fn table(&mut self) -> Parsed<(&'a [u8], Option<usize>)> {
        let name = self.tokens.name("the name of a table")?;
        Ok((name, self.reader.tables.iter().position(|table| table.name.as_bytes().eq_ignore_ascii_case(name))))
    }

    /// Passes over the rest of a statement, with a warning if it would change a table that matters.
    fn skip(&mut self, table: Option<usize>, what: &str) -> Parsed<()> {
        self.uncertain.extend(table);
        let table = table.map(|number| &self.reader.tables[number]).filter(|table| !table.is_open());
        if let Some(table) = table.filter(|_| self.warnings < MAX_WARNINGS) {
            let text = format!(
                "Doorstep does not run this {what}, so `{}` may differ from the server's; DELETE the weenie or the \
                 landblock, and INSERT it anew",
                table.name
            );
            let source = Source { file: self.file, line: self.line };
            self.reader.content.problems.push(Problem { source, is_refused: false, text });
            self.warnings += 1;
        }
        self.tokens.skip_statement()
    }

    fn set(&mut self) -> Parsed<()> {
        while self.tokens.token == Token::Variable && !self.tokens.text().starts_with(b"@@") {
            let name = self.tokens.take()?.to_ascii_lowercase();
            if !(self.tokens.accept_word("=")? || self.tokens.accept_word(":=")?) {
                return Err(self.tokens.unexpected("`=`"));
            }
            let value = self.session.value(&mut self.tokens)?;
            self.session.variables.insert(name, value);
            if !self.tokens.accept(Token::Comma)? {
                return Ok(());
            }
        }
        self.tokens.skip_statement()
    }

    /// Notes the order of a table's columns, for the rows of a dump, which name none.
    fn create(&mut self) -> Parsed<()> {
        if self.tokens.accept_word("table")? {
            self.skip_words(&["if", "not", "exists"])?;
            let (name, table) = self.table()?;
            self.reader.created.insert(name.to_ascii_lowercase());
            if let Some(number) = table {
                let mut layout = Layout::new();
                while matches!(self.tokens.token, Token::Open | Token::Comma) && layout.len() < MAX_COLUMNS {
                    self.tokens.take()?;
                    if !CONSTRAINTS.iter().any(|word| self.tokens.is_word(word)) {
                        layout.push(self.reader.tables[number].column(self.tokens.name("a column")?, 0));
                    }
                    self.tokens.skip_item()?;
                }
                self.reader.layouts.insert(number, layout);
            }
        }
        self.tokens.skip_statement()
    }

    /// DROP and TRUNCATE. A dump drops each table before it fills it, and so replaces all that came before.
    fn empty_tables(&mut self) -> Parsed<()> {
        if self.tokens.accept_word("database")? || self.tokens.accept_word("schema")? {
            return self.tokens.skip_statement();
        }
        self.skip_words(&["temporary", "table", "if", "exists"])?;
        let table = self.table()?.1;
        let content = &mut self.reader.content;
        match table.map(|number| self.reader.tables[number].rows) {
            Some(Rows::Weenies) => content.delete_weenies(ALL),
            Some(Rows::Instances) => content.delete_instances(ALL, ALL),
            Some(Rows::Links) => content.delete_links(ALL),
            _ if content.weenies().any(|weenie| weenie.source.file != self.file) => {
                return self.skip(table, "statement");
            }
            _ => {}
        }
        self.tokens.skip_statement()
    }

    fn delete(&mut self) -> Parsed<()> {
        self.skip_words(&["low_priority", "ignore", "from"])?;
        let table = self.table()?.1;
        let (rows, columns): (_, &[&str]) = match table.map(|number| self.reader.tables[number].rows) {
            Some(Rows::Weenies) => (Rows::Weenies, &["class_Id"]),
            Some(Rows::Instances) => (Rows::Instances, &["guid", "landblock"]),
            Some(Rows::Links) => (Rows::Links, &["parent_GUID"]),
            _ => return self.skip(table, "DELETE"),
        };
        let Some([first, second]) = self.conditions(columns)? else { return self.skip(table, "DELETE") };
        let content = &mut self.reader.content;
        match rows {
            _ if first.is_empty() || second.is_empty() => {}
            Rows::Weenies => content.delete_weenies(first),
            Rows::Instances => content.delete_instances(second, first),
            _ => content.delete_links(first),
        }
        Ok(())
    }

    /// Takes a WHERE whose comparisons are joined by AND, and gives the range that it leaves for each of up to two
    /// `columns`. For any other WHERE it gives nothing.
    fn conditions(&mut self, columns: &[&str]) -> Parsed<Option<[RangeInclusive<u32>; 2]>> {
        let mut ranges = [(0, i64::from(u32::MAX)); 2];
        let mut goes_on = self.tokens.accept_word("where")?;
        while goes_on {
            while self.tokens.accept(Token::Open)? {}
            let name = self.tokens.name("the name of a column")?;
            let column = columns.iter().position(|column| column.as_bytes().eq_ignore_ascii_case(name));
            let operator = ["=", ">=", ">", "<=", "<", "between"].into_iter().find(|word| self.tokens.is_word(word));
            let Some((column, operator)) = column.zip(operator) else { return Ok(None) };
            self.tokens.take()?;
            let Some(value) = self.whole_number()? else { return Ok(None) };
            let (least, most) = match operator {
                "=" => (value, value),
                ">=" => (value, i64::MAX),
                ">" => (value.saturating_add(1), i64::MAX),
                "<=" => (0, value),
                "<" => (0, value.saturating_sub(1)),
                _ => match self.tokens.accept_word("and")?.then(|| self.whole_number()).transpose()?.flatten() {
                    Some(most) => (value, most),
                    None => return Ok(None),
                },
            };
            ranges[column] = (ranges[column].0.max(least), ranges[column].1.min(most));
            while self.tokens.accept(Token::Close)? {}
            goes_on = self.tokens.accept_word("and")?;
        }
        if ["insert", "delete"].iter().any(|word| self.tokens.is_word(word)) {
            return Err(self.tokens.unexpected("`;`"));
        }
        let range = |(least, most)| if least > most { RangeInclusive::new(1, 0) } else { least as u32..=most as u32 };
        Ok(self.tokens.is_at_end_of_statement().then(|| ranges.map(range)))
    }

    fn whole_number(&mut self) -> Parsed<Option<i64>> {
        Ok(match self.session.term(&mut self.tokens, 0)? {
            Value::Whole(number) => Some(number),
            Value::Text(text) => str::from_utf8(&text[1..text.len() - 1]).ok().and_then(|digits| digits.parse().ok()),
            _ => None,
        })
    }

    fn insert(&mut self) -> Parsed<()> {
        self.skip_words(&["low_priority", "delayed"])?;
        let ignores_errors = self.tokens.accept_word("ignore")?;
        self.skip_words(&["into"])?;
        let (name, number) = self.table()?;
        if number.is_none() {
            let name = name.to_ascii_lowercase();
            let is_misspelt = name.starts_with(b"weenie") || name.starts_with(b"landblock_instance");
            if is_misspelt && !self.reader.created.contains(&name) {
                return Err(self.refusal(format!("there is no table {}", shown(&name))));
            }
        }
        let layout = self.layout(number)?;
        if !(self.tokens.accept_word("values")? || self.tokens.accept_word("value")?) {
            let is_other_form = ["select", "set"].iter().any(|word| self.tokens.is_word(word));
            return if is_other_form {
                self.skip(number, "form of INSERT")
            } else {
                Err(self.tokens.unexpected("VALUES"))
            };
        }
        // Without the order of its columns, a table's rows can only be checked for their form.
        let table = number.filter(|_| layout.is_some());
        let first_refusal = self.rows(table, layout.as_deref())?;
        if ["on", "as"].iter().any(|word| self.tokens.is_word(word)) {
            return self.skip(number.filter(|_| first_refusal.is_some()), "ON DUPLICATE KEY UPDATE");
        } else if !self.tokens.is_at_end_of_statement() {
            return Err(self.tokens.unexpected("`,` before another row, or `;`"));
        }
        first_refusal.filter(|_| !ignores_errors).map_or(Ok(()), Err)
    }

    /// Takes the list of columns, if there is one, and gives the layout of the rows, if that is known.
    fn layout(&mut self, number: Option<usize>) -> Parsed<Option<Layout>> {
        let table = number.map(|number| &self.reader.tables[number]);
        if !self.tokens.accept(Token::Open)? {
            let created = number.and_then(|number| self.reader.layouts.get(&number)).cloned();
            return match (created.or_else(|| table?.usual_order()), table) {
                (None, Some(table)) if !table.is_open() => Err(self.tokens.unexpected("a list of columns")),
                (layout, _) => Ok(layout),
            };
        }
        let mut layout = Layout::new();
        loop {
            let name = self.tokens.name("the name of a column")?;
            let likely = layout.last().copied().flatten().map_or(0, |last| last + 1);
            let column = table.and_then(|table| table.column(name, likely));
            // A CREATE TABLE may have given the table columns of its own.
            let is_listed =
                |table: &&Table| !table.is_open() && number.is_some_and(|it| !self.reader.layouts.contains_key(&it));
            if let Some(table) = table.filter(is_listed).filter(|_| column.is_none()) {
                return Err(self.tokens.refusal(format!("`{}` has no column {}", table.name, shown(name))));
            } else if column.is_some() && layout.contains(&column) || layout.len() == MAX_COLUMNS {
                return Err(self.tokens.refusal(format!("the column {} is one too many", shown(name))));
            }
            layout.push(column);
            if !self.tokens.accept(Token::Comma)? {
                break;
            }
        }
        self.tokens.require(Token::Close, "`,` or `)`")?;
        let mut columns = table.iter().flat_map(|table| table.columns.iter().enumerate());
        match columns.find(|(index, column)| !column.is_optional && !layout.contains(&Some(*index))) {
            Some((_, column)) => {
                Err(self.refusal(format!("the column `{}` is missing, and has no default", column.name)))
            }
            None => Ok(Some(layout)),
        }
    }

    /// Takes the rows of an INSERT, and inserts them into the table with this number. It gives the first row that
    /// the database would not take, since what follows the rows decides whether that is an error.
    fn rows(&mut self, table: Option<usize>, layout: Option<&[Option<usize>]>) -> Parsed<Option<Box<Refusal>>> {
        let mut values = vec![Value::Default; table.map_or(0, |number| self.reader.tables[number].columns.len())];
        let (mut first_refusal, mut first_id) = (None, None);
        loop {
            let (line, mut count) = (self.tokens.line(), 0);
            self.tokens.require(Token::Open, "`(` and a row")?;
            while count == 0 || self.tokens.accept(Token::Comma)? {
                let value = self.session.value(&mut self.tokens)?;
                if let Some(&Some(column)) = layout.and_then(|layout| layout.get(count)) {
                    values[column] = value;
                }
                count += 1;
            }
            self.tokens.require(Token::Close, "`,` or `)`")?;
            if let Some(columns) = layout.map(<[_]>::len).filter(|&columns| columns != count) {
                let text = format!("this row has {count} values for {columns} columns");
                return Err(Box::new(Refusal { line, text }));
            }
            match table.map(|number| self.insert_row(number, &values, line)) {
                Some(Ok(id)) => first_id = first_id.or(id),
                Some(Err(text)) => first_refusal = first_refusal.or_else(|| Some(Box::new(Refusal { line, text }))),
                None => {}
            }
            if !self.tokens.accept(Token::Comma)? {
                self.session.last_insert_id = first_id.unwrap_or(0);
                return Ok(first_refusal);
            }
        }
    }

    fn insert_row(&mut self, number: usize, values: &[Value<'a>], line: u32) -> Result<Option<u32>, String> {
        let ContentReader { tables, content, counters, .. } = &mut *self.reader;
        let table = &tables[number];
        if let Some((column, _)) =
            table.columns.iter().zip(values).find(|(it, value)| !it.takes_null && **value == Value::Null)
        {
            let hint =
                if column.name == "emote_Id" { "; is `SET @parent_id = LAST_INSERT_ID();` missing?" } else { "" };
            return Err(format!("`{}` cannot be NULL{hint}", column.name));
        }
        let (source, may_repeat) = (Source { file: self.file, line }, self.uncertain.contains(&number));
        Row { table, number, values, source, may_repeat }.insert(content, counters)
    }

    /// An error on the statement's first line.
    fn refusal(&self, text: String) -> Box<Refusal> {
        Box::new(Refusal { line: self.line, text })
    }
}

/// The layout that CREATE TABLE gave each table, by its number.
pub(super) type Layouts = BTreeMap<usize, Layout>;
