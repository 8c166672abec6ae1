//! Why a file cannot be read, as a fact. It stands for the content in the identity of all that needs the file.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Obstacle {
    Missing,
    MissingUnlessHooked,
    Folder,
    File,
    Device,
    OutsideRoot,
    GitFolder,
    LinkCycle,
    /// The limit, in bytes.
    TooLarge(u64),
    /// What the file system says, which changes with the content.
    System(String),
    NotCopied,
    NotCopiedUnlessHooked,
    MayNotBeCopied,
    UnknownHome,
}

impl Obstacle {
    /// The bytes that are hashed for it. Users store the digests, so these are frozen whatever the messages come to say.
    pub(super) fn encode(&self, file: &str) -> String {
        match self {
            Self::Missing => format!("{file} does not exist"),
            Self::MissingUnlessHooked => format!("{file} does not exist, unless a hook creates it"),
            Self::Folder => format!("{file} is a folder, not a file"),
            Self::File => format!("{file} is a file, not a folder"),
            Self::Device => format!("{file} is a pipe or device, so it is not read"),
            Self::OutsideRoot => format!("{file} leads outside the root, so it is not read"),
            Self::GitFolder => format!("{file} leads into .git, so it is not read"),
            Self::LinkCycle => format!("{file} leads into a cycle of symbolic links"),
            Self::TooLarge(limit) => format!("{file} is too large (the limit `file_size` is {limit})"),
            Self::System(error) => format!("{file} cannot be read: {error}"),
            Self::NotCopied => format!("Terragrunt does not copy {file} to its cache"),
            Self::NotCopiedUnlessHooked => format!("Terragrunt does not copy {file} to its cache, unless a hook does"),
            Self::MayNotBeCopied => {
                format!("{file} may not be copied: a pattern for the copy is unknown or not supported")
            }
            Self::UnknownHome => format!("{file} is in the home folder, which is not known"),
        }
    }
}
