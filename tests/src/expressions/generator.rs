//! Random expressions that are mostly well typed.

use fastrand::Rng;

use super::grammar::RULES;

/// `count` expressions, the same for each `seed`. With a `planted` string expression, each holds it at least once.
pub fn generate(seed: u64, count: usize, planted: Option<&str>) -> Vec<String> {
    let mut generator = Generator { rng: Rng::with_seed(seed), planted };
    let expressions = std::iter::repeat_with(|| {
        let depth = generator.rng.u32(1..=3);
        generator.expand('A', depth)
    });
    expressions.filter(|expr| planted.is_none_or(|planted| expr.contains(planted))).take(count).collect()
}

struct Generator<'a> {
    rng: Rng,
    planted: Option<&'a str>,
}

impl Generator<'_> {
    fn expand(&mut self, mut kind: char, depth: u32) -> String {
        if kind.is_ascii_uppercase() && self.rng.u32(..40) == 0 {
            kind = 'A';
        }
        if let Some(planted) = self.planted.filter(|_| kind == 'S' && self.rng.u32(..3) == 0) {
            return planted.to_owned();
        }
        let rule = RULES.iter().find(|rule| rule.kind == kind).unwrap_or_else(|| panic!("no rule for {kind}"));
        let is_leaf = depth == 0 || rule.compound.is_empty() || (kind != 'A' && self.rng.u32(..5) == 0);
        let choices: Vec<&str> = if is_leaf { rule.simple } else { rule.compound }.split('¦').map(str::trim).collect();
        let mut pieces = choices[self.rng.usize(..choices.len())].split('§');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        // Choosing a kind is no level of its own.
        let below = if kind == 'A' { depth } else { depth.saturating_sub(1) };
        for piece in pieces {
            let mut rest = piece.chars();
            let inner = rest.next().expect("a kind follows each §");
            text += &self.expand(inner, if inner == 'A' { depth.saturating_sub(1) } else { below });
            text += rest.as_str();
        }
        text
    }
}
