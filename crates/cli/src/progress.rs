//! A line on the terminal that counts files while a long run is under way.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use gruntle::{DirEntry, FileKind, GitClone, GitIgnore, Vfs};

const QUIET_AT_FIRST: Duration = Duration::from_millis(500);
const BETWEEN_UPDATES: Duration = Duration::from_millis(100);
const CLEAR_LINE: &str = "\r\x1b[K";

/// A file system that counts its reads, if there is a terminal to show them on.
pub struct Progress<V> {
    inner: V,
    reads: Option<Arc<AtomicU64>>,
}

/// Clears the line when dropped.
pub struct Line(Option<(Sender<()>, JoinHandle<()>)>);

impl<V> Progress<V> {
    pub fn watch(inner: V) -> (Self, Line) {
        let reads = io::stderr().is_terminal().then(Arc::<AtomicU64>::default);
        let line = reads.clone().map(|reads| {
            let (stop, stopped) = mpsc::channel();
            let show = move || {
                let mut wait = QUIET_AT_FIRST;
                while stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                    eprint!("{CLEAR_LINE}Evaluating: {} files read", reads.load(Ordering::Relaxed));
                    wait = BETWEEN_UPDATES;
                }
                if wait == BETWEEN_UPDATES {
                    eprint!("{CLEAR_LINE}");
                }
            };
            (stop, thread::spawn(show))
        });
        (Self { inner, reads }, Line(line))
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

impl<V: Vfs> Vfs for Progress<V> {
    fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        self.reads.iter().for_each(|reads| _ = reads.fetch_add(1, Ordering::Relaxed));
        self.inner.read(path, limit)
    }

    fn list(&self, path: &str) -> io::Result<Vec<DirEntry>> {
        self.inner.list(path)
    }

    fn kind(&self, path: &str) -> io::Result<FileKind> {
        self.inner.kind(path)
    }

    fn read_link(&self, path: &str) -> io::Result<String> {
        self.inner.read_link(path)
    }

    fn read_chunks(&self, path: &str, limit: u64, take: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        self.inner.read_chunks(path, limit, take)
    }

    fn is_executable(&self, path: &str) -> Option<bool> {
        self.inner.is_executable(path)
    }

    fn content_id(&self, path: &str) -> Option<Vec<u8>> {
        self.inner.content_id(path)
    }

    fn with_git(&self, work_tree: &str) -> Option<Arc<dyn Vfs>> {
        Some(Arc::new(Progress { inner: self.inner.with_git(work_tree)?, reads: self.reads.clone() }))
    }

    fn git_clone(&self, folder: &str) -> Option<Arc<dyn GitClone>> {
        self.inner.git_clone(folder)
    }

    fn git_excludes(&self, work_tree: &str) -> GitIgnore {
        self.inner.git_excludes(work_tree)
    }

    fn is_git_ignored(&self, path: &str, matches: bool) -> Option<bool> {
        self.inner.is_git_ignored(path, matches)
    }
}
