//! The trees that benchmarks run on, kept in the cache.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files;
use crate::process::{self, Finish};

/// A unit of every [`standard`] tree.
pub const UNIT: &str = "account-0/us-east-1/dev/cache";

/// The tree of `benches/make_tree.py`.
pub fn standard(units: usize) -> Result<PathBuf> {
    variant(&units.to_string(), units, |_| Ok(()))
}

/// 1,000 units, after an edit to the chart values that a tenth of them hash.
pub fn edited() -> Result<PathBuf> {
    variant("edited", 1000, edit)
}

/// A git work tree that holds [`edited`], with [`standard`] as its packed `HEAD`.
pub fn edited_in_git() -> Result<PathBuf> {
    variant("edited-in-git", 1000, |dir| commit(dir).and_then(|()| edit(dir)))
}

fn commit(dir: &Path) -> Result<()> {
    for step in ["init --quiet", "add --all", "commit --quiet --message=tree", "gc --quiet"] {
        let mut git = process::command("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "gc.auto=0"]);
        git.args(step.split(' ')).env("GIT_CONFIG_GLOBAL", "/dev/null").current_dir(dir).read()?;
    }
    Ok(())
}

/// The trees of `benches/make_fleet.py`.
pub struct Fleet<'a> {
    /// The folder of the module that all units run.
    pub module: &'a Path,
}

impl Fleet<'_> {
    pub fn of(&self, units: usize) -> Result<PathBuf> {
        self.variant(&format!("fleet-{units}"), units, |_| Ok(()))
    }

    /// A git work tree with [`Self::of`] as its packed `HEAD`, in which the first units have since changed a tag.
    pub fn edited(&self, units: usize, edited: usize) -> Result<PathBuf> {
        self.variant(&format!("fleet-{units}-edited-{edited}"), units, |dir| {
            commit(dir)?;
            (0..edited).try_for_each(|number| {
                let file = dir.join(format!("live/vpc-{number}/terragrunt.hcl"));
                files::write(&file, files::read(&file)?.replace(r#"Env = "prod""#, r#"Env = "live""#))
            })
        })
    }

    fn variant(&self, name: &str, units: usize, change: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        generated(name, "make_fleet.py", &[&units.to_string(), &self.module.to_string_lossy()], change)
    }
}

/// 1,000 units that all read one YAML file of 1 MB.
pub fn large_yaml() -> Result<PathBuf> {
    variant("large-yaml", 1000, |dir| {
        let mut yaml = files::read(&dir.join("company.yaml"))? + "teams:\n";
        while yaml.len() < 1_000_000 {
            let id = yaml.len();
            writeln!(yaml, "  team-{id}:\n    budget: {id}\n    regions: [us-east-1, eu-west-1]")?;
        }
        files::write(&dir.join("company.yaml"), yaml)
    })
}

/// 1,000 units, each of which takes an output of the one before.
pub fn chain() -> Result<PathBuf> {
    files::cached("trees/chain", include_str!("trees.rs"), |dir| {
        files::write(&dir.join("unit-0/terragrunt.hcl"), "inputs = {}\n")?;
        (1..1000).try_for_each(|number| {
            let block = format!("config_path = \"../unit-{}\"\n  mock_outputs = {{ id = {number} }}", number - 1);
            let config = format!("dependency \"up\" {{\n  {block}\n}}\ninputs = {{ id = dependency.up.outputs.id }}\n");
            files::write(&dir.join(format!("unit-{number}/terragrunt.hcl")), config)
        })
    })
}

/// Twenty copies of `tree`, side by side.
pub fn twenty_of(tree: &Path) -> Result<PathBuf> {
    files::cached("trees/copies", &tree.canonicalize()?.to_string_lossy(), |dir| {
        (0..20).try_for_each(|number| files::copy_tree(tree, &dir.join(format!("copy-{number}"))))
    })
}

fn edit(dir: &Path) -> Result<()> {
    files::write(&dir.join("modules/cache/values.yaml"), "chart: cache\nreplicas: 2\n")
}

fn variant(name: &str, units: usize, change: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    generated(name, "make_tree.py", &[&units.to_string()], change)
}

fn generated(name: &str, script: &str, args: &[&str], change: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let script = crate::repository().join("benches").join(script);
    let recipe = files::read(&script)? + include_str!("trees.rs") + &args.join(" ");
    files::cached(&format!("trees/{name}"), &recipe, |dir| {
        process::command(process::require("python3", "Python 3")?).arg(&script).arg(dir).args(args).run()?;
        change(dir)
    })
}
