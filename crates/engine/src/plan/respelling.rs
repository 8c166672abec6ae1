//! Whether two values may be one to a provider that normalises them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::functions::from_yaml;
use crate::limits::Limits;
use crate::value::{Data, Str, Value};

/// Whether two values differ only in a way that providers overlook even in arguments with no function of their own for
/// it: the order of a list, the space around a text, the slash that ends an address, a name for its ARN, or how a
/// number or a duration is written.
pub(super) fn is_plainly_respelt(before: &Value, after: &Value) -> bool {
    let sorted = |list: &Value| {
        let mut texts: Vec<Str> = list.as_slice()?.iter().map(|it| it.as_str().cloned()).collect::<Option<_>>()?;
        texts.sort_unstable();
        Some(texts)
    };
    match before.as_text().zip(after.as_text()) {
        Some((a, b)) => {
            a.trim() == b.trim()
                || (a.contains("://") && a.trim_end_matches('/') == b.trim_end_matches('/'))
                || (a.starts_with("arn:") != b.starts_with("arn:") && (is_end_of(a, b) || is_end_of(b, a)))
                || decimal(a).is_some_and(|a| Some(a) == decimal(b))
                || seconds(a).is_some_and(|a| Some(a) == seconds(b))
        }
        None => sorted(before).is_some_and(|before| Some(before) == sorted(after)),
    }
}

/// Whether two values of an argument that has such a function are close enough for it to take them for one. What it
/// does is not known, so this is every way in which any is known to.
pub(super) fn may_be_respelt(before: &Value, after: &Value, limits: &Limits) -> bool {
    const MOST_PAIRS: usize = 1 << 12;
    match (before.data(), after.data()) {
        (Data::String(a), Data::String(b)) => {
            skeleton(a) == skeleton(b)
                || are_same_document(a, b, limits)
                || [(a, b), (b, a)].iter().any(|(plain, encoded)| STANDARD.encode(plain.as_bytes()) == encoded.as_str())
                || (![a, b].iter().any(|it| it.contains('\n')) && (may_name_one_thing(a, b) || may_be_one_amount(a, b)))
        }
        (Data::Seq(a), Data::Seq(b)) if a.items().len() * b.items().len() <= MOST_PAIRS => {
            let is_in =
                |item: &Value, list: &Value| list.members().any(|it| it == item || may_be_respelt(item, it, limits));
            before.members().all(|it| is_in(it, after)) && after.members().all(|it| is_in(it, before))
        }
        _ => false,
    }
}

/// Whether a value looks like a constant of the provider's, which such a function may take for none at all.
pub(super) fn may_be_implied(value: &Value) -> bool {
    match value.data() {
        Data::String(text) => text.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_') || text.len() <= 2,
        Data::Bool(_) | Data::Number(_) => true,
        _ => false,
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// A text in lower case, without space or a closing dot. One of numbers alone loses its leading zeros too.
fn skeleton(text: &str) -> String {
    // An IPv6 address may leave out its zeros.
    let is_address = text.matches(':').count() > 1 && words(text).all(|it| u16::from_str_radix(it, 16).is_ok());
    if !is_address && text.contains(char::is_alphabetic) {
        return text.split_whitespace().collect::<String>().trim_end_matches('.').to_lowercase();
    }
    let numbers = words(text).map(|word| word.trim_start_matches('0')).filter(|rest| !is_address || !rest.is_empty());
    let sign = text.starts_with('-').then_some("-");
    sign.into_iter().chain(numbers).collect::<Vec<_>>().join(" ").to_lowercase()
}

/// XML, connection strings and other lists of settings may be in any order, and YAML may have comments.
fn are_same_document(a: &str, b: &str, limits: &Limits) -> bool {
    let sorted = |text| {
        let mut words: Vec<&str> = words(text).collect();
        words.sort_unstable();
        words
    };
    let document = |text: &str| from_yaml(text, limits, true).ok().filter(|it| it.member_count().is_some());
    (a.contains([';', '<', ',']) && sorted(a) == sorted(b))
        || ([a, b].iter().any(|it| it.contains('\n')) && document(a).is_some_and(|a| Some(a) == document(b)))
}

/// Whether `name` is the last part of a link or an ARN.
fn is_end_of(name: &str, link: &str) -> bool {
    link.strip_suffix(name).is_some_and(|start| start.ends_with([':', '/']))
}

/// Whether `whole` says more of the same, as a version does with its patch level, an image with its date or an account
/// with its domain.
fn is_start_of(start: &str, whole: &str) -> bool {
    let Some(rest) = whole.strip_prefix(start) else { return false };
    let is_numeric = |text: &str| words(text).all(|word| decimal(word).is_some());
    let is_version = is_numeric(start.trim_start_matches('v'));
    rest.starts_with(['/', ':', '?', '@'])
        || (is_version && rest.starts_with(['.', '-', '_']))
        || (start.ends_with(char::is_numeric) && rest.starts_with(['.', '_']) && is_numeric(rest))
        || rest.rsplit_once("-v").is_some_and(|(_, date)| date.len() == 8 && is_numeric(date))
}

/// The project that a link names, unless that is by its number or a wildcard.
fn named_project(link: &str) -> Option<&str> {
    link.split('/').skip_while(|part| *part != "projects").nth(1).filter(|name| name.contains(char::is_alphabetic))
}

/// A name, a path, a link and an alias may all stand for one object, and a project has both a name and a number.
fn may_name_one_thing(a: &str, b: &str) -> bool {
    let (a, b) = (a.trim_matches('/'), b.trim_matches('/'));
    let [last_a, last_b] = [a, b].map(|text| text.rsplit('/').next().unwrap_or(text));
    let is_part = |part, whole| is_end_of(part, whole) || is_start_of(part, whole);
    let is_alias = |alias: &str, link: &str| link.contains("/auth/") && !alias.contains('/');
    is_part(a, b)
        || is_part(b, a)
        || is_alias(a, b)
        || is_alias(b, a)
        || (decimal(last_a).is_none()
            && named_project(a).zip(named_project(b)).is_none_or(|(a, b)| a == b)
            && (last_a == last_b || is_start_of(last_a, last_b) || is_start_of(last_b, last_a)))
}

/// Amounts in other units, times in other zones, and a number beside a name, as protocols have.
fn may_be_one_amount(a: &str, b: &str) -> bool {
    let compared = seconds(a).zip(seconds(b)).map(|(a, b)| a == b);
    let compared = compared.or_else(|| quantity(a).zip(quantity(b)).map(|(a, b)| a == b));
    let is_number = |text: &str| decimal(text.trim_start_matches('-')).is_some();
    let units = |text: &str| text.matches(char::is_alphabetic).collect::<String>();
    fn minute(text: &str) -> Option<&str> {
        text.get(..16).filter(|it| it.starts_with(char::is_numeric) && it.get(10..11) == Some("T"))
    }
    let has_offset = |text: &str| minute(text).is_some() && !text.ends_with('Z');
    let (minute_a, minute_b) = (minute(a), minute(b));
    let are_one_protocol = protocol_number(a).zip(protocol_number(b)).map(|(a, b)| a == b);
    compared.unwrap_or_else(|| {
        (is_number(a) != is_number(b) && are_one_protocol.unwrap_or(true))
            || ([a, b].iter().all(|it| it.starts_with(char::is_numeric) && it.len() <= 12) && units(a) != units(b))
            || (minute_a.is_some() && (minute_a == minute_b || has_offset(a) || has_offset(b)))
    })
}

/// The number of a protocol that is given by it or by a common name.
pub(super) fn protocol_number(name: &str) -> Option<i16> {
    let numbers = [("all", -1), ("icmp", 1), ("tcp", 6), ("udp", 17), ("icmpv6", 58)];
    numbers.iter().find(|(known, _)| name.eq_ignore_ascii_case(known)).map(|it| it.1).or_else(|| name.parse().ok())
}

/// The digits of a number before and after its point, without the zeros that end it.
fn decimal(text: &str) -> Option<(&str, &str)> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let is_number = !whole.is_empty() && whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
    is_number.then(|| (whole, fraction.trim_end_matches('0')))
}

/// A duration such as `90s` or `1h30m`.
fn seconds(text: &str) -> Option<u64> {
    let part = |part: &str| {
        let (number, unit) = part.split_at_checked(part.len().checked_sub(1)?)?;
        let factor = [("s", 1), ("m", 60), ("h", 3600), ("d", 86_400)].into_iter().find(|(name, _)| *name == unit)?.1;
        Some(u64::from(number.trim_end_matches(".0").parse::<u32>().ok()?) * factor)
    };
    text.split_inclusive(char::is_alphabetic).map(part).reduce(|a, b| a?.checked_add(b?))?
}

/// A quantity of Kubernetes, such as `500m` or `1.5Gi`, in thousandths.
pub(super) fn quantity(text: &str) -> Option<u128> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power =
        |letter: &str| Some("KMGTPE".find(&letter.to_ascii_uppercase()).filter(|_| letter.len() == 1)? as u32 + 1);
    let factor = match (unit, unit.strip_suffix('i')) {
        ("m", _) => 1,
        ("", _) => 1000,
        (_, Some(letter)) => 1000 * 1024_u128.pow(power(letter)?),
        (letter, None) => 1000 * 1000_u128.pow(power(letter)?),
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits: u128 = [whole, fraction].concat().parse().ok()?;
    Some(digits.checked_mul(factor)?.div_ceil(10_u128.checked_pow(fraction.len().try_into().ok()?)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_close(a: &str, b: &str) -> bool {
        let [forth, back] = [(a, b), (b, a)].map(|(a, b)| may_be_respelt(&a.into(), &b.into(), &Limits::default()));
        assert_eq!(forth, back, "{a} and {b}");
        forth
    }

    #[test]
    fn spellings_of_one_value_are_close() {
        for (a, b) in [
            ("West Europe", "westeurope"),
            ("3:00", "03:00"),
            ("2001:db8::/64", "2001:0DB8:0:0::/64"),
            ("main", "projects/p/global/networks/main"),
            ("projects/123/secrets/a", "projects/shop/secrets/a"),
            ("storage-ro", "https://www.googleapis.com/auth/devstorage.read_only"),
            ("MYSQL_8_0", "MYSQL_8_0_31"),
            ("1.29", "1.29.5-gke.100"),
            ("debian-12", "projects/debian-cloud/global/images/debian-12-bookworm-v20240110"),
            ("tcp", "6"),
            ("1024", "1 vCPU"),
            ("7d", "604800s"),
            ("2030-01-01T10:00:00Z", "2030-01-01T12:00:00+02:00"),
            ("<a x='1' y='2'/>", "<a y=\"2\" x=\"1\" />"),
            ("a: 1\nb: 2\n", "# Sizes\nb: 2\na: 1\n"),
            ("echo", "ZWNobw=="),
        ] {
            assert!(is_close(a, b), "{a} and {b}");
        }
    }

    #[test]
    fn ordinary_edits_are_not() {
        for (a, b) in [
            ("main", "main-two"),
            ("cache-1", "cache-1-new"),
            ("cache-1", "cache-01"),
            ("app-cache", "appcache"),
            ("example.com", "*.example.com"),
            ("orders", "orders.v2"),
            ("tcp", "-1"),
            ("projects/dev/global/networks/a", "projects/prod/global/networks/a"),
            ("projects/p/global/networks/a", "projects/p/global/networks/b"),
            ("10.0.0.0/16", "10.1.0.0/16"),
            ("10.0.1.0/24", "10.1.0.0/24"),
            ("1.20", "12.0"),
            ("MYSQL_5_7", "MYSQL_8_0"),
            ("512Mi", "1Gi"),
            ("90s", "2m"),
            ("2030-01-01T10:00:00Z", "2031-01-01T10:00:00Z"),
            ("a: 1\nb: 2\n", "a: 2\nb: 1\n"),
        ] {
            assert!(!is_close(a, b), "{a} and {b}");
        }
    }
}
