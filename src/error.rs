//! The one error type. Its message names the object, the parameter or element, and the cure.

/// What went wrong, for callers that react by kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    InvalidArgument,
    UnknownParameter,
    LimitExceeded,
    Cancelled,
    Diverged,
    Internal,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// Puts the name of the failing object in front of the message.
    pub fn within(self, object: &str) -> Self {
        Self::new(self.kind, format!("{object}: {}", self.message))
    }
}

/// Returns an error of the given kind (`InvalidArgument` if none is given) unless the condition holds.
macro_rules! ensure {
    ($kind:ident: $condition:expr, $($message:tt)+) => {
        // Bound first, so that a comparison with NaN reads as a failure.
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Error::new($crate::error::ErrorKind::$kind, format!($($message)+)));
        }
    };
    ($condition:expr, $($message:tt)+) => {
        $crate::error::ensure!(InvalidArgument: $condition, $($message)+)
    };
}

/// An `InvalidArgument` error with a formatted message.
macro_rules! invalid {
    ($($message:tt)+) => {
        $crate::error::Error::new($crate::error::ErrorKind::InvalidArgument, format!($($message)+))
    };
}

pub(crate) use {ensure, invalid};

/// The end of a message about an unknown name: the known one that is spelled most like it.
pub(crate) fn suggestion<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let unknown: String = unknown.chars().take(256).collect();
    let likeness = |name: &str| strsim::jaro_winkler(&unknown, name);
    match known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) => format!("did you mean '{nearest}'?"),
        None => "there are none".to_owned(),
    }
}
