//! Parsing, one unit, a whole tree and an edit, on the trees of `make_tree.py`.

use std::cell::LazyCell;
use std::path::Path;
use std::sync::Arc;

use criterion::{BatchSize, Criterion, Throughput};
use gruntle::api::{CheckRequest, DiffRequest, RenderRequest};
use gruntle::{Engine, FileKind, MemoryVfs, Setup, Vfs};
use gruntle_fs::DiskVfs;
use xtask::trees;

fn in_memory(units: usize) -> Arc<MemoryVfs> {
    copy_of(&trees::standard(units).unwrap())
}

fn copy_of(tree: &Path) -> Arc<MemoryVfs> {
    let top = gruntle_fs::vfs_path(tree).unwrap();
    let (mut files, mut folders) = (MemoryVfs::new(), vec![top.clone()]);
    while let Some(folder) = folders.pop() {
        for entry in DiskVfs.list(&folder).unwrap() {
            let path = format!("{folder}/{}", entry.name);
            match entry.kind {
                FileKind::Dir => folders.push(path),
                _ => files.insert(&path[top.len()..], DiskVfs.read(&path, u64::MAX).unwrap()),
            }
        }
    }
    Arc::new(files)
}

fn engine(files: &Arc<MemoryVfs>, dir: &str, threads: u16) -> Engine {
    let mut setup = Setup::new(dir);
    setup.threads = Some(threads);
    Engine::new(files.clone(), setup)
}

/// The parser is not public, so it is timed on a unit whose bulk is in a branch that is never evaluated.
pub fn parse(criterion: &mut Criterion) {
    let member = |n| {
        format!("{{\n  name = \"${{local.prefix}}-{n}\"\n  ports = {{ for p in [80, {n}] : p => max(p, 9) }}\n}},\n")
    };
    let text = format!("inputs = {{ a = try(1, [\n{}]) }}\n", (0..2000).map(member).collect::<String>());
    let files = Arc::new(MemoryVfs::from_iter([("terragrunt.hcl", text.as_str())]));
    assert_eq!(engine(&files, "/", 1).render(&RenderRequest::default()).units["."].diagnostics, []);
    criterion.benchmark_group("parse").throughput(Throughput::Bytes(text.len() as u64)).bench_function(
        "hcl",
        |bencher| {
            bencher.iter(|| engine(&files, "/", 1).render(&RenderRequest::default()));
        },
    );
}

/// From nothing, so the unit pays for all of its includes and for the engine's thread.
pub fn one_unit(criterion: &mut Criterion) {
    let (files, dir) = (LazyCell::new(|| in_memory(1000)), format!("/{}", trees::UNIT));
    criterion.bench_function("one unit/render", |bencher| {
        let files = &*files;
        bencher.iter(|| engine(files, &dir, 1).render(&RenderRequest::default()));
    });
}

pub fn whole_tree(criterion: &mut Criterion) {
    let files = LazyCell::new(|| in_memory(1000));
    let mut group = criterion.benchmark_group("1000 units");
    group.sample_size(20).throughput(Throughput::Elements(1000));
    for threads in [1, 2] {
        group.bench_function(format!("render/{threads} threads"), |bencher| {
            let files = &*files;
            bencher.iter(|| engine(files, "/", threads).render(&RenderRequest::default()));
        });
        group.bench_function(format!("render, not freed/{threads} threads"), |bencher| {
            let (files, render) = (&*files, |engine: &mut Engine| engine.render(&RenderRequest::default()));
            bencher.iter_batched_ref(|| engine(files, "/", threads), render, BatchSize::PerIteration);
        });
        group.bench_function(format!("check/{threads} threads"), |bencher| {
            let files = &*files;
            bencher.iter(|| engine(files, "/", threads).check(&CheckRequest::default()));
        });
    }
}

pub fn one_edit(criterion: &mut Criterion) {
    let files = LazyCell::new(|| in_memory(10_000));
    let mut group = criterion.benchmark_group("10000 units");
    group.sample_size(10).bench_function("check/cold", |bencher| {
        let files = &*files;
        // Freeing the engine is no part of the cold answer.
        let check = |engine: &mut Engine| assert_eq!(engine.check(&CheckRequest::default()).diagnostics, []);
        bencher.iter_batched_ref(|| engine(files, "/", 2), check, BatchSize::PerIteration);
    });
    let path = format!("/{}/terragrunt.hcl", trees::UNIT);
    let (mut warm, mut edits) = (None, 0);
    group.bench_function("check/after one edit", |bencher| {
        let text = String::from_utf8(files.read(&path, u64::MAX).unwrap()).unwrap();
        let engine = warm.get_or_insert_with(|| engine(&files, "/", 2));
        engine.check(&CheckRequest::default());
        bencher.iter(|| {
            edits += 1;
            engine.set_file(&path, text.replace("retention_days =", &format!("retention_days = {edits} +")));
            engine.check(&CheckRequest::default())
        });
    });
}

/// `GRUNTLE_VPC_MODULE` is the folder of the fleet's module.
pub fn diff_after_edit(criterion: &mut Criterion) {
    let Some(module) = std::env::var_os("GRUNTLE_VPC_MODULE") else {
        return println!("fleet/diff is not measured: set GRUNTLE_VPC_MODULE");
    };
    let files = LazyCell::new(|| copy_of(&trees::Fleet { module: module.as_ref() }.of(1000).unwrap()));
    let mut edits = 0;
    let mut edit_and_diff = |[old, new]: &mut [Engine; 2]| {
        const UNIT: &str = "/live/vpc-0/terragrunt.hcl";
        edits += 1;
        let text = String::from_utf8(files.read(UNIT, u64::MAX).unwrap()).unwrap();
        new.set_file(UNIT, text.replace("prod", &format!("stage-{edits}")));
        assert_eq!(new.diff_against(old, &DiffRequest::default()).affected.len(), 1);
    };
    let engines = || [engine(&files, "/", 2), engine(&files, "/", 2)];
    let mut group = criterion.benchmark_group("fleet");
    group.sample_size(20).bench_function("diff/cold", |bencher| {
        bencher.iter_batched_ref(engines, &mut edit_and_diff, BatchSize::PerIteration);
    });
    group.bench_function("diff/after one edit", |bencher| {
        let mut warm = engines();
        edit_and_diff(&mut warm);
        bencher.iter(|| edit_and_diff(&mut warm));
    });
}
