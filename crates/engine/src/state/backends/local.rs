//! A file.

use super::place::Place;
use crate::diagnostic::Result;
use crate::state::settings::Settings;
use crate::state::text::Text;

pub(super) fn locate(settings: &mut Settings) -> Result<Place> {
    let path = settings.or_default("path", &[], "terraform.tfstate")?;
    settings.refuse(path.is_empty(), "path", &path, "it is empty")?;
    let (selector, file) = match settings.workspace() {
        None => ("path", path),
        Some(workspace) => {
            let dir = settings.or_default("workspace_dir", &[], "terraform.tfstate.d")?;
            settings.refuse(dir.is_empty(), "workspace_dir", &dir, "it is empty")?;
            ("workspace_dir", Text::join(&[&dir, &workspace, &"terraform.tfstate".into()]))
        }
    };
    Ok(Place::new(selector, file.resolved(|| settings.working_dir())))
}
