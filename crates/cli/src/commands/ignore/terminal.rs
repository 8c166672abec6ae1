//! The answer on a terminal.

use std::io;

use gruntle::api::OnApply;

use super::page::{Line, Page, brief, outcome};
use crate::output::{BOLD, DIM, GREEN, Output, RED, YELLOW, visible};

pub fn print(out: &mut Output, page: &Page) -> io::Result<()> {
    if !page.has_plan() {
        return Ok(());
    }
    for paragraph in page.remaining() {
        paragraph.iter().try_for_each(|line| print_line(out, line))?;
        writeln!(out)?;
    }
    let catches = page.catches();
    for catch in &catches {
        writeln!(out, "{BOLD}ignore {}{BOLD:#}  {DIM}{}{DIM:#}", catch.title(), catch.tally())?;
        for (address, ignored) in &catch.changes {
            let style = if ignored.apply == Some(OnApply::Reverted) { RED.bold() } else { DIM };
            let Line { sign, text, .. } = brief(address, &ignored.change);
            writeln!(out, "    {sign} {text}\n      {style}{}{style:#}", outcome(ignored))?;
        }
        writeln!(out)?;
    }
    for advice in &page.answer.advice {
        writeln!(out, "{BOLD}help{BOLD:#}: {}\n", visible(&advice.message))?;
        for text in advice.suggestion.lines() {
            writeln!(out, "{}", format!("    {}", visible(text)).trim_end())?;
        }
        writeln!(out)?;
    }
    page.summary(&catches).iter().try_for_each(|sentence| writeln!(out, "{sentence}"))
}

fn print_line(out: &mut Output, Line { sign, depth, text }: &Line) -> io::Result<()> {
    let color = match sign {
        '+' => GREEN,
        '-' => RED,
        _ => YELLOW,
    };
    let weight = if *depth == 0 { BOLD } else { anstyle::Style::new() };
    writeln!(out, "{:indent$}{color}{sign}{color:#} {weight}{text}{weight:#}", "", indent = 4 * depth)
}
