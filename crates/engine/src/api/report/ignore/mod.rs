//! The reports of `ignore`.

mod comment;
mod page;
mod terminal;

use super::writer::source_text;
use super::{ReportFormat, ReportStatus, Reported, Writer};
use crate::api::{IgnoreAnswer, IgnoreRequest};
use crate::ignore::UNNAMED_RULES;
use crate::vfs::path;
use page::Page;

pub(in crate::api) struct IgnoreReport<'a> {
    pub request: &'a IgnoreRequest,
    pub answer: &'a IgnoreAnswer,
}

impl Reported for IgnoreReport<'_> {
    fn write(&self, out: &mut Writer) -> Option<ReportStatus> {
        let (Self { request, answer }, world) = (self, out.world);
        let status = ReportStatus::of(&answer.diagnostics, answer.changed);
        let page = Page {
            answer,
            options: out.options,
            drift: request.show_drift || answer.resources.is_empty(),
            is_for_writing: request.module.is_some(),
            has_errors: status == ReportStatus::Errors,
        };
        match out.options.format {
            ReportFormat::Markdown => out.plain(&comment::markdown(&page)),
            ReportFormat::Text => {
                let rules_file = request.rules_file.as_deref().unwrap_or(UNNAMED_RULES);
                let rules_file = world.display(&path::resolve(&world.setup.dir, rules_file));
                let given = |file: &str| request.rules.clone().filter(|_| file == rules_file);
                out.findings_from(&answer.diagnostics, &|file| given(file).unwrap_or_else(|| source_text(world, file)));
                terminal::write(out, &page);
            }
            _ => return None,
        }
        Some(status)
    }
}
