//! Last calls that bring a plain cache's wrong state out in the answers.

use super::calls::{PlainVerb, put};
use crate::scribe::Scribe;
use crate::script::Key;

/// An empty cache of this capacity must keep a key that is put this many times in a row. That leaves
/// room for shards, and for admission by chance or on second sight.
pub const ROOMY: usize = 16;
pub const INSISTENT_PUTS: usize = 200;

/// Looks up every key that may be held, between two calls of `len`.
pub fn take_census(scribe: &mut Scribe, keys: Vec<Key>) {
    scribe.write(PlainVerb::Len.bare());
    scribe.write_all(keys.into_iter().map(|key| PlainVerb::Get.on(key)));
    scribe.write(PlainVerb::Len.bare());
}

/// Pushes out as many entries as fit, and looks for each when it should just have gone.
pub fn turn_over(scribe: &mut Scribe) {
    for _ in 0..scribe.state.capacity() {
        let victim = scribe.play(put(scribe.filler(Key::Number))).forgotten;
        scribe.write_all(victim.map(|key| PlainVerb::Get.on(key)));
    }
    scribe.write(PlainVerb::Len.bare());
}
