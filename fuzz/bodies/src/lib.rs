//! The bodies of the fuzz targets that need the whole lab. They do not link libFuzzer, so `cargo test`
//! can run them without a C++ compiler. Each body takes any bytes, and panics if it finds a bug.

mod duel;

use std::sync::LazyLock;

use grimoire_check::Contender;
use grimoire_check::internals::{follow_the_rules, to_text};
use grimoire_lab::internals::{
    Changes, Origin, Report, Results, Sheet, Thresholds, Trend, Verdict, built_in, compare,
    read_all,
};
use grimoire_trace::files::Lines;
use grimoire_trace::{Capacity, Curve, Format, Options, TimeUnit, Trace};
use strum::VariantArray;

pub use self::duel::duel;

/// Each of our plain caches must follow its eviction policy, by the same check that users' caches get.
pub fn plain(input: &[u8]) {
    static ALL: LazyLock<Vec<Contender>> = LazyLock::new(|| {
        let ours = built_in().into_iter().filter(|it| it.origin == Origin::Ours && it.takes(false));
        ours.map(|entry| entry.contender).collect()
    });
    ALL.chunks(1).for_each(|cache| follow_the_rules(cache, input));
}

/// A script that parses must parse to the same calls after it is written out.
pub fn script(input: &[u8]) {
    if let Ok(calls) = read_all(Lines::new("", input)) {
        assert_eq!(read_all(Lines::new("", to_text(&calls).as_bytes())).ok(), Some(calls));
    }
}

/// The first two bytes choose the format and the options, and the rest is a trace.
pub fn trace(input: &[u8]) {
    let Some((&[kind, choice], text)) = input.split_first_chunk() else { return };
    let formats = Format::VARIANTS;
    let format = formats[usize::from(kind % 16) % formats.len()];
    let has_columns = matches!(format, Format::Csv | Format::Jsonl);
    let column = |bits: u8, name| {
        [None, Some("1"), Some("2"), Some(name)][usize::from(bits % 4)]
            .filter(|_| has_columns)
            .map(String::from)
    };
    let mut options = Options::default();
    options.format = (format != Format::Keys || choice > 127).then_some(format);
    options.key = column(choice, "k");
    options.op = column(choice >> 2, "op");
    options.size = column(choice >> 4, "size");
    options.repeat = column(choice >> 6, "n");
    options.header = (format == Format::Csv && kind >> 6 >= 2).then_some(kind >> 6 == 2);
    options.ttl = (kind & 16 != 0).then_some(std::time::Duration::from_secs(2));
    options.time = column(options.ttl.map_or(0, |_| 3), "time");
    options.time_unit = options.time.as_ref().map(|_| TimeUnit::Seconds);
    options.log_format = (format == Format::AccessLog && choice > 127)
        .then(|| "$msec $host \"$request\" $status $bytes_sent $other".to_owned());
    options.skip_bad_lines = kind & 32 != 0;
    // A few bytes can name millions of requests.
    options.enough = Some(2000);
    let read = |bytes: &[u8]| {
        let trace = Trace::read("", bytes, &options, &|_| {}).ok()?;
        let events: Vec<_> = trace.events().collect();
        assert!(
            events
                .iter()
                .all(|e| (e.key as usize) < trace.distinct() && e.power > 0 && e.charges > 0)
        );
        let (curve, _) = (Curve::new(&trace, 0, &|_| {}).ok()?, trace.account(""));
        let curve = curve.as_warm_as_the_real_cache().ok()?;
        let points =
            curve.at(&[Capacity::Entries(2)]).into_iter().chain(curve.whole_in_bytes()).flatten();
        for point in points {
            let explained = point.first_read_misses + point.expired_misses + point.evicted_misses;
            assert!(point.hits + explained <= point.requests, "{point:?}");
            assert!(!point.in_bytes || point.peak_bytes <= Some(point.capacity), "{point:?}");
        }
        // Only a Redis log can leave an answer open.
        let sizing = (trace.distinct() <= 100).then(|| curve.reaching(500_000));
        assert!(sizing.is_none_or(|sizing| sizing.is_ok() || trace.to_string().contains("redis")));
        assert!(curve.disagreement(None).is_ok());
        Some(events)
    };
    match format {
        Format::OracleGeneral | Format::Be32 | Format::Be64 => drop(read(text)),
        _ => reads_alike_with_crlf(text, read),
    }
}

/// A stored run that opens can be drawn, and compared with itself.
pub fn results(input: &[u8]) {
    let Ok(results) = Results::parse(input) else { return };
    if let Ok(verdict) = Verdict::new(&results) {
        let report = Report::new(&verdict);
        assert!(
            !report.terminal().is_empty() && report.files().iter().all(|text| !text.is_empty())
        );
    }
    let thresholds = Thresholds { time: 0.1, latency: 0.1, memory: 0.1 };
    if let Ok(comparison) = compare(&results, &results, None, thresholds) {
        assert!(comparison.changes.iter().all(|change| change.verdict == Trend::Same));
        Changes::new(comparison, false).markdown();
    }
}

/// A boss file or a shop file. Any shop that reads is a valid one.
pub fn duel_files(input: &[u8]) {
    reads_alike_with_crlf(input, |bytes| {
        let sheet = Sheet::read(Lines::new("", bytes)).ok()?;
        assert!(sheet.items.clone().is_none_or(|items| grimoire_duel::Shop::new(items, 2).is_ok()));
        Some(sheet)
    });
}

fn reads_alike_with_crlf<T: PartialEq + std::fmt::Debug>(
    input: &[u8],
    read: impl Fn(&[u8]) -> Option<T>,
) {
    let as_given = read(input);
    if let Ok(text) = str::from_utf8(input)
        && !text.contains(['\r', '\u{feff}'])
    {
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(read(saved.as_bytes()), as_given);
    }
}
