//! The committed files that are made from the source are current. `make generated` rewrites them.

use std::fmt::Write;
use std::path::Path;

use sinew::params::{Param, TABLES, Unit, ValueType};

fn check(file: &str, expected: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if std::env::var_os("SINEW_WRITE_GENERATED").is_some() {
        std::fs::write(&path, expected).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(committed == expected, "{file} is stale; run `make generated`");
}

#[test]
fn header_is_current() {
    check("include/sinew.h", include_str!(concat!(env!("OUT_DIR"), "/sinew.h")));
}

const INTRODUCTION: &str = "# Parameters

Generated from `src/params/table.rs` by `make generated`. Programs read the same table with `sinew_param_describe` in
C and `sinew.parameters(kind)` in Python.

- **P**: paintable. A point attribute of the same name overrides it, else a primitive attribute, else a value per part.
- **A**: animatable. It can change between steps.
- A list of names can be given per part too. In it, `*` stands for any text and `?` for any character.
- Lengths are in scene units. Their defaults are shown in metres, and follow `meters_per_unit`.
";

fn number(value: f64) -> String {
    if value == 0.0 || (1e-3..1e5).contains(&value.abs()) { format!("{value}") } else { format!("{value:e}") }
}

fn row(param: &Param) -> String {
    let default = param.default.iter().map(|&value| number(value)).collect::<Vec<_>>().join(", ");
    let default = default + param.default_text.to_str().unwrap();
    let unit = if param.unit == Unit::Length { "length" } else { param.unit.symbol().to_str().unwrap() };
    let range = match param.value_type {
        ValueType::Toggle => "0 or 1".to_owned(),
        ValueType::Names => "names".to_owned(),
        ValueType::Geometry => "geometry".to_owned(),
        ValueType::Text => "text".to_owned(),
        ValueType::Choice => param.choices().collect::<Vec<_>>().join(", "),
        _ => format!("{} to {}", number(param.min), number(param.max)),
    };
    let flags = [(param.paintable, "P"), (param.animatable, "A")].map(|(is_set, flag)| if is_set { flag } else { "" });
    format!(
        "| `{}` | {default} | {unit} | {range} | {} | {} |",
        param.name(),
        flags.concat(),
        param.help.to_str().unwrap()
    )
}

#[test]
fn parameter_reference_is_current() {
    let mut page = INTRODUCTION.to_owned();
    for table in TABLES {
        writeln!(
            page,
            "\n## {}\n\n| Name | Default | Unit | Range | | Meaning |\n|---|---|---|---|---|---|",
            table.kind()
        )
        .unwrap();
        for section in table.params.chunk_by(|a, b| a.section == b.section) {
            if section.len() < table.params.len() {
                writeln!(page, "| **{}** | | | | | |", section[0].section.to_str().unwrap()).unwrap();
            }
            section.iter().for_each(|param| writeln!(page, "{}", row(param)).unwrap());
        }
    }
    check("docs/parameters.md", &page);
}
