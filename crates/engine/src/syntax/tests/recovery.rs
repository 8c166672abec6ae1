//! Files as they are while somebody types.

use super::*;

/// Each case is a text, what is left of it with `?` for a broken value, and each error as `LINE: MESSAGE`.
fn assert_recovers(cases: &[(&str, &str, &[&str])]) {
    for ((text, tree, expected), line_break) in cases.iter().flat_map(|case| [(case, "\n"), (case, "\r\n")]) {
        let text = &text.replace('\n', line_break);
        let Parsed { body, errors } = parse_file(text, FILE, &Limits::default()).unwrap();
        let line = |fault: &Fault| text[..fault.span.unwrap().range.start as usize].split('\n').count();
        let errors: Vec<_> = errors.iter().map(|fault| format!("{}: {}", line(fault), fault.message)).collect();
        assert_eq!(errors, *expected, "{text}");
        assert_eq!(show_body(&body).replace(&show_value(&Value::failed()), "?").replace("\\r", ""), *tree, "{text}");
    }
}

#[test]
fn a_broken_value_costs_its_attribute() {
    assert_recovers(&[
        ("a = local.\nb = 2", "a = local.?; b = 2", &["1: expected a name after `.`"]),
        ("a = f(1,\nb = 2", "a = ?; b = 2", &["1: this `(` is never closed"]),
        ("a = [1 +\nb = 2", "a = ?; b = 2", &["1: expected an expression, found the end of the line"]),
        ("a = \"x${y\nb = 2", "a = ?; b = 2", &["1: this `${` is never closed"]),
        ("a = [\n  \"x\"\n  \"y\"\n]\nb = 2", "a = ?; b = 2", &["2: expected a comma or an operator after this"]),
        ("a = [\n  x\n  y\n]\nb = 2", "a = ?; b = 2", &["2: expected a comma or an operator after this"]),
        ("a = <<E\nx = ${\n}\nE\nb = 2", "a = ?; b = 2", &["3: expected an expression, found `}`"]),
        ("a =\n  x = 1\n}\nb = 2", "a = ?; b = 2", &["1: expected an expression, found the end of the line"]),
        ("l {\n  a = 1 /* x\n}", "l {a = ?}", &["2: this comment is never closed"]),
        ("a = { b = 1\n  , c = 2 }\nd = 3", "a = ?; d = 3", &["2: expected an expression, found `,`"]),
        ("l { a = x. }\nb = 2", "b = 2; l {a = x.?}", &["1: expected a name after `.`"]),
    ]);
}

#[test]
fn every_error_is_reported_in_order() {
    assert_recovers(&[(
        "a = 1 1\nl {\n  b\n  c = 3\n  c = 4\n}\n}\nd = \"\\q\"\ne = 5",
        "a = ?; d = ?; e = 5; l {c = 3; b = ?}",
        &[
            "1: unexpected number",
            "3: expected `=` or `{`, found the end of the line",
            "5: the argument `c` is set twice",
            "7: expected the name of an argument or block, found `}`",
            "8: this escape is not valid",
        ],
    )]);
}

#[test]
fn a_broken_item_leaves_the_rest_of_its_object() {
    assert_recovers(&[
        (
            "a = merge(x, {\n  b = f(\n  c = {\n    d = y ? z\n    e = <<E\n}\nE\n  }\n  g\n  \"h\" = 1\n})",
            r#"a = merge(x, {"b": ?, "c": {"d": ?, "e": "}\n"}, "g": ?, "h": 1})"#,
            &[
                "2: this `(` is never closed",
                "4: expected `:`, found the end of the line",
                "9: expected `=` after the key, found the end of the line",
            ],
        ),
        (
            "a = {\n  b = {\n    c = 1\n  d = 2\n}\ne = 3",
            r#"a = {"b": {"c": 1}, "d": 2}; e = 3"#,
            &["2: this `{` is never closed"],
        ),
        (
            "a = {\nb = x.\nc = [\n1,\n]\n}\nd = 2",
            r#"a = {"b": x.?, "c": [1]}; d = 2"#,
            &["2: expected a name after `.`"],
        ),
    ]);
}

#[test]
fn indentation_tells_which_bracket_is_missing() {
    assert_recovers(&[
        ("l {\n  a = 1\n\nm {\n  b = 2\n}\n", "l {a = 1}; m {b = 2}", &["1: this `{` is never closed"]),
        ("l {\n  m {\n    a = 1\n  b = 2\n}\nc = 3", "c = 3; l {b = 2; m {a = 1}}", &["2: this `{` is never closed"]),
        ("l {\n  m {\n    a = 1\n}\nc = 3", "c = 3; l {m {a = 1}}", &["2: this `{` is never closed"]),
        ("l {\n  a = {\n    b = 1\n}\nc = 3", "c = 3; l {a = {\"b\": 1}}", &["2: this `{` is never closed"]),
        ("l \"x\n  a = 1\n}\nc = 3", "c = 3", &["1: this string is not closed on its line"]),
        ("l {\na = x.\nm {\nb = 2\n}\n}", "l {a = x.?; m {b = 2}}", &["2: expected a name after `.`"]),
    ]);
}

#[test]
fn endless_errors_are_cut_short() {
    for line in ["a = (\n", "}\n", "l {\n a = <<E\n}\n"] {
        let errors = parse_file(&line.repeat(20_000), FILE, &Limits::default()).unwrap().errors;
        assert!((1..=100).contains(&errors.len()), "{line}: {}", errors.len());
    }
    let object = format!("a = {{\n{}}}", "  b = x ? y\n".repeat(20_000));
    assert!((1..=100).contains(&parse_file(&object, FILE, &Limits::default()).unwrap().errors.len()));
}
