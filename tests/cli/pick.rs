use serde_json::Value;

use crate::{Folder, has};

const REFERENCE: &str = include_str!("../../reports/reference/results.json");

fn edited(edit: impl FnOnce(&mut Value)) -> String {
    let mut results = serde_json::from_str(REFERENCE).unwrap();
    edit(&mut results);
    results.to_string()
}

fn slowed(factor: impl Fn(&str) -> f64) -> String {
    edited(|results| {
        let cells = results["grimoire"]["cells"].as_array_mut().unwrap();
        for cell in cells {
            let slow = |run: &mut Value| {
                let factor = factor(run["contender"].as_str().unwrap());
                let times = run["ns_per_call"].as_array_mut().unwrap();
                times.iter_mut().for_each(|time| *time = (factor * time.as_f64().unwrap()).into());
            };
            cell["runs"].as_array_mut().unwrap().iter_mut().for_each(slow);
            slow(&mut cell["twin"]);
        }
    })
}

#[test]
fn a_trace_gets_a_report_that_can_be_drawn_again_and_a_wrong_contender_no_rank() {
    let name = if cfg!(windows) { "b&.csv" } else { "<b>&.csv" };
    let folder = Folder::new().with(name, "key\na\nb\na\nc\n");
    let arguments = format!(
        "pick --quick --trace '{name}' --capacity 2 --goal memory --impl linear,tournament,CastIsNoUse"
    );
    has(&folder.run(&arguments, 1).out, "CastIsNoUse failed the checks and is not ranked");

    let results: Value = serde_json::from_str(&folder.read("reports/latest/results.json")).unwrap();
    assert_eq!(results["verdict"]["winner"], "linear");
    assert_eq!(results["verdict"]["standings"].as_array().unwrap().len(), 2);
    assert_eq!(results["grimoire"]["cells"][0]["first_pass"]["hits"], 1);

    folder.run("report reports/latest --out again", 0);
    for file in ["index.html", "summary.md", "throughput.svg"] {
        let text = folder.read(&format!("reports/latest/{file}"));
        has(&text, "&amp;.csv");
        assert!(file == "summary.md" || !text.contains("<b>"));
        assert_eq!(text, folder.read(&format!("again/{file}")));
    }
}

#[test]
fn bad_input_leaves_the_last_report_whole() {
    let folder = Folder::new().with("index.html", "the last report").with("empty", "");
    folder.refuses("pick --out . --trace empty", "the trace has no requests");
    folder.refuses("pick --out . --script empty", "the script has no calls");
    folder.refuses("pick --out . --capacity 99999999999", "to the limit of");
    folder.refuses("pick --out . --impl linear --capacity 99999", "too slow");
    folder.refuses("pick --out . --key id", "need --trace");
    folder.refuses("pick --out empty", "cannot create the folder");
    folder.refuses("report empty", "not a usable results.json");

    let folder = folder.with("results.json", REFERENCE);
    std::fs::create_dir(folder.0.path().join("summary.md")).unwrap();
    folder.refuses("report results.json", "cannot write summary.md");
    assert_eq!(folder.read("index.html"), "the last report");
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 4);
}

#[test]
fn the_reference_report_is_current_and_its_winner_is_recommended() {
    let folder = Folder::new().with("results.json", REFERENCE);
    let winner = std::any::type_name::<grimoire_cache::Recommended>().rsplit("::").next().unwrap();
    has(&folder.run("report results.json", 0).out, &format!("Ship {}:", winner.to_lowercase()));
    assert_eq!(folder.read("summary.md"), include_str!("../../reports/reference/summary.md"));
}

#[test]
fn results_that_cannot_be_trusted_are_refused() {
    for (results, cause) in [
        (edited(|results| results["format_version"] = 99.into()), "its format version is 99"),
        (slowed(|_| -1.0), "an impossible time"),
        (
            edited(|results| results["grimoire"]["cells"] = Value::Array(Vec::new())),
            "no measurements",
        ),
    ] {
        Folder::new().with("results.json", &results).refuses("report results.json", cause);
    }
}

#[test]
fn compare_tells_a_slower_contender_from_a_slower_machine() {
    let folder = (Folder::new().with("old", REFERENCE))
        .with("busy", &slowed(|_| 1.7))
        .with("slower", &slowed(|name| if name == "slab" { 1.7 * 1.25 } else { 1.7 }));
    has(&folder.run("compare old busy", 0).out, "No slowdown beyond noise.");
    assert!(
        folder.run("compare old slower", 1).out.ends_with("\n\nslab is slower beyond noise.\n")
    );
    has(&folder.run("compare slower old", 0).out, "faster");
}
