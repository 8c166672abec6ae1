//! A unit's module, evaluated once for all the operations that ask about it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Deployment, Session, UnitKey, UnitKind};
use crate::files::Changes;
use crate::sources::package_around;
use crate::terraform::{Applied, Detail, Evaluation, Module};
use crate::value::{Masking, Value};
use crate::workdir::Visits;
use crate::world::{Memo, Record, Run};

/// What a unit's module comes to after an apply, with all that it was evaluated from besides the files that it read.
struct UnitModel {
    module: Module,
    /// As [`Deployment::inputs`] gives them.
    inputs: Value,
    masking: Masking,
    evaluation: Arc<Evaluation>,
    visits: Visits,
    /// Nothing in it depends on where the tree is.
    is_portable: bool,
    _room: Room,
}

/// The models that are kept. Once they fill their room, any others are evaluated each time.
#[derive(Clone)]
pub(crate) struct Models {
    kept: Memo<UnitKey, Arc<UnitModel>>,
    /// In bytes. All views of a tree count together.
    used: Arc<AtomicUsize>,
    room: usize,
}

/// The bytes that one model takes, until it is dropped.
struct Room(Arc<AtomicUsize>, usize);

impl Drop for Room {
    fn drop(&mut self) {
        self.0.fetch_sub(self.1, Ordering::Relaxed);
    }
}

impl Default for Models {
    fn default() -> Self {
        Self { kept: Memo::default(), used: Arc::default(), room: 128 << 20 }
    }
}

impl Models {
    pub fn set_room(&mut self, bytes: usize) {
        self.room = bytes;
    }

    pub fn forget(&mut self, changes: &Changes) {
        self.kept.forget(changes);
    }

    pub fn retain(&mut self, holds: &dyn Fn(&Record) -> bool) {
        self.kept.retain(holds);
    }

    /// Those that mean the same wherever the tree is, and whose record `holds` there.
    pub fn portable(&self, holds: &dyn Fn(&Record) -> bool) -> Self {
        let mut portable = self.clone();
        portable.kept.retain_values(|model| model.is_portable);
        portable.retain(holds);
        portable
    }

    fn take_room(&self, bytes: usize) -> Room {
        self.used.fetch_add(bytes, Ordering::Relaxed);
        Room(self.used.clone(), bytes)
    }
}

impl Deployment<'_> {
    /// The module as an apply leaves it, with at least this `detail`. Its reads and faults go to `run`.
    pub fn model(&self, run: &mut Run, session: &Session, detail: Detail, masking: Masking) -> Arc<Evaluation> {
        let caches = &session.caches.terraform;
        let kept = self.kept_model(run, session, masking);
        let described = match detail {
            Detail::Values | Detail::Feeds | Detail::Scopes => kept,
            Detail::Settings | Detail::Reach => {
                kept.and_then(|it| self.with_settings(run, caches, &it, masking)).map(Arc::new)
            }
        };
        described.unwrap_or_else(|| Arc::new(self.evaluate(run, caches, detail, masking, &mut Applied)))
    }

    /// None if there is none and no room for it.
    fn kept_model(&self, run: &mut Run, session: &Session, masking: Masking) -> Option<Arc<Evaluation>> {
        let (caches, models, key) = (&session.caches.terraform, &session.caches.models, self.unit.key());
        let has_room = models.used.load(Ordering::Relaxed) < models.room;
        let is_ordinary = !run.is_open && run.outputs.is_none() && run.trace.is_none() && run.watch.is_none();
        if !is_ordinary || run.ambiguous.is_some() || !(has_room || models.kept.has(&key)) {
            return None;
        }
        self.unit.enter(run);
        let (module, inputs) = (self.visible_module(run, caches), self.inputs(run, caches));
        let serves = |model: &Arc<UnitModel>| {
            (model.masking == masking || !model.evaluation.has_marked_keys)
                && model.module.has_files_of(module, self.folder())
                && model.inputs.is_interchangeable(&inputs)
                && self.folder().suits(&model.visits)
        };
        let has_gap = run.record.has_gap();
        let model = match run.recall(&models.kept, &key, serves) {
            Some(model) => model,
            None if !has_room => return None,
            None => run.remember(&models.kept, key, serves, |run| {
                run.record.follows_gap = has_gap;
                let evaluate = || self.evaluate(run, caches, Detail::Scopes, masking, &mut Applied);
                let (evaluation, visits) = self.folder().watch(evaluate);
                // Errors are tried again without the defaults, on a run whose reads are not recorded.
                let is_root = matches!(self.unit.kind, UnitKind::Root);
                if self.needs_more_than_defaults.get() || (is_root && run.record.has_errors()) {
                    run.keep_private();
                }
                let is_portable = visits.is_portable() && is_portable(&run.record);
                let _room = models.take_room(evaluation.size());
                let (module, inputs, evaluation) = (module.clone(), inputs.clone(), Arc::new(evaluation));
                Arc::new(UnitModel { module, inputs, masking, evaluation, visits, is_portable, _room })
            }),
        };
        self.folder().repeat(&model.visits);
        Some(model.evaluation.clone())
    }
}

/// Whether a record holds no absolute path of the tree.
fn is_portable(record: &Record) -> bool {
    let mut packages = record.packages.iter().filter_map(|lookup| lookup.found.as_ref());
    !record.asks_outside
        && record.blind_spots.iter().all(|spot| spot.reach.is_empty())
        && packages.all(|(_, package)| package_around(&package.dir).is_some())
}
