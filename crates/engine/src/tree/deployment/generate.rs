//! Which `generate` blocks write their file.

use crate::diagnostic::{Anchor, codes, fault};
use crate::terragrunt::Named;
use crate::value::{Marks, Str, Type, Value};
use crate::vfs::path;
use crate::workdir::{Folder, Generated};
use crate::world::Run;

pub(super) fn write_all(run: &mut Run, folder: &mut Folder, blocks: &[Named]) {
    for block in blocks {
        let disable = block.field("disable").cloned().unwrap_or(false.into());
        match block.field("path").and_then(Value::as_text) {
            // An absolute path is written outside the working folder, unless the unit runs in place.
            Some(written) if written.starts_with('/') => {}
            Some(written) => write(run, folder, block, path::clean(written).into(), &disable),
            None => folder.has_unknown_files |= disable.as_bool() != Some(true),
        }
    }
}

fn write(run: &mut Run, folder: &mut Folder, block: &Named, path: Str, disable: &Value) {
    let is_disabled = disable.as_bool() == Some(true);
    let rule = block.field(if is_disabled { "if_disabled" } else { "if_exists" }).and_then(Value::as_text);
    let existing = if rule == Some("overwrite") { None } else { folder.real_file(run, &path) };

    let written = block.field("contents").cloned().unwrap_or_else(Value::failed);
    let anchor = written.site().or(block.span).map_or(Anchor::Nowhere, Anchor::Computed);
    run.guard_place(
        anchor.span(Default::default()),
        written.marks() | block.field("path").map_or(Marks::NONE, Value::marks),
    );
    let contents = match (rule, existing) {
        (Some("remove"), Some(_)) => "".into(),
        (Some("remove_terragrunt"), Some(file)) if Generated::is_signed(run, &file) => "".into(),
        _ if is_disabled => return,
        (Some("skip"), Some(_)) => return,
        (Some("skip"), None) if folder.generated.iter().any(|earlier| earlier.path == path) => return,
        _ if disable.is_unknown() => Value::derived("generate", Type::String, [disable, &written]),
        (Some(rule @ ("error" | "overwrite_terragrunt")), Some(file))
            if rule == "error" || !Generated::is_signed(run, &file) =>
        {
            let file = run.world.display(&file);
            let fault = fault!(codes::GENERATE_CONFLICT, "`generate \"{}\"` would overwrite {file}", block.name);
            return run.report(fault.note(format!("`if_exists` is \"{rule}\"")).at(block.span));
        }
        _ => written,
    };
    let is_signed = block.field("disable_signature").and_then(Value::as_bool) != Some(true);
    let comment_prefix = block.field("comment_prefix").filter(|_| is_signed).cloned();
    folder.generated.push(Generated {
        path,
        path_marks: block.field("path").map_or(Marks::NONE, Value::marks),
        contents,
        comment_prefix,
        anchor,
    });
}
