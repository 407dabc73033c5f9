//! Gives tree-sitter the allocator that the rest of the program uses; parsing is mostly allocation.

use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};

/// Call once, before anything is parsed and before any thread starts.
#[allow(unsafe_code)]
pub(crate) fn share_with_parser() {
    let allocator = tree_sitter::Allocator {
        malloc: mi_malloc,
        calloc: mi_calloc,
        realloc: mi_realloc,
        free: mi_free,
    };
    // SAFETY: the four functions are one family, and no tree-sitter object exists yet.
    unsafe { tree_sitter::set_allocator(Some(allocator)) }
}
