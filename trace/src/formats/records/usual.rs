//! The names that logs usually give their columns.

use crate::options::TimeUnit;

/// What a column holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Op,
    /// A name such as `type`. It is the operation only if it turns out to hold one.
    MaybeOp,
    Status,
    Outcome,
    Size,
    KeySize,
    Time,
    Date,
    Ttl,
    Count,
    Host,
}

/// For each role, the surest names come first. They are in lower case, with no marks between their
/// words and no unit after them.
const NAMES: [(Role, &str); 21] = [
    (Role::Op, "op operation optype operationtype opcode iotype rw cmd command verb"),
    (Role::Op, "method requestmethod reqmethod httpmethod csmethod clientrequestmethod"),
    (Role::MaybeOp, "type action event eventtype requesttype accesstype kind"),
    (
        Role::Status,
        "status statuscode httpstatus httpstatuscode scstatus responsecode responsestatus edgeresponsestatus elbstatuscode downstreamstatus",
    ),
    (
        Role::Outcome,
        "cachestatus upstreamcachestatus cacheresult cachecachestatus xcache senthttpxcache xedgeresulttype",
    ),
    (Role::Outcome, "outcome hit ishit cachehit"),
    (
        Role::Size,
        "size objsize objectsize itemsize entrysize valuesize valsize valuebytes valuelength valuelen iosize datasize filesize",
    ),
    (
        Role::Size,
        "bodybytessent bodybytes bodysize responsesize respsize responsebytes scbytes edgeresponsebytes downstreamcontentsize",
    ),
    (Role::Size, "bytes nbytes numbytes bytessent sentbytes"),
    (Role::Size, "contentlength"),
    (Role::Size, "length len"),
    (Role::KeySize, "keysize keybytes keylength keylen"),
    (Role::Time, "timestamp ts datetime epoch unixtime eventtime timeiso8601 edgestarttimestamp"),
    (Role::Time, "msec"),
    (Role::Time, "timelocal"),
    (Role::Time, "time t createdat"),
    (Role::Date, "date"),
    (Role::Ttl, "ttl ttls timetolive maxage expiresin expires expire expiry expiration exptime"),
    (Role::Count, "count repeat repeats times hits requests freq frequency opcount"),
    (Role::Host, "host httphost cshost vhost domain authority requesthost clientrequesthost"),
    (Role::Host, "servername"),
];

const TIME_UNITS: [(TimeUnit, &str); 4] = [
    (TimeUnit::Seconds, "s sec secs seconds"),
    (TimeUnit::Milliseconds, "ms msec millis milliseconds"),
    (TimeUnit::Microseconds, "us µs usec micros microseconds"),
    (TimeUnit::Nanoseconds, "ns nsec nano nanos nanoseconds"),
];

const SIZE_UNITS: [(u64, &str); 5] =
    [(1, "b bytes"), (1000, "kb"), (1 << 10, "kib"), (1_000_000, "mb"), (1 << 20, "mib")];

/// The role that a name suggests, and its rank among such names: the lower, the surer. A nested
/// field goes by its last name, and ranks below those at the top.
pub(crate) fn role(name: &[u8]) -> Option<(Role, usize)> {
    let name = String::from_utf8_lossy(name);
    let (depth, words) = (name.matches('.').count(), words(name.rsplit('.').next()?));
    let find = |words: &[String]| {
        let name = words.concat();
        NAMES.iter().position(|(_, names)| has(names, &name)).map(|rank| (NAMES[rank].0, rank))
    };
    let before_a_unit = || {
        let (last, rest) = words.split_last()?;
        find(rest.strip_suffix(&["in".to_owned()]).unwrap_or(rest)).filter(|(role, _)| match role {
            Role::Time | Role::Ttl => unit(&TIME_UNITS, last).is_some(),
            Role::Size | Role::KeySize => unit(&SIZE_UNITS, last).is_some(),
            _ => false,
        })
    };
    let (role, rank) = find(&words).or_else(before_a_unit)?;
    let is_vague = matches!(role, Role::Count | Role::MaybeOp);
    (depth == 0 || !is_vague).then_some((role, depth * NAMES.len() + rank))
}

/// The unit that a name ends in, as `timestamp_ms` does.
pub(super) fn time_unit(name: &[u8]) -> Option<TimeUnit> {
    unit(&TIME_UNITS, &last_of_several_words(name)?)
}

/// The same for sizes, in bytes.
pub(super) fn size_unit(name: &[u8]) -> Option<u64> {
    unit(&SIZE_UNITS, &last_of_several_words(name)?)
}

fn last_of_several_words(name: &[u8]) -> Option<String> {
    words(&String::from_utf8_lossy(name)).into_iter().skip(1).next_back()
}

fn unit<T: Copy>(units: &[(T, &str)], word: &str) -> Option<T> {
    units.iter().find(|(_, words)| has(words, word)).map(|&(unit, _)| unit)
}

fn has(words: &str, word: &str) -> bool {
    words.split(' ').any(|it| it == word)
}

/// In lower case. A word ends at a mark, or where a capital follows a small letter.
fn words(name: &str) -> Vec<String> {
    // These units are one word each.
    let name = name.replace("kB", "kb").replace("iB", "ib");
    let words = name.split(|c: char| !c.is_alphanumeric()).flat_map(|part| {
        let letters = Vec::from_iter(part.chars());
        let words =
            letters.chunk_by(|before, letter| !(before.is_lowercase() && letter.is_uppercase()));
        Vec::from_iter(words.map(|word| String::from_iter(word).to_lowercase()))
    });
    words.collect()
}
