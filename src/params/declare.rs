//! How one declaration becomes both a row of the table and a typed field.

use std::collections::BTreeMap;
use std::ffi::CStr;

use glam::DVec3;

use super::{Params, Shape};
use crate::error::{Result, ensure};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueType {
    Number,
    Integer,
    Toggle,
    Vector,
    Names,
    Geometry,
    Text,
    Choice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Unitless,
    /// Scene units. The default is declared in metres and follows `meters_per_unit`.
    Length,
    Meters,
    Degrees,
    Pascals,
    PascalsPerMeter,
    KilogramsPerCubicMeter,
    KilogramsPerSquareMeter,
    NewtonsPerMeter,
    NewtonMeters,
    MetersPerSecond,
    MetersPerSecondSquared,
}

impl Unit {
    pub fn symbol(self) -> &'static CStr {
        match self {
            Self::Unitless => c"",
            Self::Length => c"scene units",
            Self::Meters => c"m",
            Self::Degrees => c"degrees",
            Self::Pascals => c"Pa",
            Self::PascalsPerMeter => c"Pa/m",
            Self::KilogramsPerCubicMeter => c"kg/m3",
            Self::KilogramsPerSquareMeter => c"kg/m2",
            Self::NewtonsPerMeter => c"N/m",
            Self::NewtonMeters => c"N m",
            Self::MetersPerSecond => c"m/s",
            Self::MetersPerSecondSquared => c"m/s2",
        }
    }

    /// The factor to working units: scene units, seconds, radians, and a mass that leaves densities as given.
    fn to_working(self, meters_per_unit: f64) -> f64 {
        match self {
            Self::Unitless | Self::Length | Self::Meters | Self::KilogramsPerCubicMeter => 1.0,
            Self::Degrees => 1f64.to_radians(),
            Self::Pascals => meters_per_unit.powi(-2),
            Self::NewtonsPerMeter => meters_per_unit.powi(-3),
            Self::NewtonMeters => meters_per_unit.powi(-5),
            Self::PascalsPerMeter | Self::KilogramsPerSquareMeter => meters_per_unit.recip(),
            Self::MetersPerSecond | Self::MetersPerSecondSquared => meters_per_unit.recip(),
        }
    }
}

#[derive(Debug)]
pub struct Param {
    pub name: &'static CStr,
    pub help: &'static CStr,
    /// The heading that it stands under in a user interface. A section's parameters follow each other.
    pub section: &'static CStr,
    pub value_type: ValueType,
    pub unit: Unit,
    /// One number, three for a vector, or none.
    pub default: &'static [f64],
    /// That of a text or a choice.
    pub default_text: &'static CStr,
    /// The words of a choice, with a space between them.
    pub choices: &'static CStr,
    pub min: f64,
    pub max: f64,
    /// Whether an attribute or a value per part can override it.
    pub paintable: bool,
    /// Whether it can change between steps.
    pub animatable: bool,
}

/// The parameters of one kind of object.
#[derive(Debug)]
pub struct Table {
    pub kind: &'static CStr,
    pub params: &'static [Param],
}

impl ValueType {
    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::Number | Self::Integer | Self::Toggle => "one number",
            Self::Vector => "three numbers",
            Self::Names => "a list of names",
            Self::Geometry => "a geometry",
            Self::Text | Self::Choice => "one text",
        }
    }
}

impl Table {
    pub fn kind(&self) -> &'static str {
        self.kind.to_str().expect("declared in Rust source")
    }
}

impl Param {
    pub fn name(&self) -> &'static str {
        self.name.to_str().expect("declared in Rust source")
    }

    pub fn choices(&self) -> impl Iterator<Item = &'static str> {
        self.choices.to_str().expect("declared in Rust source").split_whitespace()
    }

    /// The default as a user would state it in a scene with this unit.
    pub fn default_in(&self, meters_per_unit: f64) -> [f64; 3] {
        // A negative length stands for one that Sinew derives.
        let divisor = if self.unit == Unit::Length && self.default[0] > 0.0 { meters_per_unit } else { 1.0 };
        std::array::from_fn(|axis| self.default.get(axis).map_or(0.0, |value| value / divisor))
    }

    pub(crate) fn check(&self, value: f64) -> Result<()> {
        let (name, min, max) = (self.name(), self.min, self.max);
        // Hosts that keep numbers in single precision round a limit that was typed, also outwards.
        let is_limit = [min, max].iter().any(|&limit| value == f64::from(limit as f32));
        ensure!(is_limit || (min..=max).contains(&value), "'{name}' is {value:?}; it must be from {min:?} to {max:?}");
        let whole = matches!(self.value_type, ValueType::Integer | ValueType::Toggle);
        ensure!(!whole || value.fract() == 0.0, "'{name}' is {value:?}; it must be a whole number");
        Ok(())
    }
}

/// A number that attributes and values per part can override.
#[derive(Clone, Debug)]
pub struct Field {
    pub param: &'static Param,
    /// In working units, as are the values per part.
    pub value: f64,
    pub per_part: BTreeMap<String, f64>,
    /// Converts a painted value to working units.
    pub scale: f64,
}

/// A list of names or patterns, which a list per part can override.
#[derive(Clone, Debug)]
pub struct Names {
    pub param: &'static Param,
    pub whole: Vec<String>,
    pub per_part: BTreeMap<String, Vec<String>>,
}

/// A geometry that an object takes besides its main one.
#[derive(Clone, Debug)]
pub struct Extra {
    pub param: &'static Param,
    pub(crate) shape: Option<Shape>,
}

/// A Rust type that a parameter can be declared with.
pub(super) trait Declared {
    const VALUE_TYPE: ValueType;
    const PAINTABLE: bool = false;
    const CHOICES: &CStr = c"";
    fn read(params: &Params, param: &'static Param, meters_per_unit: f64) -> Self;
}

impl Declared for DVec3 {
    const VALUE_TYPE: ValueType = ValueType::Vector;
    fn read(params: &Params, param: &'static Param, meters_per_unit: f64) -> Self {
        let given = params.settings.get(param.name()).and_then(|setting| setting.whole);
        Self::from(given.unwrap_or(param.default_in(meters_per_unit))) * param.unit.to_working(meters_per_unit)
    }
}

impl Declared for f64 {
    const VALUE_TYPE: ValueType = ValueType::Number;
    fn read(params: &Params, param: &'static Param, meters_per_unit: f64) -> Self {
        DVec3::read(params, param, meters_per_unit).x
    }
}

impl Declared for usize {
    const VALUE_TYPE: ValueType = ValueType::Integer;
    fn read(params: &Params, param: &'static Param, meters_per_unit: f64) -> Self {
        f64::read(params, param, meters_per_unit) as Self
    }
}

impl Declared for bool {
    const VALUE_TYPE: ValueType = ValueType::Toggle;
    fn read(params: &Params, param: &'static Param, meters_per_unit: f64) -> Self {
        f64::read(params, param, meters_per_unit) != 0.0
    }
}

impl Declared for Field {
    const VALUE_TYPE: ValueType = ValueType::Number;
    const PAINTABLE: bool = true;
    fn read(params: &Params, param: &'static Param, meters_per_unit: f64) -> Self {
        let scale = param.unit.to_working(meters_per_unit);
        let given = params.settings.get(param.name()).into_iter().flat_map(|setting| &setting.per_part);
        let per_part = given.map(|(part, value)| (part.clone(), value * scale)).collect();
        Self { param, value: f64::read(params, param, meters_per_unit), per_part, scale }
    }
}

impl Declared for Names {
    const VALUE_TYPE: ValueType = ValueType::Names;
    fn read(params: &Params, param: &'static Param, _: f64) -> Self {
        let setting = params.settings.get(param.name()).cloned().unwrap_or_default();
        Self { param, whole: setting.names, per_part: setting.names_per_part }
    }
}

impl Declared for String {
    const VALUE_TYPE: ValueType = ValueType::Text;
    fn read(params: &Params, param: &'static Param, _: f64) -> Self {
        let given = params.settings.get(param.name()).and_then(|setting| setting.names.first());
        given.cloned().unwrap_or_else(|| param.default_text.to_string_lossy().into_owned())
    }
}

impl Declared for Extra {
    const VALUE_TYPE: ValueType = ValueType::Geometry;
    fn read(params: &Params, param: &'static Param, _: f64) -> Self {
        Self { param, shape: params.shapes.get(param.name()).cloned() }
    }
}

pub(super) const fn c_text(with_nul: &'static str) -> &'static CStr {
    match CStr::from_bytes_with_nul(with_nul.trim_ascii_start().as_bytes()) {
        Ok(text) => text,
        Err(_) => panic!("a declaration holds a NUL"),
    }
}

/// Declares enums whose variants are chosen by a word.
macro_rules! choices {
    ($($choice:ident { $($variant:ident = $word:literal),* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $choice {
            $($variant,)*
        }

        impl Declared for $choice {
            const VALUE_TYPE: ValueType = ValueType::Choice;
            const CHOICES: &std::ffi::CStr = c_text(concat!($(" ", $word,)* "\0"));
            fn read(params: &Params, param: &'static Param, meters_per_unit: f64) -> Self {
                match String::read(params, param, meters_per_unit).as_str() {
                    $($word => Self::$variant,)*
                    other => unreachable!("'{other}' was checked as it was set"),
                }
            }
        }
    )*};
}

/// Declares each kind's settings struct, and `TABLES`. Rows follow a `["Section"]`. One reads
/// `name: type = [numbers] or "text" Unit, min, max, Fixed or Animated;` and its doc comment is its help.
macro_rules! parameters {
    ($($kind:literal => $settings:ident {
        $([$section:literal] $(
            $(#[doc = $help:literal])+
            $name:ident: $type:ty = $default:tt $unit:ident, $min:expr, $max:expr, $change:ident;
        )+)+
    })*) => {
        pub static TABLES: &[&Table] = &[$($settings::TABLE),*];
        $(
            #[derive(Clone, Debug)]
            pub struct $settings {
                $($($(#[doc = $help])+ pub $name: $type,)+)+
            }

            impl $settings {
                const TABLE: &Table = &Table {
                    kind: c_text(concat!($kind, "\0")),
                    params: &[$($(Param {
                        name: c_text(concat!(stringify!($name), "\0")),
                        help: c_text(concat!($($help,)+ "\0")),
                        section: c_text(concat!($section, "\0")),
                        value_type: <$type>::VALUE_TYPE,
                        unit: Unit::$unit,
                        default: parameters!(@numbers $default),
                        default_text: parameters!(@text $default),
                        choices: <$type>::CHOICES,
                        min: $min,
                        max: $max,
                        paintable: <$type>::PAINTABLE,
                        animatable: parameters!(@$change),
                    },)+)+],
                };

                /// The values in working units.
                pub fn read(params: &Params, meters_per_unit: f64) -> Result<Self> {
                    params.check_kind($kind)?;
                    Ok(Self {
                        $($($name: Declared::read(params, Self::TABLE.param(stringify!($name))?, meters_per_unit),)+)+
                    })
                }
            }
        )*
    };
    (@numbers [$($number:expr),*]) => { &[$($number),*] };
    (@numbers $text:literal) => { &[] };
    (@text [$($number:expr),*]) => { c"" };
    (@text $text:literal) => { c_text(concat!($text, "\0")) };
    (@Fixed) => { false };
    (@Animated) => { true };
}

pub(super) use {choices, parameters};
