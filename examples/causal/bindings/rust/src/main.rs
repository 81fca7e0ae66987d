//! Each batch is one request, and each item a visit.
//!
//!     cargo build --release && rocprof-sys-causal -- target/release/batches [BATCHES]

use rocprof_sys_causal as causal;

const ITEMS: u32 = 4;

fn main() {
    let batches: u32 = match std::env::args().nth(1) {
        Some(count) => count.parse().expect("the number of batches"),
        None => 5000,
    };
    let mut state = 1u64;
    for _ in 0..batches {
        let _batch = causal::scope("batch");
        for _ in 0..ITEMS {
            for _ in 0..200_000 {
                state = (state ^ (state >> 7)).wrapping_mul(31);
            }
            causal::progress!("item");
        }
    }
    println!("{batches} batches, checksum {state}");
}
