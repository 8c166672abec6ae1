//! One difference between two values, and the path to it.

use crate::value::{Str, Value};

/// Where a [`Step`] leads.
#[derive(Clone, Debug)]
pub(crate) enum Place {
    Name(Str),
    /// An element by its position on each side, and by the attribute that tells it from the others.
    Element {
        before: Option<usize>,
        after: Option<usize>,
        label: Option<(Str, Value)>,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub place: Place,
    /// The collection that this step enters is sensitive, and so are its keys.
    pub secret: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Change {
    /// From the resource down to the value.
    pub path: Vec<Step>,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

impl Change {
    /// The attribute of the resource that it is in.
    pub fn root(&self) -> Option<&str> {
        if let Place::Name(name) = &self.path.first()?.place { Some(name) } else { None }
    }

    /// The names on its way, which stay the same when lists shift.
    pub fn names(&self) -> Vec<Str> {
        let name = |step: &Step| if let Place::Name(name) = &step.place { Some(name.clone()) } else { None };
        self.path.iter().filter_map(name).collect()
    }
}
