//! How the Rust types in a function's signature describe its parameters and its result.

use std::sync::LazyLock;

use crate::diagnostic::{Result, codes, fault};
use crate::value::{Data, Number, Str, Type, Value};

/// A type that a constant table can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Any,
    Bool,
    Number,
    String,
    List,
    Set,
    Bools,
    Strings,
}

impl Kind {
    pub fn ty(self) -> &'static Type {
        static TYPES: LazyLock<[Type; 8]> = LazyLock::new(|| {
            let (list, set) = (Type::list(Type::Any), Type::set(Type::Any));
            let (bools, strings) = (Type::list(Type::Bool), Type::list(Type::String));
            [Type::Any, Type::Bool, Type::Number, Type::String, list, set, bools, strings]
        });
        &TYPES[self as usize]
    }

    /// Whether `value` plainly needs no conversion, as most arguments do not.
    pub fn fits(self, value: &Value) -> bool {
        matches!(
            (self, value.data()),
            (Self::Any, _) | (Self::String, Data::String(_)) | (Self::Number, Data::Number(_))
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arity {
    One,
    Optional,
    Rest,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Param {
    pub kind: Kind,
    pub arity: Arity,
    pub nullable: bool,
}

const fn one(kind: Kind) -> Param {
    Param { kind, arity: Arity::One, nullable: false }
}

/// A parameter of a built-in function.
pub(super) trait Argument<'a>: Sized {
    const PARAM: Param;

    /// Reads a value that has been converted as `PARAM` asks.
    fn read(value: &'a Value) -> Result<Self>;

    /// Takes this parameter's share from the front of `args`.
    fn take(args: &mut &'a [Value]) -> Result<Self> {
        Self::read(args.split_off_first().unwrap_or(&NULL))
    }
}

static NULL: Value = Value::NULL;

fn required<T>(found: Option<T>, what: &str) -> Result<T> {
    found.ok_or_else(|| fault!(codes::FUNCTION_FAILED, "{what} is required"))
}

impl<'a> Argument<'a> for &'a Value {
    const PARAM: Param = one(Kind::Any);

    fn read(value: &'a Value) -> Result<Self> {
        Ok(value)
    }
}

impl<'a> Argument<'a> for &'a Str {
    const PARAM: Param = one(Kind::String);

    fn read(value: &'a Value) -> Result<Self> {
        required(value.as_str(), "a string")
    }
}

impl<'a> Argument<'a> for &'a str {
    const PARAM: Param = one(Kind::String);

    fn read(value: &'a Value) -> Result<Self> {
        required(value.as_text(), "a string")
    }
}

impl<'a> Argument<'a> for &'a Number {
    const PARAM: Param = one(Kind::Number);

    fn read(value: &'a Value) -> Result<Self> {
        required(value.as_number(), "a number")
    }
}

impl Argument<'_> for i64 {
    const PARAM: Param = one(Kind::Number);

    fn read(value: &Value) -> Result<Self> {
        required(value.as_i64(), "a whole number of at most 64 bits")
    }
}

macro_rules! converted {
    ($($(#[$doc:meta])* $name:ident = $param:expr;)+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub(super) struct $name<'a>(pub &'a Value);

        impl<'a> Argument<'a> for $name<'a> {
            const PARAM: Param = $param;

            fn read(value: &'a Value) -> Result<Self> {
                Ok(Self(value))
            }
        }

        impl std::ops::Deref for $name<'_> {
            type Target = Value;

            fn deref(&self) -> &Value {
                self.0
            }
        }
    )+};
}

converted! {
    /// Any value, null included.
    Nullable = Param { nullable: true, ..one(Kind::Any) };
    /// A string, for a function that takes unknown ones too.
    Text = one(Kind::String);
    /// A list of any one type.
    List = one(Kind::List);
    /// A set of any one type.
    Set = one(Kind::Set);
    /// A list of bools.
    Bools = one(Kind::Bools);
    /// A list of strings.
    Strings = one(Kind::Strings);
}

impl<'a, T: Argument<'a>> Argument<'a> for Option<T> {
    const PARAM: Param = Param { arity: Arity::Optional, ..T::PARAM };

    fn read(value: &'a Value) -> Result<Self> {
        T::read(value).map(Some)
    }

    fn take(args: &mut &'a [Value]) -> Result<Self> {
        args.split_off_first().map_or(Ok(None), Self::read)
    }
}

/// All remaining arguments, each converted as a `T` is.
pub(super) struct Rest<'a, T>(pub &'a [Value], pub std::marker::PhantomData<T>);

impl<'a, T: Argument<'a>> Rest<'a, T> {
    pub fn iter(&self) -> impl Iterator<Item = Result<T>> {
        self.0.iter().map(T::read)
    }
}

impl<'a, T: Argument<'a>> Argument<'a> for Rest<'a, T> {
    const PARAM: Param = Param { arity: Arity::Rest, ..T::PARAM };

    fn read(value: &'a Value) -> Result<Self> {
        Self::take(&mut std::slice::from_ref(value))
    }

    fn take(args: &mut &'a [Value]) -> Result<Self> {
        Ok(Self(std::mem::take(args), std::marker::PhantomData))
    }
}

/// What a built-in function may return.
pub(super) trait Outcome {
    fn into_result(self) -> Result<Value>;
}

impl<T: Into<Value>> Outcome for T {
    fn into_result(self) -> Result<Value> {
        Ok(self.into())
    }
}

impl<T: Into<Value>> Outcome for Result<T> {
    fn into_result(self) -> Result<Value> {
        self.map(Into::into)
    }
}

/// A row of a function table: `function!(upper(&str) -> String)`, where the result is a [`Kind`]. A first parameter
/// `cx` passes the context, and `"name" = body(..)` gives a name that the Rust function does not have.
macro_rules! function {
    ($body:ident $params:tt -> $returns:ident) => { function!(@named stringify!($body), $body $params -> $returns) };
    ($name:literal = $body:ident $params:tt -> $returns:ident) => { function!(@named $name, $body $params -> $returns) };
    (@named $name:expr, $body:ident(cx $(, $param:ty)*) -> $returns:ident) => {
        function!(@row $name, $returns, cx, $body(cx), $($param),*)
    };
    (@named $name:expr, $body:ident($($param:ty),*) -> $returns:ident) => {
        function!(@row $name, $returns, _cx, $body(), $($param),*)
    };
    (@row $name:expr, $returns:ident, $cx:ident, $body:ident($($first:ident)?), $($param:ty),*) => {{
        use $crate::functions::signature::*;
        $crate::functions::Function::new($name, &[$(<$param as Argument>::PARAM),*], Kind::$returns, |$cx, mut _args| {
            $body($($first,)? $(<$param as Argument>::take(&mut _args)?),*).into_result()
        })
    }};
}

/// Returns early because the real tool rejects these arguments too.
macro_rules! reject {
    ($($message:tt)+) => { return Err($crate::functions::signature::rejection!($($message)+)) };
}

macro_rules! rejection {
    ($($message:tt)+) => { $crate::diagnostic::fault!($crate::diagnostic::codes::FUNCTION_FAILED, $($message)+) };
}

pub(super) use function;
pub(super) use reject;
pub(super) use rejection;
