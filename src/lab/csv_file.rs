//! A table with known column names, read as people save it.

use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Result, anyhow};

use crate::code::source::decode;
use crate::lab::sheet::{
    Line, Sheet, {self},
};
use crate::scoring::model::table::column_key;
use crate::support::error::hinted;

/// A small file can unpack to a thousand times its size.
const MAX_UNPACKED_BYTES: u64 = 256 << 20;

pub(crate) struct CsvFile {
    sheet: Sheet,
    keys: Vec<String>,
}

pub(crate) struct CsvRow<'t> {
    table: &'t CsvFile,
    line: &'t Line,
}

impl CsvFile {
    /// A name that ends in `.gz` is unpacked.
    pub(crate) fn read(path: &Path, required: &[&str]) -> Result<CsvFile> {
        let mut bytes = std::fs::read(path)?;
        if path.extension().is_some_and(|extension| extension == "gz") {
            let packed = std::mem::take(&mut bytes);
            let unpacked = flate2::read::MultiGzDecoder::new(&packed[..]);
            if unpacked.take(MAX_UNPACKED_BYTES + 1).read_to_end(&mut bytes)? as u64
                > MAX_UNPACKED_BYTES
            {
                let message = format!("it unpacks to over {} MiB", MAX_UNPACKED_BYTES >> 20);
                return Err(hinted(message, "if that is right, unpack it first"));
            }
        }
        let wanted = || format!("the table needs the columns {}", required.join(", "));
        let sheet = sheet::parse(&decode(&bytes), required)
            .map_err(|error| hinted(error.to_string(), wanted()))?;
        let keys: Vec<_> = sheet.header.iter().map(|name| column_key(name)).collect();
        match required.iter().find(|name| !keys.contains(&column_key(name))) {
            Some(missing) => Err(hinted(format!("there is no column '{missing}'"), wanted())),
            None => Ok(CsvFile { sheet, keys }),
        }
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = CsvRow<'_>> {
        self.sheet.rows.iter().map(|line| CsvRow { table: self, line })
    }
}

impl<'t> CsvRow<'t> {
    pub(crate) fn number(&self) -> usize {
        self.line.number
    }

    /// Empty if the table has no such column.
    pub(crate) fn cell(&self, column: &str) -> &'t str {
        let key = column.replace('_', "");
        self.table
            .keys
            .iter()
            .position(|known| *known == key)
            .map_or("", |place| self.line.cell(place))
    }

    pub(crate) fn whole_number<T: FromStr>(&self, column: &str) -> Result<T> {
        let cell = self.cell(column);
        let whole = cell.strip_suffix(".0").unwrap_or(cell);
        whole.parse().map_err(|_| {
            anyhow!("line {}: '{cell}' in '{column}' is not a whole number", self.number())
        })
    }
}
