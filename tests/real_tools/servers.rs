//! A Kubernetes API server with its etcd, and an S3 server, all in one network namespace that has loopback alone.

use std::fs::File;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{env, thread};

use gruntle_tests::{Run, Tree, gruntle_binary};
use xtask::tools::Toolset;

pub const S3: &str = "http://127.0.0.1:9000";
const KUBERNETES: &str = "https://127.0.0.1:6443";
const TOKEN: &str = "dummy";
/// Holds the folder of the servers' programs, and is set only inside the namespace.
const INSIDE: &str = "GRUNTLE_SERVERS";
const PROVIDERS: &str = "GRUNTLE_PROVIDERS";

/// Runs `test` with the servers. The calling test is started again inside the namespace, so that all that it runs
/// is there too.
pub fn with_servers(test: impl FnOnce(&Servers)) {
    if let Some(bin) = env::var_os(INSIDE) {
        return test(&Servers::start(bin.into()));
    }
    let servers = Toolset::provide("servers", &["kubernetes-server", "etcd", "moto", "curl", "openssl"]).unwrap();
    let again = xtask::isolated::command(&xtask::isolated::real_tools().unwrap(), env::current_exe().unwrap()).unwrap();
    let again = Run::from(again).args(&["--exact", thread::current().name().unwrap()]);
    let providers = Toolset::provide("providers", &["terraform-provider-kubernetes"]).unwrap();
    let again = again.env(PROVIDERS, providers.bin().with_file_name("plugins"));
    let done = again.env(INSIDE, servers.bin()).env("GRUNTLE_BIN", gruntle_binary()).run().exits(0);
    assert!(done.stdout.contains("1 passed"), "{}", done.stdout);
}

pub struct Servers {
    bin: PathBuf,
    /// Their data and logs, and the home folder of the tools.
    home: Tree,
    children: Vec<Child>,
}

impl Servers {
    fn start(bin: PathBuf) -> Self {
        let mut servers = Self { bin, home: Tree::empty(), children: Vec::new() };
        let certificate = servers.home.path().join("certs/apiserver.crt");
        servers.home.write("tokens.csv", format!("{TOKEN},admin,1,\"system:masters\"\n"));
        let kubeconfig = serde_json::json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": {"server": KUBERNETES, "certificate-authority": certificate}}],
            "users": [{"name": "test", "user": {"token": TOKEN}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        });
        servers.home.write(".kube/config", kubeconfig.to_string());
        servers.program("openssl", &["genrsa", "-out", "accounts.key", "2048"]).run().exits(0);

        servers.spawn("moto_server", "-H 127.0.0.1 -p 9000");
        servers
            .spawn("etcd", "--listen-client-urls=http://127.0.0.1:2379 --advertise-client-urls=http://127.0.0.1:2379");
        servers.spawn(
            "kube-apiserver",
            "--etcd-servers=http://127.0.0.1:2379 --cert-dir=certs --bind-address=127.0.0.1 \
             --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --token-auth-file=tokens.csv \
             --authorization-mode=AlwaysAllow --service-account-key-file=accounts.key \
             --service-account-signing-key-file=accounts.key --service-account-issuer=https://k8s.example.test \
             --service-cluster-ip-range=10.0.0.0/24",
        );
        servers.await_answer("moto_server", || servers.s3(&[], ""));
        servers.await_answer("kube-apiserver", || servers.kubernetes(&[], "namespaces/default"));
        servers
    }

    fn program(&self, name: &str, args: &[&str]) -> Run {
        Run::program(self.bin.join(name), args).dir(self.home.path())
    }

    fn spawn(&mut self, name: &str, args: &str) {
        let log = File::create(self.home.path().join(format!("{name}.log"))).unwrap();
        let mut command = Command::new(self.bin.join(name));
        command.args(args.split(' ')).current_dir(self.home.path()).stdout(log.try_clone().unwrap()).stderr(log);
        self.children.push(command.spawn().unwrap());
    }

    fn await_answer(&self, name: &str, request: impl Fn() -> Run) {
        let deadline = Instant::now() + Duration::from_secs(240);
        while request().run().code != 0 {
            assert!(Instant::now() < deadline, "{name} does not answer:\n{}", self.home.read(format!("{name}.log")));
            thread::sleep(Duration::from_millis(500));
        }
    }

    /// The folder of providers, for `init -plugin-dir`.
    pub fn providers(&self) -> String {
        env::var(PROVIDERS).unwrap()
    }

    /// A request to the API server. A relative path starts at the core group.
    pub fn kubernetes(&self, options: &[&str], path: &str) -> Run {
        let group = if path.starts_with('/') { "" } else { "/api/v1/" };
        let (bearer, url) = (format!("Authorization: Bearer {TOKEN}"), format!("{KUBERNETES}{group}{path}"));
        self.program("curl", &["-fsS", "--cacert", "certs/apiserver.crt", "-H", &bearer, &url]).args(options)
    }

    fn s3(&self, options: &[&str], path: &str) -> Run {
        let signed = ["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", "dummy:dummy"];
        self.program("curl", &["-fsS", &format!("{S3}/{path}")]).args(&signed).args(options)
    }

    /// `terragrunt` or `tofu`, to be started in the folder `dir` of `tree`.
    pub fn tool(&self, name: &str, args: &[&str], tree: &Tree, dir: &str) -> Run {
        Run::program(name, args).dir(tree.path().join(dir)).env("HOME", self.home.path())
    }

    /// The names of the Secrets in the default namespace, sorted. They are then deleted.
    pub fn take_secrets(&self) -> Vec<String> {
        let list = self.kubernetes(&["-X", "DELETE"], "namespaces/default/secrets").run().exits(0).json();
        let secrets = list["items"].as_array().unwrap().iter();
        let mut names: Vec<String> =
            secrets.map(|secret| secret["metadata"]["name"].as_str().unwrap().into()).collect();
        names.sort();
        names
    }

    pub fn create_bucket(&self, bucket: &str) {
        self.s3(&["-X", "PUT"], bucket).run().exits(0);
    }

    /// The keys in a bucket, sorted.
    pub fn keys(&self, bucket: &str) -> Vec<String> {
        let listing = self.s3(&[], bucket).run().exits(0).stdout;
        let mut keys: Vec<String> =
            listing.split("<Key>").skip(1).map(|rest| rest.split_once("</Key>").unwrap().0.to_owned()).collect();
        keys.sort();
        keys
    }
}

impl Drop for Servers {
    fn drop(&mut self) {
        for child in &mut self.children {
            _ = child.kill().and_then(|()| child.wait());
        }
    }
}
