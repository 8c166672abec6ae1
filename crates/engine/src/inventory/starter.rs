//! A first `gruntle.hcl`, made from what the files leave unsaid.

use std::collections::{BTreeMap, BTreeSet};

use crate::footprint::{Footprint, Surroundings, parse_code};
use crate::reach::BlindSpotCause;
use crate::state;
use crate::syntax::ExprKind;
use crate::threads::par_map;
use crate::tree::{Deployment, Unit, UnitKind, is_backend_file};
use crate::value::{Str, quote_hcl};
use crate::vfs::path;
use crate::world::Run;

/// Words in the names of files and folders that say what a file is, and not which environment it is for.
const PLAIN_WORDS: &str = "all auto azurerm backend backends common conf config configs env environment environments envs \
                           gcs global s3 shared terraform tfvars values variables vars";
const SAMPLE_WORDS: [&str; 4] = ["example", "examples", "sample", "template"];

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
        let mut guesses = if matches!(unit.kind, UnitKind::Root) { Guess::all(run, &deployment) } else { Vec::new() };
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
    fn all(run: &mut Run, deployment: &Deployment) -> Vec<Self> {
        let (mut shared, mut named) = (Self { name: "default".to_owned(), ..Self::default() }, BTreeMap::new());
        for file in deployment.unchosen_files(run).iter().filter(|file| holds_values(run, file)) {
            let relative = path::relative(&deployment.unit.dir, file);
            if relative.split(['/', '.', '-', '_']).any(|word| SAMPLE_WORDS.contains(&word)) {
                continue;
            }
            let guess =
                environment_of(&relative).map_or(&mut shared, |name| named.entry(name).or_insert_with(Self::default));
            if is_backend_file(&relative) { &mut guess.backend_files } else { &mut guess.var_files }.push(relative);
        }
        if named.is_empty() {
            return Vec::from_iter((shared.var_files.len() + shared.backend_files.len() > 0).then_some(shared));
        }
        let with_shared = |(name, own): (String, Self)| Self {
            name,
            var_files: [&shared.var_files[..], &own.var_files].concat(),
            backend_files: [&shared.backend_files[..], &own.backend_files].concat(),
            has_workspace: false,
        };
        named.into_iter().map(with_shared).collect()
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

/// Whether the tool could load the file. Wrapper scripts keep their own settings under the same names, and a file that
/// git ignores is not there for others.
fn holds_values(run: &mut Run, file: &str) -> bool {
    let content = run.read(file).ok().filter(|content| !run.world.is_private(content.file));
    let body = content.and_then(|content| parse_code(run.world, content));
    body.is_some_and(|body| !body.attributes.iter().any(|it| matches!(it.value.kind, ExprKind::Reference(..))))
}

/// The name that a path from a root module suggests. None for a file that all environments share.
fn environment_of(relative: &str) -> Option<String> {
    let (folder, file) = relative.rsplit_once('/').unwrap_or(("", relative));
    let stem = file.trim_end_matches(".json").rsplit_once('.').map_or(file, |(stem, _)| stem);
    let is_telling = |word: &&str| !word.is_empty() && !PLAIN_WORDS.split_whitespace().any(|plain| plain == *word);
    let name = |text: &str| {
        let words = text.split(|each: char| !each.is_ascii_alphanumeric()).filter(is_telling);
        Some(words.collect::<Vec<_>>().join("-")).filter(|name| !name.is_empty())
    };
    name(folder).or_else(|| name(stem))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_for_the_environment_in_its_path() {
        for file in
            ["prod.tfvars", "envs/prod.tfvars.json", "env/prod/app.tfvars", "backend-prod.hcl", "prod.s3.tfbackend"]
        {
            assert_eq!(environment_of(file).as_deref(), Some("prod"), "{file}");
        }
        assert_eq!(environment_of("env/weu-prod01/terraform.tfvars").as_deref(), Some("weu-prod01"));
        assert_eq!([environment_of("vars/common.tfvars"), environment_of("backend.hcl")], [None, None]);
    }
}
