//! Files that a configuration names by path and leaves to a provider, a script or a remote module to read.

use super::scope::Names;
use super::{Caches, Detail, Family, FeedId, Mode, Request, Resource, is_config_file};
use crate::diagnostic::codes;
use crate::eval::Located;
use crate::files::Content;
use crate::functions::Hasher;
use crate::mentions::Mentions;
use crate::reach::{BlindSpot, BlindSpotCause, Reach};
use crate::value::{Fingerprinter, Value};
use crate::versions::Tool;
use crate::vfs::{FileKind, path};
use crate::workdir::Folder;
use crate::world::Run;

/// The files and folders that the arguments of a block name. They are looked for only when versions are compared.
#[derive(Clone, Debug)]
pub(crate) struct NamedFiles {
    /// A tuple, in the order of the arguments.
    pub digests: Value,
    pub feed: FeedId,
}

impl NamedFiles {
    /// Snapshots and their fingerprints hold the digests under this key, which no argument can have.
    pub const STORED_KEY: &str = "(named files)";

    /// The one value that is hashed for a block with these arguments and files.
    pub(super) fn hashed_with(files: Option<&Self>, arguments: &Value) -> Value {
        files.map_or_else(|| arguments.clone(), |it| arguments.with_fields([(Self::STORED_KEY, it.digests.clone())]))
    }
}

/// A digest of a file's bytes, or of why they cannot be had.
pub(crate) fn file_digest(run: &mut Run, file: &str) -> Value {
    let of_large_file: Hasher = |feed| {
        let mut hasher = blake3::Hasher::new();
        feed(&mut |chunk| _ = hasher.update(chunk));
        hasher.finalize().to_hex().as_str().into()
    };
    let digest = run.read(file).map(Content::identity).or_else(|fault| match fault.is(&codes::LIMIT_EXCEEDED) {
        true => run.digest(file, "large file", of_large_file).map(|(_, digest)| digest),
        false => Err(fault),
    });
    digest.unwrap_or_else(|fault| Content::digest(fault.identity().as_bytes()))
}

impl Caches {
    /// A digest of all that is in a folder, short of hidden files and of other units.
    fn folder_digest(&self, run: &mut Run, top: &str) -> Value {
        run.memo(&self.digests, run.world.files.id(top), |run| {
            let (mut digest, mut open) = (Fingerprinter::new("gruntle folder v1"), vec![top.to_owned()]);
            while let Some(dir) = open.pop() {
                let entries = run.list(&dir).unwrap_or_default();
                let spent = run.spend(entries.len() as u64);
                if run.recover(spent).is_none() || entries.iter().any(|(name, _)| name == "terragrunt.hcl") {
                    continue;
                }
                for (name, kind) in entries.iter().filter(|(name, _)| !name.starts_with('.')) {
                    let entry = path::child(&dir, name);
                    match kind {
                        FileKind::Dir => open.push(entry),
                        _ => drop(digest.text(&entry[top.len()..]).value(&file_digest(run, &entry))),
                    }
                }
            }
            digest.finish().to_string().into()
        })
    }
}

impl Folder {
    /// A digest of what a path leads to, unless that is nothing, or something whose meaning is evaluated anyway.
    pub fn digest_of(&self, run: &mut Run, caches: &Caches, written: &str) -> Option<Value> {
        // An archive that is named is nearly always built by the run itself.
        let passed_over = [".hcl", ".tfvars", ".tfvars.json", ".tfstate", ".zip", ".md"];
        if passed_over.iter().any(|end| written.ends_with(end)) || is_config_file(path::name(written), Tool::Tofu) {
            return None;
        }
        let Ok(Located::Path(real)) = self.locate(run, written) else { return None };
        // A path such as `/var/lib` is meant for another machine.
        if real.split('/').nth(1) != run.world.setup.dir.split('/').nth(1) {
            return None;
        }
        let unit_dir = self.copied.as_ref().map(|copied| copied.unit_dir.as_str());
        match run.kind(&real).ok()?? {
            FileKind::Dir if unit_dir.into_iter().chain([self.base()]).any(|dir| path::is_within(dir, &real)) => None,
            FileKind::Dir => Some(caches.folder_digest(run, &real)),
            _ => Some(file_digest(run, &real)),
        }
    }

    /// A digest for each string in `value` that is the path of a file or folder, in the order of the strings.
    pub fn named_files(&self, run: &mut Run, caches: &Caches, value: &Value, found: &mut Vec<Value>) {
        const LONGEST_PATH: usize = 512;
        let Some(text) = value.as_text() else {
            return value.members().for_each(|member| self.named_files(run, caches, member, found));
        };
        if text.len() > LONGEST_PATH || !text.contains(['/', '.']) || text.contains([':', '\n', '{']) {
            return;
        }
        // A command line names its script among other words.
        let whole = text.contains(' ').then_some(text);
        for word in text.split(' ').chain(whole).map(|word| word.trim_matches(['"', '\''])) {
            let first = word.split('/').next().unwrap_or_default();
            if word.contains(['/', '.'])
                && (matches!(first, "" | "." | ".." | ".terraform") || self.has_file(run, first))
            {
                found.extend(self.digest_of(run, caches, word));
            }
        }
    }
}

/// What is handed a block's arguments, by the name of the block.
#[derive(Clone, Copy)]
pub(super) enum Opener<'a> {
    /// The tool itself, which reads no file that they name.
    Nothing,
    Provider(&'a str),
    /// A program that runs in the working folder, or a remote module, which may hold one.
    Command(&'a str),
}

impl Folder {
    /// Starts to gather what is named to something that runs in the working folder.
    pub fn mentions(
        &self,
        run: &mut Run,
        gather: impl for<'a, 'w> FnOnce(Mentions<'a, 'w>) -> Mentions<'a, 'w>,
    ) -> Vec<Reach> {
        gather(Mentions::new(run, &self.real_folders(), &|written| self.relative(written))).finish()
    }
}

impl Resource {
    /// `local_file` and its kin write the file that they name.
    fn writes_file(&self) -> bool {
        self.mode == Mode::Managed && self.kind.starts_with("local_")
    }

    /// Whether the content of a file that its arguments name may matter to it.
    pub(super) fn is_handed_files(&self) -> bool {
        Family::of(self) == Family::Other && !self.writes_file()
    }
}

impl Request<'_> {
    /// Notes the files that `opener` may open.
    pub(super) fn note_opened_files(&self, run: &mut Run, arguments: &Value, opener: Opener) {
        let (subject, reach) = match opener {
            Opener::Nothing => return,
            _ if self.detail < Detail::Reach => return,
            Opener::Provider(subject) => (subject, self.folder.mentions(run, |it| it.arguments(arguments))),
            Opener::Command(subject) => (subject, self.folder.mentions(run, |it| it.command(arguments))),
        };
        if !reach.is_empty() {
            run.blind_spot(BlindSpot::new(BlindSpotCause::OpenedFiles, subject).reaching(reach));
        }
    }

    /// The same for whatever is given the `arguments` of a resource.
    pub(super) fn note_files_of(&self, run: &mut Run, resource: &Resource, arguments: &Value) {
        let provider = Opener::Provider(&resource.address);
        match resource.kind.as_str() {
            _ if Family::of(resource) != Family::Other => {}
            _ if resource.writes_file() => {
                let source = Value::record(arguments.get("source").map(|source| ("source", source.clone())));
                self.note_opened_files(run, &source, provider);
            }
            "external" | "shell_script" => self.note_opened_files(run, arguments, Opener::Command(&resource.address)),
            "terraform_remote_state" => {}
            _ => self.note_opened_files(run, arguments, provider),
        }
    }
}

impl Names<'_> {
    /// None unless `arguments` name any and versions are to be compared.
    pub fn named_files(&self, run: &mut Run, arguments: &Value) -> Option<NamedFiles> {
        let (request, mut found) = (self.frame.request, Vec::new());
        if request.detail < Detail::Settings {
            return None;
        }
        let ((), feed) =
            self.tracked(run, |run| request.folder.named_files(run, request.caches, arguments, &mut found));
        (!found.is_empty()).then(|| NamedFiles { digests: Value::tuple(found), feed })
    }
}
