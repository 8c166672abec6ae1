//! What tells whether two versions of a tree have the same fault. Neither its words nor its line do.

use super::World;
use super::report::word_length;
use crate::diagnostic::{Fault, Range, Span, Topic};
use crate::value::{Digest, Value};
use crate::vfs::path;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Likeness {
    pub code: &'static str,
    /// A digest of the source that it points at, without its spaces.
    pub source: Option<Digest>,
    /// With each path as answers show it.
    pub topics: Vec<Topic>,
}

impl World {
    pub fn likeness(&self, fault: &Fault) -> Likeness {
        let shown = |topic: &Topic| match topic {
            Topic::Path(path) if path.starts_with('/') => Topic::Path(self.display(path)),
            _ => topic.clone(),
        };
        let (source, topics) = (fault.span.and_then(|span| self.source_at(span)), fault.topics.iter().map(shown));
        Likeness { code: fault.code.name, source, topics: topics.collect() }
    }

    fn source_at(&self, Span { file, range }: Span) -> Option<Digest> {
        self.files.nodes.get(file.0 as usize).filter(|_| !self.is_private(file))?;
        let text = self.files.content(file).ok()?.hcl().ok()?;
        let start = range.start as usize;
        let source = match range.of(text) {
            // It is about the file as a whole.
            _ if range == Range::default() => "",
            "" => text.get(start..start + word_length(text.as_bytes().get(start..)?))?,
            source => source,
        };
        Some(Value::from(source.split_whitespace().collect::<String>()).fingerprint())
    }
}

impl Likeness {
    /// What stays of it when a folder is renamed.
    pub fn without_folders(&self) -> Self {
        let name = |topic: &Topic| match topic {
            Topic::Path(path) => Topic::Path(path::name(path).to_owned()),
            Topic::Name(_) => topic.clone(),
        };
        Self { topics: self.topics.iter().map(name).collect(), ..*self }
    }
}
