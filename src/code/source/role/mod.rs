//! Tells product code from tests, examples, vendored, generated and translation files.
//!
//! Leaving out product code costs more than ranking something else. So a name that product code
//! may have too gives a role only where the file's content or its surroundings bear it out.

use super::Role;

mod attributes;
mod content;
mod folder;
mod layout;
#[cfg(test)]
mod tests;
mod translation;

pub(super) use layout::Layout;

fn matches_any(globs: &[&str], name: &str) -> bool {
    globs.iter().any(|glob| fast_glob::glob_match(glob, name))
}
