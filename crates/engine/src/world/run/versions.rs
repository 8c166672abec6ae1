//! How evaluation asks what the unit's versions do. Each question is recorded, so that a shared result serves only
//! units that would get the same answers.

use super::Run;
use crate::diagnostic::{At, Result, Span};
use crate::versions::{Behaviour, Tool, Versions};

impl Run<'_> {
    /// Goes on for a unit that is run with `versions`.
    pub fn adopt(&mut self, versions: Versions) {
        (self.versions, self.record.versions) = (versions, Some(versions));
    }

    /// The assumed tool. This is not recorded, so work that is shared asks for a behaviour instead.
    pub fn tool(&self) -> Tool {
        self.versions.tool()
    }

    fn ask(&mut self, behaviour: Behaviour) -> &Versions {
        self.record.behaviours.insert(behaviour);
        &self.versions
    }

    pub fn has(&mut self, behaviour: Behaviour) -> bool {
        self.record.followed.insert(behaviour);
        self.ask(behaviour).has(behaviour)
    }

    pub fn may_have(&mut self, behaviour: Behaviour) -> bool {
        self.ask(behaviour).may_have(behaviour)
    }

    pub fn may_lack(&mut self, behaviour: Behaviour) -> bool {
        self.ask(behaviour).may_lack(behaviour)
    }

    /// Reports each of `needs` that is refused, at its place.
    pub fn require_all(&mut self, needs: &[(Behaviour, Option<Span>)]) {
        for (behaviour, span) in needs {
            let accepted = self.require(*behaviour).at(*span);
            self.recover(accepted);
        }
    }

    /// Fails unless some release that may be in use accepts `behaviour`.
    pub fn require(&mut self, behaviour: Behaviour) -> Result<()> {
        if self.may_have(behaviour) {
            return Ok(());
        }
        // The message names this unit's version.
        self.keep_private();
        Err(self.versions.refusal(behaviour))
    }
}
