//! The rows below the header of a user's table.

use anyhow::Result;
use grimoire_check::words::quoted;

use super::Table;
use super::shape::{Row, is_word};
use crate::builder::Builder;
use crate::formats::columns::{Columns, unquoted};
use crate::formats::remarks::{is_numeric, is_total, is_units};
use crate::formats::{Line, SAMPLE_LINES, trimmed};
use crate::numbering::Key;

pub(super) struct Body {
    table: Table,
    columns: Columns,
    next_is_units: bool,
    /// The columns that hold a number or a time, as the first rows show.
    numeric: Vec<usize>,
    /// Rows that are totals if the table ends with them, and requests if it goes on.
    totals: Vec<Line>,
    /// The first and the last row that were counted.
    ends: Vec<Line>,
}

impl Body {
    pub(super) fn new(table: Table, columns: Columns, sample: &[Row]) -> Self {
        let rows =
            Vec::from_iter(sample.iter().filter(|row| row.iter().any(|cell| !cell.is_empty())));
        let next_is_units = table.header.is_some()
            && rows.split_first().is_some_and(|(row, below)| is_units(row, below));
        let inner = rows.get(1..rows.len().saturating_sub(1)).unwrap_or_default();
        let numeric = (0..table.width).filter(|&at| is_numeric(inner, at)).collect();
        Self { table, columns, next_is_units, numeric, totals: Vec::new(), ends: Vec::new() }
    }

    pub(super) fn add(
        &mut self,
        number: u64,
        line: &[u8],
        builder: &mut Builder<'_>,
    ) -> Result<()> {
        let cells = line.split(|&byte| byte == self.table.splitter.delimiter);
        let Some(label) = cells.map(|cell| unquoted(trimmed(cell))).find(|cell| !cell.is_empty())
        else {
            builder.skip(1);
            return Ok(());
        };
        if std::mem::take(&mut self.next_is_units) {
            let cause = format!("this looks like a row of units: {}", quoted(line));
            return builder.settle(number, Err(cause.into()));
        }
        if is_total(label)
            && builder.numbering.get(Key::Text(label)).is_none()
            && self.totals.len() < SAMPLE_LINES
        {
            self.totals.push((number, line.to_vec()));
            return Ok(());
        }
        for (number, line) in std::mem::take(&mut self.totals) {
            self.count(number, &line, builder)?;
        }
        self.count(number, line, builder)
    }

    fn count(&mut self, number: u64, line: &[u8], builder: &mut Builder<'_>) -> Result<()> {
        let taken = self
            .table
            .row(line, builder, |row, builder| self.columns.read(|at| row.field(at), builder));
        match &mut self.ends[..] {
            _ if taken.is_err() => {}
            [_, (last_number, last)] => {
                *last_number = number;
                line.clone_into(last);
            }
            _ => self.ends.push((number, line.to_vec())),
        }
        builder.settle(number, taken)
    }

    pub(super) fn finish(mut self, builder: &mut Builder<'_>) -> Result<()> {
        for (number, line) in &self.totals {
            let cause = format!("this last row looks like a total: {}", quoted(line));
            builder.settle(*number, Err(cause.into()))?;
        }
        // These could be units or a total in words that we do not know, or true requests.
        for (number, line) in &self.ends {
            let row = self.table.splitter.row(line);
            if self.numeric.iter().any(|&at| row.get(at).is_some_and(|cell| is_word(cell))) {
                let doubt = "has a word where others have numbers";
                builder.note(format!("line {number} is counted, but {doubt}: {}", quoted(line)));
            }
        }
        Ok(())
    }
}
