//! What apply does to a change that a rule matched, and why.

use super::answer::OnApply;

/// The worst comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Outcome {
    /// The plan does not touch the value.
    Untouched,
    /// The configuration has a rule that is newer than the plan.
    KeptByNewPlan,
    KeptByOverride,
    KeptForOneRun,
    Reverted(Obstacle),
}

/// Why no override can keep a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Obstacle {
    Destroyed,
    Replaced,
    Computed,
    ProviderRuleFailed,
    ChangeInSameCollection,
    ChangeInOtherInstance,
    InstanceNotPlanned,
    SharedModule,
    UnreadableModule,
    ForeignOverride,
    LaterOverride,
}

impl Outcome {
    pub fn on_apply(self) -> OnApply {
        match self {
            Self::Untouched | Self::KeptByNewPlan => OnApply::Kept,
            Self::KeptByOverride | Self::KeptForOneRun => OnApply::KeptWithOverride,
            Self::Reverted(_) => OnApply::Reverted,
        }
    }

    pub fn is_reverted(self) -> bool {
        matches!(self, Self::Reverted(_))
    }

    pub fn note(self) -> Option<&'static str> {
        match self {
            Self::Untouched | Self::KeptByOverride => None,
            Self::KeptByNewPlan => Some("by a new plan; this one was made without the rule"),
            Self::KeptForOneRun => Some("for this run only"),
            Self::Reverted(obstacle) => Some(obstacle.explanation()),
        }
    }
}

impl Obstacle {
    fn explanation(self) -> &'static str {
        match self {
            Self::Destroyed => "the object is destroyed",
            Self::Replaced => "the resource is replaced, and the new object starts from the configuration alone",
            Self::Computed => "the provider computes this attribute, so `ignore_changes` has no hold on it",
            Self::ProviderRuleFailed => "the plan changes it in spite of the provider's rule",
            Self::ChangeInSameCollection => {
                "`ignore_changes` can name only the whole collection, which would hide a real change too"
            }
            Self::ChangeInOtherInstance => {
                "`ignore_changes` covers every instance of a block, and would hide a real change in another"
            }
            Self::InstanceNotPlanned => {
                "`ignore_changes` covers every instance of a block, and this plan leaves some of them out"
            }
            Self::SharedModule => "another unit loads its module, and an override could hide a real change there",
            Self::UnreadableModule => {
                "its module cannot be read here, and an override must repeat the resource's own `ignore_changes`"
            }
            Self::ForeignOverride => "its module has a gruntle_override.tf that gruntle did not write",
            Self::LaterOverride => "an override file with a later name sets its `ignore_changes`, and that one wins",
        }
    }
}
