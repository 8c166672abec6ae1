//! What Terragrunt's own settings do to a unit: which file it has, which source it runs, and where.

use super::Config;
use crate::sources::Source;
use crate::value::{Str, Value};
use crate::vfs::path;
use crate::world::{Run, Setting};

/// The name that `TG_CONFIG` gives to the files of units.
pub(crate) fn config_name(run: &Run) -> Option<Str> {
    Some(path::name(run.setting(Setting::Config)?.as_text()?).into())
}

impl Config {
    /// The source of the unit in `dir`, once `TG_SOURCE` and `TG_SOURCE_MAP` have had their say.
    pub fn effective_source(&self, run: &Run, dir: &str) -> Option<Value> {
        let written = self.source.clone().filter(|source| !source.is_null() && source.as_text() != Some(""));
        let replacement = run.setting(Setting::Source);
        // A unit that is run alone takes it whole, and under `--all` each keeps the folder inside its package.
        if let Some(whole) = replacement.clone().filter(|_| dir == run.world.setup.dir) {
            return Some(whole);
        }
        let Some(source) = written.as_ref().and_then(Value::as_text).map(Source::parse) else { return written };
        let mapped = || {
            let pairs = run.setting_pairs(Setting::SourceMap);
            pairs.into_iter().find(|(package, _)| package == source.package).map(|(_, folder)| folder)
        };
        let Some(package) = replacement.or_else(mapped) else { return written };
        let Some(other) = package.as_text().map(Source::parse) else { return written };
        let subdir = match source.subdir {
            "" => path::name(source.package).split('.').next().unwrap_or_default(),
            subdir => subdir,
        };
        let top = other.local_path().map_or(other.package.to_owned(), |it| path::resolve(&run.world.setup.dir, it));
        // The unit's own `ref` goes with the address that is replaced.
        let query = if other.query.is_empty() { String::new() } else { format!("?{}", other.query) };
        let inside = [other.subdir, subdir].into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join("/");
        Some(Value::from(format!("{top}//{inside}{query}")).standing_for(&package))
    }

    /// The absolute folder in which the working copy of the unit in `dir` is made, unless that is the usual one.
    pub fn download_dir(&self, run: &Run, dir: &str) -> Option<Value> {
        let of_file = || self.setting("download_dir").filter(|it| it.as_text() != Some("")).cloned();
        let (base, written) = match run.setting(Setting::DownloadDir) {
            Some(setting) => (run.world.setup.dir.as_str(), setting),
            None => (dir, of_file()?),
        };
        let absolute = written.as_text().map(|text| Value::from(path::resolve(base, text)).standing_for(&written));
        Some(absolute.unwrap_or(written))
    }
}
