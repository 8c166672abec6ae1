//! Where `dependency` blocks lead, and what their outputs are taken to be.

use super::config::Dependency;
use super::{Invocation, Mocks, STACK_FILE, UNIT_FILES};
use crate::diagnostic::{At, Result, bail, codes, fault};
use crate::reach::{BlindSpot, BlindSpotCause, Kind, Reach, possible_texts};
use crate::value::{Marks, OriginKind, Str, Type, Unknown, Value};
use crate::vfs::{FileKind, path};
use crate::world::Run;

/// The file that a `config_path` or `read_terragrunt_config` means by `path`, if it is there.
pub(super) fn config_file(run: &mut Run, path: String) -> Result<Option<String>> {
    if run.kind(&path)? != Some(FileKind::Dir) {
        return Ok(run.kind(&path)?.map(|_| path));
    }
    for name in super::config_name(run).as_deref().into_iter().chain(UNIT_FILES).chain([STACK_FILE]) {
        let file = path::child(&path, name);
        if run.kind(&file)?.is_some() {
            return Ok(Some(file));
        }
    }
    Ok(None)
}

/// Fills in each block's target and outputs, and gives the `dependency` variable.
pub(super) fn resolve_all(
    run: &mut Run,
    dependencies: &mut [Dependency],
    dir: &str,
    invocation: Invocation,
) -> Option<Value> {
    if dependencies.is_empty() {
        return None;
    }
    let mut entries = Vec::with_capacity(dependencies.len());
    for dependency in dependencies {
        let site = dependency.block.field("config_path").and_then(Value::site).or(dependency.block.span);
        let outputs = resolve(run, dependency, dir, invocation).at(site);
        dependency.outputs = run.recover(outputs).unwrap_or_else(|| Some(Value::failed()));
        let inputs = (flag(dependency, "enabled") != Some(false)).then_some(("inputs", Value::NULL));
        let outputs = dependency.outputs.clone().map(|outputs| ("outputs", outputs));
        entries.push((dependency.block.name.clone(), Value::record(inputs.into_iter().chain(outputs))));
    }
    Some(Value::object(entries))
}

fn flag(dependency: &Dependency, name: &str) -> Option<bool> {
    dependency.block.field(name)?.as_bool()
}

fn resolve(run: &mut Run, dependency: &mut Dependency, dir: &str, invocation: Invocation) -> Result<Option<Value>> {
    let mocks = invocation.mocks;
    let block = dependency.block.clone();
    let mock = block.field("mock_outputs");
    if flag(dependency, "enabled") == Some(false) {
        return Ok(mock.cloned());
    }
    let Some(written) = block
        .field("config_path")
        .filter(|path| path.is_unknown() || path.as_text().is_some_and(|text| !text.is_empty()))
    else {
        bail!(codes::INVALID_VALUE, "the dependency `{}` needs a path in `config_path`", block.name);
    };
    let command = run.world.setup.command.as_str();
    let allowed = block.field("mock_outputs_allowed_terraform_commands").filter(|_| command != "render");
    let mock = mock.filter(|_| {
        allowed.is_none_or(|list| {
            list.as_slice().is_some_and(<[_]>::is_empty) || list.members().any(|name| name.as_text() == Some(command))
        })
    });
    let skipped = flag(dependency, "skip_outputs") == Some(true);
    let undecided: Vec<&Value> = ["enabled", "skip_outputs"]
        .iter()
        .filter_map(|name| block.field(name))
        .filter(|value| value.is_unknown())
        .collect();

    note_if_unknown(run, &block.name, written, dir);
    let mut place = written.clone();
    if let Some(text) = written.as_text() {
        let absolute = path::resolve(dir, text);
        let (name, found) = (run.world.display(&absolute), config_file(run, absolute.clone()));
        // A folder that we may not look into is not known to be missing, unless no checkout could hold it.
        let beyond_repository =
            run.world.setup.repo_root.as_ref().is_some_and(|root| !path::is_within(&absolute, root));
        let lack = match found {
            Ok(None) => Some("which holds no unit"),
            Err(_) if beyond_repository => Some("which is outside the repository"),
            _ => None,
        };
        if let Some(lack) = lack.filter(|_| !skipped && undecided.is_empty()) {
            let fault = fault!(codes::MISSING_DEPENDENCY, "the dependency `{}` leads to {name}, {lack}", block.name);
            return Err(written.marks().guard(fault));
        }
        dependency.target = found.ok().flatten().map(Str::from);
        place = Value::string(dependency.target.as_deref().map_or(absolute.as_str(), path::dir));
    }
    if skipped {
        return Ok(mock.cloned());
    }
    run.record.output_sources.extend(place.as_str().cloned());
    if let Some(real) = real_outputs(run, &place)?.filter(|_| undecided.is_empty()) {
        return Ok(Some(with_mocks(dependency, &real, mock)));
    }
    let computed = run.outputs.zip(place.as_text()).and_then(|(all, dir)| {
        run.environment.as_ref().and_then(|it| all.get(format!("{dir}@{}", it.name).as_str())).or(all.get(dir))
    });
    if let Some(computed) = computed.filter(|_| undecided.is_empty()) {
        return Ok(Some(with_mocks(dependency, computed, mock)));
    }
    let label: Str = format!("dependency.{}.outputs", block.name).into();
    let unknown: Value = unknown_outputs(&place).relabelled(OriginKind::Output, label).into();
    if dependency.target.as_deref().is_some_and(|file| path::name(file) == STACK_FILE) && undecided.is_empty() {
        let mock = mock.filter(|_| mocks == Mocks::Shown);
        if let Some(outputs) = stack_outputs(run, invocation, &place, mock, &unknown)? {
            return Ok(Some(outputs));
        }
    }
    Ok(Some(match mock {
        Some(mock) if mocks == Mocks::Shown => mock.clone().with_marks(Marks::MOCK),
        _ if undecided.is_empty() && place.is_wholly_known() => unknown,
        _ => Value::derived("outputs or mocks", Type::Any, undecided.into_iter().chain([&unknown, &place]).chain(mock)),
    }))
}

/// What stands for the outputs of the unit in the absolute folder `dir`.
pub(crate) fn unknown_outputs(dir: &Value) -> Unknown {
    Unknown::source(OriginKind::Output, "outputs", Type::Any, std::slice::from_ref(dir))
}

/// The outputs of the stack in `dir` by the names of its units, if the real ones of any are given.
fn stack_outputs(
    run: &mut Run,
    invocation: Invocation,
    dir: &Value,
    mock: Option<&Value>,
    unknown: &Value,
) -> Result<Option<Value>> {
    let (mut outputs, mut is_given) = (Vec::new(), false);
    for (name, folder) in dir.as_text().map(|dir| invocation.units_of_stack(run, dir)).unwrap_or_default() {
        let real = real_outputs(run, &Value::string(folder))?;
        is_given |= real.is_some();
        let mocked = mock.and_then(|mock| mock.get(&name)).map(|mock| mock.clone().with_marks(Marks::MOCK));
        outputs.push((name.clone(), real.or(mocked).map_or_else(|| crate::eval::attribute(unknown, &name), Ok)?));
    }
    Ok(is_given.then(|| Value::object(outputs)))
}

/// The `inputs` of the unit that a block leads to.
pub(super) fn inputs(run: &mut Run, invocation: Invocation, dependency: &Dependency) -> Result<Value> {
    let Some(file) = &dependency.target else {
        return Ok(Value::from(Unknown::source(
            OriginKind::Unavailable,
            format!("dependency.{}.inputs", dependency.block.name),
            Type::Any,
            std::slice::from_ref(&dependency.block.fields),
        )));
    };
    let (id, own) = (run.world.files.id(file), Invocation::new(invocation.caches, invocation.mocks, path::dir(file)));
    run.memo(&invocation.caches.inputs, (id, invocation.mocks), |run| {
        let config = run.on_its_own(|run| run.loading(id, |run| own.read(run, file)))?;
        Ok(config.get("inputs").cloned().unwrap_or(Value::NULL))
    })
}

/// What the user or the host says that the unit in `dir` outputs. None at all means that it was never applied.
fn real_outputs(run: &mut Run, dir: &Value) -> Result<Option<Value>> {
    let Some(unit) = dir.as_text().map(|dir| run.world.display(dir)) else { return Ok(None) };
    run.record.asks_outside = true;
    let given = &run.world.setup.outputs;
    let of_environment = run.environment.as_ref().and_then(|it| given.get(&format!("{unit}@{}", it.name)));
    let outputs = match of_environment.or(given.get(&unit)) {
        Some(outputs) => Some(outputs.clone()),
        None => (run.world.host.outputs(&unit)).map_err(|error| {
            fault!(codes::FUNCTION_FAILED, "the host failed to give the outputs of {unit}: {error}")
        })?,
    };
    let Some(outputs) = outputs else { return Ok(None) };
    if outputs.as_map().is_none() {
        bail!(codes::INVALID_REQUEST, "the outputs given for {unit} must be an object, but are {}", outputs.describe());
    }
    outputs.check_limits(run.limits())?;
    // `tofu output -json` wraps each value.
    let wrapped =
        outputs.members().all(|output| output.entries().map(|(key, _)| key).eq(["sensitive", "type", "value"]));
    let unwrap = |output: &Value| {
        let secret = output.get("sensitive").and_then(Value::as_bool) == Some(true);
        output.get("value").unwrap_or(output).clone().with_marks(if secret { Marks::SECRET } else { Marks::NONE })
    };
    Ok(outputs.members().next().map(|_| if wrapped { outputs.map_members(unwrap) } else { outputs.clone() }))
}

fn with_mocks(dependency: &Dependency, real: &Value, mock: Option<&Value>) -> Value {
    fn fill(mock: &Value, real: &Value, deep: bool) -> Value {
        let fields = real.entries().map(|(name, value)| match mock.get(name) {
            Some(inner) if deep && inner.as_map().is_some() && value.as_map().is_some() => {
                (name, fill(inner, value, deep))
            }
            _ => (name, value.clone()),
        });
        mock.with_fields(fields).with_marks(real.marks())
    }
    let by_flag = (flag(dependency, "mock_outputs_merge_with_state") == Some(true)).then_some("shallow");
    match (mock, dependency.block.field("mock_outputs_merge_strategy_with_state").and_then(Value::as_text).or(by_flag))
    {
        (Some(mock), Some(strategy @ ("shallow" | "deep_map_only"))) => fill(mock, real, strategy != "shallow"),
        _ => real.clone(),
    }
}

/// Reports each entry of `dependencies.paths` that is not a folder.
pub(super) fn check_paths(run: &mut Run, paths: &[Value], dir: &str) {
    for written in paths {
        note_if_unknown(run, "", written, dir);
        let Some(absolute) = written.as_text().map(|text| path::resolve(dir, text)) else { continue };
        if run.kind(&absolute).is_ok_and(|kind| kind != Some(FileKind::Dir)) {
            let fault =
                fault!(codes::MISSING_DEPENDENCY, "the dependency {} is not a folder", run.world.display(&absolute));
            run.report(written.marks().guard(fault).at(written.site()));
        }
    }
}

/// Notes the units that a path which is not known may lead to.
fn note_if_unknown(run: &mut Run, name: &str, written: &Value, dir: &str) {
    if written.is_unknown() {
        let folders = possible_texts(written).into_iter();
        let reach = folders.map(|it| Reach::from(dir, it.trim_end_matches("/terragrunt.hcl"), Kind::Unit));
        run.blind_spot(BlindSpot::new(BlindSpotCause::UnknownDependency, name).at(written.site()).reaching(reach));
    }
}
