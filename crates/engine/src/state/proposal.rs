//! HCL that gives each unit a state object of its own, in terms that work at the line where it is pasted.

use std::cell::OnceCell;

use sha2::{Digest, Sha256};

use super::Holder;
use super::backends::Naming;
use super::collisions::group;
use super::settings::Route;
use crate::diagnostic::{FileId, Span};
use crate::hashing::HashMap;
use crate::tree::UnitKind;
use crate::value::{Marks, quote_hcl};
use crate::vfs::path;
use crate::world::{Run, World};

const FROM_REPO_ROOT: &str = "get_path_from_repo_root()";

/// A unit's path, spelt for some place.
#[derive(Clone)]
enum UnitPath {
    Literal(String),
    Expression(String),
}

/// Where a proposal goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    /// In place of the argument, or beside the others where it is absent.
    Line,
    /// In the `terraform` block, since the line is shared and cannot see the unit.
    TerraformBlock,
    /// In the `layers` block, for the same reason.
    LayersBlock,
}

pub(super) struct Proposal {
    pub hcl: String,
    pub target: Target,
}

/// The units whose selector is written at one place.
pub(super) struct Line {
    pub users: Vec<usize>,
    plan: OnceCell<KeyScheme>,
}

struct KeyScheme {
    /// None to spell each unit's path out.
    expression: Option<String>,
    target: Target,
    /// The plain proposal would give one of the units the key that a unit of another line has.
    clashes: bool,
}

pub(super) struct Proposer<'a> {
    world: &'a World,
    holders: &'a [Holder<'a>],
    lines: Vec<Line>,
    line_of: Vec<usize>,
    /// How many lines set keys, by scheme.
    line_counts: HashMap<&'static str, usize>,
    /// The lines that give each known value to a selector.
    taken: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Proposer<'a> {
    pub fn new(world: &'a World, holders: &'a [Holder<'a>]) -> Self {
        let selector = |index: usize| &holders[index].address.selector;
        let by_line = group(0..holders.len(), |index| (selector(index).site.ok_or(index), selector(index).name));
        let mut proposer = Self {
            world,
            holders,
            lines: Vec::new(),
            line_of: vec![0; holders.len()],
            line_counts: HashMap::default(),
            taken: HashMap::default(),
        };
        for (line, users) in by_line.into_iter().enumerate() {
            *proposer.line_counts.entry(holders[users[0]].address.backend.scheme).or_default() += 1;
            for &user in &users {
                proposer.line_of[user] = line;
                if let Some(value) = selector(user).value.as_ref().and_then(|value| value.as_text()) {
                    let lines = proposer.taken.entry(value).or_default();
                    lines.extend((lines.last() != Some(&line)).then_some(line));
                }
            }
            proposer.lines.push(Line { users, plan: OnceCell::new() });
        }
        proposer
    }

    pub fn line(&self, unit: usize) -> &Line {
        &self.lines[self.line_of[unit]]
    }

    /// `members` by the line that sets their key, the one that is best changed first.
    pub fn by_line(&self, members: &[usize]) -> Vec<Vec<usize>> {
        let mut lines = group(members.iter().copied(), |unit| self.line_of[unit]);
        // Of equals the first keeps its key, since it is likely to be the one that was copied.
        lines.reverse();
        lines.sort_by_key(|units| (std::cmp::Reverse(units.len()), self.plan(units[0]).clashes));
        lines
    }

    pub fn propose(&self, unit: usize) -> Option<Proposal> {
        let (plan, address) = (self.plan(unit), self.holders[unit].address);
        let path = match &plan.expression {
            Some(expression) if plan.clashes => UnitPath::Expression(format!("\"units/${{{expression}}}\"")),
            Some(expression) => UnitPath::Expression(expression.clone()),
            None if plan.clashes => UnitPath::Literal(path::join(&["units", &self.path_from_top(unit)])),
            None => UnitPath::Literal(self.path_from_top(unit)),
        };
        let (name, value) = (address.selector.name, self.template(unit, &path, plan.target)?);
        let is_nested = name.contains('.');
        let argument = format!("{} = \"{value}\"", name.rsplit('.').next().unwrap_or(name));
        let flag = format!("\"-backend-config={name}={value}\"");
        let hcl = match plan.target {
            Target::Line if address.selector.route == Route::Flag => flag,
            Target::Line => argument,
            _ if is_nested => return None,
            Target::TerraformBlock => {
                format!("extra_arguments \"state\" {{\n  commands  = [\"init\"]\n  arguments = [{flag}]\n}}")
            }
            Target::LayersBlock => format!("backend \"{}\" {{\n  {argument}\n}}", address.backend.name),
        };
        Some(Proposal { hcl, target: plan.target })
    }

    /// The new value of the selector, as the inside of a quoted string.
    fn template(&self, unit: usize, path: &UnitPath, target: Target) -> Option<String> {
        let Holder { address, unit } = &self.holders[unit];
        let selector = &address.selector;
        Some(match (address.backend.naming, path) {
            (Naming::File, _) => {
                let name = if selector.name == "path" { "terraform.tfstate" } else { "terraform.tfstate.d" };
                let in_module = selector.route == Route::Module && target == Target::Line;
                match unit.kind {
                    UnitKind::Terragrunt(_) if in_module => return None,
                    UnitKind::Terragrunt(_) => format!("${{get_original_terragrunt_dir()}}/{name}"),
                    UnitKind::Layered(_) => format!("${{unit.path}}/{name}"),
                    UnitKind::Root => name.to_owned(),
                }
            }
            (Naming::Key, UnitPath::Literal(path)) => escape(&path::join(&[path, "terraform.tfstate"])),
            (Naming::Key, UnitPath::Expression(path)) => format!("${{{path}}}/terraform.tfstate"),
            (Naming::Prefix, UnitPath::Literal(path)) => escape(path),
            (Naming::Prefix, UnitPath::Expression(path)) => format!("${{{path}}}"),
            (Naming::Label, _) if selector.name == "workspaces.prefix" => label(path) + "-",
            (Naming::Label, _) => label(path),
            (Naming::Url, _) => {
                let written = selector.value.as_ref().filter(|value| value.marks() == Marks::NONE)?.as_text()?;
                let has_credentials = written.contains(['@', '?', '#']);
                (!has_credentials).then(|| format!("{}-{}", escape(written.trim_end_matches('/')), label(path)))?
            }
        })
    }

    fn path_from_top(&self, unit: usize) -> String {
        let unit = self.holders[unit].unit;
        path::relative(self.world.top(), &path::resolve(&self.world.setup.dir, &unit.path))
    }

    fn plan(&self, unit: usize) -> &KeyScheme {
        let line = self.line(unit);
        line.plan.get_or_init(|| {
            let (expression, target) = self.spelling(&line.users);
            let clashes = line.users.iter().any(|user| {
                let path = UnitPath::Literal(self.path_from_top(*user));
                let lines = self.template(*user, &path, target).and_then(|value| self.taken.get(&*value));
                lines.is_some_and(|lines| lines.iter().any(|other| *other != self.line_of[unit]))
            });
            KeyScheme { expression, target, clashes }
        })
    }

    /// How the path of each of `users` can be spelt, and where.
    fn spelling(&self, users: &[usize]) -> (Option<String>, Target) {
        let Holder { unit, address } = &self.holders[users[0]];
        let (route, site) = (address.selector.route, address.selector.site);
        let from_repo_root = self.world.setup.repo_root.as_ref().map(|_| FROM_REPO_ROOT.to_owned());
        let is_alone = users.len() == 1;
        match (&unit.kind, site) {
            (UnitKind::Root, _) => (None, Target::Line),
            (UnitKind::Layered(_), _) if route == Route::Layers => (Some("unit.path".to_owned()), Target::Line),
            (UnitKind::Layered(_), _) => (Some("unit.path".to_owned()), Target::LayersBlock),
            (_, Some(_)) if route == Route::Module && is_alone && address.backend.naming != Naming::File => {
                (None, Target::Line)
            }
            (_, Some(site)) if route != Route::Module && self.can_call_functions(site, route) => {
                (self.in_terragrunt_file(site.file, users), Target::Line)
            }
            _ => (from_repo_root, Target::TerraformBlock),
        }
    }

    /// Whether Terragrunt's functions work at `site`. They do not in text that comes from a template file.
    fn can_call_functions(&self, site: Span, route: Route) -> bool {
        let is_inline = || {
            let text = Run::new(self.world).read_id(site.file).and_then(|content| content.hcl()).ok();
            let after = text.and_then(|text| text.get(site.range.start as usize..)?.split_once("contents"));
            after.is_some_and(|(_, rest)| rest.trim_start_matches([' ', '\t', '=']).starts_with("<<"))
        };
        self.world.files.path(site.file).ends_with(".hcl") && (route != Route::Generated || is_inline())
    }

    fn in_terragrunt_file(&self, file: FileId, users: &[usize]) -> Option<String> {
        let dir = path::dir(self.world.files.path(file));
        let units = || users.iter().map(|user| self.holders[*user].unit);
        let is_included = units().all(|unit| unit.config().is_some_and(|config| config.includes.contains(&file)));
        // Under a second root the same relative paths come again.
        let is_only_root = self.line_counts.get(self.holders[users[0]].address.backend.scheme) == Some(&1);
        if is_included && is_only_root && units().all(|unit| path::is_within(path::dir(&unit.dir), dir)) {
            return Some("path_relative_to_include()".to_owned());
        }
        let is_own = units().all(|unit| unit.file == Some(file));
        let above = match &self.world.setup.repo_root {
            Some(_) if is_included || is_own => return Some(FROM_REPO_ROOT.to_owned()),
            Some(_) => "get_repo_root()".to_owned(),
            None if is_own => return None,
            None => {
                let here = if is_included { "get_parent_terragrunt_dir()" } else { "get_terragrunt_dir()" };
                let below_top = path::ancestors(dir).take_while(|dir| !path::is_within(self.world.top(), dir));
                below_top.fold(here.to_owned(), |inner, _| format!("dirname({inner})"))
            }
        };
        // In a file that is only read, this is the one function that knows the unit.
        Some(format!("trimprefix(get_original_terragrunt_dir(), \"${{{above}}}/\")"))
    }
}

fn escape(text: &str) -> String {
    let quoted = quote_hcl(text);
    quoted[1..quoted.len() - 1].to_owned()
}

/// At most 63 lower-case letters, digits and hyphens that differ for every path. Putting hyphens for slashes is not
/// enough: `a/b-c` and `a-b/c` would meet. The `h` keeps the last part from being a number, which Terraform refuses.
fn label(path: &UnitPath) -> String {
    match path {
        UnitPath::Expression(path) => {
            let slug = format!(r#"substr(replace(lower({path}), "/[^a-z0-9]+/", "-"), 0, 45)"#);
            let hash = format!(r#"substr(sha256(replace({path}, "\\", "/")), 0, 16)"#);
            format!(r#"${{trim("${{{slug}}}-h${{{hash}}}", "-")}}"#)
        }
        UnitPath::Literal(path) => {
            let lower = path.to_ascii_lowercase();
            let words = lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
            let slug: String = words.collect::<Vec<_>>().join("-").chars().take(45).collect();
            let hash: String = Sha256::digest(path).iter().take(8).map(|byte| format!("{byte:02x}")).collect();
            format!("{slug}-h{hash}").trim_start_matches('-').to_owned()
        }
    }
}
