//! The files that a value names and leaves to something else to open: a provider, a remote module or a command.

use crate::limits::cost;
use crate::reach::{Kind, Reach, of_glob, possible_texts};
use crate::value::{Data, Marks, OriginKind, Str, Value};
use crate::vfs::{FileKind, path};
use crate::world::Run;

/// Gathers the reach of values that are handed to something which runs in one of `folders`.
pub(crate) struct Mentions<'a, 'w> {
    run: &'a mut Run<'w>,
    /// Absolute. Under Terragrunt the working folder is made of the module's and the unit's.
    folders: &'a [&'a str],
    /// Turns a path into Terragrunt's cache into one from the working folder.
    uncached: &'a dyn Fn(&str) -> String,
    /// The entries of `folders`, against which most words are ruled out.
    entries: Vec<&'w [(Str, FileKind)]>,
    found: Vec<Reach>,
    /// Something runs here, or is seen to open files, so it may open any other beside them.
    opens_files: bool,
}

/// What the name of an argument says about its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    /// Most often the path of a file, and sometimes that of something else.
    Path,
    File,
    CommandLine,
}

impl Role {
    pub fn of(argument: &str) -> Self {
        const PATHS: [&str; 16] = [
            "chart",
            "context",
            "dir",
            "directory",
            "dirs",
            "dockerfile",
            "file",
            "filename",
            "files",
            "folder",
            "path",
            "paths",
            "pattern",
            "script",
            "scripts",
            "source",
        ];
        match &argument[argument.bytes().rposition(|byte| byte == b'_').map_or(0, |at| at + 1)..] {
            _ if matches!(argument, "dockerfile" | "filename" | "source_dir" | "source_file" | "source_path") => {
                Self::File
            }
            _ if argument == "path_pattern" => Self::Plain,
            "arguments" | "command" | "commands" | "execute" | "interpreter" | "program" => Self::CommandLine,
            last if PATHS.contains(&last) => Self::Path,
            _ => Self::Plain,
        }
    }
}

impl<'a, 'w> Mentions<'a, 'w> {
    pub fn new(run: &'a mut Run<'w>, folders: &'a [&'a str], uncached: &'a dyn Fn(&str) -> String) -> Self {
        let entries = folders.iter().filter_map(|dir| run.list(dir).ok()).collect();
        Self { run, folders, uncached, entries, found: Vec::new(), opens_files: false }
    }

    /// Adds what the arguments of a block name.
    pub fn arguments(mut self, arguments: &Value) -> Self {
        self.value(arguments, Role::Plain, Marks::NONE);
        self
    }

    /// Adds what a command names, and the folders that it runs in.
    pub fn command(mut self, command: &Value) -> Self {
        self.opens_files = true;
        self.value(command, if command.as_map().is_some() { Role::Plain } else { Role::CommandLine }, Marks::NONE);
        self
    }

    pub fn finish(mut self) -> Vec<Reach> {
        self.found.extend(self.folders.iter().filter(|_| self.opens_files).map(|dir| Reach::own_folder(dir)));
        self.found.sort_unstable();
        self.found.dedup();
        self.found
    }

    /// `outer` are the marks of the collections around the value.
    fn value(&mut self, value: &Value, role: Role, outer: Marks) {
        const LONGEST_PATH: u64 = 512;
        let marks = outer | value.marks();
        if value.as_map().is_some() {
            let may_name = |member: &Value| !matches!(member.data(), Data::Null(_) | Data::Bool(_) | Data::Number(_));
            let members = value.entries().filter(|(_, member)| may_name(member));
            return members.for_each(|(name, member)| self.value(member, Role::of(name), marks));
        }
        value.members().for_each(|member| self.value(member, role, marks));
        if value.as_text().is_some_and(|_| role != Role::CommandLine && value.size() > LONGEST_PATH) {
            return;
        }
        let is_computed = || value.origins().iter().all(|origin| origin.kind.is_from_provider());
        for text in possible_texts(value) {
            self.run.count(cost::copying(text.len() as u64));
            // A pattern is stored as it is written, where a path must exist to count.
            if marks.has(Marks::CONFIDENTIAL | Marks::FOREIGN) && text.contains(['*', '?', '[', '{']) {
                self.opens_files |= role != Role::Plain;
                continue;
            }
            match role {
                Role::Path | Role::File if text == "*" => {
                    self.opens_files |= value.is_unknown() && !is_computed();
                    let is_given = [OriginKind::Input, OriginKind::Environment, OriginKind::External]
                        .into_iter()
                        .any(|kind| value.comes_from(kind));
                    self.found
                        .extend((role == Role::File && is_given).then(|| Reach::anywhere(Kind::Data).sparing_units()));
                }
                Role::CommandLine => self.command_line(&text),
                _ if text.contains('\n') => {}
                // A glob starts in the working folder, where an unknown may start anywhere.
                _ if text.starts_with('*') && !value.is_unknown() => {
                    if role != Role::Plain {
                        self.word(&format!("./{text}"), role);
                    }
                }
                _ => self.word(text.strip_prefix("file://").unwrap_or(&text), role),
            }
        }
    }

    fn command_line(&mut self, line: &str) {
        let words = line.split(|it: char| it.is_whitespace() || "\"'`;|&<>()=@,".contains(it));
        for word in words.filter(|word| !word.contains("://")).flat_map(|word| word.split(':')) {
            // What the shell puts before a slash is most often the working folder or the repository.
            let is_expanded = word.starts_with('$') || (word.starts_with('/') && line.contains(&format!("){word}")));
            match word.split_once('/').filter(|_| is_expanded) {
                Some((_, rest)) => [".", self.run.world.top()]
                    .iter()
                    .for_each(|dir| self.word(&path::child(dir, rest), Role::CommandLine)),
                None => self.word(word, Role::CommandLine),
            }
        }
    }

    fn word(&mut self, word: &str, role: Role) {
        const LONGEST_WORD: usize = 512;
        if word.is_empty() || word.len() > LONGEST_WORD || word.contains(':') {
            return;
        }
        let is_open = word.contains(['*', '?', '[', '{']);
        let first = word.split('/').next().unwrap_or_default();
        let written = match first {
            "" | ".terraform" => (self.uncached)(word),
            "." | ".." => word.to_owned(),
            _ if self.has(first) || (is_open && role != Role::Plain) => word.to_owned(),
            _ => return,
        };
        let written = if is_open { of_glob(&written) } else { written };
        if written.starts_with('*') {
            let is_telling =
                (written.contains('.') || (role == Role::File && written.contains('/'))) && !written.ends_with('*');
            return self.found.extend(is_telling.then(|| Reach::from("/", &written, Kind::Named)));
        }
        // A word such as `app` is more often a name than the folder that happens to be called so.
        let is_path = matches!(role, Role::Path | Role::File) || written.contains(['/', '.']);
        for dir in self.folders {
            let reach = Reach::from(dir, &written, if is_path { Kind::Named } else { Kind::Data });
            let start = if is_open { reach.folder() } else { &reach.pattern }.to_owned();
            let is_above = self.folders.iter().any(|dir| path::is_within(dir, &start));
            // A path such as `/var/lib` is meant for another machine, and `/` or `/*` is most often that of a URL.
            if !path::is_within(&start, self.top()) || (start == "/" && first.is_empty()) {
                continue;
            }
            match self.run.kind(&start).ok().flatten() {
                Some(FileKind::Dir) if is_above && !is_open => self.found.push(Reach::new(start, Kind::Data)),
                // A script may load what is beside it.
                Some(FileKind::File) if role == Role::CommandLine => {
                    let beside = path::dir(&start);
                    let is_own = self.folders.iter().any(|dir| path::is_within(dir, beside));
                    // Above the unit there is the whole repository, so only the files right beside it count there.
                    let entries = self
                        .run
                        .list(beside)
                        .into_iter()
                        .flatten()
                        .filter(|(_, kind)| is_own && *kind == FileKind::File);
                    let files =
                        entries.filter(|(name, _)| !self.folders.contains(&beside) && Kind::Data.includes(name));
                    self.found.extend(
                        files.map(|(name, _)| Reach::new(path::child(beside, name), Kind::Data).sparing_units()),
                    );
                    self.found.extend((!is_own).then(|| Reach::own_folder(beside)));
                    self.found.push(reach);
                }
                Some(_) => self.found.push(reach),
                None => continue,
            }
            self.opens_files |= is_path;
        }
    }

    fn top(&self) -> &'w str {
        self.run.world.setup.root.as_deref().unwrap_or(self.run.world.top())
    }

    fn has(&self, name: &str) -> bool {
        self.entries.iter().any(|entries| entries.binary_search_by(|(entry, _)| entry.as_str().cmp(name)).is_ok())
    }
}
