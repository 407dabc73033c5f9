//! Calls among the methods of one class.

use std::cmp::Reverse;

use super::MethodLinks;
use crate::analysis::metrics::members::Members;

#[derive(Clone, Copy)]
struct Called {
    /// An index into the file's methods.
    method: usize,
    hash: u32,
}

/// The search is CK's: depth first, counting each method that calls one not counted before it.
/// Its result depends on the order of the callees, which CK takes from a Java `HashSet`.
pub(super) fn count_local_calls(
    members: &Members,
    calls: impl Iterator<Item = (usize, u32)>,
    methods: &mut [MethodLinks],
) {
    let mut called = vec![Vec::new(); methods.len()];
    for (caller, callee) in calls {
        let callee = callee as usize;
        let class = members.methods[callee].class.map(|class| &members.classes[class as usize]);
        let hash = java_hash(class.map_or("", |class| &class.title), &methods[callee].signature);
        called[caller].push(Called { method: callee, hash });
    }
    let (mut counted_for, mut waiting) = (vec![usize::MAX; methods.len()], Vec::new());
    for (start, method) in methods.iter_mut().enumerate() {
        method.local_calls = called[start].len() as u32;
        waiting.push(Called { method: start, hash: 0 });
        while let Some(Called { method: next, .. }) = waiting.pop() {
            if counted_for[next] == start {
                continue;
            }
            let known = waiting.len();
            let is_new =
                |callee: &Called| callee.method != next && counted_for[callee.method] != start;
            waiting.extend(called[next].iter().copied().filter(is_new));
            let added = &mut waiting[known..];
            // The set starts with 16 buckets, and doubles them when three quarters are full.
            let buckets = (added.len() * 4).div_ceil(3).next_power_of_two().max(16) as u32;
            added.sort_by_key(|callee| Reverse(callee.hash % buckets));
            if !added.is_empty() {
                counted_for[next] = start;
                method.indirect_local_calls += 1;
            }
        }
    }
}

/// The hash by which a Java `HashSet` files the string `Class.signature`.
fn java_hash(class: &str, signature: &str) -> u32 {
    let class = class.chars().map(|letter| if letter == '$' { '.' } else { letter });
    let letters = class.chain(['.']).chain(signature.chars());
    let hash = letters.fold(0u32, |hash, letter| hash.wrapping_mul(31).wrapping_add(letter.into()));
    hash ^ hash >> 16
}
