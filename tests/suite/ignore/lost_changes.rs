//! Neither an override nor an exit status may lose a real change. The plans here are model-written.

use gruntle_tests::{Output, Tree};
use serde_json::{Value, json};

use super::{OVERRIDE, ask, each, rule};

const MODULE: &str = "variable \"tags\" { type = map(string) }\nresource \"aws_vpc\" \"r\" { tags = var.tags }\n";
const TAGS: &str = r#"[tags["k8s/*"]]"#;
/// No entry can name these elements, so the override is for one run.
const SELECTOR: &str = r#"[env[name == "DD_*"]]"#;

/// An update that removes a foreign tag and a foreign element.
fn update(address: &str) -> Value {
    let before = json!({"tags": {"k8s/a": "1", "Name": "n"}, "env": [{"name": "A"}, {"name": "DD_A"}]});
    let after = json!({"tags": {"Name": "n"}, "env": [{"name": "A"}]});
    json!({"address": address, "type": "aws_vpc", "change": {"actions": ["update"], "before": before, "after": after}})
}

fn plan(addresses: &[&str]) -> Value {
    json!({"resource_changes": addresses.iter().map(|address| update(address)).collect::<Value>()})
}

fn both(resource: &str) -> String {
    rule(resource, TAGS) + &rule(resource, SELECTOR)
}

fn root(call: &str) -> String {
    format!(
        "terraform {{\n  backend \"local\" {{}}\n}}\nmodule \"{call}\" {{\n  source = \"../m\"\n  tags = {{}}\n}}\n"
    )
}

/// `dev` calls the module `m`, and so does whatever `others` hold.
fn fleet(rules: &str, others: &[(&str, &str)]) -> Tree {
    let (dev, plan) = (root("m"), plan(&["module.m.aws_vpc.r"]).to_string());
    let own = [("m/main.tf", MODULE), ("dev/main.tf", &dev), ("plan.json", &plan), ("gruntle.hcl", rules)];
    let tree = Tree::new(own.iter().chain(others).copied());
    tree.git(&["init", "--quiet"]);
    tree
}

fn write(tree: &Tree, unit: &str, flags: &[&str]) -> Output {
    tree.gruntle(&["ignore", "plan.json", "--write-override", unit]).args(flags).run()
}

fn remove(tree: &Tree, unit: &str) -> String {
    tree.gruntle(&["ignore", "--remove-override", unit]).run().exits(0).stdout
}

fn has_override(tree: &Tree, dir: &str) -> bool {
    tree.path().join(dir).join(OVERRIDE).exists()
}

fn only_for(units: &str) -> String {
    format!("ignore \"*\" {{\n  changes = {TAGS}\n  units = {units}\n}}\n")
}

#[test]
fn an_override_for_one_run_that_was_left_stops_the_next_run() {
    let tree = fleet(&both("*"), &[]);
    write(&tree, "dev", &[]).exits(0);
    let left = tree.read(format!("m/{OVERRIDE}"));
    // A plan made with it shows nothing, and one made with `-target` may not even reach the module.
    let calls = json!({"root_module": {"module_calls": {"m": {"source": "../m"}}}});
    for blind in [
        plan(&["module.m.aws_vpc.r"]).to_string().replace("update", "no-op"),
        json!({"resource_changes": [], "configuration": calls}).to_string(),
    ] {
        tree.write("plan.json", blind);
        let answer = write(&tree, "dev", &["--json"]).exits(1).json();
        assert_eq!(
            (&answer["diagnostics"][0]["code"], &answer["overrides"]),
            (&json!("override-left-behind"), &json!([]))
        );
        assert_eq!(tree.read(format!("m/{OVERRIDE}")), left);
        let review = tree.gruntle(&["ignore", "plan.json", "dev", "--exit-code"]).run().exits(3).stdout;
        assert!(review.contains("may lack changes") && !review.contains("No changes"), "{review}");
    }
}

#[test]
fn a_plan_made_with_an_entry_that_no_rule_asks_for_is_not_called_empty() {
    let tree = fleet(&rule("*", TAGS), &[]);
    write(&tree, "dev", &[]).exits(0);
    tree.write("plan.json", tree.read("plan.json").replace("update", "no-op"));
    write(&tree, "dev", &["--exit-code"]).exits(0);
    tree.write("gruntle.hcl", rule("module.m.aws_vpc.r[0]", TAGS));
    write(&tree, "dev", &["--exit-code"]).exits(3);
    assert!(!has_override(&tree, "m"));
}

#[test]
fn a_module_that_another_unit_loads_gets_only_what_its_rules_ask_too() {
    let (prod, linked) = (root("other"), root("m").replace("../m", "../wrapper"));
    let computed = root("m").replace("\"../m\"", "local.source") + "locals { source = \"../m\" }\n";
    let layers = "layers {\n unit_file = \"unit.tfvars\"\n source = \"../m\"\n}\n";
    let stack = "unit \"a\" {\n source = \"../catalog\"\n path = \"a\"\n}\n";
    let from_top = "terraform { source = \"${get_repo_root()}/m\" }";
    for others in [
        &[("prod/main.tf", prod.as_str())][..],
        &[("prod/main.tf", &computed)],
        &[("prod/main.tf", &linked), ("wrapper/main.tf", "module \"m\" { source = \"../m\" }")],
        &[("prod/terragrunt.hcl", "terraform { source = \"../m\" }")],
        &[("prod/terragrunt.hcl", "terraform { source = run_cmd(\"where\") }")],
        &[("prod/terragrunt.stack.hcl", stack), ("catalog/terragrunt.hcl", from_top)],
        &[("prod/a/unit.tfvars", ""), ("prod/gruntle.hcl", layers)],
    ] {
        let tree = fleet(&only_for(r#"["dev"]"#), others);
        let printed = write(&tree, "dev", &[]).exits(1).stdout;
        assert!(printed.contains("would also hide changes of ../prod") && !has_override(&tree, "m"), "{printed}");
        let review = ask(&tree, &["dev"]);
        assert_eq!(each(&review["resources"]["module.m.aws_vpc.r"]["ignored"], "apply"), ["reverted"], "{others:?}");

        tree.write("gruntle.hcl", only_for(r#"["dev", "prod"]"#));
        let has_own_rules = tree.path().join("prod/gruntle.hcl").exists();
        write(&tree, "dev", &[]).exits(i32::from(has_own_rules));
    }
}

#[test]
fn rules_that_another_unit_may_not_run_with_do_not_speak_for_it() {
    let tree = fleet(&rule("module.m.*", TAGS), &[("prod/main.tf", &root("other")), ("rules.hcl", &rule("*", TAGS))]);
    write(&tree, "dev", &["--rules", "rules.hcl"]).exits(1);
}

#[test]
fn root_modules_without_a_backend_count_beside_one_of_their_kind() {
    let plain = "module \"m\" {\n  source = \"../m\"\n  tags = {}\n}\n";
    write(&fleet(&only_for(r#"["dev"]"#), &[("dev/main.tf", plain), ("prod/main.tf", plain)]), "dev", &[]).exits(1);
    write(&fleet(&only_for(r#"["dev"]"#), &[("example/main.tf", plain)]), "dev", &[]).exits(0);
}

#[test]
fn a_shared_module_gets_an_override_for_one_run_only_in_a_checkout_of_its_own() {
    for rules in [both("*"), only_for(r#"["dev"]"#)] {
        let tree = fleet(&rules, &[("prod/main.tf", &root("m"))]);
        write(&tree, "dev", &[]).exits(1);
        assert_eq!(write(&tree, "dev", &["--own-checkout", "--json"]).exits(0).json()["overrides"][0]["one_run"], true);
        assert!(write(&tree, "prod", &[]).exits(1).stdout.contains("override-left-behind"));
        remove(&tree, "dev");
        assert!(!has_override(&tree, "m"));
    }
}

#[test]
fn one_units_run_does_not_delete_what_another_relies_on() {
    let tree = fleet(&rule("*", TAGS), &[("prod/main.tf", &root("m"))]);
    write(&tree, "dev", &[]).exits(0);
    let text = tree.read(format!("m/{OVERRIDE}"));
    write(&tree, "prod", &[]).exits(0);
    assert!(remove(&tree, "prod").starts_with("Kept m/gruntle_override.tf"));

    tree.write("gruntle.hcl", only_for(r#"["dev"]"#));
    assert!(write(&tree, "prod", &[]).exits(1).stdout.contains("is there for ../dev"));
    assert_eq!(tree.read(format!("m/{OVERRIDE}")), text);
    remove(&tree, "m");
    assert!(!has_override(&tree, "m"));
}

#[cfg(unix)]
#[test]
fn units_that_write_at_once_keep_each_others_entries() {
    let units = ["a", "b", "c", "d"];
    let tree = fleet(&rule("*", TAGS), &[]);
    for unit in units {
        tree.write(format!("{unit}/main.tf"), root("m"));
        tree.write(format!("{unit}/plan.json"), tree.read("plan.json").replace("k8s/a", &format!("k8s/{unit}")));
    }
    std::thread::scope(|scope| {
        for run in units.map(|unit| tree.gruntle(&["ignore", "plan.json", "--write-override", "."]).dir(unit)) {
            scope.spawn(|| run.run().exits(0));
        }
    });
    assert_eq!(tree.read(format!("m/{OVERRIDE}")).matches("k8s/").count(), units.len());
}

#[test]
fn a_targeted_plan_gives_no_override_that_could_hide_the_instances_it_leaves_out() {
    let two_calls = root("m") + "module \"n\" {\n  source = \"../m\"\n  tags = {}\n}\n";
    for (planned, other, resource) in [
        ("module.m.aws_vpc.r[0]", "module.m.aws_vpc.r[1]", "module.m.aws_vpc.r[0]"),
        ("module.m[\"a\"].aws_vpc.r", "module.m[\"b\"].aws_vpc.r", "module.m[\"a\"].*"),
        ("module.m.aws_vpc.r", "module.n.aws_vpc.r", "module.m.*"),
    ] {
        let tree = fleet(&rule(resource, TAGS), &[("dev/main.tf", &two_calls)]);
        let mut targeted = plan(&[planned]);
        targeted["configuration"] = json!({"root_module": {"module_calls": {"m": {}, "n": {}}}});
        tree.write("plan.json", targeted.to_string());
        assert_eq!(write(&tree, "dev", &["--json"]).exits(0).json()["overrides"][0]["one_run"], true, "{resource}");
        remove(&tree, "dev");

        let state = json!({"child_modules": [{"resources": [{"address": planned}, {"address": other}]}]});
        targeted["prior_state"] = json!({"values": {"root_module": state}});
        tree.write("plan.json", targeted.to_string());
        for rules in [rule(resource, TAGS), rule("*", SELECTOR)] {
            tree.write("gruntle.hcl", rules);
            let printed = write(&tree, "dev", &[]).exits(1).stdout;
            assert!(printed.contains(&format!("{other}, which the plan leaves out")), "{printed}");
        }
        tree.write("gruntle.hcl", rule("*", TAGS));
        assert_eq!(write(&tree, "dev", &["--json"]).exits(0).json()["overrides"][0]["one_run"], false);
    }
}

#[test]
fn removal_finds_overrides_and_temporary_files_whatever_became_of_the_unit() {
    let terragrunt = [("dev/terragrunt.hcl", "terraform { source = \"..//app\" }"), ("app/main.tf", &root("m"))];
    for (others, file, text) in
        [(&[][..], "dev/main.tf", "module {{"), (&[], "dev/main.tf", ""), (&terragrunt, "dev/terragrunt.hcl", "{")]
    {
        let tree = fleet(&both("*"), others);
        if !others.is_empty() {
            tree.remove("dev/main.tf");
        }
        write(&tree, "dev", &[]).exits(0);
        tree.write(file, text);
        let strays = ["dev/.gruntle-1.tmp", "m/.gruntle-23.tmp", "m/.gruntle-mine.tmp"];
        strays.iter().for_each(|stray| tree.write(stray, ""));
        remove(&tree, "dev");
        assert!(!has_override(&tree, "m"), "{file}: {text}");
        assert_eq!(strays.map(|stray| tree.path().join(stray).exists()), [false, false, true]);
    }
}

#[test]
fn a_key_is_not_written_where_it_could_hide_a_whole_object() {
    let side = |tier: &str, zone: &str| json!({"settings": {"tier": tier, "zone": zone}});
    for (kind, zone, entry) in [
        ("other_thing", "a", Some("settings, # this run only")),
        ("other_thing", "b", None),
        ("aws_thing", "b", Some("settings[\"tier\"],\n")),
    ] {
        let change = json!({"actions": ["update"], "before": side("1", "a"), "after": side("2", zone)});
        let plan = json!({"resource_changes": [{"address": format!("{kind}.r"), "type": kind, "change": change}]});
        let tree = Tree::new([
            ("plan.json", plan.to_string()),
            ("main.tf", format!("resource \"{kind}\" \"r\" {{}}")),
            ("gruntle.hcl", rule("*", r#"[settings["tier"]]"#)),
        ]);
        let text = ask(&tree, &["--write-override", "."])["overrides"][0]["text"].as_str().map(str::to_owned);
        assert!(entry.map_or(text.is_none(), |entry| text.as_ref().unwrap().contains(entry)), "{kind}: {text:?}");
    }
}

#[test]
fn the_exit_status_is_zero_only_if_nothing_is_left_to_apply() {
    let with = |name: &str, value: Value| {
        let mut plan = plan(&["aws_vpc.r"]);
        plan[name] = value;
        plan
    };
    let output = |change: Value| with("output_changes", json!({"o": change}));
    let mut replaced = update("aws_vpc.r");
    replaced["change"]["actions"] = json!(["delete", "create"]);
    replaced["change"]["replace_paths"] = json!([["tags"]]);
    let mut entangled = update("aws_vpc.r");
    entangled["change"]["after"]["env"][0]["name"] = json!("B");
    let action = json!({"address": "action.stop.db"});
    for (plan, reasons) in [
        (plan(&["aws_vpc.r"]), &[][..]),
        (output(json!({"actions": ["update"], "before": {"k8s/a": "1"}, "after": {}})), &[]),
        (output(json!({"actions": ["update"], "before": "x", "after_unknown": true})), &[]),
        (output(json!({"actions": ["update"], "before": "x", "after": "y"})), &["outputs"]),
        (output(json!({"actions": ["create"], "after": "y"})), &["outputs"]),
        (with("action_invocations", json!([action])), &["invocations"]),
        (with("deferred_changes", json!([{"resource_change": update("aws_vpc.s")}])), &["deferred"]),
        (with("deferred_action_invocations", json!([{"action_invocation": action}])), &["deferred"]),
        (with("resource_changes", json!([replaced])), &["estimated"]),
        (with("resource_changes", json!([entangled])), &["resources", "reverted"]),
    ] {
        let tree = Tree::new([("plan.json", plan.to_string()), ("gruntle.hcl", both("*"))]);
        assert_eq!(ask(&tree, &[])["changed_by"], json!(reasons), "{plan}");
        let done = tree.gruntle(&["ignore", "plan.json", "--exit-code"]).run();
        assert_eq!((done.code == 0, done.stdout.contains("No changes")), (reasons.is_empty(), reasons.is_empty()));
    }
    let later = "resource \"aws_vpc\" \"r\" {\n  lifecycle { ignore_changes = [cidr_block] }\n}\n";
    let tree = fleet(&both("*"), &[("m/override.tf", later)]);
    assert!(write(&tree, "dev", &["--exit-code"]).exits(3).stdout.contains("Apply reverts ignored values"));
}
