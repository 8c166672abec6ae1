//! Points in time, in the three spellings that the tools read.

use std::fmt;

const NANOS_IN_A_SECOND: i128 = 1_000_000_000;
const SECONDS_IN_A_DAY: i64 = 86_400;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    Rfc3339,
    /// Also a one-digit hour, a decimal comma and an offset of a whole day.
    Go,
    /// Also one-digit fields, a date alone, a small `t`, and a space before a time that has no zone.
    Yaml,
}

/// A time on the wall clock of a zone.
#[derive(Clone, Copy, Default)]
pub(super) struct Timestamp {
    pub year: i64,
    pub month: i64,
    pub day: i64,
    pub hour: i64,
    pub minute: i64,
    pub second: i64,
    nanos: i64,
    /// Minutes east of UTC.
    pub offset: i64,
}

struct Reader<'a>(&'a str);

impl Reader<'_> {
    fn take(&mut self, options: &[char]) -> bool {
        self.0.strip_prefix(options).map(|rest| self.0 = rest).is_some()
    }

    fn digits(&mut self, most: usize) -> &str {
        let (digits, rest) = self.0.split_at(self.0.bytes().take(most).take_while(u8::is_ascii_digit).count());
        self.0 = rest;
        digits
    }

    /// Two digits, or one if `short` allows it, that are at most `highest`.
    fn field(&mut self, short: bool, highest: i64) -> Option<i64> {
        let digits = self.digits(2);
        digits.parse().ok().filter(|value| (short || digits.len() == 2) && *value <= highest)
    }

    fn field_after(&mut self, separator: char, short: bool, highest: i64) -> Option<i64> {
        self.take(&[separator]).then(|| self.field(short, highest))?
    }
}

/// Days from 1 March of the year 0, which puts each leap day at the end of its year.
fn day_number(year: i64, month: i64, day: i64) -> i64 {
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    365 * year + year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400) + (153 * month + 2) / 5 + day - 1
}

impl Timestamp {
    pub fn parse(text: &str, spelling: Spelling) -> Option<Self> {
        let (is_yaml, is_lenient) = (spelling == Spelling::Yaml, spelling != Spelling::Rfc3339);
        let mut reader = Reader(text);
        let year = reader.field(false, 99)? * 100 + reader.field(false, 99)?;
        let (month, day) = (reader.field_after('-', is_yaml, 12)?, reader.field_after('-', is_yaml, 31)?);
        if month == 0 || day == 0 || day_number(year, month, day) >= day_number(year, month + 1, 1) {
            return None;
        }
        let mut time = Self { year, month, day, ..Self::default() };
        if is_yaml && reader.0.is_empty() {
            return Some(time);
        }
        let has_zone = reader.take(if is_yaml { &['T', 't'] } else { &['T'] });
        if !has_zone {
            reader.0 = reader.0.strip_prefix(' ').filter(|_| is_yaml)?.trim_start_matches(' ');
        }
        time.hour = reader.field(is_lenient, 23)?;
        (time.minute, time.second) = (reader.field_after(':', is_yaml, 59)?, reader.field_after(':', is_yaml, 59)?);
        if reader.take(if is_lenient { &['.', ','] } else { &['.'] }) {
            let digits = Some(reader.digits(usize::MAX)).filter(|digits| !digits.is_empty())?;
            time.nanos = format!("{digits:0<9.9}").parse().ok()?;
        }
        if has_zone && !reader.take(&['Z']) {
            let sign = if reader.0.starts_with('-') { -1 } else { 1 };
            let slack = i64::from(is_lenient);
            let hours = reader.take(&['+', '-']).then(|| reader.field(false, 23 + slack))??;
            time.offset = sign * (hours * 60 + reader.field_after(':', false, 59 + slack)?);
        }
        reader.0.is_empty().then_some(time)
    }

    /// 0 for Sunday.
    pub fn weekday(&self) -> usize {
        (day_number(self.year, self.month, self.day) + 3).rem_euclid(7) as usize
    }

    /// Nanoseconds since a fixed moment.
    pub fn instant(&self) -> i128 {
        let day = day_number(self.year, self.month, self.day);
        let seconds = day * SECONDS_IN_A_DAY + (self.hour * 60 + self.minute - self.offset) * 60 + self.second;
        i128::from(seconds) * NANOS_IN_A_SECOND + i128::from(self.nanos)
    }

    pub fn plus(&self, nanos: i64) -> Self {
        let local = Self { offset: 0, ..*self }.instant() + i128::from(nanos);
        let seconds = local.div_euclid(NANOS_IN_A_SECOND) as i64;
        let (number, clock) = (seconds.div_euclid(SECONDS_IN_A_DAY), seconds.rem_euclid(SECONDS_IN_A_DAY));
        let mut year = number.div_euclid(365) + 2;
        while day_number(year, 1, 1) > number {
            year -= 1;
        }
        let month = (1..=12).rev().find(|month| day_number(year, *month, 1) <= number).unwrap_or(1);
        Self {
            year,
            month,
            day: number - day_number(year, month, 1) + 1,
            hour: clock / 3600,
            minute: clock / 60 % 60,
            second: clock % 60,
            nanos: local.rem_euclid(NANOS_IN_A_SECOND) as i64,
            offset: self.offset,
        }
    }

    /// The offset as `+05:30`, with `separator` for the colon.
    pub fn zone(&self, separator: &str) -> String {
        let (sign, minutes) = (if self.offset < 0 { '-' } else { '+' }, self.offset.abs());
        format!("{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60)
    }
}

/// RFC 3339, to the second.
impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { year, month, day, hour, minute, second, .. } = *self;
        let (era, year) = (if year < 0 { "-" } else { "" }, year.abs());
        let zone = if self.offset == 0 { "Z".to_owned() } else { self.zone(":") };
        write!(f, "{era}{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{zone}")
    }
}
