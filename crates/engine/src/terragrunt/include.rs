//! `include` blocks.

use std::sync::Arc;

use super::decode::Decoder;
use super::file::File;
use super::merge::Strategy;
use super::schema;
use super::scope::FileScope;
use crate::diagnostic::{At, Fault, Result, bail, codes, fault};
use crate::reach::{BlindSpot, BlindSpotCause, Kind, Reach, possible_texts};
use crate::syntax::Block;
use crate::value::{Str, Value};
use crate::vfs::path;
use crate::world::Run;

pub(super) struct Include {
    /// Empty for a bare `include {}`.
    pub label: Str,
    pub path: String,
    pub expose: bool,
    pub strategy: Strategy,
    pub file: Arc<File>,
}

/// The includes of `file` that can be loaded, and whether that is all of them. Their paths start in `dir`.
pub(super) fn load_all(run: &mut Run, scope: &FileScope, file: &File, dir: &str) -> (Vec<Include>, bool) {
    let (mut includes, mut complete, mut has_bare) = (Vec::new(), true, false);
    for block in file.body.blocks_of("include") {
        if block.labels.is_empty() && std::mem::replace(&mut has_bare, true) {
            run.report(
                fault!(codes::INVALID_INCLUDE, "only one include may go without a label").at(file.span(block.range)),
            );
        }
        let include = load(run, scope, file, block, dir).at(file.span(block.range));
        match run.recover(include).flatten() {
            Some(include) => includes.push(include),
            None => complete = false,
        }
    }
    (includes, complete)
}

/// None if the path's error is already reported.
fn load(run: &mut Run, scope: &FileScope, file: &File, block: &Block, dir: &str) -> Result<Option<Include>> {
    let mut decoder = Decoder { run, scope, anchor: file.anchor() };
    let [expose, strategy, written] = [0, 1, 2].map(|index| decoder.field(&block.body, &schema::INCLUDE.fields[index]));
    let Some(written) = written else { return Ok(None) };
    if written.is_unknown() {
        let reach = possible_texts(&written).into_iter().map(|it| Reach::from(dir, &it, Kind::Config));
        run.blind_spot(BlindSpot::new(BlindSpotCause::UnknownInclude, "").at(written.site()).reaching(reach));
    }
    let known = [Some(&written), expose.as_ref(), strategy.as_ref()].into_iter().flatten().all(|value| {
        let fault = not_known(value, "this include");
        fault.map(|fault| run.report(fault)).is_none() && value.is_wholly_known()
    });
    let Some(text) = written.as_text().filter(|_| known) else { return Ok(None) };
    let path = path::resolve(dir, text);
    let included = File::load(run, scope.invocation.caches, &path)
        .map_err(|fault| if fault.span.is_some() { fault } else { written.marks().guard(fault).at(written.site()) })?;
    if let Some(nested) = included.body.blocks_of("include").next() {
        let fault = fault!(
            codes::INVALID_INCLUDE,
            "this file is included by another, and only one level of includes is allowed"
        );
        return Err(fault.at(included.span(nested.range)));
    }
    let strategy = match strategy.as_ref().and_then(Value::as_text) {
        Some("deep") => Strategy::Deep,
        Some("no_merge") => Strategy::NoMerge,
        _ => Strategy::Shallow,
    };
    let expose = expose.and_then(|expose| expose.as_bool()) == Some(true);
    Ok(Some(Include {
        label: block.labels.first().cloned().unwrap_or_default(),
        path,
        expose,
        strategy,
        file: included,
    }))
}

/// The fault for an unknown that evaluation cannot go on without, unless it stems from an error already reported.
pub(super) fn not_known(value: &Value, what: &str) -> Option<Fault> {
    let unknown = value.as_unknown().filter(|unknown| !unknown.comes_from(crate::value::OriginKind::Error))?;
    let labels: Vec<&str> = unknown.origins().iter().map(|origin| origin.label.as_str()).collect();
    Some(
        fault!(codes::UNSUPPORTED, "{what} depends on {}, which is not known here", labels.join(" and "))
            .at(value.site()),
    )
}

/// The include that a path function refers to; none in a file without includes.
pub(super) fn select<'a>(includes: &'a [Include], args: &[Value]) -> Result<Option<&'a Include>> {
    match (includes, args) {
        ([] | [_], _) => Ok(includes.first()),
        (_, [label]) => match includes.iter().rfind(|include| label.as_str() == Some(&include.label)) {
            None => bail!(codes::FUNCTION_FAILED, "there is no include called {label}"),
            found => Ok(found),
        },
        _ => bail!(codes::FUNCTION_FAILED, "this file has several includes, so the function needs the label of one"),
    }
}
