mod adapter;

use adapter::Mine;
use grimoire_check::{Tracked, check_plain};

#[test]
fn it_is_an_lru_cache_and_leaks_nothing() {
    let coverage = check_plain::<Mine<Tracked>>().unwrap();
    println!("{coverage}");
}
