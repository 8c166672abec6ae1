//! What holds for any rules on any pair of values.

use fastrand::Rng;
use gruntle::{Engine, MemoryVfs, Setup};
use serde_json::{Value, json};

const ROUNDS: u64 = 400;
const PATHS: [&str; 10] = [
    r#"tags["k8s/*"]"#,
    r#"tags["*/a"]"#,
    "size",
    r#"box[name == "side*"]"#,
    r#"box[*].env[name == "DD_*"]"#,
    r#"box[name == "app"].env[name == "*B"].value"#,
    "box[0].env[1]",
    "box[*].env[*].value",
    r#"box[*].env[value == "2"]"#,
    "tags",
];

fn some<'a>(rng: &mut Rng, names: &[&'a str]) -> Vec<&'a str> {
    let mut names: Vec<&str> = names.iter().copied().filter(|_| rng.u8(..4) > 0).collect();
    if rng.u8(..4) == 0 {
        rng.shuffle(&mut names);
    }
    names
}

fn resource(rng: &mut Rng) -> Value {
    let digit = |rng: &mut Rng| json!(rng.u8(1..3).to_string());
    let tags: Value = some(rng, &["k8s/a", "k8s/b", "x/a", "Name"]).into_iter().map(|key| (key, digit(rng))).collect();
    let container = |name: &str, rng: &mut Rng| {
        let env =
            some(rng, &["A", "DD_A", "B", "DD_B"]).into_iter().map(|name| json!({"name": name, "value": digit(rng)}));
        json!({"name": name, "image": "1", "env": env.collect::<Vec<_>>()})
    };
    let containers: Vec<Value> =
        some(rng, &["sidecar", "app", "job"]).into_iter().map(|name| container(name, rng)).collect();
    json!({"tags": tags, "size": digit(rng), "zone": "a", "box": containers})
}

fn judge(engine: &mut Engine, paths: &[&str], before: &Value, after: &Value) -> Value {
    let rules: String = paths.iter().map(|path| format!("ignore \"*\" {{\n  changes = [{path}]\n}}\n")).collect();
    let request = json!({"operation": "ignore_values", "rules": rules, "before": before, "after": after});
    let mut answer: Value = serde_json::from_str(&engine.call(&request.to_string()).unwrap()).unwrap();
    for change in answer["ignored"].as_array_mut().unwrap() {
        change["rule"] = json!(paths[change["rule"].as_u64().unwrap() as usize]);
    }
    json!({"ignored": answer["ignored"], "remaining": answer["remaining"], "restored": answer["restored"]})
}

fn for_each_pair(mut test: impl FnMut(&mut Engine, &mut Rng, Value, Value)) {
    let mut engine = Engine::new(MemoryVfs::new(), Setup::new("/"));
    for seed in 0..ROUNDS {
        let mut rng = Rng::with_seed(seed);
        let (before, after) = (resource(&mut rng), resource(&mut rng));
        test(&mut engine, &mut rng, before, after);
    }
}

#[test]
fn no_rules_change_nothing() {
    for_each_pair(|engine, _, before, after| {
        let answer = judge(engine, &[], &before, &after);
        assert_eq!((&answer["restored"], &answer["ignored"]), (&after, &json!([])));
        assert_eq!(answer["remaining"] == json!([]), before == after);
    });
}

#[test]
fn the_order_of_rules_does_not_matter() {
    for_each_pair(|engine, rng, before, after| {
        let mut paths = some(rng, &PATHS);
        let first = judge(engine, &paths, &before, &after);
        rng.shuffle(&mut paths);
        assert_eq!(judge(engine, &paths, &before, &after), first, "{paths:?}");
    });
}

/// The value without anything that the first five paths can name, worked out without the engine.
fn outside(value: &Value) -> Value {
    let mut value = value.clone();
    let starts = |item: &Value, prefix| item["name"].as_str().unwrap().starts_with(prefix);
    value["size"] = Value::Null;
    value["tags"].as_object_mut().unwrap().retain(|key, _| key == "Name");
    let containers = value["box"].as_array_mut().unwrap();
    containers.retain(|container| !starts(container, "side"));
    containers.iter_mut().for_each(|it| it["env"].as_array_mut().unwrap().retain(|env| !starts(env, "DD_")));
    value
}

#[test]
fn a_change_outside_every_rule_is_never_hidden() {
    let mut covered = 0;
    for_each_pair(|engine, rng, before, after| {
        let answer = judge(engine, &some(rng, &PATHS[..5]), &before, &after);
        assert_eq!(outside(&answer["restored"]), outside(&after));
        assert_eq!(answer["remaining"] == json!([]), answer["restored"] == before);

        // With every rule in force, exactly the changes outside them remain.
        let mut bare = outside(&before);
        assert_eq!(judge(engine, &PATHS[..5], &before, &bare)["remaining"], json!([]));
        if let Some(container) = bare["box"].as_array_mut().unwrap().last_mut() {
            container["image"] = json!("2");
            let remaining = &judge(engine, &PATHS[..5], &before, &bare)["remaining"];
            assert_eq!((remaining.as_array().unwrap().len(), &remaining[0]["after"]), (1, &json!("2")));
            covered += 1;
        }
    });
    assert!(covered > ROUNDS / 2);
}
