//! The answer on a terminal.

use super::page::{Line, Page, brief, outcome};
use crate::api::OnApply;
use crate::api::report::{BOLD, DIM, GREEN, RED, Writer, YELLOW, visible};

pub(super) fn write(out: &mut Writer, page: &Page) {
    if !page.has_plan() {
        return;
    }
    for paragraph in page.remaining() {
        paragraph.iter().for_each(|line| write_line(out, line));
        writeln!(out);
    }
    let catches = page.catches();
    for catch in &catches {
        writeln!(out, "{BOLD}ignore {}{BOLD:#}  {DIM}{}{DIM:#}", catch.title(), catch.tally());
        for (address, ignored) in &catch.changes {
            let style = if ignored.apply == Some(OnApply::Reverted) { RED.bold() } else { DIM };
            let Line { sign, text, .. } = brief(address, &ignored.change);
            writeln!(out, "    {sign} {text}\n      {style}{}{style:#}", outcome(ignored));
        }
        writeln!(out);
    }
    for advice in &page.answer.advice {
        writeln!(out, "{BOLD}help{BOLD:#}: {}\n", visible(&advice.message));
        for text in advice.suggestion.lines() {
            writeln!(out, "{}", format!("    {}", visible(text)).trim_end());
        }
        writeln!(out);
    }
    page.summary(&catches).iter().for_each(|sentence| writeln!(out, "{sentence}"))
}

fn write_line(out: &mut Writer, Line { sign, depth, text }: &Line) {
    let color = match sign {
        '+' => GREEN,
        '-' => RED,
        _ => YELLOW,
    };
    let weight = if *depth == 0 { BOLD } else { anstyle::Style::new() };
    writeln!(out, "{:indent$}{color}{sign}{color:#} {weight}{text}{weight:#}", "", indent = 4 * depth)
}
