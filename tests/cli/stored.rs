//! The reference run, and ways to change a stored run.

use serde_json::{Value, json};

pub const REFERENCE: &str = include_str!("../../reports/reference/results.json");

pub fn edited(edit: impl FnOnce(&mut Value)) -> String {
    let mut results = serde_json::from_str(REFERENCE).unwrap();
    edit(&mut results);
    results.to_string()
}

/// Multiplies the times of the runs for which `factor` says so, by contender and cell.
pub fn slowed(factor: impl Fn(&str, &Value) -> f64) -> String {
    each_run(|run, name, cell| {
        let times = run["ns_per_call"].as_array_mut().unwrap();
        times
            .iter_mut()
            .for_each(|time| *time = (factor(name, cell) * time.as_f64().unwrap()).into());
    })
}

pub fn each_run(edit: impl Fn(&mut Value, &str, &Value)) -> String {
    edited(|results| {
        for cell in results["races"][0]["cells"].as_array_mut().unwrap() {
            let place = json!({ "workload": cell["workload"], "capacity": cell["capacity"] });
            for part in cell.as_object_mut().unwrap().values_mut() {
                let runs = match part {
                    Value::Array(runs) => &mut runs[..],
                    twin => std::slice::from_mut(twin),
                };
                for run in runs {
                    let Some(name) = run["contender"].as_str().map(str::to_owned) else { continue };
                    edit(run, &name, &place);
                }
            }
        }
    })
}
