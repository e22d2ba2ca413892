//! What to type and to paste, to adopt a cache. The versions are those that were measured.

use crate::results::{Benchmark, Point};

const OURS: &str = "grimoire-cache --path PATH/TO/CLONE/impls/grimoire";

const QUICK_CACHE_BY_SIZE: &str = "\
#[derive(Clone)]
struct BySize;

impl quick_cache::Weighter<String, Vec<u8>> for BySize {
    fn weight(&self, _: &String, value: &Vec<u8>) -> u64 { value.len().max(1) as u64 }
}

";

const CLRU_BY_SIZE: &str = "\
struct BySize;

impl clru::WeightScale<String, Vec<u8>> for BySize {
    // clru adds 1 for each entry.
    fn weight(&self, _: &String, value: &Vec<u8>) -> usize { value.len().saturating_sub(1) }
}

";

pub fn of_grimoire(benchmark: &Benchmark, winner: &str) -> Option<String> {
    let path = benchmark
        .contenders
        .iter()
        .find(|contender| contender.name == winner)?
        .type_path
        .as_ref()?;
    let path = if path.contains('<') { format!("<{path}>") } else { path.clone() };
    let capacity = match benchmark.cells.as_slice() {
        [first, rest @ ..] if rest.iter().all(|cell| cell.capacity == first.capacity) => {
            first.capacity
        }
        _ => 1024,
    };
    Some(format!(
        "cargo add {OURS}\n\nuse grimoire_cache::Grimoire;\n\nlet mut book = {path}::new({capacity});\nbook.prepare(\"frost\", 2, 3);\nbook.cast(\"frost\");"
    ))
}

pub fn of_plain(type_path: &str, &Point { capacity, in_bytes, .. }: &Point) -> String {
    let not_zero = format!("std::num::NonZeroUsize::new({capacity}).unwrap()");
    let (package, preamble, call) = match type_path {
        "grimoire_cache::Cache" | "grimoire_cache::WeightedCache" => {
            (OURS, "", format!("new({capacity})"))
        }
        // Its `new` allocates the capacity ahead.
        "lru::LruCache" if capacity > 1 << 24 => ("lru@0.19", "", format!("sparse({not_zero})")),
        "lru::LruCache" => ("lru@0.19", "", format!("new({not_zero})")),
        "hashlink::LruCache" => ("hashlink@0.12", "", format!("new({capacity})")),
        "schnellru::LruMap" => {
            let length = capacity.min(u32::MAX.into());
            ("schnellru@0.2", "", format!("new(schnellru::ByLength::new({length}))"))
        }
        "clru::CLruCache" => ("clru@0.6", CLRU_BY_SIZE, format!("with_scale({not_zero}, BySize)")),
        "quick_cache::unsync::Cache" if in_bytes => {
            ("quick_cache@0.8", QUICK_CACHE_BY_SIZE, format!("with_weighter({capacity}, BySize)"))
        }
        "quick_cache::unsync::Cache" => ("quick_cache@0.8", "", format!("new({capacity})")),
        _ => {
            return format!(
                "let mut cache = <{type_path} as grimoire_check::PlainCache>::new({capacity});"
            );
        }
    };
    format!("cargo add {package}\n\n{preamble}let mut cache = {type_path}::{call};")
}

#[test]
fn every_published_candidate_is_added_in_the_version_that_was_measured() {
    let manifest = include_str!("../../Cargo.toml");
    for contender in crate::peers::published() {
        let lines = of_plain(contender.type_path(), &Point::default());
        let (name, version) =
            lines.lines().next().unwrap()["cargo add ".len()..].split_once('@').unwrap();
        let is_its_line = |line: &str| {
            line.starts_with(&format!("{name} =")) && line.contains(&format!("\"{version}\""))
        };
        assert!(name == contender.name() && manifest.lines().any(is_its_line), "{lines}");
    }
}
