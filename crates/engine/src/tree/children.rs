//! The modules of a deployment as they are written, each once for every `module` block that leads to it.

use super::Deployment;
use crate::diagnostic::Result;
use crate::terraform::{Caches, Module};
use crate::value::Value;
use crate::vfs::path;
use crate::world::Run;

#[derive(Clone)]
pub(crate) struct LoadedModule {
    /// What starts the addresses in it, such as `module.net.`.
    pub prefix: String,
    /// Where its override file belongs. Terragrunt copies a unit's files over its source, so there it is the unit.
    pub dir: String,
    pub module: Module,
}

/// The root module, and the children that `enter` accepts by prefix and folder. With `installed`, these include the
/// copies that `init` made of remote modules.
pub(crate) fn load_modules(
    run: &mut Run,
    caches: &Caches,
    deployment: &Deployment,
    installed: bool,
    enter: &mut dyn FnMut(&str, &str) -> bool,
) -> Vec<LoadedModule> {
    let base = deployment.module_dir().unwrap_or(&deployment.unit.dir);
    let dir = if deployment.runs_in_cache() { deployment.unit.dir.as_str() } else { base };
    let manifest = installed.then(|| manifest(run, base)).flatten().unwrap_or(Value::NULL);
    let module = deployment.visible_module(run, caches).clone();
    let mut loaded = vec![LoadedModule { prefix: String::new(), dir: dir.to_owned(), module }];
    let mut next = 0;
    while let Some(parent) = loaded.get(next).cloned() {
        for call in parent.module.calls() {
            let prefix = format!("{}module.{}.", parent.prefix, call.name);
            // OpenTofu lets variables and locals choose a source.
            let computed = call.source.as_ref().filter(|_| next == 0 && call.local_source().is_none());
            let computed = computed.and_then(|source| {
                quietly(run, |run| deployment.evaluate_early(run, caches, source.anchor, &source.expr))
            });
            let computed = computed.as_ref().and_then(Value::as_text);
            let source = call.local_source().or(computed.filter(|it| it.starts_with("./") || it.starts_with("../")));
            let local = source.map(|source| path::resolve(if next == 0 { base } else { &parent.dir }, source));
            let copy = || Some(path::resolve(base, &manifest.get(&prefix)?.as_text()?.replace('\\', "/")));
            if let Some(dir) = local.or_else(copy).filter(|dir| enter(&prefix, dir)) {
                loaded.push(LoadedModule { module: caches.module(run, &dir), prefix, dir });
            }
        }
        next += 1;
    }
    loaded
}

/// The folders of the copies that `init` made of remote modules.
pub(crate) fn installed_dirs(run: &mut Run, deployment: &Deployment) -> Vec<String> {
    let base = deployment.module_dir().unwrap_or(&deployment.unit.dir);
    let (manifest, copies) = (manifest(run, base).unwrap_or(Value::NULL), path::child(base, ".terraform"));
    let dirs = manifest.members().filter_map(|dir| Some(path::resolve(base, &dir.as_text()?.replace('\\', "/"))));
    dirs.filter(|dir| path::is_within(dir, &copies)).collect()
}

/// The folders of installed modules, by prefix.
fn manifest(run: &mut Run, dir: &str) -> Option<Value> {
    let text = run.read(&path::child(dir, ".terraform/modules/modules.json")).ok()?.text().ok()?;
    let manifest = Value::from_json(text, run.limits()).ok()?;
    let entry = |module: &Value| {
        let prefix = format!("module.{}.", module.get("Key")?.as_text()?.replace('.', ".module."));
        Some((prefix.into(), module.get("Dir")?.clone()))
    };
    Some(Value::object(manifest.get("Modules")?.members().filter_map(entry).collect()))
}

/// Evaluates without reporting, since faults are for the module's own evaluation to find.
pub(crate) fn quietly(run: &mut Run, work: impl FnOnce(&mut Run) -> Result<Value>) -> Option<Value> {
    let mut aside = Run::new(run.world);
    let value = work(&mut aside);
    run.record.reads.append(&mut aside.record.reads);
    value.ok()
}
