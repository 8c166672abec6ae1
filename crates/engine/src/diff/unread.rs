//! The edited files that no unit reads, and the units that they may belong to all the same.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;

use super::Hit;
use super::edits::{Depth, Edit, Edits, OldSide};
use crate::footprint::{Footprint, Surroundings, parse_code};
use crate::reach::{BlindSpotCause, is_code, is_module_file};
use crate::vfs::path;
use crate::world::Run;

impl Edits {
    /// Notes the edited files that a unit of either version reads or may read.
    pub(super) fn note_reader(&self, around: &Surroundings, footprint: &Footprint) {
        if matches!(self.earlier, OldSide::Digests(_)) {
            return;
        }
        let note = |edit: &Edit| edit.is_read.store(true, Ordering::Relaxed);
        footprint
            .reads
            .files
            .iter()
            .chain(&footprint.reads.absent)
            .chain(&footprint.reads.ways)
            .filter_map(|file| self.find(file))
            .for_each(note);
        for reach in footprint.reaches() {
            let mut unread =
                self.starting_with(reach.prefix()).filter(|it| !it.is_read.load(Ordering::Relaxed)).peekable();
            if unread.peek().is_some() {
                let is_reached = around.in_reach(reach, &footprint.reads);
                unread.filter(|edit| is_reached(&edit.path)).for_each(note);
            }
            self.closed_folder(reach).into_iter().for_each(note);
        }
    }

    /// Whether a folder is in the evaluated one, and not among modules, examples or tests.
    fn may_be_deployed(&self, dir: &str) -> bool {
        const NOT_DEPLOYED: [&str; 8] =
            ["example", "examples", "fixtures", "module", "modules", "templates", "test", "tests"];
        let is_aside = |name: &str| name.starts_with('.') || NOT_DEPLOYED.contains(&name.trim_start_matches('_'));
        path::strip(dir, &self.world.setup.dir).is_some_and(|rest| !rest.split('/').any(is_aside))
    }

    /// The folders in which the change may reach units that neither version lists, each with its edited files.
    /// `closed` are those that the new version cannot search.
    pub(super) fn hidden_units<'a>(&'a self, closed: &'a [String]) -> BTreeMap<&'a str, Hit> {
        let mut hidden = BTreeMap::<&str, Hit>::new();
        let mut add = |dir: &'a str, cause, edit: &Edit| {
            hidden.entry(dir).or_insert_with(|| Hit::new(cause)).files.push(self.world.display(&edit.path));
        };
        let edits = || self.edits.iter().filter(|_| matches!(self.earlier, OldSide::Files(_)));
        for edit in edits().filter(|edit| !edit.is_read.load(Ordering::Relaxed)) {
            let dir = path::dir(&edit.path);
            if is_module_file(&edit.path) && self.may_be_deployed(dir) && self.depth(edit) == Depth::Meaning {
                if self.unreadable_in(dir).is_some() {
                    add(dir, BlindSpotCause::UnlistedUnits, edit);
                } else if self.has_provider(dir) {
                    add(dir, BlindSpotCause::NoBackend, edit);
                }
            } else if self.may_be_deployed(&edit.path) && self.is_folder(edit) {
                add(&edit.path, BlindSpotCause::UnlistedUnits, edit);
            }
        }
        // Units take their shared configuration from the folders above them.
        for dir in closed.iter().filter(|dir| self.may_be_deployed(dir)) {
            let is_above = |edit: &&Edit| path::is_within(dir, path::dir(&edit.path));
            let shared = edits().filter(is_above).filter(|edit| is_code(&edit.path) && !is_module_file(&edit.path));
            shared
                .filter(|it| self.depth(it) >= Depth::Names)
                .for_each(|it| add(dir, BlindSpotCause::UnlistedUnits, it));
        }
        hidden
    }

    fn has_provider(&self, dir: &str) -> bool {
        let run = &mut Run::new(&self.world);
        run.list(dir).into_iter().flatten().filter(|(name, _)| is_module_file(name)).any(|(name, _)| {
            let body = run.read(&path::child(dir, name)).ok().and_then(|content| parse_code(&self.world, content));
            body.is_some_and(|body| body.blocks_of("provider").next().is_some())
        })
    }

    /// The edited files that no unit reads, as answers show them. A snapshot does not tell.
    pub fn unread(&self) -> Vec<String> {
        let edits = self.edits.iter().filter(|_| matches!(self.earlier, OldSide::Files(_)));
        let unread = edits.filter(|edit| !edit.is_read.load(Ordering::Relaxed));
        unread.map(|edit| self.world.display(&edit.path)).collect()
    }
}
