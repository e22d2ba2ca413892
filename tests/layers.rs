//! The code obeys the picture in docs/architecture.md: a module uses only the rows below its own.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// The modules in each row of the picture, from the top.
fn rows() -> Vec<Vec<&'static str>> {
    let boxes = include_str!("../docs/architecture.md")
        .lines()
        .filter_map(|line| line.strip_prefix("│ src/ "));
    boxes.map(|row| row.split('│').next().unwrap().split_whitespace().collect()).collect()
}

#[test]
fn no_module_imports_upward_or_sideways() {
    let rows = rows();
    let row_of = |module: &str| {
        let row = rows.iter().position(|row| row.contains(&module));
        row.unwrap_or_else(|| {
            panic!("{module:?} is not in the picture; name one module in each `use crate::`")
        })
    };
    for (module, code) in files_of("src") {
        let Some(top) = top_of(&module).filter(|&top| top != "internals") else { continue };
        let inline = code.split("crate::").skip(1).map(|rest| format!("crate::{rest}"));
        for path in imports(&module, &code, false).into_iter().chain(inline) {
            assert!(
                top_of(&path).is_none_or(|it| it == top || row_of(it) > row_of(top)),
                "{module} uses {path}"
            );
        }
        assert!(
            top == "cli" || !["clap::", "indicatif::"].iter().any(|it| code.contains(it)),
            "{module}"
        );
    }
}

fn top_of(path: &str) -> Option<&str> {
    Some(path.strip_prefix("crate::")?.split_once("::")?.0)
}

/// Each file's module, as a path that ends in `::`, with its code up to its tests, less comments.
fn files(path: &Path, module: &str) -> Vec<(String, String)> {
    if !path.is_dir() {
        let text = fs::read_to_string(path).unwrap();
        let code =
            Vec::from_iter(text.lines().filter(|it| !it.trim_start().starts_with("//"))).join("\n");
        let end = code.find("mod tests {").unwrap_or(code.len());
        return vec![(module.to_owned(), code[..end].to_owned())];
    }
    let inner = |path: PathBuf| match path.file_stem().unwrap().to_str().unwrap() {
        "tests" | "main" | "style" => Vec::new(),
        "mod" | "lib" => files(&path, module),
        name => files(&path, &format!("{module}{name}::")),
    };
    path.read_dir().unwrap().flat_map(|entry| inner(entry.unwrap().path())).collect()
}

fn files_of(folder: &str) -> Vec<(String, String)> {
    files(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), "crate::")
}

/// The paths that a module imports, or else those that it only passes on. Each ends in `::`.
fn imports(module: &str, code: &str, passed_on: bool) -> Vec<String> {
    let parent = module.trim_end_matches(':').trim_end_matches(|c| c != ':');
    let uses = code.split(';').filter_map(|statement| statement.rsplit_once("use "));
    let uses = uses
        .filter(|(before, _)| (before.ends_with("pub ") || before.ends_with(") ")) == passed_on);
    let paths = uses.flat_map(|(_, used)| {
        let (start, names) = used.split_once('{').unwrap_or(("", used));
        let names = names.split([',', '}']).map(str::trim).filter(|name| !name.is_empty());
        names.map(move |name| match format!("{start}{name}::").replace("self::", "") {
            path if path.starts_with("crate::") || path.starts_with("super::") => {
                path.replacen("super::", parent, 1)
            }
            path => format!("{module}{path}"),
        })
    });
    paths
        .inspect(|path| assert!(!path.contains("super::"), "{module}: name it from `crate`"))
        .collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    for folder in ["src", "check/src", "trace/src", "impls/duel/src", "impls/grimoire/src"] {
        let files = files_of(folder);
        let file_of = |path: &str| files.iter().filter(|it| path.starts_with(&it.0)).max();
        // An item that a file only passes on comes from where that file has it.
        let source_of = |path: String| {
            let onwards = std::iter::successors(Some(path), |path| {
                let (module, code) = file_of(path)?;
                imports(module, code, true)
                    .into_iter()
                    .find(|it| it.ends_with(&path[module.len() - 2..]))
            });
            Some(&file_of(&onwards.take(5).last()?)?.0)
        };
        let mut left = BTreeMap::from_iter(files.iter().map(|(module, code)| {
            let used = imports(module, code, false).into_iter().filter_map(source_of);
            (module, Vec::from_iter(used.filter(|used| *used != module)))
        }));
        while !left.is_empty() {
            let before = left.clone();
            left.retain(|module, used| {
                used.iter().any(|it| before.contains_key(it))
                    && before.values().any(|used| used.contains(module))
            });
            assert!(
                left.len() < before.len(),
                "in {folder}, there is a circle among {:?}",
                left.keys()
            );
        }
    }
}

#[test]
fn the_generic_parts_of_the_checker_name_no_model_and_no_format_the_builder() {
    let kinds = ["grimoire", "plain", "policy", "same", "any", "lru", "sieve"];
    let is_generic =
        |module: &str| matches!(top_of(module), Some("script" | "judge" | "search" | "shrink"));
    for (module, code) in files_of("check/src").iter().filter(|(it, _)| is_generic(it)) {
        assert!(
            !kinds.iter().any(|it| code.contains(&format!("models::{it}"))),
            "{module} names a model"
        );
    }
    for (module, code) in files_of("trace/src").iter().filter(|(it, _)| it.contains("formats")) {
        assert!(!code.contains("builder::"), "{module} knows the builder");
    }
}
