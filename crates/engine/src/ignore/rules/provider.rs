//! The rules that the AWS and Kubernetes providers take in their own blocks.

use super::path::Segment;
use super::rule::{Rule, Target};
use crate::diagnostic::Location;
use crate::ignore::answer::RuleSource;
use crate::value::{Marks, Value};
use crate::wildcard::Glob;

/// Each provider with an argument or block that holds rules.
pub(crate) const PROVIDER_ARGUMENTS: [(&str, &str); 4] = [
    ("aws", "ignore_tags"),
    ("aws", "ignore_tag_prefixes"),
    ("kubernetes", "ignore_annotations"),
    ("kubernetes", "ignore_labels"),
];

/// The rules in one of [`PROVIDER_ARGUMENTS`], where a block is a list of one object. What is unknown, confidential
/// or no valid pattern gives no rule, and so hides nothing.
pub(crate) fn read_provider(key: &str, argument: &str, value: &Value, location: Option<&Location>) -> Vec<Rule> {
    let name = |name: &str| Segment::Attribute(name.into());
    let tag = |glob| vec![name("tags"), Segment::Key(glob)];
    let mut paths = Vec::new();
    match argument {
        "ignore_tags" => {
            paths.extend(texts(value).map(Glob::literal).map(tag));
            for block in value.members() {
                paths.extend(block.get("keys").into_iter().flat_map(texts).map(Glob::literal).map(tag));
                paths.extend(block.get("key_prefixes").into_iter().flat_map(texts).map(Glob::starting_with).map(tag));
            }
        }
        "ignore_tag_prefixes" => paths.extend(texts(value).map(Glob::starting_with).map(tag)),
        _ => {
            // The provider looks at the object's own metadata, and not at that of a pod template.
            let map = argument.trim_start_matches("ignore_");
            let regexes = texts(value).filter_map(|text| regex_lite::Regex::new(text).ok());
            paths.extend(regexes.map(|it| vec![name("metadata"), Segment::Index(0), name(map), Segment::Search(it)]));
        }
    }
    let rule = |path| Rule::new(Target::Provider(key.to_owned()), path, RuleSource::Provider, location.cloned());
    paths.into_iter().map(rule).collect()
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.members().filter(|item| !(list.marks() | item.marks()).has(Marks::CONFIDENTIAL)).filter_map(Value::as_text)
}
