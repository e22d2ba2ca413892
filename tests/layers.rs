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

/// A module's code, without comments.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return path.read_dir().unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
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
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("src").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let (module, code) = (path.file_stem().unwrap().to_str().unwrap(), code(&path));
        if ["lib", "main", "internals"].contains(&module) {
            continue;
        }
        let row = row_of(module);
        for rest in code.split("crate::").skip(1) {
            let used = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
            assert!(used == module || row_of(used) > row, "{module} uses {used}");
        }
        let top = self::code(&if path.is_dir() { path.join("mod.rs") } else { path.clone() });
        let reaches_out =
            code.contains("super::super") || top.replace("super::*", "").contains("super::");
        assert!(!reaches_out, "{module} must name other modules from `crate`");
        for library in ["clap", "indicatif"] {
            assert!(
                module == "cli" || !code.contains(&format!("{library}::")),
                "{module} uses {library}"
            );
        }
    }
}

/// Each file's module, as a path that ends in `::`, with its code up to its tests.
fn files(path: &Path, module: &str) -> Vec<(String, String)> {
    if !path.is_dir() {
        let code = code(path);
        let end = code.find("#[cfg(test)]\nmod tests {").unwrap_or(code.len());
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

/// The paths that a module imports, each ending in `::`.
fn imports(module: &str, code: &str) -> Vec<String> {
    let parent = module.trim_end_matches(':').trim_end_matches(|c| c != ':');
    let uses = code.split(';').filter_map(|statement| statement.rsplit_once("use "));
    let paths = uses.flat_map(|(_, used)| {
        let (start, names) = used.split_once('{').unwrap_or(("", used));
        let start = start.to_owned();
        let names = names.split([',', '}']).map(str::trim).filter(|name| !name.is_empty());
        names.map(move |name| format!("{start}{name}::").replace("super::", parent))
    });
    paths
        .map(|path| {
            path.strip_prefix("self::").map_or(path.clone(), |rest| format!("{module}{rest}"))
        })
        .collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    for folder in ["src", "check/src", "trace/src", "impls/duel/src"] {
        let files = files_of(folder);
        let file_of = |path: &String| {
            files.iter().map(|(module, _)| module).filter(|it| path.starts_with(*it)).max()
        };
        let mut left = BTreeMap::from_iter(files.iter().map(|(module, code)| {
            let used = Vec::from_iter(imports(module, code).iter().filter_map(file_of));
            (module, Vec::from_iter(used.into_iter().filter(|used| *used != module)))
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
    let names_models = ["models::", "faults::", "contender::", "plan::", "internals::"];
    for (module, code) in files_of("check/src") {
        let may = module == "crate::" || names_models.iter().any(|it| module.contains(it));
        assert!(may || !code.contains("models::"), "{module} names a model");
    }
    for (module, code) in files_of("trace/src").iter().filter(|(it, _)| it.contains("formats")) {
        assert!(!code.contains("builder::"), "{module} knows the builder");
    }
}
