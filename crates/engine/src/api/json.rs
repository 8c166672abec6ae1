//! Operations as JSON text.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

/// A request that is not well formed. Faults in the evaluated files are never this: they are diagnostics.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RequestError(String);

impl fmt::Display for RequestError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for RequestError {}

impl RequestError {
    pub(super) fn new(cause: impl fmt::Display) -> Self {
        Self(format!("invalid request: {cause}"))
    }
}

/// A request with its operation taken out. Serde's own tagging would round the numbers in it.
pub(super) struct Envelope {
    pub operation: String,
    fields: String,
}

impl Envelope {
    pub fn open(request: &str) -> Result<Self, RequestError> {
        let mut fields: BTreeMap<String, &RawValue> = serde_json::from_str(request).map_err(RequestError::new)?;
        let operation = fields.remove("operation").and_then(|name| serde_json::from_str(name.get()).ok());
        let operation = operation.ok_or_else(|| RequestError::new("it needs an `operation`, as a string"))?;
        Ok(Self { operation, fields: serde_json::to_string(&fields).map_err(RequestError::new)? })
    }

    /// Never inlined, so that a WebAssembly engine compiles only the operations that are used.
    #[inline(never)]
    pub fn answer<Request: DeserializeOwned, Answer: Serialize>(
        &self,
        operation: impl FnOnce(&Request) -> Answer,
    ) -> Result<String, RequestError> {
        let request = serde_json::from_str(&self.fields).map_err(RequestError::new)?;
        serde_json::to_string(&operation(&request)).map_err(RequestError::new)
    }
}

/// Declares the operations, each of which is a method of the engine.
macro_rules! operations {
    ($($name:ident($request:ty) -> $answer:ty;)*) => {
        impl Engine {
            /// Answers a request such as `{"operation": "check"}` with JSON text. Its other fields are those of
            /// the operation's request type, and unknown ones are refused.
            pub fn call(&mut self, request: &str) -> Result<String, RequestError> {
                self.alone(|engine| {
                    let envelope = json::Envelope::open(request)?;
                    match envelope.operation.as_str() {
                        $(stringify!($name) => envelope.answer::<$request, $answer>(|request| engine.$name(request)),)*
                        other => {
                            let known = [$(stringify!($name)),*].join(", ");
                            Err(RequestError::new(format!("`{other}` is not one of the operations: {known}")))
                        }
                    }
                })
            }
        }

        /// The JSON Schema of the setup and of every request and answer. `operations` names the pairs.
        #[cfg(feature = "schema")]
        #[doc(hidden)]
        pub fn schema() -> serde_json::Value {
            use schemars::generate::SchemaSettings;
            let mut taken = SchemaSettings::draft2020_12().for_deserialize().into_generator();
            let mut given = SchemaSettings::draft2020_12().for_serialize().into_generator();
            let setup = taken.subschema_for::<crate::host::Setup>();
            let operations = serde_json::Value::from_iter([$((stringify!($name), serde_json::json!({
                "request": taken.subschema_for::<$request>(),
                "answer": given.subschema_for::<$answer>(),
            }))),*]);
            let mut definitions = taken.take_definitions(true);
            definitions.extend(given.take_definitions(true));
            serde_json::json!({
                "$schema": "https://json-schema.org/draft/2020-12/schema",
                "title": "gruntle",
                "setup": setup,
                "operations": operations,
                "$defs": definitions,
            })
        }
    };
}

pub(super) use operations;
