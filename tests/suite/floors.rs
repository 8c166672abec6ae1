//! The engine's modules import only from floors below their own, as `docs/architecture.md` lays them out.

use std::fs;
use std::path::{Path, PathBuf};

use gruntle_tests::repository;

/// Each module's floor, from the table in the architecture page.
fn floors() -> Vec<(String, usize)> {
    let page = fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let rows = page.lines().filter_map(|line| {
        let mut cells = line.split('|').skip(1).map(str::trim);
        Some((cells.next()?.parse::<usize>().ok()?, cells.next()?))
    });
    rows.flat_map(|(floor, names)| names.split(", ").map(move |name| (name.trim_matches('`').to_owned(), floor)))
        .collect()
}

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

/// The first names after `crate::`, be they one or a list in braces.
fn imports(source: &str) -> Vec<&str> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let paths = code.flat_map(|line| line.split("crate::").skip(1)).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split(", ").collect(),
        None => vec![rest],
    });
    paths.filter_map(|path| path.split(|each: char| !each.is_alphanumeric() && each != '_').next()).collect()
}

#[test]
fn modules_import_only_from_below() {
    let (floors, root) = (floors(), repository().join("crates/engine/src"));
    let floor = |module: &str| floors.iter().find(|(name, _)| name == module).map(|(_, floor)| *floor);
    let mut wrong = Vec::new();
    for file in sources(&root).into_iter().filter(|file| *file != root.join("lib.rs")) {
        let top = file.strip_prefix(&root).unwrap().iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let own = floor(top).unwrap_or_else(|| panic!("{top} is on no floor"));
        let source = fs::read_to_string(&file).unwrap();
        let is_test = file.strip_prefix(&root).unwrap().iter().any(|name| name == "tests.rs" || name == "tests");
        let product = if is_test { "" } else { source.split("#[cfg(test)]\nmod tests {").next().unwrap() };
        let too_high =
            imports(product).into_iter().filter(|name| *name != top && floor(name).is_none_or(|floor| floor >= own));
        wrong.extend(too_high.map(|name| format!("{} imports {name}", file.display())));
        if top != "syntax" && product.contains("hcl::") {
            wrong.push(format!("{} uses hcl-rs", file.display()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
