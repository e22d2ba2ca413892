//! Patterns that have hurt real designs. `pick` has little time, so it plays these first.

use super::pattern::{Names, Numbers, Pattern, Phase, Power, Repeats, Step, Verb, Who};

pub fn patterns() -> Vec<Pattern> {
    let each = |steps: &[Step]| Phase { steps: steps.to_vec(), repeats: Repeats::Each };
    let half = |steps: &[Step]| Phase { repeats: Repeats::Half, ..each(steps) };
    let step = |verb, who| Step { verb, who, numbers: Numbers::PLAIN };
    let prepare = |who, power| Step {
        numbers: Numbers { power, ..Numbers::PLAIN },
        ..step(Verb::Prepare, who)
    };
    let (churn, bind) = (step(Verb::Prepare, Who::New), step(Verb::Bind, Who::Oldest));
    let phases = [
        // A hash table fills with tombstones.
        vec![each(&[churn])],
        // Work that hits or bindings put off falls on one eviction.
        vec![each(&[step(Verb::Cast, Who::Next)]), half(&[churn])],
        vec![half(&[bind]), half(&[churn]), half(&[step(Verb::Unbind, Who::Bound)])],
        // A refusal looks at everything first.
        vec![half(&[prepare(Who::New, Power::BelowAll)]), each(&[bind]), half(&[churn])],
        // A queue for one power is given up.
        vec![half(&[churn]), half(&[prepare(Who::Random, Power::BelowAll), churn])],
        // Something is kept for every power ever seen.
        vec![each(&[prepare(Who::New, Power::Rising)])],
    ];
    let pattern = |phases| Pattern { load: 14, names: Names::Short, fill: Numbers::PLAIN, phases };
    phases.map(pattern).into()
}
