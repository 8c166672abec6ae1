//! Names that are made from a value which must be masked. A name is plain text with no marks, so these are tracked apart.

use crate::address::Address;
use crate::reach::is_code;
use crate::tree::Deployment;
use crate::value::{Marks, Str, Value, is_identifier};
use crate::world::{Run, World};

/// Names, each with the marks of what it could be computed from.
#[derive(Default)]
pub(crate) struct Suspects(Vec<(Str, Marks)>);

impl Suspects {
    pub fn add(&mut self, word: &str, marks: Marks) {
        self.0.extend(marks.has(Marks::FOREIGN | Marks::CONFIDENTIAL).then(|| (word.into(), marks)));
    }

    /// Adds the names of `variables` and of generated files, and those `declared` by a module with generated text.
    pub fn add_unit<'a>(
        &mut self,
        deployment: &Deployment,
        variables: &'a Value,
        declared: impl Iterator<Item = &'a Str>,
    ) {
        variables.entries().for_each(|(name, value)| self.add(name, value.marks()));
        let generated = &deployment.folder().generated;
        generated.iter().for_each(|file| self.add(&file.path, file.path_marks));
        let marks = generated.iter().fold(Marks::NONE, |marks, file| marks | file.contents.marks());
        if marks.is_empty() {
            return;
        }
        let is_keyword = |word: &str| matches!(word, "data" | "module" | "dependencies" | "terraform" | "lock" | "hcl");
        for name in declared
            .map(Str::as_str)
            .chain(variables.entries().map(|(name, _)| name))
            .map(|it| Address(it).without_keys())
        {
            name.split('.')
                .filter(|word| is_identifier(word) && !is_keyword(word))
                .for_each(|word| self.add(word, marks));
        }
    }

    /// Those with one of the marks `hidden` that no committed file among `files` spells out, longest first.
    pub fn unspelt<'a>(self, world: &World, files: impl Iterator<Item = &'a Str>, hidden: Marks) -> Vec<Str> {
        let mut suspects = self.0;
        suspects.retain(|(_, marks)| marks.has(hidden));
        suspects.sort_unstable_by(|(a, _), (b, _)| b.len().cmp(&a.len()).then(a.cmp(b)));
        suspects.dedup();
        for file in files {
            if suspects.is_empty() || world.is_private(world.files.id(file)) {
                continue;
            }
            let Ok(content) = Run::new(world).read(file) else { continue };
            // A file of data may be where the sensitive value is kept.
            suspects.retain(|(word, marks)| {
                let is_spelt =
                    || file.contains(word.as_str()) || memchr::memmem::find(content.bytes(), word.as_bytes()).is_some();
                !((is_code(file) || !marks.has(Marks::CONFIDENTIAL)) && is_spelt())
            });
        }
        suspects.into_iter().map(|(word, _)| word).collect()
    }
}

/// `text` with a placeholder for each of `words`.
pub(crate) fn hide(words: &[Str], text: impl ToString) -> String {
    let hide =
        |text: String, (number, word): (usize, &Str)| text.replace(word.as_str(), &format!("(hidden name {number})"));
    (1..).zip(words).fold(text.to_string(), hide)
}
