//! Terragrunt's own settings, which it takes from environment variables.

use super::Run;
use crate::host::Setup;
use crate::value::{Marks, Value};

#[derive(Clone, Copy)]
pub(crate) enum Setting {
    Config,
    DownloadDir,
    ExcludeDir,
    Feature,
    Source,
    SourceMap,
    ToolPath,
}

impl Setting {
    const ALL: [Self; 7] = [
        Self::Config,
        Self::DownloadDir,
        Self::ExcludeDir,
        Self::Feature,
        Self::Source,
        Self::SourceMap,
        Self::ToolPath,
    ];

    /// Its variable, and then the older name of that.
    pub fn names(self) -> [&'static str; 2] {
        match self {
            Self::Config => ["TG_CONFIG", "TERRAGRUNT_CONFIG"],
            Self::DownloadDir => ["TG_DOWNLOAD_DIR", "TERRAGRUNT_DOWNLOAD"],
            Self::ExcludeDir => ["TG_QUEUE_EXCLUDE_DIR", "TERRAGRUNT_EXCLUDE_DIR"],
            Self::Feature => ["TG_FEATURE", "TERRAGRUNT_FEATURE"],
            Self::Source => ["TG_SOURCE", "TERRAGRUNT_SOURCE"],
            Self::SourceMap => ["TG_SOURCE_MAP", "TERRAGRUNT_SOURCE_MAP"],
            Self::ToolPath => ["TG_TF_PATH", "TERRAGRUNT_TFPATH"],
        }
    }

    /// Whether `setup` may hold any setting. Few do, and each unit asks for each of them.
    pub fn is_any_in(setup: &Setup) -> bool {
        Self::ALL.into_iter().flat_map(Self::names).any(|name| setup.env.contains_key(name))
    }

    /// Rewrites the absolute paths in the settings of `setup`.
    pub fn move_paths(setup: &mut Setup, moved: impl Fn(&str) -> String) {
        let item = |item: &str| {
            let (key, target) = item.split_at(item.find("=/").map_or(0, |equals| equals + 1));
            let (folder, subdir) = target.split_at(target.find("//").unwrap_or(target.len()));
            if folder.starts_with('/') { [key, &moved(folder), subdir].concat() } else { item.to_owned() }
        };
        for name in [Self::DownloadDir, Self::ExcludeDir, Self::Source, Self::SourceMap].map(Self::names).concat() {
            if let Some(text) = setup.env.get_mut(name) {
                *text = text.split(',').map(item).collect::<Vec<_>>().join(",");
            }
        }
    }
}

impl Run<'_> {
    /// A setting that is not empty. The host is not asked, since every unit would ask it for each of them.
    pub fn setting(&self, setting: Setting) -> Option<Value> {
        if self.environment.is_none() && !self.world.has_settings {
            return None;
        }
        let names = setting.names();
        let of_block = self.environment.iter().flat_map(|it| names.iter().filter_map(|name| it.variables.get(name)));
        let of_shell = names.iter().filter_map(|name| self.world.setup.env.get(*name));
        let of_shell = of_shell.map(|text| Value::from(text.as_str()).with_marks(Marks::ENVIRONMENT));
        of_block.cloned().chain(of_shell).find(|value| value.as_text() != Some(""))
    }

    /// The `KEY=VALUE` pairs of a setting, which commas separate.
    pub fn setting_pairs(&self, setting: Setting) -> Vec<(crate::value::Str, Value)> {
        let Some(whole) = self.setting(setting) else { return Vec::new() };
        let pairs = whole.as_text().unwrap_or_default().split(',').filter_map(|pair| pair.split_once('='));
        pairs.map(|(key, value)| (key.trim().into(), Value::from(value.trim()).standing_for(&whole))).collect()
    }
}
