//! Errors that say what to do next, and how every error is shown.

use std::fmt::{
    Write, {self},
};

use crate::support::escape;

#[derive(Debug)]
struct Hinted {
    message: String,
    hint: String,
}

impl fmt::Display for Hinted {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Hinted {}

/// An error with a `hint:` line, which survives any context added later.
pub(crate) fn hinted(message: impl Into<String>, hint: impl Into<String>) -> anyhow::Error {
    Hinted { message: message.into(), hint: hint.into() }.into()
}

/// The chain of causes, then the hint.
pub(crate) fn describe(error: &anyhow::Error) -> String {
    let causes = format!("{error:#}");
    // Later lines are indented, so that none can pass for a CI runner's command.
    let lines: Vec<_> = causes.trim_end().lines().map(escape::terminal).collect();
    let mut text = format!("error: {}", lines.join("\n  | "));
    if let Some(hinted) = error.downcast_ref::<Hinted>() {
        let _ = write!(text, "\nhint: {}", escape::terminal(&hinted.hint));
    }
    text
}
