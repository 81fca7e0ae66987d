//! The functions of the preloaded profiler, found in this process itself.

use std::os::raw::c_char;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::Once;

type Mark = unsafe extern "C" fn(label: *const c_char);

#[repr(C)]
pub(crate) struct Runtime {
    pub(crate) progress: Mark,
    pub(crate) begin: Mark,
    pub(crate) end: Mark,
    pub(crate) start: unsafe extern "C" fn(label: *const c_char) -> u64,
    pub(crate) finish: unsafe extern "C" fn(label: *const c_char, token: u64),
}

#[inline]
pub(crate) fn get() -> Option<&'static Runtime> {
    static FOUND: Once = Once::new();
    static RUNTIME: AtomicPtr<Runtime> = AtomicPtr::new(ptr::null_mut());
    FOUND.call_once(|| RUNTIME.store(find(), Ordering::Relaxed));
    // SAFETY: null, or the profiler's constant table, which lives as long as the process.
    unsafe { RUNTIME.load(Ordering::Relaxed).as_ref() }
}

pub(crate) fn call(mark: Mark, label: &str) {
    // SAFETY: the profiler reads the label only during the call.
    with_label(label, |text| unsafe { mark(text) })
}

/// Passes the label as a C string, without allocating unless it is long.
pub(crate) fn with_label<T>(label: &str, function: impl FnOnce(*const c_char) -> T) -> T {
    let mut short = [0u8; 128];
    let long;
    let terminated: &[u8] = if label.len() < short.len() {
        short[..label.len()].copy_from_slice(label.as_bytes());
        &short
    } else {
        long = [label.as_bytes(), b"\0"].concat();
        &long
    };
    function(terminated.as_ptr().cast())
}

#[cfg(target_os = "linux")]
fn find() -> *mut Runtime {
    use std::os::raw::c_void;
    type Entry = unsafe extern "C" fn() -> *mut Runtime;
    extern "C" {
        fn dlsym(handle: *mut c_void, symbol: *const c_char) -> *mut c_void;
    }
    const SYMBOL: &[u8] = b"rocprofsys_causal_runtime_v1\0";
    // SAFETY: a null handle is RTLD_DEFAULT, and the symbol's name stands for this signature.
    unsafe {
        let address = dlsym(ptr::null_mut(), SYMBOL.as_ptr().cast());
        let entry = std::mem::transmute::<*mut c_void, Option<Entry>>(address);
        entry.map_or(ptr::null_mut(), |entry| entry())
    }
}

#[cfg(not(target_os = "linux"))]
fn find() -> *mut Runtime {
    ptr::null_mut()
}
