//! A URL that takes and returns the state.

use super::place::Place;
use crate::diagnostic::Result;
use crate::state::settings::Settings;
use crate::state::text::is_hole;
use crate::state::url::Url;

/// Query parameters that name a state. Any other may be a token.
const NAMING_PARAMETERS: &[&str] = &["env", "environment", "name", "project", "ref", "workspace"];

pub(super) fn locate(settings: &mut Settings) -> Result<Place> {
    let address = settings.required("address", &["TF_HTTP_ADDRESS"])?;
    let url = Url::parse(&address);
    let is_http = matches!(url.scheme.as_str(), "http" | "https") || address.starts_with(is_hole);
    settings.refuse(!is_http, "address", &address, "it is not an http or https URL")?;
    if let Some(workspace) = settings.workspace() {
        settings.refuse(workspace.is_known(), "workspace", &workspace, "it has only the default one")?;
    }
    let (colon, mark) = (if url.scheme.is_empty() { "" } else { "://" }, if url.query.is_empty() { "" } else { "?" });
    let object = [&url.scheme, colon, &url.server(), url.path, mark, url.query].concat();
    Ok(Place::new("address", url.part(&address, &object)))
}

/// `url` with those parts of its query hidden that may be credentials.
pub(in crate::state) fn hide_query(url: &str) -> String {
    let Some((start, query)) = url.split_once('?') else { return url.to_owned() };
    let parameters = query.split('&').map(|parameter| match parameter.split_once('=') {
        Some((name, _)) if NAMING_PARAMETERS.contains(&name) && !parameter.contains(';') => parameter,
        _ => "(sensitive)",
    });
    format!("{start}?{}", parameters.collect::<Vec<_>>().join("&"))
}
