//! A CSV or ARFF file as a header and rows of text.

use anyhow::{Result, bail};
use csv::{ReaderBuilder, StringRecord};

use crate::scoring::model::table::column_key;
use crate::support::error::hinted;

/// How many rows may stand above the header.
const TITLE_ROWS: usize = 50;

pub(crate) struct Sheet {
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Line>,
    pub(crate) comma_separated: bool,
    pub(crate) notes: Vec<String>,
}

pub(crate) struct Line {
    pub(crate) number: usize,
    cells: StringRecord,
}

impl Line {
    pub(crate) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default().trim()
    }

    fn is_blank(&self) -> bool {
        self.cells.iter().all(|cell| cell.trim().is_empty())
    }
}

/// `labels` are the names of which the header must hold one; that is how it is told from a title.
pub(crate) fn parse(text: &str, labels: &[&str]) -> Result<Sheet> {
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('%'));
    let is_arff = first.is_some_and(|line| after_keyword(line, "@relation").is_some());
    let mut sheet = if is_arff { arff(text)? } else { delimited(text, labels)? };
    let named = sheet.header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    for row in &sheet.rows {
        let (found, expected) = (row.cells.len(), sheet.header.len());
        if found < named || (expected..found).any(|column| !row.cell(column).is_empty()) {
            return Err(hinted(
                format!("line {} has {found} cells, and the header has {expected}", row.number),
                "remove lines that are not data, and quote cells that hold the separator",
            ));
        }
    }
    sheet.header.truncate(named);
    Ok(sheet)
}

fn delimited(text: &str, labels: &[&str]) -> Result<Sheet> {
    let keys: Vec<_> = labels.iter().map(|label| column_key(label)).collect();
    let is_header = |line: &Line| {
        line.cells.iter().filter(|cell| !cell.trim().is_empty()).count() > 1
            && line.cells.iter().any(|cell| keys.contains(&column_key(cell)))
    };
    let found = b",;\t|".iter().filter_map(|&separator| {
        let mut rest = lines(text, separator);
        let (above, header) =
            rest.by_ref().take(TITLE_ROWS).enumerate().find(|(_, line)| is_header(line))?;
        Some((separator, above, header, rest))
    });
    let Some((separator, above, header, rest)) = found.max_by_key(|found| found.2.cells.len())
    else {
        return Err(hinted(
            format!("found no header with a column named {}", labels.join(" or ")),
            "save the table as CSV or ARFF, and name its label column with --label",
        ));
    };
    let mut notes = Vec::new();
    if above > 0 {
        notes.push(format!("skipped what stands above the header on line {}", header.number));
    }
    let (repeats, rows): (Vec<_>, _) = rest.partition(|line| line.cells == header.cells);
    notes.extend(repeats.iter().map(|line| format!("skipped line {}: a header", line.number)));
    let header = header.cells.iter().map(|name| name.trim().to_owned()).collect();
    Ok(Sheet { header, rows, comma_separated: separator == b',', notes })
}

/// The records that are not blank.
fn lines(text: &str, separator: u8) -> impl Iterator<Item = Line> {
    let bytes = text.as_bytes();
    let reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(bytes);
    let line_end = if text.contains('\n') { b'\n' } else { b'\r' };
    let (mut counted, mut number) = (0, 1);
    // Valid text in memory, with rows of any length, gives the reader nothing to fail on.
    let numbered = reader.into_records().flatten().map(move |cells| {
        // The reader's own line count lags behind empty lines and CRLF.
        let start = cells.position().map_or(counted, |position| position.byte() as usize);
        let start = start + bytes[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        number += memchr::memchr_iter(line_end, &bytes[counted..start]).count();
        counted = start;
        Line { number, cells }
    });
    numbered.filter(|line| !line.is_blank())
}

fn arff(text: &str) -> Result<Sheet> {
    let (mut header, mut rows, mut in_data) = (Vec::new(), Vec::new(), false);
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if line.is_empty() || line.starts_with('%') {
            continue;
        }
        if !in_data {
            if let Some(declaration) = after_keyword(line, "@attribute") {
                header.push(arff_value(declaration, &[' ', '\t', '{']).0);
            }
            in_data = after_keyword(line, "@data").is_some();
            continue;
        }
        if line.starts_with('{') {
            bail!("line {number} is sparse ARFF; save the table in the dense form, or as CSV");
        }
        let (mut cells, mut rest) = (StringRecord::new(), Some(line));
        while let Some((cell, after)) = rest.map(|rest| arff_value(rest, &[',', '\t'])) {
            cells.push_field(&cell);
            rest = after;
        }
        rows.push(Line { number, cells });
    }
    Ok(Sheet { header, rows, comma_separated: true, notes: Vec::new() })
}

fn after_keyword<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(keyword.len())?;
    start.eq_ignore_ascii_case(keyword).then_some(rest)
}

/// The first value without its quotes, and what follows the separator that ends it.
fn arff_value<'a>(text: &'a str, separators: &[char]) -> (String, Option<&'a str>) {
    let (mut value, mut quote) = (String::new(), None);
    let mut characters = text.trim_start().chars();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None, '\'' | '"') if value.is_empty() => quote = Some(character),
            (None, _) if separators.contains(&character) => {
                return (value, Some(characters.as_str()));
            }
            (Some(_), '\\') => value.extend(characters.next()),
            (Some(open), _) if open == character => quote = None,
            _ => value.push(character),
        }
    }
    (value, None)
}
