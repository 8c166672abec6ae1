//! `cargo xtask limits`: every hostile tree through every host, in optimised builds and under a cap on memory.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, bail, ensure};
use xtask::cargo::{self, Profile};
use xtask::hostile::{self, HEALTHY, Scale};
use xtask::{files, hosts, install, process};

use crate::stages::c;

const MOST_SECONDS: f64 = 5.0;
const MOST_BYTES: u64 = 1_000_000_000;
const OPERATIONS: [&str; 2] = ["render", "check"];

/// Builds a host, and gives the command line to which `OPERATION --json DIR` is added.
type Host = fn() -> Result<Vec<PathBuf>>;

const HOSTS: &[(&str, Host)] = &[("cli", cli), ("c", c_library), ("wasm", wasm)];

fn cli() -> Result<Vec<PathBuf>> {
    let built = std::env::var_os("GRUNTLE_BIN").map(std::path::absolute).transpose()?;
    Ok(vec![built.map_or_else(|| cargo::build_cli(Profile::Release), Ok)?])
}

fn c_library() -> Result<Vec<PathBuf>> {
    let pkg_config = install::c_library(Profile::Release, &hosts::scratch("limits-c")?)?;
    Ok(vec![c::compile(c::C99, Path::new("xtask/src/hostile/ask.c"), "gruntle", &pkg_config)?])
}

fn wasm() -> Result<Vec<PathBuf>> {
    crate::npm::build()?;
    Ok(vec![crate::npm::node()?.get_program().into(), "xtask/src/hostile/ask.mjs".into()])
}

/// `words` are the hosts to ask, and parts of the names of the trees to try. The default for each is all.
pub fn run(words: &[&str]) -> Result<()> {
    let (named, parts): (Vec<&str>, Vec<&str>) = words.iter().partition(|word| HOSTS.iter().any(|it| it.0 == **word));
    let is_wanted = |name: &str| parts.is_empty() || parts.iter().any(|part| name.contains(part));
    let chosen = crate::select(HOSTS, &named)?.into_iter().map(|(name, build)| Ok((*name, build()?)));
    let chosen = chosen.collect::<Result<Vec<_>>>()?;

    let (mut runs, mut failures) = (0, 0);
    let mut report = |tree: &str, host: &str, outcome: Result<String>| {
        (runs, failures) = (runs + 1, failures + usize::from(outcome.is_err()));
        println!("{tree:<32}{host:<6}{}", outcome.unwrap_or_else(|error| format!("FAILED: {error}")));
    };
    for (name, outcome, make) in hostile::all().filter(|tree| is_wanted(tree.0)) {
        let dir = tree("hostile", make)?;
        for (host, program) in &chosen {
            let costs = costs(program, &dir, &|answer| outcome.is_in(answer));
            report(name, host, costs.map(|cost| cost.to_string()));
        }
    }
    for (name, size, _, make) in hostile::GROWING.iter().filter(|tree| is_wanted(&format!("growing-{}", tree.0))) {
        let small = tree("usual", |files| make(files, size / 10))?;
        let large = tree("hostile", |files| make(files, *size))?;
        for (host, program) in &chosen {
            report(&format!("growing-{name}"), host, growth(program, &small, &large));
        }
    }
    ensure!(runs > 0, "no tree has such a name");
    ensure!(failures == 0, "{failures} of {runs} failed");
    Ok(())
}

fn tree(name: &str, make: impl FnOnce(&mut hostile::Files)) -> Result<PathBuf> {
    let dir = hosts::scratch(name)?;
    hostile::write(&dir, Scale::Full, make)?;
    files::write(&dir.join(".git/HEAD"), "")?;
    Ok(dir)
}

#[derive(Clone, Copy, Default)]
struct Cost {
    /// Of the processor, in all threads.
    seconds: f64,
    megabytes: f64,
}

impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:>6.2} s {:>5.0} MB", self.seconds, self.megabytes)
    }
}

fn growth(program: &[PathBuf], small: &Path, large: &Path) -> Result<String> {
    const MOST_FACTOR: f64 = 20.0;
    /// Less time than this is mostly noise.
    const LEAST_SECONDS: f64 = 0.01;
    let is_answered = |answer: &str| !answer.contains("limit-exceeded");
    let (small, large) = (costs(program, small, &is_answered)?, costs(program, large, &is_answered)?);
    let factors = [large.seconds / small.seconds.max(LEAST_SECONDS), large.megabytes / small.megabytes];
    ensure!(factors.iter().all(|factor| *factor <= MOST_FACTOR), "{large}, against {small} for a tenth");
    Ok(format!("{large}, against {small} for a tenth"))
}

/// The highest costs of the operations, if all are within bounds and the rendering is as `is_expected`.
fn costs(program: &[PathBuf], dir: &Path, is_expected: &dyn Fn(&str) -> bool) -> Result<Cost> {
    let (mut most, printed) = (Cost::default(), dir.with_extension("json"));
    for operation in OPERATIONS {
        let mut command = process::command(&program[0]);
        command.args(&program[1..]).args([operation, "--json"]).arg(dir);
        let (status, cost) = measure(command.stdout(File::create(&printed)?).stderr(Stdio::null()))?;
        ensure!(matches!(status.code(), Some(0 | 1)), "{operation} ended with {status} after {cost}");
        ensure!(cost.seconds <= MOST_SECONDS, "{operation} took {cost}");
        let answer = fs::read_to_string(&printed)?;
        ensure!(answer.contains("\"diagnostics\""), "{operation} gave no answer after {cost}");
        if operation == "render" && !(answer.contains(HEALTHY) && is_expected(&answer)) {
            let message = answer.split("\"message\":").nth(1).unwrap_or("nothing");
            bail!("after {cost}, render said {message:.150}");
        }
        most = Cost { seconds: most.seconds.max(cost.seconds), megabytes: most.megabytes.max(cost.megabytes) };
    }
    Ok(most)
}

#[cfg(target_os = "linux")]
fn measure(command: &mut Command) -> Result<(std::process::ExitStatus, Cost)> {
    use std::os::unix::process::{CommandExt, ExitStatusExt};

    let caps = [(libc::RLIMIT_DATA, MOST_BYTES), (libc::RLIMIT_CPU, 2 * MOST_SECONDS as u64), (libc::RLIMIT_CORE, 0)];
    // SAFETY: between fork and exec only `setrlimit` is called, which allocates nothing.
    unsafe {
        command.pre_exec(move || {
            let set =
                |&(kind, most): &(_, u64)| libc::setrlimit(kind, &libc::rlimit { rlim_cur: most, rlim_max: most });
            if caps.iter().all(|cap| set(cap) == 0) { Ok(()) } else { Err(std::io::Error::last_os_error()) }
        });
    }
    let (child, mut status) = (command.spawn()?.id().try_into()?, 0);
    // SAFETY: `rusage` is plain numbers, and `wait4` writes only to the two places that it is given.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        ensure!(libc::wait4(child, &mut status, 0, &mut usage) == child, std::io::Error::last_os_error());
        usage
    };
    let seconds =
        [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).sum();
    Ok((ExitStatusExt::from_raw(status), Cost { seconds, megabytes: usage.ru_maxrss as f64 * 1024.0 / 1e6 }))
}

#[cfg(not(target_os = "linux"))]
fn measure(_: &mut Command) -> Result<(std::process::ExitStatus, Cost)> {
    bail!("processes are measured on Linux only")
}
