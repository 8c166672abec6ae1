//! What a plain root module may be given on the command line, which its files do not choose.

use super::Deployment;
use crate::eval::Located;
use crate::reach::{Kind, is_module_file, is_variable_file};
use crate::terraform::{Caches, Channel, Given, read_var_file};
use crate::value::{Marks, OriginKind, Type, Unknown, Value};
use crate::vfs::{FileKind, path};
use crate::world::Run;

impl Deployment<'_> {
    /// The variable files and backend files at or below the unit that nothing is seen to load.
    pub fn unchosen_files(&self, run: &mut Run) -> Vec<String> {
        let is_automatic = |name: &str| {
            let name = name.strip_suffix(".json").unwrap_or(name);
            name == "terraform.tfvars" || name.ends_with(".auto.tfvars")
        };
        let (top, mut files) = (self.unit.dir.as_str(), Vec::new());
        let mut open = vec![top.to_owned()];
        while let Some(dir) = open.pop() {
            let Ok(entries) = run.spend(1).and_then(|()| run.list(&dir)) else { continue };
            // What is beside another module belongs to that.
            if dir != top && entries.iter().any(|(name, _)| is_module_file(name) || name == "terragrunt.hcl") {
                continue;
            }
            for (name, kind) in entries.iter().filter(|(name, _)| !name.starts_with('.') && name != "node_modules") {
                let file = path::child(&dir, name);
                let is_wanted = || match is_variable_file(name) {
                    true => dir != top || !is_automatic(name),
                    false => file[top.len()..].contains("backend") && Kind::Variables.includes(&file[top.len()..]),
                };
                match kind {
                    FileKind::Dir => open.push(file),
                    _ if is_wanted() => files.push(file),
                    _ => {}
                }
            }
        }
        files.extend(run.loose_files.iter().map(|file| file.to_string()));
        files.sort_unstable();
        files
    }
}

/// An unknown for each variable that a real run may override, stronger than all that is `given`.
pub(super) fn overrides(run: &mut Run, caches: &Caches, deployment: &Deployment, given: &[Given]) -> Vec<Given> {
    // Nothing loads these files, so they are neither read by the unit nor able to fail it.
    let aside = &mut Run::new(run.world);
    aside.loose_files.clone_from(&run.loose_files);
    let files = deployment.unchosen_files(aside).into_iter().filter(|file| is_variable_file(file));
    let files: Vec<Value> = files.filter_map(|file| read_var_file(aside, caches, &Located::Path(file))).collect();
    let module = deployment.visible_module(run, caches);
    let overridden = module.variables().filter_map(|variable| {
        let name = &variable.name;
        let present = given.iter().rfind(|given| given.name == *name).map(|given| &given.value);
        let mut choices: Vec<Value> = files.iter().filter_map(|file| file.get(name).cloned()).collect();
        let kind = match (choices.is_empty(), present, &variable.default) {
            (false, ..) => OriginKind::Input,
            (true, None, Some(_)) => OriginKind::Overridable,
            (true, ..) => return None,
        };
        run.record.has_secret |= variable.sensitive && !choices.is_empty();
        choices.extend(present.or(variable.default.as_ref()).cloned());
        let marks = choices.iter().fold(Marks::NONE, |marks, choice| marks | choice.deep_marks());
        let unknown = Unknown::source(kind, format!("var.{name}"), Type::Any, &[]).among(&choices);
        Some(Given { name: name.clone(), value: Value::from(unknown).with_marks(marks), from: Channel::GeneratedFile })
    });
    overridden.collect()
}
