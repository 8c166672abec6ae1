//! The order of a set's members, which decides what `jsonencode` and so every hash makes of it.

use std::cmp::Ordering;
use std::fmt::Write;

use super::{Data, Seen, Value};

/// Sorts members and drops repeats. Unknowns come after the known members and null comes last.
pub(super) fn arrange(items: Vec<Value>) -> Vec<Value> {
    let mut keyed: Vec<(String, Value)> = items.into_iter().map(|item| (composite_key(&item), item)).collect();
    keyed.sort_by(compare);
    let mut kept = Vec::with_capacity(keyed.len());
    for alike in keyed.chunk_by(|a, b| compare(a, b).is_eq()) {
        // Keys round numbers and hide unknowns, so members that sort alike may still differ.
        let mut seen = Seen::default();
        let items = alike.iter().map(|(_, item)| item);
        kept.extend(items.filter(|item| alike.len() == 1 || !item.is_wholly_known() || seen.insert(item)).cloned());
    }
    kept
}

fn compare((a_key, a): &(String, Value), (b_key, b): &(String, Value)) -> Ordering {
    match (a.data(), b.data()) {
        (Data::String(a), Data::String(b)) => a.cmp(b),
        (Data::Number(a), Data::Number(b)) => a.compare(b),
        (Data::Bool(a), Data::Bool(b)) => a.cmp(b),
        _ => (a.is_null(), a.is_unknown(), a_key).cmp(&(b.is_null(), b.is_unknown(), b_key)),
    }
}

fn composite_key(value: &Value) -> String {
    let mut key = String::new();
    if matches!(value.data(), Data::Seq(_) | Data::Map(_)) {
        write_key(value, &mut key);
    }
    key
}

fn write_key(value: &Value, key: &mut String) {
    match value.data() {
        Data::Null(_) => key.push('~'),
        Data::Unknown(_) => key.push('?'),
        Data::Bool(value) => key.push(if *value { 'T' } else { 'F' }),
        Data::Number(number) => key.push_str(&number.to_general(Some(10))),
        Data::String(text) => write_quoted(text, key),
        Data::Seq(seq) => {
            let (open, close) = if *seq.kind() == super::SeqKind::Tuple { ('<', '>') } else { ('[', ']') };
            key.push(open);
            for item in seq.items() {
                write_key(item, key);
                key.push(';');
            }
            key.push(close);
        }
        Data::Map(map) => {
            let is_object = *map.kind() == super::MapKind::Object;
            key.push(if is_object { '<' } else { '{' });
            for (name, item) in map.entries() {
                if !is_object {
                    write_quoted(name, key);
                    key.push(':');
                }
                write_key(item, key);
                key.push(';');
            }
            key.push(if is_object { '>' } else { '}' });
        }
    }
}

/// Quotes as Go's `%q` does.
fn write_quoted(text: &str, key: &mut String) {
    const NAMED: [(char, char); 9] = [
        ('"', '"'),
        ('\\', '\\'),
        ('\x07', 'a'),
        ('\x08', 'b'),
        ('\x0c', 'f'),
        ('\n', 'n'),
        ('\r', 'r'),
        ('\t', 't'),
        ('\x0b', 'v'),
    ];
    key.push('"');
    for character in text.chars() {
        let code = u32::from(character);
        let invisible = character.is_control()
            || (character.is_whitespace() && character != ' ')
            || matches!(code, 0xad | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x206f | 0xe000..=0xf8ff | 0xfeff);
        let _ = match NAMED.iter().find(|(plain, _)| *plain == character) {
            Some((_, letter)) => write!(key, "\\{letter}"),
            None if invisible && code < 0x80 => write!(key, "\\x{code:02x}"),
            None if invisible => write!(key, "\\u{code:04x}"),
            None => key.write_char(character),
        };
    }
    key.push('"');
}
