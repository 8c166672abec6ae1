//! What depends on the values, for the types that are common. `tests/cases/providers` holds each rule to the plans of
//! the real provider.

use std::cmp::Ordering;

use super::arguments::ArgumentChange;
use super::compare::Verdict;
use crate::schema::Effect;
use crate::value::{Key, Value};

/// Settles what the pack leaves open of a change to a resource with these `old` and `new` arguments.
pub(super) fn refine(kind: &str, change: &mut ArgumentChange, old: &Value, new: &Value) {
    change.verdict = change.verdict.min(is_noticed(kind, change, new).unwrap_or(Verdict::Yes));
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
        ("kubernetes", [.., "limits" | "requests", _]) => unless(quantity(before)? == quantity(after)?, Verdict::No),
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

fn effect(kind: &str, change: &ArgumentChange, old: &Value, new: &Value) -> Option<Effect> {
    let (before, after) = (&change.before, &change.after);
    let replaces = match (kind, &names(change)[..]) {
        ("aws_vpc", ["cidr_block"]) => is_unset(new, "ipv4_netmask_length").filter(|unset| *unset)?,
        ("aws_vpc", ["instance_tenancy"]) => (before.as_text()?, after.as_text()?) != ("dedicated", "default"),
        ("aws_subnet", ["ipv6_cidr_block"]) => flag(old, "assign_ipv6_address_on_creation")?,
        ("aws_instance", ["user_data" | "user_data_base64", ..]) => flag(new, "user_data_replace_on_change")?,
        ("aws_instance", ["instance_type"]) => {
            (is_graviton(before.as_text()?) == is_graviton(after.as_text()?)).then_some(false)?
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
        ("aws_eks_cluster", ["encryption_config"]) => after.is_null(),
        ("google_compute_disk" | "google_compute_region_disk", ["size"])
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

/// Whether an instance type is for ARM, as `t4g.micro` is. A change of architecture needs a new instance.
fn is_graviton(instance_type: &str) -> bool {
    let family = instance_type.split('.').next().unwrap_or_default();
    family == "a1"
        || family.trim_start_matches(char::is_alphabetic).trim_start_matches(char::is_numeric).starts_with('g')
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
