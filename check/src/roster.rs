//! The library's implementations.

use grimoire_cache::{BTree, Linear, Slab, Tournament};

pub use crate::contender::Role;
use crate::{Colliding, Contender, LabHasher};

/// A line here puts an implementation into every check, benchmark and report.
pub fn roster() -> Vec<Contender> {
    macro_rules! hashed {
        ($name:literal, $type:ident, $about:literal) => {
            Contender::new::<$type<LabHasher>>($name, $about)
                .adopted_as(concat!("grimoire_cache::", stringify!($type)))
                .with_colliding::<$type<Colliding>>()
        };
    }
    vec![
        Contender::new::<Linear>("linear", "a vector and a scan")
            .adopted_as("grimoire_cache::Linear")
            .up_to(256),
        hashed!("btree", BTree, "a hash map and a B-tree index"),
        hashed!("slab", Slab, "a slab with a linked list for each power"),
        hashed!(
            "tournament",
            Tournament,
            "dense entries, a list for one power and a tournament tree for the rest"
        )
        .with_role(Role::Recommended),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_contender_is_the_librarys_recommended_type() {
        let contender = roster().into_iter().find(|c| c.role() == Role::Recommended).unwrap();
        let type_name = contender.type_path().trim_start_matches("grimoire_cache");
        assert!(std::any::type_name::<grimoire_cache::Recommended>().ends_with(type_name));
    }
}
