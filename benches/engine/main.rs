//! `cargo bench -p gruntle-benches [FILTER]`. Files come from memory, so these time the engine alone.

mod tree;

criterion::criterion_group!(benches, tree::parse, tree::one_unit, tree::whole_tree, tree::one_edit);
criterion::criterion_main!(benches);
