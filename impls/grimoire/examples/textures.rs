//! A renderer's texture cache: what is dear to reload stays longer, and what the frame being
//! drawn needs is pinned.
//!
//! `cargo run -p grimoire-cache --example textures`

use grimoire_cache::Cache;
use grimoire_cache::cache::Inserted;

struct Texture {
    pixels: Vec<u8>,
}

/// A texture's path, and the milliseconds that it takes to load.
type Asset = (&'static str, u64);

const FONT: Asset = ("font.png", 1);
const TERRAIN: Asset = ("terrain.ktx", 40);
const GOBLIN: Asset = ("goblin.png", 5);
const TORCH: Asset = ("torch.png", 5);
const DRAGON: Asset = ("dragon.ktx", 25);

fn main() {
    let mut textures: Cache<String, Texture> = Cache::new(3);
    let frames: [&[Asset]; 3] =
        [&[FONT, TERRAIN, GOBLIN], &[FONT, TORCH], &[TERRAIN, DRAGON, GOBLIN]];

    for (number, frame) in frames.into_iter().enumerate() {
        println!("frame {number}");
        for &(path, load_ms) in frame {
            if textures.get(path).is_some() {
                println!("  {path}: cached");
            } else {
                let texture = Texture { pixels: vec![0; 1024 * load_ms as usize] };
                match textures.insert(path.to_owned(), texture, load_ms) {
                    Ok(Inserted::Evicted(old)) => {
                        let freed = old.value.pixels.len();
                        println!("  {path}: loaded in place of {}, freeing {freed} bytes", old.key);
                    }
                    Ok(_) => println!("  {path}: loaded"),
                    Err(refused) => println!("  {path}: drawn once and dropped, as {refused}"),
                }
            }
            textures.pin(path);
        }
        for &(path, _) in frame {
            textures.unpin(path);
        }
    }
}
