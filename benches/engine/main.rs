//! `cargo bench -p gruntle-benches [FILTER]`. Files come from memory, so these time the engine alone.

mod ignore;
mod tree;

criterion::criterion_group!(
    benches,
    tree::parse,
    tree::one_unit,
    tree::whole_tree,
    tree::one_edit,
    tree::diff_after_edit,
    ignore::large_plan
);
criterion::criterion_main!(benches);
