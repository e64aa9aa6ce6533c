//! Parameters set by name and checked against one table.

mod declare;
mod table;

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use declare::{Extra, Field, Names, Param, Table, Unit, ValueType};
pub use table::*;

use crate::error::{Error, ErrorKind, Result, ensure, invalid, suggestion};

/// Of a name, a pattern or a regular expression, and of a list. Matching costs the product of the sizes.
const MAX_TEXT_BYTES: usize = 4096;
const MAX_NAMES: usize = 10_000;

fn check_length(name: &str, text: &str) -> Result<()> {
    ensure!(
        LimitExceeded: text.len() <= MAX_TEXT_BYTES,
        "'{name}' has a text of {} bytes, and the limit is {MAX_TEXT_BYTES}; use a shorter pattern or name",
        text.len()
    );
    Ok(())
}

/// What the user has set for one parameter, in the user's units.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Setting {
    whole: Option<[f64; 3]>,
    per_part: BTreeMap<String, f64>,
    names: Vec<String>,
    names_per_part: BTreeMap<String, Vec<String>>,
}

/// A geometry, whose type lies above this module.
pub(crate) type Shape = Arc<dyn Any + Send + Sync>;

/// Values for the parameters of one kind of object. Each is checked as it is set.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Params {
    kind: String,
    settings: BTreeMap<String, Setting>,
    /// Used only while an object is made.
    #[serde(skip)]
    shapes: BTreeMap<String, Shape>,
}

impl Table {
    pub fn of(kind: &str) -> Result<&'static Self> {
        let found = TABLES.iter().find(|table| table.kind() == kind).copied();
        found.ok_or_else(|| {
            invalid!("unknown kind '{kind}'; {}", suggestion(kind, TABLES.iter().map(|table| table.kind())))
        })
    }

    pub fn param(&self, name: &str) -> Result<&'static Param> {
        self.params.iter().find(|param| param.name() == name).ok_or_else(|| {
            let hint = suggestion(name, self.params.iter().map(Param::name));
            Error::new(ErrorKind::UnknownParameter, format!("{} has no parameter '{name}'; {hint}", self.kind()))
        })
    }
}

impl Params {
    /// All defaults, for an object such as `"muscle"` or `"dodge"`.
    pub fn new(kind: &str) -> Result<Self> {
        Table::of(kind)?;
        Ok(Self { kind: kind.to_owned(), settings: BTreeMap::new(), shapes: BTreeMap::new() })
    }

    pub fn kind(&self) -> &str {
        &self.kind
    }

    fn param(&self, name: &str) -> Result<&'static Param> {
        Table::of(&self.kind)?.param(name)
    }

    fn param_taking(&self, name: &str, given: ValueType) -> Result<&'static Param> {
        let (param, given) = (self.param(name)?, given.describe());
        ensure!(param.value_type.describe() == given, "'{name}' takes {}, not {given}", param.value_type.describe());
        Ok(param)
    }

    /// Sets a number, an integer or a toggle (0 or 1) for the whole object, in place of any values per part.
    pub fn set(&mut self, name: &str, value: f64) -> Result<()> {
        self.param_taking(name, ValueType::Number)?.check(value)?;
        self.set_whole(name, [value, 0.0, 0.0]);
        Ok(())
    }

    pub fn set_vector(&mut self, name: &str, value: [f64; 3]) -> Result<()> {
        let param = self.param_taking(name, ValueType::Vector)?;
        value.iter().try_for_each(|&component| param.check(component))?;
        self.set_whole(name, value);
        Ok(())
    }

    fn set_whole(&mut self, name: &str, value: [f64; 3]) {
        self.settings.insert(name.to_owned(), Setting { whole: Some(value), ..Setting::default() });
    }

    pub fn set_for_part(&mut self, name: &str, part: &str, value: f64) -> Result<()> {
        let param = self.param_taking(name, ValueType::Number)?;
        ensure!(param.paintable, "'{name}' has one value for the whole {}; it cannot be set per part", self.kind);
        param.check(value).and(check_length(name, part))?;
        self.settings.entry(name.to_owned()).or_default().per_part.insert(part.to_owned(), value);
        Ok(())
    }

    /// Sets a list of names for one part or, in place of any lists per part, for the whole object.
    pub fn set_names(&mut self, name: &str, part: Option<&str>, names: Vec<String>) -> Result<()> {
        self.param_taking(name, ValueType::Names)?;
        ensure!(
            LimitExceeded: names.len() <= MAX_NAMES,
            "'{name}' has {} names, and the limit is {MAX_NAMES}; use patterns with '*'",
            names.len()
        );
        names.iter().map(String::as_str).chain(part).try_for_each(|text| check_length(name, text))?;
        let setting = self.settings.entry(name.to_owned()).or_default();
        match part {
            Some(part) => drop(setting.names_per_part.insert(part.to_owned(), names)),
            None => *setting = Setting { names, ..Setting::default() },
        }
        Ok(())
    }

    /// Sets a text, a choice by its word, or a list of one name.
    pub fn set_text(&mut self, name: &str, text: &str) -> Result<()> {
        check_length(name, text)?;
        if self.param(name)?.value_type != ValueType::Names {
            let param = self.param_taking(name, ValueType::Text)?;
            ensure!(
                param.value_type == ValueType::Text || param.choices().any(|word| word == text),
                "'{name}' is '{text}'; it must be one of {}",
                param.choices().collect::<Vec<_>>().join(", ")
            );
        }
        self.settings.insert(name.to_owned(), Setting { names: vec![text.to_owned()], ..Setting::default() });
        Ok(())
    }

    pub(crate) fn set_shape(&mut self, name: &str, shape: Shape) -> Result<()> {
        self.param_taking(name, ValueType::Geometry)?;
        self.shapes.insert(name.to_owned(), shape);
        Ok(())
    }

    fn check_kind(&self, kind: &str) -> Result<()> {
        ensure!(self.kind == kind, "the parameters were made for '{}', not for '{kind}'", self.kind);
        Ok(())
    }

    /// These values with `changes` on top, all of which must be animatable.
    pub(crate) fn animated(&self, changes: &Self) -> Result<Self> {
        changes.check_kind(&self.kind)?;
        let mut merged = self.clone();
        for name in changes.settings.keys().chain(changes.shapes.keys()) {
            ensure!(
                self.param(name)?.animatable,
                "'{name}' cannot be animated; pass it when the {} is made",
                self.kind
            );
        }
        for (name, change) in &changes.settings {
            let setting = merged.settings.entry(name.clone()).or_default();
            if change.whole.is_some() {
                *setting = change.clone();
            } else {
                setting.per_part.extend(change.per_part.clone());
            }
        }
        Ok(merged)
    }

    pub(crate) fn without_geometry(&self) -> Self {
        Self { shapes: BTreeMap::new(), ..self.clone() }
    }

    pub(crate) fn has_same_values(&self, other: &Self) -> bool {
        self.settings == other.settings
    }

    /// Fails unless `loaded` passes the checks of the setters and has the same fixed values as these.
    pub(crate) fn check_differs_only_in_animation(&self, loaded: &Self) -> Result<()> {
        loaded.check_kind(&self.kind)?;
        for name in self.settings.keys().chain(loaded.settings.keys()) {
            let param = self.param(name)?;
            let setting = loaded.settings.get(name);
            ensure!(param.animatable || setting == self.settings.get(name), "it was saved with another '{name}'");
            let values = setting.into_iter().flat_map(|setting| {
                let whole = setting.whole.iter().flat_map(|value| &value[..param.default.len()]);
                whole.chain(setting.per_part.values())
            });
            values.into_iter().try_for_each(|&value| param.check(value))?;
        }
        Ok(())
    }
}
