//! What work costs, in the steps that the limits `steps` and `tree_steps` count.
//!
//! A step is the time that one simple expression takes, or 32 bytes of memory that stay in use, whichever is more.
//! Every loop whose length the input decides must pay here for each round, so that no tree can ask for unbounded
//! work. The trees in `xtask/src/hostile` test that: each repeats one kind of work until the steps run out.

// Expressions.

/// An expression that is not a literal.
pub const EXPRESSION: u64 = 1;
/// The value of an attribute, which takes room even if it is a literal.
pub const ATTRIBUTE: u64 = 2;
/// One round of a loop, besides its body.
pub const ROUND: u64 = 1;
/// One member of a collection that is made, copied or visited, or one step of a path that is followed.
pub const MEMBER: u64 = 1;
/// One member that is sorted into an index.
pub const SORTED_MEMBER: u64 = 4;
/// A new collection, besides its members.
pub const COLLECTION: u64 = 3;
/// Turning a fraction such as `0.1` into the 512-bit float that arithmetic needs.
pub const FRACTION: u64 = 8;

// Functions.

/// One verb of `format`, besides its text.
pub const FORMAT_VERB: u64 = 1;
/// Rounding such a fraction for `format`, which may take all the digits of its float.
pub const FORMAT_FRACTION: u64 = 32;
/// Finding a compiled pattern and setting up its matcher, besides a step for each of its states.
pub const REGEX: u64 = 64;
/// One match of a regex, or one group that is put into a replacement.
pub const REGEX_MATCH: u64 = 1;
/// One byte of a glob that is read, or of the path of a folder that it leads into.
pub const GLOB_BYTE: u64 = 1;

/// One entry of a folder that a function lists or searches.
pub const FOLDER_ENTRY: u64 = 8;
/// Setting up a template, besides its text.
pub const TEMPLATE: u64 = 16;
/// A name in a template, which is looked for among its variables.
pub const TEMPLATE_NAME: u64 = 2;

// Units and modules.

/// A unit or a folder that is looked at. It mostly lets the run notice a cancellation.
pub const VISIT: u64 = 1;
/// One field of a block's schema that is looked for.
pub const FIELD: u64 = 2;
/// A value that goes through JSON, besides its members.
pub const JSON_VALUE: u64 = 4;
/// A local, an output, a resource or a call, besides its expressions.
pub const DECLARATION: u64 = 4;
/// One pattern of a blind spot.
pub const REACH: u64 = 8;

/// A nested block, or one of those that a `dynamic` block makes.
pub const BLOCK: u64 = 8;

/// An instance of a resource or module, with an address of this many bytes.
pub const fn instance(address: usize) -> u64 {
    16 + address as u64 / 16
}

/// A path that leads nowhere, for each folder above it. All of them stay in the cache.
pub const fn missing_folder(bytes: u64) -> u64 {
    8 + copying(bytes)
}

/// Parsing a file of variables, and evaluating it.
pub const fn variable_file(bytes: u64) -> u64 {
    bytes / 2
}

/// Making or copying text, or reading it closely.
pub const fn copying(bytes: u64) -> u64 {
    bytes / 32
}

/// Looking text up, or passing it on as it is.
pub const fn handling(bytes: u64) -> u64 {
    bytes / 64
}

/// Looking through a value quickly, to compare or to hash it.
pub const fn scanning(bytes: u64) -> u64 {
    bytes / 256
}

/// Work that stops at each character, such as counting graphemes or reading YAML.
pub const fn parsing(bytes: u64) -> u64 {
    bytes / 8
}

/// Decoding a document, or parsing a template, with what is made of it.
pub const fn document(bytes: u64) -> u64 {
    bytes / 4
}

/// Visiting the members of a value without copying any.
pub const fn visiting(members: u64) -> u64 {
    members / 8
}

/// Finding a common type for values with this many parts.
pub const fn unifying(parts: u64) -> u64 {
    parts / 4
}

/// Merging this many sorted runs, which together have `members`.
pub const fn merging(members: u64, runs: usize) -> u64 {
    match runs.checked_ilog2() {
        Some(levels) => members * levels as u64 / 2,
        None => 0,
    }
}

/// Matching text against a regex or a glob with this many states.
pub const fn matching(bytes: u64, states: u64) -> u64 {
    bytes.saturating_mul(states) / 32
}
