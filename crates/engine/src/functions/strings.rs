//! Functions on strings.

use super::Function;
use super::signature::function;

pub(super) const FUNCTIONS: &[Function] = &[function!(trimspace(&str) -> String)];

/// Removes white space from both ends.
fn trimspace(text: &str) -> &str {
    text.trim()
}
