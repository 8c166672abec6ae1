//! The dependency graph as text for Graphviz and for Mermaid. An arrow leads from a unit to one that it needs.

use std::collections::BTreeMap;

use super::Graph;

impl Graph<'_> {
    fn edges(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().flat_map(|node| node.dependencies.iter().map(|needed| (&*node.entry.unit.path, &**needed)))
    }

    /// Every name once, with a number and whether it lies outside the evaluated folder.
    fn names(&self) -> BTreeMap<&str, (usize, bool)> {
        let mut names: BTreeMap<&str, (usize, bool)> = self.edges().map(|(_, needed)| (needed, (0, true))).collect();
        names.extend(self.0.iter().map(|node| (node.entry.unit.path.as_str(), (0, false))));
        names.values_mut().enumerate().for_each(|(number, name)| name.0 = number);
        names
    }
}

/// `name` with each character replaced for which `escape` has a spelling.
fn escaped(name: &str, escape: fn(char) -> Option<String>) -> String {
    let visible = |each: char| if each.is_control() { each.escape_default().collect() } else { vec![each] };
    name.chars().flat_map(visible).map(|each| escape(each).unwrap_or_else(|| each.into())).collect()
}

pub(crate) fn dot(graph: &Graph) -> String {
    // Graphviz reads backslash codes and HTML entities in any label.
    let id = |name| {
        escaped(name, |each| match each {
            '"' | '\\' => Some(format!("\\{each}")),
            '&' => Some("&amp;".to_owned()),
            _ => None,
        })
    };
    let mut text = "digraph units {\n  rankdir=RL\n  node [shape=box]\n".to_owned();
    for (name, (_, outside)) in graph.names() {
        text += &format!("  \"{}\"{}\n", id(name), if outside { " [style=dashed]" } else { "" });
    }
    graph.edges().for_each(|(unit, needed)| text += &format!("  \"{}\" -> \"{}\"\n", id(unit), id(needed)));
    text + "}\n"
}

pub(crate) fn mermaid(graph: &Graph) -> String {
    // A label may hold HTML, Markdown, icons and mathematics, so only what is surely inert stays as it is.
    let label = |name| {
        escaped(name, |each| {
            (!each.is_alphanumeric() && !"/-.".contains(each)).then(|| format!("#{};", u32::from(each)))
        })
    };
    let (mut text, names) = ("flowchart RL\n".to_owned(), graph.names());
    for (name, (number, outside)) in &names {
        text += &format!("  u{number}[\"{}\"]\n", label(name));
        if *outside {
            text += &format!("  style u{number} stroke-dasharray: 4\n");
        }
    }
    graph.edges().for_each(|(unit, needed)| text += &format!("  u{} --> u{}\n", names[unit].0, names[needed].0));
    text
}
