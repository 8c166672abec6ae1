//! Trees that are sound, or soundly refused, at any size.

use super::{Files, each};

/// A name, a size that is ten times the usual, what `check` must say at that size, and how to make the tree.
pub type Growing = (&'static str, usize, &'static str, fn(&mut Files, usize));

const FINE: &str = "nothing wrong";

/// Every tree.
pub const GROWING: &[Growing] = &[
    ("locals", 10_000, FINE, |it, size| it.chain("0", "@ + 1", size)),
    ("module-locals", 10_000, FINE, |it, size| {
        it.root_module(&format!("locals {{\na0 = 0\n{}}}", each(size, |n| format!("a{} = local.a{n} + 1\n", n + 1))))
    }),
    ("heredoc", 10_000_000, FINE, |it, size| {
        let line = format!("    {} ${{1 + 1}}\n", "a line of a script; ".repeat(49));
        it.locals(&format!("script = <<-END\n{}    END", line.repeat(size / line.len())), "local.script");
    }),
    ("instances", 10_000, FINE, |it, size| {
        let first = format!("resource \"terraform_data\" \"a\" {{\ncount = {size}\ninput = \"a-${{count.index}}\"\n}}");
        let second = "resource \"terraform_data\" \"b\" {\ncount = length(terraform_data.a)\n\
            input = terraform_data.a[count.index].id\nlifecycle { replace_triggered_by = [terraform_data.a[count.index]] }\n}";
        it.root_module(&format!("{first}\n{second}"));
    }),
    ("resources", 10_000, FINE, |it, size| {
        let next = |n| format!("resource \"a\" \"r{}\" {{ after = a.r{n}.id }}\n", n + 1);
        it.root_module(&format!("resource \"a\" \"r0\" {{}}\n{}", each(size, next)));
    }),
    ("units-on-one-address", 10_000, "state-collision", |it, size| {
        let config = "{ bucket = \"acme\", key = \"one.tfstate\", region = \"us-east-1\" }";
        let generate = "generate = { path = \"backend.tf\", if_exists = \"overwrite\" }";
        let source = "terraform { source = \"git::https://example.com/m.git\" }";
        it.file("root.hcl", format!("{source}\nremote_state {{\nbackend = \"s3\"\n{generate}\nconfig = {config}\n}}"));
        (0..size).for_each(|n| it.file(format!("{n}/terragrunt.hcl"), "include { path = \"../root.hcl\" }"));
    }),
    ("errors", 10_000, "more findings of the kind", |it, size| {
        let locals = each(size, |n| format!("name{n} = 1\n"));
        let blocks = each(size, |n| {
            format!("feature \"f{n}\" {{ default = 1 }}\ndependency \"d{n}\" {{ config_path = local.nam{n} }}\n")
        });
        it.unit(format!("locals {{\n{locals}}}\n{blocks}"));
    }),
    ("errors-on-one-line", 10_000, "more findings of the kind", |it, size| {
        it.locals(&format!("a = [{}]", each(size, |n| format!("local.missing{n}, "))), "1")
    }),
    ("module-errors", 10_000, "more findings of the kind", |it, size| {
        let each_of = |n| format!("variable \"name{n}\" {{ default = 1 }}\noutput \"o{n}\" {{ value = var.nam{n} }}\n");
        it.root_module(&each(size, each_of));
    }),
    ("cycle-of-locals", 10_000, "more …", |it, size| it.chain(&format!("local.a{size}"), "@", size)),
    ("cycle-of-units", 10_000, "more …", |it, size| {
        for n in 0..size {
            let block = format!("dependency \"next\" {{ config_path = \"../{}\" }}", (n + 1) % size);
            it.file(format!("{n}/terragrunt.hcl"), block);
        }
    }),
    ("merged-blocks", 10_000, "Checked 2 units", |it, size| {
        let block = |n| {
            let generate =
                format!("generate \"g{n}\" {{\npath = \"{n}.txt\"\nif_exists = \"skip\"\ncontents = \"\"\n}}");
            format!(
                "{generate}\ndependency \"d{n}\" {{ config_path = \"../healthy\" }}\nfeature \"f{n}\" {{ default = 1 }}\n"
            )
        };
        it.file("root.hcl", each(size, block));
        it.unit(format!(
            "include \"root\" {{\npath = \"root.hcl\"\nexpose = true\nmerge_strategy = \"deep\"\n}}\n{}",
            each(size, block)
        ));
    }),
    ("stack", 10_000, FINE, |it, size| {
        let block = |n| format!("unit \"u{n}\" {{\nsource = \"unit\"\npath = \"{n}\"\nvalues = {{ n = {n} }}\n}}\n");
        it.file("terragrunt.stack.hcl", each(size, block));
        it.file("unit/terragrunt.hcl", "inputs = { n = values.n }");
    }),
];
