//! What a checkout would do to a file, by the revision's `.gitattributes` and the user's settings.

use std::path::{Path, PathBuf};
use std::{fs, io};

use git2::{AttrCheckFlags, AttrValue, Config, FileMode, Index, IndexEntry, IndexTime, Oid, Repository};

use super::repository::user_file;
use super::{line_endings, unreadable};

pub(super) struct Checkout {
    /// `core.autocrlf` is true, so files that no attribute speaks of are converted if they look like text.
    auto_crlf: bool,
    /// `core.autocrlf` is true or `input`, so `git add` stores such files with LF.
    auto_lf: bool,
    /// The line ending of text with no `eol` attribute is CRLF.
    crlf_by_default: bool,
    /// The filters that the settings define, but for LFS, whose pointers tell more.
    filters: Vec<String>,
    /// Looking up attributes costs more than reading a file, so it waits until something could ask for a conversion.
    may_convert: bool,
}

impl Checkout {
    /// Reads the settings, and gives `repository` an empty index in memory, to hold the revision's attributes.
    pub fn new(repository: &Repository) -> Result<Self, git2::Error> {
        repository.set_index(&mut Index::new_ext(repository.object_format())?)?;
        let config = repository.config()?;
        let is = |name, value: &str| config.get_string(name).is_ok_and(|set| set.eq_ignore_ascii_case(value));
        let auto_crlf = config.get_bool("core.autocrlf").unwrap_or(false);
        let crlf_eol = is("core.eol", "crlf") || (cfg!(windows) && !is("core.eol", "lf"));
        let crlf_by_default = auto_crlf || (crlf_eol && !is("core.autocrlf", "input"));
        let auto_lf = auto_crlf || is("core.autocrlf", "input");
        let mut checkout =
            Self { auto_crlf, auto_lf, crlf_by_default, filters: filters(&config)?, may_convert: crlf_by_default };
        for text in attribute_files(repository, &config).filter_map(|path| fs::read(path).ok()) {
            checkout.notice(&text);
        }
        Ok(checkout)
    }

    /// Takes in the `.gitattributes` of `dir`, before any file below it is converted.
    pub fn add_attributes(&mut self, repository: &Repository, dir: &str, id: Oid) -> Result<(), git2::Error> {
        // A partial clone may lack it.
        let Ok(blob) = repository.find_blob(id) else { return Ok(()) };
        self.notice(blob.content());
        let never = IndexTime::new(0, 0);
        repository.index()?.add(&IndexEntry {
            path: format!("{dir}/.gitattributes").trim_start_matches('/').into(),
            id,
            mode: FileMode::Blob.into(),
            ctime: never,
            mtime: never,
            dev: 0,
            ino: 0,
            uid: 0,
            gid: 0,
            file_size: 0,
            flags: 0,
            flags_extended: 0,
        })
    }

    fn notice(&mut self, attributes: &[u8]) {
        let mut words =
            ["crlf", "ident", "working-tree-encoding"].into_iter().chain(self.filters.iter().map(|name| &**name));
        self.may_convert |= words.any(|word| memchr::memmem::find(attributes, word.as_bytes()).is_some());
    }

    /// The stored `content` of `path` as a checkout would write it.
    pub fn convert(&self, repository: &Repository, path: &str, id: Oid, content: Vec<u8>) -> io::Result<Vec<u8>> {
        if !self.may_convert {
            return Ok(content);
        }
        let attribute = |name: &str| {
            let value = repository.get_attr(Path::new(path), name, AttrCheckFlags::INDEX_ONLY);
            value.map(AttrValue::from_string).map_err(unreadable)
        };
        if let Some(step) = self.unsupported_step(&attribute, &content)? {
            let what = format!("git object {id}, which a checkout passes through {step}");
            return Err(io::Error::new(io::ErrorKind::Unsupported, what));
        }
        Ok(if self.writes_crlf(&attribute, &content)? { line_endings::to_crlf(&content) } else { content })
    }

    /// Whether `git add` would store the text file at `path` with LF, whatever it has in the work tree.
    pub fn normalises(&self, repository: &Repository, path: &str) -> bool {
        let attribute = |name: &str| {
            AttrValue::from_string(
                repository.get_attr(Path::new(path), name, AttrCheckFlags::INDEX_ONLY).ok().flatten(),
            )
        };
        match (attribute("text"), attribute("eol")) {
            (AttrValue::False, _) => false,
            (AttrValue::Unspecified, AttrValue::Unspecified) => self.auto_lf,
            _ => true,
        }
    }

    fn unsupported_step<'a>(&self, attribute: &impl Attribute<'a>, content: &[u8]) -> io::Result<Option<String>> {
        if !self.filters.is_empty()
            && let AttrValue::String(name) = attribute("filter")?
            && self.filters.iter().any(|defined| defined == name)
        {
            return Ok(Some(format!("the filter {name}")));
        }
        if let AttrValue::String(encoding) = attribute("working-tree-encoding")?
            && !encoding.replace('-', "").eq_ignore_ascii_case("utf8")
        {
            return Ok(Some(format!("the encoding {encoding}")));
        }
        let expands_id = memchr::memmem::find(content, b"$Id").is_some() && attribute("ident")? == AttrValue::True;
        Ok(expands_id.then(|| "ident".to_owned()))
    }

    fn writes_crlf<'a>(&self, attribute: &impl Attribute<'a>, content: &[u8]) -> io::Result<bool> {
        use AttrValue::{False, String, True};

        let text = match attribute("text")? {
            known @ (True | False | String("auto" | "input")) => known,
            _ => attribute("crlf")?,
        };
        Ok(match (text, attribute("eol")?) {
            (False, _) | (_, String("lf")) => false,
            (String("auto"), String("crlf")) => line_endings::is_lf_text(content),
            (_, String("crlf")) => true,
            (String("input"), _) => false,
            (True, _) => self.crlf_by_default,
            (String("auto"), _) => self.crlf_by_default && line_endings::is_lf_text(content),
            _ => self.auto_crlf && line_endings::is_lf_text(content),
        })
    }
}

/// Looks up one attribute of the file at hand.
trait Attribute<'a>: Fn(&str) -> io::Result<AttrValue<'a>> {}
impl<'a, F: Fn(&str) -> io::Result<AttrValue<'a>>> Attribute<'a> for F {}

fn filters(config: &Config) -> Result<Vec<String>, git2::Error> {
    let mut names = Vec::new();
    config.entries(Some(r"^filter\..*\.(smudge|process)$"))?.for_each(|entry| {
        let key = String::from_utf8_lossy(entry.name_bytes());
        let name = key.strip_prefix("filter.").and_then(|rest| rest.rsplit_once('.')).map(|(name, _)| name);
        names.extend(name.filter(|name| *name != "lfs").map(str::to_owned));
    })?;
    Ok(names)
}

/// The files outside the revision that can set attributes.
fn attribute_files(repository: &Repository, config: &Config) -> impl Iterator<Item = PathBuf> {
    let user = user_file(config, "core.attributesFile", "attributes");
    [repository.commondir().join("info/attributes"), "/etc/gitattributes".into()].into_iter().chain(user)
}
