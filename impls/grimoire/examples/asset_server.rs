//! A web server's cache of rendered assets. The cache has a budget in bytes, gives a higher priority to
//! assets that are slow to render, pins the error page, and is saved and restored across a restart.
//!
//! `cargo run -p grimoire-cache --features serde --example asset_server`

use std::error::Error;

use grimoire_cache::WeightedCache;
use grimoire_cache::cache::{Priority, Weight};

type Assets = WeightedCache<String, Vec<u8>>;

const BUDGET: u64 = 100_000;
/// The approximate bytes per entry that the cache and the two heap allocations use beyond the path and
/// the body.
const OVERHEAD: usize = 128;
const ERROR_PAGE: &str = "/error.html";

/// Returns the body, and the milliseconds that it took to render.
fn render(path: &str) -> (Vec<u8>, u64) {
    let (size, millis) = match path.rsplit('.').next() {
        Some("png") => (40_000, 30),
        Some("mp4") => (900_000, 500),
        _ => (15_000, 2),
    };
    (vec![b'.'; size], millis)
}

fn serve(assets: &mut Assets, path: &str) {
    if let Some(body) = assets.get(path) {
        return println!("{path}: {} bytes from the cache", body.len());
    }
    let (body, millis) = render(path);
    let weight = path.len() + body.len() + OVERHEAD;
    match assets.offer(path.to_owned(), body, Weight(weight as u64), Priority(millis)) {
        Ok(displaced) => {
            let evicted: Vec<String> = displaced.evicted.into_iter().map(|old| old.key).collect();
            println!("{path}: rendered, evicting {evicted:?}");
        }
        // A refused insert returns the body, so the request can still be served.
        Err(refused) => println!("{path}: {} bytes, not kept: {refused}", refused.value.len()),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut assets = Assets::new(BUDGET);
    serve(&mut assets, ERROR_PAGE);
    assets.pin(ERROR_PAGE);
    for path in ["/a.html", "/logo.png", "/b.html", "/a.html", "/map.png", "/intro.mp4"] {
        serve(&mut assets, path);
    }

    // A real server would write these bytes to a file at shutdown, and start empty if it cannot restore them.
    let saved = postcard::to_allocvec(&assets)?;
    let mut assets: Assets = postcard::from_bytes(&saved)?;
    println!("restarted with {} of {} bytes in use", assets.total_weight(), assets.budget());
    for path in ["/logo.png", ERROR_PAGE, "/c.html"] {
        serve(&mut assets, path);
    }
    Ok(())
}
