//! The C header. Its settings are here and not in a `cbindgen.toml`, which maturin would apply to cffi's header too.

use anyhow::Result;
use cbindgen::{Builder, Config, DocumentationStyle, Language, Style};

pub fn text() -> Result<String> {
    let config = Config {
        language: Language::C,
        header: Some(format!("/* The C interface of gruntle. {} */", crate::NOTICE)),
        include_guard: Some("GRUNTLE_H".to_owned()),
        no_includes: true,
        sys_includes: ["stdbool.h", "stddef.h", "stdint.h"].map(str::to_owned).into(),
        cpp_compat: true,
        usize_is_size_t: true,
        style: Style::Type,
        documentation_style: DocumentationStyle::C99,
        line_length: 120,
        ..Config::default()
    };

    let source = xtask::repository().join("crates/ffi/src/lib.rs");
    let mut header = Vec::new();
    Builder::new().with_config(config).with_src(source).generate()?.write(&mut header);
    Ok(String::from_utf8(header)?)
}
