//! `csvdecode`, which refuses stray quotes where common readers guess.

use super::call::{check_size, decoded_once};
use super::signature::{function, reject};
use super::{Context, Function};
use crate::diagnostic::Result;
use crate::limits::Limits;
use crate::value::{Str, Type, Value, normalize};

pub(super) const FUNCTIONS: &[Function] = &[function!(csvdecode(cx, &Str) -> List)];

/// A list of objects of strings, named by the first row.
fn csvdecode(cx: &mut dyn Context, text: &Str) -> Result<Value> {
    decoded_once(cx, "csvdecode", text, decode)
}

fn decode(text: &str, limits: &Limits) -> Result<Value> {
    let text = text.strip_suffix('\r').unwrap_or(text).replace("\r\n", "\n");
    let mut rest = text.as_str();
    let Some(header) = next_row(&mut rest, limits)? else { reject!("there is no header row") };
    let mut names: Vec<&Str> = header.iter().collect();
    names.sort();
    if let Some(pair) = names.windows(2).find(|pair| pair[0] == pair[1]) {
        reject!("two columns are called {:?}", pair[0]);
    }
    let (mut rows, mut size) = (Vec::new(), 0);
    while let Some(fields) = next_row(&mut rest, limits)? {
        if fields.len() != header.len() {
            reject!("row {} has {} fields, and the header has {}", rows.len() + 2, fields.len(), header.len());
        }
        let row = Value::object(header.iter().cloned().zip(fields.into_iter().map(Value::normal_string)).collect());
        size += row.size();
        check_size(size, limits)?;
        rows.push(row);
    }
    Ok(Value::list(Type::object(header.into_iter().map(|name| (name, Type::String))), rows))
}

fn next_row(rest: &mut &str, limits: &Limits) -> Result<Option<Vec<Str>>> {
    *rest = rest.trim_start_matches('\n');
    if rest.is_empty() {
        return Ok(None);
    }
    let mut fields = Vec::new();
    loop {
        fields.push(normalize(next_field(rest)?));
        check_size(fields.len() as u64 * Value::NULL.size(), limits)?;
        match rest.bytes().next() {
            Some(b',') => *rest = &rest[1..],
            Some(b'\n') | None => return Ok(Some(fields)),
            _ => reject!("a quote stands inside a field; quote the whole field and double the quote"),
        }
    }
}

fn next_field(rest: &mut &str) -> Result<Str> {
    if !rest.starts_with('"') {
        let (field, after) = rest.split_at(rest.find([',', '\n', '"']).unwrap_or(rest.len()));
        *rest = after;
        return Ok(field.into());
    }
    let mut field = Str::new();
    while let Some(inside) = rest.strip_prefix('"') {
        let Some((part, after)) = inside.split_once('"') else { reject!("a quoted field is not closed") };
        field.push_str(part);
        field.push_str(if after.starts_with('"') { "\"" } else { "" });
        *rest = after;
    }
    Ok(field)
}
