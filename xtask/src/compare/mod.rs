//! `cargo xtask compare`: whole processes, side by side in one run. Only the ratios carry over to another machine.

mod measure;

use std::path::Path;

use anyhow::{Result, ensure};
use measure::{Contender, Goal, race, report};
pub use measure::{STOPWATCH, stopwatch};
use xtask::cargo::{self, Profile};
use xtask::process::{self, Finish};
use xtask::trees;

type Comparison = fn(&Path) -> Result<()>;

pub const ALL: &[(&str, Comparison)] = &[
    ("threads", threads),
    ("grep", grep),
    ("diff", diff),
    ("shapes", shapes),
    ("scaling", scaling),
    ("one-unit", one_unit),
    ("terragrunt", terragrunt),
];

const RENDER: &[&str] = &["render", "--json"];

pub fn run(names: &[&str]) -> Result<()> {
    let chosen = crate::select(ALL, names)?;
    let gruntle = match std::env::var_os("GRUNTLE_BIN") {
        Some(built) => std::path::absolute(built)?,
        None => cargo::build_cli(Profile::Release)?,
    };
    chosen.into_iter().try_for_each(|(name, comparison)| {
        println!("\n== {name}");
        comparison(&gruntle)
    })
}

fn threads(gruntle: &Path) -> Result<()> {
    let tree = trees::standard(1000)?;
    let args = ["1", "2"].map(|threads| ["render", "--json", "--threads", threads]);
    let [one, two] = args.map(|args| process::command(gruntle).args(args).current_dir(&tree).read());
    ensure!(one? == two?, "`render --json` differs between 1 and 2 threads");
    println!("`render --json` is byte-identical with 1 and 2 threads");
    let [one, two] = race(args.map(|args| Contender::new(gruntle, &args, &tree)))?;
    report("1 thread / 2 threads, from disk", one.seconds / two.seconds, Goal::None);
    Ok(())
}

fn grep(gruntle: &Path) -> Result<()> {
    let tree = trees::standard(1000)?;
    let [render, check] = [RENDER, &["check"]].map(|args| Contender::new(gruntle, args, &tree));
    let [render, check, grep] = race([render, check, Contender::grep(&tree)])?;
    report("render / grep", render.seconds / grep.seconds, Goal::AtMost(2.0));
    report("check / grep", check.seconds / grep.seconds, Goal::AtMost(3.0));
    Ok(())
}

fn diff(gruntle: &Path) -> Result<()> {
    let (before, after) = (trees::standard(1000)?, trees::edited()?);
    let [check, folders, revision] = race([
        Contender::new(gruntle, &["check"], &before),
        Contender::new(gruntle, &["diff", ".", &after.to_string_lossy()], &before),
        Contender::new(gruntle, &["diff", "--since", "HEAD"], &trees::edited_in_git()?),
    ])?;
    report("diff of two folders / check", folders.seconds / check.seconds, Goal::AtMost(3.0));
    report("diff since a revision / check", revision.seconds / check.seconds, Goal::None);
    Ok(())
}

fn shapes(gruntle: &Path) -> Result<()> {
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

fn scaling(gruntle: &Path) -> Result<()> {
    let trees = [trees::standard(1000)?, trees::standard(10_000)?, trees::standard(100_000)?];
    for args in [RENDER, &["check"]] {
        let [small, medium, large] = race(trees.each_ref().map(|tree| Contender::new(gruntle, args, tree)))?;
        report("10,000 units / 1,000", medium.seconds / small.seconds, Goal::AtMost(12.0));
        report("100,000 units / 10,000", large.seconds / medium.seconds, Goal::AtMost(12.0));
        report("GB at 100,000 units", large.megabytes / 1000.0, Goal::AtMost(2.0));
    }
    Ok(())
}

fn one_unit(gruntle: &Path) -> Result<()> {
    let (small, large) = (trees::standard(1000)?.join(trees::UNIT), trees::standard(10_000)?.join(trees::UNIT));
    let [ours, in_large] = [&small, &large].map(|unit| Contender::new(gruntle, RENDER, unit));
    let [ours, in_large, theirs] = race([ours, in_large, Contender::terragrunt(RENDER, &small)?])?;
    report("terragrunt / gruntle", theirs.seconds / ours.seconds, Goal::AtLeast(50.0));
    report("among 10,000 units / among 1,000", in_large.seconds / ours.seconds, Goal::None);
    Ok(())
}

fn terragrunt(gruntle: &Path) -> Result<()> {
    let tree = trees::standard(1000)?;
    let theirs = Contender::terragrunt(&["render", "--all", "--json"], &tree)?;
    let [ours, theirs] = race([Contender::new(gruntle, RENDER, &tree), theirs])?;
    report("time, terragrunt / gruntle", theirs.seconds / ours.seconds, Goal::AtLeast(500.0));
    report("memory, terragrunt / gruntle", theirs.megabytes / ours.megabytes, Goal::AtLeast(5.0));
    Ok(())
}
