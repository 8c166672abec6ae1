//! Where faults go as they are found.

use super::Fault;

/// Faults can be added and read, and not changed. Work whose faults may not count starts a [`Capture`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Sink(Vec<Fault>);

/// The point from which on faults belong to some work.
#[derive(Clone, Copy)]
pub(crate) struct Capture(usize);

impl Sink {
    pub fn push(&mut self, fault: Fault) {
        self.0.push(fault);
    }

    pub fn capture(&self) -> Capture {
        Capture(self.0.len())
    }

    pub fn since(&self, capture: Capture) -> &[Fault] {
        self.0.get(capture.0..).unwrap_or_default()
    }

    /// Takes out what was added since `capture`. Its owner puts back those that stand.
    #[inline]
    pub fn take(&mut self, capture: Capture) -> Vec<Fault> {
        if capture.0 < self.0.len() { self.0.drain(capture.0..).collect() } else { Vec::new() }
    }

    /// Takes out what was added since `capture`, and puts back what `judge` makes of each.
    #[inline]
    pub fn settle(&mut self, capture: Capture, judge: impl FnMut(Fault) -> Option<Fault>) {
        let captured = self.take(capture);
        self.0.extend(captured.into_iter().filter_map(judge));
    }

    pub fn into_vec(self) -> Vec<Fault> {
        self.0
    }
}

impl std::ops::Deref for Sink {
    type Target = [Fault];

    fn deref(&self) -> &[Fault] {
        &self.0
    }
}

impl Extend<Fault> for Sink {
    fn extend<I: IntoIterator<Item = Fault>>(&mut self, faults: I) {
        self.0.extend(faults);
    }
}

impl FromIterator<Fault> for Sink {
    fn from_iter<I: IntoIterator<Item = Fault>>(faults: I) -> Self {
        Self(faults.into_iter().collect())
    }
}

impl IntoIterator for Sink {
    type Item = Fault;
    type IntoIter = std::vec::IntoIter<Fault>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Sink {
    type Item = &'a Fault;
    type IntoIter = std::slice::Iter<'a, Fault>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}
