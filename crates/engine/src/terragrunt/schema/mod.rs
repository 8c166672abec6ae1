//! The blocks and attributes that Terragrunt accepts, with their types and defaults.

mod enforce;

use std::sync::LazyLock;

use crate::syntax::Shape;
use crate::value::{Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Text,
    /// A string from a fixed list.
    Choice(&'static [&'static str]),
    Flag,
    Count,
    Texts,
    TextMap,
    /// A map whose members are converted to one type.
    Uniform,
    Object,
    Any,
}

impl Kind {
    pub fn ty(self) -> &'static Type {
        static TEXTS: LazyLock<Type> = LazyLock::new(|| Type::list(Type::String));
        static TEXT_MAP: LazyLock<Type> = LazyLock::new(|| Type::map(Type::String));
        static UNIFORM: LazyLock<Type> = LazyLock::new(|| Type::map(Type::Any));
        match self {
            Self::Uniform => &UNIFORM,
            Self::Text | Self::Choice(_) => &Type::String,
            Self::Flag => &Type::Bool,
            Self::Count => &Type::Number,
            Self::Texts => &TEXTS,
            Self::TextMap => &TEXT_MAP,
            Self::Object | Self::Any => &Type::Any,
        }
    }
}

/// What an attribute is when it is not set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Absent {
    Required,
    Null,
    False,
    Is(&'static str),
    EmptyObject,
}

impl Absent {
    pub fn value(self) -> Value {
        match self {
            Self::Required => Value::failed(),
            Self::Null => Value::NULL,
            Self::False => false.into(),
            Self::Is(text) => text.into(),
            Self::EmptyObject => Value::object(Vec::new()),
        }
    }
}

pub(super) type Field = (&'static str, Kind, Absent);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Occurs {
    /// At most once, with no label.
    Once,
    /// Any number of times, each with a label.
    Labelled,
    /// Any number of times, with or without a label.
    Freely,
}

pub(super) struct Schema {
    /// In name order, so that records need no sorting.
    pub fields: &'static [Field],
    blocks: &'static [(&'static str, Occurs, &'static Schema)],
    /// Any attribute is allowed.
    open: bool,
}

const fn block(fields: &'static [Field], blocks: &'static [(&'static str, Occurs, &'static Schema)]) -> Schema {
    Schema { fields, blocks, open: false }
}

use Absent::{EmptyObject, False, Is, Null, Required};
use Kind::{Any, Choice, Count, Flag, Object, Text, TextMap, Texts, Uniform};
use Occurs::{Freely, Labelled, Once};

const IF_EXISTS: Kind = Choice(&["error", "skip", "overwrite", "overwrite_terragrunt"]);

/// The top-level attributes that a child overrides one by one.
const SETTINGS: [Field; 9] = [
    ("download_dir", Text, Is("")),
    ("iam_assume_role_duration", Count, Null),
    ("iam_assume_role_session_name", Text, Is("")),
    ("iam_role", Text, Is("")),
    ("iam_web_identity_token", Text, Is("")),
    ("prevent_destroy", Flag, Null),
    ("terraform_binary", Text, Is("")),
    ("terraform_version_constraint", Text, Is("")),
    ("terragrunt_version_constraint", Text, Is("")),
];

/// Attributes that Terragrunt dropped in 0.93, with what replaced each.
pub(super) const REMOVED: [(Field, &str); 4] = [
    (("retry_max_attempts", Count, Null), "`max_attempts` in an `errors` block's `retry`"),
    (("retry_sleep_interval_sec", Count, Null), "`sleep_interval_sec` in an `errors` block's `retry`"),
    (("retryable_errors", Texts, Null), "a `retry` block in `errors`"),
    (("skip", Flag, Null), "an `exclude` block"),
];

const STRUCTURED: [Field; 3] = [("generate", Object, Null), ("inputs", Object, Null), ("remote_state", Object, Null)];

const UNIT_FIELDS: [Field; 16] = {
    let mut fields = [STRUCTURED[0]; 16];
    let mut index = 0;
    while index < fields.len() {
        fields[index] = match index {
            0..9 => SETTINGS[index],
            9..13 => REMOVED[index - 9].0,
            _ => STRUCTURED[index - 13],
        };
        index += 1;
    }
    fields
};

pub(super) static UNIT: Schema = block(
    &UNIT_FIELDS,
    &[
        ("catalog", Once, &CATALOG),
        ("dependencies", Once, &DEPENDENCIES),
        ("dependency", Labelled, &DEPENDENCY),
        ("engine", Once, &ENGINE),
        ("errors", Once, &ERRORS),
        ("exclude", Once, &EXCLUDE),
        ("feature", Labelled, &FEATURE),
        ("generate", Labelled, &GENERATE),
        ("include", Freely, &INCLUDE),
        ("locals", Once, &OPEN),
        ("remote_state", Once, &REMOTE_STATE),
        ("terraform", Once, &TERRAFORM),
    ],
);

pub(super) static OPEN: Schema = Schema { fields: &[], blocks: &[], open: true };

pub(super) static INCLUDE: Schema = block(
    &[
        ("expose", Flag, False),
        ("merge_strategy", Choice(&["shallow", "deep", "no_merge"]), Is("shallow")),
        ("path", Text, Required),
    ],
    &[],
);

pub(super) static TERRAFORM: Schema = block(
    &[
        ("copy_terraform_lock_file", Flag, Null),
        ("exclude_from_copy", Texts, Null),
        ("include_in_copy", Texts, Null),
        ("mutable", Flag, Null),
        ("source", Text, Null),
        ("update_source_with_cas", Flag, Null),
    ],
    &[
        ("after_hook", Labelled, &HOOK),
        ("before_hook", Labelled, &HOOK),
        ("error_hook", Labelled, &ERROR_HOOK),
        ("extra_arguments", Labelled, &EXTRA_ARGUMENTS),
    ],
);

pub(super) static HOOK: Schema = block(
    &[
        ("commands", Texts, Required),
        ("execute", Texts, Required),
        ("if", Flag, Null),
        ("run_on_error", Flag, Null),
        ("suppress_stdout", Flag, Null),
        ("working_dir", Text, Null),
    ],
    &[],
);

pub(super) static ERROR_HOOK: Schema = block(
    &[
        ("commands", Texts, Required),
        ("execute", Texts, Required),
        ("on_errors", Texts, Required),
        ("suppress_stdout", Flag, Null),
        ("working_dir", Text, Null),
    ],
    &[],
);

pub(super) static EXTRA_ARGUMENTS: Schema = block(
    &[
        ("arguments", Texts, Null),
        ("commands", Texts, Required),
        ("env_vars", TextMap, Null),
        ("optional_var_files", Texts, Null),
        ("required_var_files", Texts, Null),
    ],
    &[],
);

pub(super) static REMOTE_STATE: Schema = block(
    &[
        ("backend", Text, Required),
        ("config", Object, Required),
        ("disable_dependency_optimization", Flag, False),
        ("disable_init", Flag, False),
        ("encryption", Object, Null),
        ("generate", Object, Null),
    ],
    &[],
);

pub(super) static STATE_GENERATE: Schema = block(&[("if_exists", IF_EXISTS, Required), ("path", Text, Required)], &[]);

pub(super) static GENERATE: Schema = block(
    &[
        ("comment_prefix", Text, Is("# ")),
        ("contents", Text, Required),
        ("disable", Flag, False),
        ("disable_signature", Flag, False),
        ("hcl_fmt", Flag, Null),
        ("if_disabled", Choice(&["skip", "remove", "remove_terragrunt"]), Is("skip")),
        ("if_exists", IF_EXISTS, Required),
        ("path", Text, Required),
    ],
    &[],
);

pub(super) static DEPENDENCY: Schema = block(
    &[
        ("config_path", Any, Required),
        ("enabled", Flag, Null),
        ("mock_outputs", Any, Null),
        ("mock_outputs_allowed_terraform_commands", Texts, Null),
        ("mock_outputs_merge_strategy_with_state", Text, Null),
        ("mock_outputs_merge_with_state", Flag, Null),
        ("skip_outputs", Flag, Null),
    ],
    &[],
);

pub(super) static DEPENDENCIES: Schema = block(&[("paths", Texts, Required)], &[]);

pub(super) static FEATURE: Schema = block(&[("default", Any, Required)], &[]);

pub(super) static EXCLUDE: Schema = block(
    &[
        ("actions", Texts, Required),
        ("exclude_dependencies", Flag, False),
        ("if", Flag, Required),
        ("no_run", Flag, False),
    ],
    &[],
);

static ERRORS: Schema = block(&[], &[("ignore", Labelled, &IGNORE), ("retry", Labelled, &RETRY)]);

pub(super) static RETRY: Schema = block(
    &[
        ("max_attempts", Count, Required),
        ("retryable_errors", Texts, Required),
        ("sleep_interval_sec", Count, Required),
    ],
    &[],
);

pub(super) static IGNORE: Schema =
    block(&[("ignorable_errors", Texts, Required), ("message", Text, Is("")), ("signals", Uniform, EmptyObject)], &[]);

pub(super) static ENGINE: Schema =
    block(&[("meta", Any, Null), ("source", Text, Required), ("type", Text, Is("")), ("version", Text, Is(""))], &[]);

pub(super) static CATALOG: Schema = block(
    &[("default_template", Text, Null), ("no_hooks", Flag, Null), ("no_shell", Flag, Null), ("urls", Texts, Required)],
    &[],
);

pub(super) static STACK: Schema = block(
    &[],
    &[
        ("include", Freely, &STACK_INCLUDE),
        ("locals", Once, &OPEN),
        ("stack", Labelled, &STACK_BLOCK),
        ("unit", Labelled, &UNIT_BLOCK),
    ],
);

pub(super) static STACK_INCLUDE: Schema = block(&[("path", Text, Required)], &[]);

pub(super) const COMPONENT_FIELDS: &[Field] = &[
    ("mutable", Flag, Null),
    ("no_dot_terragrunt_stack", Flag, Null),
    ("no_validation", Flag, Null),
    ("path", Text, Required),
    ("source", Text, Required),
    ("update_source_with_cas", Flag, Null),
    ("values", Object, Null),
];

static UNIT_BLOCK: Schema = block(COMPONENT_FIELDS, &[("autoinclude", Once, &UNIT_AUTOINCLUDE)]);
static STACK_BLOCK: Schema = block(COMPONENT_FIELDS, &[("autoinclude", Once, &STACK_AUTOINCLUDE)]);
static STACK_AUTOINCLUDE: Schema = block(&[], &[("stack", Labelled, &STACK_BLOCK), ("unit", Labelled, &UNIT_BLOCK)]);

static UNIT_AUTOINCLUDE: Schema = block(
    &UNIT_FIELDS,
    &[
        ("dependencies", Once, &DEPENDENCIES),
        ("dependency", Labelled, &DEPENDENCY),
        ("engine", Once, &ENGINE),
        ("errors", Once, &ERRORS),
        ("exclude", Once, &EXCLUDE),
        ("feature", Labelled, &FEATURE),
        ("generate", Labelled, &GENERATE),
        ("include", Freely, &INCLUDE),
        ("remote_state", Once, &REMOTE_STATE),
        ("terraform", Once, &TERRAFORM),
    ],
);

const FLAT: &Shape = &Shape::ATTRIBUTES;

/// In JSON, `remote_state` and `generate` are read in their attribute form, and `include` by the shape of its value.
pub(super) static JSON: Shape = Shape {
    blocks: &[
        ("catalog", 0, FLAT),
        ("dependencies", 0, FLAT),
        ("dependency", 1, FLAT),
        ("engine", 0, FLAT),
        ("errors", 0, &Shape { blocks: &[("ignore", 1, FLAT), ("retry", 1, FLAT)] }),
        ("exclude", 0, FLAT),
        ("feature", 1, FLAT),
        ("include", 0, FLAT),
        ("locals", 0, FLAT),
        (
            "terraform",
            0,
            &Shape {
                blocks: &[
                    ("after_hook", 1, FLAT),
                    ("before_hook", 1, FLAT),
                    ("error_hook", 1, FLAT),
                    ("extra_arguments", 1, FLAT),
                ],
            },
        ),
    ],
};
