//! Terragrunt's `remote_state`, and the ways in which it can fail to reach the tool.

use super::backends;
use super::blocks::{Configured, file_of, loaded};
use super::settings::{Layer, Route, member};
use crate::diagnostic::{At, Fault, Result, Span, codes, fault};
use crate::eval::Located;
use crate::hashing::HashSet;
use crate::terraform::{Backend, is_config_file, is_override_file};
use crate::tree::Deployment;
use crate::value::{Str, Value};
use crate::versions::Tool;
use crate::vfs::{FileKind, path};
use crate::workdir::Generated;
use crate::world::Run;

pub(super) struct RemoteState<'a> {
    backend: &'a Str,
    config: Value,
    generate: Option<&'a Value>,
    site: Option<Span>,
}

impl<'a> RemoteState<'a> {
    /// None when the type of its backend is unknown.
    pub fn read(block: &'a Value) -> Option<Self> {
        let backend = block.get("backend")?;
        Some(Self {
            backend: backend.as_str()?,
            config: member(block, "config").unwrap_or(Value::NULL),
            generate: block.get("generate").filter(|generate| !generate.is_null()),
            site: backend.site().or(block.site()),
        })
    }

    pub fn generates(&self) -> bool {
        self.generate.is_some()
    }

    fn configured(&self, route: Route) -> Configured {
        let layer = Layer { route, fields: self.config.clone(), site: self.config.site().or(self.site) };
        Configured::new(self.backend.clone(), layer)
    }

    /// Writes the block among `blocks`, and gives its backend unless the tool would load another.
    pub fn generate(
        &self,
        run: &mut Run,
        deployment: &Deployment,
        blocks: &mut Vec<&Backend>,
    ) -> Result<Option<Configured>> {
        let field = |name| self.generate.and_then(|generate| generate.get(name)?.as_text());
        let Some(file) = field("path").map(path::clean) else { return Ok(Some(self.configured(Route::RemoteState))) };
        let site = self.generate.and_then(Value::site).or(self.site);
        let unused = |run: &mut Run, cause: &str| {
            run.report(fault!(codes::STATE_UNUSED, "`remote_state` has no effect: {cause}").at(site));
            Ok(None)
        };

        let if_exists = field("if_exists").unwrap_or("overwrite");
        if if_exists != "overwrite" && deployment.has_file(run, &file) {
            if if_exists == "skip" {
                return unused(run, "the module has a file at that path, and `if_exists` is \"skip\"");
            }
            let is_foreign = match deployment.locate(run, &file) {
                Ok(Located::Path(real)) => !Generated::is_signed(run, &real),
                _ => false,
            };
            if if_exists == "error" || is_foreign {
                let fault =
                    fault!(codes::STATE_INVALID, "Terragrunt refuses to overwrite the module's file at that path");
                return Err(fault.help("remove that file, or set `if_exists = \"overwrite\"`".to_owned()).at(site));
            }
        }
        let tool = run.tool();
        if file.contains('/') || !is_config_file(&file, tool) {
            return unused(run, "the tool loads no file at that path");
        }
        let (stem, extension) = file.rsplit_once('.').unwrap_or_default();
        if tool == Tool::Tofu && extension == "tf" && deployment.has_file(run, &[stem, ".tofu"].concat()) {
            return unused(run, "a .tofu file of the same name hides the generated one");
        }

        blocks.retain(|block| block.file != file.as_str());
        let overrides = is_override_file(&file);
        if let Some(other) = blocks.iter().find(|block| !block.overrides && !overrides) {
            let fault = fault!(codes::STATE_INVALID, "a module may have one backend, and `remote_state` adds a second");
            let help = format!("remove this block, or let `generate` overwrite {}", file_of(other));
            return Err(fault.help(help).at(other.span));
        }
        match loaded(blocks)?.filter(|block| block.overrides && (!overrides || *block.file > *file)) {
            Some(winner) => unused(run, &format!("the backend in {} overrides it", file_of(winner))),
            None => Ok(Some(self.configured(Route::RemoteState))),
        }
    }

    /// What Terragrunt passes to `init` when it generates nothing. `block` is the one that the tool loads.
    pub fn pass(
        &self,
        run: &mut Run,
        deployment: &Deployment,
        block: Option<&Backend>,
        sees_all: bool,
    ) -> Result<Option<Configured>> {
        let passed = Configured { partial: block.is_none(), ..self.configured(Route::RemoteStateFlags) };
        // Terragrunt insists on a block of this type, so a module that cannot be seen has one or never runs.
        if block.map_or(!sees_all, |block| block.kind == *self.backend) {
            return Ok(Some(passed));
        }
        // Only the name of a real backend is safe to quote.
        backends::named(self.backend, run.tool()).at(self.site)?;
        let header = format!("backend \"{}\"", self.backend);
        let explain = |fault: Fault| {
            let generate = r#"generate = { path = "backend.tf", if_exists = "overwrite_terragrunt" }"#;
            match block {
                None => fault.help("let `remote_state` write the block".to_owned()).suggest(generate),
                Some(block) => fault.note(format!("the tool loads the backend in {}", file_of(block))),
            }
            .at(self.site)
        };
        if sees_all && !is_mentioned(run, deployment, self.backend) {
            let fault =
                fault!(codes::STATE_INVALID, "`remote_state` needs a `{header}` block, and the module has none");
            return Err(explain(fault));
        }
        let fault = fault!(codes::STATE_UNUSED, "`remote_state` has no effect: the tool loads no `{header}` block");
        run.report(explain(
            fault.note("Terragrunt is content with that text in a comment, a subfolder or an overridden block"),
        ));
        Ok(block.map(|_| passed))
    }
}

/// Whether Terragrunt's search for the text `backend "KIND"` would find it in the working folder.
fn is_mentioned(run: &mut Run, deployment: &Deployment, kind: &str) -> bool {
    let quoted = format!("\"{kind}\"");
    let mentions = |text: &str| {
        let mut rests = text.split("backend").skip(1);
        rests.any(|rest| rest.starts_with([' ', '\t']) && rest.trim_start_matches([' ', '\t']).starts_with(&quoted))
    };
    if let Some(config) = deployment.unit.config()
        && config.generate.iter().filter_map(|block| block.fields.get("contents")?.as_text()).any(mentions)
    {
        return true;
    }
    let mut dirs: Vec<String> = deployment.module_dir().into_iter().map(str::to_owned).collect();
    dirs.push(deployment.unit.dir.to_string());
    let mut seen = HashSet::default();
    while let Some(dir) = dirs.pop() {
        if !run.follow(&dir).ok().flatten().is_some_and(|(real, _)| seen.insert(real)) {
            continue;
        }
        for (name, kind) in run.list_followed(&dir).unwrap_or_default() {
            let child = path::child(&dir, &name);
            if kind == FileKind::Dir && !name.starts_with('.') {
                dirs.push(child);
            } else if is_config_file(&name, Tool::Tofu)
                && run.read(&child).and_then(|file| file.hcl()).is_ok_and(mentions)
            {
                return true;
            }
        }
    }
    false
}
