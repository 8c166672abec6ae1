//! Which release of which program changed what. No other code names a version.

use super::Program;
use super::number::Releases;

const ALWAYS: Releases = Releases::ALL;
const NEVER: Releases = Releases::NONE;

const fn since(major: u16, minor: u16, patch: u16) -> Releases {
    Releases::since(major, minor, patch)
}

const fn before(major: u16, minor: u16, patch: u16) -> Releases {
    Releases::before(major, minor, patch)
}

macro_rules! behaviours {
    (
        terragrunt { $($ours:ident $our_words:literal: $terragrunt:expr;)* }
        opentofu, terraform { $($theirs:ident $their_words:literal: $opentofu:expr, $terraform:expr;)* }
    ) => {
        /// Something that only some releases do or accept.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Behaviour {
            $(#[doc = $our_words] $ours,)*
            $(#[doc = $their_words] $theirs,)*
        }

        impl Behaviour {
            pub(super) const ALL: &[Self] = &[$(Self::$ours,)* $(Self::$theirs,)*];

            /// What it is, as the subject of a sentence.
            pub(super) fn words(self) -> &'static str {
                [$($our_words,)* $($their_words,)*][self as usize]
            }

            pub(super) fn is_of_terragrunt(self) -> bool {
                matches!(self, $(Self::$ours)|*)
            }

            pub(super) fn releases(self, program: Program) -> Releases {
                static TABLE: &[[Releases; 3]] =
                    &[$([$terragrunt, NEVER, NEVER],)* $([NEVER, $opentofu, $terraform],)*];
                TABLE[self as usize][program as usize]
            }
        }
    };
}

behaviours! {
    terragrunt {
        InheritedSkip "inheriting `skip` from an include": since(0, 68, 0);
        FeatureBlock "a `feature` block": since(0, 68, 9);
        MarkAsRead "`mark_as_read`": since(0, 68, 13);
        ExcludeBlock "an `exclude` block": since(0, 68, 16);
        ErrorsBlock "an `errors` block": since(0, 69, 6);
        AccountAlias "`get_aws_account_alias`": since(0, 69, 7);
        ExcludeFromCopy "`exclude_from_copy`": since(0, 71, 4);
        RemoteStateEncryption "`encryption` in `remote_state`": since(0, 72, 2);
        ConstraintCheck "`constraint_check`": since(0, 81, 0);
        NoRun "`no_run`": since(0, 84, 0);
        DependencyInputs "reading a dependency's `inputs`": before(0, 91, 0);
        SkipAttribute "`skip` or a retry attribute": before(0, 93, 0);
        ExcludesByName "a unit's name in `.terragrunt-excludes`": since(0, 97, 0);
        RunsInPlace "running a unit with no `source` in its own folder": before(1, 0, 0);
        SkipsEmptyUnits "passing over a unit with no module": before(1, 0, 0);
        EscapedCollections "escaping `${` inside a collection in `inputs`": since(1, 0, 0);
        UpdateSourceWithCas "`update_source_with_cas`": since(1, 0, 3);
        MarkGlobAsRead "`mark_glob_as_read`": since(1, 0, 3);
        Mutable "`mutable`": since(1, 0, 5);
        DeepMerge "`deep_merge`": since(1, 0, 6);
        SourceFromDependency "a `source` that reads a dependency": before(1, 1, 1);
        TypedFeatures "feature defaults that keep their types and their files": since(1, 1, 2);
        OverriddenInputs "a failing input that an `autoinclude` overrides": since(1, 1, 3);
        EscapedStrings "escaping `${` in a string input that is parsed": since(1, 1, 4);
    }
    opentofu, terraform {
        TofuFiles "a `.tofu` file": since(1, 8, 0), NEVER;
        TofuFunctions "`base64gunzip`, `cidrcontains` or `urldecode`": since(1, 7, 0), NEVER;
        Encryption "an `encryption` block": since(1, 7, 0), NEVER;
        BackendExpressions "a variable, local or function in a backend": since(1, 8, 0), NEVER;
        ProviderForEach "`for_each` in a `provider` block": since(1, 9, 0), NEVER;
        PostgresTables "`table_name` or `index_name` in the pg backend": since(1, 10, 0), NEVER;
        Enabled "`enabled` in `lifecycle`": since(1, 11, 0), NEVER;
        S3Tags "`state_tags` or `lock_tags` in the s3 backend": since(1, 11, 0), NEVER;
        CreatedTriggers "a newly created trigger that replaces its dependent": since(1, 12, 0), NEVER;
        ComputedPreventDestroy "a reference in `prevent_destroy`": since(1, 12, 0), NEVER;
        YamlMergeLists "a list after `<<` in YAML": since(1, 12, 0), NEVER;
        LanguageBlock "a `language` block": since(1, 12, 0), NEVER;
        ForgetsFromState "keeping `destroy = false` after its block is gone": since(1, 12, 0), NEVER;
        IgnoresRequiredVersion "ignoring `required_version` in a `.tf` file": since(1, 12, 0), NEVER;
        ListAndMap "the functions `list` and `map`": NEVER, before(0, 15, 0);
        S3Blocks "`assume_role`, `endpoints` or `use_path_style` in the s3 backend": ALWAYS, since(1, 6, 0);
        RemovedBlock "a `removed` block": since(1, 7, 0), since(1, 7, 0);
        RemovedLifecycle "`lifecycle` in a `removed` block": since(1, 10, 0), since(1, 7, 0);
        RemovedDestroys "destroying what a `removed` block names, by default": NEVER, ALWAYS;
        ImportForEach "`for_each` in an `import` block": since(1, 7, 0), since(1, 7, 0);
        PlainNonsensitive "`nonsensitive` of a value that is not sensitive": since(1, 6, 0), since(1, 7, 0);
        IsSensitive "`issensitive`": since(1, 7, 0), since(1, 8, 0);
        ProviderFunctions "a provider's function": since(1, 7, 0), since(1, 8, 0);
        TemplateString "`templatestring`": since(1, 7, 0), since(1, 9, 0);
        WideValidation "a `validation` that refers to more than its variable": since(1, 9, 0), since(1, 9, 0);
        S3RoleArguments "`role_arn` and its kin at the top of the s3 backend": ALWAYS, before(1, 10, 0);
        S3LockFile "`use_lockfile` in the s3 backend": since(1, 10, 0), since(1, 10, 0);
        NegativeElement "a negative index in `element`": since(1, 10, 0), since(1, 10, 0);
        Ephemeral "an ephemeral value": since(1, 11, 0), since(1, 10, 0);
        ShortCircuit "dropping the error of an operand of `&&` or `||`": since(1, 10, 0), since(1, 12, 0);
        ActionBlock "an `action` block": NEVER, since(1, 14, 0);
        ComputedSource "a variable or local in a module's `source` or `version`": since(1, 8, 0), since(1, 15, 0);
        Deprecated "`deprecated` on a variable or output": since(1, 10, 0), since(1, 15, 0);
        Constant "`const` on a variable": since(1, 12, 0), since(1, 15, 0);
        PlainNullComparison "a comparison with null that is not sensitive for what is nested": since(1, 12, 0), since(1, 15, 0);
        Convert "`convert`": NEVER, since(1, 15, 0);
        OutputType "`type` on an output": NEVER, since(1, 15, 0);
        KeptOnDestroy "`destroy` in a resource's `lifecycle`": since(1, 12, 0), since(1, 16, 0);
        DataStore "a `store` block in `terraform_data`": NEVER, since(1, 16, 0);
        ContainsNull "looking for null with `contains`": NEVER, since(1, 16, 0);
    }
}

/// A set of behaviours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Behaviours(u128);

impl Behaviours {
    pub fn insert(&mut self, behaviour: Behaviour) {
        self.0 |= 1 << behaviour as u32;
    }

    pub fn extend(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub(super) fn iter(self) -> impl Iterator<Item = Behaviour> {
        let rest = std::iter::successors(Some(self.0), |bits| Some(bits & bits.wrapping_sub(1)));
        rest.map_while(|bits| Behaviour::ALL.get(bits.trailing_zeros() as usize).copied())
    }
}

impl Behaviour {
    /// The releases of `program` that have it, as in `from 1.0.5`; none if no release does.
    pub(super) fn extent(self, program: Program) -> Option<String> {
        let releases = self.releases(program);
        Some(match releases {
            _ if releases.is_empty() => return None,
            ALWAYS => "in any version".to_owned(),
            Releases { oldest, newest } if newest == ALWAYS.newest => format!("from {oldest}"),
            Releases { newest, .. } => format!("up to {newest}"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_has_every_row() {
        let page = include_str!("../../../../docs/compatibility.md");
        let row = |behaviour: &Behaviour| {
            let cells = Program::ALL.map(|program| behaviour.extent(program).unwrap_or_default());
            format!("| {} | {} |", behaviour.words().replace('|', "\\|"), cells.join(" | "))
        };
        let missing: Vec<String> = Behaviour::ALL.iter().map(row).filter(|row| !page.contains(row)).collect();
        assert!(missing.is_empty(), "docs/compatibility.md lacks:\n{}", missing.join("\n"));
    }
}
