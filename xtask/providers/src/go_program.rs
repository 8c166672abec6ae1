//! The functions of a Go program for Linux on x86-64: their names and files, and what each refers to.
//!
//! Names and files come from the table that Go keeps for stack traces, which stripping leaves in place.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use object::{Architecture, Object, ObjectSection, ObjectSegment, ObjectSymbol};

/// Marks the table of Go 1.20 and later.
const TABLE_MAGIC: u64 = 0xffff_fff1;
const CALL: u8 = 0xe8;
const LOAD_ADDRESS: u8 = 0x8d;
/// The length of a string is loaded within so many bytes of its address.
const LENGTH_DISTANCE: usize = 24;

pub struct Program<'a> {
    pub functions: Vec<Function<'a>>,
    by_address: HashMap<u64, usize>,
    sections: Vec<Section<'a>>,
    /// The address that it gives to the start of its file.
    base: u64,
}

struct Section<'a> {
    address: u64,
    bytes: &'a [u8],
}

pub struct Function<'a> {
    pub name: &'a str,
    pub file: &'a str,
    address: u64,
    code: &'a [u8],
}

impl Function<'_> {
    /// Whether it is the provider's, and not of a library.
    pub fn is_own(&self) -> bool {
        self.name.split('[').next().is_some_and(|it| it.contains("/terraform-provider-"))
    }
}

/// Something that an instruction refers to, and how far into its function that is.
pub struct Reference<'a> {
    pub offset: usize,
    pub target: Target<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Target<'a> {
    /// An index into [`Program::functions`].
    Call(usize),
    FunctionValue(usize),
    /// A string that could be the path of an argument.
    Text(&'a str),
}

impl<'a> Program<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let file = object::File::parse(bytes)?;
        ensure!(file.architecture() == Architecture::X86_64, "it is not built for x86-64");
        let table = [".gopclntab", ".data.rel.ro.gopclntab"].iter().find_map(|name| file.section_by_name(name));
        let table = table.context("it is not written in Go")?.data()?;
        ensure!(number(table, 0, 4) == Some(TABLE_MAGIC), "it is built with a Go older than 1.20");
        let text = file.section_by_name(".text").context("it has no code")?.address();
        let start = file.symbol_by_name("runtime.text").map_or(text, |symbol| symbol.address());

        let loaded = file.sections().filter(|section| section.address() != 0);
        let sections = loaded.filter_map(|it| Some(Section { address: it.address(), bytes: it.data().ok()? }));
        let base = file.segments().map(|segment| segment.address()).min().unwrap_or_default();
        let mut program =
            Self { functions: Vec::new(), by_address: HashMap::new(), sections: sections.collect(), base };
        program.functions = program.read_table(table, start).context("its table of functions is damaged")?;
        program.by_address = program.functions.iter().enumerate().map(|(index, it)| (it.address, index)).collect();
        Ok(program)
    }

    fn read_table(&self, table: &'a [u8], start: u64) -> Option<Vec<Function<'a>>> {
        let header = |word: usize| number(table, 8 + 8 * word, 8).map(|it| it as usize);
        let part = |word: usize| table.get(header(word)?..);
        let (names, units, files, values, entries) = (part(3)?, part(4)?, part(5)?, part(6)?, part(7)?);
        let word = |bytes: &[u8], at: usize| number(bytes, at, 4).map(|it| it as usize);
        let function = |index: usize| {
            let (from, to) = (word(entries, 8 * index)?, word(entries, 8 * index + 8)?);
            let record = entries.get(word(entries, 8 * index + 4)?..)?;
            let file = || {
                let place = word(record, 32)? + first_value(values.get(word(record, 20)?..)?)?;
                terminated(files, word(units, 4 * place)?)
            };
            let address = start + from as u64;
            let code = self.at(address)?.get(..to.checked_sub(from)?)?;
            Some(Function { name: terminated(names, word(record, 4)?)?, file: file().unwrap_or(""), address, code })
        };
        (0..header(0)?).map(function).collect()
    }

    /// The function that starts so far from where the program is mapped.
    pub fn function_at(&self, offset: u64) -> Option<usize> {
        self.by_address.get(&(self.base + offset)).copied()
    }

    fn at(&self, address: u64) -> Option<&'a [u8]> {
        let rest =
            |section: &Section<'a>| section.bytes.get(usize::try_from(address.checked_sub(section.address)?).ok()?..);
        self.sections.iter().filter_map(rest).find(|bytes| !bytes.is_empty())
    }

    /// Looks at every byte as if an instruction began there. One that only seems to rarely hits a function or a name.
    pub fn references(&self, function: &Function) -> Vec<Reference<'a>> {
        let (code, mut found) = (function.code, Vec::new());
        let relative = |at: usize| {
            let distance = i32::from_le_bytes(*code.get(at..)?.first_chunk()?);
            (function.address + at as u64 + 4).checked_add_signed(distance.into())
        };
        for offset in 0..code.len() {
            match code[offset..] {
                [CALL, ..] => {
                    let callee = relative(offset + 1).and_then(|address| self.by_address.get(&address));
                    found.extend(callee.map(|&callee| Reference { offset, target: Target::Call(callee) }));
                }
                // The second byte says that the address is relative to the instruction.
                [LOAD_ADDRESS, mode, ..] if mode & 0xc7 == 0x05 => {
                    let near = &code[offset.saturating_sub(LENGTH_DISTANCE)..code.len().min(offset + LENGTH_DISTANCE)];
                    let targets = relative(offset + 2).map(|address| self.loaded(address, near)).unwrap_or_default();
                    found.extend(targets.into_iter().map(|target| Reference { offset, target }));
                }
                _ => {}
            }
        }
        found
    }

    /// What lies at an address. Strings have no end marker, so each number in the code `near` is tried as a length.
    fn loaded(&self, address: u64, near: &[u8]) -> Vec<Target<'a>> {
        let Some(bytes) = self.at(address) else { return Vec::new() };
        let held = number(bytes, 0, 8).and_then(|address| self.by_address.get(&address));
        if let Some(&function) = self.by_address.get(&address).or(held) {
            return vec![Target::FunctionValue(function)];
        }
        let is_in_path = |byte: &&u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'.' | b'%' | b'#');
        let longest = bytes.iter().take(usize::from(u8::MAX)).take_while(is_in_path).count();
        if longest < 2 {
            return Vec::new();
        }
        let lengths = near.windows(4).filter(|it| it[1..] == [0, 0, 0]).map(|it| usize::from(it[0]));
        let texts = lengths.filter(|length| (2..=longest).contains(length)).map(|length| &bytes[..length]);
        texts.filter_map(|text| str::from_utf8(text).ok()).map(Target::Text).collect()
    }
}

fn number(bytes: &[u8], at: usize, size: usize) -> Option<u64> {
    Some(bytes.get(at..at + size)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

fn terminated(bytes: &[u8], at: usize) -> Option<&str> {
    std::ffi::CStr::from_bytes_until_nul(bytes.get(at..)?).ok()?.to_str().ok()
}

/// The first entry of a table of values by address. It is a zigzag varint, counted from -1.
fn first_value(mut bytes: &[u8]) -> Option<usize> {
    let zigzag = prost::encoding::decode_varint(&mut bytes).ok()?;
    usize::try_from(zigzag / 2).ok()?.checked_sub(1)
}
