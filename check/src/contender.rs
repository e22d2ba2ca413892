//! An implementation under a name.

use std::fmt;
use std::sync::Arc;

use grimoire_cache::Grimoire;

use crate::player::{self, Player};
use crate::script::Dialect;
use crate::{PlainCache, plain};

/// A [`Grimoire`] or a [`PlainCache`] under a name, ready to be checked and measured.
#[derive(Clone)]
pub struct Contender {
    name: String,
    about: String,
    type_path: String,
    dialect: Dialect,
    role: Role,
    max_capacity: usize,
    start: Start,
    start_colliding: Option<Start>,
}

/// What a contender is to the lab.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The type that `grimoire_cache::Recommended` names. It is the default, and runs twice in a race.
    Recommended,
    /// Someone else's crate, which does not change with our code.
    Published,
    /// A plain cache from a user's own `main`.
    Guest,
    Other,
}

type Start = Arc<dyn Fn() -> Box<dyn Player> + Send + Sync>;

impl Contender {
    /// `name` is for the command line and the charts; `about` says in a few words how it works.
    pub fn new<G: Grimoire + Clone + 'static>(name: &str, about: &str) -> Self {
        Self::made_by(name, about, G::new)
    }

    /// As [`new`](Self::new), for any cache.
    pub fn plain<C: PlainCache>(name: &str, about: &str) -> Self {
        let dialect = Dialect::Plain { policy: C::POLICY, least_capacity: C::LEAST_CAPACITY };
        Self::of::<C>(
            name,
            about,
            dialect,
            Arc::new(|| Box::new(plain::player::Playing::<C>(None))),
        )
        .with_role(Role::Guest)
    }

    fn of<T>(name: &str, about: &str, dialect: Dialect, start: Start) -> Self {
        Self {
            name: name.to_owned(),
            about: about.to_owned(),
            type_path: std::any::type_name::<T>().to_owned(),
            dialect,
            role: Role::Other,
            max_capacity: usize::MAX,
            start,
            start_colliding: None,
        }
    }

    /// Names the same implementation with the [`Colliding`](crate::Colliding) hasher. The checks
    /// then also play scripts in which every name has the same hash.
    ///
    /// ```
    /// use grimoire_cache::Slab;
    /// use grimoire_check::{Colliding, Contender, LabHasher};
    ///
    /// Contender::new::<Slab<LabHasher>>("mine", "a slab").with_colliding::<Slab<Colliding>>();
    /// ```
    #[must_use]
    pub fn with_colliding<G: Grimoire + Clone + 'static>(self) -> Self {
        self.with_colliding_made_by(G::new)
    }

    /// The name that it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn unnamed<G: Grimoire + Clone + 'static>() -> Self {
        Self::new::<G>(std::any::type_name::<G>(), "")
    }

    pub(crate) fn unnamed_plain<C: PlainCache>() -> Self {
        Self::plain::<C>(std::any::type_name::<C>(), "")
    }

    pub(crate) fn with_colliding_made_by<G: Grimoire + Clone + 'static>(
        self,
        make: impl Fn(usize) -> G + Copy + Send + Sync + 'static,
    ) -> Self {
        Self { start_colliding: Some(Arc::new(move || player::start(make))), ..self }
    }

    /// `None` unless it has a form with the colliding hasher.
    pub(crate) fn start_colliding(&self) -> Option<Box<dyn Player>> {
        self.start_colliding.as_ref().map(|start| start())
    }

    pub(crate) fn can_collide(&self) -> bool {
        self.start_colliding.is_some()
    }

    /// Stops it, on the generated workloads, at this capacity.
    pub(crate) fn up_to(self, max_capacity: usize) -> Self {
        Self { max_capacity, ..self }
    }
}

/// For the lab.
#[doc(hidden)]
impl Contender {
    pub fn made_by<G: Grimoire + Clone + 'static>(
        name: &str,
        about: &str,
        make: impl Fn(usize) -> G + Copy + Send + Sync + 'static,
    ) -> Self {
        Self::of::<G>(name, about, Dialect::Grimoire, Arc::new(move || player::start(make)))
    }

    /// Sets the path by which a program names the type.
    pub fn adopted_as(self, type_path: &str) -> Self {
        Self { type_path: type_path.to_owned(), ..self }
    }

    pub fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    pub fn role(&self) -> Role {
        self.role
    }

    pub fn about(&self) -> &str {
        &self.about
    }

    pub fn type_path(&self) -> &str {
        &self.type_path
    }

    pub fn runs_at(&self, capacity: usize) -> bool {
        capacity <= self.max_capacity
    }

    pub fn start(&self) -> Box<dyn Player> {
        (self.start)()
    }
}

impl fmt::Debug for Contender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Contender").field(&self.name).finish()
    }
}
