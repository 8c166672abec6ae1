//! `gruntle fetch` against git, SSH and a registry on loopback, in a network namespace that has nothing else.

mod server;
mod ssh;

use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use gruntle_tests::{Run, Tree, gruntle_binary};
use serde_json::{Value, json};
use server::{Reply, Server};
use ssh::SshServer;
use xtask::tools::Toolset;

const TOKEN: &str = "dummy-token";

/// Starts the calling test again inside the namespace.
fn isolated(test: impl FnOnce(Scene)) {
    const INSIDE: &str = "GRUNTLE_ISOLATED";
    if env::var_os(INSIDE).is_some() {
        return test(Scene { server: Server::start(TOKEN), tree: Tree::empty(), home: Tree::empty() });
    }
    let again = xtask::isolated::command(
        &Toolset::provide("fetch", &["curl", "openssh"]).unwrap(),
        env::current_exe().unwrap(),
    );
    let again = Run::from(again.unwrap()).args(&["--exact", thread::current().name().unwrap()]);
    let done = again.env(INSIDE, "1").env("GRUNTLE_BIN", gruntle_binary()).run().exits(0);
    assert!(done.stdout.contains("1 passed"), "{}", done.stdout);
}

struct Scene {
    server: Arc<Server>,
    tree: Tree,
    home: Tree,
}

impl Scene {
    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(gruntle_binary());
        command.args(args).env("HOME", self.home.path()).current_dir(self.tree.path());
        if args[0] == "fetch" {
            command.args(["--allow-host", &self.server.url("")]);
        }
        command
    }

    fn ask(&self, args: &[&str]) -> Value {
        Run::from(self.command(args)).dir(self.tree.path()).args(&["--json"]).run().json()
    }

    /// The state or the error of each package, by the first unit that needs it.
    fn fetch(&self, args: &[&str]) -> Value {
        let answer = self.ask(&[&["fetch"], args].concat());
        let rows = answer["packages"].as_array().unwrap_or_else(|| panic!("{answer}")).iter();
        let outcome = |row: &Value| if row["error"].is_null() { row["state"].clone() } else { row["error"].clone() };
        rows.map(|row| (row["needed_by"][0].as_str().unwrap(), outcome(row))).collect()
    }

    fn unit(&self, name: &str, source: &str) {
        self.tree.write(format!("{name}/terragrunt.hcl"), format!("terraform {{ source = \"{source}\" }}"));
    }

    /// The default of `name` in the module that a unit is read with.
    fn name_in(&self, unit: &str) -> Value {
        self.ask(&["vars"])["units"][unit]["variables"]["name"].clone()
    }

    /// Commits and tags a version of the served repository, and gives the commit.
    fn publish(&self, tag: &str, more: &str) -> String {
        let repository = &self.server.repositories;
        repository.write("app/main.tf", module(tag) + more);
        let commit = repository.commit();
        repository.git(&["tag", tag]);
        commit
    }

    fn git_source(&self, reference: &str) -> String {
        format!("git::{}//app?ref={reference}", self.server.url("/git/.git"))
    }

    fn stored(&self) -> Vec<String> {
        let entries = fs::read_dir(self.home.path().join(".cache/gruntle/modules")).unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }

    fn log_in(&self, token: &str) {
        let credentials = json!({ "credentials": { &self.server.host: { "token": token } } });
        self.home.write(".terraform.d/credentials.tfrc.json", credentials.to_string());
    }
}

fn module(name: &str) -> String {
    format!(
        "variable \"name\" {{ default = \"{name}\" }}\nresource \"terraform_data\" \"a\" {{ triggers_replace = var.name }}\n"
    )
}

/// A tar.gz or zip of one module, with `prefix` before its name.
fn archive(format: &str, prefix: &str, name: &str) -> Reply {
    let tree = Tree::new([("main.tf", module(name))]);
    tree.commit();
    tree.git(&["archive", "--prefix", prefix, "--output", &format!("packed.{format}"), "HEAD"]);
    Reply::Body(fs::read(tree.path().join(format!("packed.{format}"))).unwrap())
}

#[track_caller]
fn says(outcome: &Value, words: &str) {
    assert!(outcome.as_str().is_some_and(|text| text.contains(words)), "{outcome} does not say {words:?}");
}

#[test]
fn git_gives_each_ref_and_a_missing_tag_stops_nothing_else() {
    isolated(|scene| {
        scene.server.repositories.write(".gitattributes", "* export-ignore");
        let first = scene.publish("v1", "");
        scene.publish("v2", "");
        scene.server.repositories.git(&["branch", "v1"]);
        for (unit, reference) in
            [("tag", "v1"), ("twin", "v1"), ("id", &first[..10]), ("branch", "main"), ("gone", "v9")]
        {
            scene.unit(unit, &scene.git_source(reference));
        }
        assert_eq!(scene.fetch(&["--dry-run"])["tag"], "missing");
        assert_eq!(scene.server.count(""), 0);

        let outcome = scene.fetch(&[]);
        says(&outcome["gone"], "v9 not found");
        assert_eq!([&outcome["tag"], &outcome["id"], &outcome["branch"]], ["fetched"; 3]);
        assert_eq!(["twin", "id", "branch"].map(|unit| scene.name_in(unit)), ["v1", "v1", "v2"]);
        assert_eq!(scene.stored().len(), 3);
        assert_eq!(scene.command(&["fetch"]).output().unwrap().status.code(), Some(1));

        scene.tree.remove("gone");
        scene.publish("v3", "");
        scene.server.requests.lock().unwrap().clear();
        assert_eq!(scene.fetch(&[]), json!({ "tag": "current", "id": "current", "branch": "fetched" }));
        assert_eq!((scene.name_in("branch"), scene.server.count("info/refs")), (json!("v3"), 2));
    });
}

#[test]
fn both_sides_of_a_bump_are_fetched_with_what_they_need() {
    isolated(|scene| {
        scene.server.reply("/inner.zip", archive("zip", "", "inner"));
        scene.publish("v1", "");
        scene.publish("v2", &format!("module \"inner\" {{ source = \"{}\" }}", scene.server.url("/inner.zip")));
        scene.unit("app", &scene.git_source("v1"));
        scene.tree.commit();
        scene.unit("app", &scene.git_source("v2"));

        scene.fetch(&["--since", "HEAD"]);
        let resources = &scene.ask(&["diff", "--since", "HEAD"])["units"]["app"]["resources"];
        assert_eq!(resources["terraform_data.a"]["action"], "replace", "{resources}");
        assert_eq!(resources["module.inner.terraform_data.a"]["action"], "create", "{resources}");
    });
}

#[test]
fn a_registry_gets_its_token_and_no_other_host_does() {
    isolated(|scene| {
        let (registry, downloads) = (&scene.server, Server::start(""));
        registry.reply("/.well-known/terraform.json", Reply::Body(br#"{"modules.v1": "/v1/"}"#.into()));
        let versions = ["1.0.0", "1.2.0", "2.0.0"].map(|version| json!({ "version": version }));
        let versions = json!({ "modules": [{ "versions": versions }] }).to_string();
        downloads.reply("/versions", Reply::Body(versions.into()));
        registry.reply(
            "/v1/acme/app/aws/versions",
            Reply::Header(302, format!("Location: {}", downloads.url("/versions"))),
        );
        let location = format!("X-Terraform-Get: {}//*?archive=tar.gz", downloads.url("/packed"));
        registry.reply("/v1/acme/app/aws/1.2.0/download", Reply::Header(204, location));
        downloads.reply("/packed", archive("tar.gz", "wrapper/", "1.2"));
        scene.publish("v2", "");
        let location = json!({ "location": scene.git_source("v2") }).to_string();
        registry.reply("/v1/acme/app/aws/2.0.0/download", Reply::Body(location.into()));
        for (unit, version) in [("range", "~> 1.0"), ("exact", "2.0.0"), ("none", "3.0.0")] {
            scene.unit(unit, &format!("tfr://{}/acme/app/aws?version={version}", registry.host));
        }
        let both = ["--allow-host", &downloads.url("")];

        says(&scene.fetch(&both)["range"], "needs a token");
        scene.log_in("dummy-wrong");
        let outcome = scene.fetch(&both);
        says(&outcome["range"], "refuses the token");
        assert!(!outcome.to_string().contains("dummy-wrong") && scene.stored().is_empty());

        scene.log_in(TOKEN);
        says(&scene.fetch(&[])["range"], "--allow-host");
        assert_eq!(downloads.count(""), 0);
        says(&scene.fetch(&both)["none"], "no version");
        assert_eq!(["range", "exact"].map(|unit| scene.name_in(unit)), ["1.2", "v2"]);
        assert!(downloads.requests.lock().unwrap().iter().all(|(_, authorization)| authorization.is_empty()));
    });
}

#[test]
fn a_hostile_tree_or_archive_gets_nowhere() {
    isolated(|scene| {
        let (server, other) = (&scene.server, Server::start(""));
        scene.publish("v1", "");
        let packed = Tree::new([("main.tf", "")]);
        Run::program("tar", &["-czPf", "up.tgz", "--transform=s,^,../../../,", "main.tf"])
            .dir(packed.path())
            .run()
            .exits(0);
        server.reply("/up.tgz", Reply::Body(fs::read(packed.path().join("up.tgz")).unwrap()));
        server.reply("/bomb.zip", archive("zip", "", &"0".repeat(3 << 20)));
        server.reply("/large.zip", Reply::Body(vec![0; 3 << 20]));
        server.reply("/slow.zip", Reply::Stall);
        let moved = |to: String| Reply::Header(301, format!("Location: {to}/info/refs?service=git-upload-pack"));
        server.reply("/away/info/refs", moved(other.url("/git/.git")));
        server.reply("/renamed/info/refs", moved(server.url("/git/.git")));
        let units = [
            ("up", server.url("/up.tgz"), "outside it"),
            ("bomb", server.url("/bomb.zip"), "larger than 1 MiB"),
            ("large", server.url("/large.zip"), "larger than 1 MiB"),
            ("slow", server.url("/slow.zip"), "more than 10 s"),
            ("host", other.url("/a.zip"), "is not allowed"),
            ("away", format!("git::{}", server.url("/away")), "is not allowed"),
            ("renamed", format!("git::{}", server.url("/renamed")), "fetched"),
            ("secret", server.url("/${sensitive(1)}.zip"), "--allow-secrets"),
            ("option", scene.git_source("--bare"), "not the name of a revision"),
            ("local", format!("git::file://{}", server.repositories.path().display()), "only HTTPS and SSH"),
            ("getter", format!("s3::{}", other.url("/b.zip")), "the getter `s3` is not supported"),
        ];
        units.iter().for_each(|(unit, source, _)| scene.unit(unit, source));

        let outcome = scene.fetch(&["--max-size=1", "--timeout=10"]);
        units.iter().for_each(|(unit, _, words)| says(&outcome[unit], words));
        assert_eq!((other.count(""), server.count("/1.zip"), scene.stored().len()), (0, 0, 1));
        assert!(!scene.home.path().join(".cache/gruntle/main.tf").exists());
    });
}

#[test]
fn a_killed_run_leaves_no_entry_and_two_runs_share_the_store() {
    isolated(|scene| {
        scene.server.reply("/app.zip", Reply::Stall);
        scene.unit("app", &scene.server.url("/app.zip"));
        let mut child = scene.command(&["fetch", "--timeout=20"]).spawn().unwrap();
        let deadline = Instant::now() + Duration::from_secs(20);
        while scene.server.count("app.zip") == 0 && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(10));
        }
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(matches!(&scene.stored()[..], [scratch] if scratch.starts_with(".partial-")));
        assert_eq!(scene.fetch(&["--dry-run"])["app"], "missing");

        scene.server.reply("/app.zip", archive("zip", "", "whole"));
        let children = [(); 4].map(|()| scene.command(&["fetch"]).spawn().unwrap());
        children.into_iter().for_each(|mut child| assert!(child.wait().unwrap().success()));
        assert_eq!((scene.name_in("app"), scene.stored().len()), (json!("whole"), 2));
    });
}

#[test]
fn ssh_needs_an_allowed_host_and_the_users_key() {
    isolated(|scene| {
        let server = SshServer::start();
        scene.publish("v1", "");
        let repository = scene.server.repositories.path().display();
        scene.unit("app", &format!("git::ssh://git@{}{repository}//app?ref=v1", server.host));
        let allowed = ["--allow-host", &server.host];

        scene.home.write(".gitconfig", server.git_config("stranger"));
        says(&scene.fetch(&allowed)["app"], "Permission denied");
        scene.home.write(".gitconfig", server.git_config("known"));
        says(&scene.fetch(&[])["app"], "is not allowed");
        assert_eq!((&scene.fetch(&allowed)["app"], scene.name_in("app")), (&json!("fetched"), json!("v1")));
    });
}

#[test]
fn a_run_ends_at_its_bounds_on_size_and_number() {
    isolated(|scene| {
        // Each is just within the bound for one package, and eight are under way when the run reaches its own.
        let package = archive("zip", "", &"0".repeat(1000 << 10));
        for number in 0..32 {
            scene.server.reply(&format!("/{number}.zip"), package.clone());
            scene.unit(&format!("u{number}"), &scene.server.url(&format!("/{number}.zip")));
        }
        let outcome = scene.fetch(&["--max-size=1"]);
        let refused: Vec<_> = outcome.as_object().unwrap().values().filter(|it| *it != "fetched").collect();
        refused.iter().for_each(|it| says(it, "16 times `--max-size`"));
        assert!((8..=15).contains(&refused.len()), "{outcome}");
        assert_eq!([scene.server.count(""), scene.stored().len()], [32 - refused.len(); 2]);

        let call = |number| {
            format!("module \"m{number}\" {{ source = \"{}\" }}\n", scene.server.url(&format!("/m{number}.zip")))
        };
        scene.tree.write("many/main.tf", (0..2001).map(call).collect::<String>());
        let printed = scene.command(&["fetch", "many"]).output().unwrap();
        assert!(String::from_utf8_lossy(&printed.stderr).contains("more than 2000 packages"), "{printed:?}");
        assert_eq!(scene.server.count("/m"), 0);
    });
}
