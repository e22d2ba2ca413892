//! Sorts a trace's events by timestamp, and merges its files.

use crate::column::filled;
use crate::events::Events;
use crate::rejection::ReadResult;

/// The events' indexes in timestamp order, or `None` if they are already in that order.
///
/// Unless `is_strict`, the files are merged but each keeps its own order. Events with equal
/// timestamps keep their order in the file, and the file that starts earlier goes first.
pub(crate) fn by_time(
    events: &Events,
    file_starts: &[usize],
    is_strict: bool,
) -> ReadResult<Option<Vec<u32>>> {
    let Some(clock) = &events.clock else { return Ok(None) };
    let (times, len) = (&clock.times, events.len());
    let ends = file_starts.iter().skip(1).chain([&len]);
    let mut files =
        Vec::from_iter(file_starts.iter().zip(ends).map(|(&start, &end)| start..end.min(len)));
    files.retain(|file| !file.is_empty());
    files.sort_by_key(|file| (times.get(file.start), times.get(file.end - 1)));

    let in_turn = files.iter().flat_map(|file| {
        file.clone().scan(0, |now, at| {
            *now = if is_strict { times.get(at) } else { times.get(at).max(*now) };
            Some((*now, at as u32))
        })
    });
    if files.is_sorted_by_key(|file| file.start) && in_turn.clone().is_sorted() {
        return Ok(None);
    }
    // The original position breaks ties, so an unstable sort, which allocates nothing, is enough.
    let mut timed = filled(len, (0, 0, 0))?;
    for (turn, (time, at)) in in_turn.enumerate() {
        timed[turn] = (time, turn as u32, at);
    }
    timed.sort_unstable();
    let mut places = filled(len, 0)?;
    places.iter_mut().zip(timed).for_each(|(place, (_, _, at))| *place = at);
    Ok(Some(places))
}
