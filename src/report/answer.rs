//! Lays out the results of `grimoire replay`, for the terminal and as an HTML page.

use maud::html;

use super::blocks::Block;
use super::{curve, page, printable};
use crate::results::Point;

#[derive(Default)]
pub struct Answer {
    /// How the replay disagrees with the real cache.
    pub warning: Option<String>,
    pub lead: Vec<String>,
    /// One point for each capacity. It is empty if no size can be advised for the target.
    pub points: Vec<Point>,
    /// The points that the short table shows, each as (whether it is in bytes, capacity).
    pub rows: Vec<(bool, u64)>,
    /// The memory that a cache needs to reach the target, if a target was given.
    pub memory_bytes: Option<u64>,
    pub remarks: Vec<String>,
}

impl Answer {
    pub fn sentences(&self) -> Vec<String> {
        self.warning.iter().chain(&self.lead).chain(&self.remarks).cloned().collect()
    }

    pub fn short_table(&self) -> Vec<Point> {
        let is_a_row = |it: &&Point| self.rows.contains(&(it.in_bytes, it.capacity));
        self.points.iter().filter(is_a_row).cloned().collect()
    }

    /// The full output, with every count.
    pub fn terminal(&self) -> String {
        let misses = curve::misses(&self.points).filter(|_| !self.points.is_empty());
        let tables = by_unit(&self.points).map(|points| curve::grid(points).terminal());
        let misses =
            misses.into_iter().flat_map(|it| [it.terminal(), curve::MISSES_NOTE.to_owned()]);
        let parts = self.warning.iter().chain(&self.lead).cloned().chain(tables).chain(misses);
        Vec::from_iter(parts.chain(self.remarks.iter().cloned())).join("\n\n")
    }

    /// The short output. It begins with a line `about` the log, and ends with the `account` of how the log
    /// was read.
    pub fn brief(&self, about: &str, account: &str) -> String {
        let lead = [&[format!("{about}.")][..], &self.lead].concat().join("\n");
        let parts = [
            lead,
            curve::short_grid(&self.short_table()).terminal(),
            self.remarks.join("\n"),
            account.to_owned(),
        ];
        Vec::from_iter(self.warning.clone().into_iter().chain(parts).filter(|it| !it.is_empty()))
            .join("\n\n")
    }

    pub fn page(&self, about: &str, account: &str) -> String {
        let mut sorted = self.points.clone();
        sorted.sort_by_key(|point| (!point.in_bytes, point.capacity));
        let body = html! {
            p.eyebrow { "Grimoire Lab · replay" }
            h1 { (about) }
            (Block::Lead { warnings: Vec::from_iter(self.warning.clone()), reasons: self.lead.clone() })
            div.grid.lead { @for points in by_unit(&sorted) { (curve::figure(points, &self.points)) } }
            (curve::why_requests_miss(&sorted))
            (Block::Points(self.remarks.clone()))
            h2 { "What was read" }
            pre { (account) }
        };
        printable(&page::whole(about, &body))
    }
}

fn by_unit(points: &[Point]) -> impl Iterator<Item = &[Point]> {
    points.chunk_by(|a, b| a.in_bytes == b.in_bytes)
}
