//! Questions that an editor asks about one place in a file: its value, its definition, and what may be typed there.

mod caret;
mod completion;
mod definition;
mod outline;
mod values;

pub(crate) use caret::Caret;
pub(crate) use completion::{Completions, complete};
pub(crate) use definition::definition;
pub(crate) use outline::NameKind;
