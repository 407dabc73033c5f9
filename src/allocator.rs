//! Gives tree-sitter the allocator that the rest of the program uses; parsing is mostly allocation.
//!
//! The parser gets a heap of its own. Where results that outlive a file share its pages, those
//! never empty, their free lists scatter, and parsing takes a fifth longer.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use libmimalloc_sys::{
    mi_free, mi_heap_calloc, mi_heap_malloc, mi_heap_new, mi_heap_realloc, mi_heap_t,
};

/// Set before the functions below are handed out, and never freed. Any thread may use it.
static HEAP: AtomicPtr<mi_heap_t> = AtomicPtr::new(std::ptr::null_mut());

unsafe extern "C" fn malloc(size: usize) -> *mut c_void {
    unsafe { mi_heap_malloc(HEAP.load(Relaxed), size) }
}

unsafe extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
    unsafe { mi_heap_calloc(HEAP.load(Relaxed), count, size) }
}

unsafe extern "C" fn realloc(block: *mut c_void, size: usize) -> *mut c_void {
    unsafe { mi_heap_realloc(HEAP.load(Relaxed), block, size) }
}

/// Call once, before anything is parsed and before any thread starts.
pub(crate) fn share_with_parser() {
    let allocator = tree_sitter::Allocator { malloc, calloc, realloc, free: mi_free };
    // SAFETY: the four functions are one family, and no tree-sitter object exists yet.
    unsafe {
        HEAP.store(mi_heap_new(), Relaxed);
        tree_sitter::set_allocator(Some(allocator));
    }
}
