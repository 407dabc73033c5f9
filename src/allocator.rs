//! Gives tree-sitter the allocator that the rest of the program uses; parsing is mostly allocation.
//!
//! The parser gets a heap of its own. Where results that outlive a file share its pages, those
//! never empty, their free lists scatter, and parsing takes a fifth longer.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_void;
use std::io::Write;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use libmimalloc_sys::{
    mi_free, mi_heap_get_theap, mi_heap_new, mi_heap_t, mi_theap_calloc, mi_theap_malloc,
    mi_theap_realloc, mi_theap_t,
};

/// Set before the functions below are handed out, and never freed. Any thread may use it.
static HEAP: AtomicPtr<mi_heap_t> = AtomicPtr::new(std::ptr::null_mut());

/// This thread's part of the heap, which mimalloc would look up for each block.
fn own_part() -> *mut mi_theap_t {
    thread_local!(static PART: Cell<*mut mi_theap_t> = const { Cell::new(std::ptr::null_mut()) });
    if PART.get().is_null() {
        // SAFETY: the heap is set by now, and the part lives as long as its thread.
        PART.set(or_exit(unsafe { mi_heap_get_theap(HEAP.load(Relaxed)) }));
    }
    PART.get()
}

/// tree-sitter does not look at what it is given, and would write through a null pointer.
fn or_exit<T>(block: *mut T) -> *mut T {
    if block.is_null() {
        let message = "error: out of memory while parsing\n\
            hint: allow more memory, or parse fewer files at once with RAYON_NUM_THREADS=1\n";
        let _ = std::io::stderr().write_all(message.as_bytes());
        std::process::exit(2);
    }
    block
}

unsafe extern "C" fn malloc(size: usize) -> *mut c_void {
    or_exit(unsafe { mi_theap_malloc(own_part(), size) })
}

unsafe extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
    or_exit(unsafe { mi_theap_calloc(own_part(), count, size) })
}

unsafe extern "C" fn realloc(block: *mut c_void, size: usize) -> *mut c_void {
    or_exit(unsafe { mi_theap_realloc(own_part(), block, size) })
}

/// Call once, before anything is parsed and before any thread starts.
pub(crate) fn share_with_parser() {
    let allocator = tree_sitter::Allocator { malloc, calloc, realloc, free: mi_free };
    // SAFETY: the four functions are one family, and no tree-sitter object exists yet.
    unsafe {
        HEAP.store(or_exit(mi_heap_new()), Relaxed);
        tree_sitter::set_allocator(Some(allocator));
    }
}

/// The process ends, so the test runs itself again for each function.
#[test]
fn a_failed_allocation_ends_with_a_message() {
    const FUNCTION: &str = "FAILING_FUNCTION";
    if let Ok(function) = std::env::var(FUNCTION) {
        share_with_parser();
        match &*function {
            "malloc" => unsafe { malloc(usize::MAX) },
            "calloc" => unsafe { calloc(usize::MAX, 2) },
            _ => unsafe { realloc(malloc(0), usize::MAX) },
        };
        return;
    }
    for function in ["malloc", "calloc", "realloc"] {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        let output = again.arg("a_failed_allocation").env(FUNCTION, function).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{function}");
        assert!(output.stderr.starts_with(b"error: out of memory"), "{function}");
    }
}
