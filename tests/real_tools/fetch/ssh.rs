//! An OpenSSH server on loopback, which lets one dummy key in as the user `git`.

use std::net::TcpListener;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::{env, thread};

use gruntle_tests::{Run, Tree};

/// The server runs as a user of its own, who is only in the `/etc/passwd` of a private mount namespace. As root it would
/// want a second user to drop to.
const AS_GIT: &str =
    r#"mount --bind passwd /etc/passwd && exec unshare --map-user=1000 --map-group=1000 "$0" -i -e -f sshd"#;

pub struct SshServer {
    /// With its port.
    pub host: String,
    files: Arc<Tree>,
}

impl SshServer {
    pub fn start() -> Self {
        let (files, listener) = (Arc::new(Tree::empty()), TcpListener::bind("127.0.0.1:0").unwrap());
        let (dir, port) = (files.path().display(), listener.local_addr().unwrap().port());
        for key in ["host", "known", "stranger"] {
            Run::program("ssh-keygen", &["-q", "-t", "ed25519", "-N", "", "-f", key]).dir(files.path()).run().exits(0);
        }
        files.write("passwd", format!("git:*:1000:1000::{dir}:/bin/sh\n"));
        files.write("sshd", format!("HostKey {dir}/host\nAuthorizedKeysFile {dir}/known.pub\nStrictModes no\n"));
        files.write("known_hosts", format!("[127.0.0.1]:{port} {}", files.read("host.pub")));
        let shared = Arc::downgrade(&files);
        thread::spawn(move || {
            for (stream, files) in listener.incoming().flatten().map_while(|it| Some((it, shared.upgrade()?))) {
                let mut server = Command::new("unshare");
                server.args(["--mount", "sh", "-c", AS_GIT]).arg(sshd()).current_dir(files.path());
                server.stdin(OwnedFd::from(stream.try_clone().unwrap())).stdout(OwnedFd::from(stream));
                thread::spawn(move || server.status());
            }
        });
        Self { host: format!("127.0.0.1:{port}"), files }
    }

    /// The `.gitconfig` of someone who has the key `known` or `stranger`.
    pub fn git_config(&self, key: &str) -> String {
        let dir = self.files.path().display();
        let options = format!("-o BatchMode=yes -o IdentitiesOnly=yes -o UserKnownHostsFile={dir}/known_hosts");
        format!("[core]\nsshCommand = ssh -F none -i {dir}/{key} {options}\n")
    }
}

/// It must be started by its absolute path.
fn sshd() -> PathBuf {
    env::split_paths(&env::var_os("PATH").unwrap()).map(|dir| dir.join("sshd")).find(|it| it.exists()).unwrap()
}
