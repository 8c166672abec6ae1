//! The packs at hand, and the choice among them for one unit.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use super::pack::Pack;
use super::{Requirements, ResourceSchema, split_host};
use crate::diagnostic::{At, codes, fault};
use crate::functions::constraint_check;
use crate::host::Host;
use crate::value::{Str, Value};
use crate::vfs::path;
use crate::world::Run;

struct Shipped {
    /// The file is `packs/NAME.pack`.
    name: &'static str,
    source: &'static str,
    version: &'static str,
    /// Empty in the JavaScript build, whose host loads the file.
    bytes: &'static [u8],
    opened: OnceLock<Arc<Pack>>,
}

macro_rules! shipped {
    ($name:literal, $source:literal, $version:literal) => {
        Shipped {
            name: $name,
            source: $source,
            version: $version,
            #[cfg(not(all(feature = "js", target_family = "wasm")))]
            bytes: include_bytes!(concat!("../../packs/", $name, ".pack")),
            #[cfg(all(feature = "js", target_family = "wasm"))]
            bytes: &[],
            opened: OnceLock::new(),
        }
    };
}

static SHIPPED: [Shipped; 11] = [
    shipped!("aws-5", "hashicorp/aws", "5.100.0"),
    shipped!("aws-6", "hashicorp/aws", "6.46.0"),
    shipped!("azurerm-4", "hashicorp/azurerm", "4.74.0"),
    shipped!("google-7", "hashicorp/google", "7.33.0"),
    shipped!("helm-3", "hashicorp/helm", "3.1.2"),
    shipped!("kubernetes-3", "hashicorp/kubernetes", "3.1.0"),
    shipped!("local-2", "hashicorp/local", "2.9.0"),
    shipped!("null-3", "hashicorp/null", "3.3.0"),
    shipped!("random-3", "hashicorp/random", "3.9.0"),
    shipped!("time-0", "hashicorp/time", "0.14.0"),
    shipped!("tls-4", "hashicorp/tls", "4.3.0"),
];

impl Shipped {
    fn open(&self, host: &dyn Host) -> Option<&Arc<Pack>> {
        self.opened.get().or_else(|| {
            let bytes = if self.bytes.is_empty() { host.pack(self.name)?.into() } else { Cow::Borrowed(self.bytes) };
            let pack = Pack::open(bytes).filter(|pack| pack.source == self.source && pack.version == self.version)?;
            Some(self.opened.get_or_init(|| Arc::new(pack)))
        })
    }
}

/// The packs that come with gruntle, and those of the project.
#[derive(Default)]
pub(crate) struct Catalog {
    own: Vec<Arc<Pack>>,
}

impl Catalog {
    /// `files` are strings: the paths of the project's packs, from the folder `dir`.
    pub fn load(run: &mut Run, dir: &str, files: &Value) -> Self {
        let open = |file: &str| {
            let opened = run.read(&path::resolve(dir, file)).and_then(|content| {
                let invalid = || fault!(codes::INVALID_VALUE, "{file} is not a whole provider pack of format 1");
                Pack::open(content.bytes().to_vec().into()).map(Arc::new).ok_or_else(invalid)
            });
            run.recover(opened.at(files.site()))
        };
        Self { own: files.members().filter_map(Value::as_text).filter_map(open).collect() }
    }

    /// The project vouches for its own packs, whichever registry serves their providers.
    fn own_of(&self, source: &str) -> impl Iterator<Item = &Arc<Pack>> {
        self.own.iter().filter(move |pack| pack.source.eq_ignore_ascii_case(split_host(source).1))
    }

    /// The pack by which a unit's arguments can be called wrong. Within a major version, a provider only gains them.
    pub fn authority(&self, host: &dyn Host, requirements: &Requirements, source: &str) -> Option<Authority> {
        let own = self.own_of(source).find_map(|pack| {
            Some(Authority { is_exact: is_exact(requirements, source, &pack.version, false)?, pack: Ok(pack.clone()) })
        });
        let shipped = || SHIPPED.iter().filter(|it| it.source == source);
        own.or_else(|| {
            shipped().find_map(|it| {
                // The pack of an older major version is made from its last release.
                let is_last = shipped().any(|other| major(other.version) > major(it.version));
                let is_exact = is_exact(requirements, source, it.version, is_last)?;
                Some(Authority { pack: it.open(host).cloned().ok_or(it.name), is_exact })
            })
        })
    }

    fn choose(&self, host: &dyn Host, requirements: &Requirements, source: &Str) -> Option<Choice> {
        // The beta provider is generated from the same definitions.
        let public = source.trim_end_matches("-beta");
        let is_namesake = self.own_of(source).next().is_none() && SHIPPED.iter().all(|it| it.source != public);
        let shipped = SHIPPED.iter().filter(|it| {
            it.source == public || (is_namesake && it.source.rsplit('/').next() == public.rsplit('/').next())
        });
        let own = self.own_of(source).map(|it| (it.version.as_str(), Ok(it)));
        let candidates = shipped.map(|it| (it.version, Err(it))).chain(own);
        let (locked, constraints) = (requirements.locked(source), requirements.constraints(source));
        let bounds = || constraints.iter().flat_map(|all| all.split(','));
        let wanted = locked.map(|version| major(version)).or_else(|| bounds().map(major).min());
        let fit = |version: &str| {
            let is_allowed = match locked {
                Some(locked) => locked == version,
                None => constraints.iter().all(|it| constraint_check(version, it).unwrap_or(true)),
            };
            let distance = wanted.filter(|_| !is_allowed).map_or(0, |wanted| wanted.abs_diff(major(version)));
            (is_allowed, u64::MAX - distance, major(version))
        };
        let (version, found) = candidates.max_by_key(|(version, _)| fit(version))?;
        let pack = found.or_else(|shipped| shipped.open(host).ok_or(shipped.name));
        Some(Choice { version: version.into(), locked: locked.cloned(), pack: pack.cloned(), is_namesake })
    }
}

/// What a module calls the provider of a resource. `provider` is the resource's `provider` argument, as in `aws.east`.
pub(crate) fn local_name<'a>(kind: &'a str, provider: Option<&'a str>) -> &'a str {
    provider.map_or_else(|| kind.split('_').next(), |it| it.split(['.', '[']).next()).unwrap_or_default()
}

/// A pack that has every argument of the provider that a unit runs.
pub(crate) struct Authority {
    /// Or else the name of the one that the host has not loaded.
    pub pack: Result<Arc<Pack>, &'static str>,
    /// It is of that very version, and not of a later one of the same major version.
    pub is_exact: bool,
}

/// Whether a pack of `version` is of the one that the unit runs, or else of a later one with the same major version.
/// None if it may be neither. `is_last` says that its major version has no later release.
fn is_exact(requirements: &Requirements, source: &str, version: &str, is_last: bool) -> Option<bool> {
    let (own, constraints) = (numbers(version), requirements.constraints(source));
    let allows = |version: &str| constraints.iter().all(|it| constraint_check(version, it).unwrap_or(true));
    if let Some(locked) = requirements.locked(source) {
        return (allows(locked) && major(locked) == own[0] && numbers(locked) <= own).then_some(locked == version);
    }
    let bounds = || constraints.iter().flat_map(|all| all.split(','));
    let later = [(own[0] + 1, 0), (own[0] + 1, 999), (999, 0), (own[0], own[1] + 1), (own[0], 999)];
    let later = &later[..if is_last { 3 } else { 5 }];
    let is_capped = later.iter().all(|(major, minor)| !allows(&format!("{major}.{minor}.0")));
    let is_open_below = own[0].checked_sub(1).is_some_and(|major| allows(&format!("{major}.999.0")));
    let is_earlier = bounds().all(|bound| major(bound) == own[0] && numbers(bound) <= own);
    let is_pinned = || bounds().any(|bound| bound.trim_start_matches(['=', ' ']).trim_end() == version);
    (is_capped && !is_open_below && (allows(version) || is_earlier)).then(is_pinned)
}

/// The three numbers of a version or of a bound.
fn numbers(text: &str) -> [u64; 3] {
    let mut numbers = text.split(|it: char| !it.is_ascii_digit()).filter_map(|digits| digits.parse::<u32>().ok());
    [(); 3].map(|()| numbers.next().map_or(0, u64::from))
}

/// The first number of a version or of a bound.
fn major(text: &str) -> u64 {
    numbers(text)[0]
}

/// The pack that answers for a provider.
#[derive(Clone)]
pub(crate) struct Choice {
    pub version: Str,
    /// The version in the lock file.
    pub locked: Option<Str>,
    /// Or else the name of the one that the host has not loaded.
    pack: Result<Arc<Pack>, &'static str>,
    /// It is of a public provider that only has the same name, so it tells what is sensitive and nothing else.
    is_namesake: bool,
}

impl Choice {
    pub fn missing(&self) -> Option<&'static str> {
        self.pack.as_ref().err().copied()
    }
}

/// The resource types as one unit sees them.
pub(crate) struct Schemas<'a> {
    catalog: &'a Catalog,
    host: &'a dyn Host,
    requirements: Requirements,
    /// By source, for the providers that have been asked about.
    chosen: RefCell<BTreeMap<Str, Option<Choice>>>,
}

impl<'a> Schemas<'a> {
    pub fn new(catalog: &'a Catalog, host: &'a dyn Host, requirements: Requirements) -> Self {
        Self { catalog, host, requirements, chosen: RefCell::default() }
    }

    /// The schema of a resource type. `provider` is the resource's `provider` argument, as in `aws.east`.
    pub fn of(&self, kind: &str, provider: Option<&str>) -> Option<Arc<ResourceSchema>> {
        self.find(kind, provider, false)
    }

    /// For a provider with no pack, the schema that the type has in the public provider of the same name.
    pub fn of_namesake(&self, kind: &str, provider: Option<&str>) -> Option<Arc<ResourceSchema>> {
        self.requirements.has_other_namespace().then(|| self.find(kind, provider, true))?
    }

    pub fn requirements(&self) -> &Requirements {
        &self.requirements
    }

    fn find(&self, kind: &str, provider: Option<&str>, is_namesake: bool) -> Option<Arc<ResourceSchema>> {
        let mut chosen = self.chosen.borrow_mut();
        let choice = chosen
            .entry(self.source_of(local_name(kind, provider)))
            .or_insert_with_key(|source| self.catalog.choose(self.host, &self.requirements, source));
        choice.as_ref().filter(|it| it.is_namesake == is_namesake)?.pack.as_ref().ok()?.resource(kind)
    }

    /// The address of the provider that the root module calls `local_name`.
    pub fn source_of(&self, local_name: &str) -> Str {
        self.requirements.source_of(local_name)
    }

    /// The packs that have answered for a provider or are missing, by source.
    pub fn chosen(&self) -> Vec<(Str, Choice)> {
        let is_told = |it: &Choice| !it.is_namesake || it.missing().is_some();
        self.chosen
            .borrow()
            .iter()
            .filter_map(|(source, it)| Some((source.clone(), it.clone().filter(is_told)?)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::{Effect, Flag};

    #[test]
    fn every_type_of_every_pack_opens() {
        for shipped in &SHIPPED {
            let pack = shipped.open(&()).unwrap_or_else(|| panic!("{} is not the pack in the table", shipped.name));
            assert_ne!(pack.types().count(), 0);
            pack.types().for_each(|name| assert!(pack.resource(name).is_some(), "{name} of {}", shipped.name));
        }
    }

    #[test]
    fn a_pack_tells_effects_defaults_and_secrets() {
        let catalog = Catalog::default();
        let schemas = Schemas::new(&catalog, &(), Requirements::default());
        let database = schemas.of("aws_db_instance", Some("aws.east")).unwrap();
        let argument = |name| database.block.get(name).unwrap();
        assert_eq!(argument("engine").effect, Effect::Replaces);
        assert_eq!(argument("instance_class").effect, Effect::Updates);
        assert_eq!(argument("auto_minor_version_upgrade").default, Some(true.into()));
        assert!(argument("password").is(Flag::Sensitive));
        assert!(schemas.of("aws_no_such_thing", None).is_none() && schemas.of("a_b", None).is_none());
    }

    #[test]
    fn a_pack_that_is_cut_short_is_refused() {
        let bytes = SHIPPED[7].bytes;
        assert!((0..bytes.len()).all(|end| Pack::open(bytes[..end].into()).is_none()));
    }
}
