//! Which of our codes say what an error of the real tools says.

/// Phrases of the tools, and the codes that may stand for them. The first row with a phrase of a message counts.
const KINDS: &[(&[&str], &[&str])] = &[
    (
        &["(inside try)", "(inside a template)", "(crash)"],
        &["function-failed", "invalid-value", "undefined-name", "file-not-found", "syntax"],
    ),
    (&["(undefined in a template)"], &["undefined-name"]),
    (&["into Go struct field CtyJSONOutput"], &["invalid-value", "invalid-include"]),
    (&["(a folder)"], &["file-not-found", "function-failed"]),
    (&["no file exists"], &["file-not-found"]),
    (&["(not UTF-8)"], &["not-utf8", "function-failed"]),
    (
        &[
            "Error in function call",
            "Invalid function argument",
            "Not enough function arguments",
            "Too many function arguments",
        ],
        &["function-failed"],
    ),
    (&["in replace_triggered_by expression", "no change found for"], &["invalid-trigger"]),
    (&["Instance cannot be destroyed"], &["destroy-prevented"]),
    (
        &[
            "Call to unknown function",
            "Invalid reference",
            "Reference to undeclared",
            "Unknown function provider",
            "Unknown variable",
        ],
        &["undefined-name"],
    ),
    (&["Can't evaluate expression"], &["undefined-name", "cycle"]),
    (&["Unsupported attribute"], &["invalid-value", "undefined-name"]),
    (
        &[
            "Ambiguous attribute key",
            "Attempt to ",
            "Condition is null",
            "Inconsistent conditional",
            "Incorrect ",
            "Invalid 'for' condition",
            "Invalid expanding argument",
            "Invalid index",
            "Invalid object key",
            "Invalid operand",
            "Invalid template interpolation",
            "Iteration over",
            "Null condition",
            "Null value as key",
            "Operation failed",
            "Splat of null",
            "Duplicate object key",
            "(cannot be stored)",
            "UNKNOWN_MERGE_STRATEGY",
        ],
        &["invalid-value"],
    ),
    (
        &[
            "Argument or block definition required",
            "Extra characters in",
            "Invalid attribute name",
            "Invalid character",
            "Invalid escape sequence",
            "Invalid expression",
            "Invalid legacy index syntax",
            "Invalid multi-line string",
            "Invalid number literal",
            "Invalid template control keyword",
            "Missing ",
            "Nested splat",
            "Unclosed template",
            "Unexpected end",
            "Unsupported operator",
            "Unterminated template",
            "Invalid 'for' expression",
        ],
        &["syntax"],
    ),
    (&["cannot append two slices", "Only one level of includes"], &["invalid-include"]),
    (&["generate blocks with the same name", "Duplicate locals block", "Unsupported block type"], &["invalid-block"]),
    (&["resolving dependency"], &["missing-dependency"]),
];

/// The codes that say what `message` of a real tool does. A message of a new kind fails the test.
#[track_caller]
pub fn codes_for(message: &str) -> &'static [&'static str] {
    let kind = KINDS.iter().find(|(phrases, _)| phrases.iter().any(|phrase| message.contains(phrase)));
    kind.unwrap_or_else(|| panic!("no kind is listed for: {message}")).1
}
