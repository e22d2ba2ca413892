//! What a report says of one race, and how that is drawn: in a terminal, as Markdown and as HTML.

use maud::{Markup, Render, html};

use super::grid::{Grid, markdown};

const TO_PASTE: &str = "To adopt it, paste cache.rs into your crate";

pub struct Section {
    pub headline: String,
    pub blocks: Vec<Block>,
}

pub enum Block {
    /// What must be read with the headline, and the reasons for it.
    Lead {
        warnings: Vec<String>,
        reasons: Vec<String>,
    },
    Points(Vec<String>),
    Table(Grid),
    /// Lines to type or paste, after a sentence.
    Code(String, String),
    /// The text of `cache.rs`, and the charts that the page has beside it.
    Module(String, Markup),
    /// Charts and details, which the texts leave out.
    Page(Markup),
}

impl Block {
    pub fn adoption(code: String) -> Self {
        Self::Code("To adopt it:".to_owned(), code)
    }

    pub fn terminal(&self) -> Option<String> {
        Some(match self {
            Self::Lead { warnings, reasons } => [&warnings[..], reasons].concat().join("\n"),
            Self::Points(points) => points.join("\n"),
            Self::Table(grid) => grid.terminal(),
            Self::Code(words, code) => format!("{words}\n\n{}", indented(code)),
            Self::Module(code, _) => format!("{TO_PASTE}:\n\n{}", indented(code)),
            Self::Page(_) => return None,
        })
    }

    pub fn markdown(&self) -> Option<String> {
        Some(match self {
            Self::Lead { warnings, reasons } => {
                markdown(&[&warnings[..], reasons].concat().join(" ")) + "\n"
            }
            Self::Points(points) => {
                points.iter().map(|it| format!("- {}\n", markdown(it))).collect()
            }
            Self::Table(grid) => grid.markdown(),
            Self::Code(words, code) => format!("{}\n\n{}\n", markdown(words), indented(code)),
            Self::Module(..) => self.terminal()? + "\n",
            Self::Page(_) => return None,
        })
    }
}

impl Render for Block {
    fn render(&self) -> Markup {
        html! { @match self {
            Self::Lead { warnings, reasons } => {
                @for warning in warnings { p.warning { (warning) } }
                p.lead { (reasons.join(" ")) }
            }
            Self::Points(points) => ul { @for point in points { li { (point) } } },
            Self::Table(grid) => (grid),
            Self::Code(words, code) => { h3 { (words.trim_end_matches(':')) } pre { code { (code) } } }
            Self::Module(code, charts) => div.grid.lead {
                figure { figcaption { (TO_PASTE) } pre.module tabindex="0" { code { (code) } } }
                (charts)
            },
            Self::Page(markup) => (markup),
        } }
    }
}

fn indented(code: &str) -> String {
    Vec::from_iter(code.lines().map(|line| format!("    {line}").trim_end().to_owned())).join("\n")
}
