//! Makes libFuzzer ignore integer comparisons in the targets that fuzz Grimoires.
//!
//! libFuzzer records the operands of every comparison, so that it can copy magic numbers into an
//! input. These targets use each byte of the input as an index into a table, so the records never
//! help, and making them took over half of the time. `cargo fuzz` has a flag for this, but no setting.

fn main() {
    // Other linkers have no `--defsym`. There the targets are only slower.
    if std::env::var("CARGO_CFG_TARGET_OS").as_deref() != Ok("linux") {
        return;
    }
    let sized = ["cmp", "const_cmp"].map(|hook| [1, 2, 4, 8].map(|bytes| format!("{hook}{bytes}")));
    for hook in sized.as_flattened().iter().map(String::as_str).chain(["switch"]) {
        for target in ["differential", "seeded_fault"] {
            let alias = format!("__sanitizer_cov_trace_{hook}=__sanitizer_ignore_comparison");
            println!("cargo::rustc-link-arg-bin={target}=-Wl,--defsym={alias}");
        }
    }
}
