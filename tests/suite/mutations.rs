//! The properties in `targets`, on sound inputs with a few seeded mutations each.

mod targets;

type Target = fn(&[u8]);

const TARGETS: [(&str, Target); 7] = [
    ("syntax", targets::syntax),
    ("evaluator", targets::evaluator),
    ("functions", targets::functions),
    ("rules", targets::rules),
    ("plans", targets::plans),
    ("snapshots", targets::snapshots),
    ("requests", targets::requests),
];

const ROUNDS: usize = 100;

const WORDS: &[&str] = &[
    "null",
    "-1",
    "1e400",
    "[]",
    "{}",
    "\"\"",
    "${",
    "%{",
    "*",
    "...",
    "\\",
    "\n",
    "é",
    "get_env(\"TOKEN\")",
    "<<E\n",
];

/// Replaces, repeats or drops one word of `text`.
fn mutate(text: &str, other: &str, random: &mut fastrand::Rng) -> String {
    let split = |text| str::split_inclusive(text, [' ', ',', '(', '[', '"', '\n']).collect::<Vec<&str>>();
    let (mut words, others) = (split(text), split(other));
    let at = random.usize(..=words.len());
    let end = (at + random.usize(..2)).min(words.len());
    let new = [random.choice(WORDS), random.choice(&others), words.get(at), None][random.usize(..4)].copied();
    words.splice(at..end, new);
    words.concat()
}

#[test]
fn properties_hold_on_mutated_seeds() {
    assert_eq!(TARGETS.map(|(name, _)| name), xtask::seeds::TARGETS);
    for (name, target) in TARGETS {
        let seeds = xtask::seeds::of(name).expect("the seeds");
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..ROUNDS {
            let [seed, other] = [(); 2].map(|()| String::from_utf8_lossy(random.choice(&seeds).expect("a seed")));
            let input = (0..random.usize(1..3)).fold(seed.into_owned(), |text, _| mutate(&text, &other, &mut random));
            assert!(std::panic::catch_unwind(|| target(input.as_bytes())).is_ok(), "{name} fails on {input:?}");
        }
    }
}
