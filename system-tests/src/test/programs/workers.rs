//! Threads, channels, a caught panic and a child process. It works until a file named "stop" appears.
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc::sync_channel;
use std::{panic, thread};

extern "C" {
    fn rocprofsys_user_progress(label: *const u8) -> i32;
}

fn digest(seed: u64) -> u64 {
    (0..300_000).fold(seed, |sum, n| black_box(sum.wrapping_mul(31) ^ n))
}

fn main() {
    panic::set_hook(Box::new(|_| {}));
    let (sender, receiver) = sync_channel(2);
    let producer = thread::spawn(move || {
        while !Path::new("stop").exists() {
            sender.send(digest(7)).unwrap();
        }
    });
    for sum in receiver {
        assert_eq!(sum, thread::spawn(|| digest(7)).join().unwrap());
        assert!(panic::catch_unwind(|| panic!("caught")).is_err());
        unsafe { rocprofsys_user_progress(b"sum\0".as_ptr()) };
    }
    producer.join().unwrap();
    assert!(Command::new("true").status().unwrap().success());
    println!("the sums agree");
}
