//! The memory of a Go program that we started, and the maps in it.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, Result};
use xtask::files;

/// A larger map is no schema.
const MOST_ENTRIES: u64 = 896;
const LONGEST_KEY: u64 = 128;

pub struct Memory {
    /// In the order of their addresses.
    regions: Vec<Region>,
    /// Where the start of the program's file is mapped.
    pub base: u64,
}

struct Region {
    address: u64,
    bytes: Vec<u8>,
    is_anonymous: bool,
}

impl Memory {
    pub fn of_child(id: u32) -> Result<Self> {
        let memory = File::open(format!("/proc/{id}/mem"))?;
        let mut regions = Vec::new();
        for line in files::read(Path::new(&format!("/proc/{id}/maps")))?.lines() {
            let fields: Vec<&str> = line.split_whitespace().collect();
            let (from, to) = fields[0].split_once('-').context("a region has no range")?;
            let (address, end) = (u64::from_str_radix(from, 16)?, u64::from_str_radix(to, 16)?);
            let name = fields.get(5).unwrap_or(&"[anon");
            let is_anonymous = name.starts_with("[anon");
            if fields[1].starts_with('r') && (is_anonymous || name.starts_with('/')) {
                let mut bytes = vec![0; usize::try_from(end - address)?];
                memory.read_exact_at(&mut bytes, address).with_context(|| format!("cannot read {line}"))?;
                regions.push(Region { address, bytes, is_anonymous });
            }
        }
        let base = regions.iter().find(|region| !region.is_anonymous).context("no program is mapped")?.address;
        Ok(Self { regions, base })
    }

    pub fn bytes(&self, address: u64, length: u64) -> Option<&[u8]> {
        let region = &self.regions[self.regions.partition_point(|it| it.address <= address).checked_sub(1)?];
        region.bytes.get((address - region.address) as usize..)?.get(..length as usize)
    }

    pub fn word(&self, address: u64) -> Option<u64> {
        Some(u64::from_le_bytes(*self.bytes(address, 8)?.first_chunk()?))
    }

    /// Every address in the heap that may be the header of a map.
    pub fn possible_maps(&self) -> Vec<u64> {
        let mut found = Vec::new();
        for region in self.regions.iter().filter(|region| region.is_anonymous) {
            for (index, pair) in region.bytes.as_chunks::<16>().0.iter().enumerate() {
                // The count is followed by a random seed.
                if matches!(pair, [_, 0..4, 0, 0, 0, 0, 0, 0, ..]) && !matches!(pair, [0, 0, ..] | [.., 0, 0, 0, 0]) {
                    found.push(region.address + 16 * index as u64);
                }
            }
        }
        found
    }

    /// The entries of a map from strings to pointers, in key order. None if there is no such map at `header`.
    pub fn map(&self, header: u64) -> Option<Vec<(&str, u64)>> {
        let count = self.word(header).filter(|count| *count <= MOST_ENTRIES)? as usize;
        let is_whole = |entries: &Vec<_>| entries.len() == count;
        let mut entries =
            self.in_groups(header).filter(is_whole).or_else(|| self.in_buckets(header).filter(is_whole))?;
        entries.sort_unstable();
        Some(entries)
    }

    /// From Go 1.24 on, a map is one group or a table of them. A group has eight control bytes and eight entries.
    fn in_groups(&self, header: u64) -> Option<Vec<(&str, u64)>> {
        const ENTRY_SIZE: u64 = 24;
        const VACANT: u8 = 0x80;
        let directory = self.word(header + 16)?;
        let (first, last_index) = match self.word(header + 24)? {
            0 => (directory, 0),
            1 => {
                let table = self.word(directory)?;
                (self.word(table.checked_add(16)?)?, self.word(table + 24).filter(|it| *it < MOST_ENTRIES)?)
            }
            _ => return None,
        };
        let mut entries = Vec::new();
        for group in (0..=last_index).map(|index| first + index * (8 + 8 * ENTRY_SIZE)) {
            for (_, place) in self.bytes(group, 8)?.iter().zip(0..).filter(|(control, _)| **control < VACANT) {
                let entry = group + 8 + place * ENTRY_SIZE;
                entries.push((self.key(entry)?, self.word(entry + 16)?));
            }
        }
        Some(entries)
    }

    /// Before that it is an array of buckets, and one of half the size while it grows. A bucket has eight bytes of
    /// hashes, eight keys, eight values and the address of the bucket that takes its overflow.
    fn in_buckets(&self, header: u64) -> Option<Vec<(&str, u64)>> {
        const VALUES: u64 = 8 + 8 * 16;
        const OVERFLOW: u64 = VALUES + 8 * 8;
        const LEAST_HASH: u8 = 5;
        let count = 1_u64 << self.bytes(header + 9, 1)?.first().filter(|power| **power < 8)?;
        let mut entries = Vec::new();
        for (first, count) in [(self.word(header + 16)?, count), (self.word(header + 24)?, count / 2)] {
            for mut bucket in (0..count).filter(|_| first != 0).map(|index| first + index * (OVERFLOW + 8)) {
                // What only looks like a map may lead in a circle.
                for _ in 0..8 {
                    for (_, place) in self.bytes(bucket, 8)?.iter().zip(0..).filter(|(hash, _)| **hash >= LEAST_HASH) {
                        entries.push((self.key(bucket + 8 + 16 * place)?, self.word(bucket + VALUES + 8 * place)?));
                    }
                    let Some(next @ 1..) = self.word(bucket + OVERFLOW) else { break };
                    bucket = next;
                }
            }
        }
        Some(entries)
    }

    fn key(&self, address: u64) -> Option<&str> {
        let length = self.word(address + 8).filter(|length| *length <= LONGEST_KEY)?;
        str::from_utf8(self.bytes(self.word(address)?, length)?).ok()
    }
}
