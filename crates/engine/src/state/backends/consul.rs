//! A key in Consul.

use super::place::{Place, Role};
use crate::diagnostic::Result;
use crate::state::settings::Settings;
use crate::state::text::Text;
use crate::state::url;

pub(super) fn locate(settings: &mut Settings) -> Result<Place> {
    let path = settings.required("path", &[])?;
    let unclean = path.split_terminator('/').any(|segment| matches!(segment, "" | "."));
    let reason = "with a leading `/`, a `//` or a `.` segment, `init` passes and the state is never read back";
    settings.refuse(unclean, "path", &path, reason)?;
    settings.doubt_segments("path", &path, super::place::KEPT);
    let object = match settings.workspace() {
        Some(workspace) => Text::concat(&[&path, &"-env:".into(), &workspace]),
        None => path,
    };
    let address = settings.filled("address", &["CONSUL_HTTP_ADDR"])?.unwrap_or_else(|| "127.0.0.1:8500".into());
    Ok(Place::new("path", object)
        .with(Role::Realm { usual: "" }, "datacenter", settings.optional("datacenter", &[])?.unwrap_or_default())
        .with(Role::Way, "address", url::endpoint(&address)))
}
