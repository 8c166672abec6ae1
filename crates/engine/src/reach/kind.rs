//! The kinds of file that a reach can want, told by their names.

use serde::{Deserialize, Serialize};

use crate::vfs::path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    /// Every file, byte for byte, since the configuration names it.
    Named,
    /// What a program might read: all but documentation, the repository's own upkeep, modules and units.
    Data,
    /// Configuration in any of the tools' languages.
    Code,
    /// The files of modules.
    Module,
    /// Terragrunt files whose locals are read by name.
    Config,
    /// Variable files and backend files.
    Variables,
    /// No file, but the units in these folders, as dependencies.
    Unit,
}

impl Kind {
    /// `file` is a path from where the reach starts.
    pub fn includes(self, file: &str) -> bool {
        let name = path::name(file);
        match self {
            Self::Named => true,
            Self::Data => !is_documentation(file) && !is_upkeep(file) && !is_module_file(name) && !is_unit_file(name),
            Self::Code => is_code(name) && !is_upkeep(file),
            Self::Module => is_module_file(name),
            Self::Config => without_json(name).ends_with(".hcl") && !is_upkeep(file),
            Self::Variables => is_variable_file(name) || is_backend_file(file),
            Self::Unit => false,
        }
    }

    /// Globs for the names of all its files, or none if it has no typical names.
    pub fn name_globs(self) -> &'static [&'static str] {
        match self {
            Self::Named | Self::Data | Self::Unit => &[],
            Self::Code => &["*.hcl", "*.hcl.json", "*.tf*", "*.tofu*"],
            Self::Module => &["*.tf", "*.tf.json", "*.tofu*"],
            Self::Config => &["*.hcl", "*.hcl.json"],
            Self::Variables => {
                &["*.backend", "*.cfg", "*.conf", "*.config", "*.hcl", "*.ini", "*.tfbackend", "*.tfvars*"]
            }
        }
    }
}

fn without_json(name: &str) -> &str {
    name.strip_suffix(".json").unwrap_or(name)
}

fn extension(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub(crate) fn is_module_file(name: &str) -> bool {
    matches!(extension(without_json(name)), "tf" | "tofu")
}

pub(crate) fn is_variable_file(name: &str) -> bool {
    extension(without_json(name)) == "tfvars"
}

/// Whether the file is written in HCL or in its JSON form.
pub(crate) fn is_code(name: &str) -> bool {
    matches!(extension(without_json(name)), "tf" | "tofu" | "hcl" | "tfvars" | "tfbackend")
}

pub(crate) fn is_unit_file(name: &str) -> bool {
    matches!(without_json(name), "terragrunt.hcl" | "terragrunt.stack.hcl")
}

fn is_backend_file(file: &str) -> bool {
    let name = path::name(file);
    match extension(name) {
        "backend" | "cfg" | "conf" | "config" | "ini" | "tfbackend" => true,
        "hcl" => {
            !is_upkeep(file) && !is_unit_file(name) && !name.ends_with(".pkr.hcl") && !name.ends_with(".nomad.hcl")
        }
        _ => false,
    }
}

/// Whether this is what a folder says about itself.
pub(crate) fn is_about_folder(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let stem = name.strip_suffix(".txt").or(name.strip_suffix(".md")).unwrap_or(&name);
    matches!(stem, "readme" | "license" | "licence" | "notice" | "changelog" | "authors" | "contributing")
}

fn is_documentation(file: &str) -> bool {
    let name = path::name(file).to_ascii_lowercase();
    matches!(extension(&name), "md" | "mdx" | "markdown" | "rst" | "adoc" | "drawio" | "example")
        || is_about_folder(&name)
        || file.starts_with("doc/")
        || file.starts_with("docs/")
}

/// CI workflows, the settings of git, editors and linters, tests of modules, and what the tools leave behind.
fn is_upkeep(file: &str) -> bool {
    const FOLDERS: [&str; 9] =
        [".buildkite", ".circleci", ".devcontainer", ".forgejo", ".gitea", ".github", ".gitlab", ".idea", ".vscode"];
    const FILES: [&str; 20] = [
        ".drone.yml",
        ".editorconfig",
        ".gitattributes",
        ".gitignore",
        ".gitmodules",
        ".pre-commit-config.yaml",
        ".terraform-docs.yml",
        ".terraform.lock.hcl",
        ".tflint.hcl",
        ".travis.yml",
        "CODEOWNERS",
        "Jenkinsfile",
        "atlantis.yaml",
        "azure-pipelines.yml",
        "bitbucket-pipelines.yml",
        "gruntle.hcl",
        "mkdocs.yml",
        "renovate.json",
        "terraform.tfstate",
        "terraform.tfstate.backup",
    ];
    let name = path::name(file);
    FILES.contains(&name)
        || [".gitlab-ci.yml", ".tftest.hcl", ".tofutest.hcl", ".tfmock.hcl"].iter().any(|end| name.ends_with(end))
        || file.split('/').any(|folder| FOLDERS.contains(&folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_is_what_a_program_might_read() {
        for file in ["src/main.py", "Dockerfile", "requirements.txt", "src/.settings", "policy.hcl", "docs.json"] {
            assert!(Kind::Data.includes(file), "{file}");
        }
        for file in ["a/README.md", "LICENSE", "docs/a.png", ".github/workflows/a.yml", "main.tf", "a/terragrunt.hcl"] {
            assert!(!Kind::Data.includes(file), "{file}");
        }
    }

    #[test]
    fn backend_files_count_as_variable_files() {
        for file in ["prod.tfvars", "a.tfvars.json", "s3.tfbackend", "prod.hcl", "backend.ini", "backends/prod.conf"] {
            assert!(Kind::Variables.includes(file), "{file}");
        }
        for file in ["backend.tf", "image.pkr.hcl", ".terraform.lock.hcl", "a.tftest.hcl", "terraform.tfvars.example"] {
            assert!(!Kind::Variables.includes(file), "{file}");
        }
    }
}
