//! What one evaluation of a unit comes to.

use std::collections::BTreeMap;
use std::iter::from_fn;

use super::MASKING;
use super::moves::Moves;
use crate::plan::{KeyedHasher, Prior};
use crate::reach::Kind;
use crate::state::Address;
use crate::terraform::{Evaluation, Resolver, SettingKey, SettingKind, file_digest, is_config_file};
use crate::terragrunt::Config;
use crate::tree::{Deployment, Place, Session, UnitKind};
use crate::value::{Marks, Str, Type, Value};
use crate::vfs::path;
use crate::workdir::LOCK_FILE;
use crate::world::Run;

/// A value, or what a snapshot has left of it.
#[derive(Clone, Debug)]
pub(crate) enum Held {
    Value(Value),
    Digest(Str),
    /// Its fingerprint could give a secret away.
    Withheld,
}

impl Held {
    pub fn value(&self) -> Option<&Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    pub fn digest(&self, hasher: &KeyedHasher) -> Option<Str> {
        match self {
            Self::Value(value) => Some(hasher.value(value)),
            Self::Digest(digest) => Some(digest.clone()),
            Self::Withheld => None,
        }
    }

    /// Whether the two are known to differ.
    pub fn differs(&self, other: &Self, hasher: &KeyedHasher) -> bool {
        match (self, other) {
            (Self::Value(a), Self::Value(b)) => !a.is_identical(b),
            _ => self.digest(hasher).zip(other.digest(hasher)).is_some_and(|(a, b)| a != b),
        }
    }
}

/// The keys that only one side has, or that have different values.
pub(super) fn differing<'a, K: Ord>(
    old: &'a BTreeMap<K, Held>,
    new: &'a BTreeMap<K, Held>,
    hasher: &'a KeyedHasher,
) -> impl Iterator<Item = &'a K> {
    let (mut older, mut changed, mut gone) = (old.iter().peekable(), Vec::new(), Vec::new());
    for (key, held) in new {
        // Nearly always the next one is its partner, which is quicker to see than which comes first.
        gone.extend(from_fn(|| older.next_if(|(other, _)| *other != key && *other < key)).map(|(key, _)| key));
        let before = older.next_if(|(other, _)| *other == key);
        changed.extend(before.is_none_or(|(_, before)| before.differs(held, hasher)).then_some(key));
    }
    changed.into_iter().chain(gone).chain(older.map(|(key, _)| key))
}

#[derive(Debug)]
pub(crate) struct State {
    /// For people, and masked.
    pub text: String,
    pub held: Held,
    pub is_known: bool,
    /// For a file in the folder of the unit, its path from there.
    pub own_file: Option<String>,
}

#[derive(Debug, Default)]
pub(crate) struct Meaning {
    pub state: Option<State>,
    pub variables: BTreeMap<Str, Held>,
    /// All else whose change is a change of the unit.
    pub settings: BTreeMap<SettingKey, Held>,
    /// What an apply leaves in the state, under the addresses that the older version has for it.
    pub prior: Prior,
}

impl Meaning {
    pub(super) fn of(
        run: &mut Run,
        session: &Session,
        deployment: &Deployment,
        address: Option<&Address>,
        (evaluation, moves): (&Evaluation, &Moves),
    ) -> Self {
        let caches = &session.caches.terraform;
        let mut meaning = Self { prior: Prior::renamed(evaluation, &|it| moves.origin(it)), ..Self::default() };
        meaning.state = address.map(|address| {
            let own_file = address.file().and_then(|file| path::strip(file, &deployment.unit.dir)).map(str::to_owned);
            let address = address.to_value(run.world);
            let masked = address.masked(MASKING);
            let text = masked.as_unknown().map(|it| it.to_string()).or(masked.as_text().map(str::to_owned));
            State {
                text: text.unwrap_or_default(),
                is_known: address.is_wholly_known(),
                own_file,
                held: Held::Value(address),
            }
        });
        // Both come in order, and a map is built from that without a search.
        let variables = deployment.variables(run, caches).as_map().into_iter().flat_map(|map| map.entries());
        meaning.variables = variables.map(|(name, value)| (name.clone(), Held::Value(value.clone()))).collect();
        let output = |name: &Str| SettingKey::new(SettingKind::Output, name.clone());
        meaning.settings =
            evaluation.outputs.iter().map(|(name, it)| (output(name), Held::Value(it.clone()))).collect();
        evaluation.settings.iter().for_each(|(key, value)| meaning.set(key.clone(), value.clone()));
        match &deployment.unit.kind {
            UnitKind::Terragrunt(config) => meaning.add_config(run, session, deployment, config),
            UnitKind::Layered(layered) => {
                layered.backend.iter().for_each(|it| meaning.set_block("backend", &it.fields))
            }
            UnitKind::Root => {}
        }
        meaning.add_unevaluated(run, session, deployment);
        meaning
    }

    /// The addresses and names that its module declares.
    pub(super) fn names(&self) -> impl Iterator<Item = &Str> {
        self.prior.objects.keys().chain(self.settings.keys().flat_map(|key| [&key.owner, &key.name]))
    }

    /// Whether anything differs. `new` holds values.
    pub(super) fn differs(&self, new: &Self, hasher: &KeyedHasher) -> bool {
        self.state.as_ref().zip(new.state.as_ref()).is_some_and(|(old, new)| old.held.differs(&new.held, hasher))
            || differing(&self.variables, &new.variables, hasher).next().is_some()
            || differing(&self.settings, &new.settings, hasher).next().is_some()
            || self.prior.differing(&new.prior, hasher).next().is_some()
    }

    /// Several blocks of one name count as a set, since their order is that of their files' names.
    pub(super) fn set(&mut self, key: SettingKey, value: Value) {
        let digest = |value: &Value| Value::from(value.fingerprint().to_string());
        let merged = match self.settings.get(&key).and_then(Held::value) {
            None => value,
            Some(earlier) => {
                let mut digests = earlier.as_slice().map_or_else(|| vec![digest(earlier)], <[_]>::to_vec);
                digests.push(digest(&value));
                Value::set(Type::String, digests).with_marks(earlier.deep_marks() | value.deep_marks())
            }
        };
        self.settings.insert(key, Held::Value(merged));
    }

    pub(super) fn set_block(&mut self, name: &str, value: &Value) {
        self.set(SettingKey::new(SettingKind::Block, name), value.clone());
    }

    fn add_config(&mut self, run: &mut Run, session: &Session, deployment: &Deployment, config: &Config) {
        config.settings.iter().for_each(|(name, value)| self.set_block(name, value));
        let blocks = [("remote_state", &config.remote_state), ("exclude", &config.exclude), ("engine", &config.engine)];
        for (name, value) in blocks {
            value.iter().for_each(|value| self.set_block(name, value));
        }
        let terraform = config.terraform.iter().flat_map(|it| {
            let hooks =
                [("before_hook", &it.before_hooks), ("after_hook", &it.after_hooks), ("error_hook", &it.error_hooks)];
            hooks.into_iter().chain([("extra_arguments", &it.extra_arguments)])
        });
        let errors = config.errors.iter().flat_map(|it| [("errors.retry", &it.retry), ("errors.ignore", &it.ignore)]);
        for (kind, blocks) in terraform.chain(errors).filter(|(_, blocks)| !blocks.is_empty()) {
            let fields = Value::tuple(blocks.iter().map(|block| block.fields.clone()).collect());
            let mut with_files = vec![fields.clone()];
            deployment.folder().named_files(run, &session.caches.terraform, &fields, &mut with_files);
            self.set_block(kind, &Value::tuple(with_files));
        }
        if let Some(terraform) = &config.terraform {
            terraform.include_in_copy.iter().for_each(|list| self.set_block("include_in_copy", list));
            terraform.exclude_from_copy.iter().for_each(|list| self.set_block("exclude_from_copy", list));
        }
        if !deployment.unit.needs.is_empty() {
            let names = deployment.unit.needs.iter().map(|id| run.world.display(run.world.files.path(*id)).into());
            self.set_block("dependencies", &Value::set(Type::String, names.collect()));
        }
        // A local source is only the way to a module whose meaning is compared.
        if let (Some(source), false) = (&config.source, matches!(deployment.place, Place::Local | Place::Own)) {
            self.set_block("source", source);
        }
    }

    /// Adds what the tool reads and no evaluation covers.
    fn add_unevaluated(&mut self, run: &mut Run, session: &Session, deployment: &Deployment) {
        let (caches, folder, tool) = (&session.caches.terraform, deployment.folder(), run.tool());
        let is_unread = deployment.module_dir().is_none();
        let is_evaluated = |name: &str| is_config_file(name, tool) && !(is_unread && name.contains("override"));
        for file in folder.generated.iter().filter(|it| !is_evaluated(&it.path) || it.contents.is_unknown()) {
            self.set(SettingKey::new(SettingKind::Generated, file.path.clone()), file.contents.clone());
        }
        let blocks = deployment.unit.config().into_iter().flat_map(|config| &config.generate);
        for block in blocks.filter(|it| it.field("path").and_then(Value::as_text).is_none_or(|it| it.starts_with('/')))
        {
            self.set(SettingKey::new(SettingKind::GeneratedElsewhere, block.name.clone()), block.fields.clone());
        }
        if let Some(file) = folder.real_file(run, LOCK_FILE) {
            self.set(SettingKey::new(SettingKind::File, LOCK_FILE), file_digest(run, &file));
        }
        // A module that is read takes them into each of its variables.
        let unknown = deployment.unknown_inputs(run, caches);
        if !unknown.is_empty() && !deployment.visible_module(run, caches).is_complete() {
            self.set(SettingKey::new(SettingKind::UnknownInputs, ""), Value::tuple(unknown.to_vec()));
        }
        if !is_unread {
            return;
        }
        // A module that is not here may read any file that is copied beside it, and any that an input names.
        let own = folder.copied.as_ref().and_then(|copied| run.list(&copied.unit_dir).ok());
        for (name, _) in
            own.into_iter().flatten().filter(|(name, _)| !name.starts_with('.') && Kind::Data.includes(name))
        {
            let file = path::child(&deployment.unit.dir, name);
            let id = run.world.files.id(&file);
            if !run.world.is_ignored(id) && !deployment.unit.record.files().any(|read| read == id) {
                let key = SettingKey::new(SettingKind::File, run.world.display(&file));
                folder.digest_of(run, caches, name).into_iter().for_each(|digest| self.set(key.clone(), digest));
            }
        }
        for (name, value) in deployment.variables(run, caches).entries() {
            let mut digests = Vec::new();
            folder.named_files(run, caches, value, &mut digests);
            if !digests.is_empty() {
                self.set(SettingKey::new(SettingKind::NamedFiles, name), Value::tuple(digests));
            }
        }
    }
}

impl Meaning {
    /// Puts one setting in the place of all whose name holds one of `words`, so that it can be stored.
    pub(super) fn fold_names(&mut self, words: &[Str]) {
        let is_hidden = |name: &str| words.iter().any(|word| name.contains(word.as_str()));
        let entry = |name: Str, held: Held| [Some(Value::string(name)), held.value().cloned()].into_iter().flatten();
        let mut folded: Vec<Value> = Vec::new();
        folded.extend(self.variables.extract_if(.., |name, _| is_hidden(name)).flat_map(|(name, it)| entry(name, it)));
        let settings = self.settings.extract_if(.., |key, _| is_hidden(&key.owner) || is_hidden(&key.name));
        folded.extend(settings.flat_map(|(key, held)| entry(key.owner + key.name, held)));
        for (address, object) in self.prior.objects.extract_if(.., |address, _| is_hidden(address)) {
            folded.extend(std::iter::once(Value::string(address)).chain(object.values().cloned()));
            self.prior.is_partial = true;
        }
        if !folded.is_empty() {
            self.set_block("(hidden names)", &Value::tuple(folded).with_marks(Marks::SECRET));
        }
    }
}
