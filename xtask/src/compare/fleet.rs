//! The fleet: many units that share one large real module.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xtask::process::{self, Finish};
use xtask::tools::Toolset;
use xtask::trees::Fleet;
use xtask::{files, isolated};

use super::Inputs;
use super::measure::{Contender, Goal, race, report};

const UNITS: usize = 1000;
const AWS_PROVIDER: &str = "terraform-provider-aws=6.46.0";

pub fn compare(Inputs { gruntle, vpc_module, .. }: &Inputs) -> Result<()> {
    let Some(module) = vpc_module else {
        println!("not measured: give --vpc-module");
        return Ok(());
    };
    let fleet = Fleet { module };
    let (plain, one_edited, all_edited) = (fleet.of(UNITS)?, fleet.edited(UNITS, 1)?, fleet.edited(UNITS, UNITS)?);
    let check = |tree: &Path| Contender::new(gruntle, &["check"], tree);
    let diff = |tree: &Path| Contender::new(gruntle, &["diff", "--since", "HEAD"], tree);

    for (tree, edited) in [(&one_edited, 1), (&all_edited, UNITS)] {
        let printed = process::command(gruntle).args(["diff", "--since", "HEAD", "--json"]).current_dir(tree).read()?;
        let [changed, updates] =
            [r#""change":"changed""#, r#""action":"update""#].map(|it| printed.matches(it).count());
        ensure!(changed >= edited && updates >= edited, "{edited} units are edited, and the diff does not say so");
    }
    let [grep, checked, one, all] =
        race([Contender::grep(&plain), check(&plain), diff(&one_edited), diff(&all_edited)])?;
    report("diff with one unit edited / grep", one.seconds / grep.seconds, Goal::AtMost(6.0));
    report("check / grep", checked.seconds / grep.seconds, Goal::AtMost(12.0));
    report("diff with every unit edited / check", all.seconds / checked.seconds, Goal::AtMost(3.0));

    let plan = Contender::real_tool("tofu", &["plan", "-refresh=false"], &root_module(&all_edited)?)?;
    let [all, plan] = race([diff(&all_edited), plan])?;
    report("tofu plan / diff, for one unit", plan.seconds / (all.seconds / UNITS as f64), Goal::AtLeast(1000.0));

    let [small, large] = race([check(&plain), check(&fleet.of(10 * UNITS)?)])?;
    report("check of 10,000 units / 1,000", large.seconds / small.seconds, Goal::AtMost(12.0));
    report("GB for check of 10,000 units", large.megabytes / 1000.0, Goal::AtMost(1.0));
    let [small, large] = race([diff(&one_edited), diff(&fleet.edited(10 * UNITS, 1)?)])?;
    report("diff with one unit edited, 10,000 units / 1,000", large.seconds / small.seconds, Goal::AtMost(12.0));
    report("GB for that diff of 10,000 units", large.megabytes / 1000.0, Goal::AtMost(1.0));
    Ok(())
}

/// The first unit of `fleet` as a root module without state, ready to plan with the real provider.
fn root_module(fleet: &Path) -> Result<PathBuf> {
    const PROVIDER: &str = r#"provider "aws" {
  region                      = "eu-west-1"
  skip_credentials_validation = true
  skip_requesting_account_id  = true
}"#;
    let unit = files::read(&fleet.join("live/vpc-0/terragrunt.hcl"))?;
    let (_, inputs) = unit.split_once("inputs = {\n").context("the unit has no inputs")?;
    let main = format!("{PROVIDER}\n\nmodule \"vpc\" {{\n  source = \"./vpc\"\n{inputs}");
    let providers = Toolset::pinned("provider-aws-6", &[AWS_PROVIDER])?.prefix().join("plugins/registry.terraform.io");

    let dir = files::cache()?.join("trees/fleet-unit");
    files::fresh_dir(&dir)?;
    files::write(&dir.join("main.tf"), main)?;
    files::copy_tree(&fleet.join("modules/vpc"), &dir.join("vpc"))?;
    // OpenTofu looks for providers under the name of its own registry, and follows no link to a folder there.
    files::fresh_dir(&dir.join("plugins"))?;
    process::command("cp").arg("-Rs").arg(providers).arg(dir.join("plugins/registry.opentofu.org")).read()?;
    let mut init = isolated::command(&isolated::real_tools()?, "tofu")?;
    init.args(["init", "-backend=false", "-plugin-dir=plugins"]).current_dir(&dir).read()?;
    Ok(dir)
}
