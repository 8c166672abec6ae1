//! trivy, checkov and conftest must find in `gruntle plan` all that they find in the real plan of the same unit.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use gruntle_tests::{Run, Tree, gruntle_binary, repository};
use serde_json::Value;
use xtask::process::Finish;
use xtask::tools::Toolset;

const CHECKOV: &str = "checkov==3.4.5";
const PROVIDERS: [(&str, &str); 3] = [("aws", "6.46.0"), ("google", "7.33.0"), ("kubernetes", "3.1.0")];
const SERVER: &str = "127.0.0.1:9100";
/// Set only inside the namespace.
const INSIDE: &str = "GRUNTLE_SCANNERS";

struct Tools {
    scanners: PathBuf,
    checkov: PathBuf,
    /// The lines of `dev_overrides`.
    overrides: String,
}

impl Tools {
    /// Installs what the cache lacks.
    fn provide() -> Self {
        let scanners = Toolset::provide("scanners", &["trivy", "conftest", "python"]).unwrap();
        let checkov = xtask::files::cached("tools/checkov", CHECKOV, |dir| {
            scanners.command("python").args(["-m", "venv"]).arg(dir).run()?;
            xtask::process::command(dir.join("bin/pip")).args(["install", "--quiet", CHECKOV]).run()
        });
        let line = |(name, version): (&str, &str)| {
            let pack = format!("provider-{name}-{}", version.split('.').next().unwrap());
            let tools = Toolset::pinned(&pack, &[&format!("terraform-provider-{name}={version}")]).unwrap();
            let folder = tools.prefix().join("plugins/registry.terraform.io/hashicorp").join(name).join(version);
            let platform = fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
            format!("\"hashicorp/{name}\" = {platform:?}\n")
        };
        let overrides = PROVIDERS.map(line).concat();
        Self { scanners: scanners.bin(), checkov: checkov.unwrap().join("bin/checkov"), overrides }
    }

    /// What a scanner finds in the file, each as its rule and resource.
    fn findings(&self, scanner: &str, plan: &Path) -> BTreeSet<String> {
        let all = |list: &Value| list.as_array().cloned().unwrap_or_default();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let run = |program: &Path, args: &str| {
            served(Run::program(program, &Vec::from_iter(args.split(' ')))).args(&[plan]).run().json()
        };
        let program = self.scanners.join(scanner);
        match scanner {
            "trivy" => {
                let report = run(
                    &program,
                    "config --quiet --skip-check-update --skip-version-check --disable-telemetry --format json",
                );
                let found = all(&report["Results"]).into_iter().flat_map(|it| all(&it["Misconfigurations"]));
                found.map(|it| format!("{} {}", text(&it["ID"]), it["CauseMetadata"]["Resource"])).collect()
            }
            "checkov" => {
                let report =
                    run(&self.checkov, "--skip-download --framework terraform_plan --output json --quiet --file");
                let found = all(&report["results"]["failed_checks"]).into_iter();
                found.map(|it| format!("{} {}", text(&it["check_id"]), text(&it["resource_address"]))).collect()
            }
            _ => {
                let report = run(&program, "test --output json --policy tests/cases/scanners/policy");
                all(&report[0]["failures"]).iter().map(|it| text(&it["msg"])).collect()
            }
        }
    }
}

/// Sends all that a program asks of any service to [`serve`].
fn served(run: Run) -> Run {
    let addresses = ["AWS_ENDPOINT_URL", "HTTP_PROXY", "HTTPS_PROXY", "KUBE_HOST"];
    let run = addresses.iter().fold(run, |run, name| run.env(name, format!("http://{SERVER}")));
    run.env("GCE_METADATA_HOST", SERVER).env("GOOGLE_OAUTH_ACCESS_TOKEN", "dummy").env("AWS_MAX_ATTEMPTS", "1")
}

/// Tells the AWS provider who it is, and refuses all else.
fn serve(listener: &TcpListener) {
    const IDENTITY: &str = "<GetCallerIdentityResponse><GetCallerIdentityResult><Account>123456789012</Account>\
        <Arn>arn:aws:iam::123456789012:user/test</Arn><UserId>test</UserId></GetCallerIdentityResult></GetCallerIdentityResponse>";
    for mut stream in listener.incoming().flatten().map(BufReader::new) {
        let head = (&mut stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let length = head.filter_map(|it| it.to_lowercase().strip_prefix("content-length: ")?.parse().ok()).last();
        let mut body = String::new();
        _ = (&mut stream).take(length.unwrap_or(0)).read_to_string(&mut body);
        let (status, text) =
            if body.contains("GetCallerIdentity") { ("200 OK", IDENTITY) } else { ("403 Forbidden", "") };
        _ = write!(
            stream.get_mut(),
            "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{text}",
            text.len()
        );
    }
}

fn real_plan(tools: &Tools, tree: &Tree, unit: &str) -> String {
    let (dir, saved) = (tree.path().join(unit), tree.path().join("saved.plan"));
    tree.write("tofurc", format!("provider_installation {{\ndev_overrides {{\n{}}}\n}}\n", tools.overrides));
    let tofu = |args: &[&str]| {
        let run = match dir.join("terragrunt.hcl").exists() {
            true => {
                Run::program("terragrunt", &["run", "--no-auto-init", "--tf-path", "tofu", "--tf-forward-stdout", "--"])
            }
            false => Run::program("tofu", &[]),
        };
        served(run).args(args).dir(&dir).env("TF_CLI_CONFIG_FILE", tree.path().join("tofurc")).run().exits(0).stdout
    };
    tofu(&["get"]);
    tofu(&["plan", "-out", saved.to_str().unwrap()]);
    tofu(&["show", "-json", saved.to_str().unwrap()])
}

/// The calling test is started again in a network of loopback alone, with a server of its own there.
fn compare(unit: &str) {
    if env::var_os(INSIDE).is_none() {
        Tools::provide();
        let again = xtask::isolated::command(&xtask::isolated::real_tools().unwrap(), env::current_exe().unwrap());
        let again = Run::from(again.unwrap()).args(&["--exact", "--nocapture", thread::current().name().unwrap()]);
        let again = again.env(INSIDE, "1").env("GRUNTLE_CACHE", xtask::files::cache().unwrap());
        let done = again.env("GRUNTLE_BIN", gruntle_binary()).run().exits(0);
        assert!(done.stdout.contains("1 passed"), "{}", done.stdout);
        return eprint!("{}", done.stderr);
    }
    let listener = TcpListener::bind(SERVER).unwrap();
    thread::spawn(move || serve(&listener));
    let (tools, tree) = (Tools::provide(), Tree::copy_of(repository().join("tests/cases/scanners")));
    let path = format!("units/{unit}");
    let ours = tree.gruntle(&["plan", &path, "--root", "."]).run().exits(0).stdout;
    assert!(!ours.contains("correct-horse"), "a password is shown");
    // They are kept for whoever has to find out why they differ.
    let plans = [("real", real_plan(&tools, &tree, &path)), ("ours", ours)].map(|(whose, plan)| {
        let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("scanners/{unit}/{whose}/tfplan.json"));
        xtask::files::write(&file, plan).map(|()| file).unwrap()
    });
    let mut missed = Vec::new();
    for scanner in ["trivy", "checkov", "conftest"] {
        let [real, ours] = plans.each_ref().map(|plan| tools.findings(scanner, plan));
        // trivy has no checks for the resources of the Kubernetes provider.
        assert_eq!(real.is_empty(), (unit, scanner) == ("cluster", "trivy"), "{scanner} on the real plan: {real:?}");
        let more: Vec<_> = ours.difference(&real).collect();
        eprintln!("{unit}: {scanner} finds {} in the real plan, and in ours also {more:?}", real.len());
        missed.extend(real.difference(&ours).map(|finding| format!("{scanner}: {finding}")));
    }
    assert!(missed.is_empty(), "missed in our plan:\n{}", missed.join("\n"));
}

macro_rules! units {
    ($($unit:ident)*) => {
        $(#[test]
        fn $unit() {
            compare(stringify!($unit));
        })*
    };
}

units!(cluster compute google network storage);
