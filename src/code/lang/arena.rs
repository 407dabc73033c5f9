//! The parser's memory. A parse makes many small blocks that all die together, so they are cut
//! from one stretch, which the thread's next parse uses again.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_void;
use std::io::Write;
use std::ptr::null_mut;
use std::sync::Once;

use libmimalloc_sys::{mi_free, mi_malloc, mi_realloc};
use tree_sitter::{Allocator, Parser, Tree};

/// Enough for a file of some thousand lines. What does not fit spills to the usual allocator.
const ARENA_BYTES: usize = 8 << 20;
/// Each block follows its size, and is aligned as that is.
const HEADER: usize = size_of::<usize>();

struct Arena {
    start: Cell<*mut u8>,
    /// All of it, until the thread first parses.
    used: Cell<usize>,
    has_spilled: Cell<bool>,
}

thread_local! {
    static ARENA: Arena = const {
        Arena { start: Cell::new(null_mut()), used: Cell::new(ARENA_BYTES), has_spilled: Cell::new(false) }
    };
}

impl Arena {
    fn holds(&self, block: *mut c_void) -> bool {
        !self.start.get().is_null()
            && block.addr().wrapping_sub(self.start.get().addr()) < ARENA_BYTES
    }

    fn take(&self, size: usize) -> *mut c_void {
        let used = self.used.get();
        if size >= (ARENA_BYTES - used).saturating_sub(HEADER) {
            self.has_spilled.set(true);
            return or_exit(unsafe { mi_malloc(size) });
        }
        self.used.set(used + HEADER + size.next_multiple_of(HEADER));
        // SAFETY: the header and the block lie within the arena, in room that no other block has.
        unsafe {
            let header = self.start.get().add(used).cast::<usize>();
            header.write(size);
            header.add(1).cast()
        }
    }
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
    ARENA.with(|arena| arena.take(size))
}

unsafe extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
    let size = count.saturating_mul(size);
    // SAFETY: the block has that size.
    unsafe {
        let block = malloc(size);
        block.cast::<u8>().write_bytes(0, size);
        block
    }
}

unsafe extern "C" fn realloc(block: *mut c_void, size: usize) -> *mut c_void {
    // SAFETY: a block of the arena follows its size, and any other is null or mimalloc's.
    ARENA.with(|arena| unsafe {
        if block.is_null() {
            return arena.take(size);
        }
        if !arena.holds(block) {
            return or_exit(mi_realloc(block, size));
        }
        let old_size = block.cast::<usize>().sub(1).read();
        let offset = block.addr() - arena.start.get().addr();
        // The latest block grows where it is.
        if offset + old_size.next_multiple_of(HEADER) == arena.used.get() {
            arena.used.set(offset - HEADER);
        }
        let grown = arena.take(size);
        if grown != block {
            grown.cast::<u8>().copy_from_nonoverlapping(block.cast(), old_size.min(size));
        }
        grown
    })
}

unsafe extern "C" fn free(block: *mut c_void) {
    if !ARENA.with(|arena| arena.holds(block)) {
        unsafe { mi_free(block) }
    }
}

/// The only way to a parser. Neither closure may parse, or keep what it makes of tree-sitter's.
pub(super) fn with_tree<T>(
    parse: impl FnOnce(&mut Parser) -> Option<Tree>,
    read: impl FnOnce(&Tree) -> T,
) -> Option<T> {
    static INSTALL: Once = Once::new();
    // SAFETY: the four functions are one family, and no parser exists before this has run.
    INSTALL.call_once(|| unsafe {
        tree_sitter::set_allocator(Some(Allocator { malloc, calloc, realloc, free }));
    });
    ARENA.with(|arena| {
        if arena.start.get().is_null() {
            arena.start.set(or_exit(unsafe { mi_malloc(ARENA_BYTES) }).cast());
        }
        arena.used.set(0);
        arena.has_spilled.set(false);
        let tree = parse(&mut Parser::new())?;
        let result = read(&tree);
        if !arena.has_spilled.get() {
            std::mem::forget(tree);
        }
        Some(result)
    })
}

#[test]
fn a_block_keeps_its_bytes_as_it_grows_and_spills() {
    let check = |_: &mut Parser| unsafe {
        let (mut block, mut length) = (calloc(3, 1), 3);
        for (round, size) in [4, 4, 100, 5000, ARENA_BYTES, 2 * ARENA_BYTES].into_iter().enumerate()
        {
            block.cast::<u8>().write_bytes(7, length);
            if round % 2 == 1 {
                calloc(1, 9);
            }
            block = realloc(block, size);
            assert!(
                std::slice::from_raw_parts(block.cast::<u8>(), length).iter().all(|&it| it == 7)
            );
            assert_eq!(ARENA.with(|it| it.holds(block)), size < ARENA_BYTES);
            length = size;
        }
        free(block);
        None
    };
    with_tree(check, |_| ());
}

/// The process ends, so the test runs itself again for each function.
#[test]
fn a_failed_allocation_ends_with_a_message() {
    const FUNCTION: &str = "FAILING_FUNCTION";
    if let Ok(function) = std::env::var(FUNCTION) {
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
