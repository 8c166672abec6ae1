//! The scripts of the GitHub Action, with a stand-in for `gh` that keeps what it is told.

use std::os::unix::fs::PermissionsExt;

use gruntle_tests::{Output, Run, Tree, gruntle_binary, repository};

const GH: &str = r#"#!/bin/sh
echo "$*" >>"$RUNNER_TEMP/calls"
case $1 in
pr) printf %s "$OUR_COMMENT" ;;
api) exit "${API_STATUS:-0}" ;;
release) cp "$RUNNER_TEMP"/assets/* . ;;
esac
"#;

struct Runner {
    checkout: Tree,
    temp: Tree,
}

impl Runner {
    /// A pull request that changes a value in a folder with an awkward name.
    fn new() -> Self {
        let checkout = Tree::new([
            ("-a $(b)/app/terragrunt.hcl", "inputs = { size = 1 }"),
            ("-a $(b)/app/main.tf", "terraform {\n  backend \"http\" {}\n}\nvariable \"size\" {}"),
        ]);
        checkout.commit();
        checkout.write("-a $(b)/app/terragrunt.hcl", "inputs = { size = 2 }");
        let temp = Tree::new([("bin/gh", GH)]);
        std::fs::set_permissions(temp.path().join("bin/gh"), PermissionsExt::from_mode(0o755)).unwrap();
        Self { checkout, temp }
    }

    fn step(&self, name: &str) -> Run {
        let (script, temp) = (repository().join(format!(".github/action/{name}.sh")), self.temp.path());
        let own = if name == "install" { temp.to_owned() } else { gruntle_binary().parent().unwrap().to_owned() };
        let path = format!("{}:{}:/usr/bin:/bin", temp.join("bin").display(), own.display());
        let run = Run::program("bash", &[script.to_str().unwrap()]).dir(self.checkout.path()).env("PATH", path);
        let files = ["GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"];
        let run = files.iter().fold(run, |run, name| run.env(name, temp.join(name)));
        run.env("RUNNER_TEMP", temp).env("GITHUB_ACTION_PATH", repository()).env("GITHUB_REPOSITORY", "o/r")
    }

    fn report(&self, since: &str) -> Output {
        self.step("report").env("DIR", "-a $(b)").env("SINCE", since).run()
    }

    fn output(&self, name: &str) -> String {
        let outputs = self.temp.read("GITHUB_OUTPUT");
        outputs.lines().rev().find_map(|line| line.strip_prefix(name)?.strip_prefix('=')).unwrap().to_owned()
    }

    fn comment(&self) -> String {
        std::fs::read_to_string(self.output("comment")).unwrap()
    }
}

#[test]
fn the_comment_holds_both_reports_and_replaces_the_earlier_one() {
    let runner = Runner::new();
    runner.report("HEAD").exits(0);
    let markdown = |args: &[&str]| runner.checkout.gruntle(args).args(&["--format", "markdown", "--", "-a $(b)"]).run();
    let both = format!("{}\n{}", markdown(&["check"]).stdout, markdown(&["diff", "--since", "HEAD"]).stdout);
    assert!(both.contains("var.size"), "{both}");
    assert_eq!(runner.comment().split_once('\n').unwrap().1, both);
    assert_eq!(runner.temp.read("GITHUB_STEP_SUMMARY"), both);
    assert!(runner.output("matrix").contains(r#""dir":"-a $(b)/app""#));

    let file = runner.output("comment");
    for (ours, status, call) in [
        ("", "0", "POST repos/o/r/issues/7/comments"),
        ("o/r/pull/7#issuecomment-42", "0", "PATCH repos/o/r/issues/comments/42"),
        ("", "1", "POST repos/o/r/issues/7/comments"),
    ] {
        let step = runner.step("comment").env("COMMENT", &file).env("PULL_REQUEST", "7");
        let done = step.env("OUR_COMMENT", ours).env("API_STATUS", status).run().exits(0);
        assert!(runner.temp.read("calls").ends_with(&format!("{call} --field body=@{file}\n")));
        assert_eq!(done.stdout.starts_with("::warning::"), status == "1");
    }
}

#[test]
fn an_error_fails_the_step_and_still_reaches_the_comment() {
    let runner = Runner::new();
    runner.report("no-such-revision").exits(1);
    assert!(runner.comment().contains("### gruntle diff\n\nIt failed."), "{}", runner.comment());

    runner.checkout.write("-a $(b)/app/terragrunt.hcl", "inputs = { size = local.absent }");
    assert!(runner.report("").exits(1).stdout.starts_with("::error "));
    assert!(runner.comment().contains("undefined-name"));
    assert_eq!(runner.output("matrix"), "");
}

#[test]
fn a_release_is_installed_only_if_its_checksum_holds() {
    let (runner, name) = (Runner::new(), concat!("gruntle-", env!("CARGO_PKG_VERSION"), "-aarch64-unknown-linux-gnu"));
    runner.temp.write(format!("assets/{name}/gruntle"), "");
    let pack = format!("tar -czf {name}.tar.gz {name} && rm -r {name} && sha256sum {name}.tar.gz >SHA256SUMS");
    Run::program("sh", &["-c", &pack]).dir(runner.temp.path().join("assets")).run().exits(0);
    let install =
        || runner.step("install").env("RUNNER_OS", "Linux").env("RUNNER_ARCH", "ARM64").env("RELEASES", "o/r").run();
    install().exits(0);
    assert!(std::path::Path::new(runner.temp.read("GITHUB_PATH").trim()).join("gruntle").is_file());

    runner.temp.write(format!("assets/{name}.tar.gz"), "something else");
    install().exits(1);
}
