//! What depends on the values, for the types that are common. `tests/cases/providers` holds each rule to the plans of
//! the real provider.

use std::cmp::Ordering;

use super::arguments::ArgumentChange;
use super::compare::Verdict;
use super::respelling::{self, is_plainly_respelt, protocol_number};
use crate::schema::{Attribute, Block, Effect, Shape};
use crate::value::{Key, Value};

/// Settles what the pack leaves open of a change to a resource with these `old` and `new` arguments.
pub(super) fn refine((kind, block): (&str, &Block), change: &mut ArgumentChange, old: &Value, new: &Value) {
    let respelt = || is_plainly_respelt(&change.before, &change.after).then_some(Verdict::Maybe);
    change.verdict = change.verdict.min(is_noticed(kind, change, new).or_else(respelt).unwrap_or(Verdict::Yes));
    if !meets_conditions(block, change, new) {
        change.verdict = change.verdict.min(Verdict::Maybe);
    }
    if change.effect == Effect::MayReplace {
        change.effect = effect(kind, change, old, new).unwrap_or(Effect::MayReplace);
    }
}

/// The names on the way to a change, without the indices.
fn names(change: &ArgumentChange) -> Vec<&str> {
    change.path.0.iter().filter_map(|key| if let Key::Name(name) = key { Some(name.as_str()) } else { None }).collect()
}

/// Whether the other arguments have values beside which the provider was seen to notice a change of this one.
fn meets_conditions(block: &Block, change: &ArgumentChange, new: &Value) -> bool {
    let (mut block, mut leaf) = (Some(block), None::<&Attribute>);
    for name in names(change) {
        let Some(attribute) = block.and_then(|block| block.get(name)) else { break };
        block = if let Shape::Nested(_, inner) = &attribute.shape { Some(&**inner) } else { None };
        leaf = Some(attribute);
    }
    leaf.iter().flat_map(|leaf| leaf.conditions.entries()).all(|(path, seen)| {
        let value = beside(new, &change.path.0, path);
        let is_unset = value.is_null() || value.member_count() == Some(0) || value.as_text() == Some("");
        let spelt = |value: &Value| value.as_text().map_or_else(|| value.to_string(), str::to_lowercase);
        seen.members().any(|it| match it.as_text() {
            _ if is_unset || it.is_null() => is_unset && it.is_null(),
            Some("*") => true,
            _ => !value.is_unknown() && spelt(it) == spelt(&value),
        })
    })
}

/// The argument at a dotted path. Of several blocks it is in the one that `own` leads through, or else in the first.
fn beside(arguments: &Value, mut own: &[Key], path: &str) -> Value {
    let mut value = arguments;
    for name in path.split('.') {
        if let Some(blocks) = value.as_slice() {
            let (index, rest) = if let [Key::Index(index), rest @ ..] = own { (*index, rest) } else { (0, own) };
            let Some(block) = blocks.get(index) else { return Value::NULL };
            (value, own) = (block, rest);
        }
        let Some(member) = value.get(name) else { return if value.is_unknown() { value.clone() } else { Value::NULL } };
        let shared = own.split_first().filter(|(first, _)| matches!(first, Key::Name(first) if first == name));
        (value, own) = (member, shared.map_or(&[][..], |(_, rest)| rest));
    }
    value.clone()
}

/// Whether the provider sees a change at all, where it has several spellings for one value.
fn is_noticed(kind: &str, change: &ArgumentChange, new: &Value) -> Option<Verdict> {
    let (before, after) = (&change.before, &change.after);
    let texts = before.as_text().zip(after.as_text());
    let unless = |is_same: bool, verdict| is_same.then_some(verdict);
    match (kind.split('_').next()?, &names(change)[..]) {
        ("aws", [.., "protocol" | "ip_protocol"]) => {
            let (a, b) = texts?;
            unless(a.eq_ignore_ascii_case(b) || protocol_number(a)? == protocol_number(b)?, Verdict::Maybe)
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
        // A database that may grow by itself is taken to have done so.
        ("aws", ["allocated_storage"]) => {
            let may_grow = is_unset(new, "max_allocated_storage") != Some(true)
                && new.get("max_allocated_storage")?.as_i64() != Some(0);
            unless(may_grow && after.as_i64()? < before.as_i64()?, Verdict::Maybe)
        }
        _ => None,
    }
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

fn quantity(value: &Value) -> Option<u128> {
    respelling::quantity(value.as_text()?)
}
