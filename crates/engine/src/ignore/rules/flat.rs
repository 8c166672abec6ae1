//! The paths of Terraform 0.11: prefixes of flattened keys, such as `"metadata.0.annotations.example.com/"`.

use super::path::Segment;
use crate::hashing::HashSet;
use crate::value::{Str, is_identifier};
use crate::wildcard::Glob;

/// The quoted paths of one list. `"tags.%"` was the size of the map, which had to be named beside a prefix such as
/// `"tags.kubernetes.io/"`. There it adds nothing, and only on its own does it mean every key.
pub(super) struct QuotedPaths<'a> {
    counted: HashSet<&'a str>,
    entered: HashSet<&'a str>,
}

impl<'a> QuotedPaths<'a> {
    pub fn new(texts: impl Iterator<Item = &'a Str> + Clone) -> Self {
        let members = texts.clone().filter(|text| counted(text).is_none());
        Self {
            counted: texts.filter_map(|text| counted(text)).collect(),
            entered: members.flat_map(|text| collections(text)).collect(),
        }
    }

    pub fn is_only_a_count(&self, text: &str) -> bool {
        counted(text).is_some_and(|collection| self.entered.contains(collection))
    }

    /// Whether `text` stands beside the count of its map, which marks it as written for 0.11.
    pub fn is_prefix(&self, text: &str) -> bool {
        collections(text).any(|collection| self.counted.contains(collection))
    }
}

fn counted(text: &str) -> Option<&str> {
    text.strip_suffix(".%").or(text.strip_suffix(".#"))
}

fn collections(text: &str) -> impl Iterator<Item = &str> {
    // A longer path is not a collection's, and hashing every start of it would be quadratic.
    const DEEPEST: usize = 32;
    text.match_indices('.').take(DEEPEST).map(|(end, _)| &text[..end])
}

/// Names alternate with indices, so whatever else follows a name is the start of a map's key, dots and all.
pub(super) fn path(text: &str) -> Option<Vec<Segment>> {
    let (mut path, mut rest) = (Vec::new(), text);
    while !rest.is_empty() && text != "*" {
        let (word, after) = rest.split_once('.').unwrap_or((rest, ""));
        path.push(match (path.last(), word.parse()) {
            (Some(Segment::Attribute(_)), Ok(index)) => Segment::Index(index),
            (Some(Segment::Attribute(_)), _) if rest == "#" => Segment::Each,
            (Some(Segment::Attribute(_)), _) => {
                let glob = Glob::parse(rest);
                path.push(Segment::Key(glob.as_literal().map_or_else(|| glob.clone(), Glob::starting_with)));
                break;
            }
            _ if is_identifier(word) && text != "all" => Segment::Attribute(word.into()),
            _ => return None,
        });
        rest = after;
    }
    Some(path).filter(|_| !text.is_empty())
}
