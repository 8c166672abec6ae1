//! A Secret in a Kubernetes cluster.

use super::place::{Place, Role};
use crate::diagnostic::Result;
use crate::state::settings::Settings;
use crate::state::text::Text;
use crate::state::url;

/// The suffix and the workspace are also the values of labels.
const LONGEST_LABEL: usize = 63;

pub(super) fn locate(settings: &mut Settings) -> Result<Place> {
    let suffix = settings.required("secret_suffix", &[])?;
    check_name(settings, "secret_suffix", &suffix)?;
    let last_part = suffix.rsplit('-').next().unwrap_or_default();
    let numbered = settings.is_terraform() && last_part.parse::<i64>().is_ok();
    let reason = "Terraform takes a number at its end for the index of a chunk";
    settings.refuse(numbered, "secret_suffix", &suffix, reason)?;

    let workspace = settings.workspace_name();
    check_name(settings, "workspace", &workspace)?;
    let namespace = settings.filled("namespace", &["KUBE_NAMESPACE"])?.unwrap_or_else(|| "default".into());
    let secret = Text::concat(&[&"tfstate-".into(), &workspace, &"-".into(), &suffix]);
    with_cluster(settings, Place::new("secret_suffix", secret).with(Role::Name, "namespace", namespace))
}

fn check_name(settings: &Settings, name: &str, text: &Text) -> Result<()> {
    let is_part = |part: &str| {
        let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
        !part.is_empty() && !part.starts_with('-') && !part.ends_with('-') && part.bytes().all(allowed)
    };
    let sample = text.sample();
    let rule = "a Secret's name is lower-case letters and digits, with only `-` or `.` between them";
    settings.refuse(!sample.split('.').all(is_part), name, text, rule)?;
    settings.refuse(sample.len() > LONGEST_LABEL, name, text, "it is longer than the 63 characters of a label")
}

fn with_cluster(settings: &mut Settings, place: Place) -> Result<Place> {
    if let Some(host) = settings.filled("host", &["KUBE_HOST"])? {
        return Ok(place.with(Role::Way, "host", url::endpoint(&host)));
    }
    let inside = settings.filled("in_cluster_config", &["KUBE_IN_CLUSTER_CONFIG"])?;
    if let Some(inside) = inside.filter(|inside| &**inside != "false") {
        return Ok(place.with(Role::Way, "in cluster", inside));
    }
    let mut files = Vec::from_iter(settings.filled("config_path", &["KUBE_CONFIG_PATH"])?);
    if files.is_empty() {
        files = match settings.find("config_paths") {
            Some((list, _)) if list.is_unknown() => Vec::from_iter(settings.holes.spell(&list)),
            Some((list, _)) => {
                let items = list.members().map(|item| item.clone().with_marks(list.marks()));
                items.filter_map(|item| settings.holes.spell(&item)).collect()
            }
            None => Vec::from_iter(settings.variable(&["KUBE_CONFIG_PATHS"])),
        };
    }
    let unit_dir = settings.deployment.unit.dir.as_str();
    let files =
        files.into_iter().map(|file| if file.starts_with('~') { file } else { file.resolved(|| unit_dir.into()) });
    Ok(files
        .fold(place, |place, file| place.with(Role::Way, "kubeconfig", file))
        .with(Role::Way, "context", settings.filled("config_context", &["KUBE_CTX"])?)
        .with(Role::Way, "cluster", settings.filled("config_context_cluster", &["KUBE_CTX_CLUSTER"])?))
}
