//! A module's functions, and writing it again with them in another order.

use std::convert::Infallible;

use anyhow::Result;
use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection};
use wasmparser::{FuncType, Operator, Parser, Payload, TypeRef, ValType};

pub struct Module<'a> {
    bytes: &'a [u8],
    pub types: Vec<FuncType>,
    /// How many functions are imported. The indexes of the others follow theirs.
    pub imported: usize,
    pub functions: Vec<Function<'a>>,
}

pub struct Function<'a> {
    pub type_index: u32,
    pub params: usize,
    /// The parameters come first.
    pub locals: Vec<ValType>,
    pub code: Vec<Operator<'a>>,
}

impl<'a> Module<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut module = Self { bytes, types: Vec::new(), imported: 0, functions: Vec::new() };
        let mut declared = Vec::new();
        for payload in Parser::new(0).parse_all(bytes) {
            match payload? {
                Payload::TypeSection(types) => {
                    module.types = types.into_iter_err_on_gc_types().collect::<Result<_, _>>()?;
                }
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        module.imported += usize::from(matches!(import?.ty, TypeRef::Func(_)));
                    }
                }
                Payload::FunctionSection(types) => declared = types.into_iter().collect::<Result<_, _>>()?,
                Payload::CodeSectionEntry(body) => {
                    let type_index = declared[module.functions.len()];
                    let params = module.types[type_index as usize].params();
                    let mut locals = params.to_vec();
                    for group in body.get_locals_reader()? {
                        let (count, kind) = group?;
                        locals.extend((0..count).map(|_| kind));
                    }
                    let code = body.get_operators_reader()?.into_iter().collect::<Result<_, _>>()?;
                    module.functions.push(Function { type_index, params: params.len(), locals, code });
                }
                _ => {}
            }
        }
        Ok(module)
    }

    /// `order` holds each place in `functions` once.
    pub fn write(&self, order: &[usize]) -> Result<Vec<u8>> {
        let mut written = wasm_encoder::Module::new();
        self.writer(order).parse_core_module(&mut written, Parser::new(0), self.bytes)?;
        Ok(written.finish())
    }

    pub fn writer<'m>(&'m self, order: &'m [usize]) -> Writer<'m> {
        let mut indexes: Vec<u32> = (0..(self.imported + order.len()) as u32).collect();
        for (new, old) in order.iter().enumerate() {
            indexes[self.imported + old] = (self.imported + new) as u32;
        }
        Writer { functions: &self.functions, order, indexes }
    }
}

pub struct Writer<'m> {
    functions: &'m [Function<'m>],
    order: &'m [usize],
    /// The new index of each function.
    indexes: Vec<u32>,
}

impl Writer<'_> {
    pub fn body(&mut self, function: &Function) -> Result<wasm_encoder::Function, Error> {
        let locals = self.val_types(function.locals[function.params..].to_vec())?;
        let mut body = wasm_encoder::Function::new_with_locals_types(locals);
        for operator in &function.code {
            body.instruction(&self.instruction(operator.clone())?);
        }
        Ok(body)
    }
}

impl Reencode for Writer<'_> {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Result<u32, Error> {
        Ok(self.indexes[old as usize])
    }

    /// An alignment is only a hint, so all get the same.
    fn mem_arg(&mut self, arg: wasmparser::MemArg) -> Result<wasm_encoder::MemArg, Error> {
        Ok(wasm_encoder::MemArg { offset: arg.offset, align: 0, memory_index: arg.memory })
    }

    fn parse_function_section(
        &mut self,
        section: &mut FunctionSection,
        _: wasmparser::FunctionSectionReader,
    ) -> Result<(), Error> {
        for &at in self.order {
            section.function(self.functions[at].type_index);
        }
        Ok(())
    }

    fn parse_code_section(&mut self, section: &mut CodeSection, _: wasmparser::CodeSectionReader) -> Result<(), Error> {
        for &at in self.order {
            section.function(&self.body(&self.functions[at])?);
        }
        Ok(())
    }
}
