//! The names that a file can refer to, as far as they are declared and need no evaluation.

use super::caret::{Caret, Language};
use crate::diagnostic::Span;
use crate::syntax::{Expr, ExprKind};
use crate::terraform::Module;
use crate::value::Str;
use crate::vfs::path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum NameKind {
    Local,
    Variable,
    Output,
    Function,
    /// Anything else, from `dependency` to a key of an object.
    Name,
}

pub(super) struct Declared {
    /// As in `dependency`, `network`, `outputs`, `subnets`.
    pub path: Vec<Str>,
    pub kind: NameKind,
    pub span: Option<Span>,
}

fn declared(path: &[&str], kind: NameKind, span: Option<Span>) -> Declared {
    Declared { path: path.iter().map(|name| Str::from(*name)).collect(), kind, span }
}

fn outputs(module: &Module, prefix: &[&str]) -> Vec<Declared> {
    module
        .outputs()
        .map(|output| declared(&[prefix, &[&output.name]].concat(), NameKind::Output, output.span))
        .collect()
}

impl Caret<'_> {
    /// The outputs of a dependency or a child module are there only if `wanted` leads to it.
    pub(super) fn outline(&self, wanted: &[Str]) -> Vec<Declared> {
        match self.language {
            Language::Terragrunt => self.terragrunt_outline(wanted),
            Language::Module => self.module_outline(wanted),
            Language::Variables => Vec::new(),
        }
    }

    fn terragrunt_outline(&self, wanted: &[Str]) -> Vec<Declared> {
        let mut all = Vec::new();
        for block in &self.body.blocks {
            let span = Some(self.span(block.range));
            match (block.kind.as_str(), block.labels.first()) {
                ("locals", _) => {
                    all.extend(
                        block.body.attributes.iter().map(|local| {
                            declared(&["local", &local.name], NameKind::Local, Some(self.span(local.range)))
                        }),
                    )
                }
                ("dependency" | "feature", Some(label)) => {
                    all.push(declared(&[&block.kind, label], NameKind::Name, span))
                }
                ("include", Some(label)) if block.body.attribute("expose").is_some() => {
                    all.push(declared(&["include", label], NameKind::Name, span));
                }
                _ => {}
            }
        }
        for dependency in self.unit.and_then(|unit| unit.config()).into_iter().flat_map(|config| &config.dependency) {
            let path = ["dependency", &dependency.block.name, "outputs"];
            all.extend([&path[..2], &path].map(|path| declared(path, NameKind::Name, dependency.block.span)));
            let target = dependency.target.as_ref().filter(|_| wanted.len() > 2 && wanted[..2] == path[..2]);
            if let Some(entry) = target.and_then(|file| self.tree.entry(path::dir(file))) {
                all.extend(outputs(&self.module_of(&entry.unit), &path));
            }
        }
        all
    }

    fn module_outline(&self, wanted: &[Str]) -> Vec<Declared> {
        const BUILT_IN: [[&str; 2]; 7] = [
            ["count", "index"],
            ["each", "key"],
            ["each", "value"],
            ["path", "cwd"],
            ["path", "module"],
            ["path", "root"],
            ["terraform", "workspace"],
        ];
        let mut all: Vec<_> = BUILT_IN.iter().map(|path| declared(path, NameKind::Name, None)).collect();
        all.extend(self.own_module().referable().map(|(path, span)| {
            let kind = match path.first().map(Str::as_str) {
                Some("var") => NameKind::Variable,
                Some("local") => NameKind::Local,
                _ => NameKind::Name,
            };
            Declared { path, kind, span }
        }));
        if let [root, name, ..] = wanted
            && root == "module"
        {
            all.extend(self.called_module(name).iter().flat_map(|child| outputs(child, &[root, name])));
        }
        all
    }

    /// If the caret is where the name of a variable is given a value: its module, and the names that are set there.
    pub(super) fn assignments(&self) -> Option<(Module, Vec<&Str>)> {
        let position = self.position();
        let is_between_items = position.exprs.is_empty() && position.blocks.len() <= 1;
        match self.language {
            Language::Terragrunt => {
                position.attribute.filter(|it| it.name == "inputs" && position.blocks.is_empty())?;
                let is_merge = |expr: &&&Expr| matches!(&expr.kind, ExprKind::Call(call) if call.name == "merge");
                let (object, inside) =
                    position.exprs[position.exprs.iter().take_while(is_merge).count()..].split_first()?;
                let ExprKind::Object(items) = &object.kind else { return None };
                let is_on_key = inside.iter().all(|expr| items.iter().any(|(key, _)| key.range == expr.range));
                let set = items.iter().filter_map(|(key, _)| key.as_literal_str());
                is_on_key.then_some((self.module_of(self.unit?), set.collect()))
            }
            Language::Variables if is_between_items => {
                Some((self.module_of(self.unit?), self.body.attributes.iter().map(|it| &it.name).collect()))
            }
            Language::Module if is_between_items => {
                let block = self.body.block_before(self.offset).filter(|block| block.kind == "module")?;
                // The tree does not say where a block ends, but what is inside one is indented.
                let is_indented = self.line_before().starts_with([' ', '\t']);
                let child = self.called_module(block.labels.first().filter(|_| is_indented)?)?;
                Some((child, block.body.attributes.iter().map(|it| &it.name).collect()))
            }
            _ => None,
        }
    }

    /// The caret's line, up to it.
    pub(super) fn line_before(&self) -> &str {
        self.text[..self.offset as usize].rsplit('\n').next().unwrap_or_default()
    }
}
