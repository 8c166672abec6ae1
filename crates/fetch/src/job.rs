//! The work for one package: a scratch folder, and programs that run within the bounds on size and time.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use crate::Settings;

pub(crate) struct Job<'a> {
    pub settings: &'a Settings,
    scratch: TempDir,
    started: Instant,
}

impl<'a> Job<'a> {
    pub fn start(settings: &'a Settings, scratch: TempDir) -> Result<Self> {
        fs::create_dir(scratch.path().join("download"))?;
        Ok(Self { settings, scratch, started: Instant::now() })
    }

    pub fn dir(&self) -> &Path {
        self.scratch.path()
    }

    /// A place for what comes from the network. All of them together count against the size.
    pub fn download(&self, name: &str) -> PathBuf {
        self.dir().join("download").join(name)
    }

    pub fn time_left(&self) -> Duration {
        self.settings.timeout.saturating_sub(self.started.elapsed())
    }

    pub fn check_time(&self) -> Result<()> {
        let seconds = self.settings.timeout.as_secs();
        ensure!(!self.time_left().is_zero(), "it takes more than {seconds} s; `--timeout` allows more");
        Ok(())
    }

    pub fn check_size(&self, size: u64) -> Result<()> {
        let most = self.settings.max_size;
        ensure!(size <= most, "it is larger than {} MiB; `--max-size` allows more", most >> 20);
        Ok(())
    }

    /// Runs a program to its end, and gives what it printed. A failure has its last words.
    pub fn run(&self, command: &mut Command, input: &str) -> Result<String> {
        let program = command.get_program().to_string_lossy().into_owned();
        // With files in place of pipes, nothing waits for a helper that outlives the program.
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| self.download(name));
        command.stdin(Stdio::piped()).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
        let mut child = command.spawn().with_context(|| format!("cannot run `{program}`, which must be installed"))?;
        // A program that fails at once has said why.
        _ = child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
        let status = self.wait(&mut child).inspect_err(|_| _ = child.kill().and_then(|()| child.wait()))?;
        if !status.success() {
            bail!("{program} failed: {}", last_words(&String::from_utf8_lossy(&fs::read(stderr)?)));
        }
        Ok(String::from_utf8_lossy(&fs::read(stdout)?).trim().to_owned())
    }

    fn wait(&self, child: &mut Child) -> Result<ExitStatus> {
        const LONGEST_PAUSE: Duration = Duration::from_millis(50);
        let mut pause = Duration::from_millis(1);
        loop {
            let status = child.try_wait()?;
            self.check_time()?;
            self.check_size(size_of(&self.download("")))?;
            if let Some(status) = status {
                return Ok(status);
            }
            thread::sleep(pause);
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }
}

pub(crate) fn size_of(dir: &Path) -> u64 {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let sizes =
        entries.filter_map(|it| it.metadata().ok().map(|is| if is.is_dir() { size_of(&it.path()) } else { is.len() }));
    sizes.sum()
}

/// The end of a program's complaint on one line, without the credentials and queries of its URLs.
fn last_words(text: &str) -> String {
    const MOST_WORDS: usize = 60;
    let plain = |word: &str| match word.split_once("://") {
        Some((scheme, rest)) => {
            let rest = rest.split('?').next().unwrap_or_default();
            format!("{scheme}://{}", rest.rsplit('@').next().unwrap_or_default())
        }
        None => word.chars().take(200).collect(),
    };
    let mut words: Vec<String> = text.split_whitespace().rev().take(MOST_WORDS).map(plain).collect();
    words.reverse();
    words.join(" ")
}
