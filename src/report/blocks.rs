//! The parts of a report, and how each is shown in a terminal, in Markdown and in HTML.

use maud::{Markup, Render, html};

use super::grid::{Grid, markdown};

const TO_PASTE: &str = "To use this cache, paste cache.rs into your crate";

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
    /// How to read the table that follows.
    Caption(String),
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
        Self::Code("To use this cache:".to_owned(), code)
    }

    pub fn terminal(&self) -> Option<String> {
        Some(match self {
            Self::Lead { warnings, reasons } => [&warnings[..], reasons].concat().join("\n"),
            Self::Points(points) => points.join("\n"),
            Self::Caption(text) => text.clone(),
            Self::Table(grid) => grid.terminal(),
            Self::Code(words, code) => format!("{words}\n\n{}", indented(code)),
            Self::Module(code, _) => format!("{TO_PASTE}:\n\n{}", indented(code)),
            Self::Page(_) => return None,
        })
    }

    pub fn markdown(&self) -> Option<String> {
        Some(match self {
            Self::Lead { warnings, reasons } => {
                Vec::from_iter(warnings.iter().chain(reasons).map(|it| markdown_prose(it)))
                    .join(" ")
                    + "\n"
            }
            Self::Points(points) => {
                points.iter().map(|it| format!("- {}\n", markdown_prose(it))).collect()
            }
            Self::Caption(text) => markdown_prose(text) + "\n",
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
                @for warning in warnings { p.warning { (prose(warning)) } }
                p.lead { @for reason in reasons { (prose(reason)) " " } }
            }
            Self::Points(points) => ul { @for point in points { li { (prose(point)) } } },
            Self::Caption(text) => p.note { (prose(text)) },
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

/// The pieces of a sentence, each with whether it stands between backticks. If a backtick has no
/// partner, as may be in a user's file name, none of them marks code.
fn spans(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let is_paired = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    text.split(move |c| is_paired && c == '`').zip([false, true].into_iter().cycle())
}

pub fn prose(text: &str) -> Markup {
    html! { @for (span, is_code) in spans(text) { @if is_code { code { (span) } } @else { (span) } } }
}

fn markdown_prose(text: &str) -> String {
    let shown = |(span, is_code): (&str, bool)| match is_code {
        true => format!("`{}`", span.replace(char::is_control, " ")),
        false => markdown(span),
    };
    spans(text).map(shown).collect()
}

pub fn indented(code: &str) -> String {
    Vec::from_iter(code.lines().map(|line| format!("    {line}").trim_end().to_owned())).join("\n")
}

#[test]
fn backticks_mark_code_only_in_pairs() {
    let texts = ["run `a <b>` *now*", "a`<b>"];
    assert_eq!(texts.map(|it| prose(it).0), ["run <code>a &lt;b&gt;</code> *now*", "a`&lt;b&gt;"]);
    assert_eq!(texts.map(markdown_prose), ["run `a <b>` \\*now\\*", "a\\`&lt;b&gt;"]);
}
