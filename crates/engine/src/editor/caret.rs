//! A place in a file, and the unit through whose eyes the file is read.

use crate::diagnostic::{Anchor, FileId, Range, Result, Span, bail, codes};
use crate::host::Columns;
use crate::syntax::{self, Body, Position};
use crate::terraform::{self, Module};
use crate::tree::{Deployment, Session, Tree, Unit};
use crate::vfs::path;
use crate::world::Run;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    Terragrunt,
    Module,
    Variables,
}

pub(crate) struct Caret<'a> {
    pub(super) session: &'a Session<'a>,
    pub(super) tree: &'a Tree,
    /// None if no unit uses the file.
    pub unit: Option<&'a Unit>,
    pub(super) language: Language,
    pub(super) file: FileId,
    pub(super) text: &'a str,
    pub(super) offset: u32,
    pub(super) body: Body,
}

impl<'a> Caret<'a> {
    /// Without a `unit`, it takes the one that the file belongs to, or else the first that uses it.
    pub fn new(
        session: &'a Session<'a>,
        tree: &'a Tree,
        unit: Option<&'a Unit>,
        name: &str,
        (line, column): (u32, u32),
    ) -> Result<Self> {
        let (world, mut run) = (session.world, Run::new(session.world));
        let absolute = path::resolve(&world.setup.dir, name);
        let content = run.read(&absolute)?;
        let (file, text) = (content.file, content.hcl()?);
        let language = match path::name(&absolute) {
            name if name.ends_with(".hcl") => Language::Terragrunt,
            name if name.ends_with(".tfvars") => Language::Variables,
            name if terraform::is_config_file(name, world.setup.tool) && !name.ends_with(".json") => Language::Module,
            _ => bail!(codes::INVALID_REQUEST, "{name} is not a configuration file in the syntax of HCL"),
        };
        let Some(offset) = offset_of(text, line, column, world.setup.columns) else {
            bail!(codes::INVALID_REQUEST, "{name} has no line {line}, column {column}; both count from 1");
        };
        let body = syntax::parse_file(text, Anchor::File(file), run.limits())?.body;
        let own = tree.entry(path::dir(&absolute)).filter(|entry| entry.is_deployed()).map(|entry| &*entry.unit);
        let unit = unit
            .or_else(|| first_user(session, own.into_iter(), file, language))
            .or_else(|| first_user(session, tree.deployed().map(|entry| &*entry.unit), file, language));
        Ok(Self { session, tree, unit, language, file, text, offset, body })
    }

    pub(super) fn position(&self) -> Position<'_> {
        self.body.position(self.offset)
    }

    pub(super) fn span(&self, range: Range) -> Span {
        Span { file: self.file, range }
    }

    pub(super) fn dir(&self) -> &'a str {
        path::dir(self.session.world.files.path(self.file))
    }

    /// A run whose faults nobody hears of. They are what `check` is for.
    pub(super) fn run(&self) -> Run<'a> {
        Run::new(self.session.world)
    }

    /// All that can be seen of the module that `unit` runs.
    pub(super) fn module_of(&self, unit: &Unit) -> Module {
        let run = &mut self.run();
        Deployment::load(run, unit).visible_module(run, &self.session.caches.terraform).clone()
    }

    /// Whether the file is one of the module that the unit runs, and not of one that this calls.
    pub(super) fn is_in_root_module(&self) -> bool {
        let is_source = |unit| Deployment::load(&mut self.run(), unit).module_dir() == Some(self.dir());
        self.language == Language::Module && self.unit.is_some_and(|unit| unit.dir == self.dir() || is_source(unit))
    }

    /// The module that the file is a part of.
    pub(super) fn own_module(&self) -> Module {
        match self.unit.filter(|_| self.is_in_root_module()) {
            Some(unit) => self.module_of(unit),
            None => self.session.caches.terraform.module(&mut self.run(), self.dir()),
        }
    }

    /// The module that a `module` block of this file's module calls, if that is in a local folder.
    pub(super) fn called_module(&self, name: &str) -> Option<Module> {
        let dir = path::resolve(self.dir(), self.own_module().calls().find(|call| call.name == name)?.local_source()?);
        Some(self.session.caches.terraform.module(&mut self.run(), &dir))
    }
}

fn first_user<'a>(
    session: &Session,
    mut units: impl Iterator<Item = &'a Unit>,
    file: FileId,
    language: Language,
) -> Option<&'a Unit> {
    let module_reads = |unit: &Unit| {
        let mut run = Run::new(session.world);
        Deployment::load(&mut run, unit).render(&mut run, &session.caches.terraform);
        run.record.files().any(|read| read == file)
    };
    units.find(|unit| match language {
        Language::Terragrunt => unit.record.files().any(|read| read == file),
        Language::Module | Language::Variables => module_reads(unit),
    })
}

/// A column past the end of its line stands for that end.
fn offset_of(text: &str, line: u32, column: u32, columns: Columns) -> Option<u32> {
    let unmarked = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut lines = unmarked.split('\n');
    let before: usize = lines.by_ref().take(line.checked_sub(1)? as usize).map(|line| line.len() + 1).sum();
    let (line, mut left) = (lines.next()?.trim_end_matches('\r'), column.checked_sub(1)? as usize);
    let is_reached = |(_, letter): &(usize, char)| {
        let width = if columns == Columns::Utf16 { letter.len_utf16() } else { 1 };
        left.checked_sub(width).map(|rest| left = rest).is_none()
    };
    let within = line.char_indices().find(is_reached).map_or(line.len(), |(offset, _)| offset);
    (text.len() - unmarked.len() + before + within).try_into().ok()
}
