//! What a unit's own surroundings say of the programs that run it.

use super::Session;
use crate::diagnostic::{codes, fault};
use crate::files::Read;
use crate::terraform::{Evaluation, Module};
use crate::terragrunt::Config;
use crate::value::Value;
use crate::versions::{Behaviour, ChosenBy, Program, Releases, Tool, Versions};
use crate::vfs::path;
use crate::workdir::LOCK_FILE;
use crate::world::{Run, Setting};

#[derive(Clone, Copy)]
enum Format {
    /// The version alone, as tenv, tfenv and tgenv read it.
    Bare(Program),
    /// `NAME VERSION` on each line.
    Asdf,
    /// `NAME = "VERSION"` in the table `tools`, or `version = "VERSION"` in the table `tools.NAME`.
    Mise,
}

/// Within one folder, the later ones win.
const VERSION_FILES: [(&str, Format); 11] = [
    (".tool-versions", Format::Asdf),
    (".config/mise/config.toml", Format::Mise),
    (".config/mise.toml", Format::Mise),
    (".mise/config.toml", Format::Mise),
    ("mise/config.toml", Format::Mise),
    ("mise.toml", Format::Mise),
    (".mise.toml", Format::Mise),
    (".tgswitchrc", Format::Bare(Program::Terragrunt)),
    (".terragrunt-version", Format::Bare(Program::Terragrunt)),
    (".terraform-version", Format::Bare(Program::Terraform)),
    (".opentofu-version", Format::Bare(Program::OpenTofu)),
];

pub(crate) fn is_version_file(name: &str) -> bool {
    VERSION_FILES.iter().any(|(known, _)| path::name(known) == name)
}

/// What the version files in a folder and above it say.
#[derive(Clone, Copy, Default)]
pub(super) struct Pins {
    releases: [Option<Releases>; 3],
    tool: Tool,
}

impl Pins {
    fn of_folder(run: &mut Run, session: &Session, dir: &str) -> Self {
        let root = session.world.setup.root.as_deref().unwrap_or("/");
        let above = path::parent(dir).filter(|above| path::is_within(above, root));
        let mut pins = above.map_or_else(Self::default, |above| {
            run.memo(&session.caches.pins, run.world.files.id(above), |run| Self::of_folder(run, session, above))
        });
        let (listing, mut is_named) = (run.list(dir).unwrap_or_default(), [false; 3]);
        let may_have_any = listing.iter().any(|(entry, _)| entry.starts_with('.') || entry.starts_with("mise"));
        for (name, format) in VERSION_FILES.into_iter().take_while(|_| may_have_any) {
            let first = name.split_once('/').map_or(name, |(folder, _)| folder);
            if listing.binary_search_by(|(entry, _)| entry.as_str().cmp(first)).is_err() {
                continue;
            }
            let text = run.read(&path::child(dir, name)).and_then(|content| content.text()).unwrap_or_default();
            for (program, version) in entries(format, text) {
                // A word such as `latest` still hides the files above.
                (pins.releases[program as usize], is_named[program as usize]) = (program.pinned_by(version), true);
            }
        }
        if let [_, opentofu, terraform] = is_named
            && (opentofu || terraform)
        {
            pins.tool = Tool::of_pins(opentofu, terraform);
        }
        pins
    }
}

fn entries<'t>(format: Format, text: &'t str) -> Vec<(Program, &'t str)> {
    let lines = text.trim_start_matches('\u{feff}').lines().filter_map(|line| line.split('#').next());
    let mut lines = lines.map(str::trim).filter(|line| !line.is_empty());
    // mise also takes a name with its backend, such as `aqua:opentofu/opentofu`.
    let named = |name: &str| {
        let name = name.trim().trim_matches(['"', '\'']).rsplit(['/', ':']).next()?;
        Program::ALL.into_iter().find(|program| program.key() == name)
    };
    match format {
        Format::Bare(program) => Vec::from_iter(lines.next().map(|version| (program, version))),
        Format::Asdf => {
            let mut words = lines.map(str::split_whitespace);
            words.by_ref().filter_map(|mut words| Some((named(words.next()?)?, words.next()?))).collect()
        }
        Format::Mise => {
            let first_text = |value| str::split(value, ['"', '\'']).nth(1);
            let version = |value| first_text(str::split_once(value, "version").map_or(value, |(_, rest)| rest));
            let mut table = "";
            let pin = |line: &'t str| {
                table = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(table);
                let (key, value) = line.split_once('=')?;
                let own_table = table.strip_prefix("tools.").filter(|_| key.trim() == "version");
                Some((named(own_table.or((table == "tools").then_some(key))?)?, version(value)?))
            };
            lines.filter_map(pin).collect()
        }
    }
}

/// The versions for the unit in `dir`, before its configuration is read.
pub(super) fn of_folder(run: &mut Run, session: &Session, dir: &str) -> Versions {
    // Looking in vain is kept out of the record, or every folder above would seem to matter. The engine starts afresh
    // when a version file changes.
    let kept = run.record.reads.len();
    let pins = Pins::of_folder(run, session, dir);
    run.record.reads.extract_if(kept.., |read| *read != Read::content(read.id())).for_each(drop);

    let mut versions = session.project.versions;
    for (program, releases) in Program::ALL.into_iter().zip(pins.releases) {
        releases.into_iter().for_each(|releases| versions.pin(program, releases, ChosenBy::VersionFile));
    }
    versions.choose_tool(pins.tool, ChosenBy::VersionFile);
    versions
}

/// The versions of `run` as a unit's Terragrunt settings narrow them.
pub(super) fn under_config(run: &Run, config: &Config) -> Versions {
    let mut versions = run.versions;
    let text = |name| config.setting(name).and_then(Value::as_text);
    let allowed = |name| text(name).and_then(Releases::of_constraint);
    // It names the very program that runs, whatever else is installed.
    let tool = |binary: Option<&str>| match binary.map(|binary| path::name(binary).trim_end_matches(".exe")) {
        Some("terraform") => Tool::Terraform,
        Some("tofu") => Tool::Tofu,
        _ => Tool::Auto,
    };
    versions.choose_tool(tool(text("terraform_binary")), ChosenBy::VersionFile);
    versions.choose_tool(tool(run.setting(Setting::ToolPath).as_ref().and_then(Value::as_text)), ChosenBy::Environment);
    allowed("terragrunt_version_constraint").into_iter().for_each(|it| versions.constrain(Program::Terragrunt, it));
    allowed("terraform_version_constraint").into_iter().for_each(|it| versions.constrain_tools(it));
    versions
}

/// Takes Terraform if nothing has chosen the tool and the lock file in `dir` is Terraform's. OpenTofu runs with such a
/// file too, so what only it accepts is still accepted.
pub(super) fn under_lock_file(run: &mut Run, mut versions: Versions, dir: &str) -> Versions {
    let has_file = |run: &mut Run| run.list(dir).is_ok_and(|entries| entries.iter().any(|(name, _)| name == LOCK_FILE));
    if !versions.is_tool_chosen() && has_file(run) {
        let text = run.read(&path::child(dir, LOCK_FILE)).and_then(|content| content.text()).unwrap_or_default();
        if text.contains("\"registry.terraform.io/") && !text.contains("\"registry.opentofu.org/") {
            versions.choose_tool(Tool::Terraform, ChosenBy::Default);
        }
    }
    versions
}

/// `versions` as the files and the `required_version` of a root module narrow them.
pub(super) fn under_module(mut versions: Versions, module: &Module) -> Versions {
    let required = module.required_versions();
    versions.is_constraint_ignorable = versions.choice(Program::OpenTofu).by == ChosenBy::Default
        && !required.is_empty()
        && required.iter().all(|it| !it.is_for_opentofu);
    required.iter().filter_map(|it| Releases::of_constraint(&it.text)).for_each(|it| versions.constrain_tools(it));
    if module.has_opentofu_file() {
        versions.choose_tool(Tool::Tofu, ChosenBy::Default);
    }
    versions
}

/// Reports each constraint that rules out a pinned version, which then does not start.
pub(super) fn report_broken_pins(run: &mut Run, config: Option<&Config>, evaluation: &Evaluation) {
    let (versions, tool) = (run.versions, run.versions.tool_program());
    let settings = [(Program::Terragrunt, "terragrunt_version_constraint"), (tool, "terraform_version_constraint")];
    let of_unit = settings.into_iter().filter_map(|(program, name)| {
        let written = config?.setting(name).filter(|it| it.marks().is_empty())?;
        Some((program, written.as_text()?, written.site()))
    });
    let required = evaluation.modules.iter().flat_map(|(_, module)| module.required_versions());
    let heeded = required.filter(|it| it.is_for_opentofu || !versions.may_have(Behaviour::IgnoresRequiredVersion));
    for (program, text, span) in of_unit.chain(heeded.map(|it| (tool, it.text.as_str(), it.span))) {
        if let Some(pin) = Releases::of_constraint(text).and_then(|allowed| versions.pin_outside(program, allowed)) {
            let name = program.name();
            run.report(fault!(codes::VERSION_MISMATCH, "{name} is pinned at {pin}, which `{text}` rules out").at(span));
        }
    }
}
