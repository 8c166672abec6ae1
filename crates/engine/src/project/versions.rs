//! The `versions` block, which says what runs the tree.

use super::Reader;
use crate::diagnostic::{codes, fault};
use crate::syntax::Body;
use crate::value::Type;
use crate::versions::{ChosenBy, Program, Releases, Tool, Versions};

/// What the setup pins, and below that what the file does.
pub(super) fn read(reader: &mut Reader, body: &Body) -> Versions {
    let world = reader.run.world;
    for (program, ..) in world.setup.pins().filter(|(_, text, _)| Releases::of_pin(text).is_none()) {
        let fault = fault!(codes::INVALID_REQUEST, "the version given for {} is not a version", program.name());
        reader.run.report(fault.help(format!("in the flag, the setup or {}, write {EXAMPLE}", program.variable())));
    }
    let mut versions = world.versions;
    let Some(block) = super::layers::only(reader, body, "versions") else { return versions };
    reader.expect(&block.body, &["tool", "terragrunt", "opentofu", "terraform"], &[]);
    for program in Program::ALL {
        let Some(written) = reader.optional(block, program.key(), &Type::Any) else { continue };
        // As a number, 1.10 would be 1.1.
        match written.as_text().and_then(Releases::of_pin) {
            Some(releases) => versions.pin(program, releases, ChosenBy::ProjectFile),
            None => reader
                .run
                .report(fault!(codes::INVALID_VALUE, "`{}` must be {EXAMPLE}", program.key()).at(written.site())),
        }
    }
    let is_set = |program: Program| block.body.attribute(program.key()).is_some();
    let tool = match reader.optional(block, "tool", &Type::String) {
        Some(name) if name.as_text() == Some("tofu") => Tool::Tofu,
        Some(name) if name.as_text() == Some("terraform") => Tool::Terraform,
        Some(name) => {
            reader.run.report(fault!(codes::INVALID_VALUE, "`tool` must be \"tofu\" or \"terraform\"").at(name.site()));
            Tool::Auto
        }
        None => Tool::of_pins(is_set(Program::OpenTofu), is_set(Program::Terraform)),
    };
    versions.choose_tool(tool, ChosenBy::ProjectFile);
    versions
}

const EXAMPLE: &str = "a release such as \"1.11.5\" or a series such as \"1.11\"";
