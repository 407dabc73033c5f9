//! Names as numbers, which compare quickly across files.

use xxhash_rust::xxh3::xxh3_64;

/// Zero stands for no name.
pub(crate) type Key = u32;

pub(super) fn key(name: &str, ignores_case: bool) -> Key {
    if name.is_empty() {
        0
    } else if ignores_case && name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        key(&name.to_ascii_lowercase(), false)
    } else {
        // The small numbers are kept for positions in a list.
        xxh3_64(name.as_bytes()) as u32 | 1 << 31
    }
}

/// Stands for whichever part of a list or a map.
pub(super) const ANY_PART: Key = 1;
/// Stands for one part, which only the running program knows.
pub(super) const SOME_PART: Key = 2;

/// Stands for the keys of a map.
pub(super) const KEYS: Key = 3;

pub(super) fn position(place: usize) -> Key {
    4 + place.min(1 << 20) as Key
}

pub(super) fn is_named(part: Key) -> bool {
    part > position(usize::MAX)
}

/// `pet_name`, `PetName`, `getPetName` and `setPetName` are one part of an object.
pub(super) fn part_named(name: &str) -> Key {
    let accessor = name.strip_prefix("get").or_else(|| name.strip_prefix("set"));
    let field = accessor.filter(|rest| rest.starts_with(char::is_uppercase)).unwrap_or(name);
    match field.contains('_') {
        true => key(&field.replace('_', ""), true).max(ANY_PART),
        false => key(field, true).max(ANY_PART),
    }
}
