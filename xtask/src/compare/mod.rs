//! `cargo xtask compare`: whole processes, side by side in one run. Only the ratios carry over to another machine.

mod fleet;
mod measure;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use measure::{Contender, Goal, race, report};
pub use measure::{STOPWATCH, stopwatch};
use xtask::cargo::{self, Profile};
use xtask::process::{self, Finish};
use xtask::trees;

/// The binary that is measured, and what is not part of this repository.
#[derive(Default)]
pub struct Inputs {
    gruntle: PathBuf,
    /// A binary of release 0.1.0.
    baseline: Option<PathBuf>,
    /// A checkout of terraform-aws-modules/terraform-aws-vpc at v6.6.0.
    vpc_module: Option<PathBuf>,
    repositories: Vec<PathBuf>,
}

type Comparison = fn(&Inputs) -> Result<()>;

pub const ALL: &[(&str, Comparison)] = &[
    ("repositories", repositories),
    ("fleet", fleet::compare),
    ("grep", grep),
    ("threads", threads),
    ("diff", diff),
    ("shapes", shapes),
    ("scaling", scaling),
    ("one-unit", one_unit),
    ("terragrunt", terragrunt),
];

const RENDER: &[&str] = &["render", "--json"];
const CHECK: &[&str] = &["check"];

pub fn run(mut words: &[&str]) -> Result<()> {
    let mut inputs = Inputs::default();
    loop {
        match words {
            ["--baseline", binary, ..] => inputs.baseline = Some(std::path::absolute(binary)?),
            ["--vpc-module", dir, ..] => inputs.vpc_module = Some(std::path::absolute(dir)?),
            ["--repository", dir, ..] => inputs.repositories.push(std::path::absolute(dir)?),
            _ => break,
        }
        words = &words[2..];
    }
    let chosen = crate::select(ALL, words)?;
    inputs.gruntle = match std::env::var_os("GRUNTLE_BIN") {
        Some(built) => std::path::absolute(built)?,
        None => cargo::build_cli(Profile::Release)?,
    };
    chosen.into_iter().try_for_each(|(name, comparison)| {
        println!("\n== {name}");
        comparison(&inputs)
    })
}

/// Times a command beside `grep`, and beside the baseline if there is one.
fn beside_baseline(inputs: &Inputs, args: &[&str], tree: &Path, to_grep: Goal, to_baseline: Goal) -> Result<()> {
    // Exit status 1 stands for findings, which real repositories have.
    let ours = |binary| Contender::new(binary, args, tree).may_exit_1();
    let (now, grep, command) = (ours(&inputs.gruntle), Contender::grep(tree), args[0]);
    let [now, grep] = match &inputs.baseline {
        Some(baseline) => {
            let [now, grep, before] = race([now, grep, ours(baseline)])?;
            report(&format!("{command}, baseline / now"), before.seconds / now.seconds, to_baseline);
            [now, grep]
        }
        None => race([now, grep])?,
    };
    report(&format!("{command} / grep"), now.seconds / grep.seconds, to_grep);
    Ok(())
}

fn repositories(inputs: &Inputs) -> Result<()> {
    if inputs.repositories.is_empty() {
        println!("not measured: give --repository");
    }
    inputs.repositories.iter().try_for_each(|tree| {
        beside_baseline(inputs, RENDER, tree, Goal::None, Goal::AtLeast(2.0))?;
        beside_baseline(inputs, CHECK, tree, Goal::None, Goal::None)
    })
}

fn grep(inputs: &Inputs) -> Result<()> {
    let tree = trees::standard(1000)?;
    beside_baseline(inputs, RENDER, &tree, Goal::AtMost(2.0), Goal::AtLeast(1.0))?;
    beside_baseline(inputs, CHECK, &tree, Goal::AtMost(3.0), Goal::AtLeast(1.0))
}

fn threads(Inputs { gruntle, .. }: &Inputs) -> Result<()> {
    let tree = trees::standard(1000)?;
    let args = ["1", "2"].map(|threads| ["render", "--json", "--threads", threads]);
    let [one, two] = args.map(|args| process::command(gruntle).args(args).current_dir(&tree).read());
    ensure!(one? == two?, "`render --json` differs between 1 and 2 threads");
    println!("`render --json` is byte-identical with 1 and 2 threads");
    let [one, two] = race(args.map(|args| Contender::new(gruntle, &args, &tree)))?;
    report("1 thread / 2 threads, from disk", one.seconds / two.seconds, Goal::None);
    Ok(())
}

fn diff(Inputs { gruntle, .. }: &Inputs) -> Result<()> {
    let (before, after) = (trees::standard(1000)?, trees::edited()?);
    let [check, folders, revision] = race([
        Contender::new(gruntle, CHECK, &before),
        Contender::new(gruntle, &["diff", ".", &after.to_string_lossy()], &before),
        Contender::new(gruntle, &["diff", "--since", "HEAD"], &trees::edited_in_git()?),
    ])?;
    report("diff of two folders / check", folders.seconds / check.seconds, Goal::AtMost(3.0));
    report("diff since a revision / check", revision.seconds / check.seconds, Goal::None);
    Ok(())
}

fn shapes(Inputs { gruntle, .. }: &Inputs) -> Result<()> {
    let mut shapes = vec![("a chain of dependencies", trees::chain()?), ("a large YAML file", trees::large_yaml()?)];
    match xtask::conformance_cases() {
        Some(cases) => {
            let copies = trees::twenty_of(&cases.join("trees/live-aws-organization/tree"))?;
            shapes.push(("20 copies of live-aws-organization", copies));
        }
        None => println!("live-aws-organization is not measured: there is no ../shared/conformance"),
    }
    for (shape, tree) in shapes {
        let [render, grep] = race([Contender::new(gruntle, RENDER, &tree).may_exit_1(), Contender::grep(&tree)])?;
        report(&format!("render / grep, {shape}"), render.seconds / grep.seconds, Goal::None);
    }
    Ok(())
}

fn scaling(Inputs { gruntle, .. }: &Inputs) -> Result<()> {
    let trees = [trees::standard(1000)?, trees::standard(10_000)?, trees::standard(100_000)?];
    for (args, gigabytes) in [(RENDER, 2.0), (CHECK, 1.5)] {
        let [small, medium, large] = race(trees.each_ref().map(|tree| Contender::new(gruntle, args, tree)))?;
        report("10,000 units / 1,000", medium.seconds / small.seconds, Goal::AtMost(12.0));
        report("100,000 units / 10,000", large.seconds / medium.seconds, Goal::AtMost(12.0));
        report("GB at 100,000 units", large.megabytes / 1000.0, Goal::AtMost(gigabytes));
    }
    Ok(())
}

fn one_unit(Inputs { gruntle, .. }: &Inputs) -> Result<()> {
    let (small, large) = (trees::standard(1000)?.join(trees::UNIT), trees::standard(10_000)?.join(trees::UNIT));
    let [ours, in_large] = [&small, &large].map(|unit| Contender::new(gruntle, RENDER, unit));
    let [ours, in_large, theirs] = race([ours, in_large, Contender::real_tool("terragrunt", RENDER, &small)?])?;
    report("terragrunt / gruntle", theirs.seconds / ours.seconds, Goal::AtLeast(50.0));
    report("among 10,000 units / among 1,000", in_large.seconds / ours.seconds, Goal::None);
    Ok(())
}

fn terragrunt(Inputs { gruntle, .. }: &Inputs) -> Result<()> {
    let tree = trees::standard(1000)?;
    let theirs = Contender::real_tool("terragrunt", &["render", "--all", "--json"], &tree)?;
    let [ours, theirs] = race([Contender::new(gruntle, RENDER, &tree), theirs])?;
    report("time, terragrunt / gruntle", theirs.seconds / ours.seconds, Goal::AtLeast(500.0));
    report("memory, terragrunt / gruntle", theirs.megabytes / ours.megabytes, Goal::AtLeast(5.0));
    Ok(())
}
