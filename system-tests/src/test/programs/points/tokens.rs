//! Finishes two requests on another thread.

use rocprof_sys_causal::{finish, start};

fn main() {
    let tokens = [start("request"), start("request")];
    let finisher = std::thread::spawn(move || tokens.map(|token| finish("request", token)));
    finisher.join().unwrap();
    println!("{}", if tokens[0] != 0 { "token" } else { "none" });
}
