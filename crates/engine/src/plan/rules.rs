//! What depends on the values, for the types that are common. `tests/cases/providers` holds each rule to the plans of
//! the real provider.

use std::cmp::Ordering;

use super::arguments::ArgumentChange;
use super::compare::Verdict;
use crate::schema::Effect;
use crate::value::{Key, Str, Value};

/// Settles what the pack leaves open of a change to a resource with these `old` and `new` arguments.
pub(super) fn refine(kind: &str, change: &mut ArgumentChange, old: &Value, new: &Value) {
    let respelt = || is_respelt(&change.before, &change.after).then_some(Verdict::Maybe);
    change.verdict = change.verdict.min(is_noticed(kind, change, new).or_else(respelt).unwrap_or(Verdict::Yes));
    if change.effect == Effect::MayReplace {
        change.effect = effect(kind, change, old, new).unwrap_or(Effect::MayReplace);
    }
}

/// The names on the way to a change, without the indices.
fn names(change: &ArgumentChange) -> Vec<&str> {
    change.path.0.iter().filter_map(|key| if let Key::Name(name) = key { Some(name.as_str()) } else { None }).collect()
}

/// Whether the provider sees a change at all, where it has several spellings for one value.
fn is_noticed(kind: &str, change: &ArgumentChange, new: &Value) -> Option<Verdict> {
    let (before, after) = (&change.before, &change.after);
    let texts = before.as_text().zip(after.as_text());
    let unless = |is_same: bool, verdict| is_same.then_some(verdict);
    match (kind.split('_').next()?, &names(change)[..]) {
        ("aws", [.., "protocol" | "ip_protocol"]) => {
            unless(texts.is_some_and(|(a, b)| protocol_number(a) == protocol_number(b)), Verdict::Maybe)
        }
        ("azurerm", [.., "location"]) => unless(
            texts.is_some_and(|(a, b)| a.replace(' ', "").eq_ignore_ascii_case(&b.replace(' ', ""))),
            Verdict::No,
        ),
        ("kubernetes", [.., "hard" | "limits" | "requests", _]) => {
            unless(quantity(before)? == quantity(after)?, Verdict::No)
        }
        ("kubernetes", ["spec", ..]) => unless(quantity(before)? == quantity(after)?, Verdict::Maybe),
        ("google", ["schema", .., field]) if kind == "google_bigquery_table" => {
            unless(column_setting(field, before)? == column_setting(field, after)?, Verdict::Maybe)
        }
        ("google", ["settings", "disk_size"]) => {
            let grows_itself = new.get("settings")?.members().next()?.get("disk_autoresize") != Some(&false.into());
            unless(grows_itself && after.as_i64()? < before.as_i64()?, Verdict::No)
        }
        // A name and the link that ends with it.
        ("google", _) => {
            let ends = |link: &str, name: &str| link.strip_suffix(name).is_some_and(|start| start.ends_with('/'));
            unless(texts.is_some_and(|(a, b)| ends(a, b) || ends(b, a)), Verdict::Maybe)
        }
        _ => None,
    }
}

/// Whether two values differ only in a way that providers often overlook, in code that no probe reaches: the order of a
/// list, the space around a text, the slash that ends an address, a name for its ARN, or how a number or a duration is
/// written.
fn is_respelt(before: &Value, after: &Value) -> bool {
    let sorted = |list: &Value| {
        let mut texts: Vec<Str> = list.as_slice()?.iter().map(|it| it.as_str().cloned()).collect::<Option<_>>()?;
        texts.sort_unstable();
        Some(texts)
    };
    match before.as_text().zip(after.as_text()) {
        Some((a, b)) => {
            let is_arn_of = |arn: &str, name: &str| {
                arn.starts_with("arn:") && arn.strip_suffix(name).is_some_and(|start| start.ends_with([':', '/']))
            };
            a.trim() == b.trim()
                || (a.contains("://") && a.trim_end_matches('/') == b.trim_end_matches('/'))
                || is_arn_of(a, b)
                || is_arn_of(b, a)
                || decimal(a).is_some_and(|a| Some(a) == decimal(b))
                || seconds(a).is_some_and(|a| Some(a) == seconds(b))
        }
        None => sorted(before).is_some_and(|before| Some(before) == sorted(after)),
    }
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
        let factor = [("s", 1), ("m", 60), ("h", 3600)].into_iter().find(|(name, _)| *name == unit)?.1;
        Some(u64::from(number.trim_end_matches(".0").parse::<u32>().ok()?) * factor)
    };
    text.split_inclusive(char::is_alphabetic).map(part).reduce(|a, b| a?.checked_add(b?))?
}

/// A field of a BigQuery column, in the one spelling of those that mean the same.
fn column_setting(field: &str, value: &Value) -> Option<String> {
    let text = if value.is_null() || value.member_count() == Some(0) { "" } else { value.as_text()? };
    let upper = text.to_ascii_uppercase();
    Some(match (field, upper.as_str()) {
        ("mode", "") => "NULLABLE".to_owned(),
        ("type", "INT64") => "INTEGER".to_owned(),
        ("type", "FLOAT64") => "FLOAT".to_owned(),
        ("type", "BOOL") => "BOOLEAN".to_owned(),
        ("type", "STRUCT") => "RECORD".to_owned(),
        ("mode" | "type", _) => upper,
        _ => text.to_owned(),
    })
}

fn effect(kind: &str, change: &ArgumentChange, old: &Value, new: &Value) -> Option<Effect> {
    let (before, after) = (&change.before, &change.after);
    let replaces = match (kind, &names(change)[..]) {
        ("aws_vpc", ["cidr_block"]) => is_unset(new, "ipv4_netmask_length").filter(|unset| *unset)?,
        ("aws_vpc", ["instance_tenancy"]) => (before.as_text()?, after.as_text()?) != ("dedicated", "default"),
        ("aws_subnet", ["ipv6_cidr_block"]) => flag(old, "assign_ipv6_address_on_creation")?,
        ("aws_instance", ["user_data" | "user_data_base64", ..]) => flag(new, "user_data_replace_on_change")?,
        ("aws_instance", ["instance_type"]) => {
            (architecture(before.as_text()?) == architecture(after.as_text()?)).then_some(false)?
        }
        ("aws_ssm_parameter", ["tier"]) => (before.as_text()?, after.as_text()?) == ("Advanced", "Standard"),
        ("aws_elasticache_cluster", ["node_type"]) => new.get("engine")?.as_text()? == "memcached",
        ("aws_elasticache_cluster" | "aws_elasticache_replication_group", ["engine_version"])
        | ("aws_msk_cluster", ["kafka_version"]) => is_lower(after, before)?,
        ("aws_lb" | "aws_alb", [name @ ("security_groups" | "subnets" | "subnet_mapping"), ..]) => {
            match new
                .get("load_balancer_type")
                .filter(|it| !it.is_null())
                .map_or(Some("application"), Value::as_text)?
            {
                "application" => false,
                "network" if *name == "security_groups" => is_unset(old, name)? || is_unset(new, name)?,
                _ => return None,
            }
        }
        (
            "aws_vpc_security_group_ingress_rule" | "aws_vpc_security_group_egress_rule",
            ["cidr_ipv4" | "cidr_ipv6" | "prefix_list_id" | "referenced_security_group_id"],
        ) => before.is_null() || after.is_null(),
        ("aws_opensearch_domain", ["encrypt_at_rest", "enabled"]) => {
            (before.as_bool()? && !after.as_bool()?).then_some(true)?
        }
        ("aws_ec2_transit_gateway", ["default_route_table_association" | "default_route_table_propagation"]) => {
            (before.as_text()?, after.as_text()?) == ("disable", "enable")
        }
        ("azurerm_postgresql_flexible_server", ["version"]) => is_lower(after, before)?.then_some(true)?,
        ("aws_eks_cluster", ["encryption_config"]) => after.is_null(),
        ("google_compute_disk" | "google_compute_region_disk", ["size"])
        | ("azurerm_postgresql_flexible_server", ["storage_mb"])
        | ("google_sql_database_instance", ["settings", "disk_size"]) => after.as_i64()? < before.as_i64()?,
        ("aws_secretsmanager_secret_version", ["secret_string", ..]) => {
            let is_stated = |arguments| is_unset(arguments, "secret_string_wo_version") == Some(true);
            (is_stated(old) && is_stated(new) && !after.is_unknown()).then_some(true)?
        }
        (
            "kubernetes_config_map" | "kubernetes_config_map_v1" | "kubernetes_secret" | "kubernetes_secret_v1",
            ["data" | "binary_data", ..],
        ) => flag(old, "immutable")?,
        (
            "tls_cert_request" | "tls_locally_signed_cert" | "tls_self_signed_cert",
            ["private_key_pem" | "ca_cert_pem" | "ca_private_key_pem" | "cert_request_pem"],
        ) => true,
        (
            "kubernetes_persistent_volume_claim" | "kubernetes_persistent_volume_claim_v1",
            [.., "requests", "storage"],
        ) => quantity(after)? < quantity(before)?,
        // Between the zonal kinds and the others there is no way in place.
        ("azurerm_storage_account", ["account_replication_type"]) => {
            before.as_text()?.contains('Z') != after.as_text()?.contains('Z')
        }
        ("aws_cloudwatch_metric_alarm", ["metric_query", ..])
        | ("aws_wafv2_web_acl", ["default_action" | "description" | "rule" | "tags" | "visibility_config", ..]) => {
            false
        }
        ("helm_release", ["chart" | "version" | "values" | "set" | "set_list" | "set_sensitive", ..]) => false,
        _ => return None,
    };
    Some(if replaces { Effect::Replaces } else { Effect::Updates })
}

/// The computed attributes that an update of `argument` changes under conditions which no probe meets.
pub(super) fn recomputed(kind: &str, argument: &str, new: &Value) -> &'static [&'static str] {
    const UNPUBLISHED: [&str; 5] =
        ["code_signing_config_arn", "reserved_concurrent_executions", "skip_destroy", "tags", "tags_all"];
    match kind {
        "aws_lambda_function" if flag(new, "publish") == Some(true) && !UNPUBLISHED.contains(&argument) => {
            &["qualified_arn", "qualified_invoke_arn", "version"]
        }
        "aws_dynamodb_table" if matches!(argument, "stream_enabled" | "stream_view_type") => {
            &["stream_arn", "stream_label"]
        }
        _ => &[],
    }
}

/// A bool that is false unless it is set.
fn flag(arguments: &Value, name: &str) -> Option<bool> {
    match arguments.get(name).filter(|value| !value.is_null()) {
        Some(value) => value.as_bool().or_else(|| value.as_text()?.parse().ok()),
        None => Some(false),
    }
}

fn is_unset(arguments: &Value, name: &str) -> Option<bool> {
    let value = arguments.get(name).cloned().unwrap_or(Value::NULL);
    (!value.is_unknown()).then(|| value.is_null() || value.member_count() == Some(0))
}

/// The architecture of an instance type, as EC2 names it. The provider asks EC2, and replaces an instance for another.
fn architecture(instance_type: &str) -> &'static str {
    let family = instance_type.split('.').next().unwrap_or_default();
    let suffix = family.trim_start_matches(char::is_alphabetic).trim_start_matches(char::is_numeric);
    match family {
        "mac1" => "x86_64_mac",
        _ if family.starts_with("mac") => "arm64_mac",
        _ if family == "a1" || suffix.starts_with('g') || family.contains("-gb") => "arm64",
        _ => "x86_64",
    }
}

/// Whether one version is lower than another. None unless a number that both state tells them apart.
fn is_lower(a: &Value, b: &Value) -> Option<bool> {
    let numbers = |version: &Value| {
        Some(version.as_text()?.split('.').map_while(|part| part.parse::<u64>().ok()).collect::<Vec<_>>())
    };
    let order = numbers(a)?.into_iter().zip(numbers(b)?).map(|(a, b)| a.cmp(&b)).find(|order| order.is_ne());
    order.map(Ordering::is_lt)
}

fn protocol_number(name: &str) -> String {
    let numbers = [("all", "-1"), ("icmp", "1"), ("tcp", "6"), ("udp", "17"), ("icmpv6", "58")];
    numbers.iter().find(|(known, _)| name.eq_ignore_ascii_case(known)).map_or(name, |(_, number)| number).to_lowercase()
}

/// A quantity of Kubernetes, such as `500m` or `1.5Gi`, in thousandths.
fn quantity(value: &Value) -> Option<u128> {
    let text = value.as_text()?;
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
