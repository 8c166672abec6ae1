//! A plan of 50 MB under 100 rules, beside the time that serde_json takes to build the same text as a value.

use std::cell::LazyCell;

use criterion::Criterion;
use gruntle::api::{IgnoreRequest, PlanAction};
use gruntle::{Engine, MemoryVfs, Setup};
use serde_json::{Value, json};

const BYTES: usize = 50_000_000;

/// The recorded plans of both examples, with each resource repeated in every section. One in `one_in` changes.
fn plan(one_in: usize) -> String {
    let recorded =
        [include_str!("../../examples/foreign-tags/plan.json"), include_str!("../../examples/injected-env/plan.json")];
    let recorded = recorded.map(|text| serde_json::from_str::<Value>(text).unwrap());
    let sections = [
        "/resource_changes",
        "/resource_drift",
        "/planned_values/root_module/resources",
        "/prior_state/values/root_module/resources",
        "/configuration/root_module/resources",
    ];
    let (mut lists, mut size, mut count) = (sections.map(|_| Vec::new()), 0, 0);
    while size < BYTES {
        let changes = count / 2 % one_in == 0;
        for (section, list) in sections.iter().zip(&mut lists).filter(|(it, _)| changes || **it != "/resource_drift") {
            let mut resource = recorded[count % 2].pointer(section).unwrap()[0].clone();
            resource["address"] = json!(format!("{}.r{count}", resource["type"].as_str().unwrap()));
            if !changes && *section == "/resource_changes" {
                resource["change"]["actions"] = json!(["no-op"]);
                resource["change"]["after"] = resource["change"]["before"].clone();
            }
            size += resource.to_string().len();
            list.push(resource);
        }
        count += 1;
    }
    let mut plan = recorded[0].clone();
    sections.iter().zip(lists).for_each(|(section, list)| *plan.pointer_mut(section).unwrap() = list.into());
    plan.to_string()
}

fn rules() -> String {
    let pair = |(tag, name): (String, String)| {
        format!(
            "ignore \"aws_vpc.*\" {{\n  changes = [tags[\"{tag}/*\"]]\n}}\nignore \"kubernetes_*\" {{\n  changes = \
             [spec[0].template[0].spec[0].container[*].env[name == \"{name}_*\"]]\n}}\n"
        )
    };
    let others = (1..50).map(|n| (format!("team{n}.example.com"), format!("AGENT{n}")));
    others.chain([("kubernetes.io".to_owned(), "DD".to_owned())]).map(pair).collect()
}

pub fn large_plan(criterion: &mut Criterion) {
    for (name, one_in) in [("a tenth changes", 10), ("all change", 1)] {
        let request = LazyCell::new(|| {
            let mut request = IgnoreRequest::default();
            (request.plan, request.rules) = (Some(plan(one_in)), Some(rules()));
            request
        });
        let mut group = criterion.benchmark_group(format!("50 MB plan, {name}"));
        group.sample_size(10).bench_function("serde_json", |bencher| {
            let text = request.plan.as_ref().unwrap();
            bencher.iter(|| serde_json::from_str::<Value>(text).unwrap());
        });
        group.bench_function("100 rules", |bencher| {
            let (request, engine) = (&*request, Engine::new(MemoryVfs::new(), Setup::new("/")));
            bencher.iter(|| {
                let answer = engine.ignore(request);
                assert_eq!(
                    (answer.rules.len(), answer.resources["kubernetes_deployment.r1"].action),
                    (100, PlanAction::NoOp)
                );
                answer
            });
        });
    }
}
