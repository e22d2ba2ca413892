//! The registry of caches. One line in `built_in` is enough to have a cache checked, timed and recommended.

pub mod adapter;
pub mod clru;
mod entry;
pub mod grimoire_cache;
pub mod hashlink;
mod locked;
pub mod lru;
pub mod module;
#[cfg(feature = "moka")]
mod moka;
pub mod quick_cache;
pub mod schnellru;
pub mod stand_ins;

use anyhow::{Context, Result, ensure};
use compact_str::CompactString;
use grimoire_check::{Contender, Tracked};

use self::adapter::ByLowBits;
use self::entry::Origin::{OnACrate, Ours, Published, Recommended};
pub use self::entry::{Entry, Origin};
use self::grimoire_cache::{Cache, GdsfCache, LearningCache, WeightedCache};
use self::locked::Locked;

/// Every built-in cache. In a race on a log, the first cache that takes part is the one that runs twice.
#[rustfmt::skip]
pub fn built_in() -> Vec<Entry> {
    grimoire_contenders::grimoires().into_iter().map(grimoire).chain([
        Entry::plain::<Cache<Tracked>, Cache>(Ours, &grimoire_cache::CACHE),
        Entry::plain::<WeightedCache<Tracked, ByLowBits>, WeightedCache>(Ours, &grimoire_cache::WEIGHTED_CACHE),
        Entry::plain::<GdsfCache<Tracked, ByLowBits>, GdsfCache>(Ours, &grimoire_cache::GDSF_CACHE),
        Entry::plain::<LearningCache<Tracked, ByLowBits>, LearningCache>(Ours, &grimoire_cache::LEARNING_CACHE),
        Entry::plain::<lru::Lru<Tracked>, lru::Lru>(Published, &lru::LISTING).counting_charges::<lru::Lru<CompactString>>(),
        Entry::plain::<schnellru::Schnellru<Tracked>, schnellru::Schnellru>(Published, &schnellru::LISTING).counting_charges::<schnellru::Schnellru<CompactString>>(),
        Entry::plain::<hashlink::Hashlink<Tracked>, hashlink::Hashlink>(Published, &hashlink::LISTING).counting_charges::<hashlink::Hashlink<CompactString>>(),
        Entry::plain::<clru::Clru<Tracked, ByLowBits>, clru::Clru>(Published, &clru::LISTING),
        Entry::plain::<quick_cache::QuickCache<Tracked>, quick_cache::QuickCache>(Published, &quick_cache::LISTING),
        Entry::shared::<Locked<Cache<Tracked>>, Locked<Cache>>(Ours, &locked::CACHE),
        Entry::shared::<Locked<WeightedCache<Tracked, ByLowBits>>, Locked<WeightedCache>>(Ours, &locked::WEIGHTED_CACHE),
        Entry::shared::<Locked<GdsfCache<Tracked, ByLowBits>>, Locked<GdsfCache>>(Ours, &locked::GDSF_CACHE),
        Entry::shared::<Locked<LearningCache<Tracked, ByLowBits>>, Locked<LearningCache>>(Ours, &locked::LEARNING_CACHE),
        Entry::shared::<Locked<lru::Lru<Tracked>>, Locked<lru::Lru>>(Published, &locked::LRU),
        Entry::shared::<quick_cache::QuickCacheSync<Tracked>, quick_cache::QuickCacheSync>(Published, &quick_cache::SYNC),
        #[cfg(feature = "moka")]
        Entry { evicts_late: true, ..Entry::shared::<moka::Moka<Tracked>, moka::Moka>(Published, &moka::LISTING) },
    ]).collect()
}

fn grimoire(contender: Contender) -> Entry {
    let recommended = std::any::type_name::<::grimoire_cache::Recommended>();
    let origin = match contender.type_path.strip_prefix("grimoire_cache") {
        Some(name) if recommended.ends_with(name) => Recommended,
        Some(_) => Ours,
        None => OnACrate,
    };
    Entry::new(origin, contender)
}

/// The built-in caches, and those that a user's program adds.
pub struct Registry(Vec<Entry>);

impl Registry {
    pub fn with(more: impl IntoIterator<Item = Entry>) -> Result<Self> {
        let mut entries = built_in();
        for entry in more {
            let name = entry.name();
            let is_new = entries.iter().all(|other| other.name() != name);
            ensure!(is_new, "two contenders are named {name:?}; give yours another name");
            entries.push(entry);
        }
        Ok(Self(entries))
    }

    /// Every cache but those with a planted fault.
    pub fn listed(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.0.iter().filter(|entry| entry.origin != Origin::Seeded)
    }

    /// The caches that `check` and `hunt` try by default: those whose code the user can fix.
    pub fn roster(&self) -> impl Iterator<Item = &Entry> {
        // A lock around one of ours adds nothing to find.
        let is_ours_again = |entry: &Entry| entry.origin == Ours && entry.is_shared();
        self.listed().filter(move |entry| entry.origin != Published && !is_ours_again(entry))
    }

    /// Letter case counts only between names that differ in nothing else.
    pub fn find(&self, name: &str) -> Result<&Entry> {
        let alike = self.0.iter().filter(|entry| entry.name().eq_ignore_ascii_case(name));
        alike.min_by_key(|entry| entry.name() != name).with_context(|| {
            let names = Vec::from_iter(self.listed().map(Entry::name)).join(", ");
            let is_left_out = name.eq_ignore_ascii_case("moka");
            let hint = if is_left_out { ". Add the feature `moka` of grimoire-lab" } else { "" };
            format!("no implementation {name:?}; the names are {names}{hint}")
        })
    }

    pub fn find_all(&self, names: &[String]) -> Result<Vec<Entry>> {
        let mut found: Vec<Entry> = Vec::new();
        for name in names {
            let entry = self.find(name)?;
            ensure!(found.iter().all(|it| it.name() != entry.name()), "--impl names {name} twice");
            found.push(entry.clone());
        }
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use ::grimoire_cache::Slab;
    use grimoire_check::Plan;

    use super::*;

    #[test]
    fn every_cache_follows_its_rules_but_clru_in_resize() {
        for mut entry in built_in() {
            // In a release build it crashes after a panic, as docs/published-caches.md says.
            entry.contender.model.promises.survives_panics &= entry.name() != "schnellru";
            let plan = Plan::new().smaller_world().calls(250_000);
            match (plan.check_contender(&entry.contender), entry.name()) {
                (Err(finding), "clru") => assert!(finding.script().contains("resize"), "{finding}"),
                (outcome, name) => {
                    let coverage = outcome.unwrap();
                    assert!(name != "clru" && coverage.most_spells() > 1000, "{name}");
                    let can_collide = ["btree", "slab", "tournament"].contains(&name);
                    assert_eq!(coverage.colliding_scripts() > 0, can_collide);
                }
            }
        }
    }

    #[test]
    fn each_grimoire_has_its_origin() {
        let origins = Vec::from_iter(built_in()[..5].iter().map(|entry| entry.origin));
        assert_eq!(origins, [Ours, Ours, Ours, Recommended, OnACrate]);
    }

    #[test]
    fn every_crate_is_adopted_in_the_version_that_is_measured() {
        let published = built_in().into_iter().filter(|entry| entry.origin == Published);
        for (name, version) in
            published.map(|it| it.listing.unwrap().package.split_once('@').unwrap())
        {
            let version = version.split(' ').next().unwrap();
            let mut lines =
                include_str!("../../Cargo.toml").lines().skip_while(|it| *it != "[dependencies]");
            let line = lines
                .find(|line| line.starts_with(&format!("{name} =")) && !line.contains("workspace"))
                .unwrap();
            assert!(line.contains(&format!("\"{version}\"")), "{line}");
        }
    }

    #[test]
    fn a_name_is_entered_once() {
        let guest = |name| Entry::new(Origin::Guest, Contender::new::<Slab>(name, "mine"));
        assert!(["lru", "Cache", "slab"].iter().all(|name| Registry::with([guest(name)]).is_err()));
        assert!(Registry::with([guest("mine"), guest("mine")]).is_err());
        let registry = Registry::with([guest("cache")]).unwrap();
        let origins = ["cache", "Cache", "LRU"].map(|name| registry.find(name).unwrap().origin);
        assert_eq!(origins, [Origin::Guest, Ours, Published]);
    }
}
