//! The manual is true: its commands run and print what it shows, its links lead somewhere, and every code is in it.

use std::fs;
use std::path::PathBuf;

use gruntle::api::CodesRequest;
use gruntle::{Engine, MemoryVfs, Setup, Severity};
use gruntle_tests::{Run, Tree, gruntle_binary, repository};

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let all = docs.chain(["README.md", "CONTRIBUTING.md"].map(|name| repository().join(name)));
    all.filter(|page| page.extension().is_some_and(|extension| extension == "md"))
        .map(|page| (page.clone(), fs::read_to_string(page).unwrap()))
        .collect()
}

/// Each command of a page's `console` blocks, with the output shown for it.
fn transcripts(page: &str) -> Vec<(&str, String)> {
    let mut found: Vec<(&str, String)> = Vec::new();
    for line in page.split("```console\n").skip(1).flat_map(|rest| rest.split("\n```\n").next().unwrap().lines()) {
        match line.strip_prefix("$ ") {
            Some(command) => found.push((command, String::new())),
            None => found.last_mut().unwrap().1 += &format!("{line}\n"),
        }
    }
    found
}

fn trimmed(text: &str) -> String {
    text.trim_end().lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

#[test]
fn commands_print_what_the_pages_show() {
    let path = format!("{}:{}", gruntle_binary().parent().unwrap().display(), std::env::var("PATH").unwrap());
    let (mut commands, mut wrong) = (0, Vec::new());
    for (page, text) in pages().iter().filter(|(_, text)| text.contains("```console")) {
        // A page may edit the examples, so each gets its own repository of them.
        let tree = Tree::empty();
        xtask::files::copy_tree(&repository().join("examples"), &tree.path().join("examples")).unwrap();
        tree.commit();
        for (command, shown) in transcripts(text) {
            let done =
                Run::program("env", &["-i", &format!("PATH={path}"), "sh", "-c", command]).dir(tree.path()).run();
            let agrees =
                if shown.trim().is_empty() { done.code == 0 } else { trimmed(&done.stdout) == trimmed(&shown) };
            if !agrees {
                wrong.push(format!(
                    "{}: `{command}` exits {} and prints\n{}{}",
                    page.display(),
                    done.code,
                    done.stdout,
                    done.stderr
                ));
            }
            commands += 1;
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(commands > 10, "only {commands} commands were found");
}

#[test]
fn links_lead_to_files() {
    for (page, text) in pages() {
        let prose: String = text.split("```").step_by(2).collect();
        for link in prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
            .filter(|link| !link.contains("://"))
        {
            assert!(page.parent().unwrap().join(link).exists(), "{} links to {link}", page.display());
        }
    }
}

/// `GRUNTLE_RECORD=1` rewrites the page.
#[test]
fn the_findings_page_explains_every_code() {
    let mut page = String::from(
        "# Findings\n\nEvery diagnostic has one of these codes, and `gruntle help CODE` prints its entry. The severity is the \
         usual one;\n[the project file](project-file.md) can change it, or allow a finding.\n",
    );
    for (code, help) in Engine::new(MemoryVfs::new(), Setup::default()).codes(&CodesRequest::default()).codes {
        let severity = if help.severity == Severity::Error { "Error" } else { "Warning" };
        page += &format!("\n## {code}\n\n{severity}: {}.\n\n{}\n", help.summary, help.explanation);
    }
    let file = repository().join("docs/findings.md");
    if std::env::var_os("GRUNTLE_RECORD").is_some() {
        fs::write(&file, &page).unwrap();
    }
    assert!(
        fs::read_to_string(file).unwrap() == page,
        "docs/findings.md is out of date: run this test with GRUNTLE_RECORD=1"
    );
}
