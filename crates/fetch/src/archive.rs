//! Unpacks zip and tar archives, which may be hostile.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};
use tar::EntryType;

use crate::http;
use crate::job::Job;
use crate::store::Entry;

const LONGEST_NAME: usize = 4096;

pub(crate) fn download(job: &Job, url: &str) -> Result<Entry> {
    // These two speak to the downloader and not to the server.
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    let kept = query.split('&').filter(|pair| !pair.starts_with("archive=") && !pair.starts_with("checksum="));
    let checksum = query.split('&').find_map(|pair| pair.strip_prefix("checksum="));
    let query = kept.collect::<Vec<_>>().join("&");
    let url = if query.is_empty() { address.to_owned() } else { format!("{address}?{query}") };
    let archive = http::get(job, &url, None)?.successful()?.body;
    checksum.iter().try_for_each(|checksum| verify(&archive, checksum))?;
    Ok(Entry { files: unpack(job, &archive)?, subdir: String::new(), branch_commit: None })
}

fn verify(archive: &Path, checksum: &str) -> Result<()> {
    let wanted = ["sha256:", "sha256%3A"].iter().find_map(|kind| checksum.strip_prefix(kind));
    let wanted = wanted.context("only a checksum that starts with `sha256:` can be checked")?;
    let found: String = Sha256::digest(fs::read(archive)?).iter().map(|byte| format!("{byte:02x}")).collect();
    ensure!(found.eq_ignore_ascii_case(wanted), "the archive does not match its checksum");
    Ok(())
}

/// The new folder with the files of an archive.
pub(crate) fn unpack(job: &Job, archive: &Path) -> Result<PathBuf> {
    let mut folder = Folder { job, top: job.dir().join("files"), size: 0, links: Vec::new() };
    fs::create_dir(&folder.top)?;
    let mut file = BufReader::new(File::open(archive)?);
    match file.fill_buf()? {
        [b'P', b'K', ..] => folder.add_zip(file),
        [0x1f, 0x8b, ..] => folder.add_tar(flate2::bufread::MultiGzDecoder::new(file)),
        start if start.get(257..262) == Some(b"ustar") => folder.add_tar(file),
        _ => bail!("it is not a zip, tar or tar.gz archive"),
    }?;
    folder.finish()
}

struct Folder<'a> {
    job: &'a Job<'a>,
    top: PathBuf,
    size: u64,
    /// Each path with its target. They are made last, so that nothing is written through one.
    links: Vec<(PathBuf, PathBuf)>,
}

/// A stream that fails when it has given `left` bytes.
struct Rationed<'a, R> {
    stream: R,
    left: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        let left =
            self.left.get().checked_sub(count as u64).ok_or_else(|| io::Error::other("a header is too large"))?;
        self.left.set(left);
        Ok(count)
    }
}

impl Folder<'_> {
    fn add_tar(&mut self, stream: impl Read) -> Result<()> {
        // The reader holds a long name in memory, so what comes between two files has a bound of its own.
        const LARGEST_HEADER: u64 = 1 << 20;
        let left = Cell::new(LARGEST_HEADER);
        // Skipped entries are read too, and never reach `add_file`.
        let stream = stream.take(self.job.settings.max_size.saturating_mul(2));
        for entry in tar::Archive::new(Rationed { stream, left: &left }).entries()? {
            let mut entry = entry.context("the archive is damaged")?;
            left.set(u64::MAX);
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            match entry.header().entry_type() {
                EntryType::Regular | EntryType::Continuous => self.add_file(&name, &mut entry)?,
                EntryType::Symlink => self.add_link(&name, entry.link_name()?.unwrap_or_default().into_owned())?,
                EntryType::Directory | EntryType::XGlobalHeader => _ = self.place(&name)?,
                _ => bail!("the archive holds {name:.200}, which is no file, folder or symbolic link"),
            }
            io::copy(&mut entry, &mut io::sink())?;
            left.set(LARGEST_HEADER);
        }
        Ok(())
    }

    fn add_zip(&mut self, file: BufReader<File>) -> Result<()> {
        let mut archive = zip::ZipArchive::new(file).context("the archive is damaged")?;
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index)?;
            // Some tools on Windows write its separator.
            let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
            if entry.is_symlink() {
                self.add_link(&name, io::read_to_string(entry.take(LONGEST_NAME as u64))?.into())?;
            } else if name.ends_with('/') {
                self.place(&name)?;
            } else {
                self.add_file(&name, &mut entry)?;
            }
        }
        Ok(())
    }

    /// Where an entry goes, with the folders above it made. None for the top itself and for what is in a `.git`.
    fn place(&mut self, name: &str) -> Result<Option<PathBuf>> {
        /// What a name takes on a disk, whatever it holds.
        const BLOCK: u64 = 4096;
        ensure!(name.len() <= LONGEST_NAME, "the archive holds a name of more than {LONGEST_NAME} bytes");
        let names: Vec<&str> = name.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
        let leaves = |name: &&str| *name == ".." || (cfg!(windows) && name.contains(['\\', ':']));
        ensure!(
            !name.starts_with('/') && !names.iter().any(leaves),
            "the archive holds {name:.200}, which is outside it"
        );
        let path: PathBuf = [&*self.top].into_iter().chain(names.iter().map(Path::new)).collect();
        self.size += BLOCK * path.ancestors().take_while(|above| !above.exists()).count().max(1) as u64;
        self.job.check_size(self.size)?;
        self.job.check_time()?;
        if names.is_empty() || names.iter().any(|name| name.eq_ignore_ascii_case(".git")) {
            return Ok(None);
        }
        fs::create_dir_all(path.parent().unwrap_or(&self.top)).with_context(|| format!("cannot unpack {name:.200}"))?;
        Ok(Some(path))
    }

    fn add_file(&mut self, name: &str, content: &mut dyn Read) -> Result<()> {
        let Some(path) = self.place(name)? else { return Ok(()) };
        let mut content = content.take((self.job.settings.max_size - self.size).saturating_add(1));
        let written = File::create(path).and_then(|mut file| io::copy(&mut content, &mut file));
        self.size += written.with_context(|| format!("cannot unpack {name:.200}"))?;
        self.job.check_size(self.size)
    }

    fn add_link(&mut self, name: &str, target: PathBuf) -> Result<()> {
        ensure!(target.as_os_str().len() <= LONGEST_NAME, "the archive holds a link of more than {LONGEST_NAME} bytes");
        let link = self.place(name)?.map(|path| (path, target));
        self.links.extend(link);
        Ok(())
    }

    /// Makes the links, and keeps those that lead to something in the package.
    fn finish(self) -> Result<PathBuf> {
        for (path, target) in &self.links {
            symlink(target, path).context("the archive holds a link in the place of a file or folder")?;
        }
        let top = fs::canonicalize(&self.top)?;
        let stays_inside = |path: &Path, target: &Path| {
            target.is_relative() && fs::canonicalize(path).is_ok_and(|real| real.starts_with(&top))
        };
        let strays: Vec<_> = self.links.iter().filter(|(path, target)| !stays_inside(path, target)).collect();
        strays.iter().try_for_each(|(path, _)| fs::remove_file(path))?;
        Ok(self.top)
    }
}

#[cfg(unix)]
use std::os::unix::fs::symlink;

/// Few users of Windows may make links. Git then writes the target into a file, too.
#[cfg(not(unix))]
fn symlink(target: &Path, path: &Path) -> io::Result<()> {
    fs::write(path, target.as_os_str().as_encoded_bytes())
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::{Settings, Tokens};

    /// A content that starts with `->` makes a link.
    fn tar(entries: &[(&str, &str)]) -> Vec<u8> {
        let mut builder = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
        for (name, content) in entries {
            let (mut header, target) = (tar::Header::new_gnu(), content.strip_prefix("->"));
            header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
            header.set_entry_type(if target.is_some() { EntryType::Symlink } else { EntryType::Regular });
            header.set_link_name_literal(target.unwrap_or_default()).unwrap();
            let content = if target.is_some() { "" } else { content };
            header.set_size(content.len() as u64);
            header.set_cksum();
            builder.append(&header, content.as_bytes()).unwrap();
        }
        builder.into_inner().unwrap().finish().unwrap()
    }

    fn zip(entries: &[(&str, &str)]) -> Vec<u8> {
        let (mut writer, options) =
            (zip::ZipWriter::new(io::Cursor::new(Vec::new())), zip::write::SimpleFileOptions::default());
        for (name, content) in entries {
            match content.strip_prefix("->") {
                Some(target) => writer.add_symlink(*name, target, options).unwrap(),
                None => {
                    writer.start_file(*name, options).map(|()| writer.write_all(content.as_bytes()).unwrap()).unwrap()
                }
            }
        }
        writer.finish().unwrap().into_inner()
    }

    /// The names at the top of the package, or the error. Both formats must agree, and write nothing beside it.
    fn unpacked(entries: &[(&str, &str)]) -> String {
        let names = |dir: &Path| {
            let mut names: Vec<_> =
                fs::read_dir(dir).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
            names.sort();
            names.join(" ")
        };
        let [first, second] = [tar, zip].map(|pack| {
            let settings = Settings { max_size: 1 << 20, ..Settings::new(Tokens::default()) };
            let job = Job::start(&settings, tempfile::tempdir().unwrap()).unwrap();
            fs::write(job.download("archive"), pack(entries)).unwrap();
            let result = unpack(&job, &job.download("archive")).map_or_else(|it| it.to_string(), |top| names(&top));
            assert_eq!((names(job.dir()), names(&job.download(""))), ("download files".into(), "archive".into()));
            result
        });
        assert_eq!(first, second);
        first
    }

    #[test]
    fn a_long_name_is_refused() {
        for (folders, words) in [(4000, "a name of more than"), (1 << 20, "a header is too large")] {
            let (mut builder, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_gnu());
            header.set_size(0);
            builder.append_data(&mut header, "a/".repeat(folders) + "b", io::empty()).unwrap();
            let settings = Settings::new(Tokens::default());
            let job = Job::start(&settings, tempfile::tempdir().unwrap()).unwrap();
            fs::write(job.download("archive"), builder.into_inner().unwrap()).unwrap();
            assert!(format!("{:#}", unpack(&job, &job.download("archive")).unwrap_err()).contains(words));
        }
    }

    #[test]
    fn a_checksum_must_match() {
        let empty = tempfile::NamedTempFile::new().unwrap();
        let digest = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
        verify(empty.path(), &format!("sha256:{digest}")).unwrap();
        assert!(verify(empty.path(), &format!("sha256:{}", digest.replace('e', "f"))).is_err());
        assert!(verify(empty.path(), "md5:00").is_err());
    }

    #[test]
    fn nothing_gets_out_of_an_archive() {
        assert_eq!(unpacked(&[("./a/main.tf", ""), ("b", "->a/main.tf"), (".git/config", "")]), "a b");
        assert_eq!(
            unpacked(&[("a/here", "->.."), ("up", "->a/here/.."), ("out", "->../download"), ("none", "->x")]),
            "a"
        );
        assert!(unpacked(&[("a/../../download/x", "")]).contains("outside it"));
        assert!(unpacked(&[("out", "->../download"), ("out/x", "")]).contains("a link in the place"));
        assert!(unpacked(&[("out", "->../download"), ("out/x", "->y")]).contains("a link in the place"));
        assert!(unpacked(&[("bomb", &"0".repeat(3 << 20))]).contains("larger than 1 MiB"));
    }
}
