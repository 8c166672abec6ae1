//! The object stores of Google, Tencent, Alibaba and Oracle.

use super::place::{CLEANED, Place, Role, refuse_outer_slash};
use super::s3;
use crate::diagnostic::Result;
use crate::state::settings::Settings;
use crate::state::text::Text;
use crate::state::url;

pub(super) const GCS_TERRAGRUNT_ONLY: &[&str] = &[
    "enable_bucket_policy_only",
    "gcs_bucket_labels",
    "location",
    "project",
    "skip_bucket_creation",
    "skip_bucket_versioning",
];

const REGION: Role = Role::Realm { usual: "" };

pub(super) fn gcs(settings: &mut Settings) -> Result<Place> {
    let bucket = settings.required("bucket", &[])?;
    let prefix = settings.or_default("prefix", &[], "")?;
    settings.doubt_segments("prefix", &prefix, CLEANED);
    let file = Text::concat(&[&settings.workspace_name(), &".tfstate".into()]);
    let variables = ["GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT", "GOOGLE_STORAGE_CUSTOM_ENDPOINT"];
    let endpoint = settings.filled("storage_custom_endpoint", &variables)?;
    Ok(Place::new("prefix", Text::join(&[&prefix.with(prefix.trim_start_matches('/')), &file]))
        .with(Role::Name, "bucket", bucket)
        .with(Role::Way, "endpoint", endpoint.as_ref().map(url::endpoint)))
}

pub(super) fn cos(settings: &mut Settings) -> Result<Place> {
    let place = prefix_and_key(settings, "")?;
    let region = settings.filled("region", &["TENCENTCLOUD_REGION"])?;
    Ok(place.with(REGION, "region", region.unwrap_or_else(|| settings.absent("region"))))
}

pub(super) fn oss(settings: &mut Settings) -> Result<Place> {
    prefix_and_key(settings, "env:")
}

fn prefix_and_key(settings: &mut Settings, default_prefix: &str) -> Result<Place> {
    let bucket = settings.required("bucket", &[])?;
    let prefix = settings.or_default("prefix", &[], default_prefix)?;
    let rooted = prefix.starts_with('/') || prefix.starts_with("./");
    settings.refuse(rooted, "prefix", &prefix, "it starts with `/` or `./`")?;
    let key = settings.or_default("key", &[], "terraform.tfstate")?;
    refuse_outer_slash(settings, "key", &key)?;
    settings.doubt_segments("prefix", &prefix, CLEANED);
    settings.doubt_segments("key", &key, CLEANED);
    let object = Text::join(&[&prefix, &settings.workspace().unwrap_or_default(), &key]);
    Ok(Place::new("key", object).with(Role::Name, "bucket", bucket))
}

pub(super) fn oci(settings: &mut Settings) -> Result<Place> {
    let namespace = settings.required("namespace", &["OCI_namespace", "namespace"])?;
    let bucket = settings.required("bucket", &["OCI_bucket", "bucket"])?;
    let key = settings.or_default("key", &["OCI_key", "key"], "terraform.tfstate")?;
    let region = settings.filled("region", &["OCI_region", "region"])?;
    Ok(Place::new("key", s3::object(settings, key, "tf-state-env")?)
        .with(Role::Name, "namespace", namespace)
        .with(Role::Name, "bucket", bucket)
        .with(REGION, "region", region.unwrap_or_else(|| settings.absent("region"))))
}
