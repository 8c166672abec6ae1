//! Loops that never end. Each round does something whose time or memory the steps must count.

use super::Outcome::Limit;
use super::{Files, Hostile, each, endless, hoarded};

/// Repeats `body`, which can use an unknown and some large values. Each of those changes between two copies from round
/// to round, so that no result can be used again.
fn repeat(files: &mut Files, body: &str) {
    let large = [
        ("text", files.text(2_000_000, "é")),
        ("list", format!("flatten({})", files.copies(100_000, "1"))),
        ("decimals", format!("flatten({})", files.copies(50_000, "0.12345678905"))),
        ("holes", format!("{{ a = {} }}", files.copies(50_000, "local.unknown"))),
    ];
    let (mut locals, mut body) = ("unknown = get_env(\"UNSET\")".to_owned(), body.to_owned());
    for (name, value) in large {
        let reference = format!("local.{name}");
        if body.contains(&reference) {
            locals += &format!("\n{name} = [{value}, {value}]");
            body = body.replace(&reference, &format!("{reference}[k % 2]"));
        }
    }
    files.locals(&locals, &endless(&body));
}

fn repeat_with_file(files: &mut Files, name: &str, text: String, body: &str) {
    files.file(name, text);
    files.input(&endless(body));
}

fn attributes(files: &Files) -> String {
    each(files.scaled(5000), |n| format!("a{n} = 1\n"))
}

/// An expression for some hundred thousand of `item`, each made anew.
fn rows(files: &Files, item: &str) -> String {
    format!("[for j in range({}) : [for k in local.a : {item}]]", files.scaled(300))
}

const STEPS: super::Outcome = Limit("steps");

pub const TREES: &[Hostile] = &[
    ("endless-loop", STEPS, |it| it.input(&endless("i + j + k"))),
    ("endless-include-of-many-units", Limit("tree_steps"), |it| {
        it.file("root.hcl", format!("inputs = {{ value = {} }}", endless("i")));
        (0..it.scaled(1000)).for_each(|n| it.file(format!("{n}/terragrunt.hcl"), "include { path = \"../root.hcl\" }"));
    }),
    ("endless-template", STEPS, |it| {
        it.input(&format!("\"{}{}\"", "%{for _ in range(1000)}".repeat(4), "%{endfor}".repeat(4)))
    }),
    ("endless-errors", STEPS, |it| it.input(&endless("can({ north = 1, south = 2 }.nort)"))),
    ("endless-misspelling", STEPS, |it| it.input(&endless("can(jsonencod(1))"))),
    ("endless-warnings", STEPS, |it| it.input(&endless("file(\"/${i}/${j}/${k}\")"))),
    ("endless-fractions", STEPS, |it| it.input(&endless("\"${(k + 1) / 7}%\""))),
    ("endless-huge-numbers", STEPS, |it| it.input(&endless("[{ (1e-9999) = \"1e9999\" % 7 }]"))),
    ("endless-decimal-products", STEPS, |it| it.input(&endless(&format!("[{}]", "0.1 * 0.3, ".repeat(20))))),
    ("endless-decimal-sums", STEPS, |it| repeat(it, "sum(local.decimals)")),
    ("endless-decimal-sets", STEPS, |it| repeat(it, "toset([local.decimals])")),
    ("endless-decimal-formats", STEPS, |it| {
        it.input(&endless(&format!("format(\"{}\", 0.1)", "%.101[1]f".repeat(40))))
    }),
    ("endless-globs", STEPS, |it| {
        (0..50).for_each(|n| it.file(format!("{}{n}", "a".repeat(200)), ""));
        it.input(&endless(&format!("fileset(\".\", \"{}b*\")", "*a".repeat(100))))
    }),
    ("endless-ranges", STEPS, |it| it.input(&endless("range(0.1, 10, 0.1)"))),
    ("endless-lengths", STEPS, |it| repeat(it, "length(local.text)")),
    ("endless-reversals", STEPS, |it| repeat(it, "strrev(local.text)")),
    ("endless-digests", STEPS, |it| repeat(it, "sha512(local.text)")),
    ("endless-sets", STEPS, |it| repeat(it, "toset(local.list)")),
    ("endless-yaml", STEPS, |it| repeat(it, "yamlencode(local.list)")),
    ("endless-conditions", STEPS, |it| repeat(it, "true ? local.list : []")),
    ("endless-indexed-searches", STEPS, |it| {
        let names = format!("flatten([for row in range({}) : formatlist(\"%d-%d\", range(50), row)])", it.scaled(1000));
        it.locals(&format!("a = [{names}, {names}]"), &endless("contains(local.a[floor(k / 2) % 2], \"\")"))
    }),
    ("endless-keys", STEPS, |it| repeat(it, "can(local.holes[local.text])")),
    ("endless-splats", STEPS, |it| repeat(it, "can(concat(local.list, [null])[*][*].a)")),
    ("endless-lookups", STEPS, |it| repeat(it, "lookup(local.holes, \"a\")")),
    ("endless-unknown-indexes", STEPS, |it| repeat(it, "local.list[local.unknown]")),
    ("endless-unknown-keys", STEPS, |it| repeat(it, "{ (local.unknown) = local.list }")),
    ("endless-unknown-loops", STEPS, |it| repeat(it, "[for _ in jsondecode(local.unknown) : local.list]")),
    ("endless-unknown-comparisons", STEPS, |it| repeat(it, "jsondecode(local.unknown) == local.list")),
    ("endless-unknown-calls", STEPS, |it| repeat(it, "element(local.list, local.unknown)")),
    ("endless-attempts", STEPS, |it| repeat(it, "try(local.holes, 1)")),
    ("endless-expansions", STEPS, |it| repeat(it, "can(length(local.list...))")),
    ("endless-failed-strings", STEPS, |it| repeat(it, "can(\"${local.text}${[]}\")")),
    ("endless-failed-joins", STEPS, |it| repeat(it, "can(join(local.text, concat(range(4), [null])))")),
    ("endless-failed-formats", STEPS, |it| {
        it.input(&endless(&format!("can(format(\"{}%\", 1))", "%9999[1]s".repeat(40))))
    }),
    ("endless-patterns", STEPS, |it| it.input(&endless("can(regex(\"(?:${i}.${j}.${k}){500}\", \"\"))"))),
    ("endless-matches", STEPS, |it| repeat(it, "regexall(\".+x\", local.text)")),
    ("quadratic-matches", STEPS, |it| it.input(&format!("regexall(\".*y|x\", {})", it.text(1_000_000, "x")))),
    ("quadratic-replacements", STEPS, |it| {
        it.input(&format!("replace({}, \"/x(.*y)?/\", \"\")", it.text(1_000_000, "x")))
    }),
    ("endless-paths", STEPS, |it| it.input(&endless(&format!("fileexists(\"${{j}}-${{k}}{}\")", "/a".repeat(1900))))),
    ("endless-searches", STEPS, |it| it.input(&endless("find_in_parent_folders(\"${i}-${j}-${k}\", \"\")"))),
    ("endless-variable-files", STEPS, |it| {
        repeat_with_file(it, "a.tfvars", attributes(it), "read_tfvars_file(\"a.tfvars\")")
    }),
    ("endless-broken-templates", STEPS, |it| {
        repeat_with_file(it, "a", "${1}".repeat(it.scaled(5000)) + "${", "can(templatefile(\"a\", {}))")
    }),
    ("endless-unused-templates", STEPS, |it| {
        let text = format!("%{{if false}}{}%{{endif}}", "${a}".repeat(it.scaled(50_000)));
        repeat_with_file(it, "a", text, "templatefile(\"a\", { a = 1 })")
    }),
    ("endless-private-reads", STEPS, |it| {
        let text = format!("locals {{\n{}b = get_original_terragrunt_dir()\n}}", attributes(it));
        repeat_with_file(it, "a.hcl", text, "read_terragrunt_config(\"a.hcl\")")
    }),
    ("endless-broken-reads", STEPS, |it| {
        repeat_with_file(it, "a.hcl", attributes(it), "can(read_terragrunt_config(\"a.hcl\"))")
    }),
    ("hoarded-strings", STEPS, |it| hoarded(it, &format!("a = {}", it.text(30_000_000, "x")), "\"${i}${local.a}\"")),
    ("hoarded-lists", STEPS, |it| {
        let rows = rows(it, "[k]");
        hoarded(it, "a = range(1000)", &rows)
    }),
    ("hoarded-objects", STEPS, |it| {
        let rows = rows(it, "{ a = k }");
        hoarded(it, "a = range(1000)", &rows)
    }),
    ("hoarded-unknowns", STEPS, |it| {
        let rows = rows(it, "-local.b");
        hoarded(it, "a = range(1000)\nb = get_env(\"UNSET\")", &rows)
    }),
    ("hoarded-documents", STEPS, |it| {
        hoarded(
            it,
            &format!("a = trimspace(replace({}, \"\\n\", \"\"))", it.text(100_000, "[0],")),
            "jsondecode(\"[[${local.a}${i}]]\")",
        )
    }),
    ("hoarded-conversions", STEPS, |it| {
        hoarded(it, &format!("a = {}", it.copies(100_000, "[1]")), "false ? [[[\"\"]]] : local.a")
    }),
    ("hoarded-instances", STEPS, |it| {
        let (count, arguments) = (it.scaled(27_000), each(1000, |n| format!("a{n} = 1\n")));
        it.root_module(&format!("resource \"a\" \"b\" {{\ncount = {count}\n{arguments}}}"));
    }),
    ("hoarded-addresses", STEPS, |it| {
        it.file("a/main.tf", format!("resource \"a\" \"b\" {{ count = {} }}", it.scaled(27_000)));
        it.root_module(&format!("module \"a\" {{\nsource = \"./a\"\nfor_each = {{ {} = 1 }}\n}}", "k".repeat(50_000)));
    }),
    ("hoarded-variables", STEPS, |it| {
        it.file("a/main.tf", "variable \"a\" { type = list(list(string)) }\nresource \"a\" \"b\" { a = var.a }");
        let (count, list) = (it.scaled(14_000), it.copies(100_000, "1"));
        let call = format!("module \"a\" {{\nsource = \"./a\"\ncount = {count}\na = local.a[count.index % 2]\n}}");
        it.root_module(&format!("locals {{ a = [{list}, {list}] }}\n{call}"));
    }),
];
