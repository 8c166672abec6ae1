//! Oversized and damaged input.

use super::*;
use crate::diagnostic::codes;

/// Without optimisation, the deepest text that hcl-rs reads needs more stack than a test is given.
fn with_large_stack(test: fn()) {
    std::thread::Builder::new().stack_size(16 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn endless_nesting_and_chains_are_refused() {
    with_large_stack(|| {
        let limits = Limits::default();
        let repeated = |start: &str, unit: &str, end: &str| format!("{start}{}{end}", unit.repeat(20_000));
        for unit in ["[", "(", "{a=", "\"${", "<<E\n${", "!", "-", "1+", "a?b:", "f("] {
            assert!(body(&repeated("a = ", unit, "1")).unwrap_err().is(&codes::LIMIT_EXCEEDED), "{unit}");
        }
        let faults = [
            body(&repeated("a = x", "[*]", "")).err(),
            body(&repeated("", "b {\n", "")).err(),
            body("a = 1e999999999").err(),
            parse_template(&repeated("", "%{if a}", ""), FILE, &limits).err(),
            parse_json_literals(&(repeated("{\"a\":", "[", "") + &repeated("", "]", "}")), FILE, &limits).err(),
            parse_legacy(&repeated("terragrunt {", "a {", ""), FILE, &limits).err(),
            parse_legacy(&repeated("terragrunt {", "a ", "{} }"), FILE, &limits).err(),
        ];
        for (position, fault) in faults.into_iter().enumerate() {
            assert!(fault.unwrap().is(&codes::LIMIT_EXCEEDED), "case {position}");
        }
        assert!(body(&format!("a = {}1{}", "{a=".repeat(60), "}".repeat(60))).is_ok());
    });
}

#[test]
fn limits_are_those_of_the_caller() {
    let limits = Limits { object_keys: 2, nesting: 3, ..Limits::default() };
    let message = |text| parse_expression(text, FILE, &limits).err().map(|fault| fault.message.clone());
    assert_eq!(message("[[{ a = 1, b = 2 }]]"), None);
    assert_eq!(
        message("{ a = 1, b = 2, c = 3 }").unwrap(),
        "this object has too many keys (the limit `object_keys` is 2)"
    );
    assert_eq!(message("[[[[]]]]").unwrap(), "this is nested too deeply (the limit `nesting` is 3)");
}

#[test]
fn damaged_text_never_panics_and_faults_stay_inside_it() {
    let samples = [
        "b \"é\" {\n a = { for k, v in x[*].y : k => -1.5e3... if f(\"\\u00e9${v}\") }\n h = <<-E\n é%{ if a ~}\n%{ endif }\n E\n}\n",
        r#"{"a": ["é\n${x}", {"k": 1e3}], "b": "%{ for v in l }é%{ endfor }"}"#,
        "terragrunt = {\n terraform { extra_arguments \"é\" { a.b = [-1, \"${f(\"x\")}\"] } }\n}\n",
    ];
    let spare: Vec<char> = "\"\\${}%~[]()<\n\r=:,.*-é\u{feff}#/0e ".chars().collect();
    let (mut random, limits) = (fastrand::Rng::with_seed(1), Limits::default());
    for sample in samples.iter().cycle().take(3000) {
        let mut letters: Vec<char> = sample.chars().collect();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..letters.len());
            letters.splice(at..at + random.usize(..2), random.bool().then(|| spare[random.usize(..spare.len())]));
        }
        let text: String = letters.into_iter().collect();
        let faults = [
            body(&text).err(),
            parse_template(&text, FILE, &limits).err(),
            parse_json_body(&text, &Shape::ATTRIBUTES, FILE, &limits).err(),
            parse_legacy(&text, FILE, &limits).err(),
        ];
        for range in faults.into_iter().flatten().map(|fault| fault.span.unwrap().range) {
            assert!(text.get(range.start as usize..range.end as usize).is_some(), "{text:?}");
        }
    }
}
