//! Where each block of a stack would be copied to, and from where.

use std::sync::atomic::Ordering;

use super::Component;
use crate::diagnostic::{At, FileId, Result, Severity, Span, bail, codes, fault};
use crate::files::Mount;
use crate::hashing::HashSet;
use crate::reach::{BlindSpot, BlindSpotCause};
use crate::sources::{Caller, Source};
use crate::terragrunt::{Invocation, STACK_FILE, UNIT_FILES, include};
use crate::value::{Marks, Value};
use crate::vfs::{FileKind, path};
use crate::world::Run;

impl Invocation<'_> {
    /// The copies that `terragrunt stack generate` would make for the stack in `dir`, by destination.
    pub fn generate(self, run: &mut Run, dir: &str) -> Vec<(String, Mount)> {
        let stack = self.stack(run, &path::child(dir, STACK_FILE));
        // A stack that generates one of the stacks that generated it would never end.
        let lineage: Vec<FileId> = (path::ancestors(dir)
            .filter(|above| *above == dir || run.world.files.mounts().has(above)))
        .collect::<Vec<_>>()
        .into_iter()
        .filter_map(|above| Some(run.follow(above).ok()??.0))
        .collect();
        let (mut copies, mut taken) = (Vec::new(), HashSet::default());
        for component in &stack.components {
            let copy = component.copy(run, dir, &lineage).at(component.span);
            match run.recover(copy).flatten() {
                Some((destination, mount)) if taken.insert(destination.clone()) => copies.push((destination, mount)),
                Some(_) => run.report(
                    fault!(codes::INVALID_STACK, "`{}` has the path of an earlier block", component.name)
                        .at(component.span),
                ),
                None => {}
            }
        }
        copies
    }

    /// The blocks of the stack in `dir` of which no copy could be made.
    pub fn ungenerated(self, run: &mut Run, dir: &str) -> Vec<Ungenerated> {
        let stack = self.stack(run, &path::child(dir, STACK_FILE));
        let describe = |component: &Component| {
            let destination =
                component.destination(dir).filter(|it| path::is_within(it, dir) && !component.is_path_hidden(run, dir));
            let is_generated = destination.as_ref().is_some_and(|it| run.world.files.mounts().has(it));
            let Component { span, fields, autoinclude, .. } = component;
            (!is_generated).then(|| Ungenerated {
                destination,
                fields: fields.clone(),
                span: *span,
                has_autoinclude: autoinclude.is_some(),
            })
        };
        stack.components.iter().filter_map(describe).collect()
    }
}

/// A relative source that starts at the file's place in its catalog, as seen from the copy of that file in `dir`.
pub(in crate::terragrunt) fn from_catalog(run: &mut Run, dir: &str, source: Value) -> Value {
    let is_copy = path::ancestors(dir).any(|above| run.world.files.mounts().has(above));
    let parsed = source.as_text().map(Source::parse).filter(|it| is_copy && it.package.starts_with('.'));
    let Some((parsed, (real, _))) = parsed.and_then(|it| Some((it, run.follow(dir).ok()??))) else { return source };
    let package = path::relative(dir, &path::resolve(run.world.files.path(real), parsed.package));
    let separator = if parsed.subdir.is_empty() { "" } else { "//" };
    Value::string([&package, separator, parsed.subdir].concat()).standing_for(&source)
}

/// A `unit` or `stack` block whose source is remote, unknown or wrong.
pub(crate) struct Ungenerated {
    /// Absolute, if it is known.
    pub destination: Option<String>,
    /// The attributes that are set.
    pub fields: Value,
    pub span: Option<Span>,
    pub has_autoinclude: bool,
}

impl Component {
    /// None if it cannot be had here, or if its error is already reported.
    fn copy(&self, run: &mut Run, dir: &str, lineage: &[FileId]) -> Result<Option<(String, Mount)>> {
        let (kind, name) = (self.kind(), &self.name);
        let (Some(source), Some(relative)) = (self.fields.get("source"), self.fields.get("path")) else {
            return Ok(None);
        };
        let in_catalog = self.is_set("update_source_with_cas").then(|| from_catalog(run, dir, source.clone()));
        let source = in_catalog.as_ref().unwrap_or(source);
        let (Some(address), Some(text), Some(destination)) =
            (source.as_text(), relative.as_text(), self.destination(dir))
        else {
            let unknown = [source, relative]
                .into_iter()
                .find_map(|value| include::not_known(value, &format!("the {kind} `{name}`")));
            return unknown.map_or(Ok(None), |fault| Err(fault.with_severity(Severity::Warning)));
        };
        if name.trim().is_empty() || text.trim().is_empty() || address.trim().is_empty() {
            bail!(codes::INVALID_STACK, "the {kind} `{name}` needs a name, a source and a path that are not empty");
        }
        if text.starts_with('/') || !path::is_within(&destination, &self.base(dir)) || destination == dir {
            let fault = fault!(
                codes::INVALID_STACK,
                "the path of the {kind} `{name}` must be relative and lead into the stack's folder"
            );
            return Err(fault.at(relative.site()));
        }
        if self.is_path_hidden(run, dir) {
            let fault =
                fault!(codes::UNSUPPORTED, "the path of the {kind} `{name}` must not be shown, so it is not evaluated")
                    .note("it is made from a sensitive value, the environment or a git-ignored file");
            return Err(fault.with_severity(Severity::Warning).at(relative.site()));
        }
        let folder = self
            .source_folder(
                run,
                &Source { marks: source.marks(), site: source.site(), ..Source::parse(address) },
                dir,
                lineage,
            )
            .map_err(|fault| source.marks().guard(fault))
            .at(source.site())?;
        let values = self.fields.get("values").cloned();
        let has_autoinclude = self.autoinclude.is_some();
        Ok(Some((destination, Mount { source: folder.into(), values, stack: dir.into(), has_autoinclude })))
    }

    /// A unit's path is its name in every answer, and goes into all that is computed from its folder.
    fn is_path_hidden(&self, run: &mut Run, dir: &str) -> bool {
        let Some((text, marks)) = self.fields.get("path").and_then(|it| Some((it.as_text()?, it.marks()))) else {
            return false;
        };
        if !marks.has(Marks::FOREIGN) || marks.has(Marks::CONFIDENTIAL) {
            return marks.has(Marks::CONFIDENTIAL);
        }
        let own = run.read(&path::child(dir, STACK_FILE)).ok().and_then(|it| it.hcl().ok()).unwrap_or_default();
        let is_foreign =
            text.split(|it: char| !it.is_alphanumeric()).any(|word| !own.contains(word) && !dir.contains(word));
        run.world.has_foreign_paths.fetch_or(is_foreign, Ordering::Relaxed);
        is_foreign && run.world.is_posted
    }

    fn source_folder(&self, run: &mut Run, source: &Source, dir: &str, lineage: &[FileId]) -> Result<String> {
        let (kind, name) = (self.kind(), &self.name);
        let Some(package) = run.package(source, Caller::Stack { dir }) else {
            let fault = fault!(codes::REMOTE_STACK, "the {kind} `{name}` has a remote source, so it is not evaluated");
            return Err(fault.help(
                "run `gruntle fetch`, or map it to a local folder with `--source-map SOURCE=FOLDER`".to_owned(),
            ));
        };
        if package.is_unversioned && source.pin().is_some() {
            run.blind_spot(BlindSpot::new(BlindSpotCause::RemoteModule, format!("{kind}.{name}")).at(source.site));
        }
        let folder = path::join(&[&package.dir, source.subdir]);
        let shown = run.world.display(&folder);
        let Some((real, FileKind::Dir)) = run.follow(&folder)? else {
            bail!(codes::INVALID_STACK, "the source of the {kind} `{name}`, {shown}, is not a folder");
        };
        let files = run.world.files.path(real);
        if lineage.iter().any(|outer| path::is_within(run.world.files.path(*outer), files)) {
            bail!(
                codes::CYCLE,
                "stacks generate each other in a cycle: the source of `{name}`, {shown}, holds a stack that led here"
            );
        }
        let expected = if self.is_stack { STACK_FILE } else { UNIT_FILES[1] };
        let validated = !self.is_set("no_validation") && !self.is_set("no_dot_terragrunt_stack");
        if validated && run.kind(&path::child(&folder, expected))?.is_none() {
            bail!(codes::INVALID_STACK, "the source of the {kind} `{name}`, {shown}, holds no {expected}");
        }
        Ok(folder)
    }
}
