#![allow(named_asm_labels)]

mod motor {
    #[inline(never)]
    pub fn turn(values: &[u64]) -> u64 {
        unsafe { std::arch::asm!("mark_turn_0: nop") }; // MARK(turn)
        values.iter().map(|value| value * 3).sum()
    }
}

fn main() {
    let values: Vec<u64> = (0..std::env::args().count() as u64).collect();
    println!("{}", motor::turn(&values));
}
