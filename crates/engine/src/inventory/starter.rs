//! A first `gruntle.hcl`, made from what the files leave unsaid.

use std::collections::{BTreeMap, BTreeSet};

use super::values_file::ValuesFile;
use crate::footprint::{Footprint, Surroundings};
use crate::reach::BlindSpotCause;
use crate::state;
use crate::terraform::Caches;
use crate::threads::par_map;
use crate::tree::{Deployment, Unit, UnitKind};
use crate::value::{Str, quote_hcl};
use crate::vfs::path;
use crate::world::Run;

/// One way of running a root module, as the names of its files suggest it.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Guess {
    name: String,
    var_files: Vec<String>,
    backend_files: Vec<String>,
    /// Nothing else would give it a state of its own.
    has_workspace: bool,
}

/// What one unit leaves unsaid.
#[derive(Default)]
struct Unsaid {
    guesses: Vec<Guess>,
    needs_workspace: bool,
    runs_command: bool,
    unset_variables: Vec<Str>,
}

pub(crate) struct Starter {
    pub text: String,
    /// The names of the blocks that are not comments.
    pub environments: BTreeSet<String>,
}

impl Starter {
    pub fn write(around: &Surroundings) -> Self {
        let units: Vec<&Unit> =
            around.tree.deployed().map(|it| &*it.unit).filter(|it| it.environment.is_none()).collect();
        let unsaid = par_map(&units, |unit| Unsaid::of(around, unit));
        let all =
            || units.iter().zip(&unsaid).map(|(unit, it)| (path::relative(&around.session.project.dir, &unit.dir), it));
        let mut guesses: BTreeMap<&Guess, Vec<String>> = BTreeMap::new();
        for (unit, unsaid) in all() {
            unsaid.guesses.iter().for_each(|guess| guesses.entry(guess).or_default().push(as_pattern(&unit)));
        }

        let mut parts =
            vec!["# How this tree is run. The blocks are guessed from the names of files, so check them.\n".to_owned()];
        parts.extend(around.tree.faults.iter().filter_map(|fault| Some(format!("{}\n", fault.suggestion.as_ref()?))));
        parts.extend(guesses.iter().map(|(guess, units)| guess.block(units)));
        let mut arguments = Vec::new();
        arguments.extend(unsaid.iter().any(|it| it.needs_workspace).then(|| "workspace = \"\"".to_owned()));
        arguments.extend(
            unsaid.iter().any(|it| it.runs_command).then(|| "run_cmd = { \"PROGRAM ARGUMENT\" = \"\" }".to_owned()),
        );
        let unset: BTreeSet<&Str> = unsaid.iter().flat_map(|it| &it.unset_variables).collect();
        if !unset.is_empty() {
            let entries = unset.iter().map(|name| format!("  {} = \"\"", quote_hcl(name)));
            arguments.extend(["env = {".to_owned()].into_iter().chain(entries).chain(["}".to_owned()]));
        }
        if !arguments.is_empty() {
            let lines: String = arguments.iter().map(|line| format!("#   {line}\n")).collect();
            let head = "# Some units depend on what only you know. Fill in a block for each way that they are run, with no secrets.";
            parts.push(format!("{head}\n# environment \"NAME\" {{\n#   units = [\"*\"]\n{lines}# }}\n"));
        }
        Self { text: parts.join("\n"), environments: guesses.keys().map(|guess| guess.name.clone()).collect() }
    }
}

/// A pattern of `units` that matches this path alone.
fn as_pattern(unit: &str) -> String {
    unit.replace('\\', "\\\\").replace('*', "\\*").replace('%', "\\%")
}

impl Unsaid {
    fn of(around: &Surroundings, unit: &Unit) -> Self {
        let (session, spots) = (around.session, Footprint::of(around, unit).blind_spots);
        let has = |cause| spots.iter().any(|spot| spot.cause == cause);
        let run = &mut Run::new(session.world);
        let deployment = Deployment::load(run, unit);
        let mut guesses = if matches!(unit.kind, UnitKind::Root) {
            Guess::all(run, &session.caches.terraform, &deployment)
        } else {
            Vec::new()
        };
        let address = state::resolve(run, &session.caches.terraform, &deployment).address;
        let has_one_state = guesses.len() > 1 && address.is_some_and(|address| !address.varies());
        let has_own_backends = guesses.windows(2).all(|pair| pair[0].backend_files != pair[1].backend_files);
        for guess in &mut guesses {
            guess.has_workspace = has_one_state && !has_own_backends;
        }
        let unset =
            unit.record.variables.iter().filter(|name| has(BlindSpotCause::Environment) && run.env(name).is_none());
        Self {
            needs_workspace: has(BlindSpotCause::Workspace) && !guesses.iter().any(|guess| guess.has_workspace),
            runs_command: has(BlindSpotCause::Command),
            unset_variables: unset.cloned().collect(),
            guesses,
        }
    }
}

impl Guess {
    fn all(run: &mut Run, caches: &Caches, deployment: &Deployment) -> Vec<Self> {
        let files = deployment.unchosen_files(run).into_iter();
        let files: Vec<_> = files.filter_map(|file| ValuesFile::read(run, caches, deployment, &file)).collect();
        let names: Vec<Vec<&str>> = files.iter().map(|file| file.environment(&files)).collect();
        // A file whose name is the start of another's is shared, as `prod/common.tfvars` is by `prod/eu.tfvars`.
        let is_shared =
            |name: &Vec<&str>| names.iter().any(|other| other.len() > name.len() && other.starts_with(name));
        let guess = |name: &Vec<&str>| {
            let mut own: Vec<_> = names.iter().zip(&files).filter(|(start, _)| name.starts_with(start)).collect();
            own.sort_by_key(|(start, file)| (start.len(), !file.is_common()));
            let paths = |is_backend| {
                let chosen = own.iter().filter(|(_, file)| file.is_backend == is_backend);
                chosen.map(|(_, file)| file.path.clone()).collect()
            };
            let name = if name.is_empty() { "default".to_owned() } else { name.join("-") };
            (name.clone(), Self { name, var_files: paths(false), backend_files: paths(true), has_workspace: false })
        };
        names.iter().filter(|name| !is_shared(name)).map(guess).collect::<BTreeMap<_, _>>().into_values().collect()
    }

    fn block(&self, units: &[String]) -> String {
        let list =
            |items: &[String]| format!("[{}]", items.iter().map(|it| quote_hcl(it)).collect::<Vec<_>>().join(", "));
        let units = match units.len() {
            0..=2 => list(units),
            _ => {
                format!("[\n{}  ]", units.iter().map(|unit| format!("    {},\n", quote_hcl(unit))).collect::<String>())
            }
        };
        let mut arguments = vec![("units", units), ("var_files", list(&self.var_files))];
        arguments.extend((!self.backend_files.is_empty()).then(|| ("backend_files", list(&self.backend_files))));
        arguments.extend(self.has_workspace.then(|| ("workspace", quote_hcl(&self.name))));
        let is_aligned = |value: &str| !value.contains('\n');
        let width = arguments.iter().filter(|(_, it)| is_aligned(it)).map(|(name, _)| name.len()).max().unwrap_or(0);
        let line = |(name, value): &(&str, String)| {
            format!("  {name:width$} = {value}\n", width = if is_aligned(value) { width } else { 0 })
        };
        let lines: String = arguments.iter().map(line).collect();
        format!("environment {} {{\n{lines}}}\n", quote_hcl(&self.name))
    }
}
