//! Expressions that are asked about outside any unit.

use crate::diagnostic::{Result, codes, fault};
use crate::eval::Scope;
use crate::functions::Dialect;
use crate::syntax::Step;
use crate::terraform::is_config_file;
use crate::terragrunt::{UNIT_FILES, is_legacy_unit};
use crate::tree::Session;
use crate::value::{Str, Value};
use crate::world::Run;

/// OpenTofu's functions, and no names.
pub(crate) struct NoUnit<'a> {
    pub dir: &'a str,
}

impl Scope for NoUnit<'_> {
    fn dialect(&self) -> Dialect {
        Dialect::Tofu
    }

    fn base_dir(&self) -> &str {
        self.dir
    }

    fn resolve(&self, _: &mut Run, root: &Str, _: &[Step]) -> Result<(Value, usize)> {
        let fault = fault!(codes::UNDEFINED_NAME, "there is no variable called `{root}` outside a unit");
        Err(fault.help("name the unit to evaluate in".to_owned()))
    }
}

/// Whether `dir` holds what a unit would, which spares a search of everything below it when it does not.
pub(crate) fn is_unit_folder(session: &Session, dir: &str) -> bool {
    let run = &mut Run::new(session.world);
    let makes_unit = |name: &str| {
        UNIT_FILES.contains(&name)
            || is_config_file(name, session.world.setup.tool)
            || session.project.layers.as_ref().is_some_and(|layers| layers.unit_file == name)
    };
    run.list(dir).is_ok_and(|entries| entries.iter().any(|(name, _)| makes_unit(name))) || is_legacy_unit(run, dir)
}
