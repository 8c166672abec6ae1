//! What one unit deploys, with what, and from which files.

use crate::diagnostic::Fault;
use crate::footprint::{Footprint, Surroundings};
use crate::hashing::HashSet;
use crate::sources::{Source, without_credentials};
use crate::state::{self, Holes, Text, is_hole};
use crate::terraform::Written;
use crate::tree::{Deployment, Session, Unit, UnitKind, load_modules};
use crate::value::{Masking, Value};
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

        let setting = |name| shown(unit.config()?.setting(name)?, masking);
        let mut tool_constraints: Vec<String> =
            required.iter().map(|each| each.to_string()).chain(setting("terraform_version_constraint")).collect();
        tool_constraints.sort();
        tool_constraints.dedup();
        let written = unit.config().and_then(|config| config.source.as_ref());
        let parts = written.and_then(|it| in_parts(it, masking, |text| addressed(session, unit, text, masking)));
        let [source, version, component] = match (&unit.kind, parts) {
            (_, Some([source, version, component])) => [source.clone(), version, component.or(source)],
            (UnitKind::Layered(layered), _) => {
                let source = layered.source.as_ref().map(|dir| world.display(dir));
                [source.clone(), None, source.or_else(|| component_level(session, unit))]
            }
            _ => Addressed::default(),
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
        let mut value_of = |written: Option<&Written>| {
            let Written { anchor, expr } =
                written.filter(|it| parent.prefix.is_empty() || it.expr.as_literal_str().is_some())?;
            deployment.evaluate_early(run, caches, *anchor, expr).ok()
        };
        for call in parent.module.calls() {
            let take_apart = |text: &Text| match text.starts_with(|it| it == '.' || is_hole(it)) {
                true => [Some(text.to_string()), None, None],
                false => remote(text, masking),
            };
            let parts = value_of(call.source.as_ref()).and_then(|it| in_parts(&it, masking, take_apart));
            let [source, version, component] = parts.unwrap_or_default();
            let address = format!("{}module.{}", parent.prefix, call.name);
            let version = version.or_else(|| shown(&value_of(call.version.as_ref())?, masking));
            found.push(ChildModule { address, source, version, component });
        }
    }
    found
}

/// A string as an inventory shows it: with each unknown part as `${origin}`, or a placeholder for all of it.
fn shown(value: &Value, masking: Masking) -> Option<String> {
    let masked = value.masked(masking);
    masked.as_unknown().map(|it| it.to_string()).or(masked.as_text().filter(|it| !it.is_empty()).map(String::from))
}

/// The source, its version, and the source without what tells one version or protocol from another.
type Addressed = [Option<String>; 3];

/// What `take_apart` makes of a source that may be partly unknown, as it is shown. A masked one has no parts.
fn in_parts(value: &Value, masking: Masking, take_apart: impl FnOnce(&Text) -> Addressed) -> Option<Addressed> {
    let (whole, mut holes) = (shown(value, masking)?, Holes::default());
    // Text that holds the characters of holes would be set aside whole, credentials and all.
    if value.masked(masking) != *value || whole.contains(is_hole) {
        return Some([Some(if masking == Masking::Nothing { whole } else { without_credentials(&whole) }), None, None]);
    }
    let text = holes.spell(value)?;
    Some(take_apart(&text).map(|part| shown(&holes.restore(&text.with(part?)), masking)))
}

fn addressed(session: &Session, unit: &Unit, written: &str, masking: Masking) -> Addressed {
    let source = Source::parse(written);
    let Some(local) = source.local_path() else { return remote(written, masking) };
    let folder = match written.starts_with(is_hole) {
        true => path::join(&[local, source.subdir]),
        false => session.world.display(&path::join(&[&path::resolve(&unit.dir, local), source.subdir])),
    };
    [Some(folder.clone()), source.pin().map(str::to_owned), Some(folder)]
}

/// The same for a source that is no path.
fn remote(written: &str, masking: Masking) -> Addressed {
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
    [Some(shown), version, Some(component)]
}

fn component_level(session: &Session, unit: &Unit) -> Option<String> {
    let [(_, level), _] = session.project.layers.as_ref()?.names(session.project, &unit.dir);
    shown(level.get("component")?, Masking::Nothing)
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
