//! The module registry protocol.

use std::fs;

use anyhow::{Context, Result, bail, ensure};
use gruntle::api::{Getter, PackageAddress};

use crate::hosts::Origin;
use crate::http::{self, Response};
use crate::job::Job;
use crate::store::Entry;

/// The package at the highest version that the registry has of those that it asks for.
pub(crate) fn choose_version(job: &Job, wanted: &PackageAddress) -> Result<PackageAddress> {
    let answer = ask(job, wanted, "versions")?.json()?;
    let listed = answer["modules"][0]["versions"].as_array().into_iter().flatten();
    let chosen = wanted.choose(listed.filter_map(|entry| entry["version"].as_str()));
    Ok(wanted.at(chosen.context("the registry has no version that meets the constraint")?))
}

pub(crate) fn download(job: &Job, address: &PackageAddress) -> Result<Entry> {
    let response = ask(job, address, &format!("{}/download", address.version.as_deref().unwrap_or_default()))?;
    let location = match response.header("X-Terraform-Get") {
        Some(location) => response.resolve(location),
        None => response.resolve(response.json()?["location"].as_str().context("the registry names no location")?),
    };
    let (mut package, subdir) = PackageAddress::parse(&location, "");
    ensure!(package.getter != Getter::Registry, "the registry names another registry as the location");
    // A registry's own download often has no ending.
    if package.getter == Getter::Unsupported && package.url.starts_with("http") {
        package.getter = Getter::Archive;
    }
    let files = crate::download(job, &package)?.files;
    let mut names = Vec::new();
    for name in subdir.split('/').filter(|name| !matches!(*name, "" | ".")) {
        ensure!(name != "..", "the registry names a folder outside the package");
        // It stands for the one folder that an archive is wrapped in.
        let only = || {
            let entries: Vec<_> = fs::read_dir(files.join(names.join("/"))).ok()?.flatten().collect();
            entries.first().filter(|_| entries.len() == 1)?.file_name().into_string().ok()
        };
        names.push(if name == "*" { only().context("the package is not wrapped in one folder")? } else { name.into() });
    }
    Ok(Entry { files, subdir: names.join("/"), branch_commit: None })
}

fn ask(job: &Job, address: &PackageAddress, question: &str) -> Result<Response> {
    let (host, module) = address.url.split_once('/').unwrap_or_default();
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it));
    ensure!(
        module.split('/').count() == 3 && module.split('/').all(is_name),
        "this is not the name of a registry's module"
    );
    let top = format!("{}://{host}", job.settings.hosts.scheme_for(host));
    let origin = Origin::of(&top)?;
    let get = |url: &str| match http::get(job, url, Some(&origin))? {
        Response { status: status @ (401 | 403), .. } => match job.settings.tokens.of(&origin.host) {
            Some(_) => bail!("{} refuses the token with HTTP {status}", origin.host),
            None => bail!("{} needs a token (HTTP {status}): set TF_TOKEN_host, or run `tofu login`", origin.host),
        },
        response => response.successful(),
    };
    let discovery = get(&format!("{top}/.well-known/terraform.json"))?;
    let service =
        discovery.resolve(discovery.json()?["modules.v1"].as_str().context("the host is no module registry")?);
    get(&format!("{}/{module}/{question}", service.trim_end_matches('/')))
}
