//! A workspace of HCP Terraform or a server like it, through the `remote` backend or the `cloud` block.

use super::place::{Place, Role};
use crate::diagnostic::{Result, codes, fault};
use crate::state::settings::{Route, Settings};
use crate::state::text::Text;
use crate::state::url;

const NAME: &str = "workspaces.name";
const PREFIX: &str = "workspaces.prefix";

pub(super) fn backend(settings: &mut Settings) -> Result<Place> {
    if let Some((value, _)) = settings.find("workspaces").filter(|(_, layer)| layer.route == Route::RemoteState) {
        let fault = settings.rejection("workspaces", "Terragrunt writes it as an argument, and it must be a block");
        return Err(fault.help("write the backend in a `generate` block instead".to_owned()).at(value.site()));
    }
    let (name, prefix, workspace) = (settings.filled(NAME, &[])?, settings.filled(PREFIX, &[])?, settings.workspace());
    let place = match (name, prefix, workspace) {
        (Some(name), Some(prefix), _) if name.is_known() && prefix.is_known() => {
            return Err(settings.rejection("workspaces", "it takes `name` or `prefix`, not both").at(prefix.site));
        }
        (Some(name), _, workspace) => {
            let named = workspace.is_some_and(|workspace| workspace.is_known());
            settings.refuse(named, NAME, &name, "it allows only the default workspace")?;
            Place::new(NAME, name)
        }
        (None, Some(prefix), Some(workspace)) if workspace.starts_with(&*prefix) => Place::new(PREFIX, workspace),
        (None, Some(prefix), Some(workspace)) => Place::new(PREFIX, Text::concat(&[&prefix, &workspace])),
        (None, Some(prefix), None) => {
            let fault =
                fault!(codes::STATE_NO_WORKSPACE, "`workspaces.prefix` needs a workspace, and none is selected");
            return Err(fault.help("name one in `TF_WORKSPACE`".to_owned()).at(prefix.site));
        }
        (None, None, _) => Place::new(NAME, settings.absent(NAME)),
    };
    with_organization(settings, place, &[], &[])
}

pub(super) fn cloud(settings: &mut Settings) -> Result<Place> {
    let object = match (settings.filled(NAME, &[])?, settings.workspace()) {
        (Some(name), Some(workspace)) => {
            let differs = name.is_known() && workspace.is_known() && *name != *workspace;
            settings.refuse(differs, NAME, &name, "another workspace is selected")?;
            name
        }
        (name, workspace) => name.or(workspace).unwrap_or_else(|| settings.absent("workspace")),
    };
    with_organization(settings, Place::new(NAME, object), &["TF_CLOUD_HOSTNAME"], &["TF_CLOUD_ORGANIZATION"])
}

fn with_organization(settings: &mut Settings, place: Place, host: &[&str], organization: &[&str]) -> Result<Place> {
    let hostname = match settings.filled("hostname", host)? {
        Some(hostname) => url::endpoint(&hostname),
        None if settings.is_terraform() => "app.terraform.io".into(),
        None => settings.absent("hostname"),
    };
    let organization = settings.required("organization", organization)?;
    Ok(place.with(Role::Name, "hostname", hostname).with(Role::Name, "organization", organization))
}
