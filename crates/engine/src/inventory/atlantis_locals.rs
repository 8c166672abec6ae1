//! The locals with which a Terragrunt file speaks to whatever writes `atlantis.yaml`.

use crate::reach::possible_texts;
use crate::tree::Unit;
use crate::value::Value;

/// Those of the included files, and then the unit's own.
pub(crate) struct AtlantisLocals<'a>(Vec<&'a Value>);

impl<'a> AtlantisLocals<'a> {
    pub fn of(unit: &'a Unit) -> Self {
        Self(unit.config().into_iter().flat_map(|it| it.atlantis_locals.iter().chain(&it.locals)).collect())
    }

    fn strongest(&self, name: &str) -> Option<&'a Value> {
        self.0.iter().rev().find_map(|locals| locals.get(name))
    }

    pub fn is_skipped(&self) -> bool {
        self.strongest("atlantis_skip").and_then(Value::as_bool) == Some(true)
    }

    pub fn workflow(&self) -> Option<&'a str> {
        self.strongest("atlantis_workflow").filter(|it| it.marks().is_empty())?.as_text().filter(|it| !it.is_empty())
    }

    /// Patterns from the unit's folder, of every file together.
    pub fn extra_dependencies(&self) -> Vec<String> {
        let lists = self.0.iter().filter_map(|locals| locals.get("extra_atlantis_dependencies"));
        lists.flat_map(Value::members).flat_map(possible_texts).filter(|pattern| !pattern.is_empty()).collect()
    }
}
