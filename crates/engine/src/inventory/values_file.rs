//! A variable file or backend file of a root module, and the environment that its path suggests.

use crate::footprint::parse_code;
use crate::syntax::ExprKind;
use crate::terraform::Caches;
use crate::tree::{Deployment, is_backend_file};
use crate::value::Str;
use crate::vfs::path;
use crate::world::Run;

/// Words in the names of files and folders that say what a file is, and not which environment it is for.
const PLAIN_WORDS: &str = "all auto azurerm backend backends common conf config configs env environment environments envs \
                           gcs global s3 shared terraform tfvars values variables vars";
const SAMPLE_WORDS: [&str; 5] = ["example", "examples", "sample", "template", "tests"];

pub(super) struct ValuesFile {
    /// From the root module.
    pub path: String,
    pub is_backend: bool,
    /// What it sets.
    keys: Vec<Str>,
    /// The telling words of its folder and of its name; empty if there are none.
    folder: String,
    stem: String,
}

impl ValuesFile {
    /// None for a sample, and for what the tool could not load: wrapper scripts keep their own settings under the same
    /// names, and a file that git ignores is not there for others.
    pub fn read(run: &mut Run, caches: &Caches, deployment: &Deployment, file: &str) -> Option<Self> {
        let path = path::relative(&deployment.unit.dir, file);
        let body = parse_code(run.world, run.read(file).ok().filter(|it| !run.world.is_private(it.file))?)?;
        if path.split(['/', '.', '-', '_']).any(|word| SAMPLE_WORDS.contains(&word))
            || body.attributes.iter().any(|it| matches!(it.value.kind, ExprKind::Reference(..)))
        {
            return None;
        }
        let keys: Vec<Str> = body.attributes.iter().map(|it| it.name.clone()).collect();
        let module = deployment.visible_module(run, caches);
        let sets_variables = path.contains(".tfvars") && keys.iter().all(|key| module.variable(key).is_some());
        let [folder, stem] = telling_words(&path);
        Some(Self { is_backend: is_backend_file(&path) && !sets_variables, path, keys, folder, stem })
    }

    /// The parts of the name of its environment; none if all environments share it. A folder is one environment, unless
    /// two of `all` in it set the same thing.
    pub fn environment(&self, all: &[Self]) -> Vec<&str> {
        let named = || all.iter().filter(|it| it.folder == self.folder && !it.is_common());
        let is_split = self.folder.is_empty() || named().any(|one| named().any(|other| one.is_rival_of(other)));
        let parts = [self.folder.as_str(), if is_split { &self.stem } else { "" }];
        parts.into_iter().filter(|part| !part.is_empty()).collect()
    }

    /// Whether its name is one such as `common.tfvars`, which the files beside it override.
    pub fn is_common(&self) -> bool {
        self.stem.is_empty()
    }

    fn is_rival_of(&self, other: &Self) -> bool {
        self.stem != other.stem
            && self.is_backend == other.is_backend
            && self.keys.iter().any(|it| other.keys.contains(it))
    }
}

/// Those of the folder and of the name of a file.
fn telling_words(relative: &str) -> [String; 2] {
    let (folder, file) = relative.rsplit_once('/').unwrap_or(("", relative));
    let stem = file.trim_end_matches(".json").rsplit_once('.').map_or(file, |(stem, _)| stem);
    let is_telling = |word: &&str| !word.is_empty() && !PLAIN_WORDS.split_whitespace().any(|plain| plain == *word);
    [folder, stem].map(|text| {
        text.split(|each: char| !each.is_ascii_alphanumeric()).filter(is_telling).collect::<Vec<_>>().join("-")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_words_for_an_environment_are_kept() {
        for file in ["prod.tfvars", "envs/prod.tfvars.json", "backend-prod.hcl", "prod.s3.tfbackend"] {
            assert_eq!(telling_words(file), ["", "prod"], "{file}");
        }
        assert_eq!(telling_words("env/weu-prod01/terraform.tfvars"), ["weu-prod01", ""]);
        assert_eq!(telling_words("vars/common.tfvars"), ["", ""]);
    }
}
