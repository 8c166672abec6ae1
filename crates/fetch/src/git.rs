//! Packages from git, through the user's own `git` and so with their credentials.
//!
//! Nothing is checked out, so no hook, filter or submodule of the package has a say.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use gruntle::api::PackageAddress;
use gruntle::is_commit_id;

use crate::job::Job;
use crate::store::Entry;
use crate::{archive, http};

pub(crate) fn download(job: &Job, address: &PackageAddress) -> Result<Entry> {
    let reference = address.version.as_deref().unwrap_or("HEAD");
    let is_name = |it: char| it.is_alphanumeric() || "._-+/=@".contains(it);
    ensure!(
        reference.chars().all(is_name) && !reference.starts_with(['-', '+']),
        "the ref is not the name of a revision"
    );
    let name = ["refs/tags/", "refs/heads/"].iter().find_map(|it| reference.strip_prefix(it)).unwrap_or(reference);

    let scheme = clone(job, &address.url, name).or_else(|error| match moved_to(job, &address.url, &error)? {
        Some(url) => clone(job, &url, name),
        None => Err(error),
    })?;
    let commit_of =
        |name: &str| job.run(in_clone(job).args(["rev-parse", "--verify", &format!("{name}^{{commit}}")]), "");
    let (tag, is_branch) = (format!("refs/tags/{name}"), name == "HEAD" || reference.starts_with("refs/heads/"));
    // A clone prefers a branch to a tag of its name, and a checkout the tag.
    if !is_branch && !is_commit_id(name) && commit_of(&tag).is_err() {
        let remote = |args: &[&str]| job.run(connected(in_clone(job), &scheme).args(args), "");
        if !remote(&["ls-remote", "origin", &tag])?.is_empty() {
            remote(&["fetch", "--quiet", "--depth=1", "origin", &format!("{tag}:{tag}")])?;
        }
    }
    let commit = commit_of(reference).ok().context("the repository has no such ref")?;
    let is_final = !is_branch && ((is_commit_id(name) && commit.starts_with(name)) || commit_of(&tag).is_ok());

    // These outrank the package's own attributes, which could leave files out of an archive or run a filter on them.
    let (info, tar) = (job.download("clone/info"), job.download("files.tar"));
    fs::create_dir_all(&info)?;
    fs::write(info.join("attributes"), "* -export-ignore -export-subst -filter\n")?;
    job.run(in_clone(job).args(["archive", "--format=tar", "--output"]).arg(&tar).arg(&commit), "")?;
    Ok(Entry {
        files: archive::unpack(job, &tar)?,
        subdir: String::new(),
        branch_commit: (!is_final).then_some(commit),
    })
}

/// Gives the scheme that was allowed.
fn clone(job: &Job, url: &str, name: &str) -> Result<String> {
    let scheme = job.settings.hosts.check(url)?.scheme.to_string();
    let mut git = connected(git(), &scheme);
    git.args(["clone", "--quiet", "--bare", "--template="]);
    // A server need not send a commit by its id, so that takes the whole history.
    let is_commit = is_commit_id(name);
    git.args((!is_commit).then_some("--depth=1"))
        .args((!is_commit && name != "HEAD").then(|| format!("--branch={name}")));
    job.run(git.args(["--", url]).arg(job.download("clone")), "")?;
    Ok(scheme)
}

fn connected(mut git: Command, scheme: &str) -> Command {
    // The user's `insteadOf` may turn one safe protocol into the other.
    git.env("GIT_ALLOW_PROTOCOL", format!("https:ssh:{scheme}"));
    git
}

/// Where a renamed repository is now. Git follows no redirect itself, since it would not check the host.
fn moved_to(job: &Job, url: &str, error: &anyhow::Error) -> Result<Option<String>> {
    const FIRST_REQUEST: &str = "/info/refs?service=git-upload-pack";
    if !error.to_string().contains("returned error: 30") {
        return Ok(None);
    }
    let response = http::get(job, &format!("{}{FIRST_REQUEST}", url.trim_end_matches('/')), None)?;
    Ok(response.url.strip_suffix(FIRST_REQUEST).map(str::to_owned))
}

fn git() -> Command {
    /// A hook that starts gruntle has these set for its own repository.
    const OF_A_REPOSITORY: [&str; 6] =
        ["GIT_COMMON_DIR", "GIT_DIR", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_OBJECT_DIRECTORY", "GIT_WORK_TREE"];
    const SETTINGS: [&str; 7] = [
        "clone.defaultRemoteName=origin",
        "core.hooksPath=/dev/null",
        "http.followRedirects=false",
        "http.lowSpeedLimit=1",
        "http.lowSpeedTime=60",
        "maintenance.auto=false",
        "safe.bareRepository=all",
    ];
    let mut git = Command::new("git");
    OF_A_REPOSITORY.iter().for_each(|name| _ = git.env_remove(name));
    git.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).envs([("GIT_TERMINAL_PROMPT", "0"), ("LC_ALL", "C")]);
    git
}

fn in_clone(job: &Job) -> Command {
    let mut git = git();
    git.arg("--git-dir").arg(job.download("clone"));
    git
}
