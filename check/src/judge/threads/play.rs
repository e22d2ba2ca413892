//! Runs a script's threads once, checks their history, and finds out what they left in the cache.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use grimoire_common::threads::side_by_side;
use indexmap::IndexSet;

use super::duties::{Guarantees, judge};
use super::history::Record;
use crate::api::hashers::LabHasher;
use crate::judge::census::Census;
use crate::judge::choices::Choices;
use crate::judge::live::LiveCache;
use crate::judge::panics::catching_panics;
use crate::judge::problem::{Kind, Problem};
use crate::judge::threads::pauses;
use crate::judge::watchdog::Pulse;
use crate::models::model::Model;
use crate::script::{Act, Answer, Call, Key, Threaded, Verb, Verbs};

pub(crate) struct Played {
    /// Calls for a single thread that would leave the cache as the threads did.
    pub(crate) summary: Vec<Call>,
    pub(crate) calls: usize,
    /// The calls that began while another thread's was under way.
    pub(crate) overlapping: usize,
    /// The first call that was not offered, other than `settle`.
    pub(crate) declined: Option<&'static Verb>,
}

/// Runs all that lies between `new` and `join`, and then settles the cache and looks every key up.
pub(crate) fn play_threads(
    model: &Model,
    cache: &mut dyn LiveCache,
    calls: &[Call],
    (census, choices): (&Census, &Arc<Choices>),
    pulse: &Pulse,
) -> Result<Played, Problem> {
    let Threaded { first, threads, join } = Threaded::new(calls).expect("it was admitted");
    let on_main = |cache: &mut dyn LiveCache, call: &Call, at| {
        pulse.beat();
        Record::new(0, cache, call, at)
    };
    let mut records =
        Vec::from_iter(first.iter().zip(1..).map(|(call, at)| on_main(cache, call, Some(at))));
    records.extend(play_side_by_side(
        cache,
        (&threads, 1 + first.len()),
        (census, choices),
        pulse,
    )?);
    let (made, overlapping) = (records.len(), overlapping(&records));
    let declined = records.iter().filter(|record| !record.was_offered);
    let declined = declined.map(|record| record.call.verb).find(|verb| !verb.has_a_stand_in());

    let verbs = Verbs::all(model.table);
    let stores = calls[..join].iter().filter(|call| call.verb.act == Act::Store);
    let keys = IndexSet::<_, LabHasher>::from_iter(stores.map(|call| &call.key));
    let lookups = keys.iter().map(|&key| Call::on(verbs.fetch(), key.clone()));
    let last = model.tidying().chain(lookups).chain(model.tidying());
    records.extend(last.map(|call| on_main(cache, &call, None)));
    let lookups = records[made..].iter().filter(|it| it.call.verb.act == Act::Fetch);
    let held = Vec::from_iter(lookups.map(|it| (it.call.key.clone(), it.shown())));
    records.retain(|record| record.answer != Answer::NotOffered);

    let (sharing, expires) = (model.promises.sharing, model.promises.lifetime().is_some());
    // Half of the capacity must be spare, since background work may need it.
    let fits = calls[..join].iter().filter_map(Call::capacity).all(|it| it >= 2 * keys.len());
    let guarantees = Guarantees {
        loads_once: sharing.is_some_and(|it| it.loads_once),
        keeps_all: sharing.is_some_and(|it| it.keeps_what_fits) && fits,
        expires,
    };
    judge(&records, guarantees)?;

    let resize =
        records.iter().rfind(|it| it.call.verb.act == Act::Resize).map(|it| it.call.clone());
    // A key that is missing may have expired, and still be counted.
    let put = |(key, value): (Key, Option<u64>)| {
        let value = value.or(expires.then_some(1))?;
        Some(Call::with(verbs.store(), key, |_| value))
    };
    let summary = resize.into_iter().chain(held.into_iter().filter_map(put)).collect();
    Ok(Played { summary, calls: records.len(), overlapping, declined })
}

/// `start` is the place of the first `thread` in the script.
fn play_side_by_side(
    cache: &dyn LiveCache,
    (threads, start): (&[&[Call]], usize),
    (census, choices): (&Census, &Arc<Choices>),
    pulse: &Pulse,
) -> Result<Vec<Record>, Problem> {
    let work = |(at, mut handle): (usize, Box<dyn LiveCache + Send>)| {
        let mut records = Vec::with_capacity(threads[at].len());
        let first = start + 1 + threads[..at].iter().map(|calls| 1 + calls.len()).sum::<usize>();
        census.count_here();
        choices.choose_here();
        pauses::with_pauses(|| {
            let outcome = catching_panics(|| {
                for (place, call) in threads[at].iter().enumerate() {
                    pulse.pending[at].store(1 + place, Ordering::Relaxed);
                    pauses::pause_by_chance();
                    records.push(Record::new(1 + at, &mut *handle, call, Some(first + place)));
                    pulse.beat();
                }
                pulse.pending[at].store(0, Ordering::Relaxed);
                drop(handle);
            });
            if let Err(how) = outcome {
                let call = threads[at].get(records.len()).map(|call| format!(", at `{call}`,"));
                pulse.note_panic(format!("In thread {}{} {how}", 1 + at, call.unwrap_or_default()));
            }
        });
        records
    };
    let handles = threads.iter().map(|_| cache.handle().expect("it is shared"));
    let records = side_by_side(handles.enumerate().collect(), work).into_iter().flatten().collect();
    pulse.first_panic().map_or(Ok(records), |how| Err(Kind::Broke.saying(how)))
}

fn overlapping(records: &[Record]) -> usize {
    let mut spans = Vec::from_iter(records.iter().map(|record| (record.began, record.ended)));
    spans.sort_unstable();
    let mut busy_until = 0;
    let overlaps = |&(began, ended): &(u64, u64)| {
        let overlaps = began < busy_until;
        busy_until = busy_until.max(ended);
        overlaps
    };
    spans.into_iter().filter(overlaps).count()
}
