//! Functions that read other files.

use super::Call;
use crate::diagnostic::{Anchor, Result, bail, codes, fault};
use crate::eval::evaluate;
use crate::limits::cost;
use crate::reach::{BlindSpot, BlindSpotCause, Kind, Reach};
use crate::syntax;
use crate::terragrunt::dependency::config_file;
use crate::terragrunt::scope::FileScope;
use crate::terragrunt::values::{self, VALUES_FILE};
use crate::terragrunt::{STACK_FILE, stack};
use crate::value::{Type, Value};
use crate::vfs::{FileKind, path};

impl Call<'_, '_> {
    /// A path argument, which starts at the unit even in an included file.
    pub(super) fn path(&self, position: usize) -> String {
        path::resolve(self.scope.config_dir, self.text(position))
    }

    /// Makes any change to a file a change of the unit.
    fn mark(&mut self, file: &str) {
        let spot = BlindSpot::new(BlindSpotCause::MarkedFiles, self.name);
        self.run.blind_spot(spot.reaching([Reach::new(file, Kind::Named)]));
    }
}

/// Another configuration, evaluated on its own; or the default, if there is no such file.
pub(super) fn read_terragrunt_config(call: &mut Call) -> Result<Value> {
    let (asked, invocation) = (call.path(0), call.scope.invocation);
    let found = if path::name(&asked) == VALUES_FILE {
        values::of_folder(call.run, call.scope, path::dir(&asked))?
    } else {
        let id = call.run.world.files.id(&asked);
        let config = call.run.memo(&invocation.caches.configs, (id, invocation.mocks), |run| {
            let Some(file) = config_file(run, asked.clone())? else { return Ok(Value::NULL) };
            run.loading(run.world.files.id(&file), |run| match path::name(&file) {
                STACK_FILE => stack::read(run, invocation, &file),
                _ => invocation.read(run, &file),
            })
        });
        let config = match config {
            // Whoever writes `try` gets the fallback, as in Terragrunt.
            Err(fault) if fault.leaves_gap && !call.attempted => match config_file(call.run, asked.clone())? {
                Some(file) if path::name(&file) != STACK_FILE => {
                    call.run.loading(call.run.world.files.id(&file), |run| invocation.read_in_part(run, &file))
                }
                _ => Err(fault),
            },
            config => config,
        }?;
        Some(config).filter(|config| !config.is_null())
    };
    match found.or_else(|| call.args.get(1).cloned()) {
        Some(config) => Ok(config),
        None => {
            let world = call.run.world;
            let mut fault = fault!(codes::FILE_NOT_FOUND, "there is no configuration at {}", world.display(&asked));
            fault.is_of_ignored_file = world.may_be_written_later(world.files.id(&asked));
            Err(fault)
        }
    }
}

/// The variables of a `.tfvars` or `.tfvars.json` file, as JSON text.
pub(super) fn read_tfvars_file(call: &mut Call) -> Result<Value> {
    let file = call.path(0);
    let content = call.run.read(&file)?;
    let (text, anchor, limits) = (content.hcl()?, Anchor::File(content.file), call.run.limits());
    call.run.spend(cost::variable_file(text.len() as u64))?;
    let body = if file.ends_with(".json") {
        syntax::parse_json_literals(text, anchor, limits)
    } else {
        syntax::parse_body(text, anchor, limits)
    }?;
    let scope = FileScope::new(call.scope.invocation, &file);
    let variables = call.run.loading(content.file, |run| {
        body.attributes
            .iter()
            .map(|each| Ok((each.name.clone(), evaluate(run, &scope, anchor, &each.value)?)))
            .collect()
    })?;
    let variables = Value::object(variables).with_marks(call.run.marks_of(content.file));
    variables.check_limits(limits)?;
    if !variables.is_wholly_known() {
        return Ok(Value::derived("jsonencode", Type::String, [&variables]));
    }
    Ok(Value::string(variables.unmarked().to_json()?).with_marks(variables.deep_marks()))
}

/// Its argument, having counted that file among what the unit reads.
pub(super) fn mark_as_read(call: &mut Call) -> Result<Value> {
    // The file need not exist, or be readable.
    let file = call.path(0);
    if call.run.read(&file).is_ok() || call.args[0].marks().is_empty() {
        call.mark(&file);
    }
    Ok(call.text(0).into())
}

/// The absolute paths of the files that match a glob, having counted them among what the unit reads.
pub(super) fn mark_glob_as_read(call: &mut Call) -> Result<Value> {
    let (dir, pattern) = (call.scope.config_dir, call.path(call.args.len() - 1));
    let boundary = match call.text(0).strip_prefix("--terragrunt-boundary=") {
        Some(boundary) if call.args.len() == 2 => Some(path::resolve(dir, boundary)),
        None if call.args.len() == 1 => call.run.world.setup.repo_root.clone(),
        _ => bail!(
            codes::FUNCTION_FAILED,
            "mark_glob_as_read takes a pattern, after an optional --terragrunt-boundary=DIR"
        ),
    };
    let start =
        path::dir(&pattern[..pattern.find(['*', '?', '[', '{', '\\']).map_or(pattern.len(), |special| special + 1)]);
    if boundary.is_some_and(|boundary| !path::is_within(start, &boundary)) {
        bail!(codes::FUNCTION_FAILED, "this pattern starts outside the boundary of mark_glob_as_read");
    }
    let glob = glob_regex(path::strip(&pattern, start).unwrap_or_default())?;
    let (mut folders, mut matches) = (vec![start.to_owned()], Vec::new());
    while let Some(folder) = folders.pop() {
        if call.run.kind(&folder)? != Some(FileKind::Dir) {
            continue;
        }
        for (name, kind) in call.run.list(&folder)? {
            call.run.spend(cost::FOLDER_ENTRY)?;
            let entry = path::child(&folder, name);
            match kind {
                FileKind::Dir if name == ".git" => {}
                FileKind::Dir => folders.push(entry),
                _ if glob.is_match(path::strip(&entry, start).unwrap_or_default()) => {
                    let _ = call.run.read(&entry);
                    call.mark(&entry);
                    matches.push(entry);
                }
                _ => {}
            }
        }
    }
    matches.sort();
    Ok(Value::string_list(matches))
}

/// Unlike in `fileset`, `**` here is any run of characters, wherever it stands.
fn glob_regex(glob: &str) -> Result<regex_lite::Regex> {
    let (mut regex, mut rest, mut braces) = (String::from("(?s)^"), glob.chars().peekable(), 0u32);
    let literal = |character: char| regex_lite::escape(character.encode_utf8(&mut [0; 4]));
    while let Some(character) = rest.next() {
        braces = braces.saturating_add_signed(i32::from(character == '{') - i32::from(character == '}'));
        regex += &match character {
            '*' if rest.next_if_eq(&'*').is_some() => ".*".to_owned(),
            '*' => "[^/]*".to_owned(),
            '?' => "[^/]".to_owned(),
            '{' => "(?:".to_owned(),
            '}' => ")".to_owned(),
            ',' if braces > 0 => "|".to_owned(),
            '[' => {
                let negation = rest.next_if_eq(&'!').map_or("", |_| "^");
                let members = rest.by_ref().take_while(|member| *member != ']');
                format!(
                    "[{negation}{}]",
                    members
                        .map(|member| if member == '-' { "-".to_owned() } else { literal(member) })
                        .collect::<String>()
                )
            }
            '\\' => rest.next().map(literal).unwrap_or_default(),
            _ => literal(character),
        };
    }
    regex_lite::Regex::new(&(regex + "$")).map_err(|_| fault!(codes::FUNCTION_FAILED, "this is not a valid glob"))
}
