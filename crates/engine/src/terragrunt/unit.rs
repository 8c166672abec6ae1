//! The configuration of a unit, of several at once, or of a file that is read.

use std::sync::Arc;

use super::Invocation;
use super::config::Config;
use super::file::File;
use super::stack::Autoinclude;
use super::stages::{Inspect, Loaded, Purpose, Stages};
use crate::diagnostic::{Anchor, Fault, FileId, Result};
use crate::value::Value;
use crate::world::Run;

/// A unit that is about to be evaluated, on a run of its own.
pub(crate) struct UnitFile<'a, 'w> {
    pub run: &'a mut Run<'w>,
    pub invocation: Invocation<'a>,
    pub id: FileId,
    /// As [`File::load_for_one`] gave it.
    pub file: &'a Result<Arc<File>>,
}

/// As [`Invocation::unit`] for each. All go through one stage before any starts on the next: siblings take the same way
/// through their includes, which the processor then predicts.
#[expect(clippy::vec_box, reason = "each is kept in its box")]
pub(crate) fn evaluate_units(units: &mut [UnitFile]) -> Vec<Box<Config>> {
    let open = |UnitFile { run, invocation, file, .. }: &mut UnitFile| {
        Ok((file.clone()?, Autoinclude::of_unit(run, *invocation)?))
    };
    let opened: Vec<Result<_>> = units.iter_mut().map(open).collect();
    let (mut runs, mut loaded) = (Vec::with_capacity(units.len()), Vec::with_capacity(units.len()));
    for (UnitFile { run, invocation, id, .. }, opened) in units.iter_mut().zip(&opened) {
        if let Ok((file, autoinclude)) = opened {
            let path = run.world.files.path(*id);
            loaded.push(Loaded::new(run, *invocation, path, file, Purpose::Unit(autoinclude.as_deref())));
            runs.push(&mut **run);
        }
    }
    let mut all: Vec<Stages> = loaded.iter().zip(&mut runs).map(|(it, run)| it.start(run)).collect();
    for stage in Stages::MIDDLE {
        all.iter_mut().zip(&mut runs).for_each(|(it, run)| stage(it, run));
    }
    let own: Vec<_> = all.iter_mut().zip(&mut runs).map(|(it, run)| it.decode(run, &mut |_, _| ())).collect();
    let merged: Vec<_> = all.iter_mut().zip(runs).zip(own).map(|((it, run), own)| it.merge(run, own)).collect();

    let mut merged = merged.into_iter();
    let config = |(unit, opened): (&mut UnitFile, &Result<_>)| match opened {
        Ok(_) => merged.next().unwrap_or_default(),
        Err(fault) => stopped(unit.run, unit.id, Fault::clone(fault)),
    };
    units.iter_mut().zip(&opened).map(config).collect()
}

/// What stands for the configuration in a file that cannot be loaded.
fn stopped(run: &mut Run, id: FileId, fault: Fault) -> Box<Config> {
    let fault = fault.at(Anchor::File(id).span(Default::default()));
    run.report(fault.clone());
    Box::new(Config { is_partial: true, early_fault: Some(fault), inputs: Some(Value::failed()), ..Config::default() })
}

impl Invocation<'_> {
    /// The merged configuration of the unit whose file is `id`, as [`File::load_for_one`] gave it. Faults are reported,
    /// and the rest goes on. `inspect` is called with the scope of the unit's `inputs`.
    pub fn unit(self, run: &mut Run, id: FileId, file: Result<Arc<File>>, inspect: Inspect) -> Box<Config> {
        let path = run.world.files.path(id);
        let config = file.and_then(|file| {
            let autoinclude = Autoinclude::of_unit(run, self)?;
            Ok(self.evaluate(run, path, &file, Purpose::Unit(autoinclude.as_deref()), inspect))
        });
        config.unwrap_or_else(|fault| stopped(run, id, fault))
    }

    /// The result of `read_terragrunt_config` for a unit-like file.
    pub(super) fn read(self, run: &mut Run, path: &str) -> Result<Value> {
        run.strictly(|run| self.read_in_part(run, path))
    }

    /// As [`Self::read`], but errors are reported and the rest of the file keeps its value.
    pub(super) fn read_in_part(self, run: &mut Run, path: &str) -> Result<Value> {
        const STEPS_FOR_A_FILE: u64 = 128;
        run.spend(STEPS_FOR_A_FILE)?;
        let file = File::load(run, self.caches, path)?;
        Ok(self.evaluate(run, path, &file, Purpose::Read, &mut |_, _| ()).to_value_with_outputs())
    }

    pub(super) fn evaluate(
        self,
        run: &mut Run,
        path: &str,
        file: &File,
        purpose: Purpose,
        inspect: Inspect,
    ) -> Box<Config> {
        let loaded = Loaded::new(run, self, path, file, purpose);
        let mut stages = loaded.start(run);
        Stages::MIDDLE.into_iter().for_each(|stage| stage(&mut stages, run));
        let own = stages.decode(run, inspect);
        stages.merge(run, own)
    }
}
