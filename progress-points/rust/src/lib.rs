//! Progress points for the `rocprof-sys-causal` profiler. Without the profiler they do nothing.
//!
//! ```
//! for _ in 0..3 {
//!     let _request = rocprof_sys_causal::scope("request");
//!     rocprof_sys_causal::progress("item");
//! }
//! ```
#![warn(missing_docs)]

mod runtime;

/// Counts one visit to a throughput point.
#[inline]
pub fn progress(label: &str) {
    if let Some(runtime) = runtime::get() {
        runtime::call(runtime.progress, label);
    }
}

/// Counts one visit to a throughput point that is named `file:line`, or by the argument.
#[macro_export]
macro_rules! progress {
    () => {
        $crate::progress(concat!(file!(), ":", line!()))
    };
    ($label:expr) => {
        $crate::progress($label)
    };
}

/// Opens a request at a latency point.
#[inline]
pub fn begin(label: &str) {
    if let Some(runtime) = runtime::get() {
        runtime::call(runtime.begin, label);
    }
}

/// Closes the latest open request with this label, if there is one. Another thread may have opened it.
#[inline]
pub fn end(label: &str) {
    if let Some(runtime) = runtime::get() {
        runtime::call(runtime.end, label);
    }
}

/// Starts a request at a latency point, and returns the token that finishes it.
#[inline]
pub fn start(label: &str) -> u64 {
    runtime::get().map_or(0, |runtime| {
        // SAFETY: the profiler reads the label only during the call.
        runtime::with_label(label, |text| unsafe { (runtime.start)(text) })
    })
}

/// Finishes that request, in any task, thread or profiled process of this host.
#[inline]
pub fn finish(label: &str, token: u64) {
    if let Some(runtime) = runtime::get() {
        // SAFETY: as in `start`.
        runtime::with_label(label, |text| unsafe { (runtime.finish)(text, token) })
    }
}

/// Opens a request at a latency point, and closes it when the result is dropped.
#[inline]
pub fn scope(label: &str) -> Scope<'_> {
    begin(label);
    Scope(label)
}

/// An open request; see [`scope`].
#[derive(Debug)]
#[must_use = "the request ends when this is dropped"]
pub struct Scope<'a>(&'a str);

impl Drop for Scope<'_> {
    fn drop(&mut self) {
        end(self.0);
    }
}
