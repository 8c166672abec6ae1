//! The unknowns that reach a unit from outside, and that a comparison takes to be what they were.

use super::meaning::Meaning;
use super::{Difference, Held};
use crate::address::Address;
use crate::hashing::HashSet;
use crate::plan::Action;
use crate::terraform::SettingKind;
use crate::value::{Marks, Origin, OriginKind, Subject};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Assumption {
    pub origin: Origin,
    /// It is part of a masked value. A loop over such a collection can put one of its members into a label.
    pub is_hidden: bool,
}

/// All but those of the data sources and modules that `difference` says to differ, and without
/// the outputs of other units unless the plan `lacks_outputs`.
pub(super) fn unknowns(meaning: &Meaning, difference: &Difference, lacks_outputs: bool) -> HashSet<Assumption> {
    let data = difference.settings.iter().filter(|key| key.kind == SettingKind::Arguments);
    let data = data.map(|key| Address(&key.owner).without_keys()).map(|it| Address(&it).in_module().to_owned());
    let modules = difference.resources.iter().filter(|it| it.action != Action::NoOp).map(|it| it.address.to_string());
    let differing: HashSet<String> = data.chain(modules).collect();
    let is_differing =
        |subject: &Subject| matches!(subject, Subject::Block(address) if differing.contains(address.as_str()));
    let named = meaning.variables.values().chain(meaning.settings.values()).filter_map(Held::value);
    let mut assumed = HashSet::default();
    for value in named.chain(meaning.prior.objects.values().flat_map(|object| object.values())) {
        let is_hidden = value.deep_marks().has(Marks::CONFIDENTIAL | Marks::FOREIGN);
        value.visit_unknowns(&mut |unknown| {
            let is_outside = |kind| match kind {
                OriginKind::Provider | OriginKind::Generated | OriginKind::Volatile | OriginKind::Error => false,
                OriginKind::Output => lacks_outputs,
                _ => true,
            };
            let outside =
                unknown.origins().iter().filter(|origin| is_outside(origin.kind) && !is_differing(&origin.subject));
            assumed.extend(outside.map(|origin| Assumption { origin: origin.clone(), is_hidden }));
        });
    }
    assumed
}
