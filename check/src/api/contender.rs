//! A *contender* is a cache implementation with a name, ready to be checked and timed.

use std::fmt;
use std::sync::Arc;

use grimoire_cache::Grimoire;

use super::finding::Finding;
use crate::api::cache::{PlainCache, SharedCache, promises, sharing};
use crate::judge::choices::Choices;
use crate::judge::crashes;
use crate::judge::limit::Limit;
use crate::judge::live::{Start, Without};
use crate::judge::mode::{Mode, Reach, View};
use crate::judge::play::play;
use crate::judge::under_test::{CacheUnderTest, SharedComparison};
use crate::models::grimoire::GRIMOIRE;
use crate::models::grimoire::live::{self as grimoire, Make};
use crate::models::model::Model;
use crate::models::plain::live as plain;
use crate::models::policy::{after_threads, plain_model};
use crate::script::batch::{Access, StartHandles, StartPlay};
use crate::script::{Call, Verb, has_threads};

/// A [`Grimoire`] or a [`PlainCache`] under a name, ready to be checked and measured.
#[derive(Clone)]
pub struct Contender {
    name: String,
    #[doc(hidden)]
    pub about: String,
    #[doc(hidden)]
    pub type_path: String,
    #[doc(hidden)]
    pub model: Model,
    #[doc(hidden)]
    pub start: Start,
    start_colliding: Option<Start>,
    /// Runs a workload's calls for a benchmark. Only a Grimoire has this.
    #[doc(hidden)]
    pub on_calls: Option<StartPlay<Call>>,
    /// Runs requests for `u64` keys for a benchmark. Only a plain cache has this.
    #[doc(hidden)]
    pub on_numbers: Option<StartPlay<Access<u64>>>,
    /// Runs requests for `u64` keys on several threads. Only a cache that threads share has this.
    #[doc(hidden)]
    pub shared_on_numbers: Option<StartHandles<Access<u64>>>,
}

impl Contender {
    /// `name` is for the command line and the charts; `about` says in a few words how it works.
    pub fn new<G: Grimoire + Clone + 'static>(name: &str, about: &str) -> Self {
        Self::made_by(name, about, G::new)
    }

    /// Like [`new`](Self::new), but for an ordinary key-value cache.
    pub fn plain<C: PlainCache>(name: &str, about: &str) -> Self {
        let model = plain_model(C::POLICY, C::LEAST_CAPACITY, promises::<C>());
        let on_numbers = Some(plain::on_numbers::<C>());
        Self { on_numbers, ..Self::of::<C>(name, about, model, plain::start::<C>()) }
    }

    /// Like [`plain`](Self::plain), but for a cache that threads share. That cache is checked on one thread and on
    /// several, and takes part in `pick --threads`.
    pub fn shared<C: SharedCache>(name: &str, about: &str) -> Self {
        let mut contender = Self::plain::<C>(name, about);
        contender.model.promises.sharing = Some(sharing::<C>());
        let shared_on_numbers = Some(plain::shared_on_numbers::<C>());
        Self { start: plain::start_shared::<C>(), shared_on_numbers, ..contender }
    }

    fn of<T>(name: &str, about: &str, model: Model, start: Start) -> Self {
        Self {
            name: name.to_owned(),
            about: about.to_owned(),
            type_path: std::any::type_name::<T>().to_owned(),
            model,
            start,
            start_colliding: None,
            on_calls: None,
            on_numbers: None,
            shared_on_numbers: None,
        }
    }

    /// Adds the type of the same implementation with the [`Colliding`](crate::Colliding) hasher. The checks
    /// then also run scripts in which every name has the same hash.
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

    /// The contender's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn unnamed<G: Grimoire + Clone + 'static>() -> Self {
        Self::new::<G>(std::any::type_name::<G>(), "")
    }

    pub(crate) fn unnamed_plain<C: PlainCache>() -> Self {
        Self::plain::<C>(std::any::type_name::<C>(), "")
    }

    pub(crate) fn unnamed_shared<C: SharedCache>() -> Self {
        Self::shared::<C>(std::any::type_name::<C>(), "")
    }

    pub(crate) fn with_colliding_made_by<G: Grimoire + Clone + 'static>(
        self,
        make: impl Make<G>,
    ) -> Self {
        Self { start_colliding: Some(grimoire::start(make)), ..self }
    }

    /// Runs a script on contenders that have the same model. If the script asks for colliding hashes, a
    /// contender without such a type runs with its usual hasher.
    pub(crate) fn compare_all(
        contenders: &[Self],
        model: &Model,
        calls: &[Call],
        mode: Mode,
        limit: Limit,
    ) -> Result<Reach, Finding> {
        let collides = mode.view == View::Colliding;
        let starts = contenders.iter().map(|it| (it.start_colliding.as_ref(), &it.start));
        let mut starts =
            starts.map(|(colliding, usual)| colliding.filter(|_| collides).unwrap_or(usual));
        let is_threaded = model.promises.sharing.is_some() && has_threads(calls);
        let model = if is_threaded { &after_threads(model) } else { model };
        let choices = Choices::new(mode.dice);
        let outcome = crashes::survive((calls, mode, &choices), || match model.compare_closely {
            Some(compare) => compare(&Vec::from_iter(starts), calls, mode, limit),
            None => starts.try_fold(Reach::default(), |_, start| {
                play((model, start), calls, mode, limit, &choices)
            }),
        });
        outcome.map_err(|mut finding| {
            choices.write_into(&mut finding.calls);
            finding.mode.dice = None;
            finding
        })
    }
}

/// For the lab.
#[doc(hidden)]
impl Contender {
    pub fn made_by<G: Grimoire + Clone + 'static>(
        name: &str,
        about: &str,
        make: impl Make<G>,
    ) -> Self {
        let on_calls = Some(grimoire::on_calls(make));
        Self { on_calls, ..Self::of::<G>(name, about, GRIMOIRE, grimoire::start(make)) }
    }

    /// Sets the path by which a program names the type. It is empty if none can.
    pub fn adopted_as(self, type_path: &str) -> Self {
        Self { type_path: type_path.to_owned(), ..self }
    }

    /// The same, checked and hunted without an optional call.
    pub fn withholding(self, verb: &'static Verb) -> Self {
        let start = self.start;
        Self { start: Arc::new(move || Box::new(Without(verb, start()))), ..self }
    }
}

impl CacheUnderTest for &Contender {
    fn compare_as(
        &mut self,
        model: &Model,
        calls: &[Call],
        mode: Mode,
        limit: Limit,
    ) -> Result<Reach, Finding> {
        Contender::compare_all(std::slice::from_ref(self), model, calls, mode, limit)
    }

    fn model(&self) -> Model {
        self.model
    }

    fn rust_type(&self) -> Option<&str> {
        Some(&self.type_path)
    }

    fn on_any_thread(&self) -> Option<Box<SharedComparison>> {
        let contender = Contender::clone(self);
        Some(Box::new(move |calls, mode, limit| (&contender).compare(calls, mode, limit)))
    }

    fn views(&self) -> &'static [View] {
        match (self.model.compare_closely, &self.start_colliding) {
            (None, _) => &[View::Answers],
            (_, None) => &[View::Answers, View::State, View::Cloned],
            _ => &[View::Answers, View::State, View::Cloned, View::Colliding],
        }
    }
}

impl fmt::Debug for Contender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Contender").field(&self.name).finish()
    }
}
