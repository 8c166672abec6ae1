//! HCL's own syntax.

use super::*;

fn assert_trees(cases: &[(&str, &str)]) {
    for (text, tree) in cases {
        let parsed = body(&format!("v = {text}\n")).unwrap_or_else(|fault| panic!("{text:?}: {}", fault.message));
        assert_eq!(show_body(&parsed), format!("v = {tree}"), "{text:?}");
    }
}

#[test]
fn operators_bind_as_in_hcl() {
    assert_trees(&[
        ("1 + 2 * 3 - 4", "Subtract(Add(1, Multiply(2, 3)), 4)"),
        ("a || b && !c == d", "Or(a, And(b, Equal(Not(c), d)))"),
        ("a ? b : c ? d : e", "If(a, b, If(c, d, e))"),
        ("x-1 - 1--1", "Subtract(Subtract(x-1, 1), -1)"),
        ("-x.y % (2)", "Modulo(Negate(x.y), (2))"),
        ("provider::aws::arn(a, b...)", "provider::aws::arn(a, b...)"),
    ]);
}

#[test]
fn numbers_are_exact() {
    assert_trees(&[
        ("[18446744073709551617, - 2, 1.e3, 007, 1.50]", "[18446744073709551617, -2, 1000, 7, 1.5]"),
        ("1e400", &format!("1{}", "0".repeat(400))),
    ]);
}

#[test]
fn splats_take_their_steps() {
    assert_trees(&[
        ("l[*].a[0][*].b", "l*(.a[0]*(.b))"),
        ("l.*.a.0[1].b", "l*(.a[0])[1].b"),
        ("[\"a\"].0e0", "[\"a\"][0]"),
        ("x.01.true", "x[1].true"),
    ]);
}

#[test]
fn objects_keep_every_key() {
    assert_trees(&[
        ("{ a = 1, a = 3 }", r#"{"a": 1, "a": 3}"#),
        ("{ null = 1, 007: 2, (k) = 3, for = 4, if = 5 }", r#"{"null": 1, 7: 2, (k): 3, "for": 4, "if": 5}"#),
        ("{ a ? b : c : d ? e : f }", "{If(a, b, c): If(d, e, f)}"),
        ("{\n  a = f(x) ? b : c # why\n\n  (k) = [1]\n  -1 = 2,\n}", r#"{"a": If(f(x), b, c), (k): [1], -1: 2}"#),
        ("{ e\u{301} = \"e\u{301}\" }", "{\"\u{e9}\": \"\u{e9}\"}"),
    ]);
}

#[test]
fn a_dotted_key_parses_and_is_ambiguous() {
    let expr = parse_expression("{ a.b = 1, k[0] = 1, k[i] = 1, (a.b) = 1, a = 1 }", FILE, &Limits::default()).unwrap();
    let ExprKind::Object(items) = expr.kind else { panic!("not an object") };
    assert_eq!(
        items.iter().map(|(key, _)| key.is_ambiguous_key()).collect::<Vec<_>>(),
        [true, true, false, false, false]
    );
}

#[test]
fn line_breaks_mean_nothing_inside_brackets() {
    assert_trees(&[
        (
            "{for\r\nk, v in a\n? b\n: c : k\n+ 1 => v\n...\nif !\nv}",
            "For(k, v in If(a, b, c): Add(k, 1) => v... if Not(v))",
        ),
        ("[for for in in: for if if]", "For(for in in: for if if)"),
        ("(-\nx)", "(Negate(x))"),
        ("\"%{ if a\n&& b }x%{ endif }\"", r#"<If(And(a, b), <"x">, <>)>"#),
    ]);
}

#[test]
fn quoted_templates() {
    assert_trees(&[
        (r#""\u00e9\U0001F600\t\"\\ $${a} %%{b} $$${c} $ %""#, r#""é😀\t\"\\ ${a} %{b} $${c} $ %""#),
        (r#""${x}""#, "(x)"),
        (r#"" ${~ x}""#, "<x>"),
        (r#""a\n ${~ "${b}c" ~} \td""#, r#"<"a" <b "c"> "d">"#),
        (r#""%{ if a }\n%{ else }\"%{ endif }""#, r#"<If(a, <"\n">, <"\"">)>"#),
        (r#""%{ for k, v in m }${k},%{ endfor }""#, r#"<For(k, v in m: <k ",">)>"#),
    ]);
}

/// The texts are those that OpenTofu 1.11.5 gives.
#[test]
fn heredocs() {
    assert_trees(&[
        ("<<EOF\nEOF.txt\nEOF is here\\n\n  EOF  ", r#""EOF.txt\nEOF is here\\n\n""#),
        ("[<<EOF\nEOF\n, <<EOF\nb\nEOF\n]", r#"["", "b\n"]"#),
        ("<<EOF\n$\t\n${~ 1}\nEOF", r#"<"$\t" 1 "\n">"#),
        ("<<-EOF\n  \u{301}a\n  b\n EOF", r#""a\nb\n""#),
        ("<<EOF\n% \r\n${~ 1}$%\r\n${~ 2}\nEOF", r#"<"% " 1 "$%" 2 "\n">"#),
        ("<<EOF\n${1}EOF\nEOF", r#"<1 "EOF\n">"#),
        ("<<-EOF\r\n    a\r\n \r\n  b\r\nEOF\r", r#""  a\r\n \r\nb\r\n""#),
        ("<<-EOF\n  a\n${1}\n  EOF", r#"<"  a\n" 1 "\n">"#),
        ("<<-EOF\n  %{ if true }\n    a\n  %{ endif }\n  EOF", r#"<If(true, <"\n  a\n">, <>) "\n">"#),
        ("<<-EOF\n  %{ if true ~}\n  a\n  %{ endif ~}\n  EOF", r#"<If(true, <"  a\n">, <>)>"#),
        ("<<-EOF\n  a\n  %{~ if true }b%{ endif }\n  EOF", r#"<"  a\n" If(true, <"b">, <>) "\n">"#),
        ("<<EOF\na \n\n${~ 1 ~} \n b\nEOF", r#"<"a \n" 1 " b\n">"#),
    ]);
}

#[test]
fn template_files_have_no_escapes() {
    let template = |text| show(&parse_template(text, FILE, &Limits::default()).unwrap());
    assert_eq!(template("\u{feff}${x}"), "(x)");
    assert_eq!(template("\"\\n$${a} \n \n${~ 1}\n"), r#"<"\"\\n${a} \n" 1 "\n">"#);
    assert_eq!(template(""), "\"\"");
}

#[test]
fn files_as_people_save_them() {
    let clean = "# about\na = 1\nb \"x\\n\" y {\n  c { d = [\n 2, // two\n ] }\n  e {}\n}\nü = 3\n";
    let tree = r#"a = 1; ü = 3; b "x\n" "y" {c {d = [2]}; e {}}"#;
    for text in [clean.to_owned(), format!("\u{feff}{clean}"), clean.replace('\n', "\r\n"), clean.trim_end().to_owned()]
    {
        assert_eq!(show_body(&body(&text).unwrap()), tree);
    }
    assert_eq!(show_body(&body("").unwrap()), "");
}

#[test]
fn ranges_point_into_the_text_as_given() {
    let text = "\u{feff}b \"l\" {\n  a = f({ k = \"é${x.y[0]}\" }) + 1 * 2 # c\n}\n";
    let parsed = body(text).unwrap();
    let attribute = &parsed.blocks[0].body.attributes[0];
    assert_eq!(parsed.blocks[0].range.of(text), "b \"l\"");
    assert_eq!(attribute.range.of(text), "a");
    assert_eq!(attribute.value.range.of(text), "f({ k = \"é${x.y[0]}\" }) + 1 * 2");
    let mut seen = Vec::new();
    parsed.references(&mut |reference| {
        seen.push(reference.range.of(text));
        seen.extend(reference.steps.iter().map(|step| step.range.of(text)));
    });
    assert_eq!(seen, ["x.y[0]", ".y", "[0]"]);
}

#[test]
fn a_string_can_be_read_again_as_an_expression() {
    let parsed = body("a = \"list(string)\"\nb = x.y\nc = \"1 +\"").unwrap();
    let again = |index: usize| parsed.attributes[index].value.reparsed(FILE, &Limits::default());
    assert_eq!(show(&again(0).unwrap()), "list(string)");
    assert_eq!(again(0).unwrap().range, parsed.attributes[0].value.range);
    assert_eq!(show(&again(1).unwrap()), "x.y");
    assert_eq!(again(2).unwrap_err().span, FILE.span(parsed.attributes[2].value.range));
}

#[test]
fn invalid_text_is_refused_with_its_cause_and_place() {
    let cases = [
        ("a = \"x\ny\"", "this string is not closed on its line @\"x"),
        ("a = \"\\d\"", "this escape is not valid @\\d\""),
        ("a = \"\\ud800\"", "this escape is not valid @\\ud800\""),
        ("a = 'x'", "expected an expression, found `'` @'x'"),
        ("a = x.0.0", "two indexes in a row cannot both be written with a dot @0.0"),
        ("a = x.*.b.*.c", "one `.*` cannot stand inside another @.*.c"),
        ("a = x.\"b\"", "expected a name after `.` @.\"b\""),
        ("b { c {} }", "expected `=`, found `{` @{} }"),
        ("b { c = 1\n}", "expected `}`, found the end of the line @"),
        ("a = 1.2.3", "this is not a valid number @1.2.3"),
        ("a = (<<E\nx\nE)\n", "this heredoc is never closed @<<E"),
        ("a = <<E\nx\nE", "the line that closes a heredoc must end in a line break @E"),
        ("a = [1]\n[0]", "expected the name of an argument or block, found `[` @[0]"),
        ("a = f(x) +\n1", "expected an expression, found the end of the line @"),
        ("a = x[\n*]", "`[*]` must be written on one line @["),
        ("a = <<E\nx\ry\nE\n", "a carriage return in a heredoc must be part of a line break @x\ry"),
        ("a = b ? c\nd = 1", "expected `:`, found the end of the line @"),
        ("a = [1 2]", "unexpected number @2]"),
        ("a = x \"${y}\"", "unexpected string @\"${y}\""),
        ("a = b ? c", "expected `:`, found the end of the text @"),
        ("a = { for = 1 }", "expected a name after `for`, found `=` @= 1 }"),
        ("a = { b }", "expected `=` after the key, found `}` @}"),
        ("a = { b = 1 c = 2 }", "expected a comma or a line break between the items of an object, found `=` @= 2 }"),
        ("a = [1, 2}", "expected `]`, found `}` @}"),
        ("a = \"%{ if x }y\"", "this directive has no `%{ endif }` @%{ if x }y\""),
        ("a = \"%{ if x }%{ endfor }\"", "expected `%{ endif }` here @%{ endfor }\""),
        ("a = \"%{ else }\"", "this directive has no `if` or `for` to belong to @%{ else }\""),
        ("a = 1\na = 2", "the argument `a` is set twice @a = 2"),
        ("a = 1, b = 2", "expected the end of the line, found `,` @, b = 2"),
        ("b {\n  a = 1\n", "this `{` is never closed @{"),
        ("b {\n  a = 1 }", "expected a line break, found `}` @}"),
        ("b \"${x}\" {}", "a label cannot be a template @\"${x}\" {}"),
        ("/* a", "this comment is never closed @/* a"),
        ("a\u{a0}= 1", "expected `=` or `{`, found the character U+00A0 @\u{a0}= 1"),
    ];
    for (text, expected) in cases {
        assert_eq!(complaint(text, &body(text).unwrap_err()), expected);
    }
}
