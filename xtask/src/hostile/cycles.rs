//! Things that lead back to themselves, go on for too long, or multiply on the way.

use super::Outcome::{Cycle, Limit};
use super::{Files, Hostile, each};

/// Levels of stacks, of which each generates the next `width` times.
fn stacks(files: &mut Files, levels: usize, width: usize) {
    for level in 0..levels {
        let kind = if level + 1 == levels { "unit" } else { "stack" };
        let source = format!("${{get_repo_root()}}/bad/.terraform/{}", level + 1);
        let blocks = each(width, |n| format!("{kind} \"s{n}\" {{\nsource = \"{source}\"\npath = \"s{n}\"\n}}\n"));
        // No search enters `.terraform`, so that only the first stack is found.
        let dir = if level == 0 { ".".to_owned() } else { format!(".terraform/{level}") };
        files.file(format!("{dir}/terragrunt.stack.hcl"), blocks);
    }
    files.file(format!(".terraform/{levels}/terragrunt.hcl"), "");
}

/// Levels of files, of which each reads the next `width` times.
fn reads(files: &mut Files, levels: usize, width: usize, last: &str) {
    for level in 0..levels {
        let read = format!("length(read_terragrunt_config(\"{}.hcl\").locals)", level + 1);
        files.file(format!("{level}.hcl"), format!("locals {{\n{}}}", each(width, |n| format!("a{n} = {read}\n"))));
    }
    files.file(format!("{levels}.hcl"), format!("locals {{ a = {last} }}"));
    files.input("read_terragrunt_config(\"0.hcl\").locals");
}

fn modules(files: &mut Files, levels: usize, width: usize) {
    for level in 0..levels {
        let calls = each(width, |n| format!("module \"m{n}\" {{ source = \"../{}\" }}\n", level + 1));
        files.file(format!("{level}/main.tf"), calls);
    }
    files.file(format!("{levels}/main.tf"), "output \"a\" { value = 1 }");
    files.root_module("module \"m\" { source = \"./0\" }");
}

fn templates(files: &mut Files, levels: usize, width: usize) {
    for level in 0..levels {
        files.file(level.to_string(), format!("${{templatefile(\"{}\", {{}})}}", level + 1).repeat(width));
    }
    files.file(levels.to_string(), "");
    files.root_module("output \"a\" { value = templatefile(\"0\", {}) }");
}

pub const TREES: &[Hostile] = &[
    ("cycle-of-locals", Cycle, |it| it.chain("local.a1000", "@", 1000)),
    ("cycle-of-module-locals", Cycle, |it| it.root_module("locals {\na = local.b\nb = local.a\n}")),
    ("cycle-of-reads", Cycle, |it| reads(it, 3, 1, "try(read_terragrunt_config(\"0.hcl\"), 1)")),
    ("cycle-of-many-reads", Cycle, |it| reads(it, 12, 8, "read_terragrunt_config(\"0.hcl\")")),
    ("cycle-of-variable-files", Cycle, |it| {
        it.file("a.tfvars", "a = read_tfvars_file(\"a.tfvars\")");
        it.input("read_tfvars_file(\"a.tfvars\")");
    }),
    ("cycle-of-templates", Cycle, |it| {
        it.file("a", "${templatefile(\"a\", {})}${templatefile(\"a\", {})}");
        it.root_module("output \"a\" { value = templatefile(\"a\", {}) }");
    }),
    ("cycle-of-modules", Cycle, |it| {
        it.file("a/main.tf", each(8, |n| format!("module \"m{n}\" {{ source = \"./\" }}\n")));
        it.root_module("module \"a\" { source = \"./a\" }");
    }),
    ("cycle-of-linked-modules", Cycle, |it| {
        it.file("a/main.tf", "module \"a\" { source = \"./again\" }");
        it.link("a/again", ".");
        it.root_module("module \"a\" { source = \"./a\" }");
    }),
    ("cycle-of-stacks", Cycle, |it| {
        it.file("terragrunt.stack.hcl", each(8, |n| format!("stack \"s{n}\" {{\nsource = \".\"\npath = \"{n}\"\n}}\n")))
    }),
    ("cycle-of-dependencies", Cycle, |it| {
        for n in 0..50 {
            let block = format!("dependency \"next\" {{ config_path = \"../{}\" }}", (n + 1) % 50);
            it.file(format!("{n}/terragrunt.hcl"), block);
        }
    }),
    ("cycle-of-links", Cycle, |it| {
        it.input("file(\"a\")");
        it.link("a", "b");
        it.link("b", "a");
    }),
    ("cycle-of-growing-links", Cycle, |it| {
        it.input("file(\"a\")");
        it.link("a", "a/a/a");
    }),
    ("cycle-of-linked-reads", Cycle, |it| {
        it.input("read_terragrunt_config(\"again/terragrunt.hcl\")");
        it.link("again", ".");
    }),
    ("cycle-of-linked-folders", Cycle, |it| {
        it.input("fileset(\".\", \"**\")");
        (0..8).for_each(|n| it.link(format!("again{n}"), "."));
    }),
    ("chain-of-long-links", Cycle, |it| {
        it.input("file(\"0\")");
        (0..50).for_each(|n| it.link(n.to_string(), format!("{}{}", n + 1, "/a".repeat(1900))));
    }),
    ("chain-of-reads", Limit("load_depth"), |it| reads(it, 100, 1, "1")),
    ("chain-of-templates", Limit("load_depth"), |it| templates(it, 100, 1)),
    ("chain-of-modules", Limit("load_depth"), |it| modules(it, 100, 1)),
    ("chain-of-stacks", Limit("load_depth"), |it| stacks(it, 100, 1)),
    ("chain-of-deep-reads", Limit("nesting"), |it| {
        for n in 0..20 {
            let read = format!("read_terragrunt_config(\"{}.hcl\").inputs.a", n + 1);
            it.file(format!("{n}.hcl"), format!("inputs = {{ a = {}{read}{} }}", "abs(".repeat(50), ")".repeat(50)));
        }
        it.input("read_terragrunt_config(\"0.hcl\")");
    }),
    ("multiplied-reads", Limit("steps"), |it| reads(it, 20, 8, "1")),
    ("multiplied-private-reads", Limit("steps"), |it| reads(it, 20, 8, "get_original_terragrunt_dir()")),
    ("multiplied-templates", Limit("steps"), |it| templates(it, 20, 8)),
    ("multiplied-modules", Limit("instances"), |it| modules(it, 20, 8)),
    ("multiplied-stacks", Limit("instances"), |it| stacks(it, 20, 8)),
    ("wide-stacks", Limit("instances"), |it| stacks(it, 3, it.scaled(10_000))),
    ("stacks-of-failing-blocks", Limit("instances"), |it| {
        stacks(it, 2, it.scaled(10_000));
        it.file(".terraform/1/terragrunt.stack.hcl", each(it.scaled(10_000), |n| format!("unit \"u{n}\" {{}}\n")));
    }),
    ("multiplied-links", Limit("steps"), |it| {
        for level in 0..20 {
            it.file(format!("{level}/file"), "");
            (0..8).for_each(|n| it.link(format!("{level}/{n}"), format!("../{}", level + 1)));
        }
        it.input("fileset(\"0\", \"**\")");
    }),
];
