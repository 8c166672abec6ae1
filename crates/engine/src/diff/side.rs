//! The meaning of one unit in one version.

use std::collections::BTreeMap;

use crate::diagnostic::Fault;
use crate::terraform::{Applied, Detail, Evaluation, Feed, LOCK_FILE, file_digest, is_config_file};
use crate::terragrunt::Config;
use crate::tree::{Deployment, Entry, Place, Session, UnitKind};
use crate::triggers::{Printer, Prior};
use crate::value::{Fingerprinter, Masking, Str, Type, Value};
use crate::vfs::path;
use crate::world::Run;

/// A value, or what a snapshot has left of it.
#[derive(Clone, Debug)]
pub(crate) enum Held {
    Value(Value),
    Print(Str),
}

impl Held {
    pub fn value(&self) -> Option<&Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    pub fn print(&self, printer: &Printer) -> Str {
        match self {
            Self::Value(value) => printer.value(value),
            Self::Print(print) => print.clone(),
        }
    }

    pub fn is_same(&self, other: &Self, printer: &Printer) -> bool {
        match (self, other) {
            (Self::Value(a), Self::Value(b)) => a.is_identical(b),
            _ => self.print(printer) == other.print(printer),
        }
    }
}

pub(super) type Named = BTreeMap<Str, Held>;

#[derive(Debug)]
pub(crate) struct State {
    /// For people, and masked.
    pub text: String,
    pub held: Held,
    pub is_known: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Side {
    pub path: String,
    pub state: Option<State>,
    /// Of the unit's own file without its comments, by which it is recognised in another folder.
    pub identity: Option<Held>,
    pub variables: Named,
    /// All else whose change is a change of the unit.
    pub settings: Named,
    /// The files and folders that feed its resources, to name as causes.
    pub files: Named,
    pub prior: Prior,
}

impl Side {
    pub(super) fn evaluate<'u>(
        run: &mut Run,
        session: &Session,
        entry: &'u Entry,
        masking: Masking,
    ) -> (Self, Deployment<'u>, Evaluation) {
        let (caches, unit) = (&session.caches.terraform, &*entry.unit);
        let deployment = Deployment::load(run, unit);
        let mut evaluation = deployment.evaluate(run, caches, Detail::Settings, masking, &mut Applied);
        let mut side = Self { path: unit.path.clone(), prior: Prior::of(&evaluation), ..Self::default() };
        // An address that the backend would reject says nothing against the resources.
        let has_failed = entry.faults().any(Fault::is_error) || run.record.has_errors();
        side.state = crate::state::comparable(run, caches, &deployment).map(|address| {
            let masked = address.masked(masking);
            let text = masked
                .as_unknown()
                .map_or_else(|| masked.as_text().unwrap_or_default().to_owned(), |it| it.to_string());
            State { text, is_known: address.is_wholly_known(), held: Held::Value(address) }
        });
        for (name, value) in deployment.variables(run, caches).as_map().map_or(&[][..], |map| map.entries()) {
            side.variables.insert(name.clone(), Held::Value(value.clone()));
        }
        std::mem::take(&mut evaluation.settings).into_iter().for_each(|(name, value)| side.set(name, value));
        evaluation.outputs.iter().for_each(|(name, value)| side.set(ecow::eco_format!("output.{name}"), value.clone()));
        for feed in evaluation.feeds.all() {
            side.files.extend(digest_of_feed(run, feed).map(|(name, digest)| (name, Held::Value(digest))));
        }
        match &unit.kind {
            UnitKind::Terragrunt(config) => side.add_config(run, session, &deployment, config),
            UnitKind::Layered(layered) => {
                layered.backend.iter().for_each(|it| side.set("backend".into(), it.fields.clone()))
            }
            UnitKind::Root => {}
        }
        side.add_unevaluated(run, session, &deployment);
        if has_failed {
            side.prior.is_partial = true;
            let files: Vec<_> = unit.record.files().chain(run.record.files()).collect();
            files.into_iter().for_each(|file| side.add_file(run, session.world.files.path(file)));
        }
        side.identity = unit.file.and_then(|file| run.read_id(file).ok()).map(|content| {
            let code = content.hcl().unwrap_or_default().trim_start_matches('\u{feff}').lines().map(str::trim);
            let mut digest = Fingerprinter::new("gruntle unit file v1");
            code.filter(|line| !line.is_empty() && !line.starts_with(['#', '/']))
                .fold(&mut digest, Fingerprinter::text);
            Held::Value(digest.finish().to_string().into())
        });
        (side, deployment, evaluation)
    }

    /// Several blocks of one name count as a set, since their order is that of their files' names.
    fn set(&mut self, name: Str, value: Value) {
        let print = |value: &Value| Value::from(value.fingerprint().to_string());
        let merged = match self.settings.get(&name).and_then(Held::value) {
            None => value,
            Some(earlier) => {
                let mut prints = earlier.as_slice().map_or_else(|| vec![print(earlier)], <[_]>::to_vec);
                prints.push(print(&value));
                Value::set(Type::String, prints)
            }
        };
        self.settings.insert(name, Held::Value(merged));
    }

    fn add_file(&mut self, run: &mut Run, file: &str) {
        if is_there(run, file) {
            self.settings.insert(run.world.display(file).into(), Held::Value(file_digest(run, file)));
        }
    }

    /// Sets `name` to a value that something else acts on, together with the files that the value names.
    fn set_with_files(&mut self, run: &mut Run, session: &Session, deployment: &Deployment, name: Str, value: &Value) {
        let mut parts = vec![value.clone()];
        deployment.folder().named_files(run, &session.caches.terraform, value, &mut parts);
        self.set(name, Value::tuple(parts));
    }

    fn add_config(&mut self, run: &mut Run, session: &Session, deployment: &Deployment, config: &Config) {
        for (name, value) in &config.settings {
            self.set((*name).into(), value.clone());
        }
        let blocks = [("remote_state", &config.remote_state), ("exclude", &config.exclude), ("engine", &config.engine)];
        for (name, value) in blocks {
            value.iter().for_each(|value| self.set(name.into(), value.clone()));
        }
        let terraform = config.terraform.iter().flat_map(|it| {
            let hooks =
                [("before_hook", &it.before_hooks), ("after_hook", &it.after_hooks), ("error_hook", &it.error_hooks)];
            hooks.into_iter().chain([("extra_arguments", &it.extra_arguments)])
        });
        let errors = config.errors.iter().flat_map(|it| [("errors.retry", &it.retry), ("errors.ignore", &it.ignore)]);
        for (kind, blocks) in terraform.chain(errors).filter(|(_, blocks)| !blocks.is_empty()) {
            let fields = Value::tuple(blocks.iter().map(|block| block.fields.clone()).collect());
            self.set_with_files(run, session, deployment, kind.into(), &fields);
        }
        for (name, list) in config
            .terraform
            .iter()
            .flat_map(|it| [("include_in_copy", &it.include_in_copy), ("exclude_from_copy", &it.exclude_from_copy)])
        {
            list.iter().for_each(|list| self.set(name.into(), list.clone()));
        }
        if !deployment.unit.needs.is_empty() {
            let names = deployment.unit.needs.iter().map(|id| run.world.display(run.world.files.path(*id)).into());
            self.set("dependencies".into(), Value::set(Type::String, names.collect()));
        }
        // A local source is only the way to a module whose meaning is compared.
        if let (Some(source), false) = (&config.source, matches!(deployment.place, Place::Local | Place::Own)) {
            self.set("source".into(), source.clone());
        }
    }

    /// Adds what the tool reads and no evaluation covers.
    fn add_unevaluated(&mut self, run: &mut Run, session: &Session, deployment: &Deployment) {
        let (caches, folder, tool) = (&session.caches.terraform, deployment.folder(), run.world.setup.tool);
        let is_unread = deployment.module_dir().is_none();
        let is_evaluated = |name: &str| is_config_file(name, tool) && !(is_unread && name.contains("override"));
        for file in folder.generated.iter().filter(|it| !is_evaluated(&it.path) || it.contents.is_unknown()) {
            self.set(ecow::eco_format!("generate.{}", file.path), file.contents.clone());
        }
        if let Some(file) = folder.real_file(run, LOCK_FILE) {
            self.set(LOCK_FILE.into(), file_digest(run, &file));
        }
        if !is_unread {
            return;
        }
        // A module that is not here may read any file that is copied beside it, and any that an input names.
        let own = folder.copied.as_ref().and_then(|copied| run.list(&copied.unit_dir).ok());
        for (name, _) in own.into_iter().flatten().filter(|(name, _)| !name.starts_with('.') && !is_evaluated(name)) {
            let file = path::child(&deployment.unit.dir, name);
            let digest = if is_config_file(name, tool) {
                Some(file_digest(run, &file))
            } else {
                folder.digest_of(run, caches, name)
            };
            digest.into_iter().for_each(|digest| self.set(run.world.display(&file).into(), digest));
        }
        for (name, value) in deployment.variables(run, caches).entries() {
            let mut digests = Vec::new();
            folder.named_files(run, caches, value, &mut digests);
            if !digests.is_empty() {
                self.set(ecow::eco_format!("files named by var.{name}"), Value::tuple(digests));
            }
        }
    }
}

/// Only a file that exists is recorded. The path of any other may be a secret, as in `file(var.private_key)`.
fn is_there(run: &mut Run, file: &str) -> bool {
    run.kind(file).is_ok_and(|kind| kind.is_some())
}

/// The name and digest of a file, or of the names in a folder.
pub(super) fn digest_of_feed(run: &mut Run, feed: &Feed) -> Option<(Str, Value)> {
    let (Feed::File(id) | Feed::Folder(id)) = feed else { return None };
    let absolute = run.world.files.path(*id);
    let digest = match feed {
        Feed::Folder(_) => {
            let names =
                run.list(absolute).ok()?.iter().map(|(name, _)| name).filter(|name| !name.starts_with(".terra"));
            Value::string_list(names.cloned())
        }
        _ if !is_there(run, absolute) => return None,
        _ => file_digest(run, absolute),
    };
    Some((run.world.display(absolute).into(), digest))
}
