//! Version numbers, and the stretches of them that a pin or a constraint allows.

use std::fmt;

/// A release. A part that is [`LAST`] stands for the newest of its series.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version([u16; 3]);

const LAST: u16 = u16::MAX;

impl Version {
    pub const fn new(major: u16, minor: u16, patch: u16) -> Self {
        Self([major, minor, patch])
    }

    pub const fn last_of(major: u16, minor: u16) -> Self {
        Self([major, minor, LAST])
    }

    /// The release before this one.
    pub const fn previous(self) -> Self {
        Self(match self.0 {
            [major, 0, 0] => [major.saturating_sub(1), LAST, LAST],
            [major, minor, 0] => [major, minor - 1, LAST],
            [major, minor, patch] => [major, minor, patch - 1],
        })
    }

    /// The last release that shares the first `parts` numbers.
    fn end_of_series(mut self, parts: usize) -> Self {
        self.0.iter_mut().skip(parts).for_each(|part| *part = LAST);
        self
    }

    /// The version, and how many of its numbers are written. A prerelease counts as its release.
    fn parse(text: &str) -> Option<(Self, usize)> {
        let numbers = text.trim().trim_start_matches('v').split(['-', '+']).next()?;
        let (mut parts, mut written) = ([0; 3], 0);
        for number in numbers.split('.') {
            *parts.get_mut(written)? = number.parse().ok().filter(|number| *number != LAST)?;
            written += 1;
        }
        Some((Self(parts), written))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [major, LAST, _] => write!(f, "{major}.x"),
            [major, minor, LAST] => write!(f, "{major}.{minor}"),
            [major, minor, patch] => write!(f, "{major}.{minor}.{patch}"),
        }
    }
}

/// The releases from one to another, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Releases {
    pub oldest: Version,
    pub newest: Version,
}

impl Releases {
    pub const ALL: Self = Self { oldest: Version([0; 3]), newest: Version([LAST; 3]) };
    pub const NONE: Self = Self { oldest: Self::ALL.newest, newest: Self::ALL.oldest };

    pub const fn since(major: u16, minor: u16, patch: u16) -> Self {
        Self { oldest: Version::new(major, minor, patch), ..Self::ALL }
    }

    pub const fn before(major: u16, minor: u16, patch: u16) -> Self {
        Self { newest: Version::new(major, minor, patch).previous(), ..Self::ALL }
    }

    /// One release such as `1.11.5`, or a series such as `1.11`.
    pub fn of_pin(text: &str) -> Option<Self> {
        Version::parse(text).map(|(oldest, written)| Self { oldest, newest: oldest.end_of_series(written) })
    }

    /// From the oldest to the newest release that a constraint such as `>= 1.2, < 2` allows.
    pub fn of_constraint(text: &str) -> Option<Self> {
        text.split(',').map(str::trim).try_fold(Self::ALL, |allowed, bound| {
            let number = bound.trim_start_matches(['<', '>', '=', '!', '~']);
            let (version, written) = Version::parse(number)?;
            let [major, minor, patch] = version.0;
            Some(allowed.overlap(match &bound[..bound.len() - number.len()] {
                "" | "=" => Self { oldest: version, newest: version },
                "!=" => Self::ALL,
                ">=" => Self::since(major, minor, patch),
                ">" => Self::since(major, minor, patch + 1),
                "<=" => Self { newest: version, ..Self::ALL },
                "<" => Self::before(major, minor, patch),
                "~>" => Self { oldest: version, newest: version.end_of_series(written - 1) },
                _ => return None,
            }))
        })
    }

    pub fn overlap(self, other: Self) -> Self {
        Self { oldest: self.oldest.max(other.oldest), newest: self.newest.min(other.newest) }
    }

    pub fn is_empty(self) -> bool {
        self.oldest > self.newest
    }

    pub fn contains(self, version: Version) -> bool {
        (self.oldest..=self.newest).contains(&version)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(releases: Option<Releases>) -> Option<String> {
        releases.map(|it| format!("{} {}", it.oldest, it.newest))
    }

    #[test]
    fn reads_pins() {
        for (text, expected) in [("1.11.5", "1.11.5 1.11.5"), ("v0.85", "0.85.0 0.85"), ("1.16.0-rc2", "1.16.0 1.16.0")]
        {
            assert_eq!(ends(Releases::of_pin(text)).as_deref(), Some(expected));
        }
        for text in ["", "latest", "latest:^1.5", "1.2.3.4", "1..2", "65535", "system"] {
            assert_eq!(Releases::of_pin(text), None, "{text}");
        }
    }

    #[test]
    fn reads_constraints() {
        for (text, expected) in [
            (">= 1.2, < 1.9", "1.2.0 1.8"),
            ("~> 1.5.2", "1.5.2 1.5"),
            ("~>1.5, != 1.6.0", "1.5.0 1.x"),
            ("> 0.50.1,<1", "0.50.2 0.x"),
            ("= 1.7", "1.7.0 1.7.0"),
        ] {
            assert_eq!(ends(Releases::of_constraint(text)).as_deref(), Some(expected), "{text}");
        }
        assert_eq!(Releases::of_constraint("=> 1"), None);
    }
}
