use clap::Parser;

use super::*;

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    options: TraceOptions,
}

fn read(file: &str, text: &str, flags: &str) -> Result<Trace, String> {
    let flags = Flags::parse_from(["test"].into_iter().chain(flags.split_whitespace()));
    let implied = Format::by_extension(Path::new(file));
    Trace::read(Lines::new(file, text.as_bytes()), implied, &flags.options)
        .map_err(|e| e.to_string())
}

#[test]
fn every_form_and_habit_gives_the_same_requests() {
    for (file, text, flags) in [
        ("t", "7\n8\n7\n", ""),
        ("t.trace.gz", "\u{feff}7 \r\n*\r\n\r\n8\r\n7", ""),
        ("t.txt", "Aa\naa\nAa\n", ""),
        ("t.txt", "GET /a\nGET /b\nGET /a\n", "--format keys"),
        ("t.LIS.zst", "# note\n7 2 0 0\n\n7\t1 0 1\n", ""),
        ("t.csv", "7\n8\n7\n", ""),
        ("t.csv", "Key\nx\ny\nx\n", ""),
        ("t.csv", "My trace\nkey\nkey\ny\nkey\n", ""),
        ("t.csv", "time key\n1 x\n2 y\n3 x\n", "--delimiter space"),
        ("t.csv", "time,lbn\n1,7\n2,8\n3,7\n", "--key LBN"),
        ("t.csv", "time,lbn\n1,7\n2,8\n3,7\n", "--key 2"),
        ("t.csv", "1,7\n2,8\n3,7\n", "--key 2"),
        ("t.csv", "time;key\n1,5;7\n2,5;8\n3,5;7\n", ""),
        ("t.tsv", "time\tkey\n1\ta,b\n2\tc\n3\ta,b\n", ""),
        (
            "t.csv",
            "My trace, day one\n\ntime,key,op\n1,7,r\n,,\n2, 8,r\ntime,key,op\n3,\"7\",w,\n",
            "",
        ),
        ("t.csv", "My trace,\ntime,lbn\n1,7\n2,8\n3,7\n", "--key 2"),
        ("t.csv", "a,x\nb,y\nc,x\n", "--key 2 --no-header"),
        ("t.csv", "op,id\na,x\nb,y\nc,x\n", "--key 2 --header"),
        ("-", "a:7\nb:8\nc:7\n", "--key 2 --delimiter :"),
    ] {
        let trace = read(file, text, flags).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(trace.keys, [0, 1, 0], "{text:?}");
        assert_eq!(trace.event(1), Event { op: Op::Read, key: 1, power: 1, charges: u64::MAX });
    }
}

#[test]
fn power_and_charges_come_from_their_columns() {
    let trace = read("t.csv", "key,Power,n\na,5,2\n\nb,6.0,3\n", "--charges n").unwrap();
    assert_eq!(trace.event(1), Event { op: Op::Read, key: 1, power: 6, charges: 3 });
    assert_eq!(
        trace.to_string(),
        "form csv, split at ',', with a header, key in column \"key\", power in column \"Power\", \
         charges in column \"n\"; 2 requests, 2 distinct keys, 2 lines skipped"
    );
}

#[test]
fn what_is_wrong_or_ambiguous_is_named() {
    for (file, text, flags, cause) in [
        ("t", "", "", "t: the trace has no requests"),
        ("t.csv", "key\n", "", "t.csv: the trace has no requests"),
        ("t.csv", ",,\n", "", "t.csv: the trace has no requests"),
        ("t", "a\n\u{1}\u{2}\n", "", "line 2: a control character"),
        ("t", "1,7\n2,8\n", "", "line 1: this looks like a row of a table"),
        ("t", "7 1 0 0\n8 1 0 1\n", "", "line 1: this looks like a row of a table"),
        ("t", "lbn\n7\n8\n", "", "line 1: this looks like a title or a header"),
        ("t", "My trace\nx\ny\n", "", "line 1: this looks like a title or a header"),
        ("t", "7\n", "--format keys --key 1", "go with --format csv"),
        ("t.csv", "time,lbn\n1,7\n", "", "--key COLUMN; the columns are \"time\", \"lbn\""),
        (
            "t.csv",
            "time,lbn\n1,7\n",
            "--key id",
            "no column \"id\"; the 2 columns are \"time\", \"lbn\"",
        ),
        ("t.csv", "time,lbn\n1,7\n", "--key 0", "no column \"0\""),
        ("t.csv", "time,word\n1,the\n2,key\n3,the\n", "", "line 1: choose the key"),
        ("t.csv", "user,page\nann,/a\nbob,/b\n", "--key ann", "no column \"ann\""),
        ("t.csv", "time key\n1 x\n2 y\n", "--header", "--delimiter space"),
        (
            "t.csv",
            "/a,\n/b,200\n/a,200\n",
            "--key 1",
            "line 1: cannot tell whether this row is a title",
        ),
        (
            "t.csv",
            "/a,-\n/b,200\n/a,200\n",
            "--key 1",
            "line 1: cannot tell whether this row is a header",
        ),
        ("t.csv", "key,key\n1,7\n", "", "two columns are \"key\""),
        ("t.csv", "a,x\nb,y\n", "--key 2", "pass --header or --no-header"),
        ("t.csv", "key,op\r\n1,r\r\n2", "", "line 3: 1 columns where the table has 2"),
        ("t.csv", "key,op\n1,\"r\n2,w\n", "", "line 2: a quote is not closed"),
        ("t.csv", "key,op\n,r\n", "", "line 2: the key, in column 1, is empty"),
        ("t.csv", "key,power\na,0\n", "", "line 2: the power must be"),
        ("t.lis", "7 1 0 0\n8 1", "", "line 2: expected the four columns"),
        (
            "t.lis",
            "7 99999999999 0 0\n",
            "",
            "line 1: the count must be a whole number from 1 to 65536",
        ),
    ] {
        let error = read(file, text, flags).unwrap_err();
        assert!(error.contains(cause), "{text:?}: {error}");
    }
}

#[test]
fn a_table_read_as_keys_on_request_is_still_pointed_out() {
    let summary = read("t", "1,7\n2,8\n", "--format keys").unwrap().to_string();
    assert!(summary.contains("although line 1 looks like a row of a table"), "{summary}");
}

#[test]
fn compressed_files_read_whole_or_not_at_all() {
    use std::io::Read;
    let text: String = (0..5000).map(|key| format!("{key}\n")).collect();
    let mut gzip = Vec::new();
    flate2::read::GzEncoder::new(text.as_bytes(), Default::default())
        .read_to_end(&mut gzip)
        .unwrap();
    let folder = tempfile::tempdir().unwrap();
    for (name, whole) in [("t.gz", gzip), ("t.zst", zstd::encode_all(text.as_bytes(), 0).unwrap())]
    {
        let path = folder.path().join(name);
        let requests = |bytes: &[u8]| {
            std::fs::write(&path, bytes).unwrap();
            Trace::open(&path, &TraceOptions::default()).map(|trace| trace.requests())
        };
        assert_eq!(requests(&whole).unwrap(), 5000);
        assert_eq!(requests(&whole.repeat(2)).unwrap(), 10_000, "{name} joined to itself");
        for kept in [whole.len() / 2, whole.len() - 1] {
            assert!(
                requests(&whole[..kept]).unwrap_err().to_string().contains("cut off"),
                "{name}"
            );
        }
    }
}
