//! Seeded random units with includes, rendered by us and by real Terragrunt. `GRUNTLE_SEED` picks other trees.

use fastrand::Rng;
use gruntle_tests::{Tree, comparable_config, errors};

const UNITS: usize = 200;

struct Writer {
    rng: Rng,
    /// Marks the values of the file being written, so that a wrong winner shows.
    tag: String,
}

impl Writer {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    fn some(&mut self, percent: u8, text: impl FnOnce(&mut Self) -> String) -> String {
        if self.rng.u8(..100) < percent { text(self) + "\n" } else { String::new() }
    }

    fn optional(&mut self, name: &str, choices: &[&str]) -> String {
        self.some(50, |this| format!("{name} = {}", this.pick(choices).replace("TAG", &this.tag)))
    }

    fn block(&mut self, percent: u8, head: &str, required: &[(&str, &[&str])], optional: &[(&str, &[&str])]) -> String {
        self.some(percent, |this| {
            let mut text = format!("{head} {{\n");
            for (name, choices) in required {
                text += &format!("{name} = {}\n", this.pick(choices).replace("TAG", &this.tag));
            }
            optional.iter().fold(text, |text, (name, choices)| text + &this.optional(name, choices)) + "}"
        })
    }

    /// Each key leans to one kind of value, so that most deep merges succeed.
    fn object(&mut self, depth: u8) -> String {
        let members = ["text", "list", "map"].map(|key| {
            self.some(60, |this| {
                let kind = if this.rng.u8(..8) == 0 { this.pick(&["text", "list", "map"]) } else { key };
                let value = match kind {
                    "map" if depth > 0 => this.object(depth - 1),
                    "map" => this.pick(&["{}", "{ TAG = 1 }", "tomap({ k = \"TAG\" })"]).to_owned(),
                    "list" => {
                        this.pick(&["[]", "[\"TAG\"]", "[1, { TAG = null }]", "toset([\"b\", \"TAG\"])"]).to_owned()
                    }
                    _ => this
                        .pick(&["\"TAG\"", "\"\"", "0", "1.5", "false", "null", "local.own", "get_terragrunt_dir()"])
                        .to_owned(),
                };
                format!("{key} = {}", value.replace("TAG", &this.tag))
            })
        });
        format!("{{\n{}}}", members.concat())
    }

    fn file(&mut self, tag: &str) -> String {
        self.tag = tag.to_owned();
        let (text, list, flag) =
            (&["\"TAG\"", "\"\""][..], &["[\"TAG\"]", "[\"z\", \"TAG\"]", "[]"][..], &["true", "false"][..]);
        let (named, targets) = (&["\"TAG\""][..], &["\"../../a\"", "\"../../b\"", "\"../../c\""][..]);
        let (mocks, counts) = (self.object(1), &["0", "2", "3"][..]);
        let nested = |this: &mut Self| {
            let hooks = ["before_hook \"x\"", "before_hook \"y\"", "after_hook \"x\""];
            let hooks = hooks.map(|head| {
                this.block(30, head, &[("commands", list), ("execute", &["[\"TAG\"]"])], &[("run_on_error", flag)])
            });
            let settings = [
                ("source", named),
                ("include_in_copy", list),
                ("exclude_from_copy", list),
                ("copy_terraform_lock_file", flag),
            ];
            let arguments = this.block(40, "extra_arguments \"x\"", &[("commands", list)], &[("arguments", list)]);
            format!(
                "terraform {{\n{}{}{arguments}}}",
                settings.map(|(name, choices)| this.optional(name, choices)).concat(),
                hooks.concat()
            )
        };
        let handlers = |this: &mut Self| {
            let retry = this.block(
                60,
                "retry \"r\"",
                &[("retryable_errors", list), ("max_attempts", counts), ("sleep_interval_sec", counts)],
                &[],
            );
            let ignore = this.block(
                60,
                "ignore \"i\"",
                &[("ignorable_errors", list)],
                &[("message", text), ("signals", &["{ TAG = 1, k = \"TAG\" }"])],
            );
            format!("errors {{\n{retry}{ignore}}}")
        };
        let dependency = |this: &mut Self, head| {
            let optional = [
                ("mock_outputs", &[mocks.as_str()][..]),
                ("enabled", flag),
                ("mock_outputs_allowed_terraform_commands", list),
            ];
            this.block(25, head, &[("config_path", targets), ("skip_outputs", &["true"])], &optional)
        };
        let generate = format!("generate \"{}\"", self.pick(&[tag, tag, tag, "shared"]));
        [
            format!("locals {{\n  own = \"{tag}\"\n}}\n"),
            self.some(85, |this| format!("inputs = {}", this.object(2))),
            self.some(50, nested),
            self.some(30, handlers),
            dependency(self, "dependency \"p\""),
            dependency(self, "dependency \"q\""),
            self.block(
                35,
                "dependencies",
                &[("paths", &["[]", "[\"../../a\"]", "[\"../../c\", \"../../b\"]", "[\"../../a\", \"../../a\"]"])],
                &[],
            ),
            self.block(
                30,
                "remote_state",
                &[("backend", &["\"local\""]), ("config", &["{ TAG = 1 }", "{}"])],
                &[("disable_init", flag)],
            ),
            self.block(
                30,
                &generate,
                &[("path", named), ("if_exists", &["\"skip\""]), ("contents", text)],
                &[("disable", flag)],
            ),
            self.block(
                20,
                "feature \"f\"",
                &[("default", &["{ TAG = 1, l = [\"TAG\"] }", "{}", "{ k = \"TAG\" }", "true"])],
                &[],
            ),
            self.block(
                20,
                "exclude",
                &[("if", flag), ("actions", list)],
                &[("exclude_dependencies", flag), ("no_run", flag)],
            ),
            self.block(20, "engine", &[("source", named), ("meta", &["{ TAG = 1 }"])], &[("version", text)]),
            [("iam_assume_role_session_name", text), ("prevent_destroy", flag), ("iam_assume_role_duration", counts)]
                .map(|(name, choices)| self.optional(name, choices))
                .concat(),
        ]
        .concat()
    }

    fn unit(&mut self, tree: &Tree, dir: &str) {
        let mut text = String::new();
        for label in &["one", "two", "three"][..self.rng.usize(1..=3)] {
            tree.write(format!("{dir}/{label}.hcl"), self.file(label));
            let strategies = ["\"deep\"", "\"deep\"", "\"deep\"", "\"deep\"", "\"shallow\"", "\"no_merge\""];
            let path = format!("find_in_parent_folders(\"{label}.hcl\")");
            text += &self.block(
                100,
                &format!("include \"{label}\""),
                &[("path", &[&path])],
                &[("merge_strategy", &strategies), ("expose", &["true"])],
            );
        }
        text += &self.file("unit");
        text += &self.block(
            30,
            "generate \"exposed\"",
            &[
                ("path", &["\"x\""]),
                ("if_exists", &["\"skip\""]),
                ("contents", &["jsonencode(try(include.one.locals, 0))", "jsonencode(try(include.one.inputs, 0))"]),
            ],
            &[],
        );
        tree.write(format!("{dir}/unit/terragrunt.hcl"), text);
    }
}

/// After some merges Terragrunt prints null for these lists when they are empty.
fn settled(config: &serde_json::Value) -> serde_json::Value {
    let mut config = comparable_config(config);
    for list in ["/dependencies/paths", "/terraform/include_in_copy", "/terraform/exclude_from_copy"] {
        config.pointer_mut(list).filter(|list| list.as_array().is_some_and(Vec::is_empty)).map(serde_json::Value::take);
    }
    config
}

#[test]
fn random_include_trees_render_as_in_terragrunt() {
    let seed = std::env::var("GRUNTLE_SEED").map_or(1, |seed| seed.parse().unwrap());
    let tree = Tree::new(["a", "b", "c"].map(|target| (format!("{target}/terragrunt.hcl"), "")));
    let mut writer = Writer { rng: Rng::with_seed(seed), tag: String::new() };
    (0..UNITS).for_each(|number| writer.unit(&tree, &number.to_string()));
    let answer = tree.gruntle(&["render", "--json", "--command=render"]).run().json();

    let (mut rendered, mut wrong) = (0, Vec::new());
    for number in 0..UNITS {
        let path = format!("{number}/unit");
        let (ours, real) = (
            &answer["units"][&path],
            tree.real_tool("terragrunt", &["render", "--json", "--tf-path=tofu"]).dir(&path).run(),
        );
        // Terragrunt crashes on some merges, and may then exit 0 having printed nothing.
        if real.stderr.contains("panic: ") || (real.code == 0 && real.stdout.is_empty()) {
            continue;
        }
        let difference = if real.code != 0 || !errors(ours).is_empty() {
            ((real.code == 0) != errors(ours).is_empty())
                .then(|| format!("ours: {:?}\nreal: {}", errors(ours), real.stderr))
        } else {
            rendered += 1;
            let (ours, real) = (settled(&ours["config"]), settled(&real.json()));
            let mut keys = [&ours, &real].into_iter().flat_map(|config| config.as_object().unwrap().keys());
            keys.find(|key| ours.get(key) != real.get(key))
                .map(|key| format!("{key}\nours: {}\nreal: {}", ours[key], real[key]))
        };
        wrong.extend(difference.map(|difference| format!("{path}: {difference}")));
    }
    if !wrong.is_empty() {
        let kept = tree.path().display().to_string();
        std::mem::forget(tree);
        panic!("{} units of seed {seed} differ; the tree is kept in {kept}\n{}", wrong.len(), wrong.join("\n"));
    }
    assert!(rendered > UNITS / 2, "only {rendered} units were valid");
}
