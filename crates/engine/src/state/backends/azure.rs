//! Azure Blob Storage.

use super::place::{KEPT, Place, Role};
use crate::diagnostic::Result;
use crate::state::settings::Settings;
use crate::state::text::Text;
use crate::state::url;

pub(super) fn locate(settings: &mut Settings) -> Result<Place> {
    let account = settings.required("storage_account_name", &[])?;
    let fits = is_word(&account.sample()) && has_length(&account, 24);
    settings.refuse(!fits, "storage_account_name", &account, "it must be 3 to 24 lower-case letters and digits")?;

    let container = settings.required("container_name", &[])?;
    let fits = container.sample().split('-').all(is_word) && has_length(&container, 63);
    let rule = "it must be 3 to 63 lower-case letters and digits, with single hyphens between them";
    settings.refuse(!fits, "container_name", &container, rule)?;

    let key = settings.required("key", &[])?;
    settings.doubt_segments("key", &key, KEPT);
    let object = match settings.workspace() {
        Some(workspace) => Text::concat(&[&key, &"env:".into(), &workspace]),
        None => key,
    };

    let cloud = settings.filled("environment", &["ARM_ENVIRONMENT"])?.unwrap_or_else(|| "public".into());
    let metadata_host = settings.filled("metadata_host", &["ARM_METADATA_HOSTNAME", "ARM_METADATA_HOST"])?;
    Ok(Place::new("key", object)
        .with(Role::Name, "storage account", account)
        .with(Role::Name, "container", container)
        .with(Role::Realm { usual: "public" }, "cloud", cloud.with(cloud.to_ascii_lowercase()))
        .with(Role::Way, "metadata host", metadata_host.as_ref().map(url::endpoint)))
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
}

fn has_length(name: &Text, longest: usize) -> bool {
    !name.is_known() || (3..=longest).contains(&name.len())
}
