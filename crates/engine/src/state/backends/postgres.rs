//! A row in PostgreSQL.

use percent_encoding::percent_decode_str;

use super::place::{Place, Role};
use crate::diagnostic::Result;
use crate::state::settings::Settings;
use crate::state::text::{Text, is_hole};
use crate::state::url::Url;

/// PostgreSQL cuts longer names without a word.
const LONGEST_NAME: usize = 63;
const DEFAULT_SCHEMA: &str = "terraform_remote_state";

pub(super) fn locate(settings: &mut Settings) -> Result<Place> {
    let connection = match settings.filled("conn_str", &["PG_CONN_STR"])? {
        Some(text) => parse(&text).ok_or_else(|| {
            settings.rejection("conn_str", "it is neither a URL nor a list of `name=value`").at(text.site)
        })?,
        None => Vec::new(),
    };
    let mut option = |name: &str, variable: &str| {
        let given = connection.iter().rfind(|(given, value)| given == name && !value.is_empty());
        given.map(|(_, value)| value.clone()).or_else(|| settings.variable(&[variable]))
    };
    let host = option("host", "PGHOST").unwrap_or_else(|| "localhost".into());
    let port = option("port", "PGPORT").unwrap_or_else(|| "5432".into());
    let database = option("dbname", "PGDATABASE").or_else(|| option("user", "PGUSER"));
    settings.partial |= database.is_none() && connection.is_empty();
    let database = database.unwrap_or_else(|| settings.absent("database"));

    let mut schema = settings.or_default("schema_name", &["PG_SCHEMA_NAME"], DEFAULT_SCHEMA)?;
    if schema.is_empty() && settings.is_terraform() {
        schema = DEFAULT_SCHEMA.into();
    }
    settings.refuse(schema.is_empty(), "schema_name", &schema, "it is empty")?;
    settings.refuse(
        schema.starts_with("pg_"),
        "schema_name",
        &schema,
        "PostgreSQL reserves names that start with `pg_`",
    )?;
    let table = if settings.is_terraform() { None } else { settings.filled("table_name", &["PG_TABLE_NAME"])? };
    let table = table.unwrap_or_else(|| "states".into());

    let row = Text::concat(&[&cut(&schema), &".".into(), &cut(&table), &"/".into(), &settings.workspace_name()]);
    let server = Text::concat(&[&host.with(host.to_ascii_lowercase()), &":".into(), &port]);
    Ok(Place::new("schema_name", row).with(Role::Name, "database", cut(&database)).with(Role::Way, "host", server))
}

fn cut(name: &Text) -> Text {
    if name.is_known() { name.with(&name[..name.floor_char_boundary(LONGEST_NAME)]) } else { name.clone() }
}

/// The options of a connection string, in either of its forms.
fn parse(text: &Text) -> Option<Vec<(String, Text)>> {
    let url = Url::parse(text);
    if matches!(url.scheme.as_str(), "postgres" | "postgresql") {
        let database = url.path.strip_prefix('/').unwrap_or_default();
        let parts = [("user", url.user), ("host", &url.host), ("port", url.port), ("dbname", database)];
        let options = parts.into_iter().chain(url.query.split('&').filter_map(|option| option.split_once('=')));
        let decoded = |value| url.part(text, &percent_decode_str(value).decode_utf8_lossy());
        return Some(options.map(|(name, value)| (name.to_owned(), decoded(value))).collect());
    }
    // Where an unknown part hides the form, the known text could be a password, so only the holes are kept.
    parse_pairs(text).or_else(|| {
        let holes = text.with(text.matches(is_hole).collect::<String>());
        (!holes.is_empty()).then(|| ["host", "dbname"].map(|name| (name.to_owned(), holes.clone())).into())
    })
}

/// `name=value name='a value'`, with backslash escapes.
fn parse_pairs(text: &Text) -> Option<Vec<(String, Text)>> {
    let (mut options, mut rest) = (Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let (name, after) = rest.split_once('=')?;
        let (name, after) = (name.trim_end(), after.trim_start());
        if !name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_') {
            return None;
        }
        let quoted = after.strip_prefix('\'');
        let (mut characters, mut value) = (quoted.unwrap_or(after).chars(), String::new());
        loop {
            match characters.next() {
                None if quoted.is_some() => return None,
                Some('\\') => value.push(characters.next()?),
                Some('\'') if quoted.is_some() => break,
                Some(character) if quoted.is_some() || !character.is_whitespace() => value.push(character),
                _ => break,
            }
        }
        options.push((name.to_owned(), text.with(value)));
        rest = characters.as_str().trim_start();
    }
    Some(options)
}
