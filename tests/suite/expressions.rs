//! Expressions with unknowns in them, and calls that are past a limit.

use gruntle_tests::expressions::{Outcome, Tool, evaluate, generate};

/// An answer given without knowing a string must hold whatever the string turns out to be.
#[test]
fn unknowns_cause_no_wrong_value_and_no_false_error() {
    const UNKNOWN: &str = "timestamp()";
    let seed = std::env::var("GRUNTLE_SEED").map_or(1, |seed| seed.parse().unwrap());
    let open = generate(seed, 600, Some(UNKNOWN));
    let run = |text: &str| {
        let exprs: Vec<String> = open.iter().map(|expr| expr.replace(UNKNOWN, text)).collect();
        evaluate(Tool::Tofu, &exprs.iter().map(String::as_str).collect::<Vec<_>>())
    };
    let (promised, mut wrong) = (run(UNKNOWN), Vec::new());
    assert!(promised.iter().any(|(outcome, _)| matches!(outcome, Outcome::Value(_))));
    for text in [r#""a""#, r#""""#, r#""1""#] {
        for ((expr, (promised, messages)), (actual, _)) in open.iter().zip(&promised).zip(run(text)) {
            // A plan, too, compares the type of an untaken branch that would turn out to fail.
            let is_excused = messages.contains("no common type");
            if !is_excused
                && matches!(actual, Outcome::Value(_))
                && *promised != Outcome::Unknown(true)
                && *promised != actual
            {
                wrong.push(format!("{expr}\n  gave {promised:?} {messages}\n  and with {text} {actual:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{} answers do not hold:\n{}", wrong.len(), wrong.join("\n"));
}

#[test]
fn a_call_past_a_limit_is_refused_and_try_does_not_hide_it() {
    const MEGABYTE: &str = r#"join("", [for i in range(100) : format("%10000s", "")])"#;
    let aliases: String = (1..40).map(|n| format!("a{n}: &a{n} [*a{m}, *a{m}]\\n", m = n - 1)).collect();
    let cases = [
        ("value_size", "setproduct(range(1000), range(1000), range(1000))".to_owned()),
        ("value_size", r#"indent(1000000000000, "a\nb")"#.to_owned()),
        ("value_size", format!(r#"replace({MEGABYTE}, " ", {MEGABYTE})"#)),
        ("value_size", format!(r#"replace(format("%1000s", ""), "/ /", {MEGABYTE})"#)),
        ("value_size", format!("join({MEGABYTE}, range(1000))")),
        ("value_size", format!(r#"formatlist("%s%s", {MEGABYTE}, range(1000))"#)),
        ("value_size", format!(r#"yamldecode("a0: &a0 x\n{aliases}")"#)),
        ("number_digits", r#"format("%999999999d", 1)"#.to_owned()),
        ("number_digits", r#"jsondecode("1e999999999")"#.to_owned()),
        ("nesting", format!(r#"yamldecode("{}a")"#, "- ".repeat(10_000))),
        ("nesting", format!(r#"yamldecode("{}{}")"#, "[".repeat(10_000), "]".repeat(10_000))),
        ("steps", format!(r#"fileset("../files", "{}")"#, "{a,b}".repeat(200))),
    ];
    let exprs = cases.each_ref().map(|(_, expr)| format!("try(length({expr}), 0)"));
    for ((limit, expr), (outcome, messages)) in
        cases.iter().zip(evaluate(Tool::Tofu, &exprs.each_ref().map(String::as_str)))
    {
        assert!(
            matches!(outcome, Outcome::Error(_)) && messages.contains(limit),
            "{expr:.100} gave {outcome:?} {messages}"
        );
    }
}

#[test]
fn known_text_survives_round_an_unknown() {
    let exprs = [
        r#"startswith(format("%s/%05d/%s", "prod", 7, uuid()), "prod/00007/")"#,
        r#"endswith(join("/", [uuid(), "vpc", "state"]), "/vpc/state")"#,
        r#"startswith(jsonencode({ a = 1, b = "x\"${uuid()}" }), "{\"a\":1,\"b\":\"x\\\"")"#,
        r#"basename("${uuid()}/prod/vpc") == "vpc""#,
    ];
    for (expr, (outcome, messages)) in exprs.iter().zip(evaluate(Tool::Tofu, &exprs)) {
        assert_eq!(outcome, Outcome::Value(true.into()), "{expr} {messages}");
    }
}
