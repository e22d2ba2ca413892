//! Measures how much slower `Cache` is with a weak hasher, or when it is filled in another cache's
//! iteration order.

use std::hash::{BuildHasher, BuildHasherDefault, Hasher};

use grimoire_cache::Cache;
use grimoire_lab::LabHasher;
use grimoire_lab::internals::{Grid, median, time};

const CAPACITIES: [u64; 3] = [1000, 20_000, 200_000];
const ROUNDS: usize = 9;

/// A weak hasher, which multiplies one `u64` by `FACTOR` and shifts the product right by `SHIFT` bits.
#[derive(Default)]
struct Weak<const FACTOR: u64, const SHIFT: u32>(u64);

impl<const FACTOR: u64, const SHIFT: u32> Hasher for Weak<FACTOR, SHIFT> {
    fn write(&mut self, _: &[u8]) {
        unreachable!("the keys are integers");
    }

    fn write_u64(&mut self, key: u64) {
        self.0 = key.wrapping_mul(FACTOR) >> SHIFT;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

const FX: u64 = 0x517c_c1b7_2722_0a95;

/// Returns the nanoseconds that it takes to put all the keys and then look them all up.
fn cost<S: BuildHasher + Default>(capacity: u64, keys: &[u64]) -> f64 {
    let mut cache = Cache::with_hasher(capacity as usize, S::default());
    let (hits, time) = time(|| {
        cache.extend(keys.iter().map(|&key| (key, ())));
        keys.iter().filter(|key| cache.get(key).is_some()).count()
    });
    assert_eq!(hits as u64, capacity);
    time.as_nanos() as f64
}

pub fn report() {
    type Cost = fn(u64, &[u64]) -> f64;
    let hashers: [(&str, Cost); 3] = [
        ("identity hasher", cost::<BuildHasherDefault<Weak<1, 0>>>),
        ("Fx", cost::<BuildHasherDefault<Weak<FX, 0>>>),
        ("a hash of 32 bits", cost::<BuildHasherDefault<Weak<FX, 32>>>),
    ];
    let paired = |cost: &dyn Fn() -> f64, usual: &dyn Fn() -> f64| {
        median((0..ROUNDS).map(|_| cost() / usual())).expect("there are rounds")
    };
    let row = |name: &str, ratios: Vec<f64>| {
        vec![name.to_owned(), format!("{:.2}", ratios.into_iter().fold(0.0, f64::max))]
    };
    let mut rows = Vec::from(hashers.map(|(name, weak)| {
        let cases = CAPACITIES.into_iter().flat_map(|n| [0, 12, 32].map(|shift| (n, shift)));
        let ratios = cases.map(|(n, shift)| {
            let keys = Vec::from_iter((0..3 * n).map(|key| key << shift));
            paired(&|| weak(n, &keys), &|| cost::<LabHasher>(n, &keys))
        });
        row(name, ratios.collect())
    }));
    let copies = CAPACITIES.map(|n| {
        let mut original = Cache::with_hasher(n as usize, LabHasher::default());
        original.extend((0..3 * n).map(|key| (key, ())));
        let (copied, usual) = (Vec::from_iter(original.keys().copied()), Vec::from_iter(0..n));
        paired(&|| cost::<LabHasher>(n, &copied), &|| cost::<LabHasher>(n, &usual))
    });
    rows.push(row("filling in iteration order", copies.into()));
    println!("{}", Grid::new(["case", "time relative to the baseline, at worst"], rows).markdown());
}
