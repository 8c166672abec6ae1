//! The variable files that a unit may be given on the command line, beyond those below a plain root module.

use super::Surroundings;
use crate::eval::Located;
use crate::files::Read;
use crate::reach::{BlindSpot, BlindSpotCause, Kind, Reach, is_module_file, is_variable_file};
use crate::terraform::{Channel, read_var_file};
use crate::tree::{Deployment, UnitKind};
use crate::value::{Str, Value};
use crate::vfs::path;
use crate::world::Run;

pub(super) struct LooseFiles {
    files: Vec<LooseFile>,
    reads: Vec<Read>,
}

/// A variable file with no module beside it.
struct LooseFile {
    path: Str,
    values: Value,
}

impl Surroundings<'_> {
    /// Those outside a plain root module and outside other units that set one of its variables. What it takes to
    /// find them is added to `reads`.
    pub(super) fn loose_files_for(&self, deployment: &Deployment, reads: &mut Vec<Read>) -> Vec<Str> {
        let (run, caches, dir) =
            (&mut Run::new(self.session.world), &self.session.caches.terraform, &deployment.unit.dir);
        if !matches!(deployment.unit.kind, UnitKind::Root) {
            return Vec::new();
        }
        let module = Deployment::load(run, deployment.unit).visible_module(run, caches).declarations();
        let is_free = |file: &&LooseFile| {
            let mut above = path::ancestors(&file.path).take_while(|above| !path::is_within(dir, above));
            !path::is_within(&file.path, dir) && !above.any(|above| self.tree.entry(above).is_some())
        };
        let sets_one = |file: &&LooseFile| file.values.entries().any(|(name, _)| module.variable(name).is_some());
        let LooseFiles { files, reads: search } = self.loose_files.get_or_init(|| self.find_loose_files());
        reads.extend(search);
        files.iter().filter(sets_one).filter(is_free).map(|file| file.path.clone()).collect()
    }

    fn find_loose_files(&self) -> LooseFiles {
        let mut reads = Vec::new();
        let read = |file: &Str| {
            let run = &mut Run::new(self.session.world);
            let has_module = run.list(path::dir(file)).ok()?.iter().any(|(name, _)| is_module_file(name));
            let values = (!has_module)
                .then(|| read_var_file(run, &self.session.caches.terraform, &Located::Path(file.to_string())));
            reads.append(&mut run.record.reads);
            Some(LooseFile { path: file.clone(), values: values?? })
        };
        let files = self.files().iter().filter(|file| is_variable_file(file)).filter_map(read).collect();
        LooseFiles { files, reads }
    }

    /// For a Terragrunt unit that names no variable file, those beside it that do not load by themselves.
    pub(super) fn unnamed_files(&self, run: &mut Run, deployment: &Deployment) -> Option<BlindSpot> {
        deployment.unit.config()?;
        let (world, given) = (run.world, deployment.given(run, &self.session.caches.terraform));
        let names = Run::new(world).list(&deployment.unit.dir).ok()?.iter().map(|(name, _)| name);
        let files = names
            .filter(|name| is_variable_file(name) && !name.starts_with("terraform.tfvars") && !name.contains(".auto."));
        let files: Vec<String> = files.map(|name| path::child(&deployment.unit.dir, name)).collect();
        let is_given = |file: &String| given.iter().any(|given| given.from == Channel::File(world.files.id(file)));
        let is_read = |file: &String| deployment.unit.record.files().any(|read| read == world.files.id(file));
        let reach = files.iter().filter(|file| !is_read(file)).map(|file| Reach::new(file, Kind::Variables));
        (!files.iter().any(is_given))
            .then(|| BlindSpot::new(BlindSpotCause::Variables, "").reaching(reach))
            .filter(|spot| !spot.reach.is_empty())
    }
}
