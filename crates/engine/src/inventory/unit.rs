//! What one unit deploys, with what, and from which files.

use crate::diagnostic::Fault;
use crate::footprint::{Footprint, Surroundings};
use crate::hashing::HashSet;
use crate::sources::{Source, without_credentials};
use crate::state;
use crate::terraform::Written;
use crate::tree::{Deployment, Session, Unit, UnitKind, load_modules};
use crate::value::{Masking, Piece, Value};
use crate::vfs::path;
use crate::world::Run;

/// The files in which version managers such as tenv find the tool's version, strongest first.
const VERSION_FILES: [&str; 2] = [".opentofu-version", ".terraform-version"];

pub(crate) struct Inventory {
    pub source: Option<String>,
    pub version: Option<String>,
    pub component: String,
    pub tool_constraints: Vec<String>,
    pub tool_version: Option<String>,
    pub terragrunt_constraint: Option<String>,
    pub backend: Option<String>,
    pub modules: Vec<ChildModule>,
    pub footprint: Footprint,
    /// What went wrong beyond the unit's own configuration.
    pub faults: Vec<Fault>,
}

/// A `module` block.
pub(crate) struct ChildModule {
    /// Without instance keys.
    pub address: String,
    pub source: Option<String>,
    pub version: Option<String>,
    /// The source without its version and protocol, if it is remote.
    pub component: Option<String>,
}

impl Inventory {
    pub fn take(around: &Surroundings, unit: &Unit, masking: Masking) -> Self {
        let (session, mut footprint) = (around.session, Footprint::of(around, unit));
        let (world, caches) = (session.world, &session.caches.terraform);
        let mut run = Run::new(world);
        let deployment = Deployment::load(&mut run, unit);
        let backend = state::resolve(&mut run, caches, &deployment).backend;
        let required = deployment.visible_module(&mut run, caches).required_versions();
        let required = Vec::from_iter(required.into_iter().map(|it| &it.text));

        let tool_version = tool_version(&mut run, unit);

        let setting = |name| Some(Shown::of(unit.config()?.setting(name)?, masking)?.text);
        let mut tool_constraints: Vec<String> =
            required.iter().map(|each| each.to_string()).chain(setting("terraform_version_constraint")).collect();
        tool_constraints.sort();
        tool_constraints.dedup();
        let written = unit.config().and_then(|config| Shown::of(config.source.as_ref()?, masking));
        let (source, version, component) = match (&unit.kind, written) {
            (_, Some(written)) => addressed(session, unit, &written, masking),
            (UnitKind::Layered(layered), _) => {
                let source = layered.source.as_ref().map(|dir| world.display(dir));
                (source.clone(), None, source.or_else(|| component_level(session, unit)))
            }
            _ => (None, None, None),
        };
        run.record.faults.extend(std::mem::take(&mut footprint.faults));
        let record = run.finish();
        footprint.reads.extend(world, &record);
        Self {
            source,
            version,
            component: component.unwrap_or_else(|| path::name(&unit.dir).to_owned()),
            tool_constraints,
            tool_version,
            terragrunt_constraint: setting("terragrunt_version_constraint"),
            backend: backend.map(String::from),
            modules: child_modules(session, &deployment, masking),
            footprint,
            faults: record.faults.into_vec(),
        }
    }
}

/// Those of the unit's module and of its local children. A folder that is called twice is looked into once.
fn child_modules(session: &Session, deployment: &Deployment, masking: Masking) -> Vec<ChildModule> {
    let (run, caches, mut seen) = (&mut Run::new(session.world), &session.caches.terraform, HashSet::default());
    deployment.unit.enter(run);
    let mut found = Vec::new();
    for parent in load_modules(run, caches, deployment, false, &mut |_, dir| seen.insert(dir.to_owned())) {
        let mut shown = |written: Option<&Written>| {
            let Written { anchor, expr } =
                written.filter(|it| parent.prefix.is_empty() || it.expr.as_literal_str().is_some())?;
            Shown::of(&deployment.evaluate_early(run, caches, *anchor, expr).ok()?, masking)
        };
        for call in parent.module.calls() {
            let (source, version, component) = match shown(call.source.as_ref()) {
                Some(Shown { text, has_own_start: true }) if !text.starts_with('.') => remote(&text, masking),
                local => (local.map(|it| it.text), None, None),
            };
            let address = format!("{}module.{}", parent.prefix, call.name);
            let version = version.or(shown(call.version.as_ref()).map(|it| it.text));
            found.push(ChildModule { address, source, version, component });
        }
    }
    found
}

/// A string as an inventory shows it.
struct Shown {
    /// With each unknown part as `${origin}`, or a placeholder for all of it.
    text: String,
    /// It starts with the value's own characters, which tell what kind of source it is.
    has_own_start: bool,
}

impl Shown {
    fn of(value: &Value, masking: Masking) -> Option<Self> {
        let masked = value.masked(masking);
        match masked.as_unknown() {
            Some(unknown) => {
                let has_own_start = matches!(unknown.pieces(), [Piece::Text(_), ..]);
                Some(Self { text: unknown.to_string(), has_own_start })
            }
            None => {
                let text = masked.as_text().filter(|text| !text.is_empty())?;
                Some(Self { text: text.to_owned(), has_own_start: masking.placeholder(masked.marks()).is_none() })
            }
        }
    }
}

/// The source as it is shown, its version, and the source without what tells one version or protocol from another.
fn addressed(
    session: &Session,
    unit: &Unit,
    written: &Shown,
    masking: Masking,
) -> (Option<String>, Option<String>, Option<String>) {
    let source = Source::parse(&written.text);
    let version = source.pin().map(str::to_owned);
    if let Some(local) = source.local_path() {
        let folder = match written.has_own_start {
            false => path::join(&[local, source.subdir]),
            true => session.world.display(&path::join(&[&path::resolve(&unit.dir, local), source.subdir])),
        };
        return (Some(folder.clone()), version, Some(folder));
    }
    remote(&written.text, masking)
}

/// The same for a source that is no path.
fn remote(written: &str, masking: Masking) -> (Option<String>, Option<String>, Option<String>) {
    let source = Source::parse(written);
    let version = source.pin().map(str::to_owned);
    let address = source.package.split_once("::").map_or(source.package, |(_, address)| address);
    let (scheme, rest) = address.split_once("://").unwrap_or(("", address));
    let place = rest.split('/').next().and_then(|host| host.rfind('@')).map_or(rest, |at| &rest[at + 1..]);
    let place = if scheme.is_empty() { place.replacen(':', "/", 1) } else { place.to_owned() };
    let mut component = place.trim_matches('/').trim_end_matches(".git").to_owned();
    if path::clean(source.subdir) != "." {
        component = format!("{component}//{}", path::clean(source.subdir));
    }
    let shown = if masking == Masking::Nothing { written.to_owned() } else { without_credentials(written) };
    (Some(shown), version, Some(component))
}

fn component_level(session: &Session, unit: &Unit) -> Option<String> {
    let [(_, level), _] = session.project.layers.as_ref()?.names(session.project, &unit.dir);
    Some(Shown::of(level.get("component")?, Masking::Nothing)?.text)
}

fn tool_version(run: &mut Run, unit: &Unit) -> Option<String> {
    let top = run.world.top();
    let folders = path::ancestors(&unit.dir).take_while(|dir| path::is_within(dir, top));
    let mut files = folders.flat_map(|dir| VERSION_FILES.map(|name| path::child(dir, name)));
    // Looking in vain is kept out of the record, or every folder above would seem to matter.
    let file = files.find(|file| Run::new(run.world).kind(file).is_ok_and(|kind| kind.is_some()))?;
    let line = run.read(&file).ok()?.text().ok()?.trim_start_matches('\u{feff}').lines().next()?.trim();
    (!line.is_empty()).then(|| line.to_owned())
}
