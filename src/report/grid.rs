//! A table of plain text, which can be shown in a terminal, in Markdown or in HTML.

use comfy_table::{CellAlignment, presets};
use maud::{Markup, Render, html};

pub struct Grid {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Grid {
    pub fn new<T: ToString>(
        header: impl IntoIterator<Item = T>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        Self {
            header: header.into_iter().map(|title| title.to_string()).collect(),
            rows: rows.into_iter().collect(),
        }
    }

    /// A column that no row has a cell in is left out.
    pub fn sparse<T: ToString>(header: &[T], rows: &[Vec<Option<String>>]) -> Self {
        let shown = (0..header.len()).filter(|&at| rows.iter().any(|row| row[at].is_some()));
        let cell = |cell: &Option<String>| cell.clone().unwrap_or("–".to_owned());
        let rows = rows.iter().map(|row| shown.clone().map(|at| cell(&row[at])).collect());
        Self::new(shown.clone().map(|at| header[at].to_string()), rows)
    }

    /// Columns of figures are set flush right.
    fn is_figures(&self, column: usize) -> bool {
        let is_figure =
            |cell: &String| cell.starts_with(|c: char| c.is_ascii_digit() || "+-≈≥".contains(c));
        let is_short = |cell: &String| cell.chars().count() < 22;
        let cells = self.rows.iter().filter_map(|row| row.get(column));
        cells.clone().any(is_figure) && cells.clone().all(is_short)
    }

    pub fn terminal(&self) -> String {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_header(&self.header).add_rows(&self.rows);
        for (_, column) in
            table.column_iter_mut().enumerate().filter(|&(at, _)| self.is_figures(at))
        {
            column.set_cell_alignment(CellAlignment::Right);
        }
        table.trim_fmt()
    }

    pub fn markdown(&self) -> String {
        let line = |cells: &Vec<String>| {
            cells.iter().map(|cell| format!("| {} ", markdown(cell))).collect::<String>() + "|\n"
        };
        let rules =
            (0..self.header.len()).map(|at| if self.is_figures(at) { "|--:" } else { "|---" });
        line(&self.header)
            + &rules.collect::<String>()
            + "|\n"
            + &self.rows.iter().map(line).collect::<String>()
    }
}

impl Render for Grid {
    fn render(&self) -> Markup {
        let figures: Vec<bool> = (0..self.header.len()).map(|at| self.is_figures(at)).collect();
        html! {
            div.scroll { table {
                thead { tr { @for (title, &figure) in self.header.iter().zip(&figures) { th.figure[figure] { (title) } } } }
                tbody { @for row in &self.rows {
                    tr { @for (cell, &figure) in row.iter().zip(&figures) { td.figure[figure] { (cell) } } }
                } }
            } }
        }
    }
}

/// Text that Markdown shows as it is.
pub fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        match c {
            // Within a word, as in quick_cache, it starts no emphasis.
            '_' if text[..at].ends_with(char::is_alphanumeric)
                && text[at + 1..].starts_with(char::is_alphanumeric) =>
            {
                escaped.push(c)
            }
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' | '@' => {
                escaped.extend(['\\', c])
            }
            c if c.is_control() => escaped.push(' '),
            c => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        let table = Grid::new(["file", "n"], [vec!["<b>&|*.csv".to_owned(), "7".to_owned()]]);
        assert_eq!(table.markdown(), "| file | n |\n|---|--:|\n| &lt;b&gt;&amp;\\|\\*.csv | 7 |\n");
        assert!(table.render().0.contains(">&lt;b&gt;&amp;|*.csv</td>"));
    }
}
