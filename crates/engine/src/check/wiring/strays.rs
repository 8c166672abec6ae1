//! Values for variables that are not declared.

use super::missing::MOST_NAMES_COMPARED;
use crate::check::findings::Findings;
use crate::check::verdict::{Stray, Verdict};
use crate::diagnostic::{Fault, FileId, Range, Severity, Span, codes, did_you_mean, fault};
use crate::hashing::{HashMap, HashSet};
use crate::syntax::{Expr, ExprKind};
use crate::terraform::{Channel, Given, Module};
use crate::terragrunt::File;
use crate::tree::{Session, Unit};
use crate::value::{Marks, Str, Value};
use crate::vfs::path;
use crate::world::Run;

pub(super) fn gather(run: &mut Run, session: &Session, unit: &Unit, module: &Module, given: &[Given]) -> Vec<Stray> {
    let inputs = unit.config().and_then(|config| config.inputs.as_ref());
    // The very names of a decrypted object are not to be shown.
    let is_secret = inputs.is_some_and(|inputs| inputs.marks().has(Marks::CONFIDENTIAL));
    let mut strays = Vec::new();
    for Given { name, value, from } in given.iter().filter(|given| module.variable(&given.name).is_none()) {
        match (from, value.site().or(inputs.and_then(Value::site))) {
            (Channel::Argument, site) => {
                let fault = fault!(codes::UNDECLARED_INPUT, "`-var` sets `{name}`, which the module does not declare");
                let fault = fault.help(resembling(name, module, unit)).with_severity(Severity::Error);
                run.report(value.marks().guard(fault).at(site));
            }
            (Channel::Input, _) if is_secret => {}
            (Channel::Environment, _) | (_, None) => {}
            (_, Some(site)) => {
                strays.push(Stray { name: name.clone(), site, in_var_file: matches!(from, Channel::File(_)) })
            }
        }
    }
    if strays.is_empty() {
        return strays;
    }
    // An included file may set the same name, and be overridden.
    let names: HashSet<Str> = strays.iter().map(|stray| stray.name.clone()).collect();
    for &file in unit.config().into_iter().flat_map(|config| &config.includes) {
        visit_inputs(session, file, &mut |name, site| {
            strays.extend(names.contains(name).then(|| Stray { name: name.clone(), site, in_var_file: false }));
        });
    }
    // The old form's inputs arrive a second time, as its variable file.
    strays.sort_by_key(|stray| !stray.in_var_file);
    let mut seen = HashSet::default();
    strays.retain(|stray| seen.insert((stray.name.clone(), stray.site)));
    strays
}

/// Visits the keys that are written out in a Terragrunt file's `inputs`.
fn visit_inputs(session: &Session, id: FileId, visit: &mut dyn FnMut(&Str, Span)) {
    let loaded = File::load(&mut Run::new(session.world), &session.caches.terragrunt, session.world.files.path(id));
    let Ok(file) = loaded else { return };
    let mut open: Vec<&Expr> = file.body.attribute("inputs").map(|inputs| &inputs.value).into_iter().collect();
    while let Some(expr) = open.pop() {
        match &expr.kind {
            ExprKind::Object(items) => {
                for (name, start) in items.iter().filter_map(|(key, _)| Some((key.as_literal_str()?, key.range.start)))
                {
                    visit(name, Span { file: file.id, range: Range { start, end: start } });
                }
            }
            ExprKind::Call(call) if call.name.ends_with("merge") => open.extend(&call.args),
            ExprKind::Conditional(operands) => open.extend(&operands[1..]),
            ExprKind::Wrapped(inner) => open.push(inner),
            _ => {}
        }
    }
}

/// A hint at the declared variable that `name` looks like, of those that the unit's inputs do not set.
fn resembling(name: &str, module: &Module, unit: &Unit) -> Option<String> {
    let inputs = unit.config().and_then(|config| config.inputs.as_ref());
    let declared = module.variables().take(MOST_NAMES_COMPARED).map(|variable| variable.name.as_str());
    did_you_mean(name, declared.filter(|name| inputs.is_none_or(|inputs| inputs.get(name).is_none())))
}

/// Reports each stray that no unit that reads its file could use.
pub(super) fn findings<'a>(session: &Session, verdicts: &[&'a Verdict], findings: &mut Findings<'a>) {
    let mut all: Vec<(&Stray, Vec<&'a Verdict>)> = Vec::new();
    let mut places: HashMap<&Stray, usize> = HashMap::default();
    let mut unused: HashMap<FileId, Vec<usize>> = HashMap::default();
    for (verdict, stray) in verdicts.iter().flat_map(|&it| it.wiring.strays.iter().map(move |stray| (it, stray))) {
        let place = *places.entry(stray).or_insert_with(|| {
            unused.entry(stray.site.file).or_default().push(all.len());
            all.push((stray, Vec::new()));
            all.len() - 1
        });
        all[place].1.push(verdict);
    }
    for verdict in if all.is_empty() { &[] } else { verdicts } {
        let ignores = |name| verdict.wiring.module.as_ref().is_some_and(|module| module.variable(name).is_none());
        for file in verdict.unit.record.files().chain(verdict.record.files()) {
            unused.get_mut(&file).into_iter().for_each(|open| open.retain(|place| ignores(&all[*place].0.name)));
        }
    }
    let mut unused: Vec<usize> = unused.into_values().flatten().collect();
    unused.sort_unstable();
    let mut written = Written { session, verdicts, by_file: HashMap::default(), declared: None };
    for (stray, given_to) in unused.into_iter().map(|place| &all[place]) {
        let Some(fault) = describe(&mut written, stray, given_to) else { continue };
        given_to.iter().for_each(|verdict| findings.add(&fault, Some(&verdict.unit)));
    }
}

/// The keys of each file's `inputs` and the variables of all modules, each found once.
struct Written<'a> {
    session: &'a Session<'a>,
    verdicts: &'a [&'a Verdict],
    by_file: HashMap<FileId, HashSet<Span>>,
    declared: Option<HashSet<&'a Str>>,
}

impl Written<'_> {
    fn is_declared(&mut self, name: &Str) -> bool {
        let modules = self.verdicts.iter().filter_map(|verdict| verdict.wiring.module.as_ref());
        let all = || modules.flat_map(Module::variables).map(|variable| &variable.name).collect();
        self.declared.get_or_insert_with(all).contains(name)
    }

    fn has(&mut self, site: Span) -> bool {
        let keys = self.by_file.entry(site.file).or_insert_with(|| {
            let mut keys = HashSet::default();
            visit_inputs(self.session, site.file, &mut |_, site| _ = keys.insert(site));
            keys
        });
        keys.contains(&site)
    }
}

fn describe(written: &mut Written, Stray { name, site, in_var_file }: &Stray, given_to: &[&Verdict]) -> Option<Fault> {
    let world = written.session.world;
    let Verdict { unit, wiring, .. } = given_to.iter().find(|it| !it.wiring.missing.is_empty()).or(given_to.first())?;
    let is_own = unit.file.and_then(|file| Run::new(world).read_id(file).ok()).is_some_and(|own| own.file == site.file);
    // Units that are not seen from here may use what a file above the evaluated folder sets.
    if !is_own && !path::is_within(world.files.path(site.file), &world.setup.dir) {
        return None;
    }
    let hint = resembling(name, wiring.module.as_ref()?, unit);
    // Whole objects of locals are often merged into `inputs`, though some are there to be read by name.
    let is_read = |file| {
        let text = Run::new(world).read_id(file).map_or(&[][..], |content| content.bytes());
        [format!(".{name}"), format!("\"{name}\"")].iter().any(|it| memchr::memmem::find(text, it.as_bytes()).is_some())
    };
    let could_be_old_name = || !wiring.missing.is_empty() && !unit.record.files().any(is_read);
    // A value that has lost its place came in a shared document, and is meant for whichever module declares it.
    let is_shared = |written: &mut Written| {
        unit.config().and_then(|it| it.inputs.as_ref()?.site()) == Some(*site) && written.is_declared(name)
    };
    if !(*in_var_file || written.has(*site) || ((hint.is_some() || could_be_old_name()) && !is_shared(written))) {
        return None;
    }
    let fault = fault!(codes::UNDECLARED_INPUT, "`{name}` is set, but no module that is given it has such a variable");
    let renamed = || match &wiring.missing[..] {
        [only] => Some(format!("`{only}` is required and has no value; is that its new name?")),
        _ => None,
    };
    Some(fault.help(hint.or_else(renamed)).at(*site))
}
