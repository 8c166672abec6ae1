//! Whether what units are given fits what their modules declare, and what they take from each other exists.

mod drift;
mod missing;
mod outputs;
mod strays;
mod types;

pub(super) use types::known_outputs;

use super::findings::Findings;
use super::verdict::{Shape, Verdict, Wiring};
use crate::terraform::Module;
use crate::tree::{Deployment, Place, Session};
use crate::world::Run;

/// Reports what one unit shows on its own.
pub(super) fn check(run: &mut Run, session: &Session, deployment: &Deployment) -> Wiring {
    let (unit, caches) = (deployment.unit, &session.caches.terraform);
    let mut wiring = Wiring { links: outputs::links(run, unit), ..Wiring::default() };
    // An include that failed may have held any input, or the source.
    if unit.config().is_some_and(|config| config.early_fault.is_some()) {
        return wiring;
    }
    let given = deployment.given(run, caches);
    if deployment.place == Place::Remote {
        wiring.shape = Shape::of(unit, given).filter(|_| !run.record.has_errors());
    }
    // A folder that holds only a generated provider or backend is not the module that the inputs are meant for.
    let declares_anything = |module: &&Module| {
        module.variables().next().is_some()
            || module.outputs().next().is_some()
            || module.resources().next().is_some()
            || module.calls().next().is_some()
    };
    if let Some(module) = deployment.module(run, caches).filter(|module| module.is_complete()).filter(declares_anything)
    {
        wiring.strays = strays::gather(run, session, unit, module, given);
        wiring.missing = missing::report(run, deployment, module, given, &wiring.strays);
        wiring.links.iter_mut().for_each(|link| link.passed = types::passed(run, link, module, given));
        wiring.module = Some(module.declarations());
    }
    wiring
}

/// Adds what only the units together show.
pub(super) fn findings<'a>(session: &Session, verdicts: &[&'a Verdict], findings: &mut Findings<'a>) {
    strays::findings(session, verdicts, findings);
    outputs::findings(session, verdicts, findings);
    drift::findings(verdicts, findings);
}
