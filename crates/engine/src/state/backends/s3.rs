//! Amazon S3, and servers that speak its protocol.

use super::place::{CLEANED, KEPT, Place, Role, refuse_outer_slash};
use crate::diagnostic::Result;
use crate::state::settings::Settings;
use crate::state::text::{Text, is_hole};
use crate::state::url;

pub(super) const TERRAGRUNT_ONLY: &[&str] = &[
    "accesslogging_bucket_name",
    "accesslogging_bucket_tags",
    "accesslogging_target_object_partition_date_source",
    "accesslogging_target_prefix",
    "bucket_sse_algorithm",
    "bucket_sse_kms_key_id",
    "disable_aws_client_checksums",
    "disable_bucket_update",
    "dynamodb_table_tags",
    "enable_lock_table_ssencryption",
    "s3_bucket_tags",
    "skip_accesslogging_bucket_acl",
    "skip_accesslogging_bucket_enforced_tls",
    "skip_accesslogging_bucket_public_access_blocking",
    "skip_accesslogging_bucket_ssencryption",
    "skip_bucket_accesslogging",
    "skip_bucket_enforced_tls",
    "skip_bucket_public_access_blocking",
    "skip_bucket_root_access",
    "skip_bucket_ssencryption",
    "skip_bucket_versioning",
];

/// How a region's name starts, and its partition. Each partition has its own bucket names.
const PARTITIONS: &[(&str, &str)] = &[
    ("cn-", "aws-cn"),
    ("us-gov-", "aws-us-gov"),
    ("us-iso-", "aws-iso"),
    ("us-isob-", "aws-iso-b"),
    ("eu-isoe-", "aws-iso-e"),
    ("us-isof-", "aws-iso-f"),
    ("eusc-", "aws-eusc"),
];

pub(super) fn locate(settings: &mut Settings) -> Result<Place> {
    let bucket = settings.required("bucket", &[])?;
    let key = settings.required("key", &[])?;
    let place = Place::new("key", object(settings, key, "env:")?).with(Role::Name, "bucket", bucket);

    let endpoint = match settings.filled("endpoints.s3", &[])? {
        None => settings.filled("endpoint", &["AWS_ENDPOINT_URL_S3", "AWS_S3_ENDPOINT", "AWS_ENDPOINT_URL"])?,
        found => found,
    };
    // A profile can carry an endpoint, and a server other than Amazon's may give each account its own buckets.
    let place = place.with(Role::Access, "profile", settings.filled("profile", &[])?);
    let usual = Role::Realm { usual: "aws" };
    Ok(match endpoint {
        None => place.with(usual, "partition", partition(settings)?),
        Some(endpoint) => place
            .with(usual, "partition", Text::from("aws"))
            .with(Role::Way, "endpoint", url::endpoint(&endpoint))
            .with(Role::Access, "access key", settings.filled("access_key", &[])?),
    })
}

/// The object for a key, by the rules that the oci backend shares.
pub(super) fn object(settings: &mut Settings, key: Text, default_prefix: &str) -> Result<Text> {
    refuse_outer_slash(settings, "key", &key)?;
    settings.refuse(settings.is_terraform() && key.contains("//"), "key", &key, "it holds `//`")?;
    let prefix = settings.optional("workspace_key_prefix", &[])?.unwrap_or_else(|| default_prefix.into());
    refuse_outer_slash(settings, "workspace_key_prefix", &prefix)?;
    let workspace = settings.workspace();
    settings.doubt_segments("key", &key, if workspace.is_some() { CLEANED } else { KEPT });
    Ok(match workspace {
        Some(workspace) => Text::join(&[&prefix, &workspace, &key]),
        None => key,
    })
}

fn partition(settings: &mut Settings) -> Result<Text> {
    let region = settings.filled("region", &["AWS_REGION", "AWS_DEFAULT_REGION"])?;
    let region = region.unwrap_or_else(|| settings.absent("region"));
    Ok(match PARTITIONS.iter().find(|(start, _)| region.starts_with(start)) {
        Some((_, partition)) => (*partition).into(),
        None if region.is_known() => "aws".into(),
        None => region.with(region.matches(is_hole).collect::<String>()),
    })
}
