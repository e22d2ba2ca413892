//! The code obeys the picture in docs/architecture.md: a module uses only the rows below its own.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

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

/// Adds each file's module, as a path from its crate's root, with the paths that it imports.
fn add_imports(path: &Path, module: &str, imports: &mut BTreeMap<String, Vec<String>>) {
    if path.is_dir() {
        for entry in path.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let name = entry.file_stem().unwrap().to_str().unwrap();
            if !["tests", "model", "mod", "lib"].contains(&name) {
                add_imports(&entry, &format!("{module}::{name}"), imports);
            }
        }
        return;
    }
    let (code, parent) = (code(path), module.rsplit_once("::").unwrap().0);
    let uses = code.split("\nuse ").skip(1).map(|rest| rest.split(';').next().unwrap());
    let paths = uses.flat_map(|used| {
        let (start, names) = used.split_once('{').unwrap_or(("", used));
        let names = names.split([',', '}']).map(str::trim).filter(|name| !name.is_empty());
        names.map(move |name| format!("{start}{name}::").replace("super", parent))
    });
    imports.insert(format!("{module}::"), paths.collect());
}

#[test]
fn the_trace_crates_files_import_each_other_in_no_circle() {
    let mut left = BTreeMap::new();
    add_imports(&Path::new(env!("CARGO_MANIFEST_DIR")).join("trace/src"), "crate", &mut left);
    for (module, imports) in left.iter().filter(|(module, _)| module.contains("formats")) {
        assert!(imports.iter().all(|used| !used.contains("builder")), "{module} knows the builder");
    }
    while !left.is_empty() {
        let modules = Vec::from_iter(left.keys().cloned());
        left.retain(|_, imports| {
            imports.iter().any(|used| modules.iter().any(|it| used.starts_with(it)))
        });
        assert!(left.len() < modules.len(), "there is a circle among {modules:?}");
    }
}
