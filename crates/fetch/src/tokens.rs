//! Registry tokens, from where OpenTofu, Terraform and Terragrunt take them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use anyhow::{Context, Result, anyhow};
use serde_json::Value;

/// A token for each host.
#[derive(Default)]
pub struct Tokens(BTreeMap<String, String>);

impl Tokens {
    /// From `TF_TOKEN_host` in `env`, then the CLI configuration and `credentials.tfrc.json`, then
    /// `TG_TF_REGISTRY_TOKEN`, which is for `TG_TF_DEFAULT_REGISTRY_HOST` alone.
    pub fn find(env: &BTreeMap<String, String>) -> Result<Self> {
        let mut tokens = Self::default();
        for (name, token) in env {
            if let Some(host) = name.strip_prefix("TF_TOKEN_") {
                tokens.add(&host.replace("__", "-").replace('_', "."), token);
            }
        }
        for file in files(env) {
            tokens.read(&file).with_context(|| format!("cannot read the credentials in {}", file.display()))?;
        }
        if let Some((host, token)) = env.get("TG_TF_DEFAULT_REGISTRY_HOST").zip(env.get("TG_TF_REGISTRY_TOKEN")) {
            tokens.add(host, token);
        }
        Ok(tokens)
    }

    fn add(&mut self, host: &str, token: &str) {
        if !token.trim().is_empty() {
            self.0.entry(host.to_ascii_lowercase()).or_insert_with(|| token.trim().to_owned());
        }
    }

    fn read(&mut self, file: &Path) -> Result<()> {
        let text = match fs::read_to_string(file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            text => text?,
        };
        let text = text.trim_start_matches('\u{feff}');
        // A parser's message would quote the line, which may hold a token.
        let settings: Option<Value> = serde_json::from_str(text).ok().or_else(|| hcl::from_str(text).ok());
        let settings = settings.ok_or_else(|| anyhow!("it is neither HCL nor JSON"))?;
        for (host, block) in settings["credentials"].as_object().into_iter().flatten() {
            self.add(host, block["token"].as_str().unwrap_or_default());
        }
        Ok(())
    }

    pub(crate) fn hosts(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub(crate) fn of(&self, host: &str) -> Option<&str> {
        self.0.get(host).map(String::as_str)
    }
}

fn files(env: &BTreeMap<String, String>) -> Vec<PathBuf> {
    let within = |variable: &str, names: &[&str]| {
        let folder = env.get(variable).filter(|folder| !folder.is_empty());
        folder.iter().flat_map(|folder| names.iter().map(move |name| Path::new(folder).join(name))).collect::<Vec<_>>()
    };
    match env.get("TF_CLI_CONFIG_FILE").filter(|file| !file.is_empty()) {
        Some(file) => vec![file.into()],
        None => [
            within("HOME", &[".tofurc", ".terraformrc", ".terraform.d/credentials.tfrc.json"]),
            within("XDG_CONFIG_HOME", &["opentofu/tofurc", "opentofu/credentials.tfrc.json"]),
            within("APPDATA", &["tofu.rc", "terraform.rc", "terraform.d/credentials.tfrc.json"]),
        ]
        .concat(),
    }
}

impl fmt::Debug for Tokens {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.hosts()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_environment_wins_over_the_files() {
        let home = tempfile::tempdir().unwrap();
        let settings = "\u{feff}credentials \"a-b.example\" { token = \"file\" }\r\ncredentials \"c.example\" {\r\n  token = \"c\"\r\n}";
        fs::write(home.path().join(".terraformrc"), settings).unwrap();
        fs::create_dir(home.path().join(".terraform.d")).unwrap();
        let json = r#"{"credentials": {"D.example:8443": {"token": "d"}}}"#;
        fs::write(home.path().join(".terraform.d/credentials.tfrc.json"), json).unwrap();
        let env =
            [("HOME", home.path().to_str().unwrap()), ("TF_TOKEN_a__b_example", "a"), ("TG_TF_REGISTRY_TOKEN", "x")];
        let tokens = Tokens::find(&env.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect());
        let found: Vec<String> = tokens.unwrap().0.iter().map(|(host, token)| format!("{host}={token}")).collect();
        assert_eq!(found, ["a-b.example=a", "c.example=c", "d.example:8443=d"]);
    }
}
