//! The last result of some costly work, kept with the values that it was made from.
//!
//! A block with `for_each` often does the same to one large value for each of its instances, as in
//! `contains(keys(local.users), each.key)`. Large values are recognised by their address, so that asking is cheap.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use foldhash::fast::FixedState;

use super::{Data, MapKind, SeqKind, Type, Value};

/// One result for each `K`, which must determine the work together with its inputs.
pub(crate) struct Recent<K> {
    entries: HashMap<K, Entry, FixedState>,
    /// How often it has been asked.
    pub questions: u64,
}

struct Entry {
    /// Holding them keeps their addresses from being used again.
    inputs: Vec<Value>,
    result: Value,
}

impl<K> Default for Recent<K> {
    fn default() -> Self {
        Self { entries: HashMap::default(), questions: 0 }
    }
}

impl<K: Hash + Eq> Recent<K> {
    pub fn get(&mut self, key: &K, inputs: &[Value]) -> Option<Value> {
        self.questions += 1;
        let (entry, mut effort) = (self.entries.get(key)?, MOST_MEMBERS_COMPARED);
        are_same(&entry.inputs, inputs, &mut effort).then(|| entry.result.clone())
    }

    pub fn insert(&mut self, key: K, inputs: &[Value], result: Value) {
        self.entries.insert(key, Entry { inputs: inputs.to_vec(), result });
    }
}

/// Whether work on these takes much longer than keeping its result does.
pub(crate) fn are_worth_keeping(inputs: &[Value]) -> bool {
    const LEAST_SIZE: u64 = 2048;
    inputs.iter().any(|input| input.size() >= LEAST_SIZE)
}

const MOST_MEMBERS_COMPARED: usize = 32;
const LONGEST_TEXT_COMPARED: usize = 256;

fn are_same(a: &[Value], b: &[Value], effort: &mut usize) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b, effort))
}

/// True only if nothing can tell the two apart, marks and sites included. False also when finding out takes too long.
fn is_same(a: &Value, b: &Value, effort: &mut usize) -> bool {
    if *effort == 0 || (a.marks_and_file, a.offset) != (b.marks_and_file, b.offset) {
        return false;
    }
    *effort -= 1;
    match (a.data(), b.data()) {
        (Data::Null(Type::Any), Data::Null(Type::Any)) => true,
        (Data::Bool(a), Data::Bool(b)) => a == b,
        (Data::Number(a), Data::Number(b)) => a.is_held_as(b),
        (Data::String(a), Data::String(b)) => is_same_text(a, b),
        (Data::Unknown(a), Data::Unknown(b)) => Arc::ptr_eq(a, b),
        (Data::Seq(a), Data::Seq(b)) if Arc::ptr_eq(a, b) => true,
        (Data::Map(a), Data::Map(b)) if Arc::ptr_eq(a, b) => true,
        // What is written in brackets is made anew each time.
        (Data::Seq(a), Data::Seq(b)) if matches!((a.kind(), b.kind()), (SeqKind::Tuple, SeqKind::Tuple)) => {
            are_same(a.items(), b.items(), effort)
        }
        (Data::Map(a), Data::Map(b)) if matches!((a.kind(), b.kind()), (MapKind::Object, MapKind::Object)) => {
            let (a, b) = (a.entries(), b.entries());
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same_text(&a.0, &b.0) && is_same(&a.1, &b.1, effort))
        }
        _ => false,
    }
}

fn is_same_text(a: &str, b: &str) -> bool {
    std::ptr::eq(a, b) || (a.len() <= LONGEST_TEXT_COMPARED && a == b)
}

#[cfg(test)]
mod tests {
    use super::super::{Marks, Number};
    use super::*;

    #[test]
    fn any_difference_in_the_inputs_is_a_miss() {
        let large = Value::tuple((0..100).map(Value::from).collect());
        let wrapped = |inner: Value| [Value::record([("a", large.clone()), ("b", inner)])];
        let mut recent = Recent::default();
        recent.insert("key", &wrapped(1.into()), true.into());
        assert_eq!(recent.get(&"key", &wrapped(1.into())), Some(true.into()));
        assert_eq!(recent.get(&"other", &wrapped(1.into())), None);
        for other in [2.into(), "1".into(), Number::count(1).into(), Value::from(1).with_marks(Marks::SECRET)] {
            assert_eq!(recent.get(&"key", &wrapped(other)), None);
        }
    }
}
