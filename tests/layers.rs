//! The code obeys the picture in docs/architecture.md: a module uses only the rows below its own.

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
