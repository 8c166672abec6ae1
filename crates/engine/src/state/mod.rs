//! Where each unit keeps its state, and which units share it.

mod address;
mod backends;
mod blocks;
mod checkout;
mod collisions;
mod finding;
mod flags;
mod older;
mod proposal;
mod remote_state;
mod routes;
mod settings;
mod text;
mod url;

pub(crate) use address::Address;
use address::{Doubt, Part, Selector};
use backends::{Backend, Naming};
use blocks::Configured;
pub(crate) use checkout::{SecondCheckout, may_depend_on_checkout};
pub(crate) use collisions::{Collision, Holder, Owners, collisions};
pub(crate) use finding::describe_collisions;
pub(crate) use older::{OlderCollisions, in_place};
use settings::{Layer, Route, Settings};
pub(crate) use text::{Holes, Text, is_hole};

use crate::diagnostic::{At, Result, codes, fault};
use crate::syntax::ExprKind;
use crate::terraform::{self, Caches};
use crate::tree::{Deployment, UnitKind, is_backend_file};
use crate::value::Value;
use crate::world::{Run, World};

/// What is known of a unit's state.
#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    /// None when it would take a module that is not here to tell.
    pub backend: Option<&'static str>,
    /// None without a backend, or when the backend would reject its settings.
    pub address: Option<Address>,
}

/// Finds a unit's state, and reports what is wrong with it.
pub(crate) fn resolve(run: &mut Run, caches: &Caches, deployment: &Deployment) -> State {
    let workspace = deployment.workspace(run);
    let state = in_workspace(run, caches, deployment, workspace);
    if let Some(address) = &state.address {
        warn_if_in_cache(run, caches, deployment, address);
    }
    state
}

/// As [`resolve`], for a search for collisions.
pub(crate) fn claim(run: &mut Run, caches: &Caches, deployment: &Deployment) -> State {
    let mut state = resolve(run, caches, deployment);
    if let (Some(address), UnitKind::Root) = (&mut state.address, &deployment.unit.kind) {
        address.doubt = doubt(run, caches, deployment);
    }
    state
}

fn doubt(run: &mut Run, caches: &Caches, deployment: &Deployment) -> Option<Doubt> {
    let dir = deployment.unit.dir.as_str();
    // Several variable files and one address can only be meant for several workspaces.
    let has_variants = |run: &mut Run| {
        let files = deployment.unchosen_files(run);
        files.iter().filter(|file| !is_backend_file(file.strip_prefix(dir).unwrap_or_default())).count() > 1
            && deployment.lacks_var_file(run, caches)
    };
    if deployment.selected_workspace(run).is_none() && (terraform::reads_workspace(run, dir) || has_variants(run)) {
        return Some(Doubt::Workspace);
    }
    let blocks = deployment.visible_module(run, caches).backends();
    let mut arguments = blocks.iter().flat_map(|block| &block.body.attributes);
    let is_computed = arguments.any(|argument| !matches!(argument.value.kind, ExprKind::Literal(_)));
    let is_passed = deployment.env(run, "init", "TF_CLI_ARGS_init").is_some();
    let may_override = |file: &String| {
        if is_backend_file(file.strip_prefix(dir).unwrap_or_default()) { !is_passed } else { is_computed }
    };
    let has_files = deployment.unchosen_files(run).iter().any(may_override);
    (has_files && deployment.lacks_var_file(run, caches)).then_some(Doubt::Files)
}

/// The address that two revisions can compare. Only errors are reported.
pub(crate) fn comparable(run: &mut Run, caches: &Caches, deployment: &Deployment) -> Option<Address> {
    // Not the workspace that `.terraform` has selected, since a revision has no such folder.
    let workspace = deployment.env(run, &run.world.setup.command, "TF_WORKSPACE").unwrap_or(Value::NULL);
    let start = run.record.faults.capture();
    let state = in_workspace(run, caches, deployment, workspace);
    let ours = [&codes::STATE_ODD_KEY, &codes::STATE_UNUSED, &codes::STATE_NO_WORKSPACE];
    run.record.faults.settle(start, |fault| (!ours.iter().any(|code| fault.is(code))).then_some(fault));
    state.address
}

/// The state that a `terraform_remote_state` data source with these arguments reads.
pub(crate) fn read_by(world: &World, deployment: &Deployment, arguments: &Value) -> Option<Address> {
    let kind = arguments.get("backend")?.as_str()?;
    let backend = backends::named(kind, deployment.unit.versions.tool()).ok()??;
    let fields = arguments.get("config").cloned().unwrap_or_else(|| Value::object(Vec::new()));
    let configured = Configured::new(kind.clone(), Layer { route: Route::Module, fields, site: None });
    let workspace = arguments.get("workspace").cloned().filter(is_other_workspace);
    // What is wrong with the address is for the provider to report.
    let aside = &mut Run::new(world);
    deployment.unit.enter(aside);
    locate(aside, deployment, backend, &configured, workspace).ok()
}

fn is_other_workspace(name: &Value) -> bool {
    !name.is_null() && !matches!(name.as_text(), Some("" | "default"))
}

fn in_workspace(run: &mut Run, caches: &Caches, deployment: &Deployment, workspace: Value) -> State {
    let configured = routes::configure(run, caches, deployment);
    let Some(configured) = run.recover(configured).flatten() else { return State::default() };
    let backend = backends::named(&configured.kind, run.tool()).at(configured.site());
    let Some(backend) = run.recover(backend) else { return State::default() };
    let Some(backend) = backend else { return State { backend: Some(backends::IN_MEMORY), address: None } };
    backends::check_arguments(run, backend.name, &configured.layers);
    let workspace = Some(workspace).filter(is_other_workspace);
    let address = locate(run, deployment, backend, &configured, workspace).at(configured.site());
    State { backend: Some(backend.name), address: run.recover(address) }
}

fn locate(
    run: &mut Run,
    deployment: &Deployment,
    backend: &'static Backend,
    configured: &Configured,
    workspace: Option<Value>,
) -> Result<Address> {
    let Configured { layers, partial, .. } = configured;
    layers.iter().try_for_each(|layer| backend.check_names(layer))?;
    let holes = Holes::default();
    let mut settings = Settings { run, deployment, holes, backend: backend.name, layers, workspace, partial: *partial };
    if let Some(workspace) = settings.workspace() {
        let escaped = workspace.sample().contains(|c: char| !c.is_ascii_alphanumeric() && !"-_.~$&+=:@".contains(c));
        settings.refuse(escaped, "workspace", &workspace, "it holds a character that a URL would escape")?;
    }
    let place = (backend.locate)(&mut settings)?;

    let (value, layer) = settings.find(place.selector).unzip();
    let layer = layer.or_else(|| settings.home());
    let selector = Selector {
        name: place.selector,
        route: layer.map_or(Route::Module, |layer| layer.route),
        site: value.as_ref().and_then(Value::site).or(layer.and_then(|layer| layer.site)),
        value,
    };
    let restore = |text| settings.holes.restore(text);
    let store = place.store.iter().map(|(role, label, text)| Part { role: *role, label, value: restore(text) });
    let object = restore(&place.object);
    Ok(Address {
        backend,
        object_key: collisions::object_key(backend.scheme, &object),
        object,
        store: store.collect(),
        selector,
        doubt: None,
    })
}

fn warn_if_in_cache(run: &mut Run, caches: &Caches, deployment: &Deployment, address: &Address) {
    if address.backend.naming != Naming::File || !deployment.runs_in_cache() {
        return;
    }
    let file = Holes::default().spell(&address.object).unwrap_or_default();
    let module = deployment.visible_module(run, caches);
    let keeps_nothing = module.resources().next().is_none() && module.calls().next().is_none();
    if (keeps_nothing && address.site().is_none()) || !file.contains("/.terragrunt-cache/") {
        return;
    }
    let fault = fault!(codes::STATE_IN_CACHE, "the state is kept inside .terragrunt-cache")
        .note("it is lost when the cache is cleared, the checkout moves or the module's source changes");
    let path = r#""${get_original_terragrunt_dir()}/terraform.tfstate""#;
    // A unit with no backend has no line to blame, so all such units get one finding.
    run.report(match address.selector.route {
        Route::RemoteState | Route::RemoteStateFlags if address.selector.name == "path" => fault
            .help("give the local backend an absolute path, and move the state there".to_owned())
            .suggest(format!("path = {path}"))
            .at(address.selector.site),
        _ => fault
            .help("add a `remote_state` block that names a lasting place, and move the state there".to_owned())
            .at(address.selector.site),
    });
}
