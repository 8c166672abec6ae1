//! What a module may be given on the command line, which its files do not choose.

use super::Deployment;
use crate::diagnostic::{Capture, Fault};
use crate::eval::Located;
use crate::files::Read;
use crate::limits::cost;
use crate::reach::{BlindSpotCause, Kind, is_module_file, is_variable_file};
use crate::terraform::{Applied, Caches, Channel, Detail, Given, read_var_file};
use crate::tree::UnitKind;
use crate::value::{Marks, Masking, OriginKind, Str, Type, Unknown, Value};
use crate::vfs::{FileKind, path};
use crate::world::Run;

/// Whether a path from a root module is that of a file for `-backend-config`, by the names that people give those.
pub(crate) fn is_backend_file(relative: &str) -> bool {
    relative.contains("backend") && Kind::Variables.includes(relative)
}

/// The files at or below `top` that could hold variables. What is in a module or unit belongs to that, unless it is the
/// one in `own`.
fn free_files(run: &mut Run, top: &str, own: &str) -> Vec<String> {
    let (mut open, mut files) = (vec![top.to_owned()], Vec::new());
    while let Some(dir) = open.pop() {
        let Ok(entries) = run.spend(cost::VISIT).and_then(|()| run.list(&dir)) else { continue };
        let is_taken = dir != own && entries.iter().any(|(name, _)| is_module_file(name) || name == "terragrunt.hcl");
        if is_taken && !path::is_within(own, &dir) {
            continue;
        }
        for (name, kind) in entries.iter().filter(|(name, _)| !name.starts_with('.') && name != "node_modules") {
            let file = path::child(&dir, name);
            match kind {
                FileKind::Dir => open.push(file),
                _ if !is_taken && Kind::Variables.includes(&file[top.len()..]) => files.push(file),
                _ => {}
            }
        }
    }
    files
}

impl Deployment<'_> {
    /// Whether the environment or the setup says which variable files the unit is run with.
    pub fn names_var_files(&self, run: &mut Run) -> bool {
        self.unit.environment.as_ref().is_some_and(|environment| environment.var_files.is_some())
            || run.world.setup.var_files.iter().any(|file| self.unit.find_var_file(run, file).is_some())
    }

    /// Whether it is a root module with files for the command line beside it, of which it is given none.
    pub fn lacks_var_file(&self, run: &mut Run, caches: &Caches) -> bool {
        if !matches!(self.unit.kind, UnitKind::Root) {
            return false;
        }
        let (files, given) = (self.unchosen_files(run), self.given(run, caches));
        let is_given = |file: &String| {
            let id = run.world.files.id(file);
            given.iter().any(|given| given.from == Channel::File(id))
        };
        !files.is_empty() && !files.iter().any(is_given)
    }

    /// The same deployment with nothing taken for what the command line would give.
    pub(super) fn undecided(&self, run: &mut Run) -> Self {
        Self { is_undecided: true, ..Self::load(run, self.unit) }
    }

    /// Drops each error since `reported` that is gone once the workspace and the values of the variable files
    /// are unknown. It only shows that nobody runs the module with its defaults. If it drops any, it gives the
    /// variables as they are then.
    pub(super) fn excuse_defaults(
        &self,
        run: &mut Run,
        caches: &Caches,
        detail: Detail,
        reported: Capture,
    ) -> Option<Value> {
        let is_doubtful = |fault: &Fault| fault.is_error() && fault.is_recoverable();
        if run.is_open || self.is_undecided || !run.record.faults.since(reported).iter().any(is_doubtful) {
            return None;
        }
        let aside = &mut run.aside();
        if aside.loose_files.is_empty() && matches!(self.unit.kind, UnitKind::Root) {
            aside.loose_files = self.files_elsewhere(run, caches);
        }
        if self.lacks_var_file(aside, caches) {
            // The verdict changes with them.
            self.unchosen_files(aside).iter().for_each(|file| _ = run.read(file));
        } else if !run.record.blind_spots.iter().any(|spot| spot.cause == BlindSpotCause::Workspace) {
            return None;
        }
        let undecided = self.undecided(aside);
        undecided.evaluate(aside, caches, detail, Masking::Sensitive, &mut Applied);
        let lasting = &aside.record.faults;
        // One that was cut short has not met all the errors.
        if lasting.iter().any(|fault| fault.is_error() && !fault.is_recoverable()) {
            return None;
        }
        let is_excused =
            |fault: &Fault| is_doubtful(fault) && !lasting.iter().any(|it| it.is(fault.code) && it.span == fault.span);
        if !run.record.faults.since(reported).iter().any(is_excused) {
            return None;
        }
        run.record.faults.settle(reported, |fault| (!is_excused(&fault)).then_some(fault));
        run.record.has_secret |= aside.record.has_secret;
        self.needs_more_than_defaults.set(true);
        Some(undecided.variables(aside, caches).clone())
    }

    /// The variable files outside the unit that set one of its variables, and that are in no module or unit.
    fn files_elsewhere(&self, run: &mut Run, caches: &Caches) -> Vec<Str> {
        let (search, module) = (&mut run.aside(), self.visible_module(run, caches));
        let mut files = free_files(search, run.world.top(), &self.unit.dir);
        files.retain(|file| !path::is_within(file, &self.unit.dir) && is_variable_file(file));
        files.retain(|file| {
            let values = read_var_file(search, caches, &Located::Path(file.clone()));
            values.is_some_and(|values| values.entries().any(|(name, _)| module.variable(name).is_some()))
        });
        // A new file may cure the error, so the listings count. What the files hold is no fault of this unit.
        run.record.reads.extend(search.record.reads.iter().filter(|read| **read != Read::content(read.id())));
        files.into_iter().map(Str::from).collect()
    }

    /// The variable files and backend files at or below the unit that nothing is seen to load.
    pub fn unchosen_files(&self, run: &mut Run) -> Vec<String> {
        let is_automatic = |name: &str| {
            let name = name.strip_suffix(".json").unwrap_or(name);
            name == "terraform.tfvars" || name.ends_with(".auto.tfvars")
        };
        let top = self.unit.dir.as_str();
        let mut files = free_files(run, top, top);
        files.retain(|file| match is_variable_file(file) {
            true => path::dir(file) != top || !is_automatic(path::name(file)),
            false => is_backend_file(&file[top.len()..]),
        });
        let names_backend =
            self.unit.environment.as_ref().is_some_and(|it| it.backend_files.is_some() || it.backend_config.is_some());
        let names_variables = self.names_var_files(run);
        files.retain(|file| !if is_backend_file(&file[top.len()..]) { names_backend } else { names_variables });
        files.extend(run.loose_files.iter().filter(|_| !names_variables).map(|file| file.to_string()));
        files.sort_unstable();
        files
    }
}

/// An unknown for each variable that a real run may override, stronger than all that is `given`.
pub(super) fn overrides(run: &mut Run, caches: &Caches, deployment: &Deployment, given: &[Given]) -> Vec<Given> {
    // Nothing loads these files, so they are neither read by the unit nor able to fail it.
    let aside = &mut run.aside();
    if deployment.names_var_files(aside) {
        return Vec::new();
    }
    let files = deployment.unchosen_files(aside).into_iter().filter(|file| is_variable_file(file));
    let files: Vec<Value> = files.filter_map(|file| read_var_file(aside, caches, &Located::Path(file))).collect();
    let module = deployment.visible_module(run, caches);
    let overridden = module.variables().filter_map(|variable| {
        let name = &variable.name;
        let present = given.iter().rfind(|given| given.name == *name).map(|given| &given.value);
        let mut choices: Vec<Value> = files.iter().filter_map(|file| file.get(name).cloned()).collect();
        // No file mends the value, so its error stands.
        if present.is_some() && choices.iter().chain(present).all(|value| variable.refuses(value, run.limits())) {
            return None;
        }
        let kind = match (choices.is_empty(), present, &variable.default) {
            (false, ..) => OriginKind::Input,
            (true, None, Some(_)) if run.is_open => OriginKind::Overridable,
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
