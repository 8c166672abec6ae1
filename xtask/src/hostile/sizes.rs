//! Things that are too large or too deep.

use super::Outcome::{Answered, Limit, Syntax};
use super::{Hostile, each};

const DEEP: usize = 100_000;

fn nested(open: &str, inside: &str, close: &str) -> String {
    [&open.repeat(DEEP), inside, &close.repeat(DEEP)].concat()
}

pub const TREES: &[Hostile] = &[
    ("large-file", Limit("file_size"), |it| it.unit("#".repeat(it.scaled(70_000_000)))),
    ("large-data-file", Limit("file_size"), |it| {
        it.file("data", "x".repeat(it.scaled(70_000_000)));
        it.input("try(filebase64(\"data\"), 0)");
    }),
    ("dense-file", Limit("value_size"), |it| it.input(&format!("[{}]", "a,".repeat(it.scaled(30_000_000))))),
    ("dense-json-file", Limit("value_size"), |it| {
        let items = "[],".repeat(it.scaled(20_000_000));
        it.file("terragrunt.hcl.json", format!("{{\"inputs\": {{\"a\": [{items}1]}}}}"));
    }),
    ("dense-template", Limit("value_size"), |it| it.input(&format!("\"{}\"", "${a}".repeat(it.scaled(15_000_000))))),
    ("dense-yaml", Limit("value_size"), |it| {
        it.file("data", format!("[{}]", "a,".repeat(it.scaled(30_000_000))));
        it.input("yamldecode(file(\"data\"))");
    }),
    ("many-keys", Limit("object_keys"), |it| {
        it.input(&format!("{{{}}}", each(it.scaled(150_000), |n| format!("k{n} = 1\n"))))
    }),
    ("broken-items", Syntax, |it| {
        let (whole, broken) = ("k = [1, 2]\n".repeat(it.scaled(30_000)), "k = a ? b\n".repeat(it.scaled(30_000)));
        it.input(&format!("{{\n{whole}{broken}}}"))
    }),
    ("broken-nested-items", Syntax, |it| {
        let comment = "#".repeat(it.scaled(50_000_000));
        it.input(&format!("{}\n{comment}\n{}", "{\nk = ".repeat(60), "k = (\n".repeat(100)))
    }),
    ("broken-blocks", Syntax, |it| {
        it.root_module(&format!("{}{}", "a {\n  b = <<E\n".repeat(50), "# a\n".repeat(it.scaled(10_000_000))))
    }),
    ("broken-long-line", Syntax, |it| it.input(&format!("{{\nk = {{{}}}\n}}", "a = b.,".repeat(it.scaled(90_000))))),
    ("broken-file-read-often", Syntax, |it| {
        it.file("a.hcl", format!("locals {{\n{}}}", each(100, |n| format!("a{n} = local.\n"))));
        it.input(&format!("[for _ in range({}) : read_terragrunt_config(\"a.hcl\")]", it.scaled(200)))
    }),
    ("nested-lists", Limit("nesting"), |it| it.input(&nested("[", "1", "]"))),
    ("nested-objects", Limit("nesting"), |it| it.input(&nested("{a=", "1", "}"))),
    ("nested-calls", Limit("nesting"), |it| it.input(&nested("abs(", "1", ")"))),
    ("nested-strings", Limit("nesting"), |it| it.input(&nested("\"${", "1", "}\""))),
    ("nested-directives", Limit("nesting"), |it| it.input(&format!("\"{}\"", "%{if a}".repeat(DEEP / 2)))),
    ("nested-blocks", Limit("nesting"), |it| it.root_module(&nested("a {\n", "", "}\n"))),
    ("chained-negations", Limit("nesting"), |it| it.input(&nested("!", "true", ""))),
    ("chained-conditions", Limit("nesting"), |it| it.input(&format!("{}1", "a?1:".repeat(DEEP / 60)))),
    ("chained-operators", Limit("nesting"), |it| it.input(&format!("{}1", "1+".repeat(DEEP / 60)))),
    ("chained-splats", Limit("nesting"), |it| it.input(&format!("[1]{}", "[*]".repeat(DEEP / 120)))),
    ("nested-json-file", Limit("nesting"), |it| {
        it.file("terragrunt.hcl.json", ["{\"a\":".repeat(1000), "}".repeat(1000)].join("1"))
    }),
    ("nested-json", Limit("nesting"), |it| it.input(&format!("jsondecode(\"{}\")", nested("[", "", "]")))),
    ("nested-yaml", Limit("nesting"), |it| it.input(&format!("yamldecode(\"{}\")", nested("- ", "a", "")))),
    ("nested-flow-yaml", Limit("nesting"), |it| it.input(&format!("yamldecode(\"{}\")", "[".repeat(1000)))),
    ("nested-by-locals", Limit("nesting"), |it| it.chain("1", "[@]", 300)),
    ("nested-type", Limit("nesting"), |it| it.chain("1", "slice(tolist([@]), 0, 0)", it.scaled(30_000))),
    ("doubled-list", Limit("value_size"), |it| it.chain("1", "[@, @]", 64)),
    ("doubled-string", Limit("value_size"), |it| it.chain("\"x\"", "\"${@}${@}\"", 28)),
    ("doubled-unknown", Limit("value_size"), |it| it.chain("get_env(\"UNSET\")", "\"${@}${@}\"", 64)),
    ("doubled-type", Limit("value_size"), |it| it.chain("1", "true ? null : [@, @]", 64)),
    ("yaml-aliases", Limit("value_size"), |it| {
        it.file("data", format!("a0: &a0 x\n{}", each(64, |n| format!("a{0}: &a{0} [*a{n}, *a{n}]\n", n + 1))));
        it.input("yamldecode(file(\"data\"))");
    }),
    ("wide-indent", Limit("value_size"), |it| it.input("indent(1e12, \"a\\nb\")")),
    ("wide-product", Limit("value_size"), |it| it.input("setproduct([for _ in range(9) : range(1000)]...)")),
    ("escaped-json", Limit("value_size"), |it| {
        it.input(&format!("jsonencode({})", it.copies(100_000, &format!("\"{}\"", "<".repeat(1200)))))
    }),
    ("huge-number", Limit("number_digits"), |it| it.input("1e999999999")),
    ("tiny-number", Limit("number_digits"), |it| it.input("tonumber(\"1e-999999999\")")),
    ("long-number", Limit("number_digits"), |it| it.input(&"7".repeat(it.scaled(10_000_000)))),
    ("huge-number-in-json", Limit("number_digits"), |it| it.input("jsondecode(\"1e999999999\")")),
    ("squared-number", Limit("number_digits"), |it| it.chain("1e9000", "@ * @", 64)),
    ("wide-format", Limit("number_digits"), |it| it.input("format(\"%999999999d\", 1)")),
    ("many-instances", Limit("instances"), |it| it.root_module("resource \"a\" \"b\" { count = 1e12 }")),
    // What follows is small in memory and huge once it is printed.
    ("shared-by-blocks", Limit("value_size"), |it| {
        let block = |n| format!("generate \"g{n}\" {{\npath = \"{n}\"\nif_exists = \"skip\"\ncontents = local.a\n}}\n");
        it.unit(format!("locals {{ a = {} }}\n{}", it.text(10_000_000, "x"), each(100, block)));
    }),
    ("shared-by-outputs", Limit("value_size"), |it| {
        let outputs = each(100, |n| format!("output \"o{n}\" {{ value = local.a }}\n"));
        it.root_module(&format!("locals {{ a = {} }}\n{outputs}", it.text(10_000_000, "x")));
    }),
    ("shared-number", Limit("value_size"), |it| it.input(&it.copies(100_000, "1e9999"))),
    ("shared-unknown", Limit("value_size"), |it| {
        it.input(&it.copies(100_000, &format!("get_env(\"{}\")", "X".repeat(20_000))))
    }),
    ("unknowns-under-a-long-key", Limit("value_size"), |it| {
        it.input(&format!("{{ {} = {} }}", "k".repeat(20_000), it.copies(100_000, "get_env(\"UNSET\")")))
    }),
    ("mocks-under-a-long-key", Limit("value_size"), |it| {
        let (key, mocks) = ("k".repeat(20_000), it.copies(100_000, "dependency.a.outputs.id"));
        let block = "dependency \"a\" {\nconfig_path = \"../healthy\"\nmock_outputs = { id = 1 }\n}";
        it.unit(format!("{block}\ninputs = {{ {key} = {mocks} }}"));
    }),
    ("shared-control-characters", Limit("value_size"), |it| {
        it.input(&it.copies(100_000, &format!("\"{}\"", "\\u0001".repeat(1200))))
    }),
    ("largest-text", Answered, |it| it.input(&it.copies(36_000, &format!("\"{}\"", "x".repeat(1200))))),
    ("largest-list", Answered, |it| it.input(&it.copies(36_000, "range(24)"))),
    ("most-keys", Answered, |it| it.input(&format!("{{{}}}", each(it.scaled(100_000), |n| format!("k{n} = 1\n"))))),
    ("most-decimals", Answered, |it| it.input(&it.copies(100_000, "[0.1, 0.123456789012345, 2.5]"))),
    ("most-fractions", Answered, |it| it.input(&it.copies(18_000, "1 / 3"))),
];
